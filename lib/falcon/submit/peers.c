#include "falcon/submit/peers.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/mem.h"
#include "falcon/lease.h"

/* Callers that have not proved themselves. The oldest makes way, so idle strangers starve nobody.
 */
enum { STRANGERS_MAX = 512, NODE_LENGTH_MAX = 255 };

struct peer {
    struct peers *peers;
    struct stream *stream;
    char *node;
    bool sends_heartbeats;
    struct lease lease;
    LIST_HEAD(task_list, task) tasks;
    TAILQ_ENTRY(peer) link;
};

TAILQ_HEAD(peer_list, peer);

struct peers {
    struct peers_setup setup;
    struct loop_watch watch;
    struct loop_timer beat;
    struct peer_list strangers;
    size_t stranger_count;
    struct peer_list executors;
    bool paused;
    bool called;
    int64_t last_activity;
    bool failed;
    struct error failure;
};

static void free_peer(struct peer *peer)
{
    struct peers *peers = peer->peers;
    bool stranger = !stream_is_ready(peer->stream);
    TAILQ_REMOVE(stranger ? &peers->strangers : &peers->executors, peer, link);
    peers->stranger_count -= stranger;
    stream_destroy(peer->stream);
    free(peer->node);
    free(peer);
}

static void on_ready(void *context)
{
    struct peer *peer = context;
    struct peers *peers = peer->peers;
    TAILQ_REMOVE(&peers->strangers, peer, link);
    peers->stranger_count--;
    TAILQ_INSERT_TAIL(&peers->executors, peer, link);
    peers->called = true;
    message_send(peer->stream, &peers->setup.job);
    stream_pause(peer->stream, peers->paused);
}

static loop_callback on_beat;

static void keep_beating(struct peers *peers)
{
    if (!peers->beat.callback && submitter_running(peers->setup.submitter))
        loop_set_timer(peers->setup.loop, &peers->beat, clock_now() + LEASE_BEAT, on_beat, peers);
}

static void on_claim(struct peer *peer, uint64_t serial)
{
    struct task *task = submitter_claim(peer->peers->setup.submitter, serial);
    if (!task) {
        message_send(peer->stream, &(struct message){.type = MESSAGE_REFUSE, .serial = serial});
        return;
    }
    struct peers *peers = peer->peers;
    peers->last_activity = clock_now();
    task->attempts++;
    task->wait_ns = peers->last_activity - task->submitted_at;
    task->started_at = clock_date();
    task->output_bytes = 0;
    task->peer = peer;
    LIST_INSERT_HEAD(&peer->tasks, task, peer_link);
    keep_beating(peers);
    peers->failed =
        !peers->setup.observer.started(peers->setup.observer.context, task, &peers->failure);
    if (peers->failed)
        return;
    message_send(peer->stream, &(struct message){.type = MESSAGE_GRANT,
                                                 .serial = serial,
                                                 .timeout_ns = (uint64_t)task->timeout_ns,
                                                 .argv = buf_span(&task->argv),
                                                 .cwd = buf_span(&task->cwd),
                                                 .env = buf_span(&task->env)});
}

static void take_from_peer(struct task *task)
{
    task->peer->peers->last_activity = clock_now();
    LIST_REMOVE(task, peer_link);
    task->peer = NULL;
}

static void requeue(const struct peers *peers, struct task *task)
{
    take_from_peer(task);
    task_discard_output(task);
    submitter_requeue(peers->setup.submitter, task->seq);
}

/* Every result passes through here, once, and before its executor's next claim is read. */
static void finish(const struct peer *peer, struct task *task, struct task_result result)
{
    take_from_peer(task);
    task->node = mem_strdup(peer->node);
    task->result = result;
    struct peers *peers = peer->peers;
    submitter_finish(peers->setup.submitter, task->seq);
    peers->failed = peers->failed || !peers->setup.observer.finished(peers->setup.observer.context,
                                                                     task, &peers->failure);
    collector_finish(peers->setup.collector, task);
}

static bool may_retry(const struct peers *peers, const struct task *task)
{
    return task->attempts - task->losses <= peers->setup.rules.retries &&
           !submitter_is_closed(peers->setup.submitter);
}

static void on_output(struct peers *peers, struct task *task, const struct message *message)
{
    const struct peers_observer *observer = &peers->setup.observer;
    int fd = (int)message->fd;
    task->output_bytes += message->data.size;
    peers->failed =
        !observer->wrote(observer->context, task, fd, message->data, &peers->failure) ||
        !collector_add_output(peers->setup.collector, task, fd, message->data, &peers->failure);
}

static bool on_task_message(struct peer *peer, const struct message *message, struct error *error)
{
    struct task *task = submitter_find_running(peer->peers->setup.submitter, message->serial);
    if (!task || task->peer != peer)
        return error_system(error, "it spoke of a task that it was not granted");
    if (message->type == MESSAGE_OUTPUT) {
        on_output(peer->peers, task, message);
    } else if (message->type == MESSAGE_DECLINE) {
        task->attempts--;
        requeue(peer->peers, task);
    } else if (message->exit && may_retry(peer->peers, task)) {
        requeue(peer->peers, task);
    } else {
        finish(peer, task,
               (struct task_result){.cause = (enum message_cause)message->cause,
                                    .exit = (int)message->exit,
                                    .signal = (int)message->signal,
                                    .run_ns = (int64_t)message->run_ns});
    }
    return true;
}

static bool on_message(void *context, struct span bytes, struct error *error)
{
    struct peer *peer = context;
    struct message message;
    if (peer->peers
            ->failed) /* a task that has lost output must not be printed as if it were whole */
        return true;
    if (!message_decode(bytes, &message, error))
        return false;
    lease_renew(&peer->lease);
    if (message.type == MESSAGE_NODE)
        peer->sends_heartbeats = message.features & MESSAGE_FEATURE_HEARTBEAT;
    if (message.type == MESSAGE_OUTPUT || message.type == MESSAGE_RESULT ||
        message.type == MESSAGE_DECLINE)
        return on_task_message(peer, &message, error);
    if (message.type == MESSAGE_CLAIM)
        on_claim(peer, message.serial);
    if (message.type == MESSAGE_NODE && escape_is_utf8(message.node)) {
        struct buf name = {0};
        escape_message(&name, message.node, NODE_LENGTH_MAX);
        free(peer->node);
        peer->node = buf_text(&name);
    }
    return true;
}

static void on_closed(void *context, bool gone, const char *reason)
{
    struct peer *peer = context;
    const struct peers_setup *setup = &peer->peers->setup;
    for (struct task *task = LIST_FIRST(&peer->tasks), *next = NULL; task; task = next) {
        next = LIST_NEXT(task, peer_link);
        if (++task->losses == PEERS_LOSSES_MAX || setup->rules.at_most_once ||
            submitter_is_closed(setup->submitter)) {
            finish(peer, task, (struct task_result){.lost = true, .exit = -1});
            continue;
        }
        char *text =
            mem_printf("task %" PRIu64 " lost its executor on %s (%s), and is queued again",
                       task->seq, peer->node, reason);
        printer_warn(setup->printer, text);
        free(text);
        requeue(peer->peers, task);
    }
    free_peer(peer);
}

static void on_beat(void *context)
{
    struct peers *peers = context;
    for (struct peer *peer = TAILQ_FIRST(&peers->executors), *next = NULL; peer; peer = next) {
        next = TAILQ_NEXT(peer, link);
        if (peers->paused || !peer->sends_heartbeats || LIST_EMPTY(&peer->tasks))
            lease_renew(&peer->lease);
        else if (lease_beat(&peer->lease, LEASE_SUBMITTER_BEATS))
            on_closed(peer, false, "it has hung, or is cut off");
    }
    keep_beating(peers);
}

static void on_call(void *context)
{
    static const struct stream_handlers handlers = {on_ready, on_message, NULL, on_closed};
    struct peers *peers = context;
    struct address remote;
    int fd = stream_accept(peers->setup.listener, &remote);
    bool no_room = fd < 0 && (errno == EMFILE || errno == ENFILE);
    if (no_room && peers->stranger_count == 0)
        peers->failed =
            !error_errno(&peers->failure, "cannot take an executor's call; raise 'ulimit -Hn'");
    else if (no_room || peers->stranger_count == STRANGERS_MAX)
        free_peer(TAILQ_FIRST(&peers->strangers));
    if (fd < 0)
        return;
    struct peer *peer = mem_new(struct peer);
    peer->peers = peers;
    peer->node = mem_strdup(address_format(remote).text); /* until it gives its name */
    peer->stream = stream_create(peers->setup.loop, fd, CHANNEL_LISTENER, &peers->setup.terms,
                                 &handlers, peer);
    TAILQ_INSERT_TAIL(&peers->strangers, peer, link);
    peers->stranger_count++;
}

struct peers *peers_create(const struct peers_setup *setup)
{
    struct peers *peers = mem_new(struct peers);
    peers->setup = *setup;
    TAILQ_INIT(&peers->strangers);
    TAILQ_INIT(&peers->executors);
    loop_watch(setup->loop, &peers->watch, setup->listener, EPOLLIN, on_call, peers);
    return peers;
}

static void free_list(const struct peer_list *list)
{
    for (struct peer *peer = TAILQ_FIRST(list), *next = NULL; peer; peer = next) {
        next = TAILQ_NEXT(peer, link);
        free_peer(peer);
    }
}

void peers_destroy(struct peers *peers)
{
    if (!peers)
        return;
    loop_unwatch(peers->setup.loop, &peers->watch);
    loop_stop_timer(&peers->beat);
    free_list(&peers->strangers);
    free_list(&peers->executors);
    free(peers);
}

void peers_pause(struct peers *peers, bool paused)
{
    if (paused == peers->paused)
        return;
    peers->paused = paused;
    const struct peer *peer = NULL;
    TAILQ_FOREACH (peer, &peers->executors, link)
        stream_pause(peer->stream, paused);
}

int64_t peers_last_activity(const struct peers *peers)
{
    return peers->last_activity;
}

bool peers_are_present(const struct peers *peers)
{
    return !TAILQ_EMPTY(&peers->executors);
}

bool peers_have_called(const struct peers *peers)
{
    return peers->called;
}

bool peers_check(const struct peers *peers, struct error *error)
{
    if (peers->failed)
        *error = peers->failure;
    return !peers->failed;
}
