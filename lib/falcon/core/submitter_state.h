/* The private state that submitter_sessions.c and submitter_grants.c share. */
#pragma once

#include "falcon/core/for_each.h"
#include "falcon/core/submitter_sessions.h"

struct submitter_session {
    struct session session;
    struct executor_health *executor;
    uint64_t generation;
    struct connection *liveness; /* only shows when the executor ends; may be NULL */
    LIST_HEAD(task_list, task_record) tasks;
    struct buf claims; /* the serials of the claims that wait for the limit, oldest first */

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
    int64_t next_heartbeat;
    int64_t next_loss;
    int64_t last_loss;

    uint32_t fence; /* the last that was started */
    bool fences_changed;

    char last_name[FALCON_NAME_MAX + 1]; /* the function that was last called, and its id */
    uint64_t last_function;
    struct call_keystream keystream;
};

#define FOR_EACH_SESSION(name) FOR_EACH (LIST, name, &sessions->all, link)
