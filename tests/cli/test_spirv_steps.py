"""The precondition and the effect of each step of `weft fuzz` on SPIR-V. In a log, %name stands for its id."""
import re

from spirv_outline import StepTest, add_tests, sketch, squeezed
from support import CommandTest

DIAMOND = "entry: work, if %a %b %join, a: OpBranch %join, b: OpBranch %join, join: %x = OpPhi %int %one %a %two %b, OpReturn"
LOOP = ("entry: OpBranch %head, head: %i = OpPhi %int %one %entry %j %latch, loop %body %next %out,"
        " body: OpBranch %rest, rest: OpBranch %next, next: %j = OpIAdd %int %i %one, OpBranch %latch,"
        " latch: OpBranch %head, out: OpReturn")
SELECT = "entry: %x = OpSelect %int %open %one %two, {}OpReturn"
OPEN = dict(declarations="%open = OpSpecConstantTrue %bool")
ENTRY_POINT = dict(OPEN, modes='OpEntryPoint GLCompute %main "main", OpExecutionMode %main LocalSize 1 1 1')
INPUTS = dict(declarations="%input = OpTypePointer Input %int, %varying = OpVariable %input Input")

def built_in(which, listed="%ids"):
    return dict(declarations="%triple = OpTypeVector %int 3, %input = OpTypePointer Input %triple, %ids = OpVariable %input Input",
                capabilities="Shader",
                modes=f'OpEntryPoint GLCompute %main "main" {listed}, OpExecutionMode %main LocalSize 1 1 1,'
                      f" OpDecorate %ids BuiltIn {which}")


TESTED = ("entry: {}%t = OpIEqual %bool %x %one, OpSelectionMerge %join None, OpBranchConditional %t %a %b,"
          " a: work, OpBranch %join, b: work, OpBranch %join, join: OpReturn")
SUM = "%x = OpIAdd %int %n %one, "
PARITY = ("entry: %x = OpLoad %int %cell, %s = OpIAdd %int %x {}, %p = OpIMul %int %x %s, %b = OpBitwiseAnd %int %p %one,"
          " %t = OpIEqual %bool %b %one, OpReturn")
LANE = "barrier, %v = OpLoad %triple %ids, %x = OpCompositeExtract %int %v 0, "
IMAGES = dict(declarations="%sampler = OpTypeSampler, %handle = OpTypePointer UniformConstant %sampler,"
                           "%bound = OpVariable %handle UniformConstant")

# The text before, the log, and the changes to the text. NEVER and ALWAYS stand for a hidden condition.
EFFECTS = [
    ("split-block renames the parent of a phi", DIAMOND, "split-block %a 1 500",
     {"a: OpBranch": "a: OpBranch %500, 500: OpBranch", "%one %a": "%one %500"}),
    ("split-block takes the merge instruction along", DIAMOND, "split-block %entry 2 500", {"if": "OpBranch %500, 500: if"}),
    ("merge-blocks hands on the part of continue target", LOOP, "merge-blocks %rest",
     {"%body %next": "%body %rest", "OpBranch %next, next: ": ""}),
    ("merge-blocks keeps the id of a phi", "entry: OpBranch %a, a: %x = OpPhi %int %n %entry, OpReturn", "merge-blocks %entry",
     {"OpBranch %a, a: %x = OpPhi %int %n %entry": "%x = OpCopyObject %int %n"}),
    ("add-dead-block zeroes the last store", "entry: work, OpReturn", "add-dead-block %entry 0 500",
     {"OpReturn": "NEVER, OpSelectionMerge %512 None, OpBranchConditional %510 %511 %512, 511: OpStore %cell %513,"
                  " OpBranch %512, 512: OpReturn"}),
    ("add-dead-block returns if nothing was stored", "entry: OpReturn", "add-dead-block %entry 0 500",
     {"OpReturn": "NEVER, OpSelectionMerge %512 None, OpBranchConditional %510 %511 %512, 511: OpReturn, 512: OpReturn"}),
    ("add-dead-block does not return from a continue construct", LOOP, "add-dead-block %next 0 500",
     {"OpBranch %latch": "NEVER, OpSelectionMerge %512 None, OpBranchConditional %510 %511 %512, 511: OpBranch %512,"
                         " 512: OpBranch %latch"}),
    ("a condition is repeated as it is where it has the wanted outcome", TESTED.format(SUM), "add-dead-block %b %t 500",
     {"b: work, ": "b: work, OpSelectionMerge %512 None, OpBranchConditional %t %511 %512, 511: OpStore %cell %513,"
                   " OpBranch %512, 512: "}),
    ("a condition is negated where it has the other outcome", TESTED.format(SUM), "wrap-in-selection %b %b %t 500",
     {"b: work, ": "b: %510 = OpLogicalNot %bool %t, OpSelectionMerge %512 None, OpBranchConditional %510 %511 %512,"
                   " 511: work, OpBranch %512, 512: "}),
    ("a condition on the workgroup is repeated near a barrier", TESTED.format(LANE), "wrap-in-selection %a %a %t 500",
     {"a: work, ": "a: OpSelectionMerge %512 None, OpBranchConditional %t %511 %512, 511: work, OpBranch %512, 512: "},
     built_in("WorkgroupId")),
    ("a hidden condition is repeated wherever it is defined", PARITY.format("%one"), "add-dead-block %entry %t 500",
     {"OpReturn": "OpSelectionMerge %512 None, OpBranchConditional %t %511 %512, 511: OpReturn, 512: OpReturn"}),
    ("a step loads a built-in for itself", "entry: barrier, OpReturn", "add-dead-block %entry %ids 500",
     {"OpReturn": "%504 = OpLoad %triple %ids, %505 = OpCompositeExtract %int %504 0, NEVER, OpSelectionMerge %512 None,"
                  " OpBranchConditional %510 %511 %512, 511: OpReturn, 512: OpReturn"}, built_in("WorkgroupId")),
    ("add-dead-break gives each phi a zero", DIAMOND.replace("a: ", "a: OpBranch %d, d: ").replace("%one %a", "%one %d"),
     "add-dead-break %a %join 0 500", {"OpBranch %d": "NEVER, OpBranchConditional %510 %join %d", "%two %b": "%two %b %511 %a"}),
    ("add-dead-break may leave from the back edge", LOOP, "add-dead-break %latch %out 0 500",
     {"latch: OpBranch": "latch: NEVER, OpBranchConditional %510 %out"}),
    ("add-dead-continue", LOOP, "add-dead-continue %body %next 0 500", {"OpBranch %rest": "NEVER, OpBranchConditional %510 %next %rest"}),
    ("add-loop-preheader", LOOP, "add-loop-preheader %head 500",
     {"entry: ": "entry: OpBranch %500, 500: ", "%one %entry %j %latch": "%j %latch %one %500"}),
    ("add-loop-preheader becomes the merge block, with phis",
     "entry: if %a %head %head, a: OpBranch %head, head: %i = OpPhi %int %one %entry %two %a %n %head, loop %head %head %out,"
     " out: OpReturn", "add-loop-preheader %head 500",
     {"%a %head %head, a: ": "%a %500 %500, a: OpBranch %500, 500: %501 = OpPhi %int %one %entry %two %a, ",
      "%one %entry %two %a %n %head": "%n %head %501 %500"}),
    ("swap-branch-operands swaps the weights too", DIAMOND, "set-branch-weights %entry 3 4\nswap-branch-operands %entry 500",
     {"if %a %b %join": "%500 = OpLogicalNot %bool %c, OpSelectionMerge %join None, OpBranchConditional %500 %b %a 4 3"}),
    ("wrap-in-selection passes values on through phis", DIAMOND.replace("OpReturn", "OpBranch %end, end: OpStore %cell %x, OpReturn"),
     "wrap-in-selection %entry %join 0 500",
     {"entry: ": "entry: ALWAYS, OpSelectionMerge %512 None, OpBranchConditional %510 %511 %512, 511: ",
      "OpBranch %end": "OpBranch %512, 512: %513 = OpPhi %int %x %join %514 %entry, OpBranch %end", "%cell %x": "%cell %513"}),
    ("permute-phi-operands", DIAMOND, "permute-phi-operands %x 1 0", {"%one %a %two %b": "%two %b %one %a"}),
    ("select-to-branch after the last barrier", "entry: barrier, %x = OpSelect %int %open %one %two, OpReturn", "select-to-branch %x 500",
     {"%x = OpSelect %int %open %one %two": "OpSelectionMerge %501 None, OpBranchConditional %open %500 %501,"
                                            " 500: OpBranch %501, 501: %x = OpPhi %int %one %500 %two %entry"}, ENTRY_POINT),
    ("set-loop-control", LOOP, "set-loop-control %head 257 0 5",
     {"loop %body %next %out": "OpLoopMerge %out %next Unroll|PartialCount 5, OpBranchConditional %c %body %out"}, dict(version=4)),
    ("set-selection-control", DIAMOND, "set-selection-control %entry 2",
     {"if %a %b %join": "OpSelectionMerge %join DontFlatten, OpBranchConditional %c %a %b"}),
    ("move-block-down passes an unreachable block", "entry: OpBranch %a, a: OpReturn, b: OpReturn", "move-block-down %a",
     {"a: OpReturn, b:": "b: OpReturn, a:"}),
]

# The text, a step that does not apply to it, and words of the reason.
OBSTACLES = [
    (DIAMOND, "move-block-down %x", "no such block"),
    (DIAMOND, "move-block-down 4294967295", "no such block"),
    (DIAMOND, "move-block-down %entry", "entry"),
    (DIAMOND, "move-block-down %join", "last"),
    (LOOP, "move-block-down %body", "dominates"),
    ("entry: OpReturn, a: OpReturn, b: OpReturn", "move-block-down %a", "unreachable"),
    ("entry: OpBranch %a, a: %x = OpIAdd %int %n %n, OpReturn, b: OpStore %cell %x, OpReturn", "move-block-down %a", "uses an id"),
    (LOOP, "split-block %i 1 500", "loop header"),
    (DIAMOND, "split-block %entry 3 500", "merge instruction"),
    (DIAMOND, "split-block %join 1 500", "phis"),
    (DIAMOND, "split-block %a 2 500", "no block has"),
    (DIAMOND, "split-block %a 1 %b", "taken"),
    (DIAMOND, "split-block %a 1 4194303", "limits"),
    ("entry: %v = OpVariable %pointer Function, OpReturn", "split-block %v 0 500", "variables"),
    ("entry: %s = OpLoad %sampler %bound, %t = OpCopyObject %sampler %s, OpReturn", "split-block %t 0 500", "sampler", IMAGES),
    (DIAMOND, "merge-blocks %a", "another predecessor"),
    (DIAMOND, "merge-blocks %entry", "OpBranch"),
    ("entry: OpBranch %a, a: OpReturn, b: if %d %e %a, d: OpReturn, e: OpReturn", "merge-blocks %entry", "unreachable header"),
    ("entry: OpBranch %head, head: OpLoopMerge %out %next None, OpBranchConditional %c %next %last, next: OpBranch %head,"
     " last: barrier, OpBranch %out, out: OpReturn", "merge-blocks %last", "collective"),
    (LOOP, "add-dead-block %head 0 500", "loop header"),
    (DIAMOND, "add-dead-block %a %x 500", "does not dominate"),
    ("entry: %x = OpLoad %int %cell, OpReturn", "add-dead-block %entry %x 500", "suitable"),
    ("entry: %x = OpLoad %int %varying, barrier, OpReturn", "add-dead-block %entry %x 500", "suitable", INPUTS),
    ("entry: barrier, OpReturn", "add-dead-block %entry %ids 500", "suitable", built_in("GlobalInvocationId")),
    ("entry: OpReturn", "add-dead-block %entry %ids 500", "suitable", built_in("WorkgroupId", listed="")),
    (TESTED.format(LANE), "add-dead-block %a %t 500", "suitable", built_in("GlobalInvocationId")),
    (TESTED.format(SUM), "add-dead-block %join %t 500", "suitable"),
    (TESTED.format(SUM).replace("%a %b", "%a %join"), "add-dead-block %join %t 500", "suitable"),
    (PARITY.format("%two"), "add-dead-block %entry %t 500", "suitable"),
    (PARITY.format("%one").replace("%x %s", "%n %s"), "add-dead-block %entry %t 500", "suitable"),
    (DIAMOND, "add-dead-block %a %c 500", "suitable"),
    (LOOP, "add-dead-break %next %out 0 500", "back-edge block"),
    (LOOP, "add-dead-break %entry %out 0 500", "innermost"),
    (LOOP, "add-dead-break %body %next 0 500", "no merge block"),
    (LOOP, "add-dead-continue %next %next 0 500", "not in the body"),
    ("entry: OpBranch %head, head: loop %next %next %out, next: loop %next %next %latch, latch: OpBranch %head, out: OpReturn",
     "add-dead-continue %latch %next 0 500", "not in the body"),
    (LOOP, "add-dead-continue %rest %next 0 500", "already"),
    (LOOP.replace("rest: ", "rest: %k = OpIAdd %int %n %n, ").replace("%i %one", "%i %k"), "add-dead-continue %body %next 0 500",
     "no longer dominate"),
    (LOOP, "add-loop-preheader %body 500", "no loop header"),
    (LOOP, "swap-branch-operands %body 500", "OpBranchConditional"),
    (DIAMOND, "wrap-in-selection %a %join 0 500", "one level"),
    (DIAMOND, "wrap-in-selection %a %a 0 500", "nothing"),
    ("entry: %p = OpCopyObject %private %cell, OpBranch %a, a: OpStore %p %one, OpReturn", "wrap-in-selection %entry %entry 0 500",
     "plain zero"),
    (DIAMOND, "permute-phi-operands %x 1 1", "no permutation"),
    (DIAMOND, "permute-phi-operands %x 0 1 2", "number of pairs"),
    (SELECT.format("OpBranch %a, a: barrier, "), "select-to-branch %x 500", "collective", ENTRY_POINT),
    (SELECT.format("").replace("%open", "%c"), "select-to-branch %x 500", "undefined"),
    (DIAMOND, "set-branch-weights %entry 0 0", "add up"),
    (DIAMOND, "set-branch-weights %entry 4294967295 1", "add up"),
    (LOOP, "set-loop-control %head 3 0 0", "DontUnroll"),
    (LOOP, "set-loop-control %head 4 0 0", "only Unroll"),
    (LOOP, "set-loop-control %head 128 1 0", "1.4"),
    (DIAMOND, "set-selection-control %entry 3", "0, 1 or 2"),
]


class Effects(StepTest):
    def check(self, body, log, changes, options={}):
        result = self.replay(sketch(body, **options), log)
        self.assertEqual(result.err, "")
        for before, after in changes.items():
            self.assertIn(before, body)
            body = body.replace(before, after, 1)
        self.assertEqual(self.abridged(result.text), squeezed(body))

    def test_a_condition_hides_behind_a_load_from_the_inputs(self):
        text = self.replay(sketch("entry: %x = OpLoad %int %varying, OpReturn", **INPUTS), "add-dead-block %entry %x 500").text
        self.assertIn("%508 = OpIMul %int %x %507", text)
        self.assertNotIn("OpSpecConstant", text)


class Obstacles(StepTest):
    def check(self, body, step, reason, options={}):
        self.assert_skipped(body, step, reason, options)


class IllTyped(CommandTest):
    def test_the_broken_rule_is_named(self):
        self.write("a.spvasm", sketch("entry: %70 = OpSelect %int %open %one %true, OpReturn", **OPEN))
        for command in [["fuzz", "--seed", 1], ["opt"]]:
            self.refuses(*command, "a.spvasm", "-o", "out.spv", status=1, saying="%true must have the type of the result")


class MovingBlocksDown(StepTest):
    """An `if` whose arms are each an `if`."""

    TEXT = sketch("%5 = OpLabel, if %14 %25 %15, %14 = OpLabel, if %20 %23 %21, %20 = OpLabel, OpBranch %21,"
                  "%23 = OpLabel, OpBranch %21, %21 = OpLabel, OpBranch %15, %25 = OpLabel, if %29 %32 %30,"
                  "%29 = OpLabel, OpBranch %30, %32 = OpLabel, OpBranch %30, %30 = OpLabel, OpBranch %15,"
                  "%15 = OpLabel, OpReturn")
    MOVES = [20] * 7 + [23] * 2 + [21, 14]

    def numbered(self, text):
        self.numbers = {}
        return text

    def move(self, blocks):
        return self.replay(self.TEXT, "".join(f"move-block-down {block}\n" for block in blocks))

    def stuck_after(self, moves):
        return {block for block in (5, 14, 20, 23, 21, 25, 29, 32, 30, 15) if self.move([*moves, block]).err}

    def test_what_can_move_before_and_after(self):
        self.assertEqual(self.stuck_after([]), {5, 14, 25, 15})
        self.assertEqual(self.stuck_after(self.MOVES), {5, 14, 20})

    def test_each_move_is_valid_and_only_the_order_changes(self):
        results = [self.move(self.MOVES[:count]) for count in range(len(self.MOVES) + 1)]
        self.assertEqual({result.err for result in results}, {""})
        self.assertEqual(" ".join(re.findall(r"%(\d+) = OpLabel", results[-1].text)), "5 25 14 21 23 29 32 30 15 20")
        self.assertEqual(sorted(results[-1].text.splitlines()), sorted(results[0].text.splitlines()))


add_tests(Effects, EFFECTS)
add_tests(Obstacles, [(f"{row[1].split()[0]} {row[2]} {number}", *row) for number, row in enumerate(OBSTACLES)])
