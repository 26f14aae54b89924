/* Reads which core and which NUMA node each cpu belongs to. */
#pragma once

#include "falcon/exec/binding.h"

/* Describes each cpu of `affinity`, and returns how many there are. `directory` is normally
 * /sys/devices/system/cpu. A cpu that it does not describe is a core of its own, on node 0. */
size_t topology_read(const char *directory, const cpu_set_t *affinity,
                     struct binding_cpu cpus[CPU_SETSIZE]);
