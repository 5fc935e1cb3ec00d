"""Profiles, tiers and guarded inlining, as the command shows them."""
import re

from support import MODES, ROOT, CommandTest

# `sum TURNS FIRST SHIFT` calls entry (FIRST + (turn >> SHIFT)) % 8 at each turn, and entry N gives N.
# Entry 8 traps, and `fail TURNS` ends by calling it from the same site.
MODULE = """(module (type $give (func (result i32))) (table 9 funcref)
    """ + "".join(f"(func $give{n} (type $give) (i32.const {n}))" for n in range(8)) + """
    (func $broken (type $give) unreachable)
    (elem (i32.const 0) $give0 $give1 $give2 $give3 $give4 $give5 $give6 $give7 $broken)
    (func $call (param i32) (result i32) (call_indirect (type $give) (local.get 0)))
    (func $sum (export "sum") (param $turns i32) (param $first i32) (param $shift i32) (result i32)
        (local $turn i32) (local $sum i32)
        (loop
            (local.set $sum (i32.add (local.get $sum) (call $call (i32.and (i32.const 7)
                (i32.add (local.get $first) (i32.shr_u (local.get $turn) (local.get $shift)))))))
            (br_if 0 (i32.lt_u (local.tee $turn (i32.add (local.get $turn) (i32.const 1))) (local.get $turns))))
        (local.get $sum))
    (func $fail (export "fail") (param $turns i32)
        (loop
            (drop (call $call (select (i32.const 1) (i32.const 8) (local.get $turns))))
            (local.set $turns (i32.sub (local.get $turns) (i32.const 1)))
            (br 0))))"""
TURNS = 1 << 20
NEVER = 31
CHANGING_PATH = ROOT / "bench/changing-path.wat"


def statistics(result):
    return {name: float(value) for name, value in re.findall(r"^([\w.]+): ([\d.]+)$", result.err, re.M)}


class Adapting(CommandTest):
    def setUp(self):
        super().setUp()
        self.module = self.wat(MODULE)

    def sum(self, *options, turns=TURNS, first=3, shift=NEVER):
        result = self.weft("run", "--threads", 1, "--stats", *options, "--invoke", "sum", self.module, turns, first, shift)
        self.assertEqual(int(result.out), turns * first if shift == NEVER else turns // 8 * 28)
        return result

    def test_a_running_loop_is_entered_with_its_target_inlined(self):
        result = self.sum("--inline-report", shift=17)
        self.assertRegex(result.err, r"inlined call into sum at 0x[0-9a-f]+: ")
        self.assertRegex(result.err, r"inlined give3 into call at 0x[0-9a-f]+ behind a method test: it is tiny")
        self.assertRegex(result.err, r"failed in call at 0x[0-9a-f]+: [1-9]\d* guards")
        for name in "inline.guarded", "guard.failed", "osr.entries":
            self.assertGreater(statistics(result)[name], 0, name)
        self.assertEqual(statistics(result)["deopt.count"], 0)

    def test_inlining_can_be_disabled(self):
        counts = statistics(self.sum("--disable", "inline"))
        self.assertEqual((counts["inline.direct"], counts["inline.guarded"], counts["osr.entries"]), (0, 0, 1))

    def test_targets_that_never_settle_are_not_chased(self):
        for mode in [*MODES, ["--threads", 2]]:
            for shift in 0, 10, 16:
                with self.subTest(mode=mode, shift=shift):
                    result = self.sum(*mode, turns=4 * TURNS, shift=shift)
                    self.assertLess(statistics(result)["compile.optimized"], 30)

    def change_path(self, export, before, *options):
        return self.weft("run", "--threads", 1, "--stats", "--inline-report", *options, "--invoke", export, CHANGING_PATH,
                         before, 8 * TURNS)

    def test_a_path_that_becomes_hot_is_counted_and_optimized(self):
        for export in "calls", "long-call", "one-loop", "two-loops":
            with self.subTest(export):
                stale = self.change_path(export, TURNS, "--disable", "recount")
                self.assertNotIn("inlined turn", stale.err)
                fresh = self.change_path(export, TURNS)
                self.assertEqual((fresh.out, statistics(fresh)["profile.recounts"]), (stale.out, 1))
                self.assertRegex(fresh.err, r"inlined turn into \S+ at \w+ behind a method test")
                self.assertEqual(self.change_path(export, TURNS, "--stress").out, stale.out)

    def test_a_path_that_stays_hot_is_counted_once(self):
        for export in "calls", "long-call", "one-loop":
            self.assertEqual(statistics(self.change_path(export, 0))["profile.recounts"], 0)

    def test_a_backtrace_shows_inlined_frames(self):
        for mode in MODES:
            with self.subTest(mode):
                result = self.weft("run", "--threads", 1, *mode, "--invoke", "fail", self.module, TURNS, status=134)
                self.assertEqual(re.findall(r"#\d (\w+)", result.err), ["broken", "call", "fail"])

    def saved_profile(self, *options):
        self.sum("--profile-out", "saved", *options)
        return (self.folder / "saved").read_text()

    def test_a_profile_of_any_tier_guides_the_first_compilation(self):
        for mode in MODES[:3]:
            with self.subTest(mode):
                self.saved_profile(*mode)
                self.assertEqual(statistics(self.sum("--profile-in", "saved", turns=8))["inline.guarded"], 1)
        report = self.weft("compile", "--profile-in", "saved", "--inline-report", self.module).err
        self.assertIn("behind a method test", report)

    def test_a_wrong_profile_changes_no_result(self):
        self.saved_profile()
        for mode in MODES:
            with self.subTest(mode):
                self.sum(*mode, "--profile-in", "saved", first=5)

    def test_a_profile_as_an_editor_saves_it(self):
        for end in "\r\n", "\r":
            edited = self.write("edited", "\ufeff" + self.saved_profile().replace("\n", end))
            self.assertEqual(statistics(self.sum("--profile-in", edited, turns=8))["inline.guarded"], 1)

    def test_a_bad_profile_is_refused_before_anything_runs(self):
        text = self.saved_profile()
        for words, content in {"bad:1: error: this is not a profile": "", "it is cut short": text[:text.index("end")],
                               "its checksum is wrong": text.replace("runs ", "runs 1", 1),
                               "of a version": text.replace("profile 1", "profile 2")}.items():
            with self.subTest(words):
                self.refuses("run", "--profile-in", self.write("bad", content), "--invoke", "fail", self.module, 0,
                             status=1, saying=words)
        other = self.wat('(module (func (export "_start") unreachable))', "other.wasm")
        self.refuses("run", "--profile-in", "saved", other, status=1, saying="another program")
        self.refuses("run", "--profile-in", "absent", other, status=2, saying="absent")

    def test_a_run_that_traps_leaves_its_profile(self):
        self.weft("run", "--profile-out", "saved", "--invoke", "fail", self.module, TURNS, status=134)
        self.sum("--profile-in", "saved")
