#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/scan.h"
#include "base/text.h"
#include "commands.h"
#include "ocs/check/audit.h"
#include "ocs/report/picture.h"
#include "pair.h"

/* Enough to get past the labels of a schedule whose keys are in any order. */
enum { PEEK_SIZE = 1 << 20 };

struct request {
    struct optics given;
    struct timeline_range days; /* each ends at 0 unless it is given */
    struct timeline_range receivers;
    struct traffic *traffic;
};

static bool set_range(void *target, const char *value, struct error *error)
{
    struct span rest = span_of(value);
    uint32_t first = 0, last = 0;
    bool valid = scan_number(&rest, INT32_MAX, &first);
    if (!scan_text(&rest, ":"))
        last = first;
    else
        valid = valid && scan_number(&rest, INT32_MAX, &last);
    *(struct timeline_range *)target = (struct timeline_range){first, (size_t)last + 1};
    return (valid && !rest.size && first <= last) ||
           error_input(error, "'%s' is not FIRST:LAST, such as 0:49", value);
}

static bool fit_range(struct timeline_range *range, size_t count, const char *what,
                      struct error *error)
{
    if (range->end && range->first >= count)
        return error_input(error, "--%s: the schedule has %zu, which count from 0", what, count);
    range->end = MIN(range->end ?: count, count);
    return true;
}

/* An invalid schedule is drawn all the same, as that is one way to find its fault. */
static bool review(const struct timetable *timetable, const struct demand *demand,
                   struct error *error)
{
    struct audit audit;
    if (audit_schedule(timetable->schedule, timetable->labels, demand, &audit, error))
        return true;
    if (audit.faults[AUDIT_PORTS].count)
        return error_input(error, "%s", audit.faults[AUDIT_PORTS].first);
    program_warn("the schedule is invalid: %s", error->text);
    return true;
}

static bool plot_schedule(const struct request *request, const char *path, const char *demand_path,
                          struct buf *out, struct error *error)
{
    struct timetable *timetable = pair_read_schedule(path, &request->given, error);
    if (!timetable)
        return false;
    struct demand *demand =
        demand_path ? pair_read_demand(request->traffic, demand_path, timetable, error) : NULL;
    struct timeline timeline = {timetable->schedule, demand,
                                timetable->labels
                                    ?: demand ? demand->labels
                                              : NULL,
                                request->days, request->receivers};
    bool done = (!demand_path || (demand && review(timetable, demand, error))) &&
                fit_range(&timeline.days, timeline.schedule->day_count, "days", error) &&
                fit_range(&timeline.receivers, timeline.schedule->ports, "receivers", error);
    if (done)
        picture_draw_schedule(out, &timeline, timetable->algo);
    demand_destroy(demand);
    timetable_destroy(timetable);
    return done;
}

static bool plot_demand(const struct request *request, const char *path, struct buf *out,
                        struct error *error)
{
    if (request->days.end || request->receivers.end || request->given.multicast ||
        request->given.packet_rate)
        return error_input(error,
                           "%s is no schedule, which --days, --receivers, --multicast and "
                           "--packet-rate need",
                           input_name_of(path));
    struct demand *demand = traffic_read_demand(request->traffic, path, error);
    if (!demand)
        return false;
    picture_draw_demand(out, demand);
    demand_destroy(demand);
    return true;
}

/* A pipe can be read only once. So it is copied to a file, which takes the place of stdin. */
static bool make_rereadable(const char **path, struct error *error)
{
    bool is_stdin = strcmp(*path, "-") == 0;
    struct stat about;
    if (!is_stdin && (stat(*path, &about) != 0 || S_ISREG(about.st_mode) || S_ISDIR(about.st_mode)))
        return true;
    int from = is_stdin ? dup(STDIN_FILENO) : open(*path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return error_input_errno(error, "%s: cannot open", *path);
    FILE *copy = tmpfile();
    bool done = (copy && file_copy(from, fileno(copy)) && dup2(fileno(copy), STDIN_FILENO) >= 0 &&
                 lseek(STDIN_FILENO, 0, SEEK_SET) == 0) ||
                error_errno(error, "%s: cannot keep a copy", input_name_of(*path));
    file_close(&from);
    if (copy)
        fclose(copy);
    *path = "-";
    return done;
}

/* What cannot be read is left to the reader of demands to report. */
static bool holds_schedule(const char *path)
{
    struct error ignored;
    struct buf start = {0};
    struct input *input = input_open_text(path, &ignored);
    for (bool more = input != NULL; more && start.size < PEEK_SIZE;)
        more = input_read(input, &start, &ignored) == FLOW_ITEM;
    input_close(input);
    if (strcmp(path, "-") == 0)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    text_blank_above_json(&start);
    bool is_schedule = timetable_recognise(buf_span(&start));
    buf_free(&start);
    return is_schedule;
}

static bool plot(const struct request *request, const char *path, const char *demand_path,
                 struct buf *out, struct error *error)
{
    if (!demand_path && !make_rereadable(&path, error))
        return false;
    return demand_path || holds_schedule(path)
               ? plot_schedule(request, path, demand_path, out, error)
               : plot_demand(request, path, out, error);
}

bool command_plot(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
    struct request request = {0};
    const char *output_path = NULL;
    const struct options_entry own[] = {
        {"days", 0, "FIRST:LAST", "draw only these, counted from 0", set_range, &request.days},
        {"receivers", 0, "FIRST:LAST", "likewise", set_range, &request.receivers},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &output_path},
        {0},
    };
    options_list_add(&list, own);
    pair_add_options(&request.given, &list);
    request.traffic = traffic_create(&list);
    char **operands = options_parse(
        &(struct options){
            "Draw a schedule's days and nights, a heat map of demand, or both, as SVG.\n\n"
            "  ocs-sched plot schedule.json matrix.csv -o schedule.svg\n\n"
            "Usage: ocs-sched plot SCHEDULE [DEMAND] [OPTION]...\n"
            "       ocs-sched plot DEMAND [OPTION]...\n",
            list.entries, false},
        argc, argv);
    if (!operands[0])
        options_fail("no SCHEDULE or DEMAND is given");
    if (operands[1] && operands[2])
        options_fail("'%s' is one argument too many", operands[2]);
    struct output *output =
        operands[1]
            ? pair_open_output(request.traffic, operands[0], operands[1], output_path, error)
            : traffic_open_output(request.traffic, operands[0], output_path, error);
    bool done = output_finish(
        output, output && plot(&request, operands[0], operands[1], output_buffer(output), error),
        error);
    traffic_destroy(request.traffic);
    free(list.entries);
    return done;
}
