"""Jobs, timers and rejections in the command."""
import re
import subprocess

from support import MODES, WEFT, CommandTest


class EventTest(CommandTest):
    def run_script(self, source, *options, status=0):
        return self.weft("run", *options, self.write("s.js", source), status=status)

    def test_the_order_of_jobs_and_timers(self):
        result = self.run_script("""
            let turns = 0;
            const repeating = setInterval(() => { if (++turns == 3) clearInterval(repeating), print("third") }, 20);
            setTimeout(print, 10, "late", 2);
            setTimeout(() => { print("first"); queueMicrotask(() => print("between")) });
            setTimeout(() => print("second"), -5);
            clearTimeout(setTimeout(print, 1e9, "cleared")); clearTimeout(); clearTimeout(1e300);
            Promise.resolve().then(() => print("job"));
            print("script")""")
        self.assertEqual(result.out.splitlines(), ["script", "job", "first", "between", "second", "late 2", "third"])

    def test_immediates_follow_due_timers_and_precede_new_ones(self):
        result = self.run_script("""
            setTimeout(() => {
                let waits = true;
                setTimeout(() => { print("new"); waits = false });
                setImmediate(() => { print("first"); queueMicrotask(() => print("job")) });
                setImmediate(print, "second", 2);
                clearImmediate(setImmediate(print, "cleared"));
                (function spin() { if (waits) setImmediate(spin) })();
            });
            setTimeout(print, 1, "due")""")
        self.assertEqual(result.out.splitlines(), ["due", "first", "job", "second 2", "new"])

    def test_cleared_timers_take_no_memory(self):
        self.run_script("for (let i = 0; i < 1e5; i++) clearTimeout(setTimeout(print, 1e9, Array(20)))", "--max-memory", "4M")

    def test_an_unhandled_rejection_has_its_place_and_stack(self):
        for mode in MODES:
            result = self.run_script("async function f() {\n await 0;\n throw new RangeError('no') }\n(async () => await f())().then(print)",
                                     *mode, status=1)
            self.assertEqual(result.err, "s.js:3:2: error: RangeError: no\n  #0 f s.js:3:8\n")
        self.assertIn("s.js:1:9: error: uncaught exception: 5", self.run_script("Promise.reject(5)", status=1).err)

    def test_a_rejection_may_be_handled_until_the_jobs_have_run(self):
        self.run_script("const p = Promise.reject(5); queueMicrotask(() => p.catch(() => {}))")
        self.run_script("const p = Promise.reject(5); setTimeout(() => p.catch(() => {}))", status=1)
        self.run_script("Promise.reject(5)", "--test262")

    def test_an_exception_in_a_job_or_timer_ends_the_command(self):
        for start in "setTimeout", "queueMicrotask":
            result = self.run_script(f"{start}(() => null.x); {start}(() => print('after'))", status=1)
            self.assertEqual(result.out, "")
            self.assertIn("TypeError", self.run_script(f"{start}('code')", status=1).err)

    def test_the_timeout_ends_jobs_and_waits(self):
        for source in ["(function f() { Promise.resolve().then(f) })()", "(async () => { for (;;) try { await 0 } catch {} })()",
                       "setTimeout(print, 1e9)", "setInterval(() => {})", "for (const x of function* () { for (;;) yield }());"]:
            with self.subTest(source=source):
                self.assertIn("interrupted after", self.run_script(source, "--timeout", "0.2", status=124).err)

    def test_the_memory_limit_counts_jobs_and_timers(self):
        for source in "for (;;) queueMicrotask(print)", "for (;;) setTimeout(print)", "for (;;) Promise.reject(1)":
            self.assertIn("out of memory", self.run_script(source, "--max-memory", "4M", status=1).err)

    def test_finished_work_is_freed(self):
        for source in [
            "(async () => { for (let i = 0; i < 1e5; i++) try { await Promise.reject(Array(20)) } catch {} })()",
            "(async () => { let q = {}; await 0; for (let i = 0; i < 5e5; i++) q = q.next = {} })()",
            "function* g(q) { for (;;) yield q = q.next = {} } const it = g({}); for (let i = 0; i < 5e5; i++) it.next()",
        ]:
            for tier in "quick", "auto":
                with self.subTest(source=source, tier=tier):
                    self.run_script(source, "--tier", tier, "--max-memory", "8M")

    def test_deep_async_recursion_is_an_error_that_can_be_caught(self):
        result = self.run_script("""async function f() { await f() } f().catch(e => print(e.name));
                                    async function* g() { yield* g() } g().next().catch(e => print(e.name))""", "--test262")
        self.assertEqual(result.out, "RangeError\n" * 2)

    def test_output_is_flushed_before_a_wait(self):
        with subprocess.Popen([WEFT, "run", self.write("s.js", "print('ready'); setTimeout(print, 1e9)")],
                              stdout=subprocess.PIPE, cwd=self.folder) as process:
            line = process.stdout.readline()
            process.kill()
        self.assertEqual(line, b"ready\n")

    def test_hot_coroutines_are_compiled_and_stay_so(self):
        for source in ["function* f() { for (let i = 0; ; i++) yield i } for (var g = f(), i = 0; i < 5e4; i++) g.next()",
                       "async function f(x) { return await x + 1 } (async () => { for (let i = 0; i < 5e4; i++) await f(i) })()"]:
            result = self.run_script(source, "--stats", "--threads", "1")
            self.assertGreaterEqual(int(re.search(r"compile\.functions: (\d+)", result.err)[1]), 2)
            self.assertLess(int(re.search(r"deopt\.count: (\d+)", result.err)[1]), 20)
