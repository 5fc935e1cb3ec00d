/* The three things in which wasi_unstable differs from wasi_snapshot_preview1: the numbers of a
 * seek's origins, the width of a file's link count, and one more field in a clock's subscription.
 */

#include "wasm/wasi/call.h"

#include <unistd.h>

typedef struct GUEST_RECORD unstable_filestat {
    uint64_t device;
    uint64_t inode;
    uint8_t type;
    uint8_t padding[3];
    uint32_t link_count;
    uint64_t size;
    uint64_t accessed;
    uint64_t modified;
    uint64_t changed;
} unstable_filestat;

/* It stands before the clock's other fields, and nothing reads it. */
enum { CLOCK_IDENTIFIER_SIZE = 8 };

int take_origin(wasi_call *call)
{
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    static const int unstable_origins[] = {SEEK_CUR, SEEK_END, SEEK_SET};

    return (call->is_unstable ? unstable_origins : origins)[take_choice(call, COUNT_OF(origins))];
}

uint8_t *take_filestat(wasi_call *call)
{
    return call_span(call, take_u32(call),
                     call->is_unstable ? sizeof(unstable_filestat) : sizeof(wasi_filestat));
}

void wasi_put_filestat(const wasi_call *call, uint8_t *result, wasi_filestat status)
{
    if (!call->is_unstable) {
        *(wasi_filestat *)result = status;
        return;
    }
    *(unstable_filestat *)result = (unstable_filestat){
        .device = status.device,
        .inode = status.inode,
        .type = status.type,
        .link_count = (uint32_t)MIN(status.link_count, UINT32_MAX),
        .size = status.size,
        .accessed = status.accessed,
        .modified = status.modified,
        .changed = status.changed,
    };
}

size_t wasi_subscription_size(const wasi_call *call)
{
    return sizeof(wasi_subscription) + (call->is_unstable ? CLOCK_IDENTIFIER_SIZE : 0);
}

wasi_subscription wasi_subscription_at(const wasi_call *call, const uint8_t *list, uint32_t index)
{
    const uint8_t *record = list + index * wasi_subscription_size(call);
    wasi_subscription wish = *(const wasi_subscription *)record;
    if (call->is_unstable && wish.type == EVENT_CLOCK) {
        size_t head = offsetof(wasi_subscription, subject);
        memcpy((uint8_t *)&wish + head, record + head + CLOCK_IDENTIFIER_SIZE, sizeof wish - head);
    }
    return wish;
}
