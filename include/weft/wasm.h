/* Running WebAssembly: version 3.0, with threads and the legacy encoding of exceptions.
 *
 * A *module* is validated bytes and the machine code made from them. It is immutable, and serves
 * any number of instances on any number of threads. A *store* owns instances and all that they can
 * share: functions, tables, memories, globals, tags and a heap of objects. It also holds the names
 * that imports resolve to. One thread at a time may use a store; only weft_wasm_interrupt may come
 * from another.
 *
 * Free stores first, then modules, then their engine. */
#ifndef WEFT_WASM_H
#define WEFT_WASM_H

#include "heap.h"
#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_wasm_module weft_wasm_module;
typedef struct weft_wasm_store weft_wasm_store;
typedef struct weft_wasm_instance weft_wasm_instance;
typedef struct weft_wasm_function weft_wasm_function;
typedef struct weft_wasm_table weft_wasm_table;
typedef struct weft_wasm_memory weft_wasm_memory;
typedef struct weft_wasm_global weft_wasm_global;
typedef struct weft_wasm_tag weft_wasm_tag;
typedef struct weft_wasm_ref weft_wasm_ref;

/* ---- Types and values ---- */

/* The numbers are those of the binary format. The host sees each reference as the most general type
 * of its kind: a (ref $point) as an anyref, and a (ref null $callback) as a funcref. weft checks
 * each value that the host passes in against the exact type that the module declares. */
typedef enum weft_wasm_type {
    WEFT_WASM_I32 = 0x7f,
    WEFT_WASM_I64 = 0x7e,
    WEFT_WASM_F32 = 0x7d,
    WEFT_WASM_F64 = 0x7c,
    WEFT_WASM_V128 = 0x7b,
    WEFT_WASM_FUNCREF = 0x70,
    WEFT_WASM_EXTERNREF = 0x6f,
    WEFT_WASM_ANYREF = 0x6e,
    WEFT_WASM_EXNREF = 0x69,
} weft_wasm_type;

/* As the text format spells it, such as "i32". */
WEFT_API const char *weft_wasm_type_name(weft_wasm_type type);

typedef struct weft_wasm_value {
    weft_wasm_type type;
    union {
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
        uint8_t v128[16];
        weft_wasm_function *funcref; /* NULL, or a function of the same store */
        void *externref;             /* NULL, or anything: weft never looks behind it */
        weft_wasm_ref *anyref;       /* these two: see "References" below */
        weft_wasm_ref *exnref;
    };
} weft_wasm_value;

typedef struct weft_wasm_signature {
    const weft_wasm_type *parameters;
    uint32_t parameter_count;
    const weft_wasm_type *results;
    uint32_t result_count;
} weft_wasm_signature;

typedef enum weft_wasm_kind {
    WEFT_WASM_FUNCTION = 0,
    WEFT_WASM_TABLE = 1,
    WEFT_WASM_MEMORY = 2,
    WEFT_WASM_GLOBAL = 3,
    WEFT_WASM_TAG = 4,
} weft_wasm_kind;

enum { WEFT_WASM_PAGE_SIZE = 65536 };

/* In elements for a table, in pages for a memory. */
typedef struct weft_wasm_bounds {
    uint32_t minimum;
    uint32_t maximum;
    bool has_maximum;
} weft_wasm_bounds;

/* The same, for any table or memory. */
typedef struct weft_wasm_bounds64 {
    uint64_t minimum;
    uint64_t maximum;
    bool has_maximum;
    bool is_64;     /* its addresses are i64 */
    bool is_shared; /* a memory that threads can share, which must have a maximum */
} weft_wasm_bounds64;

/* The type of an import or export. Fields that its kind does not have are zero. */
typedef struct weft_wasm_description {
    weft_wasm_kind kind;
    weft_wasm_signature signature; /* function, tag */
    weft_wasm_bounds bounds;       /* table, memory; what is past 32 bits reads as UINT32_MAX */
    weft_wasm_type type;           /* table, global */
    bool is_mutable;               /* global */
    weft_wasm_bounds64 bounds64;   /* table, memory */
} weft_wasm_description;

/* UTF-8 with a terminator after its `length` bytes, which may hold NUL characters too. */
typedef struct weft_wasm_name {
    const char *text;
    size_t length;
} weft_wasm_name;

/* ---- Modules ---- */

typedef struct weft_wasm_import {
    weft_wasm_name module;
    weft_wasm_name name;
    weft_wasm_description description;
} weft_wasm_import;

typedef struct weft_wasm_export {
    weft_wasm_name name;
    weft_wasm_description description;
} weft_wasm_export;

/* Fails with WEFT_INVALID, WEFT_UNSUPPORTED (another proposal) or WEFT_LIMIT. The error's place is
 * the offset, and its message names the function. */
WEFT_API weft_error *weft_wasm_validate(const uint8_t *bytes, size_t size);

/* Validates as above. Functions compile at their first call, from `bytes`, which are not copied:
 * they must stay unchanged until the module is freed. */
WEFT_API weft_error *weft_wasm_module_new(weft_engine *engine, const uint8_t *bytes, size_t size,
                                          weft_wasm_module **module);
WEFT_API void weft_wasm_module_free(weft_wasm_module *module);

/* Compiles every function now. */
WEFT_API weft_error *weft_wasm_module_compile(weft_wasm_module *module);

/* As weft_wasm_module_new, for a module whose code can be saved. `saved` is NULL, or what
 * weft_wasm_module_save wrote for these same bytes, with an engine of the same fingerprint (see
 * image.h). Then bodies are not validated again, and functions with saved code are not compiled.
 * It is machine code, which weft trusts; like `bytes`, it must outlive the module. */
WEFT_API weft_error *weft_wasm_module_restore(weft_engine *engine, const uint8_t *bytes,
                                              size_t size, const uint8_t *saved, size_t saved_size,
                                              weft_wasm_module **module);

/* Whether there is more to save than the module was restored from. */
WEFT_API bool weft_wasm_module_has_new_code(const weft_wasm_module *module);

/* Refuses a module that weft_wasm_module_restore did not make. */
WEFT_API weft_error *weft_wasm_module_save(weft_wasm_module *module, weft_write_callback *write,
                                           void *data);

/* The results live as long as the module, and are NULL past the end. */
WEFT_API uint32_t weft_wasm_import_count(const weft_wasm_module *module);
WEFT_API const weft_wasm_import *weft_wasm_import_at(const weft_wasm_module *module,
                                                     uint32_t index);
WEFT_API uint32_t weft_wasm_export_count(const weft_wasm_module *module);
WEFT_API const weft_wasm_export *weft_wasm_export_at(const weft_wasm_module *module,
                                                     uint32_t index);

/* ---- Stores and linking ---- */

WEFT_API weft_error *weft_wasm_store_new(weft_engine *engine, weft_wasm_store **store);

/* Frees the store with all that it owns. That gives up a fiber that waits in a host function. To
 * free it from within one of its own calls is misuse; see weft_set_misuse_handler. */
WEFT_API void weft_wasm_store_free(weft_wasm_store *store);

/* Caps all that the store and the threads of its guests have in memories, tables and objects,
 * together, with what the host makes in them. Set it once, before there are any. Tables get 4 MiB
 * beyond the cap, at 32 bytes an element, and each thread's objects 256 KiB. Past it, making a
 * memory or a table is WEFT_LIMIT, growing one fails, and making an object traps. */
WEFT_API weft_error *weft_wasm_set_memory_limit(weft_wasm_store *store, uint64_t bytes);

/* As weft_thread_set_stack, for the calls that follow. A size of 0 goes back to the thread's. */
WEFT_API void weft_wasm_set_stack(weft_wasm_store *store, void *lowest, size_t size);

/* Ends the store's running call with WEFT_INTERRUPTED, or its next call if none is running. Any
 * thread or signal handler may call this. The engine must be one that can be interrupted. */
WEFT_API void weft_wasm_interrupt(weft_wasm_store *store);

/* Between calls: withdraws an interrupt that came too late for the last one. */
WEFT_API void weft_wasm_resume(weft_wasm_store *store);

/* For a host function that blocks: a file descriptor that is readable while an interrupt is
 * pending, upon which the function should return WEFT_INTERRUPTED. Poll it, and neither read nor
 * close it. It is opened at the first call; -1 with errno set if that fails. */
WEFT_API int weft_wasm_interrupt_descriptor(weft_wasm_store *store);

/* Something that can be imported or exported. */
typedef struct weft_wasm_item {
    weft_wasm_kind kind;
    union {
        weft_wasm_function *function;
        weft_wasm_table *table;
        weft_wasm_memory *memory;
        weft_wasm_global *global;
        weft_wasm_tag *tag;
    };
} weft_wasm_item;

/* Makes later imports of `module`.`name` resolve to an item of this store, or to a shared memory of
 * any, in place of any earlier definition. The names are copied. */
WEFT_API weft_error *weft_wasm_define(weft_wasm_store *store, const char *module, const char *name,
                                      weft_wasm_item item);

/* Defines every export of an instance under the name `module`. */
WEFT_API weft_error *weft_wasm_define_instance(weft_wasm_store *store, const char *module,
                                               weft_wasm_instance *instance);

/* A function of the host. `caller` is the instance that imported it, or NULL if it was reached
 * without an import. The types of `results` are already set. It may call back into the store.
 *
 * An error that it returns ends the guest's frames up to the nearest weft_wasm_call, which returns
 * that error: WEFT_TRAP for a trap, WEFT_EXIT with a code for an exit. An exception
 * of this store, as weft_wasm_throw or weft_wasm_call gives it, is thrown on for guests to catch.
 */
typedef weft_error *weft_wasm_callback(void *data, weft_wasm_instance *caller,
                                       const weft_wasm_value *arguments, weft_wasm_value *results);

/* The signature is copied. `data` stays the caller's. */
WEFT_API weft_error *weft_wasm_function_new(weft_wasm_store *store, weft_wasm_signature signature,
                                            weft_wasm_callback *callback, void *data,
                                            weft_wasm_function **function);

/* weft_wasm_function_new, then weft_wasm_define. */
WEFT_API weft_error *weft_wasm_define_function(weft_wasm_store *store, const char *module,
                                               const char *name, weft_wasm_signature signature,
                                               weft_wasm_callback *callback, void *data);

/* Defines each function that the module imports, and that the store lacks, as one that traps. */
WEFT_API weft_error *weft_wasm_define_traps(weft_wasm_store *store, const weft_wasm_module *module);

/* ---- Instances ---- */

/* Caps on the memories that an instance defines, together, and on each of its tables; zero leaves
 * weft's own. A module that starts with more fails to instantiate with WEFT_LIMIT, and growing past
 * a cap fails with -1.
 *
 * The store's objects and exceptions count against `memory_bytes` too: they may take what the
 * memories of all capped instances leave unused, and 256 KiB more. Past that, the guest traps. */
typedef struct weft_wasm_limits {
    uint64_t memory_bytes;
    uint32_t table_elements;
} weft_wasm_limits;

/* Resolves the imports by name, fills tables and memory, and runs the start function. `limits` may
 * be NULL. An ill-typed import is WEFT_INVALID, as are missing ones, which are all named. */
WEFT_API weft_error *weft_wasm_instantiate(weft_wasm_store *store, weft_wasm_module *module,
                                           const weft_wasm_limits *limits,
                                           weft_wasm_instance **instance);

/* The item behind weft_wasm_export_at(module, index). False past the end. */
WEFT_API bool weft_wasm_instance_export(weft_wasm_instance *instance, uint32_t index,
                                        weft_wasm_item *item);

/* Exports by name: NULL if there is none of that name and kind, or if `instance` is NULL. Test the
 * result, unless its user is said to take NULL. */
WEFT_API weft_wasm_function *weft_wasm_find_function(weft_wasm_instance *instance,
                                                     const char *name);
WEFT_API weft_wasm_table *weft_wasm_find_table(weft_wasm_instance *instance, const char *name);
WEFT_API weft_wasm_memory *weft_wasm_find_memory(weft_wasm_instance *instance, const char *name);
WEFT_API weft_wasm_global *weft_wasm_find_global(weft_wasm_instance *instance, const char *name);
WEFT_API weft_wasm_tag *weft_wasm_find_tag(weft_wasm_instance *instance, const char *name);

WEFT_API weft_wasm_store *weft_wasm_instance_store(weft_wasm_instance *instance);

/* The memory that it exports as "memory", or else its first, exported or not. NULL if it has none.
 */
WEFT_API weft_wasm_memory *weft_wasm_instance_memory(weft_wasm_instance *instance);

/* ---- Functions ---- */

WEFT_API weft_wasm_signature weft_wasm_function_signature(const weft_wasm_function *function);

/* The arguments and the number of results must fit the signature; the two arrays may be one. A NULL
 * `function` is an error. A trap's message is in the words of the WebAssembly tests, and its frames
 * have function names and offsets in the module. After any error the store can be used again. */
WEFT_API weft_error *weft_wasm_call(weft_wasm_function *function, const weft_wasm_value *arguments,
                                    uint32_t argument_count, weft_wasm_value *results,
                                    uint32_t result_count);

/* ---- Memories ----
 *
 * NULL counts as a memory of no bytes, so a host function need not test what its caller has.
 *
 * A shared memory may be used from any number of threads at once. It lives as long as the store
 * that made it, or any in which it has been defined. */

WEFT_API weft_error *weft_wasm_memory_new(weft_wasm_store *store, weft_wasm_bounds pages,
                                          weft_wasm_memory **memory);
WEFT_API weft_error *weft_wasm_memory_new64(weft_wasm_store *store, weft_wasm_bounds64 pages,
                                            weft_wasm_memory **memory);

/* Its minimum is the present size. */
WEFT_API weft_wasm_bounds64 weft_wasm_memory_bounds(const weft_wasm_memory *memory);

/* In bytes. */
WEFT_API uint64_t weft_wasm_memory_size(const weft_wasm_memory *memory);

/* The address of `size` bytes at `offset`, or NULL unless all are within bounds. A memory never
 * moves or shrinks, so the address is good as long as the store. */
WEFT_API uint8_t *weft_wasm_memory_span(weft_wasm_memory *memory, uint64_t offset, uint64_t size);

/* Out of bounds, these copy nothing and return a trap that a host function can pass on. */
WEFT_API weft_error *weft_wasm_memory_read(weft_wasm_memory *memory, uint64_t offset, void *bytes,
                                           size_t size);
WEFT_API weft_error *weft_wasm_memory_write(weft_wasm_memory *memory, uint64_t offset,
                                            const void *bytes, size_t size);
WEFT_API weft_error *weft_wasm_memory_grow(weft_wasm_memory *memory, uint32_t pages);

/* ---- Tables ---- */

/* Every element starts as a null reference of `type`. */
WEFT_API weft_error *weft_wasm_table_new(weft_wasm_store *store, weft_wasm_type type,
                                         weft_wasm_bounds elements, weft_wasm_table **table);
WEFT_API weft_error *weft_wasm_table_new64(weft_wasm_store *store, weft_wasm_type type,
                                           weft_wasm_bounds64 elements, weft_wasm_table **table);

/* Its minimum is the present size, which fits in 32 bits whatever the type of its addresses. */
WEFT_API weft_wasm_bounds64 weft_wasm_table_bounds(const weft_wasm_table *table);
WEFT_API uint32_t weft_wasm_table_size(const weft_wasm_table *table);
WEFT_API weft_error *weft_wasm_table_get(const weft_wasm_table *table, uint32_t index,
                                         weft_wasm_value *value);
WEFT_API weft_error *weft_wasm_table_set(weft_wasm_table *table, uint32_t index,
                                         weft_wasm_value value);
WEFT_API weft_error *weft_wasm_table_grow(weft_wasm_table *table, uint32_t count,
                                          weft_wasm_value value);

/* ---- Globals ---- */

WEFT_API weft_error *weft_wasm_global_new(weft_wasm_store *store, weft_wasm_value value,
                                          bool is_mutable, weft_wasm_global **global);
WEFT_API weft_wasm_value weft_wasm_global_get(const weft_wasm_global *global);
WEFT_API weft_error *weft_wasm_global_set(weft_wasm_global *global, weft_wasm_value value);

/* ---- References ----
 *
 * An anyref or an exnref is NULL or a weft_wasm_ref, and two are the same object if the pointers
 * are equal. The store frees an object once nothing refers to it, so it only lends those that it
 * gives to the host. A loan ends when the host's next weft_wasm_call on that store returns, or when
 * the host function that got it does. A host function's arguments last until it returns. To keep an
 * object for longer, hold it. A reference that has expired is refused, and never followed.
 *
 * A guest may pass one of its objects off as an externref. That word is lent likewise, and can be
 * held after weft_wasm_internalize. */

typedef enum weft_wasm_ref_kind {
    WEFT_WASM_REF_NULL = 0,
    WEFT_WASM_REF_I31 = 1,
    WEFT_WASM_REF_STRUCT = 2,
    WEFT_WASM_REF_ARRAY = 3,
    WEFT_WASM_REF_EXCEPTION = 4,
    WEFT_WASM_REF_HOST = 5,    /* an externref of the host's, converted to an anyref */
    WEFT_WASM_REF_EXPIRED = 6, /* or of another store */
} weft_wasm_ref_kind;

WEFT_API weft_wasm_ref_kind weft_wasm_ref_kind_of(const weft_wasm_store *store,
                                                  const weft_wasm_ref *ref);

/* An object lives until it has been released as often as it was held, or its store is freed. These
 * take any reference, and do nothing for one that is no object. */
WEFT_API weft_error *weft_wasm_hold(weft_wasm_store *store, weft_wasm_ref *ref);
WEFT_API weft_error *weft_wasm_release(weft_wasm_store *store, weft_wasm_ref *ref);

/* An i31 keeps the low 31 bits of the value, belongs to no store, and is read with its sign. */
WEFT_API weft_wasm_ref *weft_wasm_i31(int32_t value);
WEFT_API int32_t weft_wasm_i31_value(const weft_wasm_ref *ref);

/* What any.convert_extern and extern.convert_any do. */
WEFT_API weft_error *weft_wasm_internalize(weft_wasm_store *store, void *externref,
                                           weft_wasm_ref **anyref);
WEFT_API weft_error *weft_wasm_externalize(weft_wasm_store *store, weft_wasm_ref *anyref,
                                           void **externref);

/* Makes a struct with these fields, or an array with these elements, of the type that has this
 * index in the instance's module. If `values` is NULL, all `count` of them are zero or null. */
WEFT_API weft_error *weft_wasm_object_new(weft_wasm_instance *instance, uint32_t type_index,
                                          const weft_wasm_value *values, uint32_t count,
                                          weft_wasm_ref **ref);

/* Whether it is a struct or an array of that type, or of a subtype. */
WEFT_API bool weft_wasm_ref_test(weft_wasm_instance *instance, uint32_t type_index,
                                 const weft_wasm_ref *ref);

/* These three work on the fields of a struct, the elements of an array and the values of an
 * exception. Any other reference has none. A packed field is read as an i32, without a sign. */
WEFT_API uint32_t weft_wasm_ref_length(const weft_wasm_store *store, const weft_wasm_ref *ref);
WEFT_API weft_error *weft_wasm_ref_get(weft_wasm_store *store, const weft_wasm_ref *ref,
                                       uint32_t index, weft_wasm_value *value);
WEFT_API weft_error *weft_wasm_ref_set(weft_wasm_store *store, weft_wasm_ref *ref, uint32_t index,
                                       weft_wasm_value value);

/* The elements of an array of numbers, and their size in bytes; NULL for anything else. The address
 * is good as long as the reference. Write only to an array that is mutable or that no guest has. */
WEFT_API void *weft_wasm_array_span(const weft_wasm_store *store, weft_wasm_ref *array,
                                    size_t *size);

/* Ends loans as a call does, and frees all objects that nothing refers to. The store also collects
 * by itself. */
WEFT_API void weft_wasm_collect(weft_wasm_store *store);

/* The bytes that the store's objects take now, garbage included. */
WEFT_API size_t weft_wasm_heap_size(const weft_wasm_store *store);

/* For tests: makes every allocation of an object start with a collection of this kind. */
WEFT_API void weft_wasm_set_heap_stress(weft_wasm_store *store, weft_collection kind);

/* ---- Tags and exceptions ----
 *
 * An exception that no guest catches ends weft_wasm_call with a WEFT_EXCEPTION error, which names
 * its tag and its values and has a backtrace. Traps cannot be caught. */

/* A tag that is distinct from all others, for exceptions with values of these types. `name` is for
 * messages. It and the types are copied. */
WEFT_API weft_error *weft_wasm_tag_new(weft_wasm_store *store, const char *name,
                                       const weft_wasm_type *types, uint32_t count,
                                       weft_wasm_tag **tag);

/* The types of its values are the parameters. */
WEFT_API weft_wasm_signature weft_wasm_tag_signature(const weft_wasm_tag *tag);

/* A NULL `tag` is an error. */
WEFT_API weft_error *weft_wasm_exception_new(weft_wasm_tag *tag, const weft_wasm_value *values,
                                             uint32_t count, weft_wasm_ref **exception);

/* NULL unless the reference is an exception. weft_wasm_ref_get gives its values. */
WEFT_API weft_wasm_tag *weft_wasm_exception_tag(const weft_wasm_store *store,
                                                const weft_wasm_ref *exception);

/* The error that a host function returns to throw the exception. */
WEFT_API weft_error *weft_wasm_throw(weft_wasm_store *store, weft_wasm_ref *exception);

/* The exception of such an error, which lasts until the error is freed. NULL for any other error.
 * The error may be freed on any thread, and after the store. */
WEFT_API weft_wasm_ref *weft_wasm_thrown(const weft_wasm_store *store, const weft_error *error);

/* ---- WASI ----
 *
 * Preview 1. A guest starts with nothing: no arguments, variables or directories, an empty standard
 * input, and output that is thrown away. Give it what it may have before it runs. */

typedef struct weft_wasi weft_wasi;

typedef enum weft_wasi_stream {
    WEFT_WASI_STDIN = 0,
    WEFT_WASI_STDOUT = 1,
    WEFT_WASI_STDERR = 2,
} weft_wasi_stream;

/* Defines the functions of "wasi_snapshot_preview1" and of the older "wasi_unstable" in the store.
 */
WEFT_API weft_error *weft_wasi_new(weft_wasm_store *store, weft_wasi **wasi);

/* Ends the guest's threads, and closes what it left open. Nothing of its store may run afterwards.
 */
WEFT_API void weft_wasi_free(weft_wasi *wasi);

/* Strings are copied. The first argument is the program's name. A variable replaces an earlier one
 * of its name. */
WEFT_API weft_error *weft_wasi_add_argument(weft_wasi *wasi, const char *argument);
WEFT_API weft_error *weft_wasi_set_variable(weft_wasi *wasi, const char *name, const char *value);

/* Shows the guest what is beneath `host_path`, and nothing else, as `guest_path`. */
WEFT_API weft_error *weft_wasi_add_directory(weft_wasi *wasi, const char *host_path,
                                             const char *guest_path, bool is_writable);

/* Connects a stream to a descriptor of the host, which weft neither closes nor reconfigures. */
WEFT_API weft_error *weft_wasi_connect(weft_wasi *wasi, weft_wasi_stream stream, int descriptor);

/* A write to a connected stream that nobody reads is the guest's EPIPE. Once one stream has refused
 * `limit` writes, the next ends the guest with status 141, as SIGPIPE would. The default, 0, never
 * does. */
WEFT_API void weft_wasi_set_broken_pipe_limit(weft_wasi *wasi, uint32_t limit);

/* Makes standard input a copy of these bytes. */
WEFT_API weft_error *weft_wasi_set_input(weft_wasi *wasi, const void *bytes, size_t size);

/* Collects an output stream in memory, starting from empty. Past `limit` bytes, the guest's writes
 * fail with ENOSPC. */
WEFT_API weft_error *weft_wasi_capture(weft_wasi *wasi, weft_wasi_stream stream, size_t limit);

/* What has been collected, with a terminator after it; valid until the guest runs again or the
 * stream is set anew. `size` may be NULL. */
WEFT_API const char *weft_wasi_captured(const weft_wasi *wasi, weft_wasi_stream stream,
                                        size_t *size);

/* weft_wasm_instantiate in the store of `wasi`; then runs a reactor's `_initialize`. */
WEFT_API weft_error *weft_wasi_instantiate(weft_wasi *wasi, weft_wasm_module *module,
                                           const weft_wasm_limits *limits,
                                           weft_wasm_instance **instance);

/* Runs a command's `_start`. `status` is what it gave proc_exit, or 0 if it returned. In any other
 * call, proc_exit is a WEFT_EXIT error with the status as its code. */
WEFT_API weft_error *weft_wasi_start(weft_wasm_instance *instance, uint32_t *status);

/* Defines in a new thread's store what the module imports besides WASI and its shared memories. It
 * runs on that thread. */
typedef weft_error *weft_wasi_thread_callback(weft_wasm_store *store, void *data);

typedef struct weft_wasi_thread_options {
    uint32_t most_threads;              /* at once, besides the first */
    weft_wasm_limits limits;            /* of each thread's instance */
    weft_wasi_thread_callback *prepare; /* or NULL */
    void *data;
} weft_wasi_thread_options;

/* Defines "wasi" "thread-spawn". A thread gets a store of its own, with a new instance of the
 * module that asked for it. A trap or an exit in one interrupts all the others, and the store of
 * `wasi`. While any runs, no other function on `wasi` may be called but the next, and
 * weft_wasi_free. If a thread may loop in a module that has no shared memory, make the engine
 * interruptible. */
WEFT_API weft_error *weft_wasi_allow_threads(weft_wasi *wasi,
                                             const weft_wasi_thread_options *options);

/* Ends the guest's threads and waits for them. Takes the outcome of the first thread's call, and
 * gives the program's: that same error or NULL, unless another thread trapped or exited. */
WEFT_API weft_error *weft_wasi_end_threads(weft_wasi *wasi, weft_error *outcome);

#ifdef __cplusplus
}
#endif
#endif
