/* A merge sort that stays within bounds whatever a comparator answers. It orders indices, so that
 * the text of a value is made once and not for each comparison. */
#include "js/builtins/array_like.h"

#include <math.h>

typedef struct ordering {
    js_vm *vm;
    const js_value *keys;
    js_value comparator;
    bool are_numbers;
} ordering;

/* NaN comes last, and -0 before 0. */
static bool number_precedes(double a, double b)
{
    if (a == b)
        return signbit(a) && !signbit(b);
    return a < b || (isnan(b) && !isnan(a));
}

static bool precedes(const ordering *order, uint32_t a, uint32_t b)
{
    js_vm *vm = order->vm;
    js_value pair[] = {order->keys[a], order->keys[b]};
    js_poll(vm);
    if (!js_is_undefined(order->comparator))
        return js_to_number(vm, js_call(vm, order->comparator, JS_UNDEFINED, pair, 2)) < 0;
    if (order->are_numbers)
        return number_precedes(js_as_number(pair[0]), js_as_number(pair[1]));
    return js_string_compare(vm, js_as_string(pair[0]), js_as_string(pair[1])) < 0;
}

/* Merges the first `middle` of `count` indices with the rest. */
static void merge(const ordering *order, const uint32_t *from, uint32_t *to, size_t middle,
                  size_t count)
{
    size_t left = 0;
    size_t right = middle;
    bool is_in_order =
        middle > 2 && middle < count && !precedes(order, from[middle], from[middle - 1]);
    while (!is_in_order && left < middle && right < count)
        *to++ = precedes(order, from[right], from[left]) ? from[right++] : from[left++];
    while (left < middle)
        *to++ = from[left++];
    while (right < count)
        *to++ = from[right++];
}

static const js_value *texts_of(js_vm *vm, const js_value *values, uint32_t count)
{
    js_value *texts = js_allocate_values(vm, count);
    for (uint32_t i = 0; i < count; i++) {
        js_poll(vm);
        texts[i] = js_string_value(js_to_string(vm, values[i]));
    }
    return texts;
}

js_value *js_sort(js_vm *vm, const js_value *values, uint32_t count, js_value comparator,
                  bool are_numbers)
{
    ordering order = {vm, values, comparator, are_numbers};
    if (js_is_undefined(comparator) && !are_numbers && count > 1)
        order.keys = texts_of(vm, values, count);

    uint32_t *from = js_allocate_bytes(vm, 2 * sizeof *from * count);
    uint32_t *to = from + count;
    for (uint32_t i = 0; i < count; i++)
        from[i] = i;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width)
            merge(&order, from + start, to + start, MIN(width, count - start),
                  MIN(2 * width, count - start));
        SWAP(from, to);
    }

    js_value *sorted = js_allocate_values(vm, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = values[from[i]];
    return sorted;
}
