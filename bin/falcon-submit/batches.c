#include "batches.h"

#include <sys/param.h>
#include <sys/stat.h>

#include "falcon/submit/input/batch_file.h"
#include "io/file.h"
#include "slots.h"

/* For a cluster that has no executor yet, or that only a DPDK port reaches. */
enum { ASSUMED_SLOTS = 64 };

static bool count_slots(const struct settings *settings, uint64_t *slots, struct error *error)
{
    const struct task_source_options *tasks = &settings->tasks;
    *slots = tasks->batch.fills_command ? settings->job.dispatch.limit : 1;
    if (*slots)
        return true;
    struct slots found;
    if (!slots_count(settings, &found, error))
        return false;
    *slots =
        MAX((found.count ? found.count : ASSUMED_SLOTS) / amounts_cpus_taken(&tasks->needs), 1);
    return true;
}

/* Returns the size of the log, or -1 if it is none that could be resumed. */
static off_t size_of_log(const struct settings *settings)
{
    const char *path = settings->job.records.log_path;
    struct stat status;
    bool is_regular = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                      !file_paths_are_same(path, "/dev/stdout") &&
                      !file_paths_are_same(path, "/dev/stderr");
    return is_regular ? status.st_size : -1;
}

static struct file_path path_beside_log(const struct settings *settings)
{
    return file_path("%s" BATCH_FILE_SUFFIX, settings->job.records.log_path);
}

bool batches_decide(const struct run *run, struct error *error)
{
    struct settings *settings = run->settings;
    struct batch_options *batch = &settings->tasks.batch;
    struct batch_limits *limits = &batch->limits;
    if (!batch_is_wanted(batch) || settings->tasks.blocks.is_wanted)
        return true;
    if (run->job && store_has(run->job, BATCH_FILE_NAME))
        return batch_file_read(store_path(run->job, BATCH_FILE_NAME).text, limits, error);
    if (batch->fills_command && settings->job.records.log_mode >= JOBLOG_RESUME &&
        size_of_log(settings) > 0 &&
        !batch_file_read(path_beside_log(settings).text, limits, error))
        return false;
    if (!limits->bytes)
        limits->bytes = batch_system_bytes(buf_span(&settings->env_changes));
    return (limits->slots || count_slots(settings, &limits->slots, error)) &&
           (!run->job ||
            batch_file_write(store_path(run->job, BATCH_FILE_NAME).text, *limits, error));
}

/* A log that is resumed without the file may have other batches, so it does not get one. */
bool batches_keep_with_log(const struct settings *settings, struct error *error)
{
    off_t size = size_of_log(settings);
    bool is_resumed = size > 0 && settings->job.records.log_mode >= JOBLOG_RESUME;
    return !settings->tasks.batch.fills_command || size < 0 || is_resumed ||
           batch_file_write(path_beside_log(settings).text, settings->tasks.batch.limits, error);
}
