#include "falcon/submit/input/task_count.h"

#include "base/mem.h"
#include "falcon/submit/input/combinations.h"
#include "falcon/submit/input/task_file.h"

/* Batches can only be counted by making them, which takes about a second for so many rows. */
enum { BATCHED_ROWS_MAX = 10000000 };

static bool count_objects(const struct task_source_options *options, uint64_t *count)
{
    struct error ignored;
    struct input *input = task_source_open_file(options, 0, &ignored);
    if (!input)
        return false;
    struct task_file *file = task_file_create(input);
    enum input_status status = INPUT_ITEM;
    for (struct span text; (status = task_file_next(file, &text, &ignored)) == INPUT_ITEM;)
        ++*count;
    task_file_destroy(file);
    return status == INPUT_END;
}

static bool count_rows(const struct task_source_options *options, uint64_t *count)
{
    struct error ignored;
    AUTO(combinations_free) struct combinations all = {0};
    return combinations_open(&all, options, &ignored) && combinations_count(&all, count, &ignored);
}

static void ignore_warning(void *context, const char *text)
{
}

static bool count_batches(const struct task_source_options *options, uint64_t *count)
{
    struct error ignored;
    struct task_source *tasks = task_source_create(options, &ignored);
    enum input_status status = tasks ? INPUT_ITEM : INPUT_ERROR;
    for (*count = 0; status == INPUT_ITEM; *count += status == INPUT_ITEM) {
        struct task_record *task = NULL;
        status = task_source_next(tasks, &task, ignore_warning, NULL, &ignored);
        task_destroy(task);
    }
    task_source_destroy(tasks);
    return status == INPUT_END;
}

bool task_count(const struct task_source_options *options, uint64_t *count)
{
    *count = options->repeats;
    if (options->repeats)
        return true;
    if (options->tasks_path)
        return count_objects(options, count);
    if (options->blocks.is_wanted) {
        struct error ignored;
        struct input *input = task_source_open_file(options, 0, &ignored);
        return input && blocks_count(options->blocks, input, count);
    }
    return count_rows(options, count) &&
           (batch_rows_max(&options->batch) == 1 ||
            (*count <= BATCHED_ROWS_MAX && count_batches(options, count)));
}
