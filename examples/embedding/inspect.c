/* Looks at what the optimizer has made of a function. */
#include "must.h"

#include <string.h>
#include <weft/inspect.h>

static void build_scale(weft_builder *b, void *data)
{
    (void)data;
    weft_variable factor = weft_variable_new(b, WEFT_I64);
    weft_set(b, factor, weft_i64(b, 8));
    weft_value product = weft_binary(b, WEFT_OP_MUL, weft_parameter(b, 0), weft_get(b, factor));
    weft_return(b, &product);
}

int main(void)
{
    const weft_type word = WEFT_I64;
    weft_engine *engine;
    weft_inspector *inspector;
    must(weft_engine_new(&engine));
    weft_engine_set_tier(engine, WEFT_TIER_OPTIMIZED);
    must(weft_inspector_new(engine, NULL, &inspector));
    weft_function *scale = weft_function_new(
        engine, "scale", weft_signature_new(engine, &word, 1, &word, 1), 0, build_scale, NULL);
    must(weft_compile(&scale, 1));

    char *ir, *code, *page;
    must(weft_inspect_ir(inspector, scale, &ir));
    must(weft_inspect_code(inspector, scale, &code));
    must(weft_inspect_page(inspector, "my language", &page));
    printf("%s\n%s\n", ir, code);                                 // prints ; optimized
    puts(strstr(ir, "mul") ? "it multiplies" : "it shifts");      // prints it shifts
    puts(strstr(code, "ret") ? "it returns" : "it never ends");   // prints it returns
    puts(strstr(page, "<h1>my language") ? "a page" : "no page"); // prints a page
    free(ir);
    free(code);
    free(page);
    weft_engine_free(engine);
}
