/* A script or module is refused, or runs until its jobs end or its time does; half of them under
 * stress. Whatever it imports is itself. */
#include "fuzzer.h"

#include "weft/js.h"
#include "weft/speculate.h"

#include <signal.h>
#include <sys/time.h>

enum { HEAP_LIMIT = 32 << 20, PATIENCE_MICROSECONDS = 4000 };

static weft_js *js;

static void interrupt(int number)
{
    (void)number;
    weft_js_interrupt(js);
}

static weft_error *load(weft_js *loading, void *text, const char *name, bool is_json,
                        weft_js_value *source)
{
    (void)loading, (void)name, (void)is_json;
    *source = *(const weft_js_value *)text;
    return NULL;
}

static weft_error *run_module(const char *text, size_t size)
{
    static weft_js_value source;
    weft_error *error = weft_js_string(js, text, size, &source);
    if (!error)
        error = weft_js_set_loader(js, &(weft_js_loader){.load = load}, &source);
    return error ? error : weft_js_evaluate_module(js, "input", text, size, NULL);
}

static void run(const char *text, size_t size, bool is_script)
{
    weft_engine *engine = checking_engine(WEFT_TIER_AUTO);
    weft_engine_set_stress(engine, size % 2);
    weft_engine_set_interruptible(engine, true);
    must(weft_js_new(engine, &js));
    weft_js_set_memory_limit(js, HEAP_LIMIT);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, PATIENCE_MICROSECONDS}}, NULL);
    is_accepted(is_script ? weft_js_evaluate(js, "input", text, size, NULL)
                          : run_module(text, size));
    is_accepted(weft_js_run_jobs(js));
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    weft_js_free(js);
    weft_engine_free(engine);
}

/* Most inputs are refused, and to make a context takes longer than that. So one context checks all,
 * and only an input that runs gets its own. */
void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    (void)memory;
    static weft_js *checker;
    if (!checker)
        must(weft_js_new(lasting_engine(), &checker));
    const char *text = (const char *)bytes;
    size_t mark = weft_js_mark(checker);
    bool is_script = is_accepted(weft_js_check(checker, "input", text, size));
    if (is_script || is_accepted(weft_js_check_module(checker, "input", text, size)))
        run(text, size, is_script);
    weft_js_release(checker, mark);
}
