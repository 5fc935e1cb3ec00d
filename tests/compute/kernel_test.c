/* What an embedder can do with a kernel, and the command cannot: use it more than once. */
#include "test.h"

#include "weft/spirv.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

/* Each workgroup adds a constant to its word, and then waits for as long as the word is 100. */
static const char shader[] = "OpCapability Shader\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint GLCompute %main \"add\" %group %data\n"
                             "OpExecutionMode %main LocalSize 1 1 1\n"
                             "OpDecorate %group BuiltIn WorkgroupId\n"
                             "OpDecorate %step SpecId 7\n"
                             "OpDecorate %Data Block\n"
                             "OpMemberDecorate %Data 0 Offset 0\n"
                             "OpDecorate %words ArrayStride 4\n"
                             "OpDecorate %data DescriptorSet 1\n"
                             "OpDecorate %data Binding 2\n"
                             "%void = OpTypeVoid\n"
                             "%action = OpTypeFunction %void\n"
                             "%bool = OpTypeBool\n"
                             "%uint = OpTypeInt 32 0\n"
                             "%uvec3 = OpTypeVector %uint 3\n"
                             "%words = OpTypeRuntimeArray %uint\n"
                             "%Data = OpTypeStruct %words\n"
                             "%to_Data = OpTypePointer StorageBuffer %Data\n"
                             "%to_word = OpTypePointer StorageBuffer %uint\n"
                             "%to_id = OpTypePointer Input %uvec3\n"
                             "%data = OpVariable %to_Data StorageBuffer\n"
                             "%group = OpVariable %to_id Input\n"
                             "%zero = OpConstant %uint 0\n"
                             "%stuck = OpConstant %uint 100\n"
                             "%step = OpSpecConstant %uint 1\n"
                             "%main = OpFunction %void None %action\n"
                             "%entry = OpLabel\n"
                             "%id = OpLoad %uvec3 %group\n"
                             "%x = OpCompositeExtract %uint %id 0\n"
                             "%word = OpAccessChain %to_word %data %zero %x\n"
                             "%old = OpLoad %uint %word\n"
                             "%new = OpIAdd %uint %old %step\n"
                             "OpStore %word %new\n"
                             "%waits = OpIEqual %bool %new %stuck\n"
                             "OpBranch %loop\n"
                             "%loop = OpLabel\n"
                             "OpLoopMerge %end %loop None\n"
                             "OpBranchConditional %waits %loop %end\n"
                             "%end = OpLabel\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

enum { WORDS = 100 };

static weft_engine *engine;
static weft_spirv_module *module;
static weft_spirv_kernel *kernel;
static _Atomic uint32_t words[WORDS];

static int set_up(void **state)
{
    (void)state;
    assert_null(weft_engine_new(&engine));
    weft_engine_set_threads(engine, 3);
    weft_engine_set_interruptible(engine, true);
    assert_null(weft_spirv_parse(shader, sizeof shader - 1, NULL, 0, &module));
    assert_null(weft_spirv_kernel_new(engine, module, NULL, &kernel));
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = 0;
    assert_null(weft_spirv_kernel_bind(kernel, 1, 2, (uint8_t *)words, sizeof words));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    weft_spirv_kernel_free(kernel);
    weft_spirv_free(module);
    weft_engine_free(engine);
    return 0;
}

static void expect_failure(uint32_t groups, weft_status status, uint64_t code)
{
    weft_error *error = weft_spirv_kernel_dispatch(kernel, groups, 1, 1);
    assert_non_null(error);
    assert_int_equal(weft_error_status(error), status);
    assert_int_equal(weft_error_code(error), code);
    weft_error_free(error);
}

static void a_kernel_is_specialized_and_bound_anew(void **state)
{
    (void)state;
    assert_int_equal(weft_spirv_kernel_constant_type(kernel, 7), WEFT_I32);
    assert_int_equal(weft_spirv_kernel_constant_type(kernel, 8), 0);
    assert_null(weft_spirv_kernel_dispatch(kernel, WORDS, 1, 1));
    assert_null(weft_spirv_kernel_specialize(kernel, 7, (weft_datum){.i32 = 10}));
    assert_null(weft_spirv_kernel_dispatch(kernel, 2, 1, 1));
    assert_null(weft_spirv_kernel_bind(kernel, 1, 2, (uint8_t *)(words + 1), sizeof words[0]));
    assert_null(weft_spirv_kernel_dispatch(kernel, 1, 1, 1));
    assert_int_equal(words[0], 11);
    assert_int_equal(words[1], 21);
    assert_int_equal(words[WORDS - 1], 1);
}

static void a_kernel_runs_again_after_a_trap(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 20; i++) {
        expect_failure(10 * WORDS, WEFT_TRAP, WEFT_TRAP_MEMORY_BOUNDS);
        assert_null(weft_spirv_kernel_dispatch(kernel, WORDS, 1, 1));
    }
    assert_int_equal(words[WORDS - 1], 40);
}

static void *interrupt_when_stuck(void *unused)
{
    while (words[0] != 100)
        sched_yield();
    weft_spirv_kernel_interrupt(kernel);
    return unused;
}

static void an_interrupt_ends_one_dispatch(void **state)
{
    (void)state;
    weft_spirv_kernel_interrupt(kernel);
    expect_failure(WORDS, WEFT_INTERRUPTED, 0);
    assert_int_equal(words[0], 0);

    pthread_t other;
    words[0] = 99;
    assert_int_equal(pthread_create(&other, NULL, interrupt_when_stuck, NULL), 0);
    expect_failure(WORDS, WEFT_INTERRUPTED, 0);
    pthread_join(other, NULL);
    assert_null(weft_spirv_kernel_dispatch(kernel, WORDS, 1, 1));
    assert_int_equal(words[0], 101);

    weft_spirv_kernel_interrupt(kernel);
    weft_spirv_kernel_resume(kernel);
    assert_null(weft_spirv_kernel_dispatch(kernel, WORDS, 1, 1));
}

static void a_null_engine_and_unknown_flags_are_refused(void **state)
{
    (void)state;
    weft_error *refusals[] = {
        weft_spirv_kernel_new(NULL, module, NULL, &(weft_spirv_kernel *){NULL}),
        weft_spirv_set_features(module, 1u << 20),
        weft_spirv_parse(shader, sizeof shader - 1, NULL, 4, &(weft_spirv_module *){NULL}),
        weft_spirv_assemble(shader, sizeof shader - 1, NULL, 4, &(weft_spirv_output){0})};
    for (size_t i = 0; i < sizeof refusals / sizeof(weft_error *); i++) {
        assert_int_equal(weft_error_status(refusals[i]), WEFT_INVALID);
        weft_error_free(refusals[i]);
    }
}

/* Each of eight invocations writes its index into a row of 384 MiB. */
static const char far_shader[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\" %index %data OpExecutionMode %main LocalSize 8 1 1\n"
    "OpDecorate %index BuiltIn LocalInvocationIndex OpDecorate %rows ArrayStride 402653184\n"
    "OpDecorate %Data Block OpMemberDecorate %Data 0 Offset 0\n"
    "OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 0\n"
    "%void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0\n"
    "%rows = OpTypeRuntimeArray %uint %Data = OpTypeStruct %rows %zero = OpConstant %uint 0\n"
    "%to_Data = OpTypePointer StorageBuffer %Data %to_word = OpTypePointer StorageBuffer %uint\n"
    "%to_index = OpTypePointer Input %uint\n"
    "%data = OpVariable %to_Data StorageBuffer %index = OpVariable %to_index Input\n"
    "%main = OpFunction %void None %action %entry = OpLabel %me = OpLoad %uint %index\n"
    "%word = OpAccessChain %to_word %data %zero %me OpStore %word %me OpReturn OpFunctionEnd\n";

static void a_buffer_may_be_too_large_for_lanes(void **state)
{
    (void)state;
    const size_t row = 384 << 20;
    uint8_t *bytes = mmap(NULL, 8 * row, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(bytes, MAP_FAILED);
    weft_spirv_kernel_free(kernel);
    weft_spirv_free(module);
    assert_null(weft_spirv_parse(far_shader, sizeof far_shader - 1, NULL, 0, &module));
    assert_null(weft_spirv_kernel_new(engine, module, NULL, &kernel));
    weft_spirv_kernel_set_lanes(kernel, WEFT_SPIRV_LANES_ALWAYS);

    assert_null(weft_spirv_kernel_bind(kernel, 0, 0, bytes, 3 * row));
    expect_failure(1, WEFT_TRAP, WEFT_TRAP_MEMORY_BOUNDS);
    assert_int_equal(bytes[2 * row], 2);
    assert_int_equal(bytes[3 * row], 0);
    assert_null(weft_spirv_kernel_bind(kernel, 0, 0, bytes, 8 * row));
    assert_null(weft_spirv_kernel_dispatch(kernel, 1, 1, 1));
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(bytes[i * row], i);
    munmap(bytes, 8 * row);
}

static void buffers_have_the_addresses_that_the_manual_gives(void **state)
{
    (void)state;
    assert_int_equal(weft_spirv_buffer_address(1, 2), (uint64_t)(1 + 64 + 2) << 32);
    assert_int_equal(weft_spirv_buffer_address(8, 0), 0);
    assert_int_equal(weft_spirv_buffer_address(0, 64), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_kernel_is_specialized_and_bound_anew, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_kernel_runs_again_after_a_trap, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_buffer_may_be_too_large_for_lanes, set_up, tear_down),
        cmocka_unit_test(buffers_have_the_addresses_that_the_manual_gives),
        cmocka_unit_test_setup_teardown(an_interrupt_ends_one_dispatch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_null_engine_and_unknown_flags_are_refused, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
