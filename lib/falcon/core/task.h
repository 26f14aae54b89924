/* A submitter's record of one task: its command, its attempts, and its result. */
#pragma once

#include <sys/queue.h>

#include "falcon/core/context.h"
#include "falcon/core/task_stdin.h"
#include "falcon/proto/amounts.h"
#include "falcon/proto/message.h"
#include "falcon/proto/placement.h"

/* What a task has written to stdout or stderr, and is not yet printed. The spools belong to whoever
 * made them, and task_destroy() leaves them alone. */
struct task_output {
    struct spool *ready;
    struct spool *open_line; /* with --line-buffer, what follows the last newline */
};

struct task_result {
    bool lost; /* it was lost with every executor that ran it */
    enum message_cause cause;
    int exit;
    int signal;
    int64_t run_ns;
    int64_t cpu_ns;         /* of a command and the processes that it has waited for */
    uint64_t max_rss_bytes; /* 0 unless it is a command that has run */
};

/* Where earlier attempts at a task have failed, so that the next can avoid those executors. */
struct task_failures {
    const struct executor_health *last_failure; /* where it last ran and failed, or NULL */
    int64_t last_failure_at;
    bool is_last_retry;
    unsigned interruptions;

    const struct executor_health **unable; /* the executors that could not start it */
    size_t unable_count;
    unsigned unreachable; /* how often, since the last, an executor could not connect */

    /* The last attempt that could not start. */
    const char *node;
    int exit;
    struct buf diagnostic;
};

/* An id is a word whose first byte tells how the task file wrote it. task_id_text() is the rest. */
enum { TASK_ID_STRING = 's', TASK_ID_NUMBER = 'n' };

/* A task's place in the dependency graph of its task file. */
struct task_links {
    struct buf id;          /* words: one id, or none */
    struct buf after;       /* words: the ids of its predecessors */
    struct buf skip_reason; /* text; empty unless a predecessor has kept it from running */
};

/* The members that every function call uses come first, so that they share few cache lines. */
struct task_record {
    uint64_t seq; /* from 1; also its serial on the wire */
    TAILQ_ENTRY(task_record) order_link;

    /* From its source. */
    struct buf argv;    /* words */
    int64_t timeout_ns; /* 0 for none */
    struct placement placement;
    struct buf required;     /* words: tags */
    struct amounts *needs;   /* its own copy; NULL if it asks for nothing */
    bool is_script;          /* argv is a shell, and its last word the script */
    bool is_function;        /* argv is a function's name, and then its argument */
    bool is_for_worker;      /* it is a function without a name, which the job's worker runs */
    struct context *context; /* of a worker's task, which holds a reference; or NULL */

    bool finished;
    unsigned attempts;
    unsigned losses;         /* the attempts whose executor was lost */
    unsigned excused_losses; /* those of them in which it still waited for a slot */
    unsigned node_failures;  /* the attempts that failed through their node in another way */
    int64_t submitted_at;    /* if it is 0, it is set when the task is first sent */

    /* From its last attempt. */
    int64_t wait_ns;
    int64_t started_at; /* by the wall clock */
    uint64_t output_bytes;
    struct task_result result;
    char *node;
    bool borrows_node; /* so task_destroy() does not free it */
    struct task_output outputs[2];
    const struct submitter_session *session; /* of the executor that runs it now */
    LIST_ENTRY(task_record) session_link;
    struct task_failures *failures; /* NULL until an attempt fails and another is to follow */

    /* From its source too. */
    struct buf env; /* words: changes to the job's environment */
    struct buf cwd; /* empty for the job's directory */
    struct buf tag;
    struct buf named_values;  /* words: each column's name, and then its value */
    struct buf slot_marks;    /* where `argv` stands for the slot, as in a GRANT */
    const char *guard;        /* constant text that the shell runs before the script, or NULL */
    const char *shell_guard;  /* likewise, and before that */
    struct task_links *links; /* NULL if it has neither an id nor predecessors */
    struct task_stdin *input; /* NULL for /dev/null */

    /* For logs and messages: the words of its worker's command, which are borrowed. */
    struct span worker;
    bool is_framed;

    uint32_t cwd_prefix; /* the bytes of the job's directory that precede a relative `cwd` */
};

struct task_record *task_create(uint64_t seq);
void task_destroy(struct task_record *task);

/* Finished tasks that are kept to be used again, which saves allocations. Start from {0}. */
struct task_spares {
    struct task_record *first;
    size_t count;
};

/* These work like task_create() and task_destroy(). */
struct task_record *task_spares_take(struct task_spares *spares, uint64_t seq);
void task_spares_put(struct task_spares *spares, struct task_record *task);
void task_spares_free(struct task_spares *spares);

/* Starts to load a task into the processor's cache. */
static inline void task_load_into_cache(const struct task_record *task)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < sizeof *task; offset += CACHE_LINE)
        __builtin_prefetch((const char *)task + offset, 1);
}

/* Returns the task's record of failures, which is made on first use. */
struct task_failures *task_failures(struct task_record *task);
void task_forget_failures(struct task_record *task);

/* Returns the task's links, which are made on first use. */
struct task_links *task_links(struct task_record *task);

/* Returns an id without its first byte. Two ids with the same text are the same. */
static inline struct span task_id_text(struct span id)
{
    return span_skip(id, 1);
}

/* Returns the text of the task's own id, which is empty if it has none. */
struct span task_id(const struct task_record *task);

/* Gives the task a copy of `needs`, or none if they are empty. */
void task_set_needs(struct task_record *task, const struct amounts *needs);

#define TASK_SH "/bin/sh"
#define TASK_BASH "bash"

/* Makes the tag from the named values, as NAME=VALUE with spaces between them. */
void task_tag_with_names(struct task_record *task);

/* Makes the task run `script` in TASK_SH. */
void task_set_script(struct task_record *task, struct span script);

/* These are for a task that has a script. */
struct span task_script(const struct task_record *task);
void task_use_bash(struct task_record *task);

/* Appends what the shell runs before the script, which may be nothing. */
void task_write_guards(const struct task_record *task, struct buf *out);

/* Appends the task's arguments with its guards before the script. Only the executor gets these.
 * Logs use `argv`, so that a stored command still matches if the guard changes. */
void task_add_guard(const struct task_record *task, struct buf *words);

/* Makes the task a call of a function. The argument may hold any bytes. */
void task_set_function(struct task_record *task, struct span name, struct span argument);

/* Makes it a task of the job's worker. `context` may be NULL. */
void task_set_worker_input(struct task_record *task, struct span input, struct context *context);

/* Makes the task a call from NAME or NAME:ARGUMENT. */
void task_parse_function(struct task_record *task, struct span text);

struct span task_function_name(const struct task_record *task);
struct span task_function_argument(const struct task_record *task);

/* Returns the features that a switch must have for the task; see falcon/proto/features.h. */
unsigned task_demands(const struct task_record *task);

/* Returns roughly the bytes of memory that the task holds, without its output. */
size_t task_footprint(const struct task_record *task);

/* A task that was skipped because of a predecessor has failed too. */
bool task_failed(const struct task_record *task);
bool task_was_skipped(const struct task_record *task);

/* Returns whether a task that was read from a file is valid input for the functions below. */
bool task_is_well_formed(const struct task_record *task);

/* Appends the command as one would type it into a shell. An argument for a function or a worker
 * that is too long for a command line is given by its size and a hash. */
void task_write_command(const struct task_record *task, struct buf *out);

/* Does the same with every argument in full, and without the protection against names that env(1)
 * misreads. A log may hold either. */
void task_write_unguarded(const struct task_record *task, struct buf *out);

/* Appends the start of the command, made safe for a line of a message. */
void task_show_command(const struct task_record *task, struct buf *out);
