#include "falcon/core/executor.h"

#include <sys/param.h>
#include <sys/queue.h>

#include "base/idmap.h"
#include "base/mem.h"

#define RESEND_FIRST (50 * MILLISECOND)
#define RESEND_MAX SECOND

/* A parked request that even a sweep has not answered is lost. */
#define PARKED_MAX (WIRE_SWEEP_PERIOD + SECOND / 2)

/* A deep queue answers a request with a burst of packets. BURST_MIN fits a socket's default buffer,
 * and more than BURST_MAX gains nothing. */
enum { BURST_MIN = 128, BURST_MAX = 512 };

struct request {
    uint32_t ticket;
    uint16_t wanted;
    struct request_list *list;
    int64_t deadline;
    TAILQ_ENTRY(request) link;
};

/* Oldest first. */
struct request_list {
    TAILQ_HEAD(request_queue, request) requests;
    size_t wanted;
};

struct completion {
    struct wire_task task;
    enum wire_status status;
};

struct assignment {
    struct wire_task task;
    bool full;
    struct wire_detail detail;
};

struct executor {
    struct wire_place place;
    size_t slots;
    size_t reserve;
    size_t capacity; /* their sum */
    size_t burst;    /* the tasks that may be asked for, and not yet answered */
    size_t busy;
    uint64_t tasks_taken;
    struct assignment *held; /* a ring of the tasks that are assigned and not yet taken */
    struct assignment *taken;
    size_t held_first;
    size_t held_count;
    enum { SERVING, LEAVING, LEFT } state;
    uint32_t next_ticket;
    struct idmap by_ticket;
    struct request_list unanswered;
    struct request_list parked;
    struct completion *completions; /* still to be sent */
    size_t completion_count;
    unsigned timeouts;  /* in a row */
    int64_t owed_since; /* NEVER if no answer is owed */
};

struct executor *executor_create(uint16_t slots, uint16_t reserve, uint32_t first_ticket)
{
    struct executor *executor = mem_new(struct executor);
    executor->slots = slots;
    executor->reserve = reserve;
    executor->capacity = executor->slots + executor->reserve;
    executor->burst = BURST_MIN;
    executor->held = mem_alloc(executor->capacity, sizeof *executor->held);
    executor->next_ticket = first_ticket;
    executor->owed_since = NEVER;
    TAILQ_INIT(&executor->unanswered.requests);
    TAILQ_INIT(&executor->parked.requests);
    return executor;
}

void executor_set_place(struct executor *executor, struct wire_place place)
{
    executor->place = place;
}

void executor_set_buffer(struct executor *executor, size_t packets)
{
    executor->burst = MIN(MAX(packets, BURST_MIN), BURST_MAX);
}

static void enlist(struct request *request, struct request_list *list, int64_t deadline)
{
    request->list = list;
    request->deadline = deadline;
    TAILQ_INSERT_TAIL(&list->requests, request, link);
    list->wanted += request->wanted;
}

static void delist(struct request *request)
{
    TAILQ_REMOVE(&request->list->requests, request, link);
    request->list->wanted -= request->wanted;
}

static void forget(struct executor *executor, struct request *request)
{
    delist(request);
    idmap_remove(&executor->by_ticket, request->ticket);
    free(request);
}

static int64_t first_deadline(const struct request_list *list)
{
    return TAILQ_EMPTY(&list->requests) ? NEVER : TAILQ_FIRST(&list->requests)->deadline;
}

static void forget_overdue(struct executor *executor, struct request_list *list, int64_t now)
{
    for (struct request *request = TAILQ_FIRST(&list->requests), *next = NULL;
         request && request->deadline <= now; request = next) {
        next = TAILQ_NEXT(request, link);
        forget(executor, request);
    }
}

static void forget_all(struct executor *executor)
{
    forget_overdue(executor, &executor->unanswered, NEVER);
    forget_overdue(executor, &executor->parked, NEVER);
    executor->owed_since = NEVER;
}

void executor_destroy(struct executor *executor)
{
    if (!executor)
        return;
    forget_all(executor);
    idmap_free(&executor->by_ticket);
    free(executor->held);
    free(executor->completions);
    free(executor);
}

static void complete(struct executor *executor, const struct wire_task *task,
                     enum wire_status status)
{
    *mem_append(executor->completions, executor->completion_count) =
        (struct completion){*task, status};
}

/* Each answer says how many tasks the request still wants, which makes up for any lost before. */
static void note_answer(struct executor *executor, int64_t now, const struct wire_packet *packet)
{
    executor->owed_since = NEVER;
    executor->timeouts = 0;
    struct request *request = idmap_get(&executor->by_ticket, packet->ticket);
    if (!request)
        return;
    uint16_t wanted = MIN(request->wanted, packet->count);
    if (packet->op == WIRE_EXPIRED || wanted == 0) {
        forget(executor, request);
        if (packet->op == WIRE_EXPIRED) /* a sweep expires all, and one request replaces them */
            forget_overdue(executor, &executor->parked, NEVER);
        return;
    }
    bool parked = packet->op == WIRE_PARKED || request->list == &executor->parked;
    delist(request);
    request->wanted = wanted;
    if (parked)
        enlist(request, &executor->parked, now + PARKED_MAX);
    else
        enlist(request, &executor->unanswered, now + RESEND_FIRST);
}

void executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet)
{
    if (packet->op == WIRE_ASSIGN || packet->op == WIRE_PARKED || packet->op == WIRE_EXPIRED)
        note_answer(executor, now, packet);
    if (packet->op != WIRE_ASSIGN)
        return;
    if (executor->state != SERVING || executor->busy + executor->held_count >= executor->capacity) {
        complete(executor, &packet->tasks[0], WIRE_NO_SLOT);
        return;
    }
    struct assignment *last =
        &executor->held[(executor->held_first + executor->held_count++) % executor->capacity];
    last->task = packet->tasks[0];
    last->full = packet->full;
    if (packet->full)
        last->detail = packet->details[0];
}

static struct wire_task oldest_held(struct executor *executor)
{
    executor->taken = &executor->held[executor->held_first];
    executor->held_count--;
    /* An empty ring starts over, and so stays in the cache. */
    executor->held_first =
        executor->held_count ? (executor->held_first + 1) % executor->capacity : 0;
    return executor->taken->task;
}

bool executor_take(struct executor *executor, struct wire_task *task)
{
    if (!executor->held_count || executor->busy == executor->slots)
        return false;
    *task = oldest_held(executor);
    executor->busy++;
    executor->tasks_taken++;
    return true;
}

const struct wire_detail *executor_detail(const struct executor *executor)
{
    return executor->taken->full ? &executor->taken->detail : NULL;
}

bool executor_occupy(struct executor *executor)
{
    bool is_free = executor->state == SERVING && executor->busy < executor->slots;
    executor->busy += is_free;
    return is_free;
}

void executor_vacate(struct executor *executor)
{
    executor->busy--;
}

void executor_release(struct executor *executor, const struct wire_task *task,
                      enum wire_status status)
{
    /* The submitter already knows these outcomes. With port 0 the switch does not wake it for
     * them. */
    struct wire_task done = *task;
    if (status == WIRE_RAN || status == WIRE_REFUSED)
        done.submitter.port = 0;
    executor->busy--;
    complete(executor, &done, status);
}

void executor_leave(struct executor *executor)
{
    if (executor->state == SERVING)
        executor->state = LEAVING;
    while (executor->held_count) {
        struct wire_task task = oldest_held(executor);
        complete(executor, &task, WIRE_NO_SLOT);
    }
    forget_all(executor);
}

size_t executor_busy_slots(const struct executor *executor)
{
    return executor->busy;
}

bool executor_is_full(const struct executor *executor)
{
    return executor->busy == executor->slots;
}

uint64_t executor_tasks_taken(const struct executor *executor)
{
    return executor->tasks_taken;
}

static uint16_t tasks_to_ask_for(const struct executor *executor)
{
    size_t covered = executor->busy + executor->held_count + executor->unanswered.wanted +
                     executor->parked.wanted;
    if (executor->state != SERVING || covered >= executor->capacity)
        return 0;
    return (uint16_t)MIN(executor->capacity - covered,
                         executor->burst - executor->unanswered.wanted);
}

void executor_add_request(struct executor *executor, int64_t now, struct wire_packet *completion)
{
    completion->count = tasks_to_ask_for(executor);
    completion->place = executor->place;
    if (!completion->count)
        return;
    completion->ticket = executor->next_ticket++;
    struct request *request = mem_new(struct request);
    *request = (struct request){.ticket = completion->ticket, .wanted = completion->count};
    idmap_put(&executor->by_ticket, request->ticket, request);
    enlist(request, &executor->unanswered,
           now + clock_backoff(RESEND_FIRST, executor->timeouts, RESEND_MAX));
    executor->owed_since = clock_min(executor->owed_since, now);
}

bool executor_poll(struct executor *executor, int64_t now, struct wire_packet *packet)
{
    if (executor->state == LEAVING) {
        executor->state = LEFT;
        wire_clear(packet, WIRE_LEAVE);
        return true;
    }
    if (first_deadline(&executor->unanswered) <= now)
        executor->timeouts++;
    forget_overdue(executor, &executor->unanswered, now);
    forget_overdue(executor, &executor->parked, now);

    if (executor->held_count > executor->reserve / 4) /* the reserve is refilled in batches */
        return false;
    if (!tasks_to_ask_for(executor) && !executor->completion_count)
        return false;
    wire_clear(packet, WIRE_REQUEST);
    executor_add_request(executor, now, packet);
    if (executor->completion_count) { /* piggyback the request on a completion */
        const struct completion *last = &executor->completions[--executor->completion_count];
        packet->op = WIRE_COMPLETE;
        packet->status = last->status;
        packet->tasks[0] = last->task;
    }
    return true;
}

int64_t executor_deadline(const struct executor *executor)
{
    return clock_min(first_deadline(&executor->unanswered), first_deadline(&executor->parked));
}

bool executor_is_asking(const struct executor *executor)
{
    return executor->unanswered.wanted > 0;
}

int64_t executor_silence(const struct executor *executor, int64_t now)
{
    return executor->owed_since == NEVER ? 0 : now - executor->owed_since;
}
