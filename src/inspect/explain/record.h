/* What is kept of each compilation, once its own memory has gone to the next. */
#pragma once

#include "base/map.h"
#include "inspect/listing.h"
#include "runtime/functions.h"
#include "weft/speculate.h"

typedef struct recorded_stage {
    const char *name;
    const char *text; /* the IR after it; NULL if it changed nothing */
    uint32_t omitted_lines;
    uint32_t instruction_count;
    uint32_t block_count;
} recorded_stage;

/* A block of the final IR. */
typedef struct recorded_block {
    const char *text; /* NULL if it cannot be reached */
    const edge *edges;
    uint32_t edge_count;
    float frequency;
    bool is_cold;
} recorded_block;

/* A block of machine code. */
typedef struct placed_block {
    const char *name;
    float frequency;
    bool is_cold;
    bool is_skipped;
} placed_block;

/* A call that was considered for inlining. Those that were inlined have a frame. */
typedef struct recorded_call {
    const char *callee;
    source_position site;
    uint32_t frame; /* or NO_INDEX */
    weft_guard guard;
    const char *reason;
} recorded_call;

typedef struct recorded_code {
    const weft_function *function; /* which may have been freed */
    uint32_t function_number;
    bool enters_loop;
    const char *optimized_text; /* the IR before it is lowered */
    const char *name;
    const char *tier;
    uint32_t version; /* among the codes of its function, from 1 */
    bool is_optimized;
    bool is_counted;  /* its edges' probabilities come from a profile */
    bool is_replaced; /* or was followed by another version */
    uintptr_t start;
    uint32_t size;

    VECTOR(recorded_stage) stages;
    VECTOR(recorded_block) blocks; /* by id */
    uint32_t block_count;          /* of those that can be reached */
    VECTOR(placed_block) placed;   /* in the order before layout */
    const block_id *layout;        /* indexes `placed` */
    VECTOR(recorded_call) calls;
    index_vector positions; /* in the source, of its instructions and its inlined ones */
    listing lines;

    uint32_t sample_count;
    uint32_t *line_samples;
} recorded_code;

/* A place where guards or checks have failed. */
typedef struct recorded_failure {
    const char *function;
    uint32_t position;
    uint64_t guards;
    uint64_t checks;
} recorded_failure;

typedef struct recording {
    observer watching;
    arena memory;
    bool has_listings; /* for which the decoder must have been loaded */
    bool is_sampling;
    bool is_closed; /* to further code */
    bool is_out_of_memory;
    const char *only; /* NULL, or the name of the functions to record */

    VECTOR(recorded_code) codes; /* in the order of their installation */
    number_map latest_codes;     /* by function */
    VECTOR(recorded_failure) failures;
    number_map failure_places; /* by position */
    double statistics[STATISTIC_COUNT];
    uint32_t sample_count; /* in the whole process */
} recording;

/* The recording starts as all zeros, and must stay in place for as long as the engine lasts. */
void recording_start(recording *run, weft_engine *engine, const char *only);
void recording_free(recording *run);

/* Requires the engine's lock, if the engine has functions. */
weft_error *recording_start_sampling(recording *run);

/* Ends any sampling, and notes the engine's statistics and failures as they are now. */
void recording_sum_up(recording *run, weft_engine *engine);
