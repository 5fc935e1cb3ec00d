"""The code cache changes nothing but speed."""
import os
import random
import re
import resource
import stat
import subprocess

from support import WEFT, CommandTest

# It calls the host, another function, a table's element and each kind of helper in C.
PROGRAM = """(module (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
  (memory 1) (table 1 funcref) (elem declare func $scale) (data $text "\\05")
  (func $scale (param i32) (result i32) (i32.div_u (i32.const FACTOR) (local.get 0)))
  (func $other (export "other") (result i32) (i32.const 0) LOADS)
  (func $main (export "f") (param i32) (result i32)
    (memory.init $text (i32.const 0) (i32.const 0) (i32.const 1))
    (memory.copy (i32.const 1) (i32.const 0) (memory.grow (i32.const 1)))
    (i32.add (i32.add (call $yield) (i32.load8_u (i32.const 1)))
      (call_indirect (param i32) (result i32) (local.get 0) (table.grow (ref.func $scale) (i32.const 1))))))"""


class Cache(CommandTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "home/cache/weft"
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache.parent)}
        self.make(60)

    def make(self, factor):
        self.wat(PROGRAM.replace("FACTOR", str(factor)).replace("LOADS", "(i32.load) " * 3000))
        self.expected = f"{5 + factor // 2}\n"

    def entries(self):
        return sorted(self.cache.iterdir())

    def compiled(self, *options, **more):
        """Runs the program, and tells how many functions that compiled."""
        result = self.weft("run", "--stats", *options, "--invoke", "f", "module.wasm", 2, env=self.environment, **more)
        self.assertEqual(result.out, self.expected)
        self.assertNotIn("error", result.err)
        return int(re.search(r"compile.functions: (\d+)", result.err)[1])

    def test_a_second_run_compiles_nothing(self):
        for tier in ("auto", "quick", "optimized"):
            self.assertGreater(self.compiled("--tier", tier), 0)
            self.assertEqual(self.compiled("--tier", tier), 0)

    def test_compile_fills_it(self):
        self.weft("compile", "module.wasm", env=self.environment)
        self.assertEqual(self.compiled(), 0)

    def test_compile_optimizes_what_a_run_left_quick(self):
        self.compiled()
        for count in (4, 0):
            result = self.weft("compile", "--stats", "module.wasm", env=self.environment)
            self.assertIn(f"compile.optimized: {count}\n", result.err)

    def test_saved_code_adapts_as_new_code_does(self):
        self.wat("""(module (table funcref (elem $next)) (func $next (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
          (func (export "f") (result i32) (local i32)
            (loop (br_if 0 (i32.lt_u (local.tee 0 (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0)))
                                     (i32.const 1000000))))
            (local.get 0)))""")
        self.weft("run", "--tier", "optimized", "--invoke", "f", "module.wasm", env=self.environment)
        for cached, prepare in ((0, None), (2, None), (2, "compile")):
            if prepare:
                self.weft(prepare, "module.wasm", env=self.environment)
            result = self.weft("run", "--stats", "--threads", 1, "--invoke", "f", "module.wasm", env=self.environment)
            self.assertEqual(result.out, "1000000\n")
            self.assertLessEqual({f"cache.functions: {cached}", "inline.guarded: 1", "osr.entries: 1"},
                                 set(result.err.splitlines()))

    def test_runs_add_to_one_entry(self):
        self.compiled()
        other = ["run", "--stats", "--invoke", "other", "module.wasm"]
        self.assertIn("compile.functions: 1\n", self.weft(*other, env=self.environment).err)
        self.assertIn("compile.functions: 0\n", self.weft(*other, env=self.environment).err)
        self.assertEqual((self.compiled(), len(self.entries())), (0, 1))

    def test_a_trap_reads_the_same(self):
        for tier in ("auto", "optimized"):
            first, second = (self.refuses("run", "--tier", tier, "--invoke", "f", "module.wasm", 0, status=134,
                                          saying="scale", env=self.environment).err for _ in range(2))
            self.assertEqual(first, second)

    def test_options_and_the_module_are_in_the_key(self):
        for options in ([], ["--timeout", "99"], ["--layout", "exile"], ["--disable", "thread"]):
            self.assertGreater(self.compiled(*options), 0, options)
        self.make(62)
        self.assertGreater(self.compiled(), 0)

    def test_no_cache_neither_reads_nor_writes(self):
        self.compiled("--no-cache")
        self.assertFalse(self.cache.exists())
        self.compiled()
        self.assertGreater(self.compiled("--no-cache"), 0)

    def test_an_invalid_module_is_refused_each_time(self):
        self.wat('(module (func (export "f")) (func (result i32)))')
        for _ in range(2):
            self.refuses("run", "--invoke", "f", "module.wasm", status=1, saying="type mismatch", env=self.environment)

    def test_an_unsound_entry_is_replaced(self):
        self.make(62)
        self.compiled()
        [entry] = self.entries()
        foreign = entry.read_bytes()
        entry.unlink()
        self.make(60)
        self.compiled()
        [entry] = self.entries()
        whole = entry.read_bytes()
        places = [0, len(whole) - 1, *random.Random(1).sample(range(len(whole)), 10)]
        flipped = [whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1:] for place in places]
        for content in (b"", whole[:7], whole[:-1], whole + b"\0", foreign, *flipped):
            entry.write_bytes(content)
            self.assertGreater(self.compiled(), 0)
            self.assertEqual(self.compiled(), 0)

    def test_an_entry_that_is_no_file(self):
        self.compiled()
        [entry] = self.entries()
        for make in (os.mkfifo, lambda path: path.symlink_to("nowhere"), os.mkdir):
            entry.unlink()
            make(entry)
            self.assertGreater(self.compiled(), 0)
            self.assertEqual(self.entries(), [entry])

    def test_it_is_private(self):
        self.compiled(preexec_fn=lambda: os.umask(0))
        [entry] = self.entries()
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (self.cache, entry)], [0o700, 0o600])
        for path in (entry, self.cache):
            path.chmod(0o777)
            self.assertGreater(self.compiled(), 0)

    def test_the_default_folder(self):
        self.environment.update(XDG_CACHE_HOME="", HOME=str(self.folder))
        self.compiled()
        self.assertEqual(len(list((self.folder / ".cache/weft").iterdir())), 1)

    def test_a_folder_that_cannot_be_made(self):
        self.write("home", "")
        self.compiled()

    def test_a_disk_without_room(self):
        self.weft("run", "--invoke", "other", "module.wasm", env=self.environment)
        before = {entry: entry.read_bytes() for entry in self.entries()}
        self.compiled(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)))
        self.assertEqual({entry: entry.read_bytes() for entry in self.entries()}, before)

    def test_many_processes_at_once(self):
        runs = [subprocess.Popen([WEFT, "run", "--invoke", "f", "module.wasm", "2"], cwd=self.folder, text=True,
                                 env=self.environment, stdout=subprocess.PIPE) for _ in range(12)]
        self.assertEqual({run.communicate()[0] for run in runs}, {self.expected})
        self.assertEqual((len(self.entries()), self.compiled()), (1, 0))

    def fill(self, count, size):
        self.cache.mkdir(parents=True, mode=0o700)
        for age in range(count):
            with open(self.cache / f"{age:064x}", "wb") as file:
                file.truncate(size)
            os.utime(file.name, (10**9 - age,) * 2)

    def test_its_size_is_bounded_and_the_oldest_go(self):
        self.fill(4, 200 << 20)
        self.write("home/cache/weft/notes", "not an entry")
        self.compiled()
        self.assertEqual([entry.name[-2:] for entry in self.entries()[:2]], ["00", "01"])
        self.assertEqual((len(self.entries()), self.compiled()), (4, 0))

    def test_the_number_of_entries_is_bounded(self):
        self.fill(1100, 1)
        self.compiled()
        self.assertEqual(len(self.entries()), 1000)
