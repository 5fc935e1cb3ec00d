/* Checks throwing and catching, in both encodings. */
#include "wasm/validate/validator.h"

static type_list values_of_tag(const validator *v, uint32_t tag)
{
    return tag == NO_INDEX ? (type_list){0} : type_of_tag(v->module, tag)->function.parameters;
}

static type_list read_tag(validator *v)
{
    return values_of_tag(v, read_index(&v->reader, v->module->tags.count, "tag"));
}

static void check_clause(validator *v, catch_clause clause)
{
    type_list given = values_of_tag(v, clause.tag);
    type_list label = label_of(frame_of_label(v, clause.label));
    if (label.count != given.count + clause.gives_exception)
        invalid(v, "type mismatch in try_table: a clause gives %u values to a label that takes %u",
                given.count + clause.gives_exception, label.count);
    for (uint32_t i = 0; i < label.count; i++)
        require_match(v, i < given.count ? given.types[i] : HEAP_EXN | TYPE_NOT_NULL,
                      label.types[i]);
}

static void check_try_table(validator *v)
{
    const function_type *type = read_block_type(v);
    for (uint32_t count = wasm_read_count(&v->reader, UINT32_MAX, "catch clauses"); count > 0;
         count--)
        check_clause(v, wasm_read_catch_clause(v->module, &v->reader));
    open_frame(v, FORM_TRY_TABLE, type);
}

static void check_catch(validator *v, wasm_form form)
{
    wasm_form open = vector_last(&v->frames).form;
    if (open != FORM_TRY && open != FORM_CATCH)
        invalid(v, open == FORM_CATCH_ALL ? "catch after catch_all" : "catch without try");
    begin_arm(v, form);
    if (form == FORM_CATCH)
        push_all(v, read_tag(v));
}

static void check_delegate(validator *v)
{
    if (vector_last(&v->frames).form != FORM_TRY)
        invalid(v, "delegate without try");
    close_frame(v);
    read_label(v);
}

static void check_throw(validator *v, wasm_form form)
{
    if (form == FORM_THROW) {
        pop_all(v, read_tag(v));
    } else if (form == FORM_THROW_REF) {
        pop(v, HEAP_EXN);
    } else {
        wasm_form named = read_label(v)->form;
        if (named != FORM_CATCH && named != FORM_CATCH_ALL)
            invalid(v, "invalid rethrow label: it names no catch");
    }
    mark_unreachable(v);
}

void wasm_check_exception_handling(validator *v, wasm_form form)
{
    switch (form) {
    case FORM_TRY_TABLE:
        check_try_table(v);
        break;
    case FORM_TRY:
        open_frame(v, FORM_TRY, read_block_type(v));
        break;
    case FORM_CATCH:
    case FORM_CATCH_ALL:
        check_catch(v, form);
        break;
    case FORM_DELEGATE:
        check_delegate(v);
        break;
    default:
        check_throw(v, form);
        break;
    }
}
