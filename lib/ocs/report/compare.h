/* Runs one traffic through several algorithms and day lengths, and reports the results. */
#pragma once

#include "base/buf.h"
#include "ocs/demand.h"
#include "ocs/flows.h"
#include "ocs/online/result.h"
#include "ocs/online/settings.h"

/* One run. The caller sets `settings`, of which a planner uses only `planner` and `optics`. */
struct compare_result {
    struct online_settings settings;
    bool failed;
    struct error error; /* the reason, if it failed */

    /* The figures of a planner. Times are nanoseconds. */
    int64_t total, lower_bound, day_count;
    double ratio, duty_cycle, utilization;

    /* The figures of a simulation. The speed-up is over the first row. */
    struct simulator_result sim;
    double speedup;
};

struct compare_table {
    bool simulates;
    uint32_t ports;
    size_t count; /* at least 1 */
    struct compare_result *rows;
};

/* Plans and verifies a schedule for each row. Returns false only if every row fails. */
bool compare_planners(struct compare_table *table, const struct demand *demand,
                      struct error *error);

/* Simulates each row. Returns false only if the first, which is the baseline, fails. */
bool compare_schedulers(struct compare_table *table, const struct flows *flows,
                        struct error *error);

void compare_write_text(struct buf *out, const struct compare_table *table);
void compare_write_json(struct buf *out, const struct compare_table *table);

/* Plots the main figures against the day's length, or by algorithm if there is only one length. */
void compare_write_svg(struct buf *out, const struct compare_table *table);
