/* What the libFuzzer targets share. Each is a file of this folder, and fuzzing.py lists its seeds.
 */
#pragma once

#include "base/arena.h"
#include "weft/weft.h"

/* Each target defines this. `memory` is freed after it. */
void try_input(arena *memory, const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A refusal is a fine outcome, if it says why. Frees the error. */
bool is_accepted(weft_error *error);

/* These end the process with a finding. */
void must(weft_error *error);
void require(bool holds, const char *claim);

/* One that checks the IR after each pass, and each register allocation. */
weft_engine *checking_engine(weft_tier tier);

/* One such engine for all inputs, which must free their functions. */
weft_engine *lasting_engine(void);
