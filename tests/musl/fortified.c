/* Debian builds cmocka and Zydis for glibc, and they call these few functions that musl lacks. With
 * them, musl's loader takes those libraries as they are. See scripts/musl. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#define PASS_ON(format, call)    \
    va_list arguments;           \
    va_start(arguments, format); \
    int length = call;           \
    va_end(arguments);           \
    (void)level;                 \
    return length

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names */
int __printf_chk(int level, const char *format, ...)
{
    PASS_ON(format, vprintf(format, arguments));
}

int __fprintf_chk(FILE *file, int level, const char *format, ...)
{
    PASS_ON(format, vfprintf(file, format, arguments));
}

int __snprintf_chk(char *text, size_t size, int level, size_t room, const char *format, ...)
{
    PASS_ON(format, vsnprintf(text, size < room ? size : room, format, arguments));
}

int __vsnprintf_chk(char *text, size_t size, int level, size_t room, const char *format,
                    va_list arguments)
{
    (void)level;
    return vsnprintf(text, size < room ? size : room, format, arguments);
}

_Noreturn void __longjmp_chk(sigjmp_buf place, int value)
{
    siglongjmp(place, value);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
