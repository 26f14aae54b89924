#include "sim/placement/shared_options.h"

#include <string.h>

#include "sim/scheduler.h"

/* Each scheduler has a table of all nodes, so their number is limited. */
enum { SCHEDULERS_MAX = 10000 };

static const char *const migration_names[] = {"never", "global", "task", "steal", NULL};

/* The ExDe paper's names for two of the choices are accepted too. */
static bool set_migration(void *target, const char *value, struct error *error)
{
    value = strcmp(value, "per-task") == 0    ? "task"
            : strcmp(value, "worksteal") == 0 ? "steal"
                                              : value;
    return options_choose(migration_names, value, target, error);
}

static bool check_replication(const struct scenario *scenario, bool has_gangs, struct error *error)
{
    return SCENARIO_OPTIONS(scenario, replication_options)->schedulers <= SCHEDULERS_MAX ||
           error_input(error, "--schedulers is over the limit of 10,000");
}

static bool check_steal(const struct scenario *scenario, bool has_gangs, struct error *error)
{
    return !has_gangs || !SCENARIO_OPTIONS(scenario, steal_options)->steal ||
           error_no(error, "%s cannot steal among tasks of several cpus; pass --cpus split",
                    scenario->scheduler->name);
}

static bool check_migration(const struct scenario *scenario, bool has_gangs, struct error *error)
{
    return SCENARIO_OPTIONS(scenario, migration_options)->migrate != MIGRATE_STEAL ||
           SCENARIO_OPTIONS(scenario, steal_options)->steal ||
           error_no(error, "--migrate steal needs --steal");
}

SIM_OPTION_GROUP(packet_rate_options, NULL,
                 SIM_OPTION(packet_rate_options, packet_rate, "packet-rate", "R",
                            "requests that one scheduler handles a second",
                            .set = sim_option_set_rate));

SIM_OPTION_GROUP(poll_options, NULL,
                 SIM_OPTION(poll_options, poll, "poll", "T",
                            "idle executors ask again after T, and are not parked"));

SIM_OPTION_GROUP(recirculation_options, NULL,
                 SIM_OPTION(recirculation_options, pass_time, "pass-time", "T",
                            "of a recirculation in the switch (default 1us)", "1us",
                            sim_option_set_period));

SIM_OPTION_GROUP(replication_options, check_replication,
                 SIM_OPTION(replication_options, schedulers, "schedulers", "N",
                            "of sparrow (default 1), or delegated's placers (5)"));

SIM_OPTION_GROUP(probe_options, NULL,
                 SIM_OPTION(probe_options, probes, "probes", "N",
                            "nodes that sparrow and racksched try for a task (2)", "2"));

SIM_OPTION_GROUP(steal_options, check_steal,
                 SIM_OPTION(steal_options, steal, "steal", NULL,
                            "idle nodes take tasks from others' queues", .ability = "steal work"));

SIM_OPTION_GROUP(migration_options, check_migration,
                 SIM_OPTION(migration_options, migrate, "migrate", "WHEN",
                            "move objects: never, global, task or steal", .set = set_migration,
                            .choices = migration_names, .ability = "migrate objects"),
                 SIM_OPTION(migration_options, rebalance, "rebalance", "T",
                            "the period of the broker and of migration (default 300s)", "300s",
                            sim_option_set_period),
                 SIM_OPTION(migration_options, remember, "remember", "N",
                            "objects that a placer knows on a node (default: 4M in all)"));

SIM_OPTION_GROUP(fair_share_options, NULL,
                 SIM_OPTION(fair_share_options, fair, "fair", NULL,
                            "greedy and quincy hold jobs to their fair share",
                            .ability = "take --fair", .traits = SIM_IN_PLACE),
                 SIM_OPTION(fair_share_options, preempt, "preempt", NULL, "and may kill tasks",
                            .ability = "take --preempt", .traits = SIM_IN_PLACE | SIM_KILLS));

SIM_OPTION_GROUP(epoch_options, NULL,
                 SIM_OPTION(epoch_options, epoch, "epoch", "T",
                            "how often a scheduler looks again by itself",
                            .set = sim_option_set_period));
