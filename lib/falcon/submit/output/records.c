#include "falcon/submit/output/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/submit/output/results.h"
#include "io/file.h"
#include "io/json_document.h"

bool records_check(const struct records_options *options, struct error *error)
{
    if (options->results_directory && !results_prepare(options->results_directory, error))
        return false;
    const char *path = options->log_path;
    if (!path || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0)
        return true;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return (fd >= 0 && close(fd) == 0) || error_errno(error, "cannot write the job log %s", path);
}

static bool is_continued(const struct records_options *options)
{
    return options->log_start_path && access(options->log_start_path, F_OK) == 0;
}

bool records_would_replace_both(const struct records_options *options)
{
    return options->log_path && options->log_mode == JOBLOG_REPLACE && !is_continued(options) &&
           options->results_directory && results_has_folder(options->results_directory, 1);
}

struct recovery {
    const struct records *records;
    struct joblog *log;
    struct history *journaled;
    struct history *logged;
    uint64_t log_start;
};

static bool recover_task(void *context, const struct task_record *task, struct error *error)
{
    const struct recovery *recovery = context;
    history_add_task(recovery->journaled, task);
    recovery->records->on_recovered(recovery->records->context, task);
    return !recovery->log->path || history_lists(recovery->logged, task, recovery->log_start) ||
           joblog_add(recovery->log, task, error);
}

static bool save_log_start(const char *path, uint64_t start, struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    buf_printf(&text, "{\"format\":\"falcon-log-start/1\",\"start_bytes\":%" PRIu64 "}\n", start);
    return file_store(path, buf_span(&text), FILE_REPLACE, error);
}

static bool open_log(const struct records_options *options, struct recovery *recovery,
                     struct error *error)
{
    bool again = is_continued(options);
    enum joblog_mode mode =
        again && options->log_mode == JOBLOG_REPLACE ? JOBLOG_APPEND : options->log_mode;
    if (!joblog_open(recovery->log, options->log_path, mode, recovery->logged, error))
        return false;
    recovery->log_start = (uint64_t)recovery->log->size;
    if (!again)
        return !options->log_start_path ||
               save_log_start(options->log_start_path, recovery->log_start, error);
    json_auto_t *saved = json_document_read(options->log_start_path, "falcon-log-start/1", error);
    const json_t *start = json_object_get(saved, "start_bytes");
    recovery->log_start = (uint64_t)json_integer_value(start);
    return saved && ((json_is_integer(start) && json_integer_value(start) >= 0) ||
                     error_input(error, "%s is damaged: it has no size in start_bytes",
                                 options->log_start_path));
}

bool records_open(struct records *records, struct history *journaled, struct history *logged,
                  struct error *error)
{
    const struct records_options *options = records->options;
    struct recovery recovery = {records, &records->log, journaled, logged, 0};
    journaled->name = options->journal_path;
    logged->name = options->log_path;
    if (options->log_path && !open_log(options, &recovery, error))
        return false;
    bool opened = !options->journal_path || journal_open(&records->journal, options->journal_path,
                                                         recover_task, &recovery, error);
    history_sort(journaled);
    history_forget_from(logged, options->log_mode >= JOBLOG_RESUME ? recovery.log_start : 0);
    records->journal_start = records->journal.size;
    records->log_start = records->log.size;
    return opened;
}

bool records_retract(const struct records *records, struct error *error)
{
    const struct joblog *log = &records->log;
    const struct journal *journal = &records->journal;
    if (journal->path && ftruncate(journal->fd, records->journal_start) < 0)
        return error_errno(error, "cannot remove wrong answers from %s", journal->path);
    return !log->path || !log->is_regular || ftruncate(log->fd, records->log_start) == 0 ||
           error_errno(error, "cannot remove wrong answers from %s", log->path);
}

bool records_close(struct records *records, struct error *error)
{
    bool logged = joblog_close(&records->log, error);
    return journal_close(&records->journal, error) && logged;
}
