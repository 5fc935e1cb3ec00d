#include "codegen/x64/assembler.h"

enum { SHORT_JUMP_SIZE = 2, LONG_JUMP_SIZE = 5, LONG_BRANCH_SIZE = 6 };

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
        add_label_use(as, field, place.index);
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

static void add_jump(assembler *as, uint32_t condition, label goal)
{
    add_gap(as, (gap){.goal = goal,
                      .room = condition == ALWAYS ? LONG_JUMP_SIZE : LONG_BRANCH_SIZE,
                      .short_size = SHORT_JUMP_SIZE,
                      .origin = SHORT_JUMP_SIZE,
                      .reach = -INT8_MIN,
                      .detail = condition});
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

void write_gap(const gap *wanted, int32_t distance, uint8_t *at)
{
    if (wanted->goal == NO_INDEX) {
        write_no_ops(at, wanted->size);
        return;
    }
    uint8_t condition = (uint8_t)wanted->detail;
    distance -= wanted->size;
    if (wanted->size == SHORT_JUMP_SIZE) {
        at[0] = condition == ALWAYS ? 0xeb : 0x70 | condition;
        at[1] = (uint8_t)distance;
        return;
    }
    at[0] = condition == ALWAYS ? 0xe9 : 0x0f;
    at[1] = 0x80 | condition;
    memcpy(at + wanted->size - sizeof distance, &distance, sizeof distance);
}
