/* weft/js.h, as an embedder uses it. Most tests collect at every allocation. */
#include "base/common.h"
#include "coroutine.h"
#include "js_api/support.h"
#include "weft/weft.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static weft_engine *engine;

static int set_up(void **state)
{
    weft_js *js;
    ok(weft_engine_new(&engine));
    weft_engine_set_interruptible(engine, true);
    ok(weft_js_new(engine, &js));
    weft_js_set_collecting_always(js, true);
    *state = js;
    return 0;
}

static int tear_down(void **state)
{
    weft_js_free(*state);
    weft_engine_free(engine);
    return 0;
}

static void scripts_share_their_globals(void **state)
{
    ok(weft_js_evaluate(*state, "empty.js", NULL, 0, NULL));
    ok(run(*state, "\xef\xbb\xbf#!shell\r\nvar a = 1; let b = 2; function f() { return a + b }"));
    gives(*state, "f() * 2", "6");
    weft_js *other;
    ok(weft_js_new(NULL, &other));
    gives(other, "typeof f + typeof print", "undefinedundefined");
    weft_js_free(other);
}

static void values_have_types(void **state)
{
    const char *sources[] = {"void 0", "null", "true", "1.5", "''", "Symbol()", "/a/", "[]", "Map"};
    for (int type = WEFT_JS_UNDEFINED; type <= WEFT_JS_FUNCTION; type++)
        assert_int_equal(weft_js_type_of(value_of(*state, sources[type])), type);
    assert_int_equal(weft_js_type_of((weft_js_value){0}), WEFT_JS_UNDEFINED);
}

static void values_go_in(void **state)
{
    weft_js *js = *state;
    uint64_t all_ones = UINT64_MAX;
    double odd_nan;
    memcpy(&odd_nan, &all_ones, sizeof odd_nan);
    weft_js_value values[7] = {weft_js_null(), weft_js_boolean(true), weft_js_number(-0.0),
                               weft_js_number(odd_nan)};
    ok(weft_js_string(js, "\xf0\x9f\x98\x80\0\xff", 6, &values[4]));
    ok(weft_js_object(js, &values[5]));
    ok(weft_js_set_element(js, values[5], weft_js_number(3), values[1]));
    ok(weft_js_bytes(js, (const uint8_t[]){1, 255}, 2, &values[6]));
    weft_js_value array;
    ok(weft_js_array(js, values, 7, &array));
    ok(weft_js_set(js, weft_js_global(js), "a", array));
    gives(js, "[a[0] === null, a[1], 1 / a[2], a[3], escape(a[4]), a[5][3], a[6]].join(' ')",
          "true true -Infinity NaN %uD83D%uDE00%00%uFFFD true 1,255");
}

static void values_come_out(void **state)
{
    weft_js *js = *state;
    weft_js_value object = value_of(js, "({ get n() { return ' 0x10 ' }, 7: 'é\\0z' })");
    weft_js_value value;
    double number;
    ok(weft_js_get(js, object, "n", &value));
    ok(weft_js_to_number(js, value, &number));
    assert_true(number == 16 && weft_js_to_boolean(value));
    const char *text;
    size_t size;
    ok(weft_js_get_element(js, object, weft_js_number(7), &value));
    ok(weft_js_to_text(js, value, &text, &size));
    assert_int_equal(size, 4);
    assert_memory_equal(text, "é\0z", 5);
    gives(js, "Symbol('s')", "Symbol(s)");

    assert_null(weft_js_bytes_of(object, &size));
    uint8_t *bytes = weft_js_bytes_of(value_of(js, "(t = new Uint16Array(4)).subarray(1)"), &size);
    assert_int_equal(size, 6);
    bytes[1] = 1;
    gives(js, "t", "0,256,0,0");
    fails(weft_js_set(js, value_of(js, "Object.freeze({ a: 1 })"), "a", value), WEFT_EXCEPTION,
          "TypeError: the property 'a' is read-only");
}

static void c_calls_functions(void **state)
{
    weft_js *js = *state;
    weft_js_value arguments[] = {weft_js_number(2), weft_js_number(3)};
    weft_js_value point;
    weft_js_value result;
    ok(weft_js_construct(js, value_of(js, "(class { constructor(x, y) { this.s = x * y } })"),
                         arguments, 2, &point));
    ok(weft_js_call(js, value_of(js, "(function (a) { return this.s + a })"), point, arguments, 1,
                    &result));
    assert_string_equal(text_of(js, result), "8");
    fails(weft_js_call(js, point, point, NULL, 0, NULL), WEFT_EXCEPTION,
          "TypeError: an object is not a function");
}

static void exceptions_have_places_frames_and_values(void **state)
{
    weft_js *js = *state;
    weft_error *error = run(js, "function f() {\n  throw e = new RangeError('no')\n}\nf()");
    assert_string_equal(weft_error_place(error), "2:3");
    assert_int_equal(weft_error_frame_count(error), 2);
    assert_string_equal(weft_error_frame_name(error, 1), "test.js:4:1");
    assert_int_equal(weft_js_thrown(js, error).bits, value_of(js, "e").bits);
    weft_js_release(js, 0);
    assert_int_equal(weft_js_type_of(weft_js_thrown(js, error)), WEFT_JS_UNDEFINED);
    fails(error, WEFT_EXCEPTION, "RangeError: no");
    fails(run(js, "throw 7"), WEFT_EXCEPTION, "uncaught exception: 7");
    fails(run(js, "throw Object.create(null)"), WEFT_EXCEPTION,
          "uncaught exception, which has no text");
}

static void checking_runs_nothing(void **state)
{
    ok(weft_js_check(*state, "a.js", "ran = 1", 7));
    gives(*state, "typeof ran", "undefined");
    weft_error *error = weft_js_check(*state, "a.js", "function f() {\n 1 + ; }", 23);
    assert_string_equal(weft_error_place(error), "2:6");
    weft_error_free(error);
}

CALLBACK(apply)
{
    *(uint32_t *)data = count;
    return weft_js_call(js, arguments[0], this_value, &arguments[1], 1, result);
}

CALLBACK(throw_argument)
{
    return weft_js_throw(js, arguments[0]);
}

CALLBACK(fail_with_status)
{
    double status;
    ok(weft_js_to_number(js, arguments[0], &status));
    return weft_error_new((weft_status)status, "refused");
}

static void scripts_call_c(void **state)
{
    uint32_t count;
    define(*state, "apply", apply, &count);
    gives(*state, "apply.call('this', function (x) { return this + x })", "thisundefined");
    assert_int_equal(count, 1);
    gives(*state, "apply(x => apply(y => y.a, x), { a: 5 }, 0) + apply.name + apply.length",
          "5apply2");
    assert_int_equal(weft_js_mark(*state), 4);
}

static void callbacks_throw_or_end_the_script(void **state)
{
    weft_js *js = *state;
    uint32_t count;
    define(js, "apply", apply, &count);
    define(js, "raise", throw_argument, NULL);
    define(js, "fail", fail_with_status, NULL);
    ok(run(js,
           "function caught(f, x) { try { f(x) } catch (e) { return e } finally { n++ } } n = 0"));
    gives(js, "caught(x => apply(raise, x), caught) === caught", "true");
    gives(js, "[caught(raise, 0), caught(fail, 1), caught(fail, 9)]",
          "0,TypeError: refused,Error: refused");
    fails(run(js, "n = 0; caught(x => apply(fail, x), 8)"), WEFT_EXIT, "refused");
    gives(js, "n", "0");
}

/* Notes the message of what its function throws, and passes that on after releasing it. */
CALLBACK(relay)
{
    size_t mark = weft_js_mark(js);
    weft_error *error = weft_js_call(js, arguments[0], this_value, NULL, 0, NULL);
    weft_js_release(js, mark);
    weft_js_collect(js);
    *(char **)data = strdup(weft_error_message(error));
    return error;
}

static void an_exception_passes_a_callback_untouched(void **state)
{
    static const struct {
        const char *thrown, *message;
    } rows[] = {
        {"{ toString() { seen++ } }", "uncaught exception: an object"},
        {"Object.assign(new RangeError('far'), { toString() { seen++ } })", "RangeError: far"},
        {"'text'", "uncaught exception: text"}};
    char *message;
    define(*state, "relay", relay, (void *)&message);
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        ok(run(*state, "seen = 0"));
        char source[128];
        (void)snprintf(source, sizeof source, "thrown = %s", rows[i].thrown);
        ok(run(*state, source));
        gives(*state, "try { relay(() => { throw thrown }) } catch (e) { [e === thrown, seen] }",
              "true,0");
        assert_string_equal(message, rows[i].message);
        free(message);
    }
}

static void a_stack_that_a_message_quotes_gives_no_frames(void **state)
{
    weft_error *error =
        run(*state, "function inner() { return Error('cause') } throw Error(inner().stack)");
    assert_int_equal(weft_error_frame_count(error), 1);
    assert_string_equal(weft_error_frame_name(error, 0), "test.js:1:50");
    weft_error_free(error);
}

static void recursion_through_c_is_an_exception(void **state)
{
    uint32_t count;
    weft_js_set_collecting_always(*state, false);
    define(*state, "apply", apply, &count);
    gives(*state, "try { (function f() { apply(f) })() } catch (e) { e.name }", "RangeError");
}

static void values_live_while_they_are_held(void **state)
{
    weft_js *js = *state;
    const size_t large = 8 << 20;
    weft_js_value buffer = value_of(js, "new ArrayBuffer(8 << 20)");
    ok(weft_js_keep(js, buffer));
    ok(weft_js_keep(js, buffer));
    weft_js_release(js, 0);
    weft_js_drop(js, buffer);
    weft_js_collect(js);
    assert_true(weft_js_memory_used(js) > large);
    weft_js_drop(js, buffer);

    for (int i = 0; i < 20; i++) {
        size_t mark = weft_js_mark(js);
        value_of(js, "new ArrayBuffer(8 << 20)");
        weft_js_release(js, mark);
    }
    assert_true(weft_js_memory_used(js) < 5 * large);
}

static void memory_is_limited(void **state)
{
    weft_js_set_collecting_always(*state, false);
    weft_js_set_memory_limit(*state, 4 << 20);
    fails(run(*state, "(function () { for (var a;;) try { a = [a] } catch (e) {} })()"), WEFT_LIMIT,
          "out of memory: the script needs more than its limit of 4194304 bytes");
    weft_js_set_memory_limit(*state, 8 << 20);
    gives(*state, "[1, 2].map(x => x + 1)", "2,3");
}

static void what_met_the_limit_is_freed(void **state)
{
    weft_js_set_collecting_always(*state, false);
    weft_js_set_memory_limit(*state, 8 << 20);
    for (int round = 0; round < 3; round++) {
        fails(run(*state, "(function () { for (var a = [], i = 0;; i++) a.push([i, 'a' + i]) })()"),
              WEFT_LIMIT, "out of memory: the script needs more than its limit of 8388608 bytes");
        gives(*state, "'ab'.repeat(500000).toUpperCase().length", "1000000");
    }
}

static void *interrupt_soon(void *js)
{
    usleep(20000);
    weft_js_interrupt(js);
    return NULL;
}

static void another_thread_interrupts(void **state)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, *state), 0);
    fails(run(*state, "for (;;) try { for (;;); } finally { continue }"), WEFT_INTERRUPTED,
          "interrupted");
    pthread_join(thread, NULL);
    fails(run(*state, "1"), WEFT_INTERRUPTED, "interrupted");
    weft_js_resume(*state);
    gives(*state, "1", "1");
}

static void *recurse(void *js)
{
    return run(js, "try { (function f() { [0].map(f) })() } catch (e) { caught = e.name }");
}

static void a_thread_with_a_small_stack_takes_over(void **state)
{
    weft_js_set_collecting_always(*state, false);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, recurse, *state), 0);
    void *error;
    pthread_join(thread, &error);
    pthread_attr_destroy(&attributes);
    ok(error);
    gives(*state, "caught", "RangeError");
}

static struct {
    weft_js *js;
    const char *source;
    weft_error *error;
    uint8_t stack[256 << 10];
} coroutine;

static void run_coroutine(void)
{
    coroutine.error = run(coroutine.js, coroutine.source);
}

static weft_error *run_on_coroutine(weft_js *js, const char *source)
{
    coroutine.js = js;
    coroutine.source = source;
    run_on_stack(run_coroutine, coroutine.stack, sizeof coroutine.stack);
    return coroutine.error;
}

static void a_coroutine_runs_scripts_once_its_stack_is_known(void **state)
{
    static const char refusal[] = "this stack needs weft_js_set_stack";
    weft_js_set_collecting_always(*state, false);
    fails(run_on_coroutine(*state, "1"), WEFT_INVALID, refusal);

    weft_js_set_stack(*state, coroutine.stack, sizeof coroutine.stack);
    ok(run_on_coroutine(*state, "found = Array(1e5).fill('warp weft').filter(RegExp.prototype.test,"
                                "                                        /\\w+ \\w+t/).length;"
                                "for (var i = 0, sum = 0; i < 1e6; i++) sum += [i].length;"
                                "try { (function f() { [0].map(f) })() }"
                                "catch (e) { caught = e.name }"));
    fails(run(*state, "1"), WEFT_INVALID, refusal);

    weft_js_set_stack(*state, NULL, 0);
    gives(*state, "[found, sum, caught]", "100000,1000000,RangeError");
}

CALLBACK(quit)
{
    weft_js_free(js);
    return NULL;
}

static void a_callback_may_free_its_context(void **state)
{
    (void)state;
    const char *scripts[] = {"quit(); 'text'",
                             "for (;;) try { [1].map(quit) } finally { continue }",
                             "for (let i = 0; ; i++) if (i > 1e5) quit()"};
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        weft_js *js;
        ok(weft_js_new(engine, &js));
        define(js, "quit", quit, NULL);
        fails(run(js, scripts[i]), WEFT_INTERRUPTED, "a callback has freed the script's context");
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(scripts_share_their_globals),
        TEST(values_have_types),
        TEST(values_go_in),
        TEST(values_come_out),
        TEST(c_calls_functions),
        TEST(exceptions_have_places_frames_and_values),
        TEST(checking_runs_nothing),
        TEST(scripts_call_c),
        TEST(callbacks_throw_or_end_the_script),
        TEST(an_exception_passes_a_callback_untouched),
        TEST(a_stack_that_a_message_quotes_gives_no_frames),
        TEST(recursion_through_c_is_an_exception),
        TEST(values_live_while_they_are_held),
        TEST(a_callback_may_free_its_context),
        TEST(memory_is_limited),
        TEST(what_met_the_limit_is_freed),
        TEST(another_thread_interrupts),
        TEST(a_thread_with_a_small_stack_takes_over),
        TEST(a_coroutine_runs_scripts_once_its_stack_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
