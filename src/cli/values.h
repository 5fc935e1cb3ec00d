/* The arguments and results of --invoke, as text. */
#pragma once

#include "cli/options.h"
#include "weft/weft.h"

/* Reads the ARGs after FILE, one for each parameter of `function`, or exits with a usage error.
 * Integers are decimal or hexadecimal, and may fill their width as signed or as unsigned. A v128 is
 * one hexadecimal number, with lane 0 lowest. The only reference is `null`. */
weft_datum *values_parse(const command_line *line, const char *function, const weft_type *types,
                         uint32_t count);

/* Reads one such value into a datum that is zero. */
bool parse_value(const char *text, weft_type type, weft_datum *value);

/* Prints a line on standard output. A float gets the fewest digits that read back the same. */
void value_print(weft_type type, weft_datum value);
