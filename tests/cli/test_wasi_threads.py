"""Guests that start threads: how they share the world, and how they all end."""
import os

from support import MODES, ROOT, WEFT, CommandTest

SPIN = "(loop (br 0))"
WAIT = "(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))"
READ = "(drop (call $read (i32.const 0) (i32.const 16) (i32.const 1) (i32.const 24)))"
WRITE = "(drop (call $write (i32.const 1) (i32.const 16) (i32.const 1) (i32.const 24)))"
DOZE = "(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 20000000)))"
SPAWN = "(drop (call $spawn (i32.const 5)))"
GET = '(import "b" "get" (func $get (result i32)))'
DONE = "(drop (i32.atomic.rmw.add (i32.const 4) (i32.const 1))) (drop (memory.atomic.notify (i32.const 4) (i32.const 1)))"


def program(main, thread, imports=""):
    """The word at 0 stays zero, that at 4 counts threads that are done, and a list of one buffer is at 16."""
    return f"""(module {imports}
      (import "env" "memory" (memory 1 1000 shared))
      (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
      (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
      (data (i32.const 16) "\\20\\00\\00\\00\\03") (data (i32.const 32) "hi\\n")
      (global $own (mut i32) (i32.const 0))
      (func $join (param $count i32) (local $done i32)
        (loop (if (i32.lt_u (local.tee $done (i32.atomic.load (i32.const 4))) (local.get $count)) (then
          (drop (memory.atomic.wait32 (i32.const 4) (local.get $done) (i64.const -1))) (br 1)))))
      (func (export "_start") (local $i i32) {main})
      (func (export "wasi_thread_start") (param $id i32) (param $word i32) {thread}))"""


class Threads(CommandTest):
    def run_program(self, main, thread, *options, status=0, imports=""):
        """Its standard input stays open and empty."""
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        return self.weft("run", *options, self.write("a.wat", program(main, thread, imports)), status=status,
                         stdin=reading)

    def test_threads_share_memory_and_streams_but_no_globals(self):
        thread = f"""(global.set $own (i32.const 100)) (drop (i32.atomic.rmw.add (i32.const 8)
                     (i32.mul (local.get $id) (local.get $word)))) {WRITE} {DONE}"""
        main = SPAWN * 4 + "(call $join (i32.const 4)) (call $exit (i32.add (global.get $own) (i32.load (i32.const 8))))"
        for mode in MODES:
            self.assertEqual(self.run_program(main, thread, *mode, status=50).out, "hi\n" * 4)

    def test_any_ending_ends_every_thread(self):
        for busy in SPIN, WAIT, READ:
            for ending, status in ("(call $exit (i32.const 7))", 7), ("(call $exit (i32.const 0))", 0), ("unreachable", 134):
                with self.subTest(busy=busy, ending=ending):
                    self.run_program(SPAWN + DOZE + ending, busy, status=status)
                    second = f"(if (i32.eq (local.get $id) (i32.const 2)) (then {DOZE} {ending})) {busy}"
                    self.run_program(SPAWN * 2 + busy + " unreachable", second, status=status)
            with self.subTest(busy=busy):
                self.run_program(SPAWN + DOZE, busy)

    def test_a_timeout_ends_every_thread(self):
        # TSan holds a signal back until its thread calls the C library, which a spinning guest never does.
        for busy in [WAIT, READ] if b"__tsan_init" in WEFT.read_bytes() else [SPIN, WAIT, READ]:
            with self.subTest(busy=busy):
                self.assertIn("interrupted after", self.run_program(SPAWN + busy, busy, "--timeout=0.1", status=124).err)

    def test_a_trap_shows_its_own_thread(self):
        self.assertIn("#0 wasi_thread_start", self.run_program(SPAWN + WAIT, "unreachable", status=134).err)

    def test_the_limit_is_on_threads_at_once(self):
        count = """(loop (if (i32.gt_s (call $spawn (i32.const 0)) (i32.const 0)) (then
                   (local.set $i (i32.add (local.get $i) (i32.const 1))) (br 1))))
                   (call $exit (i32.ne (local.get $i) (i32.const 1024)))"""
        self.run_program(count, WAIT)
        self.run_program(f"""(loop (if (i32.le_s (call $spawn (i32.const 0)) (i32.const 0)) (then unreachable))
                             (call $join (local.tee $i (i32.add (local.get $i) (i32.const 1))))
                             (br_if 0 (i32.lt_u (local.get $i) (i32.const 1100))))""", DONE)

    def test_a_descriptor_may_be_closed_while_another_thread_waits_on_it(self):
        thread = "(call $exit (call $read (i32.const 0) (i32.const 16) (i32.const 1) (i32.const 24)))"
        reading, writing = os.pipe()
        name = self.write("a.wat", program(f"{SPAWN} {DOZE} (drop (call $close (i32.const 0))) {WRITE} {WAIT}", thread))
        self.weft("run", name, stdin=reading, stdout=writing, status=8)
        os.close(reading)
        os.close(writing)

    def test_the_cap_holds_for_the_supplied_memory(self):
        main = "(call $exit (i32.add (memory.grow (i32.const 15)) (memory.grow (i32.const 1))))"
        self.run_program(main, "", "--max-memory=1M")
        self.assertIn("the limit is", self.run_program(main, "", "--max-memory=1K", status=1).err)

    def test_each_thread_has_the_other_imports(self):
        library = self.write("b.wat", '(func (export "nine") (result i32) i32.const 9)')
        imports = '(import "b" "nine" (func $nine (result i32))) (import "c" "missing" (func))'
        self.run_program(SPAWN + WAIT, "(call $exit (call $nine))", "--preload", f"b={library}", "--unknown-imports=trap",
                         imports=imports, status=9)

    def preload(self, name, text):
        return f"--preload={name}={self.write(name + '.wat', text)}"

    def test_a_thread_initializes_what_is_its_own(self):
        shared = '(import "env" "memory" (memory 1 1000 shared))'
        for state, memory in ("(memory 1)", 0), (shared, 0), (shared + "(memory 1)", 1):
            library = self.preload("b", f"""{state}
              (func $get (export "get") (result i32) (i32.load {memory} (i32.const 64)))
              (func (export "_initialize") (i32.store {memory} (i32.const 64) (i32.add (call $get) (i32.const 42))))""")
            self.run_program(SPAWN + WAIT, "(call $exit (call $get))", library, imports=GET, status=42)
        library = self.preload("b", """(global $g (mut i32) (i32.const 0)) (func (export "get") (result i32) (global.get $g))
                                       (func (export "_initialize") (global.set $g (i32.const 42)))""")
        self.run_program(SPAWN + WAIT, "(call $exit (call $get))", library, imports=GET, status=42)

    def test_an_exit_ends_a_loop_in_a_preloaded_module(self):
        library = self.preload("b", f'(func (export "get") (result i32) {SPIN} unreachable)')
        spin, leave = "(drop (call $get))", DOZE + "(call $exit (i32.const 7))"
        for mode in MODES:
            self.run_program(SPAWN + leave, spin, *mode, library, imports=GET, status=7)
            self.run_program(SPAWN + spin, leave, *mode, library, imports=GET, status=7)

    def test_a_module_that_defines_the_shared_memory_offers_threads_nothing_else(self):
        library = self.preload("env", '(memory (export "memory") 1 1 shared) (func (export "f"))')
        self.run_program(SPAWN + "(call $join (i32.const 1))", DONE, library)
        result = self.run_program(WRITE, "", library, imports='(import "env" "f" (func))', status=1)
        self.assertIn("threads cannot import env.f: the preloaded module defines a shared memory", result.err)
        self.assertEqual(result.out, "")

    def test_a_shared_memory_that_only_a_preloaded_module_imports(self):
        library = self.preload("b", """(import "c" "counts" (memory 1 1 shared))
          (func (export "get") (result i32) (i32.atomic.rmw.add (i32.const 0) (i32.const 3)))""")
        self.weft("run", library, self.write("plain.wat", GET + '(func (export "_start"))'))
        for before in [], [self.preload("c", '(memory (export "counts") 1 1 shared)')]:
            self.run_program("(drop (call $get))" + SPAWN + WAIT, "(call $exit (call $get))", *before, library,
                             imports=GET, status=3)

    def test_a_supplied_memory_suits_all_its_importers(self):
        library = self.preload("b", '(import "env" "memory" (memory 5 2000 shared))')
        self.run_program("(call $exit (memory.size))", "", library, status=5)
        library = self.preload("b", '(import "env" "memory" (memory 1001 2000 shared))')
        self.assertIn("1001 pages of the shared memory env.memory", self.run_program("", "", library, status=1).err)

    def test_an_entry_of_the_wrong_type_is_named(self):
        name = self.write("a.wat", program(SPAWN + WAIT, "").replace("(param $word i32)", ""))
        self.refuses("run", name, status=1, saying="wasi_thread_start must have two i32 parameters")

    def test_a_module_without_an_entry_for_threads_is_told(self):
        name = self.write("a.wat", program(SPAWN, "").replace('"wasi_thread_start"', '"other"'))
        self.refuses("run", name, status=1, saying="export wasi_thread_start")

    def test_the_threads_of_a_script(self):
        self.assertIn(" 0 failed", self.weft("wast", ROOT / "tests/wasm/atomics.wast").out)
