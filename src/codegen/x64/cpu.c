/* Which of x86-64's extensions this CPU has, and the kernel has turned on. */
#include "codegen/target.h"

#include <cpuid.h>
#include <stdatomic.h>

enum {
    CPU_AVX2 = 1 << 0,
    CPU_BMI1 = 1 << 1,
    CPU_BMI2 = 1 << 2,
    CPU_LZCNT = 1 << 3,
    CPU_POPCNT = 1 << 4,
    CPU_MOVBE = 1 << 5,
    CPU_FMA = 1 << 6,
    CPU_AVX512F = 1 << 7,
    CPU_GFNI = 1 << 8,
    CPU_F16C = 1 << 9,

    CPU_REQUIRED = CPU_AVX2 | CPU_BMI1 | CPU_BMI2 | CPU_LZCNT | CPU_POPCNT | CPU_FMA | CPU_F16C,
};

/* The registers that the kernel must save for each width of vector, as bits of XCR0. */
enum { STATE_AVX = 0x06, STATE_AVX512 = 0xe6 };

typedef struct cpuid_leaf {
    uint32_t eax, ebx, ecx, edx;
} cpuid_leaf;

static cpuid_leaf ask(uint32_t leaf)
{
    cpuid_leaf answer;
    __cpuid_count(leaf, 0, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}

static uint32_t saved_state(void)
{
    uint32_t low;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}

static uint32_t probe(void)
{
    cpuid_leaf basic = ask(1);
    uint32_t state = basic.ecx & bit_OSXSAVE ? saved_state() : 0;
    if ((state & STATE_AVX) != STATE_AVX)
        return 0;
    cpuid_leaf structured = ask(7); /* a CPU with XSAVE has leaves up to 13 */
    cpuid_leaf extended = ask(0x80000001);
    bool has_avx512 = structured.ebx & bit_AVX512F && (state & STATE_AVX512) == STATE_AVX512;
    return (structured.ebx & bit_AVX2 ? CPU_AVX2 : 0) | (structured.ebx & bit_BMI ? CPU_BMI1 : 0) |
           (structured.ebx & bit_BMI2 ? CPU_BMI2 : 0) | (extended.ecx & bit_LZCNT ? CPU_LZCNT : 0) |
           (basic.ecx & bit_POPCNT ? CPU_POPCNT : 0) | (basic.ecx & bit_MOVBE ? CPU_MOVBE : 0) |
           (basic.ecx & bit_FMA ? CPU_FMA : 0) | (has_avx512 ? CPU_AVX512F : 0) |
           (basic.ecx & bit_F16C ? CPU_F16C : 0) | (structured.ecx & bit_GFNI ? CPU_GFNI : 0);
}

/* The answer is kept, because a virtual machine takes long over each question. */
uint64_t target_cpu_features(void)
{
    static _Atomic uint32_t known;
    if (!known)
        known = probe();
    return known;
}

weft_error *target_check_cpu(void)
{
    if ((target_cpu_features() & CPU_REQUIRED) == CPU_REQUIRED)
        return NULL;
    return weft_error_new(WEFT_UNSUPPORTED,
                          "this CPU lacks AVX2, BMI2 or FMA; weft needs x86-64-v3 or later");
}
