/* Works out how a detached job stands, from its journal, its status file and its locks. */
#pragma once

#include "falcon/submit/detached/store_files.h"
#include "falcon/submit/status_file.h"

struct job_status {
    struct store_report report;
    struct status_file file; /* only its totals, unless the runner is there and awake */
    bool is_suspended;

    /* With the report's `finished`, the second and third add up to the first. Without a total, the
     * number that wait is unknown too. */
    uint64_t total; /* or STATUS_FILE_NO_TOTAL */
    uint64_t running;
    uint64_t waiting;
    uint64_t blocked; /* those of them that wait for a predecessor */

    char *reason;  /* empty if no task waits */
    double left_s; /* 0 if unknown */
};

/* Call job_status_free() even if this fails. */
bool job_status_read(const struct stored_job *job, struct job_status *status, struct error *error);
void job_status_free(struct job_status *status);

/* Returns whether the job's runner is there and awake. */
bool job_status_is_live(const struct job_status *status);
