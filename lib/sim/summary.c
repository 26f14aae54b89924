#include "sim/summary.h"

#include <inttypes.h>
#include <math.h>

#include "base/mem.h"
#include "io/text_table.h"
#include "plot/unit.h"
#include "sim/baseline.h"

/* Adds a row for a figure, unless the run lacks it. `after` follows the value. */
static void add_figure(struct text_table *table, const char *label, double value, enum unit unit,
                       const char *after)
{
    if (!isnan(value))
        text_table_add(table, "%s\t%s%s", label, unit_format(value, unit).text, after);
}

static void add_cluster(struct text_table *table, const struct result_figures *run)
{
    if (run->total_slots < run->nodes * run->slots)
        text_table_add(table, "cluster\t%.0f nodes, %.0f slots in all", run->nodes,
                       run->total_slots);
    else if (!isnan(run->nodes))
        text_table_add(table, "cluster\t%.0f x %.0f slots", run->nodes, run->slots);
    if (!isnan(run->growth.nodes))
        text_table_add(table, "\t%.0f nodes after %s", run->growth.nodes,
                       unit_format(run->growth.at_s, UNIT_SECONDS).text);
}

static void add_energy(struct text_table *table, const struct result *result)
{
    static const struct row {
        const char *label;
        size_t figure;
        enum unit unit;
        const char *after;
    } rows[] = {
        {"energy", RESULT_FIGURE(energy.computing_j), UNIT_JOULES, " computing"},
        {"", RESULT_FIGURE(energy.cooling_j), UNIT_JOULES, " cooling"},
        {"peak power", RESULT_FIGURE(peak_w), UNIT_WATTS, ""},
        {"  under the cap", RESULT_FIGURE(muse.cap_peak_w), UNIT_WATTS, ""},
        {"peak inlet", RESULT_FIGURE(peak_inlet_c), UNIT_CELSIUS, ""},
    };
    for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
        double value = result_figure(&result->figures, row->figure);
        if (!isnan(value) && basis_shows(result->basis, row->figure))
            text_table_add(
                table, "%s\t%s%s%s", row->label, unit_format(value, row->unit).text, row->after,
                basis_assumes(result->basis, row->figure) ? ", from assumed figures" : "");
    }
}

static void add_costs(struct text_table *table, const struct result *result)
{
    const struct result_figures *run = &result->figures;
    if (run->cross_rack_bytes > 0)
        add_figure(table, "across racks", run->cross_rack_bytes, UNIT_BYTES, "");
    add_figure(table, "fairness", run->fairness, UNIT_SHARE, "");
    if (run->preemption.kills > 0)
        text_table_add(table, "work lost\t%s, in %.0f kills",
                       unit_format(run->preemption.lost_s, UNIT_SECONDS).text,
                       run->preemption.kills);
    add_energy(table, result);
    add_figure(table, "utility", run->muse.utility, UNIT_PLAIN, "");
    add_figure(table, "overload", run->overload, UNIT_SHARE, " of the time");
}

static void write_facts(struct buf *out, const struct result *result)
{
    const struct result_figures *run = &result->figures;
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "scheduler\t%s", result->scheduler);
    add_cluster(&table, run);
    text_table_add(&table, "tasks\t%.0f", run->tasks);
    if (run->unfit > 0)
        text_table_add(&table, "fit no node\t%.0f more, left out", run->unfit);
    if (run->failed > 0)
        text_table_add(&table, "failed\t%.0f", run->failed);
    add_figure(&table, "makespan", run->makespan_s, UNIT_SECONDS, "");
    add_figure(&table, "throughput", run->tasks_per_s, UNIT_PLAIN, " a second");
    text_table_add(&table, "utilization\t%s", unit_format(run->utilization, UNIT_SHARE).text);
    text_table_add(&table, "offered load\t%s%s", unit_format(run->offered_load, UNIT_SHARE).text,
                   result->overloaded ? ", overloaded" : "");
    if (run->locality.node + run->locality.rack + run->locality.remote > 0)
        text_table_add(&table, "locality\t%s on the node, %s in the rack, %s remote",
                       unit_format(run->locality.node, UNIT_SHARE).text,
                       unit_format(run->locality.rack, UNIT_SHARE).text,
                       unit_format(run->locality.remote, UNIT_SHARE).text);
    add_costs(&table, result);
    for (size_t i = 0; i < result->counters.count; i++)
        text_table_add(&table, "%s\t%" PRId64, result->counters.each[i].key,
                       result->counters.each[i].whole);
    text_table_finish(&table, out);
}

static void add_distribution(struct text_table *table, const char *label,
                             const struct result_distribution *all, enum unit unit)
{
    if (!isnan(all->mean))
        text_table_add(table, "%s\t%s\t%s\t%s\t%s\t%s", label, unit_format(all->mean, unit).text,
                       unit_format(all->p50, unit).text, unit_format(all->p90, unit).text,
                       unit_format(all->p99, unit).text, unit_format(all->max, unit).text);
}

static void write_distributions(struct buf *out, const struct result_figures *run)
{
    static const char *const steps[RESULT_STEPS] = {"  depend", "  submit", "  queue", "  fetch"};
    struct text_table table = {.layout = "lrrrrr"};
    text_table_add(&table, "\tmean\tp50\tp90\tp99\tmax");
    add_distribution(&table, "wait", &run->wait_s, UNIT_SECONDS);
    for (enum result_step step = 0; step < RESULT_STEPS; step++)
        if (run->steps_s[step].max > 0)
            add_distribution(&table, steps[step], &run->steps_s[step], UNIT_SECONDS);
    add_distribution(&table, "response", &run->response_s, UNIT_SECONDS);
    add_distribution(&table, "slowdown", &run->slowdown, UNIT_PLAIN);
    add_distribution(&table, "  before growth", &run->growth.before.slowdown, UNIT_PLAIN);
    add_distribution(&table, "  after", &run->growth.after.slowdown, UNIT_PLAIN);
    add_distribution(&table, "submitted late", &run->late_s, UNIT_SECONDS);
    text_table_finish(&table, out);
}

static void write_quartiles(struct buf *out, const struct result_delays *delays)
{
    static const char *const bands[RESULT_BANDS] = {"q1", "q2", "q3", "q4", "tail"};
    struct text_table table = {.layout = "lrr"};
    text_table_add(&table, "by slowdown\tmean wait\tmean storage");
    for (enum result_band band = 0; band < RESULT_BANDS; band++)
        text_table_add(&table, "%s\t%s\t%s", bands[band],
                       unit_format(delays[band].wait_s, UNIT_SECONDS).text,
                       unit_format(delays[band].storage_s, UNIT_SECONDS).text);
    text_table_finish(&table, out);
}

void summary_write(struct buf *out, const struct result *result)
{
    write_facts(out, result);
    buf_add_byte(out, '\n');
    write_distributions(out, &result->figures);
    buf_add_byte(out, '\n');
    write_quartiles(out, result->figures.quartiles);
    if (!isnan(result->figures.baseline.nodes)) {
        buf_add_byte(out, '\n');
        baseline_write(out, &result->figures);
    }
}
