/* A copying collector, after Cheney. Its roots are the references in compiled frames, which weft
 * lists, and the interpreter's slots. */
#include "objects.h"

#include <string.h>

enum { SPACE_WORDS = 1 << 18 };

static value spaces[2][SPACE_WORDS];
static uint32_t current;
static size_t used;

/* Even an object without fields has room to say where it has moved. */
static size_t words_of(const class *of)
{
    return 1 + (of->field_count ? of->field_count : 1);
}

static void evacuate(uint64_t *reference, void *data)
{
    (void)data;
    object *old = (object *)*reference;
    if (!old || *reference & 1)
        return;
    if (old->class) {
        size_t words = words_of(old->class);
        old->fields[0] = (value)memcpy(&spaces[current][used], old, words * sizeof(value));
        old->class = NULL;
        used += words;
    }
    *reference = old->fields[0];
}

static void collect(void)
{
    current = !current;
    used = 0;
    weft_walk_references(evacuate, NULL);
    for (frame *each = world.frames; each; each = each->outer)
        for (uint32_t i = 0; i < SLOT_LIMIT; i++)
            evacuate(&each->slots[i], NULL);
    for (size_t scanned = 0; scanned < used;) {
        object *moved = (object *)&spaces[current][scanned];
        for (uint32_t i = 0; i < moved->class->field_count; i++)
            evacuate(&moved->fields[i], NULL);
        scanned += words_of(moved->class);
    }
}

value allocate(const class *of)
{
    if (world.collects_always || used + words_of(of) > SPACE_WORDS)
        collect();
    if (used + words_of(of) > SPACE_WORDS)
        weft_raise(weft_error_new(WEFT_OUT_OF_MEMORY, "the heap is full"));
    object *made = (object *)&spaces[current][used];
    used += words_of(of);
    made->class = of;
    for (uint32_t i = 0; i < of->field_count; i++)
        made->fields[i] = INTEGER(0);
    return (value)made;
}
