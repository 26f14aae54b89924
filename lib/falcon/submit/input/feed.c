#include "falcon/submit/input/feed.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/submit/input/taskline.h"
#include "falcon/submit/input/values.h"
#include "io/json_lines.h"
#include "io/lines.h"

enum { KEPT_LINES_MEMORY = 1 << 20 };

struct feed {
    struct feed_options options;
    uint64_t count;
    bool warned;
    size_t file_count;

    struct lines *task_lines;
    struct buf task_line;
    struct json_lines task_objects;
    size_t gathered; /* the bytes of the lines since the last task */

    /* Or else every combination of values, turned like an odometer: the last source fastest. */
    struct template *template;
    struct spool_pool *pool;
    struct values **sources;
    struct buf *values;
    size_t source_count;
    size_t turning; /* the source that must give a value next */
};

static struct input *open_file(struct feed *feed, const char *path, struct error *error)
{
    const struct feed_options *options = &feed->options;
    return options->open ? options->open(options->open_context, feed->file_count++, path, error)
                         : input_open_stream(path, error);
}

static struct values *open_source(struct feed *feed, const struct feed_source *source,
                                  struct error *error)
{
    if (source->kind == FEED_WORDS)
        return values_of_words(source->words, source->word_count);
    if (source->kind == FEED_RANGE)
        return values_of_range(source->text, error);
    bool rewound = feed->source_count > 0;
    struct input *input = open_file(feed, source->text, error);
    return input ? values_of_lines(input, feed->options.delimiter, rewound ? feed->pool : NULL)
                 : NULL;
}

static bool implies_stdin(const struct feed_options *options)
{
    return options->source_count == 0 && !options->repeats &&
           (options->command.word_count == 0 || template_wants_values(&options->command));
}

static bool is_stdin(const struct feed_source *source)
{
    return source->kind == FEED_FILE && strcmp(source->text, "-") == 0;
}

const char *feed_path(const struct feed_options *options, size_t index)
{
    if (options->tasks_path || implies_stdin(options))
        return index ? NULL : options->tasks_path ? options->tasks_path : "-";
    for (size_t i = 0; i < options->source_count; i++)
        if (options->sources[i].kind == FEED_FILE && index-- == 0)
            return options->sources[i].text;
    return NULL;
}

static bool open_sources(struct feed *feed, struct error *error)
{
    static const struct feed_source standard_input = {.kind = FEED_FILE, .text = "-"};
    const struct feed_options *options = &feed->options;
    bool implied = implies_stdin(options);
    const struct feed_source *sources = implied ? &standard_input : options->sources;
    size_t count = implied ? 1 : options->source_count;

    feed->pool = spool_pool_create(KEPT_LINES_MEMORY);
    feed->sources = mem_alloc(count, sizeof(struct values *));
    feed->values = mem_alloc(count, sizeof *feed->values);
    size_t stdin_users = 0;
    for (size_t i = 0; i < count; i++) {
        stdin_users += is_stdin(&sources[i]);
        if (stdin_users > 1)
            return error_input(error, "only one source can be stdin");
        feed->sources[i] = open_source(feed, &sources[i], error);
        if (!feed->sources[i])
            return false;
        feed->source_count++;
    }
    feed->template = template_create(&options->command, count, error);
    return feed->template != NULL;
}

static bool open_tasks(struct feed *feed, struct error *error)
{
    struct input *input = open_file(feed, feed->options.tasks_path, error);
    if (!input)
        return false;
    input_expect_text(input);
    feed->task_lines = lines_from(input, '\n');
    return true;
}

struct feed *feed_create(const struct feed_options *options, struct error *error)
{
    struct feed *feed = mem_new(struct feed);
    feed->options = *options;
    feed->task_objects.limit = LINES_LENGTH_MAX;
    if (options->tasks_path ? open_tasks(feed, error) : open_sources(feed, error))
        return feed;
    feed_destroy(feed);
    return NULL;
}

static struct input *open_nothing(const void *context, size_t index, const char *path,
                                  struct error *error)
{
    return input_open_stream("/dev/null", error);
}

bool feed_check(const struct feed_options *options, struct error *error)
{
    struct feed_options without_files = *options;
    without_files.open = open_nothing;
    struct feed *feed = feed_create(&without_files, error);
    bool valid = feed != NULL;
    feed_destroy(feed);
    return valid;
}

void feed_destroy(struct feed *feed)
{
    if (!feed)
        return;
    lines_close(feed->task_lines);
    buf_free(&feed->task_line);
    json_lines_free(&feed->task_objects);
    template_destroy(feed->template);
    for (size_t i = 0; i < feed->source_count; i++) {
        values_destroy(feed->sources[i]);
        buf_free(&feed->values[i]);
    }
    spool_pool_destroy(feed->pool);
    free(feed->sources);
    free(feed->values);
    free(feed);
}

static enum input_status refuse_task_line(const struct feed *feed, struct error *error)
{
    lines_error_at(feed->task_lines, error);
    return INPUT_ERROR;
}

static enum input_status read_task_line(struct feed *feed, struct task *task, struct error *error)
{
    struct span object = {0};
    while (!json_lines_next(&feed->task_objects, &object) && feed->gathered <= LINES_LENGTH_MAX) {
        struct span line;
        enum input_status flow = lines_next(feed->task_lines, &line, error);
        if (flow == INPUT_END && !json_lines_finish(&feed->task_objects, error))
            return refuse_task_line(feed, error);
        if (flow != INPUT_ITEM)
            return flow;
        /* The line must outlive a read ahead, as it may hold several tasks. */
        feed->task_line.size = 0;
        buf_add(&feed->task_line, line);
        json_lines_feed(&feed->task_objects, buf_span(&feed->task_line));
        feed->gathered += line.size + 1;
    }
    feed->gathered = 0;
    if (!object.size || object.size > LINES_LENGTH_MAX) {
        error_input(error, "no task ends within the limit of %d MiB", LINES_LENGTH_MAX >> 20);
        return refuse_task_line(feed, error);
    }
    return taskline_parse(object, feed->options.directory, task, error)
               ? INPUT_ITEM
               : refuse_task_line(feed, error);
}

/* At INPUT_END before the first task, `turning` is the source that is empty. */
static enum input_status turn(struct feed *feed, struct error *error)
{
    if (feed->source_count == 0)
        return feed->count < MAX(feed->options.repeats, 1) ? INPUT_ITEM : INPUT_END;
    for (;;) {
        size_t i = feed->turning;
        enum input_status flow = values_next(feed->sources[i], &feed->values[i], error);
        if (flow == INPUT_ITEM && i + 1 < feed->source_count) {
            feed->turning++;
        } else if (flow == INPUT_END && i > 0 && feed->count > 0) {
            values_rewind(feed->sources[i]);
            feed->turning--;
        } else {
            return flow;
        }
    }
}

static enum input_status combine_values(struct feed *feed, struct task *task, struct buf *warning,
                                        struct error *error)
{
    enum input_status flow = turn(feed, error);
    if (flow != INPUT_ITEM)
        return flow;
    for (size_t i = 0; i < feed->source_count; i++) {
        struct span value = buf_span(&feed->values[i]);
        if (i > 0)
            buf_add_byte(&task->tag, ' ');
        buf_add(&task->tag, value);
        if (value.size && value.data[value.size - 1] == '\r' && !warning->size)
            buf_printf(warning,
                       "%s: a value ends in CR, which is kept; if the lines end as on "
                       "Windows, pass them through tr -d '\\r'",
                       values_name(feed->sources[i]));
    }
    return template_fill(feed->template, feed->values, task, error) ? INPUT_ITEM : INPUT_ERROR;
}

enum input_status feed_next(struct feed *feed, struct task **task, error_warner *warn,
                            void *context, struct error *error)
{
    struct buf warning = {0};
    struct task *made = task_create(feed->count + 1);
    made->placement = feed->options.placement;
    buf_add(&made->required, buf_span(&feed->options.required));
    enum input_status flow = feed->task_lines ? read_task_line(feed, made, error)
                                              : combine_values(feed, made, &warning, error);
    if (flow == INPUT_END && feed->count == 0)
        buf_printf(&warning, "%s is empty, so there are no tasks",
                   feed->task_lines ? input_name(lines_input(feed->task_lines))
                                    : values_name(feed->sources[feed->turning]));
    if (warning.size && !feed->warned) {
        warn(context, buf_text(&warning));
        feed->warned = true;
    }
    buf_free(&warning);
    if (flow != INPUT_ITEM) {
        task_destroy(made);
        return flow;
    }
    made->is_function |= feed->options.is_function;
    made->placement.tags =
        placement_tags(buf_span(&made->required)) | (made->is_function ? PLACEMENT_FUNCTIONS : 0);
    if (feed->source_count == 0)
        buf_printf(&made->tag, "%ju", (uintmax_t)made->seq);
    feed->count++;
    *task = made;
    return INPUT_ITEM;
}

int feed_fd(const struct feed *feed)
{
    return feed->task_lines ? input_fd(lines_input(feed->task_lines))
                            : values_fd(feed->sources[feed->turning]);
}

uint64_t feed_estimate(struct feed *feed)
{
    if (feed->task_lines) /* once a task had to be gathered, lines are no count of tasks */
        return feed->task_objects.object.capacity ? 0 : lines_estimate(feed->task_lines);
    uint64_t total = MAX(feed->options.repeats, 1);
    for (size_t i = 0; i < feed->source_count; i++)
        if (__builtin_mul_overflow(total, values_estimate(feed->sources[i]), &total))
            return 0;
    return total;
}
