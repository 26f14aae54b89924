/* A submitter's records of its tasks. Those of one priority and one set of tags share a lane, so
 * that tasks which no executor can take hold up no others. */
#pragma once

#include <sys/queue.h>

#include "falcon/proto/placement.h"

enum lane_state {
    LANE_UNSENT,
    LANE_SENT,       /* resent at `deadline`, unless `ticket` is acknowledged */
    LANE_QUEUED,     /* in the switch, until the front of its queue reaches `position` */
    LANE_HANDED_OUT, /* resent at `deadline`, unless it is claimed or answered */
    LANE_UNFENCED,   /* it is to be resent, but its call may be running */
    LANE_FENCING,    /* the same, until every executor has answered fence number `ticket` */
    LANE_RUNNING,
    LANE_STATES,
};

struct lane_entry {
    uint64_t serial;
    void *task;
    struct lane *lane;
    TAILQ_ENTRY(lane_entry) link;
    int64_t deadline;
    enum lane_state state;
    uint32_t ticket;
    uint32_t position;
    unsigned resends;
    uint16_t nodes[WIRE_NODES_MAX];
    bool was_sent;
    bool is_paced;     /* counted towards the job's pace */
    bool is_unclaimed; /* it left with its call, which may be running */
};

TAILQ_HEAD(lane_list, lane_entry);

struct lane {
    uint64_t tags;
    uint8_t priority;
    int64_t moved_at;   /* when a task last started, or the first began to wait */
    int64_t held_until; /* after the switch has returned a task as unsuited */
    struct lane_list lists[LANE_STATES];
    size_t counts[LANE_STATES];
    size_t total;
    LIST_ENTRY(lane) link;
};

/* The body may move or free the entry. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LANE_FOR_EACH(name, lane, state)                                                           \
    for (struct lane_entry *name = TAILQ_FIRST(&(lane)->lists[state]), *following = NULL;          \
         (name) && (following = TAILQ_NEXT(name, link), true); (name) = following)
// NOLINTEND(bugprone-macro-parentheses)

struct lane *lane_create(const struct placement *placement);

/* Frees its entries too. */
void lane_destroy(struct lane *lane);

/* Unsent tasks are kept in order of serial, so a resent one keeps what place it can. */
static inline void lane_enter(struct lane_entry *entry, enum lane_state state)
{
    struct lane_list *list = &entry->lane->lists[state];
    struct lane_entry *last = TAILQ_LAST(list, lane_list);
    if (state == LANE_UNSENT && last && last->serial > entry->serial) {
        struct lane_entry *after = TAILQ_FIRST(list);
        while (after->serial < entry->serial)
            after = TAILQ_NEXT(after, link);
        TAILQ_INSERT_BEFORE(after, entry, link);
    } else {
        TAILQ_INSERT_TAIL(list, entry, link);
    }
    entry->state = state;
    entry->lane->counts[state]++;
    entry->lane->total++;
}

static inline void lane_leave(struct lane_entry *entry)
{
    TAILQ_REMOVE(&entry->lane->lists[entry->state], entry, link);
    entry->lane->counts[entry->state]--;
    entry->lane->total--;
}

static inline void lane_move(struct lane_entry *entry, enum lane_state state)
{
    lane_leave(entry);
    lane_enter(entry, state);
}

static inline bool lane_has_calls(const struct lane *lane)
{
    return lane->tags & PLACEMENT_FUNCTIONS;
}

static inline bool lane_requires(const struct lane *lane)
{
    return lane->tags & ~PLACEMENT_FUNCTIONS;
}

static inline size_t lane_in_switch(const struct lane *lane)
{
    return lane->counts[LANE_SENT] + lane->counts[LANE_QUEUED];
}

/* Whether its tasks have requirements, and have stopped starting. */
bool lane_is_stalled(const struct lane *lane, int64_t now);

/* Its tasks that count against the job's window. */
size_t lane_backlog(const struct lane *lane, int64_t now);

/* Whether an entry is still in the switch, going by an ACK for its priority. */
bool lane_is_still_queued(const struct lane_entry *entry, const struct wire_packet *ack);
