#include <poll.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "cli/program.h"
#include "detach.h"
#include "falcon/submit/input/feed.h"
#include "io/escape.h"
#include "io/file.h"
#include "manage.h"
#include "pitfalls.h"
#include "run.h"

static void print_command(const struct task_record *task, bool as_json)
{
    AUTO(buf_free) struct buf line = {0};
    if (as_json)
        render_json_command(&line, task);
    else
        task_write_command(task, &line);
    AUTO(buf_free) struct buf guards = {0};
    task_write_guards(task, &guards);
    if (as_json && guards.size) {
        buf_add_text(&line, ",\"guard\":\"");
        escape_json(&line, buf_span(&guards));
        buf_add_byte(&line, '"');
    }
    printf("%s%s\n", buf_text(&line), as_json ? "}" : "");
}

/* Each task counts as having succeeded once it is printed, so the order is one that could be run.
 */
static enum status dry_run(const struct settings *settings, struct task_source *tasks)
{
    struct error error;
    AUTO(feed_free) struct feed feed = {.tasks = tasks};
    enum input_status status = INPUT_ITEM;
    while (status != INPUT_END && status != INPUT_ERROR && !ferror(stdout)) {
        status = feed_read(&feed, program_warner, NULL, &error);
        struct task_record *task = status == INPUT_ITEM ? feed_take(&feed, &error) : NULL;
        if (task) {
            print_command(task, settings->json);
            feed_finish(&feed, task);
        } else if (status == INPUT_ITEM) {
            status = INPUT_ERROR;
        } else if (fflush(stdout) == 0 && status == INPUT_WAIT && !feed.is_busy) {
            file_wait(task_source_fd(tasks), POLLIN, NEVER);
        }
        task_destroy(task);
    }
    return status == INPUT_ERROR ? program_report(&error) : STATUS_DONE;
}

static enum status run_here(struct settings *settings)
{
    struct error error;
    struct run run = {.settings = settings};
    enum status status = !run_prepare(&run, &error) ? program_report(&error)
                         : settings->dry_run        ? dry_run(settings, run.tasks)
                                                    : run_tasks(&run);
    run_free(&run);
    return status;
}

int main(int argc, char **argv)
{
    program_start("falcon-submit");
    struct settings *settings = settings_parse(argc, argv);
    if (settings->action <= ACTION_DETACH)
        pitfalls_check(settings);
    if (settings->action == ACTION_RUN)
        return program_finish(run_here(settings));
    if (settings->action == ACTION_DETACH || settings->action == ACTION_CONTINUE)
        return program_finish(detach_job(settings));
    return program_finish(manage_jobs(settings));
}
