/* Any file as a job log. One that is accepted can be added to, and then resumed. */
#include "fuzz.h"

#include "falcon/submit/output/joblog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct error error;
    struct history before = {.name = path};
    struct history after = {.name = path};
    struct joblog log;
    if (joblog_open(&log, path, JOBLOG_RESUME, &before, &error)) {
        struct task_record *task = task_create(1);
        char *script = mem_strndup((const char *)data, size);
        task->node = mem_strdup("n");
        task_set_script(task, span_of(script));
        REQUIRE(joblog_add(&log, task, &error) && joblog_close(&log, &error));
        REQUIRE(joblog_open(&log, path, JOBLOG_RESUME, &after, &error) &&
                after.count == before.count + 1 &&
                history_advise(&after, task, &error) == HISTORY_SKIP);
        task_destroy(task);
        free(script);
    }
    joblog_close(&log, &error);
    free(before.entries);
    free(after.entries);
    free(path);
    file_close(&fd);
    return 0;
}
