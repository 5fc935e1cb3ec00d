/* What the runtime keeps of each signature. */
#pragma once

#include "runtime/engine.h"

typedef struct signature_record {
    weft_signature signature;
    entry_method method; /* for weft_run; valid once `has_method` is set */
    _Atomic bool has_method;
} signature_record;

static inline signature_record *record_of_signature(const weft_signature *signature)
{
    return (signature_record *)signature;
}

/* Gives the signature its method, with a loader if there can be one. Takes the engine's lock. */
void choose_entry_method(weft_engine *engine, signature_record *record);
