#include "js/jit/translator.h"

/* Searches are linear, so only the latest facts are kept. */
enum { MAX_FACTS = 64, KEPT_FACTS = 48 };

typedef struct fact_array {
    const js_fact *items[MAX_FACTS]; /* the latest first */
    uint32_t count;
} fact_array;

static const js_facts *with_fact(js_translator *t, const js_facts *older, const js_fact *fact)
{
    js_facts cell = {fact, older, older ? older->count + 1 : 1};
    return arena_copy(&t->memory, &cell, sizeof cell);
}

static const js_facts *with_all(js_translator *t, const js_facts *older, const fact_array *facts)
{
    for (uint32_t i = facts->count; i-- > 0;)
        older = with_fact(t, older, facts->items[i]);
    return older;
}

static bool is_about(const js_fact *fact, js_fact_kind kind, js_term subject, uint64_t key)
{
    return fact->kind == kind && fact->key == key && js_are_same(fact->subject, subject);
}

static const js_fact *find(const js_facts *list, js_fact_kind kind, js_term subject, uint64_t key)
{
    for (; list; list = list->older)
        if (is_about(list->fact, kind, subject, key))
            return list->fact;
    return NULL;
}

const js_fact *js_recall(const js_translator *t, js_fact_kind kind, js_term subject, uint64_t key)
{
    return find(t->facts, kind, subject, key);
}

typedef bool fact_test(const js_fact *fact, const js_fact *cause);

static void forget_if(js_translator *t, fact_test *is_undone, const js_fact *cause)
{
    fact_array kept;
    kept.count = 0;
    uint32_t before_tail = 0;
    const js_facts *tail = t->facts;
    for (const js_facts *each = t->facts; each; each = each->older) {
        if (is_undone(each->fact, cause)) {
            tail = each->older;
            before_tail = kept.count;
        } else {
            kept.items[kept.count++] = each->fact;
        }
    }
    kept.count = before_tail;
    t->facts = with_all(t, tail, &kept);
}

static bool is_replaced(const js_fact *fact, const js_fact *cause)
{
    return is_about(fact, cause->kind, cause->subject, cause->key);
}

void js_learn(js_translator *t, js_fact fact)
{
    if (fact.kind == JS_FACT_SHAPES)
        forget_if(t, is_replaced, &fact);
    if (t->facts && t->facts->count == MAX_FACTS) {
        fact_array latest = {.count = 0};
        for (const js_facts *each = t->facts; latest.count < KEPT_FACTS; each = each->older)
            latest.items[latest.count++] = each->fact;
        t->facts = with_all(t, NULL, &latest);
    }
    t->facts = with_fact(t, t->facts, arena_copy(&t->memory, &fact, sizeof fact));
}

/* A term that has been made stands for the latest run of its allocation. */
static bool may_be_same(js_term x, js_term y)
{
    bool are_named = (x.made || x.constant.bits) && (y.made || y.constant.bits);
    return !are_named || (x.made == y.made && js_identical(x.constant, y.constant));
}

/* A property is added only to an object that has the parent of the new shape. */
static bool is_overwritten(const js_fact *fact, const js_fact *store)
{
    if (fact->kind != store->kind || !may_be_same(fact->subject, store->subject))
        return false;
    return fact->kind == JS_FACT_SHAPES
               ? js_shapes_include(&fact->shapes, store->shapes.items[0]->parent)
               : fact->key == store->key;
}

void js_learn_by_store(js_translator *t, js_fact fact)
{
    forget_if(t, is_overwritten, &fact);
    js_learn(t, fact);
}

static bool is_of_elements(const js_fact *fact, const js_fact *cause)
{
    (void)cause;
    return fact->kind == JS_FACT_ELEMENTS;
}

void js_forget_elements(js_translator *t)
{
    forget_if(t, is_of_elements, NULL);
}

static bool can_change(const js_fact *fact, const js_fact *cause)
{
    (void)cause;
    return fact->kind > JS_FACT_NUMBER;
}

void js_forget_facts(js_translator *t)
{
    forget_if(t, can_change, NULL);
}

/* What holds if either of two facts about the same place does, or NULL. */
static const js_fact *weaker(js_translator *t, const js_fact *one, const js_fact *other)
{
    if (one == other)
        return one;
    if (one->kind != JS_FACT_SHAPES)
        return one->value.boxed.id == other->value.boxed.id &&
                       one->value.unboxed.id == other->value.unboxed.id
                   ? one
                   : NULL;
    js_fact both = *one;
    both.has_inner_slots &= other->has_inner_slots;
    for (uint32_t i = 0; i < other->shapes.count; i++)
        if (!js_shapes_add(&both.shapes, other->shapes.items[i]))
            return NULL;
    return arena_copy(&t->memory, &both, sizeof both);
}

const js_facts *js_common_facts(js_translator *t, const js_facts *some, const js_facts *others)
{
    const js_facts *shared = some;
    for (const js_facts *rest = others; shared != rest;) {
        if (shared && (!rest || shared->count > rest->count))
            shared = shared->older;
        else
            rest = rest->older;
    }
    fact_array agreed;
    agreed.count = 0;
    for (; some != shared; some = some->older) {
        const js_fact *fact = some->fact;
        const js_fact *other = find(others, fact->kind, fact->subject, fact->key);
        if (other && (fact = weaker(t, fact, other)))
            agreed.items[agreed.count++] = fact;
    }
    return with_all(t, shared, &agreed);
}
