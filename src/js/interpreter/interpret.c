/* The interpreter: threaded code over the register bytecode.
 *
 * A handler takes only the short cuts that are common, and leaves all else to the instruction's
 * operation. Calls between closures do not use the C stack. Nor is a catcher set up until a
 * function with handlers is entered; from then on it serves all frames of this run. */

#include "js/interpreter/operation.h"
#include "js/objects/call_profile.h"
#include "js/objects/coroutine.h"
#include "js/objects/module.h"
#include "js/objects/typed_array.h"
#include "os/stack.h"

typedef struct run {
    js_frame *outermost;
    js_value result;
    bool is_protected;
} run;

static inline bool are_int32(js_value left, js_value right)
{
    return js_is_int32(left) && js_is_int32(right);
}

/* Says whether both are numbers, and notes which are doubles. */
static inline bool note_numbers(js_instruction *at, js_value left, js_value right)
{
    if (!js_is_number(left) || !js_is_number(right))
        return false;
    at->feedback |= js_feedback_of_numbers(left, right);
    return true;
}

/* Says whether the bits of the two, which are not both numbers, tell if they are equal. */
static inline bool note_identity(js_instruction *at, js_value left, js_value right, bool is_strict)
{
    if (js_is_string(left) && js_is_string(right)) {
        at->feedback |= JS_SAW_STRING;
        return js_identical(left, right) ||
               !js_may_be_equal(js_as_string(left), js_as_string(right));
    }
    if (is_strict ? js_is_bigint(left) && js_is_bigint(right)
                  : !(js_is_object(left) && js_is_object(right)))
        return false;
    at->feedback |= js_feedback_of_identity(left, right);
    return true;
}

static inline bool is_truthy(js_instruction *at, js_value value)
{
    if (js_is_boolean(value)) {
        at->feedback |= 1 << JS_TAG_BOOLEAN;
        return js_as_boolean(value);
    }
    js_tag tag = js_tag_of(value);
    at->feedback |= (uint16_t)(1 << tag);
    if (tag == JS_TAG_INT32)
        return js_as_int32(value) != 0;
    return tag == JS_TAG_OBJECT || (tag != JS_TAG_SPECIAL && js_to_boolean(value));
}

static inline js_value *outer_scope(const js_frame *frame, int32_t hops)
{
    js_value *items = js_as_items(frame->scope);
    while (hops--)
        items = js_as_items(items[0]);
    return items;
}

static bool is_given_function(const js_arguments *arguments)
{
    return js_is_callable(js_argument(arguments, 0)) || js_is_callable(js_argument(arguments, 1));
}

js_value js_call_other(js_vm *vm, js_value callee, js_frame *inner)
{
    js_object *new_target = inner->flags & JS_FRAME_CONSTRUCTS ? inner->new_target : NULL;
    if (js_has_kind(callee, JS_KIND_NATIVE)) {
        js_native *native = (js_native *)js_as_object(callee);
        js_arguments arguments = {inner->this_value, inner->arguments, inner->argument_count,
                                  native->variant,   native,           new_target};
        js_poll(vm);
        if (is_given_function(&arguments))
            os_wipe_stack(JS_WIPED_FOR_CALL);
        return js_call_native(vm, &arguments);
    }
    if (js_has_kind(callee, JS_KIND_CLOSURE))
        return js_call_closure(vm, js_as_cell(callee), inner->this_value, inner->arguments,
                               inner->argument_count, new_target);
    if (!js_is_callable(callee))
        js_throw_not_callable(vm, callee, "function");
    return js_call_object(vm, js_as_object(callee), inner->this_value, inner->arguments,
                          inner->argument_count, new_target);
}

static __attribute__((noinline)) js_value call_and_note(js_vm *vm, js_instruction *at,
                                                        js_value callee, js_frame *inner)
{
    for (uint32_t i = 0; i < MIN(inner->argument_count, 2); i++)
        at->feedback |= js_is_double(inner->arguments[i])     ? JS_SAW_DOUBLE_ARGUMENT
                        : js_is_callable(inner->arguments[i]) ? JS_SAW_CALLBACK
                                                              : 0;
    js_value result = js_call_other(vm, callee, inner);
    at->feedback |= js_is_double(result) ? JS_SAW_DOUBLE_RESULT : 0;
    return result;
}

/* Also learns how many slots the constructor's objects need. */
static js_value constructed(const js_frame *frame, js_value returned)
{
    js_value object = js_is_object(returned) ? returned : frame->this_value;
    js_code *code = frame->callee->code;
    js_shape *root = frame->callee->instance_shape;
    const js_shape *shape = js_as_object(object)->shape;
    uint32_t slots = MIN(js_shape_size(shape), JS_MAX_INSTANCE_SLOTS);
    code->instance_slots = MAX(code->instance_slots, slots);
    if (root && root->prototype == shape->prototype) {
        root->instance_slots = (uint16_t)MAX(root->instance_slots, slots);
        js_count_instance(root);
    }
    return object;
}

/* It need not be a typed array. */
static inline bool has_quick_element(const js_typed_array *array, uint32_t index)
{
    return js_kind_is_common_typed_array(js_kind_of(&array->object)) &&
           index < array->first_length && !array->view.buffer->has_changed;
}

/* The element, or JS_HOLE if there is no short cut to it. */
static inline __attribute__((always_inline)) js_value quick_element(js_instruction *at,
                                                                    js_value base, uint32_t index)
{
    if (UNLIKELY(!js_is_object(base)))
        return JS_HOLE;
    const js_object *object = js_as_object(base);
    if (index < object->element_count) {
        at->feedback |= JS_SAW_DENSE;
        return object->elements[index];
    }
    const js_typed_array *array = (const js_typed_array *)object;
    if (!has_quick_element(array, index))
        return JS_HOLE;
    at->feedback |= js_typed_array_feedback(js_kind_of(object));
    return js_load_typed(js_kind_of(object), array->first_bytes, index);
}

static inline __attribute__((always_inline)) bool quick_set_element(const js_vm *vm,
                                                                    js_instruction *at,
                                                                    js_object *object,
                                                                    uint32_t index, js_value value)
{
    if (index < object->element_count && !js_is_hole(object->elements[index])) {
        at->feedback |= JS_SAW_DENSE;
        js_store(vm, &object->elements[index], value);
        return true;
    }
    const js_typed_array *array = (const js_typed_array *)object;
    if (!has_quick_element(array, index) || !js_is_number(value))
        return false;
    at->feedback |= js_typed_array_feedback(js_kind_of(object));
    js_store_typed(js_kind_of(object), array->first_bytes, index, value);
    return true;
}

/* The next element of an array that goes by index, or JS_HOLE if there is no short cut to it. */
static inline js_value quick_step(js_instruction *at, js_iterator *iterator)
{
    const js_object *array = js_as_object(iterator->source);
    uint32_t index = (uint32_t)js_as_int32(iterator->next);
    if (!js_is_int32(iterator->next) || js_as_boolean(iterator->done) ||
        index >= array->element_count || js_is_hole(array->elements[index]))
        return JS_HOLE;
    at->feedback |= JS_SAW_DENSE;
    iterator->next = js_int32((int32_t)(index + 1));
    return array->elements[index];
}

/* A method of a string, or the data that an older or a shared entry leads to; else NULL. */
static inline const js_value *quick_other_property(const js_vm *vm, js_instruction *at,
                                                   js_value base)
{
    const js_cache *cache = js_cache_operand(at, 2);
    if (js_is_string(base)) {
        const js_object *prototype = vm->intrinsics[JS_STRING_PROTOTYPE];
        at->feedback |= JS_SAW_STRING;
        return prototype->shape == cache->entry.shape ? js_entry_data(vm, &cache->entry, prototype)
                                                      : NULL;
    }
    if (js_is_object(base) && cache->misses >= JS_MEGAMORPHIC_MISSES) {
        const js_object *object = js_as_object(base);
        const js_shared_entry *entry = js_search_shared(vm, object->shape, cache->key, false);
        if (!entry || !js_key_equals(entry->key, cache->key))
            return NULL;
        return &(entry->holder ? entry->holder : object)->slots[entry->slot];
    }
    if (js_is_object(base) && cache->older)
        for (uint32_t i = 0; i < JS_OLDER_ENTRIES; i++)
            if (cache->older[i].shape == js_as_object(base)->shape)
                return js_entry_data(vm, &cache->older[i], js_as_object(base));
    return NULL;
}

static inline bool quick_set_property(const js_vm *vm, const js_cache_entry *entry,
                                      js_object *object, js_value value)
{
    if (object->shape != entry->shape)
        return false;
    if (entry->access != JS_ACCESS_OWN) {
        if (entry->access != JS_ACCESS_ADD || entry->epoch != vm->prototype_epoch ||
            entry->slot >= object->cell.length)
            return false;
        JS_STORE(vm, object->shape, entry->next_shape);
    }
    js_store(vm, &object->slots[entry->slot], value);
    return true;
}

/* The entry of a cache of js_cache_own, if it is for this object and key; else NULL. */
static inline const js_cache_entry *own_entry(js_instruction *at, js_value base, js_value key)
{
    const js_cache *cache = js_cache_operand(at, 3);
    bool applies = cache->key.bits == key.bits && js_is_object(base) &&
                   js_as_object(base)->shape == cache->entry.shape;
    return applies ? &cache->entry : NULL;
}

/* Each gives false if the result is no int32. */
static inline bool int32_add(int32_t a, int32_t b, int32_t *result)
{
    return !__builtin_add_overflow(a, b, result);
}

static inline bool int32_subtract(int32_t a, int32_t b, int32_t *result)
{
    return !__builtin_sub_overflow(a, b, result);
}

static inline bool int32_multiply(int32_t a, int32_t b, int32_t *result)
{
    return !__builtin_mul_overflow(a, b, result) && (*result != 0 || (a | b) >= 0);
}

static inline bool int32_divide(int32_t a, int32_t b, int32_t *result)
{
    return b > 0 && (*result = a / b) * b == a;
}

/* clang-format off */
#define R(index) (js_registers(frame)[at->operands[index]])
#define N(index) (at->operands[index])
#define DISPATCH() goto *handlers[at->opcode]
#define JUMP(distance) do { at = js_instruction_at(at, distance); DISPATCH(); } while (0)
#define NEXT(name) JUMP(SIZE_OF_##name)
#define GIVE(name, value) do { R(0) = (value); NEXT(name); } while (0)
#define BRANCH(name, is_taken) do { if (is_taken) JUMP(N(0)); NEXT(name); } while (0)

/* Calls the operation. The tests of the format are decided when this is compiled. */
#define OPERATE(name, format) do {                                                                 \
        frame->instruction = at;                                                                   \
        js_value given = js_do_##name(vm, frame);                                                  \
        if ((format)[0] == 'w')                                                                    \
            R(0) = given;                                                                          \
        if ((format)[0] == 'j' && (format)[sizeof(format) > 1] == 'w')                             \
            R(1) = js_is_hole(given) ? JS_UNDEFINED : given;                                       \
        BRANCH(name, (format)[0] == 'j' && !js_is_hole(given));                                    \
    } while (0)

#define BOTH_FORMS(HANDLER, name, ...)                                                             \
    HANDLER(name, R(2), __VA_ARGS__) HANDLER(name##_int, js_int32(N(2)), __VA_ARGS__)

#define ARITHMETIC(name, operand, on_int32, operator)                                              \
    do_##name: {                                                                                   \
        js_value left = R(1), right = operand;                                                     \
        int32_t result;                                                                            \
        if (!UNLIKELY(!are_int32(left, right))) {                                                  \
            if (!UNLIKELY(!on_int32(js_as_int32(left), js_as_int32(right), &result)))              \
                GIVE(name, js_int32(result));                                                      \
        } else if (note_numbers(at, left, right)) {                                                \
            GIVE(name, js_double(js_as_number(left) operator js_as_number(right)));                \
        }                                                                                          \
        OPERATE(name, "w");                                                                        \
    }

#define INTEGER(name, operand, applies, result)                                                    \
    do_##name: {                                                                                   \
        js_value left = R(1), right = operand;                                                     \
        int32_t a = js_as_int32(left), b = js_as_int32(right);                                     \
        if (!UNLIKELY(!are_int32(left, right) || !(applies)))                                      \
            GIVE(name, js_int32((int32_t)(result)));                                               \
        OPERATE(name, "w");                                                                        \
    }

#define COMPARE(name, operand, operator, by_identity, FINISH, format)                              \
    do_##name: {                                                                                   \
        js_value left = R(1), right = operand;                                                     \
        if (!UNLIKELY(!are_int32(left, right)))                                                    \
            FINISH(name, js_as_int32(left) operator js_as_int32(right));                           \
        if (note_numbers(at, left, right))                                                         \
            FINISH(name, js_as_number(left) operator js_as_number(right));                         \
        if (by_identity)                                                                           \
            FINISH(name, js_identical(left, right));                                               \
        OPERATE(name, format);                                                                     \
    }
#define AS_VALUE(name, truth) GIVE(name, js_boolean(truth))
#define AS_BRANCH(name, truth) BRANCH(name, (truth) == N(3))
#define COMPARISON(name, operator, by_identity)                                                    \
    COMPARE(name, R(2), operator, by_identity, AS_VALUE, "w")                                      \
    BOTH_FORMS(COMPARE, jump_##name, operator, by_identity, AS_BRANCH, "j")

#define RARE(name, format) do_##name: OPERATE(name, format);
#define HANDLER_ADDRESS(name, format) &&do_##name,

/* Leaves JS_HOLE as the result if it must be run again, under a catcher. */
// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity)
static void execute(js_vm *vm, void *context)
{
    static const void *const handlers[JS_OPCODE_COUNT] = {JS_OPCODES(HANDLER_ADDRESS)};
    js_frame *frame = vm->frame;
    js_instruction *at = frame->instruction;
    js_frame *inner;
    js_value returned;
    vm->run->end = js_stack_pointer();
    DISPATCH();

    BOTH_FORMS(ARITHMETIC, add, int32_add, +)
    BOTH_FORMS(ARITHMETIC, subtract, int32_subtract, -)
    BOTH_FORMS(ARITHMETIC, multiply, int32_multiply, *)
    BOTH_FORMS(ARITHMETIC, divide, int32_divide, /)
    BOTH_FORMS(INTEGER, remainder, a >= 0 && b > 0, a % b)
    BOTH_FORMS(INTEGER, bit_and, true, a & b)
    BOTH_FORMS(INTEGER, bit_or, true, a | b)
    BOTH_FORMS(INTEGER, bit_xor, true, a ^ b)
    BOTH_FORMS(INTEGER, shift_left, true, (uint32_t)a << (b & 31))
    BOTH_FORMS(INTEGER, shift_right, true, a >> (b & 31))
    BOTH_FORMS(INTEGER, shift_right_unsigned, a >= 0 || b & 31, (uint32_t)a >> (b & 31))
    COMPARISON(equal, ==, note_identity(at, left, right, false))
    COMPARISON(strict_equal, ==, note_identity(at, left, right, true))
    COMPARISON(less, <, false)
    COMPARISON(less_equal, <=, false)
    COMPARISON(greater, >, false)
    COMPARISON(greater_equal, >=, false)
    JS_RARE_OPCODES(RARE)
    /* clang-format on */

do_move:
    GIVE(move, R(1));
do_move_two:
    R(0) = R(1);
    R(2) = R(3);
    NEXT(move_two);
do_load_int:
    GIVE(load_int, js_int32(N(1)));
do_load_constant:
    GIVE(load_constant, *js_constant_operand(at, 1));
do_clear:
    for (int32_t i = 0, count = N(1); i < count; i++)
        (&R(0))[i] = JS_UNDEFINED;
    NEXT(clear);

do_to_number:
    if (js_is_int32(R(1)) || note_numbers(at, R(1), js_int32(0)))
        GIVE(to_number, R(1));
    OPERATE(to_number, "w");
do_bit_not:
    if (js_is_int32(R(1)))
        GIVE(bit_not, js_int32(~js_as_int32(R(1))));
    OPERATE(bit_not, "w");

do_negate:
    if (js_is_double(R(1)) && note_numbers(at, R(1), js_int32(0)))
        GIVE(negate, js_double(-js_as_double(R(1))));
    OPERATE(negate, "w");
do_increment : {
    int32_t sum;
    if (!UNLIKELY(!js_is_int32(R(1)) || !int32_add(js_as_int32(R(1)), N(2), &sum)))
        GIVE(increment, js_int32(sum));
    OPERATE(increment, "w");
}
do_post_increment : {
    js_value old = R(1);
    int32_t sum;
    if (UNLIKELY(!js_is_int32(old) || !int32_add(js_as_int32(old), N(2), &sum)))
        OPERATE(post_increment, "w");
    R(1) = js_int32(sum);
    GIVE(post_increment, old);
}
do_logical_not:
    GIVE(logical_not, js_boolean(!is_truthy(at, R(1))));

do_jump:
    JUMP(N(0));
do_jump_true:
    BRANCH(jump_true, is_truthy(at, R(1)));
do_jump_false:
    BRANCH(jump_false, !is_truthy(at, R(1)));
do_jump_nullish:
    BRANCH(jump_nullish, js_is_nullish(R(1)) == N(2));
do_jump_identical:
    BRANCH(jump_identical, js_identical(R(1), *js_constant_operand(at, 2)) == N(3));
do_jump_type:
    BRANCH(jump_type, (js_type_of(R(1)) == (js_type)N(2)) == N(3));
do_jump_table : {
    js_value subject = R(1);
    if (UNLIKELY(!js_is_int32(subject))) {
        at->feedback |= JS_SAW_OTHER;
        subject = js_table_subject(subject);
    }
    uint32_t index = (uint32_t)js_as_int32(subject) - (uint32_t)N(2);
    if (js_is_int32(subject) && index < (uint32_t)N(3))
        at = js_instruction_at(at, (int32_t)(SIZE_OF_jump_table + index * SIZE_OF_jump));
    JUMP(N(0));
}
do_loop:
    if (!UNLIKELY(--N(0) < 0 || js_is_interrupted(vm) || vm->is_wipe_due))
        NEXT(loop);
    frame->instruction = at;
    js_poll(vm);
    js_wipe_for_loop(vm);
    returned = N(0) < 0 ? vm->hooks.enter_loop(vm, frame) : JS_HOLE;
    if (!js_is_hole(returned))
        goto leave;
    return; /* and start afresh, with no stale reference in a register */

do_get_local:
    GIVE(get_local, js_as_items(R(1))[N(2)]);
do_set_local:
    js_store(vm, &js_as_items(R(0))[N(1)], R(2));
    NEXT(set_local);
do_get_outer:
    GIVE(get_outer, outer_scope(frame, N(1))[N(2)]);
do_set_outer:
    js_store(vm, &outer_scope(frame, N(0))[N(1)], R(2));
    NEXT(set_outer);
do_check_initialized:
    if (!UNLIKELY(js_is_hole(R(0))))
        NEXT(check_initialized);
    OPERATE(check_initialized, "");
do_get_global : {
    const js_cache_entry *entry = &js_cache_operand(at, 1)->entry;
    if (!UNLIKELY(!entry->holder || entry->holder->shape != entry->shape))
        GIVE(get_global, entry->holder->slots[entry->slot]);
    OPERATE(get_global, "w");
}
do_set_global : {
    const js_cache_entry *entry = &js_cache_operand(at, 0)->entry;
    if (UNLIKELY(!entry->holder || entry->holder->shape != entry->shape))
        OPERATE(set_global, "");
    js_store(vm, &entry->holder->slots[entry->slot], R(1));
    NEXT(set_global);
}

do_get_length:
    if (js_has_kind(R(1), JS_KIND_ARRAY) && js_as_object(R(1))->array_length <= INT32_MAX) {
        at->feedback |= JS_SAW_DENSE;
        GIVE(get_length, js_int32((int32_t)js_as_object(R(1))->array_length));
    }
    if (js_is_string(R(1))) {
        at->feedback |= JS_SAW_STRING;
        GIVE(get_length, js_int32((int32_t)js_string_length(js_as_string(R(1)))));
    }
    OPERATE(get_length, "w");
do_get_property : {
    const js_cache_entry *entry = &js_cache_operand(at, 2)->entry;
    js_value base = R(1);
    const js_value *data;
    if (!UNLIKELY(!js_is_object(base) || js_as_object(base)->shape != entry->shape) &&
        (data = js_entry_data(vm, entry, js_as_object(base))))
        GIVE(get_property, *data);
    if ((data = quick_other_property(vm, at, base)))
        GIVE(get_property, *data);
    OPERATE(get_property, "w");
}
do_set_property:
    if (js_is_object(R(0)) &&
        quick_set_property(vm, &js_cache_operand(at, 1)->entry, js_as_object(R(0)), R(2)))
        NEXT(set_property);
    OPERATE(set_property, "");
do_get_element:
    returned = js_is_int32(R(2)) ? quick_element(at, R(1), (uint32_t)js_as_int32(R(2))) : JS_HOLE;
    if (!UNLIKELY(js_is_hole(returned)))
        GIVE(get_element, returned);
    OPERATE(get_element, "w");
do_get_element_int:
    returned = quick_element(at, R(1), (uint32_t)N(2));
    if (!UNLIKELY(js_is_hole(returned)))
        GIVE(get_element_int, returned);
    OPERATE(get_element_int, "w");
do_set_element:
    if (js_is_object(R(0)) && js_is_int32(R(1)) &&
        quick_set_element(vm, at, js_as_object(R(0)), (uint32_t)js_as_int32(R(1)), R(2)))
        NEXT(set_element);
    OPERATE(set_element, "");
do_get_private : {
    const js_cache_entry *entry = own_entry(at, R(1), R(2));
    if (entry)
        GIVE(get_private, js_as_object(R(1))->slots[entry->slot]);
    OPERATE(get_private, "w");
}

do_set_private : {
    const js_cache_entry *entry = own_entry(at, R(0), R(1));
    if (!entry)
        OPERATE(set_private, "");
    js_store(vm, &js_as_object(R(0))->slots[entry->slot], R(2));
    NEXT(set_private);
}

do_define_field : {
    const js_cache_entry *entry = own_entry(at, R(0), R(1));
    js_object *object = js_as_object(R(0));
    if (!entry || entry->slot >= object->cell.length)
        OPERATE(define_field, "");
    JS_STORE(vm, object->shape, entry->next_shape);
    js_store(vm, &object->slots[entry->slot], R(2));
    NEXT(define_field);
}

do_jump_if_method:
    at->feedback |= js_is_object(R(1)) ? JS_SAW_METHOD : JS_SAW_OTHER;
    BRANCH(jump_if_method, js_is_object(R(1)));
do_iterator_next:
    if (js_is_hole(returned = quick_step(at, (js_iterator *)&R(3))))
        OPERATE(iterator_next, "jw");
    R(1) = returned;
    JUMP(N(0));
do_iterator_take:
    if (js_is_hole(returned = quick_step(at, (js_iterator *)&R(2))))
        OPERATE(iterator_take, "w");
    GIVE(iterator_take, returned);

do_get_import:
    GIVE(get_import, js_follow_reference(R(1)));

do_to_element_key:
    if (!UNLIKELY(js_is_object(R(2))))
        GIVE(to_element_key, R(2));
    OPERATE(to_element_key, "w");
do_coerce_this:
    if (!UNLIKELY(!js_is_object(R(0))))
        NEXT(coerce_this);
    OPERATE(coerce_this, "");

do_construct:
    inner = (js_frame *)&R(1);
    inner->new_target = js_as_object(R(5));
    inner->flags = JS_FRAME_CONSTRUCTS;
    goto enter;
do_call_function:
    inner = (js_frame *)&R(1);
    inner->this_value = JS_UNDEFINED;
    inner->flags = 0;
    goto enter;
do_call:
    inner = (js_frame *)&R(1);
    inner->this_value = R(5);
    inner->flags = 0;
enter : {
    js_value callee = R(4);
    uint32_t count = (uint32_t)N(2);
    inner->argument_count = count;
    frame->instruction = at;
    js_note_call(vm, at, callee);
    if (!js_is_local_closure(vm, callee)) {
        returned = call_and_note(vm, at, callee, inner);
        GIVE(call, returned);
    }
    js_closure *closure = (js_closure *)js_as_object(callee);
    js_code *code = closure->code;
    bool is_optimized = js_count_call(vm, closure);
    if (UNLIKELY(js_registers(inner) + code->frame_size > vm->stack_end))
        js_stack_limit_reached(vm);
    for (; UNLIKELY(count < code->parameter_count); count++)
        inner->arguments[count] = JS_UNDEFINED;
    inner->callee = closure;
    inner->scope = closure->scope;
    inner->caller = frame;
    vm->frame = inner;
    if (is_optimized) {
        returned = vm->hooks.run_optimized(vm, inner, JS_FROM_SCRIPT);
        GIVE(call, returned);
    }
    frame = inner;
    at = code->instructions;
    DISPATCH();
}

do_enter_coroutine:
    if (!js_is_coroutine(R(1)))
        NEXT(enter_coroutine);
    R(0) = R(1);
    at =
        js_instruction_at(frame->callee->code->instructions,
                          js_as_int32(js_as_items(*js_constant_operand(at, 2))[js_point_of(R(1))]));
do_resume:
    frame->instruction = at;
    BRANCH(resume, js_resume_frame(vm, frame));

do_suspend:
    frame->instruction = at;
    js_suspend_frame(vm, frame);
    returned = R(1);
    goto leave;

do_return_undefined:
    returned = JS_UNDEFINED;
    goto leave;
do_return_value:
    returned = R(0);
leave:
    vm->frame = frame->caller;
    if (UNLIKELY(frame->flags)) {
        if (frame->flags & JS_FRAME_CONSTRUCTS)
            returned = constructed(frame, returned);
        if (frame->flags & JS_FRAME_RETURNS_TO_C) {
            ((run *)context)->result = returned;
            return;
        }
        if (frame->flags & JS_FRAME_RETURNS_TO_ACCESS) {
            frame = frame->caller;
            at = frame->instruction;
            if (js_opcode_formats[at->opcode][0] == 'w')
                R(0) = returned;
            JUMP((int32_t)js_instruction_size(at));
        }
    }
    frame = frame->caller;
    at = frame->instruction;
    GIVE(call, returned);

do_protect:
    at = js_instruction_at(at, SIZE_OF_protect);
    if (((run *)context)->is_protected)
        DISPATCH();
    frame->instruction = at;
}

/* Moves the innermost frame of the run that has a handler there, or passes the exception on. */
static void unwind(js_vm *vm, const run *job)
{
    for (js_frame *frame = vm->throwing_frame; !vm->termination && frame != job->outermost->caller;
         frame = frame->caller) {
        js_handler *handler = js_frame_handler(frame);
        if (handler) {
            js_registers(frame)[handler->exception_register] = vm->exception;
            vm->is_exception_caught = true;
            handler->has_run = true;
            frame->instruction =
                js_instruction_at(frame->callee->code->instructions, (int32_t)handler->target);
            vm->frame = frame;
            return;
        }
    }
    vm->frame = job->outermost->caller;
    js_rethrow(vm);
}

js_value js_interpret(js_vm *vm, js_frame *outermost, js_caller caller)
{
    JS_OPEN_RUN(record, vm, outermost, caller, false);
    run job = {outermost, JS_HOLE, false};
    if (vm->frame == outermost && outermost->instruction == outermost->callee->code->instructions)
        execute(vm, &job);
    job.is_protected = true;
    while (js_is_hole(job.result))
        if (!js_protect(vm, execute, &job))
            unwind(vm, &job);
    vm->run = record.outer;
    return job.result;
}
