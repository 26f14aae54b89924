#include "traffic.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/program.h"
#include "base/scan.h"
#include "ocs/optics.h"
#include "ocs/read/read.h"

struct traffic {
    struct read_options options;
};

static bool set_kind(void *target, const char *value, struct error *error)
{
    unsigned choice = 0;
    if (!options_choose(read_kind_names, value, &choice, error))
        return false;
    *(enum read_kind *)target = (enum read_kind)choice;
    return true;
}

static bool set_ports(void *target, const char *value, struct error *error)
{
    uint64_t ports = 0;
    if (!number_parse(value, 1, OPTICS_PORTS_MAX, &ports, error))
        return false;
    *(uint32_t *)target = (uint32_t)ports;
    return true;
}

static bool set_unit(void *target, const char *value, struct error *error)
{
    char *name = NULL;
    bool has_number = strspn(value, "0123456789.") > 0;
    double amount = has_number ? strtod(value, &name) : 1;
    const char *unit = has_number ? name : value;
    char *one = mem_printf("1%s", unit);
    uint64_t bytes = 0;
    bool is_bit = strcmp(unit, "bit") == 0;
    bool is_size = is_bit || (*value && *unit != '.' && number_parse_size(one, &bytes, error));
    free(one);
    *(double *)target = amount * (is_bit ? 0.125 : (double)bytes);
    return (is_size && amount > 0 && *(double *)target <= 1e18) ||
           error_input(error, "'%s' is not a size above 0, such as MB, 1500, 4KiB or bit", value);
}

static bool take_bits(struct span *rest, uint32_t max, uint32_t *bits)
{
    scan_text(rest, "/");
    return scan_number(rest, max, bits);
}

static bool set_prefix(void *target, const char *value, struct error *error)
{
    struct read_prefix *prefix = target;
    struct span rest = span_of(value);
    *prefix = (struct read_prefix){.is_given = true, .ipv6 = 64};
    return (take_bits(&rest, 32, &prefix->ipv4) &&
            (!scan_text(&rest, ",") || take_bits(&rest, 128, &prefix->ipv6)) && !rest.size) ||
           error_input(error, "'%s' is not the bits for IPv4, and perhaps IPv6, as in 24 or 32,48",
                       value);
}

struct traffic *traffic_create(struct options_list *list)
{
    struct traffic *traffic = mem_new(struct traffic);
    struct read_options *options = &traffic->options;
    *options = (struct read_options){
        .kind = READ_ANY, .warn = program_warner, .progress = program_progress};
    options_list_add(
        list,
        (struct options_entry[]){
            {"from", 0, "KIND", "matrix, flat, flows, coflow or capture (default: by content)",
             set_kind, &options->kind},
            {"ports", 0, "N", "add idle ports, to make N", set_ports, &options->ports},
            {"unit", 0, "SIZE", "what a 1 in the file stands for, such as MB or bit", set_unit,
             &options->unit},
            {"pick", 0, "N", "take only matrix N of a series, from 1", options_set_number,
             &options->pick},
            {"interval", 0, "T", "the time that each matrix of a series covers",
             options_set_timeout, &options->interval},
            {"map", 0, "FILE", "an address or CIDR block, and its port, on each line",
             options_set_text, &options->map},
            {"prefix", 0, "V4[,V6]", "a port for each prefix of so many bits (V6: 64)", set_prefix,
             &options->prefix},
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

struct demand *traffic_read_demand(const struct traffic *traffic, const char *path,
                                   struct error *error)
{
    struct demand *demand = read_demand(path, &traffic->options, error);
    program_progress_end();
    return demand;
}

struct flows *traffic_read_flows(const struct traffic *traffic, const char *path,
                                 struct error *error)
{
    struct flows *flows = read_flows(path, &traffic->options, error);
    program_progress_end();
    return flows;
}

static bool would_replace(const char *output, const char *input)
{
    return input && file_paths_are_same(output, strcmp(input, "-") == 0 ? "/dev/stdin" : input);
}

struct output *traffic_open_output(const struct traffic *traffic, const char *path,
                                   const char *output, struct error *error)
{
    if (output && strcmp(output, "-") != 0 &&
        (would_replace(output, path) || would_replace(output, traffic->options.map))) {
        error_input(error, "%s: the output would replace an input; choose another file", output);
        return NULL;
    }
    return output_open(output, error);
}
