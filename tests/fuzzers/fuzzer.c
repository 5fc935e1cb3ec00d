#include "fuzzer.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "finding: %s\n", claim);
    abort();
}

void must(weft_error *error)
{
    require(!error, error ? weft_error_message(error) : "");
}

bool is_accepted(weft_error *error)
{
    if (!error)
        return true;
    require(*weft_error_message(error) || weft_error_status(error) == WEFT_EXCEPTION,
            "an error has a message");
    weft_error_free(error);
    return false;
}

weft_engine *checking_engine(weft_tier tier)
{
    weft_engine *engine;
    must(weft_engine_new(&engine));
    weft_engine_set_tier(engine, tier);
    weft_engine_set_checking(engine, true);
    return engine;
}

weft_engine *lasting_engine(void)
{
    static weft_engine *engine;
    if (!engine)
        engine = checking_engine(WEFT_TIER_AUTO);
    return engine;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static jmp_buf exhausted;
    static arena memory = {.on_exhausted = &exhausted};
    if (setjmp(exhausted))
        require(false, "a small input needs little memory");
    try_input(&memory, bytes, size);
    arena_free(&memory);
    return 0;
}
