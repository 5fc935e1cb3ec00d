/* The cache gives back what it stored, and nothing once the input has been written over that.
 * Then, behind a sound header, the input is the rest of a module's saved form, which is refused or
 * accepted but never run. XDG_CACHE_HOME names a folder for the purpose. */
#include "fuzzer.h"

#include "base/vector.h"
#include "cli/cache.h"
#include "weft/wasm.h"

#include <fcntl.h>
#include <unistd.h>

static const uint8_t empty_function[] = {0, 'a', 's', 'm', 1, 0, 0,  0, 1, 4, 1, 0x60,
                                         0, 0,   3,   2,   1, 0, 10, 4, 1, 2, 0, 0x0b};

typedef struct collector {
    arena *memory;
    byte_vector bytes;
} collector;

static weft_error *collect(const void *bytes, size_t size, void *data)
{
    collector *saved = data;
    vector_append(saved->memory, &saved->bytes, bytes, size);
    return NULL;
}

static weft_error *save_bytes(void *source, weft_write_callback *write, void *data)
{
    const byte_vector *bytes = source;
    return write(bytes->items, bytes->count, data);
}

static byte_vector saved_module(arena *memory, weft_engine *engine)
{
    weft_wasm_module *module;
    collector saved = {.memory = memory};
    must(weft_wasm_module_restore(engine, empty_function, sizeof empty_function, NULL, 0, &module));
    must(weft_wasm_module_compile(module));
    must(weft_wasm_module_save(module, collect, &saved));
    weft_wasm_module_free(module);
    return saved.bytes;
}

static bool is_content(const cache_entry *entry, byte_vector content)
{
    return entry->size == content.count && memcmp(entry->content, content.items, entry->size) == 0;
}

/* Changes the length, the content or what follows it, but only one. With two, libFuzzer learns the
 * checksum from the comparison and writes another sound entry, as the cache's owner may. */
static void damage(int file, size_t content_size, const uint8_t *bytes, size_t size)
{
    size_t place = bytes[0];
    if (size == 1) {
        require(ftruncate(file, (off_t)place) == 0, "the entry can be cut");
        return;
    }
    size_t end = place < content_size ? content_size : (size_t)lseek(file, 0, SEEK_END);
    size_t length = place < end ? MIN(size, end - place) : 1;
    require(pwrite(file, bytes, length, (off_t)place) == (ssize_t)length,
            "the entry can be written");
}

static void damage_entry(arena *memory, weft_engine *engine, byte_vector content,
                         const uint8_t *bytes, size_t size)
{
    command_line line = {.memory = memory};
    input_file program = {.bytes = empty_function, .size = sizeof empty_function};
    cache_entry *first = cache_open(&line, engine, &program);
    require(first, "there is a folder for the cache");
    cache_store(first, save_bytes, &content);
    cache_close(first);

    cache_entry *sound = cache_open(&line, engine, &program);
    require(is_content(sound, content), "an entry is read as it was stored");
    int file = openat(sound->folder, sound->name, O_WRONLY | O_CLOEXEC);
    damage(file, content.count, bytes, size);
    close(file);
    cache_close(sound);

    cache_entry *damaged = cache_open(&line, engine, &program);
    require(!damaged->content || is_content(damaged, content), "damage is noticed");
    cache_close(damaged);
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return;
    weft_engine *engine = checking_engine(WEFT_TIER_QUICK);
    byte_vector saved = saved_module(memory, engine);
    damage_entry(memory, engine, saved, bytes, size);

    saved.count = MIN(saved.count, bytes[0]);
    vector_append(memory, &saved, bytes + 1, size - 1);
    weft_wasm_module *module;
    if (is_accepted(weft_wasm_module_restore(engine, empty_function, sizeof empty_function,
                                             arena_copy(memory, saved.items, saved.count),
                                             saved.count, &module)))
        weft_wasm_module_free(module);
    weft_engine_free(engine);
}
