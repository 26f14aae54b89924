#include "fabric/list_file.h"

#include <ctype.h>
#include <string.h>

#include "base/scan.h"
#include "io/table.h"

enum { FILE_SIZE_MAX = 16 << 20, TITLE_SIZE_MAX = 200 };

static const struct table_column columns[] = {
    {.names = "host hosts hostname hostnames host_name host_names hostlist host_list node nodes "
              "nodename "
              "node_name "
              "nodelist node_list machine machines name names failure failures failed failed_links "
              "failed_cables "
              "failed_ports failed_nodes failed_hosts failed_switches cable cables link links port "
              "ports "
              "switch switches"},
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

/* A title goes on after a blank with a word of letters, has none of the signs of a pattern or an
 * MPI host file, and shares no stem with any name. A slip in typing an entry does not give that. */
static bool is_title(const struct fabric *fabric, struct span line)
{
    line.size = span_search(line, " # ");
    bool has_word = false;
    struct span rest = line, word, stem;
    for (scan_word(&rest, &word); scan_word(&rest, &word);)
        has_word |=
            next_stem(&(struct span){word.data, word.size}, &stem) && stem.size == word.size;
    bool may_be_entry = !has_word || line.size > TITLE_SIZE_MAX;
    for (const char *sign = "*?="; *sign; sign++)
        may_be_entry |= span_find(line, *sign) < line.size;
    for (uint32_t i = 0; !may_be_entry && i < fabric->switch_count; i++)
        may_be_entry = shares_stem(line, fabric->switches[i].name);
    for (uint32_t i = 0; !may_be_entry && i < fabric->host_count; i++)
        may_be_entry = shares_stem(line, fabric->hosts[i].name);
    return !may_be_entry;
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
};

/* An entry may hold any separator, so the line is judged whole, at the table's last trial. */
static bool is_first_entry(const struct table *table, void *context)
{
    struct reader *reader = context;
    if (table->row.separator != CSV_BLANKS)
        return false;
    struct span line = list_file_entry(&reader->row, reader->names, table->source->text);
    if (names_find(reader->names, line))
        return true;
    if (is_underline(line))
        return false;
    struct span heading = {line.data, line.size - (line.data[line.size - 1] == ':')};
    if (table_find_column(columns, heading) == CSV_ABSENT && !is_title(reader->names->fabric, line))
        return true;
    source_warn(table->source, "'%.*s' names nothing in the fabric, and is skipped as a title",
                SPAN_BRIEF(line));
    return false;
}

bool list_file_read(const char *path, const struct names *names, list_file_taker *take,
                    void *context, error_warner *warn, struct error *error)
{
    struct source source = {.size_limit = FILE_SIZE_MAX, .refuses_nul = true, .warn = warn};
    struct table table = {.source = &source};
    struct reader reader = {.names = names};
    source_open(&source, path, error);
    bool more = table_find_start(&table, is_first_entry, &reader);
    if (!more && source.line)
        source_fail(&source, "no line names a node; did the command that made the file fail?");
    for (uint64_t first_line = source.line; more; more = source_next_line(&source)) {
        struct span entry = list_file_entry(&reader.row, names, source.text);
        if (entry.size && !take(context, entry, source.line)) {
            struct error cause = *error;
            source_fail(&source, "%s%s", cause.text,
                        source.line == first_line ? "; if the line is a title, put a # before it"
                                                  : "");
        }
    }
    csv_free(&reader.row);
    table_free(&table);
    source_close(&source);
    return !source.failed;
}
