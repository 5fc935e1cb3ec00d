/* The module "spectest", which test scripts import from. Its functions print nothing. */
#include "cli/wast/player.h"

static const struct {
    const char *name;
    uint32_t count;
    weft_wasm_type parameters[2];
} functions[] = {
    {"print", 0, {0}},
    {"print_i32", 1, {WEFT_WASM_I32}},
    {"print_i64", 1, {WEFT_WASM_I64}},
    {"print_f32", 1, {WEFT_WASM_F32}},
    {"print_f64", 1, {WEFT_WASM_F64}},
    {"print_i32_f32", 2, {WEFT_WASM_I32, WEFT_WASM_F32}},
    {"print_f64_f64", 2, {WEFT_WASM_F64, WEFT_WASM_F64}},
};

static const struct {
    const char *name;
    weft_wasm_value value;
} globals[] = {
    {"global_i32", {WEFT_WASM_I32, .i32 = 666}},
    {"global_i64", {WEFT_WASM_I64, .i64 = 666}},
    {"global_f32", {WEFT_WASM_F32, .f32 = 666.6F}},
    {"global_f64", {WEFT_WASM_F64, .f64 = 666.6}},
};

static weft_error *do_nothing(void *data, weft_wasm_instance *caller,
                              const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data, (void)caller, (void)arguments, (void)results;
    return NULL;
}

/* Defines an item, unless making it failed. */
static weft_error *define(weft_wasm_store *store, const char *name, const weft_wasm_item *item,
                          weft_error *making)
{
    return making ? making : weft_wasm_define(store, "spectest", name, *item);
}

weft_error *wast_define_spectest(weft_wasm_store *store)
{
    weft_error *error = NULL;
    weft_wasm_item item = {.kind = WEFT_WASM_TABLE};
    for (uint32_t is_64 = 0; is_64 <= 1 && !error; is_64++) {
        weft_wasm_bounds64 elements = {10, 20, true, .is_64 = is_64};
        error = define(store, is_64 ? "table64" : "table", &item,
                       weft_wasm_table_new64(store, WEFT_WASM_FUNCREF, elements, &item.table));
    }
    item.kind = WEFT_WASM_MEMORY;
    for (uint32_t is_shared = 0; is_shared <= 1 && !error; is_shared++) {
        weft_wasm_bounds64 pages = {1, 2, true, .is_shared = is_shared};
        error = define(store, is_shared ? "shared_memory" : "memory", &item,
                       weft_wasm_memory_new64(store, pages, &item.memory));
    }
    item.kind = WEFT_WASM_GLOBAL;
    for (uint32_t i = 0; i < COUNT_OF(globals) && !error; i++)
        error = define(store, globals[i].name, &item,
                       weft_wasm_global_new(store, globals[i].value, false, &item.global));
    for (uint32_t i = 0; i < COUNT_OF(functions) && !error; i++) {
        weft_wasm_signature signature = {functions[i].parameters, functions[i].count, NULL, 0};
        error = weft_wasm_define_function(store, "spectest", functions[i].name, signature,
                                          do_nothing, NULL);
    }
    return error;
}
