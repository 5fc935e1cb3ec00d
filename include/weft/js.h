/* Running JavaScript. docs/javascript.md says which of the language there is.
 *
 * A weft_js is one global object and its heap. One thread at a time may use it; only
 * weft_js_interrupt may come from another. A script can reach nothing outside but the functions
 * that the embedder gives it. Text is UTF-8 throughout.
 *
 * Free it before its engine. */
#ifndef WEFT_JS_H
#define WEFT_JS_H

#include "heap.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_js weft_js;

/* `engine` compiles what grows hot, under its own options. With NULL, all is interpreted. */
WEFT_API weft_error *weft_js_new(weft_engine *engine, weft_js **js);

/* From one of its own callbacks, this ends the script. The context is then freed as the outermost
 * call into it returns, with WEFT_INTERRUPTED. */
WEFT_API void weft_js_free(weft_js *js);

/* Adds what packages take for granted beyond the language, and that reaches nothing outside:
 * TextEncoder, TextDecoder, atob, btoa, structuredClone and Error.captureStackTrace. */
WEFT_API weft_error *weft_js_define_web_globals(weft_js *js);

/* ---- Limits ----------------------------------------------------------------------------------
 *
 * No `catch` or `finally` sees a script end in these ways. Other scripts may run afterwards. */

/* Caps the heap, strings and buffers included. Past the cap, a script ends with WEFT_LIMIT. The
 * default is SIZE_MAX. */
WEFT_API void weft_js_set_memory_limit(weft_js *js, size_t bytes);
WEFT_API size_t weft_js_memory_used(const weft_js *js);

/* For calls that are made on a stack other than their system thread's own, such as a coroutine's:
 * without this they fail with WEFT_INVALID. A size of 0 goes back to the thread's. Not from a
 * callback, which must call back in on the stack that it was called on, and may yield only if no
 * other JavaScript runs on its thread meanwhile. */
WEFT_API void weft_js_set_stack(weft_js *js, void *lowest, size_t size);

/* From any thread or a signal handler: ends what runs now, and whatever is run next, with
 * WEFT_INTERRUPTED, until weft_js_resume. A compiled loop is ended only in an engine that is
 * interruptible. */
WEFT_API void weft_js_interrupt(weft_js *js);
WEFT_API void weft_js_resume(weft_js *js);

/* ---- Values ----------------------------------------------------------------------------------
 *
 * The heap holds each value and text that it hands out. In a callback, that lasts until the
 * callback returns; elsewhere, until weft_js_release. Where a function has a `result`, NULL means
 * that it is not wanted. A value belongs to the weft_js that made it. */

typedef struct weft_js_value {
    uint64_t bits; /* opaque, but zero is undefined */
} weft_js_value;

typedef enum weft_js_type {
    WEFT_JS_UNDEFINED = 0,
    WEFT_JS_NULL = 1,
    WEFT_JS_BOOLEAN = 2,
    WEFT_JS_NUMBER = 3,
    WEFT_JS_STRING = 4,
    WEFT_JS_SYMBOL = 5,
    WEFT_JS_OBJECT = 6, /* other than these two: */
    WEFT_JS_ARRAY = 7,
    WEFT_JS_FUNCTION = 8,
    WEFT_JS_BIGINT = 9,
} weft_js_type;

WEFT_API weft_js_type weft_js_type_of(weft_js_value value);

WEFT_API weft_js_value weft_js_undefined(void);
WEFT_API weft_js_value weft_js_null(void);
WEFT_API weft_js_value weft_js_boolean(bool truth);
WEFT_API weft_js_value weft_js_number(double number);
WEFT_API weft_js_value weft_js_global(const weft_js *js);

/* These copy what they are given. The last makes a Uint8Array. */
WEFT_API weft_error *weft_js_string(weft_js *js, const char *text, size_t size,
                                    weft_js_value *result);
WEFT_API weft_error *weft_js_object(weft_js *js, weft_js_value *result);
WEFT_API weft_error *weft_js_array(weft_js *js, const weft_js_value *elements, uint32_t count,
                                   weft_js_value *result);
WEFT_API weft_error *weft_js_bytes(weft_js *js, const uint8_t *bytes, size_t size,
                                   weft_js_value *result);

/* As Boolean(), Number() and String() convert. The text ends in a zero that `size`, which may be
 * NULL, does not count. */
WEFT_API bool weft_js_to_boolean(weft_js_value value);
WEFT_API weft_error *weft_js_to_number(weft_js *js, weft_js_value value, double *number);
WEFT_API weft_error *weft_js_to_text(weft_js *js, weft_js_value value, const char **text,
                                     size_t *size);

/* The string that `console.log` would print for these arguments, which shows what objects hold. */
WEFT_API weft_error *weft_js_format(weft_js *js, const weft_js_value *values, uint32_t count,
                                    weft_js_value *result);

/* The same for `console.dir`: one value, with what it holds down to `depth` levels below it. */
WEFT_API weft_error *weft_js_inspect(weft_js *js, weft_js_value value, uint32_t depth,
                                     weft_js_value *result);

/* The storage of an ArrayBuffer or a typed array, which stays in place while the value is held.
 * Once a script has resized or detached the buffer, it may no longer be that buffer's: ask again.
 * NULL for any other value, a DataView too: ask for its `buffer`. */
WEFT_API uint8_t *weft_js_bytes_of(weft_js_value value, size_t *size);

/* As in strict code. */
WEFT_API weft_error *weft_js_get(weft_js *js, weft_js_value object, const char *name,
                                 weft_js_value *result);
WEFT_API weft_error *weft_js_set(weft_js *js, weft_js_value object, const char *name,
                                 weft_js_value value);
WEFT_API weft_error *weft_js_get_element(weft_js *js, weft_js_value object, weft_js_value key,
                                         weft_js_value *result);
WEFT_API weft_error *weft_js_set_element(weft_js *js, weft_js_value object, weft_js_value key,
                                         weft_js_value value);

/* Releasing lets go of all that was handed out since the mark. */
WEFT_API size_t weft_js_mark(const weft_js *js);
WEFT_API void weft_js_release(weft_js *js, size_t mark);

/* Holds a value beyond that, until it has been dropped as often as it was kept. */
WEFT_API weft_error *weft_js_keep(weft_js *js, weft_js_value value);
WEFT_API void weft_js_drop(weft_js *js, weft_js_value value);

/* Collection happens by itself. Making it happen at every allocation is very slow, and soon shows
 * the use of a value that is not held. */
WEFT_API void weft_js_collect(weft_js *js);
WEFT_API void weft_js_set_collecting_always(weft_js *js, bool is_always);

/* For tests of the engine itself: every allocation starts with a collection of this kind, and a
 * store that the engine fails to report to the heap ends the script with an error. */
WEFT_API void weft_js_stress_collector(weft_js *js, weft_collection kind);
WEFT_API weft_heap_statistics weft_js_measure_heap(const weft_js *js);

/* ---- Running ---------------------------------------------------------------------------------
 *
 * What a script throws and does not catch, a SyntaxError too, is a WEFT_EXCEPTION error. Its
 * message is the value as text, its place is LINE:COLUMN, and its frames are named as in `stack`,
 * with no positions. The value is held like a result, so a host that goes on should release it.
 * Inside a callback, the message is made without running an object's `toString`. */

/* `name` stands for the script in stacks. The result is that of its last statement. */
WEFT_API weft_error *weft_js_evaluate(weft_js *js, const char *name, const char *source,
                                      size_t size, weft_js_value *result);

/* Another realm: a global object with built-ins of its own, which lasts as long as the weft_js.
 * Realms pass values to each other freely, and share the heap, the jobs and the modules. So a realm
 * keeps scripts out of each other's way; to isolate them, give each a weft_js. */
WEFT_API weft_error *weft_js_realm(weft_js *js, weft_js_value *global);
WEFT_API weft_error *weft_js_evaluate_in(weft_js *js, weft_js_value global, const char *name,
                                         const char *source, size_t size, weft_js_value *result);

/* Finds syntax errors, and runs nothing. */
WEFT_API weft_error *weft_js_check(weft_js *js, const char *name, const char *source, size_t size);

WEFT_API weft_error *weft_js_call(weft_js *js, weft_js_value function, weft_js_value this_value,
                                  const weft_js_value *arguments, uint32_t count,
                                  weft_js_value *result);
WEFT_API weft_error *weft_js_construct(weft_js *js, weft_js_value constructor,
                                       const weft_js_value *arguments, uint32_t count,
                                       weft_js_value *result);

/* The value that was thrown, while it is held; else undefined. */
WEFT_API weft_js_value weft_js_thrown(const weft_js *js, const weft_error *error);

/* The name of the script or module in which the latest error has its place, or NULL. It lasts until
 * the next error. */
WEFT_API const char *weft_js_failed_script(const weft_js *js);

/* ---- Jobs and promises -----------------------------------------------------------------------
 *
 * The reactions of promises, and async functions that have waited, run only in weft_js_run_jobs. A
 * host calls it after each script, call or event. */

/* Runs jobs until there are none. It then reports a promise that was rejected and still has no
 * handler, as if its reason had been thrown. After an error, call it again for what is left. */
WEFT_API weft_error *weft_js_run_jobs(weft_js *js);
WEFT_API bool weft_js_has_jobs(const weft_js *js);
WEFT_API void weft_js_ignore_rejections(weft_js *js, bool ignores);

/* Adds a job that calls the function, as queueMicrotask does. */
WEFT_API weft_error *weft_js_enqueue(weft_js *js, weft_js_value function);

/* A promise that the host settles, by one of the next two; only the first such call counts. To
 * settle it after the callback has returned, hold it with weft_js_keep. */
WEFT_API weft_error *weft_js_promise(weft_js *js, weft_js_value *result);
WEFT_API weft_error *weft_js_resolve(weft_js *js, weft_js_value promise, weft_js_value value);
WEFT_API weft_error *weft_js_reject(weft_js *js, weft_js_value promise, weft_js_value reason);

WEFT_API bool weft_js_is_pending(weft_js_value value);

/* The value of a promise that is no longer pending, or its reason as an error. Any other value is
 * its own outcome. */
WEFT_API weft_error *weft_js_outcome(weft_js *js, weft_js_value promise, weft_js_value *result);

/* ---- Modules ---------------------------------------------------------------------------------
 *
 * A module is known by its name, and is loaded once. The loader's functions are callbacks, and
 * their errors are treated as weft_js_callback says. */

typedef struct weft_js_loader {
    /* Gives the name, a string, of what a script or module named `referrer` means by `specifier`.
     * With NULL here, a specifier is a name. */
    weft_error *(*resolve)(weft_js *js, void *data, const char *specifier, const char *referrer,
                           weft_js_value *name);

    /* Gives the text of a module, or of JSON, as a string. It may give an object instead, whose
     * properties are then the exports. */
    weft_error *(*load)(weft_js *js, void *data, const char *name, bool is_json,
                        weft_js_value *source);
} weft_js_loader;

/* The loader is copied. Until there is one, every import fails. */
WEFT_API weft_error *weft_js_set_loader(weft_js *js, const weft_js_loader *loader, void *data);

/* Loads what the module imports, and runs all as far as it can without waiting. The promise is
 * fulfilled once the module has run to its end, which a top-level `await` may put off. */
WEFT_API weft_error *weft_js_evaluate_module(weft_js *js, const char *name, const char *source,
                                             size_t size, weft_js_value *promise);

/* Finds syntax errors, and loads nothing. */
WEFT_API weft_error *weft_js_check_module(weft_js *js, const char *name, const char *source,
                                          size_t size);

/* As `import()` with an empty referrer: a promise of the module's exports. The work is a job. */
WEFT_API weft_error *weft_js_import(weft_js *js, const char *specifier, weft_js_value *promise);

/* ---- Functions of the host --------------------------------------------------------------------
 */

/* `result` starts as undefined. The callback may call back in.
 *
 * An error that it returns is thrown if it is a WEFT_EXCEPTION (as the value that it stands for, or
 * else as an Error with its message) or WEFT_INVALID (as a TypeError). Any other ends the script,
 * and is returned by the call that ran it. The latest exception that a callback was handed stays
 * held until it returns, whatever it releases. */
typedef weft_error *weft_js_callback(weft_js *js, void *data, weft_js_value this_value,
                                     const weft_js_value *arguments, uint32_t count,
                                     weft_js_value *result);

/* The function is no constructor. `length` is its `length`. The callback may read that many
 * arguments whatever `count` is: missing ones are undefined. `data` stays the caller's. */
WEFT_API weft_error *weft_js_function(weft_js *js, const char *name, uint32_t length,
                                      weft_js_callback *callback, void *data,
                                      weft_js_value *result);

/* weft_js_function, then makes it a method of `object` that is not enumerable. */
WEFT_API weft_error *weft_js_define_function(weft_js *js, weft_js_value object, const char *name,
                                             uint32_t length, weft_js_callback *callback,
                                             void *data);

/* The error by which a callback throws that value. */
WEFT_API weft_error *weft_js_throw(weft_js *js, weft_js_value value);

/* ---- Objects of the host ----------------------------------------------------------------------
 */

/* A kind of object, which is told from others by its address. It must outlast the weft_js. */
typedef struct weft_js_class {
    /* Runs once for each object: some time after no script can reach it, or in weft_js_free. It
     * must not use the weft_js. It may be NULL. */
    void (*finalize)(void *data);
} weft_js_class;

/* An ordinary object that also carries `data`, which no script can see. An undefined `prototype` is
 * Object.prototype. If this fails, `data` is not finalized. */
WEFT_API weft_error *weft_js_host_object(weft_js *js, const weft_js_class *kind, void *data,
                                         weft_js_value prototype, weft_js_value *result);

/* The data of an object of that kind; NULL for any other value. */
WEFT_API void *weft_js_host_data(weft_js_value value, const weft_js_class *kind);

#ifdef __cplusplus
}
#endif
#endif
