#include "sim/summary.h"

#include <math.h>

#include "base/mem.h"
#include "io/text_table.h"
#include "plot/unit.h"

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static struct unit_text text_at(const json_t *object, const char *key, enum unit unit)
{
    return unit_format(number_at(object, key), unit);
}

static void add_cluster(struct text_table *table, const json_t *result)
{
    const json_t *growth = json_object_get(result, "growth");
    double total = number_at(result, "total_slots");
    if (total < number_at(result, "nodes") * number_at(result, "slots"))
        text_table_add(table, "cluster\t%.0f nodes, %.0f slots in all", number_at(result, "nodes"),
                       total);
    else if (json_is_integer(json_object_get(result, "nodes")))
        text_table_add(table, "cluster\t%.0f x %.0f slots", number_at(result, "nodes"),
                       number_at(result, "slots"));
    if (growth)
        text_table_add(table, "\t%.0f nodes after %s", number_at(growth, "nodes"),
                       text_at(growth, "at_s", UNIT_SECONDS).text);
}

/* A live run has none of these. */
static void add_costs(struct text_table *table, const json_t *result)
{
    const json_t *preemption = json_object_get(result, "preemption");
    const json_t *energy = json_object_get(result, "energy");
    if (!energy)
        return;
    if (number_at(result, "cross_rack_bytes") > 0)
        text_table_add(table, "across racks\t%s",
                       text_at(result, "cross_rack_bytes", UNIT_BYTES).text);
    text_table_add(table, "fairness\t%s", text_at(result, "fairness", UNIT_SHARE).text);
    if (number_at(preemption, "kills") > 0)
        text_table_add(table, "work lost\t%s, in %.0f kills",
                       text_at(preemption, "lost_s", UNIT_SECONDS).text,
                       number_at(preemption, "kills"));
    text_table_add(table, "energy\t%s computing, %s cooling",
                   text_at(energy, "computing_j", UNIT_JOULES).text,
                   text_at(energy, "cooling_j", UNIT_JOULES).text);
    text_table_add(table, "peak power\t%s", text_at(result, "peak_w", UNIT_WATTS).text);
    const json_t *muse = json_object_get(result, "muse");
    if (number_at(muse, "cap_peak_w") > 0)
        text_table_add(table, "  under the cap\t%s", text_at(muse, "cap_peak_w", UNIT_WATTS).text);
    text_table_add(table, "peak inlet\t%s", text_at(result, "peak_inlet_c", UNIT_CELSIUS).text);
    if (muse)
        text_table_add(table, "utility\t%s", text_at(muse, "utility", UNIT_PLAIN).text);
    if (json_object_get(result, "overload"))
        text_table_add(table, "overload\t%s of the time",
                       text_at(result, "overload", UNIT_SHARE).text);
}

static void write_facts(struct buf *out, const json_t *result)
{
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "scheduler\t%s",
                   json_string_value(json_object_get(result, "scheduler")));
    add_cluster(&table, result);
    text_table_add(&table, "tasks\t%.0f", number_at(result, "tasks"));
    if (number_at(result, "failed") > 0)
        text_table_add(&table, "failed\t%.0f", number_at(result, "failed"));
    text_table_add(&table, "makespan\t%s", text_at(result, "makespan_s", UNIT_SECONDS).text);
    text_table_add(&table, "throughput\t%s a second",
                   text_at(result, "tasks_per_s", UNIT_PLAIN).text);
    text_table_add(&table, "utilization\t%s", text_at(result, "utilization", UNIT_SHARE).text);
    text_table_add(&table, "offered load\t%s%s", text_at(result, "offered_load", UNIT_SHARE).text,
                   json_is_true(json_object_get(result, "overloaded")) ? ", overloaded" : "");
    const json_t *places = json_object_get(result, "locality");
    if (number_at(places, "node") + number_at(places, "rack") + number_at(places, "remote") > 0)
        text_table_add(&table, "locality\t%s on the node, %s in the rack, %s remote",
                       text_at(places, "node", UNIT_SHARE).text,
                       text_at(places, "rack", UNIT_SHARE).text,
                       text_at(places, "remote", UNIT_SHARE).text);
    add_costs(&table, result);
    const char *name = NULL;
    const json_t *count = NULL;
    json_object_foreach (json_object_get(result, "counters"), name, count) {
        text_table_add(&table, "%s\t%lld", name, json_integer_value(count));
    }
    text_table_finish(&table, out);
}

static void add_distribution(struct text_table *table, const char *label, const json_t *figures,
                             enum unit unit)
{
    if (figures)
        text_table_add(table, "%s\t%s\t%s\t%s\t%s\t%s", label, text_at(figures, "mean", unit).text,
                       text_at(figures, "p50", unit).text, text_at(figures, "p90", unit).text,
                       text_at(figures, "p99", unit).text, text_at(figures, "max", unit).text);
}

static void write_distributions(struct buf *out, const json_t *result)
{
    struct text_table table = {.layout = "lrrrrr"};
    text_table_add(&table, "\tmean\tp50\tp90\tp99\tmax");
    add_distribution(&table, "wait", json_object_get(result, "wait_s"), UNIT_SECONDS);
    const char *name = NULL;
    const json_t *step = NULL;
    json_object_foreach (json_object_get(result, "steps_s"), name, step) {
        char *label = mem_printf("  %s", name);
        add_distribution(&table, label, number_at(step, "max") > 0 ? step : NULL, UNIT_SECONDS);
        free(label);
    }
    add_distribution(&table, "response", json_object_get(result, "response_s"), UNIT_SECONDS);
    add_distribution(&table, "slowdown", json_object_get(result, "slowdown"), UNIT_PLAIN);
    const json_t *growth = json_object_get(result, "growth");
    add_distribution(&table, "  before growth",
                     json_object_get(json_object_get(growth, "before"), "slowdown"), UNIT_PLAIN);
    add_distribution(&table, "  after",
                     json_object_get(json_object_get(growth, "after"), "slowdown"), UNIT_PLAIN);
    add_distribution(&table, "submitted late", json_object_get(result, "late_s"), UNIT_SECONDS);
    text_table_finish(&table, out);
}

static void write_quartiles(struct buf *out, const json_t *result)
{
    struct text_table table = {.layout = "lrr"};
    text_table_add(&table, "by slowdown\tmean wait\tmean storage");
    const char *name = NULL;
    const json_t *band = NULL;
    json_object_foreach (json_object_get(result, "quartiles"), name, band) {
        text_table_add(&table, "%s\t%s\t%s", name, text_at(band, "wait_s", UNIT_SECONDS).text,
                       text_at(band, "storage_s", UNIT_SECONDS).text);
    }
    text_table_finish(&table, out);
}

void summary_write(struct buf *out, const json_t *result)
{
    write_facts(out, result);
    buf_add_byte(out, '\n');
    write_distributions(out, result);
    buf_add_byte(out, '\n');
    write_quartiles(out, result);
}
