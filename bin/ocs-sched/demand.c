/* ocs-sched demand: converts traffic to a matrix, a series of matrices or a flow list. */
#include <stdlib.h>

#include "cli/command_line.h"
#include "commands.h"
#include "ocs/write.h"
#include "traffic.h"

enum form { FORM_JSON, FORM_CSV, FORM_FLOWS };

static bool set_form(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"json", "csv", "flows", NULL};
    return options_choose(names, value, target, error);
}

static bool convert(const struct traffic *traffic, const char *path, enum form form,
                    struct output *output, struct error *error)
{
    demand_writer *write = form == FORM_CSV ? demand_write_csv : demand_write_json;
    int64_t interval = traffic_series_interval(traffic);
    if (form != FORM_FLOWS && !interval) {
        struct demand *demand = traffic_read_demand(traffic, path, error);
        if (!demand)
            return false;
        write(output, demand);
        demand_destroy(demand);
        return true;
    }
    struct flows *flows = traffic_read_flows(traffic, path, error);
    bool done = flows != NULL;
    if (done && form == FORM_FLOWS)
        flows_write(output, flows);
    else if (done)
        done = flows_write_series(output, flows, interval, write, error);
    flows_destroy(flows);
    return done;
}

bool command_demand(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
    unsigned form = FORM_JSON;
    const char *output_path = NULL;
    options_list_add(&list,
                     (struct options_entry[]){
                         {"as", 0, "FORM", "json (the default), csv or flows", set_form, &form},
                         {"output", 'o', "FILE", "write to FILE, replacing it only on success",
                          options_set_text, &output_path},
                         {0}});
    struct traffic *traffic = traffic_create(&list);
    char **operands = command_line_parse(
        &(struct command_line){
            "Read a matrix, a flow list, a coflow trace or a capture, and print its demand.\n\n"
            "  ocs-sched demand racks.pcap --prefix 24 --as csv\n"
            "  ocs-sched demand flows.csv --interval 10ms -o series.json\n\n"
            "Usage: ocs-sched demand TRAFFIC [OPTION]...\n",
            list.entries, false},
        argc, argv);
    if (!operands[0])
        command_line_fail("no TRAFFIC is given");
    if (operands[1])
        command_line_fail("'%s' is one argument too many", operands[1]);
    struct output *output = traffic_open_output(traffic, operands[0], output_path, error);
    bool done = output && convert(traffic, operands[0], (enum form)form, output, error);
    traffic_destroy(traffic);
    free(list.entries);
    return output_finish(output, done, error);
}
