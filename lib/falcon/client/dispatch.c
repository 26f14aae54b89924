#include "falcon/client/dispatch.h"

#include <sys/param.h>

#include "base/mem.h"
#include "base/number.h"
#include "falcon/client/inventory.h"
#include "falcon/client/link.h"
#include "falcon/core/lease.h"
#include "falcon/core/submitter_grants.h"
#include "falcon/proto/features.h"

/* This is time enough to restart a switch by hand, or to reboot its host. */
#define SWITCH_TIMEOUT (300 * SECOND)

/* An executor that works has ended its workers by then. One that is stopped is not waited for. */
#define FINISH_TIMEOUT (5 * SECOND)
#define NO_EXECUTOR_WARNING (5 * SECOND)

struct dispatch {
    const struct dispatch_options *options;
    size_t limit;
    struct local *local;
    struct inventory inventory; /* of the private executor, once a task has needs */
    struct link *link;
    struct connections *connections;
    struct attempts attempts;
    struct submitter_sessions sessions;
    int64_t waiting_since; /* when the queue timeout began to count */
    bool has_preferences;
    unsigned doubts; /* the features that the switch is not known to have */
    bool is_held;    /* see dispatch_is_held() */
    bool is_refused;
    struct error refusal;
    int64_t dated_at; /* when the wall clock was last read */

    /* Each warning is given once. */
    bool warned_silent;
    bool warned_idle;
    bool warned_unreachable;
    bool warned_fifo;
};

bool dispatch_set_lease(void *target, const char *value, struct error *error)
{
    int64_t *lease = target;
    return number_parse_duration(value, lease, error) &&
           ((*lease > 0 && *lease <= LEASE_MAX) ||
            error_input(error, "a lease is above 0, and at most 30 days; the default is %g s",
                        clock_seconds(LEASE_DEFAULT)));
}

static void warn_once(const struct dispatch *dispatch, bool *said, const char *text)
{
    if (!*said)
        dispatch->attempts.observer.warn(dispatch->attempts.observer.context, text);
    *said = true;
}

static int64_t read_clock(struct dispatch *dispatch)
{
    int64_t now = clock_now();
    if (now - dispatch->dated_at > MILLISECOND) {
        dispatch->attempts.date_offset = clock_date() - now;
        dispatch->dated_at = now;
    }
    return now;
}

static void note_features(struct dispatch *dispatch, const struct wire_packet *ack)
{
    struct submitter_refusal refusal = submitter_refusal(dispatch->attempts.submitter);
    const struct task_record *task = refusal.task;
    if (task && !dispatch->is_refused)
        features_refuse(task->seq, refusal.missing, task->is_for_worker,
                        link_address(dispatch->link), &dispatch->refusal);
    dispatch->is_held = dispatch->is_refused = task != NULL;
    dispatch->doubts = ack->status & WIRE_LACKS_ALL;
}

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct dispatch *dispatch = context;
    submitter_sessions_receive_packet(&dispatch->sessions, read_clock(dispatch), packet);
    if (packet->op == WIRE_ACK)
        note_features(dispatch, packet);
    if (packet->op == WIRE_ACK && dispatch->has_preferences && !(packet->status & WIRE_LOCALITY))
        warn_once(dispatch, &dispatch->warned_fifo,
                  "\"prefer\" has no effect, as the switch's policy is fifo; see 'falcon-swctl set "
                  "policy=locality'");
    if (packet->op == WIRE_COMPLETED && packet->status == WIRE_UNREACHABLE &&
        packet->tasks[0].job == dispatch->sessions.job_id) {
        AUTO_FREE char *text =
            mem_printf("an executor cannot call this submitter at TCP %s; its log says why",
                       address_format(connections_address(dispatch->connections)).text);
        warn_once(dispatch, &dispatch->warned_unreachable, text);
    }
}

static void on_message(void *context, struct connection *connection, struct span message)
{
    struct dispatch *dispatch = context;
    submitter_sessions_receive(&dispatch->sessions, read_clock(dispatch), connection, message);
}

static void on_ended(void *context, struct connection *connection, enum connection_end end,
                     const char *reason)
{
    struct dispatch *dispatch = context;
    submitter_sessions_disconnect(&dispatch->sessions, read_clock(dispatch), connection, end,
                                  reason);
}

static void on_no_room(void *context)
{
    struct attempts *attempts = &((struct dispatch *)context)->attempts;
    attempts->failed =
        !error_errno(&attempts->failure, "cannot take an executor's call; raise 'ulimit -Hn'");
}

/* A private executor cannot be cut off, and there is no other to take over from it. */
static bool open_sessions(struct dispatch *dispatch, struct loop *loop, struct error *error)
{
    static const struct connections_handlers handlers = {NULL, on_message, on_ended, on_no_room};
    const struct dispatch_options *options = dispatch->options;
    int64_t lease = dispatch->local     ? 0
                    : options->lease_ns ? MAX(options->lease_ns, LEASE_MIN)
                                        : LEASE_DEFAULT;
    uint64_t job_id = key_random();
    bool is_exact = options->rules.at_most_once || options->may_close;
    dispatch->connections = connections_create(loop, &handlers, dispatch);
    if (!connections_listen(dispatch->connections, link_listen_address(dispatch->link),
                            options->callback_ports, key_terms(&options->key, job_id),
                            lease ? lease : LEASE_DEFAULT, error))
        return false;
    dispatch->attempts.submitter =
        submitter_create(job_id, connections_address(dispatch->connections).port);
    dispatch->attempts.health.is_private = dispatch->local != NULL;
    if (dispatch->local)
        submitter_trust_sizes(dispatch->attempts.submitter);
    dispatch->attempts.health.queue_timeout_ns = options->queue_timeout_ns;
    dispatch->sessions = (struct submitter_sessions){.transport = &connections_transport,
                                                     .attempts = &dispatch->attempts,
                                                     .job_id = job_id,
                                                     .job = options->job,
                                                     .keys = key_for_calls(&options->key, job_id),
                                                     .lease_ns = lease,
                                                     .claims_calls = is_exact};
    dispatch->sessions.job.flags |= is_exact ? MESSAGE_NO_PREFETCH : 0;
    submitter_sessions_start(&dispatch->sessions);
    return true;
}

static bool start(struct dispatch *dispatch, struct loop *loop, struct error *error)
{
    const struct dispatch_options *options = dispatch->options;
    struct state_dir_switch target = options->target;
    target.dpdk_port = options->dpdk_port ? options->dpdk_port : target.dpdk_port;
    loop_set_busy_poll(loop, options->busy_poll_ns);
    if (!target.origin) {
        target = (struct state_dir_switch){.origin = "this job"};
        struct local_executor executor = {options->limit, buf_span(&options->plugins),
                                          &options->local_resources};
        dispatch->local = local_start(loop, options->places, executor, &target.address, error);
        if (!dispatch->local)
            return false;
    }
    /* A private executor's slots enforce the limit, and stay busier with tasks queued. A limit of 1
     * is still enforced here, which also keeps the tasks in order. */
    bool limited = options->limit == 1 || (options->limit && !dispatch->local);
    dispatch->limit = limited ? options->limit : SIZE_MAX;
    dispatch->doubts = dispatch->local ? 0 : WIRE_LACKS_ALL;

    dispatch->link = link_open(loop, target, key_token(&options->key), on_packet, dispatch, error);
    return dispatch->link && open_sessions(dispatch, loop, error);
}

struct dispatch *dispatch_create(const struct dispatch_options *options, struct loop *loop,
                                 struct attempts_observer observer, struct error *error)
{
    struct dispatch *dispatch = mem_new(struct dispatch);
    *dispatch = (struct dispatch){.options = options,
                                  .attempts = {.rules = options->rules, .observer = observer}};
    if (start(dispatch, loop, error))
        return dispatch;
    dispatch_destroy(dispatch);
    return NULL;
}

void dispatch_destroy(struct dispatch *dispatch)
{
    if (!dispatch)
        return;
    local_dismiss(dispatch->local);
    submitter_sessions_free(&dispatch->sessions);
    connections_destroy(dispatch->connections);
    health_free(&dispatch->attempts.health);
    submitter_destroy(dispatch->attempts.submitter);
    link_close(dispatch->link);
    local_stop(dispatch->local);
    inventory_free(&dispatch->inventory);
    free(dispatch);
}

bool dispatch_finish(struct dispatch *dispatch, struct loop *loop, struct error *error)
{
    if (!dispatch->options->job.argv.size)
        return true;
    submitter_sessions_finish(&dispatch->sessions);
    dispatch_pause(dispatch, false);
    for (int64_t end = clock_now() + FINISH_TIMEOUT, deadline = NEVER;;) {
        if (!dispatch_advance(dispatch, &deadline, error))
            return false;
        if (submitter_sessions_are_finished(&dispatch->sessions) || loop_has_signal(loop) ||
            clock_now() >= end)
            return true;
        if (!loop_step(loop, clock_min(deadline, end), error))
            return false;
    }
}

bool dispatch_has_surplus(const struct dispatch *dispatch)
{
    return dispatch->attempts.has_surplus;
}

size_t dispatch_running(const struct dispatch *dispatch)
{
    return submitter_running(dispatch->attempts.submitter);
}

size_t dispatch_unfinished(const struct dispatch *dispatch)
{
    return submitter_waiting(dispatch->attempts.submitter) +
           submitter_running(dispatch->attempts.submitter);
}

/* A job with sized tasks keeps to its limit as they are claimed, unless it must keep their order,
 * or has sent calls that need no claim before its first sized task came. */
static bool limits_claims(const struct dispatch *dispatch)
{
    return dispatch->sessions.has_needs && dispatch->limit > 1 &&
           !submitter_has_calls_out(dispatch->attempts.submitter);
}

bool dispatch_is_held(const struct dispatch *dispatch)
{
    return dispatch->is_held;
}

bool dispatch_check_features(const struct dispatch *dispatch, struct error *error)
{
    if (dispatch->is_refused)
        *error = dispatch->refusal;
    return !dispatch->is_refused;
}

size_t dispatch_room(const struct dispatch *dispatch)
{
    if (dispatch->is_refused)
        return 0;
    size_t room = dispatch->local ? submitter_room(dispatch->attempts.submitter)
                                  : submitter_fair_room(dispatch->attempts.submitter, clock_now());
    if (dispatch->limit == SIZE_MAX || limits_claims(dispatch))
        return room;
    size_t runnable = submitter_runnable(dispatch->attempts.submitter);
    return runnable < dispatch->limit ? MIN(room, dispatch->limit - runnable) : 0;
}

/* The private executor finds the same, but does not know its time. That is looked for only once a
 * task asks for some, and is kept to here. */
static void take_inventory(struct dispatch *dispatch, bool with_time)
{
    struct inventory *inventory = &dispatch->inventory;
    if (with_time ? dispatch->sessions.ends_at != 0 : inventory->capacity.cpus != 0)
        return;
    inventory_free(inventory);
    *inventory = (struct inventory){.capacity = dispatch->options->local_resources};
    struct error error;
    if (!inventory_find(inventory, with_time, &error))
        dispatch->attempts.observer.warn(dispatch->attempts.observer.context, error.text);
    inventory->capacity.cpus = MAX(inventory->capacity.cpus, dispatch->options->limit);
    int64_t left = inventory->capacity.time_ns;
    if (with_time)
        dispatch->sessions.ends_at = left == NEVER ? NEVER : clock_now() + left;
}

static bool fits_locally(struct dispatch *dispatch, const struct amounts *needs,
                         struct error *error)
{
    take_inventory(dispatch, needs->time_ns != 0);
    const struct amounts *capacity = &dispatch->inventory.capacity;
    if (amounts_fit(needs, capacity))
        return true;
    AUTO(buf_free) struct buf asked = {0};
    AUTO(buf_free) struct buf had = {0};
    amounts_describe(needs, &asked);
    amounts_describe(capacity, &had);
    return error_input(error, "the task needs %s, and this host has %s%s", buf_text(&asked),
                       buf_text(&had),
                       needs->named_count ? "; --local-resource adds a named one" : "");
}

static bool can_run(struct dispatch *dispatch, const struct task_record *task, struct error *error)
{
    if (dispatch->local && task->required.size)
        return error_input(error, "the task requires '%s', and a local job's executor has no tags",
                           task->required.data);
    if (dispatch->local && task->needs && !fits_locally(dispatch, task->needs, error))
        return false;
    if (!task->is_function || (task->argv.data[0] && task->argv.size <= FALCON_NAME_MAX))
        return true;
    struct span name = task_function_name(task);
    if (!task->is_for_worker && (!name.size || name.size > FALCON_NAME_MAX))
        return error_input(error, "a function's name has 1 to %d bytes", FALCON_NAME_MAX);
    struct span argument = task_function_argument(task);
    if (task->is_for_worker && !(dispatch->options->job.flags & MESSAGE_FRAMED) &&
        span_find(argument, '\n') < argument.size)
        return error_input(error, "the value has a newline, which only a framed worker can take");
    return argument.size <= FALCON_DATA_MAX ||
           error_input(error, "the argument is longer than the limit of 16 MiB");
}

void dispatch_add(struct dispatch *dispatch, struct task_record *task, int64_t now)
{
    struct error why;
    task->timeout_ns = task->timeout_ns ? task->timeout_ns : dispatch->options->timeout_ns;
    if (!can_run(dispatch, task, &why)) {
        task->submitted_at = dispatch->attempts.now = read_clock(dispatch);
        attempts_refuse(&dispatch->attempts, task, state_dir_host(), dispatch->options->program,
                        why.text);
        return;
    }
    if (task->needs)
        dispatch_expect_needs(dispatch);
    if (!dispatch_unfinished(dispatch))
        dispatch->waiting_since = now;
    dispatch->is_held |= dispatch->doubts && dispatch->doubts & task_demands(task);
    dispatch->has_preferences |= task->placement.nodes[0] != 0;
    submitter_add_placed(dispatch->attempts.submitter, now, task->seq, task, &task->placement,
                         task->needs);
}

void dispatch_expect_needs(struct dispatch *dispatch)
{
    dispatch->sessions.has_needs = true;
    submitter_read_ahead(dispatch->attempts.submitter,
                         dispatch->limit == SIZE_MAX ? 0 : dispatch->limit);
}

const char *dispatch_node_of(const struct task_record *task)
{
    return task->session ? task->session->executor->node : NULL;
}

void dispatch_explain_wait(const struct dispatch *dispatch, const struct task_record *task,
                           struct buf *out)
{
    const struct submitter *submitter = dispatch->attempts.submitter;
    task = task ? task : submitter_most_stuck(submitter);
    bool is_at_limit = dispatch_running(dispatch) >= dispatch->limit;
    if (!task && !is_at_limit)
        return;
    if (task && submitter_is_oversized(submitter, task->seq)) {
        buf_add_text(out, "no executor has ");
        attempts_describe_demands(task, out);
    } else if (is_at_limit) {
        buf_printf(out, "the job runs as many tasks as -j %zu allows", dispatch->limit);
    } else if (submitter_silence(submitter, clock_now()) > link_timeout(dispatch->link)) {
        buf_add_text(out, "the switch does not answer");
    } else if (task->needs || task->required.size) {
        buf_add_text(out, "no executor has room now for ");
        attempts_describe_demands(task, out);
    } else {
        bool has_executor = dispatch->local || !LIST_EMPTY(&dispatch->sessions.all);
        buf_add_text(out, has_executor ? "all slots are busy"
                                       : "all executors are busy, or none is running");
    }
}

size_t dispatch_running_cpus(const struct dispatch *dispatch)
{
    return submitter_running_cpus(dispatch->attempts.submitter);
}

size_t dispatch_widest_claim(const struct dispatch *dispatch)
{
    return grants_cpus_claimed(&dispatch->sessions);
}

void dispatch_limit_running(struct dispatch *dispatch, size_t count)
{
    dispatch->sessions.has_limit = true;
    dispatch->sessions.limit = count;
    dispatch->sessions.is_below_slots = count < dispatch->options->limit;
}

void dispatch_close(struct dispatch *dispatch)
{
    submitter_close(dispatch->attempts.submitter);
}

void dispatch_pause(struct dispatch *dispatch, bool paused)
{
    if (paused || dispatch->sessions.paused) /* a pause is not the cluster's fault */
        dispatch->waiting_since = clock_now();
    dispatch->sessions.paused = paused;
    connections_pause(dispatch->connections, paused);
}

void dispatch_extend_deadline(struct dispatch *dispatch, int64_t ns)
{
    dispatch->waiting_since =
        MIN(MAX(dispatch->waiting_since, dispatch->attempts.last_activity) + ns, clock_now());
}

/* A switch that has answered once is waited for, and never given up on while tasks still run. */
static bool watch_switch(struct dispatch *dispatch, int64_t now, struct error *error)
{
    int64_t silence = submitter_silence(dispatch->attempts.submitter, now);
    if (silence > link_timeout(dispatch->link)) {
        link_timeout_error(dispatch->link, error);
        bool has_met_executor = !LIST_EMPTY(&dispatch->attempts.health.executors);
        bool known = link_has_answered(dispatch->link) || has_met_executor;
        if (!known || (silence > SWITCH_TIMEOUT && !dispatch_running(dispatch)))
            return false;
        warn_once(dispatch, &dispatch->warned_silent, error->text);
    } else if (LIST_EMPTY(&dispatch->sessions.all) &&
               submitter_runnable(dispatch->attempts.submitter) &&
               submitter_standstill(dispatch->attempts.submitter) > NO_EXECUTOR_WARNING) {
        warn_once(dispatch, &dispatch->warned_idle,
                  "waiting for a slot: all executors are busy, or none is running (falcon-exec "
                  "starts one)");
    }
    return true;
}

static bool watch_queue(const struct dispatch *dispatch, int64_t now, int64_t *deadline,
                        struct error *error)
{
    if (!dispatch->options->queue_timeout_ns || dispatch->sessions.paused ||
        dispatch_running(dispatch) || !dispatch_unfinished(dispatch))
        return true;
    int64_t limit = MAX(dispatch->waiting_since, dispatch->attempts.last_activity) +
                    dispatch->options->queue_timeout_ns;
    *deadline = clock_min(*deadline, limit);
    if (now < limit)
        return true;
    AUTO(buf_free) struct buf reason = {0};
    dispatch_explain_wait(dispatch, NULL, &reason);
    return error_system(error, "no task has got a slot for %g s (--queue-timeout): %s",
                        clock_seconds(dispatch->options->queue_timeout_ns), buf_text(&reason));
}

bool dispatch_check(const struct dispatch *dispatch, struct error *error)
{
    if (dispatch->attempts.failed)
        *error = dispatch->attempts.failure;
    return !dispatch->attempts.failed;
}

bool dispatch_advance(struct dispatch *dispatch, int64_t *deadline, struct error *error)
{
    int64_t now = read_clock(dispatch);
    for (struct wire_packet packet; submitter_sessions_poll(&dispatch->sessions, now, &packet);)
        link_send(dispatch->link, &packet);
    link_flush(dispatch->link);
    *deadline = submitter_sessions_deadline(&dispatch->sessions);
    if (dispatch->attempts.last_activity == now) /* the caller may have tasks to print, or to add */
        *deadline = now;
    return dispatch_check(dispatch, error) &&
           (dispatch_unfinished(dispatch) || dispatch_check_features(dispatch, error)) &&
           (!dispatch->local ||
            local_check(dispatch->local, dispatch->attempts.last_activity, error)) &&
           watch_switch(dispatch, now, error) && watch_queue(dispatch, now, deadline, error);
}
