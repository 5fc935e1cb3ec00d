/* What writing and reading a profile share. Neither may ever change, or saved files would not open.
 */
#pragma once

#include "base/common.h"

enum { PROFILE_VERSION = 1 };

/* FNV-1a, of the program and of the file. */
static inline uint64_t profile_digest(const void *bytes, size_t size)
{
    uint64_t digest = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

/* The checksum covers the numbers and not their spelling, so line ends and spaces may change. */
static inline uint64_t add_to_checksum(uint64_t checksum, uint64_t number)
{
    const uint64_t pair[] = {checksum, number};
    return profile_digest(pair, sizeof pair);
}
