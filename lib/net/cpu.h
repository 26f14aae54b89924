/* CPU affinity: counts the processors that a process may use, and pins a thread to one. */
#pragma once

#include <sched.h>

#include "base/options.h"

enum { CPU_ANY = -1 };

/* How many processors the process can keep busy: those of its affinity before any cpu_pin(), or
 * its cgroup's CPU quota or its Slurm allocation if that is less. At least 1. */
unsigned cpu_count(void);

/* Reads the number of a processor into an int, which should start as CPU_ANY. */
options_setter cpu_set_option;

/* Keeps the calling thread on one processor. Does nothing for CPU_ANY. */
bool cpu_pin(int cpu, struct error *error);

/* The processors that the thread had before cpu_pin(), or NULL if it is not pinned. A new process
 * inherits the pin, unless it is given these. */
const cpu_set_t *cpu_unpinned(void);
