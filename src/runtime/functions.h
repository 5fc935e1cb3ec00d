/* What the runtime keeps of each function. */
#pragma once

#include "runtime/code/lifetime.h"

typedef struct function_record function_record;

/* Every call goes through `entry`, so storing there replaces the code. */
typedef struct function_cell {
    _Atomic uintptr_t entry;
    function_record *record;
} function_cell;

struct function_record {
    weft_function declaration;
    weft_engine *engine;
    uintptr_t stub; /* the entry while it has no code */
    _Atomic(installed_code *) code;
    resource lifetime;     /* on which depends all code that holds its body */
    uint64_t discarded_at; /* by the engine's clock */
    uint32_t number;       /* in the order of declaration */
    bool is_hot;
    _Atomic bool is_freed; /* by the embedder; the record lasts while code holds or names it */
    bool has_failed;       /* to get code */
    uint8_t reoptimizations;
    uint8_t surprises; /* that its optimized code has had */
    weft_deoptimize_callback *finish;
    struct profile *profile;        /* of its latest code that counted, or NULL */
    const counters *saved_counts;   /* or NULL */
    struct failure_site **failures; /* by rising position */
    _Atomic uint32_t failure_count;
    struct weft_image *image; /* may be NULL */
    uint32_t place_in_image;
    linked_list c_entries;
    linked_list adapters; /* functions behind its typed pointers, which are freed with it */
    list_link in_adapted;
    void *own_data; /* of an adapter; freed with the record */
    list_link in_engine;
    list_link in_precompile_queue;
    char name[];
};

static inline function_record *record_of(weft_function *declaration)
{
    return (function_record *)declaration;
}

static inline function_cell *cell_of(const function_record *record)
{
    return (function_cell *)record->declaration.address;
}

/* The living function whose address has this low half, or NULL. Requires the engine's lock. */
function_record *function_at(const weft_engine *engine, uint32_t address);

/* For a call that is given the NULL of a failed weft_function_new. */
weft_error *missing_function_error(void);

/* Retires all code that holds its body. Requires the engine's lock. */
void discard_function(function_record *record);

/* Code that passes `argument`, which lies in the engine's data, to a routine; 0 without memory.
 * Requires the engine's lock. */
uintptr_t stub_new(weft_engine *engine, runtime_routine routine, uintptr_t argument);
void stub_free(weft_engine *engine, uintptr_t stub);
