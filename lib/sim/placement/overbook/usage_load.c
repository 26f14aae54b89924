/* The file of --usage, which holds either distributions or the samples to make them from. */

#include <string.h>
#include <sys/stat.h>

#include "base/idmap.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/csv.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/json_lines.h"
#include "io/text.h"
#include "sim/placement/overbook/samples.h"
#include "sim/placement/overbook/usage.h"

/* Enough for the distributions of a million jobs. */
enum { TEXT_MAX = 256 << 20, PEEK_SIZE = 64 * 1024 };

/* A row of JSON Lines is an object too, but has keys that a document has only further in. */
static bool starts_with_row(struct span text)
{
    struct span line = {"", 0};
    while ((!line.size || strchr("#/", line.data[0])) && span_split(&text, '\n', &line))
        line = scan_trim(line);
    if (!scan_text(&line, "{"))
        return line.size;
    if (!line.size) /* it is spread over lines */
        line = (struct span){text.data, span_find(text, '}')};
    static const char *const keys[] = {"\"cpus\"", "\"memory\"", "\"submit_s\""};
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        if (span_search(line, keys[i]) < span_find(line, '{'))
            return true;
    return false;
}

/* How many lines come before a header or an object, and cannot be damaged rows. */
static uint64_t count_titles(struct span text)
{
    struct csv csv = {0};
    uint64_t count = 0;
    bool found = false, may_precede_json = true;
    for (struct span line; !found && span_split(&text, '\n', &line); count += !found) {
        line = scan_trim(line);
        csv.separator = csv_guess_separator(line);
        csv_split(&csv, line);
        found = csv_find(&csv, "cpus", 0) != CSV_ABSENT ||
                csv_find(&csv, "memory", 0) != CSV_ABSENT ||
                (may_precede_json && (span_starts_with(line, "{") || json_lines_opens(line)));
        may_precede_json &= text_is_above_json(line);
    }
    csv_free(&csv);
    return found ? count : 0;
}

/* What is read from a pipe is gone, so that has to be a document. */
static bool holds_samples(const char *path, uint64_t *titles)
{
    struct stat status;
    struct error unused;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct input *input = input_open_text(path, &unused);
    if (!input)
        return false;
    struct buf start = {0};
    buf_add(&start, input_peek(input, PEEK_SIZE));
    *titles = count_titles(buf_span(&start));
    text_blank_above_json(&start);
    bool has_rows = starts_with_row(buf_span(&start));
    buf_free(&start);
    input_close(input);
    return has_rows;
}

/* A row that would be left out is an error, since the library cannot warn of it. */
static json_t *read_samples(const char *path, uint64_t titles, struct error *error)
{
    struct skip_counts left_out = {0};
    json_t *document = samples_read(path, (struct trace_read_options){0}, BY_JOB, &left_out, error);
    for (size_t i = 0; document && i < left_out.count; i++) {
        const struct skip_counts_entry *entry = &left_out.entries[i];
        if (entry->line && entry->line <= titles && entry->count <= titles)
            continue;
        skip_counts_explain(entry, path, "",
                            "; to leave such rows out, pass the file through trace-replay usage",
                            error);
        json_decref(document);
        document = NULL;
    }
    skip_counts_free(&left_out);
    return document;
}

static struct usage *read_usage(const char *path, struct error *error)
{
    uint64_t titles = 0;
    json_t *document = holds_samples(path, &titles)
                           ? read_samples(path, titles, error)
                           : json_document_read_up_to(path, USAGE_FORMAT, TEXT_MAX, error);
    struct usage *usage = document ? usage_from_json(document, error) : NULL;
    if (document && !usage)
        error_add_context(error, "%s", input_name_of(path));
    json_decref(document);
    return usage;
}

const struct usage *usage_load(const char *path, struct error *error)
{
    static struct idmap loaded; /* by the hash of the path */
    uint64_t key = row_hash(span_of(path));
    struct usage *usage = idmap_get(&loaded, key);
    if (!usage && (usage = read_usage(path, error)))
        idmap_put(&loaded, key, usage);
    return usage;
}
