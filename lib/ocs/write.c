#include "ocs/write.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "io/csv.h"
#include "io/escape.h"

/* A longer series is likely a mistake in the interval's unit, and would fill a disk with zeros. */
enum { SERIES_MAX = 1000000 };
#define SERIES_CELLS_MAX INT64_C(10000000000)

static void write_string(struct buf *out, struct span text)
{
    buf_add_byte(out, '"');
    escape_json(out, text);
    buf_add_byte(out, '"');
}

static void write_labels(struct buf *out, char *const *labels, uint32_t ports)
{
    for (uint32_t port = 0; labels && port < ports; port++) {
        buf_add_text(out, port ? "," : ",\"labels\":[");
        write_string(out, span_of(labels[port]));
        buf_add_text(out, port + 1 < ports ? "" : "]");
    }
}

static void write_row(struct buf *out, const struct demand *demand, uint32_t sender)
{
    for (uint32_t receiver = 0; receiver < demand->ports; receiver++) {
        if (receiver)
            buf_add_byte(out, ',');
        decimal_write(out, (int64_t)*demand_at(demand, sender, receiver), 0);
    }
}

void demand_write_json(struct output *output, const struct demand *demand)
{
    struct buf *out = output_buffer(output);
    buf_printf(out, "{\"format\":\"" DEMAND_FORMAT "\",\"ports\":%u", demand->ports);
    write_labels(out, demand->labels, demand->ports);
    buf_add_text(out, ",\"bytes\":[");
    for (uint32_t sender = 0; sender < demand->ports; sender++) {
        out = output_buffer(output);
        buf_add_text(out, sender ? ",\n[" : "\n[");
        write_row(out, demand, sender);
        buf_add_byte(out, ']');
    }
    buf_add_text(out, "]}\n");
}

/* Without quotes, a label with one of these marks could be read as a comment or as several cells,
 * and one that starts with a byte order mark would lose it. */
static void write_label(struct buf *out, const char *label)
{
    size_t start = out->size;
    csv_write_cell(out, span_of(label));
    bool has_marks = strpbrk(label, "#;|") || span_starts_with(span_of(label), "\xef\xbb\xbf");
    if (has_marks && out->data[start] != '"') {
        out->size = start;
        buf_printf(out, "\"%s\"", label);
    }
}

void demand_write_csv(struct output *output, const struct demand *demand)
{
    struct buf *out = output_buffer(output);
    for (uint32_t port = 0; demand->labels && port < demand->ports; port++) {
        buf_add_byte(out, ',');
        write_label(out, demand->labels[port]);
        buf_add_text(out, port + 1 < demand->ports ? "" : "\n");
    }
    for (uint32_t sender = 0; sender < demand->ports; sender++) {
        out = output_buffer(output);
        if (demand->labels) {
            write_label(out, demand->labels[sender]);
            buf_add_byte(out, ',');
        }
        write_row(out, demand, sender);
        buf_add_byte(out, '\n');
    }
}

static void write_id(struct buf *out, const struct flows *flows, uint32_t index)
{
    if (flows_has_id(flows, index))
        write_string(out, intern_text(&flows->ids.texts, flows->ids.of_flow[index]));
    else
        decimal_write(out, (int64_t)index + 1, 0);
}

static void write_port(struct buf *out, const char *key, const struct flows *flows, uint32_t port)
{
    buf_add_text(out, key);
    if (flows->labels)
        write_string(out, span_of(flows->labels[port]));
    else
        decimal_write(out, port, 0);
}

static void write_ends(struct buf *out, const struct flows *flows, const struct flow *flow)
{
    write_port(out, "\"src\":", flows, flow->src);
    write_port(out, ",\"dst\":", flows, flow->dst);
    buf_add_text(out, ",\"bytes\":");
    decimal_write(out, (int64_t)flow->bytes, 0);
}

static void write_time(struct buf *out, const char *key, int64_t time)
{
    buf_add_text(out, key);
    decimal_write(out, time, 9);
}

static void write_coflow(struct buf *out, const struct flows *flows, uint32_t index)
{
    uint32_t coflow = flows_coflow_of(flows, index);
    if (coflow == INTERN_ABSENT)
        return;
    buf_add_text(out, ",\"coflow\":");
    write_string(out, intern_text(&flows->coflows.names, coflow));
}

static void write_flow(struct buf *out, const struct flows *flows, uint32_t index)
{
    const struct flow *flow = &flows->each[index];
    buf_add_byte(out, '{');
    if (flows_has_id(flows, index)) {
        buf_add_text(out, "\"id\":");
        write_id(out, flows, index);
        buf_add_byte(out, ',');
    }
    write_ends(out, flows, flow);
    if (flow->start)
        write_time(out, ",\"start_s\":", flow->start);
    if (flow->compute)
        write_time(out, ",\"compute_s\":", flow->compute);
    write_coflow(out, flows, index);
    for (uint32_t k = 0; k < flow->after_count; k++) {
        buf_add_text(out, k ? "," : ",\"after\":[");
        write_id(out, flows, flows->after[flow->first_after + k]);
    }
    buf_add_text(out, flow->after_count ? "]}\n" : "}\n");
}

void flows_write(struct output *output, const struct flows *flows)
{
    for (uint32_t i = 0; i < flows->count; i++)
        write_flow(output_buffer(output), flows, i);
}

void flows_write_log(struct output *output, const struct flows *flows, uint32_t index,
                     int64_t ready, int64_t began, int64_t end, int64_t cct)
{
    struct buf *out = output_buffer(output);
    const char *quote = flows_has_id(flows, index) ? "" : "\""; /* the id is always a string */
    buf_printf(out, "{\"id\":%s", quote);
    write_id(out, flows, index);
    buf_printf(out, "%s,", quote);
    write_ends(out, flows, &flows->each[index]);
    write_time(out, ",\"ready_s\":", ready);
    write_time(out, ",\"began_s\":", began);
    write_time(out, ",\"end_s\":", end);
    write_coflow(out, flows, index);
    if (cct >= 0)
        write_time(out, ",\"cct_s\":", cct);
    buf_add_text(out, "}\n");
}

static int compare_starts(const void *left, const void *right)
{
    const struct flow *a = *(const struct flow *const *)left;
    const struct flow *b = *(const struct flow *const *)right;
    return (a->start > b->start) - (a->start < b->start);
}

bool flows_write_series(struct output *output, const struct flows *flows, int64_t interval,
                        demand_writer *write, struct error *error)
{
    int64_t last = 0;
    for (uint32_t i = 0; i < flows->count; i++)
        last = MAX(last, flows->each[i].start / interval);
    int64_t most = MIN(SERIES_MAX, SERIES_CELLS_MAX / MAX(flows->ports * flows->ports, 1));
    if (last >= most)
        return error_input(error,
                           "the series would have %" PRId64 " matrices, and the limit is %" PRId64
                           " for these ports; give a longer --interval",
                           last + 1, most);
    AUTO_FREE const struct flow **order = mem_array(const struct flow *, flows->count);
    for (uint32_t i = 0; i < flows->count; i++)
        order[i] = &flows->each[i];
    qsort(order, flows->count, sizeof(const struct flow *), compare_starts);
    for (int64_t member = 0, next = 0; member <= last; member++) {
        struct demand *demand = demand_create(flows->ports);
        for (; next < flows->count && order[next]->start / interval == member; next++)
            if (order[next]->src != order[next]->dst)
                *demand_at(demand, order[next]->src, order[next]->dst) += order[next]->bytes;
        if (member && write == demand_write_csv)
            buf_add_byte(output_buffer(output), '\n');
        demand->labels = flows->labels;
        write(output, demand);
        demand->labels = NULL;
        demand_destroy(demand);
    }
    return true;
}

static void write_day(struct buf *out, const struct schedule_day *day, uint32_t ports)
{
    buf_printf(out, "{\"duration_ns\":%jd,\"from\":[", (intmax_t)day->duration);
    for (uint32_t receiver = 0; receiver < ports; receiver++) {
        if (receiver)
            buf_add_byte(out, ',');
        decimal_write(out, day->from[receiver], 0);
    }
    buf_add_text(out, "]}");
}

static void write_days(struct output *output, const struct schedule_switch *one, uint32_t ports)
{
    buf_add_text(output_buffer(output), "\"days\":[");
    for (size_t day = 0; day < one->day_count; day++) {
        buf_add_text(output_buffer(output), day ? ",\n" : "\n");
        write_day(output_buffer(output), &one->days[day], ports);
    }
    buf_add_text(output_buffer(output), "]}");
}

/* This builds no JSON tree, which would take ten times the size of the file. */
void schedule_write(struct output *output, const struct schedule *schedule)
{
    const struct optics *optics = &schedule->optics;
    bool is_first_format = optics_switches(optics) == 1 && !optics_keeps_lit(optics);
    struct buf *out = output_buffer(output);
    buf_printf(out,
               "{\"format\":\"%s\",\"algo\":\"%s\",\"ports\":%u,\"rate_bps\":%.0f,"
               "\"night_ns\":%jd,\"packet_rate_bps\":%.0f,\"multicast\":%s,\"total_ns\":%jd,"
               "\"lower_bound_ns\":%jd",
               is_first_format ? SCHEDULE_FORMAT_1 : SCHEDULE_FORMAT_2, schedule->algo,
               schedule->ports, optics->rate, (intmax_t)optics->night, optics->packet_rate,
               optics->multicast ? "true" : "false", (intmax_t)schedule->total,
               (intmax_t)schedule->lower_bound);
    write_labels(out, schedule->labels, schedule->ports);
    if (is_first_format)
        buf_add_byte(out, ',');
    else
        buf_printf(out, ",\"reconfigure\":\"%s\",\"switches\":[\n{",
                   optics_reconfigure_name(optics));
    for (uint32_t k = 0; k < optics_switches(optics); k++) {
        buf_add_text(output_buffer(output), k ? ",\n{" : "");
        write_days(output, &schedule->switches[k], schedule->ports);
    }
    buf_add_text(output_buffer(output), is_first_format ? "\n" : "]}\n");
}
