#include "codegen/x64/assembler.h"

enum { SHORT_JUMP_SIZE = 2, LONG_JUMP_SIZE = 5, LONG_BRANCH_SIZE = 6 };

/* A jump or a padding. */
typedef struct gap {
    uint32_t offset;
    label goal;      /* NO_INDEX for a padding */
    uint32_t shrink; /* of this gap and all before it */
    uint8_t room;
    uint8_t size;
    uint8_t condition;
    uint8_t alignment;
} gap;

typedef struct label_place {
    uint32_t offset;
    uint32_t gaps_before;
} label_place;

/* Four bytes to which the distance from them to a label is added. */
typedef struct label_use {
    label_place field;
    label goal;
} label_use;

static label_place here(const assembler *as)
{
    return (label_place){code_offset(as), as->gaps.count};
}

label new_labels(assembler *as, uint32_t count)
{
    vector_reserve(as->memory, &as->labels, count);
    as->labels.count += count;
    return as->labels.count - count;
}

void bind_label(assembler *as, label name)
{
    as->labels.items[name] = here(as);
}

/* ---- Bytes ---- */

void put_bytes(assembler *as, const uint8_t *bytes, uint32_t count)
{
    vector_append(as->memory, &as->code.bytes, bytes, count);
}

void put_number(assembler *as, uint64_t number, uint32_t size)
{
    put_bytes(as, (const uint8_t *)&number, size);
}

static void add_relocation(assembler *as, uint32_t offset, relocation_kind kind,
                           reference_kind reference, uint32_t index)
{
    vector_push(as->memory, &as->code.relocations,
                (relocation){offset, (uint8_t)kind, (uint8_t)reference, index});
}

void put_encoded(assembler *as, x64_opcode opcode, x64_operands operands, rm_target place)
{
    byte_vector *bytes = &as->code.bytes;
    vector_reserve(as->memory, bytes, ENCODING_ROOM);
    operands.rm = place.rm;
    encoded made = x64_encode(bytes->items + bytes->count, opcode, &operands);
    uint32_t field = bytes->count + made.displacement_offset;
    bytes->count += made.length;
    if (place.reference == REFERENCE_NONE)
        return;
    if (place.reference == REFERENCE_THREAD) {
        add_relocation(as, field, RELOCATE_ABSOLUTE32, place.reference, place.index);
        return;
    }

    uint32_t from_end = (uint32_t)place.rm.displacement + field - bytes->count;
    memcpy(bytes->items + field, &from_end, sizeof from_end);
    if (place.reference == REFERENCE_CODE)
        vector_push(as->memory, &as->label_uses, (label_use){{field, as->gaps.count}, place.index});
    else
        add_relocation(as, field, RELOCATE_RELATIVE32, place.reference, place.index);
}

void put_in_opcode(assembler *as, uint32_t escape, uint32_t opcode, uint32_t size,
                   uint32_t physical)
{
    if (size == 8 || physical >= R8)
        PUT(as, (uint8_t)(0x40 | (size & 8) | physical >> 3));
    if (escape)
        PUT(as, (uint8_t)escape);
    PUT(as, (uint8_t)(opcode | (physical & 7)));
}

void put_address(assembler *as, reference_kind reference, uint32_t index)
{
    add_relocation(as, code_offset(as), RELOCATE_ABSOLUTE64, reference, index);
    put_number(as, 0, sizeof(uint64_t));
}

/* A `test eax` whose immediate is the distance, so that changing one byte makes the jump. */
void put_patch_point(assembler *as, label goal, value_id assume)
{
    enum { TEST_EAX = 0xa9, DISTANCE_SIZE = 4 };
    add_relocation(as, code_offset(as), RELOCATE_PATCH_POINT, REFERENCE_NONE, assume);
    PUT(as, TEST_EAX);
    vector_push(as->memory, &as->label_uses, (label_use){here(as), goal});
    put_number(as, (uint64_t)-DISTANCE_SIZE, DISTANCE_SIZE);
}

/* ---- Gaps ---- */

static void add_gap(assembler *as, gap wanted)
{
    wanted.offset = code_offset(as);
    wanted.size = wanted.room;
    vector_push(as->memory, &as->gaps, wanted);
    vector_reserve(as->memory, &as->code.bytes, wanted.room);
    as->code.bytes.count += wanted.room;
}

static void add_jump(assembler *as, uint32_t condition, label goal)
{
    add_gap(as, (gap){.goal = goal,
                      .room = condition == ALWAYS ? LONG_JUMP_SIZE : LONG_BRANCH_SIZE,
                      .condition = (uint8_t)condition});
}

void put_jump(assembler *as, uint32_t condition, label goal)
{
    if (condition == IF_FLOAT_NOT_EQUAL) {
        add_jump(as, IF_NOT_EQUAL, goal);
        add_jump(as, IF_PARITY, goal);
    } else if (condition == IF_FLOAT_EQUAL) {
        label unordered = new_labels(as, 1);
        add_jump(as, IF_PARITY, unordered);
        add_jump(as, IF_EQUAL, goal);
        bind_label(as, unordered);
    } else {
        add_jump(as, condition, goal);
    }
}

void put_padding(assembler *as, uint32_t alignment, uint32_t most)
{
    add_gap(as, (gap){.goal = NO_INDEX, .room = (uint8_t)most, .alignment = (uint8_t)alignment});
}

/* ---- Finishing ---- */

static uint32_t final_offset(const assembler *as, label_place place)
{
    return place.offset - (place.gaps_before ? as->gaps.items[place.gaps_before - 1].shrink : 0);
}

static uint32_t label_offset(const assembler *as, label name)
{
    return final_offset(as, as->labels.items[name]);
}

/* From the end of the jump. */
static int32_t jump_distance(const assembler *as, const gap *jump)
{
    return (int32_t)(label_offset(as, jump->goal) - (jump->offset + jump->room - jump->shrink));
}

/* No distance grows as gaps shrink, so a jump that is short enough once stays so. */
static void shorten_jumps(assembler *as)
{
    for (uint32_t i = 0; i < as->gaps.count; i++) {
        gap *jump = &as->gaps.items[i];
        if (jump->goal == NO_INDEX || jump->size == SHORT_JUMP_SIZE)
            continue;
        int32_t distance = jump_distance(as, jump);
        if (distance <= INT8_MAX && distance + jump->room - SHORT_JUMP_SIZE >= INT8_MIN)
            jump->size = SHORT_JUMP_SIZE;
    }
}

static void sum_shrinks(assembler *as, bool settles_padding)
{
    uint32_t shrink = 0;
    for (uint32_t i = 0; i < as->gaps.count; i++) {
        gap *next = &as->gaps.items[i];
        if (settles_padding && next->goal == NO_INDEX) {
            uint32_t wanted = -(next->offset - shrink) & (next->alignment - 1U);
            next->size = (uint8_t)(wanted <= next->room ? wanted : 0);
        }
        shrink += (uint32_t)(next->room - next->size);
        next->shrink = shrink;
    }
}

static void write_no_ops(uint8_t *at, uint32_t size)
{
    enum { LONGEST = 9 };
    static const uint8_t no_ops[LONGEST][LONGEST] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
        {0x66, 0x0f, 0x1f, 0x84},
    };
    for (uint32_t length; size > 0; size -= length, at += length) {
        length = MIN(size, LONGEST);
        memcpy(at, no_ops[length - 1], length);
    }
}

static void write_gap(const assembler *as, const gap *wanted, uint8_t *at)
{
    if (wanted->goal == NO_INDEX) {
        write_no_ops(at, wanted->size);
        return;
    }
    int32_t distance = jump_distance(as, wanted);
    if (wanted->size == SHORT_JUMP_SIZE) {
        at[0] = wanted->condition == ALWAYS ? 0xeb : 0x70 | wanted->condition;
        at[1] = (uint8_t)distance;
        return;
    }
    at[0] = wanted->condition == ALWAYS ? 0xe9 : 0x0f;
    at[1] = 0x80 | wanted->condition;
    memcpy(at + wanted->size - sizeof distance, &distance, sizeof distance);
}

static void close_gaps(assembler *as)
{
    uint8_t *bytes = as->code.bytes.items;
    uint32_t read = 0;
    uint32_t written = 0;
    for (uint32_t i = 0; i < as->gaps.count; i++) {
        const gap *next = &as->gaps.items[i];
        memmove(bytes + written, bytes + read, next->offset - read);
        written += next->offset - read;
        write_gap(as, next, bytes + written);
        written += next->size;
        read = next->offset + next->room;
    }
    memmove(bytes + written, bytes + read, code_offset(as) - read);
    as->code.bytes.count -= read - written;
}

/* For rising offsets, with the cursor at 0 before the first. */
static uint32_t moved_offset(const assembler *as, uint32_t offset, uint32_t *cursor)
{
    while (*cursor < as->gaps.count && as->gaps.items[*cursor].offset < offset)
        ++*cursor;
    return final_offset(as, (label_place){offset, *cursor});
}

static void move_records(assembler *as)
{
    machine_code *code = &as->code;
    for (uint32_t i = 0, cursor = 0; i < code->relocations.count; i++) {
        relocation *field = &code->relocations.items[i];
        field->offset = moved_offset(as, field->offset, &cursor);
        if (field->reference == REFERENCE_CODE)
            field->index = label_offset(as, field->index);
    }
    for (uint32_t i = 0, cursor = 0; i < code->sites.count; i++) {
        code_site *site = &code->sites.items[i];
        site->offset = moved_offset(as, site->offset, &cursor);
        if (site->handler)
            site->handler = label_offset(as, site->handler - 1);
    }
    for (uint32_t i = 0, cursor = 0; i < code->marks.count; i++)
        code->marks.items[i].offset = moved_offset(as, code->marks.items[i].offset, &cursor);
    code->prologue.start = moved_offset(as, code->prologue.start, &(uint32_t){0});
    code->prologue.end = moved_offset(as, code->prologue.end, &(uint32_t){0});
    for (uint32_t i = 0; i < as->label_uses.count; i++) {
        uint32_t field = final_offset(as, as->label_uses.items[i].field);
        uint32_t distance;
        memcpy(&distance, code->bytes.items + field, sizeof distance);
        distance += label_offset(as, as->label_uses.items[i].goal) - field;
        memcpy(code->bytes.items + field, &distance, sizeof distance);
    }
}

machine_code finish_assembly(assembler *as)
{
    enum { ROUNDS = 2 };
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        shorten_jumps(as);
        sum_shrinks(as, round == ROUNDS);
    }
    close_gaps(as);
    move_records(as);
    return as->code;
}
