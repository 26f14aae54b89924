/* The --goal and --html options of `sweep` and `report`, and the output that both write. It
 * recommends a scheduler and a cluster size or load (study/advice.h), as text tables, JSON or an
 * HTML page. */
#pragma once

#include "io/output.h"
#include "study/html_report.h"

/* Start from {0}. */
struct report_output {
    struct advice_goal goal;
    const char *html_path;
};

/* Adds --goal and --html. */
void report_output_add_options(struct report_output *report, struct options_list *list);

/* Writes the page, if there is to be one, and then `form`, unless that is NULL, to `path` or
 * stdout. Fails with STATUS_NO if --goal was given and is missed. `warnings` are words, for the
 * page. */
bool report_output_write(const struct report_output *report, const struct study *study,
                         struct span warnings, report_writer *form, const char *path,
                         struct error *error);

/* Returns whether an output's `path` is given, and means stdout. */
bool report_output_is_stdout(const char *path);
