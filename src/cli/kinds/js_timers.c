/* Timers, and the loop that runs them and the jobs between them. */

#include "cli/kinds/js.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_DELAY = INT32_MAX, FIRST_CAPACITY = 16 };

typedef enum timer_kind { TIMEOUT, INTERVAL, IMMEDIATE } timer_kind;

typedef struct timer {
    uint64_t id;
    weft_js_value call; /* a kept array of the function and its arguments; undefined once cleared */
    uint32_t first_argument; /* in `call`: after the delay, if it takes one */
    uint32_t argument_count;
    uint32_t interval; /* 0 unless it repeats */
} timer;

typedef struct alarm_entry {
    double due;
    uint64_t order; /* among those that are due at once */
    uint64_t id;
} alarm_entry;

/* A timer that is cleared stays in both arrays, until half of them are. */
struct timer_queue {
    timer *timers;       /* by rising id */
    alarm_entry *alarms; /* a binary heap, the earliest first */
    size_t timer_count;
    size_t alarm_count;
    size_t live_count;
    size_t capacity;
    uint64_t latest_id;
    uint64_t latest_order;
    double turn_start; /* when this turn first set a timer, or 0: its delays count from there */
};

double milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* ---- The queue ---- */

static int compare_alarms(const void *first, const void *second)
{
    const alarm_entry *a = first;
    const alarm_entry *b = second;
    return a->due != b->due ? (a->due > b->due) - (a->due < b->due)
                            : (a->order > b->order) - (a->order < b->order);
}

static int compare_ids(const void *id, const void *element)
{
    uint64_t other = ((const timer *)element)->id;
    return (*(const uint64_t *)id > other) - (*(const uint64_t *)id < other);
}

static bool is_live(const timer *each)
{
    return weft_js_type_of(each->call) != WEFT_JS_UNDEFINED;
}

static timer *find_live(const timer_queue *queue, uint64_t id)
{
    timer *found = queue->timers
                       ? bsearch(&id, queue->timers, queue->timer_count, sizeof *found, compare_ids)
                       : NULL;
    return found && is_live(found) ? found : NULL;
}

static void push_alarm(timer_queue *queue, uint64_t id, uint32_t delay)
{
    alarm_entry *alarms = queue->alarms;
    size_t at = queue->alarm_count++;
    if (queue->turn_start == 0)
        queue->turn_start = milliseconds_now();
    alarms[at] = (alarm_entry){queue->turn_start + delay, queue->latest_order++, id};
    for (; at > 0 && compare_alarms(&alarms[at], &alarms[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        SWAP(alarms[at], alarms[(at - 1) / 2]);
}

static void pop_alarm(timer_queue *queue)
{
    alarm_entry *alarms = queue->alarms;
    alarms[0] = alarms[--queue->alarm_count];
    for (size_t at = 0, child; (child = 2 * at + 1) < queue->alarm_count; at = child) {
        child += child + 1 < queue->alarm_count &&
                 compare_alarms(&alarms[child + 1], &alarms[child]) < 0;
        if (compare_alarms(&alarms[at], &alarms[child]) < 0)
            break;
        SWAP(alarms[at], alarms[child]);
    }
}

static void drop_cleared(timer_queue *queue)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->alarm_count; i++)
        if (find_live(queue, queue->alarms[i].id))
            queue->alarms[kept++] = queue->alarms[i];
    queue->alarm_count = kept;
    qsort(queue->alarms, kept, sizeof *queue->alarms, compare_alarms);
    kept = 0;
    for (size_t i = 0; i < queue->timer_count; i++)
        if (is_live(&queue->timers[i]))
            queue->timers[kept++] = queue->timers[i];
    queue->timer_count = kept;
}

/* False if memory ran out. */
static bool make_room(timer_queue *queue)
{
    if (queue->timer_count == queue->capacity && queue->live_count < queue->capacity / 2)
        drop_cleared(queue);
    if (queue->timer_count < queue->capacity)
        return true;
    size_t capacity = MAX(queue->capacity * 2, FIRST_CAPACITY);
    timer *timers = realloc(queue->timers, capacity * sizeof *timers);
    queue->timers = timers ? timers : queue->timers;
    alarm_entry *alarms = realloc(queue->alarms, capacity * sizeof *alarms);
    queue->alarms = alarms ? alarms : queue->alarms;
    queue->capacity = timers && alarms ? capacity : queue->capacity;
    return timers && alarms;
}

static void clear(weft_js *js, timer_queue *queue, timer *ended)
{
    weft_js_drop(js, ended->call);
    ended->call = weft_js_undefined();
    queue->live_count--;
}

void timer_queue_free(timer_queue *queue)
{
    if (queue) {
        free(queue->timers);
        free(queue->alarms);
    }
    free(queue);
}

/* ---- What scripts call ---- */

/* As in node, a delay that is out of range is one millisecond. An immediate has no delay, so it
 * follows the timers that are due already, and comes before any that this turn sets. */
static weft_error *start_timer(weft_js *js, timer_queue *queue, timer_kind kind,
                               const weft_js_value *arguments, uint32_t count,
                               weft_js_value *result)
{
    if (weft_js_type_of(arguments[0]) != WEFT_JS_FUNCTION)
        return weft_error_new(WEFT_INVALID, "a timer needs a function");
    double wanted = 0;
    uint32_t first = kind == IMMEDIATE ? 1 : 2;
    timer made = {.first_argument = first, .argument_count = MAX(count, first) - first};
    weft_error *error = kind == IMMEDIATE ? NULL : weft_js_to_number(js, arguments[1], &wanted);
    if (!error && !make_room(queue))
        error = weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory");
    if (!error)
        error = weft_js_array(js, arguments, count, &made.call);
    if (!error)
        error = weft_js_keep(js, made.call);
    if (error)
        return error;
    uint32_t delay = wanted >= 1 && wanted <= MAX_DELAY ? (uint32_t)wanted : 1;
    made.id = ++queue->latest_id;
    made.interval = kind == INTERVAL ? delay : 0;
    queue->timers[queue->timer_count++] = made;
    queue->live_count++;
    push_alarm(queue, made.id, kind == IMMEDIATE ? 0 : delay);
    *result = weft_js_number((double)made.id);
    return NULL;
}

static weft_error *set_timeout(weft_js *js, void *queue, weft_js_value this_value,
                               const weft_js_value *arguments, uint32_t count,
                               weft_js_value *result)
{
    (void)this_value;
    return start_timer(js, queue, TIMEOUT, arguments, count, result);
}

static weft_error *set_interval(weft_js *js, void *queue, weft_js_value this_value,
                                const weft_js_value *arguments, uint32_t count,
                                weft_js_value *result)
{
    (void)this_value;
    return start_timer(js, queue, INTERVAL, arguments, count, result);
}

static weft_error *set_immediate(weft_js *js, void *queue, weft_js_value this_value,
                                 const weft_js_value *arguments, uint32_t count,
                                 weft_js_value *result)
{
    (void)this_value;
    return start_timer(js, queue, IMMEDIATE, arguments, count, result);
}

static weft_error *clear_timer(weft_js *js, void *data, weft_js_value this_value,
                               const weft_js_value *arguments, uint32_t count,
                               weft_js_value *result)
{
    (void)this_value, (void)count, (void)result;
    timer_queue *queue = data;
    double id;
    weft_error *error = weft_js_to_number(js, arguments[0], &id);
    timer *found =
        id >= 1 && id <= (double)queue->latest_id ? find_live(queue, (uint64_t)id) : NULL;
    if (found)
        clear(js, queue, found);
    return error;
}

static weft_error *queue_microtask(weft_js *js, void *data, weft_js_value this_value,
                                   const weft_js_value *arguments, uint32_t count,
                                   weft_js_value *result)
{
    (void)data, (void)this_value, (void)count, (void)result;
    return weft_js_enqueue(js, arguments[0]);
}

weft_error *define_timers(weft_js *js, timer_queue **queue)
{
    static const struct {
        const char *name;
        weft_js_callback *callback;
        uint32_t length;
    } functions[] = {
        {"setTimeout", set_timeout, 2},         {"setInterval", set_interval, 2},
        {"clearTimeout", clear_timer, 1},       {"clearInterval", clear_timer, 1},
        {"setImmediate", set_immediate, 1},     {"clearImmediate", clear_timer, 1},
        {"queueMicrotask", queue_microtask, 1},
    };
    *queue = calloc(1, sizeof **queue);
    weft_error *error = *queue ? NULL : weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory");
    for (uint32_t i = 0; i < COUNT_OF(functions) && !error; i++)
        error = weft_js_define_function(js, weft_js_global(js), functions[i].name,
                                        functions[i].length, functions[i].callback, *queue);
    return error;
}

/* ---- The loop ---- */

static weft_error *call_timer(weft_js *js, timer fired)
{
    weft_js_value *values = calloc(fired.argument_count + 1, sizeof *values);
    if (!values)
        return weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory");
    weft_error *error = weft_js_get_element(js, fired.call, weft_js_number(0), &values[0]);
    for (uint32_t i = 0; i < fired.argument_count && !error; i++)
        error = weft_js_get_element(js, fired.call, weft_js_number(fired.first_argument + i),
                                    &values[i + 1]);
    if (!error)
        error = weft_js_call(js, values[0], weft_js_undefined(), values + 1, fired.argument_count,
                             NULL);
    free(values);
    return error;
}

static weft_error *fire(weft_js *js, timer_queue *queue, timer fired)
{
    size_t mark = weft_js_mark(js);
    queue->turn_start = 0;
    weft_error *error = call_timer(js, fired);
    timer *still = find_live(queue, fired.id);
    if (still && fired.interval)
        push_alarm(queue, fired.id, fired.interval);
    else if (still)
        clear(js, queue, still);
    if (!error)
        weft_js_release(js, mark);
    return error;
}

/* The signal of --timeout ends the sleep early. */
static weft_error *wait_for(double milliseconds)
{
    if (fflush(stdout) != 0)
        return weft_error_new(WEFT_SYSTEM, "cannot write the output: %s", strerror(errno));
    time_t seconds = (time_t)(milliseconds / 1e3);
    nanosleep(&(struct timespec){seconds, (long)((milliseconds - (double)seconds * 1e3) * 1e6)},
              NULL);
    return NULL;
}

weft_error *run_event_loop(weft_js *js, timer_queue *queue)
{
    weft_error *error = NULL;
    while (!error && !(error = weft_js_run_jobs(js)) && queue->live_count > 0) {
        alarm_entry next = queue->alarms[0];
        const timer *due = find_live(queue, next.id);
        double left = next.due - milliseconds_now();
        if (due && left > 0) {
            error = wait_for(left);
            continue;
        }
        pop_alarm(queue);
        if (due)
            error = fire(js, queue, *due);
    }
    return error;
}
