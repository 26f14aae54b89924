#include "falcon/core/submitter.h"

#include <string.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/core/membership.h"
#include "falcon/core/submitter_state.h"
#include "falcon/proto/call.h"

/* An answer or a claim takes well under a millisecond, but a busy host can be this late. A
 * needless resend costs only a refused claim. For a call it costs a fence, so that waits longer. */
#define RESEND_FIRST (50 * MILLISECOND)
#define RESEND_CALL (3 * CALL_HOLD_AFTER)
#define RESEND_MAX SECOND
#define FULL_QUEUE_FIRST MILLISECOND
#define FULL_QUEUE_MAX (100 * MILLISECOND)

struct submitter *submitter_create(uint64_t job, uint16_t claim_port)
{
    struct submitter *submitter = mem_new(struct submitter);
    submitter->identity = (struct wire_task){.job = job, .claim_port = claim_port};
    submitter->next_resend = NEVER;
    submitter->view.owed_since = NEVER;
    sized_init(&submitter->sized);
    TAILQ_INIT(&submitter->spare);
    return submitter;
}

static void drop_classes(struct submitter *submitter, bool only_empty)
{
    FOR_EACH_CLASS (cls) {
        if (only_empty && (cls->total || cls->sized))
            continue;
        LIST_REMOVE(cls, link);
        task_class_destroy(cls);
    }
}

void submitter_destroy(struct submitter *submitter)
{
    if (!submitter)
        return;
    sized_activate_all(submitter);
    drop_classes(submitter, false);
    idmap_free(&submitter->sized.by_key);
    FOR_EACH (TAILQ, entry, &submitter->spare, link)
        free(entry);
    idmap_free(&submitter->entries);
    free(submitter);
}

void submitter_set_sender(struct submitter *submitter, submitter_sender *send, void *context)
{
    submitter->send = send;
    submitter->context = context;
}

size_t submitter_waiting(const struct submitter *submitter)
{
    return submitter->entries.count - submitter->running;
}

size_t submitter_running(const struct submitter *submitter)
{
    return submitter->running;
}

size_t submitter_running_cpus(const struct submitter *submitter)
{
    return submitter->running_cpus;
}

/* An oversized class comes first, and then the one that has not moved for longest. */
void *submitter_most_stuck(const struct submitter *submitter)
{
    const struct task_class *worst = NULL;
    FOR_EACH_CLASS (cls) {
        if (!task_class_waiting(cls))
            continue;
        int order = worst ? task_class_is_oversized(cls) - task_class_is_oversized(worst) : 1;
        worst = order > 0 || (order == 0 && cls->moved_at <= worst->moved_at) ? cls : worst;
    }
    return worst ? task_class_oldest(worst)->task : NULL;
}

static struct task_class *class_for(struct submitter *submitter, const struct placement *placement)
{
    FOR_EACH_CLASS (cls)
        if (cls->tags == placement->tags && cls->priority == placement->priority && !cls->sized)
            return cls;
    drop_classes(submitter, true);
    struct task_class *cls = task_class_create(placement, NULL);
    LIST_INSERT_HEAD(&submitter->classes, cls, link);
    return cls;
}

void submitter_add_placed(struct submitter *submitter, int64_t now, uint64_t serial, void *task,
                          const struct placement *placement, const struct amounts *needs)
{
    submitter->now = MAX(submitter->now, now);
    struct task_class_entry *entry = TAILQ_FIRST(&submitter->spare);
    if (entry)
        TAILQ_REMOVE(&submitter->spare, entry, link);
    else
        entry = mem_new(struct task_class_entry);
    struct task_class *cls =
        needs ? sized_class_for(submitter, placement, needs) : class_for(submitter, placement);
    if (!task_class_waiting(cls))
        cls->moved_at = now;
    *entry = (struct task_class_entry){.serial = serial, .task = task, .cls = cls};
    memcpy(entry->nodes, placement->nodes, sizeof entry->nodes);
    idmap_put(&submitter->entries, serial, entry);
    task_class_enter(entry, TASK_CLASS_UNSENT);
    if (needs)
        sized_note_wait(submitter, cls);
}

static void count_start(struct submitter *submitter, struct task_class_entry *entry)
{
    if (!entry->is_paced)
        pace_count_start(&submitter->pace, submitter->now);
    submitter->ever_started = true;
    entry->is_paced = true;
}

static void *start(struct submitter *submitter, struct task_class_entry *entry)
{
    task_class_move(entry, TASK_CLASS_RUNNING);
    count_start(submitter, entry);
    entry->is_unclaimed = entry->is_paced = false;
    entry->cls->moved_at = submitter->now;
    entry->cls->held_until = 0;
    switch_view_note_start(&submitter->view, submitter->now, entry->cls->priority);
    submitter->running++;
    submitter->running_cpus += entry->cls->cpus;
    if (entry->cls->sized)
        sized_note_start(submitter, entry->cls);
    if (entry->serial == submitter->place_kept_for)
        submitter->place_kept_for = 0;
    return entry->task;
}

void *submitter_claim(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    return entry ? start(submitter, entry) : NULL;
}

/* The executor that returned this result has taken another call, and the switch does not report
 * that. Probe now, to learn the new retrieve pointer and refill the window. */
void *submitter_adopt(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    if (!entry || !entry->is_unclaimed)
        return NULL;
    const struct task_class *cls = entry->cls;
    if (entry->state == TASK_CLASS_HANDED_OUT && !cls->counts[TASK_CLASS_SENT] &&
        cls->counts[TASK_CLASS_QUEUED] > window_of_class(submitter, cls) / 2)
        submitter->view.queues[cls->priority].next_probe = 0;
    return start(submitter, entry);
}

void *submitter_find_waiting(const struct submitter *submitter, uint64_t serial)
{
    const struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    return entry ? entry->task : NULL;
}

bool submitter_has_call_out(const struct submitter *submitter, uint64_t serial)
{
    return submitter_waiting_entry(submitter, serial)->is_unclaimed;
}

bool submitter_is_stalled(const struct submitter *submitter, uint64_t serial)
{
    return task_class_is_stalled(submitter_waiting_entry(submitter, serial)->cls, submitter->now);
}

void *submitter_find_running(const struct submitter *submitter, uint64_t serial)
{
    const struct task_class_entry *entry = idmap_get(&submitter->entries, serial);
    return entry && entry->state == TASK_CLASS_RUNNING ? entry->task : NULL;
}

static void forget(struct submitter *submitter, struct task_class_entry *entry)
{
    task_class_leave(entry);
    TAILQ_INSERT_HEAD(&submitter->spare, entry, link);
    if (entry->cls->sized)
        sized_note_end(submitter, entry->cls);
}

void submitter_requeue(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = idmap_get(&submitter->entries, serial);
    submitter->running--;
    submitter->running_cpus -= entry->cls->cpus;
    if (submitter->closed) {
        forget(submitter, idmap_remove(&submitter->entries, serial));
        return;
    }
    task_class_move(entry, TASK_CLASS_UNSENT);
    if (entry->cls->sized)
        sized_note_wait(submitter, entry->cls);
}

/* The freed slot suits the other tasks of the class, so they are no longer held back. */
void submitter_finish(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = idmap_remove(&submitter->entries, serial);
    entry->cls->held_until = 0;
    submitter->running--;
    submitter->running_cpus -= entry->cls->cpus;
    forget(submitter, entry);
}

void submitter_close(struct submitter *submitter)
{
    submitter->closed = submitter->sized.has_overreserved = true;
    sized_activate_all(submitter);
    submitter->view.owed_since = NEVER;
    FOR_EACH_CLASS (cls)
        for (enum task_class_state state = TASK_CLASS_UNSENT; state < TASK_CLASS_RUNNING; state++)
            TASK_CLASS_FOR_EACH (entry, cls, state)
                forget(submitter, idmap_remove(&submitter->entries, entry->serial));
}

bool submitter_is_closed(const struct submitter *submitter)
{
    return submitter->closed;
}

static void move_with_deadline(struct submitter *submitter, struct task_class_entry *entry,
                               enum task_class_state state)
{
    task_class_move(entry, state);
    entry->deadline =
        submitter->now + (entry->is_unclaimed
                              ? RESEND_CALL
                              : clock_backoff(RESEND_FIRST, entry->resends, RESEND_MAX));
    submitter->next_resend = clock_min(submitter->next_resend, entry->deadline);
}

static void send_again(struct submitter *submitter, struct task_class_entry *entry)
{
    task_class_move(entry, entry->is_unclaimed ? TASK_CLASS_UNFENCED : TASK_CLASS_UNSENT);
    submitter->wants_fence |= entry->is_unclaimed;
}

/* The switch takes a call only once, so the executor that claimed it had the only copy. */
void submitter_resend(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = idmap_get(&submitter->entries, serial);
    memset(entry->nodes, 0, sizeof entry->nodes);
    submitter_put_off(submitter, serial);
}

void submitter_put_off(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    entry->is_unclaimed = false;
    send_again(submitter, entry);
}

void submitter_take_back(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    if (!entry) /* the submitter is closed */
        return;
    entry->is_unclaimed = false;
    task_class_move(entry, TASK_CLASS_RETURNED);
}

bool submitter_is_returning(const struct submitter *submitter)
{
    FOR_EACH_CLASS (cls)
        if (cls->counts[TASK_CLASS_RETURNED])
            return true;
    return submitter->head_ticket;
}

bool submitter_start_fence(struct submitter *submitter, uint32_t number, struct buf *serials)
{
    if (!submitter->wants_fence)
        return false;
    submitter->wants_fence = false;
    FOR_EACH_CLASS (cls) {
        TASK_CLASS_FOR_EACH (entry, cls, TASK_CLASS_UNFENCED) {
            bytes_put(buf_reserve(serials, sizeof entry->serial), sizeof entry->serial,
                      entry->serial);
            serials->size += sizeof entry->serial;
            entry->ticket = number;
            task_class_move(entry, TASK_CLASS_FENCING);
        }
    }
    return serials->size > 0;
}

void submitter_end_fence(struct submitter *submitter, uint32_t number,
                         void (*missing)(void *context, void *task), void *context)
{
    FOR_EACH_CLASS (cls) {
        TASK_CLASS_FOR_EACH (entry, cls, TASK_CLASS_FENCING) {
            if ((int32_t)(entry->ticket - number) > 0)
                break;
            missing(context, entry->task);
            entry->is_unclaimed = false;
            task_class_move(entry, TASK_CLASS_UNSENT);
        }
    }
}

static struct task_class_entry *entry_of(const struct submitter *submitter,
                                         const struct wire_task *task)
{
    return task->job == submitter->identity.job ? submitter_waiting_entry(submitter, task->serial)
                                                : NULL;
}

static void take_back_refused(struct submitter *submitter, const struct wire_packet *ack)
{
    for (size_t i = 0; i < ack->count; i++) {
        struct task_class_entry *entry = entry_of(submitter, &ack->tasks[i]);
        if (entry && entry->state == TASK_CLASS_SENT && entry->ticket == ack->ticket)
            send_again(submitter, entry);
    }
    if (ack->count)
        submitter->held_until =
            submitter->now + clock_backoff(FULL_QUEUE_FIRST, submitter->refusals++, FULL_QUEUE_MAX);
}

/* Tasks are in the order of their tickets, and then of their positions. */
static void follow_ack(struct submitter *submitter, struct task_class *cls,
                       const struct wire_packet *ack)
{
    TASK_CLASS_FOR_EACH (entry, cls, TASK_CLASS_SENT) {
        if ((int32_t)(entry->ticket - ack->ticket) > 0)
            break;
        if (entry->ticket == ack->ticket) {
            entry->position = ack->add_ptr;
            task_class_move(entry, TASK_CLASS_QUEUED);
            submitter->refusals = 0;
        }
    }
    TASK_CLASS_FOR_EACH (entry, cls, TASK_CLASS_QUEUED) {
        if (task_class_is_still_queued(entry, ack))
            break;
        move_with_deadline(submitter, entry, TASK_CLASS_HANDED_OUT);
        if (task_class_has_calls(cls))
            count_start(submitter, entry);
    }
}

static bool is_unsupported(const struct submitter *submitter, const struct task_class *cls)
{
    return cls->demands & submitter->view.lacks;
}

/* A call that may be running stays until it has been fenced. */
static void refuse_class(struct submitter *submitter, struct task_class *cls)
{
    struct submitter_refusal *first = &submitter->refusal;
    for (enum task_class_state state = TASK_CLASS_UNSENT; state < TASK_CLASS_RUNNING; state++) {
        TASK_CLASS_FOR_EACH (entry, cls, state) {
            if (entry->is_unclaimed)
                continue;
            if (!first->task || entry->serial < first->serial)
                *first = (struct submitter_refusal){entry->task, entry->serial,
                                                    cls->demands & submitter->view.lacks};
            forget(submitter, idmap_remove(&submitter->entries, entry->serial));
        }
    }
}

static void refuse_unsupported(struct submitter *submitter)
{
    if (submitter->view.lacks & WIRE_LACKS_NEEDS && submitter->sized.by_key.count) {
        submitter->sized.has_overreserved = true;
        sized_activate_all(submitter);
    }
    FOR_EACH_CLASS (cls)
        if (is_unsupported(submitter, cls))
            refuse_class(submitter, cls);
}

struct submitter_refusal submitter_refusal(const struct submitter *submitter)
{
    return submitter->refusal;
}

static void receive_ack(struct submitter *submitter, const struct wire_packet *ack)
{
    if (submitter->view.epoch && ack->epoch != submitter->view.epoch)
        submitter->sized.trusted_from = submitter->now + MEMBERSHIP_LEARNING;
    if (ack->epoch != submitter->view.epoch) /* the switch has started again, empty */
        FOR_EACH_CLASS (cls)
            TASK_CLASS_FOR_EACH (entry, cls, TASK_CLASS_QUEUED)
                send_again(submitter, entry);
    switch_view_note_ack(&submitter->view, submitter->now, ack->ticket % WIRE_PRIORITIES, ack);
    if ((int32_t)(ack->ticket - submitter->head_ticket) >= 0)
        submitter->head_ticket = 0;
    if (submitter->view.lacks)
        refuse_unsupported(submitter);
    take_back_refused(submitter, ack);
    FOR_EACH_CLASS (cls)
        if (cls->priority == ack->ticket % WIRE_PRIORITIES)
            follow_ack(submitter, cls, ack);
}

void submitter_receive(struct submitter *submitter, int64_t now, const struct wire_packet *packet)
{
    submitter->now = now;
    if (packet->op == WIRE_ACK)
        receive_ack(submitter, packet);
    else if (packet->op == WIRE_COUNTED)
        sized_receive_count(submitter, packet);
    bool returned = packet->op == WIRE_COMPLETED && !packet->full &&
                    (packet->status == WIRE_NO_SLOT || packet->status == WIRE_UNSUITED ||
                     packet->status == WIRE_NO_ROOM || packet->status == WIRE_TOO_SMALL);
    struct task_class_entry *entry = returned ? entry_of(submitter, &packet->tasks[0]) : NULL;
    if (!entry || entry->state == TASK_CLASS_FENCING)
        return;
    if (packet->status == WIRE_UNSUITED)
        entry->skips = packet->tasks[0].skips;
    if (entry->cls->sized && packet->status != WIRE_NO_SLOT) {
        sized_take_back(submitter, entry, packet->status);
        return;
    }
    /* A task in the switch slows the requests of other jobs, so it does most of its waiting
     * here. */
    if (packet->status == WIRE_UNSUITED)
        entry->cls->held_until = now + MIN((now - entry->cls->moved_at) / 8, RESEND_MAX);
    if (packet->status == WIRE_NO_SLOT && !entry->is_unclaimed)
        task_class_move(entry, TASK_CLASS_RETURNED);
    else
        send_again(submitter, entry);
}

static void resend_overdue(struct submitter *submitter, struct task_class *cls,
                           enum task_class_state state)
{
    TASK_CLASS_FOR_EACH (entry, cls, state) {
        if (entry->deadline <= submitter->now) {
            entry->resends++;
            send_again(submitter, entry);
        } else {
            submitter->next_resend = clock_min(submitter->next_resend, entry->deadline);
        }
    }
}

static int64_t next_list(const struct submitter *submitter, const struct task_class *cls)
{
    if (is_unsupported(submitter, cls))
        return NEVER;
    return window_sendable(submitter, cls) ? MAX(submitter->held_until, cls->held_until) : NEVER;
}

/* A probe is an empty list. Its answer tells a task that waits its turn from one that is lost.
 * It also tells whether the switch still lacks a feature, as its program may have been replaced. */
static int64_t next_probe(const struct submitter *submitter, const struct task_class *cls)
{
    bool asks = cls->counts[TASK_CLASS_QUEUED] ||
                (is_unsupported(submitter, cls) && task_class_waiting(cls));
    return asks ? submitter->view.queues[cls->priority].next_probe : NEVER;
}

/* A ticket encodes its list's priority. It is never 0, which link.c uses for its own probes. */
static void start_list(struct submitter *submitter, uint8_t priority, struct wire_packet *packet)
{
    submitter->lists_sent = submitter->lists_sent % (UINT32_MAX / WIRE_PRIORITIES) + 1;
    wire_clear(packet, WIRE_SUBMIT);
    packet->ticket = submitter->lists_sent * WIRE_PRIORITIES + priority;
    packet->priority = priority;
}

/* A call is sent only the first time. A resent task must be claimed, so its attempts are exact. */
static void write_task(const struct submitter *submitter, struct task_class_entry *entry,
                       struct wire_packet *packet)
{
    struct wire_task *task = &packet->tasks[packet->count];
    struct wire_detail *detail = packet->full ? &packet->details[packet->count] : NULL;
    packet->count++;
    *task = submitter->identity;
    task->serial = entry->serial;
    task->skips = entry->skips;
    memcpy(task->nodes, entry->nodes, sizeof task->nodes);
    if (entry->cls->sized) { /* its needs take the place of a call */
        packet->details[packet->count - 1] = entry->cls->sized->detail;
        detail = NULL;
    }
    if (detail)
        detail->tags = entry->cls->tags;
    bool has_call = !entry->was_sent && submitter->send &&
                    submitter->send(submitter->context, entry->task, submitter->now,
                                    submitter->view.knows_sequence ? detail : NULL);
    if (detail && !has_call)
        memset(detail->call, 0, sizeof detail->call);
    if (has_call)
        packet->status = (enum wire_status)WIRE_HAS_CALLS;
    entry->is_unclaimed = has_call;
    entry->was_sent = true;
}

/* Returned tasks are sent first, in lists of their own. The newest leads, since each goes before
 * the last. */
static void fill_list(struct submitter *submitter, struct task_class *cls,
                      struct wire_packet *packet)
{
    start_list(submitter, cls->priority, packet);
    packet->full = cls->tags || cls->sized;
    size_t count =
        MIN(window_sendable(submitter, cls), packet->full ? WIRE_FULL_LIST_MAX : WIRE_LIST_MAX);
    if (cls->counts[TASK_CLASS_RETURNED]) {
        packet->status = (enum wire_status)WIRE_AT_HEAD;
        submitter->head_ticket = packet->ticket;
    }
    while (packet->count < count) {
        struct task_class_entry *entry =
            cls->counts[TASK_CLASS_RETURNED]
                ? TAILQ_LAST(&cls->lists[TASK_CLASS_RETURNED], task_class_list)
                : TAILQ_FIRST(&cls->lists[TASK_CLASS_UNSENT]);
        write_task(submitter, entry, packet);
        entry->ticket = packet->ticket;
        move_with_deadline(submitter, entry, TASK_CLASS_SENT);
    }
    if (packet->status == (enum wire_status)WIRE_HAS_CALLS) {
        packet->epoch = submitter->view.epoch;
        packet->sequence = ++submitter->view.sequence;
    }
}

/* Within a rank, the class with the oldest unsent task is first. Returned tasks go to the head of
 * their queue whenever they are sent. */
static bool goes_before(const struct task_class *cls, const struct task_class *other)
{
    const struct task_class_entry *own = TAILQ_FIRST(&cls->lists[TASK_CLASS_UNSENT]);
    const struct task_class_entry *others = TAILQ_FIRST(&other->lists[TASK_CLASS_UNSENT]);
    if (task_class_rank(cls) != task_class_rank(other))
        return task_class_rank(cls) > task_class_rank(other);
    return own && (!others || own->serial < others->serial);
}

/* Returns the first class that has a list to send, or else one that must probe. */
static struct task_class *due_class(const struct submitter *submitter)
{
    struct task_class *best = NULL;
    FOR_EACH_CLASS (cls)
        if (next_list(submitter, cls) <= submitter->now && (!best || goes_before(cls, best)))
            best = cls;
    FOR_EACH_CLASS (cls)
        if (!best && next_probe(submitter, cls) <= submitter->now)
            best = cls;
    return best;
}

bool submitter_poll(struct submitter *submitter, int64_t now, struct wire_packet *packet)
{
    submitter->now = now;
    if (submitter->next_resend <= now) {
        submitter->next_resend = NEVER;
        FOR_EACH_CLASS (cls) {
            resend_overdue(submitter, cls, TASK_CLASS_SENT);
            resend_overdue(submitter, cls, TASK_CLASS_HANDED_OUT);
        }
    }
    if (submitter->sized.by_key.count)
        sized_rotate(submitter);
    struct task_class *cls = due_class(submitter);
    if (!cls)
        return sized_poll(submitter, packet);
    if (next_list(submitter, cls) <= now)
        fill_list(submitter, cls, packet);
    else
        start_list(submitter, cls->priority, packet);
    switch_view_note_question(&submitter->view, now, cls->priority, !packet->count);
    return true;
}

int64_t submitter_deadline(const struct submitter *submitter)
{
    int64_t deadline = clock_min(submitter->next_resend, submitter->sized.next_census);
    FOR_EACH_CLASS (cls)
        deadline =
            clock_min(deadline, clock_min(next_list(submitter, cls), next_probe(submitter, cls)));
    return deadline;
}

int64_t submitter_silence(const struct submitter *submitter, int64_t now)
{
    return submitter->view.owed_since == NEVER ? 0 : now - submitter->view.owed_since;
}

int64_t submitter_standstill(const struct submitter *submitter)
{
    return submitter->view.answered_at - submitter->view.moved_at;
}
