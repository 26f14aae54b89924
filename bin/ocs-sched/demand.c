/* ocs-sched demand: converts traffic to a matrix, a series of matrices or a flow list. */

#include "commands.h"
#include "ocs/write.h"
#include "traffic.h"

static const struct command_usage usage = {
    "Read a matrix, a flow list, a coflow trace or a capture, and print its demand.\n\n"
    "  ocs-sched demand racks.pcap --prefix 24 --as csv\n"
    "  ocs-sched demand flows.csv --interval 10ms -o series.json\n\n"
    "Usage: ocs-sched demand TRAFFIC [OPTION]...\n",
    .missing = "no TRAFFIC is given", .operands_max = 1};

enum form { FORM_JSON, FORM_CSV, FORM_FLOWS };

static bool set_form(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"json", "csv", "flows", NULL};
    return options_choose(names, value, target, error);
}

static bool convert(const struct read_options *reading, const char *path, enum form form,
                    struct output *output, struct error *error)
{
    demand_writer *write = form == FORM_CSV ? demand_write_csv : demand_write_json;
    if (form != FORM_FLOWS && !reading->interval) {
        struct demand *demand = traffic_read_demand(reading, path, error);
        if (!demand)
            return false;
        write(output, demand);
        demand_destroy(demand);
        return true;
    }
    struct flows *flows = traffic_read_flows(reading, path, error);
    bool done = flows != NULL;
    if (done && form == FORM_FLOWS)
        flows_write(output, flows);
    else if (done)
        done = flows_write_series(output, flows, reading->interval, write, error);
    flows_destroy(flows);
    return done;
}

bool command_demand(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
    struct read_options reading;
    unsigned form = FORM_JSON;
    const char *output_path = NULL;
    const struct options_entry own[] = {
        {"as", 0, "FORM", "json (the default), csv or flows", set_form, &form},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &output_path},
        {0},
    };
    options_list_add(&list, own);
    traffic_add_options(&reading, &list);
    char **operands = command_parse(&usage, &list, argc, argv);
    struct output *output = traffic_open_output(&reading, operands, output_path, error);
    bool done = output && convert(&reading, operands[0], (enum form)form, output, error);
    return output_finish(output, done, error);
}
