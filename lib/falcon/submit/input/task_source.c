#include "falcon/submit/input/task_source.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/falcon.h"
#include "falcon/submit/input/shell.h"
#include "falcon/submit/input/task_file.h"
#include "falcon/submit/input/taskline.h"
#include "falcon/submit/input/values.h"

enum { KEPT_LINES_MEMORY = 1 << 20 };

struct task_source {
    struct task_source_options options;
    uint64_t count;
    bool warned;
    size_t file_count;
    struct task_spares spares;
    struct shell shell;

    struct task_file *file;
    struct task_file_survey survey;
    struct graph *graph;
    struct blocks *blocks;

    /* Without a task file, the tasks are the combinations of values. The last source changes
     * fastest. */
    struct template *template;
    struct spool_pool *pool;
    struct values *sources;
    struct buf *values;
    size_t source_count;
    size_t current;    /* the source that must give a value next */
    struct buf joined; /* the values of a worker's task */
};

static struct input *open_file(struct task_source *tasks, const char *path, struct error *error)
{
    const struct task_source_options *options = &tasks->options;
    return options->open ? options->open(options->open_context, tasks->file_count++, path, error)
                         : input_open(path, error);
}

static bool add_source(struct task_source *tasks, const struct task_source_input *source,
                       struct error *error)
{
    bool rewound = tasks->source_count > 0;
    struct values *values = &tasks->sources[tasks->source_count++];
    if (source->kind == TASK_SOURCE_RANGE)
        return values_of_range(values, source->text, error);
    if (source->kind == TASK_SOURCE_WORDS) {
        *values = values_of_words(source->words, source->word_count);
        return true;
    }
    struct input *input = open_file(tasks, source->text, error);
    if (!input)
        return false;
    *values = values_of_lines(input, tasks->options.delimiter, rewound ? tasks->pool : NULL);
    values->allows_nul = tasks->options.is_framed;
    if (tasks->options.is_function || tasks->options.worker.size)
        values_cut_lines_at(values, FALCON_DATA_MAX);
    return true;
}

static bool implies_stdin(const struct task_source_options *options)
{
    return options->source_count == 0 && !options->repeats &&
           (options->worker.size || options->blocks.is_wanted || options->command.word_count == 0 ||
            template_wants_values(&options->command));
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

static bool open_sources(struct task_source *tasks, struct error *error)
{
    static const struct task_source_input standard_input = {.kind = TASK_SOURCE_FILE, .text = "-"};
    const struct task_source_options *options = &tasks->options;
    bool implied = implies_stdin(options);
    const struct task_source_input *sources = implied ? &standard_input : options->sources;
    size_t count = implied ? 1 : options->source_count;

    tasks->pool = spool_pool_create(KEPT_LINES_MEMORY);
    tasks->sources = mem_array(struct values, count);
    tasks->values = mem_alloc(count, sizeof *tasks->values);
    size_t stdin_users = 0;
    for (size_t i = 0; i < count; i++) {
        stdin_users += sources[i].kind == TASK_SOURCE_FILE && strcmp(sources[i].text, "-") == 0;
        if (stdin_users > 1)
            return error_input(error, "only one source can be stdin");
        if (!add_source(tasks, &sources[i], error))
            return false;
    }
    if (options->worker.size)
        return true;
    tasks->template = template_create(&options->command, count, error);
    return tasks->template != NULL;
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
    if (tasks->source_count == 0 && !tasks->options.omits_tags)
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
    struct input *input = open_file(tasks, tasks->options.tasks_path, error);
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
    tasks->template = template_create(&tasks->options.command, 0, error);
    struct input *input =
        tasks->template ? open_file(tasks, task_source_path(&tasks->options, 0), error) : NULL;
    tasks->blocks = input ? blocks_create(&tasks->options.blocks, input) : NULL;
    return input != NULL;
}

static enum input_status read_block(struct task_source *tasks, struct task_record *task,
                                    struct buf *warning, struct error *error)
{
    enum input_status status = blocks_next(tasks->blocks, &task->input, warning, error);
    return status != INPUT_ITEM || template_fill(tasks->template, NULL, task, error) ? status
                                                                                     : INPUT_ERROR;
}

struct task_source *task_source_create(const struct task_source_options *options,
                                       struct error *error)
{
    struct task_source *tasks = mem_new(struct task_source);
    tasks->options = *options;
    tasks->shell = shell_of(&options->command);
    if (options->tasks_path         ? open_tasks(tasks, error)
        : options->blocks.is_wanted ? open_blocks(tasks, error)
                                    : open_sources(tasks, error))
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
    buf_free(&tasks->joined);
    task_spares_free(&tasks->spares);
    blocks_destroy(tasks->blocks);
    template_destroy(tasks->template);
    for (size_t i = 0; i < tasks->source_count; i++) {
        values_free(&tasks->sources[i]);
        buf_free(&tasks->values[i]);
    }
    spool_pool_destroy(tasks->pool);
    free(tasks->sources);
    free(tasks->values);
    free(tasks);
}

/* At INPUT_END before the first task, `current` is the source that is empty. */
static enum input_status next_combination(struct task_source *tasks, struct error *error)
{
    if (tasks->source_count == 0)
        return tasks->count < MAX(tasks->options.repeats, 1) ? INPUT_ITEM : INPUT_END;
    for (;;) {
        size_t i = tasks->current;
        enum input_status status = values_next(&tasks->sources[i], &tasks->values[i], error);
        if (status == INPUT_ITEM && i + 1 < tasks->source_count) {
            tasks->current++;
        } else if (status == INPUT_END && i > 0 && tasks->count > 0) {
            values_rewind(&tasks->sources[i]);
            tasks->current--;
        } else {
            return status;
        }
    }
}

static void fill_for_worker(struct task_source *tasks, struct task_record *task)
{
    const struct task_source_options *options = &tasks->options;
    struct buf *input = tasks->source_count == 1 ? tasks->values : &tasks->joined;
    tasks->joined.size = 0;
    if (!tasks->source_count)
        buf_add_number(input, task->seq);
    for (size_t i = 0; tasks->source_count > 1 && i < tasks->source_count; i++) {
        if (i > 0)
            buf_add_byte(input, options->is_framed ? '\0' : '\t');
        buf_add(input, buf_span(&tasks->values[i]));
    }
    task_set_worker_input(task, buf_span(input), NULL);
    task->worker = options->worker;
    task->is_framed = options->is_framed;
}

/* An argument that is too long fails only its task, when that is dispatched. A value that has been
 * cut is therefore passed on whole, as a part of it might fit. */
static void fill_function(const struct task_source *tasks, struct task_record *task)
{
    for (size_t i = 0; i < tasks->source_count; i++) {
        if (tasks->values[i].size > FALCON_DATA_MAX) {
            task_set_function(task, span_of(tasks->options.command.words[0]),
                              buf_span(&tasks->values[i]));
            return;
        }
    }
    template_fill_call(tasks->template, tasks->values, task);
}

static enum input_status combine_values(struct task_source *tasks, struct task_record *task,
                                        struct buf *warning, struct error *error)
{
    enum input_status status = next_combination(tasks, error);
    if (status != INPUT_ITEM)
        return status;
    for (size_t i = 0; i < tasks->source_count; i++) {
        struct span value = buf_span(&tasks->values[i]);
        if (i > 0 && !tasks->options.omits_tags)
            buf_add_byte(&task->tag, ' ');
        if (!tasks->options.omits_tags)
            buf_add(&task->tag, value);
        if (value.size && value.data[value.size - 1] == '\r' && !warning->size)
            buf_printf(warning,
                       "%s: a value ends in CR, which is kept; if the lines end as on "
                       "Windows, pass them through tr -d '\\r'",
                       tasks->sources[i].name);
    }
    if (tasks->options.worker.size)
        fill_for_worker(tasks, task);
    else if (tasks->options.is_function)
        fill_function(tasks, task);
    else if (!template_fill(tasks->template, tasks->values, task, error))
        return INPUT_ERROR;
    return INPUT_ITEM;
}

enum input_status task_source_next(struct task_source *tasks, struct task_record **task,
                                   error_warner *warn, void *context, struct error *error)
{
    if (tasks->survey.has_links) /* all have been read */
        return INPUT_END;
    AUTO(buf_free) struct buf warning = {0};
    struct task_record *made = start_task(tasks, tasks->count + 1);
    enum input_status status = tasks->file     ? read_task_line(tasks, made, error)
                               : tasks->blocks ? read_block(tasks, made, &warning, error)
                                               : combine_values(tasks, made, &warning, error);
    if (status == INPUT_END && tasks->count == 0 && !tasks->blocks)
        buf_printf(&warning, "%s is empty, so there are no tasks",
                   tasks->file ? tasks->file->lines->input->name
                               : tasks->sources[tasks->current].name);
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

struct task_spares *task_source_spares(struct task_source *tasks)
{
    return &tasks->spares;
}

int task_source_fd(const struct task_source *tasks)
{
    if (tasks->blocks)
        return blocks_input(tasks->blocks)->fd;
    return (tasks->file ? tasks->file->lines : tasks->sources[tasks->current].lines)->input->fd;
}

uint64_t task_source_estimate(struct task_source *tasks)
{
    if (tasks->blocks)
        return blocks_estimate(tasks->blocks);
    if (tasks->file)
        return tasks->survey.tasks ? tasks->survey.tasks : task_file_estimate(tasks->file);
    uint64_t total = MAX(tasks->options.repeats, 1);
    for (size_t i = 0; i < tasks->source_count; i++)
        if (__builtin_mul_overflow(total, values_estimate(&tasks->sources[i]), &total))
            return 0;
    return total;
}
