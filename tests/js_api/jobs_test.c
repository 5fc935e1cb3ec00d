/* Jobs, promises, modules, realms and host objects in weft/js.h. Every allocation collects. */
#include "js_api/support.h"

static int set_up(void **state)
{
    weft_js *js;
    ok(weft_js_new(NULL, &js));
    weft_js_stress_collector(js, WEFT_COLLECT_MINOR);
    *state = js;
    return 0;
}

static int tear_down(void **state)
{
    weft_js_free(*state);
    return 0;
}

static void jobs_wait_for_the_host(void **state)
{
    weft_js *js = *state;
    ok(run(js, "var log = []; Promise.resolve(1).then(x => log.push(x))"));
    ok(weft_js_enqueue(js, value_of(js, "() => { throw 2 }")));
    ok(weft_js_enqueue(js, value_of(js, "() => log.push(3)")));
    gives(js, "log", "");
    fails(weft_js_run_jobs(js), WEFT_EXCEPTION, "uncaught exception: 2");
    assert_true(weft_js_has_jobs(js));
    ok(weft_js_run_jobs(js));
    assert_false(weft_js_has_jobs(js));
    gives(js, "log", "1,3");
}

static void each_unhandled_rejection_is_reported_once(void **state)
{
    weft_js *js = *state;
    ok(run(js, "Promise.reject(1); Promise.reject(2).catch(() => {}); Promise.reject(3)"));
    fails(weft_js_run_jobs(js), WEFT_EXCEPTION, "uncaught exception: 1");
    fails(weft_js_run_jobs(js), WEFT_EXCEPTION, "uncaught exception: 3");
    ok(weft_js_run_jobs(js));
}

CALLBACK(ask)
{
    ok(weft_js_promise(js, result));
    *(weft_js_value *)data = *result;
    return weft_js_keep(js, *result);
}

static void the_host_settles_promises(void **state)
{
    weft_js *js = *state;
    weft_js_value asked;
    weft_js_value result;
    define(js, "ask", ask, &asked);
    weft_js_value whole = value_of(
        js,
        "(async () => { let a = await ask(); try { await ask() } catch (b) { return a + b } })()");
    ok(weft_js_resolve(js, asked, weft_js_number(40)));
    ok(weft_js_reject(js, asked, weft_js_number(0)));
    ok(weft_js_run_jobs(js));
    assert_true(weft_js_is_pending(whole));
    fails(weft_js_outcome(js, whole, NULL), WEFT_EXCEPTION,
          "TypeError: the promise is still pending");
    fails(weft_js_resolve(js, whole, whole), WEFT_EXCEPTION,
          "TypeError: only a promise of weft_js_promise can be settled from C");
    ok(weft_js_reject(js, asked, weft_js_number(2)));
    ok(weft_js_run_jobs(js));
    ok(weft_js_outcome(js, whole, &result));
    assert_string_equal(text_of(js, result), "42");
    fails(weft_js_outcome(js, asked, NULL), WEFT_EXCEPTION, "uncaught exception: 2");
}

static weft_error *load(weft_js *js, void *loads, const char *name, bool is_json,
                        weft_js_value *source)
{
    ++*(uint32_t *)loads;
    if (strcmp(name, "host") == 0) {
        *source = value_of(js, "({ base: 40 })");
        return NULL;
    }
    if (strcmp(name, "sum") != 0 && strcmp(name, "bad") != 0)
        return weft_error_new(WEFT_EXCEPTION, "no module %s", name);
    const char *text =
        name[0] == 'b' ? "\nnull.x" : "import { base } from 'host'; export default await base + 1";
    text = is_json ? "1" : text;
    return weft_js_string(js, text, strlen(text), source);
}

static weft_error *run_module(weft_js *js, const char *source, weft_js_value *promise)
{
    return weft_js_evaluate_module(js, "main", source, strlen(source), promise);
}

static void modules_come_from_the_loader(void **state)
{
    weft_js *js = *state;
    uint32_t loads = 0;
    weft_js_value promise;
    weft_js_value exports;
    fails(run_module(js, "import 'sum'", NULL), WEFT_EXCEPTION,
          "TypeError: cannot import \"sum\": the host loads no modules");
    ok(weft_js_set_loader(js, &(weft_js_loader){.load = load}, &loads));
    ok(run_module(
        js,
        "import a from 'sum'; import b from 'sum' with { type: 'json' }; export const x = a + b",
        &promise));
    assert_true(weft_js_is_pending(promise));
    ok(weft_js_import(js, "main", &promise));
    ok(weft_js_run_jobs(js));
    ok(weft_js_outcome(js, promise, &exports));
    ok(weft_js_get(js, exports, "x", &exports));
    assert_string_equal(text_of(js, exports), "42");
    assert_int_equal(loads, 3);

    fails(run_module(js, "import 'other'", NULL), WEFT_EXCEPTION, "Error: no module other");
    assert_string_equal(weft_js_failed_script(js), "main");
    fails(run_module(js, "import 'bad'", NULL), WEFT_EXCEPTION,
          "TypeError: cannot read the property 'x' of null");
    assert_string_equal(weft_js_failed_script(js), "bad");
    ok(weft_js_run_jobs(js));
}

static void count_finalized(void *count)
{
    ++*(uint32_t *)count;
}

static void host_objects_carry_data_and_are_finalized(void **state)
{
    static const weft_js_class counted = {count_finalized};
    static const weft_js_class other = {NULL};
    enum { COUNT = 100 };
    weft_js *js = *state;
    uint32_t finalized = 0;
    weft_js_value held;
    ok(weft_js_host_object(js, &counted, &finalized, value_of(js, "({ kind: 'file' })"), &held));
    ok(weft_js_set(js, weft_js_global(js), "held", held));
    gives(js, "[held.kind, Reflect.ownKeys(held).length]", "file,0");
    assert_ptr_equal(weft_js_host_data(held, &counted), &finalized);
    assert_null(weft_js_host_data(held, &other));
    assert_null(weft_js_host_data(value_of(js, "Object.create(held)"), &counted));
    assert_null(weft_js_host_data(weft_js_number(1), &counted));

    size_t mark = weft_js_mark(js);
    for (uint32_t i = 0; i < COUNT; i++)
        ok(weft_js_host_object(js, &counted, &finalized, weft_js_undefined(), NULL));
    weft_js_release(js, mark);
    weft_js_collect(js);
    assert_in_range(finalized, COUNT / 2, COUNT);
    weft_js_free(js);
    *state = NULL;
    assert_int_equal(finalized, COUNT + 1);
}

static void realms_have_their_own_globals_and_library(void **state)
{
    static const char source[] = "var where = 'other'; Array.prototype.tag = 1; () => [where]";
    weft_js *js = *state;
    weft_js_value global;
    weft_js_value function;
    ok(weft_js_realm(js, &global));
    ok(weft_js_evaluate_in(js, global, "other.js", source, sizeof source - 1, &function));
    ok(weft_js_set(js, weft_js_global(js), "foreign", function));
    gives(js, "var where = 'first'; [foreign(), foreign().tag, [].tag, foreign() instanceof Array]",
          "other,1,,false");
    fails(weft_js_evaluate_in(js, function, "other.js", "", 0, NULL), WEFT_EXCEPTION,
          "TypeError: a function is not the global object of a realm");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(jobs_wait_for_the_host),
        TEST(each_unhandled_rejection_is_reported_once),
        TEST(the_host_settles_promises),
        TEST(modules_come_from_the_loader),
        TEST(realms_have_their_own_globals_and_library),
        TEST(host_objects_carry_data_and_are_finalized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
