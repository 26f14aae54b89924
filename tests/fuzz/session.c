/* Messages from a holder of the key, to a submitter's sessions and to an executor's. */
#include "fuzz.h"

#include "falcon/core/executor_sessions.h"
#include "falcon/core/submitter_sessions.h"

enum { TASKS = 8 };

struct test_connection {
    struct connection base; /* first, so that one leads to the other */
    bool is_open;
};

static struct test_connection dialled;
static struct executor_sessions *executor_sessions;
static int64_t now;
static unsigned reports[TASKS];

static void send_message(struct connection *connection, struct span bytes, bool is_lazy)
{
    REQUIRE(((struct test_connection *)connection)->is_open);
    REQUIRE(bytes.size > 0);
}

static void close_connection(struct connection *connection)
{
    ((struct test_connection *)connection)->is_open = false;
}

static const struct transport transport = {send_message, close_connection};

/* Each is a byte for its length. */
static bool next_message(struct span *rest, struct span *message)
{
    if (!rest->size)
        return false;
    size_t size = (uint8_t)rest->data[0];
    *message = (struct span){rest->data + 1, size < rest->size ? size : rest->size - 1};
    *rest = span_skip(*rest, 1 + size);
    now += MILLISECOND;
    return true;
}

static bool on_output(void *context, struct task_record *task, int fd, struct span data,
                      struct error *error)
{
    return true;
}

static bool on_finished(void *context, struct task_record *task, const char *node,
                        struct error *error)
{
    REQUIRE(reports[task->seq]++ == 0);
    return true;
}

static void on_warning(void *context, const char *text)
{
}

static void to_submitter(struct span input)
{
    struct attempts attempts = {
        .submitter = submitter_create(0, 1),
        .rules.retries = 1,
        .observer = {.wrote = on_output, .finished = on_finished, .warn = on_warning}};
    struct submitter_sessions sessions = {.transport = &transport,
                                          .attempts = &attempts,
                                          .job.type = MESSAGE_JOB,
                                          .lease_ns = SECOND};
    submitter_sessions_start(&sessions);
    struct task_record *tasks[TASKS];
    for (size_t i = 0; i < TASKS; i++) {
        reports[i] = 0;
        tasks[i] = task_create(i);
        task_set_script(tasks[i], span_of("true"));
        submitter_add_placed(attempts.submitter, now, i, tasks[i], &tasks[i]->placement, NULL);
    }
    struct test_connection connections[2] = {0};
    for (struct span message; next_message(&input, &message);) {
        struct test_connection *connection = &connections[message.size / 128];
        if (!connection->is_open)
            *connection = (struct test_connection){.is_open = true};
        submitter_sessions_receive(&sessions, now, &connection->base, message);
        for (struct wire_packet packet; submitter_sessions_poll(&sessions, now, &packet);)
            continue;
    }
    submitter_sessions_free(&sessions);
    submitter_destroy(attempts.submitter);
    health_free(&attempts.health);
    for (size_t i = 0; i < TASKS; i++)
        task_destroy(tasks[i]);
}

static struct address locate(void *context, const struct wire_task *task)
{
    return task->submitter;
}

static struct connection *dial(void *context, uint64_t job, struct address address)
{
    dialled = (struct test_connection){.is_open = true};
    return &dialled.base;
}

static int64_t confirm(struct connection *connection, int64_t time)
{
    return time;
}

static void send_packet(void *context, const struct wire_packet *packet)
{
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return (struct call_keys){0};
}

static void start(void *executor, struct execution *execution, const struct message *job,
                  const struct message *grant)
{
    REQUIRE(executor_busy_slots(executor) <= 2);
    if (!execution->missing_input)
        execution_end(executor_sessions, now, execution, &(struct message){0});
}

static void add_input(void *executor, struct execution *execution, struct span bytes)
{
    REQUIRE(execution->is_command && bytes.size);
}

static bool withdraw(void *executor, struct execution *execution)
{
    return true;
}

static void ignore_execution(void *executor, struct execution *execution)
{
}

static void to_executor(struct span input)
{
    static const struct executor_host host = {.transport = &transport,
                                              .add_input = add_input,
                                              .withdraw = withdraw,
                                              .renew = ignore_execution,
                                              .resume = ignore_execution,
                                              .locate = locate,
                                              .dial = dial,
                                              .confirm = confirm,
                                              .send_packet = send_packet,
                                              .keys_of = keys_of,
                                              .start = start,
                                              .warn = on_warning};
    struct executor *executor = executor_create(2, 0);
    executor_sessions = executor_sessions_create(&(struct executor_sessions_setup){
        .host = &host, .context = executor, .executor = executor});
    executor_receive(executor, now, &(struct wire_packet){.op = WIRE_ASSIGN});
    executor_sessions_advance(executor_sessions, now);
    executor_sessions_connect(executor_sessions, now, &dialled.base);
    int64_t end = now + 30 * MILLISECOND; /* before it would dial again */
    for (struct span message; now < end && dialled.is_open && next_message(&input, &message);) {
        executor_sessions_receive(executor_sessions, now, &dialled.base, message);
        executor_sessions_advance(executor_sessions, now);
    }
    executor_sessions_destroy(executor_sessions);
    executor_destroy(executor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    now = SECOND;
    to_submitter((struct span){(const char *)data, size});
    now = SECOND;
    to_executor((struct span){(const char *)data, size});
    return 0;
}
