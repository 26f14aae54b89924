#include "falcon/submit/output/results.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/submit/output/render.h"
#include "io/file.h"

static struct file_path path_of(const char *directory, uint64_t seq, const char *name)
{
    return file_path("%s/%" PRIu64 "/%s", directory, seq, name);
}

/* No file is kept open, as thousands of tasks may run. */
static bool write_file(const char *directory, const struct task_record *task, const char *name,
                       int flags, struct span data, struct error *error)
{
    struct file_path path = path_of(directory, task->seq, name);
    int fd = open(path.text, O_WRONLY | O_CLOEXEC | flags, 0666);
    bool written =
        (fd >= 0 && file_write_all(fd, data)) || error_errno(error, "cannot write %s", path.text);
    if (fd >= 0 && close(fd) < 0 && written) /* where NFS says that the disk is full */
        written = error_errno(error, "cannot write %s", path.text);
    return written;
}

bool results_prepare(const char *directory, struct error *error)
{
    return file_make_directory(directory, 0777, error) &&
           (faccessat(AT_FDCWD, directory, W_OK | X_OK, AT_EACCESS) == 0 ||
            error_errno(error, "cannot write in %s", directory));
}

bool results_start(const char *directory, const struct task_record *task, struct error *error)
{
    struct file_path own = path_of(directory, task->seq, "");
    bool made =
        mkdir(own.text, 0777) == 0 ||
        (errno == EEXIST &&
         (unlink(path_of(directory, task->seq, "result.json").text) == 0 || errno == ENOENT)) ||
        error_errno(error, "cannot write in %s", own.text);
    return made && write_file(directory, task, "stdout", O_CREAT | O_TRUNC, span_of(""), error) &&
           write_file(directory, task, "stderr", O_CREAT | O_TRUNC, span_of(""), error);
}

bool results_add_output(const char *directory, const struct task_record *task, int fd,
                        struct span data, struct error *error)
{
    return write_file(directory, task, fd == STDERR_FILENO ? "stderr" : "stdout", O_APPEND, data,
                      error);
}

bool results_finish(const char *directory, const char *job, const struct task_record *task,
                    struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    render_json_command(&text, task);
    render_json_result(&text, task);
    render_json_job(&text, job);
    buf_add_text(&text, ",\"format\":\"falcon-result/1\"}\n");
    struct file_path draft = path_of(directory, task->seq, ".result.json");
    struct file_path path = path_of(directory, task->seq, "result.json");
    return write_file(directory, task, ".result.json", O_CREAT | O_TRUNC, buf_span(&text), error) &&
           (rename(draft.text, path.text) == 0 || error_errno(error, "cannot write %s", path.text));
}

void results_add_to_batch(struct results_batch *batch, const struct task_record *task)
{
    if (batch->count < ARRAY_LENGTH(batch->seqs))
        batch->seqs[batch->count] = task->seq;
    batch->count++;
}

/* A file that the user has removed, or that the umask has made unreadable, is skipped. */
static bool sync_path(const char *path, int (*sync)(int fd), struct error *error)
{
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return (fd < 0 ? errno == ENOENT || errno == EACCES : sync(fd) == 0 || errno == EINVAL) ||
           error_errno(error, "cannot write %s", path);
}

/* Each task takes four calls of fsync(), which cannot keep up with short tasks. One syncfs() can,
 * but it also waits for what other programs have written, so it is kept for large batches. */
bool results_sync(const char *directory, const struct results_batch *batch, struct error *error)
{
    static const char *const names[] = {"stdout", "stderr", "result.json", "."};
    if (batch->count > ARRAY_LENGTH(batch->seqs))
        return sync_path(directory, syncfs, error);
    bool synced = true;
    for (size_t i = 0; i < batch->count; i++)
        for (size_t j = 0; synced && j < ARRAY_LENGTH(names); j++)
            synced = sync_path(path_of(directory, batch->seqs[i], names[j]).text, fsync, error);
    return synced && (!batch->count || sync_path(directory, fsync, error));
}
