/* Goes into lmathlib.c, and lets compiled code draw from the generator of math.random. */
#pragma once

double jit_random_float(const CClosure *random)
{
    RanState *state = (RanState *)getudatamem(uvalue(&random->upvalue[0]));
    return I2d(nextrand(state->s));
}

lua_Unsigned jit_random_up_to(const CClosure *random, lua_Unsigned most)
{
    RanState *state = (RanState *)getudatamem(uvalue(&random->upvalue[0]));
    return project(I2UInt(nextrand(state->s)), most, state);
}
