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
    int64_t sent_at; /* NEVER once it has had an answer */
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

struct executor {
    struct wire_place place;
    size_t slots;
    size_t burst; /* the tasks that may be asked for, and not yet answered */
    size_t busy;
    uint64_t tasks_taken;
    struct executor_assignment *held; /* a ring of the tasks that are assigned and not yet taken */
    size_t held_first;
    size_t held_count;
    enum { SERVING, LEAVING, LEFT } state;
    uint32_t next_ticket;
    struct idmap by_ticket;
    struct request_list unanswered;
    struct request_list parked;
    struct completion *completions; /* in order; those from `completions_sent` on are to be sent */
    size_t completion_count;
    size_t completions_sent;
    unsigned timeouts;  /* in a row */
    int64_t owed_since; /* NEVER if no answer is owed */

    struct prefetch prefetch;
    int64_t last_success;
    /* A task has succeeded since it last found no backlog, or gave tasks back. */
    bool may_ask_ahead;
    size_t watched;  /* the waiting tasks that must have started by `shed_at` */
    int64_t shed_at; /* NEVER while none waits */
    bool delays_shedding;
    bool delays_requests;
};

static size_t capacity_of(const struct executor *executor)
{
    return executor->slots + PREFETCH_MAX;
}

static struct executor_assignment *held_at(const struct executor *executor, size_t place)
{
    size_t index = executor->held_first + place;
    return &executor->held[index < capacity_of(executor) ? index : index - capacity_of(executor)];
}

struct executor *executor_create(uint16_t slots, uint32_t first_ticket)
{
    struct executor *executor = mem_new(struct executor);
    executor->slots = slots;
    executor->burst = BURST_MIN;
    executor->held = mem_alloc(capacity_of(executor), sizeof *executor->held);
    executor->next_ticket = first_ticket;
    executor->owed_since = executor->shed_at = NEVER;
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

/* Each answer says how many tasks the request still wants, which makes up for any lost before.
 * Returns whether the request is known. */
static bool note_answer(struct executor *executor, int64_t now, const struct wire_packet *packet)
{
    executor->owed_since = NEVER;
    executor->timeouts = 0;
    struct request *request = idmap_get(&executor->by_ticket, packet->ticket);
    if (!request)
        return false;
    if (request->sent_at != NEVER && packet->op != WIRE_EXPIRED)
        prefetch_note_switch_trip(&executor->prefetch, now - request->sent_at);
    request->sent_at = NEVER;
    executor->may_ask_ahead &= packet->op != WIRE_PARKED;
    uint16_t wanted = MIN(request->wanted, packet->count);
    if (packet->op == WIRE_EXPIRED || wanted == 0) {
        forget(executor, request);
        if (packet->op == WIRE_EXPIRED) /* a sweep expires all, and one request replaces them */
            forget_overdue(executor, &executor->parked, NEVER);
        return true;
    }
    bool parked = packet->op == WIRE_PARKED || request->list == &executor->parked;
    delist(request);
    request->wanted = wanted;
    if (parked)
        enlist(request, &executor->parked, now + PARKED_MAX);
    else
        enlist(request, &executor->unanswered, now + RESEND_FIRST);
    return true;
}

/* A request that was given up may still be served, and its task is kept only for a free slot. */
void executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet)
{
    if (packet->op != WIRE_ASSIGN && packet->op != WIRE_PARKED && packet->op != WIRE_EXPIRED)
        return;
    size_t limit = note_answer(executor, now, packet) ? capacity_of(executor) : executor->slots;
    if (packet->op != WIRE_ASSIGN)
        return;
    if (executor->state != SERVING || executor->busy + executor->held_count >= limit) {
        complete(executor, &packet->tasks[0], WIRE_NO_SLOT);
        return;
    }
    struct executor_assignment *last = held_at(executor, executor->held_count++);
    last->task = packet->tasks[0];
    last->full = packet->full;
    if (packet->full)
        last->detail = packet->details[0];
}

const struct executor_assignment *executor_next(const struct executor *executor)
{
    return executor->held_count ? held_at(executor, 0) : NULL;
}

void executor_take(struct executor *executor)
{
    /* An empty ring starts over, and so stays in the cache. */
    executor->held_first =
        --executor->held_count ? (size_t)(held_at(executor, 1) - executor->held) : 0;
    executor->busy++;
    executor->tasks_taken++;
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
    executor->watched -= executor->watched > 0;
}

void executor_release(struct executor *executor, const struct wire_task *task,
                      enum wire_status status)
{
    /* The submitter already knows these outcomes. With port 0 the switch does not wake it for
     * them. */
    struct wire_task done = *task;
    if (status == WIRE_RAN || status == WIRE_REFUSED)
        done.submitter.port = 0;
    executor_vacate(executor);
    complete(executor, &done, status);
}

void executor_note_success(struct executor *executor, int64_t now, int64_t ended_at, int64_t run_ns)
{
    prefetch_note_success(&executor->prefetch, now, ended_at, run_ns);
    executor->last_success = ended_at;
    executor->may_ask_ahead = true;
}

void executor_note_claim_trip(struct executor *executor, int64_t now, int64_t ns)
{
    prefetch_note_claim_trip(&executor->prefetch, now, ns);
}

bool executor_is_distant(const struct executor *executor)
{
    return prefetch_is_distant(&executor->prefetch);
}

/* Gives back up to `count` held tasks, and returns how many were lacking. The newest goes first, as
 * each is put at the head of its queue. */
static size_t give_back_held(struct executor *executor, size_t count)
{
    for (; count && executor->held_count; count--)
        complete(executor, &held_at(executor, --executor->held_count)->task, WIRE_NO_SLOT);
    return count;
}

/* If any task has waited too long, only the window stays: what should start within a horizon. */
static size_t count_overdue(struct executor *executor, int64_t now, size_t waiting)
{
    struct prefetch *prefetch = &executor->prefetch;
    if (executor->shed_at == NEVER || !executor->watched) {
        int64_t since = executor->shed_at == NEVER
                            ? now
                            : MAX(executor->last_success, now - prefetch_horizon(prefetch));
        executor->watched = waiting;
        executor->shed_at = since + prefetch_patience(prefetch);
    }
    if (now < executor->shed_at || executor->delays_shedding)
        return 0;
    size_t overdue = waiting - MIN(waiting, prefetch_window(prefetch, now));
    executor->shed_at = now + prefetch_horizon(prefetch) / 2;
    executor->watched = waiting;
    executor->may_ask_ahead = false;
    return overdue;
}

size_t executor_shed(struct executor *executor, int64_t now)
{
    size_t tasks = executor->busy + executor->held_count;
    if (tasks <= executor->slots) {
        executor->shed_at = NEVER;
        return 0;
    }
    size_t waiting = tasks - executor->slots;
    return give_back_held(
        executor, executor->state == SERVING ? count_overdue(executor, now, waiting) : waiting);
}

void executor_stop_prefetching(struct executor *executor, int64_t now)
{
    prefetch_close_window(&executor->prefetch);
    executor->watched = SIZE_MAX;
    executor->shed_at = now;
}

void executor_delay_shedding(struct executor *executor, bool is_delayed)
{
    executor->delays_shedding = is_delayed;
}

void executor_delay_requests(struct executor *executor, bool are_delayed)
{
    executor->delays_requests = are_delayed;
}

void executor_leave(struct executor *executor)
{
    if (executor->state == SERVING)
        executor->state = LEAVING;
    give_back_held(executor, SIZE_MAX);
    executor->shed_at = NEVER;
    forget_all(executor);
}

uint16_t executor_slots(const struct executor *executor)
{
    return (uint16_t)executor->slots;
}

bool executor_keeps_order(const struct executor *executor)
{
    return executor->slots == 1;
}

size_t executor_busy_slots(const struct executor *executor)
{
    return MIN(executor->busy, executor->slots);
}

bool executor_is_full(const struct executor *executor)
{
    return executor->busy >= executor->slots;
}

uint64_t executor_tasks_taken(const struct executor *executor)
{
    return executor->tasks_taken;
}

/* What the executor lacks, and has not asked for yet. */
struct demand {
    size_t free;  /* for free slots */
    size_t ahead; /* to fill the window */
    size_t window;
};

/* A parked request shows that the switch has no backlog. */
static struct demand demand_of(struct executor *executor, int64_t now)
{
    if (executor->state != SERVING || executor->delays_requests)
        return (struct demand){0};
    size_t covered = executor->busy + executor->held_count + executor->unanswered.wanted +
                     executor->parked.wanted;
    size_t room = executor->burst - executor->unanswered.wanted;
    struct demand demand = {.free = MIN(executor->slots - MIN(covered, executor->slots), room)};
    if (executor->may_ask_ahead && !executor->parked.wanted)
        demand.window = prefetch_window(&executor->prefetch, now);
    size_t goal = executor->slots + demand.window;
    demand.ahead = MIN(goal - MIN(covered, goal), room) - demand.free;
    return demand;
}

void executor_add_request(struct executor *executor, int64_t now, struct wire_packet *completion)
{
    struct demand demand = demand_of(executor, now);
    completion->count = (uint16_t)(demand.free + demand.ahead);
    completion->ahead = (uint16_t)demand.ahead;
    completion->place = executor->place;
    if (!completion->count)
        return;
    completion->ticket = executor->next_ticket++;
    struct request *request = mem_new(struct request);
    *request =
        (struct request){.ticket = completion->ticket, .wanted = completion->count, .sent_at = now};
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

    struct demand demand = demand_of(executor, now);
    bool needs_refill = demand.ahead && demand.ahead >= demand.window / 2;
    if (!demand.free && !needs_refill && !executor->completion_count)
        return false;
    wire_clear(packet, WIRE_REQUEST);
    executor_add_request(executor, now, packet);
    if (executor->completion_count) { /* piggyback the request on a completion */
        const struct completion *next = &executor->completions[executor->completions_sent++];
        packet->op = WIRE_COMPLETE;
        packet->status = next->status;
        packet->tasks[0] = next->task;
        if (executor->completions_sent == executor->completion_count)
            executor->completions_sent = executor->completion_count = 0;
    }
    return true;
}

int64_t executor_deadline(const struct executor *executor)
{
    return clock_min(
        executor->delays_shedding ? NEVER : executor->shed_at,
        clock_min(first_deadline(&executor->unanswered), first_deadline(&executor->parked)));
}

bool executor_is_asking(const struct executor *executor)
{
    return executor->unanswered.wanted > 0;
}

int64_t executor_silence(const struct executor *executor, int64_t now)
{
    return executor->owed_since == NEVER ? 0 : now - executor->owed_since;
}
