#include "falcon/core/submitter.h"

#include <string.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/idmap.h"
#include "base/mem.h"
#include "falcon/core/switch_view.h"
#include "falcon/core/task_class.h"
#include "falcon/proto/call.h"

/* An answer or a claim takes well under a millisecond, but a busy host can be this late. A
 * needless resend costs only a refused claim. For a call it costs a fence, so that waits longer. */
#define RESEND_FIRST (50 * MILLISECOND)
#define RESEND_CALL (3 * CALL_HOLD_AFTER)
#define RESEND_MAX SECOND
#define FULL_QUEUE_FIRST MILLISECOND
#define FULL_QUEUE_MAX (100 * MILLISECOND)

/* The pace is the number of starts in the current period and the one before. */
#define PACE_PERIOD (125 * MILLISECOND)

/* The window grows with the tasks that run, to fill a large cluster quickly. Its limit keeps a
 * burst of assignments within the default buffer of an executor's socket. Calls get a wider one, as
 * they take less time than a round trip. */
enum { WINDOW_MIN = WIRE_LIST_MAX, WINDOW_MAX = 256, CALL_WINDOW_MAX = 1024, PACE_MIN = 2 };

/* A stalled class keeps few tasks in the switch, since every request has to skip them. Once there
 * are CLASSES_MAX classes, no more tasks are added. */
enum { STALLED_WINDOW = 4, CLASSES_MAX = 64 };

struct submitter {
    struct wire_task identity; /* the job and the claim port */
    submitter_sender *send;
    void *context;
    struct idmap entries;
    LIST_HEAD(class_list, task_class) classes;
    struct task_class_list spare; /* entries to use again */
    size_t running;
    bool wants_fence;
    bool closed;
    uint32_t lists_sent;
    uint32_t head_ticket; /* of the last list of returned tasks, or 0 once it is answered */
    int64_t now;          /* the time of the last event */
    int64_t next_resend;  /* no entry's deadline is earlier */

    bool ever_started;
    int64_t period;
    size_t starts[2]; /* in that period, and in the one before */

    unsigned refusals; /* in a row, by a full queue */
    int64_t held_until;

    struct switch_view view;
};

struct submitter *submitter_create(uint64_t job, uint16_t claim_port)
{
    struct submitter *submitter = mem_new(struct submitter);
    submitter->identity = (struct wire_task){.job = job, .claim_port = claim_port};
    submitter->next_resend = NEVER;
    submitter->view.owed_since = NEVER;
    TAILQ_INIT(&submitter->spare);
    return submitter;
}

static void drop_classes(struct submitter *submitter, bool only_empty)
{
    FOR_EACH (LIST, cls, &submitter->classes, link) {
        if (only_empty && cls->total)
            continue;
        LIST_REMOVE(cls, link);
        task_class_destroy(cls);
    }
}

void submitter_destroy(struct submitter *submitter)
{
    if (!submitter)
        return;
    drop_classes(submitter, false);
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

static void set_time(struct submitter *submitter, int64_t now)
{
    int64_t period = now / PACE_PERIOD;
    if (period != submitter->period) {
        submitter->starts[1] = period == submitter->period + 1 ? submitter->starts[0] : 0;
        submitter->starts[0] = 0;
        submitter->period = period;
    }
    submitter->now = now;
}

static size_t pace(const struct submitter *submitter)
{
    return PACE_MIN + submitter->starts[0] + submitter->starts[1];
}

/* Many slots may come free at once, and those that find a queue empty go to a lower priority. So a
 * class above the lowest priority keeps tasks queued in proportion to those that it has running. */
static size_t class_window(const struct submitter *submitter, const struct task_class *cls)
{
    size_t running = cls->counts[TASK_CLASS_HANDED_OUT] + cls->counts[TASK_CLASS_RUNNING];
    return MIN(MAX(pace(submitter), cls->priority ? 2 * (WINDOW_MIN + running) : 0),
               task_class_has_calls(cls) ? CALL_WINDOW_MAX : WINDOW_MAX);
}

static size_t room_within(const struct submitter *submitter, size_t limit)
{
    size_t window = MIN(WINDOW_MIN + submitter->running / 2, WINDOW_MAX);
    size_t backlog = 0;
    size_t classes = 0;
    FOR_EACH (LIST, cls, &submitter->classes, link) {
        backlog += task_class_backlog(cls, submitter->now);
        classes += cls->total > cls->counts[TASK_CLASS_RUNNING];
        if (task_class_has_calls(cls) || cls->priority)
            window = MAX(window, class_window(submitter, cls));
        limit = MAX(limit, class_window(submitter, cls));
    }
    if (backlog > window / 2 || classes >= CLASSES_MAX) /* refill by halves, for long lists */
        return 0;
    return MIN(window, MAX(limit, backlog)) - backlog;
}

size_t submitter_room(const struct submitter *submitter)
{
    return room_within(submitter, SIZE_MAX);
}

size_t submitter_fair_room(struct submitter *submitter, int64_t now)
{
    set_time(submitter, now);
    bool has_no_pace =
        !submitter->ever_started && submitter_standstill(submitter) > 2 * PACE_PERIOD;
    return room_within(submitter, has_no_pace ? SIZE_MAX : pace(submitter));
}

static struct task_class *class_for(struct submitter *submitter, const struct placement *placement)
{
    FOR_EACH (LIST, cls, &submitter->classes, link)
        if (cls->tags == placement->tags && cls->priority == placement->priority)
            return cls;
    drop_classes(submitter, true);
    struct task_class *cls = task_class_create(placement);
    LIST_INSERT_HEAD(&submitter->classes, cls, link);
    return cls;
}

void submitter_add_placed(struct submitter *submitter, int64_t now, uint64_t serial, void *task,
                          const struct placement *placement)
{
    struct task_class_entry *entry = TAILQ_FIRST(&submitter->spare);
    if (entry)
        TAILQ_REMOVE(&submitter->spare, entry, link);
    else
        entry = mem_new(struct task_class_entry);
    struct task_class *cls = class_for(submitter, placement);
    if (cls->total == cls->counts[TASK_CLASS_RUNNING])
        cls->moved_at = now;
    *entry = (struct task_class_entry){.serial = serial, .task = task, .cls = cls};
    memcpy(entry->nodes, placement->nodes, sizeof entry->nodes);
    idmap_put(&submitter->entries, serial, entry);
    task_class_enter(entry, TASK_CLASS_UNSENT);
}

static void count_start(struct submitter *submitter, struct task_class_entry *entry)
{
    submitter->starts[0] += !entry->is_paced;
    submitter->ever_started = true;
    entry->is_paced = true;
}

static struct task_class_entry *find_waiting(const struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = idmap_get(&submitter->entries, serial);
    return entry && entry->state != TASK_CLASS_RUNNING ? entry : NULL;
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
    return entry->task;
}

void *submitter_claim(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = find_waiting(submitter, serial);
    return entry ? start(submitter, entry) : NULL;
}

/* The executor that returned this result has taken another call, and the switch does not report
 * that. Probe now, to learn the new retrieve pointer and refill the window. */
void *submitter_adopt(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = find_waiting(submitter, serial);
    if (!entry || !entry->is_unclaimed)
        return NULL;
    const struct task_class *cls = entry->cls;
    if (entry->state == TASK_CLASS_HANDED_OUT && !cls->counts[TASK_CLASS_SENT] &&
        cls->counts[TASK_CLASS_QUEUED] > class_window(submitter, cls) / 2)
        submitter->view.queues[cls->priority].next_probe = 0;
    return start(submitter, entry);
}

void *submitter_find_waiting(const struct submitter *submitter, uint64_t serial)
{
    const struct task_class_entry *entry = find_waiting(submitter, serial);
    return entry ? entry->task : NULL;
}

bool submitter_has_call_out(const struct submitter *submitter, uint64_t serial)
{
    return find_waiting(submitter, serial)->is_unclaimed;
}

bool submitter_is_stalled(const struct submitter *submitter, uint64_t serial)
{
    return task_class_is_stalled(find_waiting(submitter, serial)->cls, submitter->now);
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
}

void submitter_requeue(struct submitter *submitter, uint64_t serial)
{
    if (submitter->closed)
        forget(submitter, idmap_remove(&submitter->entries, serial));
    else
        task_class_move(idmap_get(&submitter->entries, serial), TASK_CLASS_UNSENT);
    submitter->running--;
}

/* The freed slot suits the other tasks of the class, so they are no longer held back. */
void submitter_finish(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = idmap_remove(&submitter->entries, serial);
    entry->cls->held_until = 0;
    forget(submitter, entry);
    submitter->running--;
}

void submitter_close(struct submitter *submitter)
{
    submitter->closed = true;
    submitter->view.owed_since = NEVER;
    FOR_EACH (LIST, cls, &submitter->classes, link)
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
    struct task_class_entry *entry = find_waiting(submitter, serial);
    entry->is_unclaimed = false;
    memset(entry->nodes, 0, sizeof entry->nodes);
    send_again(submitter, entry);
}

void submitter_take_back(struct submitter *submitter, uint64_t serial)
{
    struct task_class_entry *entry = find_waiting(submitter, serial);
    if (!entry) /* the submitter is closed */
        return;
    entry->is_unclaimed = false;
    task_class_move(entry, TASK_CLASS_RETURNED);
}

bool submitter_is_returning(const struct submitter *submitter)
{
    FOR_EACH (LIST, cls, &submitter->classes, link)
        if (cls->counts[TASK_CLASS_RETURNED])
            return true;
    return submitter->head_ticket;
}

bool submitter_start_fence(struct submitter *submitter, uint32_t number, struct buf *serials)
{
    if (!submitter->wants_fence)
        return false;
    submitter->wants_fence = false;
    FOR_EACH (LIST, cls, &submitter->classes, link) {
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
    FOR_EACH (LIST, cls, &submitter->classes, link) {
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
    return task->job == submitter->identity.job ? find_waiting(submitter, task->serial) : NULL;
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

static void receive_ack(struct submitter *submitter, const struct wire_packet *ack)
{
    if (ack->epoch != submitter->view.epoch) /* the switch has started again, empty */
        FOR_EACH (LIST, cls, &submitter->classes, link)
            TASK_CLASS_FOR_EACH (entry, cls, TASK_CLASS_QUEUED)
                send_again(submitter, entry);
    switch_view_note_ack(&submitter->view, submitter->now, ack->ticket % WIRE_PRIORITIES, ack);
    if ((int32_t)(ack->ticket - submitter->head_ticket) >= 0)
        submitter->head_ticket = 0;
    take_back_refused(submitter, ack);
    FOR_EACH (LIST, cls, &submitter->classes, link)
        if (cls->priority == ack->ticket % WIRE_PRIORITIES)
            follow_ack(submitter, cls, ack);
}

void submitter_receive(struct submitter *submitter, int64_t now, const struct wire_packet *packet)
{
    set_time(submitter, now);
    if (packet->op == WIRE_ACK)
        receive_ack(submitter, packet);
    bool returned = packet->op == WIRE_COMPLETED && !packet->full &&
                    (packet->status == WIRE_NO_SLOT || packet->status == WIRE_UNSUITED);
    struct task_class_entry *entry = returned ? entry_of(submitter, &packet->tasks[0]) : NULL;
    if (!entry || entry->state == TASK_CLASS_FENCING)
        return;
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

/* Returns how many of a class's tasks may be sent now. Those without tags were limited when
 * added. */
static size_t sendable(const struct submitter *submitter, const struct task_class *cls)
{
    if (cls->counts[TASK_CLASS_RETURNED])
        return cls->counts[TASK_CLASS_RETURNED];
    size_t window = !cls->tags                                   ? SIZE_MAX
                    : task_class_is_stalled(cls, submitter->now) ? STALLED_WINDOW
                                                                 : class_window(submitter, cls);
    return MIN(cls->counts[TASK_CLASS_UNSENT], window - MIN(window, task_class_in_switch(cls)));
}

static int64_t next_list(const struct submitter *submitter, const struct task_class *cls)
{
    return sendable(submitter, cls) ? MAX(submitter->held_until, cls->held_until) : NEVER;
}

/* A probe is an empty list. Its answer tells a task that waits its turn from one that is lost. */
static int64_t next_probe(const struct submitter *submitter, const struct task_class *cls)
{
    return cls->counts[TASK_CLASS_QUEUED] ? submitter->view.queues[cls->priority].next_probe
                                          : NEVER;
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
    memcpy(task->nodes, entry->nodes, sizeof task->nodes);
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
    packet->full = cls->tags != 0;
    size_t count = MIN(sendable(submitter, cls), packet->full ? WIRE_FULL_LIST_MAX : WIRE_LIST_MAX);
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

/* Returns the class of the highest priority that has a list to send, or else one that must
 * probe. */
static struct task_class *due_class(const struct submitter *submitter)
{
    struct task_class *best = NULL;
    FOR_EACH (LIST, cls, &submitter->classes, link)
        if (next_list(submitter, cls) <= submitter->now &&
            (!best || cls->priority >= best->priority))
            best = cls;
    FOR_EACH (LIST, cls, &submitter->classes, link)
        if (!best && next_probe(submitter, cls) <= submitter->now)
            best = cls;
    return best;
}

bool submitter_poll(struct submitter *submitter, int64_t now, struct wire_packet *packet)
{
    set_time(submitter, now);
    if (submitter->next_resend <= now) {
        submitter->next_resend = NEVER;
        FOR_EACH (LIST, cls, &submitter->classes, link) {
            resend_overdue(submitter, cls, TASK_CLASS_SENT);
            resend_overdue(submitter, cls, TASK_CLASS_HANDED_OUT);
        }
    }
    struct task_class *cls = due_class(submitter);
    if (!cls)
        return false;
    if (next_list(submitter, cls) <= now)
        fill_list(submitter, cls, packet);
    else
        start_list(submitter, cls->priority, packet);
    switch_view_note_question(&submitter->view, now, cls->priority, !packet->count);
    return true;
}

int64_t submitter_deadline(const struct submitter *submitter)
{
    int64_t deadline = submitter->next_resend;
    FOR_EACH (LIST, cls, &submitter->classes, link)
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
