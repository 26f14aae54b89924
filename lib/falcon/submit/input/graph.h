/* The dependency graph of a task file. It decides which tasks may run and which are skipped, in
 * time that is linear in its edges, apart from a heap of the ready tasks. It does no I/O, and knows
 * a task only by its seq and its ids.
 *
 * A task is added, admitted, taken and finished, in that order. It may name predecessors that are
 * added later. */
#pragma once

#include "falcon/core/task.h"

/* What an earlier run of the job has recorded of a task. Start from {0} for nothing. */
struct graph_record {
    enum graph_outcome { GRAPH_UNKNOWN, GRAPH_SUCCEEDED, GRAPH_FAILED, GRAPH_SKIPPED } outcome;
    bool is_final;     /* it stands whatever becomes of the task's predecessors */
    uint64_t position; /* of its line in the log */
    int64_t started_ms;
};

struct graph_counts {
    uint64_t added;
    uint64_t dependent; /* those of them that have a predecessor */
    uint64_t admitted;
    uint64_t blocked; /* tasks that wait for a predecessor */
    uint64_t ready;   /* tasks that may be taken to run */
    uint64_t doomed;  /* tasks that may be taken to be skipped */
    uint64_t kept;    /* tasks whose record stands, though it is not final */
    uint64_t kept_failures;
};

struct graph;

/* `name` is the file's, for messages, and is borrowed. Tasks are numbered from `first_seq`. */
struct graph *graph_create(const char *name, uint64_t first_seq);
void graph_destroy(struct graph *graph);

uint64_t graph_first_seq(const struct graph *graph);
struct graph_counts graph_count(const struct graph *graph);

/* Has `listener`, unless it is NULL, told of each task that comes to count as `kept`. */
typedef void graph_listener(void *context, uint64_t seq);
void graph_report_kept(struct graph *graph, graph_listener *listener, void *context);

/* Adds the next task. `links` may be NULL. It fails for a repeated id, and for a cycle if that is
 * cheap to find. Nothing may be added after that, but the other tasks can still be run. */
bool graph_add(struct graph *graph, const struct task_links *links, uint64_t line,
               struct error *error);

/* Says that no more tasks will be added. Fails for an unknown id or a cycle. */
bool graph_close(struct graph *graph, struct error *error);

/* Admits the first task that has not been admitted. Once its predecessors allow, it either keeps
 * its record, or can be taken. A record is outdated if a predecessor has run since. */
void graph_admit(struct graph *graph, struct graph_record record);

/* Takes the first doomed task, or else the first ready one, and returns its seq. There must be one.
 * For a doomed task it appends a clause that names the predecessor to `skip_reason`. */
uint64_t graph_take(struct graph *graph, struct buf *skip_reason);

/* Reports the end of a task that was taken. One that was doomed has not succeeded. */
void graph_finish(struct graph *graph, uint64_t seq, bool succeeded);

/* A task that has yet to be taken. The texts are valid until the next task is added. */
struct graph_waiter {
    uint64_t seq;
    struct span id;          /* empty if it has none */
    struct span predecessor; /* the id of one that it waits for; empty unless it is blocked */
};

/* Finds the first such task whose seq is above `waiter->seq`. Start from {0}. */
bool graph_next_waiter(const struct graph *graph, struct graph_waiter *waiter);

/* Returns the seq of the very first in constant time, or 0 if there is none. */
uint64_t graph_first_waiter(const struct graph *graph, bool *is_blocked);
