"""`weft fuzz` and `weft reduce` as commands: logs, hunts, reduction, and tests that misbehave."""
import os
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
        for placeholder in ("{}", "'{}'", '"{}"', ""):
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
