/* Of what ARMv8.2 adds to the base, compiled code uses only the atomic instructions. */
#include "codegen/target.h"
#include "os/processors.h"

enum { CPU_FLOATS = 1 << 0, CPU_NEON = 1 << 1, CPU_ATOMICS = 1 << 8 };
enum { CPU_REQUIRED = CPU_FLOATS | CPU_NEON | CPU_ATOMICS };

uint64_t target_cpu_features(void)
{
    return os_processor_features() & CPU_REQUIRED;
}

weft_error *target_check_cpu(void)
{
    if (target_cpu_features() == CPU_REQUIRED)
        return NULL;
    return weft_error_new(
        WEFT_UNSUPPORTED,
        "this CPU lacks NEON or the atomic instructions; weft needs ARMv8.2 or later");
}
