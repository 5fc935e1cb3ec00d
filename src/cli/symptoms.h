/* Tells faults apart by what went wrong and by the message that came with it. Two messages are
 * alike if they differ only in numbers and in the names of ids. */
#pragma once

#include "fuzz/judge.h"

typedef struct symptom {
    const char *text; /* for the user, as it was first seen */
    bool has_message;
} symptom;

/* All zeros is empty. */
typedef struct symptom_table {
    VECTOR(symptom) known; /* by verdict, from VERDICT_FAULT up */
    string_map numbers;
} symptom_table;

/* `what` or `message` may be empty. */
fuzz_verdict symptom_verdict(arena *memory, symptom_table *table, const char *what,
                             const char *message);

static inline const symptom *symptom_of(const symptom_table *table, fuzz_verdict fault)
{
    return &table->known.items[fault - VERDICT_FAULT];
}

/* The first line of a program's errors that is not blank, cut short, without control characters,
 * and without the path of the temporary folder. */
const char *symptom_message(arena *memory, const char *errors, const char *folder);
