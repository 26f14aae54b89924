#include "falcon/submit/input/task_source.h"

#include "base/mem.h"
#include "falcon/submit/input/shell.h"
#include "falcon/submit/input/task_file.h"
#include "falcon/submit/input/taskline.h"
#include "falcon/submit/input/template_fill.h"
#include "falcon/submit/input/value_tasks.h"

struct task_source {
    struct task_source_options options;
    uint64_t count;
    bool warned;
    struct task_spares spares;
    struct shell shell;

    struct task_file *file;
    struct task_file_survey survey;
    struct graph *graph;

    struct blocks *blocks;
    struct template *template; /* for the blocks */

    struct value_tasks *values; /* without a task file or blocks */
};

static bool implies_stdin(const struct task_source_options *options)
{
    return options->source_count == 0 && !options->repeats &&
           (options->worker.size || options->blocks.is_wanted || options->command.word_count == 0 ||
            template_wants_values(&options->command) || task_source_has_shape(options));
}

bool task_source_has_shape(const struct task_source_options *options)
{
    return rows_are_split(&options->columns) || batch_is_wanted(&options->batch) ||
           options->batch.omits_values;
}

const struct task_source_input *task_source_inputs(const struct task_source_options *options,
                                                   size_t *count)
{
    static const struct task_source_input standard_input = {.kind = TASK_SOURCE_FILE, .text = "-"};
    bool implied = implies_stdin(options);
    *count = implied ? 1 : options->source_count;
    return implied ? &standard_input : options->sources;
}

const char *task_source_path(const struct task_source_options *options, size_t index)
{
    if (options->tasks_path || implies_stdin(options))
        return index ? NULL : options->tasks_path ? options->tasks_path : "-";
    for (size_t i = 0; i < options->source_count; i++)
        if (options->sources[i].kind == TASK_SOURCE_FILE && index-- == 0)
            return options->sources[i].text;
    return NULL;
}

struct input *task_source_open_file(const struct task_source_options *options, size_t index,
                                    struct error *error)
{
    const char *path = task_source_path(options, index);
    return options->open ? options->open(options->open_context, index, path, error)
                         : input_open(path, error);
}

static struct task_record *start_task(struct task_source *tasks, uint64_t seq)
{
    struct task_record *task = task_spares_take(&tasks->spares, seq);
    task->placement = tasks->options.placement;
    buf_add(&task->required, buf_span(&tasks->options.required));
    task_set_needs(task, &tasks->options.needs);
    return task;
}

static void complete_task(const struct task_source *tasks, struct task_record *task)
{
    shell_choose(&tasks->shell, task);
    task->is_function |= tasks->options.is_function;
    task->placement.tags =
        placement_tags(buf_span(&task->required)) | (task->is_function ? PLACEMENT_FUNCTIONS : 0);
    if (!tasks->values && !tasks->options.omits_tags)
        buf_add_number(&task->tag, task->seq);
}

/* From the first task that has links on, each goes into the graph. */
static enum input_status read_task_line(struct task_source *tasks, struct task_record *task,
                                        struct error *error)
{
    struct task_file *file = tasks->file;
    struct span text;
    enum input_status status = task_file_next(file, &text, error);
    if (status == INPUT_END && tasks->graph && !graph_close(tasks->graph, error))
        return INPUT_ERROR;
    if (status != INPUT_ITEM)
        return status;
    if (!taskline_parse(text, tasks->options.directory, task, error)) {
        lines_error_at(file->lines, error);
        return INPUT_ERROR;
    }
    if (task->links && !tasks->graph && !tasks->options.has_no_graph)
        tasks->graph = graph_create(file->lines->input->name, task->seq);
    bool is_valid =
        !tasks->graph || (task_file_keep(file, text, error) &&
                          graph_add(tasks->graph, task->links, file->first_line, error));
    return is_valid ? INPUT_ITEM : INPUT_ERROR;
}

static bool read_whole_graph(struct task_source *tasks, struct error *error)
{
    tasks->graph = graph_create(tasks->file->lines->input->name, 1);
    enum input_status status = INPUT_ITEM;
    while (status == INPUT_ITEM || status == INPUT_WAIT) {
        struct task_record *task = start_task(tasks, tasks->count + 1);
        status = read_task_line(tasks, task, error);
        tasks->count += status == INPUT_ITEM;
        task_destroy(task);
    }
    return status == INPUT_END;
}

static bool open_tasks(struct task_source *tasks, struct error *error)
{
    struct input *input = task_source_open_file(&tasks->options, 0, error);
    if (!input)
        return false;
    tasks->file = task_file_create(input);
    if (tasks->options.has_no_graph)
        return true;
    return task_file_survey(tasks->file, &tasks->survey, error) &&
           (!tasks->survey.has_links || read_whole_graph(tasks, error));
}

static bool open_blocks(struct task_source *tasks, struct error *error)
{
    tasks->template = template_create(&tasks->options.command, (struct template_values){0}, error);
    struct input *input = tasks->template ? task_source_open_file(&tasks->options, 0, error) : NULL;
    tasks->blocks = input ? blocks_create(&tasks->options.blocks, input) : NULL;
    return input != NULL;
}

static enum input_status read_block(struct task_source *tasks, struct task_record *task,
                                    struct buf *warning, struct error *error)
{
    enum input_status status = blocks_next(tasks->blocks, &task->input, warning, error);
    return status != INPUT_ITEM || template_fill(tasks->template, &(struct cells){0}, task, error)
               ? status
               : INPUT_ERROR;
}

static bool open_values(struct task_source *tasks, struct error *error)
{
    tasks->values = value_tasks_create(&tasks->options, error);
    return tasks->values != NULL;
}

struct task_source *task_source_create(const struct task_source_options *options,
                                       struct error *error)
{
    struct task_source *tasks = mem_new(struct task_source);
    tasks->options = *options;
    tasks->shell = shell_of(&options->command);
    if (options->tasks_path         ? open_tasks(tasks, error)
        : options->blocks.is_wanted ? open_blocks(tasks, error)
                                    : open_values(tasks, error))
        return tasks;
    task_source_destroy(tasks);
    return NULL;
}

static struct input *open_nothing(const void *context, size_t index, const char *path,
                                  struct error *error)
{
    return input_open("/dev/null", error);
}

bool task_source_check(const struct task_source_options *options, struct error *error)
{
    struct task_source_options without_files = *options;
    without_files.open = open_nothing;
    struct task_source *tasks = task_source_create(&without_files, error);
    bool valid = tasks != NULL;
    task_source_destroy(tasks);
    return valid;
}

void task_source_destroy(struct task_source *tasks)
{
    if (!tasks)
        return;
    graph_destroy(tasks->graph);
    task_file_destroy(tasks->file);
    task_spares_free(&tasks->spares);
    blocks_destroy(tasks->blocks);
    template_destroy(tasks->template);
    value_tasks_destroy(tasks->values);
    free(tasks);
}

enum input_status task_source_next(struct task_source *tasks, struct task_record **task,
                                   error_warner *warn, void *context, struct error *error)
{
    if (tasks->survey.has_links) /* all have been read */
        return INPUT_END;
    AUTO(buf_free) struct buf warning = {0};
    struct task_record *made = start_task(tasks, tasks->count + 1);
    enum input_status status = tasks->file ? read_task_line(tasks, made, error)
                               : tasks->blocks
                                   ? read_block(tasks, made, &warning, error)
                                   : value_tasks_next(tasks->values, made, &warning, error);
    if (status == INPUT_END && tasks->count == 0 && tasks->file)
        buf_printf(&warning, "%s is empty, so there are no tasks", tasks->file->lines->input->name);
    if (warning.size && !tasks->warned) {
        warn(context, buf_text(&warning));
        tasks->warned = true;
    }
    tasks->count += status == INPUT_ITEM;
    if (status != INPUT_ITEM || tasks->graph) {
        task_destroy(made);
        return status;
    }
    complete_task(tasks, made);
    *task = made;
    return INPUT_ITEM;
}

struct graph *task_source_graph(const struct task_source *tasks)
{
    return tasks->graph;
}

const struct blocks *task_source_blocks(const struct task_source *tasks)
{
    return tasks->blocks;
}

struct task_record *task_source_fetch(struct task_source *tasks, uint64_t seq, struct error *error)
{
    struct task_record *task = start_task(tasks, seq);
    struct span text;
    if (!task_file_fetch(tasks->file, seq - graph_first_seq(tasks->graph), &text, error) ||
        !taskline_parse(text, tasks->options.directory, task, error)) {
        task_destroy(task);
        return NULL;
    }
    complete_task(tasks, task);
    return task;
}

bool task_source_expects_needs(const struct task_source *tasks)
{
    return tasks->survey.has_needs;
}

struct preview {
    struct task_source *tasks;
    task_source_checker *check;
    void *context;
    uint64_t count;
};

static bool preview_line(void *context, struct span text, struct error *error)
{
    struct preview *preview = context;
    struct task_source *tasks = preview->tasks;
    struct task_record *task = start_task(tasks, ++preview->count);
    struct error ignored;
    bool is_task = taskline_parse(text, tasks->options.directory, task, &ignored);
    if (is_task)
        complete_task(tasks, task);
    bool passes = !is_task || preview->check(preview->context, task, error);
    task_destroy(task);
    return passes;
}

bool task_source_can_preview(const struct task_source *tasks)
{
    return tasks->file && tasks->file->lines->input->size > 0;
}

bool task_source_preview(struct task_source *tasks, task_source_checker *check, void *context,
                         struct error *error)
{
    return task_file_preview(tasks->file, preview_line, &(struct preview){tasks, check, context, 0},
                             error);
}

struct task_spares *task_source_spares(struct task_source *tasks)
{
    return &tasks->spares;
}

int task_source_fd(const struct task_source *tasks)
{
    if (tasks->blocks)
        return blocks_input(tasks->blocks)->fd;
    return tasks->file ? tasks->file->lines->input->fd : value_tasks_fd(tasks->values);
}

uint64_t task_source_estimate(struct task_source *tasks)
{
    if (tasks->blocks)
        return blocks_estimate(tasks->blocks);
    if (tasks->file)
        return tasks->survey.tasks ? tasks->survey.tasks : task_file_estimate(tasks->file);
    return value_tasks_estimate(tasks->values);
}

bool task_source_spreads(const struct task_source *tasks)
{
    return tasks->options.batch.fills_command;
}
