/* The figures of a run, gathered in fixed memory as its tasks end. See trace-results(5). */
#pragma once

#include <jansson.h>

#include "base/histogram.h"
#include "sim/task.h"

struct meter_totals {
    uint64_t tasks;
    int64_t last_submit;
    int64_t last_end;
    int64_t ideal_end; /* if no task had waited */
    double work;       /* nanoseconds of a slot */
    double busy;       /* the same, with the storage delay */
};

struct meter;

/* The first task is submitted at `origin`. `floor` is the least run time in a slowdown. */
struct meter *meter_create(int64_t origin, int64_t floor);
void meter_destroy(struct meter *meter);

/* The floor for a trace, if none is given. */
int64_t meter_floor_for(const struct trace_shape *shape);

void meter_add(struct meter *meter, const struct task *task);

/* Its times count from the origin. */
const struct meter_totals *meter_totals(const struct meter *meter);

/* Adds the members from `tasks` to `cdf_percent`. `slots` is their mean number, or 0 if unknown. */
void meter_write(const struct meter *meter, double slots, bool held_back, json_t *result);

/* A histogram of nanoseconds, as a distribution of seconds. */
json_t *meter_distribution(const struct histogram *histogram);
