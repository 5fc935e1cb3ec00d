"""Transforms small modules that are written as in spirv_rules.py, and shows their blocks in the same way."""
import re
import subprocess

from spirv_rules import module
from spirv_tools import is_recent
from support import CommandTest

HAS_SPIRV_VAL = is_recent()
DECLARATIONS = """%true = OpConstantTrue %bool, %false = OpConstantFalse %bool, %two = OpConstant %int 2,
    %n = OpUndef %int, %private = OpTypePointer Private %int, %cell = OpVariable %private Private"""
SHORTHANDS = {"work": "OpStore %cell %one", "barrier": "OpControlBarrier %two %two %zero"}


def sketch(body, declarations="", **options):
    for word, instruction in SHORTHANDS.items():
        body = re.sub(rf"(?<!%)\b{word}\b(?!:)", instruction, body)
    return module(body, declarations=f"{DECLARATIONS}, %zero = OpConstant %int 0, {declarations}", **options)


def squeezed(outline):
    return " ".join(outline.replace(",", ", ").split())


class OutlineTest(CommandTest):
    def numbered(self, text):
        """Gives each %name a number, which lasts through the test."""
        self.numbers = getattr(self, "numbers", {})
        return re.sub(r"%([a-z]\w*)", lambda name: f"%{self.numbers.setdefault(name[1], len(self.numbers) + 1)}", text)

    def transform(self, command, text, *options):
        """Returns the result of the command, whose `text` is the valid module that it wrote."""
        self.write("in.spvasm", self.numbered(text))
        result = self.weft(command, "in.spvasm", *options, "-o", "out.spv")
        self.weft("check", "out.spv")
        if HAS_SPIRV_VAL:
            verdict = subprocess.run(["spirv-val", self.folder / "out.spv"], capture_output=True, text=True)
            self.assertEqual(verdict.stderr, "")
        names = {str(number): name for name, number in self.numbers.items()}
        raw = self.weft("dis", "--raw-id", "out.spv").out
        result.text = re.sub(r"%(\d+)", lambda id: "%" + names.get(id[1], id[1]), raw)
        return result

    def outline(self, text):
        """The blocks of the first function."""
        body = re.search(r"(?s)%\w+ = OpLabel.*?(?=\s*OpFunctionEnd)", text)[0]
        body = re.sub(r"%(\w+) = OpLabel,", r"\1:", ", ".join(map(str.strip, body.splitlines())))
        body = re.sub(r"OpSelectionMerge (\S+) None, OpBranchConditional %c (\S+) ([^\s,]+)(?=,)", r"if \2 \3 \1", body)
        body = re.sub(r"OpLoopMerge (\S+) (\S+) None, OpBranchConditional %c (\S+) \1(?=,)", r"loop \3 \2 \1", body)
        for word, instruction in SHORTHANDS.items():
            body = body.replace(instruction, word)
        return body


class StepTest(OutlineTest):
    def replay(self, text, log):
        self.write("steps.log", self.numbered(text + "\0" + log).split("\0")[1].replace("%", ""))
        return self.transform("fuzz", text, "--replay", "steps.log")

    def abridged(self, text):
        """The outline, where NEVER or ALWAYS stands for a hidden condition whose ids start at 500."""
        return re.sub(r"%507 = OpIAdd .*? %510 = (\w+) %bool %509 %one",
                      lambda found: {"OpIEqual": "NEVER", "OpINotEqual": "ALWAYS"}[found[1]], self.outline(text))

    def assert_skipped(self, body, step, reason, options):
        result = self.replay(sketch(body, **options), step)
        self.assertRegex(result.err, rf"^steps.log:1: warning: {step.split()[0]} is skipped: .*{reason}")
        self.assertEqual(self.outline(result.text), squeezed(body))


def add_tests(test_class, rows):
    """Each row is a name, and the arguments of the class's `check`."""
    for name, *arguments in rows:
        setattr(test_class, "test_" + re.sub(r"\W+", "_", name), lambda self, given=arguments: self.check(*given))
