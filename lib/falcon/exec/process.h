/* Starts, signals and reaps the process that runs a command. */
#pragma once

#include "falcon/exec/allotment.h"
#include "falcon/exec/watchdog.h"
#include "falcon/proto/message.h"

struct process;

/* Call once, before the loop is made. Raises the limit on open files to allow `descriptors`, and
 * sets `*spare` to how many more it allows. Notes the settings that tasks must not inherit. */
bool process_prepare(size_t descriptors, size_t *spare, struct error *error);

/* Runs this program again, with the settings that it started with. Returns only on failure. */
void process_restart(char *const *argv);

struct process_plan {
    const struct message *job;
    const struct message *grant;
    struct buf environment; /* words; the process takes it over */
    int input;              /* or -1 for /dev/null */
    int outputs[2];
    struct watchdog_slot *slot;
    uint16_t slot_number;              /* as in FALCON_SLOT */
    const struct allotment *allotment; /* or NULL; it must last until process_finish() */
};

/* Starts the grant's command, which the environment's PATH finds. Returns NULL if no process can be
 * made. A program that cannot be run shows only in process_finish(). */
struct process *process_start(const struct process_plan *plan, struct error *error);

/* Returns a descriptor that is readable once the process has exited. */
int process_fd(const struct process *process);

/* Asks the kernel, which may know before process_fd() is readable. */
bool process_has_exited(const struct process *process);

/* Signals the process and its tree; see process_tree.h. */
void process_signal(struct process *process, int signal_number);

/* Reaps a process that has exited, and returns whether anything is left of its tree. */
bool process_has_survivors(struct process *process);

/* Frees a process that has exited, and fills in the cause, exit, signal and usage of `result`.
 * With CAUSE_NOT_STARTED, `error` says why. */
void process_finish(struct process *process, struct message *result, struct error *error);
