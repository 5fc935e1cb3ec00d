/* A line that holds a regular expression, and then text to match it against. A third of the inputs
 * are instead matched against themselves, read as wide text. */
#include "fuzzer.h"

#include "js/regexp/regexp.h"

enum { MATCH_MEMORY = 1 << 20 };

static jmp_buf tired;

static void give_up(void *context)
{
    (void)context;
    longjmp(tired, 1);
}

static void go_on(void *context, size_t held)
{
    (void)context;
    (void)held;
}

/* The bounds of each group; all NO_INDEX if there is no match, and NULL if there is no answer. */
static const uint32_t *groups_of(arena *memory, weft_engine *engine, const regexp_program *program,
                                 text_span text)
{
    static const _Atomic uintptr_t no_interrupt;
    static regexp_matcher matcher;
    static regexp_pattern pattern;
    static regexp_outcome outcome;
    matcher = (regexp_matcher){.engine = engine,
                               .is_eager = true,
                               .interrupt = &no_interrupt,
                               .memory_limit = MATCH_MEMORY,
                               .poll = give_up};
    pattern = (regexp_pattern){.program = program};
    outcome = REGEXP_UNDECIDED;
    if (!setjmp(tired))
        outcome = regexp_match(&matcher, &pattern, text, 0);

    size_t count = (size_t)2 * regexp_group_count(program);
    const uint32_t *groups = outcome == REGEXP_MATCH
                                 ? arena_copy(memory, matcher.registers, count * sizeof *groups)
                             : outcome == REGEXP_NO_MATCH ? arena_unset(memory, uint32_t, count)
                                                          : NULL;
    regexp_pattern_free(&pattern);
    regexp_matcher_free(&matcher);
    return groups;
}

static void match(arena *memory, const regexp_program *program, text_span text)
{
    const uint32_t *interpreted = groups_of(memory, NULL, program, text);
    if (!interpreted)
        return;
    const uint32_t *compiled = groups_of(memory, lasting_engine(), program, text);
    require(!compiled || memcmp(interpreted, compiled,
                                sizeof *compiled * 2 * regexp_group_count(program)) == 0,
            "machine code finds what the interpreter does");
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    text_span all = span_of_latin1((const char *)bytes, (uint32_t)size);
    uint32_t end = MIN(span_find(all, span_of_latin1("\n", 1), 0), all.length);
    uint32_t flags = all.length * 37 % (2 * REGEXP_STICKY);
    const regexp_program *program;
    if (regexp_compile(memory, &(regexp_host){go_on, NULL}, span_slice(all, 0, end), flags,
                       &program))
        return;
    /* The compiler's own checks take longer than all else, so only one input in eight gets them. */
    weft_engine_set_checking(lasting_engine(), size % 8 == 0);
    match(memory, program,
          size % 3 ? span_slice(all, end, all.length)
                   : span_of_units(arena_copy(memory, bytes, size), all.length / 2));
}
