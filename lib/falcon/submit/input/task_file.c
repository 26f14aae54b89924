#include "falcon/submit/input/task_file.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/submit/input/taskline.h"

enum { RECENT_MAX = 4 << 20 };

struct task_file *task_file_create(struct input *input)
{
    struct task_file *file = mem_new(struct task_file);
    input->is_text = true;
    file->lines = lines_from(input, '\n');
    file->objects.limit = LINES_LENGTH_MAX;
    file->pool = spool_pool_create(0);
    file->older = spool_create(file->pool);
    return file;
}

void task_file_destroy(struct task_file *file)
{
    if (!file)
        return;
    lines_close(file->lines);
    buf_free(&file->line);
    json_lines_free(&file->objects);
    spool_destroy(file->older);
    spool_pool_destroy(file->pool);
    buf_free(&file->recent);
    free(file->ends);
    buf_free(&file->fetched);
    free(file);
}

static enum input_status refuse(const struct task_file *file, struct error *error)
{
    lines_error_at(file->lines, error);
    return INPUT_ERROR;
}

static bool take_object(struct task_file *file, struct span *object)
{
    if (!file->objects.open.objects)
        file->first_line = file->lines->number;
    return json_lines_next(&file->objects, object);
}

enum input_status task_file_next(struct task_file *file, struct span *text, struct error *error)
{
    *text = (struct span){0};
    while (!take_object(file, text) && file->gathered <= LINES_LENGTH_MAX) {
        struct span line;
        enum input_status status = lines_next(file->lines, &line, error);
        if (status == INPUT_END && !json_lines_finish(&file->objects, error))
            return refuse(file, error);
        if (status != INPUT_ITEM)
            return status;
        /* The line must outlive a read ahead, as it may hold several tasks. */
        file->line.size = 0;
        buf_add(&file->line, line);
        json_lines_feed(&file->objects, buf_span(&file->line));
        file->gathered += line.size + 1;
    }
    file->gathered = 0;
    if (text->size && text->size <= LINES_LENGTH_MAX)
        return INPUT_ITEM;
    error_input(error, "no task ends within the limit of %d MiB", LINES_LENGTH_MAX >> 20);
    return refuse(file, error);
}

bool task_file_keep(struct task_file *file, struct span text, struct error *error)
{
    if (file->recent.size > RECENT_MAX) {
        if (!spool_append(file->older, buf_span(&file->recent), error))
            return false;
        file->spooled += file->recent.size;
        file->recent.size = 0;
    }
    buf_add(&file->recent, text);
    *mem_append(file->ends, file->kept_count) = file->spooled + file->recent.size;
    return true;
}

bool task_file_fetch(struct task_file *file, size_t index, struct span *text, struct error *error)
{
    uint64_t start = index ? file->ends[index - 1] : 0;
    size_t size = file->ends[index] - start;
    if (start >= file->spooled) {
        *text = (struct span){file->recent.data + (start - file->spooled), size};
        return true;
    }
    bool fetched = spool_read(file->older, start, size, &file->fetched, error);
    *text = buf_span(&file->fetched);
    return fetched;
}

static bool is_empty_list(const struct json_scan *scan)
{
    struct json_scan ahead = {.at = scan->at, .end = scan->end};
    return json_scan_take(&ahead, '[') && json_scan_take(&ahead, ']');
}

static bool survey_member(struct json_scan *scan, struct span key, void *context)
{
    struct task_file_survey *survey = context;
    if (json_scan_peek(scan) != 'n') { /* null counts as absent */
        enum taskline_role role = taskline_role_of(key);
        survey->has_links |= role == TASKLINE_LINK && !is_empty_list(scan);
        survey->has_needs |= role == TASKLINE_NEED;
    }
    return json_scan_skip(scan);
}

/* Returns whether the text before a colon ends with a key that the survey is about, or with one
 * that has an escape and so might be. */
static bool ends_with_key(struct span text)
{
    while (text.size && (uint8_t)text.data[text.size - 1] <= ' ')
        text.size--;
    if (!text.size || text.data[--text.size] != '"')
        return false;
    size_t start = text.size;
    for (; start && text.data[start - 1] != '"'; start--)
        if (text.data[start - 1] == '\\')
            return true;
    return taskline_role_of(span_skip(text, start)) != TASKLINE_OTHER;
}

/* This looks only at the colons, so a file without such keys costs little. It closes the input. */
static bool may_have_keys(struct input *input)
{
    enum { OVERLAP = 256 };
    AUTO(buf_free) struct buf text = {0};
    struct error ignored;
    bool found = false;
    input->is_text = true;
    while (!found && input_read(input, &text, &ignored) == INPUT_ITEM) {
        for (struct span rest = buf_span(&text), piece; !found && span_split(&rest, ':', &piece);)
            found = rest.size && ends_with_key(piece);
        buf_drop(&text, text.size - MIN(text.size, OVERLAP));
    }
    input_close(input);
    return found;
}

/* It closes the input. */
static void survey_tasks(struct input *input, struct task_file_survey *survey)
{
    struct task_file *file = task_file_create(input);
    AUTO(json_scan_free) struct json_scan scan = {0};
    struct error ignored;
    for (struct span text; task_file_next(file, &text, &ignored) == INPUT_ITEM; survey->tasks++) {
        json_scan_start(&scan, text);
        json_scan_object(&scan, survey_member, survey);
    }
    task_file_destroy(file);
}

static bool rewind_input(const struct input *input, struct error *error)
{
    return lseek(input->fd, input->start, SEEK_SET) >= 0 ||
           error_errno(error, "%s: cannot read", input->name);
}

/* The two inputs share their place in the file. */
static struct input *open_again(const struct input *input, struct error *error)
{
    int fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        error_errno(error, "%s: cannot read", input->name);
    return fd >= 0 ? input_from_fd(fd, input->name) : NULL;
}

bool task_file_survey(const struct task_file *file, struct task_file_survey *survey,
                      struct error *error)
{
    const struct input *input = file->lines->input;
    *survey = (struct task_file_survey){0};
    if (input->size <= 0)
        return true;
    struct input *again = open_again(input, error);
    if (!again)
        return false;
    if (may_have_keys(again)) {
        if (!rewind_input(input, error) || !(again = open_again(input, error)))
            return false;
        survey_tasks(again, survey);
    }
    return rewind_input(input, error);
}

bool task_file_preview(const struct task_file *file, task_file_visitor *visit, void *context,
                       struct error *error)
{
    const struct input *input = file->lines->input;
    off_t place = lseek(input->fd, 0, SEEK_CUR);
    struct input *again = rewind_input(input, error) ? open_again(input, error) : NULL;
    if (!again)
        return false;
    struct task_file *copy = task_file_create(again);
    struct error ignored;
    bool going = true;
    for (struct span text; going && task_file_next(copy, &text, &ignored) == INPUT_ITEM;)
        going = visit(context, text, error);
    task_file_destroy(copy);
    return going && (lseek(input->fd, place, SEEK_SET) >= 0 ||
                     error_errno(error, "%s: cannot read", input->name));
}

/* If a task has spanned lines, lines do not count tasks. */
uint64_t task_file_estimate(struct task_file *file)
{
    return file->objects.object.capacity ? 0 : lines_estimate(file->lines);
}
