"""A small module for each rule of `weft check`, and for what each rule must let through.

A case is its name, its text, and words of the message, or None if it is valid. In the texts a comma ends a
line, `name:` is a label, and `if` and `loop` are a merge instruction with its branch.
"""
import re


def module(body="entry: OpReturn", *, version=3, capabilities="Shader Linkage", extensions="", imports="",
           model="Logical GLSL450", modes="", declarations="", after=""):
    text = f"""; Version: 1.{version}
        {",".join(f"OpCapability {name}" for name in capabilities.split())}
        {",".join(f'OpExtension "{name}"' for name in extensions.split())}
        {imports}, {model and "OpMemoryModel " + model}, {modes}
        %void = OpTypeVoid, %bool = OpTypeBool, %int = OpTypeInt 32 0, %pointer = OpTypePointer Function %int
        %action = OpTypeFunction %void, %c = OpUndef %bool, %one = OpConstant %int 1, {declarations}
        %main = OpFunction %void None %action, {body}, OpFunctionEnd, {after}"""
    text = re.sub(r"\b([a-z]\w*):", r"%\1 = OpLabel,", text)
    text = re.sub(r"\bif (\S+) (\S+) (\S+?)(?=,|\n)", r"OpSelectionMerge \3 None, OpBranchConditional %c \1 \2", text)
    text = re.sub(r"\bloop (\S+) (\S+) (\S+?)(?=,|\n)", r"OpLoopMerge \3 \2 None, OpBranchConditional %c \1 \3", text)
    return "".join(line.strip() + "\n" for line in re.split("[,\n]", text) if line.strip())


def diamond(left="", merge="", **options):
    return module(f"entry: if %left %right %merge, left: {left}, OpBranch %merge, right: OpBranch %merge,"
                  f"merge: {merge}, OpReturn", **options)


def loop(body="OpBranch %next", latch="OpBranch %head", merge="OpReturn"):
    return module(f"entry: OpBranch %head, head: loop %body %next %merge, body: {body}, next: {latch}, merge: {merge}")


def controlled(control, version=4):
    return module(f"entry: OpBranch %head, head: OpLoopMerge %merge %head {control},"
                  "OpBranchConditional %c %head %merge, merge: OpReturn", version=version)


def switch(targets="%merge 1 %a 2 %b 3 %d", a="OpBranch %merge", b="OpBranch %merge", d="OpBranch %merge"):
    return module(f"entry: OpSelectionMerge %merge None, OpSwitch %one {targets}, a: {a}, b: {b}, d: {d},"
                  "merge: OpReturn")


def function(body, signature="%int", parameters="", main="entry: OpReturn", declarations=""):
    return module(main, declarations=f"{declarations}, %type = OpTypeFunction {signature}",
                  after=f"%f = OpFunction {signature.split()[0]} None %type, {parameters}, start: {body}, OpFunctionEnd")


def reconverging(body):
    return module("entry: %call = OpFunctionCall %void %f, OpReturn", extensions="SPV_KHR_maximal_reconvergence",
                  modes='OpEntryPoint GLCompute %main "main", OpExecutionMode %main LocalSize 1 1 1,'
                        "OpExecutionMode %main MaximallyReconvergesKHR",
                  after=f"%f = OpFunction %void None %action, {body}, OpFunctionEnd")


def nested(depth):
    return module("".join(f"h{i}: if %h{i + 1} %m{i} %m{i}," for i in range(depth)) +
                  f"h{depth}: " + "".join(f"OpBranch %m{i}, m{i}:" for i in reversed(range(depth))) + "OpReturn")


def structs(depth, wrap=""):
    return module(declarations="%s0 = OpTypeStruct %int," + "".join(
        f"%a{i} = OpTypeArray %s{i - 1} %one, %s{i} = OpTypeStruct %{wrap or 's'}{i if wrap else i - 1},"
        for i in range(1, depth)))


def variables(count):
    return module(declarations="%private = OpTypePointer Private %int," +
                  "".join(f"%v{i} = OpVariable %private Private," for i in range(count)))


def indexed(count):
    arrays = "".join(f"%a{i + 1} = OpTypeArray %a{i} %one," for i in range(count)).replace("%a0 ", "%int ")
    return module(f"entry: %x = OpCompositeExtract %int %u {'0 ' * count}, OpReturn",
                  declarations=f"{arrays} %u = OpUndef %a{count}")


KERNEL = {"capabilities": "Kernel Addresses Linkage", "model": "Physical32 OpenCL"}
NOTES = {"extensions": "SPV_KHR_non_semantic_info", "imports": '%notes = OpExtInstImport "NonSemantic.Notes"'}
NOTE = "%note = OpExtInst %void %notes 1"
DEBUG = {"extensions": "SPV_KHR_non_semantic_info",
         "imports": '%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"'}
NO_SCOPE = "%scope = OpExtInst %void %debug DebugNoScope"
PHI = "%x = OpPhi %int %one %left %one %right"
UNSTRUCTURED = "entry: OpBranchConditional %c %a %b, a: OpBranch %b, b: OpBranchConditional %c %a %end, end: OpReturn"
POINTER_PHI = "entry: %v = OpVariable %pointer Function, OpBranch %b, b: %x = OpPhi %pointer %v %entry, OpReturn"
IMAGES = ("%float = OpTypeFloat 32, %image = OpTypeImage %float 2D 0 0 0 1 Unknown, %sampler = OpTypeSampler,"
          "%both = OpTypeSampledImage %image, %i = OpUndef %image, %s = OpUndef %sampler")

CASES = [
    # Layout
    ("least", module(), None),
    ("no memory model", module(model=""), "has no OpMemoryModel"),
    ("two memory models", module(modes="OpMemoryModel Logical GLSL450"), "a second OpMemoryModel"),
    ("no entry point", module(capabilities="Shader"), "neither an OpEntryPoint nor"),
    ("late capability", module(modes="OpCapability Float64"), "OpCapability is out of order"),
    ("type in a block", module("entry: %t = OpTypeFloat 32, OpReturn"), "cannot stand in a block"),
    ("work outside functions", module(declarations="%x = OpIAdd %int %one %one"), "outside a function"),
    ("late declaration", module(after="%f = OpFunction %void None %action, OpFunctionEnd"), "must come before all"),
    ("unended function", module(after="%f = OpFunction %void None %action"), "has no OpFunctionEnd"),
    ("global local", module(declarations="%v = OpVariable %pointer Function"), "but is global"),
    ("local global", module("entry: %v = OpVariable %p Private, OpReturn",
                            declarations="%p = OpTypePointer Private %int"), "not of the Function storage class"),
    ("note after functions", module(after=NOTE, **NOTES), None),
    ("note between blocks", module(f"entry: OpReturn, {NOTE}, b: OpReturn", **NOTES), "must be in a block"),
    ("line between blocks", module("entry: OpReturn, OpNoLine, b: OpReturn"), None),
    ("scope between blocks", module(f"entry: OpReturn, {NO_SCOPE}, b: OpReturn", **DEBUG), None),
    ("entry point is a type", module(modes='OpEntryPoint Vertex %int "main"'), "%int, which is no function"),
    ("interface is a constant", module(modes='OpEntryPoint Vertex %main "main" %one'), "which is no variable"),

    # Blocks
    ("no terminator", module("entry: b: OpReturn"), "%entry does not end in a terminator"),
    ("two terminators", module("entry: OpReturn, OpReturn"), "after a block's terminator"),
    ("target is no label", module("entry: OpBranch %one"), "%one, which is no block of function %main"),
    ("target is elsewhere", function("OpBranch %entry"), "%entry, which is no block of function %f"),
    ("entry is a target", module("entry: OpBranch %entry", **KERNEL), "branches to the entry block"),
    ("dominator is late", module("entry: OpBranch %a, b: OpReturn, a: OpBranch %b"), "%b comes before its dominator, %a"),
    ("late variable", module("entry: OpNop, %v = OpVariable %pointer Function, OpReturn"), "start of the entry block"),
    ("variable in an arm", diamond("%v = OpVariable %pointer Function"), "start of the entry block"),
    ("variable after a line", module("entry: OpNoLine, %v = OpVariable %pointer Function, OpReturn"), None),
    ("variable after a scope", module(f"entry: {NO_SCOPE}, %v = OpVariable %pointer Function, OpReturn", **DEBUG),
     "start of the entry block"),
    ("line after a merge", module("entry: OpSelectionMerge %m None, OpNoLine, OpBranchConditional %c %m %m, m: OpReturn"),
     "OpSelectionMerge must stand right before"),
    ("merge before a jump", module("entry: OpSelectionMerge %m None, OpBranch %m, m: OpReturn"), "must stand right before"),

    # SSA
    ("undefined", module("entry: %x = OpCopyObject %int %y, OpReturn"), "uses %y, which is not defined"),
    ("undefined in a name", module(modes='OpName %y ""'), "uses %y, which is not defined"),
    ("defined twice", module("entry: OpReturn, entry: OpReturn"), "%entry is defined more than once"),
    ("uses itself", module("entry: %x = OpCopyObject %int %x, OpReturn"), "uses %x before its definition"),
    ("type is a value", module("entry: %x = OpUndef %one, OpReturn"), "%one, which is no type"),
    ("value is a label", module("entry: %x = OpCopyObject %int %entry, OpReturn"), "%entry, which is no value"),
    *((f"function as {role}", function("OpReturnValue %one", main=f"entry: {use}, OpReturn"), "the function %f as a value")
      for role, use in [("operand", "%x = OpIAdd %int %f %one"), ("copy", "%x = OpCopyObject %int %f"),
                        ("initializer", "%x = OpVariable %pointer Function %f"),
                        ("phi input", "OpBranch %a, a: %x = OpPhi %int %f %entry")]),
    ("function as constituent", function("OpReturnValue %one", declarations="%pair = OpTypeVector %int 2,"
                                         "%k = OpConstantComposite %pair %one %f"), "the function %f as a value"),
    ("function as result", function("OpReturnValue %f"), "function %f"),
    ("late member", module(declarations="%s = OpTypeStruct %p, %p = OpTypePointer Private %int"), "before its definition"),
    ("promised member", module(declarations="OpTypeForwardPointer %p CrossWorkgroup, %s = OpTypeStruct %p,"
                                            "%p = OpTypePointer CrossWorkgroup %s", **KERNEL), None),
    ("not dominated", diamond("%x = OpUndef %int", "%y = OpCopyObject %int %x"), "does not dominate its use in block %merge"),
    ("dead use", diamond("%x = OpUndef %int", "OpReturn, dead: %y = OpCopyObject %int %x"), None),
    ("another function's value", function("OpReturnValue %x", main="entry: %x = OpUndef %int, OpReturn"),
     "%x is used outside its function, %main"),
    ("sampled image travels", module("entry: %x = OpSampledImage %both %i %s, OpBranch %b, b: %y = OpImage %image %x,"
                                     "OpReturn", declarations=IMAGES), "used outside its block"),

    # Phis
    ("phi", diamond(merge=PHI), None),
    ("phi after a line", diamond(merge=f"OpNoLine, {PHI}"), None),
    ("phi after a scope", diamond(merge=f"{NO_SCOPE}, {PHI}", **DEBUG), "must stand at the start"),
    ("late phi", diamond(merge=f"OpNop, {PHI}"), "must stand at the start"),
    ("phi in the entry", module("entry: %x = OpPhi %int, OpReturn"), "other than the entry"),
    ("half a pair", diamond(merge=f"{PHI} %one"), "OpPhi lacks an operand"),
    ("missing parent", diamond(merge="%x = OpPhi %int %one %left"), "no value for the predecessor %right"),
    ("repeated parent", diamond(merge=f"{PHI} %one %left"), "names its parent %left twice"),
    ("false parent", diamond(merge=f"{PHI} %one %entry"), "%entry, which is no predecessor"),
    ("input of another type", diamond(merge="%x = OpPhi %int %c %left %one %right"), "input %c must have the type of the result"),
    ("input from the other arm", diamond("%y = OpUndef %int", "%x = OpPhi %int %y %left %y %right"),
     "does not dominate the phi's parent %right"),
    ("void phi", module("entry: OpReturn, dead: %x = OpPhi %void, OpReturn"), "of the type void"),
    ("logical pointer phi", module(POINTER_PHI), "needs a VariablePointers capability"),
    ("physical pointer phi", module(POINTER_PHI, **KERNEL), None),
    ("sampler phi", diamond(merge="%x = OpPhi %sampler %s %left %s %right", declarations=IMAGES), "of an OpTypeSampler"),

    # Types and literals
    ("condition", module("entry: OpBranchConditional %one %a %a, a: OpReturn"), "Condition %one must be a Boolean scalar"),
    ("selector", module("entry: OpSelectionMerge %m None, OpSwitch %c %m, m: OpReturn"), "Selector %c must be an integer scalar"),
    ("one weight", module("entry: OpBranchConditional %c %a %a 1, a: OpReturn"), "two weights or none"),
    ("no weight", module("entry: OpBranchConditional %c %a %a 0 0, a: OpReturn"), None),
    ("repeated literal", switch("%merge 1 %a 1 %b 3 %d"), None),
    ("both selection controls", module("entry: OpSelectionMerge %m Flatten|DontFlatten, OpSwitch %one %m, m: OpReturn"), None),
    ("equal labels in 1.5", module("entry: if %a %a %a, a: OpReturn", version=5), None),
    ("equal labels in 1.6", module("entry: if %a %a %a, a: OpReturn", version=6), "from SPIR-V 1.6 on"),
    ("returns nothing", function("OpReturn"), "function %f returns %int"),
    ("returns another type", function("OpReturnValue %c"), "%c must have the type of the function's result, %int"),
    ("returns a pointer", function("%v = OpVariable %pointer Function, OpReturnValue %v", "%pointer"), "VariablePointers"),
    ("extra parameter", function("OpReturnValue %p", "%int", "%p = OpFunctionParameter %int"), "but its type has 0"),
    ("parameter's type", function("OpReturn", "%void %int", "%p = OpFunctionParameter %bool"), "%p must be of the type %int"),
    ("missing argument", function("OpReturn", "%void %int", "%p = OpFunctionParameter %int",
                                  "entry: %r = OpFunctionCall %void %f, OpReturn"), "takes 1 arguments, not 0"),
    ("argument's type", function("OpReturn", "%void %int", "%p = OpFunctionParameter %int",
                                 "entry: %r = OpFunctionCall %void %f %c, OpReturn"), "argument %c must have the type of the parameter"),
    ("loop controls", controlled("Unroll|MinIterations|IterationMultiple|PeelCount 0 2 0"), None),
    ("unroll or not", controlled("Unroll|DontUnroll"), "Unroll and DontUnroll exclude"),
    ("peel or not", controlled("DontUnroll|PeelCount 1"), "PeelCount and DontUnroll exclude"),
    ("multiple of 0", controlled("MinIterations|IterationMultiple 1 0"), "must be above 0"),
    ("control of 1.4", controlled("MaxIterations 9", version=3), "MaxIterations needs SPIR-V 1.4"),
    ("control of 1.1", controlled("DependencyInfinite", version=0), "DependencyInfinite needs SPIR-V 1.1"),
    ("lifetime", module("entry: %v = OpVariable %pointer Function, OpLifetimeStart %v 0, OpReturn", **KERNEL), None),
    ("lifetime of a number", module("entry: OpLifetimeStop %one 0, OpReturn", **KERNEL), "%one must be a pointer"),

    # Structure
    ("unstructured kernel", module(UNSTRUCTURED, **KERNEL), None),
    ("unstructured shader", module(UNSTRUCTURED), "%a, which is no loop header"),
    ("implied shader", module(UNSTRUCTURED, capabilities="GeometryStreams Linkage"), "which is no loop header"),
    ("bare selection", module("entry: OpBranchConditional %c %a %b, a: OpReturn, b: OpReturn"), "is not structured"),
    ("bare switch", module("entry: OpSwitch %one %a, a: OpReturn"), "has no OpSelectionMerge"),
    ("shared merge", diamond("if %merge %more %merge, more:"), "block %merge is already the merge of %entry"),
    ("merge is a sibling", diamond("if %right %more %right, more:"), "%left does not strictly dominate its merge"),
    ("merge enters an arm", module("entry: if %a %m %m, a: OpReturn, m: OpBranch %a"), "%m enters the selection construct"),
    ("skips a merge", diamond("if %a %inner %inner, a: OpBranch %merge, inner:"), "%a leaves the selection construct of %left"),
    ("break and continue", loop("OpBranchConditional %c %merge %a, a: if %b %next %d, b: OpBranch %merge, d: OpBranch %next"), None),
    ("dead latch", loop("OpReturn"), None),
    ("no back edge", loop(latch="OpBranch %merge"), "%head has no back edge"),
    ("two back edges", loop("OpBranchConditional %c %head %next"), "back edges from both %body and %next"),
    ("latch in the body", loop("OpBranch %head", "OpUnreachable"), "%next does not dominate the back-edge block %body"),
    ("early exit from continue", loop(latch="OpBranchConditional %c %merge %latch, latch: OpBranch %head"),
     "%latch does not post-dominate the continue target %next"),
    ("latch is a header", loop(latch="if %head %a %a, a: OpReturn"), "but its merge block %a does not"),
    ("latch goes on", loop(latch="OpBranchConditional %c %head %a, a: OpReturn"), "leaves the continue construct of %next"),
    ("continue from outside", loop(merge="OpBranch %next"), "continue target %next from outside the loop"),
    ("breaks two loops", loop("OpBranch %h, h: loop %b %n %m, b: OpBranch %merge, n: OpBranch %h, m: OpBranch %next"),
     "%b leaves the loop construct of %h"),
    ("dead cycle", module("entry: OpReturn, a: OpBranch %b, b: OpBranch %a"), "from block %b goes to %a"),
    ("dead loop, live target", module("entry: OpBranch %a, a: OpReturn, h: loop %h %a %m, m: OpReturn"),
     "%h does not dominate its continue target"),
    ("falls in order", switch(a="OpBranch %b", b="OpBranchConditional %c %d %merge"), None),
    ("falls through the default", switch("%d 1 %a 2 %b", a="OpBranch %d", d="OpBranch %b"), None),
    ("falls out of order", switch(a="OpBranch %d"), "%a falls through to %d, which is not next"),
    ("dead code falls", switch(a="if %x %y %z, x: OpReturn, y: OpReturn, z: OpBranch %d"), None),
    ("falls to two", switch(a="OpBranchConditional %c %b %d"), "falls through to both %b and %d"),
    ("two fall to one", switch(a="OpBranch %d", b="OpBranch %d"), "both fall through to %d"),
    ("cases meet", switch(a="OpBranch %x", b="OpBranch %x, x: OpBranch %merge"), "%x, which is no other case"),
    ("case is a break", loop("OpSelectionMerge %m None, OpSwitch %one %m 1 %merge, m: OpBranch %next"),
     "%body does not dominate its case %merge"),
    ("breaks two switches", switch(a="OpSelectionMerge %m None, OpSwitch %one %x, x: OpBranch %merge, m: OpReturn"),
     "%x leaves the switch construct of %a"),
    ("reconverges", reconverging("start: if %a %m %m, a: OpBranch %m, m: OpReturn"), None),
    ("reconverging twins", reconverging("start: if %m %m %m, m: OpReturn"), "under MaximallyReconvergesKHR they must"),
    ("reconverges early", reconverging("start: if %a %b %m, a: OpBranch %b, b: OpBranch %m, m: OpReturn"),
     "%b has several predecessors"),
]

# These have spirv-val's verdicts too, but it takes half a minute to give them.
LIMITS = [
    ("deepest nest", nested(1023), None),
    ("deeper nest", nested(1024), "nested 1024 deep"),
    ("deepest struct", structs(255), None),
    ("deeper struct", structs(256), "256 nested structs"),
    ("deep struct of arrays", structs(256, "a"), None),
    ("most members", module(declarations="%s = OpTypeStruct" + " %int" * 16383), None),
    ("more members", module(declarations="%s = OpTypeStruct" + " %int" * 16384), "16384 members"),
    ("most parameters", module(declarations="%t = OpTypeFunction %void" + " %int" * 255), None),
    ("more parameters", module(declarations="%t = OpTypeFunction %void" + " %int" * 256), "256 parameters"),
    ("most cases", switch("%a" + "".join(f" {i} %merge" for i in range(16383))), None),
    ("more cases", switch("%a" + "".join(f" {i} %merge" for i in range(16384))), "16384 cases"),
    ("most indexes", indexed(255), None),
    ("more indexes", indexed(256), "256 indexes"),
    ("most globals", variables(65535), None),
    ("more globals", variables(65536), "65536 global variables"),
]
