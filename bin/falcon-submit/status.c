#include "status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/submit/detached/task_list.h"
#include "falcon/submit/progress.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "settings.h"

/* The table of tasks is aligned so many rows at a time, so that it can stream. */
enum { BLOCK_ROWS = 1000, SHOWN_ID_MAX = 40 };

static json_t *count_by_node(const struct status_file *file)
{
    json_t *nodes = json_object();
    for (size_t i = 0; i < file->run_count; i++) {
        const char *node = file->runs[i].node;
        json_int_t count = json_integer_value(json_object_get(nodes, node));
        json_object_set_new(nodes, node, json_integer(count + 1));
    }
    return nodes;
}

static json_t *describe_nodes(json_t *nodes)
{
    AUTO(buf_free) struct buf text = {0};
    const char *node = NULL;
    json_t *count = NULL;
    json_object_foreach (nodes, node, count) {
        buf_printf(&text, "%s%lld on %s", text.size ? ", " : "", json_integer_value(count), node);
    }
    return text.size ? json_string(buf_text(&text)) : NULL;
}

static json_t *describe_duration(double seconds)
{
    AUTO(buf_free) struct buf text = {0};
    buf_add_text(&text, "about ");
    progress_write_duration(&text, seconds);
    return json_string(buf_text(&text));
}

static json_t *number(uint64_t value)
{
    return json_integer((json_int_t)value);
}

/* The table leaves out what is empty, and has words where JSON has structure. */
static json_t *describe_progress(const struct job_status *status, bool as_json)
{
    bool has_total = status->total != STATUS_FILE_NO_TOTAL;
    json_t *unknown = as_json ? json_null() : NULL;
    json_auto_t *nodes = count_by_node(&status->file);
    double left = ceil(MIN(status->left_s, 1e15));
    json_t *time_left = as_json ? number((uint64_t)left) : describe_duration(left);
    json_t *progress = json_pack(
        "{so* sI sI sI so* so* so* so* ss* so* sO*}", "total",
        has_total ? number(status->total) : unknown, "finished",
        (json_int_t)status->report.finished, "failed", (json_int_t)status->report.failed, "running",
        (json_int_t)status->running, "waiting", has_total ? number(status->waiting) : unknown,
        "blocked", as_json || status->blocked ? number(status->blocked) : NULL, "skipped",
        as_json || status->file.skipped ? number(status->file.skipped) : NULL, "nodes",
        as_json ? json_incref(nodes) : describe_nodes(nodes), "reason",
        as_json || *status->reason ? status->reason : NULL, "suspended",
        status->is_suspended ? json_true() : NULL, as_json ? "time_left_s" : "time_left",
        left > 0 ? time_left : NULL);
    json_decref(time_left);
    return progress;
}

void status_print(const struct stored_job *job, const struct job_status *status, bool as_json)
{
    const struct store_report *report = &status->report;
    bool has_ended = store_has_ended(report);
    json_auto_t *document = json_pack(
        "{ss sI ss so*}", "format", "falcon-job-status/1", "id", (json_int_t)job->id, "state",
        store_state_names[report->state], "exit", has_ended ? number(report->status) : NULL);
    json_object_update_new(document, describe_progress(status, as_json));
    json_object_update_new(document,
                           json_pack("{ss sI so* ss}", "host", report->host, "submitted_s",
                                     (json_int_t)report->submitted_s, "ended_s",
                                     has_ended ? json_integer(report->ended_s) : NULL, "command",
                                     report->command));
    json_document_print(document, as_json);
}

static void write_date(struct buf *out, time_t date, bool with_seconds)
{
    char text[32] = "";
    struct tm local;
    if (localtime_r(&date, &local))
        strftime(text, sizeof text, with_seconds ? "%FT%T" : "%F %R", &local);
    buf_add_text(out, text);
}

void status_add_row(struct text_table *table, const struct stored_job *job,
                    const struct job_status *status)
{
    const struct store_report *report = &status->report;
    AUTO(buf_free) struct buf cells = {0};
    if (status->total == STATUS_FILE_NO_TOTAL)
        buf_add_byte(&cells, '?');
    else
        buf_add_number(&cells, status->waiting);
    buf_add_byte(&cells, '\t');
    write_date(&cells, report->submitted_s, false);
    if (!table->count)
        text_table_add(table, "job\tstate\tfinished\tfailed\trunning\twaiting\tsubmitted\tcommand");
    text_table_add(table, "%" PRIu64 "\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s", job->id,
                   store_state_names[report->state], report->finished, report->failed,
                   status->running, buf_text(&cells), report->command);
}

struct task_printer {
    int64_t date;
    struct buf line;
    struct text_table table;
    size_t rows;
};

static double seconds_since(const struct task_printer *printer, int64_t date)
{
    return clock_seconds(MAX(0, printer->date - date));
}

static void write_json_text(struct buf *out, const char *key, const char *text)
{
    buf_printf(out, ",\"%s\":\"", key);
    escape_json(out, span_of(text));
    buf_add_byte(out, '"');
}

static bool print_task_json(void *context, const struct task_list_item *item)
{
    struct task_printer *printer = context;
    struct buf *line = &printer->line;
    line->size = 0;
    render_json_command(line, item->task);
    write_json_text(line, "state", task_list_state_names[item->state]);
    if (item->has_result)
        render_json_result(line, item->task);
    if (item->run) {
        write_json_text(line, "node", item->run->node);
        buf_printf(line, ",\"attempts\":%u,\"run_s\":%.6f,\"start_s\":%.6f", item->run->attempt,
                   seconds_since(printer, item->run->started_at),
                   clock_seconds(item->run->started_at));
    }
    if (*item->reason)
        write_json_text(line, "reason", item->reason);
    buf_add_text(line, "}\n");
    return fwrite(line->data, 1, line->size, stdout) == line->size;
}

/* Each block has the heading, for its widths, and only the first prints it. */
static void print_block(struct task_printer *printer)
{
    AUTO(buf_free) struct buf text = {0};
    text_table_finish(&printer->table, &text);
    struct span rows = buf_span(&text);
    if (printer->rows > BLOCK_ROWS)
        span_split(&rows, '\n', &(struct span){0});
    if (rows.size)
        fwrite(rows.data, 1, rows.size, stdout);
}

static void write_cell(struct buf *out, struct span text, size_t limit)
{
    escape_message(out, text.size ? text : span_of("-"), limit);
    buf_add_byte(out, '\t');
}

static void write_use(struct buf *out, const struct task_printer *printer,
                      const struct task_list_item *item)
{
    const struct task_record *task = item->task;
    if (!item->run && !(item->has_result && task->attempts)) {
        buf_add_text(out, "-\t-\t-\t-\t-\t");
        return;
    }
    write_cell(out, span_of(item->run ? item->run->node : task->node), SIZE_MAX);
    write_date(out, (item->run ? item->run->started_at : task->started_at) / SECOND, true);
    buf_printf(out, "\t%.3f\t",
               item->run ? seconds_since(printer, item->run->started_at)
                         : clock_seconds(task->result.run_ns));
    if (item->has_result && task->result.max_rss_bytes)
        buf_printf(out, "%.3f\t%.1f\t", clock_seconds(task->result.cpu_ns),
                   (double)task->result.max_rss_bytes / (1 << 20));
    else
        buf_add_text(out, "-\t-\t");
}

static bool print_task_row(void *context, const struct task_list_item *item)
{
    struct task_printer *printer = context;
    struct buf *line = &printer->line;
    line->size = 0;
    buf_printf(line, "%" PRIu64 "\t", item->task->seq);
    write_cell(line, task_id(item->task), SHOWN_ID_MAX);
    write_cell(line, span_of(task_list_state_names[item->state]), SIZE_MAX);
    write_use(line, printer, item);
    write_cell(line, span_of(item->reason), SIZE_MAX);
    task_show_command(item->task, line);
    if (!printer->table.count)
        text_table_add(&printer->table,
                       "seq\tid\tstate\tnode\tstarted\trun_s\tcpu_s\tpeak_MiB\treason\tcommand");
    text_table_add(&printer->table, "%s", buf_text(line));
    if (++printer->rows % BLOCK_ROWS == 0)
        print_block(printer);
    return !ferror(stdout);
}

bool status_print_tasks(const struct stored_job *job, const struct job_status *status, bool as_json,
                        struct error *error)
{
    AUTO(store_free_submission) struct store_submission submission = {0};
    if (!store_load_submission(job, &submission, error))
        return false;
    struct task_source_options options = settings_parse_tasks(&submission);
    options.directory = buf_text(&submission.directory);
    struct task_printer printer = {.date = clock_date(), .table.layout = "rllllrrrll"};
    bool listed = task_list_each(job, status, &options, as_json ? print_task_json : print_task_row,
                                 &printer, error);
    print_block(&printer);
    buf_free(&printer.line);
    return listed;
}
