/* The register bytecode.
 *
 * An instruction is a header and 32-bit operands. Its code's constants and inline caches lie behind
 * the instructions in one allocation, and an operand names one by its distance from the header, so
 * the interpreter's whole state is a frame and an instruction. Each letter of a format is an
 * operand:
 *
 *   w  a register that is written      r  a register that is read       m  one that is both
 *   f  the first of several registers  n  a count, index or flag        i  an int32
 *   k  a constant or a key             c  an inline cache               j  a jump, in bytes
 *
 * An instruction writes its result only after all that can throw, and reads its operands before. */
#pragma once

#include "js/values/value.h"

/* clang-format off */

/* Each has a second form, NAME_int, whose right operand is an int32. */
#define JS_ARITHMETIC_OPERATORS(X, Y)                                                              \
    X(Y, add) X(Y, subtract) X(Y, multiply) X(Y, divide) X(Y, remainder) X(Y, bit_and)             \
    X(Y, bit_or) X(Y, bit_xor) X(Y, shift_left) X(Y, shift_right) X(Y, shift_right_unsigned)

/* Each is a value; and a branch, taken if the result is its `n`, in both forms. */
#define JS_COMPARISONS(X, Y)                                                                       \
    X(Y, equal) X(Y, strict_equal) X(Y, less) X(Y, less_equal) X(Y, greater) X(Y, greater_equal)

#define JS_ARITHMETIC_FORMS(X, name) X(name, "wrr") X(name##_int, "wri")
#define JS_COMPARISON_FORMS(X, name)                                                               \
    X(name, "wrr") X(jump_##name, "jrrn") X(jump_##name##_int, "jrin")

/* Those that the interpreter's loop carries out whole. */
#define JS_SIMPLE_OPCODES(X)                                                                       \
    X(move, "wr")                                                                                  \
    X(move_two, "wrwr")                                                                            \
    X(load_int, "wi")                                                                              \
    X(load_constant, "wk")                                                                         \
    X(clear, "fn")                   /* sets registers to undefined */                             \
    X(logical_not, "wr")                                                                           \
    X(jump, "j")                                                                                   \
    X(jump_true, "jr")                                                                             \
    X(jump_false, "jr")                                                                            \
    X(jump_nullish, "jrn")                                                                         \
    X(jump_identical, "jrkn")                                                                      \
    X(jump_type, "jrnn")             /* typeof is a js_type */                                     \
    X(jump_if_method, "jr")          /* the `next` of a js_iterator is to be called */             \
    X(jump_table, "jrin")            /* default, value, lowest, count; that many jumps follow */   \
    X(loop, "n")                     /* the only target of backward jumps; polls and counts */     \
    X(get_local, "wrn")              /* scope, slot */                                             \
    X(set_local, "rnr")                                                                            \
    X(get_outer, "wnn")              /* hops from the closure's scope, slot */                     \
    X(set_outer, "nnr")                                                                            \
    X(call, "wfnkrr")                /* callee's frame, arguments, profile, callee, this */        \
    X(call_function, "wfnkrn")       /* without `this`, but as long as the others */               \
    X(construct, "wfnkrr")           /* ..., new.target; `this` is in the callee's frame */        \
    X(return_value, "r")                                                                           \
    X(return_undefined, "")                                                                        \
    X(enter_coroutine, "wrk")        /* `this`, the offsets of the `resume`s */                    \
    X(suspend, "rrnkn")              /* coroutine, result, point, registers, how */                \
    X(resume, "jwrk")                /* jumps to return; coroutine, registers */                   \
    X(protect, "")                   /* opens a function that has handlers */

/* Those for which it has a short cut, and otherwise calls a js_operation. */
#define JS_COMMON_OPCODES(X)                                                                       \
    JS_ARITHMETIC_OPERATORS(JS_ARITHMETIC_FORMS, X)                                                \
    JS_COMPARISONS(JS_COMPARISON_FORMS, X)                                                         \
    X(to_number, "wr")                                                                             \
    X(increment, "wri")              /* ToNumber, plus 1 or -1 */                                  \
    X(post_increment, "wmi")                                                                       \
    X(negate, "wr")                                                                                \
    X(bit_not, "wr")                                                                               \
    X(check_initialized, "rk")                                                                     \
    X(get_global, "wcn")             /* whether a missing name gives undefined */                  \
    X(set_global, "cr")                                                                            \
    X(get_property, "wrc")                                                                         \
    X(get_length, "wrc")                                                                           \
    X(set_property, "rcr")                                                                         \
    X(get_element, "wrr")                                                                          \
    X(get_element_int, "wri")                                                                      \
    X(set_element, "rrr")                                                                          \
    X(get_private, "wrrc")           /* object, private name */                                    \
    X(set_private, "rrrc")                                                                         \
    X(define_field, "rrrc")          /* object, key or private name, value */                      \
    X(get_import, "wr")              /* follows a js_binding_reference */                          \
    X(iterator_next, "jwnf")         /* jumps if there is a value; a js_step_profile */            \
    X(iterator_take, "wnf")          /* the same for a pattern: undefined at the end */            \
    X(to_element_key, "wrr")         /* converts a key that is an object, if the base is fit */    \
    X(coerce_this, "m")

/* Those for which it always calls one. */
#define JS_RARE_OPCODES(X)                                                                         \
    X(power, "wrr")                                                                                \
    X(type_of, "wr")                                                                               \
    X(instance_of, "wrrcc")          /* the caches of Symbol.hasInstance and `prototype` */        \
    X(has_property, "wrr")                                                                         \
    X(has_private, "wrr")            /* private name, object */                                    \
    X(new_private_name, "wk")                                                                      \
    X(delete_property, "wrr")                                                                      \
    X(to_string, "wr")                                                                             \
    X(concatenate, "wrrrr")          /* strings */                                                 \
    X(to_key, "wr")                                                                                \
    X(to_object, "wr")                                                                             \
    X(require_coercible, "r")                                                                      \
    X(new_scope, "wrnn")             /* parent, slots, how many of them start as holes */          \
    X(copy_scope, "wr")                                                                            \
    X(jump_lacks, "jrk")             /* for `with` and eval's variables */                         \
    X(get_binding, "wrk")                                                                          \
    X(set_binding, "rkr")                                                                          \
    X(declare_binding, "rk")                                                                       \
    X(check_global, "kn")            /* a js_global_declaration */                                 \
    X(declare_global, "knr")                                                                       \
    X(initialize_global, "kr")                                                                     \
    X(delete_global, "wk")                                                                         \
    X(new_object, "wn")              /* whether it has no prototype */                             \
    X(new_literal, "wfnk")           /* the values of a shape's slots */                           \
    X(clone_object, "wrnc")          /* a source; how many properties are to follow */             \
    X(new_array, "wfn")                                                                            \
    X(append, "mfn")                                                                               \
    X(append_spread, "mr")                                                                         \
    X(define_property, "rrrn")       /* object, key, value, js_definition */                       \
    X(copy_properties, "rrr")        /* target, source, an array of keys to leave out */           \
    X(set_prototype, "rr")                                                                         \
    X(new_regexp, "wk")              /* the pattern, and in the next constant the flags */         \
    X(new_closure, "wkr")                                                                          \
    X(name_function, "rrn")                                                                        \
    X(set_home, "rr")                                                                              \
    X(new_class, "wrr")              /* the prototype, for a constructor and a heritage */         \
    X(new_arguments, "w")                                                                          \
    X(map_arguments, "rrk")          /* the scope and slots of the parameters */                   \
    X(new_rest, "wrn")               /* from the arguments object, or else from the frame */       \
    X(create_this, "wrrc")           /* constructor, new.target, the cache of its `prototype` */   \
    X(load_home, "w")                                                                              \
    X(load_new_target, "w")                                                                        \
    X(get_prototype, "wr")                                                                         \
    X(get_super, "wrrr")             /* base, key, this */                                         \
    X(set_super, "rrrr")                                                                           \
    X(require_new, "")                                                                             \
    X(check_unbound, "r")                                                                          \
    X(derived_result, "wrr")                                                                       \
    X(select_hosted, "mrrnk")        /* method, `this`, callback, countdown, js_hosting */         \
    X(call_spread, "wrrkr")          /* callee, this, profile, an array */                         \
    X(construct_spread, "wrrr")                                                                    \
    X(jump_unless_eval, "jr")                                                                      \
    X(direct_eval, "wrrk")           /* source, scope, its layout */                               \
    X(for_in_open, "fr")             /* three registers of state */                                \
    X(for_in_next, "jwf")            /* jumps if there is a key */                                 \
    X(iterator_open, "frnc")         /* a js_iterator; a js_protocol; Symbol.iterator */           \
    X(iterator_rest, "wf")                                                                         \
    X(iterator_close, "f")                                                                         \
    X(iterator_abandon, "f")                                                                       \
    X(get_method, "wrk")                                                                           \
    X(require_result, "r")           /* of an iterator: it must be an object */                    \
    X(new_coroutine, "wn")           /* how many registers it can save */                          \
    X(await_value, "wrr")            /* coroutine, value; gives its promise */                     \
    X(settle_coroutine, "wrrn")      /* the same; whether it rejects */                            \
    X(import_module, "wrr")          /* specifier, options */                                      \
    X(throw_value, "r")                                                                            \
    X(rethrow, "r")                                                                                \
    X(throw_error, "nk")

#define JS_OPCODES(X) JS_SIMPLE_OPCODES(X) JS_COMMON_OPCODES(X) JS_RARE_OPCODES(X)
/* clang-format on */

#define JS_OPCODE_ENUMERATOR(name, format) OP_##name,
typedef enum js_opcode { JS_OPCODES(JS_OPCODE_ENUMERATOR) JS_OPCODE_COUNT } js_opcode;

/* In bytes: a format's terminator stands for the header. */
#define JS_OPCODE_SIZE(name, format) SIZE_OF_##name = sizeof(format) * sizeof(int32_t),
enum { JS_OPCODES(JS_OPCODE_SIZE) };

extern const char js_opcode_formats[JS_OPCODE_COUNT][8];
extern const uint8_t js_opcode_sizes[JS_OPCODE_COUNT];

/* An instruction's feedback: what it has met. Bits are only ever added. A test of truth has one for
 * each js_tag. */
enum {
    /* Operators, beyond int32 operands and an int32 result. */
    JS_SAW_DOUBLE = 1, /* on the left, or as an index */
    JS_SAW_RIGHT_DOUBLE = 2,
    JS_SAW_OVERFLOW = 4, /* int32 operands whose result is none */
    JS_SAW_STRING = 8,   /* two strings; the base of an access */
    JS_SAW_OTHER = 16,
    JS_SAW_ODDBALL = 32,  /* a boolean, null or undefined, with another or with a number */
    JS_SAW_IDENTITY = 64, /* operands that are equal only if their bits are, or both nullish */
    JS_SAW_LEFT_PRIMITIVE = 128, /* with that */
    JS_SAW_RIGHT_PRIMITIVE = 256,

    /* Elements and lengths, besides the above. */
    JS_SAW_DENSE = 2,
    JS_SAW_MISSING = 4,     /* a hole, or an index past the end */
    JS_SAW_INT8_ARRAY = 32, /* and so on, in the order of js_kind */

    /* Calls. */
    JS_SAW_OTHER_CALLEES = 1,   /* than its profile has */
    JS_SAW_CALLBACK = 2,        /* among the first two arguments of a native */
    JS_SAW_DOUBLE_ARGUMENT = 4, /* likewise */
    JS_SAW_DOUBLE_RESULT = 8,
    JS_ONE_CALL = 16, /* the rest is a count, which stops at: */
    JS_MANY_CALLS = 1 << 13,
    JS_CALL_COUNT_BITS = 2 * JS_MANY_CALLS - JS_ONE_CALL,

    /* What collects or spreads arguments has a bit for each number of them, up to: */
    JS_SAW_MANY_ARGUMENTS = 1 << 13,

    JS_SAW_HOT_LOOP = 1,
    JS_HAS_RUN = 1, /* of a literal */

    /* Iteration, besides JS_SAW_OTHER. An array that goes by index is JS_SAW_DENSE. */
    JS_SAW_METHOD = 1,     /* a `next` that is called */
    JS_SAW_HOLE = 8,       /* in such an array; its end, in a pattern, is JS_SAW_MISSING */
    JS_SAW_GENERATOR = 32, /* that was waiting */
    JS_SAW_NATIVE_ITERATOR = 64,

    /* From the compiler, on get_outer: a value that is neither undefined nor a hole stays. */
    JS_IS_SET_ONCE = 1,

    /* From the optimizing tier: its guess here has failed once, or again. */
    JS_GUESS_FAILED_ONCE = 1 << 14,
    JS_GUESS_FAILED = 1 << 15,
};

enum { JS_ITERATOR_NEXT = 1, JS_ITERATOR_DONE, JS_ITERATION_REGISTERS };

/* The sort of native iterator that a step has met. It lies in an operand. */
typedef struct js_step_profile {
    uint8_t over;      /* js_iterated */
    uint8_t iteration; /* js_iteration */
    uint8_t kind;      /* of its source */
    uint8_t is_known;
} js_step_profile;

typedef enum js_protocol {
    JS_ITERATE_QUICKLY, /* an array may be iterated by index */
    JS_ITERATE_BY_CALLS,
    JS_ITERATE_ASYNC,
    JS_ITERATE_NATIVELY, /* self-hosted code has made a native iterator */
} js_protocol;

typedef struct js_instruction {
    uint16_t opcode;
    uint16_t feedback;
    int32_t operands[];
} js_instruction;

typedef enum js_type {
    JS_TYPE_UNDEFINED,
    JS_TYPE_OBJECT,
    JS_TYPE_BOOLEAN,
    JS_TYPE_NUMBER,
    JS_TYPE_STRING,
    JS_TYPE_SYMBOL,
    JS_TYPE_FUNCTION,
    JS_TYPE_BIGINT,
    JS_TYPE_COUNT,
} js_type;

typedef enum js_definition {
    JS_DEFINE_VALUE,
    JS_DEFINE_GETTER,
    JS_DEFINE_SETTER,
    JS_DEFINE_HIDDEN = 4, /* a flag: not enumerable */
} js_definition;

typedef enum js_global_declaration {
    JS_DECLARE_VAR,
    JS_DECLARE_BLOCK_FUNCTION, /* a var that yields to a lexical declaration */
    JS_DECLARE_FUNCTION,
    JS_DECLARE_LET,
    JS_DECLARE_CONST,
} js_global_declaration;

static inline js_instruction *js_instruction_at(js_instruction *from, int32_t distance)
{
    return (js_instruction *)((uint8_t *)from + distance);
}

static inline js_value *js_constant_operand(js_instruction *instruction, uint32_t operand)
{
    return (js_value *)((uint8_t *)instruction + instruction->operands[operand]);
}

static inline js_key js_key_operand(js_instruction *instruction, uint32_t operand)
{
    return (js_key){js_constant_operand(instruction, operand)->bits};
}

static inline js_step_profile js_step_profile_of(const js_instruction *step)
{
    js_step_profile profile;
    memcpy(&profile, &step->operands[step->opcode == OP_iterator_next ? 2 : 1], sizeof profile);
    return profile;
}

static inline uint32_t js_instruction_size(const js_instruction *instruction)
{
    return js_opcode_sizes[instruction->opcode];
}
