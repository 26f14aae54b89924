#include "falcon/submit/status_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/escape.h"
#include "io/file.h"
#include "io/json_document.h"

#define STATUS_NAME "status.json"
#define STATUS_FORMAT "falcon-job-progress/1"
#define SKIPPED_NAME "skipped.json"
#define SKIPPED_FORMAT "falcon-job-skipped/1"

#define STALE_AFTER (3 * STATUS_FILE_RENEWAL)

enum { FILE_SIZE_MAX = 64 << 20 };

void status_file_free_ranges(struct status_file_ranges *ranges)
{
    for (size_t i = 0; i < ranges->count; i++)
        free(ranges->items[i].reason);
    free(ranges->items);
    *ranges = (struct status_file_ranges){0};
}

void status_file_free(struct status_file *status)
{
    for (size_t i = 0; i < status->run_count; i++)
        free(status->runs[i].node);
    free(status->runs);
    free(status->reason);
    status_file_free_ranges(&status->waits);
    *status = (struct status_file){0};
}

void status_file_add_to_ranges(struct status_file_ranges *ranges, uint64_t seq, const char *reason)
{
    struct status_file_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (last && last->last + 1 == seq && (!reason || strcmp(last->reason, reason) == 0))
        last->last = seq;
    else
        *mem_append(ranges->items, ranges->count) =
            (struct status_file_range){seq, seq, reason ? mem_strdup(reason) : NULL};
}

static int compare_ranges(const void *left, const void *right)
{
    const struct status_file_range *a = left;
    const struct status_file_range *b = right;
    return (a->first > b->last) - (a->last < b->first);
}

const struct status_file_range *status_file_find_range(const struct status_file_ranges *ranges,
                                                       uint64_t seq)
{
    struct status_file_range key = {.first = seq, .last = seq};
    return ranges->count ? bsearch(&key, ranges->items, ranges->count, sizeof key, compare_ranges)
                         : NULL;
}

static bool replace(const char *directory, const char *name, struct span content)
{
    struct file_path draft = file_path("%s/%s.new", directory, name);
    int fd = open(draft.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool written = file_write_all(fd, content);
    if (close(fd) == 0 && written &&
        rename(draft.text, file_path("%s/%s", directory, name).text) == 0)
        return true;
    unlink(draft.text);
    return false;
}

static void write_text(struct buf *out, const char *key, const char *text)
{
    AUTO_FREE char *name = escape_to_name(span_of(text));
    buf_printf(out, ",\"%s\":\"", key);
    escape_json(out, span_of(name));
    buf_add_byte(out, '"');
}

static void write_ranges(struct buf *out, const char *key, const struct status_file_ranges *ranges)
{
    buf_printf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < ranges->count; i++) {
        const struct status_file_range *range = &ranges->items[i];
        buf_printf(out, "%s{\"first\":%" PRIu64 ",\"last\":%" PRIu64, i ? "," : "", range->first,
                   range->last);
        if (range->reason)
            write_text(out, "reason", range->reason);
        buf_add_byte(out, '}');
    }
    buf_add_text(out, "]}\n");
}

static void write_run(struct buf *out, const struct status_file_run *run)
{
    buf_printf(out, "{\"seq\":%" PRIu64 ",\"attempt\":%u,\"start_ns\":%" PRId64, run->seq,
               run->attempt, run->started_at);
    write_text(out, "node", run->node);
    if (run->output_sizes[0] || run->output_sizes[1])
        buf_printf(out,
                   ",\"tag_bytes\":%" PRIu64 ",\"stdout_bytes\":%" PRIu64
                   ",\"stderr_bytes\":%" PRIu64,
                   run->tag_size, run->output_sizes[0], run->output_sizes[1]);
    buf_add_byte(out, '}');
}

bool status_file_write(const char *directory, const struct status_file *status)
{
    AUTO(buf_free) struct buf out = {0};
    buf_add_text(&out, "{\"format\":\"" STATUS_FORMAT "\"");
    if (status->total != STATUS_FILE_NO_TOTAL)
        buf_printf(&out, ",\"total\":%" PRIu64, status->total);
    buf_printf(&out,
               ",\"skipped\":%" PRIu64 ",\"finished\":%" PRIu64 ",\"blocked\":%" PRIu64
               ",\"renewed\":%s,\"mean_run_ns\":%" PRId64 ",\"mean_gap_ns\":%" PRId64,
               status->skipped, status->finished, status->blocked,
               status->is_renewed ? "true" : "false", status->mean_run_ns, status->mean_gap_ns);
    write_text(&out, "reason", status->reason);
    buf_add_text(&out, ",\"running\":[");
    for (size_t i = 0; i < status->run_count; i++) {
        buf_add_text(&out, i ? "," : "");
        write_run(&out, &status->runs[i]);
    }
    buf_add_byte(&out, ']');
    write_ranges(&out, "waiting", &status->waits);
    return replace(directory, STATUS_NAME, buf_span(&out));
}

bool status_file_write_skipped(const char *directory, const struct status_file_ranges *skipped)
{
    AUTO(buf_free) struct buf out = {0};
    buf_add_text(&out, "{\"format\":\"" SKIPPED_FORMAT "\"");
    write_ranges(&out, "skipped", skipped);
    return replace(directory, SKIPPED_NAME, buf_span(&out));
}

void status_file_renew(const char *directory)
{
    utimensat(AT_FDCWD, file_path("%s/" STATUS_NAME, directory).text, NULL, 0);
}

/* The file is opened, because NFS may answer stat() from its cache. */
static bool read_modified(const char *path, int64_t *date)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool is_known = fd >= 0 && fstat(fd, &status) == 0;
    file_close(&fd);
    if (is_known)
        *date = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
    return is_known;
}

/* The hosts' clocks may differ, so the time is taken from the file system, by touching the lock. */
bool status_file_is_stale(const char *directory)
{
    struct file_path lock = file_path("%s/lock", directory);
    int64_t now = 0;
    if (utimensat(AT_FDCWD, lock.text, NULL, 0) < 0 || !read_modified(lock.text, &now))
        now = clock_date();
    int64_t renewed_at = 0;
    return read_modified(file_path("%s/" STATUS_NAME, directory).text, &renewed_at) &&
           now - renewed_at > STALE_AFTER;
}

/* Opening the directory makes an NFS client forget which file the name has led to. */
static json_t *load(const char *directory, const char *name, const char *format)
{
    AUTO(file_close) int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct error ignored;
    struct file_path path = file_path("%s/%s", directory, name);
    json_t *document = NULL;
    /* On NFS, a read fails if the file is replaced meanwhile. */
    for (int tries = 0; fd >= 0 && !document && tries < 3 && access(path.text, F_OK) == 0; tries++)
        document = json_document_read_up_to(path.text, format, FILE_SIZE_MAX, &ignored);
    return document;
}

static uint64_t number_at(const json_t *object, const char *key)
{
    json_int_t number = json_integer_value(json_object_get(object, key));
    return number > 0 ? (uint64_t)number : 0;
}

static char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return escape_to_name(span_of(text ? text : ""));
}

static void read_ranges(const json_t *list, struct status_file_ranges *ranges)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        *mem_append(ranges->items, ranges->count) = (struct status_file_range){
            number_at(item, "first"), number_at(item, "last"),
            json_object_get(item, "reason") ? text_at(item, "reason") : NULL};
    }
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
}

static int compare_runs(const void *left, const void *right)
{
    const struct status_file_run *a = left;
    const struct status_file_run *b = right;
    return (a->seq > b->seq) - (a->seq < b->seq);
}

static void read_runs(const json_t *list, struct status_file *status)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        *mem_append(status->runs, status->run_count) = (struct status_file_run){
            .seq = number_at(item, "seq"),
            .attempt = (unsigned)number_at(item, "attempt"),
            .started_at = (int64_t)number_at(item, "start_ns"),
            .node = text_at(item, "node"),
            .tag_size = number_at(item, "tag_bytes"),
            .output_sizes = {number_at(item, "stdout_bytes"), number_at(item, "stderr_bytes")}};
    }
    if (status->run_count)
        qsort(status->runs, status->run_count, sizeof *status->runs, compare_runs);
}

void status_file_read(const char *directory, struct status_file *status)
{
    json_auto_t *document = load(directory, STATUS_NAME, STATUS_FORMAT);
    bool has_total = json_is_integer(json_object_get(document, "total"));
    *status = (struct status_file){.total = has_total ? number_at(document, "total")
                                                      : STATUS_FILE_NO_TOTAL,
                                   .skipped = number_at(document, "skipped"),
                                   .finished = number_at(document, "finished"),
                                   .blocked = number_at(document, "blocked"),
                                   .reason = text_at(document, "reason"),
                                   .is_renewed = json_is_true(json_object_get(document, "renewed")),
                                   .mean_run_ns = (int64_t)number_at(document, "mean_run_ns"),
                                   .mean_gap_ns = (int64_t)number_at(document, "mean_gap_ns")};
    read_runs(json_object_get(document, "running"), status);
    read_ranges(json_object_get(document, "waiting"), &status->waits);
}

void status_file_read_skipped(const char *directory, struct status_file_ranges *skipped)
{
    json_auto_t *document = load(directory, SKIPPED_NAME, SKIPPED_FORMAT);
    *skipped = (struct status_file_ranges){0};
    read_ranges(json_object_get(document, "skipped"), skipped);
}
