#include "falcon/submit/records.h"

#include "falcon/batch/journal.h"
#include "falcon/submit/results.h"

bool records_open(struct records *records, struct history *journaled, struct history *logged,
                  struct error *error)
{
    const struct records_options *options = records->options;
    journaled->name = options->journal_path;
    logged->name = options->log_path;
    if (options->results_directory && !results_prepare(options->results_directory, error))
        return false;
    if (options->journal_path &&
        !(records->journal = journal_open(options->journal_path, journaled, error)))
        return false;
    return !options->log_path ||
           (records->log = joblog_open(options->log_path, options->log_mode, logged, error));
}

bool records_close(struct records *records, struct error *error)
{
    bool logged = joblog_close(records->log, error);
    return journal_close(records->journal, error) && logged;
}

bool records_start(const struct records *records, const struct task *task, struct error *error)
{
    const char *directory = records->options->results_directory;
    return !directory || results_start(directory, task, error);
}

bool records_add_output(const struct records *records, const struct task *task, int fd,
                        struct span data, struct error *error)
{
    const char *directory = records->options->results_directory;
    return !directory || results_add_output(directory, task, fd, data, error);
}

/* The log comes last, so that a task which it lists is in the others. */
bool records_finish(const struct records *records, const struct task *task, struct error *error)
{
    const char *directory = records->options->results_directory;
    return (!directory || results_finish(directory, task, error)) &&
           (!records->journal || journal_add(records->journal, task, error)) &&
           (!records->log || joblog_add(records->log, task, error));
}
