#include "codegen/x64/convention.h"

#include "codegen/target.h"

#define BIT(number) (1U << (number))

const target_registers target = {
    .integers = 0xffff & ~(BIT(RSP) | BIT(CONTEXT_REGISTER)),
    .vectors = 0xffff0000 & ~BIT(XMM15),
    .preserved = BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R15),
    .context = CONTEXT_REGISTER,
    .scratch = XMM15,
};

const target_convention convention = {
    .integer_arguments = {RDI, RSI, RDX, RCX, R8, R9},
    .integer_results = {RAX, RDX},
    .first_vector = XMM0,
    .call_target = TARGET_REGISTER,
    .new_context = NEW_CONTEXT_REGISTER,
};
