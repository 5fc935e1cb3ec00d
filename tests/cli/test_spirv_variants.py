"""`weft fuzz` and `weft opt` on whole modules: what comes out is valid, and computes the same."""
import collections
import hashlib
import random
import subprocess

from spirv_modules import Module, mutant, random_module
from spirv_programs import animated, behaviour, blocks_of
from spirv_tools import corpus_verdicts, needs_spirv_tools, rejected_by_spirv_val
from support import ROOT, CommandTest, needs_corpus

CONTROL_KINDS = {"move-block-down", "split-block", "merge-blocks", "add-dead-block", "add-dead-break", "add-dead-continue",
                 "add-loop-preheader", "swap-branch-operands", "wrap-in-selection", "permute-phi-operands", "select-to-branch",
                 "set-branch-weights", "set-loop-control", "set-selection-control"}
FUNCTION_KINDS = {"add-parameter", "inline-function", "set-function-control"}  # these need a call
MODELLED_KINDS = CONTROL_KINDS | FUNCTION_KINDS | {"obscure-constant", "swap-operands", "pass-through-phi", "add-dead-store",
                                                   "outline-function"}  # whose instructions spirv_programs.py can run
KINDS = MODELLED_KINDS | {"add-synonym", "pass-through-composite", "rebuild-composite", "pass-through-variable"}
SAMPLE = ROOT / "tests/spirv_transform"


def only(kinds):
    return [f"--only={kind}" for kind in kinds]


class VariantTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.kinds = collections.Counter()

    def read(self, name):
        return (self.folder / name).read_bytes()

    def block_count(self, name):
        return len(blocks_of(Module.read(self.read(name))))

    def fuzz(self, source, seed, name, *options):
        log = self.weft("fuzz", source, "--seed", seed, *options, "--record", "-", "-o", name).out
        self.kinds.update(line.split()[0] for line in log.splitlines())
        return log


class GeneratedPrograms(VariantTest):
    def program(self, seed):
        """Every other one has its control flow mutated, within the rules."""
        source = random.Random(seed)
        module = random_module(source)
        for _ in range(seed % 2 * 4):
            changed = mutant(source, module)
            if self.weft("check", self.write("mutant.spv", bytes(changed)), status=None).returncode == 0:
                module = changed
        return self.write("program.spv", bytes(animated(source, module)))

    def make_variants(self, seed, kinds):
        """The last has a log that has lost a third of its steps, as it would in reduction."""
        program = self.program(seed)
        names = [f"{seed}-{what}.spv" for what in ("optimized", "fuzzed", "both", "thinned")]
        self.weft("opt", program, "-o", names[0])
        log = self.fuzz(program, seed, names[1], "--steps", 80, *only(kinds))
        self.weft("opt", names[1], "-o", names[2])
        self.weft("fuzz", program, "--replay", "-", "-o", "again.spv", stdin=log)
        self.assertEqual(self.read("again.spv"), self.read(names[1]))
        thinned = "\n".join(line for number, line in enumerate(log.splitlines()) if number % 3)
        self.weft("fuzz", program, "--replay", "-", "-o", names[3], stdin=thinned)
        return names

    def test_variants_store_the_same_values(self):
        for seed in range(40):
            names = self.make_variants(seed, MODELLED_KINDS)
            self.weft("check", *names)
            expected = behaviour(self.read("program.spv"))
            for name in names:
                self.assertEqual(behaviour(self.read(name)), expected, name)
        self.assertEqual(set(self.kinds), MODELLED_KINDS)

    @needs_spirv_tools
    def test_spirv_val_accepts_the_variants(self):
        for seed in range(100, 140):
            self.make_variants(seed, KINDS)
        (self.folder / "mutant.spv").unlink()
        self.assertEqual(rejected_by_spirv_val(self.folder), {})


class Sample(VariantTest):
    def test_logs_of_version_1_keep_their_meaning(self):
        for name, kinds, digest in [("version-1.log", CONTROL_KINDS, "4f501c4d3188f49a"), ("seed-1.log", KINDS, "f1adf749cc662d96")]:
            self.assertEqual({line.split()[0] for line in (SAMPLE / name).read_text().splitlines()}, kinds)
            result = self.weft("fuzz", SAMPLE / "subject.spvasm", "--replay", SAMPLE / name, "-o", "-")
            self.assertEqual(result.err, "")
            words_after_header = result.stdout[20:]
            self.assertEqual(hashlib.sha256(words_after_header).hexdigest()[:16], digest)

    def test_a_seed_gives_the_same_log_everywhere(self):
        log = self.fuzz(SAMPLE / "subject.spvasm", 1, "out.spv", "--steps", 200)
        self.assertEqual(log, (SAMPLE / "seed-1.log").read_text())

    def test_only_takes_each_kind(self):
        self.fuzz(SAMPLE / "subject.spvasm", 1, "calling.spv", "--steps", 5, "--only", "outline-function")
        for kind in KINDS:
            self.kinds.clear()
            self.fuzz("calling.spv" if kind in FUNCTION_KINDS else SAMPLE / "subject.spvasm", 1, "out.spv", "--steps", 3, "--only", kind)
            self.assertEqual(set(self.kinds), {kind})

    @needs_spirv_tools
    def test_an_optimizer_does_not_see_through_the_conditions(self):
        def branches_left(name):
            optimized = subprocess.check_output(["spirv-opt", "-O", self.folder / name, "-o", "-"])
            return self.weft("dis", "-", stdin=optimized).out.count("OpBranchConditional")

        self.fuzz(SAMPLE / "subject.spvasm", 1, "plain.spv", "--steps", 0)
        for kind in ("add-dead-block", "add-dead-break", "add-dead-continue", "wrap-in-selection"):
            self.fuzz(SAMPLE / "subject.spvasm", 1, "out.spv", "--steps", 5, "--only", kind)
            self.assertGreater(branches_left("out.spv"), branches_left("plain.spv"), kind)


@needs_corpus("spirv")
@needs_spirv_tools
class Corpus(VariantTest):
    def test_spirv_val_accepts_every_valid_module_after_opt_and_after_fuzz(self):
        rows = [row for part in ("shaders", "cfg", "ssa") for row in corpus_verdicts(part)]
        for seed, (path, environment, is_valid) in enumerate(rows):
            if is_valid:
                self.weft("opt", path, "--target-env", environment, "-o", f"{path.stem}-optimized.spv")
                self.fuzz(path, seed, f"{path.stem}-fuzzed.spv", "--target-env", environment)
        self.assertEqual(rejected_by_spirv_val(self.folder), {})
        self.assertEqual(set(self.kinds), KINDS)

    def test_opt_leaves_no_more_blocks_than_spirv_opt(self):
        for path, _, _ in corpus_verdicts("shaders")[::3]:
            self.weft("opt", path, "-o", "ours.spv")
            subprocess.run(["spirv-opt", "--eliminate-dead-branches", "--merge-blocks", "--cfg-cleanup", path,
                            "-o", self.folder / "theirs.spv"], check=True)
            self.assertLessEqual(self.block_count("ours.spv"), self.block_count("theirs.spv"), path.name)
