/* Trees to programs, in two loops over the nodes.
 *
 * Upwards, each node learns the size of its code and what a match of it can begin with. Downwards,
 * it learns its address and what can follow it, and writes its own instructions. Each choice is
 * guarded by what its branches can begin with, so most patterns hardly ever backtrack. */
#include "js/regexp/tree.h"

/* What can lie ahead where a piece of the pattern matches. If it is open, the piece may also
 * match without looking ahead, and leave the question to what follows. */
typedef struct outlook {
    regexp_filter filter;
    bool is_open;
} outlook;

typedef struct node_plan {
    outlook first;
    outlook follow;
    regexp_literal literal;
    uint32_t size;
    uint32_t address;
    bool may_be_empty;
    uint32_t max_length; /* in units, or REGEXP_UNBOUNDED */
    bool is_anchored;
    bool ends_text;  /* every match of it does */
    bool is_certain; /* every match goes through it once */
} node_plan;

typedef struct compiler {
    arena *memory;
    const regexp_tree *tree;
    node_plan *plans;
    regexp_instruction *code;
    VECTOR(regexp_filter) filters;
    uint32_t register_count;
} compiler;

static const outlook ANYTHING = {.is_open = true};

static outlook either(outlook a, outlook b)
{
    for (uint32_t i = 0; i < FILTER_WORDS; i++)
        a.filter.words[i] |= b.filter.words[i];
    a.is_open |= b.is_open;
    return a;
}

static outlook followed_by(outlook a, outlook b)
{
    if (!a.is_open)
        return a;
    a.is_open = false;
    return either(a, b);
}

static regexp_filter filter_of(outlook ahead)
{
    if (ahead.is_open)
        memset(&ahead.filter, UINT8_MAX, sizeof ahead.filter);
    return ahead.filter;
}

static bool overlap(regexp_filter a, regexp_filter b)
{
    for (uint32_t i = 0; i < FILTER_WORDS; i++) {
        if (a.words[i] & b.words[i])
            return true;
    }
    return false;
}

static uint32_t add_filter(compiler *c, outlook ahead)
{
    vector_push(c->memory, &c->filters, filter_of(ahead));
    return c->filters.count - 1;
}

static uint16_t other_case(const regexp_node *unit)
{
    return (uint16_t)next_in_orbit(unit->value, unit->rule);
}

static uint32_t saturate(uint64_t length)
{
    return (uint32_t)MIN(length, REGEXP_UNBOUNDED);
}

/* The parts that a repeat's loop needs. */
typedef struct loop_shape {
    bool counts;
    bool checks_progress;
    bool clears;
    bool skips_first_split;
    bool loops;
} loop_shape;

static loop_shape shape_of(const compiler *c, const regexp_node *repeat)
{
    bool may_be_empty = c->plans[repeat->last_child].may_be_empty;
    bool is_option = repeat->min == 0 && repeat->max == 1;
    bool is_star = repeat->min == 0 && repeat->max == REGEXP_UNBOUNDED;
    bool is_plus = repeat->min == 1 && repeat->max == REGEXP_UNBOUNDED && !may_be_empty;
    return (loop_shape){
        .counts = !is_option && !is_star && !is_plus,
        .checks_progress = may_be_empty,
        .clears = !is_option && repeat->first_group < repeat->end_group,
        .skips_first_split = is_plus,
        .loops = !is_option,
    };
}

static node_plan measure_leaf(const compiler *c, const regexp_node *node)
{
    node_plan plan = {.size = 1, .max_length = 1};
    regexp_filter *filter = &plan.first.filter;
    if (node->kind == NODE_UNIT) {
        filter_add(filter, MIN(node->value, (uint32_t)AHEAD_WIDE));
        filter_add(filter, MIN(other_case(node), AHEAD_WIDE));
        if (node->value <= MAX_LATIN1 && other_case(node) == node->value)
            plan.literal = (regexp_literal){0, 1, {(char)node->value}};
    } else if (node->kind == NODE_CLASS || node->kind == NODE_RUN) {
        const regexp_class *class = &c->tree->classes.items[node->value];
        *filter = node->is_backward ? filter_of(ANYTHING) : class->filter;
        plan.max_length =
            saturate((uint64_t)(node->kind == NODE_RUN ? node->max : 1) << class->reads_pairs);
        plan.may_be_empty = plan.first.is_open = node->kind == NODE_RUN && node->min == 0;
    } else if (node->kind == NODE_REFERENCE) {
        *filter = filter_of(ANYTHING);
        plan.may_be_empty = true;
        plan.max_length = REGEXP_UNBOUNDED;
    } else {
        plan.max_length = 0;
        plan.ends_text = node->value == RE_TEXT_END;
        plan.may_be_empty = true;
        plan.is_anchored = node->value == RE_TEXT_START;
        plan.first.is_open = node->value != RE_TEXT_END;
        if (node->value == RE_TEXT_END)
            filter_add(filter, AHEAD_END);
    }
    return plan;
}

/* The longest among its children's, and among the rows of its units. */
static regexp_literal literal_of_sequence(const compiler *c, const regexp_node *node)
{
    regexp_literal best = {0};
    regexp_literal row = {0};
    for (uint32_t i = node->last_child; i != NO_INDEX; i = c->tree->nodes.items[i].previous) {
        regexp_literal own = c->plans[i].literal;
        bool is_unit = c->tree->nodes.items[i].kind == NODE_UNIT && own.length > 0;
        if (is_unit) {
            own.length = (uint8_t)MIN(row.length + 1, MAX_LITERAL_LENGTH);
            memcpy(own.units + 1, row.units, own.length - 1U);
        }
        row = is_unit ? own : (regexp_literal){0};
        best.farthest = saturate((uint64_t)best.farthest + c->plans[i].max_length);
        if (own.length >= best.length)
            best = own;
    }
    return best;
}

static node_plan measure_sequence(const compiler *c, const regexp_node *node)
{
    node_plan plan = {
        .first = ANYTHING, .literal = literal_of_sequence(c, node), .may_be_empty = true};
    for (uint32_t i = node->last_child; i != NO_INDEX; i = c->tree->nodes.items[i].previous) {
        plan.first = followed_by(c->plans[i].first, plan.first);
        plan.size += c->plans[i].size;
        plan.may_be_empty &= c->plans[i].may_be_empty;
        plan.is_anchored |= c->plans[i].is_anchored;
        plan.ends_text |= c->plans[i].ends_text;
        plan.max_length = saturate((uint64_t)plan.max_length + c->plans[i].max_length);
    }
    return plan;
}

static node_plan measure_alternation(const compiler *c, const regexp_node *node)
{
    node_plan plan = {.is_anchored = true, .ends_text = true};
    for (uint32_t i = node->last_child; i != NO_INDEX; i = c->tree->nodes.items[i].previous) {
        plan.first = either(c->plans[i].first, plan.first);
        plan.size += c->plans[i].size + (i == node->last_child ? 0 : 2);
        plan.may_be_empty |= c->plans[i].may_be_empty;
        plan.is_anchored &= c->plans[i].is_anchored;
        plan.ends_text &= c->plans[i].ends_text;
        plan.max_length = MAX(plan.max_length, c->plans[i].max_length);
    }
    return plan;
}

static node_plan measure_wrapper(const compiler *c, const regexp_node *node)
{
    node_plan plan = c->plans[node->last_child];
    if (node->kind == NODE_GROUP) {
        plan.size += 2;
    } else if (node->kind == NODE_REPEAT) {
        loop_shape shape = shape_of(c, node);
        plan.size += 1U + 3U * shape.counts + 2U * shape.checks_progress + shape.clears +
                     shape.skips_first_split + shape.loops;
        plan.first.is_open |= node->min == 0;
        plan.may_be_empty |= node->min == 0;
        plan.is_anchored &= node->min > 0;
        plan.ends_text &= node->min > 0;
        plan.literal.length = node->min > 0 ? plan.literal.length : 0;
        plan.max_length = saturate((uint64_t)plan.max_length * node->max);
    } else {
        bool is_positive = node->kind == NODE_LOOK;
        plan = (node_plan){
            .first = is_positive && !plan.first.is_open ? plan.first : ANYTHING,
            .size = plan.size + (is_positive ? 3 : 2),
            .may_be_empty = true,
        };
    }
    return plan;
}

static node_plan measure(const compiler *c, const regexp_node *node)
{
    if (node->kind == NODE_SEQUENCE)
        return measure_sequence(c, node);
    if (node->kind == NODE_ALTERNATION)
        return measure_alternation(c, node);
    return node->last_child == NO_INDEX ? measure_leaf(c, node) : measure_wrapper(c, node);
}

static void place(compiler *c, uint32_t node, uint32_t address, outlook follow)
{
    c->plans[node].address = address;
    c->plans[node].follow = follow;
}

static regexp_instruction split(compiler *c, uint32_t target, outlook ahead, uint32_t other_target,
                                outlook other_ahead)
{
    regexp_instruction instruction = {RE_SPLIT, .target = target, .other_target = other_target};
    instruction.filter = add_filter(c, ahead);
    instruction.other_filter = add_filter(c, other_ahead);
    return instruction;
}

static regexp_instruction leaf_instruction(compiler *c, const regexp_node *node, outlook follow)
{
    switch (node->kind) {
    case NODE_UNIT:
        return (regexp_instruction){RE_UNIT, .unit = (uint16_t)node->value,
                                    .other_case = other_case(node)};
    case NODE_CLASS:
        return (regexp_instruction){node->is_backward ? RE_CLASS_BEHIND : RE_CLASS,
                                    .operand = node->value};
    case NODE_REFERENCE:
        return (regexp_instruction){node->is_backward ? RE_REFERENCE_BEHIND : RE_REFERENCE,
                                    .operand = node->value, .rule = node->rule};
    case NODE_ASSERTION:
        return (regexp_instruction){.opcode = (regexp_opcode)node->value, .rule = node->rule};
    default:
        break;
    }
    regexp_opcode opcode = node->is_lazy ? RE_LAZY_RUN : RE_GREEDY_RUN;
    if (!overlap(c->tree->classes.items[node->value].filter, filter_of(follow)))
        opcode = RE_WHOLE_RUN;
    return (regexp_instruction){opcode, .operand = node->value, .filter = add_filter(c, follow),
                                .min = node->min, .max = node->max};
}

static void emit_sequence(compiler *c, const regexp_node *node, const node_plan *plan)
{
    uint32_t address = plan->address + plan->size;
    outlook follow = plan->follow;
    for (uint32_t i = node->last_child; i != NO_INDEX; i = c->tree->nodes.items[i].previous) {
        address -= c->plans[i].size;
        place(c, i, address, follow);
        c->plans[i].is_certain = plan->is_certain;
        follow = followed_by(c->plans[i].first, follow);
    }
}

/* Each alternative but the last stands between a split and a jump to the end. */
static void emit_alternation(compiler *c, const regexp_node *node, const node_plan *plan)
{
    uint32_t end = plan->address + plan->size;
    uint32_t later = end;
    outlook later_ahead = {0};
    for (uint32_t i = node->last_child; i != NO_INDEX; i = c->tree->nodes.items[i].previous) {
        bool is_last = i == node->last_child;
        uint32_t address = later - !is_last - c->plans[i].size;
        outlook ahead = followed_by(c->plans[i].first, plan->follow);
        place(c, i, address, plan->follow);
        if (!is_last) {
            c->code[later - 1] = (regexp_instruction){RE_JUMP, .target = end};
            c->code[address - 1] = split(c, address, ahead, later, later_ahead);
        }
        later = address - !is_last;
        later_ahead = either(ahead, later_ahead);
    }
}

static void emit_repeat(compiler *c, const regexp_node *node, const node_plan *plan)
{
    loop_shape shape = shape_of(c, node);
    const node_plan *body = &c->plans[node->last_child];
    uint32_t end = plan->address + plan->size;
    uint32_t mark = c->register_count;
    uint32_t counter = mark + 1;
    c->register_count += shape.counts || shape.checks_progress ? 2 : 0;

    uint32_t at = plan->address;
    if (shape.counts)
        c->code[at++] = (regexp_instruction){RE_COUNT_START, .operand = counter};
    if (shape.skips_first_split)
        c->code[at++] = (regexp_instruction){RE_JUMP, .target = plan->address + 2};
    uint32_t head = at;
    if (shape.counts)
        c->code[at++] = (regexp_instruction){RE_COUNT_TEST, .operand = counter, .target = end,
                                             .min = node->min, .max = node->max};
    outlook again = followed_by(body->first, plan->follow);
    c->code[at] = node->is_lazy ? split(c, end, plan->follow, at + 1, again)
                                : split(c, at + 1, again, end, plan->follow);
    at++;
    if (shape.checks_progress)
        c->code[at++] = (regexp_instruction){RE_SAVE, .operand = mark};
    if (shape.clears)
        c->code[at++] = (regexp_instruction){RE_CLEAR, .min = 2 * node->first_group,
                                             .max = 2 * node->end_group};
    place(c, node->last_child, at, shape.loops ? either(again, plan->follow) : plan->follow);
    at += body->size;
    if (shape.checks_progress)
        c->code[at++] = (regexp_instruction){RE_PROGRESS, .operand = mark, .min = node->min};
    if (shape.counts)
        c->code[at++] = (regexp_instruction){RE_COUNT_STEP, .operand = counter};
    if (shape.loops)
        c->code[at] = (regexp_instruction){RE_JUMP, .target = head};
}

static void emit_look(compiler *c, const regexp_node *node, const node_plan *plan)
{
    uint32_t end = plan->address + plan->size;
    place(c, node->last_child, plan->address + 1, ANYTHING);
    if (node->kind == NODE_NEGATIVE_LOOK) {
        c->code[plan->address] = (regexp_instruction){RE_LOOK, .target = end};
        c->code[end - 1] = (regexp_instruction){.opcode = RE_LOOK_REJECT};
    } else {
        c->code[plan->address] = (regexp_instruction){RE_LOOK, .target = end - 1};
        c->code[end - 2] = (regexp_instruction){RE_LOOK_ACCEPT, .target = end};
        c->code[end - 1] = (regexp_instruction){.opcode = RE_FAIL};
    }
}

static void emit_group(compiler *c, const regexp_node *node, const node_plan *plan)
{
    regexp_opcode opcode = plan->is_certain ? RE_MARK : RE_SAVE;
    c->code[plan->address] =
        (regexp_instruction){opcode, .operand = 2 * node->value + node->is_backward};
    place(c, node->last_child, plan->address + 1, plan->follow);
    c->plans[node->last_child].is_certain = plan->is_certain;
    c->code[plan->address + plan->size - 1] =
        (regexp_instruction){opcode, .operand = 2 * node->value + !node->is_backward};
}

static void emit(compiler *c, const regexp_node *node, const node_plan *plan)
{
    switch (node->kind) {
    case NODE_SEQUENCE:
        emit_sequence(c, node, plan);
        break;
    case NODE_ALTERNATION:
        emit_alternation(c, node, plan);
        break;
    case NODE_REPEAT:
        emit_repeat(c, node, plan);
        break;
    case NODE_LOOK:
    case NODE_NEGATIVE_LOOK:
        emit_look(c, node, plan);
        break;
    case NODE_GROUP:
        emit_group(c, node, plan);
        break;
    default:
        c->code[plan->address] = leaf_instruction(c, node, plan->follow);
    }
}

static uint32_t only_latin1_member(regexp_filter filter)
{
    uint32_t member = NO_INDEX;
    for (uint32_t i = 0; i < AHEAD_WIDE / 64; i++) {
        if (filter.words[i] == 0)
            continue;
        if (member != NO_INDEX || !is_power_of_two(filter.words[i]))
            return NO_INDEX;
        member = i * 64 + lowest_bit(filter.words[i]);
    }
    return member;
}

static byte_vector store_names(const compiler *c)
{
    byte_vector bytes = {0};
    const group_name *names = c->tree->names.items;
    for (uint32_t i = 0, start = 0; i < c->tree->names.count; start += names[i++].text.length) {
        stored_name stored = {names[i].group, start, names[i].text.length};
        vector_append(c->memory, &bytes, &stored, sizeof stored);
    }
    for (uint32_t i = 0; i < c->tree->names.count; i++)
        vector_append(c->memory, &bytes, names[i].text.wide,
                      sizeof(uint16_t) * names[i].text.length);
    return bytes;
}

static const regexp_program *assemble(const compiler *c, const node_plan *root)
{
    const regexp_tree *tree = c->tree;
    regexp_program header = {
        .start = filter_of(root->first),
        .only_start = only_latin1_member(filter_of(root->first)),
        .literal = root->literal,
        .is_literal = root->literal.length > 0 && root->literal.length == root->size,
        .is_anchored = root->is_anchored || tree->flags & REGEXP_STICKY,
        .is_by_code_point = tree->flags & REGEXP_BY_CODE_POINT,
        .farthest_start = root->ends_text ? root->max_length : REGEXP_UNBOUNDED,
        .name_count = tree->names.count,
        .instruction_count = root->size + 1,
        .group_count = tree->group_count,
        .register_count = c->register_count,
    };
    size_t code_size = (root->size + 1) * sizeof(regexp_instruction);
    header.classes_offset = sizeof header + code_size;
    header.filters_offset = header.classes_offset + tree->classes.count * sizeof(regexp_class);
    header.ranges_offset = header.filters_offset + c->filters.count * sizeof(regexp_filter);
    header.names_offset = header.ranges_offset + tree->ranges.count * sizeof(code_range);
    byte_vector names = store_names(c);
    header.size = header.names_offset + names.count;

    byte_vector bytes = {0};
    vector_reserve(c->memory, &bytes, header.size);
    vector_append(c->memory, &bytes, &header, sizeof header);
    vector_append(c->memory, &bytes, c->code, code_size);
    vector_append(c->memory, &bytes, tree->classes.items, header.filters_offset - bytes.count);
    vector_append(c->memory, &bytes, c->filters.items, header.ranges_offset - bytes.count);
    vector_append(c->memory, &bytes, tree->ranges.items, header.names_offset - bytes.count);
    vector_append(c->memory, &bytes, names.items, names.count);
    return (const regexp_program *)bytes.items;
}

const char *regexp_compile(arena *memory, const regexp_host *host, text_span pattern,
                           uint32_t flags, const regexp_program **program)
{
    regexp_tree tree;
    regexp_work work = {memory, host, 0};
    const char *error = regexp_parse(&work, pattern, flags, &tree);
    if (error)
        return error;

    compiler c = {memory, &tree, arena_array(memory, node_plan, tree.nodes.count),
                  .register_count = 2 * tree.group_count};
    bool has_references = false; /* which could see what an abandoned attempt saved */
    for (uint32_t i = 0; i < tree.nodes.count; i++) {
        c.plans[i] = measure(&c, &tree.nodes.items[i]);
        has_references |= tree.nodes.items[i].kind == NODE_REFERENCE;
    }

    uint32_t root = tree.nodes.count - 1;
    c.code = arena_array(memory, regexp_instruction, c.plans[root].size + 1);
    c.code[c.plans[root].size] = (regexp_instruction){.opcode = RE_MATCH};
    place(&c, root, 0, ANYTHING);
    c.plans[root].is_certain = !has_references;
    for (uint32_t i = tree.nodes.count; i-- > 0;) {
        regexp_spend(&work, 0);
        emit(&c, &tree.nodes.items[i], &c.plans[i]);
    }

    *program = assemble(&c, &c.plans[root]);
    return NULL;
}

size_t regexp_size(const regexp_program *program)
{
    return program->size;
}

uint32_t regexp_group_count(const regexp_program *program)
{
    return program->group_count;
}

uint32_t regexp_name_count(const regexp_program *program)
{
    return program->name_count;
}

regexp_name regexp_name_at(const regexp_program *program, uint32_t index)
{
    const stored_name *names =
        (const stored_name *)((const uint8_t *)program + program->names_offset);
    const uint16_t *units = (const uint16_t *)(names + program->name_count);
    return (regexp_name){span_of_units(units + names[index].start, names[index].length),
                         names[index].group};
}
