/* Tags, and exceptions as the embedder sees them.
 *
 * An exception is an object in the heap. Each tag has a type of its own for its exceptions, so an
 * exception's header tells its tag. Between the guest and the host, an exception travels as an
 * error that claims the object. */
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/text/numbers.h"

#include <inttypes.h>

weft_wasm_tag *wasm_tag_new(weft_wasm_store *store, const char *name, const defined_type *type,
                            type_key key, runtime_type *exceptions)
{
    exceptions->tag = arena_array(&store->memory, weft_wasm_tag, 1);
    *exceptions->tag = (weft_wasm_tag){store, name, key, type->signature, exceptions};
    return exceptions->tag;
}

weft_error *weft_wasm_tag_new(weft_wasm_store *store, const char *name, const weft_wasm_type *types,
                              uint32_t count, weft_wasm_tag **tag)
{
    *tag = NULL;
    weft_wasm_signature signature = {types, count, NULL, 0};
    weft_error *error = wasm_check_signature(signature);
    if (error)
        return error;
    RETURN_IF_EXHAUSTED(store);
    defined_type type = wasm_host_type(store, signature);
    wasm_lay_out_fields(&store->memory, &type, type.fields);
    const char *shown =
        wasm_printable_name(&store->memory, (weft_wasm_name){name, strlen(name)}).text;
    *tag =
        wasm_tag_new(store, shown, &type, type.key, wasm_unique_type(store, HEAP_EXN, &type, NULL));
    return NULL;
}

weft_wasm_signature weft_wasm_tag_signature(const weft_wasm_tag *tag)
{
    return tag->signature;
}

weft_error *weft_wasm_exception_new(weft_wasm_tag *tag, const weft_wasm_value *values,
                                    uint32_t count, weft_wasm_ref **exception)
{
    *exception = NULL;
    if (!tag)
        return weft_error_new(WEFT_INVALID, "there is no tag for the exception");
    return wasm_object_new(tag->store, tag->exceptions, values, count, exception);
}

weft_wasm_tag *weft_wasm_exception_tag(const weft_wasm_store *store, const weft_wasm_ref *exception)
{
    if (weft_wasm_ref_kind_of(store, exception) != WEFT_WASM_REF_EXCEPTION)
        return NULL;
    return type_of_object(object_of((uintptr_t)exception))->tag;
}

static void print_value(arena *memory, text_buffer *text, value_type type, weft_datum value)
{
    uint64_t halves[2];
    memcpy(halves, value.v128, sizeof halves);
    if (type == WEFT_WASM_I32 || type == WEFT_WASM_I64)
        text_print(memory, text, "%" PRId64, type == WEFT_WASM_I32 ? value.i32 : value.i64);
    else if (type == WEFT_WASM_F32)
        text_print(memory, text, "%s", wat_format_float((uint32_t)value.i32, 32).text);
    else if (type == WEFT_WASM_F64)
        text_print(memory, text, "%s", wat_format_float((uint64_t)value.i64, 64).text);
    else if (type == WEFT_WASM_V128)
        text_print(memory, text, "0x%016" PRIx64 "%016" PRIx64, halves[1], halves[0]);
    else if (is_reference_type(type) && !value.pointer)
        text_print(memory, text, "null");
    else
        text_print(memory, text, "%s", weft_wasm_type_name(wasm_top_type(type)));
}

/* As in "uncaught exception with tag overflow (42, externref)". */
static weft_error *describe_exception(const wasm_object *exception, arena *scratch)
{
    enum { MOST_VALUES = 8 };
    jmp_buf exhausted;
    scratch->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();

    const runtime_type *type = type_of_object(exception);
    text_buffer text = {0};
    text_print(scratch, &text, "uncaught exception with tag %s", type->tag->name);
    for (uint32_t i = 0; i < MIN(type->field_count, MOST_VALUES); i++) {
        text_print(scratch, &text, i ? ", " : " (");
        print_value(scratch, &text, type->fields[i].type, wasm_read_field(exception, i));
    }
    if (type->field_count)
        text_print(scratch, &text, type->field_count > MOST_VALUES ? ", ...)" : ")");
    return weft_error_set_code(weft_error_new(WEFT_EXCEPTION, "%s", text.items),
                               (uintptr_t)exception);
}

weft_error *weft_wasm_throw(weft_wasm_store *store, weft_wasm_ref *exception)
{
    if (!weft_wasm_exception_tag(store, exception))
        return weft_error_new(WEFT_INVALID, "what is thrown is no exception of this store");
    arena scratch = {0};
    weft_error *error = describe_exception(object_of((uintptr_t)exception), &scratch);
    arena_free(&scratch);
    if (wasm_claim(&store->loans, (uintptr_t)exception, error))
        return error;
    weft_error_free(error);
    return error_out_of_memory();
}

weft_wasm_ref *weft_wasm_thrown(const weft_wasm_store *store, const weft_error *error)
{
    return (weft_wasm_ref *)(uintptr_t)wasm_claimed(&store->loans, error);
}

weft_error *wasm_report_uncaught(weft_wasm_store *store, weft_error *uncaught)
{
    uint64_t exception = weft_error_code(uncaught);
    weft_error *error = wasm_lend(&store->loans, exception)
                            ? weft_wasm_throw(store, (weft_wasm_ref *)(uintptr_t)exception)
                            : error_out_of_memory();
    for (uint32_t i = 0; i < weft_error_frame_count(uncaught); i++)
        weft_error_add_frame(error, weft_error_frame_name(uncaught, i),
                             weft_error_frame_position(uncaught, i));
    weft_error_free(uncaught);
    return error;
}
