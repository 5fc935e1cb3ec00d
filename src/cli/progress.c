#include "cli/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\x1b[K"

enum { FIRST_DELAY = 300, INTERVAL = 100 }; /* in milliseconds */

static int64_t next_time;
static bool is_shown;

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool progress_is_visible(void)
{
    return isatty(STDERR_FILENO);
}

void progress_show(const char *format, ...)
{
    int64_t now = milliseconds();
    if (next_time == 0)
        next_time = now + FIRST_DELAY;
    if (now < next_time)
        return;
    next_time = now + INTERVAL;
    if (!progress_is_visible())
        return;

    va_list arguments;
    va_start(arguments, format);
    fputs(CLEAR_LINE, stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    is_shown = true;
}

void progress_clear(void)
{
    if (is_shown)
        fputs(CLEAR_LINE, stderr);
    is_shown = false;
}
