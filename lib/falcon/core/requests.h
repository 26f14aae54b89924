/* The requests that an executor has sent to the switch, until they are served, expire or are taken
 * to be lost. */
#pragma once

#include <sys/queue.h>

#include "base/idmap.h"
#include "falcon/proto/wire.h"

/* Oldest first. */
struct requests_list {
    TAILQ_HEAD(requests_queue, request) requests;
    size_t wanted[WIRE_SCOPES]; /* the tasks that they still want */
};

struct requests {
    uint32_t next_ticket;
    struct idmap by_ticket;
    struct requests_list unanswered;
    struct requests_list parked;
    unsigned timeouts;  /* in a row */
    int64_t owed_since; /* NEVER if no answer is owed */
};

void requests_init(struct requests *requests, uint32_t first_ticket);
void requests_free(struct requests *requests);

/* Gives a packet its ticket. If it wants tasks, it is recorded as unanswered. */
void requests_add(struct requests *requests, int64_t now, struct wire_packet *packet);

struct requests_answer {
    bool is_known; /* the request has not been given up */
    enum wire_scope scope;
    int64_t trip_ns; /* if this is its first answer, the time since it was sent; or else NEVER */
};

/* Takes an ASSIGN, a PARKED or an EXPIRED. */
struct requests_answer requests_note_answer(struct requests *requests, int64_t now,
                                            const struct wire_packet *packet);

/* These give up the requests that are overdue, those that are parked, and all. */
void requests_forget_overdue(struct requests *requests, int64_t now);
void requests_forget_parked(struct requests *requests);
void requests_forget_all(struct requests *requests);

int64_t requests_deadline(const struct requests *requests);

static inline size_t requests_wanted(const struct requests *requests, enum wire_scope scope)
{
    return requests->unanswered.wanted[scope] + requests->parked.wanted[scope];
}

static inline bool requests_await_answer(const struct requests *requests)
{
    return !TAILQ_EMPTY(&requests->unanswered.requests);
}
