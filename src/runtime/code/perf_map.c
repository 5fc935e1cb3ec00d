/* A line has an address, a size and a name. All engines of a process append to one file. */
#include "runtime/code/perf_map.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Anyone can foresee the name, and so might have put a link or a file of their own there. */
static FILE *open_own(const char *path)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    if (file < 0)
        return NULL;
    struct stat status;
    errno = EEXIST;
    bool is_own = fstat(file, &status) == 0 && status.st_uid == geteuid() && status.st_nlink == 1;
    FILE *stream = is_own ? fdopen(file, "a") : NULL;
    if (!stream)
        close(file);
    return stream;
}

weft_error *weft_engine_write_perf_map(weft_engine *engine)
{
    if (engine->perf_map)
        return NULL;
    char path[sizeof "/tmp/perf-2147483647.map"];
    snprintf(path, sizeof path, "/tmp/perf-%u.map", (unsigned)getpid());
    engine->perf_map = open_own(path);
    if (!engine->perf_map)
        return weft_error_new(WEFT_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    if (!os_pose_as_anonymous(&engine->space.views))
        return weft_error_new(WEFT_SYSTEM, "cannot map code for perf: %s", strerror(errno));
    return NULL;
}

void perf_map_add(const weft_engine *engine, const char *name, uintptr_t start, uint32_t size)
{
    if (!engine->perf_map)
        return;
    fprintf(engine->perf_map, "%" PRIxPTR " %" PRIx32 " ", start, size);
    for (; *name; name++)
        fputc(iscntrl((unsigned char)*name) ? '?' : *name, engine->perf_map);
    fputc('\n', engine->perf_map);
    fflush(engine->perf_map);
}

void perf_map_close(weft_engine *engine)
{
    if (engine->perf_map)
        fclose(engine->perf_map);
}
