/* Intrinsics of the library `string`. Strings of one character exist from the start. */
#include "translate/intrinsics.h"

static weft_value byte_at(translator *t, value string, weft_value position)
{
    return load_field(t, BINARY(t, ADD, string.payload, position), offsetof(TString, contents) - 1,
                      1, IN_LAYOUT);
}

static weft_value is_inside(translator *t, value string, weft_value position)
{
    return BINARY(t, LT_U, WITH(t, SUB, position, 1), length_of_string(t, string));
}

/* Whether the call is f(s, i, i), or has `least` arguments of those. */
static bool names_one_position(translator *t, const call *made, int32_t least)
{
    if (made->count < least || made->count > 3 || !has_argument(t, made, 0, STRING))
        return false;
    for (int32_t i = 1; i < made->count; i++)
        if (!has_argument(t, made, i, INTEGER))
            return false;
    return made->count < 3 || argument(t, made, 1).payload.id == argument(t, made, 2).payload.id;
}

bool build_byte(translator *t, const call *made)
{
    if (!names_one_position(t, made, 1))
        return false;
    value string = argument(t, made, 0);
    weft_value position = made->count > 1 ? argument(t, made, 1).payload : i64(t, 1);
    check(t, is_inside(t, string, position));
    return give(t, made, typed_value(INTEGER, UNARY(t, EXTEND_U, byte_at(t, string, position))));
}

/* Scanners often read one past the end. */
bool build_sub(translator *t, const call *made)
{
    if (!names_one_position(t, made, 3))
        return false;
    value string = argument(t, made, 0);
    weft_value position = argument(t, made, 1).payload;
    check(t, WITH(t, GT_S, position, 0));
    weft_block done = new_join(t, WEFT_I64);
    join_if(t, negate(t, is_inside(t, string, position)), done, pointer(t, t->jit->empty_string),
            0.02F);
    value character = string_among(t, t->jit->characters, byte_at(t, string, position));
    return give(t, made, typed_value(SHORT_STRING, end_join(t, done, character.payload)));
}

bool build_char(translator *t, const call *made)
{
    if (made->count != 1 || !has_argument(t, made, 0, INTEGER))
        return false;
    weft_value code = argument(t, made, 0).payload;
    check(t, WITH(t, LE_U, code, UINT8_MAX));
    return give(t, made, string_among(t, t->jit->characters, UNARY(t, WRAP, code)));
}

bool build_len(translator *t, const call *made)
{
    return has_argument(t, made, 0, STRING) &&
           give(t, made, typed_value(INTEGER, length_of_string(t, argument(t, made, 0))));
}
