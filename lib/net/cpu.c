#include "net/cpu.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/number.h"
#include "net/cgroup.h"
#include "net/slurm.h"

static cpu_set_t before;
static bool pinned;

static long affinity_count(void)
{
    if (pinned)
        return CPU_COUNT(&before);
    /* The kernel refuses a set that is smaller than its own, which has up to 8,192 bits. */
    cpu_set_t sets[8192 / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof sets, sets) == 0)
        return CPU_COUNT_S(sizeof sets, sets);
    return sysconf(_SC_NPROCESSORS_ONLN);
}

unsigned cpu_count(void)
{
    long affinity = affinity_count();
    unsigned count = affinity > 1 ? (unsigned)affinity : 1;
    unsigned quota = cgroup_cpu_quota("/proc/self");
    unsigned allocated = slurm_cpus();
    return MIN(count, MIN(quota, allocated));
}

bool cpu_set_option(void *target, const char *value, struct error *error)
{
    uint64_t cpu = 0;
    if (!number_parse(value, 0, CPU_SETSIZE - 1, &cpu, error))
        return false;
    *(int *)target = (int)cpu;
    return true;
}

bool cpu_pin(int cpu, struct error *error)
{
    if (cpu == CPU_ANY)
        return true;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    pinned = pinned || sched_getaffinity(0, sizeof before, &before) == 0;
    if (sched_setaffinity(0, sizeof only, &only) == 0)
        return true;
    if (errno != EINVAL)
        return error_errno(error, "cannot run on CPU %d", cpu);
    return error_input(error, "there is no CPU %d that this process may use; see 'lscpu -e'", cpu);
}

const cpu_set_t *cpu_unpinned(void)
{
    return pinned ? &before : NULL;
}
