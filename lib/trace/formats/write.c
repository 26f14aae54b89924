#include "trace/formats/write.h"

#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/words.h"
#include "io/csv.h"
#include "io/escape.h"
#include "trace/formats/native.h"

enum { ALWAYS = 1U << ROW_JOB | 1U << ROW_SUBMIT | 1U << ROW_DURATION };

/* Returns a mask with a bit for each key that the row has. */
static unsigned keys_of(const struct row *row)
{
    return ALWAYS |
           (unsigned)((row->task.size > 0) << ROW_TASK | (row->user.size > 0) << ROW_USER |
                      (row->priority != 0) << ROW_PRIORITY | (row->cpus > 0) << ROW_CPUS |
                      (row->memory > 0) << ROW_MEMORY | (row->gpus > 0) << ROW_GPUS |
                      row->is_within_node << ROW_WITHIN | row->use.has_cpu_time << ROW_CPU_TIME |
                      (row->use.memory > 0) << ROW_MAX_RSS | (row->object.size > 0) << ROW_OBJECT |
                      (row->input_bytes > 0) << ROW_INPUT_BYTES |
                      (row->prefer.size > 0) << ROW_PREFER | (row->after.size > 0) << ROW_AFTER |
                      (row->batch.requested > 0) << ROW_REQUESTED |
                      row->batch.has_wait << ROW_RECORDED_WAIT |
                      (row->batch.nodes > 0) << ROW_NODES |
                      row->batch.is_exclusive << ROW_EXCLUSIVE |
                      (row->batch.partition.size > 0) << ROW_PARTITION);
}

static void write_name(struct buf *out, struct span name, enum trace_write_form form)
{
    if (form == TRACE_WRITE_CSV) {
        csv_write_cell(out, name);
        return;
    }
    buf_add_byte(out, '"');
    escape_json(out, name);
    buf_add_byte(out, '"');
}

static void write_nodes(struct buf *out, struct span nodes, enum trace_write_form form)
{
    bool is_json = form == TRACE_WRITE_JSONL;
    buf_add_text(out, is_json ? "[\"n" : "n");
    for (size_t at = 0; at < nodes.size; at += sizeof(uint32_t)) {
        uint32_t node = 0;
        memcpy(&node, nodes.data + at, sizeof node);
        if (at)
            buf_add_text(out, is_json ? "\",\"n" : " n");
        decimal_write(out, node, 0);
    }
    buf_add_text(out, is_json ? "\"]" : "");
}

static void write_json_list(struct buf *out, struct span words)
{
    char before = '[';
    for (struct span word; words_next(&words, &word); before = ',') {
        buf_add_byte(out, before);
        write_name(out, word, TRACE_WRITE_JSONL);
    }
    buf_add_byte(out, ']');
}

/* Writes the names with spaces between them, or as JSON if that would not read back. */
static void write_csv_list(struct buf *out, struct span words)
{
    AUTO(buf_free) struct buf cell = {0};
    bool is_plain = words.data[0] != '[';
    for (struct span rest = words, word; words_next(&rest, &word);) {
        is_plain &= !native_would_split(word);
        buf_add_text(&cell, cell.size ? " " : "");
        buf_add(&cell, word);
    }
    if (!is_plain) {
        cell.size = 0;
        write_json_list(&cell, words);
    }
    csv_write_cell(out, buf_span(&cell));
}

static void write_value(struct buf *out, const struct row *row, enum row_key key,
                        enum trace_write_form form)
{
    switch (key) {
    case ROW_JOB:
    case ROW_TASK:
        write_name(out, key == ROW_JOB ? row->job : row->task, form);
        break;
    case ROW_USER:
    case ROW_OBJECT:
        write_name(out, key == ROW_USER ? row->user : row->object, form);
        break;
    case ROW_SUBMIT:
    case ROW_DURATION:
        decimal_write(out, key == ROW_SUBMIT ? row->submit : row->duration, 9);
        break;
    case ROW_PRIORITY:
    case ROW_INPUT_BYTES:
        decimal_write(out, key == ROW_PRIORITY ? row->priority : (int64_t)row->input_bytes, 0);
        break;
    case ROW_CPUS:
    case ROW_MEMORY:
        decimal_write_real(out, key == ROW_CPUS ? row->cpus : row->memory);
        break;
    case ROW_GPUS:
    case ROW_NODES:
        decimal_write(out, key == ROW_GPUS ? row->gpus : row->batch.nodes, 0);
        break;
    case ROW_REQUESTED:
    case ROW_RECORDED_WAIT:
        decimal_write(out, key == ROW_REQUESTED ? row->batch.requested : row->batch.wait, 9);
        break;
    case ROW_PARTITION:
        write_name(out, row->batch.partition, form);
        break;
    case ROW_WITHIN:
    case ROW_EXCLUSIVE:
        write_name(out, span_of("node"), form);
        break;
    case ROW_CPU_TIME:
        decimal_write(out, row->use.cpu_time, 9);
        break;
    case ROW_MAX_RSS:
        decimal_write_real(out, row->use.memory);
        break;
    case ROW_PREFER:
        write_nodes(out, row->prefer, form);
        break;
    default:
        (form == TRACE_WRITE_CSV ? write_csv_list : write_json_list)(out, row->after);
    }
}

static void write_object(struct buf *out, const struct row *row)
{
    for (unsigned keys = keys_of(row); keys; keys &= keys - 1) {
        enum row_key key = (enum row_key)__builtin_ctz(keys);
        buf_add(out, (struct span){key == ROW_JOB ? "{\"" : ",\"", 2});
        buf_add(out, row_keys[key]);
        buf_add(out, (struct span){"\":", 2});
        write_value(out, row, key, TRACE_WRITE_JSONL);
    }
    buf_add(out, (struct span){"}\n", 2});
}

/* Writes the cells of `row`, or the header if that is NULL. */
static void write_cells(struct buf *out, const struct row *row, unsigned columns)
{
    unsigned present = row ? keys_of(row) : 0;
    for (; columns; columns &= columns - 1) {
        enum row_key key = (enum row_key)__builtin_ctz(columns);
        if (!row)
            buf_add(out, row_keys[key]);
        else if (present & 1U << key)
            write_value(out, row, key, TRACE_WRITE_CSV);
        buf_add_byte(out, columns & (columns - 1) ? ',' : '\n');
    }
}

bool trace_write(struct trace *trace, enum trace_write_form form, struct output *output,
                 progress_reporter *progress, struct error *error)
{
    unsigned columns = ALWAYS;
    if (form == TRACE_WRITE_CSV) {
        for (trace_rewind(trace); trace_next(trace);)
            columns |= keys_of(trace_row(trace));
        write_cells(output_buffer(output), NULL, columns);
    }
    trace_rewind(trace);
    for (uint64_t count = 0; trace_next(trace); count++) {
        if (progress && count % TRACE_PROGRESS_STEP == 0)
            progress("writing", count, trace->shape.tasks);
        if (form == TRACE_WRITE_CSV)
            write_cells(output_buffer(output), trace_row(trace), columns);
        else
            write_object(output_buffer(output), trace_row(trace));
    }
    return trace_check(trace, error);
}
