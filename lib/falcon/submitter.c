#include "falcon/submitter.h"

#include <sys/param.h>
#include <sys/queue.h>

#include "base/idmap.h"
#include "base/mem.h"

/* An answer or a claim takes well under a millisecond, but a busy host can be this late. A
 * needless resend costs only a refused claim. */
#define RESEND_FIRST (50 * MILLISECOND)
#define RESEND_LONGEST SECOND
#define FULL_QUEUE_FIRST MILLISECOND
#define FULL_QUEUE_LONGEST (100 * MILLISECOND)

/* Claims are counted over the last one to two of these. */
#define PACE_PERIOD (125 * MILLISECOND)

/* The window grows with the tasks that run, to fill a large cluster quickly. Its limit keeps a
 * burst of assignments within the default buffer of an executor's socket. */
enum { WINDOW_MIN = WIRE_LIST_MAX, WINDOW_MAX = 256, PACE_MIN = 2 };

enum state {
    UNSENT,
    SENT,       /* resent at `deadline`, unless `ticket` is acknowledged */
    QUEUED,     /* in the switch, until its retrieve pointer reaches `position` */
    HANDED_OUT, /* resent at `deadline`, unless it is claimed */
    RUNNING,
    STATE_COUNT,
};

struct entry {
    uint64_t serial;
    void *task;
    enum state state;
    uint32_t ticket;
    uint32_t position;
    int64_t deadline;
    unsigned resends;
    TAILQ_ENTRY(entry) link;
};

TAILQ_HEAD(entry_list, entry);

struct submitter {
    struct wire_task identity; /* all but the serial */
    struct idmap entries;
    struct entry_list lists[STATE_COUNT];
    size_t running;
    bool closed;
    uint32_t last_ticket;
    int64_t next_resend; /* no entry's deadline is earlier */

    bool ever_claimed;
    int64_t period;
    size_t claims[2]; /* in that period, and in the one before */

    unsigned refusals; /* in a row, by a full queue */
    int64_t held_until;

    /* What the switch said last. */
    uint32_t epoch;
    uint32_t retrieve_ptr;
    int64_t answered_at;
    int64_t moved_at;

    int64_t owed_since; /* NEVER if no answer is owed */
    unsigned probes;    /* since the queue last moved */
    int64_t next_probe;
};

/* The body may move or free the entry. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(name, list)                                                                       \
    for (struct entry *name = TAILQ_FIRST(list), *following = NULL;                                \
         (name) && (following = TAILQ_NEXT(name, link), true); (name) = following)
// NOLINTEND(bugprone-macro-parentheses)

struct submitter *submitter_create(uint64_t job, uint16_t claim_port)
{
    struct submitter *submitter = mem_new(struct submitter);
    submitter->identity = (struct wire_task){.job = job, .claim_port = claim_port};
    submitter->next_resend = NEVER;
    submitter->owed_since = NEVER;
    for (size_t i = 0; i < STATE_COUNT; i++)
        TAILQ_INIT(&submitter->lists[i]);
    return submitter;
}

void submitter_destroy(struct submitter *submitter)
{
    if (!submitter)
        return;
    for (size_t i = 0; i < STATE_COUNT; i++)
        FOR_EACH (entry, &submitter->lists[i])
            free(entry);
    idmap_free(&submitter->entries);
    free(submitter);
}

size_t submitter_waiting(const struct submitter *submitter)
{
    return submitter->entries.count - submitter->running;
}

size_t submitter_running(const struct submitter *submitter)
{
    return submitter->running;
}

size_t submitter_room(const struct submitter *submitter)
{
    size_t window = MIN(WINDOW_MIN + submitter->running / 2, WINDOW_MAX);
    size_t waiting = submitter_waiting(submitter);
    return waiting <= window / 2 ? window - waiting : 0; /* by halves, so that lists are long */
}

size_t submitter_fair_room(struct submitter *submitter, int64_t now)
{
    int64_t period = now / PACE_PERIOD;
    if (period != submitter->period) {
        submitter->claims[1] = period == submitter->period + 1 ? submitter->claims[0] : 0;
        submitter->claims[0] = 0;
        submitter->period = period;
    }
    if (!submitter->ever_claimed && submitter_standstill(submitter) > 2 * PACE_PERIOD)
        return submitter_room(submitter);
    size_t window = PACE_MIN + submitter->claims[0] + submitter->claims[1];
    size_t waiting = submitter_waiting(submitter);
    return MIN(submitter_room(submitter), window - MIN(waiting, window));
}

/* Unsent tasks are kept in order of serial, so a resent one keeps what place it can. */
static void enter(struct submitter *submitter, struct entry *entry, enum state state)
{
    struct entry_list *list = &submitter->lists[state];
    struct entry *before = TAILQ_LAST(list, entry_list);
    while (state == UNSENT && before && before->serial > entry->serial)
        before = TAILQ_PREV(before, entry_list, link);
    if (before)
        TAILQ_INSERT_AFTER(list, before, entry, link);
    else
        TAILQ_INSERT_HEAD(list, entry, link);
    entry->state = state;
}

static void move(struct submitter *submitter, struct entry *entry, enum state state)
{
    TAILQ_REMOVE(&submitter->lists[entry->state], entry, link);
    enter(submitter, entry, state);
}

static void move_with_deadline(struct submitter *submitter, struct entry *entry, enum state state,
                               int64_t now)
{
    move(submitter, entry, state);
    entry->deadline = now + clock_backoff(RESEND_FIRST, entry->resends, RESEND_LONGEST);
    submitter->next_resend = clock_min(submitter->next_resend, entry->deadline);
}

void submitter_add(struct submitter *submitter, uint64_t serial, void *task)
{
    struct entry *entry = mem_new(struct entry);
    *entry = (struct entry){.serial = serial, .task = task};
    idmap_put(&submitter->entries, serial, entry);
    enter(submitter, entry, UNSENT);
}

void *submitter_claim(struct submitter *submitter, uint64_t serial)
{
    struct entry *entry = idmap_get(&submitter->entries, serial);
    if (!entry || entry->state == RUNNING)
        return NULL;
    move(submitter, entry, RUNNING);
    submitter->running++;
    submitter->claims[0]++;
    submitter->ever_claimed = true;
    submitter->owed_since = NEVER;
    return entry->task;
}

void *submitter_find_running(const struct submitter *submitter, uint64_t serial)
{
    const struct entry *entry = idmap_get(&submitter->entries, serial);
    return entry && entry->state == RUNNING ? entry->task : NULL;
}

static void forget(struct submitter *submitter, struct entry *entry)
{
    idmap_remove(&submitter->entries, entry->serial);
    TAILQ_REMOVE(&submitter->lists[entry->state], entry, link);
    free(entry);
}

void submitter_requeue(struct submitter *submitter, uint64_t serial)
{
    struct entry *entry = idmap_get(&submitter->entries, serial);
    if (submitter->closed)
        forget(submitter, entry);
    else
        move(submitter, entry, UNSENT);
    submitter->running--;
}

void submitter_finish(struct submitter *submitter, uint64_t serial)
{
    forget(submitter, idmap_get(&submitter->entries, serial));
    submitter->running--;
}

void submitter_close(struct submitter *submitter)
{
    submitter->closed = true;
    submitter->owed_since = NEVER;
    for (enum state state = UNSENT; state < RUNNING; state++)
        FOR_EACH (entry, &submitter->lists[state])
            forget(submitter, entry);
}

bool submitter_is_closed(const struct submitter *submitter)
{
    return submitter->closed;
}

static struct entry *entry_of(const struct submitter *submitter, const struct wire_task *task)
{
    return task->job == submitter->identity.job ? idmap_get(&submitter->entries, task->serial)
                                                : NULL;
}

static void take_back_refused(struct submitter *submitter, int64_t now,
                              const struct wire_packet *ack)
{
    for (size_t i = 0; i < ack->count; i++) {
        struct entry *entry = entry_of(submitter, &ack->tasks[i]);
        if (entry && entry->state == SENT && entry->ticket == ack->ticket)
            move(submitter, entry, UNSENT);
    }
    if (ack->count)
        submitter->held_until =
            now + clock_backoff(FULL_QUEUE_FIRST, submitter->refusals++, FULL_QUEUE_LONGEST);
}

static void note_answer(struct submitter *submitter, int64_t now, const struct wire_packet *ack)
{
    if (ack->epoch != submitter->epoch || ack->retrieve_ptr != submitter->retrieve_ptr ||
        !submitter->answered_at) {
        submitter->moved_at = now;
        submitter->probes = 0;
    }
    submitter->epoch = ack->epoch;
    submitter->retrieve_ptr = ack->retrieve_ptr;
    submitter->answered_at = now;
    submitter->owed_since = NEVER;
    submitter->next_probe = now + clock_backoff(RESEND_FIRST, submitter->probes, RESEND_LONGEST);
}

static bool still_queued(const struct entry *entry, uint32_t retrieve_ptr)
{
    uint32_t distance = entry->position - retrieve_ptr;
    return distance > 0 && distance <= WIRE_QUEUE_SIZE;
}

static void receive_ack(struct submitter *submitter, int64_t now, const struct wire_packet *ack)
{
    if (ack->epoch != submitter->epoch) /* the switch has started again, empty */
        FOR_EACH (entry, &submitter->lists[QUEUED])
            move(submitter, entry, UNSENT);
    note_answer(submitter, now, ack);
    take_back_refused(submitter, now, ack);
    FOR_EACH (entry, &submitter->lists[SENT]) {
        if (entry->ticket == ack->ticket) {
            entry->position = ack->add_ptr;
            move(submitter, entry, QUEUED);
            submitter->refusals = 0;
        }
    }
    FOR_EACH (entry, &submitter->lists[QUEUED])
        if (!still_queued(entry, ack->retrieve_ptr))
            move_with_deadline(submitter, entry, HANDED_OUT, now);
}

void submitter_receive(struct submitter *submitter, int64_t now, const struct wire_packet *packet)
{
    if (packet->op == WIRE_ACK) {
        receive_ack(submitter, now, packet);
    } else if (packet->op == WIRE_COMPLETED && packet->status == WIRE_NO_SLOT) {
        struct entry *entry = entry_of(submitter, &packet->tasks[0]);
        if (entry && entry->state != RUNNING)
            move(submitter, entry, UNSENT);
    }
}

static void resend_overdue(struct submitter *submitter, enum state state, int64_t now)
{
    FOR_EACH (entry, &submitter->lists[state]) {
        if (entry->deadline <= now) {
            entry->resends++;
            move(submitter, entry, UNSENT);
        } else {
            submitter->next_resend = clock_min(submitter->next_resend, entry->deadline);
        }
    }
}

static int64_t next_list(const struct submitter *submitter)
{
    return TAILQ_EMPTY(&submitter->lists[UNSENT]) ? NEVER : submitter->held_until;
}

/* A probe is an empty list. Its answer tells a task that waits its turn from one that is lost. */
static int64_t next_probe(const struct submitter *submitter)
{
    return TAILQ_EMPTY(&submitter->lists[QUEUED]) ? NEVER : submitter->next_probe;
}

static void fill_list(struct submitter *submitter, int64_t now, struct wire_packet *packet)
{
    FOR_EACH (entry, &submitter->lists[UNSENT]) {
        if (packet->count == WIRE_LIST_MAX)
            break;
        packet->tasks[packet->count] = submitter->identity;
        packet->tasks[packet->count++].serial = entry->serial;
        entry->ticket = packet->ticket;
        move_with_deadline(submitter, entry, SENT, now);
    }
}

bool submitter_poll(struct submitter *submitter, int64_t now, struct wire_packet *packet)
{
    if (submitter->next_resend <= now) {
        submitter->next_resend = NEVER;
        resend_overdue(submitter, SENT, now);
        resend_overdue(submitter, HANDED_OUT, now);
    }
    if (next_list(submitter) > now && next_probe(submitter) > now)
        return false;
    *packet = (struct wire_packet){.op = WIRE_SUBMIT, .ticket = ++submitter->last_ticket};
    if (next_list(submitter) <= now)
        fill_list(submitter, now, packet);
    else
        submitter->probes++;
    submitter->next_probe = now + clock_backoff(RESEND_FIRST, submitter->probes, RESEND_LONGEST);
    submitter->owed_since = clock_min(submitter->owed_since, now);
    return true;
}

int64_t submitter_deadline(const struct submitter *submitter)
{
    return clock_min(submitter->next_resend,
                     clock_min(next_list(submitter), next_probe(submitter)));
}

int64_t submitter_silence(const struct submitter *submitter, int64_t now)
{
    return submitter->owed_since == NEVER ? 0 : now - submitter->owed_since;
}

int64_t submitter_standstill(const struct submitter *submitter)
{
    return submitter->answered_at - submitter->moved_at;
}
