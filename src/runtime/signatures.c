/* Interns signatures. The key is the parameter types, a zero, and the result types. */
#include "runtime/signatures.h"

#include <stdlib.h>

static bool copy_types(uint8_t *to, const weft_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!is_datum_type(types[i]))
            return false;
        to[i] = (uint8_t)types[i];
    }
    return true;
}

static const weft_signature *add_signature(weft_engine *engine, const uint8_t *key, size_t length,
                                           uint32_t parameter_count)
{
    arena *memory = &engine->memory;
    const uint8_t *types = arena_copy(memory, key, length);
    weft_signature *signature = &arena_zeroed(memory, signature_record, 1)->signature;
    *signature = (weft_signature){parameter_count, (uint32_t)(length - 1 - parameter_count), types,
                                  types + parameter_count + 1};
    vector_push(memory, &engine->signatures, signature);
    *string_map_at(memory, &engine->signature_indices, (const char *)types, length) =
        engine->signatures.count - 1;
    return signature;
}

static const weft_signature *intern(weft_engine *engine, const uint8_t *key, size_t length,
                                    uint32_t parameter_count)
{
    uint32_t index = string_map_get(&engine->signature_indices, (const char *)key, length);
    if (index != NO_INDEX)
        return engine->signatures.items[index];

    jmp_buf exhausted;
    engine->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return NULL;
    return add_signature(engine, key, length, parameter_count);
}

const weft_signature *weft_signature_new(weft_engine *engine, const weft_type *parameters,
                                         uint32_t parameter_count, const weft_type *results,
                                         uint32_t result_count)
{
    size_t length = (size_t)parameter_count + 1 + result_count;
    uint8_t *key = calloc(length, 1);
    const weft_signature *signature = NULL;
    if (key && copy_types(key, parameters, parameter_count) &&
        copy_types(key + parameter_count + 1, results, result_count)) {
        engine_lock(engine);
        signature = intern(engine, key, length, parameter_count);
        engine_unlock(engine);
    }
    free(key);
    return signature;
}

/* The loader lasts as long as the engine. Without room for it, the slower way serves. */
void choose_entry_method(weft_engine *engine, signature_record *record)
{
    const weft_signature *signature = &record->signature;
    uint8_t bytes[LARGEST_LOADER];
    size_t size = target_write_loader(bytes, signature);
    engine_lock(engine);
    if (!record->has_method) {
        uintptr_t loader = size ? space_allocate_code(&engine->space, size, NULL) : 0;
        if (loader) {
            memcpy(space_writable(&engine->space, loader), bytes, size);
            target_publish_code(loader, size);
        }
        record->method = (entry_method){
            loader, signature->result_count ? signature->results[0] : TYPE_NONE, signature};
        record->has_method = true;
    }
    engine_unlock(engine);
}
