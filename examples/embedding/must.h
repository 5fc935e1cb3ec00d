/* These examples treat every failure alike. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <weft/error.h>

static inline void must(weft_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s: %s\n", weft_error_place(error), weft_error_message(error));
    weft_error_free(error);
    exit(EXIT_FAILURE);
}
