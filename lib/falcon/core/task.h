/* A submitter's record of one task, from its source to its printed result. */
#pragma once

#include <sys/queue.h>

#include "falcon/proto/message.h"
#include "falcon/proto/placement.h"

/* What a task has written to stdout or stderr, and is not yet printed. The spools belong to whoever
 * made them, and task_destroy() leaves them alone. */
struct task_output {
    struct spool *ready;
    struct spool *open_line; /* with --line-buffer, what follows the last newline */
};

struct task_result {
    bool lost; /* with every executor that it ran on */
    enum message_cause cause;
    int exit;
    int signal;
    int64_t run_ns;
};

/* Where earlier attempts at a task have failed. */
struct task_failures {
    const struct executor_health *last_failure; /* where it last ran and failed, or NULL */
    int64_t last_failure_at;
    unsigned interruptions;

    const struct executor_health **unable; /* the executors that could not start it */
    size_t unable_count;
    unsigned
        unreachable; /* times since then that an executor could not call the submitter for it */

    /* The last attempt that could not start. */
    const char *node;
    int exit;
    struct buf diagnostic;
};

/* What every call touches comes first, to share few cache lines. */
struct task {
    uint64_t seq; /* from 1; also its serial on the wire */
    TAILQ_ENTRY(task) order_link;

    /* From its source. */
    struct buf argv;    /* words */
    int64_t timeout_ns; /* 0 for none */
    struct placement placement;
    struct buf required; /* words: tags */
    bool is_script;      /* argv is a shell, and its last word the script */
    bool is_function;    /* argv is a function's name, and then its argument */

    bool finished;
    unsigned attempts;
    unsigned losses;        /* of them, those whose executor was lost */
    unsigned node_failures; /* and those that failed through their node in another way */
    int64_t submitted_at;   /* if it is 0, set as the task first leaves */

    /* From its last attempt. */
    int64_t wait_ns;
    int64_t started_at; /* by the calendar */
    uint64_t output_bytes;
    struct task_result result;
    char *node;
    struct task_output outputs[2];
    const struct submitter_session *session; /* of the executor that runs it now */
    LIST_ENTRY(task) session_link;
    struct task_failures *failures; /* NULL until an attempt fails and another is to follow */

    /* From its source too. */
    struct buf env; /* words: changes to the job's environment */
    struct buf cwd; /* empty for the job's directory */
    struct buf tag;
    const char *guard; /* constant text that the shell runs before the script, or NULL */
};

struct task *task_create(uint64_t seq);
void task_destroy(struct task *task);

/* Makes them if there are none. */
struct task_failures *task_failures(struct task *task);
void task_forget_failures(struct task *task);

/* Makes the task run `script` in a shell. */
void task_set_script(struct task *task, struct span script);

/* Appends the words that run a task with a guard. Only its executor gets these. Everywhere else the
 * task is known by `argv`, so a stored command matches whichever guard it has now. */
void task_add_guard(const struct task *task, struct buf *words);

/* Makes the task a call of a function. The argument may hold any bytes. */
void task_set_function(struct task *task, struct span name, struct span argument);

/* The same, from NAME or NAME:ARGUMENT. */
void task_parse_function(struct task *task, struct span text);

struct span task_function_name(const struct task *task);
struct span task_function_argument(const struct task *task);

/* Roughly the memory that the task holds, output aside. */
size_t task_footprint(const struct task *task);

bool task_failed(const struct task *task);

/* For a task that was read from elsewhere: whether its command is one that can be written. */
bool task_is_well_formed(const struct task *task);

/* Appends the command as one would type it into a shell. */
void task_write_command(const struct task *task, struct buf *out);

/* The same without what keeps env(1) from misreading odd names. A job log may hold either. */
void task_write_unguarded(const struct task *task, struct buf *out);

/* Appends the start of the command, made safe for a line of a message. */
void task_show_command(const struct task *task, struct buf *out);
