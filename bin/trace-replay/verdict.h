/* What `sweep` and `report` both make of results: an answer, with its tables and its page. */
#pragma once

#include "io/output.h"
#include "sim/study/advice.h"

/* Start from {0}. */
struct verdict {
    struct advice_goal goal;
    const char *html_path;
};

/* Adds --goal and --html. */
void verdict_add_options(struct verdict *verdict, struct options_list *list);

struct study *verdict_study(json_t *results, struct error *error);

enum verdict_form { VERDICT_UNSAID, VERDICT_TABLES, VERDICT_JSON };

/* Writes the page, if there is to be one, and then `form` to `path`, which is NULL for stdout.
 * Fails with STATUS_NO if --goal was given and is missed. `warnings` are words, for the page. */
bool verdict_give(const struct verdict *verdict, const struct study *study, struct span warnings,
                  enum verdict_form form, const char *path, struct error *error);

/* Whether an output's `path` is given, and means stdout. */
bool verdict_is_stdout(const char *path);
