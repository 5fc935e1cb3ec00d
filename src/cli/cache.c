/* An entry is named by its key. It holds its content, then a checksum of the key and the content,
 * which tells a sound entry from one that is damaged, cut short or another's. It is written under
 * a name of its own and renamed, so a reader sees all of one entry, whoever else is writing. */

#include "cli/cache.h"

#include "base/text.h"
#include "os/memory.h"
#include "weft/image.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* This version's functions of SHA-256 stand alone; the later ones bring all of OpenSSL along. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_BYTES = 512 << 20, MOST_ENTRIES = 1000, PIECE_SIZE = 1 << 20 };

typedef XXH128_hash_t checksum;

static_assert(CACHE_KEY_SIZE == SHA256_DIGEST_LENGTH, "a key is a digest");

/* ---- Keys ---- */

typedef struct piece_digests {
    const input_file *input;
    uint8_t *digests;
} piece_digests;

static weft_error *digest_piece(uint32_t index, void *data)
{
    const piece_digests *pieces = data;
    size_t start = (size_t)index * PIECE_SIZE;
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Update(&hash, pieces->input->bytes + start,
                  MIN(PIECE_SIZE, pieces->input->size - start));
    SHA256_Final(pieces->digests + (size_t)index * CACHE_KEY_SIZE, &hash);
    return NULL;
}

/* SHA-256 of the settings and of the digests of the input's pieces, which are made on several
 * threads. The tier keeps a run with `--tier optimized` from leaving later ones no profile. */
static void make_key(cache_entry *entry, const command_line *line, weft_engine *engine,
                     const input_file *input)
{
    size_t count = input->size / PIECE_SIZE + 1;
    piece_digests pieces = {input, arena_array(entry->memory, uint8_t, count * CACHE_KEY_SIZE)};
    weft_engine_share_work(engine, (uint32_t)count, digest_piece, &pieces);

    const uint64_t settings[] = {weft_engine_fingerprint(engine), option_choice(line, OPTION_TIER)};
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Update(&hash, settings, sizeof settings);
    SHA256_Update(&hash, pieces.digests, count * CACHE_KEY_SIZE);
    SHA256_Final(entry->key, &hash);
    for (size_t i = 0; i < CACHE_KEY_SIZE; i++)
        snprintf(entry->name + 2 * i, sizeof "ff", "%02x", entry->key[i]);
}

static void start_checksum(XXH3_state_t *state, const cache_entry *entry)
{
    XXH3_128bits_reset(state);
    XXH3_128bits_update(state, entry->key, sizeof entry->key);
}

/* ---- Reading ---- */

/* What is in the cache is run, so nobody else may have been able to write it. */
static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(arena *memory)
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    text_buffer path = {0};
    if (base && *base == '/')
        text_print(memory, &path, "%s/weft/", base);
    else if (home && *home == '/')
        text_print(memory, &path, "%s/.cache/weft/", home);
    else
        return -1;

    for (char *slash = path.items; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path.items, S_IRWXU);
        *slash = '/';
    }
    int folder = open(path.items, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && is_private(&status)))
        return folder;
    close(folder);
    return -1;
}

static bool is_sound(const cache_entry *entry, const uint8_t *content, size_t size)
{
    XXH3_state_t state;
    start_checksum(&state, entry);
    XXH3_128bits_update(&state, content, size);
    checksum sum = XXH3_128bits_digest(&state);
    return memcmp(&sum, content + size, sizeof sum) == 0;
}

static void map_content(cache_entry *entry, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
        status.st_size < (off_t)sizeof(checksum) || status.st_size > MOST_BYTES)
        return;
    size_t size = (size_t)status.st_size;
    uint8_t *bytes = os_map_file(file, size);
    if (!bytes)
        return;
    if (!is_sound(entry, bytes, size - sizeof(checksum))) {
        munmap(bytes, size);
        return;
    }
    entry->content = bytes;
    entry->size = size - sizeof(checksum);
    futimens(file, NULL); /* its age is the time since it was last used */
}

cache_entry *cache_open(const command_line *line, weft_engine *engine, const input_file *input)
{
    /* The others ask about the compiler's work, or change it by more than the key knows. */
    static const option_id excluding[] = {OPTION_NO_CACHE,    OPTION_VERIFY,
                                          OPTION_STRESS,      OPTION_PROFILE_IN,
                                          OPTION_PROFILE_OUT, OPTION_INLINE_REPORT};
    for (uint32_t i = 0; i < COUNT_OF(excluding); i++) {
        if (option_given(line, excluding[i]))
            return NULL;
    }
    cache_entry *entry = arena_zeroed(line->memory, cache_entry, 1);
    entry->memory = line->memory;
    entry->folder = open_folder(line->memory);
    if (entry->folder < 0)
        return NULL;

    make_key(entry, line, engine, input);
    int file = openat(entry->folder, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0) {
        map_content(entry, file);
        close(file);
    }
    return entry;
}

void cache_close(cache_entry *entry)
{
    if (!entry)
        return;
    if (entry->content)
        munmap(entry->content, entry->size + sizeof(checksum));
    close(entry->folder);
}

/* ---- Making room ---- */

typedef struct cached_file {
    const char *name;
    uint64_t size;
    int64_t last_use; /* in microseconds */
} cached_file;

static int by_latest_use(const void *a, const void *b)
{
    int64_t first = ((const cached_file *)a)->last_use;
    int64_t second = ((const cached_file *)b)->last_use;
    return (first < second) - (first > second);
}

/* An entry, or what a process that was killed while writing one has left. */
static bool is_our_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == 2 * (size_t)CACHE_KEY_SIZE;
}

static void evict(const cache_entry *entry)
{
    DIR *listing = fdopendir(openat(entry->folder, ".", O_RDONLY | O_CLOEXEC));
    if (!listing)
        return;
    VECTOR(cached_file) files = {0};
    for (const struct dirent *each; (each = readdir(listing));) {
        struct stat status;
        if (!is_our_name(each->d_name) ||
            fstatat(entry->folder, each->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        cached_file file = {arena_string(entry->memory, each->d_name, strlen(each->d_name)),
                            (uint64_t)status.st_size,
                            status.st_mtim.tv_sec * 1000000 + status.st_mtim.tv_nsec / 1000};
        vector_push(entry->memory, &files, file);
    }
    closedir(listing);

    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_latest_use);
    uint64_t total = 0;
    for (uint32_t i = 0; i < files.count; i++) {
        total += files.items[i].size;
        if (i >= MOST_ENTRIES || total > MOST_BYTES)
            unlinkat(entry->folder, files.items[i].name, 0);
    }
}

/* ---- Writing ---- */

typedef struct writer {
    XXH3_state_t state;
    FILE *file;
    size_t room;
} writer;

static weft_error *write_piece(const void *bytes, size_t size, void *data)
{
    writer *out = data;
    if (size > out->room || fwrite(bytes, 1, size, out->file) != size)
        return weft_error_new(WEFT_SYSTEM, "there is no room for the entry");
    out->room -= size;
    XXH3_128bits_update(&out->state, bytes, size);
    return NULL;
}

static bool write_and_close(const cache_entry *entry, int file, cache_saver *save, void *source)
{
    writer out = {.file = fdopen(file, "w"), .room = MOST_BYTES};
    if (!out.file) {
        close(file);
        return false;
    }
    (void)setvbuf(out.file, arena_array(entry->memory, char, 1 << 16), _IOFBF, 1 << 16);
    start_checksum(&out.state, entry);
    weft_error *error = save(source, write_piece, &out);
    checksum sum = XXH3_128bits_digest(&out.state);
    if (!error)
        error = write_piece(&sum, sizeof sum, &out);
    bool is_whole = fclose(out.file) == 0 && !error;
    weft_error_free(error);
    return is_whole;
}

void cache_store(const cache_entry *entry, cache_saver *save, void *source)
{
    uint32_t suffix;
    if (getentropy(&suffix, sizeof suffix) != 0)
        return;
    text_buffer draft = {0};
    text_print(entry->memory, &draft, "%s.%08x", entry->name, suffix);
    int file = openat(entry->folder, draft.items, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    if (write_and_close(entry, file, save, source) &&
        renameat(entry->folder, draft.items, entry->folder, entry->name) == 0)
        evict(entry);
    else
        unlinkat(entry->folder, draft.items, 0);
}
