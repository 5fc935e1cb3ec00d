/* Chooses, for each web in each loop, the register that it should have there, or none.
 *
 * Benefits and costs are in loads and stores for each run of the function. */
#include "base/ranking.h"
#include "codegen/allocate/allocator.h"

#define WRITE_COST 1.5F       /* a store, and the wait for it of the next load */
#define SAVE_COST 1.0F        /* a push and a pop */
#define BORDER_MOVE_COST 1.0F /* into a loop and out again */
#define BORDER_SPILL_COST 2.0F
#define OBSTACLE_COST 1.5F
#define TIE_BREAK 0.01F
#define IDLE_WORTH 1e-25F

enum { LONGEST_SCAN = 64 };

/* The occurrences of one web in the blocks whose innermost loop is the same. */
typedef struct piece {
    virtual_register web;
    block_id loop;  /* the entry block stands for the code outside all loops */
    uint32_t first; /* an occurrence, which starts a list in `next_in_piece` */
    float benefit;
    float length; /* weighted by frequency */

    /* The web's pieces in the loops around and within this one; NO_INDEX for none. */
    uint32_t outer;
    uint32_t first_inner;
    uint32_t next_inner;
    uint32_t physical; /* NO_INDEX until it is decided */
} piece;

typedef struct block_room {
    register_set wished;    /* by webs that have that register in another loop */
    register_set spanning;  /* planned from its start to its end */
    uint32_t first_partial; /* starts a list, in `next_partial`, of the other planned occurrences */
    register_set clobbered[2]; /* by its code: of any other value, and of a reference */
    uint8_t integers;          /* how many more values leave enough registers for the local ones */
    uint8_t vectors;
    float frequency;
    float entries; /* of a header: how often its loop is entered */
} block_room;

typedef struct planner {
    allocator *a;
    VECTOR(piece) pieces;
    uint32_t *next_in_piece; /* by occurrence */
    uint32_t *next_partial;
    bool *has_wished; /* by leader */
    block_room *rooms;
} planner;

static block_id loop_or_entry(block_id loop)
{
    return loop == NO_BLOCK ? ENTRY_BLOCK : loop;
}

/* ---- What each block has room for ---- */

typedef struct pressure {
    int32_t integers;
    int32_t vectors;
} pressure;

/* By instruction: how many more local values are live after it than before. */
static pressure *find_pressure_changes(const allocator *a)
{
    pressure *changes = arena_zeroed(a->memory, pressure, a->fn->code.count);
    for (virtual_register value = 0; value < a->fn->registers.count; value++) {
        const value_record *record = &a->values[value];
        if (record->kind != VALUE_LOCAL || record->last_home_read == 0)
            continue;
        pressure *born = &changes[record->birth / 2];
        pressure *dead = &changes[record->last_home_read / 2];
        bool is_vector = registers_for_type(record->type) == target.vectors;
        *(is_vector ? &born->vectors : &born->integers) += 1;
        *(is_vector ? &dead->vectors : &dead->integers) -= 1;
    }
    return changes;
}

static uint8_t room_beside(register_set registers, int32_t local_count)
{
    return (uint8_t)MAX((int32_t)register_count(registers) - local_count, 0);
}

static void measure_rooms(planner *p)
{
    const allocator *a = p->a;
    const pressure *changes = find_pressure_changes(a);
    for (block_id id = 0; id < a->fn->blocks.count; id++) {
        const machine_block *source = &a->fn->blocks.items[id];
        pressure now = {0};
        pressure most = {0};
        for (uint32_t at = source->first; at < source->end; at++) {
            now.integers += changes[at].integers;
            now.vectors += changes[at].vectors;
            most = (pressure){MAX(most.integers, now.integers), MAX(most.vectors, now.vectors)};
        }
        p->rooms[id] = (block_room){
            .first_partial = NO_INDEX,
            .clobbered = {clobbered_between(a, source->first, source->end - 1, WEFT_I64),
                          clobbered_between(a, source->first, source->end - 1, WEFT_REF)},
            .integers = room_beside(usable_registers(a, WEFT_I64), most.integers),
            .vectors = room_beside(target.vectors, most.vectors),
            .frequency = source->frequency,
        };
        if (source->loop == id)
            for_each_neighbour (predecessor, a->flow.predecessors, id)
                p->rooms[id].entries += predecessor < id ? frequency_of(a, predecessor) : 0;
    }
}

static uint8_t *room_for(const planner *p, block_id id, register_set registers)
{
    return registers == target.vectors ? &p->rooms[id].vectors : &p->rooms[id].integers;
}

/* ---- Pieces ---- */

static float benefit_of(const allocator *a, const occurrence *here)
{
    bool is_written = !here->is_live_in && !a->values[here->value].is_parameter;
    return frequency_of(a, here->block) * (is_written ? WRITE_COST : (float)here->is_read);
}

static void cut_web(planner *p, virtual_register web, uint32_t *piece_in_loop)
{
    const allocator *a = p->a;
    uint32_t first_piece = p->pieces.count;
    for_each_occurrence_of_web (index, a, web) {
        const occurrence *here = &a->occurrences.items[index];
        block_id loop = loop_or_entry(a->fn->blocks.items[here->block].loop);
        if (piece_in_loop[loop] == NO_INDEX || piece_in_loop[loop] < first_piece) {
            piece_in_loop[loop] = p->pieces.count;
            vector_push(a->memory, &p->pieces,
                        (piece){web, loop, NO_INDEX, 0, 0, NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX});
        }
        piece *part = &p->pieces.items[piece_in_loop[loop]];
        p->next_in_piece[index] = part->first;
        part->first = index;
        part->benefit += benefit_of(a, here);
        part->length += frequency_of(a, here->block) * (float)(here->to - here->from + 1);
    }

    for (uint32_t i = first_piece; i < p->pieces.count; i++) {
        piece *part = &p->pieces.items[i];
        uint32_t outer = piece_in_loop[loop_or_entry(a->fn->blocks.items[part->loop].outer_loop)];
        if (outer == NO_INDEX || outer < first_piece || outer == i)
            continue;
        part->outer = outer;
        part->next_inner = p->pieces.items[outer].first_inner;
        p->pieces.items[outer].first_inner = i;
    }
}

/* ---- Choosing ---- */

static bool is_throughout(const occurrence *here)
{
    return here->is_live_in & here->is_live_out;
}

/* The registers that a value would have to leave, were it live throughout the block. */
static register_set obstacles_across(const planner *p, block_id id, uint32_t type)
{
    return p->a->blocks[id].planned | p->rooms[id].clobbered[type == WEFT_REF];
}

/* Likewise for a value that is born in the block, or dies there. */
static register_set obstacles_within(const planner *p, const occurrence *here, uint32_t type)
{
    const allocator *a = p->a;
    const block_room *room = &p->rooms[here->block];
    register_set clobbered = clobbered_between(a, (here->from + 1) / 2, here->to / 2, type);
    if (adjacency_count(a->occurrences_in, here->block) > LONGEST_SCAN)
        return clobbered | a->blocks[here->block].planned;
    register_set taken = room->spanning;
    for (uint32_t index = room->first_partial; index != NO_INDEX; index = p->next_partial[index]) {
        const occurrence *other = &a->occurrences.items[index];
        taken |= only(other->planned) * overlap(here, other);
    }
    return clobbered | taken;
}

/* Of each register of one class, four to a vector. */
typedef float four_costs __attribute__((vector_size(16)));
typedef uint32_t four_masks __attribute__((vector_size(16)));

typedef struct bill {
    uint32_t lowest;
    four_costs costs[LARGEST_CLASS / 4];
} bill;

static inline void charge(bill *sum, register_set registers, float amount)
{
    four_masks set = (four_masks){0} + (uint32_t)(registers >> sum->lowest);
    four_masks amounts = (four_masks)((four_costs){0} + amount);
#pragma GCC unroll 8
    for (uint32_t i = 0; i < COUNT_OF(sum->costs); i++)
        sum->costs[i] +=
            (four_costs)(amounts & (four_masks)((set & (four_masks){1, 2, 4, 8} << 4 * i) != 0));
}

/* Among equals the highest wins, since local values start from the lowest. */
static uint32_t cheapest(const bill *sum, register_set registers, float most)
{
    float costs[LARGEST_CLASS];
    memcpy(costs, sum->costs, sizeof costs);
    uint32_t best = NO_PHYSICAL;
    for_each_bit (physical, registers) {
        float cost = costs[physical - sum->lowest];
        best = cost <= most ? (uint32_t)physical : best;
        most = MIN(most, cost);
    }
    return best;
}

/* Returns the registers that other webs wish for. */
static register_set charge_obstacles(const planner *p, const piece *part, bill *costs)
{
    const allocator *a = p->a;
    uint32_t type = a->values[part->web].type;
    register_set registers = usable_registers(a, type);
    register_set wished = 0;
    register_set run = 0;
    float run_cost = 0;
    for (uint32_t index = part->first; index != NO_INDEX; index = p->next_in_piece[index]) {
        const occurrence *here = &a->occurrences.items[index];
        register_set obstacles = registers;
        if (!is_throughout(here))
            obstacles &= obstacles_within(p, here, type);
        else if (*room_for(p, here->block, registers) > 0)
            obstacles &= obstacles_across(p, here->block, type);
        if (obstacles != run) {
            charge(costs, run, run_cost);
            run = obstacles;
            run_cost = 0;
        }
        run_cost += OBSTACLE_COST * p->rooms[here->block].frequency;
        wished |= p->rooms[here->block].wished;
    }
    charge(costs, run, run_cost);
    return wished;
}

/* The registers that are in the way in any of the web's loops. */
static register_set find_distant_obstacles(const planner *p, virtual_register web)
{
    const allocator *a = p->a;
    register_set obstacles = 0;
    for_each_occurrence_of_web (index, a, web) {
        const occurrence *here = &a->occurrences.items[index];
        if (is_throughout(here))
            obstacles |= obstacles_across(p, here->block, a->values[web].type);
    }
    return obstacles;
}

/* Adds the cost of crossing a loop's border. Returns what any register saves there. */
static float charge_border(const planner *p, const piece *neighbour, block_id loop, bill *costs)
{
    float crossings = p->rooms[loop].entries;
    if (neighbour->physical == NO_INDEX)
        return 0;
    if (neighbour->physical == NO_PHYSICAL)
        return -crossings;
    charge(costs, ~only(neighbour->physical), BORDER_MOVE_COST * crossings);
    return BORDER_SPILL_COST * crossings;
}

static uint32_t choose(const planner *p, const piece *part)
{
    const allocator *a = p->a;
    const value_record *leader = &a->values[part->web];
    register_set registers = usable_registers(a, leader->type);
    const piece *pieces = p->pieces.items;
    bill costs = {.lowest = lowest_bit(registers)};
    float benefit = part->benefit;
    if (part->outer != NO_INDEX)
        benefit += charge_border(p, &pieces[part->outer], part->loop, &costs);
    for (uint32_t i = part->first_inner; i != NO_INDEX; i = pieces[i].next_inner)
        benefit += charge_border(p, &pieces[i], pieces[i].loop, &costs);
    if (benefit <= 0)
        return NO_PHYSICAL;

    float tie_break = TIE_BREAK * MIN(benefit, 1);
    register_set wished = charge_obstacles(p, part, &costs);
    charge(&costs, ~a->paid, SAVE_COST);
    charge(&costs, wished | target.preserved, tie_break);
    charge(&costs, ~only(leader->hint), tie_break);
    if (part->loop != ENTRY_BLOCK && !p->has_wished[part->web])
        charge(&costs, find_distant_obstacles(p, part->web),
               BORDER_MOVE_COST * p->rooms[part->loop].entries + 2 * tie_break);
    return cheapest(&costs, registers, benefit);
}

static void adopt(planner *p, const piece *part, uint32_t physical, uint32_t rank)
{
    allocator *a = p->a;
    register_set registers = usable_registers(a, a->values[part->web].type);
    for (uint32_t index = part->first; index != NO_INDEX; index = p->next_in_piece[index]) {
        occurrence *here = &a->occurrences.items[index];
        here->planned = (uint8_t)physical;
        here->rank = rank;
        uint8_t *room = room_for(p, here->block, registers);
        if (*room > 0 && !(a->blocks[here->block].planned & only(physical)) && here->is_live_out)
            --*room;
        a->blocks[here->block].planned |= only(physical);
        if (is_throughout(here)) {
            p->rooms[here->block].spanning |= only(physical);
        } else {
            p->next_partial[index] = p->rooms[here->block].first_partial;
            p->rooms[here->block].first_partial = index;
        }
    }

    if (!p->has_wished[part->web] && part->loop != ENTRY_BLOCK)
        for_each_occurrence_of_web (index, a, part->web)
            p->rooms[a->occurrences.items[index].block].wished |= only(physical);
    p->has_wished[part->web] = true;
    a->paid |= only(physical);
}

void plan_registers(allocator *a)
{
    const machine_function *fn = a->fn;
    planner p = {
        .a = a,
        .next_in_piece = arena_array(a->memory, uint32_t, a->occurrences.count),
        .next_partial = arena_array(a->memory, uint32_t, a->occurrences.count),
        .has_wished = arena_zeroed(a->memory, bool, fn->registers.count),
        .rooms = arena_array(a->memory, block_room, fn->blocks.count),
    };
    measure_rooms(&p);
    uint32_t *piece_in_loop = arena_unset(a->memory, uint32_t, fn->blocks.count);
    for (virtual_register value = 0; value < fn->registers.count; value++)
        if (a->values[value].kind == VALUE_TRACKED && a->values[value].web == value)
            cut_web(&p, value, piece_in_loop);

    /* By benefit alone, long idle lives would crowd out many short busy ones. By benefit over
     * length, short lives in rare blocks would go before an interpreter's program counter. The
     * order is by the product of the two. Last come the pieces without uses, outer loops first. */
    float *worths = arena_array(a->memory, float, p.pieces.count);
    for (uint32_t i = 0; i < p.pieces.count; i++) {
        const piece *part = &p.pieces.items[i];
        worths[i] = part->benefit > 0 ? part->benefit / part->length * part->benefit
                                      : IDLE_WORTH / (float)(part->loop + 1);
    }
    const uint32_t *order = rank_by_weight(a->memory, worths, p.pieces.count);
    for (uint32_t rank = 0; rank < p.pieces.count; rank++) {
        piece *part = &p.pieces.items[order[rank]];
        part->physical = choose(&p, part);
        if (part->physical != NO_PHYSICAL)
            adopt(&p, part, part->physical, rank);
    }
}
