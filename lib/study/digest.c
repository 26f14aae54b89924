#include "study/digest.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "io/input.h"
#include "sim/result_json.h"

static void digest_number(uint64_t *digest, uint64_t value)
{
    *digest = random_next(&(struct random){*digest ^ value});
}

static void digest_bytes(uint64_t *digest, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        digest_number(digest, (uint8_t)bytes.data[i]);
}

void digest_text(uint64_t *digest, struct span text)
{
    digest_number(digest, text.size);
    digest_bytes(digest, text);
}

/* Stored ids are hashes of this text, so it must not change. */
void digest_json(uint64_t *digest, json_t *document)
{
    AUTO_FREE char *text = mem_check(json_dumps(document, JSON_COMPACT | JSON_SORT_KEYS));
    digest_text(digest, span_of(text));
    json_decref(document);
}

void digest_scenario(uint64_t *digest, const struct scenario *scenario)
{
    struct result *result = scenario_create_result(scenario, "");
    json_t *head = result_json_head(result);
    json_object_update_new(
        head, json_pack("{si si}", "nodes", scenario->nodes, "slots", scenario->slots));
    digest_json(digest, head);
    result_destroy(result);
}

static void digest_task(uint64_t *digest, const struct trace_task *task)
{
    uint64_t memory = 0;
    memcpy(&memory, &task->memory, sizeof memory);
    const uint64_t fields[] = {(uint64_t)task->submit,
                               (uint64_t)task->duration,
                               task->job,
                               task->user,
                               task->object,
                               task->input_bytes,
                               memory,
                               (uint64_t)task->cpus << 32 | (uint32_t)task->priority,
                               (uint64_t)task->counts_toward[0] << 32 | task->counts_toward[1],
                               (uint64_t)task->wait_count << 32 | task->prefer_count};
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        digest_number(digest, fields[i]);
    for (uint32_t i = 0; i < task->wait_count; i++)
        digest_number(digest, task->waits_for[i]);
    for (uint32_t i = 0; i < task->prefer_count; i++)
        digest_number(digest, task->prefer[i]);
    if (task->gpus)
        digest_number(digest, task->gpus);
    if (task->requested || task->has_recorded_wait || task->nodes || task->is_exclusive) {
        digest_number(digest, (uint64_t)task->requested);
        digest_number(digest, (uint64_t)task->recorded_wait + task->has_recorded_wait);
        digest_number(digest, (uint64_t)task->nodes << 1 | task->is_exclusive);
    }
}

static void digest_use(uint64_t *digest, const struct row_use *use)
{
    digest_number(digest, (uint64_t)use->cpu_time + use->has_cpu_time);
    digest_number(digest, (uint64_t)use->memory);
}

bool digest_trace(uint64_t *digest, struct trace *trace, uint64_t tasks_max, struct error *error)
{
    trace_rewind(trace);
    for (const struct trace_task *task; tasks_max && (task = trace_next(trace)); tasks_max--) {
        digest_task(digest, task);
        if (trace->shape.has_use)
            digest_use(digest, &trace_row(trace)->use);
    }
    if (trace->shape.is_within_nodes)
        digest_number(digest, trace->shape.is_batch);
    bool intact = trace_check(trace, error);
    trace_rewind(trace);
    return intact;
}

bool digest_file(uint64_t *digest, const char *path, struct error *error)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return error_input(error, "%s: each run of a sweep reads it, so it must be a file",
                           input_name_of(path));
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    char block[1 << 16];
    ssize_t size = fd < 0 || fstat(fd, &status) < 0 ? -1 : 1;
    if (size > 0)
        digest_number(digest, (uint64_t)status.st_size);
    while (size > 0 && (size = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
        digest_bytes(digest, (struct span){block, (size_t)size});
    return size == 0 || error_input_errno(error, "%s", path);
}
