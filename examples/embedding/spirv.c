/* weft/spirv.h: a compute shader is read, optimized, and run over a buffer. */
#include "must.h"

#include <weft/spirv.h>

static const char squares[] = "OpCapability Shader\n"
                              "OpMemoryModel Logical GLSL450\n"
                              "OpEntryPoint GLCompute %main \"main\" %id %data\n"
                              "OpExecutionMode %main LocalSize 4 1 1\n"
                              "OpDecorate %id BuiltIn LocalInvocationIndex\n"
                              "OpDecorate %array ArrayStride 4\n"
                              "OpDecorate %buffer Block\n"
                              "OpMemberDecorate %buffer 0 Offset 0\n"
                              "OpDecorate %data DescriptorSet 0\n"
                              "OpDecorate %data Binding 0\n"
                              "%void = OpTypeVoid\n"
                              "%action = OpTypeFunction %void\n"
                              "%uint = OpTypeInt 32 0\n"
                              "%array = OpTypeRuntimeArray %uint\n"
                              "%buffer = OpTypeStruct %array\n"
                              "%to_input = OpTypePointer Input %uint\n"
                              "%to_buffer = OpTypePointer StorageBuffer %buffer\n"
                              "%to_element = OpTypePointer StorageBuffer %uint\n"
                              "%zero = OpConstant %uint 0\n"
                              "%id = OpVariable %to_input Input\n"
                              "%data = OpVariable %to_buffer StorageBuffer\n"
                              "%main = OpFunction %void None %action\n"
                              "%entry = OpLabel\n"
                              "%index = OpLoad %uint %id\n"
                              "%element = OpAccessChain %to_element %data %zero %index\n"
                              "%x = OpLoad %uint %element\n"
                              "%square = OpIMul %uint %x %x\n"
                              "OpStore %element %square\n"
                              "OpReturn\n"
                              "OpFunctionEnd\n";

int main(void)
{
    weft_spirv_module *module;
    must(weft_spirv_parse(squares, sizeof squares - 1, NULL, 0, &module));
    must(weft_spirv_optimize(module, NULL, 0));

    weft_engine *engine;
    weft_spirv_kernel *kernel;
    uint32_t numbers[] = {2, 3, 4, 5};
    must(weft_engine_new(&engine));
    must(weft_spirv_kernel_new(engine, module, NULL, &kernel));
    must(weft_spirv_kernel_bind(kernel, 0, 0, (uint8_t *)numbers, sizeof numbers));
    must(weft_spirv_kernel_dispatch(kernel, 1, 1, 1));
    printf("%u %u %u %u\n", numbers[0], numbers[1], numbers[2], numbers[3]); // prints 4 9 16 25

    weft_spirv_kernel_free(kernel);
    weft_engine_free(engine);
    weft_spirv_free(module);
}
