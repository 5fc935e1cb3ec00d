/* Carries out the steps of opt/unmade_objects.h. Nothing collects meanwhile, so the stores need no
 * barriers. */
#include "runtime/stack/make_objects.h"

#include "ir/declaration.h"
#include "opt/unmade_objects.h"
#include "weft/policy.h"

static weft_datum boxed(const weft_object_maker *maker, weft_datum value, uint32_t representation,
                        void *context)
{
    if (representation != WEFT_BOXED)
        value.i64 = (int64_t)maker->box(value, representation, context);
    return value;
}

void make_objects(const weft_function *owner, const weft_frame *description, void *context)
{
    const weft_object_maker *maker = owner->object_maker;
    uint8_t *objects[MOST_UNMADE_OBJECTS] = {0};
    for (uint32_t at = 1; at < 2 * description->values[0].i64; at += 2) {
        making_step step = {.bits = (uint64_t)description->values[at].i64};
        weft_datum operand = description->values[at + 1];
        uint32_t representation = step.representation;
        if (step.kind == MAKE_NEW) {
            objects[step.owner] = maker->allocate((uint64_t)operand.i64, step.place, context);
            continue;
        }
        if (step.kind != MAKE_FIELD)
            operand.i64 = (int64_t)((uintptr_t)objects[step.target] + (uint64_t)operand.i64);
        else if (owner->types)
            representation = weft_representation_in(description, at + 1);
        operand = boxed(maker, operand, representation, context);
        if (step.kind == MAKE_SLOT)
            ((weft_datum *)description[1 + step.owner].values)[step.place] = operand;
        else /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it has been made */
            memcpy(objects[step.owner] + step.place, &operand, step.size);
    }
}
