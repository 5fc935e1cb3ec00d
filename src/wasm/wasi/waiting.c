/* Clocks, and every way in which a guest waits. Each wait also watches for the store's interrupt.
 */

#include "wasm/wasi/call.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_SUBSCRIPTIONS = 2 * MOST_DESCRIPTORS };

static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                   CLOCK_THREAD_CPUTIME_ID};

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return nanoseconds_of(time);
}

static uint64_t time_until(uint64_t deadline, clockid_t clock)
{
    uint64_t time = now(clock);
    return deadline > time ? deadline - time : 0;
}

static uint64_t deadline_after(uint64_t delay)
{
    uint64_t time = now(CLOCK_MONOTONIC);
    return delay < NEVER - time ? time + delay : NEVER;
}

int wasi_clock_time_get(wasi_call *call)
{
    clockid_t clock = clocks[take_choice(call, COUNT_OF(clocks))];
    take_u64(call); /* the imprecision that the guest would put up with */
    guest_u64 *result = take_pointer(call, guest_u64);
    if (!call->failure)
        result->value = now(clock);
    return call->failure;
}

int wasi_clock_res_get(wasi_call *call)
{
    clockid_t clock = clocks[take_choice(call, COUNT_OF(clocks))];
    guest_u64 *result = take_pointer(call, guest_u64);
    struct timespec resolution;
    clock_getres(clock, &resolution);
    if (!call->failure)
        result->value = nanoseconds_of(resolution);
    return call->failure;
}

/* Gives what ppoll does. Other threads may make calls meanwhile, and use up what was found ready.
 * The last look is therefore taken under the lock, so that the caller does not block with it. */
static int poll_unlocked(weft_wasi *wasi, struct pollfd *polls, uint32_t count, uint64_t deadline)
{
    struct timespec left = timespec_of(time_until(deadline, CLOCK_MONOTONIC));
    pthread_mutex_unlock(&wasi->lock);
    int ready = ppoll(polls, count, deadline == NEVER ? NULL : &left, NULL);
    pthread_mutex_lock(&wasi->lock);
    return ready > 0 && wasi->threads ? poll(polls, count, 0) : ready;
}

/* Waits for one of `count` descriptors or for a deadline of the monotonic clock. `polls` has room
 * for one more. */
static int wait_until(wasi_call *call, struct pollfd *polls, uint32_t count, uint64_t deadline)
{
    polls[count] = (struct pollfd){wasi_interrupt_descriptor(call), POLLIN, 0};
    uint64_t serial = call->file ? call->file->serial : 0;
    for (int ready = -1; ready < 0 || (ready == 0 && time_until(deadline, CLOCK_MONOTONIC) > 0);) {
        ready = poll_unlocked(call->wasi, polls, count + 1, deadline);
        if (ready < 0 && errno != EINTR)
            return errno;
        if (call->file && call->file->serial != serial)
            return EBADF;
    }
    if (!polls[count].revents)
        return 0;
    call->ending = weft_error_new(WEFT_INTERRUPTED, "interrupted");
    return EINTR;
}

int wasi_wait_for(wasi_call *call, const descriptor *file, short event)
{
    struct pollfd polls[2] = {{file->host, event, 0}};
    bool waits = !(file->flags & FD_NONBLOCK) || (event == POLLOUT && file->writes_always_wait);
    int failure = wait_until(call, polls, 1, waits ? NEVER : 0);
    return failure ? failure : polls[0].revents ? 0 : EAGAIN;
}

int wasi_sleep(wasi_call *call, uint64_t nanoseconds)
{
    struct pollfd interrupt;
    return wait_until(call, &interrupt, 0, deadline_after(nanoseconds));
}

/* ---- poll_oneoff ---- */

/* A subscription, copied out of the guest's memory, where events may overwrite it. */
typedef struct watch {
    wasi_event event;
    uint64_t deadline; /* 0 for one that is ready from the start */
    const descriptor *file;
    uint64_t serial; /* of the file */
    const struct pollfd *poll;
} watch;

typedef struct watch_list {
    watch *watches;
    struct pollfd *polls;
    uint32_t poll_count;
} watch_list;

static int watch_clock(watch *watched, const wasi_subscription *wish)
{
    if (wish->subject >= COUNT_OF(clocks))
        return EINVAL;
    clockid_t clock = clocks[wish->subject];
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        return ENOTSUP; /* no processor time passes in a wait */
    bool is_absolute = wish->flags & SUBSCRIPTION_ABSOLUTE;
    watched->deadline =
        deadline_after(is_absolute ? time_until(wish->timeout, clock) : wish->timeout);
    return 0;
}

static int watch_descriptor(weft_wasi *wasi, watch_list *list, watch *watched,
                            const wasi_subscription *wish)
{
    bool is_reading = wish->type == EVENT_FD_READ;
    wasi_rights needed = RIGHT_POLL_FD_READWRITE | (is_reading ? RIGHT_FD_READ : RIGHT_FD_WRITE);
    descriptor *file;
    int failure = wasi_find_descriptor(wasi, wish->subject, needed, &file);
    if (failure)
        return failure;
    watched->file = file;
    watched->serial = file->serial;
    if (descriptor_can_block(file)) {
        watched->deadline = NEVER;
        watched->poll = &list->polls[list->poll_count];
        list->polls[list->poll_count++] =
            (struct pollfd){file->host, is_reading ? POLLIN : POLLOUT, 0};
    }
    return 0;
}

static uint64_t bytes_to_read(const descriptor *file)
{
    if (file->stream)
        return file->stream->size - file->stream->position;
    struct stat status;
    if (file->type == FILETYPE_REGULAR_FILE && fstat(file->host, &status) == 0) {
        off_t left = status.st_size - lseek(file->host, 0, SEEK_CUR);
        return (uint64_t)MAX(left, 0);
    }
    int count;
    return ioctl(file->host, FIONREAD, &count) == 0 ? (uint64_t)count : 0;
}

static uint32_t collect_events(const watch *watches, uint32_t count, wasi_event *events)
{
    uint64_t time = now(CLOCK_MONOTONIC);
    uint32_t event_count = 0;
    for (const watch *watched = watches; watched < watches + count; watched++) {
        int happened = watched->poll ? watched->poll->revents : 0;
        if (!happened && watched->deadline > time)
            continue;
        wasi_event event = watched->event;
        if (happened & (POLLHUP | POLLERR))
            event.flags = EVENT_HANGUP;
        if (watched->file && watched->file->serial != watched->serial)
            event.error = wasi_errno_of(EBADF);
        else if (watched->file && event.type == EVENT_FD_READ)
            event.available = bytes_to_read(watched->file);
        events[event_count++] = event;
    }
    return event_count;
}

static int await_any(wasi_call *call, watch_list *list, const uint8_t *wishes, uint32_t count)
{
    uint64_t deadline = NEVER;
    for (uint32_t i = 0; i < count; i++) {
        wasi_subscription copy = wasi_subscription_at(call, wishes, i);
        const wasi_subscription *wish = &copy;
        if (wish->type > EVENT_FD_WRITE)
            return EINVAL;
        watch *watched = &list->watches[i];
        int failure = wish->type == EVENT_CLOCK ? watch_clock(watched, wish)
                                                : watch_descriptor(call->wasi, list, watched, wish);
        watched->event = (wasi_event){
            .user_data = wish->user_data, .error = wasi_errno_of(failure), .type = wish->type};
        deadline = MIN(deadline, watched->deadline);
    }
    return wait_until(call, list->polls, list->poll_count, deadline);
}

int wasi_poll_oneoff(wasi_call *call)
{
    uint32_t wishes_address = take_u32(call);
    uint32_t events_address = take_u32(call);
    uint32_t count = take_u32(call);
    guest_u32 *event_count = take_pointer(call, guest_u32);
    const uint8_t *wishes = call_span(call, wishes_address, count * wasi_subscription_size(call));
    uint8_t *events = call_span(call, events_address, count * sizeof(wasi_event));
    if (count == 0 || count > MOST_SUBSCRIPTIONS)
        call_fail(call, EINVAL);
    if (call->failure)
        return call->failure;

    watch_list list = {.watches = calloc(count, sizeof(watch)),
                       .polls = calloc(count + 1, sizeof(struct pollfd))};
    int failure = list.watches && list.polls ? await_any(call, &list, wishes, count) : ENOMEM;
    if (!failure)
        event_count->value = collect_events(list.watches, count, (wasi_event *)events);
    free(list.watches);
    free(list.polls);
    return failure;
}
