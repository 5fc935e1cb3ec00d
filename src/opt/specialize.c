/* Applies type policies: gives each boxed value the representation that it really has, and lowers
 * the dynamic operations for those. A box then stays only where a boxed value is used.
 *
 *         loop_state %s                         %n = unbox int32(%start), or fail to %s
 *         jump loop(%start)                     jump loop(%n)
 *     loop(%x: i64):                ==>     loop(%x: i32):
 *         %n = apply as_int32(%x)               jump loop(sub %x, 1)
 *         jump loop(box int32(sub %n, 1))
 *
 * Cancelling each box against an unbox that follows it would not find this, since the two meet only
 * through a parameter. So representations first flow along the jumps until nothing changes, and
 * each parameter takes the narrowest one that holds all its arguments. The parameter of a guarded
 * loop ignores the boxed value that enters it, which is then unboxed under the loop's state. One
 * copy of the function then calls the embedder's conversions where they are still needed.
 *
 * Requires variables to be promoted, if it is to see through them. Leaves no box or apply. */
#include "ir/checked.h"
#include "ir/pairs.h"
#include "ir/types.h"
#include "opt/copy.h"
#include "opt/passes.h"
#include "opt/unpair.h"

enum { UNDECIDED = WEFT_MAX_REPRESENTATIONS };

typedef struct specializer {
    function *fn;
    const analysis *facts;
    const weft_type_system *types;
    void *data;
    bool infers;
    uint8_t *representations; /* by value */
    bool *is_guessed;         /* by parameter: a boxed value enters its loop */
    value_id *unboxed;        /* by value that is not boxed: its copy */
    value_id first_spare;     /* values that stand in for the arguments of the jump in hand */
    index_vector list;
    copier c;
} specializer;

/* ---- Inference ---- */

static uint32_t wider(const specializer *s, uint32_t representation)
{
    return s->types->representations[representation].wider;
}

static uint32_t join(const specializer *s, uint32_t x, uint32_t y)
{
    if (x == UNDECIDED || y == UNDECIDED)
        return MIN(x, y);
    while (x != y && x != WEFT_BOXED && y != WEFT_BOXED)
        *(x < y ? &x : &y) = wider(s, MIN(x, y));
    return MIN(x, y);
}

/* Says whether that has changed the parameter. */
static bool receive(specializer *s, value_id parameter, value_id argument, bool may_guess)
{
    uint32_t given = s->representations[argument];
    uint32_t old = s->representations[parameter];
    if (may_guess && given == WEFT_BOXED && instruction_at(s->fn, argument)->op != WEFT_OP_CONST) {
        s->is_guessed[parameter] = true;
        given = UNDECIDED;
    }
    uint32_t joined = join(s, old, given);
    while (s->is_guessed[parameter] && joined != UNDECIDED && joined != WEFT_BOXED &&
           !s->types->representations[joined].unbox)
        joined = wider(s, joined);
    s->representations[parameter] = (uint8_t)joined;
    return joined != old;
}

/* The top bit of a flow's item says that it enters a guarded loop. */
#define ENTERS_LOOP (UINT32_C(1) << 31)

static void spread(specializer *s, adjacency flows, index_vector *work)
{
    while (work->count) {
        value_id argument = vector_pop(work);
        for_each_neighbour (flow, flows, argument)
            if (receive(s, flow & ~ENTERS_LOOP, argument, flow & ENTERS_LOOP))
                vector_push(s->fn->memory, work, flow & ~ENTERS_LOOP);
    }
}

static void infer(specializer *s)
{
    const function *fn = s->fn;
    pair_vector pairs = {0};
    index_vector parameters = {0};
    index_vector work = {0};
    for (uint32_t i = 0; i < s->facts->order.count; i++) {
        block_id id = s->facts->order.reverse_postorder[i];
        for (uint32_t k = 0; id != ENTRY_BLOCK && k < block_at(fn, id)->parameters.count; k++) {
            s->representations[block_parameters(fn, id)[k]] = UNDECIDED;
            vector_push(fn->memory, &parameters, block_parameters(fn, id)[k]);
        }
        const instruction *jump = block_terminator(fn, id);
        if (jump->op != WEFT_OP_JUMP || jump->list.count == 0)
            continue;
        uint32_t mark = find_loop_guard(fn, id) ? ENTERS_LOOP : 0;
        for (uint32_t k = 0; k < jump->list.count; k++) {
            value_id parameter = block_parameters(fn, block_edges(fn, id)->target)[k];
            vector_push(fn->memory, &pairs,
                        (index_pair){pool_items(fn, jump->list)[k], parameter | mark});
        }
    }
    adjacency flows = adjacency_from_pairs(fn->memory, fn->code.count, &pairs);
    for (value_id value = 0; value < fn->code.count; value++)
        if (adjacency_count(flows, value) && s->representations[value] != UNDECIDED)
            vector_push(fn->memory, &work, value);
    spread(s, flows, &work);

    /* What is still undecided gets nothing but boxed values, by way of a loop's entry. */
    for (uint32_t i = 0; i < parameters.count; i++) {
        if (s->representations[parameters.items[i]] == UNDECIDED) {
            s->representations[parameters.items[i]] = WEFT_BOXED;
            vector_push(fn->memory, &work, parameters.items[i]);
            spread(s, flows, &work);
        }
    }
    for (uint32_t i = 0; i < parameters.count; i++)
        if (s->representations[parameters.items[i]] != WEFT_BOXED)
            instruction_at(fn, parameters.items[i])->type =
                (uint8_t)s->types->representations[s->representations[parameters.items[i]]].type;
}

/* ---- Callbacks ---- */

/* Where a callback began. */
typedef struct callback_start {
    jmp_buf *on_exhausted;
    block_id block;
    value_id value;
} callback_start;

/* They make public calls, which have a way out of their own. */
static callback_start open_callback(const specializer *s, policy_callback which)
{
    weft_builder *b = s->c.b;
    b->policy_callback = which;
    callback_start start = {b->memory->on_exhausted, b->current, b->fn->code.count};
    b->memory->on_exhausted = &b->entry;
    return start;
}

/* The code around was optimized in the belief that a callback only computes a value, and the passes
 * for variables and dynamic operations are over. */
static bool is_fit_for_callback(weft_op op)
{
    if (op_is(op, IS_STORE | IS_ATOMIC | IS_CALL))
        return op == WEFT_OP_CALL_C;
    return op != WEFT_OP_GET && op != WEFT_OP_SET && !is_box(op) && op != WEFT_OP_APPLY;
}

/* After a failure the copy goes on with zeros, and is then thrown away. */
static value_id close_callback(const specializer *s, callback_start start, weft_value result)
{
    weft_builder *b = s->c.b;
    weft_type type = b->policy_callback.result;
    b->memory->on_exhausted = start.on_exhausted;
    for (value_id value = start.value; value < b->fn->code.count && !b->error; value++) {
        weft_op op = instruction_at(b->fn, value)->op;
        if (!is_fit_for_callback(op))
            b->error = weft_error_new(WEFT_INVALID, "a callback of a type policy cannot build %s",
                                      operations[op].name);
    }
    bool fits = b->current == start.block && result.id < b->fn->code.count &&
                type_of(b->fn, result.id) == type;
    if (!fits && !b->error)
        b->error = weft_error_new(
            WEFT_INVALID,
            "a callback of a type policy must give an %s, in the same block (the %s of %s)",
            type_name(type), b->policy_callback.role,
            b->policy_callback.owner ? b->policy_callback.owner : "a row without a name");
    return b->error ? build_constant(b, type, 0) : result.id;
}

static weft_operand convert(const specializer *s, weft_operand x, weft_conversion *conversion,
                            policy_callback which, uint32_t to, value_id state)
{
    which.result = type_represented(s->fn->declaration, to);
    callback_start start = open_callback(s, which);
    weft_value result = conversion(s->c.b, x.value, (weft_state){state}, s->data);
    return (weft_operand){{close_callback(s, start, result)}, to};
}

static weft_operand box(const specializer *s, weft_operand x)
{
    if (x.representation == WEFT_BOXED)
        return x;
    const weft_representation *from = &s->types->representations[x.representation];
    return convert(s, x, from->box, (policy_callback){from->name, .role = "box"}, WEFT_BOXED,
                   NO_VALUE);
}

static weft_operand widen(const specializer *s, weft_operand x)
{
    const weft_representation *from = &s->types->representations[x.representation];
    return convert(s, x, from->widen, (policy_callback){from->name, .role = "widen"}, from->wider,
                   NO_VALUE);
}

/* ---- Lowering ---- */

static weft_operand operand_of(specializer *s, value_id value)
{
    uint32_t representation = s->representations[value];
    return (weft_operand){
        {representation == WEFT_BOXED ? copy_of(&s->c, value) : s->unboxed[value]}, representation};
}

/* False if no conversion can exist. */
static bool apply_policy(const specializer *s, const weft_policy *policy, weft_operand *x,
                         value_id state)
{
    for (;;) {
        const weft_rule *rule = &policy->rules[x->representation];
        if (rule->treatment == WEFT_BOX)
            *x = box(s, *x);
        else if (rule->treatment == WEFT_WIDEN)
            *x = widen(s, *x);
        else if (rule->treatment == WEFT_CONVERT)
            *x = convert(s, *x, rule->convert, (policy_callback){policy->name, .role = "convert"},
                         policy->target, state);
        if (rule->treatment != WEFT_BOX && rule->treatment != WEFT_WIDEN)
            return rule->treatment != WEFT_DEOPTIMIZE;
    }
}

static value_id lower_apply(specializer *s, const instruction *apply)
{
    weft_builder *b = s->c.b;
    const weft_dynamic_operation *wanted = &s->types->operations[apply->dynamic_operation];
    value_id state = copy_of(&s->c, apply->operands[2]);
    const weft_function *typed = s->fn->declaration;
    value_id given[MOST_DYNAMIC_OPERANDS] = {apply->operands[0], apply->operands[1]};
    if (policy_of(typed, apply->dynamic_operation, 2))
        memcpy(given + 1, instruction_at(s->fn, given[1])->operands, 2 * sizeof *given);
    weft_operand operands[MOST_DYNAMIC_OPERANDS] = {0};
    uint32_t count = 0;
    for (const weft_policy *policy; (policy = policy_of(typed, apply->dynamic_operation, count));
         count++) {
        operands[count] = operand_of(s, given[count]);
        if (!apply_policy(s, policy, &operands[count], state)) {
            value_id never = build_constant(b, WEFT_I32, false);
            build_instruction(b, (instruction){WEFT_OP_CHECK, .operands = {never, state}});
            return build_constant(b, wanted->result, 0);
        }
    }
    callback_start start =
        open_callback(s, (policy_callback){wanted->name, "lower", wanted->result, count});
    weft_value result = wanted->lower ? wanted->lower(b, operands, (weft_state){state}, s->data)
                                      : operands[0].value;
    return close_callback(s, start, result);
}

static void lower_box(specializer *s, value_id value, const instruction *ins)
{
    weft_operand content = {{copy_of(&s->c, ins->operands[0])}, ins->representation};
    if (s->infers)
        s->unboxed[value] = content.value.id;
    else
        s->c.values[value] = box(s, content).value.id;
}

/* A pair that stayed whole would have to be put together in case the check fails. */
static void list_tags(specializer *s, uint32_t count)
{
    weft_builder *b = s->c.b;
    for (uint32_t i = 0; i < count; i++) {
        value_id whole = s->list.items[i];
        bool is_pair = type_of(b->fn, whole) == WEFT_V128;
        value_id tag =
            is_pair ? build_word_of_pair(b, whole, PAIR_TAG) : build_constant(b, WEFT_I64, 0);
        if (is_pair)
            s->list.items[i] = build_word_of_pair(b, whole, PAIR_PAYLOAD);
        vector_push(b->memory, &s->list, tag);
    }
}

/* Any tags and the representations follow the values, as weft_tag_in and weft_representation_in
 * read them. */
static value_id lower_frame_state(specializer *s, value_id value)
{
    const instruction *state = instruction_at(s->fn, value);
    weft_builder *b = s->c.b;
    const value_id *values = values_of_state(s->fn, state).items;
    uint32_t count = values_of_state(s->fn, state).count;
    s->list.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        value_id copy = operand_of(s, values[i]).value.id;
        vector_push(b->memory, &s->list, copy);
    }
    if (has_pairs(s->fn->inlined_frames.items[s->fn->positions.items[value].frame].function))
        list_tags(s, count);
    for (uint32_t word = (count + REPRESENTATIONS_PER_WORD - 1) / REPRESENTATIONS_PER_WORD;
         word-- > 0;) {
        uint64_t bits = 0;
        for (uint32_t i = MIN(count, (word + 1) * REPRESENTATIONS_PER_WORD);
             i-- > word * REPRESENTATIONS_PER_WORD;)
            bits = bits * WEFT_MAX_REPRESENTATIONS + s->representations[values[i]];
        value_id packed = build_constant(b, WEFT_I64, bits);
        vector_push(b->memory, &s->list, packed);
    }
    value_id parent = copy_of(&s->c, parent_of_state(s->fn, state));
    return build_frame_state(b, state->tag, parent, (value_span){s->list.items, s->list.count});
}

static weft_operand represent(specializer *s, weft_operand x, uint32_t wanted)
{
    if (wanted == WEFT_BOXED)
        return box(s, x);
    if (x.representation == WEFT_BOXED) {
        const instruction *guard = instruction_at(s->fn, find_loop_guard(s->fn, s->c.block));
        const weft_representation *to = &s->types->representations[wanted];
        return convert(s, x, to->unbox, (policy_callback){to->name, .role = "unbox"}, wanted,
                       copy_of(&s->c, guard->operands[0]));
    }
    while (x.representation != wanted)
        x = widen(s, x);
    return x;
}

static void represent_arguments(specializer *s, const instruction *jump)
{
    value_id *arguments = pool_items(s->fn, jump->list);
    const value_id *parameters = block_parameters(s->fn, block_edges(s->fn, s->c.block)->target);
    for (uint32_t i = 0; i < jump->list.count; i++) {
        s->c.values[s->first_spare + i] =
            represent(s, operand_of(s, arguments[i]), s->representations[parameters[i]]).value.id;
        arguments[i] = s->first_spare + i;
    }
}

static void lower_instruction(specializer *s, value_id value)
{
    copier *c = &s->c;
    const instruction *ins = instruction_at(s->fn, value);
    c->b->position = s->fn->positions.items[value];
    if (ins->op == WEFT_OP_FRAME_STATE) {
        c->values[value] = lower_frame_state(s, value);
        return;
    }
    if (ins->op == WEFT_OP_APPLY) {
        c->values[value] = lower_apply(s, ins);
        return;
    }
    if (ins->op == WEFT_OP_OPERANDS) { /* which its `apply` looks into */
        c->values[value] = build_constant(c->b, WEFT_I64, 0);
        return;
    }
    if (ins->op == WEFT_OP_JUMP)
        represent_arguments(s, ins);
    for_each_operand (operand, s->fn, ins)
        if (s->representations[operand] != WEFT_BOXED)
            c->values[operand] = box(s, operand_of(s, operand)).value.id;
    if (is_box(ins->op))
        lower_box(s, value, ins);
    else
        copy_instruction(c, value);
}

static void add_spare_values(specializer *s)
{
    function *fn = s->fn;
    uint32_t most = 0;
    for (block_id id = 0; id < fn->blocks.count; id++)
        most = MAX(most, block_at(fn, id)->parameters.count);
    s->first_spare = fn->code.count;
    for (uint32_t i = 0; i < most; i++) {
        vector_push(fn->memory, &fn->code, (instruction){.op = WEFT_OP_NOP});
        vector_push(fn->memory, &fn->positions, (source_position){0});
    }
}

static function *apply_policies(function *fn, bool infers)
{
    const weft_function *declaration = fn->declaration;
    specializer s = {fn, known_facts(fn), declaration->types, declaration->types_data,
                     .infers = infers};
    add_spare_values(&s);
    s.representations = arena_zeroed(s.fn->memory, uint8_t, s.fn->code.count);
    s.is_guessed = arena_zeroed(s.fn->memory, bool, s.fn->code.count);
    s.unboxed = arena_array(s.fn->memory, value_id, s.fn->code.count);
    for (value_id value = 0; infers && value < s.fn->code.count; value++)
        if (is_box(instruction_at(s.fn, value)->op))
            s.representations[value] = instruction_at(s.fn, value)->representation;
    if (infers)
        infer(&s);

    s.c = copier_new(s.fn);
    while (!s.c.b->error && copy_next_block(&s.c)) {
        for (uint32_t i = 0; i < block_at(s.fn, s.c.block)->parameters.count; i++) {
            value_id parameter = block_parameters(s.fn, s.c.block)[i];
            s.unboxed[parameter] = s.c.values[parameter];
        }
        for_each_instruction (value, s.fn, s.c.block)
            if (!s.c.b->error)
                lower_instruction(&s, value);
    }
    s.c.b->fn->needs_specializing = false;
    s.c.b->fn->error = s.c.b->error;
    return has_pairs(declaration) && !s.c.b->error ? split_pairs(s.c.b->fn) : s.c.b->fn;
}

function *specialize(function *fn)
{
    return fn->needs_specializing ? apply_policies(fn, true) : fn;
}

function *box_everything(function *fn)
{
    return fn->needs_specializing ? apply_policies(fn, false) : fn;
}
