/* weft/wasm.h: holding and reading a guest's object, and catching its exception. */
#include "must.h"

#include <string.h>
#include <weft/wasm.h>
#include <weft/wasm_text.h>

static const char text[] =
    "(type $account (struct (field $balance (mut i32))))"
    "(tag $overdrawn (param i32))"
    "(func (export \"open\") (param i32) (result (ref $account))"
    "  (struct.new $account (local.get 0)))"
    "(func (export \"pay\") (param $from (ref $account)) (param $sum i32) (local $left i32)"
    "  (local.set $left"
    "    (i32.sub (struct.get $account $balance (local.get $from)) (local.get $sum)))"
    "  (if (i32.lt_s (local.get $left) (i32.const 0)) (then (throw $overdrawn (local.get $left))))"
    "  (struct.set $account $balance (local.get $from) (local.get $left)))";

static void use_account(weft_wasm_store *store, weft_wasm_instance *instance)
{
    weft_wasm_function *pay = weft_wasm_find_function(instance, "pay");
    weft_wasm_value value = {WEFT_WASM_I32, .i32 = 100};
    weft_wasm_value account;
    must(weft_wasm_call(weft_wasm_find_function(instance, "open"), &value, 1, &account, 1));
    must(weft_wasm_hold(store, account.anyref));

    weft_wasm_value payment[] = {account, {WEFT_WASM_I32, .i32 = 70}};
    must(weft_wasm_call(pay, payment, 2, NULL, 0));
    must(weft_wasm_ref_get(store, account.anyref, 0, &value));
    printf("%d\n", value.i32); // prints 30

    weft_error *error = weft_wasm_call(pay, payment, 2, NULL, 0);
    must(weft_wasm_ref_get(store, weft_wasm_thrown(store, error), 0, &value));
    printf("%d\n", value.i32);       // prints -40
    puts(weft_error_message(error)); // prints uncaught exception with tag overdrawn (-40)
    weft_error_free(error);
    must(weft_wasm_release(store, account.anyref));
}

int main(void)
{
    weft_wasm_assembly binary;
    weft_engine *engine;
    weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_instance *instance;
    must(weft_wasm_assemble(text, strlen(text), &binary));
    must(weft_engine_new(&engine));
    must(weft_wasm_module_new(engine, binary.bytes, binary.size, &module));
    must(weft_wasm_store_new(engine, &store));
    must(weft_wasm_instantiate(store, module, NULL, &instance));
    use_account(store, instance);

    weft_wasm_store_free(store);
    weft_wasm_module_free(module);
    weft_engine_free(engine);
    weft_wasm_assembly_free(&binary);
}
