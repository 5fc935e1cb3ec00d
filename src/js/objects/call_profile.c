/* The record of a call is weak, and has a target and its weight in each pair of items.
 *
 * A callee that finds no place takes one from each weight, and a target whose weight is spent gives
 * up its place: see Misra and Gries, "Finding Repeated Elements" (1982). So the record follows a
 * program whose targets change. */

#include "js/objects/call_profile.h"

enum { RECORD_ITEMS = 2 * JS_PROFILED_TARGETS, MAX_WEIGHT = 255 };

static bool is_record(js_value profile)
{
    return js_tag_of(profile) == JS_TAG_INTERNAL;
}

static js_code *code_of(js_value target)
{
    if (js_tag_of(target) == JS_TAG_INTERNAL)
        return js_as_cell(target);
    return js_has_kind(target, JS_KIND_CLOSURE) ? ((js_closure *)js_as_object(target))->code : NULL;
}

static js_value *open_record(js_vm *vm, js_instruction *call)
{
    js_value first = *js_profile_operand(call);
    js_value *record = js_allocate_items(vm, JS_KIND_WEAK_VALUES, RECORD_ITEMS);
    for (uint32_t i = 0; i < RECORD_ITEMS; i += 2) {
        record[i] = JS_HOLE;
        record[i + 1] = js_int32(0);
    }
    js_store(vm, &record[0], first);
    record[1] = js_int32((int32_t)MIN(js_call_count(call), MAX_WEIGHT));
    js_store(vm, js_profile_operand(call), js_internal_value(js_values_of(record)));
    return record;
}

static js_value *find_target(const js_vm *vm, js_value *record, js_value callee)
{
    const js_code *code = code_of(callee);
    for (js_value *item = record; item < record + RECORD_ITEMS; item += 2)
        if (js_identical(*item, callee) || js_identical(*item, js_internal_value(code)))
            return item;
    for (js_value *item = record; code && item < record + RECORD_ITEMS; item += 2) {
        if (code_of(*item) == code) {
            js_store(vm, item, js_internal_value(code));
            return item;
        }
    }
    return NULL;
}

/* What to note in the place of a target that has died. The same would happen to the next closure.
 */
static js_value successor(js_value callee)
{
    const js_code *code = code_of(callee);
    return code && code->closure_count > 1 ? js_internal_value(code) : callee;
}

static void add_target(const js_vm *vm, js_instruction *call, js_value *record, js_value callee)
{
    for (js_value *item = record; item < record + RECORD_ITEMS; item += 2) {
        if (js_is_hole(*item) || js_as_int32(item[1]) == 0) {
            js_store(vm, item, js_as_int32(item[1]) ? successor(callee) : callee);
            item[1] = js_int32(1);
            return;
        }
    }
    call->feedback |= JS_SAW_OTHER_CALLEES;
    for (js_value *item = record; item < record + RECORD_ITEMS; item += 2)
        item[1] = js_int32(js_as_int32(item[1]) - 1);
}

void js_note_callee(js_vm *vm, js_instruction *call, js_value callee)
{
    js_value *profile = js_profile_operand(call);
    if (!js_is_callable(callee)) {
        call->feedback |= JS_SAW_OTHER_CALLEES;
        return;
    }
    if (js_is_hole(*profile)) {
        js_store(vm, profile, callee);
        if (js_call_count(call) > 1 && !js_is_object(successor(callee)))
            js_store(vm, open_record(vm, call), successor(callee));
        return;
    }
    js_value *record = is_record(*profile) ? js_as_items(*profile) : open_record(vm, call);
    js_value *item = find_target(vm, record, callee);
    if (item)
        item[1] = js_int32(MIN(js_as_int32(item[1]) + 1, MAX_WEIGHT));
    else
        add_target(vm, call, record, callee);
}

void js_forget_call_profile(js_instruction *call)
{
    *js_profile_operand(call) = JS_HOLE;
    call->feedback &= JS_CALL_COUNT_BITS;
}

static void list_target(js_call_profile *profile, js_value target, uint32_t weight)
{
    if (js_is_hole(target))
        return;
    uint32_t at = profile->count++;
    for (; at > 0 && profile->targets[at - 1].weight < weight; at--)
        profile->targets[at] = profile->targets[at - 1];
    profile->targets[at] = (js_call_target){js_is_object(target) ? js_as_object(target) : NULL,
                                            code_of(target), weight};
}

js_call_profile js_read_call_profile(js_instruction *call)
{
    js_call_profile profile = {.is_complete = !(call->feedback & JS_SAW_OTHER_CALLEES)};
    js_value seen = *js_profile_operand(call);
    if (!is_record(seen))
        list_target(&profile, seen, MAX_WEIGHT);
    for (uint32_t i = 0; is_record(seen) && i < RECORD_ITEMS; i += 2)
        list_target(&profile, js_as_items(seen)[i],
                    (uint32_t)js_as_int32(js_as_items(seen)[i + 1]));
    return profile;
}
