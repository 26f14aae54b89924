/* The queues of a submitter's unfinished tasks. Tasks with the same priority, tags and needs form a
 * class, so that tasks which no executor can take do not hold up the others (head-of-line
 * blocking). A class has one list for each state that a task can be in. */
#pragma once

#include "falcon/core/for_each.h"
#include "falcon/core/pace.h"
#include "falcon/proto/placement.h"

enum task_class_state {
    TASK_CLASS_UNSENT,
    TASK_CLASS_RETURNED,   /* an executor has given it back, and it goes to the queue's head */
    TASK_CLASS_SENT,       /* resent at `deadline`, unless `ticket` is acknowledged */
    TASK_CLASS_QUEUED,     /* in the switch, until the front of its queue reaches `position` */
    TASK_CLASS_HANDED_OUT, /* resent at `deadline`, unless it is claimed or answered */
    TASK_CLASS_UNFENCED,   /* it is to be resent, but its call may be running */
    TASK_CLASS_FENCING,    /* likewise, until every executor has answered fence `ticket` */
    TASK_CLASS_RUNNING,
    TASK_CLASS_STATES,
};

struct task_class_entry {
    uint64_t serial;
    void *task;
    struct task_class *cls;
    TAILQ_ENTRY(task_class_entry) link;
    int64_t deadline;
    enum task_class_state state;
    uint32_t ticket;
    uint32_t position;
    unsigned resends;
    uint16_t nodes[WIRE_NODES_MAX];
    uint16_t skips; /* that it had when the switch last returned it */
    bool was_sent;
    bool is_paced;     /* it has been counted towards the job's pace */
    bool is_unclaimed; /* it was sent with its call, which may be running */
};

TAILQ_HEAD(task_class_list, task_class_entry);

TAILQ_HEAD(task_class_queue, task_class);

/* What only a class of tasks with needs has. See submitter_sized.h. */
struct task_class_sized {
    struct amounts needs;
    struct wire_detail detail; /* its tasks', which has the needs */
    uint64_t digest;
    struct pace pace;
    size_t reservations;
    int64_t next_census;
    bool awaits_verdict;
    bool is_oversized;
    struct task_class_queue *queue; /* where it is kept while it is not active, or NULL */
};

struct task_class {
    uint64_t tags;
    uint8_t priority;
    uint8_t demands;                /* the features that a switch must have for its tasks */
    uint16_t cpus;                  /* that each task takes */
    struct task_class_sized *sized; /* NULL if its tasks have no needs */
    int64_t moved_at;               /* when a task last started, or the first began to wait */
    int64_t held_until;             /* after the switch has returned a task as unsuited */
    struct task_class_list lists[TASK_CLASS_STATES];
    size_t counts[TASK_CLASS_STATES];
    size_t total;
    LIST_ENTRY(task_class) link;
    TAILQ_ENTRY(task_class) queue_link;
};

#define TASK_CLASS_FOR_EACH(name, cls, state) FOR_EACH (TAILQ, name, &(cls)->lists[state], link)

/* `needs` may be NULL. */
struct task_class *task_class_create(const struct placement *placement,
                                     const struct amounts *needs);

/* Frees the class and its entries. */
void task_class_destroy(struct task_class *cls);

/* Unsent and returned tasks are kept in order of serial, so that an old task goes before newer
 * ones. */
static inline void task_class_enter(struct task_class_entry *entry, enum task_class_state state)
{
    struct task_class_list *list = &entry->cls->lists[state];
    struct task_class_entry *last = TAILQ_LAST(list, task_class_list);
    if (state <= TASK_CLASS_RETURNED && last && last->serial > entry->serial) {
        struct task_class_entry *after = TAILQ_FIRST(list);
        while (after->serial < entry->serial)
            after = TAILQ_NEXT(after, link);
        TAILQ_INSERT_BEFORE(after, entry, link);
    } else {
        TAILQ_INSERT_TAIL(list, entry, link);
    }
    entry->state = state;
    entry->cls->counts[state]++;
    entry->cls->total++;
}

static inline void task_class_leave(struct task_class_entry *entry)
{
    TAILQ_REMOVE(&entry->cls->lists[entry->state], entry, link);
    entry->cls->counts[entry->state]--;
    entry->cls->total--;
}

static inline void task_class_move(struct task_class_entry *entry, enum task_class_state state)
{
    task_class_leave(entry);
    task_class_enter(entry, state);
}

static inline bool task_class_has_calls(const struct task_class *cls)
{
    return cls->tags & PLACEMENT_FUNCTIONS && !cls->sized;
}

/* Returns whether executors may pass over its tasks. */
static inline bool task_class_requires(const struct task_class *cls)
{
    return cls->tags & ~PLACEMENT_FUNCTIONS || cls->sized;
}

enum { TASK_CLASS_RANKS = 2 * WIRE_PRIORITIES };

/* Within a priority, tasks for GPUs rank higher, or others could take the cpus that they need. */
static inline size_t task_class_rank(const struct task_class *cls)
{
    return 2 * (size_t)cls->priority + (cls->sized && cls->sized->needs.gpus);
}

static inline bool task_class_is_oversized(const struct task_class *cls)
{
    return cls->sized && cls->sized->is_oversized;
}

static inline size_t task_class_waiting(const struct task_class *cls)
{
    return cls->total - cls->counts[TASK_CLASS_RUNNING];
}

static inline size_t task_class_in_switch(const struct task_class *cls)
{
    return cls->counts[TASK_CLASS_SENT] + cls->counts[TASK_CLASS_QUEUED];
}

/* Returns the waiting task with the lowest serial, or NULL. One that another executor is likely to
 * claim is returned only if there is no other. */
struct task_class_entry *task_class_oldest(const struct task_class *cls);

/* Returns whether the class requires tags or room, and its tasks have stopped starting. */
bool task_class_is_stalled(const struct task_class *cls, int64_t now);

/* Returns how many of its tasks count against the job's window. */
size_t task_class_backlog(const struct task_class *cls, int64_t now);

/* Returns whether an entry is still in the switch, going by an ACK for its priority. */
bool task_class_is_still_queued(const struct task_class_entry *entry,
                                const struct wire_packet *ack);
