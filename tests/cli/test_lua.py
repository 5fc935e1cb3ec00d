"""weft-lua beside Debian's lua5.4."""
import os
import signal
import subprocess
import unittest

from lua_programs import generate
from support import BUILD, CORPUS, PATIENCE, ROOT, CommandTest, for_target, needs_corpus, needs_plain_build, needs_real_cpu

WEFT_LUA = BUILD / "weft-lua"
HOT_LOOP = "local function f(x) return x + 1 end local n = 0 for i = 1, 1e6 do n = f(n) end print(n)"


@unittest.skipUnless(WEFT_LUA.exists(), "weft-lua is built only with -DWEFT_LUA=ON")
class LuaTest(CommandTest):
    def lua(self, *arguments, options="", program=WEFT_LUA, status=0, **more):
        result = subprocess.run(for_target(program, *arguments), capture_output=True, text=True, errors="replace", timeout=PATIENCE,
                                env={**os.environ, "WEFT_LUA": options, "LUA_CPATH": f"{BUILD}/examples/lua/?.so;;"},
                                **{"cwd": self.folder, **more})
        self.assertEqual(result.returncode, status, result.stderr[-2000:])
        return result

    def agrees(self, script, *all_options):
        expected = self.lua(script, program="lua5.4").stdout
        self.assertTrue(expected)
        for options in all_options:
            with self.subTest(script=script, options=options):
                self.assertEqual(self.lua(script, options=options).stdout, expected)

    def statistics(self, *arguments, options="stats"):
        return {name: float(number) for name, number in map(str.split, self.lua(*arguments, options=options).stderr.splitlines())}

    def test_guesses_that_fail_change_no_result(self):
        self.agrees(ROOT / "tests/lua/guesses.lua", "check,eager", "stress")

    def test_frames_look_like_the_interpreters(self):
        self.agrees(ROOT / "tests/lua/frames.lua", "check", "check,eager", "stress")

    def test_the_faster_library_functions_agree(self):
        self.agrees(ROOT / "tests/lua/library.lua", "eager")

    @needs_real_cpu  # for which Debian's modules are installed
    def test_c_modules_work(self):
        self.agrees(ROOT / "tests/lua/modules.lua", "check,eager", "stress")

    def test_generated_programs(self):
        for seed in 0, 1, 2, 304:  # in the last, each step of the collector shrinks the stack
            self.agrees(self.write(f"{seed}.lua", generate(seed, rounds=40)), "stress,check")
        for seed in range(3, 6):
            self.agrees(self.write(f"{seed}.lua", generate(seed, rounds=200)), "eager")

    def test_a_hot_loop_is_entered_with_its_callee_inlined(self):
        log = self.lua("-e", HOT_LOOP, options="log,wait").stderr
        self.assertIn("inlining the function of line 1", log)
        counts = self.statistics("-e", HOT_LOOP, options="stats,wait")
        self.assertEqual((counts["osr.entries"], counts["deopt.count"]), (1, 1))  # the code after the loop is new

    def test_a_check_that_keeps_failing_is_given_up(self):
        script = "local t = {1, 2.5, 'x', false} local n = 0 for i = 1, 1e6 do local v = t[i // 250001 + 1] n = n + #tostring(v) end"
        self.assertLess(self.statistics("-e", script, options="stats,wait")["deopt.count"], 1000)

    def test_the_arguments_are_those_of_lua(self):
        self.write("show.lua", "print(x, arg[0], ...)")
        self.assertEqual(self.lua("-e", "x = 5", "show.lua", "a", "b").stdout, "5\tshow.lua\ta\tb\n")
        self.assertEqual(self.lua("-", input="print(1 + 1)").stdout, "2\n")
        self.assertIn("Lua 5.4", self.lua("-v").stdout)
        self.assertIn("cannot open missing.lua", self.lua("missing.lua", status=1).stderr)

    def test_options(self):
        self.assertEqual(self.lua("-e", HOT_LOOP, options="off,log").stderr, "")
        self.assertIn("function @", self.lua("-e", HOT_LOOP, options="ir,wait").stderr)
        self.assertIn("unknown option 'fast'", self.lua("-e", "", options="log,fast", status=1).stderr)

    def test_ctrl_c_stops_compiled_code(self):
        loops = ["while true do if n == 1e6 then go() end n = n + 1 end",
                 "for i = 1, 2 do for _ = 1, i == 1 and 1e6 or math.maxinteger do end go() end",
                 "local function f(n) if n == 1e6 then go() end return f(n + 1) end f(0)",
                 "local function f(n) return n < 2 and 1 or f(n - 1) + f(n - 2) end f(25) go() f(100)"]
        prelude = "local n = 0 local function go() print() io.stdout:flush() end "
        for loop in loops:
            with self.subTest(loop), subprocess.Popen(for_target(WEFT_LUA, "-e", prelude + loop), stdout=subprocess.PIPE, text=True,
                                                      stderr=subprocess.PIPE, env={**os.environ, "WEFT_LUA": "wait"}) as process:
                self.addCleanup(process.kill)
                process.stdout.readline()
                with self.assertRaises(subprocess.TimeoutExpired):
                    process.wait(0.1)
                process.send_signal(signal.SIGINT)
                self.assertIn("interrupted!", process.communicate(timeout=PATIENCE)[1])

    @needs_plain_build
    @needs_real_cpu
    def test_running_out_of_memory_is_an_error_of_lua(self):
        script = "print(pcall(function() local list while true do list = {next = list, f = function() return list end} end end))"
        result = self.lua("-c", 'ulimit -d 100000; exec "$0" -e "$1"', WEFT_LUA, script, program="sh", options="wait")
        self.assertEqual(result.stdout, "false\tnot enough memory\n")

    @needs_corpus("lua")
    def test_luas_own_suite(self):
        for options in "check", "stress,check":
            result = self.lua("-e", "_U = true", "all.lua", options=options, cwd=CORPUS / "lua")
            self.assertIn("final OK", result.stdout)
