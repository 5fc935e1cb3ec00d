/* Sorting: by merging for any values, and by radix for plain numbers. */
#include "js/builtins/array_like.h"
#include "js/builtins/self_hosted.h"
#include "js/builtins/typed_array.h"
#include "js/objects/code.h"
#include "js/objects/hosting.h"

/* ---- Any values ----
 *
 * Runs are merged as a binary counter carries, so each merge finds its values still in the cache.
 * It stays within bounds whatever a comparator answers. It orders indices, so that the text of a
 * value is made once and not for each comparison. */

typedef struct ordering {
    js_vm *vm;
    const js_value *keys;
    js_value comparator;
    const uint64_t *prefixes; /* of the keys, without a comparator */
} ordering;

/* Orders texts as their first units do, as far as bytes can tell. */
static uint64_t prefix_of(const js_string *text)
{
    uint64_t prefix = 0;
    for (uint32_t i = 0; i < MIN(js_string_length(text), sizeof prefix); i++) {
        uint64_t unit = MIN(js_string_at(text, i), UINT8_MAX);
        prefix |= unit << 8 * (sizeof prefix - 1 - i);
        if (unit == UINT8_MAX)
            break;
    }
    return prefix;
}

static void order_by_text(ordering *order, uint32_t count)
{
    js_value *texts = js_allocate_values(order->vm, count);
    uint64_t *prefixes = js_allocate_bytes(order->vm, count * sizeof *prefixes);
    for (uint32_t i = 0; i < count; i++) {
        js_poll(order->vm);
        texts[i] = js_string_value(js_to_string(order->vm, order->keys[i]));
        prefixes[i] = prefix_of(js_as_string(texts[i]));
    }
    order->keys = texts;
    order->prefixes = prefixes;
}

static inline bool precedes(const ordering *order, uint32_t a, uint32_t b)
{
    if (order->prefixes && order->prefixes[a] != order->prefixes[b])
        return order->prefixes[a] < order->prefixes[b];
    js_vm *vm = order->vm;
    js_value pair[] = {order->keys[a], order->keys[b]};
    js_poll(vm);
    if (order->prefixes)
        return js_string_compare(vm, js_as_string(pair[0]), js_as_string(pair[1])) < 0;
    return js_to_number(vm, js_call(vm, order->comparator, JS_UNDEFINED, pair, 2)) < 0;
}

/* Merges the first `middle` of `count` indices with the rest. */
static void merge(const ordering *order, uint32_t *run, uint32_t *spare, size_t middle,
                  size_t count)
{
    js_poll(order->vm);
    if (middle > 2 && !precedes(order, run[middle], run[middle - 1]))
        return;
    size_t left = 0;
    size_t right = middle;
    uint32_t *to = run;
    memcpy(spare, run, middle * sizeof *run);
    while (left < middle && right < count)
        *to++ = precedes(order, run[right], spare[left]) ? run[right++] : spare[left++];
    while (left < middle)
        *to++ = spare[left++];
}

static js_value *sort_natively(js_vm *vm, const js_value *values, uint32_t count,
                               js_value comparator)
{
    ordering order = {vm, values, comparator, NULL};
    if (js_is_undefined(comparator) && count > 1)
        order_by_text(&order, count);

    uint32_t *indices = js_allocate_bytes(vm, 2 * sizeof *indices * count);
    for (size_t end = 1; end <= count; end++) {
        indices[end - 1] = (uint32_t)end - 1;
        for (size_t width = 1; width < count && (end == count || !(end & width)); width *= 2) {
            size_t start = (end - 1) & ~(2 * width - 1);
            if (start + width < end)
                merge(&order, indices + start, indices + count, width, end - start);
        }
    }

    js_value *sorted = js_allocate_values(vm, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = values[indices[i]];
    return sorted;
}

/* The same, with the same comparisons, for a comparator to be inlined into: see self_hosted.c. */
static const char hosted_sort[] =
    "(run, spare, count, compare) {"
    "  for (let end = 1; end <= count; end++)"
    "    for (let width = 1; width < count && (end === count || !(end & width)); width *= 2) {"
    "      const start = (end - 1) & ~(2 * width - 1), middle = start + width;"
    "      if (middle >= end || (width > 2 && !(+compare(run[middle], run[middle - 1]) < 0)))"
    "        continue;"
    "      for (let i = 0; i < width; i++) spare[i] = run[start + i];"
    "      let left = 0, right = middle, to = start;"
    "      while (left < width && right < end) {"
    "        const a = spare[left], b = run[right];"
    "        if (+compare(b, a) < 0) { run[to++] = b; right++; } else { run[to++] = a; left++; }"
    "      }"
    "      while (left < width) run[to++] = spare[left++];"
    "    }"
    "}";

/* A comparator's code gets a sort of its own once it has ordered enough. Else undefined. */
static js_value hosted_sort_for(js_vm *vm, js_value comparator, uint32_t count)
{
    if (!js_has_kind(comparator, JS_KIND_CLOSURE) || count < 2 || count > INT32_MAX / 4)
        return JS_UNDEFINED;
    uintptr_t code = (uintptr_t)((const js_closure *)js_as_object(comparator))->code;
    js_sorter *sorter = &js_library(vm)->sorters[js_key_hash((js_key){code}) % JS_SORTERS];
    if (sorter->code != code)
        *sorter = (js_sorter){code, js_hosting_countdown(vm), JS_UNDEFINED};
    if (js_is_undefined(sorter->closure) && (sorter->countdown -= count) < 0) {
        js_value made = js_self_host(vm, js_string_from_text(vm, "sort"), hosted_sort, NULL);
        js_store(vm, &sorter->closure, made);
    }
    return sorter->closure;
}

js_value *js_sort(js_vm *vm, const js_value *values, uint32_t count, js_value comparator)
{
    js_value hosted = hosted_sort_for(vm, comparator, count);
    if (js_is_undefined(hosted))
        return sort_natively(vm, values, count, comparator);
    js_object *run = js_array_from(vm, values, count);
    js_value spare = js_object_value(js_array_from(vm, values, count - 1));
    js_call(vm, hosted, JS_UNDEFINED,
            (js_value[]){js_object_value(run), spare, js_integer(count), comparator}, 4);
    return run->elements;
}

/* ---- Numbers ---- */

#define SIGN_BIT (UINT64_C(1) << 63)

/* Bits whose order is that of the numbers, with -0 before 0 and NaN last. */
static uint64_t rank_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits + SIGN_BIT;
}

static double number_of_rank(uint64_t rank)
{
    uint64_t bits = rank & SIGN_BIT ? rank - SIGN_BIT : ~rank;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void sort_by_byte(const uint64_t *from, uint64_t *to, uint32_t count, uint32_t shift)
{
    uint32_t starts[UINT8_MAX + 2] = {0};
    for (uint32_t i = 0; i < count; i++)
        starts[(uint8_t)(from[i] >> shift) + 1]++;
    for (uint32_t byte = 1; byte <= UINT8_MAX; byte++)
        starts[byte] += starts[byte - 1];
    for (uint32_t i = 0; i < count; i++)
        to[starts[(uint8_t)(from[i] >> shift)]++] = from[i];
}

static void sort_by_insertion(uint64_t *ranks, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        for (uint32_t at = i; at > 0 && ranks[at] < ranks[at - 1]; at--)
            SWAP(ranks[at], ranks[at - 1]);
}

static uint64_t load_rank(js_vm *vm, js_kind kind, const uint8_t *bytes, uint32_t index)
{
    if (!js_kind_holds_bigints(kind))
        return rank_of(js_as_number(js_element_load(vm, kind, bytes, index)));
    uint64_t bits;
    memcpy(&bits, bytes + index * sizeof bits, sizeof bits);
    return kind == JS_KIND_BIGINT64_ARRAY ? bits ^ SIGN_BIT : bits;
}

static void store_rank(js_kind kind, uint8_t *bytes, uint32_t index, uint64_t rank)
{
    if (js_kind_holds_bigints(kind))
        memcpy(bytes + index * sizeof rank,
               &(uint64_t){kind == JS_KIND_BIGINT64_ARRAY ? rank ^ SIGN_BIT : rank}, sizeof rank);
    else
        js_element_store(kind, bytes, index, js_double(number_of_rank(rank)));
}

void js_sort_elements(js_vm *vm, js_typed_array *array)
{
    enum { FEW = 64 };
    js_kind kind = js_kind_of(&array->object);
    uint32_t count = js_typed_length(array);
    uint8_t *bytes = js_typed_bytes(array);
    uint64_t *from = js_allocate_bytes(vm, 2 * sizeof *from * count);
    uint64_t *to = from + count;
    uint64_t varying = 0;
    for (uint32_t i = 0; i < count; i++) {
        js_poll(vm);
        from[i] = load_rank(vm, kind, bytes, i);
        varying |= from[i] ^ from[0];
    }
    if (count <= FEW)
        sort_by_insertion(from, count);
    for (uint32_t shift = 0; count > FEW && shift < 64; shift += 8) {
        js_poll(vm);
        if ((uint8_t)(varying >> shift)) {
            sort_by_byte(from, to, count, shift);
            SWAP(from, to);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        store_rank(kind, bytes, i, from[i]);
}
