#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/escape.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/text_table.h"
#include "ocs/check/verify.h"
#include "plot/unit.h"

static const struct request_usage usage = {
    "Verify that a schedule serves a demand, or name its faults.\n\n"
    "  ocs-sched plan matrix.csv | ocs-sched check - matrix.csv\n\n"
    "Usage: ocs-sched check SCHEDULE DEMAND [OPTION]...\n",
    .missing = "it needs a SCHEDULE and a DEMAND", .operands_max = 2};

static json_t *faults_to_json(const struct verify_result *result)
{
    json_t *faults = json_array();
    for (enum verify_kind kind = 0; kind < VERIFY_KINDS; kind++) {
        const struct verify_fault *fault = &result->faults[kind];
        AUTO_FREE char *first = escape_to_name(span_of(fault->first));
        if (fault->count)
            json_array_append_new(faults,
                                  json_pack("{ss sI ss}", "kind", verify_kind_names[kind], "count",
                                            (json_int_t)fault->count, "first", first));
    }
    return faults;
}

static void write_json(struct buf *out, const struct schedule *schedule,
                       const struct verify_result *result, bool valid)
{
    json_auto_t *document = json_pack("{ss sb so}", "format", "ocs-check/1", "valid", valid,
                                      "faults", faults_to_json(result));
    const struct optics *optics = &schedule->optics;
    if (valid)
        json_object_update_new(
            document,
            json_pack("{si si ss sI sI sI sf sf sf sI sI}", "ports", schedule->ports, "switches",
                      optics_switches(optics), "reconfigure", optics_reconfigure_name(optics),
                      "day_count", (json_int_t)schedule_day_count(schedule), "total_ns",
                      (json_int_t)schedule->total, "lower_bound_ns", (json_int_t)result->bound,
                      "ratio", result->ratio, "duty_cycle", result->duty_cycle, "utilization",
                      result->utilization, "bytes", (json_int_t)result->bytes, "packet_bytes",
                      (json_int_t)result->packet_bytes));
    json_document_write(out, document);
}

static void write_figures(struct buf *out, const struct schedule *schedule,
                          const struct verify_result *result)
{
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "schedule\tvalid");
    text_table_add(&table, "ports\t%u", schedule->ports);
    if (optics_switches(&schedule->optics) > 1 || optics_keeps_lit(&schedule->optics)) {
        text_table_add(&table, "switches\t%u", optics_switches(&schedule->optics));
        text_table_add(&table, "reconfigure\t%s", optics_reconfigure_name(&schedule->optics));
    }
    text_table_add(&table, "days\t%zu", schedule_day_count(schedule));
    text_table_add(&table, "total\t%s",
                   unit_format_to(clock_seconds(schedule->total), UNIT_SECONDS, 4).text);
    text_table_add(&table, "lower bound\t%s",
                   unit_format_to(clock_seconds(result->bound), UNIT_SECONDS, 4).text);
    text_table_add(&table, "ratio\t%.3f", result->ratio);
    text_table_add(&table, "duty cycle\t%s", unit_format(result->duty_cycle, UNIT_SHARE).text);
    text_table_add(&table, "utilization\t%s", unit_format(result->utilization, UNIT_SHARE).text);
    text_table_add(&table, "bytes\t%ju", (uintmax_t)result->bytes);
    if (schedule->optics.packet_rate)
        text_table_add(&table, "  by packet\t%ju", (uintmax_t)result->packet_bytes);
    text_table_finish(&table, out);
}

static void warn_of_faults(const struct verify_result *result, const char *name)
{
    for (enum verify_kind kind = 0; kind < VERIFY_KINDS; kind++) {
        const struct verify_fault *fault = &result->faults[kind];
        if (fault->count > 1)
            program_warn("%s: %s (and %ju more like it)", name, fault->first,
                         (uintmax_t)fault->count - 1);
        else if (fault->count)
            program_warn("%s: %s", name, fault->first);
    }
}

static bool verify_and_print(const struct request *request, struct output *output,
                             struct error *error)
{
    const struct schedule *schedule = request->schedule;
    const char *name = input_name_of(request->operands[0]);
    struct verify_result result;
    bool valid = verify_schedule(schedule, request->demand, &result, error);
    warn_of_faults(&result, name);
    if (valid && schedule->lower_bound > result.bound)
        program_warn("%s: lower_bound_ns is %jd, and only %jd can be confirmed", name,
                     (intmax_t)schedule->lower_bound, (intmax_t)result.bound);
    if (request->json)
        write_json(output_buffer(output), schedule, &result, valid);
    else if (valid)
        write_figures(output_buffer(output), schedule, &result);
    else
        buf_add_text(output_buffer(output), "schedule  invalid\n");
    return output_finish(output, true, error) &&
           (valid || error_no(error, "%s: the schedule is invalid", name));
}

bool command_check(int argc, char **argv, struct request *request, struct error *error)
{
    const struct options_entry own[] = {
        {"json", 0, NULL, "print JSON", options_set_flag, &request->json},
        {"output", 'o', "FILE", "write to FILE, replacing it whole", options_set_text,
         &request->output_path},
        {0},
    };
    request_add_schedule_options(request);
    options_list_add(&request->options, own);
    request_parse(request, &usage, argc, argv);
    if (!request->operands[1])
        command_line_fail("%s", usage.missing);
    struct output *output = request_open(request, request->output_path, error);
    struct input *input = output ? input_open_text(request->operands[0], error) : NULL;
    if (!input || !request_read_schedule(request, input, error))
        return output_finish(output, false, error);
    return verify_and_print(request, output, error);
}
