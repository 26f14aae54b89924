#include "falcon/submit/input/task_count.h"

#include <sys/param.h>

#include "base/mem.h"
#include "falcon/falcon.h"
#include "falcon/submit/input/task_file.h"
#include "falcon/submit/input/values.h"

static struct input *open_file(const struct task_source_options *options, size_t index)
{
    struct error ignored;
    const char *path = task_source_path(options, index);
    return options->open ? options->open(options->open_context, index, path, &ignored)
                         : input_open(path, &ignored);
}

static bool count_objects(struct input *input, uint64_t *count)
{
    struct task_file *file = task_file_create(input);
    struct error ignored;
    enum input_status status = INPUT_ITEM;
    for (struct span text; (status = task_file_next(file, &text, &ignored)) == INPUT_ITEM;)
        ++*count;
    task_file_destroy(file);
    return status == INPUT_END;
}

static bool count_file(const struct task_source_options *options, size_t index, uint64_t *count)
{
    struct input *input = open_file(options, index);
    *count = 0;
    if (input && options->blocks.is_wanted)
        return blocks_count(options->blocks, input, count);
    if (!input || options->tasks_path)
        return input && count_objects(input, count);
    AUTO(values_free) struct values values = values_of_lines(input, options->delimiter, NULL);
    values.allows_nul = options->is_framed;
    if (options->is_function || options->worker.size)
        values_cut_lines_at(&values, FALCON_DATA_MAX);
    AUTO(buf_free) struct buf value = {0};
    struct error ignored;
    enum input_status status = INPUT_ITEM;
    while ((status = values_next(&values, &value, &ignored)) == INPUT_ITEM)
        ++*count;
    return status == INPUT_END;
}

static uint64_t count_range(const char *range)
{
    AUTO(values_free) struct values values = {0};
    struct error ignored;
    return values_of_range(&values, range, &ignored) ? values.count : 0;
}

static void multiply(uint64_t *product, uint64_t factor)
{
    if (__builtin_mul_overflow(*product, factor, product) || *product > INT64_MAX)
        *product = INT64_MAX;
}

bool task_count(const struct task_source_options *options, uint64_t *count)
{
    *count = MAX(options->repeats, 1);
    for (size_t i = 0; i < options->source_count; i++) {
        const struct task_source_input *source = &options->sources[i];
        if (source->kind == TASK_SOURCE_WORDS)
            multiply(count, source->word_count);
        if (source->kind == TASK_SOURCE_RANGE)
            multiply(count, count_range(source->text));
    }
    for (size_t i = 0; task_source_path(options, i); i++) {
        uint64_t lines = 0;
        if (!count_file(options, i, &lines))
            return false;
        multiply(count, lines);
    }
    return true;
}
