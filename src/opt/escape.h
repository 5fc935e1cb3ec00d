/* Finds the objects that never leave their function, and what is done to each of their fields. */
#pragma once

#include "ir/analysis.h"

typedef struct local_field {
    uint8_t offset;
    uint8_t size;
    uint8_t type;
    bool varies; /* some read of it can see more than one store */

    /* As a walk in the copier's order goes: the latest store. */
    value_id stored;
    block_id store_block;
    variable_id variable; /* for scalarize.c */
} local_field;

typedef struct local_object {
    value_id allocation; /* or a slot, which is an object without a header, made on entry */
    block_id block;
    uint32_t size;
    bool is_slot;
    bool escapes;
    VECTOR(local_field) fields;
    uint32_t visit; /* for list_reachable */
    uint32_t number;
} local_object;

/* A value that is known to be an object's address plus a constant, perhaps in a box. */
typedef struct local_address {
    local_object *object;
    uint64_t offset;
    uint8_t representation; /* of the box, or WEFT_BOXED if there is none */
} local_address;

typedef struct escape_facts {
    function *fn;
    const local_address **addresses; /* by value, or NULL */
    bool *holds_objects;             /* by frame state: it or a parent has such a value */
    VECTOR(local_object *) objects;
    uint32_t remaining; /* objects that do not escape */

    VECTOR(local_object *) reachable;
    uint32_t visits;
} escape_facts;

bool is_small_allocation(const function *fn, const instruction *ins);
bool has_small_objects(const function *fn);
escape_facts find_local_objects(function *fn);

/* NULL unless the value points at an object that is not known to escape. */
static inline const local_address *local_address_of(const escape_facts *e, value_id value)
{
    const local_address *address = e->addresses[value];
    return address && !address->object->escapes ? address : NULL;
}

/* The field that a load or store touches, if its object is local. */
local_field *field_of_access(const escape_facts *e, const instruction *access);

static inline uint32_t header_size(const local_object *object)
{
    return object->is_slot ? 0 : sizeof(uint64_t);
}

/* The frame state that the instruction may deoptimize to, or NO_VALUE. */
value_id state_of_exit(const instruction *ins);

/* Lists and numbers in `reachable` the local objects that a state leads to, by the latest stores.
 */
void list_reachable(escape_facts *e, value_id state);
