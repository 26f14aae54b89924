/* An executor of the model: the host that queues and runs its tasks, and its watchdog. */

#include "support/world.h"

#include <signal.h>
#include <sys/param.h>

#include "falcon/core/for_each.h"
#include "falcon/core/lease.h"
#include "falcon/proto/fit.h"
#include "support/test.h"

/* The latest that the real watchdog acts. */
#define WATCHDOG_DELAY (2 * SECOND)

/* The time request is checked as a task is assigned, and its claim may then be slow. */
#define TIME_SLACK (10 * MILLISECOND)

struct world_run {
    struct execution *execution;
    uint64_t job;
    uint64_t serial;
    unsigned number;
    bool is_function;
    bool has_slot;
    bool is_alive;
    int64_t started_at;
    int64_t ends_at;
    struct message result;
    struct amounts needs; /* as its submitter has them */
    struct binding binding;
    LIST_ENTRY(world_run) link;
    TAILQ_ENTRY(world_run) queue_link;
};

static int64_t now_of(const struct world_executor *executor)
{
    return world_clock(executor->world, executor->host);
}

/* NULL if its submitter has ended since. */
static struct world_task *record_of(struct world *world, uint64_t job, uint64_t serial)
{
    struct world_task *record = &world->submitters[job & 0xffff].tasks[serial - 1];
    return record->job == job ? record : NULL;
}

/* All but the first have the tag. */
static struct span tags_of(const struct world_executor *executor)
{
    return executor->host == WORLD_SUBMITTERS ? BYTES("") : BYTES("gpu\0");
}

static uint64_t hashed_tags_of(const struct world_executor *executor)
{
    return PLACEMENT_FUNCTIONS | placement_tags(tags_of(executor)) | fit_tags(&executor->capacity);
}

static struct address locate(void *context, const struct wire_task *task)
{
    return task->submitter;
}

static struct connection *dial(void *context, uint64_t job, struct address address)
{
    const struct world_executor *executor = context;
    return world_dial(executor->world, executor->host, address.ip - rig_host(0).ip, job);
}

static void send_packet(void *context, const struct wire_packet *packet)
{
    const struct world_executor *executor = context;
    world_send_packet(executor->world, executor->host, packet);
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return world_keys;
}

static bool has_function(void *context, uint64_t function)
{
    return ((struct world_executor *)context)->defect != WORLD_CANNOT_START;
}

/* Adds up what the submitters have asked for, and not what the executor has booked. */
static void check_commitment(const struct world_executor *executor, const struct world_run *last)
{
    struct amounts room = executor->capacity;
    uint64_t gpus = 0;
    FOR_EACH (LIST, run, &executor->runs, link) {
        room.time_ns = run == last && executor->ends_at != NEVER
                           ? MAX(executor->ends_at - now_of(executor) + TIME_SLACK, 0)
                           : NEVER;
        if (!amounts_fit(&run->needs, &room))
            fail_msg("an executor is overcommitted");
        if (gpus & run->binding.gpus || __builtin_popcountll(run->binding.gpus) < run->needs.gpus)
            fail_msg("a GPU is shared");
        gpus |= run->binding.gpus;
        amounts_subtract(&room, &run->needs);
    }
}

static void bind_run(struct world_executor *executor, struct world_run *run,
                     const struct world_task *record)
{
    const struct amounts *booked = run->execution->needs;
    const struct amounts *asked = record && record->task ? record->task->needs : booked;
    executor->world->sized_starts += asked != NULL;
    if (asked)
        run->needs = *asked;
    if (booked && binding_take(executor->bindings, booked, &run->binding) != BINDING_TAKEN)
        fail_msg("an executor is overcommitted");
    check_commitment(executor, run);
}

static void begin(struct world_executor *executor, struct world_run *run)
{
    struct world *world = executor->world;
    int64_t longest = test_random(&world->seed, 10) ? world->usual_task : world->longest_task;
    run->has_slot = run->is_alive = true;
    run->started_at = now_of(executor);
    run->ends_at = run->started_at + 1 + world_time_below(world, longest);
    LIST_INSERT_HEAD(&executor->runs, run, link);
    assert_in_range(++executor->running, 1, executor_busy_slots(executor->executor));
    assert_true(executor_busy_slots(executor->executor) <= executor->slots);
    struct world_task *record = record_of(world, run->job, run->serial);
    bind_run(executor, run, record);
    if (!record)
        return;
    if (record->run_ns)
        run->ends_at = run->started_at + record->run_ns;
    record->started_at = record->runs ? record->started_at : world->now;
    if (!record->task || record->is_running)
        fail_msg("a task starts %s", record->task ? "while it runs" : "after its result");
    assert_true(placement_is_met(buf_span(&record->task->required), tags_of(executor)));
    struct world_submitter *submitter = &world->submitters[run->job & 0xffff];
    if (run->serial < submitter->newest_start)
        world->overtaken++;
    else
        submitter->newest_start = run->serial;
    record->is_running = true;
    run->number = ++record->runs;
    run->result.exit =
        executor->defect == WORLD_FAILS_ALL || record->failures < record->own_failures;
    if (!run->is_function)
        execution_write(run->execution, 1, (struct span){&(char){(char)run->number}, 1});
}

static void fail_to_start(struct world_executor *executor, const struct world_run *run)
{
    struct world_task *record = record_of(executor->world, run->job, run->serial);
    if (record)
        record->unstarted++;
    execution_end(executor->sessions, now_of(executor), run->execution,
                  &(struct message){.cause = CAUSE_NOT_STARTED,
                                    .exit = EXIT_CANNOT_RUN,
                                    .data = span_of("no directory")});
}

/* Gives the free slots to the tasks that wait. Returns whether there were any. */
static bool start_queued(struct world_executor *executor)
{
    bool has_started = false;
    FOR_EACH (TAILQ, run, &executor->queue, queue_link) {
        if (executor->running >= executor_limit(executor->executor))
            break;
        TAILQ_REMOVE(&executor->queue, run, queue_link);
        has_started = true;
        if (now_of(executor) >= run->execution->lease_end)
            execution_decline(executor->sessions, now_of(executor), run->execution);
        else if (executor->defect == WORLD_CANNOT_START)
            fail_to_start(executor, run);
        else
            begin(executor, run);
        if (!run->has_slot)
            free(run);
    }
    return has_started;
}

static void enqueue(struct world_executor *executor, struct execution *execution, bool is_function)
{
    struct world *world = executor->world;
    struct world_run *run = mem_new(struct world_run);
    *run = (struct world_run){.execution = execution,
                              .job = execution->task.job,
                              .serial = execution->task.serial,
                              .is_function = is_function};
    execution->handle = run;
    TAILQ_INSERT_TAIL(&executor->queue, run, queue_link);
    size_t all = executor->running;
    size_t of_job = 0;
    FOR_EACH (LIST, other, &executor->runs, link)
        of_job += other->job == run->job;
    FOR_EACH (TAILQ, other, &executor->queue, queue_link) {
        of_job += other->job == run->job;
        all++;
    }
    world->fetched_ahead += all > executor->slots;
    if (world->at_most_once[run->job & 0xffff] && of_job > executor->slots)
        fail_msg("an at-most-once task is granted without a slot");
}

/* The handle stands for processes, which the model does not have. */
static void use_worker(struct execution *execution, uint64_t number)
{
    struct executor_workers *workers = execution_workers(execution);
    const struct context *context = executor_workers_context(workers, number);
    assert_int_equal(number, world_context(execution->task.serial));
    if (number && (!context || context->size != 1 || context->data[0] != (char)number))
        fail_msg("a task lacks its context");
    workers->handle = workers;
}

static void start(void *context, struct execution *execution, const struct message *job,
                  const struct message *grant)
{
    char room[WORLD_DATA_MAX];
    if (grant->type == MESSAGE_CALL)
        assert_span_equal(grant->data, world_argument(grant->serial, room));
    if (grant->type == MESSAGE_CALL && !grant->name.size)
        use_worker(execution, grant->number);
    enqueue(context, execution, grant->type == MESSAGE_CALL);
}

static void start_call(void *context, struct execution *execution, const struct call *call,
                       int64_t now)
{
    char room[WORLD_DATA_MAX];
    assert_span_equal(call->argument, world_argument(execution->task.serial, room));
    if (call_is_for_worker(call))
        use_worker(execution, call_context(call));
    ((struct world_executor *)context)->world->unclaimed_calls++;
    enqueue(context, execution, true);
}

static bool withdraw(void *context, struct execution *execution)
{
    struct world_executor *executor = context;
    struct world_run *run = execution->handle;
    if (run->has_slot)
        return false;
    executor->world->withdrawn += !executor->world->hosts[executor->host].is_killed;
    TAILQ_REMOVE(&executor->queue, run, queue_link);
    free(run);
    return true;
}

static void leave_alone(void *context, struct execution *execution)
{
}

static void renew_workers(void *handle, int64_t lease_end)
{
}

static void finish_workers(void *handle)
{
    executor_workers_report_finished(handle);
}

static void kill_workers(void *handle)
{
}

/* The task may take all of its grace. */
static void cancel(void *context, struct execution *execution)
{
    struct world_executor *executor = context;
    struct world_run *run = execution->handle;
    int64_t killed_at = clock_min(now_of(executor), execution->lease_end) + LEASE_GRACE;
    run->ends_at =
        clock_min(run->ends_at, killed_at - world_time_below(executor->world, LEASE_GRACE));
}

static void on_warning(void *context, const char *text)
{
}

static void announce(const struct world_executor *executor)
{
    struct world *world = executor->world;
    char datagram[WIRE_SIZE_MAX];
    char room[FRAME_SIZE_MAX];
    struct wire_announcement news = {.slots = executor->slots,
                                     .draining = executor->is_draining,
                                     .node = span_of("node"),
                                     .tags = hashed_tags_of(executor),
                                     .id = executor->id};
    ledger_get_capacity(executor_ledger(executor->executor), now_of(executor), &news.capacity);
    struct span frame = frame_wrap(rig_host((uint8_t)executor->host), RIG_ADDRESS,
                                   wire_encode_announcement(&news, RIG_TOKEN, datagram), room);
    for (size_t i = 0; i < world->switch_count; i++)
        executor_table_take(&world->rosters[i], frame, RIG_TOKEN,
                            world_clock(world, WORLD_CLIENTS + i), (struct frame_sink){0});
}

void world_announce(struct world *world, size_t host, void *subject)
{
    const struct world_executor *executor = &world->executors[host - WORLD_SUBMITTERS];
    if (executor->sessions && !world->hosts[host].is_cut && !world->hosts[host].is_stopped)
        announce(executor);
    world_schedule(world, WIRE_ANNOUNCE_PERIOD, world_announce, host, NULL);
}

static void set_capacity(struct world_executor *executor, const struct amounts *stated)
{
    struct world *world = executor->world;
    struct amounts *capacity = &executor->capacity;
    *capacity = stated->cpus ? *stated : (struct amounts){.cpus = world->slots};
    capacity->time_ns = capacity->time_ns ? capacity->time_ns : NEVER;
    executor->ends_at = capacity->time_ns == NEVER ? NEVER : now_of(executor) + capacity->time_ns;
    executor->slots = MIN(world->slots, capacity->cpus);
    executor->bindings = binding_table_create(capacity, NULL, 0, NULL);
    executor->executor =
        executor_create(executor->slots, UINT32_MAX - test_random(&world->seed, 1000));
    executor_set_capacity(executor->executor, now_of(executor), capacity);
}

void world_start_executor(struct world_executor *executor)
{
    static const struct executor_host host = {.transport = &world_transport,
                                              .locate = locate,
                                              .dial = dial,
                                              .confirm = world_confirm,
                                              .is_delivered = world_is_delivered,
                                              .send_packet = send_packet,
                                              .keys_of = keys_of,
                                              .has_function = has_function,
                                              .start = start,
                                              .start_call = start_call,
                                              .withdraw = withdraw,
                                              .renew = leave_alone,
                                              .resume = leave_alone,
                                              .cancel = cancel,
                                              .renew_workers = renew_workers,
                                              .finish_workers = finish_workers,
                                              .kill_workers = kill_workers,
                                              .warn = on_warning};
    static const char *const names[WORLD_EXECUTORS] = {"a", "b", "c"};
    struct world *world = executor->world;
    size_t index = executor->host - WORLD_SUBMITTERS;
    executor->is_draining = false;
    TAILQ_INIT(&executor->queue);
    set_capacity(executor, &world->capacities[index]);
    executor_set_place(executor->executor,
                       (struct wire_place){(uint16_t)(1 + index), (uint16_t)(1 + index / 2),
                                           hashed_tags_of(executor)});
    executor->id = (uint64_t)test_random(&world->seed, UINT32_MAX) << 32;
    executor->sessions = executor_sessions_create(
        &(struct executor_sessions_setup){&host, executor, executor->executor, executor->id,
                                          span_of(names[index]), tags_of(executor), false});
    announce(executor);
}

static void end_process(struct world *world, struct world_run *run)
{
    struct world_task *record =
        run->is_alive && run->number ? record_of(world, run->job, run->serial) : NULL;
    run->is_alive = false;
    if (!record)
        return;
    record->is_running = false;
    record->ended_at = world->now;
    record->last_run_to_end = run->number;
    record->last_exit = (uint8_t)run->result.exit;
    record->failures += run->result.exit == 1;
    record->interruptions += run->result.exit > 1;
}

static void signal_process(struct world_executor *executor, struct world_run *run,
                           uint64_t signal_number)
{
    run->result = (struct message){.cause = CAUSE_SIGNALED,
                                   .flags = MESSAGE_INTERRUPTED,
                                   .exit = EXIT_SIGNALED + signal_number,
                                   .signal = signal_number};
    run->ends_at = now_of(executor);
    end_process(executor->world, run);
}

static void destroy(struct world_executor *executor, bool is_killed)
{
    struct world_host *host = &executor->world->hosts[executor->host];
    host->is_killed = is_killed;
    executor_sessions_destroy(executor->sessions);
    host->is_killed = false;
    executor_destroy(executor->executor);
    binding_table_destroy(executor->bindings);
    executor->sessions = NULL;
    world_close_sockets(executor->world, executor->host);
    for (struct world_run *run = LIST_FIRST(&executor->runs), *next = NULL; run; run = next) {
        next = LIST_NEXT(run, link);
        run->result.exit = 0;
        end_process(executor->world, run);
        free(run);
    }
    LIST_INIT(&executor->runs);
    executor->running = 0;
    FOR_EACH (TAILQ, run, &executor->queue, queue_link)
        free(run);
    TAILQ_INIT(&executor->queue);
}

void world_kill_executor(struct world_executor *executor)
{
    if (executor->sessions)
        destroy(executor, true);
}

void world_shut_down_executor(struct world_executor *executor)
{
    struct world_run *run = NULL;
    LIST_FOREACH (run, &executor->runs, link)
        if (run->is_alive && !run->is_function)
            signal_process(executor, run, SIGTERM);
    executor->is_draining = true;
    executor_sessions_drain(executor->sessions);
    announce(executor);
}

/* Commands go on, and functions stand still with the executor. */
int64_t world_watch_executor(struct world_executor *executor)
{
    int64_t deadline = NEVER;
    struct world_run *run = NULL;
    LIST_FOREACH (run, &executor->runs, link) {
        int64_t lease_end = run->execution->lease_end;
        int64_t killed_at = lease_end == NEVER ? NEVER : lease_end + WATCHDOG_DELAY;
        int64_t ends_at = run->is_function ? NEVER : run->ends_at;
        if (!run->is_alive)
            continue;
        if (ends_at <= now_of(executor)) {
            end_process(executor->world, run);
        } else if (killed_at > now_of(executor)) {
            deadline = clock_min(deadline, clock_min(ends_at, killed_at));
        } else if (run->is_function) {
            destroy(executor, true);
            return NEVER;
        } else {
            signal_process(executor, run, SIGKILL);
        }
    }
    return deadline;
}

static void report(struct world_executor *executor, struct world_run *run)
{
    int64_t now = now_of(executor);
    end_process(executor->world, run);
    LIST_REMOVE(run, link);
    executor->running--;
    if (run->execution->needs)
        binding_release(executor->bindings, &run->binding);
    char room[WORLD_DATA_MAX];
    struct span data = world_result(run->serial, run->number, room);
    int64_t run_ns = now - run->started_at;
    if (run->is_function) {
        struct call_result result = {run->serial, (uint8_t)run->result.exit, run->started_at,
                                     run_ns, data};
        execution_return(executor->sessions, now, run->execution, &result);
    } else {
        run->result.run_ns = (uint64_t)run_ns;
        execution_write(run->execution, 1, span_skip(data, 1));
        execution_end(executor->sessions, now, run->execution, &run->result);
    }
    free(run);
}

int64_t world_poll_executor(struct world_executor *executor)
{
    if (!executor->sessions)
        return NEVER;
    int64_t now = now_of(executor);
    for (struct world_run *run = LIST_FIRST(&executor->runs), *next = NULL; run; run = next) {
        next = LIST_NEXT(run, link);
        if (run->ends_at <= now)
            report(executor, run);
    }
    int64_t deadline = NEVER;
    start_queued(executor);
    do
        deadline = executor_sessions_advance(executor->sessions, now);
    while (start_queued(executor));
    const struct world_run *run = NULL;
    LIST_FOREACH (run, &executor->runs, link)
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a run that is freed has left the list
        deadline = clock_min(deadline, run->ends_at);
    if (!executor->is_draining)
        return deadline;
    if (executor_busy_slots(executor->executor) ||
        executor_sessions_have_undelivered(executor->sessions))
        return clock_min(deadline, now + 50 * MILLISECOND);
    destroy(executor, false);
    return NEVER;
}
