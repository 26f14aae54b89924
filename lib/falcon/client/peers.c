#include "falcon/client/peers.h"

#include <sys/param.h>

#include "base/escape.h"
#include "base/mem.h"
#include "falcon/core/lease.h"

/* Callers that have not proved themselves. The oldest makes way, so idle strangers starve nobody.
 */
enum { STRANGERS_MAX = 512 };

struct peer {
    struct peers *peers;
    struct stream *stream;
    char *node;
    uint64_t features;
    struct buf provided; /* words */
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
};

static void free_peer(struct peer *peer)
{
    struct peers *peers = peer->peers;
    bool stranger = !stream_is_ready(peer->stream);
    TAILQ_REMOVE(stranger ? &peers->strangers : &peers->executors, peer, link);
    peers->stranger_count -= stranger;
    stream_destroy(peer->stream);
    free(peer->node);
    buf_free(&peer->provided);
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
    if (!peers->beat.callback && submitter_running(peers->setup.attempts->submitter))
        loop_set_timer(peers->setup.loop, &peers->beat, clock_now() + LEASE_BEAT, on_beat, peers);
}

static void give_to_peer(struct peer *peer, struct task *task, bool vanished)
{
    task->peer = peer;
    LIST_INSERT_HEAD(&peer->tasks, task, peer_link);
    keep_beating(peer->peers);
    attempts_start(peer->peers->setup.attempts, task, vanished);
}

static void take_from_peer(struct task *task)
{
    LIST_REMOVE(task, peer_link);
    task->peer = NULL;
}

/* The switch goes by hashes, and an old one by nothing. */
static bool suits(const struct peer *peer, const struct task *task)
{
    return (!task->is_function || peer->features & MESSAGE_FEATURE_CALLS) &&
           placement_is_met(buf_span(&task->required), buf_span(&peer->provided));
}

static struct message grant_of(const struct task *task)
{
    struct message grant = {.type = task->is_function ? MESSAGE_CALL : MESSAGE_GRANT,
                            .serial = task->seq,
                            .timeout_ns = (uint64_t)task->timeout_ns,
                            .argv = buf_span(&task->argv),
                            .cwd = buf_span(&task->cwd),
                            .env = buf_span(&task->env)};
    if (task->is_function) {
        grant.apart = task->losses > 0; /* it may be what killed its executor */
        grant.name = task_function_name(task);
        grant.data = task_function_argument(task);
    }
    return grant;
}

static void on_claim(struct peer *peer, uint64_t serial)
{
    struct attempts *attempts = peer->peers->setup.attempts;
    bool vanished = false;
    struct task *task = submitter_find_waiting(attempts->submitter, serial, &vanished);
    if (!task || !suits(peer, task)) {
        message_send(peer->stream, &(struct message){.type = MESSAGE_REFUSE, .serial = serial});
        if (task)
            attempts_explain_wait(attempts, task);
        return;
    }
    give_to_peer(peer, submitter_claim(attempts->submitter, serial), vanished);
    struct message grant = grant_of(task);
    if (!attempts->failed)
        message_send(peer->stream, &grant);
}

static void on_hold(struct peer *peer, uint64_t serial)
{
    struct task *task = submitter_claim_loose(peer->peers->setup.attempts->submitter, serial);
    if (task)
        give_to_peer(peer, task, false);
}

static bool on_task_message(const struct peer *peer, const struct message *message,
                            struct error *error)
{
    struct attempts *attempts = peer->peers->setup.attempts;
    struct task *task = submitter_find_running(attempts->submitter, message->serial);
    if (!task || task->peer != peer) /* a call may have been held too late, when another had it */
        return message->type == MESSAGE_RETURN ||
               error_system(error, "it spoke of a task that it was not granted");
    if (message->type == MESSAGE_OUTPUT) {
        attempts_add_output(attempts, task, (int)message->fd, message->data);
        return true;
    }
    take_from_peer(task);
    enum message_cause cause = (enum message_cause)message->cause;
    if (message->type == MESSAGE_DECLINE)
        attempts_decline(attempts, task);
    else if (message->type == MESSAGE_RETURN)
        attempts_end_call(attempts, task, peer->node, cause,
                          &(struct call_result){message->serial, (uint8_t)message->exit,
                                                (int64_t)message->time_ns, (int64_t)message->run_ns,
                                                message->data});
    else
        attempts_end(attempts, task, peer->node,
                     (struct task_result){.cause = cause,
                                          .exit = (int)message->exit,
                                          .signal = (int)message->signal,
                                          .run_ns = (int64_t)message->run_ns});
    return true;
}

static void on_node(struct peer *peer, const struct message *message)
{
    peer->features = message->features;
    free(peer->node);
    peer->node = escape_to_name(
        (struct span){message->node.data, MIN(message->node.size, PLACEMENT_NAME_MAX)});
}

static bool on_message(void *context, struct span bytes, struct error *error)
{
    struct peer *peer = context;
    struct message message;
    if (peer->peers->setup.attempts->failed)
        return true;
    if (!message_decode(bytes, &message, error))
        return false;
    lease_renew(&peer->lease);
    if (message.type == MESSAGE_OUTPUT || message.type == MESSAGE_RESULT ||
        message.type == MESSAGE_RETURN || message.type == MESSAGE_DECLINE)
        return on_task_message(peer, &message, error);
    if (message.type == MESSAGE_CLAIM)
        on_claim(peer, message.serial);
    else if (message.type == MESSAGE_HOLD)
        on_hold(peer, message.serial);
    else if (message.type == MESSAGE_NODE)
        on_node(peer, &message);
    else if (message.type == MESSAGE_PROVIDE)
        buf_add(&peer->provided, message.tags);
    else if (message.type == MESSAGE_ASK_CLOCK)
        message_send(peer->stream,
                     &(struct message){.type = MESSAGE_CLOCK, .time_ns = (uint64_t)clock_now()});
    return true;
}

static void on_closed(void *context, bool gone, const char *reason)
{
    struct peer *peer = context;
    struct attempts *attempts = peer->peers->setup.attempts;
    if (stream_is_ready(peer->stream))
        attempts->last_hang_up = clock_now();
    for (struct task *task = LIST_FIRST(&peer->tasks), *next = NULL; task; task = next) {
        next = LIST_NEXT(task, peer_link);
        take_from_peer(task);
        attempts_lose(attempts, task, peer->node, reason);
    }
    free_peer(peer);
}

static void on_beat(void *context)
{
    struct peers *peers = context;
    for (struct peer *peer = TAILQ_FIRST(&peers->executors), *next = NULL; peer; peer = next) {
        next = TAILQ_NEXT(peer, link);
        if (peers->paused || !(peer->features & MESSAGE_FEATURE_HEARTBEAT) ||
            LIST_EMPTY(&peer->tasks))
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
        peers->setup.attempts->failed = !error_errno(
            &peers->setup.attempts->failure, "cannot take an executor's call; raise 'ulimit -Hn'");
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

bool peers_are_present(const struct peers *peers)
{
    return !TAILQ_EMPTY(&peers->executors);
}

bool peers_have_called(const struct peers *peers)
{
    return peers->called;
}
