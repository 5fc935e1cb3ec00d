/* Decides, as quick code ticks, what to optimize. */
#pragma once

#include "runtime/profile/profiles.h"

/* For a profile whose ticks have their weights, and whose code has not run. */
void start_ticking(profile *counted);

/* Shrinks the counts, and makes the function earn its next optimized code with new ones. Requires
 * the engine's lock. */
void age_profile(profile *counted);

/* By its counts, whether or not the engine optimizes. */
bool has_been_hot(const profile *counted);

weft_error *on_entry_tick(profile *counted);

/* Called by compiled code. Gives the target of an indirect call that enters the loop, or 0. */
uint64_t on_loop_tick(uint64_t index);

/* Requires the engine's lock. */
void offer_loop_entry(installed_code *code);
