/* weft/js.h: a script that calls its host, is called by it, and throws. */
#include "must.h"

#include <weft/js.h>

static const char script[] = "function price(count) {\n"
                             "    if (count < 0) throw new RangeError('no refunds');\n"
                             "    return `${count * rate()} crowns`;\n"
                             "}\n";

static weft_error *rate(weft_js *js, void *data, weft_js_value this_value,
                        const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    (void)js, (void)this_value, (void)arguments, (void)count;
    *result = weft_js_number(*(const double *)data);
    return NULL;
}

static void show_price(weft_js *js, double count)
{
    size_t mark = weft_js_mark(js);
    weft_js_value price, result, argument = weft_js_number(count);
    const char *text;
    must(weft_js_get(js, weft_js_global(js), "price", &price));
    weft_error *error = weft_js_call(js, price, weft_js_undefined(), &argument, 1, &result);
    if (error) {
        printf("%s at %s\n", weft_error_message(error), weft_error_place(error));
        weft_error_free(error);
    } else {
        must(weft_js_to_text(js, result, &text, NULL));
        puts(text);
    }
    weft_js_release(js, mark);
}

int main(void)
{
    weft_engine *engine;
    weft_js *js;
    double current_rate = 2.5;
    must(weft_engine_new(&engine));
    must(weft_js_new(engine, &js));
    weft_js_set_memory_limit(js, 16 << 20);
    must(weft_js_define_function(js, weft_js_global(js), "rate", 0, rate, &current_rate));
    must(weft_js_evaluate(js, "shop.js", script, sizeof script - 1, NULL));
    show_price(js, 4);  // prints 10 crowns
    show_price(js, -1); // prints RangeError: no refunds at 2:20
    weft_js_free(js);
    weft_engine_free(engine);
}
