#include "support/world.h"

#include "support/test.h"

/* As an executor gives a task between SIGTERM and SIGKILL. */
#define GRACE SECOND

static const struct call_keys keys = {"calls", "results"};

struct world_event {
    int64_t time;
    enum { DATAGRAM, SWEEP, PROBE, BEAT, SWITCH_DOWN, SWITCH_UP, TROUBLE } kind;
    size_t from; /* or the trouble */
    size_t to;
    struct wire_packet packet;
};

static void schedule(struct world *world, int64_t delay, struct world_event event)
{
    event.time = world->now + delay;
    *mem_append(world->events, world->event_count) = event;
}

static bool is_silent(const struct world *world, size_t host)
{
    if (host >= WORLD_CLIENTS)
        return world->switch_down[host - WORLD_CLIENTS];
    return host >= WORLD_SUBMITTERS &&
           world->executors[host - WORLD_SUBMITTERS].trouble != WORLD_WELL;
}

static void transmit(struct world *world, size_t from, size_t to, const struct wire_packet *packet)
{
    world->datagrams++;
    uint32_t fate = test_random(&world->seed, 100);
    int copies = fate >= 100 - world->loss_percent / 2 ? 2 : 1;
    for (int i = 0; i < copies && fate >= world->loss_percent && !is_silent(world, from); i++) {
        bool late = test_random(&world->seed, 100) < world->loss_percent / 2;
        int64_t delay =
            world->loss_percent ? test_random(&world->seed, late ? 300000000 : 200000) : 50000;
        schedule(world, delay, (struct world_event){0, DATAGRAM, from, to, *packet});
    }
}

static void through_switch(struct world *world, size_t from, size_t to,
                           const struct wire_packet *packet)
{
    struct rig *rig = &world->rigs[to - WORLD_CLIENTS];
    rig_send(rig, rig_host((uint8_t)from), packet);
    for (size_t i = 0; i < rig->reply_count; i++)
        transmit(world, to, rig->replies[i].to.ip - rig_host(0).ip, &rig->replies[i].packet);
}

static void start_switch(struct world *world, size_t index)
{
    const char *zeroed[] = {"queued",        "queued_1",       "queued_2",
                            "queued_3",      "add_ptr",        "retrieve_ptr",
                            "waiters",       "waiter_add_ptr", "waiter_retrieve_ptr",
                            "waiting_slots", "enqueued"};
    struct engine *engine = world->rigs[index].engine;
    for (size_t i = 0; i < ARRAY_LENGTH(zeroed); i++)
        for (uint32_t cell = 0; engine->kind->write(engine, zeroed[i], cell, 0); cell++)
            continue;
    rig_set(&world->rigs[index], "node_limit", world->placing ? 1 : 0);
    rig_set(&world->rigs[index], "rack_limit", world->placing ? 3 : 0);
    rig_set(&world->rigs[index], "epoch", 1 + test_random(&world->seed, UINT32_MAX));
    rig_set(&world->rigs[index], "queue_limit", world->queue_limit);
    world->switch_down[index] = false;
}

static void take_results(struct world *world, size_t host, const struct wire_packet *packet)
{
    struct span node;
    struct span results;
    assert_true(call_results_open(&keys, packet, &node, &results));
    for (struct call_result result; call_results_next(&results, &result);) {
        struct world_task *record = submitter_claim_loose(world->submitters[host], result.serial);
        if (!record)
            continue;
        assert_span_equal(result.data, (struct span){(char *)&record, sizeof(void *)});
        submitter_finish(world->submitters[host], result.serial);
        record->results++;
        record->ended_loose = true;
        world->finished++;
    }
}

static void deliver(struct world *world, const struct world_event *event)
{
    if (is_silent(world, event->to))
        return;
    if (event->to >= WORLD_CLIENTS) {
        through_switch(world, event->from, event->to, &event->packet);
        return;
    }
    struct standby *standby = &world->standbys[event->to];
    standby_hear(standby, event->from - WORLD_CLIENTS);
    if (standby->current != event->from - WORLD_CLIENTS ||
        (event->packet.op == WIRE_ACK && !event->packet.ticket))
        return;
    if (event->to < WORLD_SUBMITTERS && wire_has_results(&event->packet))
        take_results(world, event->to, &event->packet);
    else if (event->to < WORLD_SUBMITTERS)
        submitter_receive(world->submitters[event->to], world->now, &event->packet);
    else
        executor_receive(world->executors[event->to - WORLD_SUBMITTERS].machine, world->now,
                         &event->packet);
}

static struct world_task *record_of(struct world *world, const struct world_run *run)
{
    return &world->tasks[run->task.job][run->task.serial];
}

static void end_process(struct world *world, struct world_run *run)
{
    record_of(world, run)->processes -= run->is_alive && !run->is_call;
    run->is_alive = false;
}

static void take_back(struct world *world, struct world_run *run)
{
    if (!run->is_granted)
        return;
    record_of(world, run)->losses++;
    submitter_requeue(world->submitters[run->task.job], run->task.serial);
    run->is_granted = false;
}

static void beat(struct world *world, struct world_executor *executor, size_t job,
                 bool at_submitter)
{
    struct lease *lease = at_submitter ? &executor->leases_at[job] : &executor->own_leases[job];
    if (at_submitter ? executor->trouble == WORLD_WELL : executor->trouble != WORLD_CUT_OFF)
        lease_renew(lease);
    if (!lease_beat(lease, at_submitter ? LEASE_SUBMITTER_BEATS : LEASE_EXECUTOR_BEATS + 1))
        return;
    for (struct world_run *run = executor->runs; run && run < executor->runs + executor->run_count;
         run++) {
        if (run->task.job != job || (at_submitter && run->is_loose))
            continue;
        world->leases_ended += at_submitter && run->is_granted;
        if (at_submitter && executor->trouble == WORLD_HUNG) /* nobody can end it */
            end_process(world, run);
        if (at_submitter)
            take_back(world, run);
        else
            run->ends_at = clock_min(run->ends_at, world->now + GRACE);
        run->is_dropped = true;
    }
}

/* All but the first provide the tag. */
static struct wire_place place_of(size_t executor)
{
    return (struct wire_place){(uint16_t)(1 + executor), (uint16_t)(1 + executor / 2),
                               PLACEMENT_FUNCTIONS | (executor ? WORLD_TAG : 0)};
}

static void start_executor(struct world *world, size_t index)
{
    world->executors[index].machine =
        executor_create(WORLD_SLOTS, world->reserve, UINT32_MAX - test_random(&world->seed, 1000));
    executor_set_place(world->executors[index].machine, place_of(index));
    world->executors[index].ledger = (struct ledger){0};
    ledger_set_clock(&world->executors[index].ledger, world->now, world->now);
    for (size_t serial = 0; serial < WORLD_TASKS; serial++)
        world->tasks[WORLD_CALLER][serial].loose_runs[index] = 0;
    world->standbys[WORLD_SUBMITTERS + index] = standby_create(world->switch_count);
}

static void set_trouble(struct world *world, size_t index, enum world_trouble trouble)
{
    struct world_executor *executor = &world->executors[index];
    executor->trouble = trouble;
    if (trouble != WORLD_KILLED)
        return;
    for (size_t i = 0; i < executor->run_count; i++) {
        end_process(world, &executor->runs[i]);
        take_back(world, &executor->runs[i]);
    }
    executor->run_count = 0;
    executor_destroy(executor->machine);
    start_executor(world, index);
}

static void beat_host(struct world *world, size_t host)
{
    for (size_t i = 0; host < WORLD_SUBMITTERS && i < WORLD_EXECUTORS; i++)
        beat(world, &world->executors[i], host, true);
    for (size_t job = 0; host >= WORLD_SUBMITTERS && job < WORLD_SUBMITTERS; job++)
        beat(world, &world->executors[host - WORLD_SUBMITTERS], job, false);
}

static void handle(struct world *world, const struct world_event *event)
{
    switch (event->kind) {
    case DATAGRAM:
        deliver(world, event);
        break;
    case SWEEP:
        through_switch(world, event->to, event->to, &(struct wire_packet){.op = WIRE_SWEEP});
        schedule(world, WIRE_SWEEP_PERIOD, *event);
        break;
    case PROBE:
        standby_tick(&world->standbys[event->to]);
        for (size_t i = 0; i < world->switch_count; i++)
            transmit(world, event->to, WORLD_CLIENTS + i, &(struct wire_packet){.op = WIRE_SUBMIT});
        schedule(world, STANDBY_PROBE_PERIOD, *event);
        break;
    case BEAT:
        beat_host(world, event->to);
        schedule(world, LEASE_BEAT, *event);
        break;
    case SWITCH_DOWN:
        world->switch_down[event->to] = true;
        break;
    case SWITCH_UP:
        start_switch(world, event->to);
        break;
    case TROUBLE:
        set_trouble(world, event->to, (enum world_trouble)event->from);
        break;
    }
}

static void return_by_switch(struct world *world, struct world_executor *executor,
                             const struct world_run *run)
{
    size_t host = WORLD_SUBMITTERS + (size_t)(executor - world->executors);
    struct wire_packet packet;
    call_results_start(&packet, &run->task, span_of("node"));
    call_results_add(&packet, &(struct call_result){.serial = run->task.serial,
                                                    .data = {run->argument, sizeof run->argument}});
    call_results_seal(&keys, &packet);
    executor_vacate(executor->machine);
    executor_add_request(executor->machine, world->now, &packet);
    transmit(world, host, WORLD_CLIENTS + world->standbys[host].current, &packet);
}

/* A hold waits in the stream while the executor is in trouble. */
static void hold(struct world *world, struct world_executor *executor, struct world_run *run)
{
    run->is_loose = false;
    run->is_granted = submitter_claim_loose(world->submitters[run->task.job], run->task.serial);
    if (!run->is_granted)
        return;
    assert_int_equal(record_of(world, run)->starts++, record_of(world, run)->losses);
    lease_renew(&executor->leases_at[run->task.job]);
    world->holds++;
}

/* Returns when the run next needs a look. */
static int64_t advance_run(struct world *world, struct world_executor *executor,
                           struct world_run *run)
{
    bool may_hold = run->is_loose && !run->is_dropped && executor->trouble == WORLD_WELL &&
                    run->hold_at < run->ends_at;
    if (may_hold && run->hold_at > world->now)
        return run->hold_at;
    if (may_hold)
        hold(world, executor, run);
    if (run->ends_at > world->now)
        return run->ends_at;
    end_process(world, run);
    if (run->holds_slot && executor->trouble != WORLD_HUNG) {
        if (run->is_loose && !run->is_dropped)
            return_by_switch(world, executor, run);
        else
            executor_release(executor->machine, &run->task, WIRE_RAN);
        run->holds_slot = false;
    }
    if (executor->trouble == WORLD_WELL && run->is_dropped) /* the stream's end gets through */
        take_back(world, run);
    if (executor->trouble == WORLD_WELL && run->is_granted) {
        submitter_finish(world->submitters[run->task.job], run->task.serial);
        record_of(world, run)->results++;
        run->is_granted = false;
        world->finished++;
    }
    return NEVER;
}

static struct world_run *start_run(struct world *world, struct world_executor *executor,
                                   struct wire_task task)
{
    size_t index = (size_t)(executor - world->executors);
    assert_false(world->tasks[task.job][task.serial].placement.tags & ~place_of(index).tags);
    int64_t share = 1 + test_random(&world->seed, test_random(&world->seed, 10) ? 20 : 1000);
    struct world_run *run = mem_append(executor->runs, executor->run_count);
    *run = (struct world_run){.task = task,
                              .ends_at = world->now + world->longest_task / 1000 * share,
                              .holds_slot = true,
                              .is_alive = true};
    return run;
}

/* However often the network repeats a call, an executor runs it once. */
static bool start_loose(struct world *world, struct world_executor *executor, struct wire_task task)
{
    const struct wire_detail *detail = executor_detail(executor->machine, world->now);
    struct call call;
    if (!detail || !call_is_present(detail))
        return false;
    assert_true(call_open(&keys, task.serial, detail, &call));
    if (!ledger_admit(&executor->ledger, world->now, task.serial, call.issued_at, detail->tags))
        return false;
    assert_int_equal(world->tasks[task.job][task.serial].loose_runs[executor - world->executors]++,
                     0);
    struct world_run *run = start_run(world, executor, task);
    run->is_call = run->is_loose = true;
    run->hold_at = world->now + CALL_HOLD_AFTER;
    memcpy(run->argument, call.argument.data, sizeof run->argument);
    return true;
}

static void claim(struct world *world, struct world_executor *executor, struct wire_task task)
{
    assert_in_range(executor_busy_slots(executor->machine), 1, WORLD_SLOTS);
    if (start_loose(world, executor, task))
        return;
    bool reached = executor->trouble == WORLD_WELL;
    struct world_task *record =
        reached ? submitter_claim(world->submitters[task.job], task.serial) : NULL;
    if (!record) {
        executor_release(executor->machine, &task, reached ? WIRE_REFUSED : WIRE_UNREACHABLE);
        return;
    }
    assert_int_equal(record->starts++, record->losses);
    assert_int_equal(record->processes++, 0);
    lease_renew(&executor->leases_at[task.job]);
    if (record->placement.tags & PLACEMENT_FUNCTIONS)
        ledger_note_grant(&executor->ledger, task.serial, record->placement.tags);
    start_run(world, executor, task)->is_granted = true;
}

static int64_t poll_executor(struct world *world, size_t index)
{
    struct world_executor *executor = &world->executors[index];
    size_t host = WORLD_SUBMITTERS + index;
    size_t kept = 0;
    for (size_t i = 0; i < executor->run_count; i++) {
        advance_run(world, executor, &executor->runs[i]);
        if (executor->runs[i].holds_slot || executor->runs[i].is_granted)
            executor->runs[kept++] = executor->runs[i];
    }
    executor->run_count = kept;
    bool works = executor->trouble == WORLD_WELL || executor->trouble == WORLD_CUT_OFF;
    for (struct wire_task task; works && executor_take(executor->machine, &task);)
        claim(world, executor, task);
    for (struct wire_packet packet; works && executor_poll(executor->machine, world->now, &packet);)
        transmit(world, host, WORLD_CLIENTS + world->standbys[host].current, &packet);
    int64_t deadline = works ? executor_deadline(executor->machine) : NEVER;
    for (size_t i = 0; i < executor->run_count; i++)
        deadline = clock_min(deadline, advance_run(world, executor, &executor->runs[i]));
    return deadline;
}

/* A call's argument is the address of its record. */
static bool seal(void *context, void *task, int64_t now, struct wire_detail *detail)
{
    const struct world *world = context;
    const struct world_task *record = task;
    if (!detail || !(record->placement.tags & PLACEMENT_FUNCTIONS))
        return false;
    call_seal(&keys, (uint64_t)(record - world->tasks[WORLD_CALLER]),
              &(struct call){1, now, {(char *)&task, sizeof task}}, detail);
    return true;
}

static struct placement choose_placement(struct world *world, size_t host)
{
    struct placement placement = {
        .tags = world->calling && host == WORLD_CALLER ? PLACEMENT_FUNCTIONS : 0};
    if (!world->placing)
        return placement;
    uint16_t node = (uint16_t)test_random(&world->seed, WORLD_EXECUTORS + 2);
    placement.nodes[0] = placement.nodes[1] = placement.nodes[2] = node;
    placement.priority = (uint8_t)test_random(&world->seed, WIRE_PRIORITIES);
    placement.tags |= test_random(&world->seed, 3) ? 0 : WORLD_TAG;
    return placement;
}

static int64_t poll_submitter(struct world *world, size_t host)
{
    struct submitter *submitter = world->submitters[host];
    for (size_t room = host ? submitter_room(submitter)
                            : submitter_fair_room(submitter, world->now);
         room && world->added[host] < WORLD_TASKS; room--) {
        uint64_t serial = world->added[host]++;
        struct world_task *record = &world->tasks[host][serial];
        record->placement = choose_placement(world, host);
        submitter_add_placed(submitter, world->now, serial, record, &record->placement);
    }
    for (struct wire_packet packet; submitter_poll(submitter, world->now, &packet);)
        transmit(world, host, WORLD_CLIENTS + world->standbys[host].current, &packet);
    return submitter_deadline(submitter);
}

void world_step(struct world *world)
{
    int64_t deadline = NEVER;
    for (size_t i = 0; i < WORLD_EXECUTORS; i++)
        deadline = clock_min(deadline, poll_executor(world, i));
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++)
        deadline = clock_min(deadline, poll_submitter(world, i));
    assert_true(deadline > world->now); /* or the program would spin */
    size_t first = 0;
    for (size_t i = 1; i < world->event_count; i++)
        if (world->events[i].time < world->events[first].time)
            first = i;
    struct world_event event = world->events[first];
    world->now = clock_min(deadline, event.time);
    if (event.time == world->now) {
        memmove(&world->events[first], &world->events[first + 1],
                (--world->event_count - first) * sizeof event);
        handle(world, &event);
    }
}

void world_open(struct world *world)
{
    for (size_t i = 0; i < world->switch_count; i++) {
        start_switch(world, i);
        schedule(world, WIRE_SWEEP_PERIOD,
                 (struct world_event){.kind = SWEEP, .to = WORLD_CLIENTS + i});
    }
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++) {
        world->submitters[i] = submitter_create(i, 1);
        submitter_set_sender(world->submitters[i], seal, world);
        world->standbys[i] = standby_create(world->switch_count);
    }
    for (size_t i = 0; i < WORLD_EXECUTORS; i++)
        start_executor(world, i);
    for (size_t host = 0; host < WORLD_CLIENTS; host++) {
        schedule(world, test_random(&world->seed, LEASE_BEAT),
                 (struct world_event){.kind = BEAT, .to = host});
        if (world->switch_count > 1)
            schedule(world, 0, (struct world_event){.kind = PROBE, .to = host});
    }
}

void world_close(struct world *world)
{
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++)
        submitter_destroy(world->submitters[i]);
    for (size_t i = 0; i < WORLD_EXECUTORS; i++) {
        executor_destroy(world->executors[i].machine);
        free(world->executors[i].runs);
    }
    free(world->events);
}

void world_plan_outage(struct world *world, size_t index, int64_t start, int64_t duration)
{
    schedule(world, start, (struct world_event){.kind = SWITCH_DOWN, .to = index});
    schedule(world, start + duration, (struct world_event){.kind = SWITCH_UP, .to = index});
}

void world_plan_trouble(struct world *world, size_t executor, enum world_trouble trouble,
                        int64_t start, int64_t duration)
{
    schedule(world, start, (struct world_event){.kind = TROUBLE, .from = trouble, .to = executor});
    schedule(world, start + duration,
             (struct world_event){.kind = TROUBLE, .from = WORLD_WELL, .to = executor});
}
