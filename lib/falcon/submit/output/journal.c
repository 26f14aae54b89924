#include "falcon/submit/output/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "io/file.h"

#define KIND "falcon-journal/"
static const char start[] = KIND "1\n";

/* A head is these numbers, of 8 bytes each. The parts follow, and then a CRC-32 of it all. */
enum field { SEQ, ATTEMPTS, FLAGS, CAUSE, EXIT, SIGNAL, WAIT_NS, RUN_NS, STARTED_AT, SIZES };
enum part { NODE, ARGV, ENV, CWD, TAG, STDOUT, STDERR, PARTS };
enum { FLAG_LOST = 1, FLAG_SCRIPT = 2, FLAG_FUNCTION = 4, FLAG_WORKER = 8, FLAG_FRAMED = 16 };
enum { FIELDS = SIZES + PARTS, HEAD_SIZE = 8 * FIELDS, CHECK_SIZE = 4, CHUNK = 64 * 1024 };

/* This exceeds any message, and keeps a damaged size from asking for all memory. */
enum { TEXT_PART_MAX = 64 << 20 };

static bool read_head(int fd, off_t offset, uint64_t head[FIELDS], uLong *check)
{
    uint8_t bytes[HEAD_SIZE];
    if (pread(fd, bytes, sizeof bytes, offset) != sizeof bytes)
        return false;
    *check = crc32(0, bytes, sizeof bytes);
    bool sane = true;
    for (size_t i = 0; i < FIELDS; i++) {
        head[i] = bytes_get(bytes + 8 * i, 8);
        sane &= i < SIZES || head[i] <= (i < SIZES + STDOUT ? TEXT_PART_MAX : INT64_MAX / 4);
    }
    return sane && head[SEQ] && head[SIZES + ARGV];
}

bool journal_next_entry(int fd, off_t size, off_t *offset, struct journal_entry *entry)
{
    uint64_t head[FIELDS];
    uLong check = 0;
    if (*offset >= size || !read_head(fd, *offset, head, &check))
        return false;
    uint64_t length = HEAD_SIZE + CHECK_SIZE;
    for (size_t i = SIZES; i < FIELDS; i++)
        length += head[i];
    if (length > (uint64_t)(size - *offset))
        return false;
    *entry = (struct journal_entry){*offset, head[SEQ], head[EXIT] != 0};
    *offset += (off_t)length;
    return true;
}

struct cursor {
    int fd;
    off_t offset;
    uLong check;
    struct error *error;
};

static bool damaged(const struct cursor *cursor)
{
    return error_input(cursor->error, "the journal is damaged near byte %jd",
                       (intmax_t)cursor->offset);
}

/* Reads `size` bytes into `text` or `spool`. Either or both may be NULL. */
static bool read_part(struct cursor *cursor, uint64_t size, struct buf *text, struct spool *spool)
{
    char chunk[CHUNK];
    while (size) {
        ssize_t got = pread(cursor->fd, chunk, MIN(size, sizeof chunk), cursor->offset);
        if (got <= 0)
            return got < 0 ? error_errno(cursor->error, "cannot read the journal")
                           : damaged(cursor);
        struct span piece = {chunk, (size_t)got};
        cursor->check = crc32(cursor->check, (const uint8_t *)chunk, (uInt)got);
        cursor->offset += got;
        size -= piece.size;
        if (text)
            buf_add(text, piece);
        if (spool && !spool_append(spool, piece, cursor->error))
            return false;
    }
    return true;
}

static bool read_parts(struct cursor *cursor, const uint64_t *sizes, struct task_record *task,
                       struct spool_pool *pool)
{
    struct buf node = {0};
    struct buf *const texts[] = {&node, &task->argv, &task->env, &task->cwd, &task->tag};
    bool whole = true;
    for (enum part part = NODE; whole && part < STDOUT; part++)
        whole = read_part(cursor, sizes[part], texts[part], NULL);
    task->node = buf_text(&node);
    if (task->is_for_worker) /* it has no variables, so that part holds the worker's command */
        task->worker = buf_span(&task->env);
    for (enum part part = STDOUT; whole && part <= STDERR; part++) {
        struct spool **spool = &task->outputs[part - STDOUT].ready;
        *spool = pool && sizes[part] ? spool_create(pool) : NULL;
        whole = read_part(cursor, sizes[part], NULL, *spool);
    }
    char check[CHECK_SIZE];
    return whole &&
           ((pread(cursor->fd, check, sizeof check, cursor->offset) == sizeof check &&
             bytes_get(check, sizeof check) == cursor->check && task_is_well_formed(task)) ||
            damaged(cursor));
}

struct task_record *journal_read(int fd, off_t offset, struct spool_pool *pool, struct error *error)
{
    uint64_t head[FIELDS];
    struct cursor cursor = {fd, offset + HEAD_SIZE, 0, error};
    if (!read_head(fd, offset, head, &cursor.check)) {
        damaged(&cursor);
        return NULL;
    }
    struct task_record *task = task_create(head[SEQ]);
    task->attempts = (unsigned)head[ATTEMPTS];
    task->is_script = head[FLAGS] & FLAG_SCRIPT;
    task->is_function = head[FLAGS] & FLAG_FUNCTION;
    task->is_for_worker = head[FLAGS] & FLAG_WORKER;
    task->is_framed = head[FLAGS] & FLAG_FRAMED;
    task->started_at = (int64_t)head[STARTED_AT];
    task->output_bytes = head[SIZES + STDOUT] + head[SIZES + STDERR];
    task->wait_ns = (int64_t)head[WAIT_NS];
    task->result = (struct task_result){head[FLAGS] & FLAG_LOST, (enum message_cause)head[CAUSE],
                                        (int)head[EXIT], (int)head[SIGNAL], (int64_t)head[RUN_NS]};
    if (read_parts(&cursor, &head[SIZES], task, pool))
        return task;
    task_output_destroy_task(task);
    return NULL;
}

bool journal_check_start(int fd, off_t *offset, struct error *error)
{
    char first[32] = "";
    if (pread(fd, first, sizeof first - 1, 0) < 0)
        return error_errno(error, "cannot read the journal");
    *offset = (off_t)strlen(start);
    if (span_starts_with(span_of(first), start) || span_starts_with(span_of(start), first))
        return true;
    if (span_starts_with(span_of(first), KIND))
        return error_input(error,
                           "the format is %.*s, and this version reads " KIND "1; upgrade Falcon",
                           (int)strcspn(first, "\n"), first);
    return error_input(error, "this is not a journal");
}

static bool recover(struct journal *journal, journal_visitor *visit, void *context,
                    struct error *error)
{
    struct stat status;
    if (journal->fd < 0 || fstat(journal->fd, &status) < 0)
        return error_errno(error, "cannot open");
    /* A runner that was killed may have left records that are only in the page cache. */
    if ((status.st_size && fdatasync(journal->fd) < 0) || !file_sync_directory_of(journal->path))
        return error_errno(error, "cannot write");
    if (!journal_check_start(journal->fd, &journal->size, error))
        return false;
    struct journal_entry entry;
    for (off_t next = journal->size; journal_next_entry(journal->fd, status.st_size, &next, &entry);
         journal->size = next) {
        struct task_record *task = journal_read(journal->fd, entry.offset, NULL, error);
        if (!task && error->status != STATUS_BAD_INPUT)
            return false;
        if (!task)
            break;
        bool visited = !visit || visit(context, task, error);
        task_destroy(task);
        if (!visited)
            return false;
    }
    /* The first line may be torn too, so it is written again. */
    return (pwrite(journal->fd, start, strlen(start), 0) == (ssize_t)strlen(start) &&
            ftruncate(journal->fd, journal->size) == 0 && lseek(journal->fd, 0, SEEK_END) >= 0) ||
           error_errno(error, "cannot write");
}

void journal_free(struct journal *journal)
{
    if (journal->path)
        file_close(&journal->fd);
    buf_free(&journal->unwritten);
    *journal = (struct journal){0};
}

bool journal_open(struct journal *journal, const char *path, journal_visitor *visit, void *context,
                  struct error *error)
{
    *journal = (struct journal){.path = path, .fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    if (recover(journal, visit, context, error))
        return true;
    journal_free(journal);
    return error_context(error, "%s", path);
}

static bool flush(struct journal *journal, struct error *error)
{
    bool written = file_write_all(journal->fd, buf_span(&journal->unwritten));
    journal->unwritten.size = 0;
    return written || error_errno(error, "cannot write %s", journal->path);
}

static bool put(void *context, struct span piece, struct error *error)
{
    struct journal *journal = context;
    journal->check = crc32(journal->check, (const uint8_t *)piece.data, (uInt)piece.size);
    buf_add(&journal->unwritten, piece);
    return journal->unwritten.size < CHUNK || flush(journal, error);
}

static bool put_record(struct journal *journal, const struct task_record *task, struct error *error)
{
    const struct task_result *result = &task->result;
    const struct span texts[] = {span_of(task->node), buf_span(&task->argv),
                                 task->is_for_worker ? task->worker : buf_span(&task->env),
                                 buf_span(&task->cwd), buf_span(&task->tag)};
    uint64_t head[FIELDS] = {
        task->seq,
        task->attempts,
        (result->lost ? FLAG_LOST : 0U) | (task->is_script ? FLAG_SCRIPT : 0U) |
            (task->is_function ? FLAG_FUNCTION : 0U) | (task->is_for_worker ? FLAG_WORKER : 0U) |
            (task->is_framed ? FLAG_FRAMED : 0U),
        result->cause,
        (uint64_t)result->exit,
        (uint64_t)result->signal,
        (uint64_t)task->wait_ns,
        (uint64_t)result->run_ns,
        (uint64_t)task->started_at};
    const struct task_output *outputs = task->outputs;
    for (enum part part = NODE; part < STDOUT; part++)
        head[SIZES + part] = texts[part].size;
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++)
        head[SIZES + STDOUT + i] = spool_size(outputs[i].ready) + spool_size(outputs[i].open_line);
    char bytes[HEAD_SIZE];
    for (size_t i = 0; i < FIELDS; i++)
        bytes_put(bytes + 8 * i, 8, head[i]);
    journal->check = 0;
    bool written = put(journal, (struct span){bytes, sizeof bytes}, error);
    for (enum part part = NODE; written && part < STDOUT; part++)
        written = put(journal, texts[part], error);
    for (size_t i = 0; written && i < ARRAY_LENGTH(task->outputs); i++)
        written = spool_each(outputs[i].ready, put, journal, error) &&
                  spool_each(outputs[i].open_line, put, journal, error);
    bytes_put(bytes, CHECK_SIZE, journal->check);
    return written && put(journal, (struct span){bytes, CHECK_SIZE}, error) &&
           flush(journal, error);
}

bool journal_add(struct journal *journal, const struct task_record *task, struct error *error)
{
    if (!put_record(journal, task, error)) {
        journal->unwritten.size = 0;
        if (ftruncate(journal->fd, journal->size) < 0 || lseek(journal->fd, 0, SEEK_END) < 0)
            error_add_context(error, "its last record is torn");
        return false;
    }
    journal->size = lseek(journal->fd, 0, SEEK_CUR);
    return true;
}

bool journal_sync(const struct journal *journal, struct error *error)
{
    return fdatasync(journal->fd) == 0 || error_errno(error, "cannot write %s", journal->path);
}

bool journal_close(struct journal *journal, struct error *error)
{
    bool stored = !journal->path || journal_sync(journal, error);
    journal_free(journal);
    return stored;
}

static bool copy_range(int fd, off_t from, off_t end, struct journal *copy, struct error *error)
{
    char chunk[CHUNK];
    while (from < end) {
        errno = EIO; /* for a file that ends too soon */
        ssize_t got = pread(fd, chunk, MIN((size_t)(end - from), sizeof chunk), from);
        if (got <= 0)
            return error_errno(error, "cannot read the journal");
        if (!put(copy, (struct span){chunk, (size_t)got}, error))
            return false;
        from += got;
    }
    return true;
}

static bool copy_successes(int fd, struct journal *copy, struct error *error)
{
    off_t offset = 0;
    off_t size = lseek(fd, 0, SEEK_END);
    bool copied = journal_check_start(fd, &offset, error) && put(copy, span_of(start), error);
    for (struct journal_entry entry; copied && journal_next_entry(fd, size, &offset, &entry);)
        copied = entry.failed || copy_range(fd, entry.offset, offset, copy, error);
    return copied && flush(copy, error) && journal_sync(copy, error);
}

bool journal_drop_failures(const char *path, struct error *error)
{
    struct file_path draft = file_path("%s.new", path);
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool dropped = fd >= 0 || error_errno(error, "cannot read %s", path);
    AUTO(journal_free) struct journal copy = {.path = draft.text};
    copy.fd = open(draft.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    dropped = dropped && (copy.fd >= 0 || error_errno(error, "cannot write %s", draft.text)) &&
              copy_successes(fd, &copy, error) &&
              ((rename(draft.text, path) == 0 && file_sync_directory_of(path)) ||
               error_errno(error, "cannot write %s", path));
    if (!dropped)
        unlink(draft.text);
    return dropped;
}
