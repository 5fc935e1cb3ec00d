/* A value of the script as the translator sees it: its IR, and what is known of it for good. */
#pragma once

#include "js/jit/build.h"

typedef struct js_term {
    weft_value boxed;
    js_representation as; /* AS_BOXED unless the translator has seen it made from: */
    weft_value unboxed;
    bool is_loaded;    /* from memory, so that no pass will find it unboxed */
    js_value constant; /* zero bits unless it is one */

    /* Of a sum that was taken in 64 bits: all of it as an i64, and its low half. */
    weft_value wide;
    weft_value low;

    const struct js_made_cell *made;      /* if this code has allocated it */
    const struct js_method_table *method; /* if it is a method that its receiver's shape decides */
} js_term;

#define NO_TERM ((js_term){.as = AS_BOXED})

typedef struct js_made_cell {
    uint32_t capacity; /* of an object, in slots */
    js_code *code;     /* of a closure */
    js_term outer;     /* the scope of a closure, or around a scope */
    const js_term *elements;
    uint32_t element_count;
} js_made_cell;

enum { JS_MAX_SHAPES = JS_OLDER_ENTRIES + 1 };

typedef struct js_shapes {
    const js_shape *items[JS_MAX_SHAPES];
    uint32_t count;
} js_shapes;

/* Which function a property is, for each of the shapes that its receiver can have. */
typedef struct js_method_table {
    js_term receiver;
    weft_value shape;
    const struct js_fact *known; /* the fact that it has one of: */
    js_shapes shapes;
    js_value methods[JS_MAX_SHAPES];
    const js_instruction *unchecked; /* the load, if it has left it to the call to check that */
} js_method_table;

static inline js_term js_boxed_term(weft_value boxed)
{
    return (js_term){.boxed = boxed};
}

static inline js_term js_loaded_term(weft_value boxed)
{
    return (js_term){.boxed = boxed, .is_loaded = true};
}

/* The object that it is known to be, or NULL. */
static inline js_object *js_known_object(js_term term)
{
    return js_is_object(term.constant) ? js_as_object(term.constant) : NULL;
}

static inline bool js_are_same(js_term x, js_term y)
{
    return x.boxed.id == y.boxed.id || (x.constant.bits && js_identical(x.constant, y.constant));
}

static inline bool js_shapes_include(const js_shapes *set, const js_shape *shape)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i] == shape)
            return true;
    return false;
}

/* False if there is no room. */
static inline bool js_shapes_add(js_shapes *set, const js_shape *shape)
{
    if (js_shapes_include(set, shape))
        return true;
    if (set->count == JS_MAX_SHAPES)
        return false;
    set->items[set->count++] = shape;
    return true;
}
