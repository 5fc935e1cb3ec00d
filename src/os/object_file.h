/* The least object file from which a debugger learns a piece of code: a symbol, and rules of
 * unwinding. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct described_code {
    const char *name;
    uintptr_t start;
    size_t size;
    size_t rules_size;
} described_code;

size_t os_object_file_size(const described_code *code);

/* `bytes` is aligned to eight. Returns where in them the caller must write the rules, as an
 * .eh_frame section. */
uint8_t *os_write_object_file(uint8_t *bytes, const described_code *code);
