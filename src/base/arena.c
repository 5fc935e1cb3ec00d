#include "base/arena.h"

#include <stdlib.h>

struct arena_chunk {
    arena_chunk *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) uint8_t bytes[];
};

/* An arena that holds little stays small. After that, each chunk is twice the one before. */
enum {
    FIRST_CHUNK_SIZE = 4 << 10,
    SECOND_CHUNK_SIZE = 256 << 10,
    LARGEST_CHUNK_SIZE = 16 << 20,
    LARGE_ALLOCATION = LARGEST_CHUNK_SIZE / 4,
};

void arena_exhausted(const arena *memory)
{
    assert(memory->on_exhausted);
    longjmp(*memory->on_exhausted, 1);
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

static arena_chunk *new_chunk(const arena *memory, size_t size)
{
    arena_chunk *chunk = size < PTRDIFF_MAX / 2 ? malloc(sizeof(arena_chunk) + size) : NULL;
    if (!chunk)
        arena_exhausted(memory);
    chunk->size = size;
    return chunk;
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
    size_t least = MAX(size, memory->chunks ? 2 * memory->chunks->size : 0);
    size_t chunk_size = SECOND_CHUNK_SIZE;
    while (chunk_size < MIN(least, LARGEST_CHUNK_SIZE))
        chunk_size *= 2;
    return new_chunk(memory, chunk_size);
}

void *arena_allocate_slowly(arena *memory, size_t size)
{
    arena_chunk *chunk = needs_own_chunk(size) ? new_chunk(memory, size) : next_chunk(memory, size);
    chunk->next = memory->chunks;
    memory->chunks = chunk;
    if (!needs_own_chunk(size)) {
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
        bool is_better = chunk->size % ARENA_ALIGNMENT == 0 && chunk->size <= LARGEST_CHUNK_SIZE &&
                         (!memory->spare || chunk->size > memory->spare->size);
        if (is_better)
            SWAP(chunk, memory->spare);
        free(chunk);
    }
    memory->next = NULL;
    memory->end = NULL;
}

void arena_free(arena *memory)
{
    arena_reset(memory);
    free(memory->spare);
    memory->spare = NULL;
}
