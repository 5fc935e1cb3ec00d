#include "spirv/check/check.h"

#include "spirv/failure.h"

weft_error *spirv_check(arena *scratch, const spirv_module *module,
                        const spirv_environment *environment)
{
    (void)scratch;
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, module))
        return failure.error;
    if (environment && module->version > environment->version)
        spirv_fail_at(&failure, WEFT_INVALID, 1, "the module is too new for %s", environment->name);
    return NULL;
}
