#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/program.h"
#include "batch.h"
#include "run.h"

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

static enum status run_here(struct settings *settings)
{
    struct error error;
    struct run run = {.settings = settings};
    enum status status = !run_prepare(&run, &error) ? program_report(&error)
                         : settings->dry_run        ? dry_run(settings, run.feed)
                                                    : run_tasks(&run);
    run_free(&run);
    return status;
}

static ssize_t write_patiently(void *fd, const char *bytes, size_t size)
{
    return file_write_all(*(int *)fd, (struct span){bytes, size}) ? (ssize_t)size : 0;
}

/* A parent may have left its pipe non-blocking, and stdio takes a full one for an error. */
static void make_stdout_wait(void)
{
    static int fd = STDOUT_FILENO;
    stdout = mem_check(fopencookie(&fd, "w", (cookie_io_functions_t){.write = write_patiently}));
}

int main(int argc, char **argv)
{
    program_start("falcon-submit");
    make_stdout_wait();
    struct settings *settings = settings_parse(argc, argv);
    if (settings->action == ACTION_RUN)
        return program_finish(run_here(settings));
    if (settings->action == ACTION_DETACH || settings->action == ACTION_CONTINUE)
        return program_finish(batch_detach(settings));
    return program_finish(batch_manage(settings));
}
