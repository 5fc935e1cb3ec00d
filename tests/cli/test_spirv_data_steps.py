"""The precondition and the effect of each step on data and functions. In a log, %name stands for its id."""
from spirv_outline import StepTest, add_tests, sketch, squeezed

SUM = "entry: %x = OpIAdd %int %n %two, OpStore %cell %x, OpReturn"
LOOP = ("entry: %x = OpIAdd %int %n %one, OpBranch %head, head: %i = OpPhi %int %one %entry %j %next,"
        " %j = OpIAdd %int %i %x, loop %body %next %out, body: {}, next: OpBranch %head, out: OpReturn")
PAIRS = dict(declarations="%pair = OpTypeVector %int 2, %p = OpUndef %pair, %both = OpConstantComposite %pair %one %two")
PAIR_SUM = "entry: %x = OpIAdd %pair %p %both, OpReturn"
ARRAYS = dict(declarations="%row = OpTypeArray %int %two, %record = OpTypeStruct %row, %whole = OpTypePointer Function %record")
CHAIN = "entry: %v = OpVariable %whole Function, %e = OpAccessChain %pointer %v %zero %one, OpBranch %a, a: OpStore %e %n, OpReturn"
CALL = "entry: %r = OpFunctionCall %int %f %two, OpStore %cell %r, OpReturn"
BUFFERS = dict(declarations="%block = OpTypeStruct %int, %blocks = OpTypeArray %block %two, %all = OpTypePointer StorageBuffer %blocks,"
                            "%word = OpTypePointer StorageBuffer %int, %buffers = OpVariable %all StorageBuffer",
               modes="OpDecorate %block Block, OpMemberDecorate %block 0 Offset 0")
HALVES = dict(capabilities="Shader Linkage StorageBuffer16BitAccess", declarations="%short = OpTypeInt 16 0")


def callee(body, notes=""):
    return dict(declarations="%unary = OpTypeFunction %int %int", modes=notes,
                after=f"%f = OpFunction %int None %unary, %k = OpFunctionParameter %int, {body}, OpFunctionEnd")


DOUBLES = "f0: %d = OpIMul %int %k %two, OpReturnValue %d"

# The text before, the log, the changes to the first function, and other lines that the module then has.
EFFECTS = [
    ("add-synonym adds zero", SUM, "add-synonym %x 1 1 3 500", {"OpStore %cell %x": "%502 = OpIAdd %int %x %zero, OpStore %cell %502"}),
    ("add-synonym for a phi goes into the parent", LOOP.format("OpBranch %next"), "add-synonym %i 0 2 0 500",
     {"%j %next": "%500 %next", "next: ": "next: %500 = OpCopyObject %int %j, "}),
    ("add-synonym for a branch goes before the merge instruction", "entry: if %a %b %b, a: OpBranch %b, b: OpReturn",
     "add-synonym %entry 2 0 15 500",
     {"if %a %b %b": "%502 = OpLogicalAnd %bool %c %true, OpSelectionMerge %b None, OpBranchConditional %502 %a %b"}),
    ("add-synonym takes the index of an array", CHAIN, "add-synonym %e 0 2 0 500",
     {"%e = ": "%500 = OpCopyObject %int %one, %e = ", "%zero %one": "%zero %500"}, [], ARRAYS),
    ("obscure-constant", SUM, "obscure-constant %x 0 1 1 0 500",
     {"%x = OpIAdd %int %n %two": "NEVER, %513 = OpSelect %int %510 %511 %two, %x = OpIAdd %int %n %513"}),
    ("obscure-constant gives a vector a condition for each component", PAIR_SUM, "obscure-constant %x 0 1 0 0 500",
     {"%x = OpIAdd %pair %p %both": "ALWAYS, %514 = OpCompositeConstruct %513 %510 %510, %515 = OpSelect %pair %514 %both %512,"
                                    " %x = OpIAdd %pair %p %515"}, [], PAIRS),
    ("swap-operands mirrors a comparison", "entry: %t = OpULessThan %bool %n %two, OpReturn", "swap-operands %t",
     {"OpULessThan %bool %n %two": "OpUGreaterThan %bool %two %n"}),
    ("pass-through-composite", SUM, "pass-through-composite %x 1 1 4 2 500",
     {"OpStore %cell %x": "%502 = OpCompositeConstruct %500 %501 %501 %x, %503 = OpCompositeExtract %int %502 2, OpStore %cell %503"},
     ["%500 = OpTypeVector %int 3"]),
    ("rebuild-composite", PAIR_SUM, "rebuild-composite %x 0 0 0 500",
     {"%x = OpIAdd %pair %p": "%500 = OpCompositeExtract %int %p 0, %501 = OpCompositeExtract %int %p 1,"
                              " %502 = OpCompositeConstruct %pair %500 %501, %x = OpIAdd %pair %502"}, [], PAIRS),
    ("pass-through-variable lists a private one in the interface", SUM, "pass-through-variable %x 1 1 3 500",
     {"OpStore %cell %x": "OpStore %501 %x, %502 = OpLoad %int %501, OpStore %cell %502"}, ['"main" %cell %501'],
     dict(version=4, modes='OpEntryPoint GLCompute %main "main" %cell, OpExecutionMode %main LocalSize 1 1 1')),
    ("pass-through-phi takes itself on a back edge", LOOP.format("OpBranch %next"), "pass-through-phi %j 0 1 500",
     {"head: ": "head: %500 = OpPhi %int %x %entry %500 %next, ", "%i %x": "%i %500"}),
    ("add-dead-store", SUM, "add-dead-store %x 2 %cell %two 0 500",
     {"OpReturn": "NEVER, OpSelectionMerge %512 None, OpBranchConditional %510 %511 %512, 511: OpStore %cell %two,"
                  " OpBranch %512, 512: OpReturn"}),
    ("add-parameter", CALL, "add-parameter %d 0 1 500", {"%f %two": "%f %two %two"},
     ["%501 = OpTypeFunction %int %int %int", "%d = OpIMul %int %k %500"], callee(DOUBLES)),
    ("set-function-control", CALL, "set-function-control %f 2", {}, ["%f = OpFunction %int DontInline"], callee(DOUBLES)),
    ("outline-function passes values in and out",
     "entry: %x = OpIAdd %int %n %n, OpBranch %a, a: %y = OpNot %int %x, %z = OpNot %int %y, OpBranch %b, b: %s = OpIAdd %int %z %y, OpReturn",
     "outline-function %a %a 500",
     {"%y = OpNot %int %x, %z = OpNot %int %y,": "%506 = OpFunctionCall %504 %502 %x, %508 = OpCompositeExtract %int %506 0,"
                                                 " %509 = OpCompositeExtract %int %506 1, OpBranch %501, 501:",
      "%z %y": "%508 %509"}, ["%y = OpNot %int %507", "%505 = OpCompositeConstruct %504 %z %y"]),
    ("outline-function makes an access chain again", CHAIN, "outline-function %a %a 500",
     {"OpStore %e %n, ": "%506 = OpFunctionCall %void %502 %v, OpBranch %501, 501: "},
     ["%507 = OpFunctionParameter %whole", "%508 = OpAccessChain %pointer %507 %zero %one", "OpStore %508 %n"], ARRAYS),
    ("inline-function copies decorations", CALL, "inline-function %r 500",
     {"%r = OpFunctionCall %int %f %two": "OpBranch %503, 503: %504 = OpIMul %int %two %two, OpBranch %500, 500: %r = OpCopyObject %int %504"},
     ["OpDecorate %504 RelaxedPrecision"], callee(DOUBLES, "OpDecorate %d RelaxedPrecision")),
    ("inline-function initializes a variable at each call", CALL, "inline-function %r 500",
     {"%r = OpFunctionCall %int %f %two": "%504 = OpVariable %pointer Function, OpBranch %503, 503: OpStore %504 %one, OpBranch %500,"
                                          " 500: %r = OpCopyObject %int %two"},
     [], callee("f0: %v = OpVariable %pointer Function %one, OpReturnValue %k")),
    ("inline-function turns early returns into breaks", CALL, "inline-function %r 500",
     {"%r = OpFunctionCall %int %f %two": "OpBranch %501, 501: OpLoopMerge %500 %502 None, OpBranch %503, 503: if %504 %505 %505,"
                                          " 504: OpBranch %500, 505: OpBranch %500, 502: OpBranch %501, 500: %r = OpPhi %int %one %504 %two %505"},
     [], callee("f0: if %f1 %f2 %f2, f1: OpReturnValue %one, f2: OpReturnValue %k")),
]

OBSTACLES = [
    (SUM, "add-synonym %x 9 0 0 500", "no block has"),
    (SUM, "add-synonym %x 0 2 0 500", "no such operand"),
    (SUM, "add-synonym %x 1 0 0 500", "just any value"),
    (SUM, "add-synonym %x 0 0 15 500", "no such form"),
    (SUM, "add-synonym %x 0 0 4294967295 500", "no such form"),
    (SUM, "add-synonym %x 0 0 0 %x", "is taken"),
    ("entry: barrier, OpReturn", "add-synonym %entry 1 0 0 500", "just any value"),
    ("entry: OpReturn, a: work, OpReturn", "add-synonym %a 1 1 0 500", "unreachable"),
    (CHAIN, "add-synonym %e 0 1 0 500", "just any value", ARRAYS),
    ("entry: %e = OpAccessChain %word %buffers %one %zero, OpReturn", "obscure-constant %e 0 1 0 0 500", "just any value", BUFFERS),
    (SUM, "add-synonym %x 1 1 0 500", "no plain value", dict(capabilities="Shader Linkage ShaderNonUniform", version=5,
                                                             modes="OpDecorate %x NonUniform")),
    ("entry: %h = OpUConvert %short %n, %x = OpUConvert %int %h, OpReturn", "pass-through-variable %x 0 0 0 500", "no plain value", HALVES),
    (SUM, "obscure-constant %x 0 0 0 0 500", "no constant"),
    (SUM, "obscure-constant %x 0 1 0 %x 500", "witness"),
    ("entry: %x = OpISub %int %n %one, OpReturn", "swap-operands %x", "commutative"),
    (SUM, "pass-through-composite %x 0 0 0 4 500", "position"),
    (PAIR_SUM, "pass-through-composite %x 0 0 4 0 500", "no such form", PAIRS),
    (SUM, "rebuild-composite %x 0 0 0 500", "no composite"),
    (SUM, "pass-through-phi %x 1 1 500", "entry block"),
    (SUM, "add-dead-store %x 0 %cell %x 0 500", "no such value"),
    (SUM, "add-dead-store %x 1 %cell %true 0 500", "no such value"),
    (CHAIN, "add-dead-store %e 0 %e 0 0 500", "no such pointer", ARRAYS),
    ("entry: OpReturn", "add-dead-store %entry 1 %cell 0 0 500", "does not store"),
    (CALL, "add-parameter %d 0 0 500", "no constant", callee(DOUBLES)),
    (CALL, "add-parameter %d 0 1 500", "signature", callee(DOUBLES, 'OpDecorate %f LinkageAttributes "f" Export')),
    (CALL, "set-function-control %f 3", "0, 1 or 2", callee(DOUBLES)),
    (CHAIN, "outline-function %entry %entry 500", "cannot be returned", ARRAYS),
    ("entry: if %a %b %b, a: OpReturn, b: OpReturn", "outline-function %entry %b 500", "returns"),
    (LOOP.format("if %a %b %b, a: OpBranch %out, b: OpBranch %next"), "outline-function %body %b 500", "midway"),
    (SUM, "inline-function %x 500", "no such call"),
    (CALL, "inline-function %r 500", "never returns", callee("f0: OpUnreachable")),
    (CALL, "inline-function %r 500", "from a loop",
     callee("f0: OpBranch %f1, f1: loop %f2 %f3 %f4, f2: OpReturnValue %k, f3: OpBranch %f1, f4: OpReturnValue %k")),
]


class Effects(StepTest):
    def check(self, body, log, changes, lines=(), options={}):
        result = self.replay(sketch(body, **options), log)
        self.assertEqual(result.err, "")
        for before, after in changes.items():
            self.assertIn(before, body)
            body = body.replace(before, after, 1)
        self.assertEqual(self.abridged(result.text), squeezed(body))
        for line in lines:
            self.assertIn(line, result.text)


class Obstacles(StepTest):
    def check(self, body, step, reason, options={}):
        self.assert_skipped(body, step, reason, options)


add_tests(Effects, EFFECTS)
add_tests(Obstacles, [(f"{row[1].split()[0]} {row[2]} {number}", *row) for number, row in enumerate(OBSTACLES)])
