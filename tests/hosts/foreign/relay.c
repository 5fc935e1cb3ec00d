#include "relay.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_FIELDS = 64 };

static weft_engine *engine;
static uint32_t held_count;

static struct {
    uintptr_t target;
    const weft_c_prototype *prototype;
    weft_type parameters[MOST_FIELDS];
    weft_type results[MOST_FIELDS];
    uint32_t parameter_count;
} relay;

static void check(weft_error *error)
{
    if (error) {
        puts(weft_error_message(error));
        exit(EXIT_FAILURE);
    }
}

static weft_value changed(weft_builder *b, weft_value value)
{
    weft_type type = weft_type_of(b, value);
    return type == WEFT_F32 || type == WEFT_F64
               ? weft_unary(b, WEFT_OP_FNEG, value)
               : weft_binary(b, WEFT_OP_XOR, value, weft_constant(b, type, 1));
}

static void build_relay(weft_builder *b, void *data)
{
    (void)data;
    weft_value arguments[MOST_FIELDS];
    weft_value results[MOST_FIELDS];
    for (uint32_t i = 0; i < relay.parameter_count; i++)
        arguments[i] = changed(b, weft_parameter(b, i));
    weft_call_c_typed(b, relay.prototype, weft_symbol(b, "target", relay.target), arguments,
                      results);
    for (uint32_t i = 0; i < relay.prototype->result.field_count; i++)
        results[i] = changed(b, results[i]);
    weft_return(b, results);
}

static uint32_t list_types(const weft_c_type *type, weft_type *types)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        types[i] = type->fields[i] == WEFT_C_DOUBLE  ? WEFT_F64
                   : type->fields[i] == WEFT_C_FLOAT ? WEFT_F32
                   : type->fields[i] == WEFT_C_INT64 ? WEFT_I64
                                                     : WEFT_I32;
    return type->field_count;
}

weft_c_function *relay_to(uintptr_t target, const weft_c_prototype *prototype)
{
    relay.target = target;
    relay.prototype = prototype;
    relay.parameter_count = 0;
    for (uint32_t i = 0; i < prototype->parameter_count; i++)
        relay.parameter_count +=
            list_types(&prototype->parameters[i], relay.parameters + relay.parameter_count);
    const weft_signature *signature =
        weft_signature_new(engine, relay.parameters, relay.parameter_count, relay.results,
                           list_types(&prototype->result, relay.results));
    weft_function *function = weft_function_new(engine, "relay", signature, 0, build_relay, NULL);
    weft_c_function *pointer = NULL;
    check(weft_function_pointer_typed(function, prototype, NULL, NULL, &pointer));
    return pointer;
}

void expect(bool holds, int seed)
{
    held_count += holds;
    if (!holds)
        printf("seed %d fails\n", seed);
}

int main(void)
{
    const weft_tier tiers[] = {WEFT_TIER_QUICK, WEFT_TIER_OPTIMIZED};
    for (size_t i = 0; i < sizeof tiers / sizeof *tiers; i++) {
        check(weft_engine_new(&engine));
        weft_engine_set_tier(engine, tiers[i]);
        weft_engine_set_checking(engine, true);
        run_cases();
        weft_engine_free(engine);
    }
    printf("%u hold\n", held_count);
    return EXIT_SUCCESS;
}
