#include "base/error.h"

#include "base/common.h"
#include "os/locale.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

typedef struct error_frame {
    const char *name;
    uint32_t position;
} error_frame;

struct weft_error {
    weft_status status;
    bool is_constant;
    bool is_spare; /* it is the start of a spare_error */
    uint64_t code;
    char *message;
    char *place;
    error_frame *frames;
    uint32_t frame_count;
    error_attachment *attachment;
};

/* Some languages throw out to C all the time, and free the error at once. A few errors stand ready
 * for that, each with room for its message and for a short backtrace. */
enum { SPARE_COUNT = 16, SPARE_FRAMES = 16 };

#define UNCAUGHT "uncaught exception 0x"

typedef struct spare_error {
    weft_error error;
    atomic_bool is_taken;
    char message[sizeof UNCAUGHT + 2 * sizeof(uint64_t)];
    error_frame frames[SPARE_FRAMES];
    size_t names_size;
    char names[512];
} spare_error;

weft_error *error_out_of_memory(void)
{
    static const weft_error constant = {
        .status = WEFT_OUT_OF_MEMORY, .is_constant = true, .message = "out of memory"};
    return (weft_error *)&constant;
}

const char *mapping_failure(void)
{
    struct rlimit limit;
    if (errno == ENOMEM && getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return "the limit on address space (ulimit -v) is too low; ulimit -d limits memory instead";
    return strerror(errno);
}

weft_error *error_from_list(weft_status status, const char *format, va_list arguments)
{
    weft_error *error = calloc(1, sizeof *error);
    locale_t host = uselocale(os_c_locale());
    bool is_made = error && vasprintf(&error->message, format, arguments) >= 0;
    uselocale(host);
    if (!is_made) {
        free(error);
        return error_out_of_memory();
    }
    error->status = status;
    return error;
}

weft_error *weft_error_new(weft_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_error *error = error_from_list(status, format, arguments);
    va_end(arguments);
    return error;
}

static spare_error *take_spare(void)
{
    static spare_error spares[SPARE_COUNT];
    for (uint32_t i = 0; i < SPARE_COUNT; i++)
        if (!spares[i].is_taken && !atomic_exchange(&spares[i].is_taken, true))
            return &spares[i];
    return NULL;
}

weft_error *error_uncaught(uint64_t exception)
{
    spare_error *spare = take_spare();
    if (!spare)
        return weft_error_set_code(weft_error_new(WEFT_EXCEPTION, UNCAUGHT "%" PRIx64, exception),
                                   exception);
    char *next = mempcpy(spare->message, UNCAUGHT, sizeof UNCAUGHT - 1);
    for (int shift = (63 - __builtin_clzll(exception | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *next++ = "0123456789abcdef"[exception >> shift & 15];
    *next = '\0';
    spare->names_size = 0;
    spare->error = (weft_error){WEFT_EXCEPTION, .is_spare = true, .code = exception,
                                .message = spare->message, .frames = spare->frames};
    return &spare->error;
}

/* Frees a part of the error, unless it lies in the error's own room. */
static void free_part(const weft_error *error, const void *part)
{
    if (part && !(error->is_spare && (uintptr_t)part - (uintptr_t)error < sizeof(spare_error)))
        free((void *)part);
}

void weft_error_free(weft_error *error)
{
    if (!error || error->is_constant)
        return;
    for (uint32_t i = 0; i < error->frame_count; i++)
        free_part(error, error->frames[i].name);
    if (error->attachment)
        error->attachment->release(error->attachment);
    free_part(error, error->frames);
    free_part(error, error->place);
    free_part(error, error->message);
    if (error->is_spare)
        atomic_store_explicit(&((spare_error *)error)->is_taken, false, memory_order_release);
    else
        free(error);
}

void error_attach(weft_error *error, error_attachment *attachment)
{
    if (error->is_constant)
        attachment->release(attachment);
    else
        error->attachment = attachment;
}

const error_attachment *error_attachment_of(const weft_error *error)
{
    return error->attachment;
}

weft_error *weft_error_set_code(weft_error *error, uint64_t code)
{
    if (!error->is_constant)
        error->code = code;
    return error;
}

weft_error *weft_error_set_place(weft_error *error, const char *format, ...)
{
    if (error->is_constant)
        return error;

    char *place;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&place, format, arguments) >= 0) {
        free(error->place);
        error->place = place;
    }
    va_end(arguments);
    return error;
}

static bool make_room_for_frame(weft_error *error)
{
    if (error->is_spare && error->frame_count < SPARE_FRAMES)
        return true;
    bool is_moving_out = error->is_spare && error->frames == ((spare_error *)error)->frames;
    error_frame *frames =
        reallocarray(is_moving_out ? NULL : error->frames, error->frame_count + 1, sizeof *frames);
    if (frames && is_moving_out)
        memcpy(frames, error->frames, error->frame_count * sizeof *frames);
    if (frames)
        error->frames = frames;
    return frames;
}

static const char *copy_name(weft_error *error, const char *name)
{
    spare_error *spare = error->is_spare ? (spare_error *)error : NULL;
    size_t size = strlen(name) + 1;
    if (!spare || size > sizeof spare->names - spare->names_size)
        return strdup(name);
    spare->names_size += size;
    return memcpy(spare->names + spare->names_size - size, name, size);
}

weft_error *weft_error_add_frame(weft_error *error, const char *name, uint32_t position)
{
    const char *copy =
        !error->is_constant && make_room_for_frame(error) ? copy_name(error, name) : NULL;
    if (copy)
        error->frames[error->frame_count++] = (error_frame){copy, position};
    return error;
}

weft_status weft_error_status(const weft_error *error)
{
    return error->status;
}

uint64_t weft_error_code(const weft_error *error)
{
    return error->code;
}

const char *weft_error_message(const weft_error *error)
{
    return error->message;
}

const char *weft_error_place(const weft_error *error)
{
    return error->place ? error->place : "";
}

uint32_t weft_error_frame_count(const weft_error *error)
{
    return error->frame_count;
}

const char *weft_error_frame_name(const weft_error *error, uint32_t index)
{
    return index < error->frame_count ? error->frames[index].name : NULL;
}

uint32_t weft_error_frame_position(const weft_error *error, uint32_t index)
{
    return index < error->frame_count ? error->frames[index].position : 0;
}
