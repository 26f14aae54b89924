/* What the files behind falcon/core/submitter_sessions.h share. */
#pragma once

#include "falcon/core/submitter_sessions.h"

struct submitter_session {
    struct session session;
    struct executor_health *executor;
    uint64_t generation;
    struct connection *liveness; /* which only tells of the executor's end; may be NULL */
    LIST_HEAD(task_list, task) tasks;
    struct buf claims; /* the serials of those that wait for the limit, oldest first */

    int64_t heard_at;
    unsigned silent_looks;
    int64_t lost_at; /* after its connection was closed, and otherwise NEVER */
    char *reason;

    struct call_batch_key key; /* and the session's id */
    uint64_t first_batch;      /* of the unbroken run that has come through the switch */
    uint64_t last_batch;
    uint32_t fenced;
    LIST_ENTRY(submitter_session) link;
};

struct submitter_sessions {
    struct submitter_sessions_setup setup;
    struct attempts *attempts;
    struct submitter *submitter;
    struct idmap by_id;
    LIST_HEAD(session_list, submitter_session) all;
    bool have_existed;
    bool paused;
    bool has_limit;
    bool is_below_slots;
    size_t limit;
    submitter_sessions_gate *gate; /* may be NULL */
    int64_t next_beat;
    int64_t next_loss;
    int64_t last_loss;

    uint32_t fence; /* the last that was started */
    bool fence_has_news;

    char last_name[FALCON_NAME_MAX + 1]; /* the function that was last called, and its id */
    uint64_t last_function;
    struct call_keystream keystream;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_SESSION(name)                                                                     \
    for (struct submitter_session *name = LIST_FIRST(&sessions->all), *following = NULL;           \
         (name) && (following = LIST_NEXT(name, link), true); (name) = following)
// NOLINTEND(bugprone-macro-parentheses)

/* These are in submitter_grants.c. */

submitter_sender grants_seal_call;

/* Takes a message about tasks. */
void grants_receive(struct submitter_sessions *sessions, struct submitter_session *session,
                    const struct message *message);

/* Answers the claims that have waited for the limit. */
void grants_answer_waiting(struct submitter_sessions *sessions);

/* Takes back a session's tasks: as lost for `reason`, or with NULL as never started. */
void grants_revoke(const struct submitter_sessions *sessions, struct submitter_session *session,
                   const char *reason);

void grants_send_receipt(struct submitter_session *session);

/* Starts a fence if one is needed, and ends those that are answered. Returns whether there may be
 * tasks to send again. */
bool grants_advance_fences(struct submitter_sessions *sessions);
