#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/daemon.h"
#include "base/file.h"
#include "base/inherit.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/words.h"
#include "batch.h"
#include "falcon/submit/detached/store.h"
#include "run.h"

/* It lasts as long as the program, whose arguments and environment may point into it. */
static struct {
    struct stored_job job;
    struct store_recipe recipe;
    char **argv;
} own = {.job.lock = -1};

static bool open_as(int target, const char *name, int flags, struct error *error)
{
    char *path = store_path(&own.job, name);
    int fd = open(path, flags | O_CLOEXEC, 0600);
    bool opened = (fd >= 0 && dup2(fd, target) >= 0) || error_errno(error, "cannot open %s", path);
    file_close(&fd);
    free(path);
    return opened;
}

/* All of it, so that the job can be continued, and whatever feeds it need not wait. */
static bool keep_stdin(struct error *error)
{
    char *path = store_path(&own.job, "stdin");
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool kept = (fd >= 0 && file_copy(STDIN_FILENO, fd) && fsync(fd) == 0) ||
                error_errno(error, "cannot copy stdin to %s", path);
    file_close(&fd);
    free(path);
    return kept && open_as(STDIN_FILENO, "stdin", O_RDONLY, error);
}

static bool begin(struct run *run, const char *home, struct error *error)
{
    struct settings *settings = run->settings;
    if (!store_create(home, &own.job, error) || (settings->reads_stdin && !keep_stdin(error)) ||
        !run_prepare(run, error))
        return false;
    own.recipe.output = settings->job.output;
    own.recipe.umask = inherit_umask();
    buf_add(&own.recipe.arguments, buf_span(&settings->arguments));
    inherit_environment(&own.recipe.environment);
    words_add(&own.recipe.directory, span_of(run->directory));
    return store_save_recipe(&own.job, &own.recipe, error);
}

static bool may_continue(struct error *error)
{
    struct store_report report;
    bool may = store_read_report(&own.job, &report, error) &&
               ((report.state != STORE_SUCCEEDED && report.state != STORE_FAILED) ||
                error_input(error, "job %" PRIu64 " has %s, and is over", own.job.id,
                            store_state_names[report.state]));
    store_free_report(&report);
    return may;
}

/* Becomes the command that started the job. */
static bool begin_again(struct run *run, const char *home, struct error *error)
{
    if (!store_find(home, run->settings->job_id, &own.job, error) || !store_take(&own.job, error) ||
        !may_continue(error) || !store_load_recipe(&own.job, &own.recipe, error))
        return false;
    if (chdir(buf_text(&own.recipe.directory)) < 0)
        return error_errno(error, "cannot enter the job's directory, %s",
                           own.recipe.directory.data);
    umask(own.recipe.umask);
    environ = words_vector(buf_span(&own.recipe.environment));
    own.argv = words_vector(buf_span(&own.recipe.arguments));
    int argc = 0;
    while (own.argv[argc])
        argc++;
    run->settings = settings_parse(argc, own.argv);
    if (store_has(&own.job, "journal")) /* it has had its wait, and those jobs may be gone */
        run->settings->after.size = 0;
    return (!store_has(&own.job, "stdin") || open_as(STDIN_FILENO, "stdin", O_RDONLY, error)) &&
           run_prepare(run, error) && store_reopen(&own.job, error);
}

static bool let_go(struct daemon *daemon, const char *directory, struct error *error)
{
    char *log = store_path(&own.job, "stderr");
    char *id = mem_printf("%" PRIu64 "\n", own.job.id);
    bool gone = (file_write_all(STDOUT_FILENO, span_of(id)) ||
                 error_errno(error, "cannot write to stdout")) &&
                daemon_detach(daemon, log, error) &&
                open_as(STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC, error) &&
                (chdir(directory) == 0 || error_errno(error, "cannot enter %s", directory));
    free(id);
    free(log);
    return gone;
}

/* After a signal this does not get as far as the end, which leaves the job interrupted. */
static enum status run_to_the_end(struct run *run)
{
    static const enum store_state states[] = {STORE_SUCCEEDED, STORE_FAILED, STORE_ABORTED,
                                              STORE_ABORTED};
    struct job_options *options = &run->settings->job;
    options->output = (struct collector_options){.form = COLLECT_SILENTLY};
    options->show_progress = false;
    options->records.journal_path = store_path(&own.job, "journal");
    options->records.log_start_path = store_path(&own.job, "log-start.json");
    options->cancel_path = store_path(&own.job, "cancel");
    enum status status = program_finish(run_tasks(run));
    enum store_state state = run->outcome.cancelled ? STORE_CANCELLED : states[status];
    if (state == STORE_FAILED &&
        !store_has(&own.job, "journal")) /* another job has, and may be mended */
        state = STORE_ABORTED;
    struct error error;
    return store_end(&own.job, state, status, &error) ? status : program_report(&error);
}

enum status batch_detach(struct settings *settings)
{
    struct error error;
    struct daemon daemon;
    struct run run = {.settings = settings};
    bool is_new = settings->action == ACTION_DETACH;
    char *home = home_directory(&error);
    bool started = home && daemon_fork(&daemon, &error) &&
                   (is_new ? begin : begin_again)(&run, home, &error) &&
                   let_go(&daemon, run.directory, &error);
    enum status status = started ? run_to_the_end(&run) : program_report(&error);
    if (!started && is_new && own.job.lock >= 0)
        store_remove(&own.job, &error);
    run_free(&run);
    free(home);
    return status;
}
