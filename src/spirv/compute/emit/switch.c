/* A switch on any keys: a binary search, down to runs that are dense enough for a table. */
#include "spirv/compute/emit/emitter.h"

#include <stdlib.h>

enum { ENTRIES_PER_CASE = 4 };

static int compare_cases(const void *left, const void *right)
{
    uint64_t first = ((const switch_case *)left)->key;
    uint64_t second = ((const switch_case *)right)->key;
    return (first > second) - (first < second);
}

static void build_table(emitter *e, weft_value selector, const switch_case *cases, uint32_t count,
                        const weft_block *targets)
{
    uint32_t size = (uint32_t)(cases[count - 1].key - cases[0].key) + 1;
    weft_block *table = arena_array(e->memory, weft_block, size);
    for (uint32_t i = 0; i < size; i++)
        table[i] = targets[0];
    for (uint32_t i = 0; i < count; i++)
        table[cases[i].key - cases[0].key] = targets[cases[i].choice];

    weft_value index = with_constant(e, WEFT_OP_SUB, selector, cases[0].key);
    if (weft_type_of(e->b, index) == WEFT_I64)
        index = selected(e, with_constant(e, WEFT_OP_LT_U, index, size),
                         unary(e, WEFT_OP_WRAP, index), weft_i32(e->b, (int32_t)size));
    weft_switch(e->b, index, table, size, targets[0]);
}

/* Recursion is as deep as the logarithm of `count`. */
static void build_search(emitter *e, weft_value selector, const switch_case *cases, uint32_t count,
                         const weft_block *targets)
{
    if (cases[count - 1].key - cases[0].key < (uint64_t)count * ENTRIES_PER_CASE) {
        build_table(e, selector, cases, count, targets);
        return;
    }
    uint32_t half = count / 2;
    weft_block low = weft_block_new(e->b, NULL, 0);
    weft_block high = weft_block_new(e->b, NULL, 0);
    weft_branch(e->b, with_constant(e, WEFT_OP_LT_U, selector, cases[half].key), low, high);
    weft_begin(e->b, low);
    build_search(e, selector, cases, half, targets);
    weft_begin(e->b, high);
    build_search(e, selector, cases + half, count - half, targets);
}

void build_cases(emitter *e, weft_value selector, const block *self, const weft_block *targets)
{
    if (self->cases.count == 0) {
        weft_jump(e->b, targets[0], NULL);
        return;
    }
    qsort(self->cases.items, self->cases.count, sizeof(switch_case), compare_cases);
    build_search(e, selector, self->cases.items, self->cases.count, targets);
}
