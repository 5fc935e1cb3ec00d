/* Sends a function back to counting when its sentinels (opt/sentinels.h) find that its profile is
 * out of date. */
#pragma once

#include "runtime/code/installed.h"

/* Whether the function's next optimized code should have sentinels. */
bool may_count_again(function_record *record);

/* Called by compiled code, with the number of one of its sentinels. */
uint64_t on_sentinel_tick(uint64_t number);

/* Lets frames leave for that code, which the exit then owns. Requires the engine's lock. */
void open_exit(code_exit *exit, installed_code *code);
