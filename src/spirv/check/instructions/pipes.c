/* The pipes of OpenCL. */

#include "spirv/check/instructions/instructions.h"

static void require_access(spirv_checker *checker, uint32_t wanted)
{
    uint32_t pipe = type_at(checker, 0)->opcode == SpvOpTypePipe ? 0 : 1; /* after a scope */
    require(type_at(checker, pipe)->operands[0] == wanted, "%s must be %s", OPERAND(pipe),
            ENUMERANT(AccessQualifier, wanted));
    for (uint32_t i = 1; i < checker->count; i++)
        require(!spirv_is_pointer(type_at(checker, i)) ||
                    type_at(checker, i)->storage == SpvStorageClassGeneric,
                "%s must point into Generic", OPERAND(i));
}

static void check_reading(spirv_checker *checker)
{
    require_access(checker, SpvAccessQualifierReadOnly);
}

static void check_writing(spirv_checker *checker)
{
    require_access(checker, SpvAccessQualifierWriteOnly);
}

static void check_query(spirv_checker *checker)
{
    require(type_at(checker, 0)->operands[0] != SpvAccessQualifierReadWrite,
            "%s must be ReadOnly or WriteOnly", OPERAND(0));
}

#define PACKET INT32, INT32 /* its size and its alignment */

static const spirv_rule rules[] = {
    {SpvOpReadPipe, {INT32, PIPE, POINTER, PACKET}, check_reading},
    {SpvOpWritePipe, {INT32, PIPE, POINTER, PACKET}, check_writing},
    {SpvOpReservedReadPipe, {INT32, PIPE, RESERVE_ID, INT32, POINTER, PACKET}, check_reading},
    {SpvOpReservedWritePipe, {INT32, PIPE, RESERVE_ID, INT32, POINTER, PACKET}, check_writing},
    {SpvOpReserveReadPipePackets, {RESERVE_ID, PIPE, INT32, PACKET}, check_reading},
    {SpvOpReserveWritePipePackets, {RESERVE_ID, PIPE, INT32, PACKET}, check_writing},
    {SpvOpCommitReadPipe, {NONE, PIPE, RESERVE_ID, PACKET}, check_reading},
    {SpvOpCommitWritePipe, {NONE, PIPE, RESERVE_ID, PACKET}, check_writing},
    {SpvOpGroupReserveReadPipePackets, {RESERVE_ID, INT32, PIPE, INT32, PACKET}, check_reading},
    {SpvOpGroupReserveWritePipePackets, {RESERVE_ID, INT32, PIPE, INT32, PACKET}, check_writing},
    {SpvOpGroupCommitReadPipe, {NONE, INT32, PIPE, RESERVE_ID, PACKET}, check_reading},
    {SpvOpGroupCommitWritePipe, {NONE, INT32, PIPE, RESERVE_ID, PACKET}, check_writing},
    {SpvOpIsValidReserveId, {ONE_BOOL, RESERVE_ID}},
    {SpvOpGetNumPipePackets, {INT32, PIPE, PACKET}, check_query},
    {SpvOpGetMaxPipePackets, {INT32, PIPE, PACKET}, check_query},
    {SpvOpConstantPipeStorage, {PIPE_STORAGE}},
    {SpvOpCreatePipeFromPipeStorage, {PIPE, PIPE_STORAGE}},
};
RULE_TABLE(spirv_pipe_rules, rules);
