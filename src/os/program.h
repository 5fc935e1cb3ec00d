/* The running program, as the linker and the loader have left it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The path by which this process was started. */
const char *os_program_path(void);

/* The start of the program or library that weft is part of. */
const uint8_t *os_own_start(void);

/* Gives each of the notes of that program or library by an index from 0, and NULL past the last.
 * Among them is the linker's digest of all its code. */
const uint8_t *os_own_note(uint32_t index, size_t *size);

/* For dlopen: a library in which dlsym finds all of the C library, its mathematics included. */
const char *os_c_library_name(void);
