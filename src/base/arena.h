/* Bump allocation, freed all at once.
 *
 * Allocation never returns NULL. When memory runs out it jumps to `*on_exhausted`, which the
 * nearest public entry has set, so the code in between needs no checks:
 *
 *     jmp_buf exhausted;
 *     arena->on_exhausted = &exhausted;
 *     if (setjmp(exhausted))
 *         return error_out_of_memory();
 */
#pragma once

#include "base/common.h"

#include <setjmp.h>

typedef struct arena_chunk arena_chunk;

/* All zeros is an empty arena. */
typedef struct arena {
    uint8_t *next;
    uint8_t *end;
    arena_chunk *chunks; /* in use, newest first */
    arena_chunk *spare;  /* kept by arena_reset for the next job */
    jmp_buf *on_exhausted;
    bool is_frugal; /* grows in small steps, which is slower but holds less */
    bool is_eager;  /* takes a huge page early, which costs as much as fifty small ones */
} arena;

enum { ARENA_ALIGNMENT = 16 };

_Noreturn void arena_exhausted(const arena *memory);
void *arena_allocate_slowly(arena *memory, size_t size);

static inline void *arena_allocate(arena *memory, size_t size)
{
#ifndef __SANITIZE_ADDRESS__ /* a chunk for each allocation lets the sanitizer see overruns */
    if (size < (uintptr_t)memory->end - (uintptr_t)memory->next) {
        uint8_t *start = memory->next;
        memory->next += align_up(size, ARENA_ALIGNMENT);
        return start;
    }
#endif
    return arena_allocate_slowly(memory, size);
}

static inline void *arena_allocate_filled(arena *memory, size_t size, uint8_t byte)
{
    return memset(arena_allocate(memory, size), byte, size);
}

/* Arrays of `count` elements: not initialized, zeroed, and with every index field NO_INDEX. */
#define arena_array(memory, type, count) ((type *)arena_allocate(memory, sizeof(type) * (count)))
#define arena_zeroed(memory, type, count) \
    ((type *)arena_allocate_filled(memory, sizeof(type) * (count), 0))
#define arena_unset(memory, type, count) \
    ((type *)arena_allocate_filled(memory, sizeof(type) * (count), 0xff))

void *arena_copy(arena *memory, const void *bytes, size_t size);

/* A copy of `length` characters, with a terminator added. */
char *arena_string(arena *memory, const char *characters, size_t length);

/* Forgets every allocation, and keeps the largest chunk to serve the next ones. */
void arena_reset(arena *memory);
void arena_free(arena *memory);
