"""What a module imports besides WASI: --preload, --unknown-imports, and the error for what is missing."""
from support import MODES, CommandTest

COUNTER = """(module (memory (export "memory") 1)
    (func (export "_initialize") (i32.store (i32.const 0) (i32.const 40)))
    (func (export "next") (result i32)
        (i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.const 1))) (i32.load (i32.const 0))))"""
TWICE = """(module (import "counter" "next" (func $next (result i32)))
    (func (export "twice") (result i32) (drop (call $next)) (call $next)))"""
MAIN = """(module (import "more" "twice" (func $twice (result i32))) (import "counter" "memory" (memory 1))
    (func (export "main") (result i32 i32) (call $twice) (i32.load (i32.const 0))))"""
NEEDY = """(module (import "env" "log" (func $log (param f64) (result i32))) (import "env" "abort" (func))
    (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
    (func (export "quiet") (result i32) (call $yield))
    (func $loud (export "loud") (result i32) (call $log (f64.const 1))))"""


class Linking(CommandTest):
    def test_preloaded_modules_are_initialized_in_order_and_share_their_exports(self):
        preloads = [f"--preload=counter={self.wat(COUNTER, 'counter.wasm')}", f"--preload=more={self.wat(TWICE, 'twice.wasm')}"]
        main = self.wat(MAIN)
        for mode in [*MODES, []]:  # the last finds all three in the cache
            self.assertEqual(self.weft("run", *mode, *preloads, "--invoke=main", main).out, "42\n42\n")
        self.refuses("run", *preloads[::-1], "--invoke=main", main, status=1, saying="twice.wasm: error: unknown import counter.next")

    def test_a_bad_preloaded_file_is_named(self):
        main = self.wat(MAIN)
        self.refuses("run", "--preload=a=absent.wasm", main, status=2, saying="absent.wasm: error: cannot read")
        self.refuses("run", "--preload", "a=" + self.write("cut.wasm", b"\0asm\1"), main, status=1, saying="cut.wasm:")

    def test_one_error_names_every_missing_import(self):
        self.assertEqual(self.weft("run", "--invoke=quiet", self.wat(NEEDY), status=1).err,
                         "module.wasm: error: unknown imports, 2 in all:\n"
                         "  env.log, a function (f64) -> (i32)\n  env.abort, a function () -> ()\n")

    def test_an_unknown_function_may_trap_when_it_is_called(self):
        run = ["run", "--unknown-imports", "trap", "--invoke"]
        self.assertEqual(self.weft(*run, "quiet", self.wat(NEEDY)).out, "0\n")
        result = self.refuses(*run, "loud", "module.wasm", status=134, saying="trap: call of the unknown import env.log\n")
        self.assertIn(" loud at ", result.err)
        self.refuses(*run, "main", self.wat(MAIN), status=1, saying="unknown import counter.memory")
