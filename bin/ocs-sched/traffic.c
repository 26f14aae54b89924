#include "traffic.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "cli/program.h"
#include "io/file.h"
#include "io/status_line.h"
#include "ocs/optics.h"
#include "ocs/read/read.h"
#include "values.h"

struct traffic {
    struct read_options options;
};

static bool set_kind(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"matrix", "flat", "flows", "coflow", "capture", NULL};
    return options_choose(names, value, target, error);
}

static bool set_ports(void *target, const char *value, struct error *error)
{
    uint64_t ports = 0;
    if (!number_parse(value, 1, OPTICS_PORTS_MAX, &ports, error))
        return false;
    *(uint32_t *)target = (uint32_t)ports;
    return true;
}

struct traffic *traffic_create(struct options_list *list)
{
    struct traffic *traffic = mem_new(struct traffic);
    struct read_options *options = &traffic->options;
    *options = (struct read_options){
        .kind = READ_ANY, .warn = program_warner, .progress = status_line_show};
    options_list_add(
        list,
        (struct options_entry[]){
            {"from", 0, "KIND", "matrix, flat, flows, coflow or capture (default: by content)",
             set_kind, &options->kind},
            {"ports", 0, "N", "add idle ports, to make N", set_ports, &options->ports},
            {"unit", 0, "SIZE", "what a 1 in the file stands for, such as MB or bit",
             values_set_unit, &options->unit},
            {"pick", 0, "N", "take only matrix N of a series, from 1", options_set_u32_positive,
             &options->pick},
            {"interval", 0, "T", "the time that each matrix of a series covers",
             options_set_timeout, &options->interval},
            {"map", 0, "FILE", "an address or CIDR block, and its port, on each line",
             options_set_text, &options->map},
            {"prefix", 0, "V4[,V6]", "a port for each prefix of so many bits (V6: 64)",
             values_set_prefix, &options->prefix},
            {0}});
    return traffic;
}

void traffic_destroy(struct traffic *traffic)
{
    free(traffic);
}

int64_t traffic_series_interval(const struct traffic *traffic)
{
    return traffic->options.interval;
}

struct input *traffic_open(const struct traffic *traffic, const char *path, struct error *error)
{
    return read_open(path, &traffic->options, error);
}

struct demand *traffic_take_demand(const struct traffic *traffic, struct input *input,
                                   struct error *error)
{
    struct demand *demand = input ? read_demand(input, &traffic->options, error) : NULL;
    status_line_clear();
    return demand;
}

struct demand *traffic_read_demand(const struct traffic *traffic, const char *path,
                                   struct error *error)
{
    return traffic_take_demand(traffic, traffic_open(traffic, path, error), error);
}

struct flows *traffic_read_flows(const struct traffic *traffic, const char *path,
                                 struct error *error)
{
    struct input *input = traffic_open(traffic, path, error);
    struct flows *flows = input ? read_flows(input, &traffic->options, error) : NULL;
    status_line_clear();
    return flows;
}

static bool is_dash(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

bool traffic_would_replace(const char *output, const char *input)
{
    return output && !is_dash(output) && input &&
           file_paths_are_same(output, is_dash(input) ? "/dev/stdin" : input);
}

bool traffic_check_paths(const struct traffic *traffic, const char *path, const char *output,
                         struct error *error)
{
    const char *map = traffic->options.map;
    if (is_dash(map) && is_dash(path))
        return error_input(error, "stdin cannot be both the map and another input");
    return !(traffic_would_replace(output, path) || traffic_would_replace(output, map)) ||
           error_input(error, "%s: the output would replace an input; choose another file", output);
}

struct output *traffic_open_output(const struct traffic *traffic, const char *path,
                                   const char *output, struct error *error)
{
    return traffic_check_paths(traffic, path, output, error) ? output_open(output, error) : NULL;
}
