/* Random programs for a small register machine, with guards, checks, exceptions, methods that are
 * replaced and objects that move. Its interpreter says what they mean, and also finishes the frames
 * that compiled code gives up. */
#pragma once

#include "base/common.h"
#include "weft/speculate.h"

enum { ROUTINE_COUNT = 6, STEP_LIMIT = 24, METHOD_COUNT = 4, HEAP_WORDS = 4096 };

/* Every routine takes the first two words and the first reference, and gives a word and a
 * reference. Entering it takes fuel; without any, it gives back the first word and the reference.
 */
enum { WORDS = 4, NARROW = WORDS, REAL, FIRST_REFERENCE, REGISTER_COUNT = FIRST_REFERENCE + 2 };

typedef enum step_kind {
    STEP_MIX,      /* d = a * 31 + b + number */
    STEP_NARROW,   /* mixes a into the i32 and the f64, and those into d */
    STEP_ALLOCATE, /* collects, then gives reference d a new object that holds a */
    STEP_READ,     /* d += what reference a holds, if it is not null */
    STEP_CHECK,    /* means nothing; deoptimizes on the condition */
    STEP_SKIP,     /* to `target` on the condition */
    STEP_REPEAT,   /* back to `target` on the condition, while there is fuel */
    STEP_THROW,    /* a, on the condition; from C if `number` is odd */
    STEP_REPLACE,  /* on the condition, gives method `number` the routine `target` */
    STEP_CALL,     /* routine `target` */
    STEP_BUILD_IN, /* the same, but the front end inlines it */
    STEP_SEND,     /* to the method that b picks, with no guard */
    STEP_GUARD,    /* the same, behind guards that `number` chooses */
    STEP_RETURN,
} step_kind;

/* The condition is that a has one of the bits of `mask`, or with `is_negated` none. */
typedef struct step {
    step_kind kind;
    uint32_t d, a, b;
    uint32_t target;
    uint32_t handler; /* a later step, at which word 0 has the exception; or 0 */
    uint32_t number;
    uint64_t mask;
    bool is_negated;
} step;

typedef struct routine {
    struct machine *machine;
    step steps[STEP_LIMIT];
    uint32_t count;
    weft_function *function;
} routine;

typedef struct machine_frame {
    weft_datum registers[REGISTER_COUNT];
    struct machine_frame *outer;
} machine_frame;

/* Compiled code has this as its context. */
typedef struct machine {
    int64_t fuel;
    uint64_t addresses[METHOD_COUNT];
    uint64_t methods[METHOD_COUNT]; /* indices of routines */
    uint64_t trace;

    weft_engine *engine; /* NULL if it only interprets */
    const weft_signature *signature;
    weft_assumption *unreplaced[METHOD_COUNT];
    routine routines[ROUTINE_COUNT];

    machine_frame *frames; /* the interpreter's */
    uint64_t spaces[2][HEAP_WORDS];
    uint32_t space;
    uint32_t used;
} machine;

typedef struct ending {
    bool has_thrown;
    uint64_t word;
    uint64_t reference;
} ending;

void machine_draw(machine *m, uint64_t seed);
void machine_declare(machine *m, weft_engine *engine);
ending machine_call(machine *m, uint32_t index, uint64_t x, uint64_t y, uint64_t reference);

/* What compiled code calls. */
uint64_t machine_allocate(machine *m, uint64_t contents);
uint64_t machine_replace(machine *m, uint64_t method, uint64_t index);
void machine_finish(const weft_frame *frames, uint32_t count, void *context, weft_datum *results);
