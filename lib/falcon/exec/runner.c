#include "falcon/exec/runner.h"

#include <signal.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/proto/environment.h"
#include "io/file.h"

/* AddressSanitizer is told of spare records, so that it sees a use of one. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

/* Whoever signals a whole allocation or host reaches a task and its executor within this time. */
#define SIGNAL_SPREAD (250 * MILLISECOND)

enum { CACHE_LINE = 64 };

void *runner_new_record(struct runner *runner)
{
    struct pool_task *spare = runner->spare_records;
    if (!spare)
        return mem_check(aligned_alloc(CACHE_LINE, RUNNER_RECORD_SIZE));
    ASAN_UNPOISON_MEMORY_REGION(spare, RUNNER_RECORD_SIZE);
    runner->spare_records = spare->follower;
    return spare;
}

void runner_keep_record(struct runner *runner, struct running *running)
{
    running->task.follower = runner->spare_records;
    runner->spare_records = &running->task;
    ASAN_POISON_MEMORY_REGION(running, RUNNER_RECORD_SIZE);
}

bool runner_open(struct runner *runner, struct error *error)
{
    AUTO(buf_free) struct buf all = {0};
    words_add_all(&all, environ);
    environment_of_job(&runner->own_environment, buf_span(&all));
    environment_of_node(&runner->node_environment, buf_span(&all));
    runner->own_job = (struct message){.umask = file_umask(),
                                       .cwd = span_of("/proc/self/cwd"),
                                       .env = buf_span(&runner->own_environment)};
    runner->allotments = (struct allotments){
        .inventory = runner->inventory, .is_private = runner->is_private, .warn = runner->warn};
    runner->pool = pool_create(runner->loop, runner->slots, error);
    return runner->pool && functions_load(&runner->functions, runner->plugins, error);
}

void runner_close(struct runner *runner)
{
    while (runner->spare_records)
        free(runner_new_record(runner));
    allotments_free(&runner->allotments);
    idmap_free(&runner->functions);
    buf_free(&runner->node_environment);
    buf_free(&runner->own_environment);
}

void runner_add(struct runner *runner, struct running *running, struct execution *execution)
{
    running->runner = runner;
    running->execution = execution;
    execution->handle = running;
    pool_add(runner->pool, &running->task);
}

int64_t runner_date(struct runner *runner, int64_t time)
{
    if (time - runner->dated_at > MILLISECOND) {
        runner->dated_at = clock_now();
        runner->date_offset = clock_date() - runner->dated_at;
    }
    return time + runner->date_offset;
}

void runner_mark_timed_out(struct message *result)
{
    result->cause = CAUSE_TIMED_OUT;
    result->signal = result->signal ? result->signal : SIGTERM;
    result->exit = EXIT_SIGNALED + result->signal;
}

/* A shell, and many a program, turns the signal into its exit status. */
static bool looks_stopped(const struct message *result)
{
    uint64_t number = result->exit - EXIT_SIGNALED;
    return number == SIGTERM || number == SIGKILL || number == SIGINT || number == SIGHUP;
}

/* A draining executor's tasks may still fail by themselves. So the failure must look like a signal,
 * or have come at the same time, or the signal must be known to have gone to every process. */
bool runner_was_interrupted(const struct runner *runner, const struct watchdog_slot *slot,
                            const struct message *result)
{
    if (slot->was_killed || watchdog_was_signalled() || loop_has_signal(runner->loop))
        return true;
    return runner->signalled_at &&
           (looks_stopped(result) || clock_now() - runner->signalled_at < SIGNAL_SPREAD);
}

int64_t runner_signal_delay(const struct runner *runner, const struct watchdog_slot *slot,
                            const struct message *result)
{
    return looks_stopped(result) && !runner_was_interrupted(runner, slot, result) ? SIGNAL_SPREAD
                                                                                  : 0;
}
