#include "falcon/proto/environment.h"

#include "base/mem.h"
#include "base/words.h"

/* The prefixes of the entries that describe a node. */
static const char *const node_variables[] = {
    /* Devices. */
    "CUDA_VISIBLE_DEVICES=",
    "NVIDIA_VISIBLE_DEVICES=",
    "ROCR_VISIBLE_DEVICES=",
    "HIP_VISIBLE_DEVICES=",
    "GPU_DEVICE_ORDINAL=",
    "ZE_AFFINITY_MASK=",
    "ONEAPI_DEVICE_SELECTOR=",
    /* The locks on cpus and GPUs. */
    "FALCON_CPU_LEVEL=",
    "FALCON_GPU_LEVEL=",
    /* Batch systems. */
    "SLURM_",
    "SLURMD_",
    "PBS_",
    "LSB_",
    "SGE_",
    "NSLOTS=",
    "PE_HOSTFILE=",
    /* The host, and the login on it. */
    "HOSTNAME=",
    "TMPDIR=",
    "XDG_RUNTIME_DIR=",
    "KRB5CCNAME=",
};

/* These only say where a batch system's own commands find their cluster. */
static const char *const job_variables[] = {"SLURM_CONF=",    "SLURM_CONF_SERVER=", "PBS_DEFAULT=",
                                            "PBS_CONF_FILE=", "SGE_ROOT=",          "SGE_CELL="};

static bool is_among(struct span entry, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_starts_with(entry, starts[i]))
            return true;
    return false;
}

static bool describes_node(struct span entry)
{
    return is_among(entry, node_variables, ARRAY_LENGTH(node_variables));
}

void environment_of_node(struct buf *out, struct span all)
{
    for (struct span entry; words_next(&all, &entry);)
        if (describes_node(entry))
            words_add(out, entry);
}

void environment_of_job(struct buf *out, struct span all)
{
    for (struct span entry; words_next(&all, &entry);)
        if (!describes_node(entry) || is_among(entry, job_variables, ARRAY_LENGTH(job_variables)))
            words_add(out, entry);
}

struct span environment_stated(struct span job)
{
    for (struct span entry; words_next(&job, &entry) && !span_starts_with(entry, "FALCON_JOB=");) {
    }
    return job;
}
