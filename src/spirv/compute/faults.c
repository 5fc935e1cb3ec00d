/* Finds the first invocation at fault, although eight run at once.
 *
 * One at a time, invocation 2 would trap at a late instruction before invocation 5 came to trap at
 * an early one. So a lane that is at fault does not trap: it retires, and so do all after it. Those
 * before it go on to their next stop, and may retire too. Only then does the subgroup trap, and the
 * first lane with a fault is named.
 *
 * A retired lane stays in the masks, so the usual code pays nearly nothing for this. It computes
 * nonsense, but it writes to no buffer and keeps no loop going. Lanes that come to a barrier
 * without the rest of their subgroup retire as well. */
#include "spirv/compute/kernel.h"

void retire_lanes(workspace *room, uint32_t site_index, uint32_t lanes)
{
    lanes &= ~room->retired;
    if (!lanes)
        return;
    if (room->sites[site_index].code != TRAP_BARRIER)
        lanes = ALL_LANES << lowest_bit(lanes) & ALL_LANES & ~room->retired;
    for_each_bit (lane, lanes)
        room->retirements[lane] = (retirement){site_index, lanes};
    room->retired |= lanes;
    if (lowest_bit(~room->retired) >= MIN(room->invocation_count - room->invocation, LANES))
        weft_raise(weft_trap_error(TRAP_STOPPED));
}

static void move(uint32_t *word, uint8_t *bytes, uint32_t size, bool is_store)
{
    if (size >= WORD_SIZE)
        memcpy(is_store ? bytes : (uint8_t *)word, is_store ? (uint8_t *)word : bytes, WORD_SIZE);
    else if (size == 2)
        memcpy(is_store ? bytes : (uint8_t *)word, is_store ? (uint8_t *)word : bytes, 2);
    else
        memcpy(is_store ? bytes : (uint8_t *)word, is_store ? (uint8_t *)word : bytes, 1);
}

void access_lanes(workspace *room, uint32_t site_index, uint32_t lanes, uint8_t *variable)
{
    const site *at = &room->sites[site_index];
    const span where = at->span;
    uint32_t scale = where.region == REGION_PRIVATE ? LANES : 1;
    if (!at->is_store)
        memset(room->words, 0, MOST_WORDS * VECTOR_SIZE);
    for_each_bit (lane, lanes & ~room->retired) {
        buffer_view view = where.region == REGION_BUFFER ? room->views[room->lane_views[lane]]
                                                         : (buffer_view){variable, where.size};
        uint64_t shift = room->offsets[lane];
        if (shift + where.end > view.size) {
            retire_lanes(room, site_index, 1U << lane);
            return;
        }
        uint8_t *bytes = view.bytes + (shift + where.offset) * scale + lane % scale * WORD_SIZE;
        for (uint32_t done = 0; done < where.length; done += WORD_SIZE)
            move(&room->words[done / WORD_SIZE][lane], bytes + done * scale, where.length,
                 at->is_store);
    }
}

/* What became of a lane, given the trap that ended the run. */
static fault outcome_of(const workspace *room, uint32_t lane, uint32_t code, uint32_t place)
{
    fault found = {code, place, .culprit = {room->invocation + lane, room->stop}};
    if (room->retired >> lane & 1) {
        const site *at = &room->sites[room->retirements[lane].site];
        found.code = at->code == TRAP_BARRIER ? TRAP_STOPPED : at->code;
        found.place = at->place;
        found.culprit.stop = at->stop;
    }
    return found;
}

fault first_fault(const workspace *room, uint32_t code, uint32_t place)
{
    if (code == TRAP_STOPPED && room->stop == STOP_AT_SUBGROUP_OPERATION) {
        fault found = outcome_of(room, lowest_bit(room->retired), code, place);
        found.other = outcome_of(room, lowest_bit(~room->retired), code, place).culprit;
        return found;
    }
    fault found = outcome_of(room, 0, code, place);
    whereabouts first = room->invocation ? (whereabouts){0, room->goal} : found.culprit;
    uint32_t together = room->retired & 1 ? room->retirements[0].lanes : ~room->retired;
    for (uint32_t lane = 1; lane < LANES && found.code == TRAP_STOPPED &&
                            found.culprit.stop == first.stop && together >> (lane - 1) & 1;
         lane++)
        found = outcome_of(room, lane, code, place);
    found.other = first;
    return found;
}
