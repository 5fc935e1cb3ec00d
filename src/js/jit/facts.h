/* What the translator knows of objects and scopes at the point that it is building.
 *
 *     p = new Point(1, 2)        p has the shape {x, y}, and its x is 1
 *     q.x = p.x + 1              q is an object of the shape that was checked; p.x is forgotten,
 *     q.area()                   unless q is known to be another object
 *
 * So `q.area` needs no test, however many shapes that instruction has met elsewhere, and its value
 * is a constant that can be inlined. The core would find the loads too, but only after the choices
 * that they decide have been made. Facts last until an effect may undo them, and a merge keeps
 * those on which all its ways agree. */
#pragma once

#include "js/jit/term.h"

typedef struct js_translator js_translator;

typedef enum js_fact_kind {
    JS_FACT_OBJECT,   /* it is an object, whose address is `value.unboxed`; nothing undoes this */
    JS_FACT_NUMBER,   /* it is the double `value.unboxed`; likewise */
    JS_FACT_SHAPES,   /* it has one of `shapes` */
    JS_FACT_PROPERTY, /* its own data property `key` is `value` */
    JS_FACT_VARIABLE, /* it is a scope, whose slot `key` is `value` */
    JS_FACT_ELEMENTS, /* it still has just the elements that it was made with */
} js_fact_kind;

typedef struct js_fact {
    js_fact_kind kind;
    js_term subject;
    uint64_t key;
    js_term value;
    js_shapes shapes;
    bool has_inner_slots; /* with `shapes`: its slots are still in its own cell */
} js_fact;

/* Lists are never changed, so they share their tails. */
typedef struct js_facts {
    const js_fact *fact;
    const struct js_facts *older;
    uint32_t count;
} js_facts;

/* NULL if nothing is known. */
const js_fact *js_recall(const js_translator *t, js_fact_kind kind, js_term subject, uint64_t key);

/* The block that is being filled must dominate all that is built until the facts are next set, as
 * they are by js_join and at each label. */
void js_learn(js_translator *t, js_fact fact);

/* Learns the result of a store, and forgets what that may have changed in the same place of any
 * other subject. For shapes, the key is not compared. */
void js_learn_by_store(js_translator *t, js_fact fact);

void js_forget_elements(js_translator *t);
void js_forget_facts(js_translator *t); /* all that an effect can undo */

const js_facts *js_common_facts(js_translator *t, const js_facts *some, const js_facts *others);
