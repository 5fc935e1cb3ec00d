"""`weft fuzz` and `weft reduce` as commands: logs, hunts, reduction, and tests that misbehave."""
import os
import re
import shutil
import signal
import subprocess
import time

from support import PATIENCE, ROOT, WEFT, CommandTest

SHADER = ROOT / "tests/spirv_transform/subject.spvasm"
LOG = ROOT / "tests/spirv_transform/version-1.log"
IR = ROOT / "tests/tools/subject.weft"
HAS_NEGATION = "grep -q OpLogicalNot {}"
FEW_KINDS = ["--only=swap-branch-operands", "--only=set-selection-control", "--only=split-block"]
MEASURES_ITS_FRAME = """
function @main() -> i64 {
    %outer = slot 16
    %inner = call @address()
    %distance = sub %outer, %inner
    return %distance
}

function @address() -> i64 {
    %own = slot 16
    return %own
}
"""


class VariantTest(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "scratch").mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.folder / "scratch")}

    def tearDown(self):
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])

    def weft(self, *arguments, **options):
        return super().weft(*arguments, **{"env": self.environment, **options})

    def text(self, name):
        return (self.folder / name).read_text()

    def kinds(self, name):
        return [line.split()[0] for line in self.text(name).splitlines()]

    def assert_absent(self, name):
        self.assertFalse((self.folder / name).exists())


class Logs(VariantTest):
    def test_seeds_differ_and_each_replays_from_its_log(self):
        for source in (SHADER, IR):
            variants = set()
            for seed in (1, 2, 2**64 - 1):
                variant = self.weft("fuzz", source, "--seed", seed, "--record", "steps.log", "-o", "-").stdout
                self.assertEqual(len(self.kinds("steps.log")), 50)
                self.assertEqual(self.weft("fuzz", source, "--replay", "steps.log", "-o", "-").stdout, variant)
                variants.add(variant)
            self.assertEqual(len(variants), 3)

    def test_a_log_of_version_1_for_ir_still_applies(self):
        result = self.weft("fuzz", IR, "--replay", IR.with_name("version-1.log"), "-o", "out.weft")
        self.assertEqual(result.err, "")
        self.assertEqual(self.weft("run", "out.weft", 27).out, self.weft("run", IR, 27).out)

    def test_a_log_may_be_saved_by_any_editor(self):
        clean = self.weft("fuzz", SHADER, "--replay", LOG, "-o", "-").stdout
        messy = "\ufeff# found on Monday\r\n\r\n" + LOG.read_text().replace(" ", " \t").replace("\n", " \r\n").rstrip()
        for text in messy, messy.replace("\r\n", "\r"):
            result = self.weft("fuzz", SHADER, "--replay", self.write("messy.log", text), "-o", "-")
            self.assertEqual((result.stdout, result.err), (clean, ""))

    def test_a_skipped_step_is_not_recorded(self):
        self.write("steps.log", "move-block-down 9999\n" + LOG.read_text() + "move-block-down 9998")
        self.weft("fuzz", SHADER, "--replay", "steps.log", "--record", "applied.log", "-o", "out.spv")
        self.assertEqual((self.folder / "applied.log").read_text(), LOG.read_text())

    def test_a_step_that_does_not_apply_is_skipped_with_its_line(self):
        self.write("steps.log", "\nmove-block-down 9999\n")
        result = self.weft("fuzz", SHADER, "--replay", "steps.log", "-o", "-")
        self.assertEqual(result.err, "steps.log:2: warning: move-block-down is skipped: there is no such block\n")
        self.assertEqual(result.stdout, self.weft("fuzz", SHADER, "--seed", 1, "--steps", 0, "-o", "-").stdout)

    def test_a_malformed_log_is_refused_with_its_line(self):
        for line, complaint in [("move-block-up 1", "no kind of step"), ("move-block-down", "takes 1 operand, not 0"),
                                ("move-block-down -1", "not a decimal"), ("move-block-down 4294967296", "32 bits")]:
            self.write("steps.log", f"move-block-down 1\n{line}\n")
            result = self.refuses("fuzz", SHADER, "--replay", "steps.log", "-o", "out.spv", status=1, saying=complaint)
            self.assertRegex(result.err, "^steps.log:2: error: ")
        self.assert_absent("out.spv")

    def test_mistakes_in_the_command_line(self):
        for words, complaint in [
            ([], "--seed N is missing"), (["--seed=1", "--only=split"], "split-block"),
            (["--seed=1", "--replay", LOG], "does not go with"), (["--seed=1", "--count=2"], "either"),
            (["--seed=1", "--test=true"], "--count"), (["--seed=1", "--tier=quick"], "needs --compare"),
            (["--replay=absent.log"], "absent.log"), (["--seed=1", "--count=1", "--test=no-such-compiler {}"], "cannot find"),
        ]:
            self.refuses("fuzz", SHADER, *words, "-o", "out.spv", status=2, saying=complaint)
        self.assert_absent("out.spv")

    def test_the_output_may_be_the_input(self):
        shutil.copy(IR, self.folder / "a.weft")
        self.weft("fuzz", "a.weft", "--seed", 1, "-o", "a.weft")
        self.assertEqual(self.text("a.weft"), self.weft("fuzz", IR, "--seed", 1, "-o", "-").out)


class Searches(VariantTest):
    def hunt(self, test, *options, **more):
        return self.weft("fuzz", SHADER, "--seed", 1, "--count", 5, *FEW_KINDS, "--test", test, *options, "--record", "out.log",
                         "-o", "out.spvasm", **more)

    def reduce(self, test, *options, **more):
        return self.weft("reduce", SHADER, "--replay", LOG, "--test", test, *options, "--record", "out.log",
                         "-o", "out.spvasm", **more)

    def test_a_hunt_reduces_what_it_finds(self):
        self.assertIn("seed 1 shows the fault", self.hunt(HAS_NEGATION).err)
        self.assertEqual(self.kinds("out.log"), ["swap-branch-operands"])
        self.weft("fuzz", SHADER, "--replay", "out.log", "-o", "again.spvasm")
        self.assertEqual(self.text("again.spvasm"), self.text("out.spvasm"))

    def test_reduction_keeps_each_step_that_matters(self):
        self.reduce(f"{HAS_NEGATION} && grep -q Flatten {{}}")
        self.assertEqual(sorted(self.kinds("out.log")), ["set-selection-control", "swap-branch-operands"])

    def test_a_hunt_that_finds_nothing_writes_nothing(self):
        self.assertIn("none of 5 variants", self.hunt("false").err)
        self.assert_absent("out.spvasm")

    def test_a_hunt_stops_if_the_original_shows_the_fault(self):
        self.assertIn("the original already", self.hunt("echo >> runs; true {}", status=1).err)
        self.assertEqual(self.text("runs"), "\n")

    def test_reduction_stops_if_the_whole_log_does_not_show_the_fault(self):
        self.assertIn("the whole log does not", self.reduce("false", status=1).err)
        self.assert_absent("out.spvasm")

    def test_the_path_is_one_word_however_it_is_spelled_and_quoted(self):
        odd = self.folder / "a 'b' \"c\" $(d)"
        odd.mkdir()
        for placeholder in ("{}", "'{}'", '"{}"', "", '"$(realpath {})"', '"`realpath {}`"'):
            self.hunt(f"grep -q OpLogicalNot {placeholder}", "--steps=20", env={**os.environ, "TMPDIR": str(odd)})
            self.assertEqual(self.kinds("out.log"), ["swap-branch-operands"])
            (self.folder / "out.log").unlink()

    def test_a_test_that_hangs_or_crashes_shows_no_fault(self):
        result = self.hunt(f"{HAS_NEGATION} && sleep 1000", "--test-timeout=0.2", "--count=1")
        self.assertIn("passed the limit of 0.2 s", result.err)
        self.assertIn("none of", self.hunt(f"{HAS_NEGATION} && kill -KILL $$").err)

    def test_an_interrupt_leaves_the_best_so_far(self):
        test = f"echo >> runs; [ $(wc -l < runs) -lt 6 ] || (touch waiting; sleep 1000); {HAS_NEGATION}"
        process = subprocess.Popen([WEFT, "reduce", SHADER, "--replay", LOG, "--test", test, "--test-timeout=1000",
                                    "--record", "out.log", "-o", "out.spvasm"], cwd=self.folder, env=self.environment,
                                   stderr=subprocess.DEVNULL)
        while not (self.folder / "waiting").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 130)
        self.assertIn("OpLogicalNot", self.text("out.spvasm"))
        self.assertIn(len(self.kinds("out.log")), range(2, 60))


class Hunts(VariantTest):
    NEGATION = "grep -q OpLogicalNot {} && echo \"{}:$$: cannot negate %x$$\" >&2"
    FLATTENING = "grep -q Flatten {}"

    def hunt(self, test, *options, **more):
        return self.weft("fuzz", SHADER, "--seed", 1, "--count", 12, "--steps", 2, *FEW_KINDS, "--test", test, *options,
                         "--record", "bug.log", "-o", "bug.spvasm", **more)

    def test_like_finds_are_grouped_by_their_message_or_else_by_their_steps(self):
        report = self.hunt(f"{self.NEGATION} || {self.FLATTENING}", "--keep-going").err
        self.assertRegex(report, r"\d+ of 12 variants show a fault, in 2 groups\n")
        groups = dict(re.findall(r"\d+ like (bug\S*)\.spvasm: (variant.spvasm:|after set-selection-control)", report))
        self.assertEqual(len(groups), 2)
        self.assertIn("bug", groups)
        for name, description in groups.items():
            self.assertEqual(self.kinds(f"{name}.log"), ["swap-branch-operands" if ":" in description else "set-selection-control"])

    def test_crashes_are_told_apart_by_their_steps(self):
        test = "grep -qE 'OpLogicalNot|Flatten' {} && ! sh -c 'kill -SEGV $$'"
        self.assertIn("Segmentation fault, after set-selection-control\n", self.hunt(f"ulimit -c 0; {test}", "--keep-going").err)

    def test_jobs_change_nothing_but_the_time(self):
        for options in [], ["--keep-going"]:
            results = {(self.hunt(self.FLATTENING, "--jobs", jobs, *options).err, self.text("bug.log")) for jobs in (1, 4)}
            self.assertEqual(len(results), 1)

    def test_jobs_run_at_once_in_folders_of_their_own(self):
        """But for that of the original, each run waits until three have started."""
        test = "dirname {} >> runs; until [ $(wc -l < runs) = 1 -o $(wc -l < runs) -gt 3 ]; do sleep 0.01; done; false"
        self.assertEqual(self.hunt(test, "--jobs=3", "--test-timeout=60").err, "none of 12 variants shows the fault\n")
        self.assertEqual(len(set(self.text("runs").splitlines())), 3)

    def test_a_script_can_tell_a_find_from_none(self):
        self.hunt("false", "--fail-on-find", status=0)
        self.hunt(self.FLATTENING, "--fail-on-find", status=3)
        self.assertEqual(self.kinds("bug.log"), ["set-selection-control"])

    def test_the_output_of_the_test_is_shown_on_request(self):
        test = "echo said; echo complained >&2; false"
        self.assertNotIn("said", self.hunt(test).err)
        result = self.hunt(test, "--show-output", "--count=1")
        self.assertEqual((result.out, result.err), ("", "said\ncomplained\n" * 2 + "none of 1 variants shows the fault\n"))

    def test_a_later_group_does_not_replace_the_input(self):
        test = f"{self.NEGATION} || {self.FLATTENING}"
        second = re.search(r"like (bug-seed-\d+.spvasm)", self.hunt(test, "--keep-going").err)[1]
        shutil.copy(SHADER, self.folder / second)
        self.refuses("fuzz", second, "--seed", 1, "--count", 12, "--steps", 2, *FEW_KINDS, "--test", test, "--keep-going",
                     "-o", "bug.spvasm", status=2, saying="would destroy")
        self.assertEqual(self.text(second), SHADER.read_text())


class Optimizers(VariantTest):
    """The faulty optimizer takes a negation for a copy."""

    FAULTY = f"'{WEFT}' dis {{}} | sed s/OpLogicalNot/OpCopyObject/ | '{WEFT}' asm - --kind spvasm -o {{out}}"

    def run_with(self, optimizer, *words, **more):
        self.write("data", bytes(range(16)))
        return self.weft(*words, "--optimizer", optimizer, "--buffer", "0:0=data", "-o", "bug.spvasm", **more)

    def hunt(self, optimizer, **more):
        return self.run_with(optimizer, "fuzz", SHADER, "--seed", 1, "--count", 3, "--steps", 5, *FEW_KINDS, "--record", "bug.log", **more)

    def test_a_sound_one_shows_no_fault_wherever_it_writes(self):
        for output in "{out}", "-":
            self.assertEqual(self.hunt(f"'{WEFT}' opt {{}} -o {output}").err, "none of 3 variants shows the fault\n")

    def test_a_wrong_result_is_found_and_the_module_is_then_reduced(self):
        self.assertIn("the optimizer's output gives another result", self.hunt(self.FAULTY).err)
        self.assertEqual(self.kinds("bug.log"), ["swap-branch-operands"])
        before = self.text("bug.spvasm")
        self.assertIn("gives another result", self.run_with(self.FAULTY, "reduce", "bug.spvasm", "--timeout=0.2").err)
        self.assertLess(len(self.text("bug.spvasm")), len(before) * 0.7)
        self.assertRegex(self.text("bug.spvasm"), "(?s)OpLogicalNot.*OpStore")

    def test_a_crash_and_an_invalid_output_are_faults(self):
        on_negation = f"if '{WEFT}' dis {{}} | grep -q OpLogicalNot; then %s; else cat {{}}; fi"
        self.assertIn("the optimizer is killed by signal 9", self.hunt(on_negation % "kill -KILL $$").err)
        self.assertIn("the optimizer's output ends with status 1: optimized.spv:", self.hunt(on_negation % "head -c 200 {}").err)

    def test_one_that_cannot_work_is_refused(self):
        self.assertIn("cannot find or run", self.hunt("no-such-optimizer", status=2).err)
        self.assertIn("writes nothing to standard output", self.hunt("true", status=2).err)
        self.assertIn("already shows the fault: the optimizer ends with status 1: no", self.hunt("echo no >&2; false", status=1).err)


class Comparisons(VariantTest):
    def test_variants_of_ir_agree_in_each_tier(self):
        for tier in ("quick", "optimized"):
            result = self.weft("fuzz", IR, "--seed", 1, "--count", 15, "--steps", 100, "--compare", "--tier", tier, "--verify",
                               "-o", "out.weft", 27)
            self.assertEqual(result.err, "none of 15 variants shows the fault\n")

    def test_variants_of_a_shader_agree_and_save_nothing(self):
        self.write("data", bytes(range(32)))
        result = self.weft("fuzz", SHADER, "--seed", 1, "--count", 15, "--compare", "--groups", 2, "--buffer", "0:0=data",
                           "--save", "0:0=data", "-o", "out.spv")
        self.assertEqual(result.err, "none of 15 variants shows the fault\n")
        self.assertEqual((self.folder / "data").read_bytes(), bytes(range(32)))

    def test_a_difference_is_found_and_reduced(self):
        """No variant of a proper program differs, but this one measures its own frame."""
        self.write("self.weft", MEASURES_ITS_FRAME)
        self.weft("fuzz", "self.weft", "--seed", 1, "--count", 5, "--only", "pass-through-slot", "--compare", "--tier=quick",
                  "--record", "out.log", "-o", "out.weft")
        self.assertEqual(self.kinds("out.log"), ["pass-through-slot"])

    def test_an_original_that_cannot_run_is_refused(self):
        self.refuses("fuzz", IR, "--seed", 1, "--count", 1, "--compare", "-o", "out.weft", status=2, saying="cannot be run")
        self.write("spin.weft", "function @main() {\njump spin\nspin:\njump spin\n}")
        self.refuses("fuzz", "spin.weft", "--seed", 1, "--count", 1, "--compare", "--timeout=0.1", "-o", "out.weft", status=1,
                     saying="the original already")
