"""weft check on SPIR-V: each rule, the corpus's verdicts, and mutants held against spirv-val."""
import os
from random import Random

from spirv_modules import LABEL, Module, mutant, random_module
from spirv_rules import CASES, LIMITS, diamond, module
from spirv_tools import CheckTest, corpus_verdicts, needs_spirv_tools, rejected_by_spirv_val
from support import needs_corpus

MUTANTS = int(os.environ.get("WEFT_SPIRV_MUTANTS", 1500))
BATCH = 500


class Rules(CheckTest):
    def test_each_rule_has_its_message(self):
        messages = self.rejected(*(self.write(f"{name}.spvasm", text) for name, text, _ in CASES + LIMITS))
        for name, _, words in CASES + LIMITS:
            with self.subTest(name):
                if words:
                    self.assertIn(words, messages.get(f"{name}.spvasm", "valid"))
                else:
                    self.assertIsNone(messages.get(f"{name}.spvasm"))

    @needs_spirv_tools
    def test_binaries_get_the_verdicts_of_spirv_val(self):
        ours = self.rejected(*(self.assemble(f"{name}.spv", text) for name, text, _ in CASES))
        self.assertEqual(set(ours), {f"{name}.spv" for name, _, words in CASES if words})
        self.assertEqual(set(ours), set(rejected_by_spirv_val(self.folder)))

    def test_a_message_has_the_place_and_the_names(self):
        text = diamond("if %merge %more %merge, more:", modes='OpName %entry "outer if"')
        line = text.splitlines().index("%left = OpLabel") + 2
        self.refuses("check", self.write("a.spvasm", text), status=1,
                     saying=f"a.spvasm:{line}: error: block %merge is already the merge of %outer if\n")
        message = self.rejected(self.assemble("a.spv", text))["a.spv"]
        self.assertRegex(message, r"^word \d+: error: block %\d+ is already the merge of %outer if$")
        offset = 4 * int(message.split(":")[0].removeprefix("word "))
        self.assertEqual((self.folder / "a.spv").read_bytes()[offset:offset + 4], bytes([247, 0, 3, 0]))

    def test_ids_of_one_name_are_told_apart(self):
        text = diamond("%x = OpUndef %int", "%y = OpCopyObject %int %x", modes='OpName %left "b", OpName %merge "b"')
        messages = self.rejected(self.write("a.spvasm", text), self.assemble("a.spv", text))
        self.assertIn("block %b (%left), which does not dominate its use in block %b (%merge)", messages["a.spvasm"])
        self.assertIn("block %b (%1), which does not dominate its use in block %b (%2)", messages["a.spv"])

    def test_the_environment_caps_the_version(self):
        name = self.assemble("a.spv", module(version=4, capabilities="Shader", modes='OpEntryPoint Vertex %main "main"'))
        self.weft("check", "--target-env", "vulkan1.2", name)
        self.refuses("check", "--target-env=vulkan1.1", name, status=1, saying="1.4, and vulkan1.1 takes at most 1.3")
        self.refuses("check", "--target-env=spv9", name, status=2, saying="it is one of: spv1.0")

    def test_loops_in_a_row_do_not_nest(self):
        loops = "".join(f"b{i}: OpBranch %h{i}, h{i}: loop %h{i} %h{i} %b{i + 1}," for i in range(2000))
        self.weft("check", self.write("a.spvasm", module(f"{loops} b2000: OpReturn")))


@needs_corpus("spirv")
class Corpus(CheckTest):
    def check_part(self, part, count):
        verdicts = corpus_verdicts(part)
        self.assertEqual(len(verdicts), count)
        for environment in {each for _, each, _ in verdicts}:
            chosen = {path: is_valid for path, each, is_valid in verdicts if each == environment}
            binaries = []
            for path in chosen:
                if path.suffix == ".spvasm":
                    binaries.append(path.stem + ".spv")
                    self.weft("asm", "--target-env", environment, path, "-o", binaries[-1])
            invalid = [path for path, is_valid in chosen.items() if not is_valid]
            self.assertEqual(set(self.rejected("--target-env", environment, *chosen, *binaries)),
                             {name for path in invalid for name in (str(path), path.stem + ".spv")})

    def test_control_flow(self):
        self.check_part("cfg", 204)

    def test_ssa(self):
        self.check_part("ssa", 84)

    def test_shaders(self):
        self.check_part("shaders", 250)


class Mutants(CheckTest):
    def test_generated_modules_are_valid(self):
        self.weft("check", *(self.write(f"{seed}.spv", bytes(random_module(Random(seed), 3))) for seed in range(100)))

    def compare(self, make, count):
        valid = 0
        for first in range(0, count, BATCH):
            modules = {f"{seed - first}.spv": mutant(Random(seed), make(Random(-seed)))
                       for seed in range(first, first + BATCH)}
            ours = self.rejected(*(self.write(name, bytes(each)) for name, each in modules.items()))
            theirs = rejected_by_spirv_val(self.folder)
            valid += BATCH - len(theirs)
            for name in set(ours) ^ set(theirs):
                # spirv-val can miss that the entry block is a continue target: see docs/spirv.md.
                if name in theirs or not modules[name].continues_at_entry():
                    self.fail(f"seed {first} + {name}: {ours.get(name) or theirs[name]}")
        self.assertTrue(count / 10 < valid < count / 2)

    @needs_spirv_tools
    def test_of_generated_modules(self):
        self.compare(lambda random: random_module(random, random.randint(0, 2)), MUTANTS)

    @needs_spirv_tools
    @needs_corpus("spirv")
    def test_of_shaders(self):
        shaders = [Module.read(path.read_bytes()) for path, _, _ in corpus_verdicts("shaders")]
        branching = [each for each in shaders if sum(opcode == LABEL for opcode, *_ in each.instructions) > 4]
        self.compare(lambda random: random.choice(branching), MUTANTS // 3)
