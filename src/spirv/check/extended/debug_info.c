/* OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.
 *
 * The two have the same instructions, but where one has literals the other has constants, and some
 * operands are in only one. So the rules go by an operand's name in the grammar, not its place. */

#include "spirv/check/extended/extended.h"

/* What an id may be, as a mask: one bit for each instruction of the set, and a few for others. */
typedef uint64_t origins;

#define BIT(number) (UINT64_C(1) << (number))
#define IS(name) BIT(SpvDebug##name)
#define NEWER_TYPE BIT(40) /* a vector by id, or a matrix */
#define STRING BIT(41)
#define OP_CONSTANT BIT(42)
#define WORD BIT(43)         /* an OpConstant of an unsigned 32-bit integer */
#define SPECIAL_WORD BIT(44) /* any constant of that type */
#define INTEGER BIT(45)      /* any value that is an integer scalar */
#define COUNT BIT(46)        /* a constant of an unsigned integer, of 32 or 64 bits */
#define ANY_CONSTANT BIT(47)
#define VARIABLE BIT(48)
#define PARAMETER BIT(49)
#define FUNCTION BIT(50)
#define VOID_TYPE BIT(51)
#define ANYTHING BIT(52)

#define TYPES ((IS(TypeTemplate) << 1) - IS(TypeBasic) + NEWER_TYPE + IS(InfoNone))
#define TEMPLATE_PARAMETERS (IS(TypeTemplateParameter) | IS(TypeTemplateTemplateParameter))
#define SCOPES (IS(CompilationUnit) | IS(Function) | IS(LexicalBlock) | IS(TypeComposite))
#define VARIABLES (IS(GlobalVariable) | IS(LocalVariable))

enum { EVERY = 0 }; /* DebugInfoNone has no operands */

/* The first row that fits is taken. */
static const struct expectation {
    uint32_t number;
    char operand[28];
    origins allowed;
    const char *text;
} expectations[] = {
    {SpvDebugTypeVector, "Base Type", IS(TypeBasic), "a DebugTypeBasic"},
    {SpvDebugTypedef, "Base Type", IS(TypeBasic), "a DebugTypeBasic"},
    {SpvDebugTypeArray, "Component Counts", COUNT | VARIABLES,
     "an unsigned constant of 32 or 64 bits, or a debug variable"},
    {SpvDebugTypeMatrix, "Vector Type", IS(TypeVector), "a DebugTypeVector"},
    {SpvDebugTypeMatrix, "Column Major", ANY_CONSTANT, "a constant"},
    {SpvDebugTypeVectorIdEXT, "Component Count", SPECIAL_WORD,
     "a constant unsigned 32-bit integer"},
    {SpvDebugTypeFunction, "Return Type", TYPES | TEMPLATE_PARAMETERS | VOID_TYPE,
     "a debug type, or void"},
    {SpvDebugTypeFunction, "Parameter Types", TYPES | TEMPLATE_PARAMETERS, "a debug type"},
    {SpvDebugTypeComposite, "Size", OP_CONSTANT | IS(InfoNone), "an OpConstant"},
    {SpvDebugTypeComposite, "Members",
     IS(TypeMember) | IS(Function) | IS(FunctionDeclaration) | IS(TypeInheritance),
     "a DebugTypeMember, a DebugFunction or a DebugTypeInheritance"},
    {SpvDebugTypeMember, "Type", TYPES | TEMPLATE_PARAMETERS, "a debug type"},
    {SpvDebugTypeMember, "Parent", IS(TypeComposite), "a DebugTypeComposite"},
    {SpvDebugTypeMember, "Value", OP_CONSTANT, "an OpConstant"},
    {SpvDebugTypeInheritance, "Child", IS(TypeComposite), "a DebugTypeComposite"},
    {SpvDebugTypeInheritance, "Parent", IS(TypeComposite), "a DebugTypeComposite"},
    {SpvDebugTypeTemplate, "Target", IS(TypeComposite) | IS(Function),
     "a DebugTypeComposite or a DebugFunction"},
    {SpvDebugTypeTemplate, "Parameters", TEMPLATE_PARAMETERS, "a parameter of a template"},
    {SpvDebugTypeTemplateParameter, "Actual Type", TYPES, "a debug type"},
    {SpvDebugGlobalVariable, "Variable", VARIABLE | ANY_CONSTANT | IS(InfoNone) | IS(Expression),
     "a variable or a constant"},
    {SpvDebugLocalVariable, "Type", TYPES | TEMPLATE_PARAMETERS, "a debug type"},
    {SpvDebugFunction, "Type", IS(TypeFunction), "a DebugTypeFunction"},
    {SpvDebugFunction, "Function", FUNCTION | IS(InfoNone), "an OpFunction"},
    {SpvDebugFunction, "Declaration", IS(FunctionDeclaration), "a DebugFunctionDeclaration"},
    {SpvDebugFunctionDeclaration, "Type", IS(TypeFunction), "a DebugTypeFunction"},
    {SpvDebugFunctionDefinition, "Function", IS(Function), "a DebugFunction"},
    {SpvDebugFunctionDefinition, "Definition", FUNCTION, "an OpFunction"},
    {SpvDebugDeclare, "Variable", VARIABLE | PARAMETER, "a variable or a parameter"},
    {SpvDebugExpression, "Operands", IS(Operation), "a DebugOperation"},
    {SpvDebugTypeCooperativeMatrixKHR, "Component Type", IS(TypeBasic), "a DebugTypeBasic"},
    {SpvDebugTypeCooperativeMatrixKHR, "", SPECIAL_WORD, "a constant unsigned 32-bit integer"},
    {SpvDebugTypePtrToMember, "", ANYTHING, ""},
    {SpvDebugImportedEntity, "", ANYTHING, ""},

    {EVERY, "Name", STRING, "an OpString"},
    {EVERY, "Linkage Name", STRING, "an OpString"},
    {EVERY, "File", STRING, "an OpString"},
    {EVERY, "Text", STRING, "an OpString"},
    {EVERY, "Source", IS(Source), "a DebugSource"},
    {EVERY, "Parent", SCOPES, "a lexical scope"},
    {EVERY, "Scope", SCOPES, "a lexical scope"},
    {EVERY, "Type", TYPES, "a debug type"},
    {EVERY, "Base Type", TYPES, "a debug type"},
    {EVERY, "Underlying Type", TYPES, "a debug type"},
    {EVERY, "Component Type", IS(TypeBasic), "a DebugTypeBasic"},
    {EVERY, "Size", OP_CONSTANT, "an OpConstant"},
    {EVERY, "Offset", OP_CONSTANT, "an OpConstant"},
    {EVERY, "Inlined", IS(InlinedAt), "a DebugInlinedAt"},
    {EVERY, "Inlined At", IS(InlinedAt), "a DebugInlinedAt"},
    {EVERY, "Local Variable", IS(LocalVariable), "a DebugLocalVariable"},
    {EVERY, "Expression", IS(Expression), "a DebugExpression"},
    {EVERY, "Indexes", INTEGER | VARIABLES, "an integer or a debug variable"},
    {EVERY, "Static Member Declaration", IS(TypeMember), "a DebugTypeMember"},
};

/* Those that are literals in OpenCL's set. */
static const char words[][16] = {
    "Version",    "DWARF Version", "Language",       "Encoding",        "Flags",
    "FPEncoding", "Storage Class", "Type Qualifier", "Component Count", "Vector Count",
    "Tag",        "Line",          "Column",         "Scope Line",      "Arg Number",
    "Line Start", "Line End",      "Column Start",   "Column End",
};

static const struct expectation *expectation_for(uint32_t number, const char *name)
{
    static const struct expectation word = {.allowed = WORD,
                                            .text = "an OpConstant of an unsigned 32-bit integer"};
    for (uint32_t i = 0; i < COUNT_OF(expectations); i++) {
        const struct expectation *row = &expectations[i];
        if ((row->number == number || row->number == EVERY) &&
            (!row->operand[0] || strcmp(row->operand, name) == 0))
            return row;
    }
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(words[i], name) == 0)
            return &word;
    }
    return NULL;
}

static origins origins_of(const spirv_checker *checker, spirv_id id)
{
    uint32_t number = spirv_sibling_number(checker, id), opcode = opcode_of(checker, id);
    if (number != NO_INDEX)
        return number <= SpvDebugSource       ? BIT(number)
               : number >= SpvDebugTypeMatrix ? NEWER_TYPE
                                              : 0;
    const spirv_type *type = spirv_value_type(&checker->facts, id);
    origins found = spirv_fits(type, ONE_INT) ? INTEGER : 0;
    if (spirv_is_constant(&checker->facts, id))
        found |= ANY_CONSTANT | (opcode == SpvOpConstant ? OP_CONSTANT : 0) |
                 (is_word_constant(checker, id) ? WORD : 0) |
                 (spirv_fits(type, UINT32) ? SPECIAL_WORD : 0) |
                 (spirv_fits(type, UINT32 | BITS64) ? COUNT : 0);
    return found | (opcode == SpvOpString ? STRING : 0) | (opcode == SpvOpFunction ? FUNCTION : 0) |
           (opcode == SpvOpFunctionParameter ? PARAMETER : 0) |
           (opcode == SpvOpTypeVoid ? VOID_TYPE : 0) |
           (spirv_is_variable(spirv_definition(checker->module, id)) ? VARIABLE : 0);
}

static void require_origin(spirv_checker *checker, uint32_t index, origins allowed,
                           const char *text)
{
    require((origins_of(checker, operand(checker, index)) | ANYTHING) & allowed, "%s must be %s",
            OPERAND(index), text);
}

static void check_operands(spirv_checker *checker)
{
    const spirv_form *form = &spirv_forms[checker->entry->forms];
    for (uint32_t i = 0, first = 0; i < checker->count && form->quantity != SPIRV_END; i++) {
        spirv_category category = (spirv_category)spirv_kinds[form->kind].category;
        const struct expectation *row = expectation_for(checker->opcode, spirv_names + form->name);
        if (category == SPIRV_ID && row)
            require_origin(checker, i, row->allowed, row->text);
        else if (category == SPIRV_PAIR && (i - first) % 2 == 0) /* of an enumerator */
            require_origin(checker, i, OP_CONSTANT, "an OpConstant");
        else if (category == SPIRV_PAIR)
            require_origin(checker, i, STRING, "an OpString");
        if (form->quantity != SPIRV_ANY) {
            form++;
            first = i + 1;
        }
    }
}

/* A literal in one set, and a constant in the other. False if it is not known. */
static bool number_in(const spirv_checker *checker, bool is_non_semantic, spirv_id word,
                      uint64_t *value)
{
    *value = word;
    return !is_non_semantic || spirv_integer_value(&checker->facts, word, value);
}

static void check_inheritance(spirv_checker *checker)
{
    enum { TAG = 3, UNION = 2 };
    for (uint32_t i = 0; i < 2; i++)
        require(spirv_definition(checker->module, operand(checker, i))->operands[TAG] < UNION,
                "%s must be a class or a struct", OPERAND(i));
}

static void check_counting_variable(spirv_checker *checker, uint32_t index)
{
    enum { TYPE_OF_VARIABLE = 3, SIZE = 3, ENCODING, UNSIGNED = 6 };
    const spirv_instruction *variable = spirv_definition(checker->module, operand(checker, index));
    spirv_id type_id =
        variable->count > TYPE_OF_VARIABLE ? variable->operands[TYPE_OF_VARIABLE] : 0;
    const spirv_instruction *type = spirv_definition(checker->module, type_id);
    uint64_t size = 0, encoding = 0;
    if (spirv_sibling_number(checker, type_id) == SpvDebugTypeBasic && type->count > ENCODING) {
        spirv_integer_value(&checker->facts, type->operands[SIZE], &size);
        number_in(checker, spirv_set_is_non_semantic(spirv_set_of(checker->module, type)),
                  type->operands[ENCODING], &encoding);
    }
    require(encoding == UNSIGNED && (size == 32 || size == 64),
            "%s must be of an unsigned integer of 32 or 64 bits", OPERAND(index));
}

static void check_values(spirv_checker *checker, bool is_non_semantic)
{
    enum { ENUM_SIZE = 6 };
    uint64_t value;
    switch (checker->opcode) {
    case SpvDebugTypeVector:
    case SpvDebugTypeMatrix:
        require(!number_in(checker, is_non_semantic, operand(checker, 1), &value) ||
                    (value >= 1 && value <= 4),
                "its count must be from 1 to 4");
        break;
    case SpvDebugTypeArray:
        for (uint32_t i = 1; i < checker->count; i++) {
            if (!is_constant_at(checker, i))
                check_counting_variable(checker, i);
            else
                require(is_non_semantic || (is_known_at(checker, i, &value) && value > 0),
                        "%s must be an OpConstant above 0", OPERAND(i));
        }
        break;
    case SpvDebugTypeEnum:
        require(is_known_at(checker, ENUM_SIZE, &value) && value > 0,
                "%s must be an integer above 0", OPERAND(ENUM_SIZE));
        break;
    case SpvDebugTypeInheritance:
        if (!is_non_semantic)
            check_inheritance(checker);
        break;
    case SpvDebugFunctionDefinition:
        require(operand(checker, 1) == checker->function->header.first->result,
                "%s must be the function that it stands in", OPERAND(1));
        require(checker->at->list->block && checker->at->list->block == checker->function->first,
                "it must stand in the entry block");
        break;
    default:
        break;
    }
}

void spirv_check_debug_info(spirv_checker *checker, bool is_non_semantic, uint32_t version)
{
    enum { FIRST_WITH_VECTORS_BY_ID = 101 };
    uint32_t number = checker->opcode;
    bool is_local =
        is_one_of(number, SpvDebugScope, SpvDebugNoScope, SpvDebugDeclare, SpvDebugValue,
                  SpvDebugLine, SpvDebugNoLine, SpvDebugFunctionDefinition);
    require(is_local == (checker->function != NULL), "it must stand %s",
            is_local ? "in a function" : "among the types and constants");
    spirv_require_term(checker, RESULT, VOID);
    require(number < SpvDebugTypeVectorIdEXT || version >= FIRST_WITH_VECTORS_BY_ID,
            "it needs version 101 of the set");
    check_operands(checker);
    check_values(checker, is_non_semantic);
    if (is_non_semantic)
        spirv_check_debug_lines(checker);
}
