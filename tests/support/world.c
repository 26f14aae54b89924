/* The clock, the events and the faults of the model. */

#include "support/world.h"

#include "support/test.h"

const struct call_keys world_keys = {"seals", "arguments", "results"};

struct event {
    world_action *action;
    size_t host;
    void *subject;
};

void world_schedule(struct world *world, int64_t delay, world_action *action, size_t host,
                    void *subject)
{
    struct event *event = mem_new(struct event);
    *event = (struct event){action, host, subject};
    heap_push(&world->events, world->now + delay, event);
}

int64_t world_time_below(struct world *world, int64_t limit)
{
    return limit / 100000 * test_random(&world->seed, 100000);
}

int64_t world_clock(const struct world *world, size_t host)
{
    return world->now + (int64_t)(1 + host * 3 % WORLD_HOSTS) * 1000 * SECOND;
}

struct span world_argument(uint64_t serial, char room[WORLD_DATA_MAX])
{
    size_t size = serial % 11 ? 1 : FALCON_ARGUMENT_MAX + 1;
    return (struct span){memset(room, (int)serial, size), size};
}

struct span world_result(uint64_t serial, unsigned run, char room[WORLD_DATA_MAX])
{
    size_t size = serial % 13 ? 2 : CALL_RESULT_MAX + 1;
    memset(room, '\n', size);
    room[0] = (char)run;
    return (struct span){room, size};
}

uint64_t world_context(uint64_t serial)
{
    return serial % 5 ? 1 + serial / 8 % 2 + serial / 12 % 3 * CONTEXT_REGISTERS : 0;
}

static void start_switch(struct world *world, size_t index)
{
    const char *zeroed[] = {"queued",        "queued_1",       "queued_2",
                            "queued_3",      "add_ptr",        "retrieve_ptr",
                            "waiters",       "waiter_add_ptr", "waiter_retrieve_ptr",
                            "waiting_slots", "enqueued"};
    struct rig *rig = &world->rigs[index];
    for (size_t i = 0; i < ARRAY_LENGTH(zeroed); i++)
        for (uint32_t cell = 0; rig->engine->kind->write(rig->engine, zeroed[i], cell, 0); cell++)
            continue;
    for (uint32_t job = 0; job < WORLD_SUBMITTERS; job++)
        rig->engine->kind->write(rig->engine, "call_sequence", job, 0);
    for (uint32_t node = 0; node < WORLD_EXECUTORS + 2; node++) {
        rig->engine->kind->write(rig->engine, "rack_of_node0", node, 0);
        rig->engine->kind->write(rig->engine, "rack_of_node1", node, 0);
        rig->engine->kind->write(rig->engine, "rack_of_node2", node, 0);
    }
    control_plane_apply(rig->engine,
                        &(struct control_plane_settings){world->queue_limit, world->placing, 1, 3});
    rig_set(rig, "epoch", 1 + test_random(&world->seed, UINT32_MAX));
    world->hosts[WORLD_CLIENTS + index].is_cut = false;
    world->hosts[WORLD_CLIENTS + index].starts++;
}

static void start_program(struct world *world, size_t host, void *subject)
{
    if (host >= WORLD_CLIENTS) {
        start_switch(world, host - WORLD_CLIENTS);
        return;
    }
    world->hosts[host].standby = failover_create(world->switch_count);
    world->hosts[host].has_news = true;
    if (host < WORLD_SUBMITTERS)
        world_start_submitter(&world->submitters[host]);
    else if (host - WORLD_SUBMITTERS < world->executor_count)
        world_start_executor(&world->executors[host - WORLD_SUBMITTERS]);
}

static void kill_program(struct world *world, size_t host, void *subject)
{
    if (host < WORLD_SUBMITTERS)
        world_kill_submitter(&world->submitters[host]);
    else if (host < WORLD_CLIENTS)
        world_kill_executor(&world->executors[host - WORLD_SUBMITTERS]);
    else
        world->hosts[host].is_cut = true;
}

static void stop(struct world *world, size_t host, void *subject)
{
    world->hosts[host].is_stopped = world->hosts[host].has_news = true;
}

/* The watchdog may have killed an executor meanwhile. */
static void wake(struct world *world, size_t host, void *subject)
{
    world->hosts[host].is_stopped = false;
    world->hosts[host].has_news = true;
    if (host >= WORLD_SUBMITTERS && !world->executors[host - WORLD_SUBMITTERS].sessions)
        start_program(world, host, NULL);
}

static void cut(struct world *world, size_t host, void *subject)
{
    world->hosts[host].is_cut = true;
}

static void mend(struct world *world, size_t host, void *subject)
{
    world->hosts[host].is_cut = false;
}

static void reset(struct world *world, size_t host, void *subject)
{
    world_reset_connections(world, host);
}

static void shut_down(struct world *world, size_t host, void *subject)
{
    world_shut_down_executor(&world->executors[host - WORLD_SUBMITTERS]);
    world->hosts[host].has_news = true;
}

static void replace(struct world *world, size_t host, void *subject)
{
    kill_program(world, host, NULL);
    start_program(world, host, NULL);
}

void world_plan(struct world *world, size_t host, enum world_fault fault, int64_t start,
                int64_t duration)
{
    static world_action *const actions[WORLD_FAULTS][2] = {
        [WORLD_STOP] = {stop, wake},
        [WORLD_CUT] = {cut, mend},
        [WORLD_KILL] = {kill_program, start_program},
        [WORLD_RESET] = {reset, reset},
        [WORLD_SHUT_DOWN] = {shut_down, replace}};
    world_schedule(world, start, actions[fault][0], host, NULL);
    world_schedule(world, start + duration + 1, actions[fault][1], host, NULL);
}

/* A program that wakes may look at the clock before it reads what has arrived, or after. */
static void run_program(struct world *world, size_t host)
{
    struct world_host *own = &world->hosts[host];
    struct world_executor *executor =
        host < WORLD_SUBMITTERS ? NULL : &world->executors[host - WORLD_SUBMITTERS];
    int64_t deadline = NEVER;
    own->has_news = false;
    if (!own->is_stopped) {
        while (test_random(&world->seed, 8) && world_read(world, host))
            continue;
        do
            deadline = executor ? world_poll_executor(executor)
                                : world_poll_submitter(&world->submitters[host]);
        while (world_read(world, host));
    } else if (executor) {
        deadline = world_watch_executor(executor);
    }
    own->deadline = deadline == NEVER ? NEVER : deadline - (world_clock(world, host) - world->now);
}

void world_step(struct world *world)
{
    int64_t deadline = NEVER;
    for (size_t host = 0; host < WORLD_CLIENTS; host++) {
        const struct world_host *own = &world->hosts[host];
        for (int turns = 0; own->has_news || own->deadline <= world->now; turns++) {
            assert_true(turns < 10); /* or the program would spin */
            run_program(world, host);
        }
        deadline = clock_min(deadline, own->deadline);
    }
    world->now = clock_min(deadline, world->events.entries[0].key);
    if (world->now == world->events.entries[0].key) {
        struct event *event = heap_pop(&world->events);
        event->action(world, event->host, event->subject);
        free(event);
    }
}

bool world_is_done(const struct world *world)
{
    bool is_done = true;
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++)
        is_done &= world->submitters[i].logged == world->submitters[i].task_count &&
                   !world->submitters[i].sessions;
    return is_done;
}

void world_open(struct world *world)
{
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++) {
        size_t count = i && world->stream_count ? world->stream_count : world->task_count;
        world->submitters[i] =
            (struct world_submitter){.world = world,
                                     .host = i,
                                     .tasks = mem_array(struct world_task, count),
                                     .task_count = count};
    }
    for (size_t i = 0; i < WORLD_EXECUTORS; i++)
        world->executors[i] =
            (struct world_executor){.world = world,
                                    .host = WORLD_SUBMITTERS + i,
                                    .defect = i == 1 ? world->defect : WORLD_SOUND};
    for (size_t host = WORLD_CLIENTS + world->switch_count; host-- > 0;) {
        start_program(world, host, NULL);
        if (host >= WORLD_CLIENTS)
            world_schedule(world, WIRE_SWEEP_PERIOD, world_sweep, host, NULL);
        else if (world->switch_count > 1)
            world_schedule(world, 0, world_probe_switches, host, NULL);
        if (host >= WORLD_SUBMITTERS && host < WORLD_CLIENTS)
            world_schedule(world, WIRE_ANNOUNCE_PERIOD, world_announce, host, NULL);
    }
}

void world_close(struct world *world)
{
    for (size_t host = 0; host < WORLD_CLIENTS; host++)
        kill_program(world, host, NULL);
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++)
        free(world->submitters[i].tasks);
    for (size_t i = 0; i < WORLD_SWITCHES; i++)
        executor_table_free(&world->rosters[i]);
    while (world->events.count)
        free(heap_pop(&world->events));
    heap_free(&world->events);
    world_free_network(world);
}
