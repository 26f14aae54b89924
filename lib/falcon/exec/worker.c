#include "falcon/exec/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/exec/process.h"
#include "falcon/exec/variables.h"
#include "io/file.h"

/* The time from the end of its input to SIGTERM, in which it may save its work. */
#define EXIT_GRACE (3 * SECOND)

#define PAUSE (2 * MILLISECOND)

enum { READ_SIZE = 64 * 1024 };

static void destroy(struct worker *worker)
{
    for (size_t i = 0; i < ARRAY_LENGTH(worker->watches); i++)
        loop_unwatch(worker->runner->loop, &worker->watches[i]);
    loop_stop_timer(&worker->timer);
    file_close(&worker->exchange.input);
    file_close(&worker->exchange.output);
    file_close(&worker->exchange.errors);
    exchange_free(&worker->exchange);
    pipelining_free(&worker->pipelining);
    allotment_release(&worker->allotment);
    scratch_remove(&worker->guard->scratch);
    watchdog_release(worker->guard);
    worker->runner->workers--;
    free(worker);
}

/* Only the executor's end is non-blocking. */
static bool open_pipe(int *ours, int *theirs, bool is_input, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot make a pipe");
    *ours = ends[is_input];
    *theirs = ends[!is_input];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    return true;
}

struct worker *worker_start(struct runner *runner, const struct message *job, uint16_t slot,
                            int64_t lease_end, struct allotment *allotment, struct buf *warning,
                            struct error *error)
{
    struct worker *worker = mem_new(struct worker);
    struct exchange *exchange = &worker->exchange;
    *exchange = (struct exchange){
        .input = -1, .output = -1, .errors = -1, .is_framed = job->flags & MESSAGE_FRAMED};
    worker->slot = slot;
    worker->started_at = clock_now();
    worker->runner = runner;
    worker->allotment = allotment;
    worker->guard = watchdog_take(lease_end, false);
    runner->workers++;
    struct process_plan plan = {.job = job,
                                .grant = job,
                                .input = -1,
                                .outputs = {-1, -1},
                                .slot = worker->guard,
                                .allotment = allotment};
    if (open_pipe(&exchange->input, &plan.input, true, error) &&
        open_pipe(&exchange->output, &plan.outputs[0], false, error) &&
        open_pipe(&exchange->errors, &plan.outputs[1], false, error)) {
        const struct variables_plan variables = {
            .job = job, .slot = slot, .scratch = &worker->guard->scratch, .allotment = allotment};
        variables_make(runner, &variables, &plan.environment, warning);
        worker->process = process_start(&plan, error);
    }
    file_close(&plan.input);
    file_close(&plan.outputs[0]);
    file_close(&plan.outputs[1]);
    if (!worker->process) {
        destroy(worker);
        return NULL;
    }
    struct stat status = {0};
    fstat(exchange->input, &status);
    worker->input_inode = status.st_ino;
    exchange->exit = process_fd(worker->process);
    buf_add(&exchange->unsent, job->data);
    return worker;
}

static void kill_tree(void *context)
{
    process_signal(((struct worker *)context)->process, SIGKILL);
}

void worker_terminate(struct worker *worker, int64_t kill_at)
{
    if (worker->is_terminated || !worker->process)
        return;
    worker->is_terminated = true;
    process_signal(worker->process, kill_at > clock_now() ? SIGTERM : SIGKILL);
    loop_set_timer(worker->runner->loop, &worker->timer, kill_at, kill_tree, worker);
}

static void on_grace_over(void *worker)
{
    worker_terminate(worker, clock_now() + LEASE_GRACE);
}

/* Returns whether there may be more. */
static bool read_pipe(struct worker *worker, int fd, struct loop_watch *watch)
{
    char data[READ_SIZE];
    ssize_t got = read(fd, data, sizeof data);
    if (got == 0)
        loop_unwatch(worker->runner->loop, watch);
    else if (got > 0 && fd == worker->exchange.errors)
        worker->observer->wrote(worker, (struct span){data, (size_t)got});
    else if (got > 0)
        worker->has_surplus = true;
    return got > 0;
}

static void on_output(void *context)
{
    struct worker *worker = context;
    read_pipe(worker, worker->exchange.output, &worker->watches[0]);
}

static loop_callback on_errors;

static void watch_errors(void *context)
{
    struct worker *worker = context;
    loop_watch(worker->runner->loop, &worker->watches[1], worker->exchange.errors, EPOLLIN,
               on_errors, worker);
}

/* The pipe is left unread while the submitter lags, which bounds the executor's memory. */
static void on_errors(void *context)
{
    struct worker *worker = context;
    struct loop *loop = worker->runner->loop;
    if (worker->observer->may_write(worker)) {
        read_pipe(worker, worker->exchange.errors, &worker->watches[1]);
        return;
    }
    loop_unwatch(loop, &worker->watches[1]);
    loop_set_timer(loop, &worker->pause_timer, clock_now() + PAUSE, watch_errors, worker);
}

static void report_end(void *context)
{
    struct worker *worker = context;
    if (!worker->is_terminated && worker->result.exit &&
        worker->result.cause != CAUSE_NOT_STARTED && worker->result.cause != CAUSE_OUT_OF_MEMORY &&
        runner_was_interrupted(worker->runner, worker->guard, &worker->result))
        worker->result.flags |= MESSAGE_INTERRUPTED;
    worker->observer->ended(worker);
    destroy(worker);
}

/* What the worker has started ends with it. A pipe holds no more than one read takes, unless the
 * worker has enlarged it. */
static void on_process_exit(void *context)
{
    enum { READS_MAX = 16 };
    struct worker *worker = context;
    struct runner *runner = worker->runner;
    kill_tree(worker);
    loop_stop_timer(&worker->pause_timer);
    on_output(worker);
    for (size_t i = 0;
         i < READS_MAX && read_pipe(worker, worker->exchange.errors, &worker->watches[1]); i++) {
    }
    for (size_t i = 0; i < ARRAY_LENGTH(worker->watches); i++)
        loop_unwatch(runner->loop, &worker->watches[i]);
    process_finish(worker->process, &worker->result, &worker->why);
    worker->process = NULL;
    allotment_release(&worker->allotment);
    int64_t delay =
        worker->is_terminated ? 0 : runner_signal_delay(runner, worker->guard, &worker->result);
    loop_set_timer(runner->loop, &worker->timer, delay ? clock_now() + delay : 0, report_end,
                   worker);
}

void worker_retire(struct worker *worker, const struct worker_observer *observer)
{
    struct loop *loop = worker->runner->loop;
    struct exchange *exchange = &worker->exchange;
    worker->observer = observer;
    worker->busy_since = 0;
    file_close(&exchange->input);
    loop_watch(loop, &worker->watches[0], exchange->output, EPOLLIN, on_output, worker);
    watch_errors(worker);
    loop_watch(loop, &worker->watches[2], exchange->exit, EPOLLIN, on_process_exit, worker);
    if (!worker->is_terminated)
        loop_set_timer(loop, &worker->timer, clock_now() + EXIT_GRACE, on_grace_over, worker);
}

/* Threads are looked at one after another, so a stall is certain only when it is seen twice. */
enum stall worker_check_stall(struct worker *worker)
{
    int64_t task = worker->busy_since;
    const struct exchange *exchange = &worker->exchange;
    enum stall stall = exchange_pipe_size(exchange->input) || exchange_pipe_size(exchange->output)
                           ? STALL_NONE
                           : stall_check(worker->guard->group, worker->input_inode);
    bool is_repeated = task && worker->stalled_task == task;
    worker->stalled_task = stall == STALL_CERTAIN ? task : 0;
    return stall == STALL_CERTAIN && !is_repeated ? STALL_POSSIBLE : stall;
}
