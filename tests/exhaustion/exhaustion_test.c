/* Each request for memory is refused in turn. The job then gives its right result or an error that
 * says so, and leaks nothing. Under AddressSanitizer every allocation from an arena is a request.
 */
#include "base/error.h"
#include "test.h"

#include "failing.h"
#include "generated/program.h"
#include "reference/interpret.h"
#include "tools/ir_reader/read.h"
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

static void assemble_input(void)
{
    weft_wasm_assembly assembly;
    assert_null(weft_wasm_assemble(input.bytes, input.size, &assembly));
    input.size = assembly.size;
    memcpy(input.bytes, assembly.bytes, assembly.size);
    weft_wasm_assembly_free(&assembly);
}

static void webassembly_survives(void **state)
{
    (void)state;
    read_file(TESTS_FOLDER "/exhaustion/guest.wat");
    check_job(convert_guest);
    assemble_input();
    check_job(run_guest);
}

static weft_error *throw_to_guest(void *tag, weft_wasm_instance *caller,
                                  const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)results;
    weft_wasm_store *store = weft_wasm_instance_store(caller);
    weft_wasm_value field;
    weft_wasm_ref *exception = NULL;
    weft_error *error = weft_wasm_ref_get(store, arguments[0].anyref, 1, &field);
    error = error ? error : weft_wasm_exception_new(tag, &field, 1, &exception);
    return error ? error : weft_wasm_throw(store, exception);
}

static weft_error *define_host(weft_wasm_store *store)
{
    static const weft_wasm_type i32 = WEFT_WASM_I32, anyref = WEFT_WASM_ANYREF;
    weft_wasm_item tag = {.kind = WEFT_WASM_TAG}, memory = {.kind = WEFT_WASM_MEMORY};
    weft_wasm_bounds64 pages = {1, 2, true, .is_shared = true};
    weft_error *error = weft_wasm_tag_new(store, "fault", &i32, 1, &tag.tag);
    error = error ? error : weft_wasm_define(store, "host", "fault", tag);
    error = error ? error : weft_wasm_memory_new64(store, pages, &memory.memory);
    error = error ? error : weft_wasm_define(store, "host", "memory", memory);
    return error ? error
                 : weft_wasm_define_function(store, "host", "throw",
                                             (weft_wasm_signature){&anyref, 1, NULL, 0},
                                             throw_to_guest, tag.tag);
}

static weft_error *use_objects_of(weft_wasm_instance *instance)
{
    weft_wasm_store *store = weft_wasm_instance_store(instance);
    weft_wasm_value values[] = {{.type = WEFT_WASM_ANYREF}, {WEFT_WASM_EXTERNREF, .i64 = -1}};
    weft_error *error = weft_wasm_object_new(instance, 0, NULL, 2, &values[0].anyref);
    error = error ? error : weft_wasm_hold(store, values[0].anyref);
    error = error
                ? error
                : weft_wasm_call(weft_wasm_find_function(instance, "gather"), values, 2, values, 1);
    error = error ? error : weft_wasm_hold(store, values[0].anyref);
    weft_wasm_collect(store);
    error = error ? error : weft_wasm_ref_get(store, values[0].anyref, 0, &values[1]);
    error = error ? error : weft_wasm_ref_get(store, values[1].anyref, 1, &values[1]);
    if (error)
        return error;
    assert_int_equal(values[1].i32, 2);

    error = weft_wasm_call(weft_wasm_find_function(instance, "fail"), NULL, 0, NULL, 0);
    assert_non_null(error);
    if (weft_error_status(error) != WEFT_EXCEPTION)
        return error;
    weft_error_free(error);
    return NULL;
}

static weft_error *use_objects(void)
{
    weft_engine *engine = NULL;
    weft_wasm_module *module = NULL;
    weft_wasm_store *store = NULL;
    weft_wasm_instance *instance = NULL;
    weft_error *error = weft_engine_new(&engine);
    if (error)
        return error;
    weft_engine_set_checking(engine, false);
    error = weft_wasm_module_new(engine, (const uint8_t *)input.bytes, input.size, &module);
    error = error ? error : weft_wasm_store_new(engine, &store);
    error = error ? error : define_host(store);
    error = error ? error : weft_wasm_instantiate(store, module, NULL, &instance);
    error = error ? error : use_objects_of(instance);
    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
    weft_engine_free(engine);

    /* To a guest, the lack of room for an object is a trap. */
    if (!error || weft_error_status(error) != WEFT_TRAP ||
        weft_error_code(error) != WEFT_TRAP_OUT_OF_MEMORY)
        return error;
    weft_error_free(error);
    return error_out_of_memory();
}

static void objects_and_exceptions_survive(void **state)
{
    (void)state;
    read_file(TESTS_FOLDER "/exhaustion/objects.wat");
    check_job(convert_guest);
    assemble_input();
    check_job(use_objects);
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
        cmocka_unit_test(webassembly_survives), cmocka_unit_test(objects_and_exceptions_survive),
        cmocka_unit_test(spirv_survives),       cmocka_unit_test(javascript_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
