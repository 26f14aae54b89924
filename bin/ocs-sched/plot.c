#include <sys/param.h>

#include "cli/program.h"
#include "commands.h"
#include "ocs/check/verify.h"
#include "ocs/report/picture.h"
#include "schedule_input.h"
#include "values.h"

static const struct command_usage usage = {
    "Draw a schedule's days and nights, a heat map of demand, or both, as SVG.\n\n"
    "  ocs-sched plot schedule.json matrix.csv -o schedule.svg\n\n"
    "Usage: ocs-sched plot SCHEDULE [DEMAND] [OPTION]...\n"
    "       ocs-sched plot DEMAND [OPTION]...\n",
    .missing = "no SCHEDULE or DEMAND is given", .operands_max = 2};

struct request {
    struct schedule_input inputs;
    struct timeline_range days; /* a range that was not given has an `end` of 0 */
    struct timeline_range receivers;
};

static bool fit_range(struct timeline_range *range, size_t count, const char *what,
                      struct error *error)
{
    if (range->end && range->first >= count)
        return error_input(error, "--%s: the schedule has %zu, which count from 0", what, count);
    range->end = MIN(range->end ?: count, count);
    return true;
}

/* An invalid schedule is drawn all the same, as that is one way to find its fault. */
static bool check_against_demand(const struct schedule *schedule, const struct demand *demand,
                                 struct error *error)
{
    struct verify_result result;
    if (verify_schedule(schedule, demand, &result, error))
        return true;
    if (result.faults[VERIFY_PORTS].count)
        return error_input(error, "%s", result.faults[VERIFY_PORTS].first);
    program_warn("the schedule is invalid: %s", error->text);
    return true;
}

static bool plot_schedule(const struct request *request, struct buf *out, struct error *error)
{
    const struct schedule *schedule = request->inputs.schedule;
    const struct demand *demand = request->inputs.demand;
    char *const *labels = demand && !schedule->labels ? demand->labels : schedule->labels;
    struct timeline timeline = {schedule, demand, labels, request->days, request->receivers};
    bool fits = (!demand || check_against_demand(schedule, demand, error)) &&
                fit_range(&timeline.days, schedule->day_count, "days", error) &&
                fit_range(&timeline.receivers, schedule->ports, "receivers", error);
    if (fits)
        picture_draw_schedule(out, &timeline);
    return fits;
}

static bool plot_demand(struct request *request, struct input *input, struct buf *out,
                        struct error *error)
{
    if (request->days.end || request->receivers.end || request->inputs.given.multicast ||
        request->inputs.given.packet_rate) {
        error_input(error,
                    "%s is no schedule, which --days, --receivers, --multicast and "
                    "--packet-rate need",
                    input->name);
        input_close(input);
        return false;
    }
    request->inputs.demand = read_demand(input, &request->inputs.reading, error);
    if (request->inputs.demand)
        picture_draw_demand(out, request->inputs.demand);
    return request->inputs.demand != NULL;
}

static bool plot(struct request *request, char *const *paths, struct buf *out, struct error *error)
{
    struct input *input = paths[1] ? input_open_text(paths[0], error)
                                   : read_open(paths[0], &request->inputs.reading, error);
    if (!input)
        return false;
    if (!paths[1] && !schedule_read_recognise(input))
        return plot_demand(request, input, out, error);
    return schedule_input_read(&request->inputs, input, paths, error) &&
           plot_schedule(request, out, error);
}

bool command_plot(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
    struct request request = {0};
    const char *output_path = NULL;
    const struct options_entry own[] = {
        {"days", 0, "FIRST:LAST", "draw only these, counted from 0", values_set_range,
         &request.days},
        {"receivers", 0, "FIRST:LAST", "likewise", values_set_range, &request.receivers},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &output_path},
        {0},
    };
    options_list_add(&list, own);
    schedule_input_add_options(&request.inputs.given, &list);
    traffic_add_options(&request.inputs.reading, &list);
    char **operands = command_parse(&usage, &list, argc, argv);
    struct output *output =
        traffic_open_output(&request.inputs.reading, operands, output_path, error);
    bool done = output && plot(&request, operands, output_buffer(output), error);
    schedule_input_free(&request.inputs);
    return output_finish(output, done, error);
}
