/* Lua's values in the IR: a tag and a payload, of which only the unknown parts exist. */
#include "translate/translator.h"

value simple_value(kinds kind)
{
    return (value){.kinds = kind};
}

value typed_value(kinds kind, weft_value payload)
{
    return (value){.kinds = kind, .payload = payload};
}

value boolean_value(translator *t, weft_value condition)
{
    int64_t known;
    if (is_constant(t, condition, &known))
        return simple_value(known ? TRUE : FALSE);
    return (value){.kinds = BOOLEAN,
                   .tag = choose(t, condition, i32(t, LUA_VTRUE), i32(t, LUA_VFALSE))};
}

value constant_value(translator *t, const TValue *constant)
{
    kinds kind = kind_of(constant);
    if (!has_payload(kind))
        return simple_value(kind);
    return typed_value(kind,
                       kind == FLOAT ? f64(t, fltvalue(constant)) : i64(t, constant->value_.i));
}

bool has_payload(kinds set)
{
    return set & ~(NIL | BOOLEAN);
}

weft_value tag_of(translator *t, value v)
{
    return is_single(v.kinds) ? i32(t, tag_of_kind(v.kinds)) : v.tag;
}

weft_value bits_of(translator *t, value v)
{
    return v.kinds == FLOAT ? UNARY(t, F64_BITS, v.payload) : v.payload.id ? v.payload : i64(t, 0);
}

weft_value is_among(translator *t, value v, kinds set)
{
    kinds inside = v.kinds & set;
    kinds outside = v.kinds & ~set;
    if (!inside || !outside)
        return i32(t, inside != 0);
    if (is_single(inside))
        return WITH(t, EQ, v.tag, tag_of_kind(inside));
    if (is_single(outside))
        return WITH(t, NE, v.tag, tag_of_kind(outside));
    if (inside == FALSY || outside == FALSY)
        return with_constant(t, inside == FALSY ? WEFT_OP_LE_U : WEFT_OP_GT_U, v.tag, LUA_VFALSE);
    if (inside == NUMBER || inside == STRING || inside == BOOLEAN)
        return WITH(t, EQ, WITH(t, AND, v.tag, 15), novariant(tag_of_kind(inside)));
    weft_value shifted = BINARY(t, SHR_U, i64(t, (int64_t)inside), UNARY(t, EXTEND_U, v.tag));
    return WITH(t, AND, UNARY(t, WRAP, shifted), 1);
}

weft_value is_truthy(translator *t, value v)
{
    return is_among(t, v, ANY & ~FALSY);
}

value convert(translator *t, value v, kinds set)
{
    if (v.kinds == set)
        return v;
    value converted = {.kinds = set, .tag = is_single(set) ? NO_VALUE : tag_of(t, v)};
    if (has_payload(set))
        converted.payload = set == FLOAT ? UNARY(t, F64_FROM_BITS, bits_of(t, v)) : bits_of(t, v);
    return converted;
}

/* ---- Memory ---- */

enum { TAG_OFFSET = offsetof(TValue, tt_), FIELD_TAGS = ctb(LUA_VSHRSTR) << 8 };
_Static_assert(offsetof(Node, u.key_tt) == TAG_OFFSET + 1, "a node's two tags are one word");

static weft_value read_tags(translator *t, location from)
{
    return load_field(t, from.address, from.offset + TAG_OFFSET, 2, from.alias);
}

weft_value read_tag(translator *t, location from)
{
    return from.is_field ? WITH(t, AND, read_tags(t, from), UINT8_MAX)
                         : load_field(t, from.address, from.offset + TAG_OFFSET, 1, from.alias);
}

void confirm(translator *t, location at)
{
    if (at.is_field)
        check(t, WITH(t, EQ, WITH(t, AND, read_tags(t, at), ~UINT8_MAX), FIELD_TAGS));
}

void check_kind(translator *t, location at, kinds kind)
{
    check(t, at.is_field ? WITH(t, EQ, read_tags(t, at), FIELD_TAGS | tag_of_kind(kind))
                         : WITH(t, EQ, read_tag(t, at), tag_of_kind(kind)));
}

value read_known(translator *t, location from, kinds set)
{
    value v = {.kinds = set, .tag = is_single(set) ? NO_VALUE : read_tag(t, from)};
    if (has_payload(set))
        v.payload = weft_load(t->builder, WEFT_OP_LOAD, set == FLOAT ? WEFT_F64 : WEFT_I64,
                              from.address, from.offset, from.alias);
    return v;
}

value read_checked(translator *t, location from, kinds kind)
{
    check_kind(t, from, kind);
    return read_known(t, from, kind);
}

/* Both tags of a field are written, since a load of both would have to wait for a store of one. */
void write_value(translator *t, location to, value v, uint8_t old_tag)
{
    if (v.payload.id)
        store_field(t, to.address, to.offset, sizeof(Value), v.payload, to.alias);
    if (is_single(v.kinds) && old_tag == tag_of_kind(v.kinds))
        return;
    weft_value tags = WITH(t, OR, tag_of(t, v), to.is_field ? FIELD_TAGS : 0);
    store_field(t, to.address, to.offset + TAG_OFFSET, to.is_field ? 2 : 1, tags, to.alias);
}
