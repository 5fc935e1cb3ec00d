#pragma once

#include "ir/function.h"

/* Gives each block parameter that is a pair (ir/pairs.h) a parameter for each of its words. */
function *split_pairs(function *fn);
