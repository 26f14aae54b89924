/* The top of the submitter's protocol. It keeps a session with each executor, answers heartbeats,
 * and declares an executor lost when its lease runs out. It passes claims to submitter_grants.h and
 * datagrams to submitter.h. It does no I/O: the caller supplies the events and the time. */
#pragma once

#include "falcon/core/attempts.h"
#include "falcon/core/session.h"
#include "falcon/proto/call.h"

/* Set the first group of members, and start the rest from {0}. */
struct submitter_sessions {
    const struct transport *transport;
    struct attempts *attempts;
    uint64_t job_id;
    struct message job; /* the data that it points to must outlive the sessions */
    struct call_keys keys;
    int64_t lease_ns;  /* 0 for none */
    bool claims_calls; /* no call is to start unclaimed */

    /* The caller may change these at any time. */
    bool paused; /* it is not reading the connections, so no executor is lost for its silence */
    /* With `has_limit`, a claim waits until its cpus and those of the running tasks are within
     * `limit`, and a poll answers it.
     * Only a private executor waits that long for an answer. */
    bool has_limit;
    size_t limit;
    bool has_needs;      /* some task of the job asks for resources */
    int64_t ends_at;     /* when the allocation of a private executor does, or 0 */
    bool is_below_slots; /* the executor has more slots than that, so no call starts unclaimed */

    struct submitter *submitter;
    struct idmap by_id;
    LIST_HEAD(session_list, submitter_session) all;
    int64_t next_heartbeat;
    int64_t next_loss;
    int64_t last_loss;

    uint32_t fence; /* the last that was started */
    bool fences_changed;
    bool owes_pongs;

    char last_name[FALCON_NAME_MAX + 1]; /* the function that was last called, and its id */
    uint64_t last_function;
    struct call_keystream keystream;
    uint64_t newest_sealed; /* the highest serial that was sent with its call */
};

void submitter_sessions_start(struct submitter_sessions *sessions);

/* Lets the job's workers exit, once every task has its result. They may yet print something. */
void submitter_sessions_finish(struct submitter_sessions *sessions);
bool submitter_sessions_are_finished(const struct submitter_sessions *sessions);

/* Closes the connections, which makes each executor end this job's tasks. */
void submitter_sessions_free(struct submitter_sessions *sessions);

/* Takes a message from a connection whose peer has proved that it holds the key. */
void submitter_sessions_receive(struct submitter_sessions *sessions, int64_t now,
                                struct connection *connection, struct span bytes);

/* Reports that a connection has ended. The caller frees it. */
void submitter_sessions_disconnect(struct submitter_sessions *sessions, int64_t now,
                                   struct connection *connection, enum connection_end end,
                                   const char *reason);

void submitter_sessions_receive_packet(struct submitter_sessions *sessions, int64_t now,
                                       const struct wire_packet *packet);

/* Does what is due, and gives the next packet for the switch. After any event, call it until it
 * returns false, and then again at submitter_sessions_deadline(). */
bool submitter_sessions_poll(struct submitter_sessions *sessions, int64_t now,
                             struct wire_packet *packet);
int64_t submitter_sessions_deadline(const struct submitter_sessions *sessions);
