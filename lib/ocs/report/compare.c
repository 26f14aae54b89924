#include "ocs/report/compare.h"

#include <sys/param.h>

#include "ocs/check/verify.h"
#include "ocs/online/simulator.h"

static bool plan_row(struct compare_result *row, const struct demand *demand)
{
    const struct online_settings *settings = &row->settings;
    struct schedule *schedule =
        algo_plan(settings->planner, demand, &settings->optics, settings->progress, &row->error);
    struct verify_result result;
    bool valid = schedule && (verify_schedule(schedule, demand, &result, &row->error) ||
                              error_context(&row->error, "its schedule is invalid"));
    if (valid) {
        row->total = schedule->total;
        row->lower_bound = schedule->lower_bound;
        row->day_count = (int64_t)schedule->day_count;
        row->ratio = (double)MAX(row->total, 1) / (double)MAX(row->lower_bound, 1);
        row->duty_cycle = result.duty_cycle;
        row->utilization = result.utilization;
    }
    schedule_destroy(schedule);
    return valid;
}

bool compare_planners(struct compare_table *table, const struct demand *demand, struct error *error)
{
    bool has_any = false;
    table->ports = demand->ports;
    for (size_t i = 0; i < table->count; i++) {
        struct compare_result *row = &table->rows[i];
        if (row->settings.progress)
            row->settings.progress("comparing", i, table->count);
        row->failed = !plan_row(row, demand);
        has_any |= !row->failed;
        *error = row->error;
    }
    return has_any;
}

bool compare_schedulers(struct compare_table *table, const struct flows *flows, struct error *error)
{
    const struct compare_result *baseline = table->rows;
    table->ports = flows->ports;
    for (size_t i = 0; i < table->count && !baseline->failed; i++) {
        struct compare_result *row = &table->rows[i];
        row->failed = !simulator_run(flows, &row->settings, NULL, &row->sim, &row->error);
        row->speedup = row->sim.makespan > 0 ? baseline->sim.makespan / row->sim.makespan : 1;
    }
    *error = baseline->error;
    return !baseline->failed;
}
