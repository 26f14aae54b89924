#include "falcon/exec/host.h"

#include "falcon/exec/calls.h"
#include "falcon/exec/isolated_call.h"
#include "falcon/exec/run.h"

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
    struct channel_terms terms = key_terms(host->key, job);
    return connections_dial(host->connections, address, &terms);
}

static void send_packet(void *context, const struct wire_packet *packet)
{
    link_send(((struct host *)context)->link, packet);
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return key_for_calls(((struct host *)context)->key, job);
}

static bool has_function(void *context, uint64_t function)
{
    return functions_find(&((struct host *)context)->runner.functions, function) != NULL;
}

static bool runs_isolated(const struct host *host, const struct message *call)
{
    const struct falcon_function *function =
        call->flags & MESSAGE_ISOLATED
            ? functions_find(&host->runner.functions, call_function_id(call->name))
            : NULL;
    return function && !functions_is_built_in(function);
}

static void start(void *context, struct execution *execution, const struct message *job,
                  const struct message *grant)
{
    struct host *host = context;
    if (grant->type == MESSAGE_GRANT) {
        run_start(&host->runner, execution, job, grant);
    } else if (runs_isolated(host, grant)) {
        struct isolated_call isolated = {0};
        isolated_call_prepare(&isolated, host->plugins, grant);
        run_start(&host->runner, execution, &isolated.job, &isolated.grant);
        isolated_call_free(&isolated);
    } else {
        calls_start_granted(&host->runner, execution, grant);
    }
}

static void start_call(void *context, struct execution *execution, const struct call *call,
                       int64_t now)
{
    calls_start(&((struct host *)context)->runner, execution, call, now);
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

static void cancel(void *context, struct execution *execution)
{
    struct running *running = execution->handle;
    running->cancel(running);
}

static void warn(void *context, const char *text)
{
    ((struct host *)context)->warn(NULL, text);
}

void host_start(struct host *host, struct executor_sessions_setup setup)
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
        .start = start,
        .start_call = start_call,
        .renew = renew,
        .resume = resume,
        .cancel = cancel,
        .warn = warn,
    };
    host->connections = connections_create(host->runner.loop, &handlers, host);
    setup.host = &services;
    setup.context = host;
    host->runner.sessions = executor_sessions_create(&setup);
}
