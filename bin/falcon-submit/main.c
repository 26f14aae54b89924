#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/document.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/words.h"
#include "falcon/unique.h"
#include "settings.h"

static void print_command(const struct task *task, bool as_json)
{
    struct buf line = {0};
    if (as_json)
        render_json_command(&line, task);
    else
        task_write_command(task, &line);
    printf("%s%s\n", buf_text(&line), as_json ? "}" : "");
    buf_free(&line);
}

static enum status dry_run(const struct settings *settings, struct feed *feed)
{
    struct error error;
    enum flow flow = FLOW_ITEM;
    while (flow != FLOW_END && flow != FLOW_ERROR && !ferror(stdout)) {
        struct task *task = NULL;
        flow = feed_next(feed, &task, program_warner, NULL, &error);
        if (flow == FLOW_ITEM)
            print_command(task, settings->json);
        else if (fflush(stdout) == 0 && flow == FLOW_WAIT)
            file_wait(feed_fd(feed), POLLIN, NEVER);
        task_destroy(task);
    }
    return flow == FLOW_ERROR ? program_report(&error) : STATUS_DONE;
}

/* The name, if there is one, is held until the program ends. */
static bool prepare(const struct settings *settings, struct dispatch_options *dispatch,
                    struct error *error)
{
    char *home = home_directory(error);
    bool found = home &&
                 (settings->local ||
                  home_find_switch(home, settings->named_switch, &dispatch->target, error)) &&
                 key_load(home, dispatch->target.origin ? KEY_MUST_EXIST : KEY_MAKE_IF_MISSING,
                          &dispatch->key, error) &&
                 (!settings->unique_name || unique_take(home, settings->unique_name, error) >= 0);
    free(home);
    return found;
}

/* What every task inherits. The message points into `environment`. */
static struct message describe_job(const struct settings *settings, struct buf *environment)
{
    struct buf own = {0};
    for (char **entry = environ; *entry; entry++)
        words_add(&own, span_of(*entry));
    words_merge_environment(environment, buf_span(&own), buf_span(&settings->env_changes));
    buf_free(&own);
    mode_t mask = umask(0);
    umask(mask);
    return (struct message){.type = MESSAGE_JOB,
                            .umask = mask,
                            .cwd = span_of(settings->feed.directory),
                            .env = buf_span(environment)};
}

static void print_summary(const struct job_outcome *outcome, bool as_json)
{
    double elapsed = clock_seconds(outcome->elapsed_ns);
    double rate = (double)outcome->tasks / elapsed;
    double p50 = clock_seconds(outcome->wait_p50_ns);
    double p99 = clock_seconds(outcome->wait_p99_ns);
    if (!as_json) {
        program_warn("%" PRIu64 " task%s, %" PRIu64 " failed, in %.3f s (%.1f a second); "
                     "wait %.3f ms at p50, %.3f ms at p99",
                     outcome->tasks, outcome->tasks == 1 ? "" : "s", outcome->failed, elapsed, rate,
                     p50 * 1000, p99 * 1000);
        return;
    }
    json_t *summary =
        json_pack("{ss sI sI sI sf sf s{sf sf}}", "format", "falcon-summary/1", "tasks",
                  (json_int_t)outcome->tasks, "failed", (json_int_t)outcome->failed, "skipped",
                  (json_int_t)outcome->skipped, "elapsed_s", elapsed, "tasks_per_s", rate, "wait_s",
                  "p50", p50, "p99", p99);
    document_print(summary, true);
    json_decref(summary);
}

static enum status run(struct settings *settings, struct feed *feed)
{
    struct error error;
    if (!prepare(settings, &settings->job.dispatch, &error))
        return program_report(&error);
    struct buf environment = {0};
    settings->job.dispatch.job = describe_job(settings, &environment);
    struct job_outcome outcome;
    bool done = job_run(&settings->job, feed, &outcome, &error);
    buf_free(&environment);

    if (outcome.signal_number)
        program_die_by(outcome.signal_number);
    if (settings->summary && (done || outcome.tasks))
        print_summary(&outcome, settings->json);
    if (!done)
        return program_report(&error);
    if (outcome.skipped_failures)
        program_warn("%" PRIu64
                     " of the tasks that were skipped had failed; --resume-failed runs them again",
                     outcome.skipped_failures);
    return outcome.failed || outcome.skipped_failures ? STATUS_NO : STATUS_DONE;
}

int main(int argc, char **argv)
{
    program_start("falcon-submit");
    struct settings *settings = settings_parse(argc, argv);
    struct error error;
    char *directory = get_current_dir_name();
    if (!directory) {
        error_errno(&error, "cannot tell the current directory, in which tasks would run");
        return program_report(&error);
    }
    settings->feed.directory = directory;
    struct feed *feed = feed_create(&settings->feed, &error);
    enum status status = !feed               ? program_report(&error)
                         : settings->dry_run ? dry_run(settings, feed)
                                             : run(settings, feed);
    feed_destroy(feed);
    free(directory);
    return program_finish(status);
}
