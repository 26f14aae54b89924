#include "ocs/read/nfdump_table.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "ocs/read/flow_list.h"
#include "ocs/read/nfdump.h"

/* A row of -o pipe has so many, of which the first are the address family and the start. */
enum { PIPE_CELLS = 22 };

enum { TEXT_WORDS_MIN = 8 }; /* in a record of any of nfdump's own forms of text */

/* The names are those of CSV until version 1.7.4, of CSV since then, and of the text. */
static const struct table_column columns[] = {
    [NFDUMP_SRC] = {"sa srcaddr srcnet src_ip_addr src_ip_addr:port src_ip_addr(..) "
                    "src_ip_addr(..):port src_network",
                    .is_needed = true},
    [NFDUMP_DST] = {"da dstaddr dstnet dst_ip_addr dst_ip_addr:port dst_ip_addr(..) "
                    "dst_ip_addr(..):port dst_network",
                    .is_needed = true},
    [NFDUMP_BYTES] = {"ibyt bytes inbytes in_byte", .is_needed = true, .is_number = true},
    [NFDUMP_REVERSE_BYTES] = {.names = "obyt outbytes out_byte"},
    [NFDUMP_FIRST] = {.names = "ts firstseen date_first_seen date_flow_start date_first_seen_(raw) "
                               "first_seen_raw first_seen_gmt"},
    [NFDUMP_LAST] = {.names = "te lastseen date_last_seen last_seen_raw last_seen_gmt"},
    [NFDUMP_DURATION] = {.names = "td duration"},
    [NFDUMP_EVENT_TIME] = {.names = "eventtime event_time"},
    {0},
};

/* With -q, CSV has no header. Each of these is what it would have started with. */
static const char *const omitted_headers[] = {
    "ts,te,td,sa,da,sp,dp,pr,flg,fwd,stos,ipkt,ibyt,opkt,obyt",
    "firstSeen,duration,proto,srcAddr,srcPort,dstAddr,dstPort,packets,bytes,flows",
};

struct reader {
    struct table *table;
    bool has_port[2];    /* of the source and the destination, in text */
    bool expects_totals; /* the row of numbers in the summary of CSV */
};

static bool is_one_of(struct span word, const char *words)
{
    for (struct span rest = span_of(words), one; span_split(&rest, ' ', &one);)
        if (span_equal(word, one))
            return true;
    return false;
}

/* Whether two words of a header are of one heading. */
static bool continues_heading(struct span last, struct span next)
{
    return is_one_of(last, "Date First Last first last flow Src Dst X-Src X-Dst X-late In Out") ||
           is_one_of(next, "IP time raw (raw) GMT") || span_starts_with(next, "Addr");
}

/* Whether two words of a row are one value: a date or days and a time, or a scaled amount. */
static bool continues_value(struct span last, struct span next)
{
    if (!isdigit((unsigned char)last.data[0]))
        return false;
    if (next.size == 1)
        return is_one_of(next, "M G T");
    return next.size > 2 && next.data[2] == ':' &&
           ((last.size > 4 && last.data[4] == '-') ||
            (last.data[last.size - 1] == 'd' && !field_has(last, ':')));
}

/* Makes cells of a row of words, and drops the arrows between addresses. */
static void join_words(struct csv *row, bool (*continues)(struct span last, struct span next))
{
    size_t count = 0;
    struct span last = {0};
    for (size_t i = 0; i < row->count; i++) {
        struct span word = row->cells[i];
        if (!word.size || span_is(word, "->") || span_is(word, "<->"))
            continue;
        if (count && word.data == last.data + last.size + 1 && continues(last, word))
            row->cells[count - 1].size += word.size + 1;
        else
            row->cells[count++] = word;
        last = word;
    }
    row->count = count;
}

static bool is_text_header(struct span line)
{
    struct span rest = line;
    if (scan_text(&rest, "Date first seen") || scan_text(&rest, "Date flow start"))
        return !scan_text(&rest, ":"); /* or it is a title */
    return span_search(line, "Src IP Addr") < line.size &&
           span_search(line, "Dst IP Addr") < line.size;
}

static bool is_date(struct span cell)
{
    int64_t date = 0;
    return field_parse_date(cell, &date);
}

static bool is_address(struct span cell)
{
    struct subnet address;
    return address_map_parse(cell, &address);
}

static const char *find_omitted_header(const struct csv *row)
{
    if (row->count < 10 || !is_date(row->cells[0]) || !is_address(row->cells[3]))
        return NULL;
    if (row->count >= 15 && is_date(row->cells[1]) && is_address(row->cells[4]))
        return omitted_headers[0];
    return row->count == 10 && is_address(row->cells[5]) ? omitted_headers[1] : NULL;
}

/* An address is followed by :PORT, or in IPv6 by .PORT, and ICMP has TYPE.CODE for a port. A
 * country may come before that. */
static struct span cut_port(struct span cell, bool has_port)
{
    size_t end = span_find(cell, '(');
    if (has_port && end == cell.size) {
        bool is_ipv6 = span_find(cell, ':') < span_find_last(cell, ':');
        end =
            span_search(cell, "..") < cell.size ? cell.size : span_find(cell, is_ipv6 ? '.' : ':');
    }
    return (struct span){cell.data, end};
}

/* Whether the row has a date, and an arrow before an address, as a record of the text does. */
static bool is_text_record(const struct csv *row, struct span line)
{
    if (row->count < TEXT_WORDS_MIN || !field_has(row->cells[0], '-') ||
        !is_date((struct span){line.data, MIN(line.size, sizeof "2024-03-01 09:30:00" - 1)}))
        return false;
    for (size_t i = 1; i + 1 < row->count; i++)
        if (is_one_of(row->cells[i], "-> <->"))
            return is_address(cut_port(row->cells[i + 1], true)) ||
                   span_search(row->cells[i + 1], "..") < row->cells[i + 1].size;
    return false;
}

/* Returns what to do about an output that cannot be read, or NULL if the row starts none such. */
static const char *find_advice(const struct table *table)
{
    const struct csv *row = &table->row;
    struct span line = scan_trim(table->source->text);
    if (span_is(csv_cell(row, 0), "ts") && span_is(csv_cell(row, 4), "val"))
        return "nfdump -s counts single addresses or ports; give -A srcip,dstip in its place";
    if (row->separator == '|' && row->count == PIPE_CELLS && is_one_of(row->cells[0], "2 10") &&
        row->cells[1].size == NFDUMP_MILLISECOND_DIGITS)
        return "this is from nfdump -o pipe; give -o csv";
    if (row->separator != CSV_BLANKS)
        return NULL;
    if (span_is(line, "Flow Record:"))
        return "this is from nfdump -o raw; give -o csv";
    if (is_text_record(row, line))
        return "nfdump's text needs its header; leave out -q, or give -o csv";
    return NULL;
}

bool nfdump_table_is_start(const struct table *table)
{
    struct span line = table->source->text;
    if (table->row.separator == CSV_BLANKS &&
        (is_text_header(line) || nfdump_is_empty_notice(line)))
        return true;
    if (table_is_header(table, flow_list_columns))
        return false;
    return find_omitted_header(&table->row) || find_advice(table) ||
           (table->row.separator != CSV_BLANKS && table_is_header(table, columns));
}

static bool take_text_header(struct reader *reader)
{
    struct table *table = reader->table;
    join_words(&table->row, continues_heading);
    if (!table_is_header(table, columns))
        return source_fail(table->source, "nfdump's text lacks the source, the destination or the "
                                          "bytes; give -o csv, and for sums -A srcip,dstip");
    if (!table_take_header(table, columns))
        return false;
    for (size_t field = NFDUMP_SRC; field <= NFDUMP_DST; field++)
        reader->has_port[field] = field_has(table_cell(table, field), ':');
    return true;
}

static bool take_omitted_header(struct table *table, const char *header)
{
    char separator = table->row.separator;
    size_t width = table->row.count;
    table->row.separator = ',';
    csv_split(&table->row, span_of(header));
    bool done = table_take_header(table, columns);
    table->row.separator = separator;
    table->width = width;
    source_put_back(table->source);
    return done;
}

/* Whether the row is one of those around the records. Joined files have them in between. */
static bool is_summary(struct reader *reader)
{
    static const char *const starts[] = {"Summary",       "Time window:",     "Total flows", "Sys:",
                                         "Total records", "Aggregated flows", "Top "};
    const struct table *table = reader->table;
    struct span line = table->source->text;
    bool is_totals = reader->expects_totals && !is_address(table_cell(table, NFDUMP_SRC));
    reader->expects_totals = span_search(line, "avg_bps") < line.size;
    if (is_totals || reader->expects_totals)
        return true;
    while (line.size && !isalnum((unsigned char)line.data[0])) /* empty cells, and quotes */
        line = span_skip(line, 1);
    if (!line.size || !isupper((unsigned char)line.data[0]))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++)
        if (scan_text(&line, starts[i]))
            return true;
    return nfdump_is_empty_notice(line);
}

static bool read_row(struct reader *reader, struct nfdump *export)
{
    struct table *table = reader->table;
    struct csv *row = &table->row;
    if (is_summary(reader))
        return true;
    if (row->separator == CSV_BLANKS && is_text_header(table->source->text))
        return take_text_header(reader);
    if (row->separator == CSV_BLANKS)
        join_words(row, continues_value);
    if (!table->columns)
        return source_fail(table->source, "a record comes before nfdump's header");
    if (row->count < table->width || csv_width(row) > table->width)
        return source_fail(table->source, "the record has %zu cells, and the header %zu%s",
                           row->count, table->width,
                           row->separator == CSV_BLANKS ? "; give nfdump -o csv" : "");
    struct span values[NFDUMP_FIELD_COUNT];
    for (size_t field = 0; field < NFDUMP_FIELD_COUNT; field++)
        values[field] = table_cell(table, field);
    for (size_t field = NFDUMP_SRC; row->separator == CSV_BLANKS && field <= NFDUMP_DST; field++)
        values[field] = cut_port(values[field], reader->has_port[field]);
    return nfdump_add(export, values);
}

static bool take_start(struct table *table)
{
    const char *advice = find_advice(table), *header = find_omitted_header(&table->row);
    if (advice)
        return source_fail(table->source, "%s", advice);
    if (table->row.separator == CSV_BLANKS) {
        source_put_back(table->source);
        return true;
    }
    return table_check_preamble(table, 0) &&
           (header ? take_omitted_header(table, header) : table_take_header(table, columns));
}

bool nfdump_table_read(struct builder *builder)
{
    struct reader reader = {.table = &builder->table};
    struct nfdump *export = nfdump_create(builder);
    take_start(reader.table);
    while (table_next_row(reader.table))
        read_row(&reader, export);
    return nfdump_finish(export);
}
