/* The files through which a detached job's runner tells other processes, on any host, what its
 * unfinished tasks are doing. falcon-state(5) gives the formats.
 *
 * They are replaced atomically and never synced. A job does not depend on them, so one that cannot
 * be written is left as it was, and one that cannot be read counts as absent. */
#pragma once

#include "base/buf.h"
#include "base/clock.h"

#define STATUS_FILE_NO_TOTAL UINT64_MAX

/* How often a runner that dispatches tasks renews the file, to show that it is awake. */
#define STATUS_FILE_RENEWAL SECOND

/* The bytes of the job's lock file. A runner locks the second once the status file is its own. */
enum { STATUS_FILE_FOLLOWER_BYTE = 1, STATUS_FILE_OWNER_BYTE = 2 };

struct status_file_run {
    uint64_t seq;
    unsigned attempt;
    int64_t started_at; /* by the wall clock */
    char *node;
    uint64_t tag_size;        /* see live_output.h */
    uint64_t output_sizes[2]; /* of the copies of its stdout and stderr */
};

/* Consecutive tasks. */
struct status_file_range {
    uint64_t first;
    uint64_t last;
    char *reason; /* NULL for tasks that were skipped */
};

struct status_file_ranges {
    struct status_file_range *items;
    size_t count;
};

/* Start from {0}. It owns all that it points to. */
struct status_file {
    uint64_t total;   /* without the skipped tasks */
    uint64_t skipped; /* because the job log lists them */
    uint64_t finished;
    uint64_t blocked; /* by their predecessors */
    char *reason;     /* why tasks wait, unless `waits` has another for them */
    bool is_renewed;

    /* From the tasks that this runner has finished, or 0: their mean run time, and the mean time
     * from one's end to the next one's. */
    int64_t mean_run_ns;
    int64_t mean_gap_ns;

    struct status_file_run *runs;
    size_t run_count;
    struct status_file_ranges waits;
};

void status_file_free(struct status_file *status);
void status_file_free_ranges(struct status_file_ranges *ranges);

/* Adds a task, which extends the last range if it can. `reason` is copied. */
void status_file_add_to_ranges(struct status_file_ranges *ranges, uint64_t seq, const char *reason);

/* Returns the range that has `seq`, or NULL. The ranges must have been read from a file. */
const struct status_file_range *status_file_find_range(const struct status_file_ranges *ranges,
                                                       uint64_t seq);

/* These take the job's directory. The first returns false if it fails. */
bool status_file_write(const char *directory, const struct status_file *status);
void status_file_renew(const char *directory);

/* Without a file, `status` has no total, no tasks and an empty reason. Tasks are in order of seq.
 */
void status_file_read(const char *directory, struct status_file *status);

/* Returns whether a file that should be renewed has missed several renewals. */
bool status_file_is_stale(const char *directory);

/* The tasks that were skipped can be many and seldom change, so they have a file of their own. */
bool status_file_write_skipped(const char *directory, const struct status_file_ranges *skipped);
void status_file_read_skipped(const char *directory, struct status_file_ranges *skipped);
