/* A submitter of the model: it makes tasks, checks what it is told of them against what happened,
 * and prints and logs them on a slow disk. After a power cut it resumes from its log. */

#include "support/world.h"

#include "support/test.h"

static struct world_task *record_of(struct world_submitter *submitter,
                                    const struct task_record *task)
{
    return &submitter->tasks[task->seq - 1];
}

static bool on_output(void *context, struct task_record *task, int fd, struct span data,
                      struct error *error)
{
    struct world_task *record = record_of(context, task);
    if (task->output_bytes == data.size)
        record->output.size = 0;
    buf_add(&record->output, data);
    return true;
}

static void check_result(const struct world_submitter *submitter, const struct world_task *record)
{
    const struct world *world = submitter->world;
    bool at_most_once = world->at_most_once[submitter->host];
    const struct task_record *task = record->task;
    unsigned starts = record->runs + record->unstarted;
    if (starts > task->attempts)
        fail_msg("a task has run more often than it is said to");
    assert_true(task->attempts <= starts + task->losses);
    assert_in_range(record->runs, 0, 1 + record->failures + record->interruptions + task->losses);
    assert_true(!at_most_once || record->runs <= 1 + record->failures);
    if (task->result.lost || task->result.cause == CAUSE_NOT_STARTED)
        return;
    assert_false(record->is_running);
    assert_int_equal(record->last_run_to_end, record->runs);
    assert_int_equal(task->result.exit, record->last_exit);
    char room[WORLD_DATA_MAX];
    assert_span_equal(buf_span(&record->output), world_result(task->seq, record->runs, room));
    assert_true(!task->result.exit || record->failures > world->retries ||
                (at_most_once && record->interruptions));
}

static bool on_finished(void *context, struct task_record *task, const char *node,
                        struct error *error)
{
    struct world_submitter *submitter = context;
    struct world *world = submitter->world;
    struct world_task *record = record_of(submitter, task);
    assert_ptr_equal(record->task, task);
    check_result(submitter, record);
    assert_in_range(task->wait_ns, 0, world->now);
    world->losses += task->losses;
    world->failed_tasks += task_failed(task) && !task->result.lost && !task->result.signal &&
                           record->own_failures <= world->retries;
    submitter->printed += 2;
    record->entry = (struct log_order_entry){.position = submitter->printed, .needs_sync = true};
    log_order_add(&submitter->order, &record->entry);
    task_destroy(task);
    record->task = NULL;
    return true;
}

static void on_warning(void *context, const char *text)
{
    ((struct world_submitter *)context)->world->misfit_warnings +=
        strstr(text, "waits, as no executor has") != NULL;
}

static enum world_work work_of(const struct world_submitter *submitter)
{
    return submitter->host == WORLD_CALLER ? submitter->world->work : WORLD_COMMANDS;
}

/* The jobs of one host share their last 16 bits, and so a counter in the switch. */
void world_start_submitter(struct world_submitter *submitter)
{
    struct world *world = submitter->world;
    submitter->job = (submitter->job + 0x10000) | submitter->host;
    submitter->added = 0;
    submitter->is_finishing = false;
    bool at_most_once = world->at_most_once[submitter->host];
    submitter->printed = submitter->written = submitter->durable;
    submitter->write_at = submitter->sync_ends_at = NEVER;
    log_order_init(&submitter->order, world_clock(world, submitter->host));
    submitter->attempts = (struct attempts){
        .submitter = submitter_create(submitter->job, 1),
        .rules = {.retries = world->retries, .at_most_once = at_most_once},
        .observer = {
            .wrote = on_output, .finished = on_finished, .warn = on_warning, .context = submitter}};
    submitter->sessions = mem_new(struct submitter_sessions);
    *submitter->sessions = (struct submitter_sessions){
        .transport = &world_transport,
        .attempts = &submitter->attempts,
        .job_id = submitter->job,
        .job = {.type = MESSAGE_JOB, .flags = at_most_once ? MESSAGE_NO_PREFETCH : 0},
        .keys = world_keys,
        .lease_ns = world->lease,
        .claims_calls = at_most_once};
    if (work_of(submitter) == WORLD_WORKER_TASKS)
        submitter->sessions->job.argv = BYTES("worker\0");
    submitter_sessions_start(submitter->sessions);
}

void world_kill_submitter(struct world_submitter *submitter)
{
    if (!submitter->sessions)
        return;
    submitter_sessions_free(submitter->sessions);
    free(submitter->sessions);
    submitter->sessions = NULL;
    submitter_destroy(submitter->attempts.submitter);
    health_free(&submitter->attempts.health);
    world_close_sockets(submitter->world, submitter->host);
    for (struct world_task *record = submitter->tasks;
         record < submitter->tasks + submitter->task_count; record++) {
        task_destroy(record->task);
        buf_free(&record->output);
        *record = (struct world_task){.is_logged = record->is_logged,
                                      .started_at = record->started_at,
                                      .ended_at = record->ended_at};
    }
}

static void place(struct world *world, struct task_record *task)
{
    uint16_t node = (uint16_t)test_random(&world->seed, WORLD_EXECUTORS + 2);
    task->placement.nodes[0] = task->placement.nodes[1] = task->placement.nodes[2] = node;
    if (rig_has(WIRE_LACKS_PRIORITIES))
        task->placement.priority = (uint8_t)test_random(&world->seed, WIRE_PRIORITIES);
    if (rig_has(WIRE_LACKS_TAGS) && !test_random(&world->seed, 3))
        buf_add(&task->required, BYTES("gpu\0"));
    task->placement.tags |= placement_tags(buf_span(&task->required));
}

/* A context's data is its number. */
static void set_work(struct task_record *task, enum world_work work)
{
    char room[WORLD_DATA_MAX];
    uint64_t number = world_context(task->seq);
    if (work == WORLD_COMMANDS) {
        task_set_script(task, span_of("true"));
        return;
    }
    task->placement.tags = PLACEMENT_FUNCTIONS;
    if (work == WORLD_FUNCTIONS) {
        task_set_function(task, span_of("f"), world_argument(task->seq, room));
        return;
    }
    struct context *context =
        number ? context_create(number, (struct span){&(char){(char)number}, 1}) : NULL;
    task_set_worker_input(task, world_argument(task->seq, room), context);
    context_release(context);
}

static void add_task(struct world_submitter *submitter, struct world_task *record, int64_t now)
{
    struct world *world = submitter->world;
    struct task_record *task = task_create((uint64_t)(record - submitter->tasks) + 1);
    set_work(task, work_of(submitter));
    if (world->placing)
        place(world, task);
    *record = (struct world_task){.task = task,
                                  .job = submitter->job,
                                  .own_failures = !world->failing || test_random(&world->seed, 8)
                                                      ? 0
                                                      : 1 + test_random(&world->seed, 2)};
    if (world->size_task)
        world->size_task(world, submitter->host, record);
    if (task->needs)
        submitter_read_ahead(submitter->attempts.submitter, 0);
    submitter_add_placed(submitter->attempts.submitter, now, task->seq, task, &task->placement,
                         task->needs);
}

/* The log may reach the disk at once, so what it vouches for must be there already. */
static int64_t write_output_and_log(struct world_submitter *submitter, int64_t now)
{
    struct log_order *order = &submitter->order;
    if (now >= submitter->write_at) {
        submitter->write_at = NEVER;
        log_order_set_written(order, submitter->written = submitter->printed);
    }
    if (submitter->written < submitter->printed && submitter->write_at == NEVER)
        submitter->write_at = now + 1 + world_time_below(submitter->world, SECOND / 2);
    if (now >= submitter->sync_ends_at) {
        submitter->sync_ends_at = NEVER;
        submitter->durable = submitter->syncing;
        log_order_end_sync(order);
    }
    for (struct log_order_entry *entry; (entry = log_order_take(order)); submitter->logged++) {
        struct world_task *record = (struct world_task *)entry;
        if (entry->position > submitter->durable)
            fail_msg("a task is logged before its output is on the disk");
        assert_false(record->is_logged);
        record->is_logged = true;
    }
    if (log_order_start_sync(order, now)) {
        submitter->syncing = submitter->written;
        submitter->sync_ends_at = now + 1 + world_time_below(submitter->world, SECOND / 10);
    }
    return clock_min(clock_min(submitter->write_at, submitter->sync_ends_at),
                     log_order_deadline(order));
}

int64_t world_poll_submitter(struct world_submitter *submitter)
{
    if (!submitter->sessions)
        return NEVER;
    size_t task_count = submitter->task_count;
    struct submitter *queue = submitter->attempts.submitter;
    int64_t now = world_clock(submitter->world, submitter->host);
    for (size_t room = submitter_fair_room(queue, now); room && submitter->added < task_count;) {
        struct world_task *record = &submitter->tasks[submitter->added++];
        if (!record->is_logged)
            add_task(submitter, record, now);
        room -= !record->is_logged;
    }
    for (struct wire_packet packet; submitter_sessions_poll(submitter->sessions, now, &packet);)
        world_send_packet(submitter->world, submitter->host, &packet);
    int64_t deadline = clock_min(write_output_and_log(submitter, now),
                                 submitter_sessions_deadline(submitter->sessions));
    if (submitter->logged == task_count && !submitter->is_finishing) {
        submitter->is_finishing = true;
        submitter_sessions_finish(submitter->sessions);
    }
    if (submitter->is_finishing && submitter_sessions_are_finished(submitter->sessions))
        world_kill_submitter(submitter);
    bool has_room =
        submitter->added < task_count && submitter->sessions && submitter_fair_room(queue, now);
    return !submitter->sessions ? NEVER : has_room ? now : deadline;
}
