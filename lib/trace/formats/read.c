#include "trace/formats/read.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/escape.h"
#include "io/text.h"
#include "trace/formats/misfits.h"
#include "trace/formats/reader.h"

/* In the order in which they are tried. A Hawk job of 15 tasks has as many fields as SWF. */
static const struct reader_format *const formats[] = {
    &format_jsonl,     &format_sacct,   &format_csv,  &format_google2011, &format_alibaba2018,
    &format_azure2021, &format_ibm_cos, &format_hawk, &format_swf,        &format_joblog,
};

static const struct reader_format *find_format(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

static char *list_formats(void)
{
    struct buf list = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        buf_printf(&list, "%s%s", i ? ", " : "", formats[i]->name);
    return buf_text(&list);
}

static bool is_comment(const struct reader *reader)
{
    struct span text = scan_trim(reader->text);
    /* A spreadsheet may say "sep=;" first, and pads an empty row with separators. */
    return span_starts_with(text, "#") || span_starts_with(text, "sep=") ||
           !csv_width(&reader->csv) || text_is_prompt(text);
}

static bool is_mostly_words(struct span text)
{
    int64_t lead = 0;
    for (struct span word; scan_word(&text, &word);) {
        bool has_digit = false;
        for (size_t i = 0; i < word.size; i++)
            has_digit |= isdigit((unsigned char)word.data[i]) != 0;
        lead += has_digit ? -1 : 1;
    }
    return lead >= 0;
}

/* Prose cannot be what is left of a task, unless the user chose the columns. */
static bool is_title(const struct reader *reader)
{
    struct span text = scan_trim(reader->text);
    bool has_cells = csv_width(&reader->csv) > 1 && span_search(text, ", ") == text.size;
    if (text_is_underline(text))
        return true;
    return !reader->options->columns && !has_cells && text_starts_title(text) &&
           text_is_above_json(text) && is_mostly_words(text);
}

/* Moves to the next line that could tell the format, and splits it. */
static bool next_clue(struct reader *reader)
{
    while (reader_next_line(reader)) {
        struct span text = scan_trim(reader->text);
        if (span_find(text, '\r') < text.size && span_find(text, '\0') == text.size)
            return reader_fail(reader,
                               "only some lines end with CR alone; pipe it through tr '\\r' '\\n'");
        reader->csv.separator = csv_guess_separator(reader->text);
        csv_split(&reader->csv, reader->text);
        if (!is_comment(reader))
            return true;
    }
    return false;
}

static const struct reader_format *recognise_line(const struct reader *reader)
{
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        if (formats[i]->recognise(reader))
            return formats[i];
    return NULL;
}

/* Takes lines up to the first that is of some format. NULL if the file is empty, or on failure. */
static const struct reader_format *recognise(struct reader *reader,
                                             const struct reader_format *wanted)
{
    uint64_t first = 0;
    uint64_t passed = 0;
    uint64_t lost = 0;
    uint64_t first_lost = 0;
    for (; passed < TEXT_TITLES_MAX && next_clue(reader); passed++) {
        first = first ?: reader->line;
        const struct reader_format *format = recognise_line(reader);
        const char *misfit = format ? NULL : misfits_name(reader);
        if (misfit) {
            reader_fail(reader, "%s", misfit);
        } else if (format || (wanted && !is_title(reader))) {
            if (lost)
                skip_counts_add(&reader->origin.left_out,
                                "it comes before the header or the first task", first_lost, lost);
            reader->is_put_back = true;
            return wanted ?: format;
        } else if (!is_title(reader)) {
            first_lost = lost++ ? first_lost : reader->line;
        }
    }
    if (!passed || reader->failed)
        return NULL;
    reader->line = first;
    if (wanted) {
        reader_fail(reader, "these words are no header or row of %s", wanted->name);
    } else {
        char *list = list_formats();
        reader_fail(reader, "unknown format; if it is one of %s, say which with --from", list);
        free(list);
    }
    return NULL;
}

static bool check_losses(const struct trace *trace, bool strict, struct error *error)
{
    const struct trace_origin *origin = trace_origin(trace);
    if (strict && origin->left_out.count)
        return skip_counts_explain(skip_counts_first(&origin->left_out), origin->name, "",
                                   "; without --strict, such rows are left out", error);
    if (strict && origin->unmatched.count)
        return skip_counts_explain(skip_counts_first(&origin->unmatched), origin->name, "",
                                   "; without --strict, such names are ignored", error);
    if (trace_shape(trace)->tasks || !origin->left_out.count)
        return true;
    char *lead = mem_printf("read as %s, no row is usable: ", origin->format);
    skip_counts_explain(skip_counts_first(&origin->left_out), origin->name, lead, "", error);
    free(lead);
    return false;
}

static struct trace *read_lines(struct reader *reader, const struct reader_format *wanted)
{
    const struct reader_format *format = recognise(reader, wanted);
    if (format)
        format->read(reader);
    if (reader->failed) {
        trace_store_destroy(reader->store);
        return NULL;
    }
    format = format ?: wanted ?: &format_jsonl;
    reader->origin.format = format->name;
    struct trace *trace =
        trace_store_finish(reader->store, &reader->origin, format->rules, reader->error);
    if (!trace || check_losses(trace, reader->options->strict, reader->error))
        return trace;
    trace_close(trace);
    return NULL;
}

struct trace *trace_read(const char *path, const struct trace_read_options *options,
                         struct error *error)
{
    const char *name = options->format ?: options->columns ? "sacct" : NULL;
    const struct reader_format *wanted = name ? find_format(name) : NULL;
    if (name && !wanted) {
        char *list = list_formats();
        error_input(error, "--from: '%s' is not one of %s", name, list);
        free(list);
        return NULL;
    }
    struct reader reader = {.options = options, .error = error};
    reader.lines = lines_open_text(path, error);
    if (!reader.lines)
        return NULL;
    reader.store = trace_store_create();
    reader.origin.name = escape_to_name(span_of(input_name_of(path)));
    struct trace *trace = read_lines(&reader, wanted);
    free(reader.origin.name);
    skip_counts_free(&reader.origin.left_out);
    buf_free(&reader.number);
    buf_free(&reader.mended);
    marks_free(&reader.marks);
    csv_free(&reader.csv);
    lines_close(reader.lines);
    return trace;
}
