#include "falcon/core/executor.h"

#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/requests.h"
#include "falcon/proto/fit.h"

/* The pause between requests for a task to reserve for, while they bring none. */
#define RESERVE_RETRY_FIRST (10 * MILLISECOND)
#define RESERVE_RETRY_MAX SECOND

/* An executor that is slightly too small for a task would keep it from those that are not. So after
 * a few such tasks it understates its room for the rest of a period. */
#define MISFIT_PERIOD SECOND
enum { MISFITS_MAX = 4 };

/* A deep queue answers a request with a burst of packets. BURST_MIN fits a socket's default buffer,
 * and more than BURST_MAX gains nothing. */
enum { BURST_MIN = 128, BURST_MAX = 512 };

struct completion {
    struct wire_task task;
    enum wire_status status;
};

struct executor {
    struct wire_place place;
    struct ledger ledger;
    size_t burst; /* the tasks that may be asked for, and not yet answered */
    size_t busy;
    uint64_t tasks_taken;
    struct executor_assignment *held; /* a ring of the tasks that are assigned and not yet taken */
    size_t held_first;
    size_t held_count;
    enum { SERVING, LEAVING, LEFT } state;
    struct requests requests;
    bool is_room_stale; /* it differs from what the requests state, by more than they allow for */
    bool must_replace;  /* the switch has yet to hear that the parked requests are given up */
    struct completion *completions; /* in order; those from `completions_sent` on are to be sent */
    size_t completion_count;
    size_t completions_sent;

    int64_t may_reserve_at;
    unsigned reserve_tries;
    unsigned misfits;
    int64_t misfits_until;

    bool should_reserve; /* a task has been passed over for lack of room */
    bool has_new_reservation;
    struct wire_task reserved;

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
    return executor->ledger.slots + PREFETCH_MAX;
}

static struct executor_assignment *held_at(const struct executor *executor, size_t place)
{
    size_t index = executor->held_first + place;
    return &executor->held[index < capacity_of(executor) ? index : index - capacity_of(executor)];
}

struct executor *executor_create(uint16_t slots, uint32_t first_ticket)
{
    struct executor *executor = mem_new(struct executor);
    ledger_init(&executor->ledger, slots, &(struct amounts){.cpus = slots, .time_ns = NEVER}, 0);
    executor->burst = BURST_MIN;
    executor->held = mem_alloc(capacity_of(executor), sizeof *executor->held);
    executor->shed_at = NEVER;
    requests_init(&executor->requests, first_ticket);
    return executor;
}

void executor_set_place(struct executor *executor, struct wire_place place)
{
    executor->place = place;
}

void executor_set_capacity(struct executor *executor, int64_t now, const struct amounts *capacity)
{
    ledger_init(&executor->ledger, executor->ledger.slots, capacity, now);
}

void executor_set_buffer(struct executor *executor, size_t packets)
{
    executor->burst = MIN(MAX(packets, BURST_MIN), BURST_MAX);
}

void executor_destroy(struct executor *executor)
{
    if (!executor)
        return;
    requests_free(&executor->requests);
    for (size_t i = 0; i < executor->held_count; i++)
        free(held_at(executor, i)->needs);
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

/* Returns the needs as they are booked, which executor_unbook() frees. */
static struct amounts *book(struct executor *executor, const struct amounts *needs)
{
    struct amounts *booked = mem_new(struct amounts);
    *booked = *needs;
    ledger_book(&executor->ledger, needs);
    executor->is_room_stale = true;
    return booked;
}

void executor_unbook(struct executor *executor, struct amounts *needs)
{
    if (!needs)
        return;
    ledger_release(&executor->ledger, needs);
    executor->is_room_stale = true;
    free(needs);
}

static void hold(struct executor *executor, const struct wire_packet *packet, struct amounts *needs)
{
    struct executor_assignment *last = held_at(executor, executor->held_count++);
    last->task = packet->tasks[0];
    last->needs = needs;
    last->full = packet->full;
    if (packet->full)
        last->detail = packet->details[0];
}

/* A false match is assigned and not passed over, so no request for a reservation would find it. But
 * an older task that was passed over gets its try first. */
static bool may_reserve_for_false_match(const struct executor *executor, int64_t now)
{
    return executor->reserve_tries ||
           (now >= executor->may_reserve_at && !executor->should_reserve);
}

static bool understates_room(const struct executor *executor, int64_t now)
{
    return executor->misfits >= MISFITS_MAX && now < executor->misfits_until;
}

/* Counts a task that has matched, and exceeds the capacity. Returns the status to send back. */
static enum wire_status note_misfit(struct executor *executor, int64_t now)
{
    if (understates_room(executor, now))
        return WIRE_NO_ROOM;
    if (now >= executor->misfits_until) {
        executor->misfits = 0;
        executor->misfits_until = now + MISFIT_PERIOD;
    }
    executor->misfits++;
    return WIRE_TOO_SMALL;
}

/* The room that a request states may have been taken before it is served, so a task that does not
 * fit is no fault. But if the switch would send it again, its submitter has to hold it back. */
static void receive_sized(struct executor *executor, int64_t now, const struct wire_packet *packet,
                          bool is_for_reservation)
{
    struct ledger *ledger = &executor->ledger;
    struct amounts needs;
    struct amounts room;
    fit_read_needs(packet->details, &needs);
    ledger_get_room(ledger, now, executor_tasks(executor),
                    needs.gpus ? WIRE_SCOPE_GPUS : WIRE_SCOPE_ANY, &room);
    executor->is_room_stale = true;
    if (amounts_fit(&needs, &room)) {
        if (executor->misfits && !fit_matches(packet->details, fit_pack_understated(&room)))
            executor->misfits = 0;
        hold(executor, packet, book(executor, &needs));
        return;
    }
    bool is_false_match = fit_matches(packet->details, fit_pack_room(&room));
    bool may_reserve =
        is_for_reservation || (is_false_match && may_reserve_for_false_match(executor, now));
    ledger_get_capacity(ledger, now, &room);
    if ((is_false_match || is_for_reservation) && !amounts_fit(&needs, &room)) {
        complete(executor, &packet->tasks[0], note_misfit(executor, now));
        return;
    }
    if (may_reserve && !ledger->is_reserving) {
        ledger_reserve(ledger, &needs);
        executor->reserved = packet->tasks[0];
        executor->has_new_reservation = true;
        return;
    }
    complete(executor, &packet->tasks[0],
             is_false_match || is_for_reservation ? WIRE_NO_ROOM : WIRE_NO_SLOT);
}

/* A request that was given up may still be served, and its task is kept only for a free slot. */
void executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet)
{
    if (packet->op != WIRE_ASSIGN && packet->op != WIRE_PARKED && packet->op != WIRE_EXPIRED)
        return;
    struct requests_answer answer = requests_note_answer(&executor->requests, now, packet);
    if (answer.trip_ns != NEVER)
        prefetch_note_switch_trip(&executor->prefetch, answer.trip_ns);
    if (answer.is_known && answer.scope == WIRE_SCOPE_ANY && packet->op == WIRE_PARKED)
        executor->may_ask_ahead = false;
    if (packet->op != WIRE_EXPIRED && packet->status & WIRE_PASSED_GPUS)
        ledger_note_gpu_task_waits(&executor->ledger);
    if (packet->op != WIRE_ASSIGN)
        return;
    if (packet->status & WIRE_PASSED_SIZED && answer.scope != WIRE_SCOPE_SIZED)
        executor->should_reserve = now >= executor->may_reserve_at;
    size_t limit = answer.is_known ? capacity_of(executor) : executor_limit(executor);
    if (executor->state == SERVING && packet->full && fit_is_sized(packet->details))
        receive_sized(executor, now, packet, answer.scope == WIRE_SCOPE_SIZED);
    else if (executor->state == SERVING && executor_tasks(executor) < limit)
        hold(executor, packet, NULL);
    else
        complete(executor, &packet->tasks[0], WIRE_NO_SLOT);
}

/* The submitter hears of the task through its session, and queues it again. */
bool executor_take_reserved(struct executor *executor, struct wire_task *task)
{
    if (!executor->has_new_reservation)
        return false;
    executor->has_new_reservation = false;
    *task = executor->reserved;
    executor->reserved.submitter.port = 0;
    complete(executor, &executor->reserved, WIRE_REFUSED);
    return true;
}

struct amounts *executor_book_reserved(struct executor *executor)
{
    executor->busy++;
    executor->tasks_taken++;
    return book(executor, &executor->ledger.reserved);
}

void executor_end_reservation(struct executor *executor, int64_t next_at)
{
    ledger_reserve(&executor->ledger, NULL);
    executor->is_room_stale = true;
    executor->should_reserve = false;
    executor->may_reserve_at = next_at;
    executor->reserve_tries = 0;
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
    bool is_free =
        executor->state == SERVING && executor_tasks(executor) < executor_limit(executor);
    executor->busy += is_free;
    return is_free;
}

void executor_vacate(struct executor *executor)
{
    executor->busy--;
    executor->watched -= executor->watched > 0;
    executor->is_room_stale |= ledger_keeps_for_gpus(&executor->ledger);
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
    for (; count && executor->held_count; count--) {
        const struct executor_assignment *last = held_at(executor, --executor->held_count);
        executor_unbook(executor, last->needs);
        complete(executor, &last->task, WIRE_NO_SLOT);
    }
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
    size_t tasks = executor_tasks(executor);
    if (tasks <= executor_limit(executor)) {
        executor->shed_at = NEVER;
        return 0;
    }
    size_t waiting = tasks - executor_limit(executor);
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
    requests_forget_all(&executor->requests);
    executor->must_replace = false;
}

const struct ledger *executor_ledger(const struct executor *executor)
{
    return &executor->ledger;
}

size_t executor_limit(const struct executor *executor)
{
    return ledger_limit(&executor->ledger);
}

size_t executor_tasks(const struct executor *executor)
{
    return executor->busy + executor->held_count;
}

uint16_t executor_slots(const struct executor *executor)
{
    return (uint16_t)executor->ledger.slots;
}

bool executor_keeps_order(const struct executor *executor)
{
    return executor->ledger.slots == 1;
}

size_t executor_busy_slots(const struct executor *executor)
{
    return MIN(executor->busy, executor_limit(executor));
}

bool executor_is_full(const struct executor *executor)
{
    return executor->busy >= executor_limit(executor);
}

uint64_t executor_tasks_taken(const struct executor *executor)
{
    return executor->tasks_taken;
}

/* What the executor lacks, and has not asked for yet. */
struct demand {
    enum wire_scope scope;
    size_t free;  /* for free slots */
    size_t ahead; /* to fill the window */
    size_t window;
};

static size_t count_room(const struct executor *executor, int64_t now, enum wire_scope scope)
{
    struct amounts room;
    return ledger_get_room(&executor->ledger, now, executor_tasks(executor), scope, &room);
}

/* A parked request shows that the switch has no backlog. */
static struct demand demand_for_any(struct executor *executor, int64_t now)
{
    const struct requests *requests = &executor->requests;
    bool holds_back = ledger_holds_back(&executor->ledger);
    size_t slots = holds_back ? executor_tasks(executor) + count_room(executor, now, WIRE_SCOPE_ANY)
                              : executor_limit(executor);
    size_t covered = executor_tasks(executor) + requests_wanted(requests, WIRE_SCOPE_ANY);
    size_t room = executor->burst - requests->unanswered.wanted[WIRE_SCOPE_ANY];
    struct demand demand = {.free = MIN(slots - MIN(covered, slots), room)};
    if (executor->may_ask_ahead && !requests->parked.wanted[WIRE_SCOPE_ANY] && !holds_back)
        demand.window = prefetch_window(&executor->prefetch, now);
    size_t goal = slots + demand.window;
    demand.ahead = MIN(goal - MIN(covered, goal), room) - demand.free;
    return demand;
}

/* Once the room has changed, the parked requests are to be replaced. That waits for the answers to
 * the others, which may change it again. A task to reserve for is wanted only from the backlog. */
static struct demand demand_of(struct executor *executor, int64_t now)
{
    struct requests *requests = &executor->requests;
    if (executor->state != SERVING || executor->delays_requests ||
        (executor->is_room_stale && requests_await_answer(requests)))
        return (struct demand){0};
    if (executor->is_room_stale) {
        executor->must_replace |= !TAILQ_EMPTY(&requests->parked.requests);
        executor->is_room_stale = false;
        requests_forget_parked(requests);
    }
    if (executor->should_reserve && !executor->ledger.is_reserving &&
        !requests_wanted(requests, WIRE_SCOPE_SIZED))
        return (struct demand){.scope = WIRE_SCOPE_SIZED, .ahead = 1};
    if (ledger_keeps_for_gpus(&executor->ledger) && !requests_wanted(requests, WIRE_SCOPE_GPUS) &&
        count_room(executor, now, WIRE_SCOPE_GPUS))
        return (struct demand){.scope = WIRE_SCOPE_GPUS, .free = 1};
    return demand_for_any(executor, now);
}

/* Each request states all that is free, so the newest always has room for a task that fits. */
void executor_add_request(struct executor *executor, int64_t now, struct wire_packet *completion)
{
    struct demand demand = demand_of(executor, now);
    completion->count = (uint16_t)(demand.free + demand.ahead);
    completion->ahead = (uint16_t)demand.ahead;
    completion->place = executor->place;
    if (!completion->count && !executor->must_replace)
        return;
    struct amounts room;
    if (demand.scope == WIRE_SCOPE_SIZED) {
        ledger_get_capacity(&executor->ledger, now, &room);
        executor->should_reserve = false;
        executor->may_reserve_at =
            now + clock_backoff(RESERVE_RETRY_FIRST, executor->reserve_tries++, RESERVE_RETRY_MAX);
    } else {
        ledger_get_room(&executor->ledger, now, executor_tasks(executor), demand.scope, &room);
    }
    completion->has_room = true;
    completion->room =
        understates_room(executor, now) ? fit_pack_understated(&room) : fit_pack_room(&room);
    completion->scope = demand.scope;
    completion->replaces = !executor->requests.by_ticket.count;
    executor->must_replace = false;
    requests_add(&executor->requests, now, completion);
}

bool executor_poll(struct executor *executor, int64_t now, struct wire_packet *packet)
{
    if (executor->state == LEAVING) {
        executor->state = LEFT;
        wire_clear(packet, WIRE_LEAVE);
        return true;
    }
    requests_forget_overdue(&executor->requests, now);
    executor->is_room_stale |= ledger_advance(&executor->ledger, now, executor_tasks(executor));

    struct demand demand = demand_of(executor, now);
    bool needs_refill = demand.ahead && demand.ahead >= demand.window / 2;
    if (!demand.free && !needs_refill && !executor->completion_count && !executor->must_replace)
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
        clock_min(requests_deadline(&executor->requests), ledger_deadline(&executor->ledger)));
}

bool executor_is_asking(const struct executor *executor)
{
    return requests_await_answer(&executor->requests);
}

int64_t executor_silence(const struct executor *executor, int64_t now)
{
    return executor->requests.owed_since == NEVER ? 0 : now - executor->requests.owed_since;
}
