/* A switch on any keys: a binary search, down to runs that are dense enough for a table. */
#include "spirv/compute/translator.h"

#include <stdlib.h>

enum { ENTRIES_PER_CASE = 4 };

static int compare_cases(const void *left, const void *right)
{
    uint64_t first = ((const switch_case *)left)->key;
    uint64_t second = ((const switch_case *)right)->key;
    return (first > second) - (first < second);
}

static void build_table(translator *t, weft_value selector, const switch_case *cases,
                        uint32_t count, weft_block otherwise)
{
    uint32_t size = (uint32_t)(cases[count - 1].key - cases[0].key) + 1;
    weft_block *targets = arena_array(t->memory, weft_block, size);
    for (uint32_t i = 0; i < size; i++)
        targets[i] = otherwise;
    for (uint32_t i = 0; i < count; i++)
        targets[cases[i].key - cases[0].key] = cases[i].target;

    weft_value index = with_integer(t, WEFT_OP_SUB, selector, cases[0].key);
    if (weft_type_of(t->b, index) == WEFT_I64)
        index = choose(t, with_integer(t, WEFT_OP_LT_U, index, size), op1(t, WEFT_OP_WRAP, index),
                       weft_i32(t->b, (int32_t)size));
    weft_switch(t->b, index, targets, size, otherwise);
}

/* Recursion is as deep as the logarithm of `count`. */
static void build_search(translator *t, weft_value selector, const switch_case *cases,
                         uint32_t count, weft_block otherwise)
{
    if (cases[count - 1].key - cases[0].key < (uint64_t)count * ENTRIES_PER_CASE) {
        build_table(t, selector, cases, count, otherwise);
        return;
    }
    uint32_t half = count / 2;
    weft_block low = weft_block_new(t->b, NULL, 0);
    weft_block high = weft_block_new(t->b, NULL, 0);
    weft_branch(t->b, with_integer(t, WEFT_OP_LT_U, selector, cases[half].key), low, high);
    weft_begin(t->b, low);
    build_search(t, selector, cases, half, otherwise);
    weft_begin(t->b, high);
    build_search(t, selector, cases + half, count - half, otherwise);
}

void build_cases(translator *t, weft_value selector, switch_case *cases, uint32_t count,
                 weft_block otherwise)
{
    if (count == 0) {
        weft_jump(t->b, otherwise, NULL);
        return;
    }
    qsort(cases, count, sizeof *cases, compare_cases);
    build_search(t, selector, cases, count, otherwise);
}
