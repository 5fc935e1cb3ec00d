/* What each kind of cell refers to. */

#include "js/objects/code.h"
#include "js/objects/property.h"

static void trace_payload(js_vm *vm, js_object *object)
{
    js_kind kind = js_kind_of(object);
    if (kind == JS_KIND_CLOSURE) {
        const js_closure *closure = (js_closure *)object;
        js_mark_cell(vm, closure->code);
        js_mark_value(vm, closure->scope);
        js_mark_cell(vm, closure->home);
        js_mark_cell(vm, closure->instance_shape);
    } else if (kind == JS_KIND_NATIVE) {
        js_mark_cell(vm, ((js_native *)object)->name);
        js_mark_value(vm, ((js_native *)object)->data);
    } else if (kind == JS_KIND_BOUND) {
        const js_bound *bound = (js_bound *)object;
        js_mark_cell(vm, bound->target);
        js_mark_value(vm, bound->this_value);
        js_mark_allocation(vm, bound->values);
    } else if (kind == JS_KIND_ARGUMENTS) {
        js_mark_value(vm, ((js_arguments_object *)object)->scope);
        js_mark_allocation(vm, ((js_arguments_object *)object)->mapping);
    } else if (kind == JS_KIND_INSTANCE || js_is_exotic(object)) {
        const js_class *class = ((js_instance *)object)->class;
        if (class->mark)
            class->mark(vm, object);
    } else if (kind == JS_KIND_ARRAY_BUFFER) {
        js_mark_allocation(vm, ((js_array_buffer *)object)->bytes);
        js_mark_allocation(vm, ((js_array_buffer *)object)->former_bytes.items);
    } else if (js_kind_is_typed_array(kind)) {
        js_mark_cell(vm, ((js_typed_array *)object)->view.buffer);
    } else if (kind >= JS_KIND_BOOLEAN_WRAPPER && kind <= JS_KIND_SYMBOL_WRAPPER) {
        js_mark_value(vm, ((js_wrapper *)object)->primitive);
    }
}

static void trace_object(weft_tracer *t, void *cell, void *data)
{
    js_object *object = cell;
    weft_trace_object(t, object->shape);
    if (object->cell.flags & JS_OBJECT_OUTER_SLOTS)
        weft_trace_later(t, js_values_of(object->slots));
    else if (object->cell.length)
        weft_trace_words(t, &object->slots->bits, js_shape_size(object->shape));
    if (object->cell.flags & JS_OBJECT_SHIFTED)
        weft_trace_later(t, js_values_of(object->elements - js_as_int32(object->elements[-1])));
    else if (object->elements)
        weft_trace_later(t, js_values_of(object->elements));
    if (js_kind_of(object) > JS_KIND_ARRAY)
        trace_payload(js_begin_marking(data, t), object);
}

static void trace_string(weft_tracer *t, void *cell, void *data)
{
    (void)data;
    const js_string *string = cell;
    if (string->left)
        weft_trace_later(t, string->left);
    if (!string->narrow && string->right)
        weft_trace_later(t, string->right);
}

static void trace_shape(weft_tracer *t, void *cell, void *data)
{
    const js_shape *shape = cell;
    weft_trace_object(t, shape->prototype);
    weft_trace_object(t, shape->parent);
    weft_trace_object(t, shape->table);
    js_mark_allocation(js_begin_marking(data, t), shape->for_in_keys);
}

static void trace_table(weft_tracer *t, void *cell, void *data)
{
    (void)data;
    const js_table *table = cell;
    for (uint32_t i = 0; i < table->count; i++)
        weft_trace_words(t, &table->properties[i].key.bits, 1);
}

static void trace_entry(weft_tracer *t, const js_cache_entry *entry)
{
    weft_trace_object(t, entry->shape);
    weft_trace_object(t, entry->holder);
}

bool js_is_held_weakly(const js_vm *vm, const js_cell *cell)
{
    if (cell->kind != JS_KIND_SHAPE)
        return cell->kind >= JS_KIND_OBJECT || cell->kind == JS_KIND_VALUES;
    const js_shape *shape = (const js_shape *)cell;
    return js_shape_is_unique(shape) || (shape->object_kind == JS_KIND_OBJECT && shape->prototype &&
                                         shape->prototype != vm->intrinsics[JS_OBJECT_PROTOTYPE]);
}

void js_trace_if_reusable(const js_vm *vm, const js_cell *cell)
{
    const js_shape *shape = (const js_shape *)cell;
    if (cell->kind == JS_KIND_SHAPE && !js_shape_is_unique(shape))
        weft_trace_while(vm->tracer, shape->prototype, shape);
}

static void trace_site_entry(const js_vm *vm, js_cache_entry *entry, bool is_major)
{
    if (entry->shape && is_major && js_is_held_weakly(vm, &entry->shape->cell)) {
        js_trace_if_reusable(vm, &entry->shape->cell);
        weft_trace_ephemeron(vm->tracer, (uint64_t *)&entry->shape, (uint64_t *)&entry->holder);
    } else if (entry->shape) {
        trace_entry(vm->tracer, entry);
    }
}

/* The profile must not keep alive what the script has let go of: a function that a call has last
 * called, which is the only kind of constant that is callable, or the shape of a class. They do
 * outlast minor collections, so that the profile has time to tell. */
static void trace_body(weft_tracer *t, void *cell, void *data)
{
    const js_body *body = (const js_body *)((js_cell *)cell + 1);
    bool is_major = weft_tracer_is_major(t);
    for (uint32_t i = 0; i < body->constant_count; i++) {
        if (is_major && js_is_callable(body->constants[i]))
            weft_trace_weak(t, &body->constants[i].bits);
        else
            weft_trace_words(t, &body->constants[i].bits, 1);
    }
    js_vm *vm = js_begin_marking(data, t);
    for (js_cache *cache = body->caches; cache < body->caches + body->cache_count; cache++) {
        weft_trace_words(t, &cache->key.bits, 1);
        trace_site_entry(vm, &cache->entry, is_major);
        js_mark_allocation(vm, cache->older);
        for (uint32_t i = 0; cache->older && i < JS_OLDER_ENTRIES; i++)
            trace_site_entry(vm, &cache->older[i], is_major);
    }
}

static void trace_code(weft_tracer *t, void *cell, void *data)
{
    js_vm *vm = js_begin_marking(data, t);
    const js_code *code = cell;
    js_mark_cell(vm, code->script);
    js_mark_cell(vm, code->name);
    js_mark_cell(vm, code->outer);
    js_mark_allocation(vm, code->free_names);
    if (code->instructions)
        js_mark_allocation(vm, js_body_of(code));
    if (code->units)
        vm->hooks.trace_units(vm, code);
}

static void trace_script(weft_tracer *t, void *cell, void *data)
{
    js_vm *vm = js_begin_marking(data, t);
    const js_script *script = cell;
    js_mark_cell(vm, script->name);
    js_mark_cell(vm, script->source);
    js_mark_allocation(vm, script->line_starts);
    js_mark_allocation(vm, script->functions);
}

static void trace_layout(weft_tracer *t, void *cell, void *data)
{
    (void)data;
    const js_layout *layout = cell;
    weft_trace_object(t, layout->parent);
    for (uint32_t i = 0; i < layout->cell.length; i++)
        weft_trace_words(t, &layout->entries[i].name.bits, 1);
}

#define ITEMS(kind)                                                  \
    {                                                                \
        .items = (kind), .items_offset = offsetof(js_values, items), \
        .count_offset = offsetof(js_cell, length)                    \
    }

static const uint32_t symbol_fields[] = {offsetof(js_symbol, description),
                                         offsetof(js_symbol, registry_key)};

/* A kind that is not listed refers to nothing. */
static const weft_object_layout layouts[JS_KIND_OBJECT + 1] = {
    [JS_KIND_VALUES] = ITEMS(WEFT_STRONG_ITEMS),
    [JS_KIND_WEAK_VALUES] = ITEMS(WEFT_WEAK_ITEMS),
    [JS_KIND_EPHEMERONS] = ITEMS(WEFT_EPHEMERON_ITEMS),
    [JS_KIND_STRING] = {.trace = trace_string},
    [JS_KIND_SYMBOL] = {symbol_fields, .field_count = COUNT_OF(symbol_fields)},
    [JS_KIND_SHAPE] = {.trace = trace_shape},
    [JS_KIND_TABLE] = {.trace = trace_table},
    [JS_KIND_CODE] = {.trace = trace_code},
    [JS_KIND_BODY] = {.trace = trace_body},
    [JS_KIND_SCRIPT] = {.trace = trace_script},
    [JS_KIND_LAYOUT] = {.trace = trace_layout},
    [JS_KIND_OBJECT] = {.trace = trace_object},
};

weft_error *js_declare_layouts(weft_heap *heap)
{
    weft_error *error = NULL;
    for (uint32_t kind = JS_KIND_FREE + 1; kind < JS_KIND_COUNT && !error; kind++)
        error = weft_heap_declare(heap, kind, &layouts[MIN(kind, JS_KIND_OBJECT)]);
    return error;
}
