/* Prints how a detached job stands, for --status and --list. */
#pragma once

#include "falcon/submit/detached/job_status.h"
#include "io/text_table.h"

#define STATUS_LIST_LAYOUT "rlrrrrll"

void status_print(const struct stored_job *job, const struct job_status *status, bool as_json);

/* Adds the job's row to the table of --list. */
void status_add_row(struct text_table *table, const struct stored_job *job,
                    const struct job_status *status);

/* Prints a line for each task. It parses the job's own command line, which replaces the settings.
 */
bool status_print_tasks(const struct stored_job *job, const struct job_status *status, bool as_json,
                        struct error *error);
