/* Each request for memory is refused in turn. The job then gives its right result or an error that
 * says so, and leaks nothing. Under AddressSanitizer every allocation from an arena is a request.
 */
#include "test.h"

#include "failing.h"
#include "generated/program.h"
#include "reference/interpret.h"
#include "tools/reader/read.h"
#include "weft/js.h"
#include "weft/spirv.h"
#include "weft/wasm.h"
#include "weft/wasm_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FILE_LIMIT = 8192, SMALL_PROGRAM = 31 };

static struct {
    char bytes[FILE_LIMIT];
    size_t size;
} input;

static void read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    input.size = fread(input.bytes, 1, sizeof input.bytes, file);
    assert_in_range(input.size, 1, sizeof input.bytes - 1);
    assert_int_equal(fclose(file), 0);
}

static void check_job(weft_error *(*job)(void))
{
    assert_null(job()); /* which also makes what lasts as long as the thread */
    uint64_t blocks = held_blocks();
    uint64_t mappings = held_mappings();
    uint64_t errors = 0;
    for (uint64_t request = 0;; request++) {
        refuse_after(request);
        weft_error *error = job();
        if (!stop_refusing()) {
            assert_null(error);
            break;
        }
        if (error && weft_error_status(error) != WEFT_OUT_OF_MEMORY)
            fail_msg("refusing request %" PRIu64 " gave: %s", request, weft_error_message(error));
        errors += error != NULL;
        weft_error_free(error);
        if (held_blocks() != blocks || held_mappings() != mappings)
            fail_msg("refusing request %" PRIu64 " leaked", request);
    }
    assert_true(errors > 0);
}

static weft_error *out_of_memory(void)
{
    return weft_error_new(WEFT_OUT_OF_MEMORY, "a declaration failed");
}

/* ---- The core ---- */

static weft_error *run_program(const program *p, bool is_interpreted, universe *after)
{
    random_source random = {1};
    universe_reset(p->universe, &random);
    weft_datum arguments[PARAMETER_LIMIT] = {0};
    weft_datum results[RESULT_LIMIT];
    interpreter_options options = {.context = p->universe->worlds,
                                   .mapped = (const uint8_t *)p->universe,
                                   .mapped_size = sizeof(universe)};
    weft_error *error = is_interpreted
                            ? interpret(p->functions[0], &options, arguments, results)
                            : weft_run(NULL, p->functions[0], options.context, arguments, results);
    memcpy(after, p->universe, sizeof *after);
    return error;
}

static weft_tier tier;
static universe expected;

/* After a failure the engine is as good as before. */
static weft_error *compile_and_run(void)
{
    weft_engine *engine = NULL;
    weft_error *error = weft_engine_new(&engine);
    if (error)
        return error;
    weft_engine_set_tier(engine, tier);
    weft_engine_set_checking(engine, false);

    program p;
    if (program_declare(&p, engine, SMALL_PROGRAM)) {
        universe after;
        error = run_program(&p, false, &after);
        if (error)
            assert_null(run_program(&p, false, &after));
        assert_memory_equal(&after, &expected, sizeof after);
    } else {
        error = out_of_memory();
    }
    weft_engine_free(engine);
    return error;
}

static void compiling_survives(void **state)
{
    (void)state;
    weft_engine *engine = NULL;
    program p;
    assert_null(weft_engine_new(&engine));
    assert_true(program_declare(&p, engine, SMALL_PROGRAM));
    assert_null(run_program(&p, true, &expected));
    weft_engine_free(engine);
    for (tier = WEFT_TIER_AUTO; tier <= WEFT_TIER_OPTIMIZED; tier++)
        check_job(compile_and_run);
}

static weft_error *read_ir(void)
{
    arena memory = {0};
    text_module module = {0};
    weft_error *error = read_text(&memory, input.bytes, input.size, &module);
    arena_free(&memory);
    return error;
}

static void reading_text_survives(void **state)
{
    (void)state;
    read_file(TESTS_FOLDER "/text/version-1.weft");
    check_job(read_ir);
}

/* ---- WebAssembly ---- */

static weft_error *run_guest_in(weft_wasi *wasi, weft_wasm_module *module)
{
    weft_wasm_instance *instance = NULL;
    uint32_t status = 0;
    weft_error *error = weft_wasi_add_argument(wasi, "guest");
    error = error ? error : weft_wasi_set_variable(wasi, "NAME", "value");
    error = error ? error : weft_wasi_add_directory(wasi, TESTS_FOLDER, "/", false);
    error = error ? error : weft_wasi_set_input(wasi, "input", 5);
    error = error ? error : weft_wasi_capture(wasi, WEFT_WASI_STDOUT, FILE_LIMIT);
    error = error ? error : weft_wasi_instantiate(wasi, module, NULL, &instance);
    error = error ? error : weft_wasi_start(instance, &status);
    if (!error) {
        assert_int_equal(status, 7);
        assert_string_equal(weft_wasi_captured(wasi, WEFT_WASI_STDOUT, NULL), "ok");
    }
    return error;
}

static weft_error *run_guest(void)
{
    weft_engine *engine = NULL;
    weft_wasm_module *module = NULL;
    weft_wasm_store *store = NULL;
    weft_wasi *wasi = NULL;
    weft_error *error = weft_engine_new(&engine);
    if (error)
        return error;
    weft_engine_set_checking(engine, false);
    error = weft_wasm_module_new(engine, (const uint8_t *)input.bytes, input.size, &module);
    error = error ? error : weft_wasm_store_new(engine, &store);
    error = error ? error : weft_wasi_new(store, &wasi);
    error = error ? error : run_guest_in(wasi, module);
    weft_wasi_free(wasi);
    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
    weft_engine_free(engine);
    return error;
}

static weft_error *discard(const void *bytes, size_t size, void *data)
{
    (void)bytes, (void)size, (void)data;
    return NULL;
}

static weft_error *convert_guest(void)
{
    weft_wasm_assembly assembly;
    weft_error *error = weft_wasm_assemble(input.bytes, input.size, &assembly);
    error = error ? error : weft_wasm_print(assembly.bytes, assembly.size, discard, NULL);
    weft_wasm_assembly_free(&assembly);
    return error;
}

static void webassembly_survives(void **state)
{
    (void)state;
    read_file(TESTS_FOLDER "/exhaustion/guest.wat");
    check_job(convert_guest);

    weft_wasm_assembly assembly;
    assert_null(weft_wasm_assemble(input.bytes, input.size, &assembly));
    input.size = assembly.size;
    memcpy(input.bytes, assembly.bytes, assembly.size);
    weft_wasm_assembly_free(&assembly);
    check_job(run_guest);
}

/* ---- SPIR-V ---- */

static weft_error *convert_shader(void)
{
    weft_spirv_module *module;
    weft_spirv_output binary = {0}, text = {0}, again = {0};
    weft_error *error = weft_spirv_parse(input.bytes, input.size, NULL, 0, &module);
    if (!error)
        error = weft_spirv_check(module, "vulkan1.3");
    if (!error)
        error = weft_spirv_save(module, &binary);
    if (!error)
        error = weft_spirv_disassemble(binary.bytes, binary.size, 0, &text);
    if (!error)
        error = weft_spirv_assemble((const char *)text.bytes, text.size, NULL, 0, &again);
    if (!error) {
        assert_int_equal(again.size, binary.size);
        assert_memory_equal(again.bytes, binary.bytes, binary.size);
    }
    free(again.bytes);
    free(text.bytes);
    free(binary.bytes);
    weft_spirv_free(module);
    return error;
}

static bool is_shader(void *data, const uint8_t *bytes, size_t size)
{
    (void)data;
    return weft_spirv_is_binary(bytes, size);
}

static weft_error *transform_shader(void)
{
    weft_spirv_module *module;
    weft_spirv_output log = {0}, reduced = {0};
    weft_error *error = weft_spirv_parse(input.bytes, input.size, NULL, 0, &module);
    if (!error)
        error = weft_spirv_fuzz(module, 1, 20, NULL, 0, &log);
    if (!error)
        error = weft_spirv_replay(module, (const char *)log.bytes, log.size, NULL, NULL);
    if (!error)
        error = weft_spirv_optimize(module, NULL, 0);
    if (!error)
        error =
            weft_spirv_reduce(module, (const char *)log.bytes, log.size, is_shader, NULL, &reduced);
    free(reduced.bytes);
    free(log.bytes);
    weft_spirv_free(module);
    return error;
}

static weft_error *run_shader(void)
{
    weft_engine *engine = NULL;
    weft_spirv_module *module = NULL;
    weft_spirv_kernel *kernel = NULL;
    weft_error *error = weft_engine_new(&engine);
    if (error)
        return error;
    weft_engine_set_checking(engine, false);
    error = weft_spirv_parse(input.bytes, input.size, NULL, 0, &module);
    error = error ? error : weft_spirv_kernel_new(engine, module, NULL, &kernel);
    error = error ? error : weft_spirv_kernel_specialize(kernel, 0, (weft_datum){0});
    error = error ? error : weft_spirv_kernel_bind(kernel, 0, 0, NULL, 0);
    error = error ? error : weft_spirv_kernel_dispatch(kernel, 2, 1, 1);
    weft_spirv_kernel_free(kernel);
    weft_spirv_free(module);
    weft_engine_free(engine);
    return error;
}

static void spirv_survives(void **state)
{
    (void)state;
    read_file(TESTS_FOLDER "/exhaustion/shader.spvasm");
    check_job(convert_shader);
    check_job(transform_shader);
    check_job(run_shader);
}

/* ---- JavaScript ---- */

static weft_error *run_script(void)
{
    weft_engine *engine = NULL;
    weft_js *js = NULL;
    weft_js_value result;
    const char *text;
    weft_error *error = weft_engine_new(&engine);
    if (error)
        return error;
    weft_engine_set_checking(engine, false);
    weft_engine_set_tier(engine, tier);
    error = weft_js_new(engine, &js);
    error = error ? error : weft_js_evaluate(js, "script", input.bytes, input.size, &result);
    error = error ? error : weft_js_keep(js, result);
    error = error ? error : weft_js_to_text(js, result, &text, NULL);
    if (!error)
        assert_string_equal(text, "[45,\"b-a\",\"TypeError\",2]");
    weft_js_free(js);
    weft_engine_free(engine);
    return error;
}

static void javascript_survives(void **state)
{
    (void)state;
    read_file(TESTS_FOLDER "/exhaustion/script.js");
    for (tier = WEFT_TIER_QUICK; tier <= WEFT_TIER_OPTIMIZED; tier++)
        check_job(run_script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiling_survives),   cmocka_unit_test(reading_text_survives),
        cmocka_unit_test(webassembly_survives), cmocka_unit_test(spirv_survives),
        cmocka_unit_test(javascript_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
