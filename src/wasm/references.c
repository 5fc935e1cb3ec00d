/* References and objects, as the embedder sees them. A weft_wasm_ref * is the word of objects.h. */
#include "base/error.h"
#include "wasm/instance.h"

static weft_wasm_ref *ref_of(uint64_t reference)
{
    return (weft_wasm_ref *)(uintptr_t)reference;
}

weft_wasm_ref_kind weft_wasm_ref_kind_of(const weft_wasm_store *store, const weft_wasm_ref *ref)
{
    uint64_t reference = (uintptr_t)ref;
    if (!is_object(reference))
        return !reference            ? WEFT_WASM_REF_NULL
               : reference & I31_BIT ? WEFT_WASM_REF_I31
                                     : WEFT_WASM_REF_HOST;
    if (!wasm_is_known(&store->loans, reference))
        return WEFT_WASM_REF_EXPIRED;
    switch (type_of_object(object_of(reference))->kind) {
    case HEAP_STRUCT:
        return WEFT_WASM_REF_STRUCT;
    case HEAP_ARRAY:
        return WEFT_WASM_REF_ARRAY;
    case HEAP_EXN:
        return WEFT_WASM_REF_EXCEPTION;
    default:
        return WEFT_WASM_REF_HOST;
    }
}

weft_error *weft_wasm_hold(weft_wasm_store *store, weft_wasm_ref *ref)
{
    weft_error *error = wasm_check_reference_of_host(store, (uintptr_t)ref);
    if (!error && is_object((uintptr_t)ref))
        wasm_hold(&store->loans, (uintptr_t)ref);
    return error;
}

weft_error *weft_wasm_release(weft_wasm_store *store, weft_wasm_ref *ref)
{
    weft_error *error = wasm_check_reference_of_host(store, (uintptr_t)ref);
    if (!error && is_object((uintptr_t)ref) && !wasm_release(&store->loans, (uintptr_t)ref))
        return weft_error_new(WEFT_INVALID, "the reference is not held");
    return error;
}

/* ---- Conversions ---- */

weft_wasm_ref *weft_wasm_i31(int32_t value)
{
    return ref_of(i31_reference(value));
}

int32_t weft_wasm_i31_value(const weft_wasm_ref *ref)
{
    return (int32_t)(uintptr_t)ref >> 1;
}

weft_error *weft_wasm_internalize(weft_wasm_store *store, void *externref, weft_wasm_ref **anyref)
{
    uint64_t reference = 0;
    weft_error *error = wasm_reference_of_word(store, (uintptr_t)externref, &reference);
    if (!error && is_object(reference) && !wasm_lend(&store->loans, reference))
        error = error_out_of_memory();
    *anyref = error ? NULL : ref_of(reference);
    return error;
}

weft_error *weft_wasm_externalize(weft_wasm_store *store, weft_wasm_ref *anyref, void **externref)
{
    weft_datum datum;
    weft_error *error =
        wasm_admit_value(store, (exact_type){.type = HEAP_ANY},
                         &(weft_wasm_value){WEFT_WASM_ANYREF, .anyref = anyref}, &datum);
    *externref = error ? NULL : (void *)(uintptr_t)wasm_host_word_of((uintptr_t)anyref);
    return error;
}

/* ---- Fields and elements ---- */

/* NULL unless it is a struct, an array or an exception that the host may use. */
static wasm_object *object_with_fields(const weft_wasm_store *store, const weft_wasm_ref *ref)
{
    weft_wasm_ref_kind kind = weft_wasm_ref_kind_of(store, ref);
    bool has_fields = kind == WEFT_WASM_REF_STRUCT || kind == WEFT_WASM_REF_ARRAY ||
                      kind == WEFT_WASM_REF_EXCEPTION;
    return has_fields ? object_of((uintptr_t)ref) : NULL;
}

uint32_t weft_wasm_ref_length(const weft_wasm_store *store, const weft_wasm_ref *ref)
{
    const wasm_object *object = object_with_fields(store, ref);
    return object ? object_length(object) : 0;
}

static weft_error *check_index(const weft_wasm_store *store, const weft_wasm_ref *ref,
                               uint32_t index)
{
    uint32_t length = weft_wasm_ref_length(store, ref);
    if (index < length)
        return NULL;
    weft_error *error = wasm_check_reference_of_host(store, (uintptr_t)ref);
    return error ? error
                 : weft_error_new(WEFT_INVALID, "index %u is out of bounds: the length is %u",
                                  index, length);
}

weft_error *weft_wasm_ref_get(weft_wasm_store *store, const weft_wasm_ref *ref, uint32_t index,
                              weft_wasm_value *value)
{
    weft_error *error = check_index(store, ref, index);
    if (error)
        return error;
    const wasm_object *object = object_of((uintptr_t)ref);
    weft_datum datum = wasm_read_field(object, index);
    *value = value_of_datum(wasm_top_type(wasm_field_of(object, index).type), &datum);
    return lend_value(store, value);
}

static weft_error *set_field(weft_wasm_store *store, wasm_object *object, uint32_t index,
                             const weft_wasm_value *value)
{
    weft_datum datum;
    weft_error *error = wasm_admit_value(store, wasm_field_of(object, index), value, &datum);
    if (!error)
        wasm_write_field(store, object, index, datum);
    return error;
}

weft_error *weft_wasm_ref_set(weft_wasm_store *store, weft_wasm_ref *ref, uint32_t index,
                              weft_wasm_value value)
{
    weft_error *error = check_index(store, ref, index);
    if (error)
        return error;
    wasm_object *object = object_of((uintptr_t)ref);
    if (!(wasm_field_of(object, index).type & TYPE_MUTABLE))
        return weft_error_new(WEFT_INVALID, "the field is immutable");
    return set_field(store, object, index, &value);
}

void *weft_wasm_array_span(const weft_wasm_store *store, weft_wasm_ref *array, size_t *size)
{
    *size = 0;
    if (weft_wasm_ref_kind_of(store, array) != WEFT_WASM_REF_ARRAY)
        return NULL;
    wasm_object *object = object_of((uintptr_t)array);
    value_type element = wasm_field_of(object, 0).type;
    if (is_reference_type(element))
        return NULL;
    *size = (size_t)object->length * wasm_type_size(element);
    return object + 1;
}

/* ---- Making objects ---- */

weft_error *wasm_object_new(weft_wasm_store *store, const runtime_type *type,
                            const weft_wasm_value *values, uint32_t count, weft_wasm_ref **ref)
{
    if (type->kind != HEAP_ARRAY && count != type->field_count)
        return weft_error_new(WEFT_INVALID, "the type has %u fields, not %u", type->field_count,
                              count);
    for (uint32_t i = 0; i < type->field_count && count && !values; i++) {
        if (!is_nullable(type->fields[i].type))
            return weft_error_new(WEFT_INVALID, "a field that cannot be null needs a value");
    }

    wasm_object *object = NULL;
    weft_error *error = wasm_require_heap(store);
    if (!error)
        error = wasm_allocate(store, type, count, &object);
    if (!error && !wasm_lend(&store->loans, (uintptr_t)object))
        error = error_out_of_memory();
    for (uint32_t i = 0; i < count && values && !error; i++)
        error = set_field(store, object, i, &values[i]);
    *ref = error ? NULL : ref_of((uintptr_t)object);
    return error;
}

/* NO_KEY unless the module defines a struct or an array with that index. */
static type_key key_of_object_type(weft_wasm_instance *instance, uint32_t index)
{
    const weft_wasm_module *module = instance->module;
    if (index >= module->type_numbers.count)
        return NO_KEY;
    const defined_type *type = &module->types.items[module->type_numbers.items[index]];
    return type->kind == HEAP_FUNC ? NO_KEY : instance_key(instance, type);
}

weft_error *weft_wasm_object_new(weft_wasm_instance *instance, uint32_t type_index,
                                 const weft_wasm_value *values, uint32_t count, weft_wasm_ref **ref)
{
    *ref = NULL;
    const runtime_type *type = type_of_key(key_of_object_type(instance, type_index));
    if (!type)
        return weft_error_new(WEFT_INVALID, "type %u is neither a struct nor an array", type_index);
    return wasm_object_new(instance->store, type, values, count, ref);
}

bool weft_wasm_ref_test(weft_wasm_instance *instance, uint32_t type_index, const weft_wasm_ref *ref)
{
    const wasm_object *object = object_with_fields(instance->store, ref);
    return object && wasm_key_matches((uintptr_t)type_of_object(object),
                                      key_of_object_type(instance, type_index));
}
