/* The transformations of weft/spirv.h, as an embedder calls them. */
#include "test.h"

#include "weft/spirv.h"

#include <stdlib.h>
#include <string.h>

enum { OP_LOGICAL_NOT = 168, OP_LABEL = 248 };

#define PREAMBLE                                               \
    "OpCapability Shader OpCapability Linkage\n"               \
    "OpMemoryModel Logical GLSL450\n"                          \
    "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool\n" \
    "%4 = OpConstantTrue %3 %5 = OpFunction %1 None %2 %6 = OpLabel\n"

static const char diamond[] = PREAMBLE "OpSelectionMerge %8 None OpBranchConditional %4 %7 %8\n"
                                       "%7 = OpLabel OpBranch %8\n"
                                       "%8 = OpLabel OpReturn OpFunctionEnd";

static weft_spirv_module *parse(const char *text)
{
    weft_spirv_module *module;
    assert_null(
        weft_spirv_parse(text, strlen(text), NULL, WEFT_SPIRV_PRESERVE_NUMERIC_IDS, &module));
    return module;
}

static uint32_t count_in_binary(const uint8_t *bytes, size_t size, uint32_t opcode)
{
    uint32_t count = 0;
    for (uint32_t at = 20, word; at < size; at += 4 * (word >> 16)) {
        memcpy(&word, bytes + at, sizeof word);
        count += (word & 0xffff) == opcode;
    }
    return count;
}

static uint32_t count_in(weft_spirv_module *module, uint32_t opcode)
{
    weft_spirv_output binary;
    assert_null(weft_spirv_save(module, &binary));
    uint32_t count = count_in_binary(binary.bytes, binary.size, opcode);
    free(binary.bytes);
    return count;
}

static void expect_failure(weft_error *error, weft_status status)
{
    assert_non_null(error);
    assert_int_equal(weft_error_status(error), status);
    weft_error_free(error);
}

static void optimizing_takes_the_passes_named_or_all(void **state)
{
    (void)state;
    weft_spirv_module *module = parse(diamond);
    const char *names[] = {"dead-branches", "merge-blocks", "unroll"};
    expect_failure(weft_spirv_optimize(module, names, 3), WEFT_UNSUPPORTED);
    assert_null(weft_spirv_optimize(module, names + 1, 1));
    assert_int_equal(count_in(module, OP_LABEL), 3);
    assert_null(weft_spirv_optimize(module, NULL, 0));
    assert_int_equal(count_in(module, OP_LABEL), 1);
    weft_spirv_free(module);
}

static void an_invalid_module_is_refused(void **state)
{
    (void)state;
    weft_spirv_module *module = parse(PREAMBLE "OpBranch %4 OpFunctionEnd");
    weft_spirv_output log;
    expect_failure(weft_spirv_optimize(module, NULL, 0), WEFT_INVALID);
    expect_failure(weft_spirv_replay(module, "", 0, NULL, NULL), WEFT_INVALID);
    expect_failure(weft_spirv_fuzz(module, 1, 1, NULL, 0, &log), WEFT_INVALID);
    assert_null(log.bytes);
    weft_spirv_free(module);
}

static void note_line(void *data, uint32_t line, const char *kind, const char *reason)
{
    assert_string_equal(kind, "merge-blocks");
    assert_string_equal(reason, "its successor has another predecessor");
    *(uint32_t *)data = line;
}

static void replaying_tells_of_skips_and_does_nothing_with_a_malformed_log(void **state)
{
    (void)state;
    static const char log[] = "split-block 8 1 20\nmerge-blocks 7\nnonsense";
    weft_spirv_module *module = parse(diamond);
    expect_failure(weft_spirv_replay(module, log, strlen(log), NULL, NULL), WEFT_INVALID);
    assert_int_equal(count_in(module, OP_LABEL), 3);
    uint32_t line = 0;
    assert_null(weft_spirv_replay(module, log, strlen(log) - strlen("nonsense"), note_line, &line));
    assert_int_equal(line, 2);
    assert_int_equal(count_in(module, OP_LABEL), 4);
    weft_spirv_free(module);
}

static bool has_negations(void *wanted, const uint8_t *bytes, size_t size)
{
    return count_in_binary(bytes, size, OP_LOGICAL_NOT) >= *(uint32_t *)wanted;
}

static void a_log_is_reduced_by_a_callback(void **state)
{
    (void)state;
    weft_spirv_module *variant = parse(diamond);
    weft_spirv_output log, reduced;
    assert_null(weft_spirv_fuzz(variant, 1, 100, NULL, 0, &log));
    weft_spirv_free(variant);

    weft_spirv_module *module = parse(diamond);
    const char *steps = (const char *)log.bytes;
    expect_failure(
        weft_spirv_reduce(module, steps, log.size, has_negations, &(uint32_t){100}, &reduced),
        WEFT_INVALID);
    assert_null(
        weft_spirv_reduce(module, steps, log.size, has_negations, &(uint32_t){2}, &reduced));
    assert_int_equal(count_in(module, OP_LOGICAL_NOT), 0);
    assert_in_range(reduced.size, 1, log.size / 10);
    assert_null(weft_spirv_replay(module, (const char *)reduced.bytes, reduced.size, NULL, NULL));
    assert_int_equal(count_in(module, OP_LOGICAL_NOT), 2);
    free(log.bytes);
    free(reduced.bytes);
    weft_spirv_free(module);
}

static void a_module_is_shrunk_by_a_callback(void **state)
{
    (void)state;
    weft_spirv_module *module = parse(diamond);
    const char *kind = "swap-branch-operands";
    assert_null(weft_spirv_fuzz(module, 1, 5, &kind, 1, NULL));
    weft_spirv_output binary;
    expect_failure(weft_spirv_shrink(module, NULL, has_negations, &(uint32_t){6}, &binary),
                   WEFT_INVALID);
    assert_null(weft_spirv_shrink(module, NULL, has_negations, &(uint32_t){2}, &binary));
    assert_int_equal(count_in_binary(binary.bytes, binary.size, OP_LOGICAL_NOT), 2);
    assert_int_equal(count_in_binary(binary.bytes, binary.size, OP_LABEL), 1);
    assert_int_equal(count_in(module, OP_LOGICAL_NOT), 5);
    free(binary.bytes);
    weft_spirv_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimizing_takes_the_passes_named_or_all),
        cmocka_unit_test(an_invalid_module_is_refused),
        cmocka_unit_test(replaying_tells_of_skips_and_does_nothing_with_a_malformed_log),
        cmocka_unit_test(a_log_is_reduced_by_a_callback),
        cmocka_unit_test(a_module_is_shrunk_by_a_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
