/* What an access to a property does for each shape, worked out when it is translated.
 *
 * A cache tells only which shapes to expect. What lies beyond the object itself is looked up now
 * and relied on, so a method is a constant. */
#pragma once

#include "js/jit/translator.h"

typedef struct js_lookup {
    bool is_known;
    js_object *holder; /* NULL if it is absent */
    uint32_t slot;
    uint32_t attributes;
} js_lookup;

js_lookup js_look_up(const js_translator *t, js_object *first, js_key key);
void js_rely_on_lookup(js_translator *t, js_object *first, js_key key, const js_lookup *found);
bool js_is_volatile(const js_object *holder, uint32_t slot);

/* Relies on the lookup too. For an accessor this is its pair of functions. */
js_term js_value_of_lookup(js_translator *t, js_object *first, js_key key, const js_lookup *found);

typedef enum js_property_use {
    JS_USES_ANY,     /* as `o.x` does */
    JS_USES_OWN,     /* a private field, which must be there */
    JS_DEFINES_ANEW, /* a field, which must not */
} js_property_use;

typedef struct js_property_access {
    js_instruction *at;
    js_cache *cache;
    js_property_use use;
    js_term base;
    js_term stored; /* without `boxed` for a load */
} js_property_access;

typedef struct js_case {
    js_shapes shapes; /* that are treated alike */
    js_access access;
    uint32_t slot;
    const js_shape *next_shape;
    js_lookup inherited;
    js_value accessors;
} js_case;

typedef enum js_coverage {
    JS_COVERS_SOME,    /* other cases have been seen */
    JS_COVERS_RECENT,  /* so have other shapes, but not of late */
    JS_COVERS_SEEN,    /* these are all that have been seen */
    JS_COVERS_POSSIBLE /* the base is known to be an object of one of these shapes */
} js_coverage;

typedef struct js_cases {
    js_case items[JS_MAX_SHAPES];
    uint32_t count;
    js_shapes shapes; /* of them all */
    js_coverage coverage;
} js_cases;

js_cases js_cases_of(const js_translator *t, const js_property_access *access);

/* These two keep the facts about the property. */
js_term js_load_slot(js_translator *t, js_term object, uint32_t slot, js_key key);
void js_store_slot(js_translator *t, js_term object, uint32_t slot, js_key key, js_term value);
