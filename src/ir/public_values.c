/* The public calls of the builder that make values and touch memory. */
#include "ir/checked.h"

/* A frame's slots together stay far inside a 32-bit displacement. */
enum { LARGEST_SLOT = 1 << 28 };

void weft_set_position(weft_builder *builder, uint32_t position)
{
    builder->position.offset = position;
}

weft_type weft_type_of(const weft_builder *builder, weft_value value)
{
    return value.id < builder->fn->code.count ? type_of(builder->fn, value.id) : TYPE_NONE;
}

bool weft_is_constant(const weft_builder *builder, weft_value value, uint64_t *bits)
{
    if (value.id >= builder->fn->code.count)
        return false;
    const instruction *ins = instruction_at(builder->fn, value.id);
    *bits = constant_bits(ins);
    return is_scalar_constant(ins);
}

weft_variable weft_variable_new(weft_builder *builder, weft_type type)
{
    BUILDER_CALL(builder, (weft_variable){0});
    return (weft_variable){build_variable(builder, checked_type(builder, type))};
}

static variable_id checked_variable(weft_builder *b, weft_variable variable)
{
    if (variable.id >= b->variables.count)
        builder_reject(b, "no such variable in this function");
    require_block(b);
    return variable.id;
}

weft_value weft_get(weft_builder *builder, weft_variable variable)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    return (weft_value){build_get(builder, checked_variable(builder, variable))};
}

void weft_set(weft_builder *builder, weft_variable variable, weft_value value)
{
    BUILDER_CALL(builder, );
    variable_id id = checked_variable(builder, variable);
    build_set(builder, id, checked_typed(builder, value, builder->fn->variable_types.items[id]));
}

weft_value weft_parameter(weft_builder *builder, uint32_t index)
{
    return weft_block_parameter(builder, (weft_block){ENTRY_BLOCK}, index);
}

weft_value weft_context(weft_builder *builder)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    return (weft_value){build_context(builder)};
}

weft_value weft_constant(weft_builder *builder, weft_type type, uint64_t bits)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    return (weft_value){build_constant(builder, checked_type(builder, type), bits)};
}

weft_value weft_i32(weft_builder *builder, int32_t value)
{
    return weft_constant(builder, WEFT_I32, (uint32_t)value);
}

weft_value weft_i64(weft_builder *builder, int64_t value)
{
    return weft_constant(builder, WEFT_I64, (uint64_t)value);
}

weft_value weft_f32(weft_builder *builder, float value)
{
    return weft_constant(builder, WEFT_F32, (uint32_t)(weft_datum){.f32 = value}.i32);
}

weft_value weft_f64(weft_builder *builder, double value)
{
    return weft_constant(builder, WEFT_F64, (uint64_t)(weft_datum){.f64 = value}.i64);
}

weft_value weft_v128(weft_builder *builder, const uint8_t bytes[16])
{
    BUILDER_CALL(builder, FAILED_VALUE);
    weft_datum datum;
    memcpy(datum.v128, bytes, sizeof datum.v128);
    return (weft_value){build_datum(builder, WEFT_V128, datum)};
}

weft_value weft_v256(weft_builder *builder, const uint8_t bytes[32])
{
    BUILDER_CALL(builder, FAILED_VALUE);
    wide_datum datum;
    memcpy(datum.bytes, bytes, sizeof datum.bytes);
    return (weft_value){build_wide_datum(builder, WEFT_V256, &datum)};
}

weft_value weft_symbol(weft_builder *builder, const char *name, uintptr_t address)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    return (weft_value){build_symbol(builder, name, address)};
}

weft_value weft_address_of(weft_builder *builder, weft_function *callee)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    if (!callee)
        builder_reject_null(builder, "the function");
    return (weft_value){build_function_address(builder, callee)};
}

weft_value weft_slot(weft_builder *builder, uint32_t size)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    if (size > LARGEST_SLOT)
        builder_reject(builder, "a slot of %u bytes is past the limit of %d", size, LARGEST_SLOT);
    return (weft_value){build_slot(builder, size)};
}

static bool is_lane_selection(const function *fn, value_id value)
{
    const instruction *lanes = instruction_at(fn, value);
    if (lanes->op != WEFT_OP_CONST)
        return false;
    wide_datum datum = constant_wide(fn, lanes);
    for (uint32_t i = 0; i < sizeof datum.bytes; i++)
        if (datum.bytes[i] >= 2 * sizeof(weft_datum))
            return false;
    return true;
}

/* What a public call has been asked to add. */
typedef struct request {
    weft_op op;
    uint32_t kinds; /* the operation has one of these flags */
    uint32_t operand_count;
    weft_value operands[3];
    weft_type type; /* where the row says GIVEN */
    uint32_t access_or_lane;
    int32_t offset;
    bool names_lane;
} request;

__attribute__((always_inline)) static inline const operation *checked_row(weft_builder *b,
                                                                          const request *wanted)
{
    bool converts_reference = wanted->op == WEFT_OP_REF_BITS || wanted->op == WEFT_OP_REF_FROM_BITS;
    if ((uint32_t)wanted->op >= OPERATION_LIMIT || !operations[wanted->op].name[0])
        builder_reject(b, "%d is not an operation", (int)wanted->op);

    const operation *row = &operations[wanted->op];
    if (!((converts_reference ? IS_ARITHMETIC : row->flags) & wanted->kinds) ||
        row->operand_count != wanted->operand_count ||
        op_is(wanted->op, NAMES_LANE) != wanted->names_lane)
        builder_reject(b, "%s is not built by this call", row->name);
    if (wanted->names_lane && wanted->access_or_lane >= lane_limit(wanted->op))
        builder_reject(b, "%s has no lane %u", row->name, wanted->access_or_lane);
    if (wanted->access_or_lane > UINT8_MAX)
        builder_reject(b, "%u is not an access", wanted->access_or_lane);
    if (row->flags & IS_MASKED && wanted->access_or_lane & WEFT_MAY_FAULT)
        builder_reject(b, "%s may not fault", row->name);
    return row;
}

__attribute__((always_inline)) static inline weft_value add_checked(weft_builder *b,
                                                                    const request *wanted)
{
    const operation *row = checked_row(b, wanted);

    uint32_t words[3] = {0, 0, (uint32_t)wanted->offset};
    uint8_t types[3] = {0};
#pragma GCC unroll 3
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        if (i == row->operand_count)
            break;
        words[i] = checked_value(b, wanted->operands[i]);
        types[i] = type_of(b->fn, words[i]);
    }
    uint8_t type = row->result == RULE_GIVEN ? checked_type(b, wanted->type)
                                             : operation_result(wanted->op, types[0]);
    instruction ins =
        instruction_new(wanted->op, type, wanted->access_or_lane, words[0], words[1], words[2]);
    if (!operation_accepts(wanted->op, ins.type, types))
        builder_reject(b, "%s cannot give %s from %s%s%s%s%s", row->name, type_name(ins.type),
                       type_name(types[0]), types[1] ? ", " : "",
                       types[1] ? type_name(types[1]) : "", types[2] ? ", " : "",
                       types[2] ? type_name(types[2]) : "");
    if (ins.op == WEFT_OP_I8X16_SHUFFLE && !is_lane_selection(b->fn, ins.operands[2]))
        builder_reject(b, "a shuffle's lanes are a constant, each below 32");

    require_block(b);
    return (weft_value){build_instruction(b, ins)};
}

static weft_value add(weft_builder *b, const request *wanted)
{
    BUILDER_CALL(b, FAILED_VALUE);
    return add_checked(b, wanted);
}

/* The two most frequent calls have their own copies of the tests, of which most then fold away. */
weft_value weft_unary(weft_builder *builder, weft_op op, weft_value a)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    return add_checked(builder, &(request){op, IS_ARITHMETIC, 1, .operands = {a}});
}

weft_value weft_binary(weft_builder *builder, weft_op op, weft_value a, weft_value b)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    return add_checked(builder, &(request){op, IS_ARITHMETIC, 2, .operands = {a, b}});
}

weft_value weft_ternary(weft_builder *builder, weft_op op, weft_value a, weft_value b, weft_value c)
{
    return add(builder, &(request){op, IS_ARITHMETIC, 3, .operands = {a, b, c}});
}

weft_value weft_extract_lane(weft_builder *builder, weft_op op, weft_value vector, uint32_t lane)
{
    return add(
        builder,
        &(request){op, IS_ARITHMETIC, 1, {vector}, .access_or_lane = lane, .names_lane = true});
}

weft_value weft_replace_lane(weft_builder *builder, weft_op op, weft_value vector, uint32_t lane,
                             weft_value scalar)
{
    return add(
        builder,
        &(request){
            op, IS_ARITHMETIC, 2, {vector, scalar}, .access_or_lane = lane, .names_lane = true});
}

weft_value weft_load(weft_builder *builder, weft_op op, weft_type type, weft_value address,
                     int32_t offset, uint32_t access)
{
    return add(builder, &(request){op, IS_LOAD, 1, {address}, type, access, .offset = offset});
}

void weft_store(weft_builder *builder, weft_op op, weft_value address, int32_t offset,
                weft_value value, uint32_t access)
{
    add(builder,
        &(request){op, IS_STORE, 2, {address, value}, .access_or_lane = access, .offset = offset});
}

static weft_value add_masked(weft_builder *b, request wanted)
{
    wanted.kinds = IS_MASKED;
    wanted.operand_count = operations[wanted.op].operand_count;
    wanted.type = weft_type_of(b, wanted.operands[wanted.operand_count - 1]);
    return add(b, &wanted);
}

weft_value weft_load_masked(weft_builder *builder, weft_value address, weft_value mask,
                            uint32_t access)
{
    return add_masked(builder, (request){WEFT_OP_LOAD_MASKED, .operands = {address, mask},
                                         .access_or_lane = access});
}

void weft_store_masked(weft_builder *builder, weft_value address, weft_value value, weft_value mask,
                       uint32_t access)
{
    add_masked(builder, (request){WEFT_OP_STORE_MASKED, .operands = {address, value, mask},
                                  .access_or_lane = access});
}

weft_value weft_gather(weft_builder *builder, weft_value base, weft_value offsets, weft_value mask,
                       uint32_t access)
{
    return add_masked(builder, (request){WEFT_OP_GATHER, .operands = {base, offsets, mask},
                                         .access_or_lane = access});
}

weft_value weft_atomic(weft_builder *builder, weft_op op, weft_type type,
                       const weft_value *operands, uint32_t access)
{
    request wanted = {op, IS_ATOMIC, .type = type, .access_or_lane = access};
    if ((uint32_t)op < OPERATION_LIMIT && op_is(op, IS_ATOMIC))
        wanted.operand_count = operations[op].operand_count;
    for (uint32_t i = 0; i < wanted.operand_count; i++)
        wanted.operands[i] = operands[i];
    return add(builder, &wanted);
}
