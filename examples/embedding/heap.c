/* weft/heap.h: compiled code that makes a million pairs, and keeps three. */
#include "must.h"

#include <stddef.h>
#include <weft/heap.h>

enum { PAIR = 1 };

typedef struct pair {
    uint64_t header;
    int64_t number;
    struct pair *next;
} pair;

/* Compiled code has this as its context. */
typedef struct world {
    weft_heap *heap;
    pair *first; /* the only root */
} world;

static void trace_roots(weft_tracer *tracer, void *data)
{
    weft_trace_object(tracer, ((world *)data)->first);
}

static weft_value load_pair(weft_builder *b, weft_value from, int32_t offset)
{
    return weft_load(b, WEFT_OP_LOAD, WEFT_REF, from, offset, WEFT_ALIAS_ANY);
}

/* push(n) puts n behind the first pair, and cuts the list off two pairs later. */
static void build_push(weft_builder *b, void *data)
{
    (void)data;
    weft_value context = weft_context(b);
    weft_value heap = weft_load(b, WEFT_OP_LOAD, WEFT_I64, context, offsetof(world, heap), 0);
    weft_value first = load_pair(b, context, offsetof(world, first));
    weft_value second = load_pair(b, first, offsetof(pair, next));

    /* This may collect. weft knows that `first` and `second` are still needed. */
    weft_value made =
        weft_allocate(b, WEFT_REF, heap, weft_i64(b, PAIR), weft_i64(b, sizeof(pair)));
    weft_store(b, WEFT_OP_STORE, made, offsetof(pair, number), weft_parameter(b, 0), 0);
    weft_store_reference(b, heap, made, offsetof(pair, next), second, 0);
    weft_store_reference(b, heap, first, offsetof(pair, next), made, 0);
    weft_store_reference(b, heap, second, offsetof(pair, next), weft_constant(b, WEFT_REF, 0), 0);
    weft_return(b, NULL);
}

int main(void)
{
    static const uint32_t references[] = {offsetof(pair, next)};
    world all = {0};
    must(weft_heap_new(&(weft_heap_options){.trace_roots = trace_roots, .data = &all}, &all.heap));
    must(weft_heap_declare(all.heap, PAIR, &(weft_object_layout){references, .field_count = 1}));
    weft_heap_set_limit(all.heap, 4 << 20);

    all.first = weft_heap_allocate(all.heap, PAIR, sizeof(pair));
    pair *second = weft_heap_allocate(all.heap, PAIR, sizeof(pair));
    if (!all.first || !second)
        return 1;
    all.first->next = second;
    weft_heap_note_store(all.heap, &all.first->next);

    weft_engine *engine;
    must(weft_engine_new(&engine));
    const weft_type i64 = WEFT_I64;
    weft_function *push = weft_function_new(
        engine, "push", weft_signature_new(engine, &i64, 1, NULL, 0), 0, build_push, NULL);
    for (int64_t n = 1; n <= 1000000; n++)
        must(weft_run(NULL, push, &all, &(weft_datum){.i64 = n}, NULL));

    printf("%ld\n", all.first->next->next->number); // prints 999999
    weft_heap_collect(all.heap, WEFT_COLLECT_MAJOR);
    printf("%zu\n", weft_heap_measure(all.heap).live_size / sizeof(pair)); // prints 3
    weft_engine_free(engine);
    weft_heap_free(all.heap);
}
