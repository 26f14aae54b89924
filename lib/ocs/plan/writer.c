/* A line for each day, and no tree of JSON, which would be ten times the size of the file. */
#include "ocs/plan/writer.h"

#include "base/decimal.h"
#include "base/escape.h"

static void put_head(struct buf *out, const struct schedule *schedule, const char *algo)
{
    const struct optics *optics = &schedule->optics;
    buf_printf(out,
               "{\"format\":\"ocs-schedule/1\",\"algo\":\"%s\",\"ports\":%u,\"rate_bps\":%.0f,"
               "\"night_ns\":%jd,\"packet_rate_bps\":%.0f,\"multicast\":%s,\"total_ns\":%jd,"
               "\"lower_bound_ns\":%jd,",
               algo, schedule->ports, optics->rate, (intmax_t)optics->night, optics->packet_rate,
               optics->multicast ? "true" : "false", (intmax_t)schedule->total,
               (intmax_t)schedule->lower_bound);
}

static void put_labels(struct buf *out, char *const *labels, uint32_t ports)
{
    buf_add_text(out, "\"labels\":[");
    for (uint32_t port = 0; port < ports; port++) {
        buf_add_text(out, port ? ",\"" : "\"");
        escape_json(out, span_of(labels[port]));
        buf_add_byte(out, '"');
    }
    buf_add_text(out, "],");
}

static void put_day(struct buf *out, const struct schedule_day *day, uint32_t ports)
{
    buf_printf(out, "{\"duration_ns\":%jd,\"from\":[", (intmax_t)day->duration);
    for (uint32_t receiver = 0; receiver < ports; receiver++) {
        if (receiver)
            buf_add_byte(out, ',');
        decimal_write(out, day->from[receiver], 0);
    }
    buf_add_text(out, "]}");
}

void writer_put_schedule(struct output *output, const struct schedule *schedule, const char *algo,
                         char *const *labels)
{
    put_head(output_buffer(output), schedule, algo);
    if (labels)
        put_labels(output_buffer(output), labels, schedule->ports);
    buf_add_text(output_buffer(output), "\"days\":[");
    for (size_t day = 0; day < schedule->day_count; day++) {
        buf_add_text(output_buffer(output), day ? ",\n" : "\n");
        put_day(output_buffer(output), &schedule->days[day], schedule->ports);
    }
    buf_add_text(output_buffer(output), "]}\n");
}
