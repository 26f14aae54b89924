#include "ocs/report/run_report.h"

#include <math.h>

#include "io/json_document.h"
#include "io/text_table.h"
#include "plot/unit.h"

static void add_settings(json_t *object, const struct online_settings *settings, uint32_t ports)
{
    const struct optics *optics = &settings->optics;
    bool has_day = settings->algo != ONLINE_PLANNED || optics->day;
    json_t *members =
        json_pack("{ss si sI sI so sI sf sf sI sI}", "algo", online_algo_name(settings), "ports",
                  ports, "rate_bps", llround(optics->rate), "night_ns", (json_int_t)optics->night,
                  "day_ns", has_day ? json_integer(optics_day(optics)) : json_null(),
                  "control_delay_ns", (json_int_t)settings->control_delay, "beta", settings->beta,
                  "oversubscription", settings->oversubscription, "packet_rate_bps",
                  llround(optics->packet_rate), "small_bytes", (json_int_t)settings->small);
    json_object_update_new(object, members);
    json_object_set_new(object, "switches", json_integer(optics_switches(optics)));
    json_object_set_new(object, "reconfigure", json_string(optics_reconfigure_name(optics)));
}

static json_t *times_to_json(struct online_times times)
{
    return json_pack("{sf sf sf sf}", "mean", times.mean, "p50", times.p50, "p99", times.p99, "max",
                     times.max);
}

void run_report_add_simulation(json_t *object, const struct online_settings *settings,
                               const struct simulator_result *result)
{
    add_settings(object, settings, result->ports);
    json_object_set_new(object, "window_bytes",
                        settings->window ? json_integer((json_int_t)settings->window)
                                         : json_null());
    json_t *members = json_pack(
        "{sI sI sI sI sI sf sf sf so sf sf}", "flows", (json_int_t)result->flows, "local_flows",
        (json_int_t)result->local_flows, "packet_flows", (json_int_t)result->packet_flows, "bytes",
        (json_int_t)result->bytes, "packet_bytes", (json_int_t)result->packet_bytes, "makespan_s",
        result->makespan, "ideal_s", result->ideal, "utilization", result->utilization, "fct_s",
        times_to_json(result->fct), "longest_wait_s", result->longest_wait, "longest_gap_s",
        result->longest_gap);
    json_object_update_new(object, members);
    json_object_set_new(object, "coflows", json_integer((json_int_t)result->coflows));
    json_object_set_new(object, "cct_s",
                        result->coflows ? times_to_json(result->cct) : json_null());
}

static void add_count(struct text_table *table, const char *label, uint64_t count)
{
    text_table_add(table, "%s\t%ju", label, (uintmax_t)count);
}

static void add_switches(struct text_table *table, const struct online_settings *settings)
{
    if (optics_switches(&settings->optics) > 1)
        add_count(table, "switches", optics_switches(&settings->optics));
}

static void add_figure(struct text_table *table, const char *label, double value, enum unit unit)
{
    text_table_add(table, "%s\t%s", label, unit_format_to(value, unit, 4).text);
}

static void add_times(struct text_table *table, const char *label, struct online_times times)
{
    text_table_add(
        table, "%s\tmean %s, p50 %s, p99 %s, max %s", label,
        unit_format(times.mean, UNIT_SECONDS).text, unit_format(times.p50, UNIT_SECONDS).text,
        unit_format(times.p99, UNIT_SECONDS).text, unit_format(times.max, UNIT_SECONDS).text);
}

void run_report_simulation(struct buf *out, const struct online_settings *settings,
                           const struct simulator_result *result, bool as_json)
{
    if (as_json) {
        json_auto_t *document = json_pack("{ss}", "format", "ocs-sim/1");
        run_report_add_simulation(document, settings, result);
        json_object_set_new(document, "baseline_s", json_real(result->baseline));
        json_object_set_new(document, "efficiency", json_real(result->efficiency));
        json_document_write(out, document);
        return;
    }
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "algorithm\t%s", online_algo_name(settings));
    add_count(&table, "ports", result->ports);
    add_switches(&table, settings);
    add_count(&table, "flows", result->flows);
    if (result->local_flows)
        add_count(&table, "  not crossing", result->local_flows);
    if (result->packet_flows)
        add_count(&table, "  by packet", result->packet_flows);
    if (result->coflows)
        add_count(&table, "coflows", result->coflows);
    add_count(&table, "bytes", result->bytes);
    add_figure(&table, "makespan", result->makespan, UNIT_SECONDS);
    add_figure(&table, "  at best", result->ideal, UNIT_SECONDS);
    add_figure(&table, "  by packet, 1:1", result->baseline, UNIT_SECONDS);
    add_figure(&table, "efficiency", result->efficiency, UNIT_SHARE);
    add_figure(&table, "utilization", result->utilization, UNIT_SHARE);
    add_times(&table, "completion time", result->fct);
    if (result->coflows)
        add_times(&table, "  of coflows", result->cct);
    add_figure(&table, "longest wait", result->longest_wait, UNIT_SECONDS);
    if (result->longest_gap > 0)
        add_figure(&table, "longest gap", result->longest_gap, UNIT_SECONDS);
    text_table_finish(&table, out);
}

void run_report_emulation(struct buf *out, const struct online_settings *settings,
                          const struct emulator_result *result, bool as_json)
{
    if (as_json) {
        json_auto_t *document = json_pack("{ss}", "format", "ocs-emulation/1");
        add_settings(document, settings, result->ports);
        json_t *members = json_pack(
            "{sf sI sI sI sI sI so so}", "elapsed_s", result->elapsed, "frames",
            (json_int_t)result->frames, "bytes", (json_int_t)result->bytes, "packet_frames",
            (json_int_t)result->packet_frames, "broadcasts", (json_int_t)result->broadcasts,
            "dropped", (json_int_t)result->dropped, "delay_s", times_to_json(result->delay),
            "late_s", times_to_json(result->lateness));
        json_object_update_new(document, members);
        json_document_write(out, document);
        return;
    }
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "algorithm\t%s", online_algo_name(settings));
    add_count(&table, "ports", result->ports);
    add_switches(&table, settings);
    add_figure(&table, "elapsed", result->elapsed, UNIT_SECONDS);
    add_count(&table, "frames", result->frames);
    if (result->packet_frames)
        add_count(&table, "  by packet", result->packet_frames);
    add_count(&table, "broadcasts", result->broadcasts);
    add_count(&table, "dropped", result->dropped);
    add_count(&table, "bytes", result->bytes);
    add_times(&table, "delay", result->delay);
    add_times(&table, "delivered late", result->lateness);
    text_table_finish(&table, out);
}
