/* What Slurm has allocated to this process, whether or not it confines the process to that. The
 * tasks of a job step that are on one node get equal shares of its cpus and memory. */
#pragma once

#include <stdint.h>

#include "base/error.h"

bool slurm_is_in_job(void);

/* These return UINT_MAX and UINT64_MAX if Slurm states no limit. */
unsigned slurm_cpus(void);
uint64_t slurm_memory_bytes(void);

/* Returns the GPUs, in a list with commas. Their numbers count all GPUs of the node, even those
 * that a cgroup hides. */
const char *slurm_gpus(void);

/* Finds how long the job has left, which is NEVER outside a job or without a limit. Before Slurm
 * 23.02 this asks squeue, for at most `timeout_ns`. */
bool slurm_time_left(int64_t timeout_ns, int64_t *left_ns, struct error *error);
