/* How a frame state describes the objects that only deoptimization makes.
 *
 * Where the embedder's states would hold such an object they hold zero. Each check that needs them
 * has one more state, which has the tag OBJECTS_TAG and the innermost of those for its parent. Its
 * values are the number of steps, and then for each step a constant `making_step` and an operand:
 *
 *     p = {x: %x, next: q}, q = {}         NEW 0, header     NEW 1, header
 *     check %c, frame_state(p, %i)   =>    FIELD of 0, %x    LINK from 0 to 1, 0
 *                                          SLOT 0 of frame 0 to 0, 0
 *
 * It is made for the check and not for the state, since fields may have been stored to in between.
 * A second round of the pass treats it as any other state, and so may add one more.
 */
#pragma once

#include "base/common.h"

#define OBJECTS_TAG UINT32_MAX

enum { MOST_UNMADE_OBJECTS = 512 };

typedef enum making_kind {
    MAKE_NEW,   /* allocates the next object, of `place` bytes; the operand is its header */
    MAKE_FIELD, /* stores `size` bytes of the operand at `place` in the object `owner` */
    MAKE_LINK,  /* stores there the address of `target` plus the operand, boxed by `representation`
                 */
    MAKE_SLOT,  /* makes that the value `place` of the frame `owner`, counted from the innermost */
} making_kind;

typedef union making_step {
    struct {
        uint64_t kind : 2;
        uint64_t representation : 4;
        uint64_t size : 5;
        uint64_t target : 9;
        uint64_t owner : 16;
        uint64_t place : 28;
    };
    uint64_t bits;
} making_step;
