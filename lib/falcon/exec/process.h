/* The processes of a task. */
#pragma once

#include "falcon/proto/message.h"

/* As a shell reports them. */
enum { PROCESS_CANNOT_RUN = 126, PROCESS_NOT_FOUND = 127, PROCESS_SIGNALED = 128 };

struct process;

/* Call once. Prepares this program to hold `descriptors` open, and notes what of its own state the
 * tasks must not inherit. */
bool process_prepare(size_t descriptors, struct error *error);

/* The cores that this program may use. */
uint16_t process_cores(void);

/* Starts the command of `grant`, within `job`, whose PATH finds it. Its stdin is /dev/null. A
 * program that cannot be run shows only in process_finish(). */
struct process *process_start(const struct message *job, const struct message *grant, int out_fd,
                              int err_fd, struct error *error);

/* Readable once the process has exited. */
int process_fd(const struct process *process);

/* Signals the whole tree, as falcon/exec/tree.h has it. */
void process_signal(struct process *process, int signal_number);

/* Whether anything is left of the tree of a process that has exited. */
bool process_tree_lives(struct process *process);

/* Frees a process that has exited, and fills in the cause, exit and signal of `result`. With
 * CAUSE_NOT_STARTED, `error` says why. */
void process_finish(struct process *process, struct message *result, struct error *error);
