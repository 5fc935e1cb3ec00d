/* The state of drawing one function, shared by the files that draw its parts.
 *
 * A scalar float may be a NaN of any payload, so it passes through `settled` wherever its bits
 * would show. Vectors are settled as soon as they are computed. No expression holds two draws,
 * because C does not order them, and a seed must mean the same under every compiler. */
#pragma once

#include "program.h"

enum { SCOPE_LIMIT = 256, VARIABLE_LIMIT = 32, SLOT_LIMIT = 3, NESTING_LIMIT = 3 };

typedef struct typed_value {
    weft_value value;
    weft_type type;
} typed_value;

/* The values that dominate the current place, oldest first. */
typedef struct scope {
    typed_value items[SCOPE_LIMIT];
    uint32_t count;
} scope;

typedef struct generator {
    weft_builder *b;
    const program *program;
    const routine *routine;
    random_source random;
    scope scope;
    uint32_t nesting;
    uint32_t position;

    weft_variable checksum; /* of what has been observed */
    weft_variable variables[VARIABLE_LIMIT];
    weft_type variable_types[VARIABLE_LIMIT];
    uint32_t variable_count;
    weft_value slots[SLOT_LIMIT];
    uint32_t slot_count;
} generator;

static inline uint32_t below(generator *g, uint32_t bound)
{
    return random_below(&g->random, bound);
}

static inline bool one_in(generator *g, uint32_t odds)
{
    return below(g, odds) == 0;
}

static inline bool has(const generator *g, feature wanted)
{
    return (g->program->features & wanted) == wanted;
}

static inline weft_type draw_type(generator *g)
{
    weft_type type = program_type(g->program, &g->random);
    return type == WEFT_V128 && has(g, HAS_WIDE_VECTORS) && one_in(g, 2) ? WEFT_V256 : type;
}

/* An operation on an integer of `type` and a constant. */
static inline weft_value with_constant(generator *g, weft_op op, weft_type type, weft_value value,
                                       uint64_t bits)
{
    return weft_binary(g->b, op, value, weft_constant(g->b, type, bits));
}

/* program.c. Draws a part from a seed of its own, so that what follows is the same without it, and
 * says whether it was kept. */
bool draw_part(generator *g, void (*draw)(generator *g));

/* expressions.c */
void remember(generator *g, weft_type type, weft_value value);
weft_value draw_value(generator *g, weft_type type);
void draw_values(generator *g, const weft_type *types, uint32_t count, weft_value *values);
weft_value draw_expression(generator *g, weft_type type);
weft_value draw_condition(generator *g);
weft_value draw_rare_condition(generator *g);
weft_value settled(generator *g, weft_type type, weft_value value);
void observe(generator *g, weft_type type, weft_value value);

/* accesses.c */
void draw_slots(generator *g);
weft_value draw_load(generator *g, weft_type type);
void draw_store(generator *g);
void draw_update(generator *g);
void draw_neighbours(generator *g);
void draw_record(generator *g);
void draw_masked(generator *g);
void draw_atomic(generator *g);
weft_value draw_buffer(generator *g);
void publish_checksum(generator *g);
weft_value spend_call(generator *g);

/* guarded_loops.c */
void draw_guarded_loop(generator *g);

/* ranges.c */
void draw_related_tests(generator *g);
void draw_stepping_loop(generator *g);

/* calls.c */
void draw_call(generator *g);
bool draw_tail_call(generator *g);
void draw_c_call(generator *g);

/* statements.c */
void draw_statements(generator *g);
void draw_branch(generator *g, weft_value condition, weft_block if_true, weft_block if_false);

/* control.c; `data` is the routine. */
void generate_function(weft_builder *b, void *data);
