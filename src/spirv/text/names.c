#include "spirv/text/names.h"

#include "spirv/text/lexer.h"
#include "spirv/text/numbers.h"

/* A type's name holds those of its parts, and a name is repeated at every use. Past this length an
 * id goes by its number, so that the text grows no faster than the module. */
enum { LONGEST_NAME = 1024 };

void spirv_print_name(const spirv_namer *namer, text_buffer *text, spirv_id id)
{
    uint32_t place = number_map_get(&namer->by_id, id);
    if (place == NO_INDEX)
        spirv_print_decimal(namer->module->memory, text, id);
    else
        text_append(namer->module->memory, text, namer->names.items[place],
                    strlen(namer->names.items[place]));
}

/* Gives the id the drafted name, made legal and distinct. */
static void adopt_draft(spirv_namer *namer, spirv_id id)
{
    arena *memory = namer->module->memory;
    text_buffer *name = &namer->draft;
    for (uint32_t i = 0; i < name->count; i++) {
        if (!spirv_is_name_character(name->items[i]))
            name->items[i] = '_';
    }
    /* A name that starts with a digit could be taken for some id's number. */
    bool is_number = name->items[0] >= '0' && name->items[0] <= '9' &&
                     spirv_parse_number(name->items, SPIRV_WORD_TYPE, &(uint64_t){0});
    if (is_number || name->count > LONGEST_NAME)
        return;

    uint32_t length = name->count;
    while (string_map_get(&namer->taken, name->items, name->count) != NO_INDEX) {
        name->count = length;
        uint32_t suffix = (*string_map_at(memory, &namer->taken, name->items, length))++;
        text_print(memory, name, "_%u", suffix);
    }
    const char *kept = arena_string(memory, name->items, name->count);
    *string_map_at(memory, &namer->taken, kept, name->count) = 0;
    *number_map_at(memory, &namer->by_id, id) = namer->names.count;
    vector_push(memory, &namer->names, kept);
}

#define draft(namer, ...) text_print((namer)->module->memory, &(namer)->draft, __VA_ARGS__)

static void draft_built_in(spirv_namer *namer, uint32_t built_in)
{
    static const char *const respelled[] = {
        [SpvBuiltInVertexId] = "VertexID",
        [SpvBuiltInInstanceId] = "InstanceID",
        [SpvBuiltInPrimitiveId] = "PrimitiveID",
        [SpvBuiltInInvocationId] = "InvocationID",
        [SpvBuiltInSampleId] = "SampleID",
        [SpvBuiltInNumWorkgroups] = "NumWorkGroups",
        [SpvBuiltInWorkgroupSize] = "WorkGroupSize",
        [SpvBuiltInWorkgroupId] = "WorkGroupID",
        [SpvBuiltInLocalInvocationId] = "LocalInvocationID",
        [SpvBuiltInGlobalInvocationId] = "GlobalInvocationID",
    };
    const char *name = spirv_name_of(SPIRV_KIND_BuiltIn, built_in);
    if (built_in < COUNT_OF(respelled) && respelled[built_in])
        name = respelled[built_in];
    if (built_in <= SpvBuiltInLocalInvocationIndex || built_in == SpvBuiltInVertexIndex ||
        built_in == SpvBuiltInInstanceIndex || built_in == SpvBuiltInBaseInstance)
        draft(namer, "gl_%s", name);
    else if (built_in <= SpvBuiltInSubgroupLocalInvocationId)
        draft(namer, "%s", name);
    else if (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask)
        draft(namer, "%sKHR", name);
}

static void draft_number_type(spirv_namer *namer, const spirv_instruction *type)
{
    static const struct {
        uint8_t width, fraction_bits;
        const char *name;
    } usual[] = {
        {8, 0, "char"},    {16, 0, "short"},  {32, 0, "int"},     {64, 0, "long"},
        {16, 10, "half"},  {32, 23, "float"}, {64, 52, "double"}, {16, 7, "bfloat16"},
        {8, 3, "fp8e4m3"}, {8, 2, "fp8e5m2"},
    };
    spirv_number_type number = spirv_number_type_of(type->opcode, type->operands, type->count);
    bool is_unsigned = type->opcode == SpvOpTypeInt && !type->operands[1];
    for (uint32_t i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i].width == number.width && usual[i].fraction_bits == number.fraction_bits) {
            draft(namer, "%s%s", is_unsigned ? "u" : "", usual[i].name);
            return;
        }
    }
    const char *prefix = type->opcode == SpvOpTypeFloat ? "fp" : is_unsigned ? "u" : "i";
    draft(namer, "%s%u", prefix, type->operands[0]);
}

static void draft_constant(spirv_namer *namer, const spirv_instruction *constant)
{
    const spirv_instruction *type = spirv_definition(namer->module, constant->type);
    spirv_number_type number = spirv_number_type_of(type->opcode, type->operands, type->count);
    if (!number.width)
        return;
    text_buffer *name = &namer->draft;
    spirv_print_name(namer, name, constant->type);
    draft(namer, "_");
    spirv_print_number(namer->module->memory, name, number, constant->operands);
    for (char *minus; (minus = strchr(name->items, '-')) != NULL;)
        *minus = 'n';
}

/* In a form, $N is the name of operand N, #N its number, @N its storage class, and ! the id. */
static const char *form_of(uint32_t opcode)
{
    static const char *const forms[] = {
        [SpvOpTypeVoid] = "void",           [SpvOpTypeBool] = "bool",
        [SpvOpTypeVector] = "v#1$0",        [SpvOpTypeMatrix] = "mat#1$0",
        [SpvOpTypeArray] = "_arr_$0_$1",    [SpvOpTypeRuntimeArray] = "_runtimearr_$0",
        [SpvOpTypeStruct] = "_struct_!",    [SpvOpTypePointer] = "_ptr_@0_$1",
        [SpvOpTypeEvent] = "Event",         [SpvOpTypeDeviceEvent] = "DeviceEvent",
        [SpvOpTypeReserveId] = "ReserveId", [SpvOpTypeQueue] = "Queue",
        [SpvOpConstantTrue] = "true",       [SpvOpConstantFalse] = "false",
    };
    return opcode < COUNT_OF(forms) && forms[opcode] ? forms[opcode]
           : opcode == SpvOpTypeUntypedPointerKHR    ? "_ptr_@0"
           : opcode == SpvOpTypeNodePayloadArrayAMDX ? "_payloadarr_$0"
           : opcode == SpvOpTypePipeStorage          ? "PipeStorage"
           : opcode == SpvOpTypeNamedBarrier         ? "NamedBarrier"
                                                     : "";
}

static void draft_from_form(spirv_namer *namer, const spirv_instruction *instruction)
{
    const uint32_t *operands = instruction->operands;
    for (const char *form = form_of(instruction->opcode); *form; form++) {
        if (*form == '$')
            spirv_print_name(namer, &namer->draft, operands[*++form - '0']);
        else if (*form == '#')
            draft(namer, "%u", operands[*++form - '0']);
        else if (*form == '@')
            draft(namer, "%s", spirv_name_of(SPIRV_KIND_StorageClass, operands[*++form - '0']));
        else if (*form == '!')
            draft(namer, "%u", instruction->result);
        else
            text_append(namer->module->memory, &namer->draft, form, 1);
    }
}

/* Drafts what the instruction suggests, if anything, and gives the id that it is for. */
static spirv_id draft_suggestion(spirv_namer *namer, const spirv_instruction *instruction)
{
    const uint32_t *operands = instruction->operands;
    switch (instruction->opcode) {
    case SpvOpName:
        draft(namer, "%s", *spirv_string(instruction, 1) ? spirv_string(instruction, 1) : "_");
        return operands[0];
    case SpvOpDecorate:
        if (operands[1] == SpvDecorationBuiltIn)
            draft_built_in(namer, operands[2]);
        return operands[0];
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        draft_number_type(namer, instruction);
        break;
    case SpvOpTypeOpaque:
        draft(namer, "Opaque_%s", spirv_string(instruction, 0));
        break;
    case SpvOpTypePipe:
        draft(namer, "Pipe%s", spirv_name_of(SPIRV_KIND_AccessQualifier, operands[0]));
        break;
    case SpvOpConstant:
        draft_constant(namer, instruction);
        break;
    default:
        draft_from_form(namer, instruction);
    }
    return instruction->result;
}

spirv_namer spirv_namer_new(const spirv_module *module, const spirv_list *instructions)
{
    spirv_namer namer = {.module = module};
    for_each_in_list (instruction, instructions) {
        namer.draft.count = 0;
        spirv_id id = draft_suggestion(&namer, instruction);
        if (namer.draft.count && number_map_get(&namer.by_id, id) == NO_INDEX)
            adopt_draft(&namer, id);
    }
    return namer;
}
