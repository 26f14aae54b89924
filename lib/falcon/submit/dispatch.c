#include "falcon/submit/dispatch.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/mem.h"
#include "falcon/link.h"
#include "falcon/submit/local.h"

/* Time to restart a switch by hand, or to reboot its host. */
#define SWITCH_PATIENCE (300 * SECOND)
#define EXECUTOR_PATIENCE (5 * SECOND)

struct dispatch {
    struct printer *printer;
    size_t limit;
    struct local *local;
    struct link *link;
    int listener;
    struct submitter *submitter;
    struct peers *peers;
    bool paused;
    int64_t queue_timeout_ns;
    int64_t waiting_since; /* when a task was last added to none */

    /* Each is said once. */
    bool said_silent;
    bool said_idle;
    bool said_unreachable;
};

static void say_once(const struct dispatch *dispatch, bool *said, const char *text)
{
    if (!*said)
        printer_warn(dispatch->printer, text);
    *said = true;
}

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct dispatch *dispatch = context;
    submitter_receive(dispatch->submitter, clock_now(), packet);
    if (packet->op == WIRE_COMPLETED && packet->status == WIRE_UNREACHABLE &&
        packet->tasks[0].claim_port == address_of(dispatch->listener).port) {
        char *text =
            mem_printf("an executor cannot call this submitter at TCP %s; its log says why",
                       address_format(address_of(dispatch->listener)).text);
        say_once(dispatch, &dispatch->said_unreachable, text);
        free(text);
    }
}

static bool start(struct dispatch *dispatch, const struct dispatch_options *options,
                  struct loop *loop, struct collector *collector, struct peers_observer observer,
                  struct error *error)
{
    struct home_switch target = options->target;
    if (!target.origin) {
        dispatch->local = local_start(loop, options->limit, error);
        if (!dispatch->local)
            return false;
        target = local_switch(dispatch->local);
    }
    /* Private slots are their own limit, and keep busier with tasks queued. One at a time is still
     * enforced here, which keeps the order too. */
    bool limited = options->limit == 1 || (options->limit && !dispatch->local);
    dispatch->limit = limited ? options->limit : SIZE_MAX;

    file_raise_limit(); /* only now, or private tasks would inherit it */
    dispatch->link = link_open(loop, target, key_token(&options->key), on_packet, dispatch, error);
    if (dispatch->link)
        dispatch->listener = stream_listen(link_listen_address(dispatch->link), error);
    if (dispatch->listener < 0)
        return false;
    uint64_t job_id = key_random();
    dispatch->submitter = submitter_create(job_id, address_of(dispatch->listener).port);
    dispatch->peers = peers_create(&(struct peers_setup){
        loop, dispatch->listener, key_terms(&options->key, job_id), options->job,
        dispatch->submitter, collector, dispatch->printer, options->rules, observer});
    return true;
}

struct dispatch *dispatch_create(const struct dispatch_options *options, struct loop *loop,
                                 struct collector *collector, struct printer *printer,
                                 struct peers_observer observer, struct error *error)
{
    struct dispatch *dispatch = mem_new(struct dispatch);
    *dispatch = (struct dispatch){
        .printer = printer, .listener = -1, .queue_timeout_ns = options->queue_timeout_ns};
    if (start(dispatch, options, loop, collector, observer, error))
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

void dispatch_add(struct dispatch *dispatch, struct task *task)
{
    task->submitted_at = clock_now();
    if (!dispatch_unfinished(dispatch))
        dispatch->waiting_since = task->submitted_at;
    submitter_add(dispatch->submitter, task->seq, task);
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
    if (!dispatch->queue_timeout_ns || dispatch->paused || dispatch_running(dispatch) ||
        !dispatch_unfinished(dispatch))
        return true;
    int64_t limit = MAX(dispatch->waiting_since, peers_last_activity(dispatch->peers)) +
                    dispatch->queue_timeout_ns;
    *deadline = clock_min(*deadline, limit);
    return now < limit || error_system(error,
                                       "no task has got a slot for %g s (--queue-timeout): all "
                                       "executors are busy, or none is running",
                                       clock_seconds(dispatch->queue_timeout_ns));
}

bool dispatch_check(const struct dispatch *dispatch, struct error *error)
{
    return peers_check(dispatch->peers, error);
}

bool dispatch_advance(struct dispatch *dispatch, int64_t *deadline, struct error *error)
{
    int64_t now = clock_now();
    for (struct wire_packet packet; submitter_poll(dispatch->submitter, now, &packet);)
        link_send(dispatch->link, &packet);
    link_flush(dispatch->link);
    *deadline = submitter_deadline(dispatch->submitter);
    return (!dispatch->local || local_check(dispatch->local, error)) &&
           watch_switch(dispatch, now, error) && watch_queue(dispatch, now, deadline, error);
}
