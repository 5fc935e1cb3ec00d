/* WeakRef and FinalizationRegistry, and what the end of a job does for them. */
#pragma once

#include "js/objects/weak_map.h"

typedef struct js_weak_ref {
    js_instance instance;
    js_value *target;  /* one weak value */
    uint64_t kept_job; /* in which it was last added to the objects that are kept */
} js_weak_ref;

typedef struct js_registry {
    js_weak_map tokens; /* from each token to the latest registration that has it */
    js_value cleanup;
    js_list registrations;
    uint32_t active_count; /* of those */
} js_registry;

extern const js_class js_weak_ref_class;
extern const js_class js_registry_class;

js_weak_ref *js_weak_ref_new(js_vm *vm, js_object *prototype, js_value target);

/* The target, which then lives until the job ends; or undefined. */
js_value js_weak_ref_target(js_vm *vm, js_weak_ref *reference);

js_registry *js_registry_new(js_vm *vm, js_object *prototype, js_value cleanup);

/* `token` is undefined if there is none. */
void js_register(js_vm *vm, js_registry *registry, js_value target, js_value held, js_value token);
bool js_unregister(js_registry *registry, js_value token);

/* Lets go of what the job that has ended was keeping. */
void js_end_job(js_vm *vm);

/* Queues a call of the cleanup function for each target that has died. */
void js_queue_cleanups(js_vm *vm);
