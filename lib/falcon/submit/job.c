#include "falcon/submit/job.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/histogram.h"
#include "base/mem.h"
#include "falcon/submit/intake.h"
#include "falcon/submit/output/commit.h"
#include "falcon/submit/output/results.h"
#include "falcon/submit/progress.h"
#include "falcon/submit/waiting.h"
#include "io/file.h"
#include "net/cpu.h"

#define PROGRESS_DELAY (500 * MILLISECOND)
#define PROGRESS_PERIOD (200 * MILLISECOND)

#define CANCEL_POLL_PERIOD (200 * MILLISECOND)

/* This is an executor's second between SIGTERM and SIGKILL, and a margin. */
#define TASKS_GONE_AFTER (1300 * MILLISECOND)

/* After a signal, the time that finished output has to reach a reader. */
#define FLUSH_TIMEOUT (500 * MILLISECOND)

/* With the collector's share these stay well within 64 MB, unless commands run to megabytes. */
enum { OUTPUT_MEMORY = 8 << 20, PRINTER_BACKLOG_MAX = 4 << 20 };

struct job {
    const struct job_options *options;
    struct feed feed;
    struct intake intake;
    struct buf early_warning; /* about the input, from before there was a printer */
    struct records records;
    struct loop *loop;
    struct spool_pool *pool;
    struct printer *printer;
    struct collector *collector;
    struct commit *commit;
    struct dispatch *dispatch;
    struct cores *cores; /* NULL unless the job shares the host's cores */
    uint64_t finished;   /* with those of a continued job's earlier runs */
    uint64_t failed;
    uint64_t not_run; /* those of the failed that were skipped */
    struct histogram *wait_ns;
    char *nodes[8];
    int64_t started_at;
    int64_t tasks_gone_at; /* when cancelled tasks are surely gone, or 0 */
    int signal_number;
    bool halted;
    bool cancelled;
    bool has_surplus; /* see dispatch_has_surplus() */
    struct loop_timer cancel_timer;
    int64_t active_at;       /* when a task was last seen to run */
    uint64_t tasks_expected; /* the last estimate */
    struct loop_timer progress_timer;
};

static void draw_progress(void *context)
{
    struct job *job = context;
    struct progress progress = {
        .finished = job->finished,
        .failed = job->failed,
        .running = dispatch_running(job->dispatch),
        .total = intake_estimate(&job->intake),
        .elapsed_ns = clock_now() - job->started_at,
    };

    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    AUTO(buf_free) struct buf line = {0};
    if (tcgetpgrp(STDERR_FILENO) == getpgrp()) /* not from the background */
        progress_write(&line, &progress, size.ws_col ? size.ws_col : 80);
    printer_set_status(job->printer, buf_text(&line));
    loop_set_timer(job->loop, &job->progress_timer, clock_now() + PROGRESS_PERIOD, draw_progress,
                   job);
}

/* Keeps the job to its share of the cores, and lowers `*deadline` to when that may change. */
static void share_cores(struct job *job, int64_t *deadline)
{
    if (!job->cores)
        return;
    bool has_more = intake_has_more(&job->intake);
    struct cores_demand demand = {.running = dispatch_running(job->dispatch),
                                  .unfinished =
                                      has_more ? SIZE_MAX : dispatch_unfinished(job->dispatch),
                                  .running_cpus = dispatch_running_cpus(job->dispatch),
                                  .next_cpus = dispatch_widest_claim(job->dispatch)};
    dispatch_limit_running(job->dispatch, cores_adjust(job->cores, demand, deadline));
}

static const char *start_reason(const struct job *job)
{
    if (job->halted)
        return "the job starts no more tasks (--halt)";
    if (job->cores && cores_hold_back(job->cores))
        return CORES_REASON;
    return job->intake.postponed.count ? "there is no room for their output in $TMPDIR" : NULL;
}

static struct publisher_view view_of_numbers(const struct job *job)
{
    const struct graph *graph = job->feed.graph;
    return (struct publisher_view){.read = job->feed.read,
                                   .has_read_all = job->intake.input == INPUT_END,
                                   .finished = job->finished,
                                   .blocked = graph ? graph_count(graph).blocked : 0};
}

static void publish(const struct job *job, int64_t *deadline)
{
    if (!job->options->publisher)
        return;
    struct publisher_view view = view_of_numbers(job);
    view.dispatch = job->dispatch;
    view.tasks = collector_unfinished(job->collector);
    view.start_reason = start_reason(job);
    publisher_advance(job->options->publisher, &view, deadline);
}

static bool may_start(void *context, struct task_record *task)
{
    return intake_start_or_postpone(&((struct job *)context)->intake, task);
}

static struct results results_of(const struct job *job)
{
    const struct records_options *records = &job->options->records;
    return (struct results){.directory = records->results_directory,
                            .provenance = records->provenance,
                            .is_resumed = job->records.log.is_resumed ||
                                          job->feed.journaled.count || records->is_first_version,
                            .is_amending = job->records.log.is_resumed && job->feed.logged.count};
}

static bool check_results(void *context, const struct task_record *task, struct error *error)
{
    struct results results = results_of(context);
    return results_check(&results, task, error);
}

static bool on_started(void *context, const struct task_record *task, struct error *error)
{
    const struct job *job = context;
    if (job->options->publisher)
        publisher_note_change(job->options->publisher);
    if (!job->options->records.results_directory)
        return true;
    struct results results = results_of(job);
    return results_start(&results, task, error);
}

static bool on_output(void *context, struct task_record *task, int fd, struct span data,
                      struct error *error)
{
    const struct job *job = context;
    const char *results = job->options->records.results_directory;
    if (job->options->publisher)
        publisher_note_output(job->options->publisher);
    return (!results || results_add_output(results, task, fd, data, error)) &&
           collector_add_output(job->collector, task, fd, data, error);
}

/* A warning may come with a new reason why tasks wait. */
static void on_warning(void *context, const char *text)
{
    const struct job *job = context;
    if (job->options->publisher)
        publisher_note_change(job->options->publisher);
    printer_warn(job->printer, text);
}

/* A flood waits on the disk, or else in memory. */
static void on_worker_output(void *context, struct span data)
{
    const struct job *job = context;
    struct spool *spool = spool_create(job->pool);
    struct error ignored;
    spool_append(spool, data, &ignored);
    struct span rest = span_skip(data, spool_size(spool));
    printer_add(job->printer, STDERR_FILENO, RENDER_PLAIN, span_of(""), spool);
    if (rest.size)
        printer_add_text(job->printer, STDERR_FILENO, rest);
}

/* An estimate can take a millisecond, so one is made only if the last would halt the job, or now
 * and then while there is none. */
static void consider_halting(struct job *job)
{
    enum { ESTIMATE_EVERY = 100 };
    const struct halt *halt = &job->options->halt;
    uint64_t failed = job->failed - job->not_run;
    uint64_t finished = job->finished - job->not_run;
    if (halt->is_percent &&
        (halt_is_due(halt, failed, finished, job->tasks_expected) ||
         (!job->tasks_expected && (failed < ESTIMATE_EVERY || failed % ESTIMATE_EVERY == 0))))
        job->tasks_expected = intake_estimate(&job->intake);
    job->halted = halt_is_due(halt, failed, finished, job->tasks_expected);
    job->intake.is_closed = job->halted;
    if (job->halted)
        dispatch_close(job->dispatch);
}

/* The names of the first few nodes are shared by their tasks, which saves an allocation each. */
static void name_node(struct job *job, struct task_record *task, const char *node)
{
    for (size_t i = 0; i < ARRAY_LENGTH(job->nodes) && !task->node; i++) {
        if (!job->nodes[i])
            job->nodes[i] = mem_strdup(node);
        if (strcmp(job->nodes[i], node) == 0)
            task->node = job->nodes[i];
    }
    task->borrows_node = task->node != NULL;
    if (!task->node)
        task->node = mem_strdup(node);
}

static bool on_finished(void *context, struct task_record *task, const char *node,
                        struct error *error)
{
    struct job *job = context;
    name_node(job, task, node);
    if (job->options->records.results_directory) {
        struct results results = results_of(job);
        if (!results_finish(&results, job->options->output.job, task, error))
            return false;
    }
    job->finished++;
    job->failed += task_failed(task);
    if (task->attempts)
        histogram_add(job->wait_ns, (uint64_t)task->wait_ns);
    if (job->options->sizing)
        sizing_add(job->options->sizing, task);
    if (job->options->publisher)
        publisher_note_end(job->options->publisher, task);
    if (task_failed(task) && !task_was_skipped(task) && !job->halted)
        consider_halting(job);
    intake_finish(&job->intake, task);
    return commit_check(job->commit, error);
}

static bool on_skipped(void *context, struct task_record *task, struct error *error)
{
    struct job *job = context;
    job->not_run++;
    return on_started(job, task, error) && on_finished(job, task, "", error);
}

static void on_recovered(void *context, const struct task_record *task)
{
    const struct job *job = context;
    if (job->options->sizing)
        sizing_add(job->options->sizing, task);
}

static void on_omitted(void *context, uint64_t seq)
{
    const struct job *job = context;
    if (job->options->publisher)
        publisher_note_skip(job->options->publisher, seq);
}

/* A job whose tasks only wait polls less and less often, as there may be thousands of such jobs. */
static void poll_for_cancel(void *context)
{
    struct job *job = context;
    int64_t now = clock_now();
    if (!job->active_at || dispatch_running(job->dispatch))
        job->active_at = now;
    job->cancelled = access(job->options->cancel_path, F_OK) == 0;
    loop_set_timer(job->loop, &job->cancel_timer,
                   now + MAX(CANCEL_POLL_PERIOD, waiting_period(now - job->active_at)),
                   poll_for_cancel, job);
}

static bool is_over(const struct job *job)
{
    if (job->cancelled)
        return true;
    if (job->halted)
        return job->options->halt.when == HALT_NOW || !dispatch_running(job->dispatch);
    return !intake_has_more(&job->intake) && !dispatch_unfinished(job->dispatch) &&
           !job->intake.postponed.count;
}

static bool is_lagging(const struct job *job)
{
    return printer_is_behind(job->printer, PRINTER_BACKLOG_MAX) || commit_is_full(job->commit);
}

/* Moves output on from the disk to the printer and from there to the log. It lowers `*deadline` to
 * when it should be called again. */
static bool advance_output(struct job *job, int64_t *deadline, struct error *error)
{
    if (collector_is_behind(job->collector) && !is_lagging(job)) {
        if (!collector_advance(job->collector, error))
            return false;
        *deadline = 0;
    }
    printer_flush(job->printer);
    bool was_full = commit_is_full(job->commit);
    commit_advance(job->commit, deadline);
    if (was_full && !commit_is_full(job->commit))
        *deadline = 0;
    return true;
}

static bool step(struct job *job, int64_t deadline, struct error *error)
{
    if (!advance_output(job, &deadline, error) || !loop_step(job->loop, deadline, error))
        return false;
    job->signal_number = loop_take_signal(job->loop);
    return !job->signal_number && !printer_has_failed(job->printer, &job->signal_number, error);
}

/* While the reader lags, no task is added. Output that is printed as it comes is held up too. */
static bool run_tasks(struct job *job, struct error *error)
{
    loop_prefer_latency();
    for (;;) {
        bool lagging = is_lagging(job);
        dispatch_pause(job->dispatch, lagging && job->options->output.line_buffer);
        if (!lagging && !intake_admit(&job->intake, error))
            return false;
        int64_t deadline = NEVER;
        if (!dispatch_check(job->dispatch, error) || !commit_check(job->commit, error))
            return false;
        if (is_over(job))
            break;
        int64_t next_poll = NEVER;
        share_cores(job, &next_poll);
        if (!dispatch_advance(job->dispatch, &deadline, error))
            return false;
        publish(job, &next_poll);
        /* Tasks that were refused leave room, and no event follows from them. */
        bool may_admit = !lagging && intake_is_due(&job->intake);
        if (!step(job, may_admit ? 0 : clock_min(deadline, next_poll), error))
            return false;
    }
    if (!dispatch_check_features(job->dispatch, error))
        return false;
    if (job->intake.input == INPUT_ERROR)
        *error = job->intake.input_error;
    return job->intake.input != INPUT_ERROR;
}

/* A worker may take a while to exit, so the last output does not wait for it. */
static bool finish_workers(struct job *job, struct error *error)
{
    printer_flush(job->printer);
    bool finished = dispatch_finish(job->dispatch, job->loop, error);
    job->signal_number = loop_take_signal(job->loop);
    return finished && !job->signal_number;
}

static void report_halt(const struct job *job, size_t ended)
{
    AUTO_FREE char *text =
        mem_printf("halted, with %" PRIu64 " of %" PRIu64
                   " finished tasks failed and %zu ended unfinished; no more were started",
                   job->failed - job->not_run, job->finished - job->not_run, ended);
    printer_warn(job->printer, text);
}

static void stop_tasks(struct job *job)
{
    loop_stop_timer(&job->cancel_timer);
    loop_stop_timer(&job->progress_timer);
    if (job->options->show_progress)
        printer_set_status(job->printer, "");
    printer_flush(job->printer);
    /* A private executor is waited for. Nothing tells when the others have ended their tasks. */
    bool lingers = job->options->outlasts_tasks && job->options->dispatch.target.origin &&
                   dispatch_running(job->dispatch);
    dispatch_destroy(job->dispatch);
    intake_stop(&job->intake);
    cores_leave(job->cores);
    job->cores = NULL;
    job->tasks_gone_at = lingers ? clock_now() + TASKS_GONE_AFTER : 0;
    collector_drop_unfinished(job->collector);
}

static bool has_unwritten_output(const struct job *job)
{
    return collector_is_behind(job->collector) || printer_is_behind(job->printer, 0);
}

/* After a signal, output has a short time to reach its reader, and so the log. */
static void flush_after_signal(struct job *job)
{
    struct error ignored;
    int signal_number = 0;
    int64_t end = clock_now() + FLUSH_TIMEOUT;
    while (clock_now() < end && !printer_has_failed(job->printer, &signal_number, &ignored)) {
        int64_t deadline = end;
        if (!advance_output(job, &deadline, &ignored) ||
            (!has_unwritten_output(job) && !commit_awaits_output(job->commit)))
            break;
        loop_step(job->loop, deadline, &ignored);
    }
}

/* `ended` is the number of tasks that were cut short. */
static bool finish_printing(struct job *job, size_t ended, struct error *error)
{
    bool going = !job->signal_number;
    while (going && collector_is_behind(job->collector))
        going = step(job, NEVER, error);
    if (job->halted)
        report_halt(job, ended);
    while (going && has_unwritten_output(job))
        going = step(job, NEVER, error);
    if (job->signal_number)
        flush_after_signal(job);
    return going && !printer_has_failed(job->printer, &job->signal_number, error) &&
           printer_check(job->printer, error);
}

/* Logs the tasks whose output has arrived. A job that has printed everything does not wait for a
 * pipe to be read, as its reader may be waiting for the job to exit. */
static bool finish_logging(struct job *job, bool has_printed_all, struct error *error)
{
    if (!commit_finish(job->commit, has_printed_all, error))
        return false;
    if (has_printed_all && commit_awaits_output(job->commit))
        job->signal_number = SIGPIPE; /* the reader has gone, and left output unread */
    return !job->signal_number;
}

static enum sink_mode sink_mode_of(const struct records *records)
{
    if (!records->log.path)
        return SINK_UNLOGGED;
    return records->log.is_resumed ? SINK_RESUMED : SINK_LOGGED;
}

static bool run(struct job *job, struct error *error)
{
    struct attempts_observer observer = {
        on_started,          on_output, on_finished,      on_warning, job,
        task_output_discard, may_start, on_worker_output, false};
    job->dispatch = dispatch_create(&job->options->dispatch, job->loop, observer, error);
    if (!job->dispatch)
        return false;
    if (job->early_warning.size)
        printer_warn(job->printer, buf_text(&job->early_warning));
    job->intake = (struct intake){.input = job->intake.input,
                                  .feed = &job->feed,
                                  .loop = job->loop,
                                  .printer = job->printer,
                                  .collector = job->collector,
                                  .dispatch = job->dispatch,
                                  .on_skipped = on_skipped,
                                  .context = job};
    if (task_source_expects_needs(job->feed.tasks))
        dispatch_expect_needs(job->dispatch);
    file_raise_limit(); /* only now, or private tasks would inherit it */
    if (job->options->show_progress)
        loop_set_timer(job->loop, &job->progress_timer, clock_now() + PROGRESS_DELAY, draw_progress,
                       job);
    if (job->options->cancel_path)
        poll_for_cancel(job);
    bool ran = cpu_pin(job->options->cpu, error) && run_tasks(job, error);
    if (job->options->publisher)
        publisher_finish(job->options->publisher, view_of_numbers(job));
    size_t ended = dispatch_running(job->dispatch);
    if (ran && !ended && !job->cancelled)
        ran = finish_workers(job, error);
    job->has_surplus = dispatch_has_surplus(job->dispatch);
    stop_tasks(job);
    struct error ignored;
    bool printed = finish_printing(job, ended, error);
    bool logged = finish_logging(job, printed, ran && printed ? error : &ignored);
    struct timespec until = {job->tasks_gone_at / SECOND, job->tasks_gone_at % SECOND};
    if (job->tasks_gone_at)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    return ran && printed && logged;
}

static void announce_core_wait(void *publisher)
{
    if (publisher)
        publisher_announce(publisher, CORES_REASON);
}

/* The private switch and executor start only after this, so a job in the queue is one process. */
static bool await_core(struct job *job, struct error *error)
{
    const struct job_options *options = job->options;
    if (!options->cores.path)
        return true;
    struct cores_options cores = options->cores;
    cores.on_wait = announce_core_wait;
    cores.context = options->publisher;
    job->cores = cores_join(&cores, options->cancel_path, options->dispatch.queue_timeout_ns,
                            &job->cancelled, error);
    return job->cores != NULL;
}

static void keep_warning(void *warning, const char *text)
{
    buf_printf(warning, "%s%s", ((struct buf *)warning)->size ? "; " : "", text);
}

/* A job that is refused for an earlier job's results must not have emptied that job's log. */
static bool check_first_task(struct job *job, struct error *error)
{
    if (!records_would_replace_both(&job->options->records))
        return true;
    struct feed *feed = &job->feed;
    while ((job->intake.input = feed_read(feed, keep_warning, &job->early_warning, error)) ==
           INPUT_WAIT)
        if (!feed->is_busy)
            file_wait(task_source_fd(feed->tasks), POLLIN, NEVER);
    return job->intake.input != INPUT_ERROR;
}

bool job_run(const struct job_options *options, struct task_source *tasks,
             struct job_outcome *outcome, struct error *error)
{
    AUTO_FREE struct histogram *wait_ns = mem_new(struct histogram);
    struct job job = {
        .options = options,
        .wait_ns = wait_ns,
        .feed = {.tasks = tasks,
                 .on_omitted = on_omitted,
                 .check = options->records.results_directory ? check_results : NULL,
                 .context = &job},
        .records = {.options = &options->records, .on_recovered = on_recovered, .context = &job},
        .started_at = clock_now(),
        .loop = loop_create(error)};
    if (job.loop && check_first_task(&job, error) &&
        records_open(&job.records, &job.feed.journaled, &job.feed.logged, error) &&
        await_core(&job, error) && loop_catch_signals(job.loop, error))
        job.printer = printer_create(job.loop, sink_mode_of(&job.records), error);
    job.pool = spool_pool_create(OUTPUT_MEMORY);
    job.commit = commit_create(&job.records, job.printer);
    job.collector = collector_create(&options->output, job.printer, job.pool, job.commit);
    if (!options->records.log_path && !options->records.journal_path)
        collector_use_spares(job.collector, task_source_spares(tasks));
    job.finished = job.feed.journaled.count;
    job.failed = history_count_failures(&job.feed.journaled);
    job.not_run = history_count_skips(&job.feed.journaled);
    bool done = job.printer && run(&job, error);
    cores_leave(job.cores);
    commit_destroy(job.commit);
    if (job.has_surplus)
        done = records_retract(&job.records, error) && done;
    struct error ignored;
    done = records_close(&job.records, done ? error : &ignored) && done;
    feed_free(&job.feed);
    buf_free(&job.early_warning);

    *outcome = (struct job_outcome){
        .signal_number = job.signal_number,
        .cancelled = job.cancelled,
        .tasks = job.finished,
        .failed = job.failed,
        .not_run = job.not_run,
        .skipped = feed_omitted(&job.feed),
        .skipped_failures = feed_omitted_failures(&job.feed),
        .elapsed_ns = clock_now() - job.started_at,
        .wait_p50_ns = (int64_t)histogram_percentile(wait_ns, 50),
        .wait_p99_ns = (int64_t)histogram_percentile(wait_ns, 99),
    };
    collector_destroy(job.collector);
    for (size_t i = 0; i < ARRAY_LENGTH(job.nodes); i++)
        free(job.nodes[i]);
    /* After a signal the printer may be stuck in a write, and the program is ending. */
    if (!job.signal_number) {
        printer_destroy(job.printer);
        spool_pool_destroy(job.pool);
    }
    loop_destroy(job.loop);
    return done;
}
