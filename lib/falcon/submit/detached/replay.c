#include "falcon/submit/detached/replay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/submit/detached/store_files.h"
#include "falcon/submit/live_output.h"
#include "falcon/submit/output/journal.h"
#include "io/file.h"

enum { OUTPUT_MEMORY = 8 << 20, BACKLOG_MAX = 4 << 20 };

bool replay_start(struct replay *replay, const struct stored_job *job, enum replay_form form,
                  struct error *error)
{
    AUTO(store_free_submission) struct store_submission submission = {0};
    if (!store_load_submission(job, &submission, error))
        return false;
    *replay = (struct replay){.job = job, .output = submission.output, .loop = loop_create(error)};
    if (form != REPLAY_AS_SUBMITTED) {
        replay->output.form = form == REPLAY_JSON ? COLLECT_JSON : COLLECT_TEXT;
        replay->output.tag = form == REPLAY_TAGGED;
        replay->omits_stdout = true;
    }
    struct collector_options options = replay->output;
    options.job = replay->job_name = mem_printf("%" PRIu64, job->id);
    options.keep_order = false;
    options.line_buffer = true;
    replay->printer = replay->loop ? printer_create(replay->loop, SINK_UNLOGGED, error) : NULL;
    replay->pool = spool_pool_create(OUTPUT_MEMORY);
    replay->collector = collector_create(&options, replay->printer, replay->pool, NULL);
    return replay->printer != NULL;
}

void replay_end(struct replay *replay)
{
    if (replay->collector)
        collector_destroy(replay->collector);
    printer_destroy(replay->printer);
    spool_pool_destroy(replay->pool);
    loop_destroy(replay->loop);
    free(replay->job_name);
}

static bool catch_up(struct replay *replay, uint64_t backlog, struct error *error)
{
    while (printer_is_behind(replay->printer, backlog)) {
        printer_flush(replay->printer);
        if (!loop_step(replay->loop, NEVER, error))
            return false;
    }
    return !printer_has_failed(replay->printer, &replay->signal_number, error);
}

bool replay_keep_pace(struct replay *replay, struct error *error)
{
    return catch_up(replay, BACKLOG_MAX, error);
}

bool replay_flush(struct replay *replay, struct error *error)
{
    return catch_up(replay, 0, error) && printer_check(replay->printer, error);
}

bool replay_task(struct replay *replay, struct task_record *task, struct error *error)
{
    if (replay->output.tag && !task->tag.size)
        buf_add(&task->tag, live_output_tag(task));
    collector_enter(replay->collector, task);
    collector_finish(replay->collector, task);
    return replay_keep_pace(replay, error);
}

bool replay_runner_output(struct replay *replay, int fd, int to, struct error *error)
{
    if (!replay_flush(replay, error))
        return false;
    const char *name = to == STDOUT_FILENO ? "stdout" : "stderr";
    return fd < 0 || (to == STDOUT_FILENO && replay->omits_stdout) || file_copy(fd, to) ||
           error_errno(error, "cannot copy %s to %s", store_path(replay->job, name).text, name);
}

static bool print_journal(struct replay *replay, uint64_t tasks, struct error *error)
{
    struct file_path path = store_path(replay->job, "journal");
    AUTO(store_free_index) struct store_index index = {.fd = -1};
    if (!store_index_journal(replay->job, replay->output.keep_order, &index, error))
        return false;
    if (index.fd < 0)
        return error_system(error, "%s: cannot read: it is missing", path.text);
    if (index.count < tasks)
        return error_input(error, "%s: it has only %zu of the job's %" PRIu64 " tasks", path.text,
                           index.count, tasks);
    for (size_t i = 0; i < index.count; i++) {
        struct task_record *task =
            journal_read(index.fd, index.entries[i].offset, replay->pool, error);
        if (!task || !replay_task(replay, task, error))
            return false;
    }
    return true;
}

bool replay_job(struct replay *replay, uint64_t tasks, struct error *error)
{
    AUTO(file_close) int out = open(store_path(replay->job, "stdout").text, O_RDONLY | O_CLOEXEC);
    AUTO(file_close) int err = open(store_path(replay->job, "stderr").text, O_RDONLY | O_CLOEXEC);
    return (!tasks || print_journal(replay, tasks, error)) &&
           replay_runner_output(replay, out, STDOUT_FILENO, error) &&
           replay_runner_output(replay, err, STDERR_FILENO, error);
}
