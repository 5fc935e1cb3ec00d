/* table.sort for integers or floats alone. Equal ones cannot be told apart, so any method gives the
 * result of Lua's. This one sorts by one byte after another, and compares nothing. */
#include "runtime/shortcuts.h"

#include <math.h>

enum { SHORTEST = 64, BUCKETS = 256 };
#define SIGN (UINT64_C(1) << 63)

/* Keys are in the numbers' order when taken as unsigned. */
static uint64_t key_of(uint64_t bits, bool is_float)
{
    return is_float && bits & SIGN ? ~bits : bits ^ SIGN;
}

static uint64_t bits_of(uint64_t key, bool is_float)
{
    return is_float && !(key & SIGN) ? ~key : key ^ SIGN;
}

static bool are_alike(const TValue *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_ordinary =
            ttisinteger(&items[i]) || (ttisfloat(&items[i]) && !isnan(fltvalue(&items[i])) &&
                                       (uint64_t)items[i].value_.i != SIGN);
        if (!is_ordinary || rawtt(&items[i]) != rawtt(items))
            return false;
    }
    return true;
}

static void distribute(uint64_t *to, const uint64_t *from, size_t count, int shift)
{
    uint32_t starts[BUCKETS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % BUCKETS + 1]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % BUCKETS]++] = from[i];
}

bool jit_sort(lua_State *L)
{
    Table *table = lua_isnoneornil(L, 2) ? plain_table(L, L->ci->func, lua_gettop(L)) : NULL;
    size_t length = table ? luaH_getn(table) : 0;
    if (length < SHORTEST || !reach_element(table, (lua_Integer)length) ||
        !are_alike(table->array, length))
        return false;
    uint64_t *memory = malloc(2 * length * sizeof *memory);
    if (!memory)
        return false;

    bool is_float = ttisfloat(table->array);
    uint64_t *keys = memory;
    uint64_t differences = 0;
    for (size_t i = 0; i < length; i++) {
        keys[i] = key_of((uint64_t)table->array[i].value_.i, is_float);
        differences |= keys[i] ^ keys[0];
    }
    for (int shift = 0; shift < 64; shift += 8) {
        if ((differences >> shift) % BUCKETS == 0)
            continue;
        uint64_t *other = keys == memory ? memory + length : memory;
        distribute(other, keys, length, shift);
        keys = other;
    }
    for (size_t i = 0; i < length; i++)
        table->array[i].value_.i = (lua_Integer)bits_of(keys[i], is_float);
    free(memory);
    return true;
}
