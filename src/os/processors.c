/* A line of /proc/self/cgroup is NUMBER:CONTROLLERS:GROUP. Version 2 has one line, without
 * controllers, and keeps a group's quota and period in the file cpu.max. Version 1 has a line and a
 * folder for each set of controllers, and keeps the two numbers in a file each.
 *
 * A container often has its own group mounted as the root while the line still names the host's
 * path. Walking up from a path that does not exist ends at that root too. */
#include "os/processors.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* The number that is the file's first or second word. Anything else, such as "max", gives 0. */
static int64_t read_number(const char *folder, const char *name, bool is_second)
{
    char text[PATH_MAX];
    bool fits = (size_t)snprintf(text, sizeof text, "%s/%s", folder, name) < sizeof text;
    FILE *file = fits ? fopen(text, "re") : NULL;
    if (!file)
        return 0;
    bool has_line = fgets(text, sizeof text, file);
    fclose(file);
    return has_line ? strtoll(is_second ? text + strcspn(text, " ") : text, NULL, 10) : 0;
}

static uint32_t quota_of_group(const char *folder, bool is_version_2)
{
    int64_t quota = read_number(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    if (quota <= 0)
        return UINT32_MAX;
    int64_t period =
        read_number(folder, is_version_2 ? "cpu.max" : "cpu.cfs_period_us", is_version_2);
    return period > 0 && quota / period < UINT32_MAX ? (uint32_t)((quota - 1) / period + 1)
                                                     : UINT32_MAX;
}

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t quota_of_hierarchy(const char *root, const char *controllers, const char *group)
{
    char folder[PATH_MAX];
    int size = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers,
                        strcmp(group, "/") == 0 ? "" : group);
    if ((size_t)size >= sizeof folder)
        return UINT32_MAX;
    const char *top = folder + strlen(root) + strlen("/sys/fs/cgroup/") + strlen(controllers);
    uint32_t quota = UINT32_MAX;
    for (char *end = folder + size; end >= top; end = strrchr(folder, '/')) {
        *end = '\0';
        quota = lesser(quota, quota_of_group(folder, !*controllers));
    }
    return quota;
}

static bool limits_cpu(const char *controllers)
{
    for (const char *name = controllers; *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        if (length == strlen("cpu") && memcmp(name, "cpu", length) == 0)
            return true;
        name += length;
    }
    return !*controllers;
}

uint32_t os_processor_quota(const char *root)
{
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return lesser(quota_of_hierarchy(root, "", "/"), quota_of_hierarchy(root, "cpu", "/"));

    uint32_t quota = UINT32_MAX;
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && limits_cpu(controllers))
            quota = lesser(quota, quota_of_hierarchy(root, controllers, group));
    }
    fclose(groups);
    return quota;
}

uint32_t os_processor_count(void)
{
    cpu_set_t allowed;
    bool fits = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    uint32_t count = fits ? (uint32_t)CPU_COUNT(&allowed) : CPU_SETSIZE;
    return count == 1 ? 1 : lesser(count, os_processor_quota(""));
}

uint64_t os_processor_features(void)
{
    return getauxval(AT_HWCAP);
}
