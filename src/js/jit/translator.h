/* What the files that turn bytecode into weft's IR share.
 *
 * Each instruction is built for the cases that its feedback and caches have seen, under guards; or,
 * where there is no good guess, as a call of its js_operation. A guard that fails resumes in the
 * interpreter at the first instruction since the last effect, so one frame state serves many. */
#pragma once

#include "js/interpreter/operation.h"
#include "js/jit/facts.h"
#include "js/objects/call_profile.h"
#include "js/parse/liveness.h"

typedef struct js_register_state {
    const js_term *term; /* NULL unless it is live */
    weft_variable variable;
    bool has_variable;
    bool is_dirty; /* the variable is out of date */
} js_register_state;

/* What holds on all the ways into a block that have been built so far. */
typedef struct js_meeting {
    uint32_t ways;
    weft_state state;
    const js_facts *facts;
    bool is_assumption_checked;
} js_meeting;

typedef struct js_label_state {
    weft_block block;
    weft_block header; /* of a loop: for backward jumps */
    weft_block wiper;  /* goes before it if the loop has made a call since `calls` were built */
    uint32_t calls;
    uint32_t offset;
    bool is_pending;
    uint32_t loop_end; /* the offset of the last jump back to it */
    bool has_header;   /* the block cannot tell: a builder that has failed makes none */
    bool is_closed;    /* it has been begun, and relies on having no further ways in */
    js_meeting meeting;
    const js_term **terms; /* of its live registers; NULL where the ways differ */
} js_label_state;

/* A function that is being built: the outermost, or one that is inlined. */
typedef struct js_activation {
    js_code *code;
    js_liveness facts;
    js_register_state *registers;
    js_label_state *labels; /* by the instruction's number */
    weft_block *catchers;   /* by handler */
    index_vector loops;     /* their offsets, rising */
    uint32_t pending_count; /* of labels that are yet to be built */
    uint32_t first_pending; /* none has a lower number */
    index_vector pending_catchers;
    js_instruction *at;
    js_term callee;
    js_term scope;
    const js_term *arguments; /* NULL unless it is known how many there are: */
    uint32_t argument_count;

    /* Of one that is inlined. */
    struct js_activation *caller;
    weft_state caller_state;
    uint32_t depth;
    uint32_t base;
    weft_block outer_catcher;
    js_term new_target; /* without `boxed` unless it constructs */
    js_term receiver;
    weft_block exit; /* takes the result */
    js_meeting returns;
    js_term result;    /* if all returns give the same */
    bool has_returned; /* its only return has left its block open */
} js_activation;

typedef struct js_translator {
    weft_builder *b;
    js_vm *vm;
    js_unit *unit;
    arena memory;
    js_activation *now;
    weft_value frame; /* the address of the outermost */
    weft_state state;
    weft_value first_this;   /* which stays in the outermost frame, and needs no place in a state */
    weft_state unused_state; /* for an operation that cannot fail */
    const js_facts *facts;
    uint32_t effects;      /* how many have been built */
    uint32_t calls;        /* likewise, of those that may allocate in C */
    uint32_t inlined_size; /* in bytes of bytecode */
    uint32_t frame_limit;  /* for inlined frames, in values */
    uint32_t forwardings;  /* by `call`, `apply` or `bind`, that are being looked through */
    bool is_open;          /* a block is being filled */
    bool can_call;         /* the unit checks the stacks */
    bool is_assumption_checked;
    number_map rooted;
    number_map relied_on;
} js_translator;

/* Each gives false, having built nothing with an effect, if it has no guess. */
typedef bool js_instruction_builder(js_translator *t, js_instruction *at);

#define OPERAND_AT(index) ((uint32_t)at->operands[index])
#define READ(index) js_read(t, OPERAND_AT(index))
#define WRITE(index, term) js_write(t, OPERAND_AT(index), term)

static inline uint32_t js_offset_of(const js_activation *f, const js_instruction *at)
{
    return (uint32_t)((const uint8_t *)at - (const uint8_t *)f->code->instructions);
}

static inline js_instruction *js_next_instruction(js_instruction *at)
{
    return js_instruction_at(at, (int32_t)js_instruction_size(at));
}

static inline uint32_t js_feedback(const js_instruction *at)
{
    return at->feedback & (JS_GUESS_FAILED_ONCE - 1);
}

static inline bool js_may_guess(const js_instruction *at)
{
    return !(at->feedback & JS_GUESS_FAILED);
}

static inline js_term js_term_as(js_translator *t, js_representation as, weft_value value)
{
    return (js_term){weft_box(t->b, as, value), as, .unboxed = value};
}

/* Must be called for a float that is read from bytes, or is made by an operation that may give a
 * NaN with other bits than arithmetic does. From then on, the unit boxes each double with care. */
static inline void js_admit_any_nan(js_translator *t)
{
    t->unit->lowering.has_any_nans = true;
}

/* Of a term that is sure to be an object. */
static inline weft_value js_address_of(js_term object)
{
    return object.as == AS_OBJECT ? object.unboxed : object.boxed;
}

/* Declares `number`, and runs through the registers of a set but for the first fields. */
#define for_each_register(number, facts, set)                                          \
    for (uint32_t word_ = 0; word_ < (facts)->words; word_++)                          \
        for_each_bit (bit_, (set)[word_] & (word_ ? UINT64_MAX : ~JS_FIXED_REGISTERS)) \
            for (uint32_t number = word_ * 64 + (uint32_t)bit_, once_ = 1; once_; once_ = 0)
#define JS_FIXED_REGISTERS (UINT64_C(1) << JS_REGISTER_CALLEE | UINT64_C(1) << JS_REGISTER_SCOPE)

/* Whether the function is inlined, and is yet to collect its arguments. */
static inline bool js_needs_all_arguments(const js_activation *f)
{
    return f->caller && js_offset_of(f, f->at) < f->facts.all_arguments_end;
}

/* registers.c */
js_term js_read(js_translator *t, uint32_t number);
void js_write(js_translator *t, uint32_t number, js_term term);
void js_save_registers(js_translator *t, uint32_t offset); /* those that are live there */
void js_forget_registers(js_translator *t);

/* For a register whose variable is up to date. Without a `term`, it is read from there. */
void js_restore_register(js_translator *t, uint32_t number, const js_term *term);
bool js_is_rooted(const js_translator *t, js_value constant);
js_term js_constant_term(js_translator *t, js_value value);
weft_value js_cell_address(js_translator *t, const void *cell); /* keeps it alive */
weft_state js_state(js_translator *t);
weft_state js_state_during_call(js_translator *t);
void js_check(js_translator *t, weft_value holds);
weft_value js_apply(js_translator *t, js_dynamic_operation operation, js_term operand);
weft_value js_apply_to_two(js_translator *t, js_dynamic_operation operation, js_term x, js_term y);
js_term js_refined(const js_translator *t, js_term term); /* by the facts */

/* Checks that it is an object, and learns that: see js_learn. */
js_term js_object_of(js_translator *t, js_term term);

/* After an effect no earlier frame state may be used. The second leaves the facts to its caller. */
void js_note_effect(js_translator *t);
void js_note_own_effect(js_translator *t);
void js_rely_on(js_translator *t, js_object *object, js_key key);

/* runtime_calls.c */
int32_t js_register_offset(const js_translator *t, uint32_t number);
weft_value js_frame_address(js_translator *t, uint32_t base);
void js_store_register(js_translator *t, uint32_t number, js_term term);
void js_prepare_to_throw(js_translator *t);
js_register_range js_registers_of(const js_instruction *at, uint32_t operand);

/* Makes the frames on the engine's stack fit for a stack trace and for the collector. */
void js_describe_frames(js_translator *t);
void js_publish_frames(js_translator *t); /* and sets vm->frame */

typedef enum js_runtime_call {
    JS_CALL_QUIETLY, /* it only allocates and throws */
    JS_CALL_ANYTHING,
    JS_CALL_OPERATION, /* it may do anything, and reads its operands from the frame */
} js_runtime_call;

/* Calls a C function with the engine and words. */
weft_value js_call_runtime(js_translator *t, weft_value function, const weft_value *arguments,
                           uint32_t count, js_runtime_call kind);
#define RUNTIME(name, ...)                                                                   \
    js_call_runtime(t, C_FUNCTION(name), VALUES(__VA_ARGS__), COUNT_OF(VALUES(__VA_ARGS__)), \
                    JS_CALL_ANYTHING)
#define QUIET_RUNTIME(name, ...)                                                             \
    js_call_runtime(t, C_FUNCTION(name), VALUES(__VA_ARGS__), COUNT_OF(VALUES(__VA_ARGS__)), \
                    JS_CALL_QUIETLY)

/* Calls the instruction's operation, and gives what that does. */
weft_value js_call_operation(js_translator *t, js_instruction *at);

/* A choice within an instruction: ways that each end in js_join, and give one value. */
typedef struct js_choice {
    weft_block join;
    uint32_t effects;
    js_meeting before;
    js_meeting after;
    js_term agreed; /* if all ways so far give the same term */
} js_choice;

js_choice js_open_choice(js_translator *t, weft_type type);
void js_join(js_translator *t, js_choice *choice, weft_value value);
weft_value js_close_choice(js_translator *t, js_choice *choice, weft_value last);

/* The same for ways that may have left no block open. If all have, so does the choice. */
void js_join_term(js_translator *t, js_choice *choice, js_term term);
js_term js_close_term_choice(js_translator *t, js_choice *choice, js_term last);

/* Goes on where `holds` does, and returns the block, not yet begun, for where it does not. */
weft_block js_split(js_translator *t, weft_value holds, bool is_other_cold);
void js_split_to(js_translator *t, weft_value holds, weft_block otherwise);
weft_block js_plain_block(js_translator *t, bool is_cold);

/* translate.c */
js_activation *js_open_activation(js_translator *t, js_code *code);
void js_translate_body(js_translator *t, uint32_t start);
weft_block js_catcher_of(js_translator *t, js_activation *f); /* none if the unit has none there */
void js_set_handler(js_translator *t);
void js_count_quiet_time(js_translator *t);

/* For a way that is taken to be rare. If it is not, the unit is compiled again. */
void js_count_surprise(js_translator *t);
void js_count_missed_call(js_translator *t); /* see inline.c */

/* labels.c */
js_instruction_builder js_build_loop;
void js_find_loops(js_translator *t);
void js_note_way(js_translator *t, js_meeting *meeting, weft_state state);
void js_meet(js_translator *t, const js_meeting *meeting);
uint32_t js_begin_label(js_translator *t); /* the earliest that is pending; gives its offset */
weft_block js_block_for(js_translator *t, uint32_t offset); /* saves the registers for a jump */
void js_jump(js_translator *t, js_instruction *at);

/* These two are for an instruction that has had no effect, or has noted it. */
void js_go_to(js_translator *t, uint32_t offset);
void js_branch(js_translator *t, js_instruction *at, weft_value is_taken);

/* arithmetic.c */
js_instruction_builder js_build_arithmetic, js_build_unary, js_build_comparison, js_build_test,
    js_build_to_string, js_build_type_of, js_build_bit_not, js_build_power;
weft_value js_int32_of(js_translator *t, js_term term);
weft_value js_bits_of(js_translator *t, js_term term, js_dynamic_operation conversion);
js_term js_wide_term(js_translator *t, weft_value wide, weft_value low);

/* cases.c. The data property of an object that is known, or NO_TERM. */
js_term js_get_of_known(js_translator *t, js_object *object, js_key key);

/* properties.c */
js_instruction_builder js_build_get_property, js_build_get_length, js_build_set_property,
    js_build_own_access;
uint32_t js_class_of_key(js_key key);
weft_value js_shape_in(js_translator *t, weft_value object);
weft_value js_kind_in(js_translator *t, weft_value object);
weft_value js_is_one_of(js_translator *t, weft_value shape, const js_shapes *shapes);

/* The data property that a cache has led to, or NO_TERM. It learns facts: see js_learn. */
js_term js_get_cached_data(js_translator *t, js_cache *cache, js_term base);

/* The accessors of an object that is known, if its getter can be called; else undefined. */
js_value js_known_getter(js_translator *t, js_object *object, js_key key);
js_term js_call_accessor(js_translator *t, js_instruction *at, js_value accessors, js_term receiver,
                         js_term stored);

/* shared_cache.c. `slow_function` takes the engine, the base and the key. */
js_term js_get_by_table(js_translator *t, js_term base, weft_value key, weft_value slow_function);

/* variables.c */
js_instruction_builder js_build_global, js_build_scope_access, js_build_import;
uint32_t js_class_of_variable(uint32_t slot);
js_term js_load_variable(js_translator *t, js_term scope, uint32_t slot);

/* elements.c */
js_instruction_builder js_build_get_element, js_build_set_element, js_build_element_key;
js_term js_typed_element(js_translator *t, weft_value array, js_kind kind, weft_value index,
                         weft_block outside);
weft_value js_code_unit_at(js_translator *t, weft_value string, weft_value index);
js_term js_unit_string(js_translator *t, weft_value unit);
typedef struct js_typed_range {
    weft_value length;
    weft_value bytes;
} js_typed_range;

/* Of `base`, which is the typed array `array` of that kind. */
js_typed_range js_typed_range_of(js_translator *t, js_term base, weft_value array, js_kind kind);

bool js_rely_on_plain_arrays(js_translator *t);

/* Goes to `otherwise` unless the array is dense and plain. Gives its new length. */
weft_value js_append_densely(js_translator *t, weft_value array, js_term value,
                             weft_block otherwise);

/* The same for removing the last element, which it gives. */
weft_value js_take_last(js_translator *t, weft_value array, weft_block otherwise);

/* allocate.c */
js_instruction_builder js_build_scope, js_build_copy_scope, js_build_closure, js_build_literal,
    js_build_array, js_build_this, js_build_arguments;

/* Says whether the activation's `arguments` are known, after a check of their number if need be.
 * `at` collects them, and has the feedback. */
bool js_know_arguments(js_translator *t, const js_instruction *at);

/* What `new` passes to a constructor that is a constant, or NO_TERM. `cache` may be NULL. */
js_term js_new_this(js_translator *t, js_term callee, js_term new_target, js_cache *cache);
js_term js_new_literal(js_translator *t, const js_shape *shape, const js_term *slots,
                       uint32_t capacity);
const js_term *js_read_run(js_translator *t, const js_instruction *at); /* of operands 1 and 2 */
js_term js_new_array(js_translator *t, const js_term *elements, uint32_t count);
js_term js_build_result(js_translator *t, js_term value); /* {value, done: false} */

/* Stores a value into a cell that was not just made, with the barrier that this needs. */
void js_store_term(js_translator *t, weft_value address, int32_t offset, js_term value,
                   uint32_t access);

/* coroutines.c */
js_instruction_builder js_build_enter_coroutine, js_build_suspend, js_build_resume;

/* Gives the next value of a generator, or JS_HOLE. It sets the register `done` in case that throws.
 */
weft_value js_step_generator(js_translator *t, js_instruction *at, js_term generator,
                             uint32_t done);

/* A call of the library's `next` of generators. */
js_term js_call_generator_next(js_translator *t, js_instruction *at, js_term generator,
                               js_term sent);

/* iteration.c */
js_instruction_builder js_build_iterator_open, js_build_method_test, js_build_iterator_next,
    js_build_iterator_take, js_build_iterator_close, js_build_for_in_next;
bool js_rely_on_array_iteration(js_translator *t); /* for arrays of the usual shape */

/* native_iterators.c. Steps one of that sort, or goes to `ended`. It may deoptimize only before it
 * has had its effect. */
js_term js_step_natively(js_translator *t, js_term iterator, js_step_profile sort,
                         weft_block ended);

/* arrays.c. An element that must be there, of any object. */
js_term js_dense_element(js_translator *t, weft_value object, weft_value index);

/* These deoptimize unless the array is dense, of the usual shape and without flags. The second
 * appends, whatever its prototypes have, and gives the new length. */
weft_value js_plain_array_length(js_translator *t, weft_value array);
weft_value js_push(js_translator *t, js_term array, const js_term *values, uint32_t count);

/* The elements of such an array, after it has been given room for so many. */
weft_value js_elements_with_room(js_translator *t, weft_value array, weft_value count);

/* NULL unless it is an array of the usual shape, with just the elements that this code gave it. */
const js_made_cell *js_made_array(const js_translator *t, js_term term);

/* spread.c */
js_instruction_builder js_build_append, js_build_append_spread, js_build_call_spread,
    js_build_construct_spread, js_build_rest;

/* hosting.c */
js_instruction_builder js_build_hosting;

/* literals.c */
js_instruction_builder js_build_clone, js_build_concatenation;

/* classes.c */
js_instruction_builder js_build_home, js_build_prototype, js_build_get_super, js_build_this_check,
    js_build_instance_of;

/* calls.c */
typedef struct js_call_site {
    js_instruction *at;
    js_term callee;
    js_term receiver;
    js_term new_target; /* without `boxed` unless it constructs */
    const js_term *arguments;
    uint32_t count;
} js_call_site;

/* The register at which the callee's frame starts. An accessor's lies behind its caller's. */
uint32_t js_callee_base(const js_translator *t, const js_call_site *site);
weft_value js_code_in(weft_builder *b, weft_value closure);

/* What `new` gives, when its callee has returned this. */
js_term js_constructed(js_translator *t, js_term returned, js_term receiver);
js_term js_call_unknown(js_translator *t, const js_call_site *site);

/* With the elements of a short and plain list as its arguments. */
js_term js_call_with_list(js_translator *t, const js_call_site *site, js_term list,
                          weft_block otherwise);

/* The first makes use of what the callee's term says. The second is for a closure of that code.
 * They may inline, and leave the block closed if the callee never returns. */
js_term js_call_known(js_translator *t, const js_call_site *site, weft_guard guard);
js_term js_call_code(js_translator *t, const js_call_site *site, js_code *code, weft_guard guard);

/* targets.c */
js_instruction_builder js_build_call;
js_term js_call_any(js_translator *t, const js_call_site *site);

/* inline.c */
js_instruction_builder js_build_return, js_build_frame_query;
bool js_can_inline(const js_translator *t, const js_call_site *site, js_code *code);
bool js_would_inline_if_bold(const js_translator *t, const js_call_site *site, js_code *code);
js_term js_call_inline(js_translator *t, const js_call_site *site, js_code *code, weft_guard guard);

/* intrinsics.c. NO_TERM unless the callee is a native that has a better way than any function. */
js_term js_build_intrinsic(js_translator *t, const js_call_site *site, const js_object *callee);

/* presence.c */
js_instruction_builder js_build_in;
js_term js_build_has_own(js_translator *t, const js_call_site *site, js_term base, js_term key);

/* Those ways, in hosting.c and natives.c. */
typedef js_term js_native_builder(js_translator *t, const js_call_site *site,
                                  const js_native *native);
js_native_builder js_build_hosted_helper, js_build_collection_call, js_call_native_directly;
