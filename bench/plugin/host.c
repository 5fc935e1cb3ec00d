/* A plugin host's load. Reads plugin.wasm from standard input, and prints a line for each measure.
 * Each instance has a store of its own, as plugins that distrust each other would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <weft/wasm.h>
#include <weft/weft.h>

enum { CALLS = 10000000, LIVE = 10000, FIRST_CYCLES = 10000, CYCLES = 1000000 };

typedef struct plugin {
    weft_wasm_store *store;
    weft_wasm_instance *instance;
} plugin;

static weft_engine *engine;
static weft_wasm_module *module;

static void must(weft_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", weft_error_message(error));
    exit(EXIT_FAILURE);
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Not from getrusage, whose peak starts at that of the parent process. */
static double peak_kilobytes(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, label, sizeof label - 1) == 0) {
            fclose(status);
            return strtod(line + sizeof label - 1, NULL);
        }
    }
    fputs("the peak memory is unknown\n", stderr);
    exit(1);
}

static weft_error *host_add(void *data, weft_wasm_instance *caller,
                            const weft_wasm_value *arguments, weft_wasm_value *results)
{
    (void)data;
    (void)caller;
    results[0].i32 = arguments[0].i32 + arguments[1].i32;
    return NULL;
}

/* Both exports give the sum of their arguments. */
static void call(weft_wasm_function *function, int32_t a, int32_t b)
{
    weft_wasm_value arguments[] = {{WEFT_WASM_I32, .i32 = a}, {WEFT_WASM_I32, .i32 = b}};
    weft_wasm_value sum;
    must(weft_wasm_call(function, arguments, 2, &sum, 1));
    if (sum.i32 != a + b)
        must(weft_error_new(WEFT_INVALID, "%d + %d gave %d", a, b, sum.i32));
}

static plugin start_plugin(void)
{
    static const weft_wasm_type types[] = {WEFT_WASM_I32, WEFT_WASM_I32};
    plugin made;
    must(weft_wasm_store_new(engine, &made.store));
    must(weft_wasm_define_function(made.store, "host", "add",
                                   (weft_wasm_signature){types, 2, types, 1}, host_add, NULL));
    must(weft_wasm_instantiate(made.store, module, NULL, &made.instance));
    call(weft_wasm_find_function(made.instance, "add"), 1, 2);
    return made;
}

static void measure_calls(void)
{
    plugin one = start_plugin();
    weft_wasm_function *add = weft_wasm_find_function(one.instance, "add");
    double start = processor_seconds();
    for (int32_t i = 0; i < CALLS; i++)
        call(add, i, 1);
    printf("a call into the guest\t%.1f ns\n", (processor_seconds() - start) * 1e9 / CALLS);

    start = processor_seconds();
    call(weft_wasm_find_function(one.instance, "call_host"), CALLS, 0);
    printf("a call out to the host\t%.1f ns\n", (processor_seconds() - start) * 1e9 / CALLS);
    weft_wasm_store_free(one.store);
}

static void cycle(int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        weft_wasm_store_free(start_plugin().store);
}

static void measure_cycles(void)
{
    cycle(FIRST_CYCLES);
    double start = processor_seconds();
    double peak = peak_kilobytes();
    cycle(CYCLES);
    printf("an instance made, called and freed\t%.1f µs\n",
           (processor_seconds() - start) * 1e6 / CYCLES);
    printf("growth over a million of those\t%.0f kB\n", peak_kilobytes() - peak);
}

static void measure_live(void)
{
    static plugin live[LIVE];
    double peak = peak_kilobytes();
    for (int32_t i = 0; i < LIVE; i++)
        live[i] = start_plugin();
    printf("each of 10,000 live instances\t%.1f kB\n", (peak_kilobytes() - peak) / LIVE);
    for (int32_t i = 0; i < LIVE; i++)
        weft_wasm_store_free(live[i].store);
}

int main(void)
{
    static uint8_t bytes[4096];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    must(weft_engine_new(&engine));
    must(weft_wasm_module_new(engine, bytes, size, &module));
    measure_calls();
    measure_cycles();
    measure_live();
    weft_wasm_module_free(module);
    weft_engine_free(engine);
}
