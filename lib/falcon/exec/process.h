/* The processes of a task. */
#pragma once

#include "falcon/exec/watchdog.h"
#include "falcon/proto/message.h"

struct process;

/* Call once, before the loop is made. Prepares this program to hold `descriptors` open, and notes
 * what of its own state the tasks must not inherit. */
bool process_prepare(size_t descriptors, struct error *error);

struct process_plan {
    const struct message *job;
    const struct message *grant;
    struct buf environment; /* words; the process takes it over */
    int outputs[2];
    struct watchdog_slot *slot;
};

/* Starts the command of the grant, which the environment's PATH finds. Its stdin is /dev/null. A
 * program that cannot be run shows only in process_finish(). */
struct process *process_start(const struct process_plan *plan, struct error *error);

/* Readable once the process has exited. */
int process_fd(const struct process *process);

/* Asks the kernel, which may know before process_fd() is readable. */
bool process_has_exited(const struct process *process);

/* Signals the whole tree, as falcon/exec/tree.h has it. */
void process_signal(struct process *process, int signal_number);

/* Whether anything is left of the tree of a process that has exited. */
bool process_tree_lives(struct process *process);

/* Frees a process that has exited, and fills in the cause, exit and signal of `result`. With
 * CAUSE_NOT_STARTED, `error` says why. */
void process_finish(struct process *process, struct message *result, struct error *error);
