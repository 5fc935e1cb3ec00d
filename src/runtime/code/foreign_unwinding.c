#include "runtime/code/foreign_unwinding.h"

#include "os/unwinder.h"
#include "runtime/code/installed.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct unwinding_offer {
    size_t description;
    uint8_t section[];
} unwinding_offer;

void weft_engine_set_unwinding(weft_engine *engine, bool is_unwinding)
{
    engine->options.hides_frames = !is_unwinding;
}

/* Finding the unwinder may load a library, which is not to be done under the engine's lock. */
bool offer_unwinding(weft_engine *engine)
{
    if (engine->options.hides_frames || engine->unwinding)
        return true;
    const code_space *space = &engine->space;
    code_index index = {(uintptr_t)space->executable, space->code.size, space->steps.bytes,
                        offsetof(installed_code, unwinding)};
    size_t description;
    unwinding_offer *offer =
        malloc(sizeof *offer + write_range_unwinding(NULL, &index, &description));
    if (!offer)
        return false;
    write_range_unwinding(offer->section, &index, &offer->description);

    os_find_unwinders();
    engine_lock(engine);
    if (!engine->unwinding) {
        os_register_unwinding(offer->section + description, index.start);
        offer = atomic_exchange(&engine->unwinding, offer);
    }
    engine_unlock(engine);
    free(offer);
    return true;
}

void withdraw_unwinding(weft_engine *engine)
{
    unwinding_offer *offer = engine->unwinding;
    if (offer)
        os_withdraw_unwinding(offer->section + offer->description);
    free(offer);
}
