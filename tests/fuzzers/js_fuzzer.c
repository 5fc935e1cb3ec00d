/* A script is refused, or runs until it ends or its time does; half of them under stress. */
#include "fuzzer.h"

#include "weft/js.h"
#include "weft/speculate.h"

#include <signal.h>
#include <sys/time.h>

enum { HEAP_LIMIT = 32 << 20, PATIENCE_MICROSECONDS = 20000 };

static weft_js *js;

static void interrupt(int number)
{
    (void)number;
    weft_js_interrupt(js);
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    (void)memory;
    weft_engine *engine = checking_engine(WEFT_TIER_AUTO);
    weft_engine_set_stress(engine, size % 2);
    weft_engine_set_interruptible(engine, true);
    must(weft_js_new(engine, &js));
    weft_js_set_memory_limit(js, HEAP_LIMIT);
    if (is_accepted(weft_js_check(js, "input", (const char *)bytes, size))) {
        sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, PATIENCE_MICROSECONDS}},
                  NULL);
        is_accepted(weft_js_evaluate(js, "input", (const char *)bytes, size, NULL));
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    }
    weft_js_free(js);
    weft_engine_free(engine);
}
