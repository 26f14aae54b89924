#include "falcon/submit/input/value_tasks.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/intern.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/falcon.h"
#include "falcon/submit/input/combinations.h"
#include "falcon/submit/input/template_fill.h"

struct value_tasks {
    const struct task_source_options *options;
    struct combinations all;
    bool is_prepared;          /* the headers have been read */
    struct template *template; /* NULL for a worker */
    struct cells names;        /* of the positions; there are none without --header */
    struct cells keys;         /* the same, with a number for a name that is empty or repeated */
    struct batch batch;
    struct buf joined; /* the values of a worker's task */
};

static void collect_names(struct value_tasks *tasks)
{
    AUTO(intern_free) struct intern known = {0};
    for (size_t i = 0; i < tasks->all.count; i++) {
        const struct rows *rows = &tasks->all.sources[i].rows;
        for (size_t column = 0; column < rows->width; column++) {
            struct span name = rows->header.count ? cells_get(&rows->header, column) : span_of("");
            cells_add(&tasks->names, name);
            intern_add(&known, name);
        }
    }
    /* A position gets underscores if another column has that number as its name. */
    AUTO_FREE bool *is_taken = mem_array(bool, known.count);
    AUTO(buf_free) struct buf position = {0};
    for (size_t i = 0; i < tasks->names.count; i++) {
        struct span name = cells_get(&tasks->names, i);
        bool *taken = &is_taken[intern_find(&known, name)];
        position.size = 0;
        buf_add_number(&position, i + 1);
        while (intern_find(&known, buf_span(&position)) != INTERN_ABSENT)
            buf_add_byte(&position, '_');
        cells_add(&tasks->keys, name.size && !*taken ? name : buf_span(&position));
        *taken = true;
    }
}

static bool is_name_repeated(const struct value_tasks *tasks, struct span *text)
{
    AUTO(cells_free) struct cells repeated = {0};
    for (size_t i = 0; i < tasks->names.count; i++)
        if (!span_equal(cells_get(&tasks->names, i), cells_get(&tasks->keys, i)))
            cells_add(&repeated, cells_get(&tasks->names, i));
    *text = template_find_name(&tasks->options->command, &repeated);
    return text->size;
}

static bool check_demands(const struct value_tasks *tasks, struct error *error)
{
    const struct task_source_options *options = tasks->options;
    struct template_demands demands = template_demands(tasks->template);
    uint64_t rows_max = batch_rows_max(&options->batch);
    struct span text;
    if (is_name_repeated(tasks, &text))
        return error_input(error, "%.*s names two columns; rename one, or use its position",
                           SPAN_BRIEF(text));
    if (demands.takes_slot && options->is_function)
        return error_input(error, "{%%} is a command's slot, and cannot be given to a function");
    if (demands.name_text.size && rows_max > 1)
        return error_input(error,
                           "%.*s is one row's cell, and a batch has several rows; use {} or "
                           "positions such as {1}",
                           SPAN_BRIEF(demands.name_text));
    if (demands.position_max && !demands.takes_all && rows_max == UINT64_MAX)
        return error_input(error,
                           "%.*s is one value, and -X gives a task any number; use {}, or -N for "
                           "a fixed number",
                           SPAN_BRIEF(demands.position_text));
    return true;
}

/* `width` is that of a combination. */
static bool check_positions(const struct value_tasks *tasks, size_t width, struct error *error)
{
    struct template_demands demands = template_demands(tasks->template);
    uint64_t rows_max = batch_rows_max(&tasks->options->batch);
    return demands.position_max <= width * MIN(rows_max, INT32_MAX) ||
           error_input(error,
                       "%.*s asks for value %zu, and a task has %" PRIu64
                       "; use --no-replace if it is plain text",
                       SPAN_BRIEF(demands.position_text), demands.position_max, width * rows_max);
}

/* Without a header, only the first rows will tell how many cells there are. */
static bool has_known_width(const struct task_source_options *options)
{
    return options->columns.has_header || !rows_are_split(&options->columns);
}

static bool make_template(struct value_tasks *tasks, struct error *error)
{
    const struct task_source_options *options = tasks->options;
    const struct batch_options *batch = &options->batch;
    bool has_header = options->columns.has_header;
    struct template_values values = {
        .count = has_header ? tasks->names.count : tasks->all.count,
        .is_variable = tasks->all.count && (rows_are_split(&options->columns) ||
                                            batch_is_wanted(batch) || batch->omits_values),
        .repeats_words = batch->max_replace_args || batch->fills_command,
        .names = has_header ? &tasks->names : NULL};
    values.may_be_several =
        !batch->omits_values &&
        (values.count > 1 || batch_rows_max(batch) > 1 || !has_known_width(options));
    tasks->batch.template = tasks->template = template_create(&options->command, values, error);
    if (!tasks->template || !check_demands(tasks, error))
        return false;
    return !values.is_variable || !has_known_width(options) ||
           check_positions(tasks, values.count, error);
}

static bool check_worker(struct value_tasks *tasks, struct error *error)
{
    struct span name = template_find_name(&tasks->options->command, &tasks->names);
    return !name.size ||
           error_input(error,
                       "--worker gives COMMAND the cells on its stdin, so %.*s stands for nothing; "
                       "use --no-replace for plain text",
                       SPAN_BRIEF(name));
}

static enum input_status prepare(struct value_tasks *tasks, struct error *error)
{
    enum input_status status = combinations_read_headers(&tasks->all, error);
    if (status != INPUT_ITEM)
        return status;
    tasks->is_prepared = true;
    if (tasks->options->columns.has_header)
        collect_names(tasks);
    bool is_valid = (tasks->options->worker.size ? check_worker : make_template)(tasks, error);
    return is_valid ? INPUT_ITEM : INPUT_ERROR;
}

/* The command's faults that do not depend on names are found before a pipe has given its header. */
static bool check_without_names(const struct task_source_options *options, struct error *error)
{
    struct template *template =
        template_create(&options->command, (struct template_values){.is_variable = true}, error);
    bool is_valid = template != NULL;
    template_destroy(template);
    return is_valid;
}

struct value_tasks *value_tasks_create(const struct task_source_options *options,
                                       struct error *error)
{
    struct value_tasks *tasks = mem_new(struct value_tasks);
    *tasks = (struct value_tasks){.options = options, .batch.options = &options->batch};
    if (combinations_open(&tasks->all, options, error) && prepare(tasks, error) != INPUT_ERROR &&
        (tasks->template || options->worker.size || check_without_names(options, error)))
        return tasks;
    value_tasks_destroy(tasks);
    return NULL;
}

void value_tasks_destroy(struct value_tasks *tasks)
{
    if (!tasks)
        return;
    combinations_free(&tasks->all);
    template_destroy(tasks->template);
    cells_free(&tasks->names);
    cells_free(&tasks->keys);
    batch_free(&tasks->batch);
    buf_free(&tasks->joined);
    free(tasks);
}

/* Returns a {NAME} of the command that is a cell of `row`, or an empty text. */
static struct span find_cell_as_name(const struct template_options *command,
                                     const struct cells *row)
{
    AUTO(cells_free) struct cells words = {0};
    for (size_t i = 0; i < row->count; i++)
        if (cells_get(row, i).size && isalpha((unsigned char)*cells_get(row, i).data))
            cells_add(&words, cells_get(row, i));
    return template_find_name(command, &words);
}

/* For cells without a header. Where positions run over several rows, one cell too many or too few
 * would shift the rest, so all rows of a source must be alike. */
static bool check_first_row(struct value_tasks *tasks, const struct cells *row, struct error *error)
{
    struct rows *first = &tasks->all.sources[0].rows;
    struct span name = find_cell_as_name(&tasks->options->command, row);
    size_t position_max = template_demands(tasks->template).position_max;
    if (name.size)
        return error_input(error,
                           "the first row looks like a header, as the command has %.*s; add "
                           "--header :",
                           SPAN_BRIEF(name));
    if (tasks->all.count == 1 && batch_rows_max(&tasks->options->batch) == 1) {
        first->width_min = position_max;
        return rows_check_width(first, error);
    }
    for (size_t i = 0; i < tasks->all.count; i++)
        tasks->all.sources[i].rows.is_uniform = position_max > 0;
    return check_positions(tasks, row->count, error);
}

static enum input_status next_row(struct value_tasks *tasks, const struct cells **row,
                                  struct error *error)
{
    bool is_first = !tasks->all.has_given;
    enum input_status status = combinations_next(&tasks->all, row, error);
    if (status == INPUT_ITEM && is_first && tasks->template && !has_known_width(tasks->options) &&
        !check_first_row(tasks, *row, error))
        return INPUT_ERROR;
    return status;
}

/* The batch that a bad line would have joined is not given, as it would differ once that line is
 * corrected. */
static enum input_status next_batch(struct value_tasks *tasks, const struct cells **values,
                                    struct error *error)
{
    struct batch *batch = &tasks->batch;
    while (batch_wants_row(batch)) {
        enum input_status status = next_row(tasks, values, error);
        if (status == INPUT_ITEM)
            batch_add_row(batch, *values);
        else if (status == INPUT_END)
            batch->has_ended = true;
        else
            return status;
    }
    if (!batch_check(batch, error))
        return INPUT_ERROR;
    *values = batch_take(batch);
    return *values ? INPUT_ITEM : INPUT_END;
}

static enum input_status next_values(struct value_tasks *tasks, uint64_t seq,
                                     const struct cells **values, struct error *error)
{
    static const struct cells none;
    const struct task_source_options *options = tasks->options;
    enum input_status status = tasks->is_prepared ? INPUT_ITEM : prepare(tasks, error);
    if (!tasks->all.count)
        status = seq <= MAX(options->repeats, 1) ? INPUT_ITEM : INPUT_END;
    else if (status == INPUT_ITEM)
        status = (batch_is_wanted(&options->batch) ? next_batch : next_row)(tasks, values, error);
    if (!tasks->all.count || options->batch.omits_values)
        *values = &none;
    return status;
}

static void set_tag(const struct value_tasks *tasks, const struct cells *values,
                    struct task_record *task)
{
    bool has_names = tasks->keys.count && batch_rows_max(&tasks->options->batch) == 1;
    for (size_t i = 0; has_names && i < values->count; i++) {
        words_add(&task->named_values, cells_get(&tasks->keys, i));
        words_add(&task->named_values, cells_get(values, i));
    }
    if (tasks->options->omits_tags)
        return;
    if (task->named_values.size)
        task_tag_with_names(task);
    else if (values->count)
        cells_join(values, ' ', &task->tag);
    else
        buf_add_number(&task->tag, task->seq);
}

static void fill_for_worker(struct value_tasks *tasks, const struct cells *values,
                            struct task_record *task)
{
    const struct task_source_options *options = tasks->options;
    tasks->joined.size = 0;
    if (!values->count)
        buf_add_number(&tasks->joined, task->seq);
    else if (values->count > 1)
        cells_join(values, options->is_framed ? '\0' : '\t', &tasks->joined);
    task_set_worker_input(
        task, values->count == 1 ? cells_get(values, 0) : buf_span(&tasks->joined), NULL);
    task->worker = options->worker;
    task->is_framed = options->is_framed;
}

/* An argument that is too long fails only its task, when that is dispatched. A value that has been
 * cut is therefore passed on whole, as a part of it might fit. */
static void fill_function(const struct value_tasks *tasks, const struct cells *values,
                          struct task_record *task)
{
    for (size_t i = 0; i < values->count; i++) {
        if (cells_get(values, i).size > FALCON_DATA_MAX) {
            task_set_function(task, span_of(tasks->options->command.words[0]),
                              cells_get(values, i));
            return;
        }
    }
    template_fill_call(tasks->template, values, task);
}

static void warn_of_short_batch(const struct value_tasks *tasks, size_t count, uint64_t seq,
                                struct buf *warning)
{
    struct template_demands demands = template_demands(tasks->template);
    if (count < demands.position_max && !warning->size)
        buf_printf(warning, "task %" PRIu64 " has only %zu value%s, so %.*s stands for nothing",
                   seq, count, count == 1 ? "" : "s", SPAN_BRIEF(demands.position_text));
}

enum input_status value_tasks_next(struct value_tasks *tasks, struct task_record *task,
                                   struct buf *warning, struct error *error)
{
    const struct cells *values = NULL;
    enum input_status status = next_values(tasks, task->seq, &values, error);
    if (tasks->all.warning.size) {
        buf_add(warning, buf_span(&tasks->all.warning));
        tasks->all.warning.size = 0;
    } else if (status == INPUT_END && task->seq == 1) {
        const struct rows *empty = &tasks->all.sources[tasks->all.current].rows;
        buf_printf(warning, "%s %s, so there are no tasks", empty->values.name,
                   empty->header.count ? "has only a header" : "is empty");
    }
    if (status != INPUT_ITEM)
        return status;
    set_tag(tasks, values, task);
    if (tasks->template && tasks->batch.has_ended)
        warn_of_short_batch(tasks, values->count, task->seq, warning);
    if (!tasks->template)
        fill_for_worker(tasks, values, task);
    else if (tasks->options->is_function)
        fill_function(tasks, values, task);
    else if (!template_fill(tasks->template, values, task, error))
        return INPUT_ERROR;
    return INPUT_ITEM;
}

int value_tasks_fd(const struct value_tasks *tasks)
{
    return tasks->all.sources[tasks->all.current].rows.values.lines->input->fd;
}

uint64_t value_tasks_estimate(struct value_tasks *tasks)
{
    if (!tasks->all.count)
        return MAX(tasks->options->repeats, 1);
    uint64_t rows = combinations_estimate(&tasks->all);
    return batch_is_wanted(&tasks->options->batch) ? batch_estimate(&tasks->batch, rows) : rows;
}
