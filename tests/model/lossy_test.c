/* The real submitter and executor state machines, and the compiled program, in virtual time on a
 * network that drops, doubles and reorders datagrams. Claims are direct calls, as streams are
 * reliable. */

#include "support/rig.h"
#include "support/test.h"

#include "falcon/executor.h"
#include "falcon/submitter.h"

enum {
    SUBMITTERS = 2,
    EXECUTORS = 3,
    SWITCH = SUBMITTERS + EXECUTORS,
    SLOTS = 3,
    TASKS = 120,
    SEEDS = 150
};

struct event {
    int64_t time;
    enum { DATAGRAM, TASK_END, SWEEP, RESTART } kind;
    uint8_t from;
    uint8_t to;
    struct wire_packet packet;
};

struct world {
    uint64_t seed;
    uint32_t loss_percent;
    int64_t now;
    struct event *events;
    size_t event_count;
    struct rig rig;
    uint32_t queue_limit;
    struct submitter *submitters[SUBMITTERS];
    struct executor *executors[EXECUTORS];
    uint64_t added[SUBMITTERS];
    unsigned runs[SUBMITTERS][TASKS];
    size_t finished;
    size_t datagrams;
};

static void schedule(struct world *world, int64_t delay, struct event event)
{
    event.time = world->now + delay;
    *mem_append(world->events, world->event_count) = event;
}

static void transmit(struct world *world, uint8_t from, uint8_t to,
                     const struct wire_packet *packet)
{
    world->datagrams++;
    uint32_t fate = test_random(&world->seed, 100);
    int copies = fate < world->loss_percent ? 0 : fate >= 100 - world->loss_percent / 2 ? 2 : 1;
    for (int i = 0; i < copies; i++) {
        bool late = test_random(&world->seed, 100) < world->loss_percent / 2;
        int64_t delay =
            world->loss_percent ? test_random(&world->seed, late ? 300000000 : 200000) : 50000;
        schedule(world, delay, (struct event){0, DATAGRAM, from, to, *packet});
    }
}

static void through_switch(struct world *world, uint8_t from, const struct wire_packet *packet)
{
    rig_send(&world->rig, rig_host(from), packet);
    for (size_t i = 0; i < world->rig.reply_count; i++)
        transmit(world, SWITCH, (uint8_t)(world->rig.replies[i].to.ip - rig_host(0).ip),
                 &world->rig.replies[i].packet);
}

static void restart_switch(struct world *world)
{
    const char *zeroed[] = {"queued",       "add_ptr",        "retrieve_ptr",
                            "waiters",      "waiter_add_ptr", "waiter_retrieve_ptr",
                            "waiting_slots"};
    for (size_t i = 0; i < ARRAY_LENGTH(zeroed); i++)
        rig_set(&world->rig, zeroed[i], 0);
    rig_set(&world->rig, "epoch", scheduler_read(world->rig.engine, "epoch") + 1);
    rig_set(&world->rig, "queue_limit", world->queue_limit);
}

static void handle(struct world *world, const struct event *event)
{
    const struct wire_task *task = &event->packet.tasks[0];
    if (event->kind == SWEEP) {
        through_switch(world, SWITCH, &(struct wire_packet){.op = WIRE_SWEEP});
        schedule(world, WIRE_SWEEP_PERIOD, *event);
    } else if (event->kind == RESTART) {
        restart_switch(world);
    } else if (event->kind == TASK_END) {
        submitter_finish(world->submitters[task->job], task->serial);
        executor_release(world->executors[event->to - SUBMITTERS], task, WIRE_RAN);
        world->finished++;
    } else if (event->to == SWITCH) {
        through_switch(world, event->from, &event->packet);
    } else if (event->to < SUBMITTERS) {
        submitter_receive(world->submitters[event->to], world->now, &event->packet);
    } else {
        executor_receive(world->executors[event->to - SUBMITTERS], world->now, &event->packet);
    }
}

static int64_t poll_executor(struct world *world, uint8_t host)
{
    struct executor *executor = world->executors[host - SUBMITTERS];
    for (struct wire_task task; executor_take(executor, &task);) {
        assert_in_range(executor_busy_slots(executor), 1, SLOTS);
        unsigned *runs = submitter_claim(world->submitters[task.job], task.serial);
        if (runs) {
            assert_int_equal((*runs)++, 0);
            schedule(world, test_random(&world->seed, 20) * MILLISECOND,
                     (struct event){.kind = TASK_END, .to = host, .packet.tasks = {task}});
        } else {
            executor_release(executor, &task, WIRE_REFUSED);
        }
    }
    for (struct wire_packet packet; executor_poll(executor, world->now, &packet);)
        transmit(world, host, SWITCH, &packet);
    return executor_deadline(executor);
}

static int64_t poll_submitter(struct world *world, uint8_t host)
{
    struct submitter *submitter = world->submitters[host];
    for (size_t room = submitter_room(submitter); room && world->added[host] < TASKS; room--) {
        uint64_t serial = world->added[host]++;
        submitter_add(submitter, serial, &world->runs[host][serial]);
    }
    for (struct wire_packet packet; submitter_poll(submitter, world->now, &packet);)
        transmit(world, host, SWITCH, &packet);
    return submitter_deadline(submitter);
}

static void step(struct world *world)
{
    int64_t deadline = NEVER;
    for (uint8_t host = SWITCH; host-- > 0;)
        deadline =
            clock_min(deadline, (host < SUBMITTERS ? poll_submitter : poll_executor)(world, host));
    assert_true(deadline > world->now); /* or the program would spin */
    size_t first = 0;
    for (size_t i = 1; i < world->event_count; i++)
        if (world->events[i].time < world->events[first].time)
            first = i;
    struct event event = world->events[first];
    world->now = clock_min(deadline, event.time);
    if (event.time == world->now) {
        memmove(&world->events[first], &world->events[first + 1],
                (--world->event_count - first) * sizeof event);
        handle(world, &event);
    }
}

static void open_world(struct world *world)
{
    rig_start(&world->rig);
    restart_switch(world);
    for (size_t i = 0; i < SUBMITTERS; i++)
        world->submitters[i] = submitter_create(i, 1);
    for (size_t i = 0; i < EXECUTORS; i++)
        world->executors[i] =
            executor_create(SLOTS, (uint16_t)(world->seed % 5 == 4 ? 8 : 0), UINT32_MAX - 5);
    schedule(world, WIRE_SWEEP_PERIOD, (struct event){.kind = SWEEP});
}

static void run_jobs(struct world *world)
{
    while (world->finished < (size_t)SUBMITTERS * TASKS) {
        step(world);
        assert_true(world->now < 120 * SECOND);
    }
}

static void close_world(struct world *world)
{
    for (size_t i = 0; i < SUBMITTERS; i++)
        submitter_destroy(world->submitters[i]);
    for (size_t i = 0; i < EXECUTORS; i++)
        executor_destroy(world->executors[i]);
    rig_stop(&world->rig);
    free(world->events);
}

TEST(every_task_runs_once_whatever_is_lost)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct world world = {.seed = seed,
                              .loss_percent = 5 + seed % 4 * 10,
                              .queue_limit = seed % 3 ? WIRE_QUEUE_SIZE : 1 + seed % 7};
        open_world(&world);
        if (seed % 2)
            schedule(&world, test_random(&world.seed, 400) * MILLISECOND,
                     (struct event){.kind = RESTART});
        run_jobs(&world);
        close_world(&world);
    }
}

TEST(with_no_loss_nothing_is_sent_twice_and_idle_executors_are_quiet)
{
    struct world world = {.queue_limit = WIRE_QUEUE_SIZE};
    open_world(&world);
    run_jobs(&world);
    assert_int_equal(scheduler_read(world.rig.engine, "enqueued"), SUBMITTERS * TASKS);
    while (world.now < 5 * SECOND)
        step(&world);
    world.datagrams = 0;
    while (world.now < 65 * SECOND)
        step(&world);
    /* In each sweep, an executor is sent away, asks, and is parked. */
    assert_in_range(world.datagrams, 29 * EXECUTORS * 3, 31 * EXECUTORS * 3);
    close_world(&world);
}

RUN_TESTS(cmocka_unit_test(every_task_runs_once_whatever_is_lost),
          cmocka_unit_test(with_no_loss_nothing_is_sent_twice_and_idle_executors_are_quiet))
