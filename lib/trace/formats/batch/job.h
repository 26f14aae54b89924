/* What the readers of batch systems' logs share: when a job arrives, and what it holds. */
#pragma once

#include "trace/formats/reader.h"

#define JOB_NEVER_STARTED "the job never started"

/* The rules of a log whose jobs have ids, by which a job that is listed twice is known. */
#define JOB_LOG_RULES                                                                              \
    {                                                                                              \
        .starts_at_zero = true, .is_batch_log = true, .drops_repeats = true                        \
    }

/* What the log does not say is JOB_NO_TIME. */
struct job_times {
    int64_t submit;
    int64_t eligible;
    int64_t start;
};

#define JOB_NO_TIME INT64_MIN

/* Sets the row's `submit` to when the job became eligible, and its recorded wait from there.
 * `times.submit` must be known. */
void job_set_times(struct reader *reader, struct row *row, struct job_times times);

/* Sets the row's GPUs and nodes. Counts it as left out, and returns false, if they are too many. */
bool job_set_counts(struct reader *reader, struct row *row, double gpus, double nodes);

/* For a log of events. Fails if none of them, not even a damaged one, was the end of a job. */
void job_check_any_ended(struct reader *reader, const char *record);
