/* Asks a test about variants: several at once if it can take them, and none twice. */
#pragma once

#include "base/map.h"
#include "fuzz/language.h"

/* From VERDICT_FAULT up, each number is a fault with another symptom. */
typedef uint32_t fuzz_verdict;
enum { VERDICT_FINE, VERDICT_STOP, VERDICT_FAULT };

typedef void fuzz_test(void *context, const fuzz_file *variants, uint32_t count,
                       fuzz_verdict *verdicts);

/* Set the first four fields, and leave the rest zero. */
typedef struct fuzz_judge {
    arena *memory;
    fuzz_test *test;
    void *context;
    uint32_t width; /* how many variants the test takes in the time of one; at least 1 */

    bool is_stopped;
    number_map verdicts; /* by the hash of a variant */
    arena scratch;       /* of one candidate */
    arena batch;
} fuzz_judge;

/* Does the work, which alone may call fuzz_first_with. Frees the judge's own two arenas, even if
 * memory runs out. */
void fuzz_with_judge(fuzz_judge *judge, void (*work)(void *context), void *context);

/* Once the judge is stopped, a variant that it has not seen gets VERDICT_STOP. `scratch` is only
 * added to. */
void fuzz_judge_all(fuzz_judge *judge, arena *scratch, const fuzz_file *variants, uint32_t count,
                    fuzz_verdict *verdicts);

/* Makes the candidate with this number, or says that there is none. */
typedef bool fuzz_proposer(void *context, arena *memory, uint32_t number, fuzz_file *candidate);

/* The number of the first of `count` candidates that gets the verdict, or NO_INDEX. Later ones may
 * be tested beside it, but the answer does not depend on the width. `found` lasts until the next
 * call. */
uint32_t fuzz_first_with(fuzz_judge *judge, fuzz_verdict wanted, fuzz_proposer *propose,
                         void *context, uint32_t count, fuzz_file *found);

static inline fuzz_file fuzz_file_copy(arena *memory, fuzz_file file)
{
    return (fuzz_file){arena_copy(memory, file.bytes, file.size), file.size};
}
