#include "ir/checked.h"

#include "base/error.h"
#include "graph/order.h"

void builder_unwound(weft_builder *b)
{
    if (!b->error)
        b->error = error_out_of_memory();
}

void builder_reject(weft_builder *b, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    b->error = error_from_list(WEFT_INVALID, format, arguments);
    va_end(arguments);
    weft_error_add_frame(b->error, b->fn->declaration->name, b->position.offset);
    longjmp(b->entry, 1);
}

void builder_reject_null(weft_builder *b, const char *what)
{
    b->error = weft_error_new(WEFT_OUT_OF_MEMORY, "%s is NULL; memory may have run out", what);
    longjmp(b->entry, 1);
}

void weft_fail(weft_builder *builder, weft_error *error)
{
    if (builder->error)
        weft_error_free(error);
    else
        builder->error = error;
}

bool weft_failed(const weft_builder *builder)
{
    return builder->error != NULL;
}

void require_block(weft_builder *b)
{
    if (b->current == NO_BLOCK) {
        b->dropped = build_block(b, NULL, 0);
        build_begin(b, b->dropped);
    }
}

uint8_t checked_type(weft_builder *b, weft_type type)
{
    if (!is_type(type))
        builder_reject(b, "%d is not a type", (int)type);
    return (uint8_t)type;
}

value_id checked_value(weft_builder *b, weft_value value)
{
    if (value.id >= b->fn->code.count || type_of(b->fn, value.id) == TYPE_NONE)
        builder_reject(b, "an operand is not a value of this function");
    return value.id;
}

value_id checked_typed(weft_builder *b, weft_value value, uint32_t type)
{
    uint8_t given = type_of(b->fn, checked_value(b, value));
    if (given != type)
        builder_reject(b, "expected %s, but got %s", type_name(type), type_name(given));
    return value.id;
}

block_id checked_target(weft_builder *b, weft_block target)
{
    if (target.id == ENTRY_BLOCK || target.id >= b->fn->blocks.count)
        builder_reject(b, "a target is not a block of this function");
    if (block_at(b->fn, target.id)->parameters.count)
        builder_reject(b, "only a jump can enter a block with parameters");
    return target.id;
}

void require_list(weft_builder *b, const weft_value *values, uint32_t count)
{
    if (count > 0 && !values)
        builder_reject(b, "a list is NULL, but needs %u value%s", count, count == 1 ? "" : "s");
}

value_id *checked_list(weft_builder *b, const weft_value *values, const uint8_t *types,
                       uint32_t count, uint32_t prefix)
{
    require_list(b, values, count);
    value_id *list = arena_array(b->memory, value_id, (size_t)prefix + count);
    for (uint32_t i = 0; i < count; i++)
        list[prefix + i] = checked_typed(b, values[i], types[i]);
    return list;
}

static bool enters_only_complete_blocks(const function *fn)
{
    bool is_complete = true;
    for (uint32_t i = 0; i < fn->edges.count; i++)
        is_complete &= block_at(fn, fn->edges.items[i].target)->end != NO_VALUE;
    return is_complete;
}

/* Whatever an edge enters must have been filled; only the dropped code may be left open. */
static void require_complete(weft_builder *b)
{
    BUILDER_CALL(b, );
    if (b->current != NO_BLOCK && b->current != b->dropped)
        builder_reject(b, "the last block has no terminator");
    if (b->current != NO_BLOCK)
        build_trap(b, WEFT_TRAP_UNREACHABLE);
    if (enters_only_complete_blocks(b->fn))
        return;

    graph flow = function_graph(b->memory, b->fn);
    graph_order order = graph_walk(b->memory, &flow);
    for (uint32_t i = 0; i < order.count; i++)
        if (block_at(b->fn, order.preorder[i])->end == NO_VALUE)
            builder_reject(b, "block %u is entered, but was never begun", order.preorder[i]);
}

typedef struct callback_place {
    running_callback *record;
    uintptr_t frame;
} callback_place;

static _Thread_local callback_place innermost_callback __attribute__((tls_model("initial-exec")));

running_callback *current_callback(void)
{
    return innermost_callback.record;
}

uintptr_t callback_frame(void)
{
    return innermost_callback.frame;
}

static void run_callback(weft_builder *b)
{
    running_callback self = {.builder = b};
    callback_place outer = innermost_callback;
    innermost_callback = (callback_place){&self, (uintptr_t)__builtin_frame_address(0)};
    if (!setjmp(self.abandoned))
        b->fn->declaration->build(b, b->fn->declaration->data);
    innermost_callback = outer;
}

weft_error *builder_run(weft_builder *b)
{
    jmp_buf *outer = b->memory->on_exhausted;
    b->memory->on_exhausted = &b->entry;
    const weft_function *declaration = b->fn->declaration;
    weft_float_mode former = weft_set_float_mode(declaration->flags & WEFT_FUNCTION_STANDARD_FLOATS
                                                     ? WEFT_FLOATS_STANDARD
                                                     : WEFT_FLOATS_HOST);
    run_callback(b);
    weft_set_float_mode(former);
    require_complete(b);
    b->memory->on_exhausted = outer;
    return b->error;
}

weft_error *build_function(arena *memory, weft_function *declaration, bool is_literal,
                           function **result)
{
    weft_builder *b = builder_new(memory, declaration);
    b->is_literal = is_literal;
    *result = b->fn;
    return builder_run(b);
}
