#include "study/checkpoint.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "io/file.h"
#include "io/lines.h"
#include "study/result_list.h"

#define TORN_WARNING "%s:%zu: dropped a result that was cut short"

struct record {
    char *line;
    char id[CHECKPOINT_ID_SIZE + 1]; /* empty if it is not from a sweep */
    bool claimed;
};

struct checkpoint {
    const char *path;
    char *part_path;
    int part;
    error_warner *warn;
    struct record *records;
    size_t count;
    uint64_t size; /* of all the lines that were read */
    struct strmap by_id;
    struct strmap traces; /* has the first hash, and the first two, of each id claimed */
};

static __attribute__((format(printf, 2, 3))) void send_warning(const struct checkpoint *checkpoint,
                                                               const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = mem_vprintf(format, args);
    va_end(args);
    checkpoint->warn(NULL, text);
}

static bool add_record(struct checkpoint *checkpoint, struct span line, struct error *error)
{
    struct result_json result;
    checkpoint->size += line.size;
    if (!result_list_check_size(checkpoint->count + 1, checkpoint->size, error) ||
        !result_json_parse(line, &result, error))
        return false;
    struct record record = {0};
    if (result.id && strlen(result.id) == CHECKPOINT_ID_SIZE)
        memcpy(record.id, result.id, CHECKPOINT_ID_SIZE);
    json_decref(result.document);
    record.line = mem_printf("%.*s\n", (int)line.size, line.data);
    uint32_t first =
        *strmap_add(&checkpoint->by_id, span_of(record.id), (uint32_t)checkpoint->count);
    if (*record.id && first < checkpoint->count &&
        !strcmp(checkpoint->records[first].line, record.line))
        free(record.line);
    else
        *mem_append(checkpoint->records, checkpoint->count) = record;
    return true;
}

/* Returns whether a line is torn: the start of a result whose writing was cut short. */
static bool is_torn(struct span line)
{
    static const char start[] = "{\"format\":\"" RESULT_JSON_FORMAT "\"";
    json_auto_t *whole = json_loadb(line.data, line.size, 0, NULL);
    return !whole && memcmp(line.data, start, MIN(line.size, strlen(start))) == 0;
}

/* Adds the results in `text`, the contents of FILE.part. Takes a torn last line off `text`. */
static bool add_records(struct checkpoint *checkpoint, struct span *text, struct error *error)
{
    const char *path = checkpoint->part_path;
    const char *end = text->data + text->size;
    size_t number = 1;
    for (struct span rest = *text, line; span_split(&rest, '\n', &line); number++) {
        if (line.data + line.size == end && is_torn(line)) {
            send_warning(checkpoint, TORN_WARNING, path, number);
            text->size -= line.size;
        } else if (scan_trim(line).size && !add_record(checkpoint, scan_trim(line), error)) {
            return error_context(error, "%s:%zu", path, number);
        }
    }
    return true;
}

/* Adds the results in FILE. Only the last line may be torn. */
static bool read_lines(struct checkpoint *checkpoint, struct lines *lines, struct error *error)
{
    struct span line;
    enum input_status status = INPUT_ITEM;
    while ((status = lines_await(lines, &line, error)) == INPUT_ITEM) {
        line = scan_trim(line);
        if (!line.size || add_record(checkpoint, line, error))
            continue;
        size_t number = lines->number;
        lines_error_at(lines, error);
        if (!is_torn(line) || lines_await(lines, &line, &(struct error){0}) != INPUT_END)
            return false;
        send_warning(checkpoint, TORN_WARNING, checkpoint->path, number);
        return true;
    }
    return status == INPUT_END;
}

static bool read_published(struct checkpoint *checkpoint, struct error *error)
{
    if (access(checkpoint->path, F_OK) < 0 && errno == ENOENT)
        return true;
    struct lines *lines = lines_open_text(checkpoint->path, error);
    if (!lines)
        return false;
    bool valid = read_lines(checkpoint, lines, error);
    lines_close(lines);
    return valid;
}

/* Workers do not inherit an fcntl() lock. Another sweep may unlink the file before we lock it. */
static bool lock_part(struct checkpoint *checkpoint, struct error *error)
{
    int fd = open(checkpoint->part_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_errno(error, "cannot write %s", checkpoint->part_path);
    struct stat status;
    bool taken = fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0 &&
                 (errno == EAGAIN || errno == EACCES);
    if (taken || (fstat(fd, &status) == 0 && !status.st_nlink)) {
        close(fd);
        return error_system(error, "%s: another sweep is writing it", checkpoint->path);
    }
    checkpoint->part = fd;
    return true;
}

static void drop_records(struct checkpoint *checkpoint)
{
    while (checkpoint->count)
        free(checkpoint->records[--checkpoint->count].line);
    strmap_free(&checkpoint->by_id);
}

/* FILE.part keeps its results until FILE is replaced, in case the user only forgot --resume. */
static bool read_part(struct checkpoint *checkpoint, struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    if (!file_read_all(checkpoint->part, &text, NEVER))
        return error_errno(error, "cannot read %s", checkpoint->part_path);
    struct span whole = {buf_text(&text), text.size};
    if (!add_records(checkpoint, &whole, error))
        return false;
    if (whole.size < text.size && ftruncate(checkpoint->part, (off_t)whole.size) < 0)
        return error_errno(error, "cannot write %s", checkpoint->part_path);
    return !whole.size || whole.data[whole.size - 1] == '\n' ||
           checkpoint_add(checkpoint, span_of("\n"), error);
}

struct checkpoint *checkpoint_open(const char *path, bool resume, error_warner *warn,
                                   struct error *error)
{
    struct checkpoint *checkpoint = mem_new(struct checkpoint);
    *checkpoint = (struct checkpoint){
        .path = path, .part_path = mem_printf("%s.part", path), .part = -1, .warn = warn};
    if (!lock_part(checkpoint, error) || (resume && !read_published(checkpoint, error)) ||
        !read_part(checkpoint, error)) {
        checkpoint_close(checkpoint, false);
        return NULL;
    }
    if (!resume && checkpoint->count) {
        send_warning(checkpoint, "%s: starting afresh; --resume would use the results there",
                     checkpoint->part_path);
        drop_records(checkpoint);
    }
    return checkpoint;
}

static struct span hashes_of(const char *id, size_t count)
{
    return (struct span){id, strnlen(id, count * (CHECKPOINT_HASH_SIZE + 1))};
}

const char *checkpoint_claim(struct checkpoint *checkpoint, const char *id)
{
    strmap_add(&checkpoint->traces, hashes_of(id, 1), 0);
    strmap_add(&checkpoint->traces, hashes_of(id, 2), 0);
    const uint32_t *index = strmap_get(&checkpoint->by_id, span_of(id));
    if (!index)
        return NULL;
    checkpoint->records[*index].claimed = true;
    return checkpoint->records[*index].line;
}

bool checkpoint_add(struct checkpoint *checkpoint, struct span line, struct error *error)
{
    return file_write_all(checkpoint->part, line) ||
           error_errno(error, "cannot write %s", checkpoint->part_path);
}

static bool set_aside(const struct checkpoint *checkpoint, struct span lines, size_t count,
                      struct error *error)
{
    AUTO_FREE char *path = mem_printf("%s.old", checkpoint->path);
    AUTO(file_close) int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0 || !file_write_all(fd, lines) || fsync(fd) < 0)
        return error_errno(error, "cannot write %s", path);
    send_warning(checkpoint,
                 "%s: the trace or this program has changed; moved %zu of its results to %s",
                 checkpoint->path, count, path);
    return true;
}

bool checkpoint_keep_others(struct checkpoint *checkpoint, struct buf *out, struct error *error)
{
    AUTO(buf_free) struct buf stale = {0};
    size_t stale_count = 0;
    size_t kept_count = 0;
    for (size_t i = 0; i < checkpoint->count; i++) {
        const struct record *record = &checkpoint->records[i];
        if (record->claimed)
            continue;
        bool is_stale = strmap_get(&checkpoint->traces, hashes_of(record->id, 1)) &&
                        !strmap_get(&checkpoint->traces, hashes_of(record->id, 2));
        buf_add_text(is_stale ? &stale : out, record->line);
        stale_count += is_stale;
        kept_count += !is_stale;
    }
    if (kept_count)
        send_warning(checkpoint, "%s: kept %zu result%s from outside this grid", checkpoint->path,
                     kept_count, kept_count == 1 ? "" : "s");
    return !stale_count || set_aside(checkpoint, buf_span(&stale), stale_count, error);
}

void checkpoint_close(struct checkpoint *checkpoint, bool published)
{
    if (!checkpoint)
        return;
    if (checkpoint->part >= 0 && (published || lseek(checkpoint->part, 0, SEEK_END) == 0))
        unlink(checkpoint->part_path);
    file_close(&checkpoint->part);
    drop_records(checkpoint);
    free(checkpoint->records);
    strmap_free(&checkpoint->traces);
    free(checkpoint->part_path);
    free(checkpoint);
}
