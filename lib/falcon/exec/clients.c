#include "falcon/exec/clients.h"

#include <string.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/exec/apart.h"
#include "falcon/exec/run.h"

/* A submitter that is suspended or cut off may hold a slot this long. Until it is heard from again,
 * its tasks are then turned away at once. */
#define CLAIM_PATIENCE (3 * SECOND)
#define HANDSHAKE_PATIENCE (30 * SECOND)

/* A task that holds a slot. */
struct claim {
    struct client *client;
    struct wire_task task;
    uint64_t tags;
    struct run *run; /* NULL until it is granted */
    TAILQ_ENTRY(claim) link;
};

TAILQ_HEAD(claim_list, claim);

/* Lives until its stream has closed and its runs have ended. */
struct client {
    struct clients *clients;
    uint64_t job_id;
    struct address address;
    struct stream *stream;
    struct calls *calls; /* from when the stream is ready, until the tasks are cancelled */
    struct buf job_bytes;
    struct message job; /* points into job_bytes */
    struct claim_list asking;
    struct claim_list running;
    struct loop_timer patience;
    bool stalled;
    struct lease lease;
    size_t unanswered; /* claims that were sent, given up ones too */
    LIST_ENTRY(client) link;
};

struct clients {
    struct clients_setup setup;
    LIST_HEAD(client_list, client) all;
    struct loop_timer beat;
    uint64_t last_complaint; /* the job that it was of */
};

struct clients *clients_create(const struct clients_setup *setup)
{
    struct clients *clients = mem_new(struct clients);
    clients->setup = *setup;
    return clients;
}

static void release(struct claim *claim, enum wire_status status)
{
    executor_release(claim->client->clients->setup.shared.executor, &claim->task, status);
    free(claim);
}

static bool is_ready(const struct client *client)
{
    return client->stream && stream_is_ready(client->stream);
}

static enum wire_status refusal_by(const struct client *client)
{
    return is_ready(client) ? WIRE_REFUSED : WIRE_UNREACHABLE;
}

static void give_up_asking(struct client *client)
{
    for (struct claim *claim = TAILQ_FIRST(&client->asking), *next = NULL; claim; claim = next) {
        next = TAILQ_NEXT(claim, link);
        release(claim, refusal_by(client));
    }
    TAILQ_INIT(&client->asking);
    loop_stop_timer(&client->patience);
}

static void cancel(struct client *client)
{
    give_up_asking(client);
    calls_destroy(client->calls);
    client->calls = NULL;
    struct claim *claim = NULL;
    TAILQ_FOREACH (claim, &client->running, link)
        run_cancel(claim->run);
}

static void free_if_unused(struct client *client)
{
    if (client->stream || !TAILQ_EMPTY(&client->running))
        return;
    LIST_REMOVE(client, link);
    buf_free(&client->job_bytes);
    free(client);
}

static void hang_up(void *context)
{
    struct client *client = context;
    cancel(client);
    stream_destroy(client->stream);
    client->stream = NULL;
    free_if_unused(client);
}

/* Once for a job, though each of its tasks meets the same trouble. */
static void complain(const struct client *client, const char *reason)
{
    if (client->clients->last_complaint == client->job_id)
        return;
    client->clients->last_complaint = client->job_id;
    char *text = mem_printf("cannot serve the submitter at %s: %s",
                            address_format(client->address).text, reason);
    client->clients->setup.warn(NULL, text);
    free(text);
}

static void complain_of_absence(const struct client *client)
{
    if (!client->clients->setup.private)
        complain(client, "the call was refused; its job has ended, or a firewall is in the way");
}

static void on_patience_over(void *context)
{
    struct client *client = context;
    give_up_asking(client);
    client->stalled = true;
    if (!stream_is_ready(client->stream)) {
        complain(client, "it does not answer; check that no firewall is in the way");
        loop_set_timer(client->clients->setup.shared.loop, &client->patience,
                       clock_now() + HANDSHAKE_PATIENCE, hang_up, client);
    }
}

static void renew_patience(struct client *client)
{
    client->stalled = false;
    if (TAILQ_EMPTY(&client->asking))
        loop_stop_timer(&client->patience);
    else
        loop_set_timer(client->clients->setup.shared.loop, &client->patience,
                       clock_now() + CLAIM_PATIENCE, on_patience_over, client);
}

static void send_serial(const struct client *client, enum message_type type, uint64_t serial)
{
    message_send(client->stream, &(struct message){.type = type, .serial = serial});
}

static loop_callback on_beat;

/* A private executor is not given up: its submitter sees it die, and has no other. */
static void keep_beating(struct clients *clients)
{
    if (!clients->beat.callback && !clients->setup.private)
        loop_set_timer(clients->setup.shared.loop, &clients->beat, clock_now() + LEASE_BEAT,
                       on_beat, clients);
}

static void on_beat(void *context)
{
    struct clients *clients = context;
    for (struct client *client = LIST_FIRST(&clients->all), *next = NULL; client; client = next) {
        next = LIST_NEXT(client, link);
        if (!is_ready(client))
            continue;
        if (!stream_is_unheard(client->stream, LEASE_BEAT / 2))
            lease_renew(&client->lease);
        if (lease_beat(&client->lease, LEASE_EXECUTOR_BEATS)) {
            complain(client, "its host does not answer, so its tasks are ended");
            hang_up(client);
            continue;
        }
        bool holds_tasks = client->unanswered || !TAILQ_EMPTY(&client->running) ||
                           (client->calls && calls_are_running(client->calls));
        if (holds_tasks && !stream_backlog(client->stream))
            message_send(client->stream, &(struct message){.type = MESSAGE_ALIVE});
        if (holds_tasks || !stream_is_delivered(client->stream))
            keep_beating(clients);
    }
}

static void send_claim(struct client *client, uint64_t serial)
{
    keep_beating(client->clients);
    send_serial(client, MESSAGE_CLAIM, serial);
    client->unanswered++;
}

/* Whoever has the token can have a job called at another address. A second ledger would then admit
 * again what the first has run. */
static bool is_only_stream(const struct client *client)
{
    const struct client *other = NULL;
    LIST_FOREACH (other, &client->clients->all, link)
        if (other->calls && other->job_id == client->job_id)
            return false;
    return true;
}

static void on_ready(void *context)
{
    struct client *client = context;
    const struct clients_setup *setup = &client->clients->setup;
    message_send(client->stream,
                 &(struct message){.type = MESSAGE_NODE,
                                   .features = MESSAGE_FEATURE_CALLS |
                                               (setup->private ? 0 : MESSAGE_FEATURE_HEARTBEAT),
                                   .node = span_of(setup->shared.node)});
    if (setup->provided.size)
        message_send(client->stream,
                     &(struct message){.type = MESSAGE_PROVIDE, .tags = setup->provided});
    client->calls =
        calls_create(&setup->shared, client->job_id, client->stream, is_only_stream(client));
    const struct claim *claim = NULL;
    TAILQ_FOREACH (claim, &client->asking, link)
        send_claim(client, claim->task.serial);
    renew_patience(client);
}

static void on_run_ended(void *context)
{
    struct claim *claim = context;
    struct client *client = claim->client;
    TAILQ_REMOVE(&client->running, claim, link);
    release(claim, WIRE_RAN);
    free_if_unused(client);
}

/* Notes a claim's answer. Returns the claim, unless it was given up. */
static struct claim *take_answered(struct client *client, uint64_t serial)
{
    client->unanswered--;
    struct claim *claim = TAILQ_FIRST(&client->asking);
    while (claim && claim->task.serial != serial)
        claim = TAILQ_NEXT(claim, link);
    if (claim)
        TAILQ_REMOVE(&client->asking, claim, link);
    return claim;
}

static void on_refusal(struct client *client, uint64_t serial)
{
    struct claim *claim = take_answered(client, serial);
    if (claim)
        release(claim, WIRE_REFUSED);
}

static bool runs_apart(const struct clients *clients, const struct message *call)
{
    const struct falcon_function *function =
        call->apart ? functions_find(clients->setup.shared.functions, call_function_id(call->name))
                    : NULL;
    return function && !functions_is_built_in(function);
}

static void on_grant(struct client *client, const struct message *grant)
{
    struct claim *claim = take_answered(client, grant->serial);
    if (!claim) { /* it comes too late */
        send_serial(client, MESSAGE_DECLINE, grant->serial);
        return;
    }
    bool is_call = grant->type == MESSAGE_CALL;
    if (is_call && !runs_apart(client->clients, grant)) {
        calls_start_granted(client->calls, &claim->task, claim->tags, grant);
        free(claim);
        return;
    }
    struct apart apart = {0};
    if (is_call)
        apart_prepare(&apart, client->clients->setup.plugins, grant);
    claim->run = run_start(client->clients->setup.shared.loop, client->stream,
                           is_call ? &apart.job : &client->job, is_call ? &apart.grant : grant,
                           on_run_ended, claim);
    apart_free(&apart);
    if (claim->run)
        TAILQ_INSERT_TAIL(&client->running, claim, link);
    else
        release(claim, WIRE_RAN);
}

static bool on_message(void *context, struct span bytes, struct error *error)
{
    struct client *client = context;
    struct message message;
    if (!message_decode(bytes, &message, error))
        return false;
    if (message.type == MESSAGE_JOB) {
        client->job_bytes.size = 0;
        buf_add(&client->job_bytes, bytes);
        return message_decode(buf_span(&client->job_bytes), &client->job, error);
    }
    if (message.type == MESSAGE_GRANT && client->job.type != MESSAGE_JOB)
        return error_system(error, "it granted a task before describing the job");
    if (message.type == MESSAGE_CLOCK && client->calls)
        calls_take_clock(client->calls, &message);
    else if (message.type == MESSAGE_GRANT || message.type == MESSAGE_CALL)
        on_grant(client, &message);
    else if (message.type == MESSAGE_REFUSE)
        on_refusal(client, message.serial);
    renew_patience(client);
    return true;
}

static void on_drained(void *context)
{
    const struct client *client = context;
    const struct claim *claim = NULL;
    TAILQ_FOREACH (claim, &client->running, link)
        run_resume(claim->run);
}

static void on_closed(void *context, bool gone, const char *reason)
{
    const struct client *client = context;
    if (!gone)
        complain(client, reason);
    else if (!stream_is_ready(client->stream))
        complain_of_absence(client);
    hang_up(context);
}

static struct client *call(struct clients *clients, uint64_t job_id, struct address address)
{
    static const struct stream_handlers handlers = {on_ready, on_message, on_drained, on_closed};
    struct client *client = mem_new(struct client);
    *client = (struct client){.clients = clients, .job_id = job_id, .address = address};
    int fd = stream_call(address);
    if (fd < 0) {
        if (errno == ECONNREFUSED)
            complain_of_absence(client);
        else
            complain(client, strerror(errno));
        free(client);
        return NULL;
    }
    TAILQ_INIT(&client->asking);
    TAILQ_INIT(&client->running);
    struct channel_terms terms = key_terms(clients->setup.shared.key, job_id);
    client->stream =
        stream_create(clients->setup.shared.loop, fd, CHANNEL_CALLER, &terms, &handlers, client);
    LIST_INSERT_HEAD(&clients->all, client, link);
    return client;
}

static struct client *find_or_call(struct clients *clients, uint64_t job_id, struct address address)
{
    struct client *client = NULL;
    LIST_FOREACH (client, &clients->all, link)
        if (client->stream && client->job_id == job_id && address_is_same(client->address, address))
            return client;
    return call(clients, job_id, address);
}

void clients_serve(struct clients *clients, const struct wire_task *task,
                   const struct wire_detail *detail, struct address address, int64_t *now)
{
    struct client *client = find_or_call(clients, task->job, address);
    if (detail && client && client->calls && calls_start(client->calls, task, detail, now)) {
        keep_beating(clients);
        return;
    }
    if (!client || client->stalled) {
        executor_release(clients->setup.shared.executor, task,
                         client ? refusal_by(client) : WIRE_UNREACHABLE);
        return;
    }
    struct claim *claim = mem_new(struct claim);
    *claim = (struct claim){.client = client, .task = *task, .tags = detail ? detail->tags : 0};
    bool first = TAILQ_EMPTY(&client->asking);
    TAILQ_INSERT_TAIL(&client->asking, claim, link);
    if (first)
        renew_patience(client);
    if (stream_is_ready(client->stream))
        send_claim(client, task->serial);
}

void clients_report(struct clients *clients)
{
    const struct client *client = NULL;
    LIST_FOREACH (client, &clients->all, link)
        if (client->calls)
            calls_flush(client->calls);
}

void clients_flush(struct clients *clients)
{
    const struct client *client = NULL;
    LIST_FOREACH (client, &clients->all, link)
        if (client->stream)
            stream_flush(client->stream);
}

void clients_cancel(struct clients *clients)
{
    struct client *client = NULL;
    LIST_FOREACH (client, &clients->all, link)
        cancel(client);
}

bool clients_have_processes(const struct clients *clients)
{
    const struct client *client = NULL;
    LIST_FOREACH (client, &clients->all, link)
        if (!TAILQ_EMPTY(&client->running))
            return true;
    return false;
}

bool clients_have_business(const struct clients *clients)
{
    const struct client *client = NULL;
    LIST_FOREACH (client, &clients->all, link)
        if (is_ready(client) && (client->unanswered || !stream_is_delivered(client->stream)))
            return true;
    return false;
}

void clients_destroy(struct clients *clients)
{
    if (!clients)
        return;
    for (struct client *client = LIST_FIRST(&clients->all), *next = NULL; client; client = next) {
        next = LIST_NEXT(client, link);
        hang_up(client);
    }
    loop_stop_timer(&clients->beat);
    free(clients);
}
