/* Finds keys in Lua's tables.
 *
 * Tables have no shapes. But tables that were filled in the same way have each key in the same
 * node, so where the profile has always seen one node, the code checks just that one. Elsewhere it
 * walks the key's chain. A lookup gives a location, which holds an empty value if the key is
 * absent. */
#include "translate/translator.h"

static uint32_t alias_of_field(const TString *key)
{
    return IN_FIELDS + key->hash % (WEFT_ALIAS_MASK + 1 - IN_FIELDS);
}

weft_value is_empty(translator *t, location at)
{
    return WITH(t, EQ, WITH(t, AND, read_tag(t, at), 15), LUA_TNIL);
}

value read_present(translator *t, location from, kinds seen)
{
    seen &= ~NIL;
    if (is_single(seen))
        return read_checked(t, from, seen);
    confirm(t, from);
    check(t, negate(t, is_empty(t, from)));
    return read_known(t, from, ANY & ~NIL);
}

/* ---- Short strings ---- */

static weft_value walk_chain(translator *t, weft_value table, weft_value key, weft_value hash)
{
    weft_builder *b = t->builder;
    weft_value size = BINARY(t, SHL, i32(t, 1), LOAD(t, table, Table, lsizenode, IN_LAYOUT));
    weft_value index = UNARY(t, EXTEND_U, BINARY(t, AND, hash, WITH(t, SUB, size, 1)));
    weft_value first =
        BINARY(t, ADD, LOAD(t, table, Table, node, IN_LAYOUT), WITH(t, MUL, index, sizeof(Node)));
    weft_block search = new_join(t, WEFT_I64);
    weft_block done = new_join(t, WEFT_I64);
    weft_block is_alike = new_block(t);
    weft_block differs = new_block(t);

    weft_value node = end_join(t, search, first);
    weft_branch_likely(b, BINARY(t, EQ, LOAD(t, node, Node, u.key_val, IN_LAYOUT), key), is_alike,
                       differs, 0.5F);
    weft_begin(b, is_alike);
    weft_value tag = LOAD(t, node, Node, u.key_tt, IN_LAYOUT);
    join_if(t, WITH(t, EQ, tag, ctb(LUA_VSHRSTR)), done, node, 1 - RARELY);
    weft_jump(b, differs, NULL);
    weft_begin(b, differs);
    weft_value distance = UNARY(t, EXTEND_S, LOAD(t, node, Node, u.next, IN_LAYOUT));
    join_if(t, WITH(t, NE, distance, 0), search,
            BINARY(t, ADD, node, WITH(t, MUL, distance, sizeof(Node))), 0.3F);
    return end_join(t, done, pointer(t, &absent_value));
}

/* A number or a boolean may have the bits of the key's address. The key's tag lies next to the
 * value's, so one comparison can check both, and is left to whoever uses the location. */
location find_field(translator *t, weft_value table, const TString *key, place expected)
{
    if (expected.certainty != FIXED)
        return (location){walk_chain(t, table, pointer(t, key), i32(t, (int32_t)key->hash)), 0,
                          .alias = alias_of_field(key)};
    if (expected.index > 0)
        check(t, WITH(t, GE_U, LOAD(t, table, Table, lsizenode, IN_LAYOUT), expected.log_size));
    location at = {LOAD(t, table, Table, node, IN_LAYOUT), expected.index * (int32_t)sizeof(Node),
                   .alias = alias_of_field(key)};
    weft_value node = WITH(t, ADD, at.address, at.offset);
    check(t, BINARY(t, EQ, LOAD(t, node, Node, u.key_val, IN_LAYOUT), pointer(t, key)));
    at.is_field = true;
    return at;
}

location find_in_template(translator *t, value table, const TString *key)
{
    for (int32_t i = 0; table.fresh && i < (int32_t)table.fresh->size; i++)
        if (keyisshrstr(&table.fresh->nodes[i]) && keystrval(&table.fresh->nodes[i]) == key)
            return (location){LOAD(t, table.payload, Table, node, IN_LAYOUT),
                              i * (int32_t)sizeof(Node), alias_of_field(key), true};
    return (location){0};
}

void check_absent(translator *t, weft_value table, const TString *key)
{
    check(t, is_empty(t, find_field(t, table, key, ANY_PLACE)));
}

const TString *constant_string(const translator *t, value v)
{
    int64_t address;
    return v.kinds == SHORT_STRING && is_constant(t, v.payload, &address) ? (const TString *)address
                                                                          : NULL;
}

/* ---- Other keys ---- */

static weft_value limit_of(translator *t, weft_value table)
{
    return UNARY(t, EXTEND_U, LOAD(t, table, Table, alimit, IN_LIMITS));
}

/* Whether the array goes on behind its limit, up to the next power of two. */
static weft_value has_room(translator *t, weft_value table)
{
    weft_value limit = LOAD(t, table, Table, alimit, IN_LIMITS);
    weft_value is_hint =
        WITH(t, SHR_U, LOAD(t, table, Table, flags, IN_LIMITS), __builtin_ctz(BITRAS));
    return BINARY(t, AND, is_hint, WITH(t, NE, BINARY(t, AND, limit, WITH(t, SUB, limit, 1)), 0));
}

weft_value is_in_array(translator *t, weft_value table, weft_value key)
{
    return BINARY(t, LT_U, WITH(t, SUB, key, 1), limit_of(t, table));
}

location element_at(translator *t, weft_value table, weft_value key)
{
    weft_value array = LOAD(t, table, Table, array, IN_LAYOUT);
    return (location){BINARY(t, ADD, array, WITH(t, MUL, key, sizeof(TValue))),
                      -(int32_t)sizeof(TValue), .alias = IN_ELEMENTS};
}

location find_element(translator *t, weft_value table, weft_value key, bool may_be_outside)
{
    if (!may_be_outside) {
        check(t, is_in_array(t, table, key));
        return element_at(t, table, key);
    }
    weft_block done = new_join(t, WEFT_I64);
    location inside = element_at(t, table, key);
    join_if(t, is_in_array(t, table, key), done, WITH(t, ADD, inside.address, inside.offset),
            has_seen(t, SAW_ARRAY) ? 0.9F : 0.1F);
    /* Appending moves a limit that lies short of the array's end. */
    weft_value limit = limit_of(t, table);
    weft_block elsewhere = only_if(
        t, BINARY(t, AND, BINARY(t, EQ, WITH(t, SUB, key, 1), limit), has_room(t, table)), 0.6F);
    weft_store(t->builder, WEFT_OP_STORE32, table, offsetof(Table, alimit), key, IN_LIMITS);
    weft_jump(t->builder, done, (weft_value[]){WITH(t, ADD, inside.address, inside.offset)});
    weft_begin(t->builder, elsewhere);
    weft_value found = CALL_C(t, IN_LIMITS, WEFT_I64, find_outside, table, key);
    note_effect(t); /* the limit decides which border is found next */
    return (location){end_join(t, done, found), 0, .alias = IN_ELEMENTS};
}

location find_key(translator *t, weft_value table, value key, place expected)
{
    if (constant_string(t, key))
        return find_field(t, table, constant_string(t, key), expected);
    if (key.kinds == SHORT_STRING)
        return (location){
            walk_chain(t, table, key.payload, LOAD(t, key.payload, TString, hash, IN_LAYOUT)), 0,
            .alias = ANYWHERE};
    if (key.kinds == INTEGER)
        return find_element(t, table, key.payload,
                            has_seen(t, SAW_HASH) || !has_seen(t, SAW_ARRAY));
    return (location){
        CALL_C(t, IN_LIMITS, WEFT_I64, find_value, table, tag_of(t, key), bits_of(t, key)), 0,
        .alias = key.kinds & SHORT_STRING ? ANYWHERE : IN_ELEMENTS};
}

/* ---- Metatables ---- */

weft_value metatable_of(translator *t, weft_value table)
{
    return LOAD(t, table, Table, metatable, IN_METATABLES);
}

/* A metatable has flags for the first few metamethods that it has been found to lack. */
void check_lacks(translator *t, weft_value metatable, TMS event, bool may_be_null)
{
    weft_block done = new_join(t, WEFT_I64);
    if (may_be_null)
        join_if(t, WITH(t, EQ, metatable, 0), done, i64(t, 0), 0.3F);
    weft_value flag = WITH(t, AND, LOAD(t, metatable, Table, flags, IN_METATABLES), 1 << event);
    join_if(t, WITH(t, NE, flag, 0), done, i64(t, 0), 1 - RARELY);
    weft_value found = CALL_C(t, IN_NOTHING, WEFT_I64, luaT_gettm, metatable,
                              i32(t, (int32_t)event), pointer(t, t->jit->globals->tmname[event]));
    check(t, WITH(t, EQ, end_join(t, done, found), 0));
}

void check_no_metamethod(translator *t, weft_value table, TMS event)
{
    if (has_seen(t, SAW_METATABLE))
        check_lacks(t, metatable_of(t, table), event, true);
    else
        check(t, WITH(t, EQ, metatable_of(t, table), 0));
}

/* ---- Lengths ---- */

/* Lua moves an array's limit to the border that it has found, so the next is mostly there too. */
weft_value length_of_table(translator *t, weft_value table)
{
    weft_block done = new_join(t, WEFT_I64);
    weft_block search = new_join(t, NO_RESULT);
    weft_value limit = limit_of(t, table);
    location last = element_at(t, table, limit);
    join_if(t, WITH(t, EQ, limit, 0), search, NO_VALUE, 0.05F);
    join_if(t, is_empty(t, last), search, NO_VALUE, 0.05F);

    weft_block is_full = new_join(t, NO_RESULT);
    join_if(t, negate(t, has_room(t, table)), is_full, NO_VALUE, 0.5F);
    last.offset += (int32_t)sizeof(TValue);
    join_if(t, is_empty(t, last), done, limit, 0.95F);
    weft_jump(t->builder, search, NULL);
    weft_begin(t->builder, is_full);
    join_if(t, WITH(t, EQ, LOAD(t, table, Table, lastfree, IN_LAYOUT), 0), done, limit, 0.9F);
    end_join(t, search, NO_VALUE);
    return end_join(t, done, CALL_C(t, IN_LIMITS, WEFT_I64, luaH_getn, table));
}

weft_value length_of_string(translator *t, value string)
{
    weft_value if_short = UNARY(t, EXTEND_U, LOAD(t, string.payload, TString, shrlen, IN_LAYOUT));
    weft_value if_long = LOAD(t, string.payload, TString, u.lnglen, IN_LAYOUT);
    return choose(t, is_among(t, string, SHORT_STRING), if_short, if_long);
}

/* ---- The collector ---- */

void write_barrier(translator *t, value table, value stored)
{
    if (!(stored.kinds & COLLECTABLE) || table.fresh)
        return;
    weft_value marks = LOAD(t, table.payload, Table, marked, IN_MARKS);
    weft_block done = only_if(t, WITH(t, AND, marks, bitmask(BLACKBIT)), 0.3F);
    if (stored.kinds & ~COLLECTABLE)
        join_if(t, negate(t, WITH(t, AND, stored.tag, BIT_ISCOLLECTABLE)), done, NO_VALUE, 0.5F);
    marks = LOAD(t, stored.payload, GCObject, marked, IN_MARKS);
    join_if(t, negate(t, WITH(t, AND, marks, WHITEBITS)), done, NO_VALUE, 1 - RARELY);
    CALL_C(t, IN_MARKS, NO_RESULT, mark_table, t->L, table.payload);
    end_join(t, done, NO_VALUE);
}
