#include <sys/param.h>

#include "cli/program.h"
#include "commands.h"
#include "ocs/check/verify.h"
#include "ocs/report/picture.h"
#include "values.h"

static const struct request_usage usage = {
    "Draw a schedule's days and nights, a heat map of demand, or both, as SVG.\n\n"
    "  ocs-sched plot schedule.json matrix.csv -o schedule.svg\n\n"
    "Usage: ocs-sched plot SCHEDULE [DEMAND] [OPTION]...\n"
    "       ocs-sched plot DEMAND [OPTION]...\n",
    .missing = "no SCHEDULE or DEMAND is given", .operands_max = 2};

static bool fit_range(struct timeline_range *range, size_t count, const char *what,
                      const char *where, struct error *error)
{
    if (range->end && range->first >= count)
        return error_input(error, "--%s: the schedule has %zu%s, which count from 0", what, count,
                           where);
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

static bool plot_schedule(const struct request *request, struct timeline timeline,
                          struct error *error)
{
    const struct schedule *schedule = timeline.schedule = request->schedule;
    const struct demand *demand = timeline.demand = request->demand;
    timeline.labels = demand && !schedule->labels ? demand->labels : schedule->labels;
    const char *where = optics_switches(&schedule->optics) > 1 ? " on a switch at most" : "";
    bool fits = (!demand || check_against_demand(schedule, demand, error)) &&
                fit_range(&timeline.days, schedule_most_days(schedule), "days", where, error) &&
                fit_range(&timeline.receivers, schedule->ports, "receivers", "", error);
    if (fits)
        picture_draw_schedule(output_buffer(request->output), &timeline);
    return fits;
}

static bool plot_demand(struct request *request, struct input *input, bool has_range,
                        struct error *error)
{
    if (has_range || request->given.multicast || request->given.packet_rate) {
        error_input(error,
                    "%s is no schedule, which --days, --receivers, --multicast and "
                    "--packet-rate need",
                    input->name);
        input_close(input);
        return false;
    }
    request->demand = read_demand(input, &request->reading, error);
    if (request->demand)
        picture_draw_demand(output_buffer(request->output), request->demand);
    return request->demand != NULL;
}

bool command_plot(int argc, char **argv, struct request *request, struct error *error)
{
    struct timeline timeline = {0}; /* a range that was not given has an `end` of 0 */
    const struct options_entry own[] = {
        {"days", 0, "FIRST:LAST", "draw only these, counted from 0", values_set_range,
         &timeline.days},
        {"receivers", 0, "FIRST:LAST", "likewise", values_set_range, &timeline.receivers},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &request->output_path},
        {0},
    };
    options_list_add(&request->options, own);
    request_add_schedule_options(request);
    request_parse(request, &usage, argc, argv);
    if (!request_open_output(request, error))
        return false;
    char *const *paths = request->operands;
    struct input *input =
        paths[1] ? input_open_text(paths[0], error) : read_open(paths[0], &request->reading, error);
    if (input && !paths[1] && !schedule_read_recognise(input))
        return plot_demand(request, input, timeline.days.end || timeline.receivers.end, error);
    return input && request_read_schedule(request, input, error) &&
           plot_schedule(request, timeline, error);
}
