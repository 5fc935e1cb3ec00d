/* The code cache: one file for each program and engine, under $XDG_CACHE_HOME/weft.
 *
 * Nothing here fails: a cache that cannot be read or written is only slower. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "weft/weft.h"

enum { CACHE_KEY_SIZE = 32 };

typedef struct cache_entry {
    arena *memory;
    int folder;
    uint8_t key[CACHE_KEY_SIZE];
    char name[2 * CACHE_KEY_SIZE + 1];
    uint8_t *content; /* NULL unless a sound entry was there */
    size_t size;
} cache_entry;

/* NULL if the options rule the cache out, or there is no private folder for it. */
cache_entry *cache_open(const command_line *line, weft_engine *engine, const input_file *input);

/* Replaces the entry with what `save` writes, and makes room for it. */
typedef weft_error *cache_saver(void *source, weft_write_callback *write, void *data);
void cache_store(const cache_entry *entry, cache_saver *save, void *source);

void cache_close(cache_entry *entry);
