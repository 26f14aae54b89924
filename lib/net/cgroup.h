/* The limits that a process's control groups set, in version 1 or 2 of the kernel's interface. */
#pragma once

#include <stdint.h>

/* The smallest CPU quota of a process's cgroup and its visible ancestors, rounded up to whole
 * processors, or UINT_MAX if there is none. `process` is a directory such as /proc/self. */
unsigned cgroup_cpu_quota(const char *process);

/* Likewise the smallest limit on memory, in bytes, or UINT64_MAX. */
uint64_t cgroup_memory_limit(const char *process);
