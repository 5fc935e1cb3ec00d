/* Finds the files of modules, within the folders that the user has allowed.
 *
 * A module's name is its real path, made relative if it is beneath the working folder. The main one
 * keeps the name that the user gave it. */

#include "base/text.h"
#include "cli/collisions.h"
#include "cli/kinds/js.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct file_loader {
    const command_line *line;
    const input_file *main;
} file_loader;

typedef struct path {
    char text[PATH_MAX];
} path;

/* What follows the folder in the path, without a slash before it; NULL if it is not beneath. */
static const char *beneath(const char *folder, const char *file)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(folder, file, length) == 0 && file[length] == '/' ? file + length + 1 : NULL;
}

/* Standard input counts as a file of the working folder. */
static bool find_folder(const file_loader *loader, const char *name, path *folder)
{
    bool is_main = strcmp(name, loader->main->name) == 0;
    if (is_main && strcmp(loader->main->path, "-") == 0)
        return realpath(".", folder->text);
    if (!realpath(name, folder->text))
        return !is_main && find_folder(loader, loader->main->name, folder);
    char *slash = strrchr(folder->text, '/');
    slash[slash == folder->text] = '\0';
    return true;
}

/* The real path of the HOST of a value HOST[::GUEST]. */
static bool find_host_folder(const char *value, path *folder)
{
    const char *separator = strstr(value, "::");
    path host;
    int length = (int)(separator ? (size_t)(separator - value) : strlen(value));
    return snprintf(host.text, sizeof host.text, "%.*s", length, value) < PATH_MAX &&
           realpath(host.text, folder->text);
}

/* The value of the --dir or --dir-ro at that place among them all, or NULL. */
static const char *granted_folder(const command_line *line, uint32_t index)
{
    const word_vector *writable = &line->values[OPTION_DIR];
    const word_vector *read_only = &line->values[OPTION_DIR_RO];
    if (index < writable->count)
        return writable->items[index];
    return index - writable->count < read_only->count ? read_only->items[index - writable->count]
                                                      : NULL;
}

static bool is_allowed(const file_loader *loader, const char *file)
{
    path folder;
    if (find_folder(loader, loader->main->name, &folder) && beneath(folder.text, file))
        return true;
    const char *value;
    for (uint32_t i = 0; (value = granted_folder(loader->line, i)); i++)
        if (find_host_folder(value, &folder) && beneath(folder.text, file))
            return true;
    return false;
}

/* An absolute specifier may start with the GUEST of a folder. */
static bool join(const file_loader *loader, const char *specifier, const char *referrer,
                 path *joined)
{
    path folder = {""};
    const char *value;
    if (specifier[0] != '/' && !find_folder(loader, referrer, &folder))
        return false;
    for (uint32_t i = 0; specifier[0] == '/' && (value = granted_folder(loader->line, i)); i++) {
        const char *guest = strstr(value, "::");
        const char *rest = guest ? beneath(guest + 2, specifier) : NULL;
        if (rest && find_host_folder(value, &folder))
            specifier = rest;
    }
    /* POSIX lets realpath keep two slashes at the start, and musl's does. */
    specifier += strspn(specifier, "/");
    errno = ENAMETOOLONG;
    return snprintf(joined->text, sizeof joined->text, "%s/%s",
                    strcmp(folder.text, "/") == 0 ? "" : folder.text, specifier) < PATH_MAX;
}

static weft_error *resolve(weft_js *js, void *data, const char *specifier, const char *referrer,
                           weft_js_value *name)
{
    const file_loader *loader = data;
    if (specifier[0] != '/' && strncmp(specifier, "./", 2) != 0 &&
        strncmp(specifier, "../", 3) != 0)
        return weft_error_new(
            WEFT_INVALID,
            "cannot import '%s': only paths are resolved, which start with './', '../' or '/'",
            specifier);
    path joined;
    path real;
    if (!join(loader, specifier, referrer, &joined) || !realpath(joined.text, real.text))
        return weft_error_new(WEFT_EXCEPTION, "cannot import '%s': %s", specifier, strerror(errno));
    /* Before any refusal, since a run that fails writes its outputs too. */
    collisions_protect(loader->line, real.text);
    if (!is_allowed(loader, real.text))
        return weft_error_new(
            WEFT_EXCEPTION,
            "cannot import '%s': it is outside the main file's folder; allow its own with --dir-ro",
            specifier);
    path other;
    const char *text = realpath(".", other.text) ? beneath(other.text, real.text) : NULL;
    if (!text || strcmp(text, "-") == 0)
        text = real.text;
    if (strcmp(loader->main->path, "-") != 0 && realpath(loader->main->path, other.text) &&
        strcmp(other.text, real.text) == 0)
        text = loader->main->name;
    return weft_js_string(js, text, strlen(text), name);
}

static weft_error *load(weft_js *js, void *data, const char *name, bool is_json,
                        weft_js_value *source)
{
    const file_loader *loader = data;
    const char *extension = strrchr(name, '.');
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode))
        return weft_error_new(WEFT_EXCEPTION, "cannot import '%s': it is not a file", name);
    if (!is_json && extension && strcasecmp(extension, ".json") == 0)
        return weft_error_new(WEFT_INVALID, "cannot import '%s' unless with { type: \"json\" }",
                              name);
    arena memory = {.on_exhausted = loader->line->memory->on_exhausted};
    input_file file;
    weft_error *failure = file_read(&memory, name, &file);
    weft_error *error;
    if (failure) {
        error = weft_error_new(WEFT_EXCEPTION, "cannot import '%s': %s", name,
                               weft_error_message(failure));
    } else {
        size_t mark = byte_order_mark_size((const char *)file.bytes, file.size);
        error = weft_js_string(js, (const char *)file.bytes + mark, file.size - mark, source);
    }
    weft_error_free(failure);
    arena_free(&memory);
    return error;
}

weft_error *set_file_loader(weft_js *js, const command_line *line, const input_file *input)
{
    file_loader *loader = arena_copy(line->memory, &(file_loader){line, input}, sizeof *loader);
    return weft_js_set_loader(js, &(weft_js_loader){resolve, load}, loader);
}
