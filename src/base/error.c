#include "base/error.h"

#include "base/common.h"
#include "os/locale.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

typedef struct error_frame {
    char *name;
    uint32_t position;
} error_frame;

struct weft_error {
    weft_status status;
    bool is_constant;
    uint64_t code;
    char *message;
    char *place;
    error_frame *frames;
    uint32_t frame_count;
    error_attachment *attachment;
};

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

void weft_error_free(weft_error *error)
{
    if (!error || error->is_constant)
        return;
    for (uint32_t i = 0; i < error->frame_count; i++)
        free(error->frames[i].name);
    if (error->attachment)
        error->attachment->release(error->attachment);
    free(error->frames);
    free(error->place);
    free(error->message);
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

weft_error *weft_error_add_frame(weft_error *error, const char *name, uint32_t position)
{
    if (error->is_constant)
        return error;

    error_frame *frames = reallocarray(error->frames, error->frame_count + 1, sizeof *frames);
    if (!frames)
        return error;
    error->frames = frames;
    char *copy = strdup(name);
    if (copy)
        frames[error->frame_count++] = (error_frame){copy, position};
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
