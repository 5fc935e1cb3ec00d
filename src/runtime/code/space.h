/* An engine's memory for code, and for the data that code reaches by short offsets.
 *
 * Both lie in one reservation of less than 2 GB. Code is executable in the reservation, and
 * writable elsewhere. The caller locks all but `space_owner`. */
#pragma once

#include "base/common.h"
#include "os/code_memory.h"
#include "weft/error.h"

enum { SIZE_CLASS_COUNT = 192 };

/* Blocks are cut from the front, never split or joined, and reused within their size class. */
typedef struct region {
    uint8_t *bytes; /* writable */
    size_t used;
    size_t mapped;
    size_t size;
    uint32_t free_blocks[SIZE_CLASS_COUNT]; /* offsets; 0 ends a list */
} region;

typedef struct code_space {
    uint8_t *executable; /* the start of the reservation */
    region code;
    region data;
    region cells; /* apart from the data, so that an address there is known to be a cell's */
    region steps; /* as a code_index has them; only `bytes` and `mapped` are used */
    _Atomic size_t indexed_size; /* of the code that has steps */
    code_views views;
    bool is_borrowed; /* by a child that could not get a copy, and must not write */
} code_space;

typedef struct installed_code installed_code;

weft_error *space_open(code_space *space);
void space_close(code_space *space);

/* The executable address of `size` bytes, aligned to CODE_ALIGNMENT, or 0. `owner` may be NULL. */
uintptr_t space_allocate_code(code_space *space, size_t size, installed_code *owner);
void space_free_code(code_space *space, uintptr_t address, size_t size);

static inline uint8_t *space_writable(const code_space *space, uintptr_t address)
{
    return space->code.bytes + (address - (uintptr_t)space->executable);
}

/* The owner of the code at an address that a thread is running or will return to; NULL for any
 * address outside the space. Safe in a signal handler. */
installed_code *space_owner(const code_space *space, uintptr_t address);

/* Zeroed and aligned to 16, or NULL. */
void *allocate_data(region *from, size_t size);
void free_data(region *to, void *data, size_t size);

/* These give the child of a `fork` code of its own. */
void space_before_fork(code_space *space);
void space_after_fork(code_space *space, bool is_child);
