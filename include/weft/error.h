/* Failures as values. The library never exits, aborts or prints: a function that can fail returns
 * a `weft_error *`, which is NULL on success and otherwise the caller's to free. An error belongs
 * to no engine or thread. The few mistakes that no call could return are described with
 * weft_set_misuse_handler. */
#ifndef WEFT_ERROR_H
#define WEFT_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_API __attribute__((visibility("default")))
#define WEFT_PRINTF(string, first) __attribute__((format(printf, string, first)))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_error weft_error;

typedef enum weft_status {
    WEFT_INVALID = 1,       /* the input is malformed or ill-typed, or the API was misused */
    WEFT_UNSUPPORTED = 2,   /* the input, or this machine, is outside what weft handles */
    WEFT_LIMIT = 3,         /* the input is past a stated limit */
    WEFT_OUT_OF_MEMORY = 4, /* an allocation failed */
    WEFT_SYSTEM = 5,        /* the operating system refused something */
    WEFT_TRAP = 6,          /* running code trapped; the error's code says how */
    WEFT_INTERRUPTED = 7,   /* running code was stopped from outside */
    WEFT_EXIT = 8,          /* the program asked to exit; the error's code is its status */
    WEFT_EXCEPTION = 9,     /* the program threw, and nothing caught it */
} weft_status;

/* Never NULL: without memory for the error itself, the result says WEFT_OUT_OF_MEMORY. */
WEFT_API weft_error *weft_error_new(weft_status status, const char *format, ...) WEFT_PRINTF(2, 3);
WEFT_API void weft_error_free(weft_error *error);

/* These three return `error`, so that they chain. Names and places are copied. */
WEFT_API weft_error *weft_error_set_code(weft_error *error, uint64_t code);
WEFT_API weft_error *weft_error_set_place(weft_error *error, const char *format, ...)
    WEFT_PRINTF(2, 3);
WEFT_API weft_error *weft_error_add_frame(weft_error *error, const char *name, uint32_t position);

/* Strings live as long as the error. */
WEFT_API weft_status weft_error_status(const weft_error *error);
WEFT_API uint64_t weft_error_code(const weft_error *error);
WEFT_API const char *weft_error_message(const weft_error *error);

/* Where in the input, in the form that follows a file name and a colon: "30:7" or "0x1f4". Empty if
 * the error has no place. */
WEFT_API const char *weft_error_place(const weft_error *error);

/* The backtrace, innermost frame first. A position is what the front end gave the builder. */
WEFT_API uint32_t weft_error_frame_count(const weft_error *error);
WEFT_API const char *weft_error_frame_name(const weft_error *error, uint32_t index);
WEFT_API uint32_t weft_error_frame_position(const weft_error *error, uint32_t index);

/* Takes the next piece of something that weft is writing out. */
typedef weft_error *weft_write_callback(const void *bytes, size_t size, void *data);

#ifdef __cplusplus
}
#endif
#endif
