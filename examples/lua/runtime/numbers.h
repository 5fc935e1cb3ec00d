#pragma once

#include "lua_internals.h"

enum { LONGEST_NUMBER = 32 };

/* These write no final zero. They return the length, or 0 if the number is not a simple case. */
int format_fixed(char *buffer, double number, int decimals); /* as "%.*f" */
int format_float(char *buffer, double number);               /* as tostring */

double float_modulo(double dividend, double divisor);
