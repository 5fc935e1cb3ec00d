/* How many processors a process can keep busy, which in a container can be far fewer than the
 * machine has. */
#pragma once

#include <stdint.h>

/* The lesser of the processors that it may run on and its quota. At least 1. */
uint32_t os_processor_count(void);

/* The tightest CPU quota of the process's control group and of the groups above it, in processors,
 * rounded up; UINT32_MAX if there is none. `root` stands before /proc and /sys, and is usually "".
 */
uint32_t os_processor_quota(const char *root);

/* What the kernel says that the processors can do, in the bits of AT_HWCAP. */
uint64_t os_processor_features(void);
