#include "falcon/submit/output/render.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "base/clock.h"
#include "base/words.h"
#include "io/escape.h"

enum { TEXT_HELD_MAX = 64 * 1024, SHOWN_ID_MAX = 100 };

typedef void encoder(struct buf *out, struct span bytes);

struct rendering {
    spool_visitor *write;
    void *context;
    struct buf text;
    struct span tag;
    bool within_line;
    encoder *encode;
};

static void encode_base64(struct buf *out, struct span bytes)
{
    size_t room = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64(buf_reserve(out, room), room, (const uint8_t *)bytes.data, bytes.size,
                      sodium_base64_VARIANT_ORIGINAL);
    out->size += room - 1;
}

static bool write_text(struct rendering *rendering, struct error *error)
{
    struct span text = buf_span(&rendering->text);
    rendering->text.size = 0;
    return rendering->write(rendering->context, text, error);
}

static bool tag_piece(void *context, struct span piece, struct error *error)
{
    struct rendering *rendering = context;
    while (piece.size) {
        if (!rendering->within_line) {
            buf_add(&rendering->text, rendering->tag);
            buf_add_byte(&rendering->text, '\t');
        }
        size_t newline = span_find(piece, '\n');
        rendering->within_line = newline == piece.size;
        size_t size = rendering->within_line ? newline : newline + 1;
        buf_add(&rendering->text, (struct span){piece.data, size});
        piece = span_skip(piece, size);
        if (rendering->text.size > TEXT_HELD_MAX && !write_text(rendering, error))
            return false;
    }
    return true;
}

/* An open last line is ended, so that the next task's tag starts a line. */
static bool render_tagged(struct rendering *rendering, const struct spool *bytes,
                          struct error *error)
{
    if (!spool_each(bytes, tag_piece, rendering, error))
        return false;
    if (rendering->within_line)
        buf_add_byte(&rendering->text, '\n');
    return write_text(rendering, error);
}

static bool check_piece(void *check, struct span piece, struct error *error)
{
    escape_utf8_feed(check, piece);
    return true;
}

static bool encode_piece(void *context, struct span piece, struct error *error)
{
    struct rendering *rendering = context;
    rendering->encode(&rendering->text, piece);
    return write_text(rendering, error);
}

static bool render_json(struct rendering *rendering, struct span name, const struct spool *bytes,
                        struct error *error)
{
    struct escape_utf8 check = {0};
    if (!spool_each(bytes, check_piece, &check, error))
        return false;
    bool is_text = escape_utf8_valid(&check);
    rendering->encode = is_text ? escape_json : encode_base64;
    buf_printf(&rendering->text, ",\"%.*s%s\":\"", (int)name.size, name.data,
               is_text ? "" : "_base64");
    if (!spool_each(bytes, encode_piece, rendering, error))
        return false;
    buf_add_byte(&rendering->text, '"');
    return write_text(rendering, error);
}

bool render_spool(enum render_form form, struct span label, const struct spool *bytes,
                  spool_visitor *write, void *context, struct error *error)
{
    if (form == RENDER_PLAIN)
        return write(context, label, error) && spool_each(bytes, write, context, error);
    struct rendering rendering = {.write = write, .context = context, .tag = label};
    bool rendered = form == RENDER_TAGGED ? render_tagged(&rendering, bytes, error)
                                          : render_json(&rendering, label, bytes, error);
    buf_free(&rendering.text);
    return rendered;
}

static void render_json_value(struct buf *out, const struct task_record *task)
{
    struct span value = task_function_argument(task);
    bool is_text = escape_is_utf8(value);
    buf_printf(out, ",\"worker\":\"%s\",\"value%s\":\"", task->is_framed ? "framed" : "line",
               is_text ? "" : "_base64");
    (is_text ? escape_json : encode_base64)(out, value);
    buf_add_byte(out, '"');
}

/* Names and values are encoded alike, so that no two names become the same. */
static void render_json_named_values(struct buf *out, struct span words)
{
    bool is_text = escape_is_utf8(words);
    encoder *encode = is_text ? escape_json : encode_base64;
    buf_printf(out, ",\"values%s\":{", is_text ? "" : "_base64");
    const char *comma = "";
    for (struct span name, value; words_next(&words, &name) && words_next(&words, &value);) {
        buf_printf(out, "%s\"", comma);
        encode(out, name);
        buf_add_text(out, "\":\"");
        encode(out, value);
        buf_add_byte(out, '"');
        comma = ",";
    }
    buf_add_byte(out, '}');
}

static void render_json_id(struct buf *out, struct span id)
{
    const char *quote = id.data[0] == TASK_ID_NUMBER ? "" : "\"";
    buf_add_text(out, quote);
    escape_json(out, task_id_text(id));
    buf_add_text(out, quote);
}

static void render_json_links(struct buf *out, const struct task_links *links)
{
    if (links->id.size) {
        buf_add_text(out, ",\"id\":");
        render_json_id(out, span_of(links->id.data));
    }
    if (links->after.size)
        buf_add_text(out, ",\"after\":[");
    for (struct span ids = buf_span(&links->after), id; words_next(&ids, &id);) {
        render_json_id(out, id);
        buf_add_byte(out, ids.size ? ',' : ']');
    }
}

/* A resource's name has no character that JSON would escape. */
static void render_json_needs(struct buf *out, const struct amounts *needs)
{
    if (needs->cpus)
        buf_printf(out, ",\"cpus\":%u", needs->cpus);
    if (needs->memory_bytes)
        buf_printf(out, ",\"memory_bytes\":%" PRIu64, needs->memory_bytes);
    if (needs->gpus)
        buf_printf(out, ",\"gpus\":%u", needs->gpus);
    for (size_t i = 0; i < needs->named_count; i++)
        buf_printf(out, "%s\"%s\":%" PRIu32 "%s", i ? "," : ",\"resources\":{",
                   needs->named[i].name, needs->named[i].amount,
                   i + 1 == needs->named_count ? "}" : "");
    if (needs->time_ns)
        buf_printf(out, ",\"time_request_s\":%.13g", clock_seconds(needs->time_ns));
}

void render_json_command(struct buf *out, const struct task_record *task)
{
    struct span words = task->is_for_worker ? task->worker : buf_span(&task->argv);
    bool is_text = escape_is_utf8(words);
    buf_printf(out, "{\"seq\":%" PRIu64 ",%s\"argv%s\":[", task->seq,
               task->is_function && !task->is_for_worker ? "\"function\":true," : "",
               is_text ? "" : "_base64");
    for (struct span word; words_next(&words, &word);) {
        buf_add_byte(out, '"');
        (is_text ? escape_json : encode_base64)(out, word);
        buf_add_text(out, words.size ? "\"," : "\"]");
    }
    if (task->is_for_worker)
        render_json_value(out, task);
    if (task->input)
        task_stdin_write_json(task->input, out);
    if (task->named_values.size)
        render_json_named_values(out, buf_span(&task->named_values));
    if (task->links)
        render_json_links(out, task->links);
    if (task->needs)
        render_json_needs(out, task->needs);
}

/* Returns the part of a failure that the exit status and the signal do not tell, or NULL. */
static const char *error_of(const struct task_result *result)
{
    if (result->lost)
        return "its executor was lost";
    if (result->cause == CAUSE_NOT_STARTED)
        return "could not start";
    if (result->cause == CAUSE_OUT_OF_MEMORY)
        return "out of memory";
    return result->cause == CAUSE_TIMED_OUT ? "timed out" : NULL;
}

void render_json_result(struct buf *out, const struct task_record *task)
{
    const struct task_result *result = &task->result;
    buf_add_text(out, ",\"node\":\"");
    escape_json(out, span_of(task->node));
    buf_printf(out, "\",\"exit\":%d,\"signal\":%d,\"attempts\":%u,\"wait_s\":%.6f,\"run_s\":%.6f",
               result->exit, result->signal, task->attempts, clock_seconds(task->wait_ns),
               clock_seconds(result->run_ns));
    if (task->attempts)
        buf_printf(out, ",\"start_s\":%.6f", clock_seconds(task->started_at));
    if (result->max_rss_bytes)
        buf_printf(out, ",\"cpu_s\":%.6f,\"max_rss_bytes\":%" PRIu64, clock_seconds(result->cpu_ns),
                   result->max_rss_bytes);
    if (task_was_skipped(task)) {
        buf_add_text(out, ",\"error\":\"");
        escape_json(out, buf_span(&task->links->skip_reason));
        buf_add_byte(out, '"');
    } else if (error_of(result)) {
        buf_printf(out, ",\"error\":\"%s\"", error_of(result));
    }
}

void render_json_job(struct buf *out, const char *job)
{
    if (job)
        buf_printf(out, ",\"job\":\"%s\"", job);
}

static void render_name(struct buf *out, const struct task_record *task)
{
    buf_printf(out, "task %" PRIu64, task->seq);
    if (task_id(task).size) {
        buf_add_text(out, " ('");
        escape_message(out, task_id(task), SHOWN_ID_MAX);
        buf_add_text(out, "')");
    }
}

static void render_cause(struct buf *out, const struct task_record *task)
{
    const struct task_result *result = &task->result;
    if (error_of(result))
        buf_printf(out, "%s, ", error_of(result));
    if (result->cause == CAUSE_OUT_OF_MEMORY && task->needs && task->needs->memory_bytes) {
        buf_add_text(out, "having asked for ");
        amounts_describe_memory(task->needs->memory_bytes, out);
        buf_add_text(out, ", ");
    }
    if (result->lost)
        buf_printf(out, "attempt %u", task->attempts);
    else if (result->signal)
        buf_printf(out, "signal %d, %s", result->signal, strsignal(result->signal));
    else
        buf_printf(out, "exit %d", result->exit);
}

void render_outcome(struct buf *out, const struct task_record *task)
{
    if (task_was_skipped(task))
        escape_message(out, buf_span(&task->links->skip_reason), 3 * (size_t)SHOWN_ID_MAX);
    else if (task_failed(task))
        render_cause(out, task);
}

void render_failure(struct buf *out, const struct task_record *task)
{
    render_name(out, task);
    if (task_was_skipped(task))
        buf_add_text(out, " was skipped (");
    else
        buf_printf(out, " failed on %s (", task->node);
    render_outcome(out, task);
    buf_add_text(out, "): ");
    task_show_command(task, out);
}
