#include "host/identity.h"

#include "base/alloc.h"
#include "base/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The rest of the line after `label`, or NULL. */
static char *value_in(const char *path, const char *label)
{
    size_t length;
    char *text = file_read(path, 1 << 20, &length, &(Error){0});
    const char *found = text ? strstr(text, label) : NULL;
    if (found)
        found += strlen(label) + strspn(found + strlen(label), " \t");
    char *value = found ? xformat("%.*s", (int)strcspn(found, "\n"), found) : NULL;
    free(text);
    return value;
}

static uint64_t lower_to(uint64_t bytes, const char *path, const char *label, uint64_t unit)
{
    char *value = value_in(path, label);
    uint64_t limit = value && isdigit((unsigned char)*value) ? strtoull(value, NULL, 10) * unit : bytes;
    free(value);
    return limit < bytes ? limit : bytes;
}

/* A batch system sets its limit on some cgroup above this process. */
static uint64_t lower_to_cgroups(uint64_t bytes, const char *label, const char *mount, const char *file)
{
    char *group = value_in("/proc/self/cgroup", label);
    for (char *end = group ? group + strlen(group) : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        char *path = xformat("%s%s/%s", mount, group, file);
        bytes = lower_to(bytes, path, "", 1);
        free(path);
    }
    free(group);
    return bytes;
}

Identity identity_read(void)
{
    Identity identity = {0};
    gethostname(identity.host, sizeof identity.host - 1);
    char *boot = value_in("/proc/sys/kernel/random/boot_id", "");
    snprintf(identity.machine, sizeof identity.machine, "%.39s", boot ? boot : identity.host);
    free(boot);
    sched_getaffinity(0, sizeof identity.cpus, &identity.cpus);
    uint64_t bytes = lower_to(UINT64_MAX, "/proc/meminfo", "MemAvailable:", 1024);
    bytes = lower_to_cgroups(bytes, "0::", "/sys/fs/cgroup", "memory.max");
    identity.free_memory =
        lower_to_cgroups(bytes, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    return identity;
}
