/* Control-flow graphs as SVG, laid out by Graphviz's `dot`. */
#pragma once

#include "base/text.h"
#include "inspect/explain/record.h"

enum { HEAT_LEVELS = 6 };

/* 0 for a cold block, and then up to HEAT_LEVELS - 1 for one as frequent as the `hottest`. */
uint32_t heat_level(float frequency, float hottest, bool is_cold);
extern const char *const heat_colours[HEAT_LEVELS];

float hottest_frequency(const recorded_code *code);

/* Appends the code's outline in dot's language. The box that starts with the block bN links to the
 * anchor `prefix`bN. */
void describe_graph(arena *memory, text_buffer *script, const recorded_code *code,
                    const char *prefix);

/* Runs dot once, and gives an <svg> element for each of the script's `count` graphs. */
weft_error *draw_graphs(arena *memory, const text_buffer *script, uint32_t count,
                        const char **pictures);
