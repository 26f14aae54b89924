#include "io/source.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/mem.h"
#include "base/scan.h"

enum { PROGRESS_STEP = 1024 };

bool source_open(struct source *source, const char *path, struct error *error)
{
    struct input *input = input_open(path, error);
    if (input)
        source_start(source, input, error);
    source->failed = !input;
    return input;
}

void source_start(struct source *source, struct input *input, struct error *error)
{
    input->is_text = true;
    source->name = mem_strdup(input->name);
    source->lines = lines_from(input, '\n');
    source->error = error;
}

void source_close(struct source *source)
{
    free(source->name);
    lines_close(source->lines);
}

static void report_progress(const struct source *source)
{
    double share = input_share_read(source->lines->input);
    source->progress("reading", (uint64_t)(share * 100), share > 0 ? 100 : 0);
}

bool source_next_raw_line(struct source *source)
{
    if (source->failed)
        return false;
    if (source->is_put_back) {
        source->is_put_back = false;
        source->line = source->lines->number;
        return true;
    }
    enum input_status status = lines_await(source->lines, &source->text, source->error);
    if (status != INPUT_ITEM) {
        source->failed = status == INPUT_ERROR;
        return false;
    }
    source->line = source->lines->number;
    if (source->line % PROGRESS_STEP == 0 && source->progress)
        report_progress(source);
    if (source->size_limit && (source->size += source->text.size + 1) > source->size_limit)
        return source_fail(source, "the file is longer than the limit of %" PRIu64 " MiB%s",
                           source->size_limit >> 20,
                           source->is_pipe ? " for a pipe; save it to a file first" : "");
    return !source->refuses_nul || span_find(source->text, '\0') == source->text.size ||
           source_fail(source, "the line holds NUL bytes, so the file is damaged or no text");
}

static inline bool is_blank(struct span line)
{
    return !line.size || (line.data[0] <= ' ' && !scan_trim(line).size);
}

bool source_skip_line(struct source *source)
{
    do {
        if (++source->skipped > SOURCE_SKIPPED_MAX)
            return source_fail(source, "more lines in a row without data than the limit of %d",
                               SOURCE_SKIPPED_MAX);
        if (!source_next_raw_line(source))
            return false;
    } while (is_blank(source->text));
    return true;
}

bool source_next_filled_line(struct source *source)
{
    source->skipped = 0;
    return source_next_raw_line(source) && (!is_blank(source->text) || source_skip_line(source));
}

bool source_is_comment(struct span line)
{
    return line.size && line.data[0] <= '#' && scan_text(&line, "#");
}

bool source_next_line(struct source *source)
{
    bool found = source_next_filled_line(source);
    while (found && source_is_comment(source->text))
        found = source_skip_line(source);
    return found;
}

static void locate(const struct source *source, struct error *error)
{
    if (source->line)
        error_add_context(error, "%s:%" PRIu64, source->name, source->line);
    else
        error_add_context(error, "%s", source->name);
}

bool source_error_at(struct source *source)
{
    if (!source->failed)
        locate(source, source->error);
    source->failed = true;
    return false;
}

bool source_fail(struct source *source, const char *format, ...)
{
    if (source->failed)
        return false;
    va_list args;
    va_start(args, format);
    vsnprintf(source->error->text, sizeof source->error->text, format, args);
    va_end(args);
    source->error->status = STATUS_BAD_INPUT;
    return source_error_at(source);
}

void source_warn(const struct source *source, const char *format, ...)
{
    struct error message = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(message.text, sizeof message.text, format, args);
    va_end(args);
    locate(source, &message);
    if (source->warn)
        source->warn(source->warn_context, message.text);
}
