/* Any file as rows of values. The first byte chooses the options, the rest of its line is the
 * expression of --colsep, and the second line is the command. Nothing is run. */
#include "fuzz.h"

#include <jansson.h>

#include "falcon/submit/input/task_count.h"
#include "falcon/submit/output/render.h"

enum { CSV = 1, HEADER = 2, COLSEP = 4, PAIRS = 8, FILL = 16, SHELL = 32, TWICE = 64, LINK = 128 };

static void ignore(void *context, const char *text)
{
}

/* Its JSON is valid and has no key twice, and an executor would accept its slot marks. */
static void check(const struct task_record *task)
{
    REQUIRE(task_is_well_formed(task));
    AUTO(buf_free) struct buf bytes = {0};
    render_json_command(&bytes, task);
    buf_add_byte(&bytes, '}');
    json_auto_t *object = json_loadb(bytes.data, bytes.size, JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(object);

    struct error error;
    struct message grant = {.type = MESSAGE_GRANT,
                            .argv = buf_span(&task->argv),
                            .slot_marks = buf_span(&task->slot_marks)};
    bytes.size = 0;
    message_encode(&grant, &bytes);
    REQUIRE(message_decode(buf_span(&bytes), &grant, &error));
}

/* There are as many tasks as a detached job would say. */
static void make_tasks(const struct task_source_options *options)
{
    struct error error = {0};
    struct task_source *tasks = task_source_create(options, &error);
    enum input_status flow = tasks ? INPUT_ITEM : INPUT_ERROR;
    uint64_t made = 0, counted = 0;
    while (flow == INPUT_ITEM) {
        struct task_record *task = NULL;
        flow = task_source_next(tasks, &task, ignore, NULL, &error);
        if (flow == INPUT_ITEM) {
            REQUIRE(task->seq == ++made);
            check(task);
        }
        if (flow == INPUT_ITEM && made == 1)
            task_source_estimate(tasks);
        task_destroy(task);
    }
    REQUIRE(flow == INPUT_END || (flow == INPUT_ERROR && error.status == STATUS_BAD_INPUT));
    REQUIRE(flow != INPUT_END || !task_count(options, &counted) || counted == made);
    task_source_destroy(tasks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { LINE_SIZE_MAX = 200 };
    struct span rest = {(const char *)data, size}, first, second;
    if (!span_split(&rest, '\n', &first) || !first.size || !span_split(&rest, '\n', &second) ||
        first.size + second.size > LINE_SIZE_MAX)
        return 0;
    int fd = -1;
    AUTO_FREE char *path = fuzz_file(rest, &fd);
    AUTO_FREE char *colsep = mem_strndup(first.data + 1, first.size - 1);
    AUTO_FREE char *word = mem_strndup(second.data, second.size);
    const struct task_source_input sources[] = {{.kind = TASK_SOURCE_RANGE, .text = "1,3-4"},
                                                {.kind = TASK_SOURCE_FILE, .text = path}};
    uint8_t flags = data[0];
    make_tasks(&(struct task_source_options){
        .command = {.words = (char *[]){"run", word}, .word_count = 2, .shell = flags & SHELL},
        .sources = flags & TWICE ? sources : sources + 1,
        .source_count = flags & TWICE ? 2 : 1,
        .delimiter = '\n',
        .batch = {.max_replace_args = flags & PAIRS ? 2 : 0,
                  .fills_command = flags & FILL,
                  .limits = {3, 4096}},
        .columns = {flags & COLSEP ? colsep : NULL, flags & CSV, flags & HEADER},
        .links_all = flags & LINK});
    file_close(&fd);
    return 0;
}
