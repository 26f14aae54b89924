/* How each executor has done with a job's tasks, and so where a task should not run next.
 *
 * An executor is rested, for longer each time, if it cannot start several tasks in a row, or fails
 * a run of them that the others' record makes improbable. It is never rested when there is no
 * other. If the others are all busy with other jobs, there is no record to go by, and the job waits
 * for one of them. */
#pragma once

#include "base/idmap.h"
#include "falcon/core/membership.h"
#include "falcon/core/task.h"

/* Lasts as long as the job. */
struct executor_health {
    char *node;
    struct buf provided; /* words: its tags */
    unsigned sessions;
    bool is_draining;
    bool was_lost;

    uint64_t started;
    uint64_t ran; /* attempts that it started, and that have ended */
    uint64_t failed;
    unsigned start_failure_streak;
    unsigned failure_streak;
    unsigned failed_tasks; /* at their first run */
    int last_exit;         /* of a task that it could not start, and why */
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
    int64_t queue_timeout_ns; /* after which the job would give up waiting, or 0 */
    struct membership membership;
    struct idmap by_id;
    LIST_HEAD(executor_health_list, executor_health) executors;
    uint64_t started;
    uint64_t ran;
    uint64_t failed;
    int64_t next_warning; /* 0 unless an executor has been rested and not named */

    /* The first executor that was avoided while no other had started a task, and since when. */
    const struct executor_health *lone_suspect;
    int64_t lone_since;
    bool lone_is_reported;
};

void health_free(struct health *health);

/* The record of the executor that has sent this HELLO. */
struct executor_health *health_of(struct health *health, const struct message *hello);

static inline void health_note_start(struct health *health, struct executor_health *executor)
{
    health->started++;
    executor->started++;
}

/* These return whether the executor is rested from now on. */
bool health_note_end(struct health *health, struct executor_health *executor, int64_t now,
                     bool failed, bool is_retry);
bool health_note_start_failure(struct health *health, struct executor_health *executor, int64_t now,
                               int exit, struct span diagnostic);

/* What to do with a task that an executor has claimed. */
enum health_verdict {
    HEALTH_GRANT,
    HEALTH_PREFER_ANOTHER, /* for now */
    HEALTH_AVOID,
    HEALTH_GIVE_UP, /* this executor could not start it, and there is no other to try */
};

enum health_verdict health_check_claim(struct health *health, int64_t now, const struct task *task,
                                       const struct executor_health *executor);

/* Says of a rested executor that it is, once it is clear that the tasks are not to blame. Returns
 * NULL if there is nothing to say. The caller frees the text. */
char *health_take_warning(struct health *health, int64_t now);
