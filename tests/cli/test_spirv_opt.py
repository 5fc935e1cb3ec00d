"""`weft opt` on SPIR-V: what each pass does to a small module. An outcome of None means no change."""
from spirv_outline import OutlineTest, add_tests, sketch, squeezed

KERNEL = dict(capabilities="Addresses Kernel Linkage", model="Physical32 OpenCL")
LOOP = "entry: OpBranch %head, head: loop %body %next %out, body: {}, next: {}, out: OpReturn"


def selection(condition, arms="%a %b"):
    return f"OpSelectionMerge %join None, OpBranchConditional {condition} {arms}"


def switch(operands):
    return f"OpSelectionMerge %join None, OpSwitch {operands}"


DIAMOND = "a: work, OpBranch %join, b: OpBranch %join, join: %x = OpPhi %int %one %a %two %b, OpStore %cell %x, OpReturn"

ROWS = [
    ("a constant branch leaves one block", None, f"entry: {selection('%false')}, {DIAMOND}",
     "entry: OpStore %cell %two, OpReturn"),
    ("a negated constant is a constant", "dead-branches",
     f"entry: %not = OpLogicalNot %bool %false, {selection('%not')}, {DIAMOND}",
     "entry: %not = OpLogicalNot %bool %false, OpBranch %a, a: work, OpBranch %join, join: work, OpReturn"),
    ("a specialization constant is no constant", "dead-branches", f"entry: {selection('%open')}, {DIAMOND}", None,
     dict(declarations="%open = OpSpecConstantTrue %bool")),
    ("a wide selector is compared whole", None, f"entry: {switch('%wide %b 1 %a')}, {DIAMOND}",
     "entry: OpStore %cell %two, OpReturn",
     dict(capabilities="Shader Linkage Int64", declarations="%long = OpTypeInt 64 0, %wide = OpConstant %long 0x100000001")),
    ("a case keeps what it falls into", None,
     f"entry: {switch('%one %join 1 %a 2 %b')}, a: work, OpBranch %b, b: barrier, OpBranch %join, join: OpReturn",
     "entry: work, barrier, OpReturn"),
    ("a nested break keeps its switch", "dead-branches",
     f"entry: {switch('%one %b 1 %a')}, b: OpBranch %join, a: if %join %rest %rest, rest: work, OpBranch %join, join: OpReturn",
     f"entry: {switch('%one %a')}, a: if %join %rest %rest, rest: work, OpBranch %join, join: OpReturn"),
    ("the first conditional break becomes the header", "dead-branches",
     f"entry: {selection('%true', '%a %join')}, a: OpBranchConditional %c %join %b, b: work, OpBranch %join, join: OpReturn",
     "entry: OpBranch %a, a: if %join %b %join, b: work, OpBranch %join, join: OpReturn"),
    ("a back edge to a merge block is no break", "dead-branches",
     f"entry: {selection('%true', '%join %b')}, b: OpReturn, join: loop %join %join %out, out: OpReturn",
     "entry: OpBranch %join, join: loop %join %join %out, out: OpReturn"),
    ("a back edge is never folded away", "dead-branches",
     LOOP.format("work, OpBranch %next", "OpBranchConditional %false %head %out"), None),
    ("a loop that never runs goes", None,
     "entry: OpBranch %head, head: OpLoopMerge %out %next None, OpBranchConditional %false %next %out,"
     "next: work, OpBranch %head, out: OpReturn", "entry: OpReturn"),
    ("an endless loop keeps a stub for its merge block", "dead-branches",
     "entry: OpBranch %head, head: OpLoopMerge %out %head None, OpBranchConditional %true %head %out, out: work, OpReturn",
     "entry: OpBranch %head, head: OpLoopMerge %out %head None, OpBranch %head, out: OpUnreachable"),
    ("a block follows its new dominator", "dead-branches",
     f"entry: {selection('%true')}, b: OpBranch %join, join: OpReturn, a: work, OpBranch %join",
     "entry: OpBranch %a, a: work, OpBranch %join, join: OpReturn"),
    ("a branch that leans on another's arm stops folding", "dead-branches",
     f"entry: {selection('%true')}, a: OpBranchConditional %c %b %d, d: OpBranch %join, b: OpBranch %join, join: OpReturn",
     None),

    ("unreachable blocks go, with their pairs", "unreachable-blocks", f"entry: OpBranch %a, {DIAMOND}",
     "entry: OpBranch %a, a: work, OpBranch %join, join: work, OpReturn"),
    ("an unreachable continue target keeps only its back edge", "unreachable-blocks",
     "entry: OpBranch %head, head: %i = OpPhi %int %one %entry %j %latch, OpStore %cell %i, loop %body %next %out,"
     "body: OpReturn, next: %j = OpIAdd %int %i %one, OpBranch %latch, latch: OpBranch %head, out: OpReturn",
     "entry: OpBranch %head, head: work, loop %body %next %out, body: OpReturn, next: OpBranch %head, out: OpReturn"),
    ("a stub in a continue construct leads to the header", "unreachable-blocks",
     LOOP.format("OpBranch %next", "OpBranch %spin, spin: OpLoopMerge %never %spin None, OpBranch %spin,"
                                   "never: work, OpBranch %latch, latch: OpBranch %head"),
     LOOP.format("OpBranch %next", "OpBranch %spin, spin: OpLoopMerge %never %spin None, OpBranch %spin,"
                                   "never: OpBranch %head")),

    ("a loop may shrink to one block", "merge-blocks",
     "entry: OpBranch %head, head: OpLoopMerge %out %next None, OpBranch %body, body: work, OpBranch %next,"
     "next: OpBranchConditional %c %head %out, out: OpReturn",
     "entry: OpBranch %head, head: work, loop %head %head %out, out: OpReturn"),
    ("a line does not come between a loop's merge and its branch", "merge-blocks",
     "entry: OpBranch %head, head: OpLoopMerge %out %next None, OpBranch %test, test: OpLine %file 1 1,"
     "OpBranchConditional %c %next %out, next: OpBranch %head, out: OpReturn",
     "entry: OpBranch %head, head: OpLine %file 1 1, loop %next %next %out, next: OpBranch %head, out: OpReturn",
     dict(modes='%file = OpString "a"')),
    ("two merge blocks stay two", "merge-blocks",
     "entry: if %a %b %join, a: if %d %inner %inner, d: work, OpBranch %inner, inner: OpBranch %join, b: OpReturn,"
     "join: OpReturn", None),
    ("the only break becomes the merge block", "merge-blocks",
     "entry: OpBranch %head, head: OpLoopMerge %out %next None, OpBranchConditional %c %next %last,"
     "next: OpBranch %head, last: work, OpBranch %out, out: OpReturn",
     "entry: OpBranch %head, head: loop %next %next %last, next: OpBranch %head, last: work, OpReturn"),
    ("a collective operation stays inside its loop", "merge-blocks",
     "entry: OpBranch %head, head: OpLoopMerge %out %next None, OpBranchConditional %c %next %last,"
     "next: OpBranch %head, last: barrier, OpBranch %out, out: OpReturn", None),
    ("a decorated phi becomes a copy", "merge-blocks",
     "entry: OpBranch %a, a: %x = OpPhi %int %n %entry, OpReturn", "entry: %x = OpCopyObject %int %n, OpReturn",
     dict(modes="OpDecorate %x RelaxedPrecision")),

    ("an empty arm is skipped", "thread", f"entry: if %a %b %join, {DIAMOND}",
     "entry: if %a %join %join, a: work, OpBranch %join, join: %x = OpPhi %int %one %a %two %entry, OpStore %cell %x, OpReturn"),
    ("a phi keeps one of two empty arms", "thread", f"entry: if %a %b %join, {DIAMOND.replace('work,', '')}",
     "entry: if %a %join %join, a: OpBranch %join, join: %x = OpPhi %int %one %a %two %entry, OpStore %cell %x, OpReturn"),
    ("an empty diamond becomes a jump", "thread",
     "entry: if %a %b %join, a: OpBranch %d, d: OpBranch %join, b: OpBranch %join, join: OpReturn",
     "entry: OpBranch %join, join: OpReturn", dict(version=6)),
    ("an empty case goes straight to the merge block", "thread", f"entry: {switch('%n %a 7 %b')}, {DIAMOND}",
     f"entry: {switch('%n %a 7 %join')}, a: work, OpBranch %join, join: %x = OpPhi %int %one %a %two %entry,"
     " OpStore %cell %x, OpReturn"),
    ("an empty case that breaks from a loop stays", "thread",
     LOOP.format(f"{switch('%n %join 7 %a')}, a: OpBranch %out, join: OpBranch %next", "OpBranch %head"), None),

    ("the heavier arm comes first, with all that it holds", "layout",
     f"entry: {selection('%c', '%a %b 1 9')}, a: OpBranch %join, b: if %d %e %e, d: OpBranch %e, join: OpReturn, e: OpBranch %join",
     f"entry: {selection('%c', '%a %b 1 9')}, b: if %d %e %e, d: OpBranch %e, e: OpBranch %join, a: OpBranch %join, join: OpReturn"),
    ("without weights the order stays", "layout",
     "entry: if %a %b %join, join: OpReturn, b: OpBranch %join, a: OpBranch %join", None),
]


class Passes(OutlineTest):
    def check(self, name, body, outcome, options={}):
        text = self.transform("opt", sketch(body, **options), *(["--pass", name] if name else [])).text
        self.assertEqual(self.outline(text), squeezed(outcome or body))

    def test_a_kernel_needs_no_structure(self):
        text = sketch("entry: OpBranchConditional %true %a %d, a: OpBranchConditional %c %b %e, e: OpBranch %d,"
                      "b: work, OpBranch %d, d: work, OpBranchConditional %c %b %out, out: OpReturn", **KERNEL)
        self.assertEqual(self.outline(self.transform("opt", text.replace("Private", "CrossWorkgroup")).text),
                         "entry: OpBranchConditional %c %b %d, b: work, OpBranch %d, d: work,"
                         " OpBranchConditional %c %b %out, out: OpReturn")

    def test_a_kernels_loop_that_never_turns_keeps_its_label(self):
        body = "entry: work, OpBranch %head, head: loop %out %head %out, out: OpReturn"
        text = sketch(body, **KERNEL).replace("Private", "CrossWorkgroup")
        self.assertEqual(self.outline(self.transform("opt", text, "--pass", "merge-blocks").text), squeezed(body))

    def test_names_and_decorations_go_with_their_ids(self):
        text = self.transform("opt", sketch(
            f"entry: {selection('%true')}, a: %kept = OpIAdd %int %n %n, OpBranch %join, b: %lost = OpIAdd %int %n %n,"
            "OpBranch %join, join: OpReturn",
            modes='OpName %b "b", OpName %kept "kept", OpDecorate %lost NoContraction, OpDecorate %group RelaxedPrecision,'
                  "%group = OpDecorationGroup, OpGroupDecorate %group %lost %kept, OpGroupDecorate %group %lost")).text
        self.assertNotRegex(text, r"%(lost|b)\b")
        self.assertIn('OpName %kept "kept"', text)
        self.assertEqual(text.count("OpGroupDecorate %group %kept\n"), text.count("OpGroupDecorate"))

    def test_the_output_may_be_the_input_and_is_text_if_named_so(self):
        self.write("a.spvasm", sketch("entry: OpBranch %a, a: OpReturn"))
        self.weft("opt", "a.spvasm", "-o", "a.spvasm")
        self.assertEqual((self.folder / "a.spvasm").read_text().count("OpLabel"), 1)

    def test_a_label_that_is_used_as_a_value_is_refused(self):
        self.write("a.spvasm", sketch("entry: OpBranch %a, a: %note = OpExtInst %void %notes 1 %a, OpReturn",
                                      imports='%notes = OpExtInstImport "NonSemantic.Notes"', version=6))
        result = self.refuses("opt", "a.spvasm", "-o", "out.spv", status=1, saying="this OpExtInst uses %a")
        self.refuses("fuzz", "a.spvasm", "--seed", 1, "-o", "out.spv", status=1, saying=result.err)

    def test_a_failure_writes_nothing(self):
        self.write("a.spvasm", sketch("entry: OpBranch %entry"))
        self.refuses("opt", "a.spvasm", "-o", "out.spv", status=1, saying="a.spvasm:")
        self.refuses("opt", "a.spvasm", "--pass", "hoist", "-o", "out.spv", status=2, saying="merge-blocks")
        self.assertFalse((self.folder / "out.spv").exists())


add_tests(Passes, ROWS)
