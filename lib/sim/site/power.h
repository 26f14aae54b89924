/* The energy that a cluster takes, and how warm it gets, as its nodes' power changes. */
#pragma once

#include "sim/site/site.h"

struct power;

/* No node draws any at first. */
struct power *power_create(const struct site *site);
void power_destroy(struct power *power);

void power_set(struct power *power, uint32_t node, double watts, int64_t now);

/* By node, as they are now. */
const double *power_watts(const struct power *power);
double power_total(const struct power *power);

/* Only what lies between these two counts. */
void power_begin(struct power *power, int64_t now);
void power_end(struct power *power, int64_t now);

/* Adds `energy`, `peak_w` and `peak_inlet_c` to a result. */
void power_write(const struct power *power, json_t *result);
