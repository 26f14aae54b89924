#include "demands.h"

#include "falcon/client/census.h"
#include "falcon/proto/features.h"

static unsigned demands_of_options(const struct task_source_options *tasks)
{
    bool is_call = tasks->is_function || tasks->worker.size;
    return features_demanded(tasks->placement.priority,
                             placement_tags(buf_span(&tasks->required)) |
                                 (is_call ? PLACEMENT_FUNCTIONS : 0),
                             !amounts_are_empty(&tasks->needs));
}

struct offer {
    unsigned lacks;
    struct address address;
};

static bool check_task(void *context, const struct task_record *task, struct error *error)
{
    const struct offer *offer = context;
    unsigned missing = task_demands(task) & offer->lacks;
    return !missing ||
           features_refuse(task->seq, missing, task->is_for_worker, offer->address, error);
}

bool demands_check(const struct run *run, struct error *error)
{
    const struct settings *settings = run->settings;
    const struct dispatch_options *dispatch = &settings->job.dispatch;
    unsigned demands = demands_of_options(&settings->tasks);
    bool has_lines = run->tasks && task_source_can_preview(run->tasks);
    if (!dispatch->target.origin || dispatch->target.dpdk_port || dispatch->dpdk_port ||
        (!demands && !has_lines))
        return true;
    struct offer offer;
    if (!census_ask_lacks(dispatch->target, &dispatch->key, &offer.lacks, &offer.address) ||
        !offer.lacks)
        return true;
    if (has_lines)
        return task_source_preview(run->tasks, check_task, &offer, error);
    return !(demands & offer.lacks) ||
           features_refuse(0, demands & offer.lacks, settings->has_worker, offer.address, error);
}
