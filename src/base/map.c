/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

enum { FIRST_CAPACITY = 16 };

typedef struct number_entry {
    uint64_t key;
    uint32_t value;
    bool is_used;
} number_entry;

typedef struct string_entry {
    const char *key; /* NULL in an unused entry */
    size_t length;
    uint32_t hash;
    uint32_t value;
} string_entry;

/* Both halves of a product of the two words, each of which is also kept in case the other is 0. */
static uint64_t absorb(uint64_t hash, const uint64_t words[2])
{
    uint64_t x = words[0] ^ UINT64_C(0x9e3779b97f4a7c15);
    uint64_t y = words[1] ^ hash;
    unsigned __int128 product = (unsigned __int128)x * y;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + x + y;
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    uint64_t hash = hash_number(size + 1);
    uint64_t words[2];
    for (; size >= sizeof words; size -= sizeof words, next += sizeof words) {
        memcpy(words, next, sizeof words);
        hash = absorb(hash, words);
    }
    words[0] = words[1] = 0;
    for (size_t i = 0; i < size; i++)
        words[i % 2] = words[i % 2] << 8 | next[i];
    return hash_number(absorb(hash, words));
}

static uint32_t grown_capacity(const arena *memory, uint32_t capacity)
{
    if (capacity > UINT32_MAX / 2)
        arena_exhausted(memory);
    return capacity ? capacity * 2 : FIRST_CAPACITY;
}

static number_entry *find_number(const number_map *map, uint64_t key)
{
    for (uint64_t i = hash_number(key);; i++) {
        number_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->is_used || entry->key == key)
            return entry;
    }
}

uint32_t number_map_get(const number_map *map, uint64_t key)
{
    const number_entry *entry = map->count ? find_number(map, key) : NULL;
    return entry && entry->is_used ? entry->value : NO_INDEX;
}

uint32_t *number_map_at(arena *memory, number_map *map, uint64_t key)
{
    if (map->count >= map->capacity / 2) {
        number_map grown = {.count = map->count, .capacity = grown_capacity(memory, map->capacity)};
        grown.entries = arena_zeroed(memory, number_entry, grown.capacity);
        for (uint32_t i = 0; i < map->capacity; i++)
            if (map->entries[i].is_used)
                *find_number(&grown, map->entries[i].key) = map->entries[i];
        *map = grown;
    }
    number_entry *entry = find_number(map, key);
    if (!entry->is_used) {
        *entry = (number_entry){key, NO_INDEX, true};
        map->count++;
    }
    return &entry->value;
}

static string_entry string_key(const char *key, size_t length)
{
    return (string_entry){length ? key : "", length, (uint32_t)hash_bytes(key, length), NO_INDEX};
}

static string_entry *find_string(const string_map *map, const string_entry *wanted)
{
    for (uint32_t i = wanted->hash;; i++) {
        string_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == wanted->hash && entry->length == wanted->length &&
                            memcmp(entry->key, wanted->key, wanted->length) == 0))
            return entry;
    }
}

uint32_t string_map_get(const string_map *map, const char *key, size_t length)
{
    string_entry wanted = string_key(key, length);
    const string_entry *entry = map->count ? find_string(map, &wanted) : NULL;
    return entry && entry->key ? entry->value : NO_INDEX;
}

uint32_t *string_map_at(arena *memory, string_map *map, const char *key, size_t length)
{
    if (map->count >= map->capacity / 2) {
        string_map grown = {.count = map->count, .capacity = grown_capacity(memory, map->capacity)};
        grown.entries = arena_zeroed(memory, string_entry, grown.capacity);
        for (uint32_t i = 0; i < map->capacity; i++)
            if (map->entries[i].key)
                *find_string(&grown, &map->entries[i]) = map->entries[i];
        *map = grown;
    }
    string_entry wanted = string_key(key, length);
    string_entry *entry = find_string(map, &wanted);
    if (!entry->key) {
        *entry = wanted;
        map->count++;
    }
    return &entry->value;
}
