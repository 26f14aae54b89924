#include "request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "io/file.h"
#include "io/status_line.h"
#include "values.h"

void request_free(struct request *request)
{
    free(request->options.entries);
    demand_destroy(request->demand);
    flows_destroy(request->flows);
    schedule_destroy(request->schedule);
}

void request_add_schedule_options(struct request *request)
{
    const struct options_entry entries[] = {
        {"multicast", 0, NULL, "allow it, though the schedule does not say so", options_set_flag,
         &request->given.multicast},
        {"packet-rate", 0, "R", "of a packet switch alongside, if the schedule states none",
         values_set_packet_rate, &request->given.packet_rate},
        {0},
    };
    options_list_add(&request->options, entries);
}

static bool set_kind(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"matrix", "flat",   "flows",  "coflow", "capture",
                                        "mpi",    "nfdump", "sndlib", NULL};
    return options_choose(names, value, target, error);
}

static bool set_ports(void *target, const char *value, struct error *error)
{
    uint64_t ports = 0;
    bool valid = number_parse(value, 1, OPTICS_PORTS_MAX, &ports, error);
    *(uint32_t *)target = (uint32_t)ports;
    return valid;
}

/* SimGrid's own form, such as 1Gf, is accepted too. */
static bool set_host_speed(void *target, const char *value, struct error *error)
{
    size_t length = strlen(value);
    AUTO_FREE char *number = mem_strndup(value, length - (length > 1 && value[length - 1] == 'f'));
    return options_set_positive(target, number, error);
}

static bool set_buffer_limit(void *target, const char *value, struct error *error)
{
    return options_set_size(target, value, error) &&
           (*(uint64_t *)target > 0 ||
            error_input(error, "it must be above 0; with 1, only empty sends return at once"));
}

static void add_traffic_options(struct read_options *reading, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"from", 0, "KIND", "matrix, flat, flows, coflow, capture, mpi, nfdump or sndlib", set_kind,
         &reading->kind},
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
        {"host-speed", 0, "FLOPS", "of each rank of an MPI trace, a second (default 1G)",
         set_host_speed, &reading->mpi.host_speed},
        {"buffer-limit", 0, "SIZE", "a smaller MPI send returns at once (default 64KiB)",
         set_buffer_limit, &reading->mpi.buffer_limit},
        {"eager-limit", 0, "SIZE", "a smaller one also leaves before its receive (default 0)",
         options_set_size, &reading->mpi.eager_limit},
        {"hosts", 0, "N", "deal the MPI ranks to N ports, in turn", set_ports, &reading->mpi.hosts},
        {"ranks-per-host", 0, "K", "deal them K at a time (default 1)", set_ports,
         &reading->mpi.ranks_per_host},
        {0},
    };
    *reading = (struct read_options){
        .kind = READ_ANY, .warn = program_warner, .progress = status_line_show};
    options_list_add(list, entries);
}

void request_parse(struct request *request, const struct request_usage *usage, int argc,
                   char **argv)
{
    if (!usage->reads_nothing)
        add_traffic_options(&request->reading, &request->options);
    char **operands = request->operands = command_line_parse(
        &(struct command_line){usage->intro, request->options.entries, false}, argc, argv);
    if (!operands[0])
        command_line_fail("%s", usage->missing);
    for (size_t i = 0; operands[i]; i++)
        if (i == usage->operands_max)
            command_line_fail("'%s' is one argument too many", operands[i]);
}

bool request_read_demand(struct request *request, const char *path, struct error *error)
{
    struct input *input = read_open(path, &request->reading, error);
    request->demand = input ? read_demand(input, &request->reading, error) : NULL;
    status_line_clear();
    return request->demand != NULL;
}

bool request_read_flows(struct request *request, const char *path, struct error *error)
{
    struct input *input = read_open(path, &request->reading, error);
    request->flows = input ? read_flows(input, &request->reading, error) : NULL;
    status_line_clear();
    return request->flows != NULL;
}

bool request_read_schedule(struct request *request, struct input *input, struct error *error)
{
    char *const *paths = request->operands;
    struct schedule *schedule = request->schedule = schedule_read(input, error);
    if (!schedule)
        return false;
    struct optics *optics = &schedule->optics;
    double packet_rate = round(request->given.packet_rate);
    optics->multicast |= request->given.multicast;
    optics->packet_rate = optics->packet_rate ?: packet_rate;
    if (packet_rate && optics->packet_rate != packet_rate)
        return error_input(error, "%s: its packet_rate_bps is %.0f; leave out --packet-rate",
                           input_name_of(paths[0]), optics->packet_rate);
    if (paths[1] && request_read_demand(request, paths[1], error))
        demand_reorder(request->demand, schedule->labels, schedule->ports);
    return !paths[1] || request->demand;
}

static bool is_dash(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

bool request_would_replace(const char *output, const char *input)
{
    return output && !is_dash(output) && input &&
           file_paths_are_same(output, is_dash(input) ? "/dev/stdin" : input);
}

static bool check_input(const char *input, const char *map, const char *output, struct error *error)
{
    if (is_dash(map) && is_dash(input))
        return error_input(error, "stdin cannot be both the map and another input");
    return !(request_would_replace(output, input) || request_would_replace(output, map)) ||
           error_input(error, "%s: the output would replace an input; choose another file", output);
}

struct output *request_open(const struct request *request, const char *path, struct error *error)
{
    if (is_dash(request->operands[0]) && is_dash(request->operands[1]))
        command_line_fail("only one input can be stdin");
    for (char *const *input = request->operands; *input; input++)
        if (!check_input(*input, request->reading.map, path, error))
            return NULL;
    return output_open(path, error);
}

bool request_open_output(struct request *request, struct error *error)
{
    request->output = request_open(request, request->output_path, error);
    return request->output != NULL;
}
