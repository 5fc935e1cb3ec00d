/* weft/wasm.h: a plugin that hands its host a string, and then a pointer that is out of bounds. */
#include "must.h"

#include <weft/wasm.h>

/* (module (import "host" "say" (func $say (param i32 i32)))
 *   (memory 1) (data (i32.const 0) "hello")
 *   (func (export "run") (param i32) (call $say (local.get 0) (i32.const 5)))) */
static const uint8_t plugin[] = {
    0x00, 0x61, 0x73, 0x6d, 0x01, 0x00, 0x00, 0x00, 0x01, 0x0a, 0x02, 0x60, 0x02, 0x7f, 0x7f, 0x00,
    0x60, 0x01, 0x7f, 0x00, 0x02, 0x0c, 0x01, 0x04, 0x68, 0x6f, 0x73, 0x74, 0x03, 0x73, 0x61, 0x79,
    0x00, 0x00, 0x03, 0x02, 0x01, 0x01, 0x05, 0x03, 0x01, 0x00, 0x01, 0x07, 0x07, 0x01, 0x03, 0x72,
    0x75, 0x6e, 0x00, 0x01, 0x0a, 0x0a, 0x01, 0x08, 0x00, 0x20, 0x00, 0x41, 0x05, 0x10, 0x00, 0x0b,
    0x0b, 0x0b, 0x01, 0x00, 0x41, 0x00, 0x0b, 0x05, 0x68, 0x65, 0x6c, 0x6c, 0x6f};

static weft_error *say(void *data, weft_wasm_instance *caller, const weft_wasm_value *arguments,
                       weft_wasm_value *results)
{
    (void)results;
    uint32_t size = (uint32_t)arguments[1].i32;
    const uint8_t *text =
        weft_wasm_memory_span(weft_wasm_instance_memory(caller), (uint32_t)arguments[0].i32, size);
    if (!text)
        return weft_error_new(WEFT_TRAP, "say: no such string");
    fwrite(text, 1, size, data);
    fputc('\n', data);
    return NULL;
}

int main(void)
{
    weft_engine *engine;
    weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    must(weft_engine_new(&engine));
    must(weft_wasm_module_new(engine, plugin, sizeof plugin, &module));
    must(weft_wasm_store_new(engine, &store));
    const weft_wasm_type two[] = {WEFT_WASM_I32, WEFT_WASM_I32};
    must(weft_wasm_define_function(store, "host", "say", (weft_wasm_signature){two, 2, NULL, 0},
                                   say, stdout));
    must(weft_wasm_instantiate(store, module, &(weft_wasm_limits){.memory_bytes = 1 << 20},
                               &instance));

    weft_wasm_function *run = weft_wasm_find_function(instance, "run");
    weft_wasm_value address = {WEFT_WASM_I32, .i32 = 0};
    must(weft_wasm_call(run, &address, 1, NULL, 0)); // prints hello
    address.i32 = -1;
    weft_error *trap = weft_wasm_call(run, &address, 1, NULL, 0);
    puts(weft_error_message(trap)); // prints say: no such string
    weft_error_free(trap);

    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
    weft_engine_free(engine);
}
