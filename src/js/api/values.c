/* Values between C and JavaScript, and their properties. */

#include "js/api/api.h"
#include "js/builtins/symbol.h"
#include "js/builtins/typed_array.h"
#include "js/objects/property.h"

weft_js_type weft_js_type_of(weft_js_value value)
{
    js_value inner = js_import(value);
    switch (js_tag_of(inner)) {
    case JS_TAG_OBJECT:
        return js_is_callable(inner)               ? WEFT_JS_FUNCTION
               : js_has_kind(inner, JS_KIND_ARRAY) ? WEFT_JS_ARRAY
                                                   : WEFT_JS_OBJECT;
    case JS_TAG_STRING:
        return WEFT_JS_STRING;
    case JS_TAG_SYMBOL:
        return WEFT_JS_SYMBOL;
    case JS_TAG_BIGINT:
        return WEFT_JS_BIGINT;
    case JS_TAG_BOOLEAN:
        return WEFT_JS_BOOLEAN;
    case JS_TAG_SPECIAL:
        return js_is_null(inner) ? WEFT_JS_NULL : WEFT_JS_UNDEFINED;
    default:
        return WEFT_JS_NUMBER;
    }
}

/* ---- Making them ---- */

weft_js_value weft_js_undefined(void)
{
    return js_export(JS_UNDEFINED);
}

weft_js_value weft_js_null(void)
{
    return js_export(JS_NULL);
}

weft_js_value weft_js_boolean(bool truth)
{
    return js_export(js_boolean(truth));
}

/* Here and below, being volatile keeps the arithmetic between the two changes of mode. */
weft_js_value weft_js_number(volatile double number)
{
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    volatile uint64_t bits = js_number(js_as_double(js_untrusted_double(number))).bits;
    weft_set_float_mode(former);
    return js_export((js_value){bits});
}

weft_js_value weft_js_global(const weft_js *js)
{
    return js_export(js_object_value(js->vm->intrinsics[JS_GLOBAL_OBJECT]));
}

static js_value make_string(js_vm *vm, js_request *request)
{
    return js_string_value(js_string_from_utf8(vm, request->text, request->size));
}

weft_error *weft_js_string(weft_js *js, const char *text, size_t size, weft_js_value *result)
{
    return js_serve(make_string, &(js_request){js, .text = text, .size = size}, result);
}

static js_value make_object(js_vm *vm, js_request *request)
{
    (void)request;
    return js_object_value(js_object_new(vm));
}

weft_error *weft_js_object(weft_js *js, weft_js_value *result)
{
    return js_serve(make_object, &(js_request){.js = js}, result);
}

static js_value make_array(js_vm *vm, js_request *request)
{
    js_object *array = js_array_new(vm);
    for (size_t i = 0; i < request->size; i++)
        js_array_push(vm, array, js_import(request->values[i]));
    return js_object_value(array);
}

weft_error *weft_js_array(weft_js *js, const weft_js_value *elements, uint32_t count,
                          weft_js_value *result)
{
    return js_serve(make_array, &(js_request){js, .values = elements, .size = count}, result);
}

static js_value make_bytes(js_vm *vm, js_request *request)
{
    js_typed_array *array = js_allocate_typed_array(vm, JS_KIND_UINT8_ARRAY, request->size);
    if (request->size)
        memcpy(js_typed_bytes(array), request->text, request->size);
    return js_object_value(&array->object);
}

weft_error *weft_js_bytes(weft_js *js, const uint8_t *bytes, size_t size, weft_js_value *result)
{
    return js_serve(make_bytes, &(js_request){js, .text = (const char *)bytes, .size = size},
                    result);
}

/* ---- Reading them ---- */

bool weft_js_to_boolean(volatile weft_js_value value)
{
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    volatile bool truth = js_to_boolean(js_import(value));
    weft_set_float_mode(former);
    return truth;
}

static js_value convert_to_number(js_vm *vm, js_request *request)
{
    return js_double(js_to_number(vm, js_import(request->value)));
}

weft_error *weft_js_to_number(weft_js *js, weft_js_value value, double *number)
{
    weft_error *error = NULL;
    if (!js_is_number(js_import(value)))
        error = js_serve(convert_to_number, &(js_request){js, .value = value}, &value);
    *number = error ? 0 : js_as_number(js_import(value));
    return error;
}

js_string *js_display(js_vm *vm, js_value value)
{
    return js_is_symbol(value) ? js_symbol_to_string(vm, js_as_symbol(value))
                               : js_to_string(vm, value);
}

static js_value convert_to_text(js_vm *vm, js_request *request)
{
    request->text =
        js_string_to_utf8(vm, js_display(vm, js_import(request->value)), &request->size);
    js_hold(vm, js_internal_value(request->text - sizeof(js_cell)));
    return JS_UNDEFINED;
}

weft_error *weft_js_to_text(weft_js *js, weft_js_value value, const char **text, size_t *size)
{
    js_request request = {js, .value = value};
    weft_error *error = js_serve(convert_to_text, &request, NULL);
    *text = error ? "" : request.text;
    if (size)
        *size = error ? 0 : request.size;
    return error;
}

uint8_t *weft_js_bytes_of(weft_js_value value, size_t *size)
{
    js_array_buffer *buffer = js_as_buffer(js_import(value));
    const js_typed_array *array = js_as_typed_array(js_import(value));
    *size = 0;
    if (!buffer && !array)
        return NULL;
    js_view view = array ? array->view : (js_view){buffer, 0, NO_INDEX};
    view.buffer->is_lent = true;
    *size = array ? (size_t)js_typed_length(array) * js_element_size(js_kind_of(&array->object))
                  : buffer->size;
    return js_view_bytes(&view);
}

/* ---- Properties ---- */

static js_key key_of(js_vm *vm, const js_request *request)
{
    return request->name ? js_key_from_text(vm, request->name)
                         : js_to_key(vm, js_import(request->key));
}

static js_value get(js_vm *vm, js_request *request)
{
    return js_get_of_value(vm, js_import(request->subject), key_of(vm, request));
}

static js_value set(js_vm *vm, js_request *request)
{
    js_set_of_value(vm, js_import(request->subject), key_of(vm, request), js_import(request->value),
                    JS_OR_THROW);
    return JS_UNDEFINED;
}

weft_error *weft_js_get(weft_js *js, weft_js_value object, const char *name, weft_js_value *result)
{
    return js_serve(get, &(js_request){js, object, .name = name}, result);
}

weft_error *weft_js_set(weft_js *js, weft_js_value object, const char *name, weft_js_value value)
{
    return js_serve(set, &(js_request){js, object, .name = name, .value = value}, NULL);
}

weft_error *weft_js_get_element(weft_js *js, weft_js_value object, weft_js_value key,
                                weft_js_value *result)
{
    return js_serve(get, &(js_request){js, object, .key = key}, result);
}

weft_error *weft_js_set_element(weft_js *js, weft_js_value object, weft_js_value key,
                                weft_js_value value)
{
    return js_serve(set, &(js_request){js, object, .key = key, .value = value}, NULL);
}
