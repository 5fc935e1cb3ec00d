/* Making RegExp objects and running them. An engine has one matcher, and remembers the programs of
 * recent patterns, since scripts build the same ones again and again. */
#include "js/builtins/regexp.h"

#include "js/objects/shape.h"

enum { RECENT_PATTERNS = 128, MAX_BACKTRACKING_BYTES = 1 << 28 };
enum { LAST_INDEX_SLOT };
enum { INDEX_SLOT, INPUT_SLOT, GROUPS_SLOT, RESULT_SLOTS };
enum { PROTOTYPE_SLOTS = 20 };

/* What the RegExp objects of one source and flags share. No script sees it. */
typedef struct js_pattern {
    js_instance instance;
    regexp_pattern runnable; /* its program is from js_allocate_bytes */
    const js_value *names;   /* as in a js_match */
} js_pattern;

typedef struct compiled_pattern {
    js_string *source;
    js_pattern *pattern;
    uint32_t flags;
} compiled_pattern;

typedef struct regexp_state {
    js_instance instance;
    regexp_matcher matcher;
    arena scratch;
    js_match latest;
    uint32_t latest_capacity; /* in groups */
    js_shape *result_shape;
    js_shape *pristine_shape;
    js_value pristine_slots[PROTOTYPE_SLOTS]; /* of the prototype */
    compiled_pattern recent[RECENT_PATTERNS];
} regexp_state;

static regexp_state *state_of(const js_vm *vm)
{
    return (regexp_state *)vm->intrinsics[JS_REGEXP_STATE];
}

static void mark_state(js_vm *vm, js_object *object)
{
    const regexp_state *state = (regexp_state *)object;
    js_mark_cell(vm, state->latest.subject);
    js_mark_allocation(vm, state->latest.bounds);
    js_mark_allocation(vm, state->latest.names);
    js_mark_cell(vm, state->result_shape);
    js_mark_cell(vm, state->pristine_shape);
    for (uint32_t i = 0; i < PROTOTYPE_SLOTS; i++)
        js_mark_value(vm, state->pristine_slots[i]);
    for (uint32_t i = 0; i < RECENT_PATTERNS; i++) {
        js_mark_cell(vm, state->recent[i].source);
        js_mark_cell(vm, state->recent[i].pattern);
    }
}

static void finalize_state(js_object *object)
{
    regexp_state *state = (regexp_state *)object;
    regexp_matcher_free(&state->matcher);
    arena_free(&state->scratch);
}

static void mark_regexp(js_vm *vm, js_object *object)
{
    js_mark_cell(vm, ((js_regexp *)object)->source);
    js_mark_cell(vm, ((js_regexp *)object)->pattern);
}

static void mark_pattern(js_vm *vm, js_object *object)
{
    js_mark_allocation(vm, ((js_pattern *)object)->runnable.program);
    js_mark_allocation(vm, ((js_pattern *)object)->names);
}

static void finalize_pattern(js_object *object)
{
    regexp_pattern_free(&((js_pattern *)object)->runnable);
}

static const js_class state_class = {"RegExp state", sizeof(regexp_state), mark_state,
                                     finalize_state};
static const js_class pattern_class = {"pattern", sizeof(js_pattern), mark_pattern,
                                       finalize_pattern};
const js_class js_regexp_class = {"RegExp", sizeof(js_regexp), mark_regexp, NULL};

static void poll_during_match(void *vm)
{
    js_poll(vm);
}

static void poll_while_compiling(void *vm, size_t held)
{
    js_poll(vm);
    js_heap_require(vm, held);
}

static js_shape *shape_for(js_vm *vm, js_object *prototype)
{
    return js_shape_with(vm, js_root_shape(vm, JS_KIND_INSTANCE, prototype), vm->names.lastIndex,
                         JS_WRITABLE);
}

void js_install_regexp_state(js_vm *vm)
{
    vm->intrinsics[JS_REGEXP_STATE] = js_instance_new(vm, &state_class, NULL);
    regexp_state *state = state_of(vm);
    state->matcher.poll = poll_during_match;
    state->matcher.context = vm;
    state->matcher.engine = vm->options.tier == WEFT_TIER_QUICK ? NULL : vm->options.engine;
    state->matcher.is_eager = vm->options.stress;
    state->matcher.interrupt = &vm->stack_limit;
    state->result_shape = vm->shapes[JS_SHAPE_ARRAY];
    const js_key keys[] = {[INDEX_SLOT] = vm->names.index,
                           [INPUT_SLOT] = vm->names.input,
                           [GROUPS_SLOT] = vm->names.groups};
    for (uint32_t slot = 0; slot < RESULT_SLOTS; slot++)
        state->result_shape = js_shape_with(vm, state->result_shape, keys[slot], JS_PLAIN);

    js_object *prototype = vm->intrinsics[JS_REGEXP_PROTOTYPE];
    assert(js_shape_size(prototype->shape) == PROTOTYPE_SLOTS);
    memcpy(state->pristine_slots, prototype->slots, sizeof state->pristine_slots);
    js_note_intact(vm, prototype);
    state->pristine_shape = shape_for(vm, prototype);
}

static bool is_restored(const regexp_state *state, const js_object *prototype)
{
    return js_shape_size(prototype->shape) >= PROTOTYPE_SLOTS &&
           memcmp(prototype->slots, state->pristine_slots, sizeof state->pristine_slots) == 0;
}

bool js_is_pristine(const js_vm *vm, const js_object *object)
{
    if (!js_as_regexp(js_object_value(object)))
        return false;
    const regexp_state *state = state_of(vm);
    const js_object *prototype = vm->intrinsics[JS_REGEXP_PROTOTYPE];
    return object->shape == state->pristine_shape && js_is_int32(object->slots[LAST_INDEX_SLOT]) &&
           (prototype->cell.flags & JS_OBJECT_INTACT || is_restored(state, prototype));
}

static const js_value *list_names(js_vm *vm, const regexp_program *program)
{
    uint32_t count = regexp_name_count(program);
    js_value *names = count > 0 ? js_allocate_values(vm, 2 * (size_t)count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        regexp_name name = regexp_name_at(program, i);
        js_key key =
            js_key_from_string(vm, js_string_from_utf16(vm, name.text.wide, name.text.length));
        js_store(vm, &names[2 * i], (js_value){key.bits});
        names[2 * i + 1] = js_integer(name.group);
    }
    return names;
}

static js_pattern *compile(js_vm *vm, js_string *source, uint32_t flags)
{
    arena *scratch = &state_of(vm)->scratch;
    arena_reset(scratch); /* the last compilation may have been cut short */
    jmp_buf exhausted;
    scratch->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        js_terminate(vm, JS_OUT_OF_MEMORY);
    const regexp_program *program;
    const char *problem = regexp_compile(scratch, &(regexp_host){poll_while_compiling, vm},
                                         js_span(source), flags, &program);
    if (!problem)
        program =
            memcpy(js_allocate_bytes(vm, regexp_size(program)), program, regexp_size(program));
    arena_reset(scratch);
    if (problem)
        js_throw_error(vm, JS_SYNTAX_ERROR, "invalid regular expression /%.200s/: %s",
                       js_string_to_utf8(vm, source, NULL), problem);
    js_pattern *pattern = (js_pattern *)js_instance_new(vm, &pattern_class, NULL);
    pattern->runnable.program = program;
    JS_STORE(vm, pattern->names, list_names(vm, program));
    return pattern;
}

void js_regexp_set_pattern(js_vm *vm, js_regexp *regexp, js_string *source, uint32_t flags)
{
    compiled_pattern *recent =
        &state_of(vm)->recent[(js_string_hash(vm, source) + flags) % RECENT_PATTERNS];
    if (!recent->source || recent->flags != flags || !js_string_equals(vm, recent->source, source))
        JS_STORE(vm, *recent, (compiled_pattern){source, compile(vm, source, flags), flags});
    JS_STORE(vm, regexp->source, source);
    JS_STORE(vm, regexp->pattern, recent->pattern);
    regexp->flags = flags;
}

static js_regexp *allocate_regexp(js_vm *vm, js_shape *shape)
{
    js_regexp *regexp = (js_regexp *)js_object_allocate(vm, shape, sizeof *regexp, 1);
    regexp->instance.class = &js_regexp_class;
    regexp->instance.object.slots[LAST_INDEX_SLOT] = js_int32(0);
    return regexp;
}

js_regexp *js_regexp_new(js_vm *vm, js_object *prototype, js_string *source, uint32_t flags)
{
    js_shape *usual = state_of(vm)->pristine_shape;
    js_regexp *regexp =
        allocate_regexp(vm, prototype == usual->prototype ? usual : shape_for(vm, prototype));
    js_regexp_set_pattern(vm, regexp, source, flags);
    return regexp;
}

js_object *js_regexp_instantiate(js_vm *vm, js_object *compiled)
{
    const js_regexp *model = (js_regexp *)compiled;
    js_regexp *regexp = allocate_regexp(vm, compiled->shape);
    regexp->source = model->source;
    regexp->pattern = model->pattern;
    regexp->flags = model->flags;
    return &regexp->instance.object;
}

void js_regexp_set_last_index(js_vm *vm, js_regexp *regexp, uint32_t index)
{
    js_object *object = &regexp->instance.object;
    /* Only with a unique shape can it be read-only, or a constant of optimized code. */
    if (js_shape_is_unique(object->shape))
        js_set(vm, object, vm->names.lastIndex, js_integer(index));
    else
        object->slots[LAST_INDEX_SLOT] = js_integer(index);
}

const js_match *js_latest_match(const js_vm *vm)
{
    return &state_of(vm)->latest;
}

const js_match *js_regexp_search(js_vm *vm, const js_regexp *regexp, js_string *subject,
                                 uint32_t start)
{
    regexp_state *state = state_of(vm);
    js_poll(vm);
    state->matcher.memory_limit = MIN(weft_heap_limit(vm->heap), (size_t)MAX_BACKTRACKING_BYTES);
    state->matcher.thread = vm->is_c_stack_given ? vm->thread : NULL;
    regexp_outcome outcome =
        regexp_match(&state->matcher, &regexp->pattern->runnable, js_span(subject), start);
    if (outcome == REGEXP_NO_MATCH)
        return NULL;
    if (outcome == REGEXP_OUT_OF_MEMORY && !state->matcher.is_past_limit)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    if (outcome == REGEXP_OUT_OF_MEMORY && weft_heap_limit(vm->heap) < MAX_BACKTRACKING_BYTES)
        js_terminate(vm, JS_PAST_MEMORY_LIMIT);
    if (outcome == REGEXP_OUT_OF_MEMORY)
        js_throw_range_error(vm, "a regular expression has too many choices to go back to");

    uint32_t group_count = regexp_group_count(regexp->pattern->runnable.program);
    size_t size = 2 * sizeof(uint32_t) * group_count;
    if (group_count > state->latest_capacity) {
        JS_STORE(vm, state->latest.bounds, js_allocate_bytes(vm, size));
        state->latest_capacity = group_count;
    }
    for (uint32_t i = 0; i < 2 * group_count; i++) /* by words, as they have just been stored */
        state->latest.bounds[i] = ((volatile const uint32_t *)state->matcher.registers)[i];
    JS_STORE(vm, state->latest.subject, subject);
    state->latest.group_count = group_count;
    if (state->latest.names != regexp->pattern->names)
        JS_STORE(vm, state->latest.names, regexp->pattern->names);
    state->latest.has_indices = regexp->flags & REGEXP_HAS_INDICES;
    return &state->latest;
}

const js_match *js_regexp_advance(js_vm *vm, js_regexp *regexp, js_string *subject)
{
    js_value last_index = regexp->instance.object.slots[LAST_INDEX_SLOT];
    uint64_t start = js_is_int32(last_index) ? (uint64_t)MAX(js_as_int32(last_index), 0)
                                             : js_to_length(vm, last_index);
    if (!(regexp->flags & (REGEXP_GLOBAL | REGEXP_STICKY)))
        return js_regexp_search(vm, regexp, subject, 0);
    const js_match *match = start <= js_string_length(subject)
                                ? js_regexp_search(vm, regexp, subject, (uint32_t)start)
                                : NULL;
    js_regexp_set_last_index(vm, regexp, match ? match->bounds[1] : 0);
    return match;
}

js_value js_match_group(js_vm *vm, const js_match *match, uint32_t group)
{
    const uint32_t *bounds = match->bounds + 2 * (size_t)group;
    if (bounds[1] == NO_INDEX)
        return JS_UNDEFINED;
    return js_string_value(js_substring(vm, match->subject, bounds[0], bounds[1]));
}

/* An object that has, under each name, the item of that group of the name which took part. */
static js_value name_items(js_vm *vm, const js_match *match, const js_value *items)
{
    if (!match->names)
        return JS_UNDEFINED;
    js_object *named = js_object_with_prototype(vm, NULL);
    for (uint32_t i = 0; i < js_values_of(match->names)->cell.length; i += 2) {
        js_key name = {match->names[i].bits};
        uint32_t group = (uint32_t)js_as_int32(match->names[i + 1]);
        js_value item = items ? items[group] : js_match_group(vm, match, group);
        if (!js_is_undefined(item) || !js_has_property(vm, named, name))
            js_define(vm, named, name, item, JS_PLAIN);
    }
    return js_object_value(named);
}

js_value js_match_named_groups(js_vm *vm, const js_match *match)
{
    return name_items(vm, match, NULL);
}

static js_value list_indices(js_vm *vm, const js_match *match)
{
    js_object *indices = js_array_new(vm);
    for (const uint32_t *bounds = match->bounds; bounds < match->bounds + 2 * match->group_count;
         bounds += 2) {
        js_value pair[] = {js_integer(bounds[0]), js_integer(bounds[1])};
        js_array_push(vm, indices,
                      bounds[1] == NO_INDEX ? JS_UNDEFINED
                                            : js_object_value(js_array_from(vm, pair, 2)));
    }
    js_define(vm, indices, vm->names.groups, name_items(vm, match, indices->elements), JS_PLAIN);
    return js_object_value(indices);
}

js_value js_match_array(js_vm *vm, const js_match *match)
{
    if (!match)
        return JS_NULL;
    js_object *array =
        js_object_allocate(vm, state_of(vm)->result_shape, sizeof *array, RESULT_SLOTS);
    array->slots[INDEX_SLOT] = js_integer(match->bounds[0]);
    array->slots[INPUT_SLOT] = js_string_value(match->subject);
    array->slots[GROUPS_SLOT] = JS_UNDEFINED;
    array->elements = js_allocate_values(vm, match->group_count);
    for (uint32_t group = 0; group < match->group_count; group++)
        js_store(vm, &array->elements[group], js_match_group(vm, match, group));
    array->element_count = array->array_length = match->group_count;
    if (match->names)
        js_store(vm, &array->slots[GROUPS_SLOT], name_items(vm, match, array->elements));
    if (match->has_indices)
        js_define(vm, array, vm->names.indices, list_indices(vm, match), JS_PLAIN);
    return js_object_value(array);
}
