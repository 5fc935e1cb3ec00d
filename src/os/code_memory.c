#include "os/code_memory.h"

#include "os/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { DUMP_STEP = 256 << 10 };

static int new_file(size_t size)
{
    int file = memfd_create("weft", MFD_CLOEXEC);
    if (file >= 0 && ftruncate(file, (off_t)size) != 0) {
        close(file);
        return -1;
    }
    return file;
}

static bool map_views(code_views *views, int file)
{
    int placement = views->writable ? MAP_FIXED : 0;
    uint8_t *writable =
        mmap(views->writable, views->size, PROT_READ | PROT_WRITE, MAP_SHARED | placement, file, 0);
    if (writable == MAP_FAILED)
        return false;
    views->writable = writable;
    if (mmap(views->executable, views->size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file,
             0) == MAP_FAILED)
        return false;
    os_set_dumped(writable, views->size, false);
    os_set_dumped(views->executable + views->dumped, views->size - views->dumped, false);
    return true;
}

const char *os_map_code(code_views *views, uint8_t *executable, size_t size)
{
    /* A file that grows past this limit kills the process. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    *views = (code_views){.size = limit.rlim_cur < size ? limit.rlim_cur : size};
    views->executable = executable;
    int file = new_file(views->size);
    if (file < 0)
        return "make a file for code with memfd_create";
    bool is_mapped = map_views(views, file);
    close(file);
    return is_mapped ? NULL : "map memory for code";
}

void os_note_code_used(code_views *views, size_t used)
{
    if (used <= views->dumped)
        return;
    size_t wanted = (used / DUMP_STEP + 1) * DUMP_STEP;
    views->dumped = wanted < views->size ? wanted : views->size;
    os_set_dumped(views->executable, views->dumped, true);
}

bool os_pose_as_anonymous(code_views *views)
{
    size_t size = views->size;
    os_set_dumped(views->executable, size, false); /* so that the view is one mapping again */
    views->dumped = 0;
    void *alias = mremap(views->executable, 0, size, MREMAP_MAYMOVE);
    if (alias == MAP_FAILED)
        return errno == EFAULT; /* QEMU's answer, under which perf could not use the map anyway */
    bool is_shown = mmap(views->executable, size, PROT_READ | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    int flags = MREMAP_MAYMOVE | MREMAP_FIXED;
    return mremap(alias, size, size, flags, views->executable) != MAP_FAILED && is_shown;
}

void os_copy_code_before_fork(code_views *views, size_t used)
{
    views->copy = new_file(views->size);
    if (views->copy >= 0 && write(views->copy, views->writable, used) != (ssize_t)used) {
        close(views->copy);
        views->copy = -1;
    }
}

bool os_take_code_after_fork(code_views *views, bool is_child)
{
    bool is_own = !is_child || (views->copy >= 0 && map_views(views, views->copy));
    if (views->copy >= 0)
        close(views->copy);
    return is_own;
}
