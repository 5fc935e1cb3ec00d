"""WebAssembly's text format in the command: .wat files, asm, dis --text and wast."""
from support import ROOT, CommandTest

ADD = """;; Adds.
(module
  (func $add (export "add") (param $a i32) (param $b i32) (result i32)
    (i32.add (local.get $a) (local.get $b)))  ;; é
  (func $fall (export "fall")
    nop
    unreachable))
"""


class Files(CommandTest):
    def test_text_runs_however_it_is_saved_or_named(self):
        for name, text in {"a.wat": ADD, "B.WAT": ADD.replace("\n", "\r\n"), "c.wat": ADD.replace("\n", "\r"),
                           "d.wat": "\ufeff" + ADD, "e.wasm": ADD, "f": "\ufeff" + ADD}.items():
            with self.subTest(name):
                self.assertEqual(self.weft("run", "--invoke", "add", self.write(name, text), 2, 3).out, "5\n")
                self.refuses("run", "--invoke", "fall", name, status=134, saying="#0 fall at line 7\n")
        self.assertEqual(self.weft("run", "--invoke", "add", "-", 2, 3, stdin=ADD).out, "5\n")

    def test_every_command_takes_text(self):
        name = self.write("a.wat", ADD)
        self.weft("check", name)
        self.weft("compile", name)
        self.assertIn("ret", self.weft("dis", name).out)
        caller = self.write("b.wat", '(func $f)\n(func (export "_start")\n  (call $f))')
        self.weft("explain", "-o", "page.html", "--tier=optimized", caller)
        self.assertIn("<code>(call $f))</code>", (self.folder / "page.html").read_text())

    def test_errors_have_a_line_and_a_column(self):
        for text, message in {
            "(module\n  (func i32.ad))": "2:9: error: unknown operator i32.ad",
            "(module (; é ;) (func (call $g)))": "1:29: error: unknown function $g",
            "(module\r\n(func\r\n  (i32.const 0x1_0000_0000)))": "3:14: error: constant out of range",
            "(module\n  (func (result i32)\n    (i32.eqz (f32.const 0))))": "3:5: error: in function 0: type mismatch",
            "(module\n  (memory 2 1))": "2:3: error: size minimum must not be greater than maximum",
            "(module\n  (func block\n))": "2:9: error: this 'block' has no 'end'",
            "(module\n  (func)": "1:1: error: '(module' is never closed",
            '(module (data "a\n"))': "1:15: error: unclosed string",
            "(module) (module)": "1:10: error: unexpected token '(module'",
            "(component)": "1:1: error: this needs the components",
            b"(module ;; \xff\n)": "1:12: error: malformed UTF-8",
        }.items():
            with self.subTest(text):
                self.refuses("check", self.write("a.wat", text), status=1, saying="a.wat:" + message)

    def test_a_script_is_told_of_wast(self):
        self.refuses("run", self.write("a.wast", ADD), status=1, saying="weft wast")
        self.weft("asm", "a.wast", "-o", "a.wasm")
        self.refuses("asm", "a.wasm", "-o", "b.wasm", status=2, saying="binary module already")

    def test_nesting_needs_no_stack(self):
        depth = 100_000
        for body in ("(block $l " * depth + "(br $l)" + ")" * depth,
                     "(drop " + "(i32.eqz " * depth + "(i32.const 0)" + ")" * (depth + 1),
                     "(@a " + "(" * depth + ")" * (depth + 1), "(;" * depth + ";)" * depth):
            module = self.wat(f"(func {body})")
            self.weft("check", module)
            self.assertLess(len(self.weft("dis", "--text", module).out), 200 * depth)


class Conversion(CommandTest):
    def printed(self, text):
        return self.weft("dis", "--text", self.wat(text)).out

    def test_the_binary_is_the_shortest(self):
        self.wat('(func (export "f") (result i32) (local i64 i64) i32.const -1)')
        self.assertEqual((self.folder / "module.wasm").read_bytes().hex(" "),
                         "00 61 73 6d 01 00 00 00 01 05 01 60 00 01 7f 03 02 01 00 07 05 01 01 66 00 00 "
                         "0a 08 01 06 01 02 7e 41 7f 0b")

    def test_the_sample_is_printed_as_it_is_written(self):
        sample = (ROOT / "tests/wasm/printed.wat").read_text()
        self.assertEqual(self.printed(sample), sample)

    def test_a_type_may_be_used_before_a_signature_adds_it(self):
        text = self.printed("(func (type 0) (local $x i32) local.get $x local.get 1) (func (param i64))")
        self.assertEqual(text.count("local.get $x"), 2)

    def test_a_failure_spares_the_files(self):
        self.write("out", "old")
        self.refuses("asm", self.write("a.wat", "(func"), "-o", "out", status=1, saying="a.wat:1:1: error")
        self.refuses("dis", "--text", self.write("a.wasm", b"\0asm\1\0\0\0\1\2\1\x61"), "-o", "out", status=1,
                     saying="a.wasm:0xb: error")
        self.assertEqual((self.folder / "out").read_text(), "old")
        self.refuses("asm", self.write("a.wat", ADD), "-o", "a.wat", status=2, saying="destroy the input")


class Scripts(CommandTest):
    MODULE = """(module (global (export "g") f32 (f32.const nan:0x200000))
      (func (export "id") (param i32) (result i32) local.get 0) (func (export "trap") unreachable)
      (func (export "ref") (param externref) (result externref) local.get 0))\n"""

    def test_each_false_assertion_fails_once_and_the_rest_go_on(self):
        wrong = ['(assert_return (invoke "id" (i32.const 1)) (i32.const 2))',
                 '(assert_return (invoke "id" (i32.const 1)) (i64.const 1))',
                 '(assert_return (invoke "id" (i32.const 1)))',
                 '(assert_return (invoke "id" (i32.const 1)) (i32.const 1) (i32.const 1))',
                 '(assert_return (invoke "id" (i32.const 1)) (either (i32.const 0) (i32.const 2)))',
                 '(assert_return (get "g") (f32.const nan:arithmetic))',
                 '(assert_return (get "g") (f32.const nan:canonical))',
                 '(assert_return (invoke "ref" (ref.extern 1)) (ref.extern 2))',
                 '(assert_return (invoke "ref" (ref.extern 0)) (ref.null))',
                 '(assert_return (invoke "ref" (ref.null extern)) (ref.null func))',
                 '(assert_return (invoke "missing"))', '(invoke $missing "id")', '(invoke "id" (i32.const x))',
                 '(assert_trap (invoke "id" (i32.const 1)) "unreachable")',
                 '(assert_trap (invoke "trap") "integer overflow")', '(assert_exception (invoke "trap"))',
                 '(assert_exhaustion (invoke "trap") "call stack exhausted")',
                 '(assert_invalid (module) "type mismatch")', '(assert_invalid (module quote "(") "type mismatch")',
                 '(assert_malformed (module quote "(func)") "unexpected token")',
                 '(assert_unlinkable (module) "unknown import")',
                 '(assert_unlinkable (module (func i32.add)) "type mismatch")',
                 '(thread (module (func (export "f"))) (invoke "f") (wait $missing))', '(assert_nothing)']
        right = '(assert_return (invoke "id" (i32.const 1)) (either (i32.const 0) (i32.const 1)))'
        result = self.weft("wast", self.write("a.wast", self.MODULE + "\n".join([*wrong, right])), status=1)
        self.assertEqual(result.out, f"2 passed, {len(wrong)} failed\n")
        self.assertEqual({int(line.split(":")[1]) for line in result.err.splitlines()}, set(range(4, 4 + len(wrong))))
        self.assertIn("a.wast:4:1: error: wrong results: got (i32.const 1)\n", result.err)

    def test_a_module_that_fails_hides_the_one_before(self):
        script = self.write("a.wast", self.MODULE + '(module (func i32.add)) (invoke "id" (i32.const 1))')
        self.assertEqual(self.weft("wast", script, status=1).out, "1 passed, 2 failed\n")

    def test_files_are_counted_together(self):
        good, cut = self.write("a.wast", "\ufeff(func)\r\n(memory 1)"), self.write("b.wast", "(module) (module")
        self.assertEqual(self.weft("wast", "--stress", good, cut, good, status=1).out, "3 passed, 1 failed\n")
        self.assertEqual(self.weft("wast", good, "missing.wast", status=2).out, "1 passed, 1 failed\n")

    def test_a_timeout_ends_the_script(self):
        script = self.write("a.wast", '(module (func (export "f") (loop (br 0)))) (invoke "f") (module)')
        self.assertEqual(self.weft("wast", "--timeout", 0.2, script, status=124).out, "1 passed, 1 failed\n")
