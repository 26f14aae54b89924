/* The most memory that this process's control groups allow. */
#pragma once

#include <stdint.h>

/* Returns the least limit of the process's cgroup and its visible ancestors, in version 1 or 2, or
 * UINT64_MAX if there is none. `root` is put before /proc and /sys. */
uint64_t memory_limit_of_cgroup(const char *root);
