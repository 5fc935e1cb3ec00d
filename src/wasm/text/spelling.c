#include "wasm/text/spelling.h"

const wat_section_spelling wat_sections[WAT_SECTION_COUNT] = {
    [WAT_TYPES] = {"type", 1, true},
    [WAT_IMPORTS] = {"import", 2, true},
    [WAT_FUNCTIONS] = {"func", 3, true},
    [WAT_TABLES] = {"table", 4, true},
    [WAT_MEMORIES] = {"memory", 5, true},
    [WAT_TAGS] = {"tag", 13, true},
    [WAT_GLOBALS] = {"global", 6, true},
    [WAT_EXPORTS] = {"export", 7, true},
    [WAT_START] = {"start", 8, false},
    [WAT_ELEMENTS] = {"elem", 9, true},
    [WAT_DATA_COUNT] = {"datacount", 12, false},
    [WAT_CODE] = {"code", 10, true},
    [WAT_DATA] = {"data", 11, true},
};

const wat_space_spelling wat_spaces[SPACE_COUNT] = {
    [SPACE_FUNCTION] = {"func", "function", 1, WAT_FUNCTIONS},
    [SPACE_TABLE] = {"table", "table", 5, WAT_TABLES},
    [SPACE_MEMORY] = {"memory", "memory", 6, WAT_MEMORIES},
    [SPACE_GLOBAL] = {"global", "global", 7, WAT_GLOBALS},
    [SPACE_TAG] = {"tag", "tag", 11, WAT_TAGS},
    [SPACE_TYPE] = {"type", "type", .name_id = 4},
    [SPACE_ELEMENT] = {"elem", "element segment", .name_id = 8},
    [SPACE_DATA] = {"data", "data segment", .name_id = 9},
    [SPACE_LOCAL] = {"local", "local", .name_id = 2},
    [SPACE_FIELD] = {"field", "field", .name_id = 10},
    [SPACE_LABEL] = {"label", .noun = "label"},
    [SPACE_NUMBER] = {"count", .noun = "count"},
};

wat_index_list wat_index_list_of(wasm_immediates immediates)
{
    static const wat_index_list lists[] = {
        [IMMEDIATES_LABEL] = {1, {SPACE_LABEL}},
        [IMMEDIATES_FUNCTION] = {1, {SPACE_FUNCTION}},
        [IMMEDIATES_TAG] = {1, {SPACE_TAG}},
        [IMMEDIATES_LOCAL] = {1, {SPACE_LOCAL}},
        [IMMEDIATES_GLOBAL] = {1, {SPACE_GLOBAL}},
        [IMMEDIATES_TYPE] = {1, {SPACE_TYPE}},
        [IMMEDIATES_TYPE_FIELD] = {2, {SPACE_TYPE, SPACE_FIELD}},
        [IMMEDIATES_TYPE_COUNT] = {2, {SPACE_TYPE, SPACE_NUMBER}},
        [IMMEDIATES_TYPE_DATA] = {2, {SPACE_TYPE, SPACE_DATA}},
        [IMMEDIATES_TYPE_ELEMENT] = {2, {SPACE_TYPE, SPACE_ELEMENT}},
        [IMMEDIATES_TYPE_TYPE] = {2, {SPACE_TYPE, SPACE_TYPE}},
        [IMMEDIATES_MEMORY] = {1, {SPACE_MEMORY}},
        [IMMEDIATES_MEMORY_MEMORY] = {2, {SPACE_MEMORY, SPACE_MEMORY}},
        [IMMEDIATES_DATA_MEMORY] = {2, {SPACE_DATA, SPACE_MEMORY}},
        [IMMEDIATES_DATA] = {1, {SPACE_DATA}},
        [IMMEDIATES_TABLE] = {1, {SPACE_TABLE}},
        [IMMEDIATES_TABLE_TABLE] = {2, {SPACE_TABLE, SPACE_TABLE}},
        [IMMEDIATES_ELEMENT_TABLE] = {2, {SPACE_ELEMENT, SPACE_TABLE}},
        [IMMEDIATES_ELEMENT] = {1, {SPACE_ELEMENT}},
    };
    return immediates < COUNT_OF(lists) ? lists[immediates] : (wat_index_list){0};
}

const wat_type_spelling wat_types[] = {
    {0x7f, "i32", NULL},
    {0x7e, "i64", NULL},
    {0x7d, "f32", NULL},
    {0x7c, "f64", NULL},
    {0x7b, "v128", NULL},
    {WAT_I8, "i8", NULL},
    {WAT_I16, "i16", NULL},
    {0x74, "nullexnref", "noexn"},
    {0x73, "nullfuncref", "nofunc"},
    {0x72, "nullexternref", "noextern"},
    {0x71, "nullref", "none"},
    {WAT_FUNCREF, "funcref", "func"},
    {0x6f, "externref", "extern"},
    {0x6e, "anyref", "any"},
    {0x6d, "eqref", "eq"},
    {0x6c, "i31ref", "i31"},
    {0x6b, "structref", "struct"},
    {0x6a, "arrayref", "array"},
    {0x69, "exnref", "exn"},
    {0},
};

const char *const wat_catch_keywords[] = {"catch", "catch_ref", "catch_all", "catch_all_ref"};
