#include "slots.h"

#include "base/mem.h"
#include "falcon/client/census.h"
#include "net/cpu.h"

bool slots_count(const struct settings *settings, struct slots *slots, struct error *error)
{
    const struct task_source_options *tasks = &settings->tasks;
    struct state_dir_switch target = {0};
    AUTO_FREE char *state_dir = state_dir_path(error);
    if (!state_dir || (!settings->local &&
                       !state_dir_find_switch(state_dir, settings->named_switch, &target, error)))
        return false;
    *slots = (struct slots){.is_cluster = target.origin, .count = target.origin ? 0 : cpu_count()};
    if (!target.origin || target.dpdk_port || settings->job.dispatch.dpdk_port)
        return true;
    struct key key;
    return key_load(state_dir, KEY_MUST_EXIST, &key, error) &&
           census_count_slots(target, &key, placement_tags(buf_span(&tasks->required)),
                              amounts_are_empty(&tasks->needs) ? NULL : &tasks->needs,
                              &slots->count, error);
}

bool slots_set_limit(struct settings *settings, struct error *error)
{
    struct jobs_option jobs = settings->jobs;
    uint16_t *limit = &settings->job.dispatch.limit;
    if (!jobs.percent) {
        *limit = (uint16_t)jobs.added;
        return true;
    }
    struct slots slots;
    if (!slots_count(settings, &slots, error))
        return false;
    bool wants_all = jobs.percent >= 100 && jobs.added >= 0;
    *limit = slots.is_cluster && wants_all ? 0 : jobs_option_apply(jobs, slots.count);
    return slots.count || wants_all ||
           error_input(error, "-j counts from the cluster's slots, and none are known for these "
                              "tasks now; give a number of tasks");
}
