/* A line that holds a regular expression, and then text to match it against. */
#include "fuzzer.h"

#include "js/regexp/regexp.h"

enum { MATCH_MEMORY = 1 << 20 };

static jmp_buf tired;

static void give_up(void *context)
{
    (void)context;
    longjmp(tired, 1);
}

static void match(const regexp_program *program, text_span text)
{
    static regexp_matcher matcher;
    matcher = (regexp_matcher){.memory_limit = MATCH_MEMORY, .poll = give_up};
    if (!setjmp(tired) && regexp_match(&matcher, program, text, 0) == REGEXP_MATCH)
        require(matcher.registers[0] <= matcher.registers[1] && matcher.registers[1] <= text.length,
                "a match lies within its text");
    regexp_matcher_free(&matcher);
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    text_span all = span_of_latin1((const char *)bytes, (uint32_t)size);
    uint32_t end = MIN(span_find(all, span_of_latin1("\n", 1), 0), all.length);
    uint32_t flags = all.length % (2 * REGEXP_STICKY);
    const regexp_program *program;
    if (regexp_compile(memory, span_slice(all, 0, end), flags, &program))
        return;
    match(program, span_slice(all, end, all.length));
    match(program, span_of_units(arena_copy(memory, bytes, size), all.length / 2));
}
