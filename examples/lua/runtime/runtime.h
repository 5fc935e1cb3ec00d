/* The C functions that compiled code calls. */
#pragma once

#include "jit.h"

/* How a function was called: the fields `nresults` and `callstatus` of its frame, as one word. */
static inline int32_t call_mode(int wanted, uint32_t status)
{
    return (int32_t)((uint16_t)wanted | status << 16);
}

/* The operand C of NEWTABLE or SETLIST, which may go on in the next instruction. */
static inline uint32_t wide_operand(const Instruction *code)
{
    int high = GETARG_k(*code) ? GETARG_Ax(code[1]) : 0;
    return (uint32_t)high * (MAXARG_C + 1) + (uint32_t)GETARG_C(*code);
}

/* ---- Those that can run any code, collect, fail or yield ----
 *
 * All frames are in place, and all registers are in the stack. The first group does all that an
 * instruction can do. Like the interpreter, it finds that instruction just before the saved pc. */

void run_get(lua_State *L);
void run_set(lua_State *L);
void run_arithmetic(lua_State *L);
void run_unary(lua_State *L);
int32_t run_comparison(lua_State *L); /* moves the pc past the jump if that is not to be taken */
void run_concat(lua_State *L);
void run_new_table(lua_State *L);
void run_set_list(lua_State *L);
void run_close(lua_State *L);
void run_close_all(lua_State *L); /* before a return, to which it resets the pc */
void run_to_be_closed(lua_State *L);
void run_vararg(lua_State *L);
void run_iterator(lua_State *L);
void run_collector(
    lua_State *L); /* before an instruction that allocates, to which it resets the pc */

/* Does the common cases of a library function without a frame. Leaves the results from `function`
 * on, and returns their number; or it changes nothing and returns DECLINED. */
typedef int shortcut(lua_State *L, StkId function, int count);
enum { DECLINED = -1 };

/* The arguments end at L->top. */
typedef void call_runner(lua_State *L, StkId function, int32_t wanted);
call_runner run_call, run_pcall, run_xpcall, run_yield;
void run_shortcut(lua_State *L, StkId function, int32_t wanted, shortcut *attempt);

/* Has the parameters and the result of compiled code. */
int32_t run_interpreter(lua_State *L, StkId function, int32_t count, int32_t mode);

CallInfo *extend_frames(lua_State *L);
void store_value(lua_State *L, const TValue *object, TValue *key, TValue *stored);

/* Leaves the result in the first place. Returns false unless all are strings or integers. */
bool concatenate(lua_State *L, StkId first, int count);

/* ---- Those that need no frames, and see no registers but those they are given ----
 *
 * None of these collects, raises an error or runs Lua code. Those that allocate return NULL if
 * memory ran out, and leave the rest to the interpreter. */

Table *new_table(lua_State *L, const table_template *template, uint32_t array_size);
LClosure *new_closure(lua_State *L, const LClosure *outer, StkId base, int32_t index);
int32_t lengthen_array(lua_State *L, Table *table, uint32_t size);
const TValue *find_outside(Table *table, lua_Integer key);
const TValue *find_value(Table *table, uint32_t tag, int64_t payload);
int32_t is_before(const TString *left, const TString *right);

/* The key must be absent. Gives the place of its value, or the absent value in a hard case. */
const TValue *add_field(lua_State *L, Table *table, TString *key);

bool has_only_fields(const Table *table); /* and no free node */

/* If the callee's metamethod __call is a Lua function, puts that in front and returns true. */
int32_t insert_call_metamethod(lua_State *L, StkId function);

double jit_random_float(const CClosure *random);
lua_Unsigned jit_random_up_to(const CClosure *random, lua_Unsigned most);

void close_upvalues_from(lua_State *L, StkId level);
void mark_table(lua_State *L, Table *table);
void mark_upvalue(lua_State *L, UpVal *upvalue);

void fill_with_nil(StkId first, int32_t start, int32_t end);

/* Moves the values from `first` up to L->top, and sets L->top behind them. */
void move_values(lua_State *L, StkId target, StkId first, int32_t wanted);

/* One turn of `for ... in next`, whose registers start at `loop`. */
typedef enum iteration { ITERATION_ENDS, ITERATION_GOES_ON, ITERATION_DECLINED } iteration;
iteration next_entry(lua_State *L, Table *table, uint32_t tag, int64_t payload, StkId loop);

extern const TValue absent_value;

/* ---- Leaving compiled code (deoptimize.c) ---- */

enum { DYNAMIC_TAG = UINT8_MAX };

/* A register whose value is not in the stack. Its tag, if dynamic, and its payload, if it has one,
 * are the next values of the frame state. */
typedef struct saved_slot {
    uint16_t index;
    uint8_t tag;
    bool has_payload;
} saved_slot;

typedef struct saved_frame {
    jit_function *function;
    uint32_t pc;
    int32_t base;
    int32_t extra_count; /* of arguments */
    int32_t mode;
} saved_frame;

enum { TOP_CLOSED = -1, TOP_IN_STATE = -2, MOST_FRAMES = 8 };

/* What is constant in a frame state. The state's first values are those of `snapshot_value`. */
typedef struct snapshot {
    saved_frame frames[MOST_FRAMES]; /* the outermost first */
    uint32_t frame_count;
    uint32_t pushed_count; /* of those that have a CallInfo already */
    int32_t top;           /* the slot at which a list of values ends */
    uint32_t slot_count;
    saved_slot slots[];
} snapshot;

typedef enum snapshot_value {
    SAVED_ORIGIN,
    SAVED_MODE,
    SAVED_EXTRA_COUNT,
    SAVED_SLOTS
} snapshot_value;

/* A check's position is its pc, joined with its function's index among those that are inlined. */
enum { PC_BITS = 16, EXPECTED_EXIT = INT32_MAX };

weft_deoptimize_callback deoptimize;

/* Interprets the innermost frames from their saved pcs, and returns what compiled code must. The
 * count may be joined with a flag, which says that a metamethod's result lies above the frame. */
enum { AWAITS_METAMETHOD = 1 << 8 };
int32_t finish_frames(lua_State *L, const unit *running, uint32_t count);

/* For an error of weft's that cannot happen unless the compiler has a fault. */
_Noreturn void jit_abort(weft_error *error);
