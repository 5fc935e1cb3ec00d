/* Validates all the bodies of a module, in runs that the engine's threads take in turn. */
#include "base/error.h"
#include "wasm/validate/validator.h"

/* A module of no more code than this starts no thread. */
enum { RUN_BYTES = 256 << 10 };

typedef struct run_list {
    const weft_wasm_module *module;
    index_vector starts; /* of each run, and then the end of the last */
} run_list;

static weft_error *check_bodies(validator *v, wasm_source *source, uint32_t first, uint32_t end)
{
    jmp_buf failed;
    source->on_error = &failed;
    v->scratch->on_exhausted = &failed;
    if (setjmp(failed))
        return source->error ? source->error : error_out_of_memory();

    for (v->function = first; v->function < end; v->function++) {
        const module_function *function = &v->module->functions.items[v->function];
        v->reader = reader_of_span(source, function->body);
        source->function = v->function;
        source->function_name = function->name;
        wasm_check_body(v);
    }
    return NULL;
}

static weft_error *check_run(uint32_t index, void *data)
{
    const run_list *runs = data;
    arena scratch = {0};
    wasm_source source = {.bytes = runs->module->bytes};
    validator v = {.module = runs->module, .scratch = &scratch};
    weft_error *error =
        check_bodies(&v, &source, runs->starts.items[index], runs->starts.items[index + 1]);
    arena_free(&scratch);
    return error;
}

weft_error *wasm_validate_bodies(const weft_wasm_module *module, arena *scratch)
{
    run_list runs = {.module = module};
    uint32_t bytes = RUN_BYTES;
    for (uint32_t i = module->imported[WEFT_WASM_FUNCTION]; i < module->functions.count; i++) {
        if (bytes >= RUN_BYTES) {
            vector_push(scratch, &runs.starts, i);
            bytes = 0;
        }
        bytes += module->functions.items[i].body.size;
    }
    vector_push(scratch, &runs.starts, module->functions.count);
    return weft_engine_share_work(module->engine, runs.starts.count - 1, check_run, &runs);
}
