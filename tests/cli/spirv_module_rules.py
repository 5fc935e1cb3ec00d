"""A small module for each family of the rules on types, instructions, decorations, interfaces and environments.

A case is its text, words of the message or None if it is valid, and the options of the check. In the texts a comma
ends a line. The cases use only what Debian 12's grammar has.
"""

TYPES = """%void = OpTypeVoid, %action = OpTypeFunction %void, %bool = OpTypeBool, %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32, %vec2 = OpTypeVector %float 2, %vec3 = OpTypeVector %float 3, %vec4 = OpTypeVector %float 4
    %uvec2 = OpTypeVector %uint 2, %uvec4 = OpTypeVector %uint 4, %mat2 = OpTypeMatrix %vec2 2, %yes = OpConstantTrue %bool
    %zero = OpConstant %uint 0, %one = OpConstant %uint 1, %two = OpConstant %uint 2, %three = OpConstant %uint 3
    %half = OpConstant %float 0.5, %xy = OpConstantNull %vec2, %xyz = OpConstantNull %vec3, %uv = OpConstantNull %uvec2
    %m = OpConstantNull %mat2, %local = OpTypePointer Function %uint"""
MODES = {"GLCompute": "LocalSize 1 1 1", "Fragment": "OriginUpperLeft"}


def shader(body="", types="", notes="", *, stage="GLCompute", modes=None, interface="", needs="", imports="", version=3,
           model="Logical GLSL450", after="", base="Shader"):
    """`needs` are capabilities and extensions, and `modes` the entry point's execution modes."""
    capabilities = [f"OpCapability {name}" for name in f"{base} {needs}".split() if not name.startswith("SPV_")]
    extensions = [f'OpExtension "{name}"' for name in needs.split() if name.startswith("SPV_")]
    modes = MODES.get(stage, "") if modes is None else modes
    text = f"""; Version: 1.{version}, {",".join(capabilities + extensions)}, {imports}, OpMemoryModel {model}
        OpEntryPoint {stage} %main "main" {interface}
        {",".join(f"OpExecutionMode %main {mode}" for mode in modes.split(",") if mode)}, {notes}, {TYPES}, {types}
        %main = OpFunction %void None %action, %entry = OpLabel, {body}, OpReturn, OpFunctionEnd, {after}"""
    return "".join(line.strip() + "\n" for line in text.replace(",", "\n").splitlines() if line.strip())


def kernel(body="", types="", notes="", needs="", **options):
    return shader(body, types, notes, stage="Kernel", base="Kernel Addresses", needs=needs, model="Physical32 OpenCL",
                  version=0, **options).replace("%mat2 = OpTypeMatrix %vec2 2\n", "").replace("%m = OpConstantNull %mat2\n", "")


def variable(storage, held, name="v"):
    return f"%to_{name} = OpTypePointer {storage} {held}, %{name} = OpVariable %to_{name} {storage}"


def glsl(line):
    return shader(f"%r = OpExtInst {line.replace(' ', ' %glsl ', 1)}", imports='%glsl = OpExtInstImport "GLSL.std.450"')


def opencl(line, types=""):
    return kernel(f"%r = OpExtInst {line.replace(' ', ' %cl ', 1)}", types, imports='%cl = OpExtInstImport "OpenCL.std"')


def debug(types="", body=""):
    lines = f"""%source = DEBUG DebugSource %file %text, %unit = DEBUG DebugCompilationUnit %one %two %source %one, {types}"""
    text = shader(body, lines, '%file = OpString "a", %text = OpString "one line"', needs="SPV_KHR_non_semantic_info",
                  imports='%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"')
    return text.replace("DEBUG", "OpExtInst %void %debug")


BOUND = "OpDecorate %v DescriptorSet 0, OpDecorate %v Binding 0"


def sampling(line, image="2D 0 0 0 1 Unknown", stage="Fragment", **options):
    return shader(f"%s = OpLoad %sampled %v, {line}",
                  f"%image = OpTypeImage %float {image}, %sampled = OpTypeSampledImage %image,"
                  + variable("UniformConstant", "%sampled"), BOUND, stage=stage, **options)


def storing(line, image="2D 0 0 0 2 Rgba32f"):
    return shader(f"%i = OpLoad %image %v, {line}",
                  f"%image = OpTypeImage %float {image}," + variable("UniformConstant", "%image"), BOUND)


def block(members, offsets, types="", notes="", storage="Uniform", body="", **options):
    places = "".join(f"OpMemberDecorate %Block {index} Offset {at}," for index, at in enumerate(offsets))
    return shader(body, f"{types}, %Block = OpTypeStruct {members}," + variable(storage, "%Block"),
                  f"OpDecorate %Block Block, {places} {notes}, {BOUND}", **options)


def array(stride):
    return {"types": "%list = OpTypeArray %float %two", "notes": f"OpDecorate %list ArrayStride {stride}"}


def matrix(stride):
    return {"notes": f"OpMemberDecorate %Block 0 ColMajor, OpMemberDecorate %Block 0 MatrixStride {stride}"}


def ports(*variables, stage="Fragment", body="", **options):
    """Each variable is its storage class, its type and its decorations."""
    names = [f"v{index}" for index in range(len(variables))]
    return shader(body, ",".join(variable(storage, held, name) for name, (storage, held, *_) in zip(names, variables)),
                  "".join(f"OpDecorate %{name} {note}," for name, (_, _, *notes) in zip(names, variables) for note in notes),
                  stage=stage, interface=" ".join(f"%{name}" for name in names), **options)


def atomic(line, **options):
    return shader(line, variable("Workgroup", "%uint") + ", %acquire = OpConstant %uint 0x102", **options)


def choosing(held, body, needs="VariablePointers"):
    return shader(body, variable("Workgroup", held) + ", %null = OpConstantNull %to_v, %to_column = OpTypePointer Workgroup %vec2",
                  needs=needs)


VULKAN = ["--target-env", "vulkan1.1"]
OPENCL = ["--target-env", "opencl1.2"]
CALLS_KILL = {"body": "%r = OpFunctionCall %void %f",
              "after": "%f = OpFunction %void None %action, %start = OpLabel, OpKill, OpFunctionEnd"}
RECURSES = shader("%r = OpFunctionCall %void %f", after="%f = OpFunction %void None %action, %start = OpLabel,"
                                                        "%again = OpFunctionCall %void %f, OpReturn, OpFunctionEnd")
SHORTS = {"types": "%short = OpTypeInt 16 0, %to_short = OpTypePointer StorageBuffer %short", "storage": "StorageBuffer",
          "needs": "StorageBuffer16BitAccess"}
LOADS_SHORT = "%p = OpAccessChain %to_short %v %zero, %s = OpLoad %short %p,"
PAIRS = "%A = OpTypeStruct %uint %float, %B = OpTypeStruct %uint %float, %C = OpTypeStruct %float %uint, %a = OpUndef %A"
QUERY = {"types": "%query = OpTypeRayQueryKHR," + variable("Private", "%query"), "needs": "RayQueryKHR SPV_KHR_ray_query"}
NESTED = {"types": "%Inner = OpTypeStruct %float %vec2", "storage": "StorageBuffer",
          "notes": "OpMemberDecorate %Inner 0 Offset 0, OpMemberDecorate %Inner 1 Offset 4"}
COOPERATIVE = {"needs": "CooperativeMatrixNV SPV_NV_cooperative_matrix",
               "types": "%wide = OpTypeCooperativeMatrixNV %float %three %one %two, %w = OpUndef %wide,"
                        "%square = OpTypeCooperativeMatrixNV %float %three %two %two, %q = OpUndef %square"}

CASES = [
    # Capabilities, extensions and versions
    (shader(), None),
    (shader("OpEmitVertex"), "OpEmitVertex: it needs the capability Geometry"),
    (shader(notes="OpDecorate %main Sample"), "the Decoration Sample needs the capability SampleRateShading"),
    (shader(needs="DrawParameters", version=0), "needs SPIR-V 1.3 or the extension SPV_KHR_shader_draw_parameters"),
    (shader(needs="DrawParameters SPV_KHR_shader_draw_parameters", version=0), None),
    (shader(types="%S = OpTypeStruct", notes="OpDecorate %S BufferBlock", version=4), "missing after SPIR-V 1.3"),
    (shader(needs="Addresses"), "vulkan1.1 does not take the capability Addresses", *VULKAN),
    (kernel(), None, *OPENCL),
    (kernel(needs="Pipes"), "opencl1.2 does not take the capability Pipes", *OPENCL),

    # Types and constants
    (shader(types="%again = OpTypeFloat 32"), "it declares %float again"),
    (shader(types="%double = OpTypeFloat 64"), "64 bits need the capability Float64"),
    (shader(types="%t = OpTypeVector %float 5"), "cannot have 5 components"),
    (shader(types="%t = OpTypeMatrix %uvec2 2"), "its column must be a float vector"),
    (shader(types="%t = OpTypeArray %float %zero"), "%zero must be at least 1"),
    (shader(types="%t = OpTypeStruct %void"), "member 0 cannot be void"),
    (shader(types="%k = OpConstantComposite %vec2 %half"), "it has 1 constituents"),
    (shader(types="%k = OpConstantComposite %vec2 %half %one"), "%one must have the type of its part"),
    (shader(types="%t = OpTypeSampler, %k = OpConstantNull %t"), "has no null value"),
    (shader(types="%k = OpSpecConstantOp %uint IAdd %one %two"), None),
    (shader(types="%k = OpSpecConstantOp %uint IAdd %one %half"), "OpSpecConstantOp OpIAdd %k: its Operand 2 %half must be an integer"),
    (shader(types="%k = OpSpecConstantOp %float FAdd %half %half"), "needs the capability Kernel"),

    # Arithmetic, conversions and composites
    (shader("%r = OpFAdd %float %half %one"), "OpFAdd %r: its Operand 2 %one must have the type of the result, "
                                               "%float (a 32-bit float), but has %uint (a 32-bit unsigned integer)"),
    (shader("%r = OpIAdd %uvec2 %uv %one"), "%one must have as many components as the result"),
    (shader("%r = OpFOrdEqual %uint %half %half"), "the result must be a Boolean scalar or vector"),
    (shader("%r = OpMatrixTimesVector %vec2 %m %xy"), None),
    (shader("%r = OpMatrixTimesVector %vec2 %m %xyz"), "the matrix's columns, 2, must be as many as the vector's components, 3"),
    (shader("%r = OpSelect %vec2 %yes %xy %xy"), "%yes must have as many components"),
    (shader("%r = OpSelect %vec2 %yes %xy %xy", version=4), None),
    (shader("%r = OpUConvert %uint %one"), "must have another bit width"),
    (shader("%r = OpBitcast %vec2 %one"), "must have as many bits as the result"),
    (shader("%r = OpCompositeExtract %float %m 1 2"), "the index 2 is out of bounds"),
    (shader("%r = OpCompositeConstruct %vec4 %xy %half"), "its constituents have 3 components"),
    (shader("%r = OpVectorShuffle %vec2 %xy %xyz 0 5"), "the component 5 is out of bounds"),
    (shader("%r = OpCopyLogical %B %a", PAIRS, version=4), None),
    (shader("%r = OpCopyLogical %C %a", PAIRS, version=4), "does not logically match"),
    (block("%short", [0], body=LOADS_SHORT + "%r = OpUConvert %uint %s", **SHORTS), None),
    (block("%short", [0], body=LOADS_SHORT + "%r = OpIAdd %short %s %s", **SHORTS), "can only be copied, stored or widened"),

    # Memory
    (shader("%v = OpVariable %local Function, OpStore %v %half"), "%half must have the type of what the pointer points to"),
    (shader("%v = OpVariable %local Function %half"), "must have the type of what the variable holds"),
    (shader("%v = OpVariable %local Function, %r = OpLoad %uint %v Aligned 3"), "no power of two"),
    (ports(("Input", "%float", "Location 0"), body="OpStore %v0 %half"), "points into Input, which is read-only"),
    (shader(types=variable("StorageBuffer", "%bool")), "a Boolean has no layout"),
    (block("%uint", [0], "%p = OpTypePointer Uniform %uint", body="%r = OpAccessChain %p %v %one"), "%one is out of bounds"),
    (block("%uint", [0], "%p = OpTypePointer Uniform %float", body="%r = OpAccessChain %p %v %zero"), "its indexes select %uint"),
    (block("%uint", [0], "%p = OpTypePointer Uniform %uint", body="%r = OpAccessChain %p %v %zero, OpStore %r %one"),
     "[VUID-StandaloneSpirv-Uniform-06925]", *VULKAN),
    (shader("%v = OpVariable %local Function, %r = OpSelect %local %yes %v %v"), "needs a VariablePointers capability"),
    (choosing("%uint", "%r = OpSelect %to_v %yes %v %null"), None),
    (choosing("%mat2", "%c = OpAccessChain %to_column %v %zero, %r = OpSelect %to_column %yes %c %c")
     .replace("%null = OpConstantNull %to_v\n", ""), "cannot point into a matrix"),

    # Atomics, scopes and groups
    (atomic("%r = OpAtomicIAdd %uint %v %two %acquire %one"), None, *VULKAN),
    (atomic("%r = OpAtomicIAdd %float %v %two %zero %half"), "the result must be an integer scalar"),
    (atomic("OpAtomicStore %v %two %acquire %one"), "cannot acquire [VUID-StandaloneSpirv-MemorySemantics-10867]", *VULKAN),
    (atomic("%r = OpAtomicLoad %uint %v %acquire %zero"), "is 258, which is no scope"),
    (shader("OpControlBarrier %one %two %zero"), None),
    (shader("OpControlBarrier %one %two %zero"), "None-04636", *VULKAN),
    (shader("%r = OpGroupNonUniformBallot %uvec4 %three %yes", needs="GroupNonUniformBallot"), None),
    (shader("%r = OpGroupNonUniformBallot %uvec2 %three %yes", needs="GroupNonUniformBallot"), "vector of 4 components"),
    (shader("%r = OpGroupNonUniformIAdd %uint %three ClusteredReduce %one", needs="GroupNonUniformClustered"), "needs a ClusterSize"),
    (kernel("%r = OpGetNumPipePackets %uint %one %one %one", needs="Pipes"), "must be of an OpTypePipe"),

    # Images
    (sampling("%r = OpImageSampleImplicitLod %vec4 %s %xy Bias %half"), None, *VULKAN),
    (sampling("%r = OpImageSampleImplicitLod %vec4 %s %half"), "must have at least 2 components"),
    (sampling("%r = OpImageSampleImplicitLod %uvec4 %s %xy"), "must be made of the image's sampled type"),
    (sampling("%r = OpImageSampleImplicitLod %vec4 %s %xy Lod %half"), "Lod is only for an explicit level"),
    (sampling("%r = OpImageSampleExplicitLod %vec4 %s %xy Grad %xy %xyz"), "its Grad %xyz must have 2 components"),
    (sampling("%r = OpImageSampleImplicitLod %vec4 %s %xy", stage="Vertex"), "cannot be used in the execution model Vertex"),
    (sampling("%r = OpImageSampleImplicitLod %vec4 %s %xy", stage="GLCompute"), "needs the execution mode DerivativeGroup"),
    (sampling("%r = OpImageSampleDrefImplicitLod %float %s %xyz %half", "3D 1 0 0 1 Unknown"), "OpImage-04777", *VULKAN),
    (storing("%r = OpImageRead %vec4 %i %uv"), None, *VULKAN),
    (storing("%r = OpImageRead %vec4 %i %uv", "2D 0 0 0 2 Unknown"), "StorageImageReadWithoutFormat", *VULKAN),
    (sampling("%r = OpImageSampleImplicitLod %vec4 %s %xy ZeroExtend", version=4, interface="%v"), "must be unsigned"),
    (storing("", "2D 0 0 0 2 R32ui"), "Image-04965", *VULKAN),

    # Extensions and extended instructions
    (shader("%r = OpRayQueryProceedKHR %bool %v", **QUERY), None),
    (shader("%r = OpRayQueryGetIntersectionTKHR %uint %v %one", **QUERY), "the result must be a 32-bit float scalar"),
    (shader("%r = OpCooperativeMatrixMulAddNV %wide %w %q %w", **COOPERATIVE), None),
    (shader("%r = OpCooperativeMatrixMulAddNV %square %w %q %q", **COOPERATIVE), "the rows of %wide must equal the rows of %square"),
    (glsl("%vec3 Cross %xyz %xyz"), None),
    (glsl("%vec2 Cross %xy %xy"), "OpExtInst Cross %r: the result must be a float vector of 3 components"),
    (glsl("%float Length %uv"), "%uv must be a float scalar or vector"),
    (opencl("%float ldexp %half %one"), None),
    (opencl("%float fmax %half %one"), "%one must have the type of the result"),
    (debug(body="%l = DEBUG DebugLine %source %one %one %one %three"), None),
    (debug(body="%l = DEBUG DebugLine %source %two %two %one %one"), "the source has 1 lines"),
    (debug(body="%s = DEBUG DebugScope %source"), "%source must be a lexical scope"),
    (debug(body="%r = OpCopyObject %void %unit"), "%unit, which is non-semantic"),

    # Decorations
    (shader(notes="OpDecorate %float Block"), "Block is for a struct, and %float is none"),
    (block("%uint", [0], notes="OpMemberDecorate %Block 1 Offset 4"), "%Block has no member 1"),
    (block("%uint", [0], notes="OpMemberDecorate %Block 0 Binding 4"), "Binding is not for a member"),
    (block("%uint", [0], notes="OpDecorate %v Binding 1"), "it is decorated Binding twice"),
    (block("%uint", [0], notes="OpDecorate %Block BufferBlock"), "Block and BufferBlock exclude each other"),
    (shader("%r = OpFAdd %float %half %half", notes="OpDecorate %g NoSignedWrap, %g = OpDecorationGroup, OpGroupDecorate %g %r",
            version=4), "it cannot be decorated NoSignedWrap"),
    (block("%uint", [0]).replace("OpDecorate %v Binding 0\n", ""), "UniformConstant-06677", *VULKAN),
    (block("%uint", [0]).replace("OpDecorate %Block Block\n", ""), "Uniform-06676", *VULKAN),

    # Layouts
    (block("%float %vec2", [0, 4]), None, *VULKAN),
    (block("%float %vec2", [0, 4], version=0), "is no multiple of 8", "--target-env", "vulkan1.0"),
    (block("%float %vec2", [0, 4], version=0), None, "--target-env", "vulkan1.0", "--relax-block-layout"),
    (block("%float %vec2", [0, 12]), "straddles 16 bytes", *VULKAN),
    (block("%float %vec2", [0, 12]), None, *VULKAN, "--scalar-block-layout"),
    (block("%float %Inner", [0, 8], **NESTED), "straddles 16 bytes", *VULKAN),
    (block("%float %Inner", [0, 16], **NESTED), None, *VULKAN),
    (block("%vec2 %float", [0, 4]), "overlaps the one before", *VULKAN),
    (block("%vec2 %float", [0, 4]), None, *VULKAN, "--skip-block-layout"),
    (block("%float %float", [0]), "its member 1 needs an Offset", *VULKAN),
    (block("%list", [0], **array(4)), "its stride, 4, is no multiple of 16", *VULKAN),
    (block("%list", [0], **array(4)), None, *VULKAN, "--uniform-buffer-standard-layout"),
    (block("%list", [0], **array(4), storage="StorageBuffer"), None, *VULKAN),
    (block("%list %float", [0, 20], **array(16)), "overlaps the one before, which takes up to 32", *VULKAN),
    (block("%mat2", [0], **matrix(8)), "MatrixStride of its member 0, 8, is no multiple of 16", *VULKAN),
    (block("%mat2", [0], **matrix(16)), None, *VULKAN),
    (shader(types=array(4)["types"] + "," + variable("Workgroup", "%list"), notes=array(4)["notes"]), "None-10684", *VULKAN),

    # Entry points and their interfaces
    (shader(modes="LocalSize 0 1 1", notes="OpDecorate %size BuiltIn WorkgroupSize",
            types="%uvec3 = OpTypeVector %uint 3, %size = OpConstantComposite %uvec3 %one %one %one"), None),
    (shader(types="%S = OpTypeStruct %float," + variable("Input", "%S"), notes="OpMemberDecorate %S 0 Offset 0", interface="%v"),
     "the members of %S have offsets"),
    (shader(needs="VulkanMemoryModel SPV_KHR_vulkan_memory_model", model="Logical Vulkan",
            body="OpMemoryBarrier %two %zero"), "its order cannot be relaxed"),
    (shader(stage="Fragment", modes=""), "needs one of the execution modes OriginUpperLeft and OriginLowerLeft"),
    (shader(stage="Vertex", modes="LocalSize 1 1 1"), "LocalSize is only for the execution model"),
    (shader(modes="LocalSize 1 0 1"), "cannot be 0 on any axis"),
    (shader(modes=""), "None-10685", *VULKAN),
    (shader(stage="Fragment", **CALLS_KILL), None),
    (shader(**CALLS_KILL), "OpKill: it cannot be used in the execution model GLCompute"),
    (RECURSES, None),
    (RECURSES, "None-04634", *VULKAN),
    (shader("OpStore %v %one", variable("Private", "%uint")), None),
    (shader("OpStore %v %one", variable("Private", "%uint"), version=4), "does not list it in its interface"),
    (ports(("Input", "%vec2", "Location 0"), ("Input", "%float", "Location 0", "Component 2")), None, *VULKAN),
    (ports(("Input", "%vec2", "Location 0"), ("Input", "%float", "Location 0", "Component 1")), "OpEntryPoint-08721", *VULKAN),
    (ports(("Output", "%mat2", "Location 0"), ("Output", "%float", "Location 1"), stage="Vertex"), "OpEntryPoint-08722", *VULKAN),
    (ports(("Input", "%float")), "Location-04916", *VULKAN),
    (ports(("Input", "%uint", "Location 0")), "Flat-04744", *VULKAN),

    # Built-ins
    (ports(("Input", "%vec4", "BuiltIn FragCoord"), body="%r = OpLoad %vec4 %v0"), None, *VULKAN),
    (ports(("Input", "%vec3", "BuiltIn FragCoord")), "[VUID-FragCoord-FragCoord-04212]", *VULKAN),
    (ports(("Output", "%vec4", "BuiltIn FragCoord")), "FragCoord-04211", *VULKAN),
    (ports(("Input", "%vec4", "BuiltIn FragCoord"), body="%r = OpLoad %vec4 %v0", stage="Vertex"), "FragCoord-04210", *VULKAN),
    (ports(("Output", "%float", "BuiltIn FragDepth"), body="OpStore %v0 %half"), "FragDepth-04216", *VULKAN),
]
