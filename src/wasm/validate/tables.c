/* Checks the instructions on tables and element segments. */
#include "wasm/validate/validator.h"

static void check_init(validator *v)
{
    value_type elements = read_element_segment(v);
    const module_table *table = read_table(v, NOTE_WRITTEN);
    require_match(v, elements, table->type);
    pop_integers(v, 2);
    pop(v, address_type(table->limits));
}

static void check_copy(validator *v)
{
    const module_table *to = read_table(v, NOTE_WRITTEN);
    const module_table *from = read_table(v, 0);
    require_match(v, from->type, to->type);
    pop(v, address_type(to->limits.is_64 ? from->limits : to->limits));
    pop(v, address_type(from->limits));
    pop(v, address_type(to->limits));
}

static void check_write(validator *v, wasm_form form)
{
    const module_table *table =
        read_table(v, NOTE_WRITTEN | (form == FORM_TABLE_GROW ? NOTE_GROWN : 0));
    value_type address = address_type(table->limits);
    if (form != FORM_TABLE_SET)
        pop(v, address);
    pop(v, table->type);
    if (form == FORM_TABLE_GROW)
        push(v, address);
    else
        pop(v, address);
}

void wasm_check_table(validator *v, wasm_form form)
{
    switch (form) {
    case FORM_TABLE_GET: {
        const module_table *table = read_table(v, 0);
        pop(v, address_type(table->limits));
        push(v, table->type);
        break;
    }
    case FORM_TABLE_SIZE:
        push(v, address_type(read_table(v, 0)->limits));
        break;
    case FORM_TABLE_INIT:
        check_init(v);
        break;
    case FORM_TABLE_COPY:
        check_copy(v);
        break;
    case FORM_ELEM_DROP:
        read_element_segment(v);
        break;
    default:
        check_write(v, form);
        break;
    }
}
