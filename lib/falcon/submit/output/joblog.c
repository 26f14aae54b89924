#include "falcon/submit/output/joblog.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* Quoting makes the longest command, of 8 MiB, at most four times as long. */
enum { READ_SIZE = 256 * 1024, LINE_SIZE_MAX = 40 << 20 };

static const char heading[] = HISTORY_HEADING "\n";

/* After a failed write, keeps those of `lines` that have reached the file whole. */
static bool cut_torn_line(struct joblog *log, struct span lines)
{
    off_t arrived = lseek(log->fd, 0, SEEK_END) - log->size;
    lines.size = arrived > 0 ? MIN(lines.size, (size_t)arrived) : 0;
    size_t newline = span_find_last(lines, '\n');
    log->size += newline < lines.size ? (off_t)newline + 1 : 0;
    return ftruncate(log->fd, log->size) == 0;
}

bool joblog_write(struct joblog *log, struct span lines, struct error *error)
{
    if (file_write_all(log->fd, lines)) {
        log->size += (off_t)lines.size;
        return true;
    }
    error_errno(error, "cannot write the job log %s", log->path);
    if (log->is_regular && !cut_torn_line(log, lines))
        error_add_context(error, "its last line is torn");
    return false;
}

/* Takes the whole lines off `text`. */
static bool read_lines(struct joblog *log, struct history *history, struct buf *text,
                       uint64_t *number, struct error *error)
{
    struct span rest = buf_span(text);
    for (struct span line; span_find(rest, '\n') < rest.size && span_split(&rest, '\n', &line);) {
        ++*number;
        if (!history_add_line(history, line, (uint64_t)log->size, error))
            return error_context(error, "%s:%" PRIu64, log->path, *number);
        log->size += (off_t)line.size + 1;
    }
    buf_drop(text, text->size - rest.size);
    return true;
}

static bool read_history(struct joblog *log, struct history *history, struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    uint64_t number = 0;
    bool valid = true;
    for (ssize_t got = 1; valid && got > 0;) {
        char *room = buf_reserve(&text, READ_SIZE);
        got = read(log->fd, room, READ_SIZE);
        text.size += got > 0 ? (size_t)got : 0;
        if (got < 0)
            valid = error_errno(error, "cannot read the job log %s", log->path);
        else if (memchr(room, '\n', (size_t)got))
            valid = read_lines(log, history, &text, &number, error);
        else if (text.size > LINE_SIZE_MAX)
            valid =
                error_input(error, "%s:%" PRIu64 ": the line is longer than the limit of %d MiB",
                            log->path, number + 1, LINE_SIZE_MAX >> 20);
    }
    /* What follows the last newline is torn, unless this is some other file altogether. */
    if (valid && !number && !span_starts_with(span_of(heading), buf_text(&text)))
        valid = error_input(error, "%s: this is not a job log", log->path);
    history_sort(history);
    return valid;
}

static bool prepare(struct joblog *log, enum joblog_mode mode, struct history *history,
                    struct error *error)
{
    struct stat status;
    if (log->fd < 0 || fstat(log->fd, &status) < 0)
        return error_errno(error, "cannot write the job log %s", log->path);
    /* A log such as /dev/stderr holds what others wrote, so it is only appended to. */
    log->is_regular = S_ISREG(status.st_mode) && !file_is_same(log->fd, STDOUT_FILENO) &&
                      !file_is_same(log->fd, STDERR_FILENO);
    if (!log->is_regular && mode >= JOBLOG_RESUME)
        return error_input(error, "%s: only a regular file can be resumed", log->path);
    /* A file system without locks is no reason to refuse the job. */
    if (log->is_regular && flock(log->fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_system(error, "another job is writing the job log %s", log->path);
    if (log->is_regular && mode != JOBLOG_REPLACE && !read_history(log, history, error))
        return false;
    /* Synced now, or a power cut could bring back the lines of a job that this one replaces. */
    if (log->is_regular && status.st_size > log->size &&
        (ftruncate(log->fd, log->size) < 0 || fdatasync(log->fd) < 0))
        return error_errno(error, "cannot write the job log %s", log->path);
    log->is_resumed = mode >= JOBLOG_RESUME && log->size > 0;
    return log->size > 0 || joblog_write(log, span_of(heading), error);
}

bool joblog_open(struct joblog *log, const char *path, enum joblog_mode mode,
                 struct history *history, struct error *error)
{
    int access = mode == JOBLOG_REPLACE ? O_WRONLY : O_RDWR;
    *log = (struct joblog){.path = path,
                           .fd = open(path, access | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};
    history->reruns_failures = mode == JOBLOG_RESUME_FAILED;
    if (prepare(log, mode, history, error))
        return true;
    file_close(&log->fd);
    *log = (struct joblog){0};
    return false;
}

bool joblog_sync(struct joblog *log, struct error *error)
{
    if (!log->is_regular)
        return true;
    /* The result is ignored: a task may have moved the directory, and a log that is lost whole
     * vouches for nothing. */
    if (!log->is_name_synced)
        file_sync_directory_of(log->path);
    log->is_name_synced = true;
    return fdatasync(log->fd) == 0 || error_errno(error, "cannot write the job log %s", log->path);
}

bool joblog_close(struct joblog *log, struct error *error)
{
    bool stored = joblog_sync(log, error);
    if (log->path)
        file_close(&log->fd);
    *log = (struct joblog){0};
    return stored;
}

void joblog_format(struct buf *out, const struct task_record *task)
{
    const struct task_result *result = &task->result;
    buf_printf(out, "%" PRIu64 "\t%s\t%.3f\t%10.3f\t0\t%" PRIu64 "\t%d\t%d\t", task->seq,
               *task->node ? task->node : ":", clock_seconds(task->started_at),
               clock_seconds(result->run_ns), task->output_bytes, result->exit, result->signal);
    size_t start = out->size;
    history_write_command(task, out);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == '\n')
            out->data[i] = '\0';
    buf_add_byte(out, '\n');
}

bool joblog_add(struct joblog *log, const struct task_record *task, struct error *error)
{
    AUTO(buf_free) struct buf line = {0};
    joblog_format(&line, task);
    return joblog_write(log, buf_span(&line), error);
}
