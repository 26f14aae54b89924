#include "sim/check.h"

#include <stdlib.h>
#include <sys/param.h>

#include "sim/registry.h"
#include "sim/scheduler.h"

static bool check_growth(const struct scenario *scenario, uint32_t nodes, struct error *error)
{
    bool timed = scenario->grow.at || scenario->grow.share;
    if (!timed && (scenario->grow_to || scenario->surge != 1))
        return error_input(error, "--grow-to and --surge need --grow-at, to say when");
    if (scenario->grow_to && scenario->utilization)
        return error_input(error, "--utilization finds the size to grow to; leave out --grow-to");
    if (scenario->grow_to && scenario->grow_to < nodes)
        return error_no(error, "--grow-to %u is below the %u nodes of the start", scenario->grow_to,
                        nodes);
    return true;
}

static bool check_cluster(const struct scenario *scenario, struct error *error)
{
    const char *clash = scenario->nodes         ? "--nodes"
                        : scenario->has_slots   ? "--slots"
                        : scenario->has_racks   ? "--racks"
                        : scenario->utilization ? "--utilization"
                        : scenario->grow_to     ? "--grow-to"
                                                : NULL;
    return !scenario->cluster || !clash ||
           error_input(error, "the cluster is described, which excludes %s", clash);
}

static bool check_options(const struct scenario *scenario, uint32_t nodes, struct error *error)
{
    if (scenario->utilization && (scenario->nodes || scenario->load))
        return error_input(error, "--utilization finds the cluster's size, so it excludes %s",
                           scenario->nodes ? "--nodes" : "--load");
    if ((scenario->cluster
             ? scenario->cluster->slots
             : (uint64_t)MAX(nodes, scenario->grow_to) * scenario->slots) > SCENARIO_SLOTS_MAX)
        return error_input(error, "the cluster has more than the limit of 100 million slots");
    return check_growth(scenario, nodes, error);
}

static uint32_t widest(const struct scenario *scenario, const struct trace_shape *shape)
{
    return scenario->cpus == CPUS_GANG ? MAX(shape->cpus_max, 1) : 1;
}

static bool can_run_gangs(const struct scheduler *scheduler, const void *unused)
{
    return scheduler->abilities & CAN_GANG;
}

static bool check_scheduler(const struct scenario *scenario, bool has_gangs, struct error *error)
{
    const struct scheduler *scheduler = scenario->scheduler;
    for (const struct sim_option_group *const *group = scheduler->options; *group; group++)
        if ((*group)->check && !(*group)->check(scenario, has_gangs, error))
            return false;
    if (!has_gangs || can_run_gangs(scheduler, NULL))
        return true;
    char *names = registry_names(can_run_gangs, NULL);
    error_no(error, "%s cannot run a task of several cpus; %s can, or pass --cpus split",
             scheduler->name, names);
    free(names);
    return false;
}

static bool check_size(const struct scenario *scenario, uint32_t nodes,
                       const struct trace_shape *shape, struct error *error)
{
    if (scenario->racks > nodes)
        return error_no(error, "there are %u racks, and only %u nodes", scenario->racks, nodes);
    bool packs = scenario->scheduler->abilities & CAN_PACK; /* by cpus, which it checks itself */
    if (scenario->cluster && !packs && widest(scenario, shape) > scenario->cluster->slots)
        return error_no(error,
                        "a task has %u cpus, and the cluster only %ju slots; pass --cpus split",
                        shape->cpus_max, (uintmax_t)scenario->cluster->slots);
    if (!scenario->cluster && widest(scenario, shape) > nodes * scenario->slots)
        return error_no(error,
                        "a task has %u cpus, and the cluster only %u slots; give it --nodes %u, or "
                        "pass --cpus split",
                        shape->cpus_max, nodes * scenario->slots,
                        check_least_nodes(scenario, shape));
    if (shape->nodes_named > MAX(nodes, scenario->grow_to))
        return error_no(error, "a task prefers n%u, and the cluster has only %u nodes",
                        shape->nodes_named - 1, MAX(nodes, scenario->grow_to));
    return true;
}

uint32_t check_least_nodes(const struct scenario *scenario, const struct trace_shape *shape)
{
    uint32_t for_widest = (widest(scenario, shape) - 1) / scenario->slots + 1;
    return MAX(for_widest, MAX(scenario->racks, shape->nodes_named));
}

bool check_scenario(const struct scenario *scenario, const struct trace_shape *shape,
                    struct error *error)
{
    uint32_t nodes = scenario->utilization ? check_least_nodes(scenario, shape)
                                           : scenario_settled(scenario).nodes;
    return check_cluster(scenario, error) && check_options(scenario, nodes, error) &&
           check_scheduler(scenario, widest(scenario, shape) > 1, error) &&
           check_size(scenario, nodes, shape, error);
}
