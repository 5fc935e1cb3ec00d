/* The convention of codegen/convention.h with the names of x86-64's registers. It follows System V.
 */
#pragma once

#include "codegen/convention.h"
#include "codegen/x64/encode.h"

enum { CONTEXT_REGISTER = R14, TARGET_REGISTER = R11, NEW_CONTEXT_REGISTER = R10 };
