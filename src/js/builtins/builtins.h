/* What the files of the standard library share. Each holds one built-in: its functions, in the
 * standard's order of steps wherever a script can tell, then a table of them, then its installer.
 */
#pragma once

#include "base/random.h"
#include "js/builtins/library.h"
#include "js/objects/objects.h"
#include "js/text/calendar.h"
#include "js/text/span.h"

enum { JS_TYPED_ARRAY_KINDS = JS_KIND_BIGUINT64_ARRAY - JS_KIND_INT8_ARRAY + 1 };

/* Further indices of vm->intrinsics. */
enum {
    JS_LIBRARY_STATE = JS_FIRST_LIBRARY_INTRINSIC,
    JS_REGEXP_STATE,
    JS_SYMBOL_REGISTRY,
    JS_OBJECT_TO_STRING,
    JS_ARRAY_CONSTRUCTOR,
    JS_ARRAY_TO_STRING,
    JS_ITERATOR_PROTOTYPE,
    JS_ITERATOR_CONSTRUCTOR,
    JS_ITERATOR_HELPER_PROTOTYPE,
    JS_ITERATOR_WRAPPER_PROTOTYPE,
    JS_STRING_ITERATOR_PROTOTYPE,
    JS_ERROR_CONSTRUCTOR,
    JS_TEXT_ENCODER_PROTOTYPE,
    JS_TEXT_DECODER_PROTOTYPE,
    JS_DATE_PROTOTYPE,
    JS_REGEXP_CONSTRUCTOR,
    JS_REGEXP_PROTOTYPE,
    JS_MATCH_ITERATOR_PROTOTYPE,
    JS_MAP_PROTOTYPE,
    JS_SET_PROTOTYPE,
    JS_WEAK_MAP_PROTOTYPE,
    JS_WEAK_SET_PROTOTYPE,
    JS_WEAK_REF_PROTOTYPE,
    JS_REGISTRY_PROTOTYPE,
    JS_MAP_ITERATOR_PROTOTYPE,
    JS_SET_ITERATOR_PROTOTYPE,
    JS_ARRAY_BUFFER_CONSTRUCTOR,
    JS_SHARED_BUFFER_CONSTRUCTOR,
    JS_ARRAY_BUFFER_PROTOTYPE,
    JS_SHARED_BUFFER_PROTOTYPE,
    JS_DATA_VIEW_PROTOTYPE,
    JS_WAITERS,                       /* of Atomics.waitAsync */
    JS_FIRST_TYPED_ARRAY_CONSTRUCTOR, /* one for each kind, and then as many prototypes */
    JS_FIRST_TYPED_ARRAY_PROTOTYPE = JS_FIRST_TYPED_ARRAY_CONSTRUCTOR + JS_TYPED_ARRAY_KINDS,
};

_Static_assert(JS_FIRST_TYPED_ARRAY_PROTOTYPE + JS_TYPED_ARRAY_KINDS <= (int)JS_INTRINSIC_COUNT,
               "each has a place");

/* The fields of a valid time, in UTC or not. */
typedef struct js_split_time {
    double time;
    bool is_utc;
    double fields[DATE_FIELD_COUNT];
} js_split_time;

/* A sort that is self-hosted for the comparators of one code. */
typedef struct js_sorter {
    uintptr_t code; /* only an address: it may have died, and another will then do no harm */
    int64_t countdown;
    js_value closure;
} js_sorter;

enum { JS_SORTERS = 64 };

typedef struct js_library_state {
    js_instance instance;
    random_source random;
    uint32_t installed_parts;               /* a bit for each js_part */
    zone_cache *zones;                      /* from js_allocate_bytes, once Date is there */
    js_string *descriptions[JS_KIND_COUNT]; /* such as "[object Array]", once they are made */
    const struct js_join *joining; /* the innermost array whose elements are being joined */
    js_split_time latest_split;
    js_sorter sorters[JS_SORTERS];
} js_library_state;

static inline js_library_state *js_library(const js_vm *vm)
{
    return (js_library_state *)vm->intrinsics[JS_LIBRARY_STATE];
}

/* Rows of a table of natives. */
/* clang-format off */
#define METHOD(name, function, length) {name, function, length, 0, JS_METHOD}
#define VARIANT(name, function, length, variant) {name, function, length, variant, JS_METHOD}
#define GETTER(name, function, variant) {name, function, 0, variant, JS_GETTER}
#define SETTER(name, function, variant) {name, function, 1, variant, JS_SETTER}
/* clang-format on */

#define DEFINE_NATIVES(vm, holder, table) js_define_natives(vm, holder, table, COUNT_OF(table))

typedef struct js_constant {
    const char *name;
    double value;
} js_constant;

void js_define_constants(js_vm *vm, js_object *holder, const js_constant *constants,
                         uint32_t count);
void js_define_global(js_vm *vm, const char *name, js_object *object);
void js_define_tag(js_vm *vm, js_object *object, const char *tag);

/* Defines the constructor of a class that has no static members, and returns its tagged prototype,
 * which becomes that intrinsic. */
js_object *js_define_class(js_vm *vm, const js_class *class, js_native_function *construct,
                           uint32_t length, uint32_t intrinsic);

void js_define_named(js_vm *vm, js_object *object, const char *name, js_value value,
                     uint32_t attributes);

/* Gives a constructor the usual getter of Symbol.species. */
void js_define_species(js_vm *vm, js_object *constructor);
js_native_function js_return_this;

/* Function and its three kin. The variant is a js_function_kind. */
js_native_function js_function_construct;

/* The parts of the library that are made only when a script first finds one of their globals. C
 * code that uses their intrinsics asks for them. */
typedef enum js_part {
    JS_PART_DATE,
    JS_PART_REGEXP,
    JS_PART_COLLECTIONS,
    JS_PART_WEAK_REFS,
    JS_PART_BUFFERS,
    JS_PART_DATA_VIEW,
    JS_PART_ATOMICS,
    JS_PART_PROXY,
    JS_PART_REFLECT,
    JS_PART_PROMISE,
    JS_PART_COROUTINES,
    JS_PART_ENCODING, /* is there only if the embedder asks */
    JS_PART_COUNT,
} js_part;

void js_need_part(js_vm *vm, js_part part);
void js_defer_part(js_vm *vm, js_part part);

/* Gives the method `name` of `holder` another key too. */
void js_define_alias(js_vm *vm, js_object *holder, js_key alias, const char *name);

/* A global constructor, linked with its prototype. */
js_object *js_define_constructor(js_vm *vm, const char *name, js_native_function *function,
                                 uint32_t length, int32_t variant, js_object *prototype);

/* A new plain object, kept as that intrinsic. */
js_object *js_new_intrinsic(js_vm *vm, uint32_t intrinsic);

js_value js_get_named(js_vm *vm, js_object *object, const char *name);

const char *js_error_name(js_error_type type);

/* Checks of a call, which throw a TypeError that names the callee. */
const char *js_callee_name(js_vm *vm, const js_arguments *arguments);
_Noreturn void js_throw_wrong_this(js_vm *vm, const js_arguments *arguments, const char *expected);
js_object *js_this_instance(js_vm *vm, const js_arguments *arguments, const js_class *class);
js_object *js_this_object(js_vm *vm, const js_arguments *arguments);
js_value js_function_argument(js_vm *vm, const js_arguments *arguments, uint32_t index);
js_value js_optional_function_argument(js_vm *vm, const js_arguments *arguments, uint32_t index);
js_object *js_object_argument(js_vm *vm, const js_arguments *arguments, uint32_t index);
void js_require_new(js_vm *vm, const js_arguments *arguments);

/* `this`, or the primitive in it if it is a wrapper of that kind. */
js_value js_this_primitive(const js_arguments *arguments, js_kind wrapper_kind);

/* The prototype for the object that a constructor is making. */
js_object *js_new_prototype(js_vm *vm, const js_arguments *arguments, uint32_t intrinsic);

/* What Boolean, Number and String return: `primitive`, or under `new` its wrapper. */
js_value js_wrap_if_new(js_vm *vm, const js_arguments *arguments, js_value primitive,
                        uint32_t prototype);

/* A position from 0 to `length`, where a negative one counts from the end. */
uint64_t js_relative_index(js_vm *vm, js_value position, uint64_t length, uint64_t if_undefined);

/* The same, but one that lies outside is `length`. */
uint64_t js_index_from_either_end(js_vm *vm, js_value position, uint64_t length);

typedef struct js_range {
    uint64_t start;
    uint64_t count;
} js_range;

/* From a start and an end, both relative and optional, at argument `first` and the next. */
js_range js_range_arguments(js_vm *vm, const js_arguments *arguments, uint32_t first,
                            uint64_t length);

/* From 2 to 36, at the first argument. */
uint32_t js_radix_argument(js_vm *vm, const js_arguments *arguments);

/* What the constructor has under Symbol.species; undefined if that is null. */
js_value js_get_species(js_vm *vm, js_object *constructor);
bool js_has_usual_species(const js_vm *vm, const js_object *constructor); /* which is itself */

/* SpeciesConstructor, with undefined for the default. */
js_value js_species_of(js_vm *vm, js_object *object);

typedef struct js_entry {
    js_value key;
    js_value value;
} js_entry;

/* From a pair such as `[key, value]`. */
js_entry js_read_entry(js_vm *vm, js_value pair);

js_value js_invoke(js_vm *vm, js_value receiver, js_key method);

/* `this` as a flat string, unless it is null or undefined. */
js_string *js_coerce_this_to_string(js_vm *vm, const js_arguments *arguments);

static inline js_string *js_this_string(js_vm *vm, const js_arguments *arguments)
{
    if (js_is_string(arguments->this_value))
        return js_flatten(vm, js_as_string(arguments->this_value));
    return js_coerce_this_to_string(vm, arguments);
}

static inline js_value js_text_value(js_vm *vm, const char *text)
{
    return js_string_value(js_string_from_text(vm, text));
}

static inline js_string *js_string_argument(js_vm *vm, const js_arguments *arguments,
                                            uint32_t index)
{
    js_value value = js_argument(arguments, index);
    return js_is_string(value) ? js_flatten(vm, js_as_string(value)) : js_to_string(vm, value);
}

static inline double js_number_argument(js_vm *vm, const js_arguments *arguments, uint32_t index)
{
    return js_to_number(vm, js_argument(arguments, index));
}

void js_install_object(js_vm *vm);
void js_install_function(js_vm *vm);
void js_install_errors(js_vm *vm);
void js_install_symbol(js_vm *vm);
void js_install_iterators(js_vm *vm);
void js_install_iterator_helpers(js_vm *vm);
void js_install_array(js_vm *vm);
void js_install_string(js_vm *vm);
void js_install_string_mappings(js_vm *vm);
void js_install_boolean(js_vm *vm);
void js_install_globals(js_vm *vm);
void js_install_uri_functions(js_vm *vm);
void js_install_number(js_vm *vm);
void js_install_math(js_vm *vm);
void js_install_date(js_vm *vm);
void js_install_json(js_vm *vm);
void js_install_regexp(js_vm *vm);
void js_install_string_patterns(js_vm *vm);
void js_install_collections(js_vm *vm);
void js_install_array_buffer(js_vm *vm);
void js_install_typed_arrays(js_vm *vm);
void js_install_data_view(js_vm *vm);
void js_install_array_copying(js_vm *vm);
void js_install_bigint(js_vm *vm);
void js_install_proxy(js_vm *vm);
void js_install_promise(js_vm *vm);
void js_install_coroutines(js_vm *vm);
void js_install_reflect(js_vm *vm);
void js_install_weak_refs(js_vm *vm);
void js_install_atomics(js_vm *vm);
void js_install_encoding(js_vm *vm);
