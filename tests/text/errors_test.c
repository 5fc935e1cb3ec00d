/* What the reader and the verifier say of each kind of mistake, and where. */
#include "test.h"

#include "base/text.h"
#include "ir/verify.h"
#include "reading.h"

typedef struct mistake {
    const char *text;
    const char *report;
} mistake;

/* The body starts on line 2. */
#define BODY(lines) "function @f(%i: i32, %l: i64, %v: v128) -> i32 {\n" lines "\n}\n"

static mistake mistakes[] = {
    {"(module)", "1:1: expected 'function', 'declare' or 'types', but found '('"},
    {"\xef\xbb\xbf#", "1:1: unexpected '#'"},
    {"\r\n\r\n \xff", "3:2: unexpected byte 0xff"},
    {"function @\"f() {\n", "1:10: the name has no closing quote"},
    {"declare @\"\\0\"()", "1:9: a backslash needs two hexadecimal digits, from 01 to ff"},
    {"function @f(%a: int)", "1:17: expected a type, but found 'int'"},
    {"function @f() {\nreturn\n",
     "3:1: expected an instruction, a label or '}', but the file ends"},
    {"declare @f()\ndeclare @f()", "2:9: @f is already defined, on line 1"},
    {BODY("%x = frob %i"), "2:6: unknown operation 'frob'"},
    {BODY("%x = parameter"), "2:6: unknown operation 'parameter'"},
    {BODY("% = clz %i"), "2:1: '%' is not followed by a name"},
    {BODY("%x = add %i"), "2:12: expected ',', but the line ends"},
    {BODY("%x = clz %i, %i"), "2:12: expected the end of the line, but found ','"},
    {BODY("%x = add %i, 1"), "2:14: expected a value, such as '%x' or 'i32 1', but found '1'"},
    {BODY("add %i, %i"), "2:1: add gives one result, which needs a name"},
    {BODY("%x = fence"), "2:6: fence gives no result"},
    {BODY("%x = load %l"), "2:1: a result of load needs its type, as in '%x: i32'"},
    {BODY("%x: i64 = const i32 1"), "2:1: %x is i32, not i64"},
    {BODY("return i32 4294967296"), "2:12: 4294967296 is not from -2147483648 to 4294967295"},
    {BODY("return i32 --1"), "2:12: expected an integer, but found '--1'"},
    {BODY("return f32 1e39"), "2:12: 1e39 is too large for f32"},
    {BODY("return v128 1"), "2:13: expected 0x and up to 32 hexadecimal digits, but found '1'"},
    {BODY("%x = i32x4.extract_lane %v, lane 4"), "2:34: 4 is not from 0 to 3"},
    {BODY("store %l, %i, alias 32"), "2:21: 32 is not from 0 to 31"},
    {BODY("branch %i, a, b, probability 2"), "2:30: a probability is from 0 to 1"},
    {BODY("%i = clz %i"), "2:1: %i is already defined, on line 1"},
    {BODY("return %x"), "2:8: %x is not defined"},
    {BODY("jump a"), "2:6: block a is not defined"},
    {BODY("jump a\na:\njump a\na:"), "5:1: block a is already defined"},
    {BODY("tail_call @g()"), "2:11: @g is not defined"},
    {BODY("tail_call @g()") "declare @g() -> i32 leaves_context",
     "2:1: this tail call needs leaves_context on its caller"},
    {BODY("%x = get $x"), "2:10: $x is not declared before this"},
    {BODY("return %i\nreturn %i"), "3:1: expected a label, since return has ended the block"},
    {BODY("call @f(%i, %l, %v)"), "2:1: the callee gives 1 result, not 0"},
    {BODY("%x = clz %x\nreturn %x"), "2:6: the result depends on itself"},

    {BODY(""), "1:10: the block does not end in a terminator"},
    {BODY("jump a\na:\nfence"), "3:1: the block does not end in a terminator"},
    {BODY("a:\njump a"), "3:1: nothing may enter the entry block"},
    {BODY("branch %i, a, a\na:\nreturn %i"), "2:1: branch has the same successor twice"},
    {BODY("switch %i, [], a\na(%x: i32):\nreturn %x"),
     "2:1: only a jump may enter a block with parameters"},
    {BODY("jump a\na(%x: i32):\nreturn %x"), "2:1: jump has 0 operands, but needs 1"},
    {BODY("jump a(%l)\na(%x: i32):\nreturn %x"), "2:1: operand 1 of jump is i64, but must be i32"},
    {BODY("return %i\nunreached:\nreturn %v"), "4:1: operand 1 of return is v128, but must be i32"},
    {BODY("%x = add %i, %l\nreturn %x"), "2:6: add cannot take (i32, i64) and give i32"},
    {BODY("%x: f32 = load8_u %l\nreturn %i"), "2:11: load8_u cannot take (i64) and give f32"},
    {BODY("variable $x: i32\nset $x, %l\nreturn %i"),
     "3:1: operand 1 of set is i64, but must be i32"},
    {BODY("%x = i8x16.shuffle %v, %v, %v\nreturn %i"),
     "2:6: the lanes of a shuffle must be a constant"},
    {BODY("%x = i8x16.shuffle %v, %v, v128 0x20\nreturn %i"), "2:6: a shuffle has no lane 32"},
    {BODY("check %i, %l\nreturn %i"), "2:1: check cannot take (i32, i64)"},
    {BODY("%s = frame_state 0(), of @f, parent %i\nreturn %i"),
     "2:6: the parent of a frame state must be a frame state"},
    {BODY("%s = frame_state 0()\n%t = frame_state 0(%s)\nreturn %i"),
     "3:6: value 1 of the frame state has no type"},
    {BODY("%b = box @int32(%i)"), "2:10: this needs has_types on its function"},
    {BODY("branch %i, a, b, fails_to c"), "2:27: c is no arm of this branch"},
    {"types {\nrepresentation @a: i32, widens_to @a\n}",
     "1:7: representation 1 can only widen to a later one, and needs a way to"},
    {"types {\nrepresentation @a: i32\n}\nfunction @f() has_types {\n%b = box @a(f64 1)\nreturn\n}",
     "5:6: operand 1 of box is f64, but must be i32"},
    {BODY("trap 0"), "2:1: the code of a trap cannot be 0"},
    {BODY("%x = call @f(%i)\nreturn %x"), "2:6: call has 1 operand, but needs 3"},
    {BODY("%x: i64 = call @f(%i, %l, %v)\nreturn %i"),
     "2:11: the call is not followed by its result 1, of type i32"},
    {BODY("call_indirect %i, %l()\nreturn %i"),
     "2:1: operand 1 of call_indirect is i32, but must be i64"},
    {BODY("%x: i32, %y: i32, %z: i32 = call_c %l()\nreturn %x"),
     "2:29: a C function has at most two results, or on AArch64 four f32s"},
    {BODY("tail_call @g()") "declare @g()",
     "2:1: the callee of a tail call must have the results of its caller"},
    {BODY("%x = clz %y\n%y = clz %i\nreturn %x"),
     "2:6: the definition of operand 1 of clz does not dominate this use"},
    {BODY("branch %i, a, b\na:\n%x = clz %i\njump b\nb:\nreturn %x"),
     "7:1: the definition of operand 1 of return does not dominate this use"},
    {BODY("return %x\na(%x: i32):\nreturn %x"),
     "2:1: the definition of operand 1 of return does not dominate this use"},
};

static void check_mistake(void **state)
{
    const mistake *made = *state;
    arena memory = {0};
    text_module module;
    weft_error *error = read_text(&memory, made->text, strlen(made->text), &module);
    assert_non_null(error);
    text_buffer report = {0};
    text_print(&memory, &report, "%s: %s", weft_error_place(error), weft_error_message(error));
    assert_string_equal(report.items, made->report);
    weft_error_free(error);
    arena_free(&memory);
}

/* Text cannot say what a faulty pass can leave. */
static void expect_fault(const function *fn, const char *message)
{
    weft_error *error = verify_function(fn, fn->memory);
    assert_non_null(error);
    assert_string_equal(weft_error_message(error), message);
    weft_error_free(error);
}

#define PLANT(field, wrong, message)                   \
    do {                                               \
        __typeof__(field) right = (field);             \
        (field) = (wrong);                             \
        expect_fault(fn, "invalid IR in f, " message); \
        (field) = right;                               \
    } while (0)

static void the_verifier_finds_broken_tables(void **state)
{
    (void)state;
    arena memory = {0};
    const function *fn =
        read_valid(&memory, BODY("%x = call @f(%i, %l, %v)\nswitch %x, [a], a\na:\nreturn %x"))
            .items[0]
            ->body;
    enum { PARAMETER = 1, CALL = 4, RESULT, SWITCH };
    instruction *code = fn->code.items;
    PLANT(code[CALL].op, 9, "b0, %4: there is no operation 9 of type 0");
    PLANT(block_edges(fn, 0)->target, 2, "b0: an edge leads to no block");
    PLANT(block_edges(fn, 0)->probability, 2, "b0, %6: a probability is not between 0 and 1");
    PLANT(code[PARAMETER].immediate, 1, "b0: parameter 1 does not know its block and place");
    PLANT(code[PARAMETER].type, WEFT_F32, "b0: parameter 1 has the wrong type");
    PLANT(block_at(fn, 1)->first, RESULT, "b1, %5: a value belongs to two blocks");
    PLANT(block_at(fn, 0)->end, SWITCH + 2, "b0, %6: switch is not the last of its block");
    PLANT(block_at(fn, 0)->first, RESULT, "b0, %5: no call gives this result");
    PLANT(code[CALL].list.start, 99, "b0, %4: the list of call lies outside the pool");
    PLANT(code[CALL].symbol, 1, "b0, %4: call has no callee or signature");
    PLANT(code[SWITCH].operands[0], NO_VALUE, "b0, %6: operand 1 of switch is not a value");
    PLANT(*pool_items(fn, code[SWITCH].list), 1,
          "b0, %6: entry 0 of the switch names no successor");
    assert_null(verify_function(fn, &memory));
    arena_free(&memory);
}

int main(void)
{
    struct CMUnitTest tests[1 + COUNT_OF(mistakes)] = {
        cmocka_unit_test(the_verifier_finds_broken_tables),
    };
    for (uint32_t i = 0; i < COUNT_OF(mistakes); i++)
        tests[1 + i] =
            (struct CMUnitTest){mistakes[i].report, check_mistake, NULL, NULL, &mistakes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
