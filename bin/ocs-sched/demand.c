/* ocs-sched demand: converts traffic to a matrix, a series of matrices or a flow list. */

#include "commands.h"
#include "ocs/write.h"

static const struct request_usage usage = {
    "Read traffic, such as a matrix, a flow list or a capture, and print its demand.\n\n"
    "  ocs-sched demand racks.pcap --prefix 24 --as csv\n"
    "  nfdump -R flows -o csv | ocs-sched demand - --map racks.txt\n"
    "  ocs-sched demand flows.csv --interval 10ms -o series.json\n\n"
    "Usage: ocs-sched demand TRAFFIC [OPTION]...\n",
    .missing = "no TRAFFIC is given", .operands_max = 1};

enum form { FORM_JSON, FORM_CSV, FORM_FLOWS };

static bool set_form(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"json", "csv", "flows", NULL};
    return options_choose(names, value, target, error);
}

bool command_demand(int argc, char **argv, struct request *request, struct error *error)
{
    unsigned form = FORM_JSON;
    const struct options_entry own[] = {
        {"as", 0, "FORM", "json (the default), csv or flows", set_form, &form},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &request->output_path},
        {0},
    };
    options_list_add(&request->options, own);
    request_parse(request, &usage, argc, argv);
    int64_t interval = request->reading.interval;
    request_reader *read =
        form == FORM_FLOWS || interval ? request_read_flows : request_read_demand;
    demand_writer *write = form == FORM_CSV ? demand_write_csv : demand_write_json;
    if (!request_open_output(request, error) || !read(request, request->operands[0], error))
        return false;
    if (form == FORM_FLOWS)
        flows_write(request->output, request->flows);
    else if (interval)
        return flows_write_series(request->output, request->flows, interval, write, error);
    else
        write(request->output, request->demand);
    return true;
}
