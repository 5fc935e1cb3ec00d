#include "inspect/explain/outline.h"

#include "base/heap.h"

enum { LONGEST_WAY = 8 };

static const uint32_t *count_predecessors(arena *memory, const recorded_code *code)
{
    uint32_t *counts = arena_zeroed(memory, uint32_t, code->blocks.count);
    for (block_id id = 0; id < code->blocks.count; id++)
        for (uint32_t i = 0; i < code->blocks.items[id].edge_count; i++)
            counts[code->blocks.items[id].edges[i].target]++;
    return counts;
}

static void fill_box(arena *memory, const recorded_code *code, const uint32_t *predecessor_counts,
                     block_id first, box *run)
{
    for (block_id id = first; id != NO_BLOCK; run->block_count++) {
        const recorded_block *source = &code->blocks.items[id];
        id = NO_BLOCK;
        for (uint32_t i = 0; i < source->edge_count; i++) {
            edge way = source->edges[i];
            bool is_sure = way.probability > 1 - RARE_EDGE && predecessor_counts[way.target] == 1;
            bool turns_cold = code->blocks.items[way.target].is_cold && !source->is_cold;
            if (is_abridged(code) && is_sure)
                id = way.target;
            else if (!is_abridged(code) || !turns_cold)
                vector_push(memory, &run->exits, way);
        }
    }
}

/* Finds the boxes from the entry on, the hottest first, and puts each into `found`. */
static box *find_boxes(arena *memory, const recorded_code *code, heap *found)
{
    const recorded_block *blocks = code->blocks.items;
    const uint32_t *predecessor_counts = count_predecessors(memory, code);
    box *boxes = arena_zeroed(memory, box, code->blocks.count);
    heap waiting = {0};
    boxes[ENTRY_BLOCK].parent = NO_BLOCK;
    fill_box(memory, code, predecessor_counts, ENTRY_BLOCK, &boxes[ENTRY_BLOCK]);
    heap_push(memory, &waiting, blocks[ENTRY_BLOCK].frequency, ENTRY_BLOCK);
    while (waiting.count > 0) {
        block_id first = heap_pop(&waiting).index;
        heap_push(memory, found, blocks[first].frequency, first);
        for (uint32_t i = 0; i < boxes[first].exits.count; i++) {
            block_id next = boxes[first].exits.items[i].target;
            if (boxes[next].block_count > 0)
                continue;
            boxes[next].parent = first;
            fill_box(memory, code, predecessor_counts, next, &boxes[next]);
            heap_push(memory, &waiting, blocks[next].frequency, next);
        }
    }
    return boxes;
}

/* A box brings those on the way to it, so that the picture hangs together, but only a few: the way
 * to a hot loop can be long and dull. */
const box *outline_boxes(arena *memory, const recorded_code *code)
{
    heap found = {0};
    box *boxes = find_boxes(memory, code, &found);
    for (uint32_t room = MOST_BOXES; room > 0 && found.count > 0;) {
        block_id id = heap_pop(&found).index;
        for (uint32_t most = MIN(room, LONGEST_WAY);
             most > 0 && id != NO_BLOCK && !boxes[id].is_drawn; most--, room--) {
            boxes[id].is_drawn = true;
            id = boxes[id].parent;
        }
    }
    return boxes;
}
