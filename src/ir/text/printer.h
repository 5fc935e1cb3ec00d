/* What the files of the printer share. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "ir/function.h"

/* An embedder may give two things one name, or none. In text, the later one gets a suffix. */
typedef struct name_space {
    number_map indices; /* by the address of the thing that is named */
    string_map taken;   /* to the last suffix that was tried after that name */
    VECTOR(const char *) names;
} name_space;

typedef struct printer {
    arena *memory;
    text_buffer *text;
    name_space functions;
    name_space symbols;
    name_space representations;
    name_space policies;
    name_space operations;
    number_map assumptions;

    const function *fn;
    uint32_t *value_names; /* NULL where ids are the names */
    uint32_t *block_names; /* NO_INDEX for a block that is left out */
} printer;

#define put(p, ...) text_print((p)->memory, (p)->text, __VA_ARGS__)

/* Of print_names.c. `wanted` may be NULL. */
bool has_name(const name_space *names, uintptr_t thing);
const char *name_in(printer *p, name_space *names, uintptr_t thing, const char *wanted);
void print_name(printer *p, name_space *names, uintptr_t thing, const char *wanted);

/* Of print_types.c. */
void print_type_system(printer *p, const weft_function *typed);
void print_representation(printer *p, const struct weft_type_system *types, uint32_t index);
void print_dynamic_operation(printer *p, const struct weft_type_system *types, uint32_t index);
