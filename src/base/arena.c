#include "base/arena.h"

#include <stdlib.h>

struct arena_chunk {
    arena_chunk *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) uint8_t bytes[];
};

enum {
    FIRST_CHUNK_SIZE = 4 << 10,
    FULL_CHUNK_SIZE = 256 << 10,
    LARGE_ALLOCATION = FULL_CHUNK_SIZE / 4,
    SPARE_CHUNK_LIMIT = 32,
};

void arena_exhausted(const arena *memory)
{
    assert(memory->on_exhausted);
    longjmp(*memory->on_exhausted, 1);
}

static arena_chunk *add_chunk(arena *memory, size_t size)
{
    arena_chunk *chunk = memory->spare;
    if (chunk && size == FULL_CHUNK_SIZE) {
        memory->spare = chunk->next;
    } else {
        chunk = size < PTRDIFF_MAX / 2 ? malloc(sizeof(arena_chunk) + size) : NULL;
        if (!chunk)
            arena_exhausted(memory);
    }
    chunk->size = size;
    chunk->next = memory->chunks;
    memory->chunks = chunk;
    return chunk;
}

static bool needs_own_chunk(size_t size)
{
#ifdef __SANITIZE_ADDRESS__
    (void)size;
    return true;
#else
    return size >= LARGE_ALLOCATION;
#endif
}

void *arena_allocate_slowly(arena *memory, size_t size)
{
    if (needs_own_chunk(size))
        return add_chunk(memory, size)->bytes;

    /* An arena that holds little stays small. */
    bool is_small = !memory->chunks && !memory->spare && size <= FIRST_CHUNK_SIZE;
    arena_chunk *chunk = add_chunk(memory, is_small ? FIRST_CHUNK_SIZE : FULL_CHUNK_SIZE);
    memory->next = chunk->bytes + align_up(size, ARENA_ALIGNMENT);
    memory->end = chunk->bytes + chunk->size;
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
    uint32_t spare_count = 0;
    for (const arena_chunk *chunk = memory->spare; chunk; chunk = chunk->next)
        spare_count++;

    while (memory->chunks) {
        arena_chunk *chunk = memory->chunks;
        memory->chunks = chunk->next;
        if (chunk->size == FULL_CHUNK_SIZE && spare_count++ < SPARE_CHUNK_LIMIT) {
            chunk->next = memory->spare;
            memory->spare = chunk;
        } else {
            free(chunk);
        }
    }
    memory->next = NULL;
    memory->end = NULL;
}

void arena_free(arena *memory)
{
    arena_reset(memory);
    while (memory->spare) {
        arena_chunk *chunk = memory->spare;
        memory->spare = chunk->next;
        free(chunk);
    }
}
