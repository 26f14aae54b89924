#include "sim/baseline.h"

#include <math.h>

#include "base/mem.h"
#include "plot/unit.h"
#include "sim/machine.h"
#include "sim/metrics.h"
#include "sim/run.h"
#include "sim/scheduler.h"
#include "trace/more_load.h"

/* The user's nodes are taken for the log's, unless they are smaller, or no number of them makes
 * the machine of its header. */
static bool has_own_nodes(const struct scenario *asked, struct trace *log)
{
    if (asked->cluster || asked->slots < asked->own_slots)
        return false;
    if ((asked->scheduler->abilities & CAN_BACKFILL) && asked->cpus == CPUS_GANG &&
        (asked->gpus || asked->memory > 0) && !machine_holds_each_job(asked, log))
        return false;
    if (!asked->is_own_stated)
        return true;
    struct machine machine = machine_of_log(log);
    return (uint64_t)asked->own_nodes * asked->slots == (uint64_t)machine.nodes * machine.slots;
}

struct scenario baseline_scenario(const struct scenario *asked, struct trace *trace)
{
    struct trace *log = more_load_original(trace);
    struct scenario own = *asked;
    own.utilization = own.load = 0;
    own.grow = (struct sim_moment){0};
    own.nodes = own.grow_to = 0;
    own.surge = 1;
    if (!has_own_nodes(asked, log)) {
        own.cluster = NULL;
        own.cluster_file = (struct sim_input){0};
        own.has_slots = false;
        own.gpus = 0;
        own.memory = 0;
        own.racks = 1;
        machine_fit(&own, log);
    }
    own.nodes = own.own_nodes;
    return own;
}

static bool is_run_of(const struct result_figures *figures, const struct scenario *asked,
                      const struct scenario *own)
{
    return figures->nodes == own->nodes && asked->slots == own->slots && !asked->cluster &&
           asked->memory == own->memory && asked->gpus == own->gpus && asked->load == 0 &&
           isnan(figures->growth.at_s);
}

static struct result_distribution recorded_waits(struct trace *trace)
{
    AUTO_FREE struct histogram *waits = mem_new(struct histogram);
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));)
        if (task->has_recorded_wait)
            histogram_add(waits, (uint64_t)task->recorded_wait);
    return metrics_distribution(waits);
}

/* A scheduler that cannot run the log on its own machine leaves the waits unknown. */
static bool simulate(const struct scenario *own, struct trace *log,
                     struct result_baseline *baseline, progress_reporter *progress,
                     struct error *error)
{
    struct result *result = run_scenario(own, log, NULL, progress, error);
    if (!result)
        return error->status == STATUS_NO;
    baseline->wait_s = result->figures.wait_s;
    result_destroy(result);
    return true;
}

bool baseline_measure(const struct scenario *asked, struct trace *trace,
                      struct result_figures *figures, progress_reporter *progress,
                      struct error *error)
{
    struct trace *log = more_load_original(trace);
    if (!log->shape.is_batch_log || !log->shape.tasks)
        return true;
    struct scenario own = baseline_scenario(asked, trace);
    struct result_baseline *baseline = &figures->baseline;
    baseline->nodes = own.nodes;
    baseline->slots = own.slots;
    baseline->gpus = own.gpus;
    baseline->stated = own.is_own_stated;
    if (!log->shape.tasks_with_recorded_wait)
        return true;
    figures->recorded.tasks = (double)log->shape.tasks_with_recorded_wait;
    figures->recorded.wait_s = recorded_waits(log);
    if (log == trace && is_run_of(figures, asked, &own))
        baseline->wait_s = figures->wait_s;
    else if (!simulate(&own, log, baseline, progress, error))
        return false;
    double ratio = baseline_ratio(figures);
    baseline->doubtful = isnan(ratio) ? NAN : fmax(ratio, 1 / ratio) > BASELINE_DOUBTFUL;
    return trace_check(log, error);
}

double baseline_ratio(const struct result_figures *figures)
{
    return (figures->recorded.wait_s.mean + 60) / (figures->baseline.wait_s.mean + 60);
}

char *baseline_describe(const struct result_figures *figures)
{
    const struct result_baseline *own = &figures->baseline;
    struct buf text = {0};
    buf_printf(&text, "%.0f %s%s", own->nodes, own->slots == 1 ? "processor" : "node",
               own->nodes == 1 ? "" : "s");
    if (own->slots > 1)
        buf_printf(&text, " of %.0f slots", own->slots);
    if (own->gpus > 0)
        buf_printf(&text, " %s %.0f GPU%s", own->slots > 1 ? "and" : "with", own->gpus,
                   own->gpus == 1 ? "" : "s");
    buf_add_text(&text,
                 own->stated > 0 ? ", from its header" : ", from the most that it had in use");
    return buf_text(&text);
}

char *baseline_verdict(const struct result_figures *figures)
{
    double ratio = baseline_ratio(figures);
    if (isnan(figures->recorded.wait_s.mean))
        return mem_strdup(
            "The log records no waits, so the simulation cannot be checked. If its "
            "submit times are really start times, the simulated waits are too short.");
    if (isnan(ratio))
        return mem_strdup("This scheduler cannot run the log on its own machine, so the simulation "
                          "cannot be checked.");
    double factor = fmax(ratio, 1 / ratio);
    if (factor <= BASELINE_AGREES)
        return mem_strdup("The simulated waits agree with the recorded ones.");
    const char *cause = ratio > 1 ? "Limits, reservations and outages are not simulated, so expect "
                                    "real waits to be longer than the simulated ones."
                                  : "The real machine may be larger or better scheduled, so expect "
                                    "real waits to be shorter than the simulated ones.";
    return mem_printf("%s mean wait is %s in the log, and %s in the simulation. %s",
                      factor > BASELINE_DOUBTFUL ? "Advice from this simulation is doubtful: the"
                                                 : "The",
                      unit_format(figures->recorded.wait_s.mean, UNIT_SECONDS).text,
                      unit_format(figures->baseline.wait_s.mean, UNIT_SECONDS).text, cause);
}

static void add_waits(struct text_table *table, const char *label,
                      const struct result_distribution *all)
{
    text_table_add(table, "%s\t%s\t%s\t%s\t%s", label, unit_format(all->mean, UNIT_SECONDS).text,
                   unit_format(all->p50, UNIT_SECONDS).text,
                   unit_format(all->p90, UNIT_SECONDS).text,
                   unit_format(all->p99, UNIT_SECONDS).text);
}

bool baseline_table(struct text_table *table, const struct result_figures *figures)
{
    if (isnan(figures->recorded.wait_s.mean))
        return false;
    *table = (struct text_table){.layout = "lrrrr"};
    text_table_add(table, "wait\tmean\tp50\tp90\tp99");
    add_waits(table, "recorded", &figures->recorded.wait_s);
    add_waits(table, "simulated", &figures->baseline.wait_s);
    return true;
}

void baseline_write(struct buf *out, const struct result_figures *figures)
{
    AUTO_FREE char *machine = baseline_describe(figures);
    AUTO_FREE char *verdict = baseline_verdict(figures);
    buf_printf(out, "The log's own machine has %s.\n", machine);
    struct text_table table;
    if (baseline_table(&table, figures))
        text_table_finish(&table, out);
    buf_printf(out, "%s\n", verdict);
}
