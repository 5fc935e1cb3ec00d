"""`weft reduce` without a log: what is left of a module, and that every module on the way is valid."""
import collections
import random

from spirv_modules import random_module
from spirv_outline import OutlineTest, add_tests, sketch, squeezed
from spirv_programs import animated
from spirv_tools import corpus_verdicts, needs_spirv_tools, rejected_by_spirv_val
from support import ROOT, CommandTest, needs_corpus

SUBJECT = ROOT / "tests/spirv_transform/subject.spvasm"
NEGATE = "%x = OpSNegate %int %one"
CALL = "entry: %r = OpFunctionCall %int %f %two, OpReturn"
CALLEE = dict(declarations="%unary = OpTypeFunction %int %int", capabilities="Shader",
              modes='OpEntryPoint GLCompute %main "main", OpExecutionMode %main LocalSize 1 1 1',
              after="%f = OpFunction %int None %unary, %k = OpFunctionParameter %int, f0: %d = OpSNegate %int %k, OpReturnValue %d,"
                    " OpFunctionEnd")

# The text before, the patterns that the test asks for, and the first function's blocks afterwards.
SHAPES = [
    ("an arm takes the place of its selection", f"entry: if %a %b %join, a: work, OpBranch %join, b: {NEGATE}, OpBranch %join, join: OpReturn",
     ["OpSNegate"], f"entry: {NEGATE}, OpReturn"),
    ("a body takes the place of its loop, whatever breaks from it",
     "entry: OpBranch %head, head: loop %body %next %out, body: if %a %b %join, a: %y = OpNot %int %one, OpBranch %out,"
     f" b: {NEGATE}, OpBranch %next, join: OpUnreachable, next: OpBranch %head, out: OpReturn",
     ["OpSNegate"], f"entry: {NEGATE}, OpReturn"),
    ("a case takes the place of its switch",
     f"entry: OpSelectionMerge %out None, OpSwitch %n %a 1 %b 2 %out, a: OpBranch %out, b: {NEGATE}, OpBranch %out, out: OpReturn",
     ["OpSNegate"], f"entry: {NEGATE}, OpReturn"),
    ("unreachable code stays if the fault needs it", f"entry: work, OpReturn, a: {NEGATE}, work, OpReturn",
     ["OpSNegate"], f"entry: OpReturn, a: {NEGATE}, OpReturn"),
    ("a chain is shortened", "entry: %v = OpVariable %pointer Function, %71 = OpSNegate %int %one, %y = OpIAdd %int %71 %two,"
     " OpStore %v %y, %z = OpLoad %int %v, %x = OpNot %int %z, OpReturn",
     ["OpSNegate", "OpNot"], None),
    ("a callee becomes the entry point", CALL, ["OpSNegate"], None, CALLEE),
]


class Shapes(OutlineTest):
    def reduce(self, text, *patterns):
        self.write("in.spvasm", self.numbered(text))
        test = " && ".join(f"grep -q '{self.numbered(pattern)}' {{}}" for pattern in patterns)
        self.weft("reduce", "in.spvasm", "--test", test, "-o", "reduced.spvasm")
        return self.transform("fuzz", (self.folder / "reduced.spvasm").read_text(), "--seed=0", "--steps=0").text

    def check(self, body, patterns, expected, options={}):
        text = self.reduce(sketch(body, **options), *patterns)
        self.assertEqual(text.count("= OpFunction "), 1)
        self.assertEqual(text.count("OpConstant") + text.count("OpUndef"), 1)
        if expected:
            self.assertRegex(self.outline(text), "^" + squeezed(expected).replace("%one", r"%\w+") + "$")
        else:
            self.assertEqual(self.outline(text).count("="), len(patterns))

    def test_members_go_and_the_rest_keep_their_offsets(self):
        text = self.reduce(sketch(
            "entry: %e = OpAccessChain %word %buffer %two, %x = OpLoad %int %e, OpReturn",
            modes="OpDecorate %block Block," + ",".join(f"OpMemberDecorate %block {at} Offset {4 * at}" for at in range(4)),
            declarations="%block = OpTypeStruct %int %int %int %int, %whole = OpTypePointer StorageBuffer %block,"
                         "%word = OpTypePointer StorageBuffer %int, %buffer = OpVariable %whole StorageBuffer"), "OpLoad")
        self.assertIn("%block = OpTypeStruct %int\n", text)
        self.assertIn("OpMemberDecorate %block 0 Offset 8", text)

    def test_a_callee_is_inlined(self):
        text = self.reduce(sketch(CALL.replace("OpReturn", "%x = OpNot %int %r, OpReturn"), **CALLEE), "OpSNegate", "OpNot %int %r$")
        self.assertEqual(text.count("= OpFunction "), 1)

    def test_a_function_that_must_stay_loses_its_parameter_and_result(self):
        text = self.reduce(sketch(CALL, **CALLEE), "OpFunctionCall")
        self.assertNotIn("OpTypeInt", text)


add_tests(Shapes, SHAPES)


class Command(CommandTest):
    def reduce(self, test, *options, **more):
        return self.weft("reduce", SUBJECT, "--test", test, *options, "-o", "out.spvasm", **more)

    def test_only_what_the_fault_needs_is_left(self):
        self.assertRegex(self.reduce("grep -q OpShiftRightLogical").err, r"^reduced 68 instructions to 13 in \d\d tests\n$")

    def test_jobs_do_not_change_the_result(self):
        results = set()
        for jobs in 1, 3:
            self.reduce("grep -q OpPhi {} && grep -q OpStore {}", "--jobs", jobs)
            results.add((self.folder / "out.spvasm").read_text())
        self.assertEqual(len(results), 1)

    def test_an_interrupt_leaves_the_smallest_so_far(self):
        result = self.reduce("echo >> runs; [ $(wc -l < runs) -lt 12 ] || kill -INT $PPID; grep -q OpPhi {}", status=130)
        self.assertRegex(result.err, "^stopped after reducing 68 instructions to [1-6]")
        self.weft("check", "out.spvasm")

    def test_nothing_is_written_without_a_fault(self):
        self.assertIn("does not show the fault", self.reduce("false", status=1).err)
        self.assertFalse((self.folder / "out.spvasm").exists())

    def test_what_needs_a_log_is_refused(self):
        for words in [SUBJECT, "--compare"], [SUBJECT, "--test=true", "--record=a.log"], [ROOT / "tests/tools/subject.weft", "--test=true"]:
            self.refuses("reduce", *words, "-o", "out", status=2, saying="--replay LOG")


@needs_spirv_tools
class EveryStep(CommandTest):
    def keep_candidates(self, source, chance, *options):
        """The test asks for one of the module's rarer instructions, and keeps all that it is given."""
        counts = collections.Counter(word for word in self.weft("dis", source).out.split() if word.startswith("Op"))
        wanted = chance.choice(sorted(counts))
        self.weft("reduce", source, *options, "-o", "out.spvasm", "--test", f"cp {{}} $$.spvasm; grep -qw {wanted} {{}}")
        for text in self.folder.glob("[0-9]*.spvasm"):
            self.weft("asm", text, "-o", f"{text.stem}.spv")
            text.unlink()

    def test_spirv_val_accepts_each_candidate(self):
        for seed in range(12):
            chance = random.Random(seed)
            self.weft("fuzz", self.write("program", bytes(animated(chance, random_module(chance)))), "--seed", seed, "-o", "variant")
            self.keep_candidates("variant", chance)
        self.assertGreater(len(list(self.folder.glob("*.spv"))), 100)
        self.assertEqual(rejected_by_spirv_val(self.folder), {})

    @needs_corpus("spirv")
    def test_and_each_candidate_of_real_shaders(self):
        for seed, (path, environment, _) in enumerate(corpus_verdicts("shaders")[::20]):
            self.keep_candidates(path, random.Random(seed), "--target-env", environment)
        self.assertEqual(rejected_by_spirv_val(self.folder), {})
