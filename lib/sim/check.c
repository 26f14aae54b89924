/* Whether a scenario makes sense, and suits its trace. */

#include <stdlib.h>
#include <sys/param.h>

#include "sim/registry.h"
#include "sim/scheduler.h"

/* Each has a table of all nodes. */
enum { SCHEDULERS_MAX = 10000 };

static bool check_growth(const struct scenario *scenario, uint32_t nodes, struct error *error)
{
    bool timed = scenario->grow_at || scenario->grow_share;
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
    if ((scenario->cap_from || scenario->cap_for) && !scenario->power_cap)
        return error_input(error, "--cap-from and --cap-for need --power-cap");
    if (scenario->utilization && (scenario->nodes || scenario->load))
        return error_input(error, "--utilization finds the cluster's size, so it excludes %s",
                           scenario->nodes ? "--nodes" : "--load");
    if ((scenario->cluster
             ? scenario->cluster->slots
             : (uint64_t)MAX(nodes, scenario->grow_to) * scenario->slots) > SCENARIO_SLOTS_MAX)
        return error_input(error, "the cluster has more than the limit of 100 million slots");
    if (scenario->schedulers > SCHEDULERS_MAX)
        return error_input(error, "--schedulers is over the limit of 10,000");
    if (scenario->node_limit > scenario->rack_limit)
        return error_no(error, "--node-limit %u is above --rack-limit %u", scenario->node_limit,
                        scenario->rack_limit);
    if (scenario->migrate == MIGRATE_STEAL && !scenario->steal)
        return error_no(error, "--migrate steal needs --steal");
    return check_growth(scenario, nodes, error);
}

static bool require(const struct scenario *scenario, enum scheduler_ability ability,
                    const char *what, const char *advice, struct error *error)
{
    if (scenario->scheduler->abilities & ability)
        return true;
    char *names = registry_names(ability);
    error_no(error, "%s cannot %s; %s can%s", scenario->scheduler->name, what, names, advice);
    free(names);
    return false;
}

static uint32_t widest(const struct scenario *scenario, const struct trace_shape *shape)
{
    return scenario->cpus == CPUS_GANG ? MAX(shape->cpus_max, 1) : 1;
}

static bool check_scheduler(const struct scenario *scenario, const struct trace_shape *shape,
                            struct error *error)
{
    bool gangs = widest(scenario, shape) > 1;
    return (!scenario->steal || require(scenario, CAN_STEAL, "steal work", "", error)) &&
           (!scenario->migrate || require(scenario, CAN_MIGRATE, "migrate objects", "", error)) &&
           (!scenario->fair || require(scenario, CAN_SHARE, "take --fair", "", error)) &&
           (!scenario->preempt || require(scenario, CAN_SHARE, "take --preempt", "", error)) &&
           (!scenario->power_cap || require(scenario, CAN_CAP, "keep to a power cap", "", error)) &&
           (!gangs || require(scenario, CAN_GANG, "run a task of several cpus",
                              ", or pass --cpus split", error)) &&
           (!gangs || !scenario->steal ||
            error_no(error, "%s cannot steal among tasks of several cpus; pass --cpus split",
                     scenario->scheduler->name));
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
                        scenario_least_nodes(scenario, shape));
    if (shape->nodes_named > MAX(nodes, scenario->grow_to))
        return error_no(error, "a task prefers n%u, and the cluster has only %u nodes",
                        shape->nodes_named - 1, MAX(nodes, scenario->grow_to));
    return true;
}

uint32_t scenario_least_nodes(const struct scenario *scenario, const struct trace_shape *shape)
{
    uint32_t for_widest = (widest(scenario, shape) - 1) / scenario->slots + 1;
    return MAX(for_widest, MAX(scenario->racks, shape->nodes_named));
}

bool scenario_check(const struct scenario *scenario, const struct trace_shape *shape,
                    struct error *error)
{
    uint32_t nodes = scenario->utilization ? scenario_least_nodes(scenario, shape)
                                           : scenario_settled(scenario).nodes;
    return check_cluster(scenario, error) && check_options(scenario, nodes, error) &&
           check_scheduler(scenario, shape, error) && check_size(scenario, nodes, shape, error);
}
