/* A submitter's answers to what executors say about tasks. It grants or refuses each claim, takes
 * in output and results, and fences a call that may be lost before it is sent again. */
#pragma once

#include "falcon/core/for_each.h"
#include "falcon/core/submitter_sessions.h"

/* What a CLAIM says. */
struct grants_claim {
    uint64_t serial;
    uint64_t digest;
};

struct submitter_session {
    struct session session;
    struct executor_health *executor;
    uint64_t generation;
    struct connection *liveness;             /* only shows when the executor ends; may be NULL */
    LIST_HEAD(task_list, task_record) tasks; /* newest first */
    size_t slots;
    struct context_cache contexts;
    bool owes_blocks;  /* some of its tasks may lack a part of their stdin */
    bool is_finishing; /* it has yet to say that its workers have exited */
    struct buf claims; /* the `struct grants_claim`s that wait for the limit, oldest first */
    struct task_class *reserved; /* what the executor reserves room for, or NULL */
    uint64_t reserved_serial;    /* by which it knows that */

    uint64_t unanswered_stamp; /* of a PING whose PONG is put off, or 0 */
    int64_t heard_at;
    unsigned silent_polls;
    int64_t lost_at; /* when it counts as lost, once its connection has closed; or NEVER */
    char *reason;

    struct call_batch_key key; /* it also holds the session's id */
    uint64_t first_batch;      /* of the consecutive batches that came through the switch */
    uint64_t last_batch;
    uint32_t fenced;
    LIST_ENTRY(submitter_session) link;
};

#define FOR_EACH_SESSION(name) FOR_EACH (LIST, name, &sessions->all, link)

/* Puts a function's call into its task's packet, unless the call must be claimed. */
submitter_sender grants_seal_call;

/* These take a message about tasks, and a batch of results that came through the switch. */
void grants_receive(struct submitter_sessions *sessions, struct submitter_session *session,
                    const struct message *message);
void grants_receive_batch(const struct submitter_sessions *sessions,
                          const struct wire_packet *packet);

/* Answers the claims that have waited for fewer tasks to run. */
void grants_answer_waiting(struct submitter_sessions *sessions);

/* Returns the cpus of the task that the first of those claims is for, or 0. */
size_t grants_cpus_claimed(const struct submitter_sessions *sessions);

/* These forget what an executor reserves for, and tell those whose room is no longer needed. */
void grants_end_reservation(const struct submitter_sessions *sessions,
                            struct submitter_session *session);
void grants_revoke_reservations(struct submitter_sessions *sessions);

/* Takes back a session's tasks. They count as lost for `reason`, or with NULL as never started. */
void grants_revoke(const struct submitter_sessions *sessions, struct submitter_session *session,
                   const char *reason);

/* Tells the executor which batches have arrived. It then sends the earlier ones that it has. */
void grants_send_receipt(struct submitter_session *session);

/* Starts a fence if one is needed, and ends those that every executor has answered. Returns whether
 * there may be tasks to send again. */
bool grants_advance_fences(struct submitter_sessions *sessions);
