/* Shortcuts that make strings. */
#include "runtime/numbers.h"
#include "runtime/shortcuts.h"

enum { BUFFER_SIZE = 512 };

/* ---- Joining ---- */

/* Collects a result that is not too long, so that no part becomes a string of its own. */
typedef struct buffer {
    size_t length;
    char bytes[BUFFER_SIZE];
} buffer;

static bool add_bytes(buffer *text, const char *bytes, size_t length)
{
    if (length > BUFFER_SIZE - text->length)
        return false;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    return true;
}

static bool add_value(buffer *text, const TValue *added)
{
    if (ttisstring(added))
        return add_bytes(text, svalue(added), vslen(added));
    if (!ttisnumber(added) || text->length > BUFFER_SIZE - LONGEST_NUMBER)
        return false;
    char *end = text->bytes + text->length;
    int length = ttisinteger(added) ? jit_format_integer(end, ivalue(added))
                                    : format_float(end, fltvalue(added));
    text->length += (size_t)length;
    return length > 0;
}

bool concatenate(lua_State *L, StkId first, int count)
{
    buffer text;
    text.length = 0;
    for (int i = 0; i < count; i++)
        if (!add_value(&text, s2v(first + i)))
            return false;
    return give_string(L, first, text.bytes, text.length);
}

/* Strings are measured first, and then copied straight into the result. */
static bool join_long(lua_State *L, StkId target, const TValue *items, size_t count,
                      const TString *separator)
{
    size_t length = (count - 1) * tsslen(separator);
    for (size_t i = 0; i < count; i++)
        if (!ttisstring(&items[i]) || __builtin_add_overflow(length, vslen(&items[i]), &length))
            return false;
    if (length <= LUAI_MAXSHORTLEN || length > INT32_MAX)
        return false;
    TString *result = luaS_createlngstrobj(L, length);
    char *end = getstr(result);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && tsslen(separator) > 0)
            end = mempcpy(end, getstr(separator), tsslen(separator));
        end = mempcpy(end, svalue(&items[i]), vslen(&items[i]));
    }
    setsvalue2s(L, target, result);
    return true;
}

int try_concat(lua_State *L, StkId function, int count)
{
    Table *table = plain_table(L, function, count);
    bool has_separator = count > 1 && !ttisnil(argument_at(function, 1));
    if (!table || (has_separator && !ttisshrstring(argument_at(function, 1))))
        return DECLINED;
    const TString *separator =
        has_separator ? tsvalue(argument_at(function, 1)) : G(L)->jit->empty_string;
    lua_Integer first = 1;
    lua_Integer last = (lua_Integer)luaH_getn(table);
    if (!read_optional(function, count, 2, &first) || !read_optional(function, count, 3, &last) ||
        first < 1 || first > last || !reach_element(table, last))
        return DECLINED;
    if (join_long(L, function, &table->array[first - 1], (size_t)(last - first + 1), separator))
        return 1;

    buffer text;
    text.length = 0;
    for (lua_Integer i = first; i <= last; i++)
        if (!add_value(&text, &table->array[i - 1]) ||
            (i < last && !add_bytes(&text, getstr(separator), tsslen(separator))))
            return DECLINED;
    return give_string(L, function, text.bytes, text.length);
}

/* ---- Converting ---- */

static bool has_plain_text(lua_State *L, const TValue *converted)
{
    Table *metatable = G(L)->mt[ttype(converted)];
    if (ttisstring(converted))
        return !metatable || isempty(luaH_getshortstr(metatable, G(L)->jit->tostring_name));
    return ttisnumber(converted) && !metatable;
}

int try_tostring(lua_State *L, StkId function, int count)
{
    const TValue *converted = argument_at(function, 0);
    if (count == 0 || !has_plain_text(L, converted))
        return DECLINED;
    if (ttisstring(converted)) {
        setobj2s(L, function, converted);
        return 1;
    }
    buffer text;
    text.length = 0;
    return add_value(&text, converted) ? give_string(L, function, text.bytes, text.length)
                                       : DECLINED;
}

int try_tonumber(lua_State *L, StkId function, int count)
{
    const TValue *text = argument_at(function, 0);
    (void)L;
    if (count != 1 || !ttisstring(text))
        return DECLINED;
    if (luaO_str2num(svalue(text), s2v(function)) != vslen(text) + 1)
        setnilvalue(s2v(function));
    return 1;
}

/* What follows a percent sign, as far as a shortcut takes it. */
typedef struct conversion {
    char flag; /* '-', '0' or none */
    size_t width;
    int precision; /* -1 if there is none */
    char letter;
} conversion;

static const char *read_conversion(const char *at, conversion *read)
{
    *read = (conversion){.precision = -1};
    if (*at == '-' || *at == '0')
        read->flag = *at++;
    for (int i = 0; i < 2 && *at >= (i ? '0' : '1') && *at <= '9'; i++)
        read->width = read->width * 10 + (size_t)(*at++ - '0');
    if (*at == '.' && at[1] >= '0' && at[1] <= '9') {
        read->precision = at[1] - '0';
        at += 2;
    }
    read->letter = *at;
    return at;
}

static bool add_converted(lua_State *L, buffer *text, conversion how, const TValue *item)
{
    char digits[LONGEST_NUMBER];
    if (how.letter == 'f' && ttisnumber(item)) {
        int length = format_fixed(digits, nvalue(item), how.precision < 0 ? 6 : how.precision);
        return length > 0 && add_bytes(text, digits, (size_t)length);
    }
    if (how.precision >= 0)
        return false;
    if ((how.letter == 'x' || how.letter == 'X') && ttisinteger(item)) {
        char *first = digits + sizeof digits;
        lua_Unsigned rest = (lua_Unsigned)ivalue(item);
        do
            *--first = (how.letter == 'x' ? "0123456789abcdef" : "0123456789ABCDEF")[rest % 16];
        while (rest /= 16);
        return add_bytes(text, first, (size_t)(digits + sizeof digits - first));
    }
    bool is_text =
        how.letter == 's' && how.flag != '0' && has_plain_text(L, item) &&
        !((how.width || how.flag) && ttisstring(item) && strlen(svalue(item)) != vslen(item));
    return (is_text || (how.letter == 'd' && ttisinteger(item))) && add_value(text, item);
}

static bool pad(buffer *text, size_t start, conversion how)
{
    size_t length = text->length - start;
    if (length >= how.width)
        return true;
    if (start + how.width > BUFFER_SIZE)
        return false;
    size_t kept = how.flag == '-' ? length : how.flag == '0' && text->bytes[start] == '-';
    char *gap = text->bytes + start + kept;
    memmove(gap + how.width - length, gap, length - kept);
    memset(gap, how.flag == '0' ? '0' : ' ', how.width - length);
    text->length = start + how.width;
    return true;
}

int try_format(lua_State *L, StkId function, int count)
{
    if (count == 0 || !ttisstring(argument_at(function, 0)))
        return DECLINED;
    const char *format = svalue(argument_at(function, 0));
    const char *end = format + vslen(argument_at(function, 0));
    buffer text;
    text.length = 0;
    for (int next = 1; format < end; format++) {
        if (*format != '%' || *++format == '%') {
            if (!add_bytes(&text, format, 1))
                return DECLINED;
            continue;
        }
        conversion how;
        format = read_conversion(format, &how);
        size_t start = text.length;
        if (next == count || !add_converted(L, &text, how, argument_at(function, next++)) ||
            !pad(&text, start, how))
            return DECLINED;
    }
    return give_string(L, function, text.bytes, text.length);
}

/* ---- Parts ---- */

/* Positions count from 1, or back from the end. */
static lua_Integer from_start(lua_Integer position, size_t length)
{
    return position < 0 ? position + (lua_Integer)length + 1 : position;
}

int try_sub(lua_State *L, StkId function, int count)
{
    lua_Integer last = -1;
    if (count < 2 || !ttisstring(argument_at(function, 0)) ||
        !ttisinteger(argument_at(function, 1)) || !read_optional(function, count, 2, &last))
        return DECLINED;
    const TString *string = tsvalue(argument_at(function, 0));
    size_t length = tsslen(string);
    lua_Integer first = from_start(ivalue(argument_at(function, 1)), length);
    last = from_start(last, length);
    first = first < 1 ? 1 : first;
    last = last > (lua_Integer)length ? (lua_Integer)length : last;
    return first > last
               ? give_string(L, function, "", 0)
               : give_string(L, function, getstr(string) + first - 1, (size_t)(last - first + 1));
}
