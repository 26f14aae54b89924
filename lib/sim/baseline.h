/* The baseline of a batch log: its own tasks, simulated on its own machine. The waits that the log
 * records show how far that simulation, and any other of the log, can be trusted. */
#pragma once

#include "io/text_table.h"
#include "sim/scenario.h"

/* Returns `asked`, after machine_fit(), on the log's own machine and at the log's own load. */
struct scenario baseline_scenario(const struct scenario *asked, struct trace *trace);

/* Fills in `recorded` and `baseline` for a batch log. If it records waits, that takes a simulation,
 * unless `figures` are already those of a run of the baseline. `progress` may be NULL. */
bool baseline_measure(const struct scenario *asked, struct trace *trace,
                      struct result_figures *figures, progress_reporter *progress,
                      struct error *error);

/* Returns how many times longer the recorded mean wait is than the simulated one, or NAN. A minute
 * is added to both, since a batch system may take that long to start a job on an idle machine. */
double baseline_ratio(const struct result_figures *figures);

/* Up to the first factor, in either direction, the waits agree. Past the second, advice from the
 * simulation is doubtful. */
#define BASELINE_AGREES 1.5
#define BASELINE_DOUBTFUL 3.0

/* These return words for figures that have a baseline, and the caller frees them. The first names
 * the machine and how it is known. The second is a few sentences on how the waits compare. */
char *baseline_describe(const struct result_figures *figures);
char *baseline_verdict(const struct result_figures *figures);

/* Makes a table of the recorded and simulated waits. Returns false if the log records none. */
bool baseline_table(struct text_table *table, const struct result_figures *figures);

/* Appends all three, for a terminal. */
void baseline_write(struct buf *out, const struct result_figures *figures);
