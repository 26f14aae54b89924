#include "ocs/online/result.h"

#include <math.h>

#include "base/mem.h"
#include "io/text_table.h"
#include "plot/unit.h"

json_t *online_settings_to_json(const struct online_settings *settings, const char *format,
                                uint32_t ports)
{
    const struct optics *optics = &settings->optics;
    return json_pack(
        "{ss ss si sI sI so sI sf sf sI sI}", "format", format, "algo", online_algo_name(settings),
        "ports", ports, "rate_bps", llround(optics->rate), "night_ns", (json_int_t)optics->night,
        "day_ns",
        settings->algo == ONLINE_PLANNED && !optics->day ? json_null()
                                                         : json_integer(optics_day(optics)),
        "control_delay_ns", (json_int_t)settings->control_delay, "beta", settings->beta,
        "oversubscription", settings->oversubscription, "packet_rate_bps",
        llround(optics->packet_rate), "small_bytes", (json_int_t)settings->small);
}

static double percentile_s(const struct histogram *times, double percent)
{
    return clock_seconds((int64_t)histogram_percentile(times, percent));
}

json_t *online_times_to_json(const struct histogram *times)
{
    return json_pack("{sf sf sf sf}", "mean", histogram_mean(times) / SECOND, "p50",
                     percentile_s(times, 50), "p99", percentile_s(times, 99), "max",
                     percentile_s(times, 100));
}

static struct unit_text seconds_at(const json_t *times, const char *key)
{
    return unit_format(json_number_value(json_object_get(times, key)), UNIT_SECONDS);
}

static void add_row(struct text_table *table, const char *label, const json_t *value,
                    enum unit unit)
{
    if (json_is_string(value))
        text_table_add(table, "%s\t%s", label, json_string_value(value));
    else if (json_is_integer(value))
        text_table_add(table, "%s\t%lld", label, json_integer_value(value));
    else if (json_is_real(value))
        text_table_add(table, "%s\t%s", label,
                       unit_format_to(json_real_value(value), unit, 4).text);
    else if (value)
        text_table_add(table, "%s\tmean %s, p50 %s, p99 %s, max %s", label,
                       seconds_at(value, "mean").text, seconds_at(value, "p50").text,
                       seconds_at(value, "p99").text, seconds_at(value, "max").text);
}

void online_write_result(struct buf *out, const json_t *result)
{
    static const struct {
        const char *key;
        const char *label;
        enum unit unit;
        bool hides_zero;
    } rows[] = {
        {"algo", "algorithm", UNIT_PLAIN, false},
        {"ports", "ports", UNIT_PLAIN, false},
        {"elapsed_s", "elapsed", UNIT_SECONDS, false},
        {"flows", "flows", UNIT_PLAIN, false},
        {"local_flows", "  not crossing", UNIT_PLAIN, true},
        {"packet_flows", "  by packet", UNIT_PLAIN, true},
        {"frames", "frames", UNIT_PLAIN, false},
        {"packet_frames", "  by packet", UNIT_PLAIN, true},
        {"broadcasts", "broadcasts", UNIT_PLAIN, false},
        {"dropped", "dropped", UNIT_PLAIN, false},
        {"bytes", "bytes", UNIT_PLAIN, false},
        {"makespan_s", "makespan", UNIT_SECONDS, false},
        {"ideal_s", "  at best", UNIT_SECONDS, false},
        {"baseline_s", "  by packet, 1:1", UNIT_SECONDS, false},
        {"efficiency", "efficiency", UNIT_SHARE, false},
        {"utilization", "utilization", UNIT_SHARE, false},
        {"fct_s", "completion time", UNIT_SECONDS, false},
        {"longest_wait_s", "longest wait", UNIT_SECONDS, false},
        {"longest_gap_s", "longest gap", UNIT_SECONDS, true},
        {"delay_s", "delay", UNIT_SECONDS, false},
        {"late_s", "delivered late", UNIT_SECONDS, false},
    };
    struct text_table table = {.layout = "ll"};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const json_t *value = json_object_get(result, rows[i].key);
        if (!rows[i].hides_zero || json_number_value(value) > 0)
            add_row(&table, rows[i].label, value, rows[i].unit);
    }
    text_table_finish(&table, out);
}
