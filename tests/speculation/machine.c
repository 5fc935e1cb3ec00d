/* Draws the machine's programs, and interprets them. */
#include "machine.h"

#include "base/random.h"
#include "test.h"

#define POISON UINT64_C(0xdeadbeefdeadbeef)

static step draw_step(random_source *random, uint32_t place, uint32_t count, uint32_t omitted)
{
    static const step_kind kinds[] = {
        STEP_MIX,   STEP_MIX,    STEP_MIX,   STEP_NARROW,   STEP_ALLOCATE, STEP_READ, STEP_CHECK,
        STEP_SKIP,  STEP_REPEAT, STEP_THROW, STEP_REPLACE,  STEP_CALL,     STEP_CALL, STEP_SEND,
        STEP_GUARD, STEP_GUARD,  STEP_GUARD, STEP_BUILD_IN, STEP_REPEAT};
    step drawn = {.kind = kinds[random_below(random, COUNT_OF(kinds))]};
    if (omitted >> drawn.kind & 1)
        drawn.kind = STEP_MIX;
    drawn.d = random_below(random, WORDS);
    drawn.a = random_below(random, WORDS);
    drawn.b = random_below(random, 2) * (WORDS - 1);
    drawn.number = random_below(random, 1000);
    drawn.mask = (UINT64_C(2) << random_below(random, 5)) - 1;
    drawn.is_negated = drawn.kind != STEP_REPEAT && random_below(random, 8);
    drawn.target = drawn.kind == STEP_SKIP     ? place + 1 + random_below(random, count - place - 1)
                   : drawn.kind == STEP_REPEAT ? random_below(random, place + 1)
                                               : random_below(random, ROUTINE_COUNT);
    if (random_below(random, 3) == 0)
        drawn.handler = place + 1 + random_below(random, count - place - 1);
    return drawn;
}

void machine_draw(machine *m, uint64_t seed)
{
    random_source random = {seed};
    memset(m, 0, sizeof *m);
    uint32_t omitted = (uint32_t)random_next(&random);
    omitted &= (uint32_t)random_next(&random);
    for (routine *drawn = m->routines; drawn < m->routines + ROUTINE_COUNT; drawn++) {
        drawn->machine = m;
        drawn->count = 1 + random_below(&random, drawn - m->routines < 2 ? STEP_LIMIT : 6);
        for (uint32_t i = 0; i + 1 < drawn->count; i++)
            drawn->steps[i] = draw_step(&random, i, drawn->count, omitted);
        drawn->steps[drawn->count - 1].kind = STEP_RETURN;
    }
    for (uint32_t i = 0; i < METHOD_COUNT; i++)
        m->methods[i] = ROUTINE_COUNT - 1 - i;
}

/* ---- Objects: a word, and where it has gone. References are tagged with 1. ---- */

static void move_object(uint64_t *reference, void *data)
{
    machine *m = data;
    if (!*reference)
        return;
    uint64_t *old = (uint64_t *)(*reference - 1);
    assert_in_range(old, m->spaces[!m->space], m->spaces[!m->space] + HEAP_WORDS - 1);
    if (!old[1]) {
        uint64_t *moved = m->spaces[m->space] + (m->used += 2);
        moved[0] = old[0];
        moved[1] = 0;
        old[0] = POISON;
        old[1] = (uintptr_t)moved + 1;
    }
    *reference = old[1];
}

uint64_t machine_allocate(machine *m, uint64_t contents)
{
    m->space = !m->space;
    m->used = 0;
    weft_walk_references(move_object, m);
    for (machine_frame *frame = m->frames; frame; frame = frame->outer)
        for (uint32_t i = FIRST_REFERENCE; i < REGISTER_COUNT; i++)
            move_object((uint64_t *)&frame->registers[i].i64, m);
    assert_true(m->used + 4 < HEAP_WORDS);
    uint64_t *made = m->spaces[m->space] + (m->used += 2);
    made[0] = contents;
    made[1] = 0;
    m->trace = m->trace * 33 + contents;
    return (uintptr_t)made + 1;
}

uint64_t machine_replace(machine *m, uint64_t method, uint64_t index)
{
    m->methods[method] = index;
    if (!m->engine)
        return 0;
    m->addresses[method] = weft_function_address(m->routines[index].function);
    weft_assumption_free(m->unreplaced[method]);
    m->unreplaced[method] = weft_assumption_new(m->engine);
    return 0;
}

/* ---- The interpreter ---- */

static uint64_t *word(machine_frame *frame, uint32_t index)
{
    return (uint64_t *)&frame->registers[index].i64;
}

/* Returns the next step, or NO_INDEX if the exception goes on. */
static uint32_t after_call(const routine *self, uint32_t place, machine_frame *frame, ending called)
{
    const step *s = &self->steps[place];
    if (called.has_thrown) {
        *word(frame, 0) = called.word;
        return s->handler ? s->handler : NO_INDEX;
    }
    *word(frame, s->d) = called.word;
    *word(frame, FIRST_REFERENCE + s->d % 2) = called.reference;
    return place + 1;
}

static void mix_narrow(machine_frame *frame, const step *s)
{
    weft_datum *registers = frame->registers;
    registers[NARROW].i32 =
        (int32_t)((uint32_t)registers[NARROW].i32 + (uint32_t)*word(frame, s->a));
    registers[REAL].f64 += registers[NARROW].i32;
    *word(frame, s->d) ^= *word(frame, REAL);
}

static uint32_t take_step(const routine *self, uint32_t place, machine_frame *frame)
{
    machine *m = self->machine;
    const step *s = &self->steps[place];
    uint64_t a = *word(frame, s->a);
    uint64_t b = *word(frame, s->b);
    uint64_t reference = *word(frame, FIRST_REFERENCE + s->a % 2);
    bool holds = !(a & s->mask) == s->is_negated;
    if (s->kind == STEP_MIX)
        *word(frame, s->d) = a * 31 + b + s->number;
    if (s->kind == STEP_NARROW)
        mix_narrow(frame, s);
    if (s->kind == STEP_ALLOCATE) {
        reference = machine_allocate(m, a);
        *word(frame, FIRST_REFERENCE + s->d % 2) = reference;
    }
    if (s->kind == STEP_READ && reference)
        *word(frame, s->d) += *(uint64_t *)(reference - 1);
    if (s->kind == STEP_REPLACE && holds)
        machine_replace(m, s->number % METHOD_COUNT, s->target);
    if (s->kind == STEP_THROW && holds)
        return after_call(self, place, frame, (ending){true, a, 0});
    if (holds && (s->kind == STEP_SKIP || (s->kind == STEP_REPEAT && m->fuel-- > 0)))
        return s->target;
    if (s->kind < STEP_CALL)
        return place + 1;

    uint32_t callee = s->kind >= STEP_SEND ? (uint32_t)m->methods[b % METHOD_COUNT] : s->target;
    return after_call(self, place, frame, machine_call(m, callee, a, b, reference));
}

static ending interpret_from(const routine *self, uint32_t place, machine_frame *frame)
{
    while (place != NO_INDEX && self->steps[place].kind != STEP_RETURN)
        place = take_step(self, place, frame);
    self->machine->frames = frame->outer;
    if (place == NO_INDEX)
        return (ending){true, *word(frame, 0), 0};
    return (ending){false, *word(frame, 0) + *word(frame, 1) + *word(frame, 2),
                    *word(frame, FIRST_REFERENCE)};
}

ending machine_call(machine *m, uint32_t index, uint64_t x, uint64_t y, uint64_t reference)
{
    weft_datum arguments[] = {
        {.i64 = (int64_t)x}, {.i64 = (int64_t)y}, {.i64 = (int64_t)reference}};
    if (!m->engine) {
        if (m->fuel-- <= 0)
            return (ending){false, x, reference};
        machine_frame frame = {{arguments[0], arguments[1], [FIRST_REFERENCE] = arguments[2]},
                               m->frames};
        m->frames = &frame;
        return interpret_from(&m->routines[index], 0, &frame);
    }
    weft_datum results[2];
    weft_error *error = weft_run(NULL, m->routines[index].function, m, arguments, results);
    if (!error)
        return (ending){false, (uint64_t)results[0].i64, (uint64_t)results[1].i64};
    if (weft_error_status(error) != WEFT_EXCEPTION)
        fail_msg("%s", weft_error_message(error));
    ending thrown = {true, weft_error_code(error), 0};
    weft_error_free(error);
    return thrown;
}

void machine_finish(const weft_frame *frames, uint32_t count, void *context, weft_datum *results)
{
    machine *m = context;
    machine_frame copies[count];
    for (uint32_t i = count; i-- > 0;) {
        assert_int_equal(frames[i].count, REGISTER_COUNT);
        memcpy(copies[i].registers, frames[i].values, sizeof copies[i].registers);
        copies[i].outer = m->frames;
        m->frames = &copies[i];
    }
    ending last = {0};
    for (uint32_t i = 0; i < count; i++) {
        const routine *self = frames[i].data;
        uint32_t place = i ? after_call(self, frames[i].tag, &copies[i], last) : frames[i].tag;
        last = interpret_from(self, place, &copies[i]);
    }
    if (last.has_thrown)
        weft_throw_from_c(last.word);
    results[0].i64 = (int64_t)last.word;
    results[1].i64 = (int64_t)last.reference;
}
