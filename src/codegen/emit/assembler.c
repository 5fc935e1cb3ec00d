#include "codegen/emit/assembler.h"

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

void bind_label_like(assembler *as, label name, label other)
{
    as->labels.items[name] = as->labels.items[other];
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

void add_relocation(assembler *as, uint32_t offset, uint32_t kind, reference_kind reference,
                    uint32_t index)
{
    vector_push(as->memory, &as->code.relocations,
                (relocation){offset, (uint8_t)kind, (uint8_t)reference, index});
}

void add_label_use(assembler *as, uint32_t offset, label goal)
{
    vector_push(as->memory, &as->label_uses, (label_use){{offset, as->gaps.count}, goal});
}

void put_address(assembler *as, reference_kind reference, uint32_t index)
{
    add_relocation(as, code_offset(as), RELOCATE_ABSOLUTE64, reference, index);
    put_number(as, 0, sizeof(uint64_t));
}

/* ---- Gaps ---- */

void add_gap(assembler *as, gap wanted)
{
    wanted.offset = code_offset(as);
    wanted.size = wanted.room;
    vector_push(as->memory, &as->gaps, wanted);
    vector_reserve(as->memory, &as->code.bytes, wanted.room);
    as->code.bytes.count += wanted.room;
}

void put_padding(assembler *as, uint32_t alignment, uint32_t most)
{
    add_gap(as, (gap){.goal = NO_INDEX, .room = (uint8_t)most, .detail = alignment});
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

/* No distance grows as gaps shrink, so a jump that is short enough once stays so. */
static void shorten_jumps(assembler *as)
{
    for (uint32_t i = 0; i < as->gaps.count; i++) {
        gap *jump = &as->gaps.items[i];
        if (jump->goal == NO_INDEX || jump->size == jump->short_size)
            continue;
        int32_t distance = (int32_t)(label_offset(as, jump->goal) - (jump->offset - jump->shrink));
        distance -= jump->origin + (distance > 0 ? jump->room - jump->short_size : 0);
        if (distance >= -jump->reach && distance < jump->reach)
            jump->size = jump->short_size;
    }
}

static void sum_shrinks(assembler *as, bool settles_padding)
{
    uint32_t shrink = 0;
    for (uint32_t i = 0; i < as->gaps.count; i++) {
        gap *next = &as->gaps.items[i];
        if (settles_padding && next->goal == NO_INDEX) {
            uint32_t wanted = -(next->offset - shrink) & (next->detail - 1);
            next->size = (uint8_t)(wanted <= next->room ? wanted : 0);
        }
        shrink += (uint32_t)(next->room - next->size);
        next->shrink = shrink;
    }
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
        write_gap(next,
                  next->goal == NO_INDEX ? 0 : (int32_t)(label_offset(as, next->goal) - written),
                  bytes + written);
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
    for (uint32_t i = 0, cursor = 0; i < code->frame_rows.count; i++)
        code->frame_rows.items[i].offset =
            moved_offset(as, code->frame_rows.items[i].offset, &cursor);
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
