/* What each test of the embedding API starts from. */
#pragma once

#include "base/vector.h"
#include "test.h"
#include "weft/wasm.h"
#include "weft/weft.h"

typedef struct embedder {
    arena memory;
    weft_engine *engine;
    weft_wasm_store *store;
    VECTOR(weft_wasm_module *) modules;
} embedder;

int embedder_set_up(void **state);
int embedder_tear_down(void **state);
#define embedder_test(test) \
    cmocka_unit_test_setup_teardown(test, embedder_set_up, embedder_tear_down)

/* From the fields of a module, as text. */
byte_vector binary_of(embedder *e, const char *text);
weft_wasm_module *module_of(embedder *e, const char *text);
weft_wasm_instance *instance_of(embedder *e, const char *text);

void succeeds(weft_error *error);

/* Checks that the message holds `words`, and frees the error. */
void fails(weft_error *error, weft_status status, const char *words);

static inline weft_wasm_value i32(int32_t value)
{
    return (weft_wasm_value){WEFT_WASM_I32, .i32 = value};
}

/* These three are for functions from one i32 to another. */
extern const weft_wasm_signature i32_to_i32;
weft_error *try_call(weft_wasm_instance *instance, const char *name, int32_t argument);
int32_t call(weft_wasm_instance *instance, const char *name, int32_t argument);
