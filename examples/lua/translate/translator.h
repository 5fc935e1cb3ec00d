/* The translator goes through the bytecode once, and knows for each slot of Lua's stack which kinds
 * of value it may hold, whether that value is at hand in the IR, and whether the stack has it yet.
 *
 * Nothing is written to the stack, and no CallInfo is made, until the code *escapes*: until it
 * calls something that could collect, fail, yield or look at the stack. At that moment the stack is
 * just what the interpreter would have, so errors, coroutines, the collector and the debug library
 * need know nothing of compiled code. A check that fails gets the same from a frame state.
 *
 * Inlined functions have their frames where the interpreter would put them. Slots are numbered
 * through all those frames, from the outermost function's own slot, which is the origin. */
#pragma once

#include "flow.h"
#include "runtime/runtime.h"

#include <setjmp.h>

enum { MOST_SLOTS = 640, UNKNOWN_TAG = UINT8_MAX, NO_SLOT = -1 };

enum {
    CODE_FLAGS = WEFT_FUNCTION_NEVER_FAULTS | WEFT_FUNCTION_STANDARD_FLOATS |
                 WEFT_FUNCTION_LEAVES_CONTEXT | WEFT_FUNCTION_KEEPS_FAILING_CODE |
                 WEFT_FUNCTION_TRUSTED,
};

/* A value of Lua, in the IR. */
typedef struct value {
    kinds kinds;
    weft_value tag;     /* an i32; none if there is one kind */
    weft_value payload; /* an f64 for FLOAT alone, none for nil and booleans, else an i64 */
    const table_template *fresh; /* of a table that was made since the latest escape */
} value;

typedef struct slot {
    value value;
    bool is_held;       /* otherwise only the value's kinds are known, and it is stored */
    bool is_stored;     /* or else nobody needs it */
    uint8_t stored_tag; /* the tag that is known to be in the stack, even if it is an old value's */
} slot;

/* What is known at one point of the code, besides the slots. */
typedef struct situation {
    int32_t top;         /* where an open list of values ends: a slot, TOP_CLOSED or TOP_IN_STATE */
    uint32_t pushed;     /* how many frames have their CallInfo */
    weft_state snapshot; /* from which all that has happened since can be done again */
    bool has_paid_collector;
    bool is_cold;
} situation;

/* A jump whose block is filled once all other jumps to the same place are known. */
typedef struct edge {
    struct edge *next;
    weft_block block;
    situation now;
    int32_t slot_count;
    slot slots[];
} edge;

typedef struct junction {
    edge *edges;
} junction;

typedef struct frame {
    struct frame *caller;
    jit_function *function;
    const Proto *proto;
    uint32_t depth;
    uint32_t index;      /* among the unit's inlined functions */
    int32_t home;        /* the slot in which it was called, and where its results go */
    int32_t base;        /* its first register, which is farther up if it has extra arguments */
    int32_t extra_count; /* of those; not known of the outermost frame, like the next two */
    int wanted;
    uint32_t status;
    uint32_t pc;
    uint32_t next_pc;    /* where it goes on after the call that it is making */
    junction *junctions; /* by pc */
    junction *exit;      /* NULL in the outermost frame */
} frame;

typedef struct translator {
    weft_builder *builder;
    jit *jit;
    unit *unit;
    weft_value L;
    weft_value origin;
    weft_value home, mode, extra_count; /* of the outermost frame */

    frame *frame;
    site *site;
    junction *fallback; /* if there is one, checks go there and do not deoptimize */
    bool is_reachable;
    situation now;
    slot slots[MOST_SLOTS];
    int32_t slot_count; /* nothing is known of those beyond */

    int32_t budget; /* instructions that may still be inlined or copied */

    weft_block leaving; /* takes the number of frames, which the interpreter must finish */
    uint32_t loop_depth;
    uint32_t nesting; /* of inlined calls, tail calls included */
    struct allocation *memory;
    jmp_buf gave_up;
} translator;

/* Accesses of different classes never overlap. */
typedef enum alias {
    ANYWHERE = WEFT_ALIAS_ANY,
    IN_STACK,
    IN_FRAMES,   /* CallInfos, and the fields of the thread */
    IN_UPVALUES, /* and the registers to which they point */
    IN_LAYOUT,   /* what only an escape changes: parts and keys of tables, closures, strings */
    IN_LIMITS,   /* of arrays, which the length operator moves */
    IN_METATABLES,
    IN_MARKS,
    IN_HEAP,     /* the collector's accounts */
    IN_NOTHING,  /* that compiled code relies on */
    IN_ELEMENTS, /* values whose keys are not short strings */
    IN_FIELDS,   /* and all classes up to WEFT_ALIAS_MASK, by the key's hash */
} alias;

/* Where a TValue lies. */
typedef struct location {
    weft_value address;
    int32_t offset;
    uint32_t alias;
    bool is_field; /* in a node whose key should be a short string; see find_field */
} location;

/* ---- translate.c ---- */

/* The memory is zeroed, and lasts for the translation. */
void *allocate(translator *t, size_t size);
_Noreturn void give_up(translator *t, const char *reason);

/* Gives the function's index. */
uint32_t adopt_function(translator *t, jit_function *function);

/* Translates the current frame's function from `pc`. */
void translate_function(translator *t, uint32_t pc);
/* Loops in the range are translated as loops, except one that begins at `own_header`. */
void translate_range(translator *t, uint32_t start, uint32_t end, uint32_t own_header);
void move_to(translator *t, uint32_t pc);

/* ---- values.c ---- */

value simple_value(kinds kind);
value typed_value(kinds kind, weft_value payload);
value boolean_value(translator *t, weft_value condition);
value constant_value(translator *t, const TValue *constant);
bool has_payload(kinds set);
weft_value tag_of(translator *t, value v);
weft_value bits_of(translator *t, value v);
weft_value is_among(translator *t, value v, kinds set);
weft_value is_truthy(translator *t, value v);

/* Changes the representation, to that of more kinds, or of fewer if those are certain. */
value convert(translator *t, value v, kinds set);

weft_value read_tag(translator *t, location from);
value read_known(translator *t, location from, kinds set);
/* Each of these three also checks the tag of a field's key. */
void confirm(translator *t, location at);
void check_kind(translator *t, location at, kinds kind);
value read_checked(translator *t, location from, kinds kind);
void write_value(translator *t, location to, value v, uint8_t old_tag);

/* ---- slots.c ---- */

extern const slot unknown_slot;

weft_value address_of_slot(translator *t, int32_t index);
location location_of_slot(translator *t, int32_t index);
value get(translator *t, int32_t index);
const value *get_all(translator *t, int32_t first, int32_t count);
void set(translator *t, int32_t index, value v);

/* The kinds that the slot is likely to hold, given those that the profile has seen. */
kinds likely_kinds(const translator *t, int32_t index, kinds seen);

/* Gets the slot, and checks that it holds one of those kinds. */
value expect(translator *t, int32_t index, kinds set);

/* Where a branch has shown that. */
void learn_kinds(translator *t, int32_t index, kinds set);

void store_slot(translator *t, int32_t index);
void store_all(translator *t);

/* Forgets the value in the IR, unless it is a constant. The slot must have been stored. */
void release_slot(translator *t, int32_t index);

/* For slots that nobody needs any more, or that other code has written. */
void forget_slots(translator *t, int32_t first, int32_t end);
void reach_slot(translator *t, int32_t end);

/* Drops the current frame's dead registers, and gives the shared ones back to the stack. */
void tidy_slots(translator *t, uint32_t pc);

void store_top(translator *t);

/* Settles the number of values from slot `first` on, if the profile has always seen the same. */
void guess_top(translator *t, int32_t first);

/* ---- checks.c ---- */

void check(translator *t, weft_value holds);
void fail(translator *t);

/* Leaves the instruction to the interpreter, which does not count as a failure. */
void leave(translator *t);

/* Leaves if a hook has been set, as the handler of Ctrl-C does. */
void poll_hooks(translator *t);

/* To be called before a block of the IR is split without a junction, if there are checks in it. */
weft_state snapshot_here(translator *t);

bool has_failed(const translator *t);

/* Translates an instruction's common cases. If others have occurred, its checks lead to a cold
 * path, which calls the runtime. Either part may end in jumps of its own. */
typedef void instruction_part(translator *t, Instruction i);
void with_fallback(translator *t, Instruction i, instruction_part *fast, instruction_part *slow);

/* ---- junctions.c ---- */

#define RARELY 0.001F

void jump_to(translator *t, junction *target);

/* Goes to the target if the condition holds, and otherwise on. */
void branch_to(translator *t, weft_value condition, junction *target, float probability);

/* Joins the code so far with the junction's edges, and goes on there. Returns whether it can. */
bool arrive_at(translator *t, junction *target);

/* What the edges into a block must bring about. */
typedef struct agreement {
    weft_block block;
    situation now;
    int32_t slot_count;
    slot *slots;
    bool *is_parameter;
} agreement;

agreement new_agreement(translator *t);
void make_block(translator *t, agreement *agreed);
void follow_edge(translator *t, const edge *followed);
void jump_as_agreed(translator *t, const agreement *agreed);
void begin_as_agreed(translator *t, const agreement *agreed);

/* ---- frames.c ---- */

void locate_outermost_frame(translator *t);
void enter_outermost_frame(translator *t);
void fill_outer_blocks(translator *t, weft_block before, weft_block start);

/* Pushes or pops CallInfos until that many frames have one. */
void set_pushed(translator *t, uint32_t count);

/* An escape stands between these two. The frame would go on at `next_pc`, and the slots from
 * `first_changed` on are unknown afterwards. */
void begin_escape(translator *t, uint32_t next_pc);
void end_escape(translator *t, int32_t first_changed);

/* The same, where the frame's instruction still has to take the result of a metamethod. */
void end_metamethod(translator *t);

/* A whole escape to one of runtime/instructions.c, which may set the slot `result`. */
#define RUN(t, function, next_pc, result) \
    run_instruction(t, #function, (uintptr_t)(function), next_pc, result)
void run_instruction(translator *t, const char *name, uintptr_t function, uint32_t next_pc,
                     int32_t result);

void pay_collector(translator *t);
weft_value closure_of_frame(translator *t);

/* ---- calls.c, inlining.c and library.c ---- */

enum { OPEN_COUNT = -1 };

typedef struct call {
    int32_t function; /* its slot, which the arguments follow */
    int32_t count;    /* of arguments; OPEN_COUNT if they end at L->top */
    int wanted;
    uint32_t status;
    uint32_t next_pc;
} call;

call call_at(translator *t, Instruction i, int wanted);
weft_value count_of_arguments(translator *t, const call *made);
weft_value entry_of(translator *t, weft_value closure);

/* Sends all callees but Lua closures to `others`, and returns whether any are left. */
bool split_off_lua_callees(translator *t, const call *made, junction *others);

/* The results arrive at `exit`. */
typedef void inliner(translator *t, const call *made, jit_function *callee, junction *exit);

/* Returns whether any callees are left. */
bool inline_likely_callees(translator *t, const call *made, junction *exit, inliner *inline_one);
void call_compiled_code(translator *t, const call *made);
void call_c_function(translator *t, const call *made, call_runner *run, shortcut *attempt);

/* Ends a call whose results are at hand. */
void give_results(translator *t, const call *made, const value *results, int32_t count);

/* Counts the instructions of a range that have run, with those of their callees, until that is
 * above the limit. The depth starts at 0. */
int32_t length_with_callees(const jit_function *function, uint32_t start, uint32_t end,
                            int32_t limit, uint32_t depth);
bool may_inline(const translator *t, const jit_function *callee, const call *made);
weft_value is_closure_of(translator *t, weft_value closure, const jit_function *function);

inliner inline_call;

/* If the profile has seen a Lua metamethod that can be inlined, this does that with the one of
 * `operands[owner]`, and gives its result, if one is wanted. Code may be unreachable afterwards. */
bool inline_metamethod(translator *t, TMS event, const value *operands, int32_t count,
                       uint32_t owner, value *result);

/* If the callee is likely to be a table, this makes the call one of its metamethod __call. */
void resolve_call_metamethod(translator *t, call *made);

/* Returns false if the profile has seen anything but one function that the library knows. */
bool call_library(translator *t, const call *made);
bool is_intrinsic(const jit *self, lua_CFunction function);

/* ---- lookups.c ---- */

#define ANY_PLACE ((place){VARIES, 0, 0})

location find_field(translator *t, weft_value table, const TString *key, place expected);
location find_element(translator *t, weft_value table, weft_value key, bool may_be_outside);
location find_key(translator *t, weft_value table, value key, place expected);

/* Gives no address unless the table is fresh, and its template has the key. */
location find_in_template(translator *t, value table, const TString *key);
weft_value is_in_array(translator *t, weft_value table, weft_value key);
location element_at(translator *t, weft_value table, weft_value key);

/* NULL unless the value is a short string that is known now. */
const TString *constant_string(const translator *t, value v);
void check_lacks(translator *t, weft_value metatable, TMS event, bool may_be_null);
weft_value metatable_of(translator *t, weft_value table);
weft_value is_empty(translator *t, location at);
void check_no_metamethod(translator *t, weft_value table, TMS event);
void check_absent(translator *t, weft_value table, const TString *key);

/* Reads a value that is not nil, and checks its kind if the profile has seen only one. */
value read_present(translator *t, location from, kinds seen);
weft_value length_of_table(translator *t, weft_value table);
weft_value length_of_string(translator *t, value string);
void write_barrier(translator *t, value table, value stored);

/* ---- The instructions, by the files that translate them ---- */

/* arithmetic.c */
instruction_part translate_arithmetic, translate_unary;
weft_value to_float(translator *t, value number);
weft_value to_integer(translator *t, value number);

/* comparisons.c */
instruction_part translate_comparison, translate_test;
weft_value are_raw_equal(translator *t, value left, value right);
bool is_hard_to_equate(kinds left, kinds right);
weft_value compare_numbers(translator *t, value left, value right, weft_op integer_op,
                           weft_op float_op);

void jump_to_pc(translator *t, uint32_t pc);

/* Jumps to `target` if the condition holds. Otherwise it goes on, in the end to `other`, and
 * returns whether that can happen. */
bool branch_away(translator *t, weft_value condition, uint32_t target, uint32_t other);

/* Jumps to `target` if the condition holds, and otherwise to `other`. */
void branch_between(translator *t, weft_value condition, uint32_t target, uint32_t other);

/* tables.c */
instruction_part translate_get, translate_set, translate_new_table, translate_set_list;

/* closures.c */
instruction_part translate_get_upvalue, translate_set_upvalue, translate_closure, translate_close;
location location_of_upvalue(translator *t, int index);
void close_upvalues(translator *t, int first_register);
weft_value has_nothing_to_close(translator *t, int first_register);

/* calls.c and returns.c */
instruction_part translate_plain_call, translate_tail_call, translate_return, translate_vararg;

/* loops.c and for_loops.c */
void translate_loop(translator *t, uint32_t header);
instruction_part translate_for_start, translate_for_turn, translate_iterator_start,
    translate_iterator_call, translate_iterator_turn;

static inline int32_t slot_a(const translator *t, Instruction i)
{
    return t->frame->base + GETARG_A(i);
}

static inline int32_t slot_b(const translator *t, Instruction i)
{
    return t->frame->base + GETARG_B(i);
}

static inline int32_t slot_c(const translator *t, Instruction i)
{
    return t->frame->base + GETARG_C(i);
}

static inline int32_t frame_top(const frame *f)
{
    return f->base + f->proto->maxstacksize;
}

static inline bool has_seen(const translator *t, uint32_t sightings)
{
    return t->site->seen.sightings & sightings;
}

#include "translate/emit.h"
