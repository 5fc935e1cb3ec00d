"""Exceptions and garbage-collected objects through the command: errors, limits, and what is compiled."""
import re

from support import MODES, ROOT, CommandTest
from test_wasm_modules import HEADER, ModuleTest, leb, section, sized

LISTS = """(module
  (type $node (struct (field i64) (field (ref null $node))))
  (type $bytes (array (mut i8)))
  (memory 1)
  (tag $full (param i32))
  (global $kept (mut (ref null $node)) (ref.null none))
  (func $grow (param $n i32) (param $keeps i32)
    (loop $again
      (global.set $kept (struct.new $node (i64.const 0)
        (select (result (ref null $node)) (global.get $kept) (ref.null none) (local.get $keeps))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  (func (export "keep") (param i32) (call $grow (local.get 0) (i32.const 1)))
  (func (export "churn") (param i32) (call $grow (local.get 0) (i32.const 0)))
  (func (export "array") (param i32) (result i32) (array.len (array.new $bytes (i32.const 1) (local.get 0))))
  (func (export "pages_first") (param i32 i32) (drop (memory.grow (local.get 0))) (call $grow (local.get 1) (i32.const 1)))
  (func (export "objects_first") (param i32 i32) (result i32)
    (call $grow (local.get 1) (i32.const 1)) (memory.grow (local.get 0)))
  (func $fail (param i32) (throw $full (local.get 0)))
  (func (export "throw_when_full") (param $n i32) (result i32)
    (loop $more (br_if $more (i32.ge_s (memory.grow (i32.const 1)) (i32.const 0))))
    (loop $again
      try (call $fail (local.get $n)) catch $full (drop) end
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (memory.size)))"""

SHAPES = """(module
  (rec (type $area (func (param (ref $shape)) (result i32)))
       (type $methods (struct (field (ref $area))))
       (type $shape (struct (field (ref $methods)) (field i32))))
  (type $step (func (param i32) (result i32)))
  (tag $never)
  (global $methods (ref $methods) (struct.new $methods (ref.func $area)))
  (global $shape (mut (ref $shape)) (struct.new $shape (global.get $methods) (i32.const 3)))
  (global $step (mut (ref $step)) (ref.func $next))
  (func $area (type $area) (struct.get $shape 1 (local.get 0)))
  (func $next (type $step) (if (i32.eqz (local.get 0)) (then (throw $never))) (i32.sub (local.get 0) (i32.const 1)))
  (func $main (export "main") (param $n i32) (result i32) (local $sum i32) (local $s (ref $shape))
    (loop $again
      (local.set $s (global.get $shape))
      (call_ref $area (local.get $s) (struct.get $methods 0 (struct.get $shape 0 (local.get $s))))
      (call_ref $area (local.get $s) (struct.get $methods 0 (struct.get $shape 0 (local.get $s))))
      (local.set $sum (i32.add (i32.add) (local.get $sum)))
      try (local.set $n (call_ref $step (local.get $n) (global.get $step))) catch $never (unreachable) end
      (br_if $again (local.get $n)))
    (local.get $sum)))"""

# It calls each helper in C, and its padding makes it worth caching.
HELPERS = """(module (type $bytes (array (mut i8))) (type $boxes (array (mut i31ref))) (tag $done (param i32))
  (memory 1) (data $text "\\05") (elem $boxes i31ref (ref.i31 (i32.const 30)))
  (func (export "padding") (result i32) (i32.const 0) """ + "(i32.load) " * 3000 + """)
  (func $raise (param i32) (throw $done (local.get 0)))
  (func $clean (param i32) try (call $raise (local.get 0)) catch_all (rethrow 0) end)
  (func $main (export "main") (result i32) (local $all (ref $boxes))
    (local.set $all (array.new $boxes (ref.i31 (i32.const 7)) (i32.const 2)))
    (array.copy $boxes $boxes (local.get $all) (i32.const 0)
      (array.new_elem $boxes $boxes (i32.const 0) (i32.const 1)) (i32.const 0) (i32.const 1))
    try (result i32)
      (call $clean (array.get_u $bytes (array.new_data $bytes $text (i32.const 0) (i32.const 1)) (i32.const 0)))
      (unreachable)
    catch $done end
    (i32.add (i31.get_u (array.get $boxes (local.get $all) (i32.const 0))))
    (i32.add (i31.get_u (array.get $boxes (local.get $all) (i32.const 1))))))"""


class Uncaught(CommandTest):
    def test_it_shows_its_tag_and_a_backtrace(self):
        name = self.wat("""(module (tag $overflow (param i32 f32))
            (func $inner (throw $overflow (i32.const -1) (f32.const 2.5)))
            (func $outer (export "_start") (call $inner)))""")
        for mode in MODES:
            self.assertRegex(self.weft("run", *mode, name, status=1).err,
                             r"^module.wasm: error: uncaught exception with tag overflow \(-1, 2.5\)\n"
                             r"  #0 inner at 0x[0-9a-f]+\n  #1 outer at 0x[0-9a-f]+\n$")

    def test_the_backtrace_begins_at_the_first_throw(self):
        name = self.wat("""(module (tag $thrown) (tag $other)
            (func $origin (throw $thrown))
            (func $cleanup try (call $origin) catch_all (nop) (rethrow 0) end)
            (func $plain (call $cleanup))
            (func $picky (block (try_table (catch $other 0) (call $plain))))
            (func $finally (throw_ref (block (result exnref) (try_table (catch_all_ref 0) (call $picky)) (return))))
            (func $main (export "_start") try (call $picky) catch_all end (call $finally)))""")
        for mode in MODES:
            self.assertEqual(re.findall(r"#\d+ (\w+)", self.weft("run", *mode, name, status=1).err),
                             ["origin", "cleanup", "plain", "picky", "finally", "main"])

    def test_its_values_read_back(self):
        values = "16777215, 0.1, 1234567.891, 0.30000000000000004, -0, nan:0x5"
        types = "f32 f32 f64 f64 f64 f32"
        operands = "".join(f"({kind}.const {value})" for kind, value in zip(types.split(), values.split(", ")))
        name = self.wat(f"""(module (tag $t (param {types} v128))
            (func (export "_start") (throw $t {operands} (v128.const i64x2 1 2))))""")
        self.refuses("run", name, status=1, saying=f"({values}, 0x00000000000000020000000000000001)")

    def test_a_throw_keeps_its_place_past_clauses_that_do_not_match(self):
        name = self.write("m.wat", """(module (tag $t) (tag $u) (func $far (throw $t))
            (func (export "f") (param i32) (block $out (try_table (catch $u $out)
              (if (i32.eq (local.get 0) (i32.const 3)) (then (throw $t)))
              try (if (i32.eq (local.get 0) (i32.const 4)) (then (throw $t)))
                try (if (i32.eq (local.get 0) (i32.const 5)) (then (throw $t))) delegate 3
                try (if (i32.eq (local.get 0) (i32.const 6)) (then (throw $t))) delegate 0
                (if (i32.eq (local.get 0) (i32.const 7)) (then (throw $t)))
                (if (i32.eq (local.get 0) (i32.const 1)) (then (call $far))) (throw $u)
              catch $u (throw $t)
              end
            ))))""")
        for mode in MODES:
            for line in 1, 3, 4, 5, 6, 7, 9:
                self.assertRegex(self.weft("run", *mode, "--invoke", "f", name, line, status=1).err, rf"#0 .* at \D*{line}\b")

    def test_a_tag_without_a_name_has_its_index(self):
        name = self.wat('(module (tag) (tag) (func (export "_start") (throw 1)))')
        self.refuses("run", name, status=1, saying="uncaught exception with tag 1\n")


class Memory(CommandTest):
    def run_capped(self, function, *arguments, **options):
        return self.weft("run", "--max-memory=8M", "--invoke", function, self.wat(LISTS), *arguments, **options)

    def test_garbage_does_not_count(self):
        self.run_capped("churn", 2_000_000)

    def test_objects_count(self):
        self.run_capped("keep", 300_000)
        self.assertIn("trap: out of memory: objects need more than", self.run_capped("keep", 400_000, status=134).err)

    def test_objects_and_pages_share_the_cap(self):
        self.run_capped("pages_first", 64, 100_000)
        self.assertIn("out of memory", self.run_capped("pages_first", 64, 300_000, status=134).err)
        self.assertEqual(self.run_capped("objects_first", 64, 100_000).out, "1\n")
        self.assertEqual(self.run_capped("objects_first", 64, 300_000).out, "-1\n")

    def test_exceptions_are_freed_even_when_the_memory_is_full(self):
        self.assertEqual(self.run_capped("throw_when_full", 300_000).out, "128\n")

    def test_a_huge_array_is_refused(self):
        self.assertIn("out of memory", self.run_capped("array", 2**30, status=134).err)
        self.refuses("run", "--invoke", "array", self.wat(LISTS), -1, status=134, saying="array too large")


class Compiling(CommandTest):
    def test_calls_through_references_are_inlined_behind_guards(self):
        result = self.weft("run", "--threads=1", "--inline-report", "--stats", "--invoke", "main", self.wat(SHAPES), 10**6)
        self.assertEqual(result.out, "6000000\n")
        self.assertRegex(result.err, r"inlined area into main at 0x\w+ behind a class test")
        self.assertRegex(result.err, r"inlined next into main at 0x\w+ behind a method test")
        self.assertRegex(result.err, r"split.blocks: [1-9]")
        self.assertRegex(result.err, r"osr.entries: [1-9]")

    def test_class_tests_stand_in_for_a_lookup_through_constant_tables(self):
        report = self.weft("wast", "--threads=1", "--inline-report", ROOT / "tests/wasm/lookups.wast").err
        self.assertRegex(report, r"inlined add1 into twice at 0x\w+ behind a class test")
        self.assertRegex(report, r"inlined add2 into mutable at 0x\w+ behind a method test")

    def test_a_second_run_takes_all_code_from_the_cache(self):
        name = self.wat(HELPERS)
        for tier in "quick", "optimized":
            first, second = (self.weft("run", f"--tier={tier}", "--stats", "--invoke", "main", name) for _ in range(2))
            self.assertEqual((first.out, second.out), ("42\n", "42\n"))
            self.assertIn("compile.functions: 0\n", second.err)

    def test_a_profile_is_saved_and_used(self):
        name = self.wat(SHAPES)
        self.weft("run", "--profile-out", "saved", "--invoke", "main", name, 10**6)
        result = self.weft("run", "--profile-in", "saved", "--inline-report", "--invoke", "main", name, 2)
        self.assertEqual(result.out, "12\n")
        self.assertIn("inlined next into main", result.err)


class Limits(ModuleTest):
    def check_types(self, limit, make):
        """`make` gives a type section that has so many of something."""
        self.weft("check", self.write("m.wasm", HEADER + section(1, make(limit))))
        self.is_refused(HEADER + section(1, make(limit + 1)), f"the limit is {limit}")

    def test_depth_of_subtypes(self):
        self.check_types(63, lambda n: leb(n + 1) + b"\x50\0\x5f\0" + b"".join(
            b"\x50\1" + leb(i) + b"\x5f\0" for i in range(n)))

    def test_fields(self):
        self.check_types(10_000, lambda n: b"\1\x5f" + leb(n) + b"\x7f\0" * n)

    def test_types_in_a_group(self):
        self.check_types(1_000_000, lambda n: b"\1\x4e" + leb(n) + b"\x5f\0" * n)

    def test_tags(self):
        self.is_refused(HEADER + section(1, b"\1\x60\0\0") + section(13, leb(1_000_001)), "the limit is 1000000")

    def test_few_bytes_that_name_many_fields_cost_little(self):
        types = b"\3\x60\0\0\x5f" + leb(10_000) + b"\x7f\0" * 10_000 + b"\x60" + sized(b"\x7f" * 1000) + b"\0"
        code = b"\1" + sized(b"\0\x0f" + b"\xfb\0\1\x1a" * 1_000_000 + b"\x0b")
        content = HEADER + section(1, types) + section(3, b"\1\0") + section(13, leb(500_000) + b"\0\2" * 500_000)
        self.weft("run", "--timeout=60", "--invoke", "f",
                  self.write("m.wasm", content + section(7, b"\1\1f\0\0") + section(10, code)))

    def test_operands_of_an_array(self):
        code = b"\1" + sized(b"\0\0\xfb\x08\1" + leb(10_001) + b"\x1a\x0b")
        self.is_refused(HEADER + section(1, b"\2\x60\0\0\x5e\x7f\0") + section(3, b"\1\0") + section(10, code),
                        "the limit is 10000")

    def test_null_is_caught_at_any_offset(self):
        name = self.wat(f"""(module (type $wide (struct {"(field (mut v128))" * 10_000}))
            (global $none (mut (ref null $wide)) (ref.null none))
            (func (export "f") (struct.set $wide 9999 (global.get $none) (v128.const i64x2 0 0))))""")
        self.refuses("run", "--invoke", "f", name, status=134, saying="null reference")
