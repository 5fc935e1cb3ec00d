/* Runs the JavaScript program on standard input and prints its last value. */
#include "duktape.h"
#include "common.h"

int main(void)
{
    size_t size;
    duk_context *context = duk_create_heap_default();
    int failed = duk_peval_string(context, read_input(&size));
    puts(duk_safe_to_string(context, -1));
    return failed;
}
