/* When code, and what it depends on, may be freed. This requires the engine's lock.
 *
 * Code that nothing enters any more is retired, and freed once no frame can be using it. A resource
 * that its owner has released is destroyed once no code and no compile job can be. */
#pragma once

#include "runtime/engine.h"
#include "runtime/stack/stacks.h"

typedef struct resource resource;

struct resource {
    void (*destroy)(weft_engine *engine, resource *self);
    linked_list dependents;
    list_link in_unused;
    uint32_t holds; /* by code that needs it only to exist */
    bool is_released;
};

typedef struct dependency {
    installed_code *code;
    resource *needed;
    list_link in_resource;
} dependency;

/* The record whose field `lifetime` this is. */
#define resource_owner(self, type) ((type *)((char *)(self)-offsetof(type, lifetime)))

void release_resource(weft_engine *engine, resource *self);
void drop_dependency(weft_engine *engine, dependency *link);
void hold_resource(resource *self);
void drop_hold(weft_engine *engine, resource *self);

/* Takes the code out of use. Its function, if it has no other, is compiled at its next call. */
void retire_code(installed_code *code);
void retire_dependents(const resource *self);

/* Frees what it can, if enough has gathered to pay for the search. */
void reclaim_when_due(weft_engine *engine);

/* For a run that was awaited, and has ended. Takes the lock itself. */
void reclaim_after_run(weft_engine *engine);
