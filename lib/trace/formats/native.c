#include "trace/formats/native.h"

#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/words.h"
#include "io/json_scan.h"

void native_free(struct native *native)
{
    buf_free(&native->prefer);
    buf_free(&native->after);
    buf_free(&native->nodes);
}

static size_t first_item_size(struct span text)
{
    size_t size = 0;
    while (size < text.size && !strchr(" \t\r\n,;|", text.data[size]))
        size++;
    return size;
}

void native_split(struct buf *words, struct span text)
{
    for (size_t size = 0; text.size; text = span_skip(text, size + 1)) {
        size = first_item_size(text);
        if (size)
            words_add(words, (struct span){text.data, size});
    }
}

bool native_would_split(struct span name)
{
    return first_item_size(name) < name.size;
}

static bool read_list(struct buf *words, struct span cell)
{
    words->size = 0;
    if (!cell.size)
        return true;
    if (cell.data[0] != '[') {
        native_split(words, cell);
        return true;
    }
    AUTO(json_scan_free) struct json_scan json = {0};
    json_scan_start(&json, cell);
    return json_scan_words(&json, words) && json_scan_is_at_end(&json);
}

bool native_read_lists(struct native *native, struct reader *reader)
{
    return (read_list(&native->prefer, native->values[ROW_PREFER]) &&
            read_list(&native->after, native->values[ROW_AFTER])) ||
           reader_skip(reader, "`prefer` or `after` is not a list of names");
}

bool native_check_width(struct reader *reader)
{
    const struct table *table = &reader->table;
    if (table->row.count > table->width && csv_width(&table->row) > table->width)
        return reader_skip(reader, "the row has more cells than the header");
    if (table->row.separator == CSV_BLANKS && table->row.count < table->width)
        return reader_skip(reader, "the row has fewer cells than the header");
    return true;
}

static bool read_nodes(struct native *native, struct reader *reader)
{
    native->nodes.size = 0;
    for (struct span rest = buf_span(&native->prefer), name; words_next(&rest, &name);) {
        struct span digits = name;
        uint32_t node = 0;
        scan_text(&digits, "n");
        if (!scan_number(&digits, ROW_COUNT_MAX - 1, &node) || digits.size)
            return reader_skip_value(reader, "a node in `prefer` is not named as n0 or n17", name);
        buf_add(&native->nodes, (struct span){(const char *)&node, sizeof node});
    }
    native->row.prefer = (struct span){native->nodes.data, native->nodes.size};
    return true;
}

static bool read_counts(struct native *native, struct reader *reader)
{
    struct span text = native->values[ROW_PRIORITY];
    int64_t priority = 0;
    int64_t bytes = 0;
    if (text.size && !reader_normalize(reader, &text, TABLE_WHOLE))
        return false;
    if (text.size && !decimal_parse_whole(text, &priority))
        return reader_skip_value(reader, "`priority` is not a whole number of 64 bits", text);
    text = native->values[ROW_INPUT_BYTES];
    if (text.size && !reader_normalize(reader, &text, TABLE_WHOLE))
        return false;
    if (text.size && (!decimal_parse_whole(text, &bytes) || bytes < 0))
        return reader_skip_value(reader, "`input_bytes` is not a whole number from 0 up", text);
    native->row.priority = priority;
    native->row.input_bytes = (uint64_t)bytes;
    return true;
}

static bool read_times(struct native *native, struct reader *reader)
{
    const struct span *values = native->values;
    if (!values[ROW_SUBMIT].size || !values[ROW_DURATION].size)
        return reader_skip(reader, values[ROW_SUBMIT].size ? "`duration_s` is missing"
                                                           : "`submit_s` is missing");
    return reader_time(reader, values[ROW_SUBMIT], 9, &native->row.submit) &&
           reader_time(reader, values[ROW_DURATION], 9, &native->row.duration) &&
           (native->row.submit >= 0 || reader_skip(reader, "`submit_s` is negative"));
}

/* Few traces have any of these keys. */
static inline bool read_placement_and_use(struct native *native, struct reader *reader)
{
    const struct span *values = native->values;
    struct row *row = &native->row;
    row->gpus = 0;
    row->use = (struct row_use){0};
    row->is_within_node = values[ROW_WITHIN].size;
    if (row->is_within_node && !csv_is_called(values[ROW_WITHIN], span_of("node")))
        return reader_skip_value(reader, "`within` is not `node`", values[ROW_WITHIN]);
    return (!values[ROW_GPUS].size || reader_gpus(reader, values[ROW_GPUS], &row->gpus)) &&
           (!(values[ROW_CPU_TIME].size | values[ROW_MAX_RSS].size) ||
            reader_use(reader, values[ROW_CPU_TIME], values[ROW_MAX_RSS], &row->use));
}

static bool read_node_count(struct reader *reader, struct span text, uint32_t *nodes)
{
    int64_t count = 0;
    if (!reader_normalize(reader, &text, TABLE_WHOLE))
        return false;
    if (!decimal_parse_whole(text, &count) || count < 0 || count > ROW_COUNT_MAX)
        return reader_skip_value(reader, "`nodes` is not a whole number from 0 to a billion", text);
    *nodes = (uint32_t)count;
    return true;
}

static bool read_exclusive(struct reader *reader, struct span text, bool *is_exclusive)
{
    static const char *const words[] = {"no", "false", "0", "node", "yes", "true", "1"};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (csv_is_called(text, span_of(words[i]))) {
            *is_exclusive = i >= 3;
            return true;
        }
    return reader_skip_value(reader, "`exclusive` is not `node`, true or false", text);
}

static inline bool read_batch(struct native *native, struct reader *reader)
{
    const struct span *values = native->values;
    struct row_batch *batch = &native->row.batch;
    *batch = (struct row_batch){.partition = values[ROW_PARTITION],
                                .has_wait = values[ROW_RECORDED_WAIT].size > 0};
    return (!values[ROW_REQUESTED].size ||
            reader_time(reader, values[ROW_REQUESTED], 9, &batch->requested)) &&
           (!batch->has_wait || reader_time(reader, values[ROW_RECORDED_WAIT], 9, &batch->wait)) &&
           (!values[ROW_NODES].size || read_node_count(reader, values[ROW_NODES], &batch->nodes)) &&
           (!values[ROW_EXCLUSIVE].size ||
            read_exclusive(reader, values[ROW_EXCLUSIVE], &batch->is_exclusive));
}

static void add_sample(struct native *native, struct reader *reader)
{
    const struct span *values = native->values;
    struct row *row = &native->row;
    *row = (struct row){.job = values[ROW_JOB], .user = values[ROW_USER]};
    if (!values[ROW_CPUS].size && !values[ROW_MEMORY].size) {
        reader_skip(reader, "it has neither `cpus` nor `memory`");
    } else if (reader_amount(reader, values[ROW_CPUS], &row->cpus) &&
               reader_amount(reader, values[ROW_MEMORY], &row->memory)) {
        row->cpus = values[ROW_CPUS].size ? row->cpus ?: READ_MEASURED_ZERO : 0;
        row->memory = values[ROW_MEMORY].size ? row->memory ?: READ_MEASURED_ZERO : 0;
        reader_add(reader, row);
    }
}

void native_add(struct native *native, struct reader *reader)
{
    const struct span *values = native->values;
    if (reader->options->are_samples &&
        !(values[ROW_SUBMIT].size && values[ROW_CPU_TIME].size + values[ROW_MAX_RSS].size)) {
        add_sample(native, reader);
        return;
    }
    struct row *row = &native->row;
    row->prefer.size = 0;
    if (!read_times(native, reader) || !reader_amount(reader, values[ROW_CPUS], &row->cpus) ||
        !reader_amount(reader, values[ROW_MEMORY], &row->memory) || !read_counts(native, reader) ||
        !read_placement_and_use(native, reader) || !read_batch(native, reader) ||
        (native->prefer.size && !read_nodes(native, reader)))
        return;
    row->job = values[ROW_JOB];
    if (!row->job.size) /* the task is then a job of its own */
        row->job = values[ROW_TASK].size ? values[ROW_TASK] : reader_name_by_line(reader, "line");
    row->task = values[ROW_TASK];
    row->user = values[ROW_USER];
    row->object = values[ROW_OBJECT];
    row->after = (struct span){native->after.data, native->after.size};
    reader_add(reader, row);
}
