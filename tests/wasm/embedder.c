#include "embedder.h"

#include "weft/wasm_text.h"

#include <stdlib.h>

static const weft_wasm_type one_i32[] = {WEFT_WASM_I32};
const weft_wasm_signature i32_to_i32 = {one_i32, 1, one_i32, 1};

int embedder_set_up(void **state)
{
    embedder *e = calloc(1, sizeof *e);
    succeeds(weft_engine_new(&e->engine));
    weft_engine_set_interruptible(e->engine, true);
    succeeds(weft_wasm_store_new(e->engine, &e->store));
    *state = e;
    return 0;
}

int embedder_tear_down(void **state)
{
    embedder *e = *state;
    weft_wasm_store_free(e->store);
    for (uint32_t i = 0; i < e->modules.count; i++)
        weft_wasm_module_free(e->modules.items[i]);
    weft_engine_free(e->engine);
    arena_free(&e->memory);
    free(e);
    return 0;
}

byte_vector binary_of(embedder *e, const char *text)
{
    weft_wasm_assembly assembly;
    succeeds(weft_wasm_assemble(text, strlen(text), &assembly));
    byte_vector binary = {0};
    vector_append(&e->memory, &binary, assembly.bytes, assembly.size);
    weft_wasm_assembly_free(&assembly);
    return binary;
}

weft_wasm_module *module_of(embedder *e, const char *text)
{
    byte_vector binary = binary_of(e, text);
    weft_wasm_module *module = NULL;
    succeeds(weft_wasm_module_new(e->engine, binary.items, binary.count, &module));
    vector_push(&e->memory, &e->modules, module);
    return module;
}

weft_wasm_instance *instance_of(embedder *e, const char *text)
{
    weft_wasm_instance *instance = NULL;
    succeeds(weft_wasm_instantiate(e->store, module_of(e, text), NULL, &instance));
    return instance;
}

void succeeds(weft_error *error)
{
    if (error)
        fail_msg("%s", weft_error_message(error));
}

void fails(weft_error *error, weft_status status, const char *words)
{
    assert_non_null(error);
    if (!strstr(weft_error_message(error), words))
        fail_msg("\"%s\" lacks \"%s\"", weft_error_message(error), words);
    assert_int_equal(weft_error_status(error), status);
    weft_error_free(error);
}

weft_error *try_call(weft_wasm_instance *instance, const char *name, int32_t argument)
{
    weft_wasm_value value = i32(argument);
    return weft_wasm_call(weft_wasm_find_function(instance, name), &value, 1, &value, 1);
}

int32_t call(weft_wasm_instance *instance, const char *name, int32_t argument)
{
    weft_wasm_value value = i32(argument);
    succeeds(weft_wasm_call(weft_wasm_find_function(instance, name), &value, 1, &value, 1));
    return value.i32;
}
