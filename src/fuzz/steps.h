/* Transformations that keep a program's meaning, and logs of them. Knows no IR.
 *
 * A log is text with one step a line: its kind, then its operands in decimal. Blank lines, and all
 * from a `#` to the end of its line, are ignored. A step names everything that it creates, so that
 * later steps keep their meaning when the reducer drops earlier ones. */
#pragma once

#include "base/random.h"
#include "base/text.h"

/* The program being transformed. Each IR completes this type in its own files. */
typedef struct fuzz_subject fuzz_subject;

typedef struct fuzz_step {
    const uint32_t *operands;
    uint32_t operand_count;
} fuzz_step;

typedef struct transformation {
    const char *name;
    uint32_t operand_count;
    bool takes_more; /* than `operand_count` operands */

    /* Draws the operands of a step that is likely to apply, or finds none. They grow in an arena
     * of the subject's. */
    bool (*propose)(fuzz_subject *subject, random_source *random, index_vector *operands);

    /* The precondition: why the step does not apply, or NULL. The operands may be any numbers. */
    const char *(*obstacle)(fuzz_subject *subject, fuzz_step step);

    /* The effect of a step that has no obstacle. */
    void (*apply)(fuzz_subject *subject, fuzz_step step);
} transformation;

/* The transformations of one IR. Their order is part of what a seed means. */
typedef struct fuzz_catalogue {
    const transformation *const *kinds;
    uint32_t count;
    void (*settle)(fuzz_subject *subject); /* called after each effect, unless it is NULL */
} fuzz_catalogue;

static inline void fuzz_apply(fuzz_catalogue catalogue, const transformation *kind,
                              fuzz_subject *subject, fuzz_step step)
{
    kind->apply(subject, step);
    if (catalogue.settle)
        catalogue.settle(subject);
}

typedef struct fuzz_plan {
    uint64_t seed;
    uint32_t step_count;
    const char *const *kinds; /* the names of those to draw from; none means all */
    uint32_t kind_count;
} fuzz_plan;

/* Applies random steps and appends them to `log`: fewer than planned only if no more can be found.
 * Fails, with WEFT_UNSUPPORTED, only if the plan names an unknown kind. */
weft_error *fuzz_generate(arena *memory, fuzz_catalogue catalogue, fuzz_subject *subject,
                          const fuzz_plan *plan, text_buffer *log);

/* Hears of each step that does not apply. Lines count from 1. */
typedef struct skip_listener {
    void (*hear)(void *context, uint32_t line, const char *kind, const char *reason);
    void *context;
} skip_listener;

/* Applies the steps of `log` that apply; `listener.hear` may be NULL. A malformed log fails before
 * anything is applied, with its line as the error's place. */
weft_error *fuzz_replay(arena *memory, fuzz_catalogue catalogue, fuzz_subject *subject,
                        const char *log, size_t size, skip_listener listener);
