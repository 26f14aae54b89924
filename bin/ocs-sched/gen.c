#include "ocs/gen.h"
#include "base/mem.h"
#include "base/number.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/status_line.h"
#include "ocs/write.h"
#include "values.h"

static const struct request_usage usage = {
    "Generate a benchmark demand, or flows that wait for each other.\n\n"
    "  ocs-sched gen skewed --ports 64 | ocs-sched compare -\n"
    "  ocs-sched gen graph --ports 20 | ocs-sched sim - --night 35us --day 70us\n\n"
    "Usage: ocs-sched gen KIND [OPTION]...\n\n"
    "Kinds, with their own options and the defaults of those:\n"
    "  skewed      a demand of 4 large and 12 small permutations: --rate 10G\n"
    "  lognormal   a demand of 12 permutations with log-normal entries: --rate 10G\n"
    "  all-to-all  every port to every other: --size 100KB --rounds 4 --compute 1ms\n"
    "  ring        an all-reduce of SIZE: --size 10MB --rounds 4 --compute 1ms\n"
    "  stencil     to the neighbours on a torus: --size 100KB --rounds 10 --compute 1ms\n"
    "  fanout      port 0 asks, and all others answer: --size 10KB --request-size 1500\n"
    "              --rounds 10 --compute 50us --degree PORTS-1\n"
    "  graph       a tree of tasks, with skewed sizes: --size 1MB --rounds 4 --compute 1ms\n"
    "              --degree 4 --tasks 4.25*PORTS\n"
    "  coflows     independent shuffles: --size 1MB --flows 10000 --span 1h\n",
    .missing = "no KIND is given", .operands_max = 1, .reads_nothing = true};

/* The options that only some kinds have. Among a kind's defaults, 0 means that the kind lacks the
 * option. On the command line, 0 means that it was not given; a time may be 0, and so uses
 * NO_TIME. */
struct gen_options {
    struct flow_pattern pattern;
    double rate;
};

enum { NO_TIME = -1 };

/* A default that follows from the number of ports. */
#define BY_PORTS UINT64_MAX

static const struct kind {
    const char *name;
    struct demand *(*make_demand)(uint32_t ports, double rate, uint64_t seed);
    flow_pattern_function *emit;
    struct gen_options defaults;
} kinds[] = {
    {"skewed", benchmark_skewed, .defaults.rate = 10e9},
    {"lognormal", benchmark_lognormal, .defaults.rate = 10e9},
    {"all-to-all", .emit = flow_pattern_all_to_all,
     .defaults.pattern = {.size = 100000, .rounds = 4, .compute = MILLISECOND}},
    {"ring", .emit = flow_pattern_ring,
     .defaults.pattern = {.size = 10000000, .rounds = 4, .compute = MILLISECOND}},
    {"stencil", .emit = flow_pattern_stencil,
     .defaults.pattern = {.size = 100000, .rounds = 10, .compute = MILLISECOND}},
    {"fanout", .emit = flow_pattern_fanout,
     .defaults.pattern = {.size = 10000,
                          .request_size = 1500,
                          .rounds = 10,
                          .compute = 50 * MICROSECOND,
                          .degree = BY_PORTS}},
    {"graph", .emit = flow_pattern_graph,
     .defaults.pattern =
         {.size = 1000000, .rounds = 4, .compute = MILLISECOND, .degree = 4, .tasks = BY_PORTS}},
    {"coflows", .emit = flow_pattern_coflows,
     .defaults.pattern = {.size = 1000000, .flows = 10000, .span = 3600 * SECOND}},
};

static bool set_ports(void *target, const char *value, struct error *error)
{
    uint64_t ports = 0;
    bool valid = number_parse(value, 2, OPTICS_PORTS_MAX, &ports, error);
    *(uint32_t *)target = (uint32_t)ports;
    return valid;
}

static bool set_size(void *target, const char *value, struct error *error)
{
    const uint64_t *bytes = target;
    return options_set_size(target, value, error) &&
           ((*bytes >= 1 && *bytes <= UINT64_C(1000000000000)) ||
            error_input(error, "it must be from 1 byte to 1TB"));
}

static bool set_degree(void *target, const char *value, struct error *error)
{
    return number_parse(value, 1, UINT16_MAX, target, error);
}

static bool set_tasks(void *target, const char *value, struct error *error)
{
    return number_parse(value, 2, UINT16_MAX, target, error);
}

static const struct kind *find_kind(const char *name)
{
    const char *names[ARRAY_LENGTH(kinds) + 1] = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++)
        names[i] = kinds[i].name;
    unsigned choice = 0;
    struct error error;
    if (!options_choose(names, name, &choice, &error))
        command_line_fail("%s", error.text);
    return &kinds[choice];
}

/* Gives an option its default, or refuses it if the kind has no use for it. */
#define RESOLVE(member, option, absent)                                                            \
    do {                                                                                           \
        if (options->member == (absent))                                                           \
            options->member = kind->defaults.member;                                               \
        else if (!kind->defaults.member)                                                           \
            command_line_fail("%s has no use for --%s", kind->name, option);                       \
    } while (0)

static void resolve_options(struct gen_options *options, const struct kind *kind)
{
    RESOLVE(rate, "rate", 0);
    RESOLVE(pattern.size, "size", 0);
    RESOLVE(pattern.request_size, "request-size", 0);
    RESOLVE(pattern.rounds, "rounds", 0);
    RESOLVE(pattern.degree, "degree", 0);
    RESOLVE(pattern.tasks, "tasks", 0);
    RESOLVE(pattern.flows, "flows", 0);
    RESOLVE(pattern.compute, "compute", NO_TIME);
    RESOLVE(pattern.span, "span", NO_TIME);
}

static void fit_to_ports(struct flow_pattern *pattern, const struct kind *kind)
{
    /* The paper runs DT as 85 processes on 20 servers. */
    if (pattern->tasks == BY_PORTS)
        pattern->tasks = pattern->ports * 85 / 20;
    if (pattern->degree == BY_PORTS)
        pattern->degree = pattern->ports - 1;
    if (kind->emit == flow_pattern_fanout && pattern->degree >= pattern->ports)
        command_line_fail("--degree must be below --ports, which is %u", pattern->ports);
}

bool command_gen(int argc, char **argv, struct request *request, struct error *error)
{
    struct gen_options options = {
        .pattern = {.ports = 20, .seed = 1, .compute = NO_TIME, .span = NO_TIME}};
    struct flow_pattern *pattern = &options.pattern;
    const struct options_entry entries[] = {
        {"ports", 0, "N", "from 2 to 4096 (default 20)", set_ports, &pattern->ports},
        {"seed", 0, "N", "of the random numbers (default 1)", options_set_seed, &pattern->seed},
        {"rate", 0, "R", "that turns a demand's times into bytes", options_set_positive,
         &options.rate},
        {"size", 0, "SIZE", "of a flow; the median in graph and coflows", set_size, &pattern->size},
        {"request-size", 0, "SIZE", "of a request", set_size, &pattern->request_size},
        {"rounds", 0, "N", "how often the pattern repeats", options_set_u64_positive,
         &pattern->rounds},
        {"compute", 0, "T", "from receiving to sending", values_set_delay, &pattern->compute},
        {"degree", 0, "N", "the ports that are asked, or the inputs of a task", set_degree,
         &pattern->degree},
        {"tasks", 0, "N", "in the tree", set_tasks, &pattern->tasks},
        {"flows", 0, "N", "in all shuffles together", options_set_u64_positive, &pattern->flows},
        {"span", 0, "T", "within which the shuffles arrive", options_set_duration, &pattern->span},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &request->output_path},
        {0},
    };
    options_list_add(&request->options, entries);
    request_parse(request, &usage, argc, argv);
    const struct kind *kind = find_kind(request->operands[0]);
    resolve_options(&options, kind);
    fit_to_ports(pattern, kind);
    if (!(request->output = output_open(request->output_path, error)))
        return false;
    if (kind->emit) {
        flow_pattern_write(request->output, kind->emit, pattern, status_line_show);
    } else {
        request->demand = kind->make_demand(pattern->ports, options.rate, pattern->seed);
        demand_write_json(request->output, request->demand);
    }
    return true;
}
