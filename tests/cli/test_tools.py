"""weft under the tools that people already use: gdb, perf and a terminal."""
import os
import pty
import re
import subprocess
import time
from pathlib import Path

from support import BUILD, EMULATOR, IS_EMULATED, PATIENCE, ROOT, TIERS, WEFT, CommandTest, needs_plain_build, needs_real_cpu

# `many` takes arguments on the stack, and is reached by a tail call from a function that takes none.
CALLS = """(module
    (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
    (memory (export "memory") 1)
    (func $innermost (result i32) (i32.add (call $yield) (call $yield)))
    (func $many (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
        (i32.add (i32.mul (call $innermost) (local.get 9)) (local.get 0)))
    (func $leaves (param i32) (result i32)
        (return_call $many ARGUMENTS))
    (func $middle (param i32) (result i32) (i32.add (call $leaves (local.get 0)) (local.get 0)))
    (func $spills (param i32) (result i32) (i32.add (call $many ARGUMENTS) (local.get 0)))
    (func $outermost (export "_start") (drop (call $middle (call $spills (i32.const 1))))))
""".replace("ARGUMENTS", "(local.get 0) " * 10)

SPINS = """(module
    (tag $oops)
    (func $busy_loop (param i64) (result i64) (local i64)
        (loop (local.set 1 (i64.add (i64.mul (local.get 1) (local.get 1)) (local.get 0)))
              (br_if 0 (i64.ne (local.tee 0 (i64.sub (local.get 0) (i64.const 1))) (i64.const 0))))
        local.get 1)
    (func $thrower (throw $oops))
    (func $catcher (param i64) (result i64)
        (block (try_table (catch_all 0) (call $thrower)))
        (i64.add (call $busy_loop (local.get 0)) (local.get 0)))
    (func $outermost (export "run") (param i64) (result i64) (i64.add (call $catcher (local.get 0)) (local.get 0))))"""


@needs_plain_build
class Debugger(CommandTest):
    def serve(self, arguments):
        """Has the emulator wait for gdb, and returns the commands that connect to it."""
        socket = self.folder / "socket"
        socket.unlink(missing_ok=True)
        emulator = self.enterContext(subprocess.Popen([*EMULATOR, "-g", socket, BUILD / "weft", *arguments], cwd=self.folder))
        self.addCleanup(emulator.kill)
        while not socket.exists() and emulator.poll() is None:
            time.sleep(0.1)
        return [f"set sysroot {EMULATOR[EMULATOR.index('-L') + 1]}", f"target remote {socket}"]

    def backtraces(self, commands, *options):
        arguments = ["run", *options, "module.wasm"]
        gdb, start = "gdb", []
        if IS_EMULATED:
            gdb, start = "gdb-multiarch", self.serve(arguments)
            commands = ["continue" if each == "run" else each for each in commands]
        result = subprocess.run([gdb, "-batch", "-nx", "-iex", "set debuginfod enabled off",
                                 *(f"-ex={each}" for each in ["set breakpoint pending on", *start, *commands]),
                                 "--args", BUILD / "weft", *arguments],
                                cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE)
        return [re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+)", "#0" + trace, re.MULTILINE)
                for trace in result.stdout.split("\n#0")[1:]]

    def assert_passes_through(self, trace, names):
        start = trace.index(names[0])
        self.assertEqual(trace[start:start + len(names)], names)
        self.assertEqual(trace[-1], "main")

    def test_a_backtrace_names_compiled_frames_and_reaches_main(self):
        self.wat(CALLS)
        for tier in TIERS:
            for source in "compiler", "cache":
                with self.subTest(tier=tier, source=source):
                    first, second = self.backtraces(
                        ["break sched_yield", "run", "bt", "continue 2", "bt", "delete", "continue"],
                        "--tier", tier, "--threads=1", "--disable=inline")
                    self.assert_passes_through(first, ["innermost", "many", "spills", "outermost"])
                    self.assert_passes_through(second, ["innermost", "many", "middle", "outermost"])

    def test_a_backtrace_holds_at_each_step_of_a_prologue(self):
        self.wat(CALLS)
        commands = ["break runtime_compile_hook", "run", "continue 3", "delete", "finish", *["stepi", "bt"] * 50]
        traces = [trace for trace in self.backtraces(commands, "--tier=optimized", "--disable=inline")
                  if trace[0] == "innermost"]
        self.assertGreater(len(traces), 3)
        for trace in traces:
            self.assert_passes_through(trace, ["innermost", "many", "spills", "outermost"])


class Perf(CommandTest):
    def forget_map(self, process):
        path = Path(f"/tmp/perf-{process}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def test_the_map_has_a_line_for_each_function(self):
        with subprocess.Popen([WEFT, "run", "--perf-map", "--tier=quick", self.wat(CALLS)], cwd=self.folder) as process:
            path = self.forget_map(process.pid)
        names = [re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ (.+)", line)[1] for line in path.read_text().splitlines()]
        self.assertLessEqual({"innermost", "many", "leaves", "middle", "spills", "outermost"}, set(names))

    def test_code_with_frame_pointers_computes_the_same(self):
        scripts = [ROOT / "tests/wasm" / name for name in ("exceptions.wast", "gc-objects.wast", "tail-calls.wast")]
        for tier in TIERS:
            with subprocess.Popen([WEFT, "wast", "--perf-map", "--verify", f"--tier={tier}", *scripts], stdout=subprocess.PIPE,
                                  text=True) as process:
                self.forget_map(process.pid)
                self.assertIn(" 0 failed", process.communicate()[0])

    @needs_plain_build
    @needs_real_cpu
    def test_perf_reports_the_names_of_a_function_and_its_callers(self):
        record = ["perf", "record", "-g", "--no-buildid", "-o", "perf.data", "-e", "cpu-clock:u", "--"]
        if subprocess.run([*record, "true"], cwd=self.folder, capture_output=True).returncode != 0:
            self.skipTest("perf cannot record on this machine")
        subprocess.run([*record, WEFT, "run", "--perf-map", "--disable=inline", "--invoke", "run", self.wat(SPINS),
                        "100000000"], cwd=self.folder, capture_output=True, check=True)
        samples = subprocess.check_output(["perf", "script", "-i", "perf.data", "-F", "pid,ip,sym"], cwd=self.folder, text=True)
        self.forget_map(samples.split()[0])
        self.assertRegex(samples, r"busy_loop\s+\w+ catcher\s+\w+ outermost\s")


class Progress(CommandTest):
    HUNT = ["fuzz", ROOT / "tests/tools/subject.weft", "--seed=1", "--count=6", "--test", "sleep 0.1; false {}",
            "-o", "out.weft"]

    def test_a_terminal_shows_it_and_is_cleared(self):
        ours, theirs = pty.openpty()
        self.weft(*self.HUNT, stderr=theirs)
        shown = os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        self.assertRegex(shown, r"trying variant \d\r\x1b\[Knone of 6")

    def test_nothing_else_does(self):
        self.assertNotIn("trying", self.weft(*self.HUNT).err)
