/* A scenario's options: one table reads them, and tells which were changed. */
#include "sim/scenario.h"

#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "io/escape.h"
#include "sim/cluster/read.h"
#include "sim/registry.h"

static const struct scenario defaults = {
    .seed = 1,
    .slots = 4,
    .racks = 1,
    .backlog = 500000,
    .surge = 1,
    .cache = 1000,
    /* Reads from an object store, as ExDe has them. */
    .storage = "13ms=50000,21ms=40000,45ms=5000,1256ms=4000,2280ms=1000,2884ms=100,3556ms=10",
    .pass_time = MICROSECOND,
    .node_limit = 3,
    .rack_limit = 9,
    .probes = 2,
    .queue_depth = 3,
    .rebalance = 300 * SECOND,
    .wait_cost = 0.5,
    .kill_cost = 1,
    .target = 0.7,
    .tolerance = 0.01,
};

static const char *const cpus_names[] = {"gang", "split", "one", NULL};
static const char *const migration_names[] = {"never", "global", "task", "steal", NULL};
static const char *const fit_names[] = {"best", "worst", NULL};

static bool set_scheduler(void *target, const char *value, struct error *error)
{
    return (*(const struct scheduler **)target = registry_find(value, error)) != NULL;
}

static bool set_cpus(void *target, const char *value, struct error *error)
{
    return options_choose(cpus_names, value, target, error);
}

/* The paper's own words for two of them are taken too. */
static bool set_migration(void *target, const char *value, struct error *error)
{
    value = strcmp(value, "per-task") == 0    ? "task"
            : strcmp(value, "worksteal") == 0 ? "steal"
                                              : value;
    return options_choose(migration_names, value, target, error);
}

static bool set_cache(void *target, const char *value, struct error *error)
{
    *(uint32_t *)target = 0;
    return strcmp(value, "0") == 0 || options_set_u32_positive(target, value, error);
}

static bool set_period(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error) &&
           (*(int64_t *)target > 0 || error_input(error, "it must be above 0"));
}

static bool set_rate(void *target, const char *value, struct error *error)
{
    return options_set_positive(target, value, error) &&
           (*(double *)target >= 1 || error_input(error, "it must be at least 1"));
}

static bool set_fit(void *target, const char *value, struct error *error)
{
    return options_choose(fit_names, value, target, error);
}

static bool set_weight(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target <= 1e6 || error_input(error, "it must be at most a million"));
}

static bool set_chance(void *target, const char *value, struct error *error)
{
    *(double *)target = 0;
    return strcmp(value, "0") == 0 || strcmp(value, "0%") == 0 ||
           options_set_share(target, value, error);
}

static bool set_watts(void *target, const char *value, struct error *error)
{
    size_t length = strlen(value);
    char *number = mem_strndup(value, length - (length && value[length - 1] == 'W'));
    bool valid = options_set_positive(target, number, error);
    free(number);
    return valid;
}

#define AT(member) offsetof(struct scenario, member)

/* For a setter that changes more than its `target`, which is that `member`. */
#define SCENARIO_OF(target, member) ((struct scenario *)(void *)((char *)(target)-AT(member)))

static bool set_slots(void *target, const char *value, struct error *error)
{
    SCENARIO_OF(target, slots)->has_slots = true;
    return options_set_u32_positive(target, value, error);
}

static bool set_racks(void *target, const char *value, struct error *error)
{
    SCENARIO_OF(target, racks)->has_racks = true;
    return options_set_u32_positive(target, value, error);
}

static bool set_cluster(void *target, const char *value, struct error *error)
{
    struct scenario *scenario = SCENARIO_OF(target, cluster_path);
    scenario->cluster_path = value;
    return (scenario->cluster = cluster_load(value, error)) != NULL;
}

static bool set_moment(void *target, const char *value, struct error *error)
{
    struct scenario *scenario = SCENARIO_OF(target, grow_at);
    scenario->grow_at = 0;
    scenario->grow_share = 0;
    return strchr(value, '%') ? options_set_share(&scenario->grow_share, value, error)
                              : set_period(target, value, error);
}

/* How a setting stands in a result. */
enum form { ELSEWHERE, FLAG, SHORT, WHOLE, REAL, RATE, WATTS, TIME, TEXT, CPUS, MIGRATION, FIT };

static const struct setting {
    const char *name;
    const char *argument;
    const char *help;
    options_setter *set;
    size_t offset;
    enum form form;
} settings[] = {
    {"scheduler", "NAME", "see trace-schedulers(7) (default falcon)", set_scheduler, AT(scheduler),
     ELSEWHERE},
    {"cluster", "FILE", "its racks, nodes, power and heat, in JSON", set_cluster, AT(cluster_path),
     TEXT},
    {"nodes", "N", "the size of the cluster (default 20)", options_set_u32_positive, AT(nodes),
     ELSEWHERE},
    {"slots", "K", "of each node (default 4)", set_slots, AT(slots), ELSEWHERE},
    {"racks", "R", "that the nodes stand in (default 1)", set_racks, AT(racks), WHOLE},
    {"utilization", "F", "find the nodes that the trace keeps this busy", options_set_share,
     AT(utilization), REAL},
    {"load", "F", "pace the arrivals to offer the slots this load", options_set_positive, AT(load),
     REAL},
    {"cpus", "HOW", "run a task of several as a gang, split, or on one", set_cpus, AT(cpus), CPUS},
    {"warmup", NULL, "first run the trace once without counting", options_set_flag, AT(warmup),
     FLAG},
    {"floor", "T", "the least run time in a slowdown", set_period, AT(floor), TIME},
    {"backlog", "N", "the most tasks to keep waiting in memory (default 500k)",
     options_set_u32_positive, AT(backlog), WHOLE},
    {"grow-at", "T|P%", "when the cluster grows, and the load surges", set_moment, AT(grow_at),
     TIME},
    {"grow-to", "N", "the nodes from then on", options_set_u32_positive, AT(grow_to), WHOLE},
    {"surge", "X", "from then on, tasks come X times as fast", options_set_positive, AT(surge),
     REAL},
    {"net-delay", "T", "of each message, one way (default 0)", options_set_duration, AT(net_delay),
     TIME},
    {"rack-fetch", "T", "to reach data on another node of the rack (default 0)",
     options_set_duration, AT(rack_fetch), TIME},
    {"remote-fetch", "T", "to reach data in another rack (default 0)", options_set_duration,
     AT(remote_fetch), TIME},
    {"rack-bandwidth", "R", "for input_bytes within a rack (default 1G)", set_rate,
     AT(rack_bandwidth), RATE},
    {"remote-bandwidth", "R", "and between racks (default 250M)", set_rate, AT(remote_bandwidth),
     RATE},
    {"cache", "N", "objects that a node keeps (default 1000)", set_cache, AT(cache), WHOLE},
    {"storage", "DIST", "the delay of a cache miss (default: an object store's)", options_set_text,
     AT(storage), TEXT},
    {"packet-rate", "R", "requests that one scheduler handles a second", set_rate, AT(packet_rate),
     REAL},
    {"poll", "T", "idle executors ask again after T, and are not parked", options_set_duration,
     AT(poll), TIME},
    {"pass-time", "T", "of a recirculation in the switch (default 1us)", set_period, AT(pass_time),
     TIME},
    {"node-limit", "N", "skips before a task takes its rack (default 3)", options_set_u16,
     AT(node_limit), SHORT},
    {"rack-limit", "N", "skips before it takes any node (default 9)", options_set_u16,
     AT(rack_limit), SHORT},
    {"schedulers", "N", "of sparrow (default 1), or delegated's placers (5)",
     options_set_u32_positive, AT(schedulers), WHOLE},
    {"probes", "N", "nodes that sparrow and racksched try for a task (2)", options_set_u16_positive,
     AT(probes), SHORT},
    {"queue-depth", "N", "tasks that an r2p2 executor holds (default 3)", options_set_u16_positive,
     AT(queue_depth), SHORT},
    {"two-choices", NULL, "decentralized takes the less loaded of two hashes", options_set_flag,
     AT(two_choices), FLAG},
    {"steal", NULL, "idle nodes take tasks from others' queues", options_set_flag, AT(steal), FLAG},
    {"migrate", "WHEN", "move objects: never, global, task or steal", set_migration, AT(migrate),
     MIGRATION},
    {"rebalance", "T", "the period of the broker and of migration (default 300s)", set_period,
     AT(rebalance), TIME},
    {"fair", NULL, "greedy and quincy hold jobs to their fair share", options_set_flag, AT(fair),
     FLAG},
    {"preempt", NULL, "and may kill tasks", options_set_flag, AT(preempt), FLAG},
    {"job-nodes", "N", "the most nodes that coarse gives a job", options_set_u32_positive,
     AT(job_nodes), WHOLE},
    {"node-skips", "N", "delay's skips before a job takes its rack", options_set_u32_positive,
     AT(node_skips), WHOLE},
    {"rack-skips", "N", "and further ones before it takes any node", options_set_u32_positive,
     AT(rack_skips), WHOLE},
    {"epoch", "T", "how often a scheduler looks again by itself", set_period, AT(epoch), TIME},
    {"wait-cost", "X", "to quincy, of a second's wait, in seconds of transfer (0.5)", set_weight,
     AT(wait_cost), REAL},
    {"kill-cost", "X", "and of a second's lost work (default 1)", set_weight, AT(kill_cost), REAL},
    {"target", "F", "how busy muse keeps the nodes that are awake (70%)", options_set_share,
     AT(target), REAL},
    {"power-cap", "W", "the most that muse lets all nodes draw", set_watts, AT(power_cap), WATTS},
    {"cap-from", "T", "when the cap begins (default 0)", options_set_duration, AT(cap_from), TIME},
    {"cap-for", "T", "how long it lasts (default: to the end)", set_period, AT(cap_for), TIME},
    {"utilities", "FILE", "what slots are worth to each user, for muse", options_set_text,
     AT(utilities), TEXT},
    {"usage", "FILE", "what tasks really use, for overbook", options_set_text, AT(usage), TEXT},
    {"tolerance", "F", "the chance of overload that it accepts (default 1%)", set_chance,
     AT(tolerance), REAL},
    {"fit", "HOW", "it takes the node that fits best (default) or worst", set_fit, AT(fit), FIT},
};

void scenario_start(struct scenario *scenario, struct options_list *list)
{
    struct error unused;
    *scenario = defaults;
    scenario->scheduler = registry_find("falcon", &unused);
    for (const struct setting *at = settings; at < settings + ARRAY_LENGTH(settings); at++)
        options_list_add(list, (struct options_entry[]){{at->name, 0, at->argument, at->help,
                                                         at->set, (char *)scenario + at->offset},
                                                        {0}});
}

static json_t *name_to_json(const char *text)
{
    char *name = escape_to_name(span_of(text));
    json_t *string = json_string(name);
    free(name);
    return string;
}

static json_t *value_of(const struct scenario *scenario, const struct setting *setting)
{
    const void *at = (const char *)scenario + setting->offset;
    switch (setting->form) {
    case FLAG:
        return json_boolean(*(const bool *)at);
    case SHORT:
        return json_integer(*(const uint16_t *)at);
    case WHOLE:
        return json_integer(*(const uint32_t *)at);
    case REAL:
    case RATE:
    case WATTS:
        return json_real(*(const double *)at);
    case TIME:
        return json_real(clock_seconds(*(const int64_t *)at));
    case TEXT:
        return name_to_json(*(const char *const *)at ?: "");
    case CPUS:
        return json_string(cpus_names[scenario->cpus]);
    case MIGRATION:
        return json_string(migration_names[scenario->migrate]);
    case FIT:
        return json_string(fit_names[scenario->fit]);
    default:
        return json_null();
    }
}

static json_t *all_settings(const struct scenario *scenario)
{
    json_t *all = json_object();
    for (const struct setting *at = settings; at < settings + ARRAY_LENGTH(settings); at++) {
        char *key = mem_printf("%s%s", at->name,
                               at->form == TIME    ? "_s"
                               : at->form == RATE  ? "_bps"
                               : at->form == WATTS ? "_w"
                                                   : "");
        for (char *dash = key; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (at->form != ELSEWHERE)
            json_object_set_new(all, key, value_of(scenario, at));
        free(key);
    }
    json_object_set_new(all, "grow_share", json_real(scenario->grow_share));
    return all;
}

json_t *scenario_defaults(void)
{
    return all_settings(&defaults);
}

json_t *scenario_settings(const struct scenario *scenario)
{
    json_t *changed = all_settings(scenario);
    json_t *usual = scenario_defaults();
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (usual, key, value)
        if (json_equal(json_object_get(changed, key), value))
            json_object_del(changed, key);
    json_decref(usual);
    return changed;
}

json_t *scenario_result_head(const struct scenario *scenario, const char *source,
                             const char *scheduler, const char *trace)
{
    /* JSON's readers take no larger number. */
    json_t *seed = scenario->seed <= INT64_MAX ? json_integer((json_int_t)scenario->seed)
                                               : json_sprintf("%ju", (uintmax_t)scenario->seed);
    return json_pack("{ss ss so ss so so}", "format", "trace-result/1", "source", source, "trace",
                     name_to_json(trace), "scheduler", scheduler, "settings",
                     scenario_settings(scenario), "seed", seed);
}
