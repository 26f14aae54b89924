#include "falcon/exec/task_cgroup.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/exec/cgroup_files.h"
#include "io/file.h"

/* A kernel that does not account for swap lacks memory.swap.max, and one before 4.19 lacks
 * memory.oom.group. */
bool task_cgroup_create(struct task_cgroup *cgroup, const char *path, uint64_t limit_bytes,
                        struct error *error)
{
    if ((mkdir(path, 0755) == 0 || errno == EEXIST) &&
        cgroup_files_write_number(path, "memory.max", limit_bytes) &&
        (cgroup_files_write(path, "memory.swap.max", "0") || errno == ENOENT) &&
        (cgroup_files_write(path, "memory.oom.group", "1") || errno == ENOENT)) {
        *cgroup = (struct task_cgroup){.path = mem_strdup(path), .limit_bytes = limit_bytes};
        return true;
    }
    error_errno(error, "cannot make the cgroup %s", path);
    rmdir(path);
    return false;
}

int task_cgroup_open_entrance(const struct task_cgroup *cgroup)
{
    return open(file_path("%s/cgroup.procs", cgroup->path).text, O_WRONLY | O_CLOEXEC);
}

void task_cgroup_sample(struct task_cgroup *cgroup)
{
    AUTO_FREE char *stat = cgroup_files_read(cgroup->path, "memory.stat");
    uint64_t bytes = cgroup_files_value(stat, "anon") + cgroup_files_value(stat, "shmem");
    cgroup->peak_bytes = MAX(cgroup->peak_bytes, bytes);
}

/* `oom` counts the times that a limit could not be kept, and `oom_kill` the victims, also those of
 * the host's own shortage. The local file, from Linux 5.2, leaves out the limits of nested jobs. */
static bool has_run_out(const struct task_cgroup *cgroup, const struct message *result)
{
    AUTO_FREE char *all = cgroup_files_read(cgroup->path, "memory.events");
    AUTO_FREE char *local = cgroup_files_read(cgroup->path, "memory.events.local");
    return cgroup_files_value(*local ? local : all, "oom") &&
           (result->exit || cgroup_files_value(all, "oom_kill"));
}

void task_cgroup_judge(const struct task_cgroup *cgroup, struct message *result)
{
    if (has_run_out(cgroup, result)) {
        result->cause = CAUSE_OUT_OF_MEMORY;
        result->signal = SIGKILL;
        result->exit = EXIT_SIGNALED + SIGKILL;
        result->flags = 0;
        result->max_rss_bytes = MAX(result->max_rss_bytes, cgroup->limit_bytes);
    }
    if (result->cause == CAUSE_NOT_STARTED)
        return;
    AUTO_FREE char *stat = cgroup_files_read(cgroup->path, "cpu.stat");
    uint64_t cpu_ns = cgroup_files_value(stat, "usage_usec") * (uint64_t)MICROSECOND;
    result->cpu_ns = MAX(result->cpu_ns, cpu_ns);
    result->max_rss_bytes = MAX(result->max_rss_bytes, cgroup->peak_bytes);
}
