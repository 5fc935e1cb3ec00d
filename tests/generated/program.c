#include "generator.h"
#include "reference/interpret.h"
#include "weft/speculate.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE_SIZE = 64 << 10 /* the largest */, CALL_BUDGET = 20 };

universe *the_universe(void)
{
    _Static_assert(sizeof(universe) <= PAGE_SIZE, "a universe fits a page");
    static universe *state;
    if (!state) {
        uint8_t *pages = mmap(NULL, 2 * PAGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages, PAGE_SIZE, PROT_READ | PROT_WRITE) != 0)
            abort();
        state = (universe *)(pages + PAGE_SIZE) - 1;
    }
    return state;
}

static void fill_region(uint8_t *region, random_source *random)
{
    for (size_t at = 0; at < REGION_SIZE; at += sizeof(weft_datum))
        memcpy(region + at, sample(random, WEFT_V128).v128, sizeof(weft_datum));
}

void universe_reset(universe *state, random_source *random)
{
    memset(state, 0, sizeof *state);
    for (world *place = state->worlds; place < state->worlds + COUNT_OF(state->worlds); place++) {
        for (uint32_t i = 0; i < REGION_COUNT; i++) {
            fill_region(place->regions[i], random);
            place->pointers[i] = place->regions[i];
        }
        fill_region(place->constants, random);
        place->calls_left = CALL_BUDGET;
    }
}

weft_type program_type(const program *owner, random_source *random)
{
    static const struct {
        weft_type type;
        feature needs;
    } types[] = {{WEFT_I32, 0},
                 {WEFT_I32, 0},
                 {WEFT_I32, 0},
                 {WEFT_I64, 0},
                 {WEFT_I64, 0},
                 {WEFT_F32, HAS_FLOATS},
                 {WEFT_F64, HAS_FLOATS},
                 {WEFT_F64, HAS_FLOATS},
                 {WEFT_V128, HAS_VECTORS},
                 {WEFT_V128, HAS_VECTORS},
                 {WEFT_REF, HAS_REFERENCES}};
    for (;;) {
        uint32_t index = random_below(random, COUNT_OF(types));
        if ((types[index].needs & ~owner->features) == 0)
            return types[index].type;
    }
}

static bool is_kept(cuts *made, uint64_t seed)
{
    for (uint32_t i = 0; i < made->omitted.count; i++) {
        if (made->omitted.seeds[i] == seed)
            return false;
    }
    if (made->is_listing && made->drawn.count < PART_LIMIT)
        made->drawn.seeds[made->drawn.count++] = seed;
    return true;
}

bool draw_part(generator *g, void (*draw)(generator *g))
{
    uint64_t seed = random_next(&g->random);
    if (g->program->cuts && !is_kept(g->program->cuts, seed))
        return false;
    random_source outer = g->random;
    g->random = (random_source){seed};
    if (draw)
        draw(g);
    g->random = outer;
    return true;
}

static uint32_t draw_types(const program *owner, random_source *random, weft_type *types,
                           uint32_t limit)
{
    uint32_t count = random_below(random, random_below(random, 3) ? 5 : limit + 1);
    for (uint32_t i = 0; i < count; i++)
        types[i] = program_type(owner, random);
    return count;
}

/* Functions often share results, so that they can tail-call each other, or whole signatures, so
 * that one indirect call can reach either. */
static void draw_routine(program *owner, uint32_t index, random_source *random)
{
    routine *drawn = &owner->routines[index];
    uint32_t likeness = index ? random_below(random, 3) : 0;
    *drawn = likeness ? owner->routines[random_below(random, index)] : (routine){.program = owner};
    if (likeness < 2)
        drawn->parameter_count = draw_types(owner, random, drawn->parameters, PARAMETER_LIMIT);
    if (likeness < 1)
        drawn->result_count = draw_types(owner, random, drawn->results, RESULT_LIMIT);
    drawn->seed = random_next(random);
    drawn->flags = random_below(random, 3) ? 0 : WEFT_FUNCTION_LEAVES_CONTEXT;
    drawn->is_leaf = !(owner->features & HAS_CALLS) || (index && random_below(random, 3) == 0);
    drawn->signature = weft_signature_new(owner->engine, drawn->parameters, drawn->parameter_count,
                                          drawn->results, drawn->result_count);
}

/* The frame that deoptimizes is no longer in the backtrace. */
static void raise_failed_check(const weft_frame *frames, uint32_t count, void *context,
                               weft_datum *results)
{
    (void)count, (void)context, (void)results;
    weft_raise(
        weft_error_add_frame(weft_trap_error(TRAP_OF_FAILED_CHECK), frames->function->name, 0));
}

bool program_declare(program *result, weft_engine *engine, uint64_t seed)
{
    random_source random = {seed};
    *result = (program){.engine = engine, .universe = the_universe(), .function_count = 1};
    result->features = (uint32_t)random_next(&random);
    if (random_below(&random, 2))
        result->features |= (uint32_t)random_next(&random);
    result->size = 1 + random_below(&random, 1U << random_below(&random, 4));
    if (result->features & HAS_CALLS)
        result->function_count += random_below(&random, MIN(FUNCTION_LIMIT, result->size + 2));

    for (uint32_t i = 0; i < result->function_count; i++) {
        routine *drawn = &result->routines[i];
        char name[16];
        snprintf(name, sizeof name, "f%u", i);
        draw_routine(result, i, &random);
        result->functions[i] = weft_function_new(engine, name, drawn->signature, drawn->flags,
                                                 generate_function, drawn);
        if (!result->functions[i])
            return false;
        weft_function_set_deoptimizer(result->functions[i], raise_failed_check);
    }
    return true;
}
