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
    struct optics given;
    struct timeline_range days; /* a range that was not given has an `end` of 0 */
    struct timeline_range receivers;
    struct traffic *traffic;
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

static bool plot_schedule(const struct request *request, const char *path, struct input *input,
                          const char *demand_path, struct buf *out, struct error *error)
{
    struct schedule *schedule = schedule_input_read(path, input, &request->given, error);
    if (!schedule)
        return false;
    struct demand *demand =
        demand_path ? schedule_input_read_demand(request->traffic, demand_path, schedule, error)
                    : NULL;
    char *const *labels = demand && !schedule->labels ? demand->labels : schedule->labels;
    struct timeline timeline = {schedule, demand, labels, request->days, request->receivers};
    bool done = (!demand_path || (demand && check_against_demand(schedule, demand, error))) &&
                fit_range(&timeline.days, schedule->day_count, "days", error) &&
                fit_range(&timeline.receivers, schedule->ports, "receivers", error);
    if (done)
        picture_draw_schedule(out, &timeline);
    demand_destroy(demand);
    schedule_destroy(schedule);
    return done;
}

static bool plot_demand(const struct request *request, struct input *input, struct buf *out,
                        struct error *error)
{
    if (request->days.end || request->receivers.end || request->given.multicast ||
        request->given.packet_rate) {
        error_input(error,
                    "%s is no schedule, which --days, --receivers, --multicast and "
                    "--packet-rate need",
                    input_name(input));
        input_close(input);
        return false;
    }
    struct demand *demand = traffic_take_demand(request->traffic, input, error);
    if (!demand)
        return false;
    picture_draw_demand(out, demand);
    demand_destroy(demand);
    return true;
}

static bool plot(const struct request *request, const char *path, const char *demand_path,
                 struct buf *out, struct error *error)
{
    struct input *input =
        demand_path ? input_open_text(path, error) : traffic_open(request->traffic, path, error);
    if (!input)
        return false;
    return demand_path || schedule_read_recognise(input)
               ? plot_schedule(request, path, input, demand_path, out, error)
               : plot_demand(request, input, out, error);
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
    schedule_input_add_options(&request.given, &list);
    request.traffic = traffic_create(&list);
    char **operands = command_parse(&usage, &list, argc, argv);
    struct output *output =
        operands[1] ? schedule_input_open_output(request.traffic, operands[0], operands[1],
                                                 output_path, error)
                    : traffic_open_output(request.traffic, operands[0], output_path, error);
    bool done = output_finish(
        output, output && plot(&request, operands[0], operands[1], output_buffer(output), error),
        error);
    traffic_destroy(request.traffic);
    return done;
}
