#include "falcon/exec/worker.h"

#include <signal.h>
#include <unistd.h>

#include "falcon/client/link.h"
#include "falcon/exec/clients.h"
#include "falcon/exec/guard.h"
#include "falcon/exec/process.h"
#include "falcon/exec/run.h"
#include "falcon/proto/placement.h"
#include "net/cpu.h"

/* For the streams to submitters, and the executor's own few. */
enum { SPARE_DESCRIPTORS = 64 };

/* Half of a submitter's least window, so that the other half is queued for the next refill. */
enum { PRIVATE_RESERVE = WIRE_LIST_MAX / 2 };

/* No event tells that the last result has been delivered. */
#define DRAIN_LOOK_PERIOD (50 * MILLISECOND)

struct worker {
    const struct worker_options *options;
    struct loop *loop;
    struct link *link;
    struct executor *executor;
    struct clients *clients;
    struct functions functions;
    struct pool *pool;
    int64_t now; /* 0 from a sleep until the first packet */
    struct loop_watch parent;
    enum { SERVING, DRAINING, CANCELLING } state;
    bool switch_missed;
    int64_t announced_at;
    struct wire_announcement announced;
    int64_t idle_since; /* NEVER while a slot is busy */
};

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct worker *worker = context;
    worker->now = worker->now ? worker->now : clock_now();
    executor_receive(worker->executor, worker->now, packet);
}

static void send_results(void *context, struct wire_packet *completion)
{
    struct worker *worker = context;
    executor_add_request(worker->executor, clock_now(), completion);
    link_send(worker->link, completion);
}

static void send_what_is_due(struct worker *worker, int64_t now)
{
    for (struct wire_task task; executor_take(worker->executor, &task);) {
        worker->idle_since = NEVER; /* a quick function is over before its slot is seen busy */
        clients_serve(worker->clients, &task, executor_detail(worker->executor, now),
                      link_claim_address(worker->link, &task), &now);
    }
    clients_report(worker->clients);
    for (struct wire_packet packet; executor_poll(worker->executor, now, &packet);)
        link_send(worker->link, &packet);
    link_flush(worker->link);
    if (!executor_is_asking(worker->executor)) /* so no claim is about to follow */
        clients_flush(worker->clients);
}

/* An idle executor is woken by every sweep, and announces itself then, which saves waking the
 * switch again. A change is told sooner. Returns when to look again. */
static int64_t announce(struct worker *worker, int64_t now)
{
    const struct worker_options *options = worker->options;
    struct wire_announcement news = {options->slots,
                                     (uint32_t)executor_busy_slots(worker->executor),
                                     worker->state != SERVING, span_of(options->node)};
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
    executor_leave(worker->executor);
    clients_cancel(worker->clients);
}

static void drain(struct worker *worker)
{
    worker->state = DRAINING;
    executor_leave(worker->executor);
}

static void on_signal(struct worker *worker, int signal_number)
{
    if (signal_number == SIGTERM && worker->state == SERVING)
        drain(worker);
    else
        cancel(worker);
}

/* Returns when to look again. */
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

/* A switch that has answered once is waited for, and its going and coming are noted. */
static bool watch_switch(struct worker *worker, int64_t now, struct error *error)
{
    bool missed = executor_silence(worker->executor, now) > link_patience(worker->link);
    if (missed)
        link_blame(worker->link, error);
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
        return !clients_have_processes(worker->clients);
    return worker->state == DRAINING && executor_busy_slots(worker->executor) == 0 &&
           !clients_have_business(worker->clients);
}

static bool serve(struct worker *worker, int *signal_number, struct error *error)
{
    loop_prefer_latency();
    for (;;) {
        int64_t now = clock_now();
        if (!worker->announced.slots) /* so that whoever sees its slots wait finds it listed */
            announce(worker, now);
        send_what_is_due(worker, now);
        if (is_done(worker))
            return true;
        int64_t deadline = worker->state == DRAINING ? now + DRAIN_LOOK_PERIOD
                                                     : executor_deadline(worker->executor);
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

static bool start(struct worker *worker, struct error *error)
{
    const struct worker_options *options = worker->options;
    if (!process_prepare((size_t)options->slots * RUN_DESCRIPTORS + SPARE_DESCRIPTORS, error) ||
        !guard_start(options->slots, error))
        return false;
    worker->loop = loop_create(error);
    if (!worker->loop || !loop_catch_signals(worker->loop, error))
        return false;
    if (options->private)
        loop_watch(worker->loop, &worker->parent, STDIN_FILENO, EPOLLIN, cancel, worker);
    worker->executor = executor_create(options->slots, options->private ? PRIVATE_RESERVE : 0,
                                       (uint32_t)key_random());
    executor_set_place(
        worker->executor,
        (struct wire_place){placement_id(span_of(options->node)),
                            options->rack ? placement_id(span_of(options->rack)) : 0,
                            PLACEMENT_FUNCTIONS | placement_tags(buf_span(&options->provided))});
    worker->pool = pool_create(worker->loop, error);
    if (!worker->pool || !functions_load(&worker->functions, buf_span(&options->plugins), error))
        return false;
    worker->clients = clients_create(&(struct clients_setup){
        {worker->loop, worker->executor, &options->key, options->node, &worker->functions,
         worker->pool, send_results, worker, options->slots == 1 && !options->private},
        buf_span(&options->provided),
        buf_span(&options->plugins),
        options->private,
        options->warn});
    worker->link = link_open(worker->loop, options->target, key_token(&options->key), on_packet,
                             worker, error);
    if (!worker->link)
        return false;
    executor_set_buffer(worker->executor, link_buffer(worker->link));
    loop_set_busy_poll(worker->loop, options->busy_poll_ns);
    return cpu_pin(options->cpu, error);
}

bool worker_run(const struct worker_options *options, int *signal_number, struct error *error)
{
    struct worker worker = {.options = options, .idle_since = NEVER};
    bool served = start(&worker, error) && serve(&worker, signal_number, error);
    if (worker.announced.slots)
        link_announce(worker.link, &(struct wire_announcement){.node = span_of("")});
    clients_destroy(worker.clients);
    pool_destroy(worker.pool);
    functions_free(&worker.functions);
    executor_destroy(worker.executor);
    link_close(worker.link);
    loop_destroy(worker.loop);
    guard_stop();
    return served;
}
