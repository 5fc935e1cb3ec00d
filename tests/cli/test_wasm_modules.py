"""Modules that are hard, odd, damaged or too large, through the command."""
import csv
import random
import resource
import subprocess
import sys

from support import MODES, ROOT, CommandTest

HEADER = b"\0asm\1\0\0\0"


def leb(value, pad=0):
    if value < 128 and not pad:
        return bytes([value])
    return bytes([value & 127 | 128]) + leb(value >> 7, max(pad - 1, 0))


def sized(content, pad=0):
    return leb(len(content), pad) + content


def section(number, content, pad=0):
    return bytes([number]) + sized(content, pad)


def module(code, locals_=b"\0", more=None, pad=0, between=b""):
    """Has one function, `f`, that gives an i32."""
    sections = {1: b"\1\x60\0\1\x7f", 3: b"\1" + leb(0, pad), 7: b"\1\1f\0" + leb(0, pad),
                10: b"\1" + sized(locals_ + code + b"\x0b", pad), **(more or {})}
    parts = [section(number, sections[number], pad) for number in sorted(sections)]
    return HEADER + between + between.join(parts) + between


ANSWER = b"\x41\x2a"


class Cases(CommandTest):
    def build(self, name):
        if name.endswith(".wat"):
            return self.wat((ROOT / "tests/wasm" / name).read_text())
        subprocess.run([sys.executable, ROOT / "bench/wasm-shapes.py", *name.split(":"), "-o", "shape.wasm"],
                       cwd=self.folder, check=True)
        return "shape.wasm"

    def test_each_row_in_each_tier(self):
        with open(ROOT / "tests/wasm/expected.tsv") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        for row in rows:
            name = self.build(row["input"])
            for mode in MODES:
                with self.subTest(mode=mode, **row):
                    command = ["run", *mode, "--invoke", row["export"], name, *row["args"].split()]
                    if row["expected"].startswith("trap: "):
                        self.refuses(*command, status=134, saying=row["expected"].removeprefix("trap: "))
                    else:
                        self.assertEqual(self.weft(*command).out.split(), row["expected"].split())


class ModuleTest(CommandTest):
    def answers(self, content):
        for mode in MODES:
            self.assertEqual(self.weft("run", *mode, "--invoke", "f", self.write("m.wasm", content)).out, "42\n")

    def is_refused(self, content, saying):
        result = self.refuses("check", self.write("m.wasm", content), status=1, saying=saying)
        self.assertRegex(result.err, r"^m\.wasm:0x[0-9a-f]+: error: ")
        return result


class Ordinary(ModuleTest):
    def test_padded_numbers(self):
        self.answers(module(b"\x41\xaa\x80\x80\x80\0\x21\x80\x80\0\x20\x80\x80\x80\x80\0", b"\x81\0\x81\0\x7f", pad=4))

    def test_padded_prefixed_opcode_in_dead_code(self):
        self.answers(module(ANSWER + b"\x0f\xfc\x80\x80\0\x1c\x81\0\x7f"))

    def test_custom_sections_anywhere(self):
        self.answers(module(ANSWER, between=section(0, sized(b"notes") + b"\xff\0\xff")))

    def test_broken_name_sections(self):
        for names in (b"\1", b"\1\x7f\1", section(1, b"\1\x09\1a"), section(1, b"\1\0\2\xff\xff"), section(1, b"\x7f")):
            self.answers(module(ANSWER) + section(0, sized(b"name") + names))

    def test_names_cannot_write_to_the_terminal(self):
        names = section(0, sized(b"name") + section(1, b"\1\0" + sized(b"a\x1b[2J\n")))
        self.refuses("run", "--invoke", "f", self.write("m.wasm", module(b"\0") + names), status=134,
                     saying="a\\1b[2J\\0a")


class Damaged(ModuleTest):
    SOURCE = """(module (memory 1) (table 2 funcref) (global (mut i64) (i64.const 7)) (elem (i32.const 0) $a)
      (data (i32.const 3) "text")
      (func $a (export "a") (param i32) (result i32) (local f64 v128)
        (block (loop (br_table 0 1 1 (i32.load8_u offset=3 (local.get 0)))))
        (global.set 0 (i64.trunc_f64_s (f64x2.extract_lane 1 (local.get 2))))
        (if (result i32) (local.get 0) (then (memory.size))
          (else (call_indirect (param i32) (result i32) (i32.const 1) (i32.const 0))))))"""

    def test_an_error_names_its_offset_and_function(self):
        name = self.wat('(module (func) (func $sum (result i32) (i32.add (i32.const 1) (i64.const 2))))')
        content = (self.folder / name).read_bytes()
        self.is_refused(content, f"m.wasm:{content.index(bytes([0x6a])):#x}: error: in function 1 (sum): "
                                 "type mismatch in i32.add: expected i32, found i64")

    def test_nothing_runs_if_any_function_is_ill_typed(self):
        name = self.wat("""(module (import "wasi_snapshot_preview1" "proc_exit" (func (param i32)))
            (func (export "_start") (call 0 (i32.const 7))) (func (result i32)))""")
        self.refuses("run", name, status=1, saying="in function 2")

    def test_each_cut_is_refused(self):
        whole = module(b"\x02\x7f" + ANSWER + b"\x0b")
        after_types = len(HEADER) + 7
        names = [self.write(f"{size}.wasm", whole[:size]) for size in range(len(whole))
                 if size not in (len(HEADER), after_types)]
        lines = self.weft("check", *names, status=1).err.splitlines()
        self.assertEqual([line.split(":")[0] for line in lines], names)
        self.assertIn("in function 0", lines[-1])

    def test_mutants_are_refused_or_compile(self):
        whole = (self.folder / self.wat(self.SOURCE)).read_bytes()
        pick = random.Random(1)
        names = []
        for index in range(600):
            mutant = bytearray(whole)
            for _ in range(pick.randint(1, 3)):
                mutant[pick.randrange(len(HEADER), len(whole))] = pick.choice([pick.randrange(256), pick.choice(whole)])
            names.append(self.write(f"{index}.wasm", mutant))
        refused = {line.split(":")[0] for line in self.weft("check", *names, status=1).err.splitlines()}
        self.assertLess(refused, set(names))
        for name in sorted(set(names) - refused)[:40]:
            self.weft("compile", name)

    def test_only_run_resolves_imports(self):
        name = self.wat('(module (import "env" "missing" (func (param i64))) (func (export "_start")))')
        self.weft("check", name)
        self.weft("compile", name)
        self.refuses("run", name, status=1, saying="unknown import env.missing, a function (i64) -> ()")

    def test_other_proposals_are_named(self):
        for proposal, content in [
            ("custom page sizes", module(ANSWER, more={5: b"\1\x08\1\0"})),
            ("stack switching", module(ANSWER, more={1: b"\1\x5d\0"})),
            ("component", b"\0asm\x0d\0\1\0"),
        ]:
            with self.subTest(proposal=proposal, content=content):
                self.is_refused(content, proposal)


class Limits(ModuleTest):
    def test_locals(self):
        last = leb(49999)
        self.answers(module(ANSWER + b"\x21" + last + b"\x20" + last, b"\1" + leb(50000) + b"\x7f"))
        for count in (50001, 2**32 - 1):
            self.is_refused(module(ANSWER, b"\1" + leb(count) + b"\x7f"), "the limit is 50000")

    def test_nesting(self):
        self.answers(module(b"\x02\x7f" * 100000 + ANSWER + b"\x0b" * 100000))

    def test_values_on_the_stack(self):
        self.answers(module(ANSWER + b"\x41\0" * 100000 + b"\x6a" * 100000))
        many = {1: b"\2\x60\0\1\x7f\x60\0" + sized(b"\x7f" * 1000)}
        self.is_refused(module(b"\x02\1\0\x0b" * 4001, more=many), "too many values on the stack")

    def test_branch_targets(self):
        self.answers(module(b"\x02\x7f" + ANSWER + b"\x3f\0\x0e" + leb(100000) + b"\0\1" * 50000 + b"\0\x0b",
                            more={5: b"\1\0\1"}))

    def test_size_of_a_function(self):
        self.answers(module(b"\1" * (8 << 20) + ANSWER))
        self.is_refused(module(b"\1" * (16 << 20) + ANSWER), "the limit is 16777216")

    def test_parameters(self):
        self.is_refused(module(ANSWER, more={1: b"\1\x60" + sized(b"\x7f" * 1001) + b"\0"}), "the limit is 1000")

    def test_a_count_is_not_believed(self):
        for number in (1, 2, 3, 4, 6, 7, 9, 10, 11):
            self.is_refused(HEADER + section(number, leb(2**32 - 1)), "the limit is")
            self.is_refused(HEADER + section(number, leb(99999)), "cannot fit")

    def test_size_of_a_table(self):
        name = self.write("m.wasm", module(ANSWER, more={4: b"\1\x70\0" + leb(2**32 - 1)}))
        self.refuses("run", "--invoke", "f", name, status=1, saying="the limit is 10000000")

    def test_endless_recursion_with_any_stack(self):
        name = self.wat('(module (func $again (export "f") (result i32) (i32.add (call $again) (call $again))))')
        for size in (256 << 10, resource.getrlimit(resource.RLIMIT_STACK)[1]):
            self.refuses("run", "--invoke", "f", name, status=134, saying="call stack exhausted",
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (size, size)))

    def test_endless_loops_end_at_the_timeout(self):
        for body in ("(loop (br 0))", "(return_call 0)", "(loop (br_table 0 0 (memory.size)))"):
            for mode in MODES:
                name = self.wat(f'(module (memory 1) (func (export "f") {body}))')
                self.weft("run", *mode, "--timeout", "0.05", "--invoke", "f", name, status=124)
