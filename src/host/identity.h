/* Where this process runs. */
#pragma once

#include <sched.h>
#include <stdint.h>

typedef struct {
    char host[256];
    char machine[40]; /* the kernel's boot id: containers with names of their own still share processors */
    cpu_set_t cpus;
    uint64_t free_memory; /* bytes that buffers may take, within any cgroup limit */
} Identity;

Identity identity_read(void);
