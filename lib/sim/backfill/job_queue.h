/* The jobs that wait, in order of priority and then of arrival. It finds the first job that can
 * start without trying each one, so that a long queue costs little more than a short one. */
#pragma once

#include "sim/cluster/needs.h"

struct job_queue_request {
    struct needs needs;
    int64_t estimate; /* how long it is expected to hold its nodes; at least 1 */
};

struct job_queue_rank {
    int64_t priority;
    uint64_t arrival; /* a number that no other entry has */
};

/* The caller fills in the first two members. */
struct job_queue_entry {
    struct job_queue_request request;
    struct job_queue_rank rank;

    uint64_t key;
    struct job_queue_entry *children[2];
    struct job_queue_entry *first;    /* of this entry and those below it */
    struct job_queue_rank first_rank; /* copied, to spare a search the cache miss */
    struct job_queue_request least;   /* of the same, in each respect */
};

/* Start from {0}. */
struct job_queue {
    struct job_queue_entry *root;
};

void job_queue_add(struct job_queue *queue, struct job_queue_entry *entry);
void job_queue_remove(struct job_queue *queue, const struct job_queue_entry *entry);

/* Returns NULL if the queue is empty. */
static inline struct job_queue_entry *job_queue_head(const struct job_queue *queue)
{
    return queue->root ? queue->root->first : NULL;
}

/* Returns whether a request can start. With `is_bound`, the request is a lower bound on those of
 * several jobs, and the answer must be true if any of them can. */
typedef bool job_queue_test(void *context, const struct job_queue_request *request, bool is_bound);

/* Returns the first entry that passes the test, or NULL. */
struct job_queue_entry *job_queue_find(const struct job_queue *queue, job_queue_test *test,
                                       void *context);
