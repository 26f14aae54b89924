#include "sim/scenario.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"
#include "sim/scheduler.h"
#include "trace/gen/distribution.h"

/* The delays of reads from an object store, from the ExDe paper. */
#define OBJECT_STORE "13ms=50000,21ms=40000,45ms=5000,1256ms=4000,2280ms=1000,2884ms=100,3556ms=10"

static const char *const cpus_names[] = {"gang", "split", "one", NULL};

static bool set_cache(void *target, const char *value, struct error *error)
{
    *(uint32_t *)target = 0;
    return strcmp(value, "0") == 0 || options_set_u32_positive(target, value, error);
}

static bool set_memory(void *target, const char *value, struct error *error)
{
    uint64_t bytes = 0;
    if (!number_parse_memory(value, &bytes, error))
        return false;
    *(double *)target = (double)bytes;
    return bytes >= 1024 ||
           error_input(error, "'%s' is under 1KiB; give a unit, as in 64GiB", value);
}

static struct distribution *read_storage(const char *text, struct error *error)
{
    struct distribution *delays = distribution_parse(text, error);
    if (!delays)
        error_add_context(error, "--storage");
    return delays;
}

SIM_INPUT_TYPE(cluster_input, cluster_read, cluster_destroy);
SIM_INPUT_TYPE(storage_input, read_storage, distribution_destroy);

const struct sim_option_group scenario_common_options = {
    .options = {
        SIM_OPTION(scenario, cluster_file, "cluster", "FILE",
                   "its racks, nodes, power and heat, in JSON", .input = &cluster_input,
                   .traits = SIM_IN_PLACE | SIM_ASSUMED),
        SIM_OPTION(scenario, nodes, "nodes", "N",
                   "the size of the cluster (default 20, or a batch log's own)",
                   .traits = SIM_IN_PLACE | SIM_IN_LIVE | SIM_ASSUMED),
        SIM_OPTION(scenario, slots, "slots", "K", "of each node (default 4, or a batch log's own)",
                   "4", .traits = SIM_IN_PLACE | SIM_IN_LIVE),
        SIM_OPTION(scenario, memory, "memory", "SIZE", "of each node (default: no limit)",
                   .set = set_memory, .unit = "_bytes", .traits = SIM_ASSUMED),
        SIM_OPTION(scenario, gpus, "gpus", "N",
                   "of each node (default: none, or what the trace needs)", .traits = SIM_ASSUMED),
        SIM_OPTION(scenario, racks, "racks", "R", "that the nodes stand in (default 1)", "1",
                   .traits = SIM_IN_PLACE | SIM_IN_LIVE),
        SIM_OPTION(scenario, utilization, "utilization", "F",
                   "find the nodes that the trace keeps this busy", .set = options_set_share,
                   .traits = SIM_ASSUMED),
        SIM_OPTION(scenario, load, "load", "F", "pace the arrivals to offer the slots this load",
                   .traits = SIM_IN_LIVE | SIM_ASSUMED),
        SIM_OPTION(scenario, cpus, "cpus", "HOW",
                   "run a task of several as a gang, split, or on one", .choices = cpus_names,
                   .traits = SIM_IN_LIVE | SIM_ASSUMED),
        SIM_OPTION(scenario, warmup, "warmup", NULL, "first run the trace once without counting",
                   .traits = SIM_ASSUMED),
        SIM_OPTION(scenario, floor, "floor", "T", "the least run time in a slowdown",
                   .set = sim_option_set_period, .traits = SIM_IN_LIVE | SIM_ASSUMED),
        SIM_OPTION(scenario, backlog, "backlog", "N",
                   "the most tasks to keep waiting in memory (default 500k)", "500k",
                   .traits = SIM_IN_LIVE | SIM_ASSUMED),
        SIM_OPTION(scenario, grow, "grow-at", "T|P%",
                   "when the cluster grows, and the load surges"),
        SIM_OPTION(scenario, grow_to, "grow-to", "N", "the nodes from then on"),
        SIM_OPTION(scenario, surge, "surge", "X", "from then on, tasks come X times as fast", "1",
                   .traits = SIM_ASSUMED),
        SIM_OPTION(scenario, net_delay, "net-delay", "T", "of each message, one way (default 0)",
                   .traits = SIM_ASSUMED),
        SIM_OPTION(scenario, rack_fetch, "rack-fetch", "T",
                   "to reach data on another node of the rack (default 0)",
                   .traits = SIM_IN_PLACE | SIM_ASSUMED),
        SIM_OPTION(scenario, remote_fetch, "remote-fetch", "T",
                   "to reach data in another rack (default 0)",
                   .traits = SIM_IN_PLACE | SIM_ASSUMED),
        SIM_OPTION(scenario, rack_bandwidth, "rack-bandwidth", "R",
                   "for input_bytes within a rack (default 1G)", .set = sim_option_set_rate,
                   .unit = "_bps", .traits = SIM_IN_PLACE | SIM_ASSUMED),
        SIM_OPTION(scenario, remote_bandwidth, "remote-bandwidth", "R",
                   "and between racks (default 250M)", .set = sim_option_set_rate, .unit = "_bps",
                   .traits = SIM_IN_PLACE | SIM_ASSUMED),
        SIM_OPTION(scenario, cache, "cache", "N", "objects that a node keeps (default 1000)",
                   "1000", set_cache),
        SIM_OPTION(scenario, storage, "storage", "DIST",
                   "the delay of a cache miss (default: an object store's)", OBJECT_STORE,
                   .input = &storage_input, .traits = SIM_ASSUMED),
        {0},
    }};

/* The structs of a scheduler's groups lie one after another in scenario->options. */
const void *scenario_options(const struct scenario *scenario, const struct sim_option_group *group)
{
    size_t offset = 0;
    for (const struct sim_option_group *const *at = scenario->scheduler->options; *at; at++) {
        assert(offset + (*at)->size <= sizeof scenario->options);
        if (*at == group)
            return scenario->options + offset;
        offset += ((*at)->size + sizeof(int64_t) - 1) & -sizeof(int64_t);
    }
    return NULL;
}

bool scenario_next_option(struct scenario_cursor *cursor)
{
    const struct scenario *scenario = cursor->scenario;
    if (cursor->option && cursor->option[1].name) {
        cursor->value = (char *)cursor->value - cursor->option[0].offset + cursor->option[1].offset;
        cursor->option++;
        return true;
    }
    size_t number = cursor->groups_begun++;
    const struct sim_option_group *group =
        number ? scenario->scheduler->options[number - 1] : &scenario_common_options;
    if (!group)
        return false;
    cursor->option = group->options;
    cursor->value =
        (char *)(number ? scenario_options(scenario, group) : scenario) + cursor->option->offset;
    return true;
}

const struct scheduler *scenario_default_scheduler(const struct trace_shape *shape)
{
    return registry_find(shape->is_batch_log ? "backfill" : "falcon", &(struct error){0});
}

struct scenario scenario_default(const struct scheduler *scheduler)
{
    struct scenario scenario = {.scheduler = scheduler, .seed = 1};
    for (struct scenario_cursor at = {.scenario = &scenario}; scenario_next_option(&at);)
        sim_option_preset(at.option, at.value);
    return scenario;
}

bool scenario_set(struct scenario *scenario, const char *name, const char *text,
                  struct error *error)
{
    for (struct scenario_cursor at = {.scenario = scenario}; scenario_next_option(&at);) {
        if (strcmp(at.option->name, name) != 0)
            continue;
        scenario->has_slots |= at.value == &scenario->slots;
        scenario->has_racks |= at.value == &scenario->racks;
        return sim_option_set(at.option, at.value, text, error) ||
               error_context(error, "--%s", name);
    }
    return error_input(error, "%s has no option --%s", scenario->scheduler->name, name);
}

struct scenario scenario_settled(const struct scenario *asked)
{
    struct scenario scenario = *asked;
    const struct cluster *cluster = asked->cluster;
    scenario.nodes = cluster ? cluster->count : asked->nodes ?: asked->own_nodes ?: SCENARIO_NODES;
    scenario.slots = cluster ? cluster->most.slots : asked->slots;
    scenario.racks = cluster ? cluster->rack_count : asked->racks;
    if (!asked->rack_bandwidth)
        scenario.rack_bandwidth = cluster ? cluster->rack_bandwidth : CLUSTER_RACK_BANDWIDTH;
    if (!asked->remote_bandwidth)
        scenario.remote_bandwidth = cluster ? cluster->remote_bandwidth : CLUSTER_REMOTE_BANDWIDTH;
    return scenario;
}

static uint32_t rack_of(const struct scenario *scenario, uint32_t node)
{
    return scenario->cluster ? scenario->cluster->rack_of[node]
                             : cluster_usual_rack(node, scenario->nodes, scenario->racks);
}

enum distance scenario_distance(const struct scenario *scenario, uint32_t node,
                                const uint32_t *others, uint32_t count)
{
    enum distance distance = count ? DISTANCE_REMOTE : DISTANCE_NO_DATA;
    for (uint32_t i = 0; i < count; i++) {
        if (others[i] == node)
            return DISTANCE_NODE;
        if (rack_of(scenario, others[i]) == rack_of(scenario, node))
            distance = DISTANCE_RACK;
    }
    return distance;
}

/* The ids of a sweep's results depend on this order. */
struct scenario_files scenario_files(const struct scenario *scenario)
{
    struct scenario_files files = {{distribution_path(scenario->storage.text)}};
    size_t count = files.paths[0] != NULL;
    for (struct scenario_cursor at = {.scenario = scenario}; scenario_next_option(&at);) {
        const struct sim_input *input = at.option->input ? at.value : NULL;
        if (input && input->text && input != &scenario->storage)
            files.paths[count++] = input->text;
    }
    return files;
}

struct result *scenario_create_result(const struct scenario *scenario, const char *trace)
{
    struct result *result = mem_new(struct result);
    *result = (struct result){"sim", trace, scenario->scheduler->name, .seed = scenario->seed};
    result_clear_figures(&result->figures);
    /* The size of the cluster is among the figures. */
    for (struct scenario_cursor at = {.scenario = scenario}; scenario_next_option(&at);)
        if (at.value != &scenario->nodes && at.value != &scenario->slots &&
            !sim_option_is_preset(at.option, at.value))
            sim_option_record(at.option, at.value, &result->settings);
    if (scenario->grow.share)
        result_values_add(&result->settings, SCENARIO_GROW_SHARE_KEY,
                          (struct result_value){.type = RESULT_REAL, .real = scenario->grow.share});
    return result;
}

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
    const struct {
        bool is_given;
        const char *name;
    } options[] = {{scenario->nodes, "nodes"},       {scenario->has_slots, "slots"},
                   {scenario->memory > 0, "memory"}, {scenario->gpus, "gpus"},
                   {scenario->has_racks, "racks"},   {scenario->utilization > 0, "utilization"},
                   {scenario->grow_to, "grow-to"}};
    for (size_t i = 0; scenario->cluster && i < ARRAY_LENGTH(options); i++)
        if (options[i].is_given)
            return error_input(error, "the cluster is described, which excludes --%s",
                               options[i].name);
    return true;
}

static bool check_options(const struct scenario *scenario, uint32_t nodes, struct error *error)
{
    if (scenario->utilization && (scenario->nodes || scenario->load))
        return error_input(error, "--utilization finds the cluster's size, so it excludes %s",
                           scenario->nodes ? "--nodes" : "--load");
    uint64_t slots = (uint64_t)MAX(nodes, scenario->grow_to) * scenario->slots;
    if ((scenario->cluster ? scenario->cluster->slots : slots) > SCENARIO_SLOTS_MAX)
        return error_input(error, "the cluster has more than the limit of 100 million slots");
    return check_growth(scenario, nodes, error);
}

static uint32_t widest(const struct scenario *scenario, const struct trace_shape *shape)
{
    return scenario->cpus == CPUS_GANG ? MAX(shape->cpus_max, 1) : 1;
}

static double most_memory(const struct scenario *scenario)
{
    return scenario->cluster ? scenario->cluster->most.size.memory : scenario->memory;
}

static uint32_t most_gpus(const struct scenario *scenario)
{
    return scenario->cluster ? scenario->cluster->most.gpus : scenario->gpus;
}

static bool counts_gpus(const struct scenario *scenario, const struct trace_shape *shape)
{
    return shape->gpus_max && (shape->is_within_nodes || most_gpus(scenario));
}

static bool backfills(const struct scenario *scenario)
{
    return scenario->scheduler->abilities & CAN_BACKFILL;
}

/* A scheduler with decide() heeds memory by itself. The others ignore that of a described cluster,
 * unless the tasks are within nodes. */
bool scenario_matches_needs(const struct scenario *scenario, const struct trace_shape *shape)
{
    if (backfills(scenario))
        return counts_gpus(scenario, shape) || shape->is_within_nodes || shape->nodes_max ||
               shape->has_exclusive || (most_memory(scenario) > 0 && shape->memory_max > 0);
    bool is_limited = shape->is_within_nodes ? most_memory(scenario) > 0 : scenario->memory > 0;
    return counts_gpus(scenario, shape) ||
           (shape->is_within_nodes && widest(scenario, shape) > 1) ||
           (is_limited && shape->memory_max > 0 && !scenario->scheduler->decide);
}

void scenario_enlarge_nodes(struct scenario *scenario, const struct trace_shape *shape)
{
    if (!shape->is_within_nodes || scenario->cluster)
        return;
    uint32_t slots =
        scenario->has_slots ? scenario->slots : MAX(scenario->slots, widest(scenario, shape));
    uint32_t gpus = scenario->gpus ?: shape->gpus_max;
    scenario->is_enlarged = slots != scenario->slots || gpus != scenario->gpus;
    scenario->slots = slots;
    scenario->gpus = gpus;
}

static char *assumption_on_needs(const struct scenario *scenario, const struct trace_shape *shape)
{
    bool has_any_memory = (shape->is_within_nodes || backfills(scenario)) &&
                          shape->memory_max > 0 && most_memory(scenario) == 0;
    if (scenario->is_enlarged)
        return mem_printf(
            "so that each task fits, nodes are taken to have %u slot%s and %u GPU%s%s; "
            "describe yours with --slots, --memory and --gpus",
            scenario->slots, scenario->slots == 1 ? "" : "s", scenario->gpus,
            scenario->gpus == 1 ? "" : "s", has_any_memory ? ", with no limit on memory" : "");
    if (shape->gpus_max && !counts_gpus(scenario, shape))
        return mem_strdup(
            "its tasks' GPUs are ignored, as no node has any; give --gpus, or `gpus` in "
            "--cluster");
    if (has_any_memory)
        return mem_strdup(
            "nodes are taken to have all the memory that tasks ask for; to limit it, give "
            "--memory, or `memory_bytes` in --cluster");
    return NULL;
}

static char *assumption_on_machine(const struct scenario *scenario)
{
    if (scenario->own_nodes && !scenario->nodes && !scenario->utilization &&
        !scenario->is_own_stated)
        return mem_printf(
            "the cluster is taken to be the most that the log ever had in use, %u x %u "
            "slots; describe yours with --nodes and --slots",
            scenario->own_nodes, scenario->slots);
    if (scenario->own_slots && !scenario->has_slots && scenario->slots != scenario->own_slots &&
        backfills(scenario) && !scenario->is_enlarged)
        return mem_printf(
            "a node has the default of %u slots; for the log's own nodes, give --slots %u",
            scenario->slots, scenario->own_slots);
    return NULL;
}

static char *assumption_on_times(const struct scenario *scenario, const struct trace_shape *shape)
{
    uint64_t lacking = backfills(scenario) ? shape->tasks - shape->tasks_with_requested : 0;
    if (lacking && lacking == shape->tasks)
        return mem_strdup("it has no requested times, so run times stood in for them, which "
                          "flatters backfilling");
    if (lacking)
        return mem_printf(
            "run times stood in for the requested times of %ju of its %ju jobs, which "
            "flatters backfilling",
            (uintmax_t)lacking, (uintmax_t)shape->tasks);
    return NULL;
}

struct buf scenario_assumptions(const struct scenario *scenario, const struct trace_shape *shape)
{
    char *each[] = {assumption_on_times(scenario, shape), assumption_on_machine(scenario),
                    assumption_on_needs(scenario, shape)};
    struct buf words = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(each); i++) {
        if (each[i])
            words_add(&words, span_of(each[i]));
        free(each[i]);
    }
    return words;
}

static bool can_match(const struct scheduler *scheduler, const void *unused)
{
    return scheduler->abilities & CAN_MATCH;
}

/* Names all that the nodes lack at once. A run checks that some node has it all together. */
static bool check_node_size(const struct scenario *scenario, const struct trace_shape *shape,
                            struct error *error)
{
    bool packs = scenario->scheduler->abilities & CAN_PACK;
    double cpus = !scenario->cluster ? scenario->slots
                  : packs            ? ceil(scenario->cluster->most.size.cpus)
                                     : scenario->cluster->most.slots;
    AUTO(buf_free) struct buf least = {0};
    if (widest(scenario, shape) > cpus)
        buf_printf(&least, " --slots %u", shape->cpus_max);
    if (most_memory(scenario) > 0 && shape->memory_max > most_memory(scenario) &&
        scenario->cpus != CPUS_SPLIT)
        buf_printf(&least, " --memory %.0fMiB", ceil(shape->memory_max / (1 << 20)));
    if (shape->gpus_max > most_gpus(scenario) && counts_gpus(scenario, shape))
        buf_printf(&least, " --gpus %u", shape->gpus_max);
    return !least.size ||
           error_no(error, "a task fits no node; %s at least%s",
                    scenario->cluster ? "the cluster needs a node that matches" : "give",
                    buf_text(&least));
}

static bool check_matching(const struct scenario *scenario, const struct trace_shape *shape,
                           struct error *error)
{
    if (!scenario_matches_needs(scenario, shape))
        return true;
    if (!can_match(scenario->scheduler, NULL) && !backfills(scenario)) {
        AUTO_FREE char *names = registry_names(can_match, NULL);
        return error_no(error, "%s cannot fit a task's cpus, memory and GPUs on one node; %s can",
                        scenario->scheduler->name, names);
    }
    if (scenario->cpus == CPUS_SPLIT && shape->cpus_max > 1 && counts_gpus(scenario, shape))
        return error_no(error, "--cpus split cannot divide a task's GPUs; pass --cpus one");
    return backfills(scenario) || check_node_size(scenario, shape, error);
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
    AUTO_FREE char *names = registry_names(can_run_gangs, NULL);
    return error_no(error, "%s cannot run a task of several cpus; %s can, or pass --cpus split",
                    scheduler->name, names);
}

static bool check_size(const struct scenario *scenario, uint32_t nodes,
                       const struct trace_shape *shape, struct error *error)
{
    if (scenario->racks > nodes)
        return error_no(error, "there are %u racks, and only %u nodes", scenario->racks, nodes);
    bool packs = scenario->scheduler->abilities & CAN_PACK; /* sim_engine_admit() checks those */
    if (scenario->cluster && !packs && widest(scenario, shape) > scenario->cluster->slots)
        return error_no(error,
                        "a task has %u cpus, and the cluster only %ju slots; pass --cpus split",
                        shape->cpus_max, (uintmax_t)scenario->cluster->slots);
    if (scenario->least_nodes > nodes && widest(scenario, shape) <= nodes * scenario->slots)
        return error_no(error,
                        "a job needs %u nodes, and the cluster has only %u; give it --nodes %u",
                        scenario->least_nodes, nodes, scenario_least_nodes(scenario, shape));
    if (!scenario->cluster && widest(scenario, shape) > nodes * scenario->slots &&
        (!scenario->least_nodes || scenario->least_nodes > nodes))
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
    uint32_t for_widest =
        scenario->least_nodes ?: (widest(scenario, shape) - 1) / scenario->slots + 1;
    return MAX(for_widest, MAX(scenario->racks, shape->nodes_named));
}

bool scenario_check(const struct scenario *scenario, const struct trace_shape *shape,
                    struct error *error)
{
    uint32_t nodes = scenario->utilization ? scenario_least_nodes(scenario, shape)
                                           : scenario_settled(scenario).nodes;
    return check_cluster(scenario, error) && check_options(scenario, nodes, error) &&
           check_matching(scenario, shape, error) &&
           check_scheduler(scenario, widest(scenario, shape) > 1, error) &&
           check_size(scenario, nodes, shape, error);
}
