/* The reservation holds the code, then the steps that lead to the starts of its blocks, then the
 * cells and the data. The word before each block of code names its owner. */
#include "runtime/code/space.h"

#include "base/error.h"
#include "codegen/target.h"
#include "os/memory.h"

#include <errno.h>

enum {
    CODE_LIMIT = 1 << 30,
    STEPS_SIZE = CODE_LIMIT / CODE_ALIGNMENT,
    CELLS_LIMIT = 128 << 20,
    DATA_LIMIT = 384 << 20,
    RESERVATION_SIZE = CODE_LIMIT + STEPS_SIZE + CELLS_LIMIT + DATA_LIMIT,
    DATA_STEP = 256 << 10,
    DATA_ALIGNMENT = 16,
    HEADER_SIZE = sizeof(installed_code *),
    CLASSES_PER_DOUBLING = 8,
};

/* ---- Regions ---- */

/* Rounds a count of units up to its size class, and returns the class. */
static uint32_t round_to_class(size_t *units)
{
    uint32_t shift = 0;
    while (*units > (size_t)2 * CLASSES_PER_DOUBLING) {
        *units = (*units + 1) / 2;
        shift++;
    }
    uint32_t size_class = shift * CLASSES_PER_DOUBLING + (uint32_t)*units;
    *units <<= shift;
    return size_class;
}

/* The block's offset, or 0. */
static size_t region_allocate(region *from, size_t size, size_t unit)
{
    if (size > from->size)
        return 0;
    size_t units = (size + unit - 1) / unit;
    uint32_t *first_free = &from->free_blocks[round_to_class(&units)];
    size_t offset = *first_free;
    if (offset) {
        memcpy(first_free, from->bytes + offset, sizeof *first_free);
    } else if (from->used + units * unit <= from->size) {
        offset = from->used;
        from->used += units * unit;
    }
    return offset;
}

static void region_free(region *to, size_t offset, size_t size, size_t unit)
{
    size_t units = (size + unit - 1) / unit;
    uint32_t *first_free = &to->free_blocks[round_to_class(&units)];
    memcpy(to->bytes + offset, first_free, sizeof *first_free);
    *first_free = (uint32_t)offset;
}

static bool map_region(region *growing, size_t size)
{
    size_t wanted = align_up(size, DATA_STEP);
    if (size > growing->mapped && !os_commit(growing->bytes, wanted))
        return false;
    growing->mapped = MAX(growing->mapped, wanted);
    return true;
}

/* ---- Mappings ---- */

static weft_error *cannot(const char *what)
{
    return weft_error_new(errno == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_SYSTEM, "cannot %s: %s", what,
                          mapping_failure());
}

static weft_error *map_all(code_space *space)
{
    uint8_t *start = space->executable = os_reserve_near_code(RESERVATION_SIZE);
    if (!start || !os_commit(start + CODE_LIMIT + STEPS_SIZE, DATA_STEP))
        return cannot("map memory for code");
    space->steps.bytes = start + CODE_LIMIT;
    space->cells.bytes = start + CODE_LIMIT + STEPS_SIZE;
    space->data.bytes = space->cells.bytes + CELLS_LIMIT;

    const char *failed = os_map_code(&space->views, start, CODE_LIMIT);
    space->code.bytes = space->views.writable;
    space->code.size = space->views.size;
    return failed ? cannot(failed) : NULL;
}

weft_error *space_open(code_space *space)
{
    *space = (code_space){
        .code = {.used = CODE_ALIGNMENT - HEADER_SIZE},
        .data = {.used = DATA_ALIGNMENT, .size = DATA_LIMIT},
        .cells = {.used = DATA_ALIGNMENT, .mapped = DATA_STEP, .size = CELLS_LIMIT},
    };
    weft_error *error = map_all(space);
    if (error)
        space_close(space);
    return error;
}

void space_close(code_space *space)
{
    if (space->executable)
        os_release(space->executable, RESERVATION_SIZE);
    if (space->code.bytes)
        os_release(space->code.bytes, space->code.size);
}

void space_before_fork(code_space *space)
{
    os_copy_code_before_fork(&space->views, space->code.used);
}

void space_after_fork(code_space *space, bool is_child)
{
    bool is_own = os_take_code_after_fork(&space->views, is_child);
    if (is_child)
        space->is_borrowed = !is_own;
}

/* ---- Code ---- */

uintptr_t space_allocate_code(code_space *space, size_t size, installed_code *owner)
{
    size_t header =
        space->is_borrowed ? 0 : region_allocate(&space->code, HEADER_SIZE + size, CODE_ALIGNMENT);
    if (!header)
        return 0;
    if (!map_region(&space->steps, space->code.used / CODE_ALIGNMENT + 1)) {
        region_free(&space->code, header, HEADER_SIZE + size, CODE_ALIGNMENT);
        return 0;
    }
    os_note_code_used(&space->views, space->code.used);
    *(installed_code **)(space->code.bytes + header) = owner;
    uint8_t *steps = space->steps.bytes + (header + HEADER_SIZE) / CODE_ALIGNMENT;
    for (size_t i = 0; i < (HEADER_SIZE + size + CODE_ALIGNMENT - 1) / CODE_ALIGNMENT; i++)
        steps[i] = (uint8_t)MIN(i, UINT8_MAX);
    space->indexed_size = space->code.used;
    return (uintptr_t)space->executable + header + HEADER_SIZE;
}

/* The list of free blocks takes the low half of the header, and the high half then marks it. */
void space_free_code(code_space *space, uintptr_t address, size_t size)
{
    size_t header = address - (uintptr_t)space->executable - HEADER_SIZE;
    if (space->is_borrowed)
        return;
    memset(space->code.bytes + header, UINT8_MAX, HEADER_SIZE);
    region_free(&space->code, header, HEADER_SIZE + size, CODE_ALIGNMENT);
}

installed_code *space_owner(const code_space *space, uintptr_t address)
{
    size_t offset = address - (uintptr_t)space->executable;
    if (offset < CODE_ALIGNMENT || offset >= space->indexed_size)
        return NULL;
    size_t place = offset / CODE_ALIGNMENT;
    while (space->steps.bytes[place])
        place -= space->steps.bytes[place];
    installed_code *owner =
        *(installed_code **)(space->executable + place * CODE_ALIGNMENT - HEADER_SIZE);
    return (uintptr_t)owner >> 32 == UINT32_MAX ? NULL : owner;
}

/* ---- Data ---- */

void *allocate_data(region *from, size_t size)
{
    size_t fresh = from->used;
    size_t offset = region_allocate(from, size, DATA_ALIGNMENT);
    if (!offset)
        return NULL;
    if (offset != fresh)
        return memset(from->bytes + offset, 0, size);

    if (!map_region(from, from->used)) {
        from->used = fresh;
        return NULL;
    }
    return from->bytes + offset;
}

void free_data(region *to, void *data, size_t size)
{
    region_free(to, (size_t)((uint8_t *)data - to->bytes), size, DATA_ALIGNMENT);
}
