#include "base/arena.h"

#include "os/memory.h"

#include <stdlib.h>

struct arena_chunk {
    arena_chunk *next;
    uint8_t *allocation; /* in which it lies */
    size_t size;
    _Alignas(ARENA_ALIGNMENT) uint8_t bytes[];
};

/* An arena that holds little stays small. The second chunk is one that malloc has without a mapping
 * of its own. From the fourth on, each is twice the one before, and asks for huge pages: faults on
 * small ones would cost a third of a compiler's time. */
enum {
    FIRST_CHUNK_SIZE = 4 << 10,
    FRUGAL_CHUNK_SIZE = 64 << 10,
    SECOND_CHUNK_SIZE = 96 << 10,
    THIRD_CHUNK_SIZE = 512 << 10,
    HUGE_PAGE_SIZE = 2 << 20,
    LARGEST_CHUNK_SIZE = 16 << 20,
    LARGE_ALLOCATION = LARGEST_CHUNK_SIZE / 4,
};

void arena_exhausted(const arena *memory)
{
    assert(memory->on_exhausted);
    longjmp(*memory->on_exhausted, 1);
}

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

static bool needs_own_chunk(const arena *memory, size_t size)
{
    return IS_SANITIZED || size >= (memory->is_frugal ? FRUGAL_CHUNK_SIZE / 4 : LARGE_ALLOCATION);
}

/* A huge one is aligned by hand: aligned_alloc may seldom find room in what it has freed, so
 * an arena that is filled and reset again and again would take ever more memory. */
static arena_chunk *new_chunk(const arena *memory, size_t size)
{
    if (size >= PTRDIFF_MAX / 2)
        arena_exhausted(memory);
    size_t whole = sizeof(arena_chunk) + size;
    bool is_huge = whole >= HUGE_PAGE_SIZE && !IS_SANITIZED && !memory->is_frugal;
    uint8_t *allocation = malloc(is_huge ? whole + HUGE_PAGE_SIZE : whole);
    if (!allocation)
        arena_exhausted(memory);
    size_t gap = is_huge ? -(uintptr_t)allocation % HUGE_PAGE_SIZE : 0;
    arena_chunk *chunk = (arena_chunk *)(allocation + gap);
    if (is_huge)
        os_prefer_huge_pages((uint8_t *)chunk, whole);
    chunk->allocation = allocation;
    chunk->size = size;
    return chunk;
}

static void free_chunk(arena_chunk *chunk)
{
    if (chunk)
        free(chunk->allocation);
}

static arena_chunk *next_chunk(arena *memory, size_t size)
{
    arena_chunk *spare = memory->spare;
    if (spare && size <= spare->size) {
        memory->spare = NULL;
        return spare;
    }
    if (!memory->chunks && size <= FIRST_CHUNK_SIZE)
        return new_chunk(memory, FIRST_CHUNK_SIZE);
    if (memory->is_frugal)
        return new_chunk(memory, FRUGAL_CHUNK_SIZE);
    size_t last = memory->chunks ? memory->chunks->size : 0;
    if (last < SECOND_CHUNK_SIZE && size <= SECOND_CHUNK_SIZE)
        return new_chunk(memory, SECOND_CHUNK_SIZE);
    if (last < THIRD_CHUNK_SIZE && size <= THIRD_CHUNK_SIZE && !memory->is_eager)
        return new_chunk(memory, THIRD_CHUNK_SIZE);
    size_t whole = HUGE_PAGE_SIZE;
    while (whole < MIN(MAX(size + sizeof(arena_chunk), 2 * last), LARGEST_CHUNK_SIZE))
        whole *= 2;
    return new_chunk(memory, whole - sizeof(arena_chunk));
}

void *arena_allocate_slowly(arena *memory, size_t size)
{
    arena_chunk *chunk =
        needs_own_chunk(memory, size) ? new_chunk(memory, size) : next_chunk(memory, size);
    chunk->next = memory->chunks;
    memory->chunks = chunk;
    if (!needs_own_chunk(memory, size)) {
        memory->next = chunk->bytes + align_up(size, ARENA_ALIGNMENT);
        memory->end = chunk->bytes + chunk->size;
    }
    return chunk->bytes;
}

void *arena_copy(arena *memory, const void *bytes, size_t size)
{
    void *copy = arena_allocate(memory, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(arena *memory, const char *characters, size_t length)
{
    char *copy = arena_array(memory, char, length + 1);
    if (length)
        memcpy(copy, characters, length);
    copy[length] = '\0';
    return copy;
}

void arena_reset(arena *memory)
{
    while (memory->chunks) {
        arena_chunk *chunk = memory->chunks;
        memory->chunks = chunk->next;
        bool is_better =
            chunk->size % ARENA_ALIGNMENT == 0 &&
            chunk->size <= (memory->is_frugal ? FRUGAL_CHUNK_SIZE : LARGEST_CHUNK_SIZE) &&
            (!memory->spare || chunk->size > memory->spare->size);
        if (is_better)
            SWAP(chunk, memory->spare);
        free_chunk(chunk);
    }
    memory->next = NULL;
    memory->end = NULL;
}

void arena_free(arena *memory)
{
    arena_reset(memory);
    free_chunk(memory->spare);
    memory->spare = NULL;
}
