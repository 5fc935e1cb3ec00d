/* Numbers in text are read and printed in the C locale, whichever one the host has chosen. */
#pragma once

#include <locale.h>

/* For strtod_l and its kin, or for uselocale around a call of printf. It is never freed. */
static inline locale_t os_c_locale(void)
{
    /* The libc answers this request with a constant object, so it is quick and cannot fail. */
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}
