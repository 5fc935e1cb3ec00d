/* Scopes, closures, objects and arrays, cut inline from the heap's runs of zeroed cells. */

#include "js/jit/translator.h"
#include "js/objects/property.h"

/* `size` is a multiple of 8, from 16 to WEFT_MAX_INLINE_SIZE. */
static weft_value allocate(js_translator *t, js_cell header, size_t size, uint32_t length_class)
{
    weft_builder *b = t->b;
    if (size > WEFT_MAX_INLINE_SIZE) {
        weft_value large = QUIET_RUNTIME(js_allocate_cell, I64(header.kind), I64(size));
        STORE(large, FIELD(js_cell, length), I32(header.length), length_class);
        return large;
    }
    int32_t run = (int32_t)(size / 8 * sizeof(weft_heap_run));
    weft_value heap = ADDRESS(t->vm->heap);
    weft_value cell = LOAD(WEFT_I64, heap, run + FIELD(weft_heap_run, next), OF_THE_HEAP);
    weft_value end = LOAD(WEFT_I64, heap, run + FIELD(weft_heap_run, end), OF_THE_HEAP);
    weft_block taken = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    weft_block empty = js_split(t, BINARY(NE, cell, end), true);
    STORE(heap, run + FIELD(weft_heap_run, next), BINARY(ADD, cell, I64(size)), OF_THE_HEAP);
    weft_jump(b, taken, &cell);
    weft_begin(b, empty);
    weft_jump(b, taken, VALUES(QUIET_RUNTIME(js_allocate_cell, I64(header.kind), I64(size))));
    weft_begin(b, taken);

    cell = weft_block_parameter(b, taken, 0);
    weft_store(b, WEFT_OP_STORE8, cell, 0, I32(header.kind), OF_THE_HEAP);
    weft_store(b, WEFT_OP_STORE16, cell, FIELD(js_cell, flags), I32(header.flags), OF_THE_HEAP);
    if (header.length)
        STORE(cell, FIELD(js_cell, length), I32(header.length), length_class);
    return cell;
}

void js_store_term(js_translator *t, weft_value address, int32_t offset, js_term value,
                   uint32_t access)
{
    weft_builder *b = t->b;
    STORE(address, offset, value.boxed, access);
    weft_value card =
        BINARY(SHR_U, UNARY(WRAP, BINARY(ADD, address, I64(offset))), I32(WEFT_CARD_SHIFT));
    weft_store(b, WEFT_OP_STORE8, BINARY(ADD, ADDRESS(t->vm->heap), UNARY(EXTEND_U, card)),
               WEFT_CARDS_OFFSET, I32(1), OF_THE_HEAP);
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

static void give_elements(js_translator *t, weft_value object, weft_value cell,
                          const js_term *elements, uint32_t count)
{
    weft_builder *b = t->b;
    for (uint32_t i = 0; i < count; i++)
        STORE(cell, js_item_offset(i), elements[i].boxed, OF_ELEMENTS);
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
    weft_value closure = allocate_object(t, t->vm->shapes[JS_SHAPE_CLOSURE], js_closure_flags(code),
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

bool js_build_array(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    uint32_t count = OPERAND_AT(2);
    js_term *elements = arena_array(&t->memory, js_term, count);
    for (uint32_t i = 0; i < count; i++)
        elements[i] = js_read(t, OPERAND_AT(1) + i);
    weft_value cell = count ? allocate_values(t, count) : NO_VALUE;
    weft_value array = allocate_object(t, t->vm->shapes[JS_SHAPE_ARRAY], 0, sizeof(js_object), 0);
    if (count) {
        give_elements(t, array, cell, elements, count);
        STORE(array, FIELD(js_object, array_length), I32(count), OF_ARRAY_HEADERS);
    }
    WRITE(0, js_term_as(t, AS_OBJECT, array));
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
    weft_value cell = f->argument_count ? allocate_values(t, f->argument_count) : NO_VALUE;
    weft_value object =
        allocate_object(t, shape, 0, sizeof(js_arguments_object), js_shape_size(shape));
    if (f->argument_count)
        give_elements(t, object, cell, f->arguments, f->argument_count);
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
