#include "support/search.h"

#include "support/test.h"

#include <sodium.h>
#include <stdio.h>

#include "base/idmap.h"
#include "falcon/proto/fit.h"

enum { TASKS_MAX = 8, IN_FLIGHT_MAX = 12, FIRST_EXECUTOR = 10, LEAVER = 20, CONTROL = 30 };

/* The ticket of a request that asks ahead, and of one that is replaced. The others have 0. */
enum { AHEAD_TICKET = 1, REPLACED_TICKET = -1 };

struct state {
    struct stepper_registers registers;
    uint8_t assigned[TASKS_MAX];
    uint8_t completed[TASKS_MAX];
    uint8_t returned[TASKS_MAX];
    uint8_t given_back[TASKS_MAX]; /* how often */
    uint8_t
        head_ticket[TASKS_MAX]; /* of the list that takes it to the head, until it is assigned */
    bool is_at_head[TASKS_MAX]; /* that list has been acknowledged */
    uint8_t fetched[4];         /* by executor, the tasks of its request that asks ahead */
    bool was_queued[TASKS_MAX]; /* with drops: it was seen in a ring since it was last sent */
    enum { INTACT, DROPPED, RECOVERING } phase;
    uint32_t offers;
    uint32_t in_flight_count;
    struct stepper_packet
        in_flight[IN_FLIGHT_MAX]; /* sorted, so that equal states have equal bytes */
};

struct search {
    const struct search_scenario *scenario;
    struct stepper *stepper;
    struct idmap seen;         /* the visited states, by a 64-bit hash */
    uint8_t owners[TASKS_MAX]; /* by serial, the index of the task's list */
    size_t task_count;
    uint64_t slot_count;
    uint64_t passing_slots; /* those that leave, or are replaced */
    bool has_policies;
    uint32_t ring_size;
    uint32_t priorities;
    size_t final_states;
    const char *verdict;
};

static int compare_packets(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct stepper_packet));
}

static void add_in_flight(struct state *state, const struct stepper_packet *packet)
{
    assert_true(state->in_flight_count < IN_FLIGHT_MAX);
    state->in_flight[state->in_flight_count++] = *packet;
    qsort(state->in_flight, state->in_flight_count, sizeof *packet, compare_packets);
}

static void send_from(struct state *state, struct address from, const struct wire_packet *packet)
{
    char room[FRAME_SIZE_MAX];
    struct span frame = rig_frame(from, packet, room);
    struct stepper_packet sent = {.size = (uint16_t)frame.size};
    memcpy(sent.frame, frame.data, frame.size);
    add_in_flight(state, &sent);
}

static const struct search_list *list_of(const struct search *search, uint64_t serial)
{
    return &search->scenario->lists[search->owners[serial]];
}

static void add_task(const struct search *search, struct wire_packet *packet, uint64_t serial)
{
    const struct search_list *list = list_of(search, serial);
    packet->op = WIRE_SUBMIT;
    packet->priority = list->priority;
    packet->full = list->tags || list->cpus;
    if (list->cpus)
        fit_write_needs(&(struct amounts){.cpus = list->cpus, .gpus = list->gpus},
                        &packet->details[packet->count]);
    packet->details[packet->count].tags = list->tags;
    packet->tasks[packet->count++] =
        (struct wire_task){.serial = serial, .nodes = {list->node, list->node, list->node}};
}

static void state_room(struct wire_packet *request, uint16_t cpus, uint16_t gpus)
{
    request->has_room = cpus != 0;
    request->room = fit_pack_room(&(struct amounts){.cpus = cpus, .gpus = gpus});
}

static bool fits(const struct search_list *list, const struct search_executor *executor)
{
    return list->cpus <= executor->cpus && list->gpus <= executor->gpus;
}

static bool can_be_placed(const struct search *search, uint64_t serial)
{
    bool can = false;
    for (const struct search_executor *at = search->scenario->executors;
         at < search->scenario->executors + 3; at++)
        can |= at->slots && !(list_of(search, serial)->tags & ~at->place.tags) &&
               fits(list_of(search, serial), at);
    return can;
}

static uint16_t rack_of(const struct search *search, uint16_t node)
{
    for (size_t i = 0; i < 3; i++)
        if (search->scenario->executors[i].place.node == node)
            return search->scenario->executors[i].place.rack;
    return 0;
}

static const char *check_assignment(const struct search *search, struct state *state,
                                    const struct wire_task *task, struct wire_place place)
{
    if (task->serial == 0 || task->serial > search->task_count)
        return "a task was invented";
    if (state->assigned[task->serial]++)
        return "a task was doubled";
    const struct search_list *list = list_of(search, task->serial);
    if (list->tags & ~place.tags)
        return "a task went to an executor without its tag";
    bool in_rack = place.rack && place.rack == rack_of(search, list->node);
    if (list->node && list->node != place.node &&
        task->skips < (in_rack ? search->scenario->node_limit : search->scenario->rack_limit))
        return "a task left its data too soon";
    if (!search->has_policies && !list->priority &&
        control_plane_read(search->stepper->engine, "queued_1"))
        return "a task passed one of a higher priority";
    for (size_t other = 1; other <= search->task_count; other++)
        if (state->phase == INTACT && state->is_at_head[other] &&
            !state->head_ticket[task->serial] && !search->has_policies &&
            list_of(search, other)->priority == list->priority)
            return "a task that was given back lost its turn";
    state->head_ticket[task->serial] = state->is_at_head[task->serial] = false;
    return NULL;
}

/* An executor runs the task if it has a slot for it, and otherwise gives it back. */
static const char *answer_assignment(const struct search *search, struct state *state,
                                     const struct rig_reply *reply, struct wire_packet *answer)
{
    const struct wire_task *task = reply->packet.tasks;
    size_t executor = (size_t)(reply->to.port - rig_host(FIRST_EXECUTOR).port);
    const char *verdict = check_assignment(search, state, task, answer->place);
    answer->op = WIRE_COMPLETE;
    answer->count = executor < 3;
    if (!verdict && list_of(search, task->serial)->cpus) {
        const struct search_executor *given = &search->scenario->executors[executor];
        answer->count = given->slots;
        if (!fits(list_of(search, task->serial), given) || reply->packet.count)
            return "an executor was overcommitted";
    }
    answer->tasks[0] = (struct wire_task){.serial = task->serial, .submitter = task->submitter};
    if (!verdict && reply->packet.ticket == AHEAD_TICKET &&
        ++state->fetched[executor] > search->scenario->executors[executor].slots) {
        answer->status = WIRE_NO_SLOT;
        answer->count = 0;
        state->assigned[task->serial]--;
    }
    return verdict;
}

/* The ticket tells the ACK's task, and which of its returns it answers. */
static void send_to_head(const struct search *search, struct state *state, uint64_t serial,
                         struct wire_packet *list)
{
    add_task(search, list, serial);
    list->status = (enum wire_status)WIRE_AT_HEAD;
    list->ticket = (uint32_t)serial + TASKS_MAX * state->given_back[serial];
    state->given_back[serial] += !search->has_policies; /* the switch may return it for ever */
    state->head_ticket[serial] = (uint8_t)list->ticket;
}

static void note_ack(struct state *state, const struct wire_packet *ack)
{
    size_t serial = ack->ticket % TASKS_MAX;
    if (!serial || state->head_ticket[serial] != ack->ticket)
        return;
    state->is_at_head[serial] = !ack->count;
    if (ack->count)
        state->head_ticket[serial] = 0;
}

/* Lets the client that receives `reply` answer it. Returns a violation, or NULL. */
static const char *answer_reply(const struct search *search, struct state *state,
                                const struct rig_reply *reply)
{
    const struct wire_packet *packet = &reply->packet;
    uint64_t serial = packet->tasks[0].serial;
    size_t executor = (size_t)(reply->to.port - rig_host(FIRST_EXECUTOR).port);
    bool stays = executor < 3;
    struct wire_packet answer = {.place = stays ? search->scenario->executors[executor].place
                                                : (struct wire_place){0}};
    const char *verdict = NULL;
    if (packet->op == WIRE_ASSIGN) {
        verdict = answer_assignment(search, state, reply, &answer);
    } else if (packet->op == WIRE_COMPLETED) {
        if (reply->to.port != rig_host(search->owners[serial]).port ||
            (packet->status == WIRE_RAN && state->completed[serial]++))
            return "a completion went astray";
        if (packet->status == WIRE_UNSUITED && !can_be_placed(search, serial))
            state->returned[serial]++;
        else if (packet->status == WIRE_NO_SLOT)
            send_to_head(search, state, serial, &answer);
        else if (packet->status != WIRE_RAN)
            add_task(search, &answer, serial);
    } else if (packet->op == WIRE_ACK) {
        note_ack(state, packet);
        for (size_t i = 0; i < packet->count; i++)
            add_task(search, &answer, packet->tasks[i].serial);
    } else if (packet->op == WIRE_EXPIRED && stays) {
        answer.op = WIRE_REQUEST;
        answer.count = packet->count;
    }
    if (stays)
        state_room(&answer, search->scenario->executors[executor].cpus,
                   search->scenario->executors[executor].gpus);
    for (size_t i = 0; answer.op == WIRE_SUBMIT && i < answer.count; i++)
        state->was_queued[answer.tasks[i].serial] = false;
    if (answer.op)
        send_from(state, reply->to, &answer);
    return verdict;
}

static uint64_t tasks_queued(const struct search *search)
{
    return control_plane_read(search->stepper->engine, "queued") +
           control_plane_read(search->stepper->engine, "queued_1");
}

/* Checks two invariants of each state in which no packet is recirculating. Every slot is either
 * parked or in a request in flight. No task waits while a request is parked, unless a policy may
 * pass over it. Together they mean that a queue always drains. The engine must hold the state's
 * registers. */
static const char *check_invariants(const struct search *search, const struct state *state)
{
    uint64_t waiting = control_plane_read(search->stepper->engine, "waiting_slots");
    uint64_t slots = waiting;
    if (state->phase == DROPPED)
        return NULL;
    for (const struct stepper_packet *at = state->in_flight;
         at < state->in_flight + state->in_flight_count; at++) {
        struct wire_packet packet;
        if (at->recirculated)
            return NULL;
        assert_true(wire_decode(span_skip((struct span){at->frame, at->size}, FRAME_HEADERS_SIZE),
                                RIG_TOKEN, &packet));
        slots += packet.op == WIRE_SUBMIT ? 0 : (uint16_t)(packet.count - packet.ahead);
    }
    bool may_be_served = state->phase == RECOVERING && state->in_flight_count;
    if (waiting && !search->has_policies && !may_be_served && tasks_queued(search))
        return "a task was stranded";
    if (slots < search->slot_count || slots > search->slot_count + search->passing_slots)
        return "a slot was lost or doubled";
    return NULL;
}

/* Checks a state with no packet in flight. If tasks that could be placed still wait, it sends an
 * offer. Each offer adds a skip to every task that it does not place, so rack_limit bounds them. */
static const char *check_quiescent(struct search *search, struct state *state)
{
    uint64_t unplaceable = 0;
    bool unfinished = false;
    for (size_t serial = 1; serial <= search->task_count; serial++) {
        unplaceable += !can_be_placed(search, serial) && !state->returned[serial];
        unfinished |= can_be_placed(search, serial) && !state->completed[serial];
    }
    if (unfinished && tasks_queued(search) > unplaceable) {
        send_from(state, rig_host(CONTROL), &(struct wire_packet){.op = WIRE_LEAVE});
        return state->offers++ > search->scenario->rack_limit ? "a task was never placed" : NULL;
    }
    search->final_states++;
    return unfinished || tasks_queued(search) != unplaceable ? "a task was lost" : NULL;
}

/* Counts how often each task is in the rings. Returns whether they agree with their counters. */
static bool read_queues(const struct search *search, uint8_t copies[TASKS_MAX])
{
    const uint64_t *serials = stepper_cells(search->stepper, "task_serial");
    bool agree = true;
    for (uint32_t priority = 0; priority < search->priorities; priority++) {
        uint32_t head = (uint32_t)stepper_cells(search->stepper, "retrieve_ptr")[priority];
        uint32_t size = (uint32_t)stepper_cells(search->stepper, "add_ptr")[priority] - head;
        agree &= size == *stepper_cells(search->stepper, priority ? "queued_1" : "queued");
        for (uint32_t i = 0; agree && i < size; i++)
            copies[serials[priority * search->ring_size + (head + i) % search->ring_size]]++;
    }
    return agree;
}

/* Does the same for the slots that each executor has parked. */
static bool read_waiters(const struct search *search, uint64_t parked[3])
{
    const struct stepper *stepper = search->stepper;
    uint32_t head = (uint32_t)*stepper_cells(stepper, "waiter_retrieve_ptr");
    uint32_t size = (uint32_t)*stepper_cells(stepper, "waiter_add_ptr") - head;
    uint64_t total = 0;
    if (size != *stepper_cells(stepper, "waiters"))
        return false;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t cell = (head + i) % STEPPER_WAITERS_SIZE;
        uint64_t executor =
            stepper_cells(stepper, "waiter_port")[cell] - rig_host(FIRST_EXECUTOR).port;
        total += stepper_cells(stepper, "waiter_wanted")[cell];
        if (executor < 3)
            parked[executor] += stepper_cells(stepper, "waiter_wanted")[cell];
    }
    return total == *stepper_cells(stepper, "waiting_slots");
}

static const char *note_queued(const struct search *search, struct state *state)
{
    uint8_t copies[TASKS_MAX] = {0};
    if (!read_queues(search, copies))
        return "a ring is corrupt";
    for (size_t serial = 1; serial <= search->task_count; serial++)
        state->was_queued[serial] = !state->assigned[serial] && state->phase != RECOVERING &&
                                    (state->was_queued[serial] || copies[serial]);
    return NULL;
}

/* Is called when all is quiet after the drop, which may have cost the rings one task. */
static const char *recover(const struct search *search, struct state *state)
{
    uint8_t copies[TASKS_MAX] = {0};
    uint64_t parked[3] = {0};
    size_t lost = 0;
    if (!read_queues(search, copies) || !read_waiters(search, parked))
        return "a ring is corrupt";
    for (uint8_t i = 0; i < 3; i++) {
        struct wire_packet list = {0};
        for (size_t serial = 1; serial <= search->task_count; serial++) {
            if (search->owners[serial] != i || copies[serial] || state->completed[serial] ||
                state->returned[serial])
                continue;
            lost += state->was_queued[serial];
            state->assigned[serial] = 0;
            add_task(search, &list, serial);
        }
        if (list.count)
            send_from(state, rig_host(i), &list);
        const struct search_executor *executor = &search->scenario->executors[i];
        if (parked[i] > executor->slots)
            return "a slot was lost or doubled";
        struct wire_packet request = {.op = WIRE_REQUEST,
                                      .count = (uint16_t)(executor->slots - parked[i]),
                                      .place = executor->place};
        state_room(&request, executor->cpus, executor->gpus);
        if (request.count)
            send_from(state, rig_host(FIRST_EXECUTOR + i), &request);
    }
    send_from(state, rig_host(CONTROL), &(struct wire_packet){.op = WIRE_SWEEP});
    state->phase = RECOVERING;
    state->offers = 0;
    memset(state->was_queued, 0, sizeof state->was_queued);
    return lost > 1 ? "a drop lost more than one queued task" : NULL;
}

/* The hash of the registers is the key for the rest. */
static uint64_t hash_of(const struct search *search, const struct state *state)
{
    static const uint8_t no_key[crypto_shorthash_KEYBYTES];
    uint8_t key[crypto_shorthash_KEYBYTES] = {0};
    uint64_t hash = 0;
    crypto_shorthash(key, (const uint8_t *)state->registers.cells,
                     search->stepper->cell_count * sizeof *state->registers.cells, no_key);
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)state + offsetof(struct state, assigned),
                     offsetof(struct state, in_flight) - offsetof(struct state, assigned) +
                         state->in_flight_count * sizeof *state->in_flight,
                     key);
    return hash;
}

/* Applies a pass, or the part of it that `drop` leaves. The engine holds the registers after it. */
static const char *advance(struct search *search, struct state *state,
                           const struct stepper_result *result, enum passes_drop drop)
{
    state->phase = drop ? DROPPED : state->phase;
    if (result->recirculated.size && passes_keeps_packet(drop))
        add_in_flight(state, &result->recirculated);
    const char *verdict = result->replied && passes_keeps_reply(drop)
                              ? answer_reply(search, state, &result->reply)
                              : NULL;
    verdict = verdict || !search->scenario->drops ? verdict : note_queued(search, state);
    verdict = verdict ? verdict : check_invariants(search, state);
    if (verdict || state->in_flight_count)
        return verdict;
    return state->phase == DROPPED ? recover(search, state) : check_quiescent(search, state);
}

static void explore(struct search *search, const struct state *state, uint64_t own_hash)
{
    idmap_put(&search->seen, own_hash, search);
    unsigned outcomes = search->scenario->drops && state->phase == INTACT ? PASSES_OUTCOMES : 1;
    for (size_t i = 0; i < state->in_flight_count && !search->verdict; i++) {
        struct stepper_result result;
        struct stepper_registers after;
        stepper_restore(search->stepper, &state->registers);
        stepper_pass(search->stepper, &state->in_flight[i], &result);
        stepper_save(search->stepper, &after);
        for (enum passes_drop drop = 0; drop < outcomes && !search->verdict; drop++) {
            if (drop && !(result.replied && !passes_keeps_reply(drop)) &&
                !(result.recirculated.size && !passes_keeps_packet(drop)))
                continue;
            struct state next = *state;
            next.registers = after;
            memmove(&next.in_flight[i], &next.in_flight[i + 1],
                    (--next.in_flight_count - i) * sizeof *next.in_flight);
            if (drop)
                stepper_restore(search->stepper, &after);
            const char *verdict = advance(search, &next, &result, drop);
            const char *sought = search->scenario->sought;
            if (verdict && (!sought || strcmp(verdict, sought) == 0))
                search->verdict = verdict;
            uint64_t hash = hash_of(search, &next);
            if (!verdict && !idmap_get(&search->seen, hash))
                explore(search, &next, hash);
        }
    }
}

static void send_first_requests(struct state *state, struct address from,
                                const struct search_executor *executor)
{
    struct wire_packet request = {.op = WIRE_REQUEST,
                                  .count = (uint16_t)(executor->slots + executor->ahead),
                                  .ahead = executor->ahead,
                                  .ticket = executor->ahead ? AHEAD_TICKET : 0,
                                  .place = executor->place,
                                  .replaces = executor->earlier_cpus != 0};
    state_room(&request, executor->cpus, executor->gpus);
    if (request.count)
        send_from(state, from, &request);
    request =
        (struct wire_packet){.op = WIRE_REQUEST, .count = 1, .ticket = (uint32_t)REPLACED_TICKET};
    state_room(&request, executor->earlier_cpus, 0);
    if (executor->earlier_cpus)
        send_from(state, from, &request);
}

static void set_initial_state(struct search *search, struct state *state)
{
    const struct search_scenario *scenario = search->scenario;
    for (uint8_t i = 0; i < 3; i++) {
        struct wire_packet list = {0};
        while (list.count < scenario->lists[i].count) {
            search->owners[++search->task_count] = i;
            add_task(search, &list, search->task_count);
        }
        if (list.count)
            send_from(state, rig_host(i), &list);
        const struct search_executor *executor = &scenario->executors[i];
        send_first_requests(state, rig_host(FIRST_EXECUTOR + i), executor);
        search->passing_slots += executor->earlier_cpus != 0;
        stepper_set_rack(search->stepper, executor->place.node, executor->place.rack);
        search->slot_count += executor->slots;
    }
    if (scenario->sweep)
        send_from(state, rig_host(CONTROL), &(struct wire_packet){.op = WIRE_SWEEP});
    if (scenario->leaver) {
        search->passing_slots++;
        send_from(state, rig_host(LEAVER), &(struct wire_packet){.op = WIRE_REQUEST, .count = 1});
        send_from(state, rig_host(LEAVER), &(struct wire_packet){.op = WIRE_LEAVE});
    }
    struct rig rig = {.engine = search->stepper->engine};
    rig_set(&rig, "node_limit", scenario->node_limit);
    rig_set(&rig, "rack_limit", scenario->rack_limit);
    stepper_save(search->stepper, &state->registers);
}

unsigned search_features_if_large(unsigned features)
{
    return getenv("ALL_SCENARIOS") ? features : WIRE_LACKS_ALL;
}

struct search_scenario search_shortened(struct search_scenario scenario)
{
    if (!getenv("ALL_SCENARIOS"))
        scenario.lists[0].count--;
    return scenario;
}

const char *search_check(struct search_scenario scenario, enum stepper_fault fault)
{
    struct stepper_config config = {scenario.ring_size ? scenario.ring_size : 2, 1, false, false,
                                    fault};
    for (size_t i = 0; i < 3; i++) {
        config.has_policies |=
            scenario.lists[i].node || scenario.lists[i].tags || scenario.lists[i].cpus;
        config.has_needs |= scenario.lists[i].cpus != 0;
        config.priorities = scenario.lists[i].priority ? 2 : config.priorities;
    }
    struct search search = {.scenario = &scenario,
                            .stepper = stepper_create(&config),
                            .has_policies = config.has_policies,
                            .ring_size = config.ring_size,
                            .priorities = config.priorities};
    struct state state = {0};
    set_initial_state(&search, &state);
    explore(&search, &state, hash_of(&search, &state));
    const char *verdict = search.verdict        ? search.verdict
                          : search.final_states ? "sound"
                                                : "endless";
    printf("%zu states: %s\n", search.seen.count, verdict);
    idmap_free(&search.seen);
    stepper_destroy(search.stepper);
    return verdict;
}
