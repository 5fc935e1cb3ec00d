/* Intrinsics of the basic library, and table.insert. */
#include "translate/intrinsics.h"

static bool give_arguments(translator *t, const call *made, int32_t first)
{
    int32_t count = first < made->count ? made->count - first : 0;
    give_results(t, made, get_all(t, made->function + 1 + first, count), count);
    return true;
}

bool build_assert(translator *t, const call *made)
{
    if (!(likely_argument(t, made, 0) & ~FALSY))
        return false;
    expect(t, made->function + 1, ANY & ~FALSY);
    return give_arguments(t, made, 0);
}

bool build_select(translator *t, const call *made)
{
    enum { MOST_CHOICES = 8 };
    if (made->count == 0)
        return false;
    value selector = any_argument(t, made, 0);
    int64_t index;
    if (constant_string(t, selector) == t->jit->characters['#'])
        return give(t, made, typed_value(INTEGER, i64(t, made->count - 1)));
    if (selector.kinds != INTEGER)
        return false;
    if (is_constant(t, selector.payload, &index))
        return index > 0 &&
               give_arguments(t, made, index < made->count ? (int32_t)index : made->count);
    if (made->wanted != 1 || made->count > MOST_CHOICES)
        return false;

    check(t, WITH(t, GT_S, selector.payload, 0));
    value chosen = convert(t, simple_value(NIL), ANY);
    for (int32_t i = 1; i < made->count; i++) {
        value choice = get(t, made->function + 1 + i);
        weft_value is_chosen = WITH(t, EQ, selector.payload, i);
        chosen.tag = choose(t, is_chosen, tag_of(t, choice), chosen.tag);
        chosen.payload = choose(t, is_chosen, bits_of(t, choice), chosen.payload);
    }
    return give(t, made, chosen);
}

bool build_type(translator *t, const call *made)
{
    if (made->count == 0)
        return false;
    value v = any_argument(t, made, 0);
    if (is_single(v.kinds))
        return give(t, made, string_value(t, t->jit->type_names[novariant(tag_of_kind(v.kinds))]));
    return give(t, made, string_among(t, t->jit->type_names, WITH(t, AND, v.tag, 15)));
}

bool build_tonumber(translator *t, const call *made)
{
    return made->count == 1 && has_argument(t, made, 0, NUMBER) &&
           give(t, made, argument(t, made, 0));
}

/* ---- Iterators ---- */

static bool give_iterator(translator *t, const call *made, lua_CFunction step, value state,
                          value control)
{
    value results[] = {typed_value(LIGHT_FUNCTION, i64(t, (intptr_t)step)), state, control};
    give_results(t, made, results, COUNT_OF(results));
    return true;
}

bool build_ipairs(translator *t, const call *made)
{
    return made->count > 0 && give_iterator(t, made, t->jit->ipairs_step, any_argument(t, made, 0),
                                            typed_value(INTEGER, i64(t, 0)));
}

/* Goes on only if the table has a metatable, which then lacks that key. */
static bool check_metatable_lacks(translator *t, weft_value table, const TString *key,
                                  junction *without)
{
    weft_value metatable = metatable_of(t, table);
    if (!has_seen(t, SAW_METATABLE)) {
        check(t, WITH(t, EQ, metatable, 0));
        return false;
    }
    branch_to(t, WITH(t, EQ, metatable, 0), without, 0.3F);
    check_absent(t, metatable, key);
    return true;
}

bool build_pairs(translator *t, const call *made)
{
    if (!has_argument(t, made, 0, TABLE))
        return false;
    value table = argument(t, made, 0);
    junction plain = {0};
    check_metatable_lacks(t, table.payload, t->jit->pairs_name, &plain);
    arrive_at(t, &plain);
    return give_iterator(t, made, t->jit->next, table, simple_value(NIL));
}

/* ---- Metatables ---- */

bool build_getmetatable(translator *t, const call *made)
{
    if (!has_argument(t, made, 0, TABLE))
        return false;
    weft_value table = argument(t, made, 0).payload;
    junction without = {0};
    junction done = {0};
    if (check_metatable_lacks(t, table, t->jit->metatable_name, &without)) {
        give(t, made, typed_value(TABLE, metatable_of(t, table)));
        jump_to(t, &done);
        arrive_at(t, &without);
    }
    give(t, made, simple_value(NIL));
    arrive_at(t, &done);
    return true;
}

/* A table that is not black needs no barrier. */
bool build_setmetatable(translator *t, const call *made)
{
    if (!has_argument(t, made, 0, TABLE) || !has_argument(t, made, 1, TABLE))
        return false;
    value table = argument(t, made, 0);
    weft_value metatable = argument(t, made, 1).payload;
    junction without = {0};
    check_metatable_lacks(t, table.payload, t->jit->metatable_name, &without);
    arrive_at(t, &without);
    check_lacks(t, metatable, TM_GC, false);
    if (!table.fresh)
        check(t, negate(t, WITH(t, AND, LOAD(t, table.payload, Table, marked, IN_MARKS),
                                bitmask(BLACKBIT))));
    STORE(t, table.payload, Table, metatable, metatable, IN_METATABLES);
    return give(t, made, table);
}

/* ---- Raw access ---- */

bool build_rawequal(translator *t, const call *made)
{
    if (made->count < 2 ||
        is_hard_to_equate(likely_argument(t, made, 0), likely_argument(t, made, 1)))
        return false;
    value left = argument(t, made, 0);
    return give(t, made, boolean_value(t, are_raw_equal(t, left, argument(t, made, 1))));
}

bool build_rawget(translator *t, const call *made)
{
    if (!has_argument(t, made, 0, TABLE) || made->count < 2)
        return false;
    weft_value table = argument(t, made, 0).payload;
    location at = find_key(t, table, any_argument(t, made, 1), ANY_PLACE);
    value found = read_known(t, at, ANY);
    found.tag = choose(t, is_empty(t, at), i32(t, LUA_VNIL), found.tag);
    return give(t, made, found);
}

bool build_rawlen(translator *t, const call *made)
{
    return has_argument(t, made, 0, TABLE) &&
           give(t, made, typed_value(INTEGER, length_of_table(t, argument(t, made, 0).payload)));
}

bool build_insert(translator *t, const call *made)
{
    if (made->count != 2 || !has_argument(t, made, 0, TABLE))
        return false;
    value table = argument(t, made, 0);
    value stored = get(t, made->function + 2);
    check_no_metamethod(t, table.payload, TM_LEN);
    check_no_metamethod(t, table.payload, TM_NEWINDEX);
    weft_value key = WITH(t, ADD, length_of_table(t, table.payload), 1);
    location at = find_element(t, table.payload, key, true);
    check(t, WITH(t, NE, read_tag(t, at), LUA_VABSTKEY));
    write_value(t, at, stored, UNKNOWN_TAG);
    write_barrier(t, table, stored);
    give_results(t, made, NULL, 0);
    return true;
}
