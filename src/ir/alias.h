/* Tells accesses to memory apart by their bases and offsets. */
#pragma once

#include "ir/function.h"

/* How many bytes a load or a store touches. */
uint32_t size_of_access(const function *fn, const instruction *access);

/* Whether two loads or stores are sure to share no byte, by their addresses alone. */
bool are_disjoint(const function *fn, const instruction *first, const instruction *second);

/* Whether a load or store that the allocation dominates is known to touch no byte of its object. */
bool cannot_reach(const function *fn, const instruction *access, value_id allocation);
