#include "falcon/submit/job.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "falcon/submit/progress.h"

#define PROGRESS_DELAY (500 * MILLISECOND)
#define PROGRESS_PERIOD (200 * MILLISECOND)

/* After a signal, the time that finished output has to reach a reader. */
#define PARTING_GRACE (500 * MILLISECOND)

/* With the collector's share these stay well within 64 MB, unless commands run to megabytes. */
enum { OUTPUT_MEMORY = 8 << 20, PRINTER_BACKLOG_MAX = 4 << 20 };

struct job {
    const struct job_options *options;
    struct feed *feed;
    struct loop *loop;
    struct spool_pool *pool;
    struct printer *printer;
    struct collector *collector;
    struct dispatch *dispatch;
    int64_t started_at;
    int signal_number;

    enum flow input; /* what the feed said last */
    struct error input_error;
    struct loop_watch input_watch;
    struct loop_timer progress_timer;
};

static void resume_input(void *context)
{
    struct job *job = context;
    loop_unwatch(job->loop, &job->input_watch);
    if (job->input == FLOW_WAIT)
        job->input = FLOW_ITEM;
}

static void draw_progress(void *context)
{
    struct job *job = context;
    const struct collector_totals *totals = collector_totals(job->collector);
    struct progress progress = {
        .finished = totals->finished,
        .failed = totals->failed,
        .running = dispatch_running(job->dispatch),
        .elapsed_ns = clock_now() - job->started_at,
    };
    bool reading = job->input == FLOW_ITEM || job->input == FLOW_WAIT;
    progress.total =
        reading ? feed_estimate(job->feed) : totals->finished + dispatch_unfinished(job->dispatch);
    resume_input(job); /* the estimate may have read what the loop was waiting for */

    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    struct buf line = {0};
    if (tcgetpgrp(STDERR_FILENO) == getpgrp()) /* not from the background */
        progress_write(&line, &progress, size.ws_col ? size.ws_col : 80);
    printer_set_status(job->printer, buf_text(&line));
    buf_free(&line);
    loop_set_timer(job->loop, &job->progress_timer, clock_now() + PROGRESS_PERIOD, draw_progress,
                   job);
}

static void admit_tasks(struct job *job)
{
    for (size_t room = dispatch_room(job->dispatch);
         room && job->input == FLOW_ITEM && !collector_is_full(job->collector); room--) {
        struct task *task = NULL;
        job->input = feed_next(job->feed, &task, printer_warn, job->printer, &job->input_error);
        if (job->input == FLOW_WAIT)
            loop_watch(job->loop, &job->input_watch, feed_fd(job->feed), EPOLLIN, resume_input,
                       job);
        if (job->input == FLOW_ITEM) {
            collector_enter(job->collector, task);
            dispatch_add(job->dispatch, task);
        }
    }
}

static bool step(struct job *job, int64_t deadline, struct error *error)
{
    printer_flush(job->printer);
    if (!loop_step(job->loop, deadline, error))
        return false;
    job->signal_number = loop_take_signal(job->loop);
    return !job->signal_number && !printer_has_failed(job->printer, &job->signal_number, error);
}

/* While the reader lags, no task is added. Output that is printed as it comes is held up too. */
static bool run_tasks(struct job *job, struct error *error)
{
    loop_prefer_latency();
    for (;;) {
        bool lagging = printer_is_behind(job->printer, PRINTER_BACKLOG_MAX);
        dispatch_pause(job->dispatch, lagging && job->options->output.line_buffer);
        if (!lagging)
            admit_tasks(job);
        if ((job->input == FLOW_END || job->input == FLOW_ERROR) &&
            !dispatch_unfinished(job->dispatch))
            break;
        int64_t deadline = NEVER;
        if (!dispatch_advance(job->dispatch, &deadline, error) || !step(job, deadline, error))
            return false;
    }
    if (job->input == FLOW_ERROR)
        *error = job->input_error;
    return job->input == FLOW_END;
}

static void stop_tasks(struct job *job)
{
    loop_unwatch(job->loop, &job->input_watch);
    loop_stop_timer(&job->progress_timer);
    if (job->options->show_progress)
        printer_set_status(job->printer, "");
    collector_print_held(job->collector);
    printer_flush(job->printer);
    dispatch_destroy(job->dispatch);
}

static bool finish_printing(struct job *job, struct error *error)
{
    while (!job->signal_number && printer_is_behind(job->printer, 0))
        if (!step(job, NEVER, error))
            return false;
    int64_t deadline = clock_now() + PARTING_GRACE;
    while (printer_is_behind(job->printer, 0) && clock_now() < deadline)
        loop_step(job->loop, deadline, error);
    return !job->signal_number && !printer_has_failed(job->printer, &job->signal_number, error);
}

static bool run(struct job *job, struct error *error)
{
    job->dispatch =
        dispatch_create(&job->options->dispatch, job->loop, job->collector, job->printer, error);
    if (!job->dispatch)
        return false;
    if (job->options->show_progress)
        loop_set_timer(job->loop, &job->progress_timer, clock_now() + PROGRESS_DELAY, draw_progress,
                       job);
    bool ran = run_tasks(job, error);
    stop_tasks(job);
    return finish_printing(job, error) && ran;
}

bool job_run(const struct job_options *options, struct feed *feed, struct job_outcome *outcome,
             struct error *error)
{
    struct job job = {
        .options = options, .feed = feed, .started_at = clock_now(), .loop = loop_create(error)};
    if (job.loop && loop_catch_signals(job.loop, error))
        job.printer = printer_create(job.loop, error);
    job.pool = spool_pool_create(OUTPUT_MEMORY);
    job.collector = collector_create(&options->output, job.printer, job.pool);
    bool done = job.printer && run(&job, error);

    const struct collector_totals *totals = collector_totals(job.collector);
    *outcome = (struct job_outcome){
        .signal_number = job.signal_number,
        .tasks = totals->finished,
        .failed = totals->failed,
        .elapsed_ns = clock_now() - job.started_at,
        .wait_p50_ns = (int64_t)histogram_percentile(&totals->wait_ns, 50),
        .wait_p99_ns = (int64_t)histogram_percentile(&totals->wait_ns, 99),
    };
    collector_destroy(job.collector);
    /* After a signal the printer may be stuck in a write, and the program is ending. */
    if (!job.signal_number) {
        printer_destroy(job.printer);
        spool_pool_destroy(job.pool);
    }
    loop_destroy(job.loop);
    return done;
}
