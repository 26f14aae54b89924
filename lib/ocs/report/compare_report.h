/* Prints the results of `ocs-sched compare`. Each function appends to `out`. */
#pragma once

#include "base/buf.h"
#include "ocs/report/compare.h"

void compare_report_text(struct buf *out, const struct compare_table *table);
void compare_report_json(struct buf *out, const struct compare_table *table);

/* Plots the main figures against the day's length, or by algorithm if there is only one length. */
void compare_report_svg(struct buf *out, const struct compare_table *table);
