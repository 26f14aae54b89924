#include "falcon/exec/host.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/client/connections.h"
#include "falcon/client/link.h"
#include "falcon/exec/calls.h"
#include "falcon/exec/process.h"
#include "falcon/exec/run.h"
#include "falcon/exec/worker_task.h"
#include "falcon/exec/workers.h"
#include "falcon/proto/fit.h"
#include "falcon/proto/placement.h"
#include "net/cpu.h"

/* For the connections to submitters, and the executor's own few. */
enum { SPARE_DESCRIPTORS = 64 };

/* No event tells that the last result has been delivered. */
#define DRAIN_POLL_PERIOD (50 * MILLISECOND)

struct host {
    const struct host_options *options;
    struct loop *loop;
    struct executor *executor;
    struct link *link;
    struct connections *connections;
    struct runner runner;
    uint64_t tags;
    uint64_t id;
    int64_t now; /* 0 from a sleep until the first packet */
    int64_t due; /* when the sessions next have something to do */
    struct loop_watch parent;
    struct loop_watch watchdog;
    bool has_lost_watchdog;
    enum { SERVING, DRAINING, CANCELLING } state;
    bool switch_missed;
    int64_t announced_at;
    struct wire_announcement announced;
    uint64_t announced_bookings;
    int64_t idle_since; /* NEVER while a slot is busy */
};

static void on_ready(void *context, struct connection *connection)
{
    executor_sessions_connect(((struct host *)context)->runner.sessions, clock_now(), connection);
}

static void on_message(void *context, struct connection *connection, struct span message)
{
    executor_sessions_receive(((struct host *)context)->runner.sessions, clock_now(), connection,
                              message);
}

static void on_ended(void *context, struct connection *connection, enum connection_end end,
                     const char *reason)
{
    executor_sessions_disconnect(((struct host *)context)->runner.sessions, clock_now(), connection,
                                 end, reason);
}

static struct address locate(void *context, const struct wire_task *task)
{
    return link_claim_address(((struct host *)context)->link, task);
}

static struct connection *dial(void *context, uint64_t job, struct address address)
{
    const struct host *host = context;
    struct channel_terms terms = key_terms(&host->options->key, job);
    return connections_dial(host->connections, address, &terms);
}

static void send_packet(void *context, const struct wire_packet *packet)
{
    link_send(((struct host *)context)->link, packet);
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return key_for_calls(&((struct host *)context)->options->key, job);
}

static bool has_function(void *context, uint64_t function)
{
    return functions_find(&((struct host *)context)->runner.functions, function) != NULL;
}

static void start_granted(void *context, struct execution *execution, const struct message *job,
                          const struct message *grant)
{
    struct runner *runner = &((struct host *)context)->runner;
    if (grant->type == MESSAGE_GRANT)
        run_start(runner, execution, job, grant);
    else if (grant->name.size)
        calls_start_granted(runner, execution, grant);
    else
        worker_task_start(runner, execution, grant->data, grant->number,
                          (int64_t)grant->duration_ns);
}

static void start_call(void *context, struct execution *execution, const struct call *call,
                       int64_t now)
{
    struct runner *runner = &((struct host *)context)->runner;
    if (call_is_for_worker(call))
        worker_task_start(runner, execution, call->argument, call_context(call), 0);
    else
        calls_start(runner, execution, call, now);
}

static void add_input(void *context, struct execution *execution, struct span bytes)
{
    run_add_input(execution->handle, bytes);
}

static bool withdraw(void *context, struct execution *execution)
{
    struct running *running = execution->handle;
    bool was_queued = pool_withdraw(running->runner->pool, &running->task);
    if (was_queued)
        running->kind->discard(running);
    return was_queued;
}

static void renew(void *context, struct execution *execution)
{
    const struct running *running = execution->handle;
    if (running->slot)
        running->slot->lease_end = execution->lease_end;
}

static void resume(void *context, struct execution *execution)
{
    struct running *running = execution->handle;
    if (running->kind->resume)
        running->kind->resume(running);
}

static void cancel_execution(void *context, struct execution *execution)
{
    struct running *running = execution->handle;
    running->kind->cancel(running);
}

static void warn(void *context, const char *text)
{
    ((struct host *)context)->options->warn(NULL, text);
}

/* The protocol reaches connections, processes and threads through the functions above. */
static void open_sessions(struct host *host)
{
    static const struct connections_handlers handlers = {on_ready, on_message, on_ended, NULL};
    static const struct executor_host services = {
        .transport = &connections_transport,
        .locate = locate,
        .dial = dial,
        .confirm = connection_confirm,
        .is_delivered = connection_is_delivered,
        .send_packet = send_packet,
        .keys_of = keys_of,
        .has_function = has_function,
        .start = start_granted,
        .start_call = start_call,
        .add_input = add_input,
        .withdraw = withdraw,
        .renew = renew,
        .resume = resume,
        .cancel = cancel_execution,
        .renew_workers = workers_renew,
        .finish_workers = workers_finish,
        .kill_workers = workers_kill,
        .warn = warn,
    };
    const struct host_options *options = host->options;
    const struct executor_sessions_setup setup = {.host = &services,
                                                  .context = host,
                                                  .executor = host->executor,
                                                  .id = host->id,
                                                  .node = span_of(options->node),
                                                  .provided = buf_span(&options->provided),
                                                  .is_private = options->private};
    host->connections = connections_create(host->loop, &handlers, host);
    host->runner.sessions = executor_sessions_create(&setup);
}

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct host *host = context;
    host->now = host->now ? host->now : clock_now();
    executor_receive(host->executor, host->now, packet);
}

static bool start_waiting(const struct host *host)
{
    pool_set_limit(host->runner.pool, executor_limit(host->executor));
    return pool_advance(host->runner.pool);
}

/* A task that starts from the loop may end at once, and so make room for another. Before any task
 * is judged to have waited too long, the threads' results are taken in. */
static int64_t advance(struct host *host, int64_t now)
{
    if (now >= host->due) {
        pool_collect(host->runner.pool);
        now = clock_now();
    }
    for (;; now = clock_now()) {
        if (start_waiting(host))
            now = clock_now();
        host->due = executor_sessions_advance(host->runner.sessions, now);
        if (!start_waiting(host))
            return host->due;
    }
}

/* Returns when it should be called again. */
static int64_t send_what_is_due(struct host *host, int64_t now)
{
    uint64_t taken = executor_tasks_taken(host->executor);
    int64_t deadline = advance(host, now);
    if (taken != executor_tasks_taken(host->executor))
        host->idle_since = NEVER; /* a quick function is over before its slot is seen busy */
    link_flush(host->link);
    if (executor_is_asking(host->executor)) /* results wait, as a claim may follow */
        return deadline;
    if (!host->options->private && !executor_is_full(host->executor))
        watchdog_drop_spare_scratch();
    connections_flush(host->connections);
    return deadline;
}

/* An idle executor announces itself when a sweep wakes it anyway, which saves waking the switch
 * again. A change is announced sooner. Returns when it should be called again. */
static int64_t announce(struct host *host, int64_t now)
{
    const struct host_options *options = host->options;
    struct wire_announcement *news = &host->announced;
    const struct ledger *ledger = executor_ledger(host->executor);
    if (options->private)
        return NEVER;
    bool changed = executor_busy_slots(host->executor) != news->busy ||
                   ledger->bookings != host->announced_bookings ||
                   (host->state != SERVING) != news->draining;
    if (!news->slots ||
        now - host->announced_at >= (changed ? SECOND : WIRE_SWEEP_PERIOD * 3 / 2)) {
        *news = (struct wire_announcement){.slots = options->slots,
                                           .busy = (uint32_t)executor_busy_slots(host->executor),
                                           .draining = host->state != SERVING,
                                           .node = span_of(options->node),
                                           .tags = host->tags,
                                           .id = host->id};
        ledger_get_capacity(ledger, now, &news->capacity);
        ledger_get_used(ledger, executor_tasks(host->executor), &news->used);
        link_announce(host->link, news);
        host->announced_bookings = ledger->bookings;
        host->announced_at = now;
        changed = false;
    }
    return host->announced_at + (changed ? SECOND : WIRE_ANNOUNCE_PERIOD);
}

static void cancel(void *context)
{
    struct host *host = context;
    host->state = CANCELLING;
    loop_unwatch(host->loop, &host->parent);
    executor_sessions_cancel(host->runner.sessions);
}

static void drain(struct host *host)
{
    host->state = DRAINING;
    executor_sessions_drain(host->runner.sessions);
}

static void on_watchdog_gone(void *context)
{
    struct host *host = context;
    loop_unwatch(host->loop, &host->watchdog);
    if (host->state != SERVING)
        return;
    host->options->warn(
        NULL, "falcon-guard has died, so the executor lets its tasks finish, and starts again");
    host->has_lost_watchdog = true;
    drain(host);
}

static void on_signal(struct host *host, int signal_number)
{
    bool is_first = !host->runner.signalled_at;
    if (is_first)
        host->runner.signalled_at = clock_now();
    if (signal_number == SIGTERM && host->state != CANCELLING && is_first)
        drain(host);
    else
        cancel(host);
}

/* Applies --idle-timeout. Returns when it should be called again. */
static int64_t watch_idleness(struct host *host, int64_t now)
{
    host->idle_since =
        executor_busy_slots(host->executor) ? NEVER : clock_min(host->idle_since, now);
    if (!host->options->idle_timeout_ns || host->idle_since == NEVER || host->state != SERVING)
        return NEVER;
    int64_t limit = host->idle_since + host->options->idle_timeout_ns;
    if (now >= limit && link_has_answered(host->link)) /* a switch that never does is an error */
        drain(host);
    return limit > now || host->state != SERVING ? limit : NEVER;
}

/* Applies --time-limit. Returns when it should be called again. */
static int64_t watch_time(struct host *host, int64_t now)
{
    if (!host->options->stops_in_time || host->state != SERVING)
        return NEVER;
    int64_t limit = executor_ledger(host->executor)->ends_at;
    if (now >= limit)
        drain(host);
    return limit;
}

/* A switch that has answered once is waited for, with a warning when it goes and when it
 * returns. */
static bool watch_switch(struct host *host, int64_t now, struct error *error)
{
    bool missed = executor_silence(host->executor, now) > link_timeout(host->link);
    if (missed)
        link_timeout_error(host->link, error);
    if (missed && !link_has_answered(host->link))
        return false;
    if (missed != host->switch_missed && host->state == SERVING)
        host->options->warn(NULL, missed ? error->text : "the switch answers again");
    host->switch_missed = missed;
    return true;
}

static bool is_done(const struct host *host)
{
    if (host->state == CANCELLING) /* a function cannot be made to return, and ends with us */
        return !host->runner.commands && !host->runner.workers;
    return host->state == DRAINING && executor_busy_slots(host->executor) == 0 &&
           !host->runner.workers && !executor_sessions_have_undelivered(host->runner.sessions);
}

static bool serve(struct host *host, int *signal_number, struct error *error)
{
    loop_prefer_latency();
    for (;;) {
        int64_t now = clock_now();
        if (!host->announced.slots) /* so that whoever sees its slots wait finds it listed */
            announce(host, now);
        int64_t deadline = send_what_is_due(host, now);
        if (is_done(host) || host->runner.must_restart)
            return true;
        if (host->state == DRAINING) {
            workers_retire_idle(&host->runner);
            deadline = clock_min(deadline, now + DRAIN_POLL_PERIOD);
        }
        deadline = clock_min(deadline, watch_time(host, now));
        deadline = clock_min(deadline, clock_min(watch_idleness(host, now), announce(host, now)));
        host->now = 0;
        if (!watch_switch(host, now, error) || !loop_step(host->loop, deadline, error))
            return false;
        int caught = loop_take_signal(host->loop);
        if (caught) {
            *signal_number = caught;
            on_signal(host, caught);
        }
    }
}

static bool prepare_runner(struct host *host, struct error *error)
{
    const struct host_options *options = host->options;
    struct runner *runner = &host->runner;
    *runner = (struct runner){.loop = host->loop,
                              .plugins = buf_span(&options->plugins),
                              .timeouts.loop = host->loop,
                              .sleepers.loop = host->loop,
                              .slots = options->slots,
                              .inventory = &options->inventory,
                              .is_private = options->private,
                              .warn = options->warn,
                              .node = options->node};
    return runner_open(runner, error);
}

static bool start(struct host *host, struct error *error)
{
    const struct host_options *options = host->options;
    scratch_prepare();
    size_t spare = 0;
    if (!process_prepare((size_t)options->slots * RUN_DESCRIPTORS + SPARE_DESCRIPTORS, &spare,
                         error) ||
        !watchdog_start((size_t)options->slots * (1 + WORKERS_PER_SLOT) + PREFETCH_MAX, spare / 2,
                        error))
        return false;
    host->loop = loop_create(error);
    if (!host->loop || !loop_catch_signals(host->loop, error) || !prepare_runner(host, error))
        return false;
    host->runner.may_pipeline = spare / 4 >= (size_t)options->slots * PIPELINING_DESCRIPTORS;
    if (options->private)
        loop_watch(host->loop, &host->parent, STDIN_FILENO, EPOLLIN, cancel, host);
    else
        loop_watch(host->loop, &host->watchdog, watchdog_fd(), EPOLLIN, on_watchdog_gone, host);
    host->executor = executor_create(options->slots, (uint32_t)key_random());
    host->id = key_random();
    host->tags = PLACEMENT_FUNCTIONS | placement_tags(buf_span(&options->provided)) |
                 fit_tags(&options->inventory.capacity);
    executor_set_capacity(host->executor, clock_now(), &options->inventory.capacity);
    executor_set_place(host->executor,
                       (struct wire_place){placement_id(span_of(options->node)),
                                           options->rack ? placement_id(span_of(options->rack)) : 0,
                                           host->tags});
    host->link =
        link_open(host->loop, options->target, key_token(&options->key), on_packet, host, error);
    if (!host->link)
        return false;
    open_sessions(host);
    executor_set_buffer(host->executor, link_buffer(host->link));
    loop_set_busy_poll(host->loop, options->busy_poll_ns);
    return cpu_pin(options->cpu, error);
}

/* Only the end of the program stops a function that does not return. When the connections close,
 * the submitters know that all of this executor's tasks have ended. */
static _Noreturn void restart(const struct host *host)
{
    const struct host_options *options = host->options;
    options->warn(
        NULL, "a function has not returned at the end of its lease, so the executor starts again");
    link_announce(host->link, &(struct wire_announcement){.node = span_of("")});
    watchdog_stop();
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
    connections_destroy(host->connections);
    if (host->state == SERVING)
        process_restart(options->argv);
    _exit(STATUS_SURROUNDINGS);
}

bool host_run(const struct host_options *options, int *signal_number, struct error *error)
{
    struct host host = {.options = options, .idle_since = NEVER};
    struct runner *runner = &host.runner;
    bool served = start(&host, error) && serve(&host, signal_number, error);
    if (runner->must_restart)
        restart(&host);
    if (host.announced.slots)
        link_announce(host.link, &(struct wire_announcement){.node = span_of("")});
    if (runner->sessions)
        executor_sessions_cancel(runner->sessions);
    sleepers_free(&runner->sleepers);
    pool_destroy(runner->pool);
    if (host.loop)
        loop_unwatch(host.loop, &host.watchdog);
    watchdog_stop();
    executor_sessions_destroy(runner->sessions);
    connections_destroy(host.connections);
    runner_close(runner);
    executor_destroy(host.executor);
    link_close(host.link);
    loop_destroy(host.loop);
    if (served && host.has_lost_watchdog && !*signal_number) {
        process_restart(options->argv);
        return error_errno(error, "cannot start again");
    }
    return served;
}
