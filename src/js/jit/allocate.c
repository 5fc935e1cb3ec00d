/* Scopes, closures, objects and arrays, and the stores into them.
 *
 * A new cell is filled in before the next is allocated, so those stores need no barrier. */

#include "base/error.h"
#include "js/jit/tier.h"
#include "js/jit/translator.h"
#include "js/objects/property.h"

static bool note_place(weft_function *function, void *unit, uint32_t position, uint32_t run,
                       void *vm)
{
    (void)function;
    (void)run;
    js_script *script = ((const js_unit *)unit)->code->script;
    if (script->cell.flags & JS_SCRIPT_FROM_EMBEDDER)
        ((js_vm *)vm)->throw_place = (js_place){script, position};
    return false;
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

/* An allocation may collect, and the collector finds the frames from vm->frame. Those of inlined
 * functions hold nothing, unless they keep arguments for later. */
static void publish_frame(js_translator *t)
{
    weft_builder *b = t->b;
    const js_activation *f = t->now;
    while (f->caller && !f->facts.all_arguments_end)
        f = f->caller;
    if (f->caller)
        js_publish_frames(t);
    else
        STORE(weft_context(b), FIELD(js_vm, frame), t->frame, OF_FRAMES);
}

/* The length is stored apart, so that weft knows it when it is loaded. */
static weft_value allocate(js_translator *t, js_cell header, size_t size, uint32_t length_class)
{
    weft_builder *b = t->b;
    publish_frame(t);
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
    STORE(address, offset, js_apply(t, NEED_BOX, value), access);
    if (!value.constant.bits || js_tag_of(value.constant) <= JS_TAG_INTERNAL)
        weft_write_barrier(b, ADDRESS(t->vm->heap), address, offset,
                           js_apply(t, POSSIBLE_CELL, value));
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

static js_term fresh_term(js_translator *t, weft_value object, js_fresh_object known)
{
    js_term term = js_term_as(t, AS_OBJECT, object);
    known.effects = t->effects;
    term.fresh = arena_copy(&t->memory, &known, sizeof known);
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

static void give_elements(js_translator *t, weft_value object, weft_value cell, uint32_t count)
{
    weft_builder *b = t->b;
    STORE(object, FIELD(js_object, elements), BINARY(ADD, cell, I64(js_item_offset(0))),
          OF_ARRAY_HEADERS);
    STORE(object, FIELD(js_object, element_count), I32(count), OF_ARRAY_HEADERS);
}

bool js_build_scope(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    uint32_t count = OPERAND_AT(2);
    if (js_item_offset(count) > WEFT_MAX_INLINE_SIZE)
        return false;
    weft_value scope = allocate_values(t, count);
    STORE(scope, js_item_offset(0), READ(1).boxed, OF_THE_HEAP);
    for (uint32_t i = 1; i < count; i++)
        STORE(scope, js_item_offset(i), I64((i <= OPERAND_AT(3) ? JS_HOLE : JS_UNDEFINED).bits),
              js_class_of_variable(i));
    WRITE(0, js_boxed_term(BINARY(ADD, scope, I64(JS_TAG_BITS(JS_TAG_INTERNAL)))));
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
    WRITE(0, js_term_as(t, AS_OBJECT, closure));
    return true;
}

bool js_build_literal(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_shape *shape = js_as_cell(*js_constant_operand(at, 3));
    weft_value object =
        allocate_object(t, shape, 0, sizeof(js_object), js_literal_capacity(OPERAND_AT(2)));
    weft_value slots = BINARY(ADD, object, I64(sizeof(js_object)));
    for (uint32_t i = 0; i < OPERAND_AT(2); i++)
        STORE(slots, (int32_t)(i * sizeof(js_value)), js_read(t, OPERAND_AT(1) + i).boxed,
              js_class_of_key(js_shape_property(shape, i)->key));
    WRITE(0, js_term_as(t, AS_OBJECT, object));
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
        give_elements(t, array, cell, count);
        STORE(array, FIELD(js_object, array_length), I32(count), OF_ARRAY_HEADERS);
    }
    return js_term_as(t, AS_OBJECT, array);
}

bool js_build_array(js_translator *t, js_instruction *at)
{
    uint32_t count = OPERAND_AT(2);
    js_term *elements = arena_array(&t->memory, js_term, count);
    for (uint32_t i = 0; i < count; i++)
        elements[i] = js_read(t, OPERAND_AT(1) + i);
    WRITE(0, js_new_array(t, elements, count));
    return true;
}

/* Only an inlined function knows how many it has. */
bool js_build_arguments(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_activation *f = t->now;
    if (!f->caller)
        return false;
    bool is_strict = js_has_strict_arguments(f->code);
    const js_shape *shape =
        t->vm->shapes[is_strict ? JS_SHAPE_STRICT_ARGUMENTS : JS_SHAPE_SLOPPY_ARGUMENTS];
    weft_value cell = allocate_elements(t, f->arguments, f->argument_count);
    weft_value object =
        allocate_object(t, shape, 0, sizeof(js_arguments_object), js_shape_size(shape));
    if (f->argument_count)
        give_elements(t, object, cell, f->argument_count);
    weft_value slots[] = {I64(js_integer(f->argument_count).bits),
                          is_strict ? I64(t->vm->thrower_accessors.bits) : f->callee.boxed,
                          ADDRESS(t->vm->intrinsics[JS_ARRAY_VALUES])};
    for (uint32_t i = 0; i < COUNT_OF(slots); i++)
        STORE(BINARY(ADD, object, I64(sizeof(js_arguments_object))),
              (int32_t)(i * sizeof(js_value)), slots[i],
              js_class_of_key(js_shape_property(shape, i)->key));
    WRITE(0, fresh_term(t, object, (js_fresh_object){0, shape, f->arguments, f->argument_count}));
    return true;
}

/* The `construct` that follows knows which function is called. */
bool js_build_this(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_instruction *construct = js_next_instruction(at);
    js_value seen = *js_constant_operand(construct, 3);
    if (js_feedback(construct) & (JS_SAW_MANY_CALLEES | JS_SAW_MANY_CLOSURES) ||
        !js_may_guess(at) || !js_is_constructor(seen))
        return false;
    js_term callee = js_constant_term(t, seen);
    js_check(t, BINARY(EQ, READ(1).boxed, callee.boxed));
    const js_closure *closure = js_has_kind(seen, JS_KIND_CLOSURE) ? js_as_cell(seen) : NULL;
    if (!closure || closure->code->kind == JS_CODE_DERIVED_CONSTRUCTOR) {
        WRITE(0, js_constant_term(t, closure ? JS_HOLE : JS_UNDEFINED));
        return true;
    }
    js_term target = OPERAND_AT(2) == OPERAND_AT(1) ? callee : READ(2);
    if (!js_has_kind(target.constant.bits ? target.constant : JS_NULL, JS_KIND_CLOSURE))
        return false;
    const js_closure *made = js_as_cell(target.constant);
    js_term prototype =
        made->instance_shape ? js_get_cached_data(t, js_cache_operand(at, 3), target) : NO_TERM;
    if (!prototype.boxed.id)
        return false;
    js_check(t, BINARY(EQ, prototype.boxed, ADDRESS(made->instance_shape->prototype)));
    weft_value object = allocate_object(t, made->instance_shape, 0, sizeof(js_object),
                                        js_instance_capacity(closure->code, made->code));
    WRITE(0, fresh_term(t, object, (js_fresh_object){.shape = made->instance_shape}));
    return true;
}
