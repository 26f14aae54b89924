#include "fabric/list_file.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/table.h"

enum { FILE_SIZE_MAX = 16 << 20, TITLE_SIZE_MAX = 200 };

static const struct table_column columns[] = {
    {.names = "host hosts hostname hostnames host_name host_names hostlist host_list node nodes "
              "nodename node_name nodelist node_list machine machines name names failure failures "
              "failed failed_links failed_cables failed_ports failed_nodes failed_hosts "
              "failed_switches cable cables link links port ports switch switches"},
    {0},
};

struct span list_file_entry(struct csv *row, const struct names *names, struct span line)
{
    line = scan_trim(line);
    bool is_padded = line.size && strchr(",;|", line.data[line.size - 1]);
    if ((!is_padded && !span_starts_with(line, "\"")) || names_find(names, line))
        return line;
    row->separator = is_padded ? line.data[line.size - 1] : '\t';
    return csv_split(row, line) && csv_width(row) <= 1 ? row->cells[0] : line;
}

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte) || byte & 0x80;
}

/* Takes the next stem, which is a run of letters: "leaf" in leaf3, or "h" in h12. A single letter
 * counts only before a digit. */
static bool next_stem(struct span *rest, struct span *stem)
{
    for (; rest->size; *rest = span_skip(*rest, 1)) {
        *stem = (struct span){rest->data, 0};
        while (stem->size < rest->size && is_letter(rest->data[stem->size]))
            stem->size++;
        *rest = span_skip(*rest, stem->size);
        if (stem->size > 1 || (stem->size && rest->size && isdigit((unsigned char)rest->data[0])))
            return true;
    }
    return false;
}

static bool shares_stem(struct span line, const char *name)
{
    for (struct span rest = span_of(name), own; next_stem(&rest, &own);)
        for (struct span text = line, stem; next_stem(&text, &stem);)
            if (stem.size == own.size && strncasecmp(stem.data, own.data, own.size) == 0)
                return true;
    return false;
}

/* Whether `text` starts with a node, which may be given by its GUID, or has the stem of a name. */
static bool resembles_node(const struct names *names, struct span text)
{
    const struct fabric *fabric = names->fabric;
    struct span first = {text.data, 0};
    while (first.size < text.size && !strchr(" \t:[", text.data[first.size]))
        first.size++;
    bool resembles = names_find(names, first);
    for (uint32_t i = 0; !resembles && i < fabric->switch_count; i++)
        resembles = shares_stem(text, fabric->switches[i].name);
    for (uint32_t i = 0; !resembles && i < fabric->host_count; i++)
        resembles = shares_stem(text, fabric->hosts[i].name);
    return resembles;
}

static bool has_any(struct span text, const char *signs)
{
    while (*signs && span_find(text, *signs) == text.size)
        signs++;
    return *signs;
}

/* A title goes on after a blank with a word of letters, has none of the signs of a pattern or an
 * MPI host file, and resembles no node. A slip in typing an entry does not give that. */
static bool is_title(const struct names *names, struct span line)
{
    line.size = span_search(line, " # ");
    bool has_word = false;
    struct span rest = line, word, stem;
    for (scan_word(&rest, &word); scan_word(&rest, &word);)
        has_word |=
            next_stem(&(struct span){word.data, word.size}, &stem) && stem.size == word.size;
    return has_word && line.size <= TITLE_SIZE_MAX && !has_any(line, "*?=") &&
           !resembles_node(names, line);
}

static bool is_underline(struct span line)
{
    while (scan_text(&line, "-") || scan_text(&line, "=")) {
    }
    return !line.size;
}

struct reader {
    const struct names *names;
    struct csv row;
    enum { NO_HEADER, ONE_COLUMN, COLUMNS } header;
};

/* Whether the row has several cells, of which one names the column and none could be an entry. */
static bool is_wide_header(const struct csv *row, const struct names *names)
{
    bool has_column = false;
    for (size_t i = 0; i < row->count; i++) {
        struct span cell = row->cells[i];
        if (names_find(names, cell) ||
            (has_any(cell, "0123456789:[*?") && resembles_node(names, cell)))
            return false;
        has_column |= table_find_column(columns, cell) != CSV_ABSENT;
    }
    return has_column && csv_width(row) > 1;
}

/* An entry may hold any separator. So the line is judged whole, when the table tries blanks. */
static bool is_start(const struct table *table, void *context)
{
    struct reader *reader = context;
    struct span line = list_file_entry(&reader->row, reader->names, table->source->text);
    if (names_find(reader->names, line))
        return true;
    if (table->row.separator != CSV_BLANKS)
        return (reader->header = is_wide_header(&table->row, reader->names) ? COLUMNS : NO_HEADER);
    if (is_underline(line))
        return false;
    struct span heading = {line.data, line.size - (line.data[line.size - 1] == ':')};
    if (table_find_column(columns, heading) != CSV_ABSENT)
        reader->header = ONE_COLUMN;
    else if (!is_title(reader->names, line))
        return true;
    source_warn(table->source, "'%.*s' names nothing in the fabric, and is skipped as a title",
                SPAN_BRIEF(line));
    return reader->header;
}

static bool next_entry(struct table *table, struct reader *reader, struct span *entry)
{
    struct source *source = table->source;
    if (!(reader->header == COLUMNS ? table_next_row(table) : source_next_line(source)))
        return false;
    if (reader->header != COLUMNS) {
        *entry = list_file_entry(&reader->row, reader->names, source->text);
        return true;
    }
    *entry = table_cell(table, 0);
    if (csv_width(&table->row) > table->width)
        return source_fail(
            source, "the row has more cells than the header; quote a cell that holds a separator");
    return entry->size || source_fail(source, "the row has no entry in the header's column; if the "
                                              "header is a title, put a # before it");
}

bool list_file_read(const char *path, const struct names *names, list_file_taker *take,
                    void *context, error_warner *warn, struct error *error)
{
    struct source source = {.size_limit = FILE_SIZE_MAX, .refuses_nul = true, .warn = warn};
    AUTO(table_free) struct table table = {.source = &source};
    struct reader reader = {.names = names};
    source_open(&source, path, error);
    bool found = table_find_start(&table, is_start, &reader);
    if (!found && source.line)
        source_fail(&source, "no line names a node; did the command that made the file fail?");
    else if (found && reader.header == NO_HEADER)
        source_put_back(&source);
    else if (reader.header == COLUMNS && table_take_header(&table, columns))
        source_warn(&source, "only the column '%.*s' is read", SPAN_BRIEF(table_cell(&table, 0)));
    uint64_t first_line = source.line;
    bool has_entry = false;
    for (struct span entry; next_entry(&table, &reader, &entry);) {
        if (!entry.size || (!has_entry && is_underline(entry) && !names_find(names, entry)))
            continue;
        has_entry = true;
        if (!take(context, entry, source.line)) {
            struct error cause = *error;
            source_fail(&source, "%s%s", cause.text,
                        source.line == first_line ? "; if the line is a title, put a # before it"
                                                  : "");
        }
    }
    csv_free(&reader.row);
    source_close(&source);
    return !source.failed;
}
