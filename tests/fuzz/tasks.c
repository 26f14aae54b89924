/* Any file as --tasks. Each task's JSON is valid, and has the arguments that would be run. */
#include "fuzz.h"

#include <jansson.h>
#include <string.h>

#include "base/words.h"
#include "falcon/submit/input/task_source.h"
#include "falcon/submit/output/render.h"

static void ignore(void *context, const char *text)
{
}

static void check_json(const struct task_record *task)
{
    struct buf line = {0};
    render_json_command(&line, task);
    buf_add_byte(&line, '}');
    json_t *object = json_loadb(line.data, line.size, 0, NULL);
    const json_t *argv = json_object_get(object, "argv");
    size_t count = 0;
    for (struct span rest = buf_span(&task->argv), word; words_next(&rest, &word); count++)
        REQUIRE(json_is_string(json_array_get(argv, count)) &&
                span_is(word, json_string_value(json_array_get(argv, count))));
    REQUIRE(count == json_array_size(argv));
    json_decref(object);
    buf_free(&line);
}

static void check(const struct task_record *task)
{
    REQUIRE(task_is_well_formed(task) && words_valid(buf_span(&task->required)));
    REQUIRE(task->timeout_ns >= 0 && task->placement.priority < WIRE_PRIORITIES);
    REQUIRE(!task->cwd.size || task->cwd.data[0] == '/');
    REQUIRE(!task->is_function || task_function_argument(task).size < task->argv.size);
    check_json(task);

    struct buf shown = {0};
    task_show_command(task, &shown);
    REQUIRE(strlen(buf_text(&shown)) == shown.size && !strpbrk(shown.data, "\n\r\033"));
    buf_free(&shown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct error error = {0};
    struct task_source *tasks = task_source_create(
        &(struct task_source_options){.tasks_path = path, .directory = "/d"}, &error);
    enum input_status flow = tasks ? INPUT_ITEM : INPUT_ERROR;
    for (uint64_t seq = 1; flow == INPUT_ITEM; seq++) {
        struct task_record *task = NULL;
        flow = task_source_next(tasks, &task, ignore, NULL, &error);
        if (flow == INPUT_ITEM) {
            REQUIRE(task->seq == seq);
            check(task);
            task_source_estimate(tasks);
        }
        task_destroy(task);
    }
    REQUIRE(flow == INPUT_END || (flow == INPUT_ERROR && error.status == STATUS_BAD_INPUT));
    task_source_destroy(tasks);
    free(path);
    file_close(&fd);
    return 0;
}
