/* memory.atomic.wait and notify.
 *
 * The system's sleep on a word cannot stand in for them: it compares only 32 bits, wakes for no
 * reason, and knows nothing of interrupts. So a memory keeps its own list of waiters, oldest first.
 * Each sleeps on a word of its store, which both a notification and an interrupt change. */
#include "os/clock.h"
#include "os/sleeping.h"
#include "wasm/instance.h"

enum { WAIT_NOTIFIED, WAIT_NOT_EQUAL, WAIT_TIMED_OUT };

/* It lies on the stack of its thread, which takes the lock again before it leaves. */
typedef struct waiter {
    struct waiter *next;
    const uint8_t *address;
    weft_wasm_store *store;
    bool is_notified; /* and no longer in the list */
} waiter;

static bool holds(const uint8_t *address, uint32_t size, uint64_t expected)
{
    if (size == sizeof(uint32_t))
        return atomic_load((const _Atomic uint32_t *)address) == expected;
    return atomic_load((const _Atomic uint64_t *)address) == expected;
}

/* What points to `wanted`; given NULL, the end of the list. */
static waiter **link_to(memory_sharing *sharing, const waiter *wanted)
{
    waiter **link = &sharing->first_waiter;
    while (*link != wanted)
        link = &(*link)->next;
    return link;
}

/* The lock is held before and after. */
static int32_t await(memory_sharing *sharing, waiter *self, uint64_t deadline)
{
    weft_wasm_store *store = self->store;
    *link_to(sharing, NULL) = self;
    while (!self->is_notified) {
        uint32_t seen = store->wakings;
        if (weft_thread_is_interrupted(store->thread) || nanoseconds() >= deadline) {
            *link_to(sharing, self) = self->next;
            return WAIT_TIMED_OUT;
        }
        pthread_mutex_unlock(&sharing->lock);
        os_sleep_on(&store->wakings, seen, deadline);
        pthread_mutex_lock(&sharing->lock);
    }
    return WAIT_NOTIFIED;
}

int32_t wasm_memory_wait(weft_wasm_memory *memory, weft_wasm_instance *instance,
                         const uint8_t *address, uint32_t size, uint64_t expected, int64_t timeout)
{
    memory_sharing *sharing = sharing_of(memory);
    uint64_t deadline = timeout < 0 ? UINT64_MAX : nanoseconds() + (uint64_t)timeout;
    waiter self = {.address = address, .store = instance->store};
    pthread_mutex_lock(&sharing->lock);
    int32_t outcome =
        holds(address, size, expected) ? await(sharing, &self, deadline) : WAIT_NOT_EQUAL;
    pthread_mutex_unlock(&sharing->lock);
    if (outcome == WAIT_TIMED_OUT && weft_thread_is_interrupted(self.store->thread))
        weft_raise(weft_error_new(WEFT_INTERRUPTED, "interrupted"));
    return outcome;
}

int32_t wasm_memory_notify(weft_wasm_memory *memory, const uint8_t *address, uint32_t count)
{
    memory_sharing *sharing = sharing_of(memory);
    uint32_t woken = 0;
    pthread_mutex_lock(&sharing->lock);
    for (waiter **link = &sharing->first_waiter; *link && woken < count;) {
        waiter *each = *link;
        if (each->address != address) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        each->is_notified = true;
        os_wake(&each->store->wakings);
        woken++;
    }
    pthread_mutex_unlock(&sharing->lock);
    return (int32_t)woken;
}
