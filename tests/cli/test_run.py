"""What `run` and `compile` do for every kind of program, shown on WebAssembly."""
import ctypes
import errno
import resource
import struct

from support import IS_ARM, CommandTest, needs_plain_build, needs_real_cpu

MODULE = """(module (memory 1)
    (func $inner (param i32) (result i32) (i32.load (local.get 0)))
    (func $outer (export "load") (param i32) (result i32) (i32.add (call $inner (local.get 0)) (i32.const 1)))
    (func $spin (export "spin") (loop (br 0)))
    (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
    (func (export "echo") (param i32 i64 f32 f64 v128) (result i32 i64 f32 f64 v128)
        local.get 0 local.get 1 local.get 2 local.get 3 local.get 4))"""


def refuse_system_call(number, error):
    """As a sandbox does, with a seccomp filter on this process."""
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    rules = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, number), (give, 0, 0, 0x50000 | error), (give, 0, 0, 0x7fff0000)]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    set_no_new_privileges, set_seccomp, with_filter = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    assert prctl(set_no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(set_seccomp, with_filter, struct.pack("HP", len(rules), ctypes.addressof(program))) == 0


class Running(CommandTest):
    def setUp(self):
        super().setUp()
        self.module = self.wat(MODULE)

    def test_values_of_each_type(self):
        result = self.weft("run", "--invoke=echo", self.module, "4294967295", "-0x10", "0.1", "-inf", "0x1ff")
        self.assertEqual(result.out.split(), ["-1", "-16", "0.1", "-inf", "0x" + "1ff".zfill(32)])

    def test_mistakes_in_a_call(self):
        for line, words in {"laod 1": "did you mean 'load'?", "load": "1 argument", "load 1 2": "1 argument",
                            "load x": "'x'", "load 4294967296": "'4294967296'"}.items():
            with self.subTest(line):
                name, *arguments = line.split()
                self.refuses("run", "--invoke", name, self.module, *arguments, status=2, saying=words)

    def test_run_may_be_left_out(self):
        self.write("add", "print(+scriptArgs[scriptArgs.length - 1] + 1)")
        self.assertEqual(self.weft(self.write("add.js", (self.folder / "add").read_text()), "--help", 2).out, "3\n")
        self.assertEqual(self.weft("--kind=js", "add", 2).out, "3\n")
        self.assertEqual(self.weft("--invoke", "load", self.module, 0).out, "1\n")
        self.refuses(self.write("bare", (self.folder / self.module).read_bytes()), status=1, saying="no function _start")
        self.refuses("absent.wasm", status=2, saying="cannot read")
        self.write("check", "")
        self.weft("check", self.module)

    def test_a_module_without_a_start(self):
        self.refuses("run", self.module, status=1, saying="--invoke")

    def test_the_magic_number_wins_and_standard_input_works(self):
        module = (self.folder / self.module).read_bytes()
        for name in self.write("module.js", module), "-":
            self.assertEqual(self.weft("run", "--invoke", "load", name, 0, stdin=module).out, "1\n")

    def test_a_trap_shows_its_kind_and_frames(self):
        result = self.weft("run", "--invoke", "load", self.module, -1, status=134)
        self.assertRegex(result.err, r"^module.wasm: trap: out of bounds memory access\n"
                                     r"  #0 inner at 0x\w+\n  #1 outer at 0x\w+\n$")

    def test_a_timeout_shows_where_the_program_was(self):
        self.refuses("run", "--timeout", 0.2, "--invoke", "spin", self.module, status=124, saying="#0 spin")

    def test_max_memory(self):
        for pages, answer in (15, "1\n"), (16, "-1\n"):
            self.assertEqual(self.weft("run", "--max-memory", "1M", "--invoke", "grow", self.module, pages).out, answer)
        self.refuses("run", "--max-memory", "1K", "--invoke", "grow", self.module, 0, status=1, saying="memory")

    def test_statistics(self):
        lines = self.weft("compile", "--no-cache", "--stats", self.module).err.splitlines()
        figures = {name: float(number) for name, number in (line.split(": ") for line in lines)}
        self.assertLessEqual({"compile.seconds", "compile.functions", "code.bytes", "thread.blocks", "inline.guarded",
                              "guard.failed", "split.blocks", "osr.entries", "deopt.count"}, set(figures))
        self.assertEqual(figures["compile.functions"], 5)
        self.assertGreater(figures["code.bytes"], 0)

    def test_every_pass_can_be_disabled(self):
        passes = self.weft("--list-passes").out.split()
        self.assertLessEqual({"thread", "layout"}, set(passes))
        for name in passes:
            result = self.weft("run", "--tier=optimized", "--disable", name, "--invoke", "load", self.module, 0)
            self.assertEqual(result.out, "1\n")

    def test_wrong_values_of_options(self):
        for option, words in {"--disable=layuot": "did you mean 'layout'?", "--tier=fast": "auto|quick|optimized",
                              "--threads=0": "from 1 to", "--timeout=-1": "positive", "--env==A": "NAME=VALUE", "--preload=a": "NAME=FILE",
                              "--max-memory=1X": "like 256M"}.items():
            with self.subTest(option):
                self.refuses("run", option, "--invoke", "load", self.module, 0, status=2, saying=words)

    @needs_plain_build
    @needs_real_cpu
    def test_too_little_address_space_is_named(self):
        for gigabytes in 1, 4:
            self.refuses("run", "--invoke", "load", self.module, 0, status=1, saying="ulimit -v",
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30,) * 2))

    @needs_real_cpu
    def test_a_system_call_that_a_sandbox_refuses_is_named(self):
        for name, number in ("memfd_create", 279 if IS_ARM else 319), ("openat2", 437):
            for error in errno.ENOSYS, errno.EPERM:
                self.refuses("run", "--dir", ".", "--invoke", "load", self.module, 0, status=2, saying=name,
                             preexec_fn=lambda: refuse_system_call(number, error))
