/* The top of the submitter's protocol. It keeps a session with each executor, answers heartbeats,
 * and declares an executor lost when its lease runs out. It passes claims to submitter_grants.h and
 * datagrams to submitter.h. It does no I/O: the caller supplies the events and the time. */
#pragma once

#include "falcon/core/attempts.h"
#include "falcon/core/session.h"
#include "falcon/proto/call.h"

struct submitter_sessions_setup {
    const struct transport *transport;
    struct attempts *attempts;
    uint64_t job_id;
    struct message job; /* the data that it points to must outlive the sessions */
    struct call_keys keys;
    int64_t lease_ns;  /* 0 for none */
    bool claims_calls; /* no call is to start unclaimed */
};

struct submitter_sessions;

struct submitter_sessions *submitter_sessions_create(const struct submitter_sessions_setup *setup);

/* Closes the connections, which makes each executor end this job's tasks. */
void submitter_sessions_destroy(struct submitter_sessions *sessions);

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

/* Reports that the caller has stopped or resumed reading from the connections. While it is paused,
 * no executor is declared lost for its silence. */
void submitter_sessions_pause(struct submitter_sessions *sessions, bool paused);

/* Makes claims wait until fewer than `limit` tasks run; submitter_sessions_poll() answers them.
 * Only a private executor waits that long for an answer. While `is_below_slots` says that the
 * executor has more slots than the limit, no call is sent to start unclaimed. */
void submitter_sessions_limit(struct submitter_sessions *sessions, size_t limit,
                              bool is_below_slots);

/* These return whether any executor has a session now, and whether one ever had. */
bool submitter_sessions_exist(const struct submitter_sessions *sessions);
bool submitter_sessions_have_existed(const struct submitter_sessions *sessions);
