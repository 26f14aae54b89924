#include "support/test.h"

#include "base/mem.h"
#include "falcon/core/executor_sessions.h"

enum { JOBS = 3 }; /* they are numbered from 1 */

static struct executor *executor;
static struct executor_sessions *sessions;
static struct connection connections[JOBS];
static struct wire_packet request; /* the one that still wants the most tasks */
static struct execution *started;
static struct buf claims; /* their serials, each followed by a space */
static int64_t now;

static void send_message(struct connection *connection, struct span bytes, bool is_lazy)
{
    struct message message;
    struct error error;
    assert_true(message_decode(bytes, &message, &error));
    if (message.type == MESSAGE_CLAIM)
        buf_printf(&claims, "%d ", (int)message.serial);
}

static void close_connection(struct connection *connection)
{
    connection->owner = NULL;
}

static struct address locate(void *context, const struct wire_task *task)
{
    return task->submitter;
}

static struct connection *dial(void *context, uint64_t job, struct address address)
{
    return &connections[job];
}

static void send_packet(void *context, const struct wire_packet *packet)
{
    if (packet->count > request.count)
        request = *packet;
}

static struct call_keys keys_of(void *context, uint64_t job)
{
    return (struct call_keys){0};
}

static void start(void *context, struct execution *execution, const struct message *job,
                  const struct message *message)
{
    started = execution;
}

static bool withdraw(void *context, struct execution *execution)
{
    return true;
}

static void advance(void)
{
    executor_sessions_advance(sessions, now);
}

static void open_executor(uint16_t slots)
{
    static const struct transport transport = {send_message, close_connection};
    static const struct executor_host host = {.transport = &transport,
                                              .locate = locate,
                                              .dial = dial,
                                              .send_packet = send_packet,
                                              .keys_of = keys_of,
                                              .start = start,
                                              .withdraw = withdraw};
    now = SECOND;
    request.count = 0;
    executor = executor_create(slots, 9);
    sessions = executor_sessions_create(
        &(struct executor_sessions_setup){.host = &host, .executor = executor});
    advance();
}

static void close_executor(void)
{
    executor_sessions_destroy(sessions);
    executor_destroy(executor);
    buf_free(&claims);
}

static void assign(uint64_t job, uint64_t serial)
{
    assert_true(request.count > 0);
    executor_receive(
        executor, now,
        &(struct wire_packet){.op = WIRE_ASSIGN,
                              .count = --request.count,
                              .ticket = request.ticket,
                              .tasks = {{.job = job, .serial = serial, .submitter = {1, 2}}}});
    advance();
}

static void receive(uint64_t job, struct message message)
{
    AUTO(buf_free) struct buf bytes = {0};
    message_encode(&message, &bytes);
    executor_sessions_receive(sessions, now, &connections[job], buf_span(&bytes));
    advance();
}

static void grant(uint64_t job, uint64_t serial, enum message_type type)
{
    started = NULL;
    receive(job, (struct message){.type = type,
                                  .serial = serial,
                                  .name = span_of("noop"),
                                  .argv = {"true", sizeof "true"}});
    assert_non_null(started);
    assert_int_equal(started->task.serial, serial);
}

static void succeed(void)
{
    execution_end(sessions, now, started, &(struct message){.run_ns = 1});
    advance();
}

/* Opens the job's session, and runs its first task, whose serial is the job's number. */
static void begin_job(uint64_t job, uint64_t flags, enum message_type type)
{
    assign(job, job);
    executor_sessions_connect(sessions, now, &connections[job]);
    receive(job, (struct message){.type = MESSAGE_WELCOME, .stamp = (uint64_t)now});
    receive(job, (struct message){.type = MESSAGE_JOB, .flags = flags});
    grant(job, job, type);
    succeed();
}

/* Assigns two tasks of job 1 and then one of job 2, to an executor that knows both jobs. */
static void fetch_for_two_jobs(uint16_t slots)
{
    open_executor(slots);
    for (int i = 0; i < 8; i++)
        executor_note_success(executor, now, now, 1);
    begin_job(1, 0, MESSAGE_GRANT);
    begin_job(2, 0, MESSAGE_GRANT);
    claims.size = 0;
    assign(1, 10);
    assign(1, 11);
    assign(2, 20);
}

TEST(one_slot_claims_from_another_job_only_when_the_earlier_claims_are_answered)
{
    fetch_for_two_jobs(1);
    assert_span_equal(buf_span(&claims), span_of("10 11 "));
    grant(1, 10, MESSAGE_GRANT);
    assert_span_equal(buf_span(&claims), span_of("10 11 "));
    grant(1, 11, MESSAGE_GRANT);
    assert_span_equal(buf_span(&claims), span_of("10 11 20 "));
    close_executor();
}

TEST(one_slot_does_not_wait_for_ever_for_a_silent_job)
{
    fetch_for_two_jobs(1);
    now += 100 * MILLISECOND;
    advance();
    assert_span_equal(buf_span(&claims), span_of("10 11 20 "));
    close_executor();
}

TEST(several_slots_claim_from_several_jobs_at_once)
{
    fetch_for_two_jobs(2);
    assert_span_equal(buf_span(&claims), span_of("10 11 20 "));
    close_executor();
}

/* Returns how many tasks one slot asks for ahead after a short task. */
static int ahead_after(uint64_t flags, enum message_type type, int64_t claim_trip)
{
    open_executor(1);
    executor_note_claim_trip(executor, now, claim_trip);
    begin_job(1, flags, type);
    close_executor();
    return request.ahead;
}

TEST(a_logged_jobs_commands_warrant_fetching_ahead_only_over_a_slow_network)
{
    assert_int_equal(ahead_after(0, MESSAGE_GRANT, 50 * MICROSECOND), 1);
    assert_int_equal(ahead_after(MESSAGE_LOGGED, MESSAGE_GRANT, 50 * MICROSECOND), 0);
    assert_int_equal(ahead_after(MESSAGE_LOGGED, MESSAGE_GRANT, MILLISECOND), 1);
    assert_int_equal(ahead_after(MESSAGE_LOGGED, MESSAGE_CALL, 50 * MICROSECOND), 1);
}

RUN_TESTS(
    cmocka_unit_test(one_slot_claims_from_another_job_only_when_the_earlier_claims_are_answered),
    cmocka_unit_test(one_slot_does_not_wait_for_ever_for_a_silent_job),
    cmocka_unit_test(several_slots_claim_from_several_jobs_at_once),
    cmocka_unit_test(a_logged_jobs_commands_warrant_fetching_ahead_only_over_a_slow_network))
