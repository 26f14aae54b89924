/* Falcon with locality: a task waits for one of its nodes, and then for one of their racks, until
 * it has been skipped often enough. */

#include "sim/placement/pull.h"
#include "sim/placement/rate_limiter.h"
#include "sim/placement/replicas.h"

struct locality_options {
    uint16_t node_limit;
    uint16_t rack_limit;
};

static sim_option_checker check;

static SIM_OPTION_GROUP(locality_options, check,
                        SIM_OPTION(locality_options, node_limit, "node-limit", "N",
                                   "skips before a task takes its rack (default 3)", "3",
                                   options_set_u16),
                        SIM_OPTION(locality_options, rack_limit, "rack-limit", "N",
                                   "skips before it takes any node (default 9)", "9",
                                   options_set_u16));

static bool check(const struct scenario *scenario, bool has_gangs, struct error *error)
{
    const struct locality_options *options = SCENARIO_OPTIONS(scenario, locality_options);
    return options->node_limit <= options->rack_limit ||
           error_no(error, "--node-limit %u is above --rack-limit %u", options->node_limit,
                    options->rack_limit);
}

/* task->scratch counts the task's skips. */
static bool suits(struct sim *sim, const void *context, struct task *task, uint32_t node)
{
    const struct locality_options *options = context;
    uint32_t home = replicas_of_object(sim, task);
    enum distance distance = task->prefer_count
                                 ? sim_distance(sim, node, task->prefer, task->prefer_count)
                                 : sim_distance(sim, node, &home, task->object != 0);
    uint32_t limit = distance == DISTANCE_RACK     ? options->node_limit
                     : distance == DISTANCE_REMOTE ? options->rack_limit
                                                   : 0;
    return task->scratch++ >= limit;
}

static void *create(struct sim *sim)
{
    return pull_create(sim, RATE_LIMITER_SWITCH_RATE, suits, SIM_OPTIONS(sim, locality_options));
}

SCHEDULER(.name = "falcon-locality",
          .options = {&packet_rate_options, &poll_options, &recirculation_options,
                      &locality_options},
          .create = create, .destroy = pull_destroy, .offer = pull_offer, .next = pull_next)
