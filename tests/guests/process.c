/* Arguments, variables, clocks, waiting, pipes and sockets. */

#include "guest.h"

static __wasi_size_t count, size;
static __wasi_event_t events[4];
static uint8_t buffer[1 << 16];
static const __wasi_iovec_t into = {buffer, sizeof buffer};

static void print_strings(uint8_t *const *strings)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += (size_t)printf("%s\n", strings[i]);
    EQUAL(total, size);
}

SCENE(arguments)
{
    uint8_t *strings[16];
    WORKS(args_sizes_get(&count, &size));
    WORKS(args_get(strings, buffer));
    print_strings(strings);
}

SCENE(variables)
{
    uint8_t *strings[16];
    WORKS(environ_sizes_get(&count, &size));
    WORKS(environ_get(strings, buffer));
    print_strings(strings);
}

SCENE(exits)
{
    __wasi_proc_exit(42);
}

__attribute__((import_module("wasi_snapshot_preview1"), import_name("proc_raise"))) int32_t
raise_signal(int32_t number);

TEST(signals_are_not_raised)
{
    EQUAL(raise_signal(15), __WASI_ERRNO_NOTSUP);
    WORKS(sched_yield());
}

TEST(random_bytes)
{
    WORKS(random_get(buffer, sizeof buffer - 1));
    size_t zeros = 0;
    for (size_t i = 0; i < sizeof buffer; i++)
        zeros += buffer[i] == 0;
    CHECK(zeros < sizeof buffer / 100);
    EQUAL(buffer[sizeof buffer - 1], 0);
}

TEST(clocks)
{
    __wasi_timestamp_t resolution;
    for (__wasi_clockid_t clock = 0; clock <= __WASI_CLOCKID_THREAD_CPUTIME_ID; clock++) {
        WORKS(clock_res_get(clock, &resolution));
        CHECK(resolution > 0);
        __wasi_timestamp_t start = time_on(clock);
        CHECK(start > 0 && time_on(clock) >= start);
    }
    CHECK(time_on(__WASI_CLOCKID_REALTIME) > 1600000000000LL * MILLISECOND);
    FAILS(clock_res_get(4, &resolution), INVAL);
    FAILS(clock_time_get(4, 0, &resolution), INVAL);
}

static __wasi_subscription_t timer(__wasi_userdata_t tag, __wasi_timestamp_t time)
{
    return (__wasi_subscription_t){
        tag, {__WASI_EVENTTYPE_CLOCK, {.clock = {__WASI_CLOCKID_MONOTONIC, time}}}};
}

static __wasi_subscription_t readiness(__wasi_eventtype_t type, __wasi_fd_t file)
{
    return (__wasi_subscription_t){(__wasi_userdata_t)file, {type, {.fd_read = {file}}}};
}

TEST(timers)
{
    __wasi_timestamp_t start = time_on(__WASI_CLOCKID_MONOTONIC);
    __wasi_subscription_t wishes[] = {timer(1, UINT64_MAX), timer(2, 20 * MILLISECOND)};
    WORKS(poll_oneoff(wishes, events, 2, &count));
    EQUAL(count, 1);
    EQUAL(events[0].userdata, 2);
    CHECK(time_on(__WASI_CLOCKID_MONOTONIC) >= start + 20 * MILLISECOND);

    wishes[1] = timer(3, start + 40 * MILLISECOND);
    wishes[1].u.u.clock.flags = __WASI_SUBCLOCKFLAGS_SUBSCRIPTION_CLOCK_ABSTIME;
    WORKS(poll_oneoff(wishes, events, 2, &count));
    CHECK(time_on(__WASI_CLOCKID_MONOTONIC) >= start + 40 * MILLISECOND);
    FAILS(poll_oneoff(wishes, events, 0, &count), INVAL);
}

TEST(polling_descriptors)
{
    __wasi_subscription_t wishes[] = {
        readiness(__WASI_EVENTTYPE_FD_READ, make_file("file", "abc")),
        readiness(__WASI_EVENTTYPE_FD_WRITE, OUTPUT),
        readiness(__WASI_EVENTTYPE_FD_READ, 99),
        timer(0, UINT64_MAX),
    };
    WORKS(poll_oneoff(wishes, events, 4, &count));
    EQUAL(count, 3);
    EQUAL(events[0].fd_readwrite.nbytes, 3);
    EQUAL(events[1].type, __WASI_EVENTTYPE_FD_WRITE);
    EQUAL(events[2].error, __WASI_ERRNO_BADF);
}

SCENE(copies_input)
{
    do {
        WORKS(fd_read(INPUT, &into, 1, &size));
        WORKS(fd_write(OUTPUT, &(__wasi_ciovec_t){buffer, size}, 1, &count));
        EQUAL(count, size);
    } while (size > 0);
}

/* The host answers "?" with "late", and closes the pipe. */
SCENE(does_not_block)
{
    WORKS(fd_fdstat_set_flags(INPUT, __WASI_FDFLAGS_NONBLOCK));
    FAILS(fd_read(INPUT, &into, 1, &size), AGAIN);
    write_text(OUTPUT, "?");
    __wasi_subscription_t wish = readiness(__WASI_EVENTTYPE_FD_READ, INPUT);
    WORKS(poll_oneoff(&wish, events, 1, &count));
    READS(INPUT, "late");
    WORKS(poll_oneoff(&wish, events, 1, &count));
    EQUAL(events[0].fd_readwrite.flags, __WASI_EVENTRWFLAGS_FD_READWRITE_HANGUP);
    READS(INPUT, "");
}

SCENE(finds_output_closed)
{
    FAILS(fd_write(OUTPUT, &(__wasi_ciovec_t){buffer, 1}, 1, &size), PIPE);
}

SCENE(ignores_errors)
{
    for (;;)
        (void)!__wasi_fd_write(OUTPUT, &(__wasi_ciovec_t){buffer, 1}, 1, &size);
}

/* More than a pipe holds, and the host reads none of it before it has seen the "?". */
SCENE(complains_at_length)
{
    WORKS(fd_fdstat_set_flags(ERRORS, __WASI_FDFLAGS_NONBLOCK));
    for (int i = 0; i < 4; i++) {
        WORKS(fd_write(ERRORS, &(__wasi_ciovec_t){buffer, sizeof buffer}, 1, &size));
        EQUAL(size, sizeof buffer);
        if (i == 0)
            write_text(OUTPUT, "?");
    }
}

/* Writes 32 KiB at once, and waits for its input to end. */
SCENE(writes_much)
{
    WORKS(fd_write(OUTPUT, &(__wasi_ciovec_t){buffer, sizeof buffer / 2}, 1, &size));
    write_text(ERRORS, "?");
    READS(INPUT, "");
}

SCENE(sleeps)
{
    __wasi_subscription_t wish = timer(0, UINT64_MAX);
    WORKS(poll_oneoff(&wish, events, 1, &count));
}

SCENE(floods_output)
{
    for (;;)
        WORKS(fd_write(OUTPUT, &(__wasi_ciovec_t){buffer, sizeof buffer}, 1, &size));
}

/* Standard input listens, and its client sends "ping". */
SCENE(serves)
{
    __wasi_fd_t client;
    __wasi_roflags_t flags;
    WORKS(sock_accept(INPUT, 0, &client));
    FAILS(sock_accept(client, 0, &client), INVAL);
    WORKS(sock_recv(client, &into, 1, __WASI_RIFLAGS_RECV_PEEK, &size, &flags));
    WORKS(sock_recv(client, &(__wasi_iovec_t){buffer + 4, 4}, 1, __WASI_RIFLAGS_RECV_WAITALL, &size,
                    &flags));
    WORKS(sock_send(client, &(__wasi_ciovec_t){buffer, 8}, 1, 0, &size));
    WORKS(sock_shutdown(client, __WASI_SDFLAGS_WR));
    FAILS(sock_send(client, &(__wasi_ciovec_t){buffer, 1}, 1, 0, &size), PIPE);
    FAILS(sock_shutdown(client, 0), INVAL);
    FAILS(sock_shutdown(OUTPUT, __WASI_SDFLAGS_WR), NOTSOCK);
    FAILS(sock_recv(BOX, &into, 1, 0, &size, &flags), NOTSOCK);
}
