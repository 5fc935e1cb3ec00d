"""Where weft's messages on the corpus's rules.tar.xz part from spirv-val's. The verdicts are all the same."""

# Rules that the two place at different instructions: words of spirv-val's message, and of weft's.
ELSEWHERE = [
    # spirv-val names the function, and weft the instruction in it.
    ("callgraph contains function", "execution mode|cannot be used in the execution model"),
    # spirv-val names what comes too early, and weft what then comes too late.
    ("cannot appear before the memory model", "out of order|OpMemoryModel belongs"),
    # spirv-val names the end of the module, or nothing.
    ("Missing (required )?Op|No Op.*EntryPoint|must end with a branch", "has no Op|does not end in|needs an Op|neither an OpEntryPoint"),
    ("must be less than the ID bound", "below the bound"),
    ("forward referenced IDs have not been defined", "which is not defined"),
    # One names a definition or a declaration, and the other its use.
    ("does not dominate", "does not dominate|outside its function"),
    ("OpSampledImage instructions must be in the same block", "outside its block"),
    ("from OpSampledImage instruction must not appear", "result of an OpSampledImage"),
    ("Function declarations must appear before", "must come before all"),
    ("Too many OpFunctionParameters", "parameters, but its type has"),
    ("functions may only return", "logical pointer"),
    ("OpEntryPoint interface|Interfaces passed to OpEntryPoint", "interface lists"),
    ("at most one (OpVariable|object per)", "can have only one"),
    ("Workgroup Storage Class variable", "[bB]locks?,? (in Workgroup|or none)"),
    ("Missing decoration", "loaded from a variable that is decorated"),
    ("to a column or a component of a column", "cannot point into a matrix"),
    ("for variables with Input storage class", "must be in Input"),
    ("Invalid type to assign a location", "cannot have a location"),
    ("Matrix with a stride", "the MatrixStride of"),
    ("improper straddle", "straddles"),
    ("OpConstantSampler Result Type", "OpTypeSampler"),
    ("ClspvReflection import version", "must end in a version"),
    ("InputIndex that is", "InputIndex .* out of bounds"),
    ("GraphEntryPointARM Interface ID", "variable in UniformConstant"),
    ("FPFastMathDefault and", "only one of the execution modes FPFastMathDefault"),
    ("Shader and CooperativeMatrixKHR", "CooperativeMatrixKHR needs"),
    # One names a decoration, and the other its target.
    ("AllowTransform is specified", "AllowTransform needs"),
    ("cannot decorate the same target", "exclude each other"),
    ("FPRoundingMode decoration can be applied only", "FPRoundingMode"),
    ("ArrayStrideIdEXT|OffsetIdEXT extra", "its stride|an offset must be|only for what holds descriptors"),
    ("expected scope to be|Invalid scope value", "its scope"),
]

TWO_FAULTS = "the module breaks two rules, and weft meets the other first"

# Modules that weft refuses for another rule, with the reason.
OTHER_RULE = {
    "explicit-layout/BlockLayoutPermitsScalarAlignedArrayOfVec3WithScalarLayoutGood": TWO_FAULTS,
    "explicit-layout/BlockLayoutPermitsScalarAlignedArrayWithScalarLayoutGood": TWO_FAULTS,
    "explicit-layout/BlockUniformBufferLayoutIncorrectArrayStrideBad": TWO_FAULTS,
    "explicit-layout/UntypedArrayLengthMissingOffset": TWO_FAULTS,
    "extension-ext-descriptor-heap/ConstantSizeOfScalarIntType": TWO_FAULTS,
    "extension-ext-descriptor-heap/MemberDecorateIdOffsetIdEXT": TWO_FAULTS,
    "id/OpDecorationGroupBad.0": "a group is decorated as if it were a struct, and weft says that it is none",
    "id/OpExtInstWithForwardRefsKHRDisallowedInSemantic.0": TWO_FAULTS,
    "mesh-shading/BadPerPrimitiveEXTStorageClassInFrag": TWO_FAULTS,
    "non-semantic/InvalidSectionOpExtInst": TWO_FAULTS,
    "pipe/ConstantPipeStorageBlock": "weft takes OpConstantPipeStorage among the constants, and finds another fault",
}
