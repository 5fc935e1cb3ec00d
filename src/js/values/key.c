/* Interned strings, and property keys. */

#include "js/values/vm.h"

enum { MAX_INDEX_DIGITS = 10 };

/* Over the units, so that width makes no difference. */
static uint32_t hash_units(const js_string *flat, uint32_t start, uint32_t length)
{
    uint32_t state = JS_HASH_START;
    if (js_string_is_wide(flat))
        for (uint32_t i = 0; i < length; i++)
            state = js_hash_unit(state, flat->wide[start + i]);
    else
        for (uint32_t i = 0; i < length; i++)
            state = js_hash_unit(state, flat->narrow[start + i]);
    return state;
}

/* Never 0. */
static uint32_t finish_hash(uint32_t state)
{
    return MAX(state ^ state >> 15, 1);
}

uint32_t js_string_hash(js_vm *vm, js_string *string)
{
    if (!js_flatten(vm, string)->hash)
        string->hash = finish_hash(hash_units(string, 0, js_string_length(string)));
    return string->hash;
}

static inline bool spells(const js_string *interned, const js_string *flat, uint32_t start)
{
    uint32_t length = js_string_length(interned);
    if (!js_string_is_wide(interned) && !js_string_is_wide(flat))
        return memcmp(interned->narrow, flat->narrow + start, length) == 0;
    if (!js_string_is_wide(interned)) {
        uint32_t differences = 0;
        for (uint32_t i = 0; i < length; i++)
            differences |= interned->narrow[i] ^ (uint32_t)flat->wide[start + i];
        return differences == 0;
    }
    for (uint32_t i = 0; i < length; i++)
        if (js_string_at(interned, i) != js_string_at(flat, start + i))
            return false;
    return true;
}

static inline js_string *find_interned(js_vm *vm, const js_string *flat, uint32_t start,
                                       uint32_t length, uint32_t hash)
{
    const js_weak_entry *entry;
    for (uint32_t i = 0; (entry = js_weak_set_probe(&vm->interned, hash, i))->cell; i++)
        if (entry->hash == hash && entry->cell->length == length &&
            spells((js_string *)entry->cell, flat, start))
            return (js_string *)entry->cell;
    return NULL;
}

static bool parse_index(const js_string *flat, uint32_t *index)
{
    uint32_t length = js_string_length(flat);
    if (length == 0 || length > MAX_INDEX_DIGITS || (length > 1 && js_string_at(flat, 0) == '0'))
        return false;
    uint64_t value = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t digit = (uint32_t)js_string_at(flat, i) - '0';
        if (digit > 9)
            return false;
        value = value * 10 + digit;
    }
    *index = (uint32_t)value;
    return value <= JS_MAX_INDEX;
}

/* An interned string owns its units, so that it keeps no larger one alive. */
static js_string *add_interned(js_vm *vm, js_string *flat, uint32_t start, uint32_t length,
                               uint32_t hash)
{
    js_string *string = flat;
    if (length != js_string_length(flat) || flat->owner)
        string = js_copy_substring(vm, flat, start, start + length);
    if (!(string->cell.flags & JS_STRING_INTERNED)) {
        js_weak_set_add(vm, &vm->interned, &string->cell, hash);
        string->hash = hash;
        string->cell.flags |= JS_STRING_INTERNED;
        if (parse_index(string, &(uint32_t){0}))
            string->cell.flags |= JS_STRING_INDEX;
    }
    return string;
}

js_string *js_intern_substring(js_vm *vm, js_string *flat, uint32_t start, uint32_t end)
{
    return js_intern_hashed(vm, flat, start, end, hash_units(flat, start, end - start));
}

js_string *js_intern_hashed(js_vm *vm, js_string *flat, uint32_t start, uint32_t end,
                            uint32_t state)
{
    uint32_t hash = finish_hash(state);
    js_string *found = find_interned(vm, flat, start, end - start, hash);
    return found ? found : add_interned(vm, flat, start, end - start, hash);
}

js_string *js_intern(js_vm *vm, js_string *string)
{
    if (string->cell.flags & JS_STRING_INTERNED)
        return string;
    if (string->cell.flags & JS_STRING_FORWARDED)
        return string->owner;
    uint32_t hash = js_string_hash(vm, string);
    js_string *interned = find_interned(vm, string, 0, js_string_length(string), hash);
    if (!interned)
        interned = add_interned(vm, string, 0, js_string_length(string), hash);
    /* Slices may point into a string that holds its own units, and they keep it alive. */
    if (interned != string && js_string_is_wide(interned) == js_string_is_wide(string)) {
        string->narrow = interned->narrow;
        JS_STORE(vm, string->owner, interned);
        string->cell.flags |= JS_STRING_FORWARDED;
    }
    return interned;
}

js_key js_key_from_string(js_vm *vm, js_string *string)
{
    uint32_t index;
    if (parse_index(js_flatten(vm, string), &index))
        return js_index_key(index);
    return (js_key){js_string_value(js_intern(vm, string)).bits};
}

js_key js_key_from_text(js_vm *vm, const char *terminated_utf8)
{
    return js_key_from_string(vm, js_string_from_text(vm, terminated_utf8));
}

js_key js_key_from_integer(js_vm *vm, uint64_t integer)
{
    if (integer <= JS_MAX_INDEX)
        return js_index_key((uint32_t)integer);
    return js_key_from_string(vm, js_number_to_string(vm, (double)integer));
}

js_value js_key_to_value(js_vm *vm, js_key key)
{
    if (js_key_is_index(key))
        return js_string_value(js_number_to_string(vm, js_key_index(key)));
    return (js_value){key.bits};
}

js_symbol *js_private_name_new(js_vm *vm, js_string *description)
{
    js_symbol *symbol = js_symbol_new(vm, description);
    symbol->cell.flags |= JS_SYMBOL_PRIVATE;
    return symbol;
}
