/* The callbacks of a type system are C, which text cannot hold. In a type system that was read,
 * each one builds a call of a symbol that is named after it, such as @int32.box. That shows where
 * `specialize` puts them, though the function cannot be run. */
#include "tools/ir_reader/reader.h"

#include "base/text.h"
#include "ir/checked.h"
#include "ir/types.h"

/* Distinct names must not become one symbol. */
uintptr_t stand_in_address(const char *name)
{
    enum { ADDRESS_BITS = 47 };
    return hash_bytes(name, strlen(name)) >> (64 - ADDRESS_BITS);
}

static weft_value call_stand_in(weft_builder *b, const char *role, weft_type result,
                                const weft_operand *operands, uint32_t count)
{
    BUILDER_CALL(b, FAILED_VALUE);
    const char *owner = b->policy_callback.owner;
    const char *name = text_format(b->memory, "%s.%s", owner, role);
    value_id list[1 + MOST_DYNAMIC_OPERANDS] = {build_symbol(b, name, stand_in_address(name))};
    uint8_t *types = arena_array(b->memory, uint8_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        list[1 + i] = operands[i].value.id;
        types[i] = type_of(b->fn, list[1 + i]);
    }
    types[count] = (uint8_t)result;
    weft_signature signature = {count, 1, types, types + count};
    b->call_alias = WEFT_ALIAS_MASK;
    value_id call =
        build_call(b, WEFT_OP_CALL_C, NULL, arena_copy(b->memory, &signature, sizeof signature),
                   (value_span){list, 1 + count});
    return (weft_value){call + 1};
}

weft_value stand_in_conversion(weft_builder *builder, weft_value value, weft_state state,
                               void *data)
{
    (void)state, (void)data;
    return call_stand_in(builder, builder->policy_callback.role, builder->policy_callback.result,
                         &(weft_operand){.value = value}, 1);
}

weft_value stand_in_unbox(weft_builder *builder, weft_value value, weft_state state, void *data)
{
    weft_check(builder,
               call_stand_in(builder, "test", WEFT_I32, &(weft_operand){.value = value}, 1), state);
    return stand_in_conversion(builder, value, state, data);
}

weft_value stand_in_lowering(weft_builder *builder, const weft_operand *operands, weft_state state,
                             void *data)
{
    (void)state, (void)data;
    const policy_callback *running = &builder->policy_callback;
    return call_stand_in(builder, running->role, running->result, operands, running->operand_count);
}
