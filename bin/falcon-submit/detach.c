#include "detach.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/daemon.h"
#include "cli/program.h"
#include "falcon/submit/detached/inputs.h"
#include "io/file.h"
#include "net/cpu.h"
#include "run.h"

/* This lasts as long as the program, whose arguments and environment may point into it. */
static struct {
    struct stored_job job;
    struct store_submission submission;
    char *cores_path;
} own = {.job.lock = -1};

static bool create_job(struct run *run, const char *state_dir, struct error *error)
{
    struct settings *settings = run->settings;
    if (!store_create(state_dir, &own.job, error) ||
        (settings->reads_stdin && !inputs_store_stdin(&own.job, &settings->tasks, error)) ||
        !run_prepare(run, error))
        return false;
    own.submission.output = settings->job.output;
    own.submission.umask = file_umask();
    own.submission.has_first_syntax = settings->tasks.command.has_first_syntax;
    buf_add(&own.submission.arguments, buf_span(&settings->arguments));
    words_add_all(&own.submission.environment, environ);
    words_add(&own.submission.directory, span_of(run->directory));
    return store_save_submission(&own.job, &own.submission, error);
}

static bool may_continue(bool reruns_failures, struct error *error)
{
    AUTO(store_free_report) struct store_report report = {0};
    if (!store_read_report(&own.job, &report, error))
        return false;
    if (report.state == STORE_SUCCEEDED)
        return error_input(error, "job %" PRIu64 " has succeeded, and is over", own.job.id);
    return report.state != STORE_FAILED || reruns_failures ||
           error_input(error,
                       "job %" PRIu64 " has failed, and is over; add --resume-failed to run its "
                       "failed tasks again",
                       own.job.id);
}

/* Restores the arguments, environment and directory with which the job was submitted. */
static bool continue_job(struct run *run, const char *state_dir, struct error *error)
{
    bool reruns_failures = run->settings->job.records.log_mode == JOBLOG_RESUME_FAILED;
    if (!store_find(state_dir, run->settings->job_id, &own.job, error) ||
        !store_take(&own.job, error) || !may_continue(reruns_failures, error) ||
        !store_load_submission(&own.job, &own.submission, error))
        return false;
    if (chdir(buf_text(&own.submission.directory)) < 0)
        return error_errno(error, "cannot enter the job's directory, %s",
                           own.submission.directory.data);
    umask(own.submission.umask);
    environ = words_vector(buf_span(&own.submission.environment));
    run->settings = settings_parse_stored(&own.submission);
    /* A job that has started is done waiting, and the jobs that it waited for may be gone. */
    if (inputs_are_taken(&own.job, &run->settings->tasks))
        run->settings->after.size = 0;
    if (reruns_failures && run->settings->job.records.log_mode == JOBLOG_RESUME)
        run->settings->job.records.log_mode = JOBLOG_RESUME_FAILED;
    return run_prepare(run, error) && store_reopen(&own.job, error) &&
           (!reruns_failures || store_forget_failures(&own.job, error));
}

static bool is_within_task(void)
{
    return getenv("FALCON_JOB") != NULL;
}

/* A job does not share the cores if -j asks for more than the host has. Nor does one that a task
 * has started, because that task may hold a core while it waits for the job. */
static bool share_cores(const struct run *run, struct error *error)
{
    struct job_options *options = &run->settings->job;
    unsigned total = MIN(cpu_count(), UINT16_MAX);
    if (options->dispatch.target.origin || options->dispatch.limit > total || is_within_task())
        return true;
    if (!options->dispatch.limit)
        options->dispatch.limit = (uint16_t)total;
    own.cores_path = state_dir_switch_path(run->state_dir, "cores");
    options->cores = (struct cores_options){
        .path = own.cores_path, .total = total, .wanted = options->dispatch.limit};
    AUTO_FREE char *directory = state_dir_switch_path(run->state_dir, NULL);
    return file_make_directory(directory, 0700, error);
}

static bool print_id_and_detach(struct error *error)
{
    AUTO_FREE char *id = mem_printf("%" PRIu64 "\n", own.job.id);
    return (file_write_all(STDOUT_FILENO, span_of(id)) ||
            error_errno(error, "cannot write to stdout")) &&
           daemon_detach(store_path(&own.job, "stdout").text, store_path(&own.job, "stderr").text,
                         error);
}

/* A signal ends the process before end.json is written, which leaves the job interrupted. */
static enum status run_to_the_end(struct run *run)
{
    static const enum store_state states[] = {STORE_SUCCEEDED, STORE_FAILED, STORE_ABORTED,
                                              STORE_ABORTED};
    struct job_options *options = &run->settings->job;
    struct file_path journal = store_path(&own.job, "journal");
    struct file_path log_start = store_path(&own.job, "log-start.json");
    struct file_path cancel = store_path(&own.job, "cancel");
    options->output = (struct collector_options){.form = COLLECT_SILENTLY};
    options->show_progress = false;
    options->records.journal_path = journal.text;
    options->records.log_start_path = log_start.text;
    options->cancel_path = cancel.text;
    enum status status = program_finish(run_tasks(run));
    enum store_state state = run->outcome.cancelled ? STORE_CANCELLED : states[status];
    /* Without a journal it is a job of --after that has failed, so this one may be continued. */
    if (state == STORE_FAILED && !store_has(&own.job, "journal"))
        state = STORE_ABORTED;
    fdatasync(STDOUT_FILENO); /* these hold the summary and the cause of an error */
    fdatasync(STDERR_FILENO);
    struct error error;
    return store_end(&own.job, state, status, &error) ? status : program_report(&error);
}

enum status detach_job(struct settings *settings)
{
    struct error error;
    struct run run = {.settings = settings, .job = &own.job};
    bool is_new = settings->action == ACTION_DETACH;
    bool is_nested = is_within_task(); /* asked before --continue replaces the environment */
    AUTO_FREE char *state_dir = state_dir_path(&error);
    bool started = state_dir && daemon_fork(&error) &&
                   (is_new ? create_job : continue_job)(&run, state_dir, &error) &&
                   (is_nested || share_cores(&run, &error));
    if (started)
        run_publish(&run);
    started = started && print_id_and_detach(&error);
    enum status status = started ? run_to_the_end(&run) : program_report(&error);
    if (!started && is_new && own.job.lock >= 0)
        store_remove(&own.job, &error);
    run_free(&run);
    return status;
}
