"""What a script sees of the command, and what the user sees of a script that fails."""
import os
import re

from support import IS_EMULATED, CommandTest, needs_plain_build

MODES = [["--tier", "quick"], ["--tier", "optimized"], ["--stress"]]

SYNTAX_ERRORS = {
    "var a = 1;\nvar = 2": "2:5", "print('ran');\nfunction never() {\n  return 1 +;\n}": "3:13",
    "'open\n": "1:1", "a\r\nb\r\n  /* open": "3:3", "x = `${1}\n": "1:9", "\n x = /(/": "2:6",
    "let a; let a": "1:12", "'use strict'; with (a) {}": "1:15", "'é😀' @": "1:7", "if (a) {": "1:9",
}
RUNAWAYS = [
    "for (;;);", "do try { for (;;); } catch (e) {} finally { continue } while (1)",
    "(function f() { try { f() } finally { f() } })()", "(function f(n) { return n && f(n - 1) + f(n - 1) })(99)",
    "for (var x of { [Symbol.iterator]: () => ({ next: Object, return: print }) });",
    "throw { toString() { for (;;); } }", "for (var i = 0; ; i++) /(a+)+b/.test('a'.repeat(i >> 8))",
]
MANY = 100000
LONG_SOURCES = {
    "var a = 1; print(" + "+".join(["a"] * MANY) + ")": MANY,
    "var a = 7; print(" + "&&".join(["a"] * MANY) + ")": 7,
    "var a = 0; if (" + "||".join(["a"] * MANY) + "); else print(8)": 8,
    "var a = -1;" + "".join(f"if (a == {i}); else " for i in range(MANY // 5)) + "print(9)": 9,
    "print([" + "1," * MANY + "].length)": MANY,
    "print(" + "(" * 2000 + "3" + ")" * 2000 + ")": 3,
    "print((function f(n) { return n && 1 + f(n - 1) })(10000))": 10000,
}


class ScriptCommandTest(CommandTest):
    def run_script(self, source, *options, status=0):
        return self.weft("run", *options, self.write("s.js", source), status=status)

    def test_printing(self):
        result = self.run_script("print(1, 'é', [2, 3], Symbol('s')); console.log(); console.error('a', null)")
        self.assertEqual((result.out, result.err), ("1 é 2,3 Symbol(s)\n\n", "a null\n"))

    def test_the_console_groups_counts_and_inspects(self):
        result = self.run_script(r"""const { count, group, groupEnd } = console;
            count(); count("default"); count("%s"); console.countReset(); count(); console.countReset(5);
            group("%d", 1); console.log("a\nb"); console.groupCollapsed(); console.error("e"); print("p");
            groupEnd(); groupEnd(); groupEnd(); console.dir("s", 1);
            const deep = [[[[[1]]]]]; console.dir(deep); console.dir(deep, { depth: 0 }); console.dir([[[[1]]]], { depth: null });
            console.assert(1, "no"); console.assert(); console.assert(0, "%s!", "why", {})""", "--stress-gc")
        self.assertEqual(result.out.splitlines(), ["default: 1", "default: 2", "%s: 1", "default: 1", "1", "  a", "  b", "p", "'s'",
                                                   "[ [ [ [Array] ] ] ]", "[ [Array] ]", "[", "  [ [ [ 1 ] ] ]", "]"])
        self.assertEqual(result.err.splitlines(), ["Warning: Count for '5' does not exist", "    e", "Assertion failed",
                                                   "Assertion failed: why! {}"])

    def test_the_console_times_and_traces(self):
        result = self.run_script("""console.time(); console.time(); console.timeLog(undefined, "%s", [1]); console.timeEnd();
            console.timeEnd(); Error = null; (function f() { console.trace("at %d", 1) })()""", "--stress-gc")
        self.assertRegex(result.out, r"^default: [\d.]+m?s %s \[ 1 \]\ndefault: [\d.]+m?s\n$")
        self.assertRegex(result.err, r"^Warning: Label 'default' already exists .*\nWarning: No such label 'default' .*\n"
                                     r"Trace: at 1\n    at f s.js:2:")

    def test_inspecting_without_a_limit_cannot_overflow_the_stack(self):
        result = self.run_script("""for (var list, i = 0; i < 2e5; i++) list = [list];
            try { console.dir(list, { depth: Infinity }) } catch (e) { print(e.name) }""")
        self.assertEqual(result.out, "RangeError\n")

    def test_arguments_and_clock(self):
        self.write("s.js", "var t = performance.now(); print(scriptArgs.join('|'), t >= 0 && performance.now() >= t)")
        self.assertEqual(self.weft("run", "s.js", "--stats", "a b").out, "s.js|--stats|a b true\n")

    def test_standard_input(self):
        self.assertEqual(self.weft("run", "--kind", "js", "-", stdin="print(6 * 7)").out, "42\n")

    def test_files_as_people_save_them(self):
        source = "\ufeff#!/usr/bin/env weft\r\nprint(`a\r\nb`.length)\r\n  null.x\r\n"
        result = self.weft("run", self.write("S.JS", source), status=1)
        self.assertEqual(result.out, "3\n")
        self.assertIn("S.JS:4:8: error: TypeError", result.err)

    def test_a_closed_output_ends_the_script(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.weft("run", self.write("s.js", "for (;;) try { print(1) } catch (e) {}"), stdout=writer, status=2)
        os.close(writer)

    def test_syntax_errors_have_places(self):
        for source, place in SYNTAX_ERRORS.items():
            for command in ["run", "check"]:
                with self.subTest(source=source, command=command):
                    result = self.refuses(command, self.write("s.js", source), status=1,
                                          saying=f"s.js:{place}: error: SyntaxError: ")
                    self.assertEqual(result.out, "")

    def test_checking_runs_nothing(self):
        result = self.weft("check", self.write("s.js", "print(1); throw 2"))
        self.assertEqual(result.out + result.err, "")

    def test_compiling_only_checks(self):
        result = self.weft("compile", "--stats", self.write("s.js", "print(1); throw 2"))
        self.assertEqual(result.out, "")
        self.assertIn("compile.functions: 0\n", result.err)
        self.refuses("compile", self.write("s.js", "var = 2"), status=1, saying="SyntaxError")

    def test_dis_points_to_explain(self):
        for options in [], ["--function", "f"]:
            self.refuses("dis", *options, self.write("s.js", "function f() {}"), status=2, saying="weft explain")

    def test_misplaced_syntax_is_explained(self):
        for source, saying in [("await f()", "async function"), ("for await (a of b);", "async function"),
                               ("import a from 'a'", "top of a module"), ("export {}", "top of a module"),
                               ("import.meta", "in a module"), ("a ?? b || c", "parentheses"),
                               ("-a ** 2", "parentheses"), ("class A { f() { this.#x } }", "'#x'"),
                               ("class A { x = arguments }", "'arguments'"), ("new a?.b()", "'new'")]:
            with self.subTest(source=source):
                self.assertIn(saying, self.run_script(source, status=1).err.partition("SyntaxError")[2])

    def test_uncaught_exceptions_have_places(self):
        for source, start in {
            "function f() {\n  throw new TypeError('no')\n}\ntry { f() } finally { 1 }": "2:3: error: TypeError: no",
            "\n throw 5": "2:2: error: uncaught exception: 5",
            "\n\n  missing()": "3:3: error: ReferenceError: missing is not defined",
            "\n eval('\\n\\n\\nnull.x')": "2:2: error: TypeError",
            "\n eval('\\n\\n\\n)')": "2:2: error: SyntaxError",
            "\nJSON.parse('{')": "2:6: error: SyntaxError",
            "(" * 1000000: "1:",
        }.items():
            for mode in MODES:
                with self.subTest(source=source[:60], mode=mode):
                    self.assertRegex(self.run_script(source, *mode, status=1).err, "^s.js:" + re.escape(start))

    def test_a_backtrace_names_each_frame(self):
        source = ("function inner(o) { return o.x.y }\nfunction outer(o) { return inner(o) + 1 }\n"
                  "for (var i = 0; ; i++) outer(i < 50000 ? { x: 1 } : {})")
        for mode in MODES:
            self.assertEqual(self.run_script(source, *mode, status=1).err.splitlines()[1:],
                             ["  #0 inner s.js:1:32", "  #1 outer s.js:2:28", "  #2 s.js:3:24"])

    @needs_plain_build
    def test_nothing_defeats_the_timeout(self):
        for source in RUNAWAYS:
            for mode in MODES:
                with self.subTest(source=source, mode=mode):
                    result = self.run_script("print('before');" + source, "--timeout", 1 if IS_EMULATED else 0.1, *mode,
                                             status=124)
                    self.assertEqual(result.out, "before\n")
                    self.assertIn("interrupted after", result.err)

    def test_deep_recursion_can_be_caught(self):
        source = "function f(n) { return f(n + 1) + 1 } for (var i = 0; i < 3; i++) try { f(0) } catch (e) { print(e.name) }"
        for mode in MODES:
            self.assertEqual(self.run_script(source, *mode).out, "RangeError\n" * 3)

    def test_garbage_does_not_count_against_the_memory_limit(self):
        source = "for (var i = 0; i < 300; i++) var a = [new Uint8Array(1e6), 'ab'.repeat(1e5).toUpperCase()]; print(i)"
        self.assertEqual(self.run_script(source, "--max-memory", "8M").out, "300\n")

    def test_a_weak_map_keeps_nothing_alive(self):
        source = ("var m = new WeakMap; for (var i = 0; i < 30000; i++) { var k = {}; m.set(k, [k, Array(500)]) }"
                  "print(m.get(k)[0] === k)")
        self.assertEqual(self.run_script(source, "--max-memory", "8M").out, "true\n")

    def test_long_sources(self):
        for source, expected in LONG_SOURCES.items():
            with self.subTest(source=source[:40]):
                self.assertEqual(self.run_script(source).out, f"{expected}\n")
