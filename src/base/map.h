/* Hash maps to indices, from numbers and from strings. All zeros is an empty map. */
#pragma once

#include "base/arena.h"

static inline uint64_t hash_number(uint64_t number)
{
    number = (number ^ number >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    number = (number ^ number >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return number ^ number >> 32;
}

uint64_t hash_bytes(const void *bytes, size_t size);

typedef struct number_map {
    struct number_entry *entries;
    uint32_t count;
    uint32_t capacity;
} number_map;

/* NO_INDEX if the key is absent. */
uint32_t number_map_get(const number_map *map, uint64_t key);

/* The key's value, to read or set; NO_INDEX if the key is new. Valid until the next call. */
uint32_t *number_map_at(arena *memory, number_map *map, uint64_t key);

/* Keys are any bytes. They are not copied, so they must outlive the map. */
typedef struct string_map {
    struct string_entry *entries;
    uint32_t count;
    uint32_t capacity;
} string_map;

uint32_t string_map_get(const string_map *map, const char *key, size_t length);
uint32_t *string_map_at(arena *memory, string_map *map, const char *key, size_t length);
