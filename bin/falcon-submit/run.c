#include "run.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fatal.h"
#include "base/mem.h"
#include "base/words.h"
#include "batches.h"
#include "cli/program.h"
#include "demands.h"
#include "falcon/proto/environment.h"
#include "falcon/submit/detached/inputs.h"
#include "falcon/submit/input/input_copy.h"
#include "falcon/submit/input/shell.h"
#include "falcon/submit/input/task_count.h"
#include "falcon/submit/unique.h"
#include "io/file.h"
#include "pitfalls.h"
#include "slots.h"
#include "summary.h"

/* Jobs that have succeeded are removed from `after` now, as they may be pruned after --detach. */
static bool find_jobs(const char *state_dir, struct buf *after, struct error *error)
{
    AUTO(buf_free) struct buf given = *after;
    *after = (struct buf){0};
    for (struct span ids = buf_span(&given), id; words_next(&ids, &id);) {
        AUTO(store_release) struct stored_job job = {.lock = -1};
        AUTO(store_free_report) struct store_report report = {0};
        if (!store_find(state_dir, id.data, &job, error) ||
            !store_read_report(&job, &report, error))
            return error_context(error, "--after");
        if (report.state != STORE_SUCCEEDED)
            words_add(after, id);
    }
    return true;
}

static bool options_suit_switch(const struct settings *settings, struct error *error)
{
    const struct dispatch_options *dispatch = &settings->job.dispatch;
    bool is_local = !dispatch->target.origin;
    if (!is_local && dispatch->plugins.size)
        return error_input(
            error, "--plugin is for a local job; add --local, or give it to each falcon-exec");
    if (!is_local && dispatch->local_resources.named_count)
        return error_input(error, "--local-resource is for a local job; add --local, or give "
                                  "--resource to each falcon-exec");
    if (is_local && dispatch->dpdk_port)
        return error_input(error, "--dpdk-port leads to a running switch, and none is in use");
    if (is_local && settings->tasks.required.size)
        return error_input(
            error, "--require needs a running switch, as a local job's executor has no tags");
    return !is_local || pitfalls_check_own_shell(settings, error);
}

/* A job that is continued looks for its switch again. Without one it would run a cluster's tasks on
 * this host. */
static bool keeps_its_switch(const struct run *run, struct error *error)
{
    if (!run->job || run->settings->job.dispatch.target.origin ||
        !store_has(run->job, "has-switch"))
        return true;
    return error_system(error,
                        "job %" PRIu64 " uses a switch, and none is known on this host now; run "
                        "'falcon-swctl start', or name one in config.json",
                        run->job->id);
}

static bool find_provenance(const struct run *run, struct error *error)
{
    struct job_options *job = &run->settings->job;
    struct provenance_sources sources = {.results_directory = job->records.results_directory,
                                         .cwd = run->directory,
                                         .log_path = job->records.log_path,
                                         .env = buf_span(&run->settings->env_changes),
                                         .plugins = buf_span(&job->dispatch.plugins),
                                         .key = &job->dispatch.key};
    return !sources.results_directory || provenance_find(&sources, &job->records.provenance, error);
}

/* The name, if there is one, is held until the program ends. */
static bool prepare_to_dispatch(struct run *run, struct error *error)
{
    struct settings *settings = run->settings;
    struct dispatch_options *dispatch = &settings->job.dispatch;
    run->state_dir = state_dir_path(error);
    return run->state_dir &&
           (settings->local || state_dir_find_switch(run->state_dir, settings->named_switch,
                                                     &dispatch->target, error)) &&
           keeps_its_switch(run, error) && options_suit_switch(settings, error) &&
           key_load(run->state_dir, dispatch->target.origin ? KEY_MUST_EXIST : KEY_MAKE_IF_MISSING,
                    &dispatch->key, error) &&
           find_jobs(run->state_dir, &settings->after, error) &&
           (!settings->unique_name ||
            unique_take(run->state_dir, settings->unique_name, error) >= 0) &&
           records_check(&settings->job.records, error) && find_provenance(run, error) &&
           (!run->job || !dispatch->target.origin || store_has(run->job, "has-switch") ||
            store_mark(run->job, "has-switch", error));
}

static struct input *open_snapshot(const void *context, size_t index, const char *path,
                                   struct error *error)
{
    return input_copy_open(path, error);
}

/* From here on, changes to the input files do not affect the job. */
static bool take_input(struct run *run, struct error *error)
{
    struct task_source_options *options = &run->settings->tasks;
    if (run->tasks)
        return true;
    if ((run->job && !inputs_take(run->job, options, error)) || !batches_decide(run, error))
        return false;
    if (run->job)
        options->open = inputs_open;
    else if (!run->settings->dry_run &&
             !options->blocks.is_wanted) /* blocks are copied one by one */
        options->open = open_snapshot;
    options->open_context = run->job;
    run->tasks = task_source_create(options, error);
    return run->tasks != NULL;
}

bool run_prepare(struct run *run, struct error *error)
{
    run->directory = get_current_dir_name();
    if (!run->directory)
        return error_errno(error, "cannot tell the current directory, in which tasks would run");
    struct settings *settings = run->settings;
    settings->tasks.directory = run->directory;
    bool needs_limit = !settings->dry_run || settings->tasks.batch.fills_command;
    if (needs_limit && !slots_set_limit(settings, error))
        return false;
    if (settings->dry_run)
        return take_input(run, error);
    /* Bad input is found before the log is made, if it can be. Preparing may empty `after`. */
    return task_source_check(&settings->tasks, error) &&
           (settings->after.size || take_input(run, error)) && prepare_to_dispatch(run, error) &&
           (settings->after.size || take_input(run, error)) && demands_check(run, error);
}

void run_free(struct run *run)
{
    publisher_destroy(run->settings->job.publisher);
    sizing_destroy(run->settings->job.sizing);
    task_source_destroy(run->tasks);
    free(run->directory);
    free(run->state_dir);
}

static void announce(const struct run *run)
{
    const struct settings *settings = run->settings;
    AUTO(buf_free) struct buf ids = {0};
    size_t count = 0;
    for (struct span rest = buf_span(&settings->after), id; words_next(&rest, &id);)
        buf_printf(&ids, "%s%s", count++ ? ", " : "", id.data);
    AUTO_FREE char *reason = mem_printf("job%s %s ha%s not ended (--after)", count == 1 ? "" : "s",
                                        buf_text(&ids), count == 1 ? "s" : "ve");
    publisher_announce(settings->job.publisher, count ? reason : "the job is starting");
}

/* A job with earlier results learns which tasks are blocked only as it reads those. */
static uint64_t count_blocked(const struct run *run)
{
    const struct graph *graph = run->tasks ? task_source_graph(run->tasks) : NULL;
    enum joblog_mode mode = run->settings->job.records.log_mode;
    bool has_history =
        store_has(run->job, "journal") || mode == JOBLOG_RESUME || mode == JOBLOG_RESUME_FAILED;
    return graph && !has_history ? graph_count(graph).dependent : 0;
}

void run_publish(struct run *run)
{
    struct job_options *options = &run->settings->job;
    struct task_source_options tasks = run->settings->tasks;
    tasks.open = inputs_open;
    tasks.open_context = run->job;
    if (!options->publisher)
        options->publisher = publisher_create(run->job->directory, run->job->lock);
    uint64_t count = 0;
    publisher_set_count(options->publisher,
                        task_count(&tasks, &count) ? count : STATUS_FILE_NO_TOTAL,
                        count_blocked(run));
    announce(run);
}

/* Adds the job to `pending` if it still runs. Returns false if it has ended without success. */
static bool check_job(const char *state_dir, struct span id, struct buf *pending,
                      struct error *error)
{
    AUTO(store_release) struct stored_job job = {.lock = -1};
    if (!store_find(state_dir, id.data, &job, error))
        return false;
    if (store_is_running(&job)) {
        words_add(pending, id);
        return true;
    }
    AUTO(store_free_report) struct store_report report = {0};
    return store_read_report(&job, &report, error) &&
           (report.state == STORE_SUCCEEDED ||
            error_no(error, "nothing was run, as job %s has not succeeded (%s)", id.data,
                     store_state_names[report.state]));
}

static void watch_jobs(const struct run *run, struct waiting *waiting)
{
    for (struct span ids = buf_span(&run->settings->after), id; words_next(&ids, &id);) {
        struct stored_job job;
        struct error ignored;
        if (store_find(run->state_dir, id.data, &job, &ignored))
            store_watch(&job, waiting);
        store_release(&job);
    }
}

/* Waits for all the jobs together, as one that has succeeded may be pruned while another runs. */
static bool await_jobs(struct run *run, struct error *error)
{
    const char *cancel_path = run->settings->job.cancel_path;
    struct buf *after = &run->settings->after;
    if (!after->size)
        return true;
    struct waiting waiting;
    waiting_start(&waiting);
    watch_jobs(run, &waiting);
    bool fine = true;
    while (fine && after->size) {
        struct buf pending = {0};
        for (struct span ids = buf_span(after), id; fine && words_next(&ids, &id);)
            fine = check_job(run->state_dir, id, &pending, error);
        bool has_changed = pending.size != after->size;
        buf_free(after);
        *after = pending;
        if (fine && has_changed && run->job)
            announce(run);
        if (fine && after->size)
            waiting_pause(&waiting, NEVER);
        run->outcome.cancelled = cancel_path && access(cancel_path, F_OK) == 0;
        fine = fine && !run->outcome.cancelled;
    }
    waiting_end(&waiting);
    return fine;
}

/* Returns the JOB message, with what every task inherits. It points into the two buffers. */
static struct message describe_job(const struct run *run, struct buf *environment,
                                   struct buf *worker)
{
    const struct settings *settings = run->settings;
    if (settings->has_worker && settings->tasks.command.shell)
        shell_add_command(&settings->tasks.command, true, worker);
    else
        buf_add(worker, settings->tasks.worker);
    AUTO(buf_free) struct buf own = {0};
    AUTO(buf_free) struct buf passed = {0};
    AUTO(buf_free) struct buf changes = {0};
    words_add_all(&own, environ);
    environment_of_job(&passed, buf_span(&own));
    buf_printf(&changes, "FALCON_JOB=%s%c", settings->job.output.job, 0);
    buf_add(&changes, buf_span(&settings->env_changes));
    words_merge_environment(environment, buf_span(&passed), buf_span(&changes));
    return (struct message){.type = MESSAGE_JOB,
                            .flags = settings->tasks.is_framed ? MESSAGE_FRAMED : 0,
                            .argv = buf_span(worker),
                            .umask = file_umask(),
                            .cwd = span_of(settings->tasks.directory),
                            .env = buf_span(environment)};
}

/* The time of submission tells apart jobs that have one number in different state directories. */
static uint64_t identify(const struct stored_job *job)
{
    struct stat status;
    if (!job || stat(store_path(job, "arguments").text, &status) < 0)
        return 0;
    const uint64_t parts[] = {job->id, (uint64_t)status.st_mtim.tv_sec,
                              (uint64_t)status.st_mtim.tv_nsec};
    return placement_hash((struct span){(const char *)parts, sizeof parts});
}

enum status run_tasks(struct run *run)
{
    struct settings *settings = run->settings;
    const struct job_outcome *outcome = &run->outcome;
    struct error error;
    bool had_input = run->tasks != NULL;
    bool done = await_jobs(run, &error) && take_input(run, &error) &&
                (had_input || demands_check(run, &error)) &&
                batches_keep_with_log(settings, &error);
    if (done && !had_input && run->job)
        run_publish(run);
    if (settings->summary)
        settings->job.sizing = sizing_create();
    AUTO(buf_free) struct buf environment = {0};
    AUTO(buf_free) struct buf worker = {0};
    AUTO_FREE char *name =
        run->job ? mem_printf("%" PRIu64, run->job->id) : mem_printf("%016" PRIx64, key_random());
    settings->job.output.job = name;
    settings->job.records.provenance.detached = identify(run->job);
    settings->job.dispatch.job = describe_job(run, &environment, &worker);
    if (settings->job.records.log_path || settings->job.records.journal_path)
        settings->job.dispatch.job.flags |= MESSAGE_LOGGED;
    done = done && job_run(&settings->job, run->tasks, &run->outcome, &error);

    if (outcome->signal_number)
        fatal_die_by(outcome->signal_number);
    if (outcome->not_run)
        program_warn("%" PRIu64 " task%s skipped because a predecessor failed", outcome->not_run,
                     outcome->not_run == 1 ? " was" : "s were");
    if (settings->summary && (done || outcome->tasks))
        summary_print(outcome, settings->job.sizing, settings->json);
    if (outcome->cancelled)
        return STATUS_NO;
    if (!done)
        return program_report(&error);
    if (outcome->skipped_failures)
        program_warn("%" PRIu64
                     " of the tasks that were skipped had failed; --resume-failed runs them again",
                     outcome->skipped_failures);
    return outcome->failed || outcome->skipped_failures ? STATUS_NO : STATUS_DONE;
}
