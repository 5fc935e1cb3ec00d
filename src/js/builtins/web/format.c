/* The arguments of `console.log` as one line: a first string may hold directives such as `%s`, and
 * what they leave follows it. */
#include "js/builtins/json.h"
#include "js/builtins/web/web.h"
#include "js/text/number.h"

#include <math.h>

enum { USUAL_DEPTH = 2, DETAILED_DEPTH = 4 };

/* Whether a script has given the object a text of its own. */
static bool has_own_text(js_vm *vm, js_value object)
{
    return js_has_kind(js_get_of_value(vm, object, vm->names.toString), JS_KIND_CLOSURE) ||
           js_has_kind(js_get_of_value(vm, object, vm->symbols.toPrimitive), JS_KIND_CLOSURE);
}

static js_value to_number(js_vm *vm, uint16_t directive, js_value value)
{
    if (js_is_symbol(value))
        return js_double(NAN);
    if (js_is_bigint(value) && directive != 'f')
        return value;
    if (directive == 'd')
        return js_number(js_to_number(vm, value));
    js_string *text = js_to_string(vm, value);
    return js_number(directive == 'f' ? number_from_prefix(js_span(text))
                                      : integer_from_prefix(js_span(text), 0));
}

static js_string *expand(js_vm *vm, uint16_t directive, js_value value)
{
    switch (directive) {
    case 's':
        if (js_is_string(value) || js_is_callable(value) ||
            (js_is_object(value) && has_own_text(vm, value)))
            return js_to_string(vm, value);
        return js_inspect(vm, value, 0);
    case 'j':
        return js_to_string(
            vm, js_json_stringify(vm, &(js_arguments){JS_UNDEFINED, &value, .count = 1}));
    case 'o':
    case 'O':
        return js_inspect(vm, value, directive == 'o' ? DETAILED_DEPTH : USUAL_DEPTH);
    case 'c': /* a style, for browsers */
        return js_empty_string(vm);
    default:
        return js_inspect(vm, to_number(vm, directive, value), 0);
    }
}

/* Returns how many of the values it has used, the first included. */
static uint32_t append_directed(js_vm *vm, js_builder *line, const js_value *values, uint32_t count)
{
    js_string *format = js_to_string(vm, values[0]);
    uint32_t used = 1;
    for (uint32_t i = 0; i < js_string_length(format); i++) {
        uint16_t unit = js_string_at(format, i);
        uint16_t directive =
            unit == '%' && i + 1 < js_string_length(format) ? js_string_at(format, i + 1) : ' ';
        if (used < count && directive <= 'z' && directive >= 'O' && strchr("sdifjoOc", directive)) {
            js_append_string(vm, line, expand(vm, directive, values[used++]));
            i++;
        } else {
            js_append_unit(vm, line, unit);
            i += directive == '%';
        }
    }
    return used;
}

js_string *js_format(js_vm *vm, const js_value *values, uint32_t count)
{
    if (count == 1 && js_is_string(values[0]))
        return js_to_string(vm, values[0]);
    js_builder line = {0};
    for (uint32_t i =
             count > 0 && js_is_string(values[0]) ? append_directed(vm, &line, values, count) : 0;
         i < count; i++) {
        if (i > 0)
            js_append_unit(vm, &line, ' ');
        js_append_string(vm, &line,
                         js_is_string(values[i]) ? js_as_string(values[i])
                                                 : js_inspect(vm, values[i], USUAL_DEPTH));
    }
    return js_builder_finish(vm, &line);
}
