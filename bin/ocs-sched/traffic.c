#include "traffic.h"

#include <string.h>

#include "base/number.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "io/file.h"
#include "io/status_line.h"
#include "ocs/optics.h"
#include "values.h"

static bool set_kind(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"matrix", "flat", "flows", "coflow", "capture", NULL};
    return options_choose(names, value, target, error);
}

static bool set_ports(void *target, const char *value, struct error *error)
{
    uint64_t ports = 0;
    bool valid = number_parse(value, 1, OPTICS_PORTS_MAX, &ports, error);
    *(uint32_t *)target = (uint32_t)ports;
    return valid;
}

void traffic_add_options(struct read_options *reading, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"from", 0, "KIND", "matrix, flat, flows, coflow or capture (default: by content)",
         set_kind, &reading->kind},
        {"ports", 0, "N", "add idle ports, to make N", set_ports, &reading->ports},
        {"unit", 0, "SIZE", "what a 1 in the file stands for, such as MB or bit", values_set_unit,
         &reading->unit},
        {"pick", 0, "N", "take only matrix N of a series, from 1", options_set_u32_positive,
         &reading->pick},
        {"interval", 0, "T", "the time that each matrix of a series covers", options_set_timeout,
         &reading->interval},
        {"map", 0, "FILE", "an address or CIDR block, and its port, on each line", options_set_text,
         &reading->map},
        {"prefix", 0, "V4[,V6]", "a port for each prefix of so many bits (V6: 64)",
         values_set_prefix, &reading->prefix},
        {0},
    };
    *reading = (struct read_options){
        .kind = READ_ANY, .warn = program_warner, .progress = status_line_show};
    options_list_add(list, entries);
}

struct demand *traffic_read_demand(const struct read_options *reading, const char *path,
                                   struct error *error)
{
    struct input *input = read_open(path, reading, error);
    struct demand *demand = input ? read_demand(input, reading, error) : NULL;
    status_line_clear();
    return demand;
}

struct flows *traffic_read_flows(const struct read_options *reading, const char *path,
                                 struct error *error)
{
    struct input *input = read_open(path, reading, error);
    struct flows *flows = input ? read_flows(input, reading, error) : NULL;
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

static bool check_input(const char *input, const char *map, const char *output, struct error *error)
{
    if (is_dash(map) && is_dash(input))
        return error_input(error, "stdin cannot be both the map and another input");
    return !(traffic_would_replace(output, input) || traffic_would_replace(output, map)) ||
           error_input(error, "%s: the output would replace an input; choose another file", output);
}

struct output *traffic_open_output(const struct read_options *reading, char *const *inputs,
                                   const char *output, struct error *error)
{
    if (is_dash(inputs[0]) && is_dash(inputs[1]))
        command_line_fail("only one input can be stdin");
    for (; *inputs; inputs++)
        if (!check_input(*inputs, reading->map, output, error))
            return NULL;
    return output_open(output, error);
}
