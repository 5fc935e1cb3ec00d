/* Scopes, closures, objects and arrays, and the stores into them.
 *
 * A new cell is filled in before the next is allocated, so those stores need no barrier. */

#include "base/error.h"
#include "js/jit/tier.h"
#include "js/jit/translator.h"
#include "js/objects/property.h"

enum { MAX_INLINE_SCOPE = 32, MAX_LEARNED_PROPERTIES = 12 };

static bool note_place(weft_function *function, void *unit, uint32_t position, uint32_t run,
                       void *vm)
{
    (void)function;
    (void)run;
    js_script *script = ((const js_unit *)unit)->code->script;
    if (script->cell.flags & JS_SCRIPT_FROM_EMBEDDER)
        ((js_vm *)vm)->throw_place = (js_place){script, position};
    return script->cell.flags & JS_SCRIPT_IS_SELF_HOSTED;
}

weft_error *js_describe_exhaustion(weft_status cause, void *data)
{
    js_vm *vm = data;
    vm->termination = js_heap_termination(cause);
    vm->exception = JS_UNDEFINED;
    vm->throw_place = (js_place){0};
    weft_walk_frames(note_place, vm);
    return error_out_of_memory();
}

/* An allocation may collect, and the collector finds the frames from vm->frame; those of inlined
 * functions hold nothing. The length is stored apart, so that weft knows it when it is loaded. */
static weft_value allocate(js_translator *t, js_cell header, size_t size, uint32_t length_class)
{
    weft_builder *b = t->b;
    STORE(weft_context(b), FIELD(js_vm, frame), t->frame, OF_FRAMES);
    weft_value cell = weft_allocate(b, WEFT_I64, ADDRESS(t->vm->heap),
                                    I64(header.kind | (uint32_t)header.flags << 16), I64(size));
    if (header.length)
        STORE(cell, FIELD(js_cell, length), I32(header.length), length_class);
    return cell;
}

void js_store_term(js_translator *t, weft_value address, int32_t offset, js_term value,
                   uint32_t access)
{
    weft_builder *b = t->b;
    STORE(address, offset, value.boxed, access);
    bool is_cell = value.as == AS_OBJECT || value.as == AS_STRING;
    if (value.constant.bits ? js_tag_of(value.constant) > JS_TAG_INTERNAL
                            : value.as != AS_BOXED && !is_cell)
        return;
    weft_value cell = is_cell ? value.unboxed : value.boxed;
    if (!is_cell && !value.made && !value.constant.bits)
        cell = weft_apply(b, POSSIBLE_CELL, cell, cell, t->unused_state);
    weft_write_barrier(b, ADDRESS(t->vm->heap), address, offset, cell);
}

static weft_value allocate_object(js_translator *t, const js_shape *shape, uint16_t flags,
                                  size_t size, uint32_t capacity)
{
    weft_builder *b = t->b;
    js_cell header = {.kind = (uint8_t)shape->object_kind, .flags = flags, .length = capacity};
    weft_value object = allocate(t, header, size + capacity * sizeof(js_value), OF_SLOT_POINTERS);
    STORE(object, FIELD(js_object, shape), js_cell_address(t, shape), OF_SHAPES);
    STORE(object, FIELD(js_object, slots), BINARY(ADD, object, I64(size)), OF_SLOT_POINTERS);
    return object;
}

/* The address of the cell, and not of its items. */
static weft_value allocate_values(js_translator *t, uint32_t count)
{
    return allocate(t, (js_cell){.kind = JS_KIND_VALUES, .length = count},
                    sizeof(js_values) + count * sizeof(js_value), OF_THE_HEAP);
}

static js_term made_term(js_translator *t, js_term term, js_made_cell made)
{
    term.made = arena_copy(&t->memory, &made, sizeof made);
    return term;
}

static js_term made_object(js_translator *t, weft_value object, const js_shape *shape,
                           js_made_cell made)
{
    js_term term = made_term(t, js_term_as(t, AS_OBJECT, object), made);
    js_learn(t, (js_fact){JS_FACT_SHAPES, term, .shapes = {{shape}, 1},
                          .has_inner_slots = made.capacity > 0});
    if (shape->object_kind == JS_KIND_ARRAY)
        js_learn(t, (js_fact){JS_FACT_ELEMENTS, .subject = term});
    return term;
}

/* NO_VALUE if there are none. */
static weft_value allocate_elements(js_translator *t, const js_term *elements, uint32_t count)
{
    weft_builder *b = t->b;
    weft_value cell = count ? allocate_values(t, count) : NO_VALUE;
    for (uint32_t i = 0; i < count; i++)
        STORE(cell, js_item_offset(i), elements[i].boxed, OF_ELEMENTS);
    return cell;
}

static void give_elements(js_translator *t, weft_value object, weft_value cell, weft_value count)
{
    weft_builder *b = t->b;
    STORE(object, FIELD(js_object, elements), BINARY(ADD, cell, I64(js_item_offset(0))),
          OF_ARRAY_HEADERS);
    STORE(object, FIELD(js_object, element_count), count, OF_ARRAY_HEADERS);
}

/* `items` has the terms of all its slots. */
static js_term new_scope(js_translator *t, const js_term *items, uint32_t count)
{
    weft_builder *b = t->b;
    weft_value cell = allocate_values(t, count);
    for (uint32_t i = 0; i < count; i++)
        STORE(cell, js_item_offset(i), items[i].boxed, i ? js_class_of_variable(i) : OF_THE_HEAP);
    js_term scope = js_boxed_term(BINARY(ADD, cell, I64(JS_TAG_BITS(JS_TAG_INTERNAL))));
    return made_term(t, scope, (js_made_cell){.outer = items[0]});
}

bool js_build_scope(js_translator *t, js_instruction *at)
{
    uint32_t count = OPERAND_AT(2);
    if (count > MAX_INLINE_SCOPE)
        return false;
    js_term items[MAX_INLINE_SCOPE] = {READ(1)};
    for (uint32_t i = 1; i < count; i++)
        items[i] = js_boxed_term(
            weft_i64(t->b, (int64_t)(i <= OPERAND_AT(3) ? JS_HOLE : JS_UNDEFINED).bits));
    WRITE(0, new_scope(t, items, count));
    return true;
}

/* The interpreter has left the scope's size as the feedback. */
bool js_build_copy_scope(js_translator *t, js_instruction *at)
{
    uint32_t count = js_feedback(at);
    if (count == 0 || count > MAX_INLINE_SCOPE)
        return false;
    js_term items[MAX_INLINE_SCOPE];
    for (uint32_t i = 0; i < count; i++)
        items[i] = js_load_variable(t, READ(1), i);
    js_term copy = new_scope(t, items, count);
    for (uint32_t i = 1; i < count; i++)
        js_learn(t, (js_fact){JS_FACT_VARIABLE, copy, .key = i, items[i]});
    WRITE(0, copy);
    return true;
}

bool js_build_closure(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_code *code = js_as_cell(*js_constant_operand(at, 1));
    if (code->closure_count < 2)
        return false;
    weft_value closure = allocate_object(t, js_closure_shape(t->vm, code), js_closure_flags(code),
                                         sizeof(js_closure), 0);
    STORE(closure, FIELD(js_closure, code), ADDRESS(code), OF_THE_HEAP);
    STORE(closure, FIELD(js_closure, scope), READ(2).boxed, OF_THE_HEAP);
    WRITE(0, made_object(t, closure, js_closure_shape(t->vm, code),
                         (js_made_cell){.code = code, .outer = READ(2)}));
    return true;
}

js_term js_new_literal(js_translator *t, const js_shape *shape, const js_term *slots,
                       uint32_t capacity)
{
    weft_builder *b = t->b;
    weft_value object = allocate_object(t, shape, 0, sizeof(js_object), capacity);
    js_term literal = made_object(t, object, shape, (js_made_cell){.capacity = capacity});
    for (uint32_t i = 0; i < js_shape_size(shape); i++) {
        js_key key = js_shape_property(shape, i)->key;
        STORE(BINARY(ADD, object, I64(sizeof(js_object))), (int32_t)(i * sizeof(js_value)),
              slots[i].boxed, js_class_of_key(key));
        if (i < MAX_LEARNED_PROPERTIES)
            js_learn(t, (js_fact){JS_FACT_PROPERTY, literal, .key = key.bits, slots[i]});
    }
    return literal;
}

const js_term *js_read_run(js_translator *t, const js_instruction *at)
{
    js_term *terms = arena_array(&t->memory, js_term, OPERAND_AT(2));
    for (uint32_t i = 0; i < OPERAND_AT(2); i++)
        terms[i] = js_read(t, OPERAND_AT(1) + i);
    return terms;
}

bool js_build_literal(js_translator *t, js_instruction *at)
{
    WRITE(0, js_new_literal(t, js_as_cell(*js_constant_operand(at, 3)), js_read_run(t, at),
                            js_literal_capacity(OPERAND_AT(2))));
    return true;
}

js_term js_build_result(js_translator *t, js_term value)
{
    weft_builder *b = t->b;
    const js_shape *shape = t->vm->shapes[JS_SHAPE_ITERATOR_RESULT];
    weft_value slots[] = {value.boxed, I64(JS_FALSE.bits)};
    weft_value object = allocate_object(t, shape, 0, sizeof(js_object), COUNT_OF(slots));
    for (uint32_t i = 0; i < COUNT_OF(slots); i++)
        STORE(BINARY(ADD, object, I64(sizeof(js_object))), (int32_t)(i * sizeof(js_value)),
              slots[i], js_class_of_key(js_shape_property(shape, i)->key));
    return js_term_as(t, AS_OBJECT, object);
}

js_term js_new_array(js_translator *t, const js_term *elements, uint32_t count)
{
    weft_builder *b = t->b;
    weft_value cell = allocate_elements(t, elements, count);
    weft_value array = allocate_object(t, t->vm->shapes[JS_SHAPE_ARRAY], 0, sizeof(js_object), 0);
    if (count) {
        give_elements(t, array, cell, I32(count));
        STORE(array, FIELD(js_object, array_length), I32(count), OF_ARRAY_HEADERS);
        elements = arena_copy(&t->memory, elements, count * sizeof *elements);
    }
    return made_object(t, array, t->vm->shapes[JS_SHAPE_ARRAY],
                       (js_made_cell){.elements = elements, .element_count = count});
}

bool js_build_array(js_translator *t, js_instruction *at)
{
    WRITE(0, js_new_array(t, js_read_run(t, at), OPERAND_AT(2)));
    return true;
}

bool js_know_arguments(js_translator *t, const js_instruction *at)
{
    weft_builder *b = t->b;
    js_activation *f = t->now;
    uint32_t counts = js_feedback(at);
    if (f->caller || f->arguments)
        return true;
    if (!is_power_of_two(counts) || counts == JS_SAW_MANY_ARGUMENTS || !js_may_guess(at) ||
        t->effects)
        return false;
    f->argument_count = lowest_bit(counts);
    js_check(t, BINARY(EQ, LOAD(WEFT_I32, t->frame, FIELD(js_frame, argument_count), OF_FRAMES),
                       I32(f->argument_count)));
    js_term *arguments = arena_array(&t->memory, js_term, f->argument_count + 1);
    for (uint32_t i = 0; i < f->argument_count; i++)
        arguments[i] = js_boxed_term(
            LOAD(WEFT_I64, t->frame, js_register_offset(t, JS_REGISTER_ARGUMENTS + i), OF_FRAMES));
    f->arguments = arguments;
    t->state = NO_STATE; /* the collector may not keep what the frame still holds */
    return true;
}

static js_values *copy_arguments(js_vm *vm, const js_frame *frame)
{
    return js_as_cell(js_record_new(vm, frame->arguments, frame->argument_count));
}

bool js_build_arguments(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_activation *f = t->now;
    bool are_known = js_know_arguments(t, at);
    bool is_strict = js_has_strict_arguments(f->code);
    const js_shape *shape =
        t->vm->shapes[is_strict ? JS_SHAPE_STRICT_ARGUMENTS : JS_SHAPE_SLOPPY_ARGUMENTS];
    weft_value cell = are_known ? allocate_elements(t, f->arguments, f->argument_count)
                                : QUIET_RUNTIME(copy_arguments, t->frame);
    js_term length =
        are_known
            ? js_constant_term(t, js_integer(f->argument_count))
            : js_term_as(t, AS_INT32,
                         LOAD(WEFT_I32, t->frame, FIELD(js_frame, argument_count), OF_FRAMES));
    if (!are_known) /* the collector may not keep what the frame still holds */
        t->state = NO_STATE;
    weft_value object =
        allocate_object(t, shape, 0, sizeof(js_arguments_object), js_shape_size(shape));
    if (cell.id)
        give_elements(t, object, cell, length.unboxed);
    weft_value slots[] = {length.boxed,
                          is_strict ? I64(t->vm->thrower_accessors.bits) : f->callee.boxed,
                          ADDRESS(t->vm->intrinsics[JS_ARRAY_VALUES])};
    for (uint32_t i = 0; i < COUNT_OF(slots); i++)
        STORE(BINARY(ADD, object, I64(sizeof(js_arguments_object))),
              (int32_t)(i * sizeof(js_value)), slots[i],
              js_class_of_key(js_shape_property(shape, i)->key));
    js_term made =
        made_object(t, object, shape,
                    (js_made_cell){.elements = f->arguments, .element_count = f->argument_count});
    if (are_known)
        js_learn(t, (js_fact){JS_FACT_ELEMENTS, .subject = made});
    js_learn(t, (js_fact){JS_FACT_PROPERTY, made, .key = t->vm->names.length.bits, length});
    WRITE(0, made);
    return true;
}

js_term js_new_this(js_translator *t, js_term callee, js_term new_target, js_cache *cache)
{
    weft_builder *b = t->b;
    const js_closure *closure = js_as_cell(callee.constant);
    if (js_kind_of(&closure->object) != JS_KIND_CLOSURE)
        return js_constant_term(t, JS_UNDEFINED);
    if (closure->code->kind == JS_CODE_DERIVED_CONSTRUCTOR)
        return js_constant_term(t, JS_HOLE);
    js_closure *target = (js_closure *)js_known_object(new_target);
    if (!target || js_kind_of(&target->object) != JS_KIND_CLOSURE || !target->instance_shape)
        return NO_TERM;
    js_term prototype = cache ? js_get_cached_data(t, cache, new_target)
                              : js_get_of_known(t, &target->object, t->vm->names.prototype);
    if (!prototype.boxed.id)
        return NO_TERM;
    const js_shape *shape = target->instance_shape;
    js_check(t, BINARY(EQ, js_address_of(prototype), ADDRESS(shape->prototype)));
    uint32_t capacity = js_instance_capacity(closure->code, target);
    return made_object(t, allocate_object(t, shape, 0, sizeof(js_object), capacity), shape,
                       (js_made_cell){.capacity = capacity});
}

/* The `construct` that follows knows which function is called. */
bool js_build_this(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_term callee = READ(1);
    js_call_profile seen = js_read_call_profile(js_next_instruction(at));
    bool is_single = seen.count == 1 && seen.is_complete && seen.targets[0].function;
    js_value guess = callee.constant.bits || !is_single ? callee.constant
                                                        : js_object_value(seen.targets[0].function);
    if (!js_may_guess(at) || !guess.bits || !js_is_constructor(guess))
        return false;
    if (!callee.constant.bits) {
        callee = js_constant_term(t, guess);
        js_check(t, BINARY(EQ, READ(1).boxed, callee.boxed));
        WRITE(1, callee);
    }
    js_term made = js_new_this(t, callee, READ(2), js_cache_operand(at, 3));
    if (made.boxed.id)
        WRITE(0, made);
    return made.boxed.id;
}
