/* Runs the test that the first argument names, and says "ok" on standard error if it holds. */

#include "guest.h"

static struct {
    const char *name;
    void (*body)(void);
} tests[128];
static int test_count;

void offer(const char *name, void (*body)(void))
{
    tests[test_count].name = name;
    tests[test_count++].body = body;
}

void expect(long long actual, long long expected, const char *text, const char *file, int line)
{
    if (actual == expected)
        return;
    fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
    exit(1);
}

__wasi_fd_t open_at(__wasi_fd_t folder, const char *path, __wasi_oflags_t how,
                    __wasi_rights_t rights)
{
    __wasi_fd_t file;
    WORKS(path_open(folder, FOLLOW, path, how, rights, 0, 0, &file));
    return file;
}

__wasi_fd_t make_file(const char *path, const char *text)
{
    __wasi_fd_t file = open_at(BOX, path, CREATE | __WASI_OFLAGS_EXCL, READ | WRITE);
    write_text(file, text);
    __wasi_filesize_t position;
    WORKS(fd_seek(file, 0, __WASI_WHENCE_SET, &position));
    return file;
}

void write_text(__wasi_fd_t file, const char *text)
{
    __wasi_size_t size;
    WORKS(fd_write(file, &(__wasi_ciovec_t){(const uint8_t *)text, strlen(text)}, 1, &size));
    EQUAL(size, strlen(text));
}

const char *read_text(__wasi_fd_t file)
{
    static char text[256];
    __wasi_size_t size;
    WORKS(fd_read(file, &(__wasi_iovec_t){(uint8_t *)text, sizeof text - 1}, 1, &size));
    text[size] = '\0';
    return text;
}

__wasi_filestat_t status_of(__wasi_fd_t file)
{
    __wasi_filestat_t status;
    WORKS(fd_filestat_get(file, &status));
    return status;
}

__wasi_timestamp_t time_on(__wasi_clockid_t clock)
{
    __wasi_timestamp_t time;
    WORKS(clock_time_get(clock, 0, &time));
    return time;
}

int main(int count, char **words)
{
    for (int i = 0; i < test_count && count > 1; i++) {
        if (strcmp(tests[i].name, words[1]) == 0) {
            tests[i].body();
            fputs("ok\n", stderr);
            return 0;
        }
    }
    return 2;
}
