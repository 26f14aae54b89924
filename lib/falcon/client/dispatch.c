#include "falcon/client/dispatch.h"

#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/mem.h"
#include "falcon/client/link.h"
#include "falcon/client/local.h"

/* Time to restart a switch by hand, or to reboot its host. */
#define SWITCH_PATIENCE (300 * SECOND)
#define EXECUTOR_PATIENCE (5 * SECOND)

struct dispatch {
    const struct dispatch_options *options;
    size_t limit;
    struct local *local;
    struct link *link;
    int listener;
    uint64_t job_id;
    struct call_keys keys;
    struct submitter *submitter;
    struct attempts attempts;
    struct peers *peers;
    bool paused;
    int64_t waiting_since; /* when a task was last added to none */
    bool has_preferences;
    bool has_priorities;
    char last_name[FALCON_NAME_MAX + 1]; /* the function that was last called, and its id */
    uint64_t last_function;

    /* Each is said once. */
    bool said_silent;
    bool said_idle;
    bool said_unreachable;
    bool said_fifo;
    bool said_plain;
};

static void say_once(const struct dispatch *dispatch, bool *said, const char *text)
{
    if (!*said)
        dispatch->attempts.observer.warn(dispatch->attempts.observer.context, text);
    *said = true;
}

static void check_policy(struct dispatch *dispatch, const struct wire_packet *ack)
{
    if (dispatch->has_preferences && !(ack->status & WIRE_LOCALITY))
        say_once(dispatch, &dispatch->said_fifo,
                 "\"prefer\" has no effect, as the switch's policy is fifo; see 'falcon-swctl set "
                 "policy=locality'");
    if (dispatch->has_priorities && !(ack->status & WIRE_PLACES))
        say_once(dispatch, &dispatch->said_plain,
                 "\"priority\" has no effect, as the switch's program knows none; upgrade it");
}

static void on_returned(struct dispatch *dispatch, const struct wire_packet *packet)
{
    const struct task *task =
        submitter_find_waiting(dispatch->submitter, packet->tasks[0].serial, &(bool){false});
    if (packet->status == WIRE_UNSUITED && task && task->placement.tags)
        attempts_explain_wait(&dispatch->attempts, task);
    if (packet->status == WIRE_UNREACHABLE) {
        char *text =
            mem_printf("an executor cannot call this submitter at TCP %s; its log says why",
                       address_format(address_of(dispatch->listener)).text);
        say_once(dispatch, &dispatch->said_unreachable, text);
        free(text);
    }
}

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct dispatch *dispatch = context;
    int64_t now = clock_now();
    submitter_receive(dispatch->submitter, now, packet);
    if (packet->op == WIRE_ACK)
        check_policy(dispatch, packet);
    else if (packet->op == WIRE_COMPLETED && packet->full)
        attempts_take_results(&dispatch->attempts, &dispatch->keys, packet, now);
    else if (packet->op == WIRE_COMPLETED && packet->tasks[0].job == dispatch->job_id)
        on_returned(dispatch, packet);
}

/* A call that must be timed, or must not start without leave, stays here to be claimed. */
static bool on_first_sending(void *context, void *sent, int64_t now, struct wire_detail *detail)
{
    struct dispatch *dispatch = context;
    struct task *task = sent;
    const struct dispatch_options *options = dispatch->options;
    task->submitted_at = task->submitted_at ? task->submitted_at : now;
    if (!detail || !task->is_function || task->timeout_ns || options->rules.at_most_once ||
        options->may_close)
        return false;
    if (!dispatch->last_function || strcmp(dispatch->last_name, task->argv.data) != 0) {
        struct span name = task_function_name(task);
        memcpy(dispatch->last_name, name.data, name.size + 1);
        dispatch->last_function = call_function_id(name);
    }
    call_seal(&dispatch->keys, task->seq,
              &(struct call){dispatch->last_function, now, task_function_argument(task)}, detail);
    return true;
}

static bool start(struct dispatch *dispatch, struct loop *loop, struct error *error)
{
    const struct dispatch_options *options = dispatch->options;
    struct home_switch target = options->target;
    target.dpdk_port = options->dpdk_port ? options->dpdk_port : target.dpdk_port;
    loop_set_busy_poll(loop, options->busy_poll_ns);
    if (!target.origin) {
        dispatch->local = local_start(loop, options->limit, buf_span(&options->plugins), error);
        if (!dispatch->local)
            return false;
        target = local_switch(dispatch->local);
    }
    /* Private slots are their own limit, and keep busier with tasks queued. One at a time is still
     * enforced here, which keeps the order too. */
    bool limited = options->limit == 1 || (options->limit && !dispatch->local);
    dispatch->limit = limited ? options->limit : SIZE_MAX;

    dispatch->link = link_open(loop, target, key_token(&options->key), on_packet, dispatch, error);
    if (dispatch->link)
        dispatch->listener = stream_listen(link_listen_address(dispatch->link), error);
    if (dispatch->listener < 0)
        return false;
    dispatch->job_id = key_random();
    dispatch->keys = key_for_calls(&options->key, dispatch->job_id);
    dispatch->submitter = submitter_create(dispatch->job_id, address_of(dispatch->listener).port);
    submitter_set_sender(dispatch->submitter, on_first_sending, dispatch);
    dispatch->attempts.submitter = dispatch->submitter;
    dispatch->peers = peers_create(&(struct peers_setup){loop, dispatch->listener,
                                                         key_terms(&options->key, dispatch->job_id),
                                                         options->job, &dispatch->attempts});
    return true;
}

struct dispatch *dispatch_create(const struct dispatch_options *options, struct loop *loop,
                                 struct attempts_observer observer, struct error *error)
{
    struct dispatch *dispatch = mem_new(struct dispatch);
    *dispatch = (struct dispatch){.options = options,
                                  .listener = -1,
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
    peers_destroy(dispatch->peers);
    file_close(&dispatch->listener);
    submitter_destroy(dispatch->submitter);
    link_close(dispatch->link);
    local_stop(dispatch->local);
    free(dispatch);
}

size_t dispatch_running(const struct dispatch *dispatch)
{
    return submitter_running(dispatch->submitter);
}

size_t dispatch_unfinished(const struct dispatch *dispatch)
{
    return submitter_waiting(dispatch->submitter) + submitter_running(dispatch->submitter);
}

size_t dispatch_room(const struct dispatch *dispatch)
{
    size_t room = dispatch->local ? submitter_room(dispatch->submitter)
                                  : submitter_fair_room(dispatch->submitter, clock_now());
    return MIN(room, dispatch->limit - dispatch_unfinished(dispatch));
}

static bool can_run(const struct dispatch *dispatch, const struct task *task, struct error *error)
{
    if (dispatch->local && task->required.size)
        return error_input(error, "the task requires '%s', and a local job's executor has no tags",
                           task->required.data);
    if (!task->is_function || (task->argv.data[0] && task->argv.size <= FALCON_NAME_MAX))
        return true;
    struct span name = task_function_name(task);
    if (!name.size || name.size > FALCON_NAME_MAX)
        return error_input(error, "a function's name has 1 to %d bytes", FALCON_NAME_MAX);
    size_t size = task_function_argument(task).size;
    return size <= FALCON_ARGUMENT_MAX ||
           error_input(error, "the argument of '%s' has %zu bytes, and the limit is %d", name.data,
                       size, FALCON_ARGUMENT_MAX);
}

void dispatch_add(struct dispatch *dispatch, struct task *task, int64_t now)
{
    struct error why;
    task->timeout_ns = task->timeout_ns ? task->timeout_ns : dispatch->options->timeout_ns;
    if (!can_run(dispatch, task, &why)) {
        task->submitted_at = now;
        attempts_refuse(&dispatch->attempts, task, why.text);
        return;
    }
    if (!dispatch_unfinished(dispatch))
        dispatch->waiting_since = now;
    dispatch->has_preferences |= task->placement.nodes[0] != 0;
    dispatch->has_priorities |= task->placement.priority != 0;
    submitter_add_placed(dispatch->submitter, now, task->seq, task, &task->placement);
}

void dispatch_close(struct dispatch *dispatch)
{
    submitter_close(dispatch->submitter);
}

void dispatch_pause(struct dispatch *dispatch, bool paused)
{
    if (paused ||
        dispatch->paused) /* no claim is read meanwhile, which is not the cluster's fault */
        dispatch->waiting_since = clock_now();
    dispatch->paused = paused;
    peers_pause(dispatch->peers, paused);
}

void dispatch_excuse(struct dispatch *dispatch, int64_t ns)
{
    dispatch->waiting_since =
        MIN(MAX(dispatch->waiting_since, dispatch->attempts.last_activity) + ns, clock_now());
}

/* A switch that has answered once is waited for, and never given up on while tasks still run. */
static bool watch_switch(struct dispatch *dispatch, int64_t now, struct error *error)
{
    int64_t silence = submitter_silence(dispatch->submitter, now);
    if (silence > link_patience(dispatch->link)) {
        link_blame(dispatch->link, error);
        bool known = link_has_answered(dispatch->link) || peers_have_called(dispatch->peers);
        if (!known || (silence > SWITCH_PATIENCE && !dispatch_running(dispatch)))
            return false;
        say_once(dispatch, &dispatch->said_silent, error->text);
    } else if (!peers_are_present(dispatch->peers) && submitter_waiting(dispatch->submitter) &&
               submitter_standstill(dispatch->submitter) > EXECUTOR_PATIENCE) {
        say_once(dispatch, &dispatch->said_idle,
                 "waiting for a slot: all executors are busy, or none is running (falcon-exec "
                 "starts one)");
    }
    return true;
}

static bool watch_queue(const struct dispatch *dispatch, int64_t now, int64_t *deadline,
                        struct error *error)
{
    if (!dispatch->options->queue_timeout_ns || dispatch->paused || dispatch_running(dispatch) ||
        !dispatch_unfinished(dispatch))
        return true;
    int64_t limit = MAX(dispatch->waiting_since, dispatch->attempts.last_activity) +
                    dispatch->options->queue_timeout_ns;
    *deadline = clock_min(*deadline, limit);
    return now < limit || error_system(error,
                                       "no task has got a slot for %g s (--queue-timeout): all "
                                       "executors are busy, or none is running",
                                       clock_seconds(dispatch->options->queue_timeout_ns));
}

bool dispatch_check(const struct dispatch *dispatch, struct error *error)
{
    if (dispatch->attempts.failed)
        *error = dispatch->attempts.failure;
    return !dispatch->attempts.failed;
}

bool dispatch_advance(struct dispatch *dispatch, int64_t *deadline, struct error *error)
{
    int64_t now = clock_now();
    for (struct wire_packet packet; submitter_poll(dispatch->submitter, now, &packet);)
        link_send(dispatch->link, &packet);
    link_flush(dispatch->link);
    *deadline = submitter_deadline(dispatch->submitter);
    return (!dispatch->local ||
            local_check(dispatch->local, dispatch->attempts.last_activity, error)) &&
           watch_switch(dispatch, now, error) && watch_queue(dispatch, now, deadline, error);
}
