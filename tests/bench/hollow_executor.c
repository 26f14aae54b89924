/* An executor for one job that answers each task with a line of output, and starts no process. It
 * lets a real submitter get through ten million tasks in minutes, for a look at its memory. */

#include <stdlib.h>
#include <unistd.h>

#include "cli/program.h"
#include "falcon/client/connections.h"
#include "falcon/client/link.h"
#include "falcon/core/executor_sessions.h"

enum { SLOTS = 256 };

static struct key key;
static struct link *to_switch;
static struct connections *connections;
static struct executor *executor;
static struct executor_sessions *sessions;
static bool job_over;

static void on_packet(void *context, const struct wire_packet *packet)
{
    executor_receive(executor, clock_now(), packet);
}

static void on_ready(void *context, struct connection *connection)
{
    executor_sessions_connect(sessions, clock_now(), connection);
}

static void on_message(void *context, struct connection *connection, struct span message)
{
    executor_sessions_receive(sessions, clock_now(), connection, message);
}

static void on_ended(void *context, struct connection *connection, enum connection_end end,
                     const char *reason)
{
    executor_sessions_disconnect(sessions, clock_now(), connection, end, reason);
    job_over = true;
}

static struct address locate(void *context, const struct wire_task *task)
{
    return link_claim_address(to_switch, task);
}

static struct connection *dial(void *context, uint64_t job, struct address address)
{
    struct channel_terms terms = key_terms(&key, job);
    return connections_dial(connections, address, &terms);
}

static void send_packet(void *context, const struct wire_packet *packet)
{
    link_send(to_switch, packet);
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return key_for_calls(&key, job);
}

static void start(void *context, struct execution *execution, const struct message *job,
                  const struct message *grant)
{
    execution_write(execution, STDOUT_FILENO, span_of("done\n"));
    execution_end(sessions, clock_now(), execution, &(struct message){0});
}

static bool serve(struct loop *loop, struct error *error)
{
    static const struct connections_handlers handlers = {on_ready, on_message, on_ended, NULL};
    static const struct executor_host host = {.transport = &connections_transport,
                                              .locate = locate,
                                              .dial = dial,
                                              .confirm = connection_confirm,
                                              .send_packet = send_packet,
                                              .keys_of = keys_of,
                                              .start = start,
                                              .warn = program_warner};
    connections = connections_create(loop, &handlers, NULL);
    executor = executor_create(SLOTS, 0);
    sessions = executor_sessions_create(&(struct executor_sessions_setup){
        .host = &host, .executor = executor, .id = key_random(), .node = span_of("hollow")});
    while (!job_over) {
        int64_t deadline = executor_sessions_advance(sessions, clock_now());
        link_flush(to_switch);
        connections_flush(connections);
        if (!loop_step(loop, deadline, error))
            return false;
    }
    return true;
}

int main(void)
{
    program_start("hollow_executor");
    struct error error;
    struct state_dir_switch target;
    struct loop *loop = loop_create(&error);
    if (loop && state_dir_require_switch(NULL, NULL, "in FALCON_SWITCH", &target, &key, &error))
        to_switch = link_open(loop, target, key_token(&key), on_packet, NULL, &error);
    if (!to_switch || !serve(loop, &error))
        return program_report(&error);
    return STATUS_DONE;
}
