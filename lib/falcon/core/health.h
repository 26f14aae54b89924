/* Decides whether an executor should get a task that it claims, from the outcomes of the job's
 * earlier tasks. It steers tasks away from faulty executors, and lets the retry of a failed task
 * wait briefly for another node.
 *
 * An executor is rested (a circuit breaker: it gets no tasks for a time that grows) if it cannot
 * start several tasks in a row, or fails more in a row than is probable at the other executors'
 * rate of failure. It is never rested if there is no other. If all others are busy with other jobs,
 * there is no rate to compare with, and the job waits for one of them. */
#pragma once

#include "base/idmap.h"
#include "falcon/core/membership.h"
#include "falcon/core/task.h"

/* The record of one executor, which lasts as long as the job. */
struct executor_health {
    char *node;
    struct buf provided;     /* words: its tags */
    struct amounts capacity; /* with the time that it had left at `met_at` */
    int64_t met_at;
    unsigned sessions;
    bool is_draining;
    bool was_lost;

    uint64_t started;
    uint64_t ran; /* attempts that it started, and that have ended */
    uint64_t failed;
    unsigned start_failure_streak;
    unsigned failure_streak;
    unsigned failed_tasks; /* the tasks whose first run failed here */
    bool lacks_program;    /* the reason why it could not start its last task */
    char *last_diagnostic;

    unsigned rests;
    int64_t rested_at;
    int64_t rested_until;
    bool is_reported;
    LIST_ENTRY(executor_health) link;
};

/* Start from {0}. */
struct health {
    bool is_private;          /* the job has one executor at a time */
    int64_t queue_timeout_ns; /* the job's --queue-timeout, or 0 */
    struct membership membership;
    struct idmap by_id;
    LIST_HEAD(executor_health_list, executor_health) executors;
    uint64_t started;
    uint64_t failed;
    int64_t next_warning; /* 0 unless a rested executor has yet to be reported */

    /* The first executor that was avoided while no other had started a task, and since when. */
    const struct executor_health *lone_suspect;
    int64_t lone_since;
    bool lone_is_reported;
};

void health_free(struct health *health);

/* Returns the record of the executor that has sent this HELLO, and makes one if it is new. */
struct executor_health *health_of(struct health *health, int64_t now, const struct message *hello);

static inline void health_note_start(struct health *health, struct executor_health *executor)
{
    health->started++;
    executor->started++;
}

/* These return whether the executor is rested from now on. */
bool health_note_end(struct health *health, struct executor_health *executor, int64_t now,
                     bool failed, bool is_retry);
bool health_note_start_failure(struct health *health, struct executor_health *executor, int64_t now,
                               bool lacks_program, struct span diagnostic);

/* What to do with a task that an executor has claimed. */
enum health_verdict {
    HEALTH_GRANT,
    HEALTH_PREFER_ANOTHER, /* refuse the claim, for a moment */
    HEALTH_AVOID,
    HEALTH_GIVE_UP, /* this executor could not start it, and there is no other to try */
};

enum health_verdict health_check_claim(struct health *health, int64_t now,
                                       const struct task_record *task,
                                       const struct executor_health *executor);

/* Returns a warning about a rested executor, once it is clear that the tasks are not at fault, or
 * NULL if there is none. The caller frees the text. */
char *health_take_warning(struct health *health, int64_t now);
