#include "falcon/exec/allotment.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/exec/cgroup_files.h"
#include "falcon/exec/topology.h"
#include "falcon/exec/watchdog.h"
#include "io/file.h"
#include "net/cpu.h"

/* An operator who has divided the GPUs among shared executors has settled who gets which. */
static void make_table(struct allotments *all)
{
    cpu_set_t affinity;
    if (cpu_unpinned())
        affinity = *cpu_unpinned();
    else if (sched_getaffinity(0, sizeof affinity, &affinity) < 0)
        CPU_ZERO(&affinity);
    struct binding_cpu cpus[CPU_SETSIZE];
    size_t count = topology_read("/sys/devices/system/cpu", &affinity, cpus);
    all->locks = host_locks_create(all->inventory,
                                   all->is_private || !all->inventory->has_stated_gpus, all->warn);
    struct binding_locks locks = host_locks_for_binding(all->locks);
    all->table = binding_table_create(&all->inventory->capacity, cpus, count, &locks);
}

void allotments_free(struct allotments *all)
{
    binding_table_destroy(all->table);
    host_locks_destroy(all->locks);
    if (all->has_sought_delegation)
        delegation_close(&all->delegation);
    buf_free(&all->emptying);
}

bool allotments_have_gpus_taken(const struct allotments *all)
{
    return all->table && binding_has_gpus_taken(all->table);
}

void allotments_tell_of_locks(struct allotments *all)
{
    host_locks_ask_for_gpus(all->locks);
    if (!all->has_told_of_locks)
        all->warn(NULL, "a task waits for a GPU that another of your jobs on this host is using");
    all->has_told_of_locks = true;
}

/* Returns false if a cgroup is delegated, and cannot be used. A private executor's parent is its
 * submitter. */
static bool limit_memory(struct allotment *allotment, struct error *error)
{
    struct allotments *all = allotment->all;
    if (!all->has_sought_delegation) {
        all->has_sought_delegation = true;
        const struct delegation_place place = {"/sys/fs/cgroup", "/proc/self",
                                               all->is_private ? getppid() : getpid()};
        if (!delegation_open(&all->delegation, &place, error))
            return false;
        if (all->delegation.path)
            watchdog_undo_at_end(all->delegation.path);
    }
    return !all->delegation.path ||
           task_cgroup_create(
               &allotment->cgroup,
               file_path("%s/%" PRIu64, all->delegation.path, ++all->cgroups_made).text,
               allotment->binding.needs.memory_bytes, error);
}

enum binding_outcome allotment_take(struct allotments *all, const struct amounts *needs,
                                    struct allotment **taken)
{
    if (!all->table)
        make_table(all);
    struct binding binding;
    enum binding_outcome outcome = binding_take(all->table, needs, &binding);
    if (outcome != BINDING_TAKEN)
        return outcome;
    *taken = mem_new(struct allotment);
    **taken = (struct allotment){.all = all, .binding = binding};
    struct error error;
    if (needs->memory_bytes && !limit_memory(*taken, &error) && !all->has_warned_of_memory) {
        error_add_context(&error, "memory is not enforced");
        all->warn(NULL, error.text);
        all->has_warned_of_memory = true;
    }
    return BINDING_TAKEN;
}

static void remove_cgroup(struct allotments *all, const char *path)
{
    AUTO(buf_free) struct buf paths = all->emptying;
    all->emptying = (struct buf){0};
    words_add(&paths, span_of(path));
    for (struct span rest = buf_span(&paths), word; words_next(&rest, &word);)
        if (!cgroup_files_remove(word.data))
            words_add(&all->emptying, word);
}

void allotment_release(struct allotment **allotment)
{
    AUTO_FREE struct allotment *gone = *allotment;
    *allotment = NULL;
    if (!gone)
        return;
    if (gone->cgroup.path)
        remove_cgroup(gone->all, gone->cgroup.path);
    free(gone->cgroup.path);
    binding_release(gone->all->table, &gone->binding);
}
