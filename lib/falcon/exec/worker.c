#include "falcon/exec/worker.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/client/connections.h"
#include "falcon/client/link.h"
#include "falcon/exec/calls.h"
#include "falcon/exec/process.h"
#include "falcon/exec/run.h"
#include "falcon/proto/environment.h"
#include "falcon/proto/placement.h"
#include "net/cpu.h"

/* For the connections to submitters, and the executor's own few. */
enum { SPARE_DESCRIPTORS = 64 };

/* This is half of a submitter's smallest window, so the other half is queued for the next
 * refill. */
enum { PRIVATE_RESERVE = WIRE_LIST_MAX / 2 };

/* No event tells that the last result has been delivered. */
#define DRAIN_POLL_PERIOD (50 * MILLISECOND)

struct worker {
    const struct worker_options *options;
    struct loop *loop;
    struct executor *executor;
    struct link *link;
    struct connections *connections;
    struct runner runner;
    uint64_t tags;
    uint64_t id;
    int64_t now; /* 0 from a sleep until the first packet */
    struct loop_watch parent;
    struct loop_watch watchdog;
    bool has_lost_watchdog;
    enum { SERVING, DRAINING, CANCELLING } state;
    bool switch_missed;
    int64_t announced_at;
    struct wire_announcement announced;
    int64_t idle_since; /* NEVER while a slot is busy */
};

static void on_ready(void *context, struct connection *connection)
{
    executor_sessions_connect(((struct worker *)context)->runner.sessions, clock_now(), connection);
}

static void on_message(void *context, struct connection *connection, struct span message)
{
    executor_sessions_receive(((struct worker *)context)->runner.sessions, clock_now(), connection,
                              message);
}

static void on_ended(void *context, struct connection *connection, enum connection_end end,
                     const char *reason)
{
    executor_sessions_disconnect(((struct worker *)context)->runner.sessions, clock_now(),
                                 connection, end, reason);
}

static struct address locate(void *context, const struct wire_task *task)
{
    return link_claim_address(((struct worker *)context)->link, task);
}

static struct connection *dial(void *context, uint64_t job, struct address address)
{
    const struct worker *worker = context;
    struct channel_terms terms = key_terms(&worker->options->key, job);
    return connections_dial(worker->connections, address, &terms);
}

static void send_packet(void *context, const struct wire_packet *packet)
{
    link_send(((struct worker *)context)->link, packet);
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return key_for_calls(&((struct worker *)context)->options->key, job);
}

static bool has_function(void *context, uint64_t function)
{
    return functions_find(&((struct worker *)context)->runner.functions, function) != NULL;
}

static void start_granted(void *context, struct execution *execution, const struct message *job,
                          const struct message *grant)
{
    struct runner *runner = &((struct worker *)context)->runner;
    if (grant->type == MESSAGE_GRANT)
        run_start(runner, execution, job, grant);
    else
        calls_start_granted(runner, execution, grant);
}

static void start_call(void *context, struct execution *execution, const struct call *call,
                       int64_t now)
{
    calls_start(&((struct worker *)context)->runner, execution, call, now);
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
    if (running->resume)
        running->resume(running);
}

static void cancel_execution(void *context, struct execution *execution)
{
    struct running *running = execution->handle;
    running->cancel(running);
}

static void warn(void *context, const char *text)
{
    ((struct worker *)context)->options->warn(NULL, text);
}

/* The protocol reaches connections, processes and threads through the functions above. */
static void open_sessions(struct worker *worker)
{
    static const struct connections_handlers handlers = {on_ready, on_message, on_ended, NULL};
    static const struct executor_host host = {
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
        .renew = renew,
        .resume = resume,
        .cancel = cancel_execution,
        .warn = warn,
    };
    const struct worker_options *options = worker->options;
    const struct executor_sessions_setup setup = {.host = &host,
                                                  .context = worker,
                                                  .executor = worker->executor,
                                                  .id = worker->id,
                                                  .node = span_of(options->node),
                                                  .provided = buf_span(&options->provided),
                                                  .is_private = options->private};
    worker->connections = connections_create(worker->loop, &handlers, worker);
    worker->runner.sessions = executor_sessions_create(&setup);
}

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct worker *worker = context;
    worker->now = worker->now ? worker->now : clock_now();
    executor_receive(worker->executor, worker->now, packet);
}

/* Returns when it should be called again. */
static int64_t send_what_is_due(struct worker *worker, int64_t now)
{
    uint64_t taken = executor_tasks_taken(worker->executor);
    int64_t deadline = executor_sessions_advance(worker->runner.sessions, now);
    if (taken != executor_tasks_taken(worker->executor))
        worker->idle_since = NEVER; /* a quick function is over before its slot is seen busy */
    link_flush(worker->link);
    if (executor_is_asking(worker->executor)) /* results wait, as a claim may follow */
        return deadline;
    if (!worker->options->private && !executor_is_full(worker->executor))
        watchdog_drop_spare_scratch();
    connections_flush(worker->connections);
    return deadline;
}

/* An idle executor announces itself when a sweep wakes it anyway, which saves waking the switch
 * again. A change is announced sooner. Returns when it should be called again. */
static int64_t announce(struct worker *worker, int64_t now)
{
    const struct worker_options *options = worker->options;
    struct wire_announcement news = {options->slots,
                                     (uint32_t)executor_busy_slots(worker->executor),
                                     worker->state != SERVING,
                                     span_of(options->node),
                                     worker->tags,
                                     worker->id};
    if (options->private)
        return NEVER;
    bool changed =
        news.busy != worker->announced.busy || news.draining != worker->announced.draining;
    if (!worker->announced.slots ||
        now - worker->announced_at >= (changed ? SECOND : WIRE_SWEEP_PERIOD * 3 / 2)) {
        link_announce(worker->link, &news);
        worker->announced = news;
        worker->announced_at = now;
        changed = false;
    }
    return worker->announced_at + (changed ? SECOND : WIRE_ANNOUNCE_PERIOD);
}

static void cancel(void *context)
{
    struct worker *worker = context;
    worker->state = CANCELLING;
    loop_unwatch(worker->loop, &worker->parent);
    executor_sessions_cancel(worker->runner.sessions);
}

static void drain(struct worker *worker)
{
    worker->state = DRAINING;
    executor_sessions_drain(worker->runner.sessions);
}

static void on_watchdog_gone(void *context)
{
    struct worker *worker = context;
    loop_unwatch(worker->loop, &worker->watchdog);
    if (worker->state != SERVING)
        return;
    worker->options->warn(
        NULL, "falcon-guard has died, so the executor lets its tasks finish, and starts again");
    worker->has_lost_watchdog = true;
    drain(worker);
}

static void on_signal(struct worker *worker, int signal_number)
{
    bool is_first = !worker->runner.signalled_at;
    if (is_first)
        worker->runner.signalled_at = clock_now();
    if (signal_number == SIGTERM && worker->state != CANCELLING && is_first)
        drain(worker);
    else
        cancel(worker);
}

/* Applies --idle-timeout. Returns when it should be called again. */
static int64_t watch_idleness(struct worker *worker, int64_t now)
{
    worker->idle_since =
        executor_busy_slots(worker->executor) ? NEVER : clock_min(worker->idle_since, now);
    if (!worker->options->idle_timeout_ns || worker->idle_since == NEVER ||
        worker->state != SERVING)
        return NEVER;
    int64_t limit = worker->idle_since + worker->options->idle_timeout_ns;
    if (now >= limit && link_has_answered(worker->link)) /* a switch that never does is an error */
        drain(worker);
    return limit > now || worker->state != SERVING ? limit : NEVER;
}

/* A switch that has answered once is waited for, with a warning when it goes and when it
 * returns. */
static bool watch_switch(struct worker *worker, int64_t now, struct error *error)
{
    bool missed = executor_silence(worker->executor, now) > link_timeout(worker->link);
    if (missed)
        link_timeout_error(worker->link, error);
    if (missed && !link_has_answered(worker->link))
        return false;
    if (missed != worker->switch_missed && worker->state == SERVING)
        worker->options->warn(NULL, missed ? error->text : "the switch answers again");
    worker->switch_missed = missed;
    return true;
}

static bool is_done(const struct worker *worker)
{
    if (worker->state == CANCELLING) /* a function cannot be made to return, and ends with us */
        return !worker->runner.commands;
    return worker->state == DRAINING && executor_busy_slots(worker->executor) == 0 &&
           !executor_sessions_have_undelivered(worker->runner.sessions);
}

static bool serve(struct worker *worker, int *signal_number, struct error *error)
{
    loop_prefer_latency();
    for (;;) {
        int64_t now = clock_now();
        if (!worker->announced.slots) /* so that whoever sees its slots wait finds it listed */
            announce(worker, now);
        int64_t deadline = send_what_is_due(worker, now);
        if (is_done(worker) || worker->runner.must_restart)
            return true;
        if (worker->state == DRAINING)
            deadline = clock_min(deadline, now + DRAIN_POLL_PERIOD);
        deadline =
            clock_min(deadline, clock_min(watch_idleness(worker, now), announce(worker, now)));
        worker->now = 0;
        if (!watch_switch(worker, now, error) || !loop_step(worker->loop, deadline, error))
            return false;
        int caught = loop_take_signal(worker->loop);
        if (caught) {
            *signal_number = caught;
            on_signal(worker, caught);
        }
    }
}

static bool prepare_runner(struct worker *worker, struct error *error)
{
    const struct worker_options *options = worker->options;
    struct runner *runner = &worker->runner;
    *runner = (struct runner){.loop = worker->loop,
                              .plugins = buf_span(&options->plugins),
                              .timeouts.loop = worker->loop,
                              .node = options->node,
                              .has_one_slot = options->slots == 1 && !options->private};
    AUTO(buf_free) struct buf environment = {0};
    words_add_all(&environment, environ);
    environment_of_node(&runner->node_environment, buf_span(&environment));
    runner->pool = pool_create(worker->loop, error);
    return runner->pool && functions_load(&runner->functions, runner->plugins, error);
}

static bool start(struct worker *worker, struct error *error)
{
    const struct worker_options *options = worker->options;
    scratch_prepare();
    size_t spare = 0;
    if (!process_prepare((size_t)options->slots * RUN_DESCRIPTORS + SPARE_DESCRIPTORS, &spare,
                         error) ||
        !watchdog_start(options->slots, spare / 2, error))
        return false;
    worker->loop = loop_create(error);
    if (!worker->loop || !loop_catch_signals(worker->loop, error) || !prepare_runner(worker, error))
        return false;
    if (options->private)
        loop_watch(worker->loop, &worker->parent, STDIN_FILENO, EPOLLIN, cancel, worker);
    else
        loop_watch(worker->loop, &worker->watchdog, watchdog_fd(), EPOLLIN, on_watchdog_gone,
                   worker);
    worker->executor = executor_create(options->slots, options->private ? PRIVATE_RESERVE : 0,
                                       (uint32_t)key_random());
    worker->id = key_random();
    worker->tags = PLACEMENT_FUNCTIONS | placement_tags(buf_span(&options->provided));
    executor_set_place(worker->executor,
                       (struct wire_place){placement_id(span_of(options->node)),
                                           options->rack ? placement_id(span_of(options->rack)) : 0,
                                           worker->tags});
    worker->link = link_open(worker->loop, options->target, key_token(&options->key), on_packet,
                             worker, error);
    if (!worker->link)
        return false;
    open_sessions(worker);
    executor_set_buffer(worker->executor, link_buffer(worker->link));
    loop_set_busy_poll(worker->loop, options->busy_poll_ns);
    return cpu_pin(options->cpu, error);
}

/* Only the end of the program stops a function that does not return. When the connections close,
 * the submitters know that all of this executor's tasks have ended. */
static _Noreturn void restart(const struct worker *worker)
{
    const struct worker_options *options = worker->options;
    options->warn(
        NULL, "a function has not returned at the end of its lease, so the executor starts again");
    link_announce(worker->link, &(struct wire_announcement){.node = span_of("")});
    watchdog_stop();
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
    connections_destroy(worker->connections);
    if (worker->state == SERVING)
        process_restart(options->argv);
    _exit(STATUS_SURROUNDINGS);
}

bool worker_run(const struct worker_options *options, int *signal_number, struct error *error)
{
    struct worker worker = {.options = options, .idle_since = NEVER};
    struct runner *runner = &worker.runner;
    bool served = start(&worker, error) && serve(&worker, signal_number, error);
    if (runner->must_restart)
        restart(&worker);
    if (worker.announced.slots)
        link_announce(worker.link, &(struct wire_announcement){.node = span_of("")});
    if (runner->sessions)
        executor_sessions_cancel(runner->sessions);
    pool_destroy(runner->pool);
    if (worker.loop)
        loop_unwatch(worker.loop, &worker.watchdog);
    watchdog_stop();
    executor_sessions_destroy(runner->sessions);
    connections_destroy(worker.connections);
    idmap_free(&runner->functions);
    buf_free(&runner->node_environment);
    executor_destroy(worker.executor);
    link_close(worker.link);
    loop_destroy(worker.loop);
    if (served && worker.has_lost_watchdog && !*signal_number) {
        process_restart(options->argv);
        return error_errno(error, "cannot start again");
    }
    return served;
}
