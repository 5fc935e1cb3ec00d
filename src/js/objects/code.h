/* Scripts, the code of their functions, closures, and the frames that run them.
 *
 * A function is compiled at its first call. Until then its js_code holds only what the first parse
 * of its script learned, which is enough to compile the code around it without reading it again. */
#pragma once

#include "js/objects/cache.h"

typedef struct js_code js_code;

enum {
    JS_SCRIPT_FROM_EMBEDDER = 1, /* and not from eval or the Function constructor */
    JS_SCRIPT_IS_MODULE = 2,
    JS_SCRIPT_IS_SELF_HOSTED = 4, /* a part of the library, whose frames no trace shows */
};

struct js_script {
    js_cell cell;
    js_string *name;
    js_string *source;
    uint32_t *line_starts; /* as far as they have been needed */
    uint32_t line_count;
    uint32_t function_count;
    js_value *functions; /* a hash table of js_code, by parameters_start */
};

typedef enum js_binding_kind {
    JS_BINDING_VAR, /* parameters and hidden variables too */
    JS_BINDING_OWN_NAME,
    JS_BINDING_CATCH,          /* a plain catch parameter, which a var may share its name with */
    JS_BINDING_KEY,            /* of a class: a private field's symbol, or a field's computed key */
    JS_BINDING_PRIVATE_METHOD, /* these two hold the brand of their class: see emit_class.c */
    JS_BINDING_PRIVATE_ACCESSOR,
    JS_BINDING_IMPORT, /* holds a js_binding_reference */
    JS_BINDING_BLOCK_FUNCTION,
    /* These start as holes. */
    JS_BINDING_LATE_PARAMETER, /* one of a list with defaults or patterns; a derived `this` */
    JS_BINDING_LET,
    JS_BINDING_CONST,
} js_binding_kind;

typedef struct js_layout_entry {
    js_key name;
    uint32_t slot;
    uint8_t kind; /* js_binding_kind */
    bool is_set_once;
} js_layout_entry;

enum { JS_LAYOUT_TAKES_VARS = 1, JS_LAYOUT_IS_DYNAMIC = 2 };

/* Which variable is in which slot of a scope, for code that is compiled later. At run time a scope
 * is a js_values whose item 0 is the scope around it. */
typedef struct js_layout {
    js_cell cell; /* its length is the capacity of a hash table */
    struct js_layout *parent;
    js_layout_entry entries[];
} js_layout;

typedef enum js_code_kind {
    JS_CODE_SCRIPT,
    JS_CODE_EVAL,
    JS_CODE_MODULE,
    JS_CODE_FUNCTION,
    JS_CODE_ARROW,
    JS_CODE_METHOD,
    JS_CODE_GETTER,
    JS_CODE_SETTER,
    JS_CODE_INITIALIZER, /* of one field; it is only checked, and runs as a part of: */
    JS_CODE_FIELDS,      /* defines all fields of a class's instances, or all static ones */
    JS_CODE_STATIC_BLOCK,
    JS_CODE_BASE_CONSTRUCTOR,
    JS_CODE_DERIVED_CONSTRUCTOR,
} js_code_kind;

/* Flags of a js_code's cell. Arrows and eval code inherit the first five. */
enum {
    JS_CODE_STRICT = 1 << 0,
    JS_CODE_MAY_USE_NEW_TARGET = 1 << 1,
    JS_CODE_MAY_USE_SUPER = 1 << 2,
    JS_CODE_MAY_CALL_SUPER = 1 << 3,
    JS_CODE_FORBIDS_ARGUMENTS = 1 << 4,
    JS_CODE_INHERITED_FLAGS = (1 << 5) - 1,
    JS_CODE_BINDS_OWN_NAME = 1 << 5,
    JS_CODE_CONTAINS_EVAL = 1 << 6, /* at any depth */
    JS_CODE_NEEDS_HOME = 1 << 7,
    JS_CODE_IMPLICIT = 1 << 8,         /* the constructor of a class that declares none */
    JS_CODE_ENDS_AT_IN = 1 << 9,       /* an arrow in the head of a `for` */
    JS_CODE_HAS_PATTERNS = 1 << 10,    /* or defaults, or a rest parameter */
    JS_CODE_NAME_IS_A_LABEL = 1 << 11, /* for traces and tools; its `name` property is empty */
    JS_CODE_GENERATOR = 1 << 12,
    JS_CODE_ASYNC = 1 << 13,             /* of a module: it has a top-level `await` */
    JS_CODE_HAS_FIELDS = 1 << 14,        /* a constructor */
    JS_CODE_IS_WORTH_ENTERING = 1 << 15, /* its optimized form, from the interpreter or C */
};

/* Offsets are in bytes from the first instruction. Inner handlers come first. */
typedef struct js_handler {
    uint32_t start;
    uint32_t end;
    uint32_t target;
    uint32_t exception_register;
    bool has_run;
} js_handler;

/* Holds from its offset to that of the next. */
typedef struct js_position {
    uint32_t offset;
    uint32_t position;
    uint32_t callee; /* the constant that names what is called there, or NO_INDEX */
} js_position;

/* One cell of JS_KIND_BODY: behind its header this, the instructions, and the arrays that it points
 * at. */
typedef struct js_body {
    js_value *constants;
    js_cache *caches;
    js_handler *handlers;
    js_position *positions;
    uint32_t constant_count;
    uint32_t cache_count;
    uint32_t handler_count;
    uint32_t position_count;
    uint32_t size; /* of the instructions, in bytes */
} js_body;

struct js_code {
    js_cell cell;
    js_instruction *instructions; /* behind a js_body; NULL until it is compiled */
    uint64_t entry;               /* of its optimized code, or 0 */
    struct js_unit *units;
    uint32_t parameter_count;
    uint32_t frame_size; /* in values */
    int32_t countdown;   /* of calls; below zero, a call goes by js_prepare_call */
    uint32_t realm;
    uint32_t instance_slots; /* how many its objects have had when `new` returned */
    js_code_kind kind;
    uint32_t declared_length;
    uint32_t source_start;
    uint32_t parameters_start;
    uint32_t body_end;
    uint32_t source_end;
    uint32_t closure_count; /* 2 stands for more too */
    js_script *script;
    js_string *name;
    js_layout *outer;
    union {
        js_value *free_names; /* keys that it, or a function in it, does not declare; or NULL */
        js_value *fields;     /* of JS_CODE_FIELDS: see parse/class.c */
    };
};

typedef struct js_closure {
    js_object object;
    js_code *code;
    js_value scope;
    js_object *home;
    js_shape *instance_shape; /* of what `new` last made with it as new.target */
} js_closure;

typedef struct js_bound {
    js_object object;
    js_object *target;
    js_value this_value;
    js_value *values;
} js_bound;

/* So many values lie beyond vm->stack_end, for optimized frames that call nothing. */
enum { JS_STACK_SLACK = 1024 };

enum {
    JS_FRAME_CONSTRUCTS = 1,
    JS_FRAME_RETURNS_TO_C = 2,
    JS_FRAME_RETURNS_TO_ACCESS = 4, /* it was inlined at what is no call, and then deoptimized */
    JS_FRAME_INLINED = 8,           /* only the fields that js_describe_frames writes are valid */

    /* Optimized code has put the operands of its instruction into its registers, for C to read.
     * At other times those hold what they held last. This is the last byte of the flags. */
    JS_FRAME_PASSES_OPERANDS = 1 << 24,
};

/* Frames lie on the engine's own stack, each within the registers of its caller, which has put the
 * arguments in place. Registers are numbered from the frame's start, so its first fields are
 * registers too. Nothing points into a frame but its callee's `caller`: a list of values and an
 * instruction are enough to build one anywhere, for deoptimization or to resume a generator. */
struct js_frame {
    js_closure *callee;
    js_value this_value;
    js_value scope;
    js_object *new_target; /* only with JS_FRAME_CONSTRUCTS */
    js_frame *caller;
    js_instruction *instruction; /* kept up to date before anything that can throw or call */
    uint32_t argument_count;
    uint32_t flags;
    js_value arguments[];
};

enum {
    JS_REGISTER_CALLEE,
    JS_REGISTER_THIS,
    JS_REGISTER_SCOPE,
    JS_REGISTER_NEW_TARGET,
    JS_REGISTER_ARGUMENTS = sizeof(js_frame) / sizeof(js_value),
};

static inline js_value *js_registers(js_frame *frame)
{
    return (js_value *)frame;
}

static inline js_body *js_body_of(const js_code *code)
{
    return (js_body *)code->instructions - 1;
}

static inline bool js_code_is_strict(const js_code *code)
{
    return code->cell.flags & JS_CODE_STRICT;
}

typedef enum js_function_kind {
    JS_FUNCTION_PLAIN,
    JS_FUNCTION_GENERATOR,
    JS_FUNCTION_ASYNC,
    JS_FUNCTION_ASYNC_GENERATOR,
} js_function_kind;

static inline js_function_kind js_function_kind_of(const js_code *code)
{
    return (js_function_kind)(code->cell.flags / JS_CODE_GENERATOR & JS_FUNCTION_ASYNC_GENERATOR);
}

static inline uint32_t js_flags_of_function_kind(js_function_kind kind)
{
    return kind * JS_CODE_GENERATOR;
}

static inline bool js_code_is_plain_function(const js_code *code)
{
    return code->kind == JS_CODE_FUNCTION && js_function_kind_of(code) == JS_FUNCTION_PLAIN;
}

static inline bool js_code_is_coroutine(const js_code *code)
{
    return code->kind == JS_CODE_MODULE || js_function_kind_of(code) != JS_FUNCTION_PLAIN;
}

static inline bool js_has_strict_arguments(const js_code *code)
{
    return code->cell.flags & (JS_CODE_STRICT | JS_CODE_HAS_PATTERNS);
}

static inline js_refusal js_frame_refusal(const js_frame *frame)
{
    return js_code_is_strict(frame->callee->code) ? JS_OR_THROW : JS_OR_FALSE;
}

/* The first value of the stack that no frame uses. */
static inline js_value *js_stack_top(const js_vm *vm)
{
    js_frame *frame = vm->frame;
    if (!frame)
        return vm->stack_start;
    return js_registers(frame) +
           MAX(frame->callee->code->frame_size, JS_REGISTER_ARGUMENTS + frame->argument_count);
}

typedef struct js_line_and_column {
    uint32_t line;
    uint32_t column;
} js_line_and_column;

js_script *js_script_new(js_vm *vm, js_string *name, js_string *source);
js_code *js_script_find_function(const js_script *script, uint32_t parameters_start);
void js_script_add_function(js_vm *vm, js_script *script, js_code *code);
js_line_and_column js_locate(js_vm *vm, js_place place);
_Noreturn void js_throw_syntax_error_at(js_vm *vm, js_place place, js_string *message);
uint32_t js_frame_offset(const js_frame *frame); /* of its instruction */
js_place js_frame_place(const js_frame *frame);
js_string *js_frame_callee_name(const js_frame *frame); /* of what it is calling; or NULL */
js_handler *js_frame_handler(const js_frame *frame);
uint32_t js_position_at(const js_code *code, uint32_t offset);
js_handler *js_handler_at(const js_code *code, uint32_t offset);

/* Whether an instruction that keeps a profile has none yet. */
bool js_has_never_run(js_instruction *instruction);

static inline uint16_t js_closure_flags(const js_code *code)
{
    bool constructs = js_code_is_plain_function(code) || code->kind >= JS_CODE_BASE_CONSTRUCTOR;
    return JS_OBJECT_LAZY | (constructs ? JS_OBJECT_CONSTRUCTOR : 0);
}

/* Many classes may share their constructor's code, so that tells only until the class itself can.
 */
static inline uint32_t js_instance_capacity(const js_code *constructor,
                                            const js_closure *new_target)
{
    const js_shape *root = new_target->instance_shape;
    return MAX(root->instance_count
                   ? root->instance_slots
                   : MAX(constructor->instance_slots, new_target->code->instance_slots),
               2);
}

js_layout *js_layout_new(js_vm *vm, js_layout *parent, uint32_t count);
void js_layout_add(js_layout *layout, js_layout_entry entry);
const js_layout_entry *js_layout_find(const js_layout *layout, js_key name);

js_shape *js_closure_shape(js_vm *vm, const js_code *code);
js_closure *js_closure_new(js_vm *vm, js_code *code, js_value scope);

/* Makes the `length`, `name` and `prototype` of a function that is JS_OBJECT_LAZY. */
void js_function_materialize(js_vm *vm, js_object *function);

/* The `name` of a function that is defined under a key, which is a primitive. */
js_string *js_function_name(js_vm *vm, js_value key, js_definition definition);

js_value js_type_name(const js_vm *vm, js_type type);

/* What `new` passes as `this`, given new.target's `prototype`. */
js_object *js_this_new(js_vm *vm, const js_code *code, js_object *new_target, js_value prototype);

/* js_call, or with a `new_target` js_construct, for a function that is known to be fit. */
js_value js_call_object(js_vm *vm, js_object *function, js_value this_value, const js_value *values,
                        uint32_t count, js_object *new_target);
