/* A submitter's flow control: how many tasks it takes from its input, and how many of them it keeps
 * in the switch. */
#pragma once

#include "falcon/core/task_class.h"

struct submitter;

/* Returns how many tasks to add now. Few wait at a time, which lets a small job pass a huge one. */
size_t submitter_room(const struct submitter *submitter);
/* Does the same for a shared switch. No more tasks wait than have started in the last moments (the
 * job's pace), so another job waits only briefly behind them, however long they run. A job that
 * finds the queue standing still has no pace yet, and fills its window for the executors to
 * come. */
size_t submitter_fair_room(struct submitter *submitter, int64_t now);

/* Makes the job read far ahead, so that tasks of all sizes wait, and each executor finds one that
 * fits. The switch still has only a few of each class, and no more than could start within
 * `running_max`, unless that is 0. Together they may exceed it, so each must then be claimed. */
void submitter_read_ahead(struct submitter *submitter, size_t running_max);

/* These return whether there is such a limit, and whether it bars a waiting task now. */
bool submitter_has_limit(const struct submitter *submitter);
bool submitter_is_at_limit(const struct submitter *submitter, uint64_t serial);

/* Keeps one place within the limit for a waiting sized task, unless one is kept already. Without
 * it, narrow tasks could fill the limit whenever an executor has collected room for this one. */
void submitter_keep_place(struct submitter *submitter, uint64_t serial);

/* Returns whether a task may start, or may have started, without a claim. */
bool submitter_has_calls_out(const struct submitter *submitter);

/* The functions below are for submitter.c. */

/* Returns how many of a class's tasks should be in the switch. */
size_t window_of_class(const struct submitter *submitter, const struct task_class *cls);

/* Returns how many of them may be sent now. */
size_t window_sendable(const struct submitter *submitter, const struct task_class *cls);
