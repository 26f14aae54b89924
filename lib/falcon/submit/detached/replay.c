#include "falcon/submit/detached/replay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/submit/detached/store_files.h"
#include "falcon/submit/output/journal.h"
#include "io/file.h"

enum { OUTPUT_MEMORY = 8 << 20, BACKLOG_MAX = 4 << 20 };

struct replay {
    int fd;
    struct journal_entry *entries;
    size_t count;
    struct loop *loop;
    struct printer *printer;
    int *signal_number;
};

static int by_seq(const void *left, const void *right)
{
    const struct journal_entry *a = left;
    const struct journal_entry *b = right;
    return (a->seq > b->seq) - (a->seq < b->seq);
}

static bool list_entries(struct replay *replay, uint64_t tasks, bool keep_order,
                         struct error *error)
{
    off_t offset = 0;
    if (replay->fd < 0)
        return error_errno(error, "cannot read");
    if (!journal_check_start(replay->fd, &offset, error))
        return false;
    off_t size = lseek(replay->fd, 0, SEEK_END);
    for (struct journal_entry entry; journal_next_entry(replay->fd, size, &offset, &entry);)
        *mem_append(replay->entries, replay->count) = entry;
    if (keep_order && replay->count)
        qsort(replay->entries, replay->count, sizeof *replay->entries, by_seq);
    return replay->count >= tasks ||
           error_input(error, "it has only %zu of the job's %" PRIu64 " tasks", replay->count,
                       tasks);
}

static bool catch_up(const struct replay *replay, uint64_t backlog, struct error *error)
{
    while (printer_is_behind(replay->printer, backlog)) {
        printer_flush(replay->printer);
        if (!loop_step(replay->loop, NEVER, error))
            return false;
    }
    return !printer_has_failed(replay->printer, replay->signal_number, error);
}

static bool print_tasks(struct replay *replay, struct collector_options options,
                        struct error *error)
{
    replay->loop = loop_create(error);
    replay->printer = replay->loop ? printer_create(replay->loop, SINK_UNLOGGED, error) : NULL;
    struct spool_pool *pool = spool_pool_create(OUTPUT_MEMORY);
    struct collector *collector = collector_create(&options, replay->printer, pool, NULL);
    bool printed = replay->printer != NULL;
    for (size_t i = 0; printed && i < replay->count; i++) {
        struct task_record *task = journal_read(replay->fd, replay->entries[i].offset, pool, error);
        if (task) {
            collector_enter(collector, task);
            collector_finish(collector, task);
        }
        printed = task && catch_up(replay, BACKLOG_MAX, error);
    }
    printed = printed && catch_up(replay, 0, error) && printer_check(replay->printer, error);
    collector_destroy(collector);
    printer_destroy(replay->printer);
    spool_pool_destroy(pool);
    loop_destroy(replay->loop);
    return printed;
}

static bool replay_journal(const struct stored_job *job, uint64_t tasks, int *signal_number,
                           struct error *error)
{
    AUTO(store_free_submission) struct store_submission submission = {0};
    struct file_path path = store_path(job, "journal");
    struct replay replay = {.fd = open(path.text, O_RDONLY | O_CLOEXEC),
                            .signal_number = signal_number};
    bool done = store_load_submission(job, &submission, error) &&
                (list_entries(&replay, tasks, submission.output.keep_order, error) ||
                 error_context(error, "%s", path.text)) &&
                print_tasks(&replay, submission.output, error);
    file_close(&replay.fd);
    free(replay.entries);
    return done;
}

static bool copy_out(const struct stored_job *job, const char *name, int to, struct error *error)
{
    struct file_path path = store_path(job, name);
    AUTO(file_close) int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    return fd < 0 || file_copy(fd, to) ||
           error_errno(error, "cannot copy %s to %s", path.text, name);
}

bool replay_job(const struct stored_job *job, uint64_t tasks, int *signal_number,
                struct error *error)
{
    return (!tasks || replay_journal(job, tasks, signal_number, error)) &&
           copy_out(job, "stdout", STDOUT_FILENO, error) &&
           copy_out(job, "stderr", STDERR_FILENO, error);
}
