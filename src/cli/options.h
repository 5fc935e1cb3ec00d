/* Every option of every command, and a command line parsed against them. */
#pragma once

#include "base/vector.h"

/* X(ID, name, argument, commands, kinds, help)
 *
 * `argument` is NULL for a switch; one like "a|b" lists the only values allowed. `commands` and
 * `kinds` are lists of words, where NULL stands for all. */
// clang-format off
#define OPTIONS(X)                                                                                 \
    X(DIR, "dir", "HOST[::GUEST]", "run compile", "wasm js",                                       \
      "let the program use this folder; may be repeated")                                          \
    X(DIR_RO, "dir-ro", "HOST[::GUEST]", "run compile", "wasm js",                                 \
      "the same, for reading only")                                                                \
    X(ENV, "env", "NAME[=VALUE]", "run compile", "wasm",                                           \
      "give the program this variable, or pass ours on; may be repeated")                          \
    X(PRELOAD, "preload", "NAME=FILE", "run compile", "wasm",                                      \
      "offer this module's exports as NAME; may be repeated")                                      \
    X(UNKNOWN_IMPORTS, "unknown-imports", "error|trap", "run compile", "wasm",                     \
      "with trap, a missing function fails only when it is called")                                \
    X(INVOKE, "invoke", "NAME", "run compile", "wasm weft",                                        \
      "call this function with the ARGs; print its results")                                       \
    X(ENTRY, "entry", "NAME", "run compile", "spv spvasm",                                         \
      "the compute shader to run, if there are several")                                           \
    X(GROUPS, "groups", "X[,Y,Z]", "run compile", "spv spvasm",                                    \
      "how many workgroups to run; 1 by default")                                                  \
    X(BUFFER, "buffer", "SET:BINDING=FILE", "run compile", "spv spvasm",                           \
      "a buffer's first contents; may be repeated")                                                \
    X(SAVE, "save", "SET:BINDING=FILE", "run compile", "spv spvasm",                               \
      "where a buffer goes afterwards; may be repeated")                                           \
    X(IMAGE, "image", "SET:BINDING=X[,Y,Z]", "run compile", "spv spvasm",                          \
      "that buffer is an image of this extent; may be repeated")                                   \
    X(PUSH, "push", "FILE", "run compile", "spv spvasm",                                           \
      "the push constants")                                                                        \
    X(SPEC, "spec", "ID=VALUE", "run compile", "spv spvasm",                                       \
      "set a specialization constant; may be repeated")                                            \
    X(LANES, "lanes", "auto|always|never", "run compile", "spv spvasm",                            \
      "whether eight invocations run at once, in vectors")                                         \
    X(REPRODUCIBLE, "reproducible", NULL, "run compile", "spv spvasm",                             \
      "run workgroups in order, and give only one NaN")                                            \
    X(MODULE, "module", NULL, "run compile check", "js",                                           \
      "FILE is a JavaScript module, as any .mjs file is")                                          \
    X(INCLUDE, "include", "FILE", "run", "js",                                                     \
      "run this script first; may be repeated")                                                    \
    X(TEST262, "test262", NULL, "run", "js",                                                       \
      "define $262, and let a rejected promise go unhandled")                                      \
    X(TIMEOUT, "timeout", "SECONDS", "run compile wast", NULL,                                     \
      "stop after this long, with status 124")                                                     \
    X(MAX_MEMORY, "max-memory", "SIZE", "run compile wast", NULL,                                  \
      "cap the program's memory, as in 256M")                                                      \
    X(TIER, "tier", "auto|quick|optimized", "run compile dis wast", NULL,                          \
      "how hard the compiler tries")                                                               \
    X(STRESS, "stress", NULL, "run compile wast", NULL,                                            \
      "tier up and deoptimize as early and often as possible")                                     \
    X(PROFILE_OUT, "profile-out", "FILE", "run", NULL,                                             \
      "save what the run has counted")                                                             \
    X(PROFILE_IN, "profile-in", "FILE", "run compile dis", NULL,                                   \
      "compile with a saved profile of this program")                                              \
    X(DISABLE, "disable", "PASS", "run compile dis wast", NULL,                                    \
      "leave out one of 'weft --list-passes'; may be repeated")                                    \
    X(LAYOUT, "layout", "pettis-hansen|exile|source", "run compile dis wast", NULL,                \
      "how blocks are ordered")                                                                    \
    X(THREADS, "threads", "N", "run compile wast", NULL,                                           \
      "compile threads; 1 means none in the background")                                           \
    X(NO_CACHE, "no-cache", NULL, "run compile wast", NULL,                                        \
      "neither read nor write compiled code on disk")                                              \
    X(VERIFY, "verify", NULL, "run compile wast", NULL,                                            \
      "check the compiler's work after each pass (slow)")                                          \
    X(STRESS_GC, "stress-gc", NULL, "run wast", "js wasm",                                         \
      "collect garbage at every allocation (very slow)")                                           \
    X(CHECK_GC, "check-gc", "none|minor|major|step", "run wast", "js",                             \
      "start each allocation with such a collection, and check the barriers (very slow)")          \
    X(PERF_MAP, "perf-map", NULL, "run wast", NULL,                                                \
      "name compiled functions for perf, in /tmp/perf-PID.map")                                    \
    X(STATS, "stats", NULL, "run compile wast", NULL,                                              \
      "print the compiler's counters on standard error")                                           \
    X(INLINE_REPORT, "inline-report", NULL, "run compile wast", NULL,                              \
      "print each decision on inlining, and each failed guess")                                    \
    X(OUTPUT, "output", "OUT", "opt asm dis fuzz reduce explain", NULL,                            \
      "where the result goes; - is standard output")                                               \
    X(TARGET_ENV, "target-env", "ENV", "check opt asm fuzz reduce run", "spv spvasm",              \
      "SPIR-V's version or client, as in spv1.3 or vulkan1.2")                                     \
    X(RELAX_BLOCK_LAYOUT, "relax-block-layout", NULL,                                              \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "let vectors have the alignment of their components")                                        \
    X(UNIFORM_BUFFER_STANDARD_LAYOUT, "uniform-buffer-standard-layout", NULL,                      \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "let uniform buffers be laid out as storage buffers are")                                    \
    X(SCALAR_BLOCK_LAYOUT, "scalar-block-layout", NULL,                                            \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "let all in a buffer have the alignment of its scalars")                                     \
    X(WORKGROUP_SCALAR_BLOCK_LAYOUT, "workgroup-scalar-block-layout", NULL,                        \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "the same for blocks in workgroup memory")                                                   \
    X(SKIP_BLOCK_LAYOUT, "skip-block-layout", NULL,                                                \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "let offsets and strides have any values")                                                   \
    X(ALLOW_LOCALSIZEID, "allow-localsizeid", NULL,                                                \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "allow LocalSizeId before Vulkan 1.3")                                                       \
    X(ALLOW_OFFSET_TEXTURE_OPERAND, "allow-offset-texture-operand", NULL,                          \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "allow the image operand Offset outside gathers")                                            \
    X(ALLOW_VULKAN_32_BIT_BITWISE, "allow-vulkan-32-bit-bitwise", NULL,                            \
      "check opt fuzz reduce run", "spv spvasm",                                                   \
      "allow operations on bit fields of any width")                                               \
    X(KEEP_IDS, "preserve-numeric-ids", NULL, "asm", NULL,                                         \
      "make %7 the id 7")                                                                          \
    X(TEXT, "text", NULL, "dis", "wasm spv spvasm",                                                \
      "show WebAssembly in its text format, not as machine code")                                  \
    X(RAW_ID, "raw-id", NULL, "dis", "spv spvasm",                                                 \
      "show SPIR-V's ids as numbers, not by name")                                                 \
    X(FUNCTION, "function", "NAME", "dis explain", "wasm weft js",                                 \
      "show this function alone, and all of it")                                                   \
    X(PASS, "pass", "NAME", "opt", NULL,                                                           \
      "a pass to run in place of the default list; may be repeated")                               \
    X(SEED, "seed", "N", "fuzz", NULL,                                                             \
      "the same seed gives the same variant")                                                      \
    X(STEPS, "steps", "N", "fuzz", NULL,                                                           \
      "how many transformations a variant has; 50 by default")                                     \
    X(ONLY, "only", "KIND", "fuzz", NULL,                                                          \
      "use this kind of transformation alone; may be repeated")                                    \
    X(HOW_MANY, "count", "N", "fuzz", NULL,                                                        \
      "hunt: try the variants of this many seeds")                                                 \
    X(REPLAY, "replay", "LOG", "fuzz reduce", NULL,                                                \
      "take the steps from this log")                                                              \
    X(RECORD, "record", "LOG", "fuzz reduce", NULL,                                                \
      "write OUT's steps to this log")                                                             \
    X(TEST, "test", "COMMAND", "fuzz reduce", NULL,                                                \
      "exits with 0 if the variant, at {}, shows the fault")                                       \
    X(COMPARE, "compare", NULL, "fuzz reduce", NULL,                                               \
      "the fault is another result under 'weft run' and its options")                              \
    X(OPTIMIZER, "optimizer", "COMMAND", "fuzz reduce", NULL,                                      \
      "the fault is another result after this turns {} into {out}")                                \
    X(TEST_TIMEOUT, "test-timeout", "SECONDS", "fuzz reduce", NULL,                                \
      "the limit for each run of the test; 10 by default")                                         \
    X(JOBS, "jobs", "N", "fuzz reduce", NULL,                                                      \
      "how many tests run at once; 1 by default")                                                  \
    X(SHOW_OUTPUT, "show-output", NULL, "fuzz reduce", NULL,                                       \
      "print what each run of the test prints, on standard error")                                 \
    X(KEEP_GOING, "keep-going", NULL, "fuzz", NULL,                                                \
      "hunt on after a find, and write one of each group of like finds")                           \
    X(FAIL_ON_FIND, "fail-on-find", NULL, "fuzz", NULL,                                            \
      "end with status 3 if the hunt finds a fault")                                               \
    X(KIND, "kind", "EXTENSION", NULL, NULL,                                                       \
      "read FILE as if it had this extension")                                                     \
    X(VERSION, "version", NULL, NULL, NULL,                                                        \
      "show weft's version")                                                                       \
    X(HELP, "help", NULL, NULL, NULL,                                                              \
      "show this help")
// clang-format on

typedef enum option_id {
#define X(id, ...) OPTION_##id,
    OPTIONS(X)
#undef X
        OPTION_COUNT
} option_id;

typedef struct option_spec {
    const char *name;
    const char *argument;
    const char *commands;
    const char *kinds;
    const char *help;
} option_spec;

extern const option_spec option_specs[OPTION_COUNT];

typedef VECTOR(const char *) word_vector;

typedef struct command_line {
    arena *memory; /* lasts until the process ends, which it does if memory runs out */
    const struct command *command;
    word_vector values[OPTION_COUNT]; /* of each option, in the order given; "" for a switch */
    const char *const *operands;      /* FILE comes first */
    uint32_t operand_count;
} command_line;

/* `words[0]` is the command's name. This and the functions below exit on a user's mistake. */
void options_parse(command_line *line, int count, char **words);

bool option_is_for(option_id option, const struct command *command);

static inline bool option_given(const command_line *line, option_id option)
{
    return line->values[option].count > 0;
}

/* Gives an option a value, as if the line began with it. */
void option_default(command_line *line, option_id option, const char *value);

/* The last value given, or else `fallback`. */
const char *option_text(const command_line *line, option_id option, const char *fallback);
const char *option_required(const command_line *line, option_id option);
uint64_t option_number(const command_line *line, option_id option, uint64_t least, uint64_t most,
                       uint64_t fallback);

/* A number of bytes, like 65536, 256M or 2GiB. */
uint64_t option_size(const command_line *line, option_id option, uint64_t fallback);

/* A positive duration, or 0 if the option was not given. */
double option_seconds(const command_line *line, option_id option);

/* The position of the value in the option's "a|b|c"; 0 if it was not given. */
uint32_t option_choice(const command_line *line, option_id option);

/* Reads all of `text` as a decimal number without a sign. */
bool parse_number(const char *text, uint64_t *number);
