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
static const char start[] = KIND "2\n";

/* Version 1 differs only in having no long heads, so its journals can be appended to. */
static const char start_1[] = KIND "1\n";

/* A head is these numbers, of 8 bytes each. The parts follow, and then a CRC-32 of it all. A short
 * head ends before the size of NEEDS, and the numbers that it lacks are 0. */
enum part { NODE, ARGV, ENV, CWD, TAG, STDOUT, STDERR, NEEDS, ID, AFTER, SKIP_REASON, PARTS };
enum field { SEQ, ATTEMPTS, FLAGS, CAUSE, EXIT, SIGNAL, WAIT_NS, RUN_NS, STARTED_AT, SIZES };
enum { CPU_NS = SIZES + PARTS, MAX_RSS_BYTES, FIELDS, SHORT_FIELDS = SIZES + NEEDS };
enum {
    FLAG_LOST = 1,
    FLAG_SCRIPT = 2,
    FLAG_FUNCTION = 4,
    FLAG_WORKER = 8,
    FLAG_FRAMED = 16,
    FLAG_LONG_HEAD = 32,
    FLAG_NAMED = 128, /* the TAG part holds the named values, from which the tag is made */
};
enum { CHECK_SIZE = 4, CHUNK = 64 * 1024 };

/* This exceeds any message, and keeps a damaged size from asking for all memory. */
enum { TEXT_PART_MAX = 64 << 20 };

static bool is_output(enum part part)
{
    return part == STDOUT || part == STDERR;
}

static size_t head_size(uint64_t flags)
{
    return sizeof(uint64_t) * (flags & FLAG_LONG_HEAD ? FIELDS : SHORT_FIELDS);
}

static bool read_head(int fd, off_t offset, uint64_t head[FIELDS], uLong *check)
{
    uint8_t bytes[8 * FIELDS] = {0};
    ssize_t got = pread(fd, bytes, sizeof bytes, offset);
    size_t size = head_size(bytes_get(bytes + sizeof(uint64_t) * FLAGS, 8));
    if (got < (ssize_t)size)
        return false;
    *check = crc32(0, bytes, (uInt)size);
    for (size_t i = 0; i < FIELDS; i++)
        head[i] = 8 * i < size ? bytes_get(bytes + 8 * i, 8) : 0;
    bool sane = true;
    for (enum part part = NODE; part < PARTS; part++)
        sane &= head[SIZES + part] <= (is_output(part) ? INT64_MAX / 4 : TEXT_PART_MAX);
    return sane && head[SEQ] && head[SIZES + ARGV];
}

bool journal_next_entry(int fd, off_t size, off_t *offset, struct journal_entry *entry)
{
    uint64_t head[FIELDS];
    uLong check = 0;
    if (*offset >= size || !read_head(fd, *offset, head, &check))
        return false;
    uint64_t length = head_size(head[FLAGS]) + CHECK_SIZE;
    for (enum part part = NODE; part < PARTS; part++)
        length += head[SIZES + part];
    if (length > (uint64_t)(size - *offset))
        return false;
    *entry =
        (struct journal_entry){*offset, head[SEQ], head[EXIT] != 0, head[SIZES + SKIP_REASON] != 0};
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

static bool read_needs(struct cursor *cursor, uint64_t size, struct task_record *task)
{
    AUTO(buf_free) struct buf bytes = {0};
    if (!read_part(cursor, size, &bytes, NULL))
        return false;
    struct span rest = buf_span(&bytes);
    struct amounts needs;
    if (!amounts_decode(&rest, &needs))
        return damaged(cursor);
    task_set_needs(task, &needs);
    return true;
}

static bool read_links(struct cursor *cursor, const uint64_t *sizes, struct task_links *links)
{
    return read_part(cursor, sizes[ID], &links->id, NULL) &&
           read_part(cursor, sizes[AFTER], &links->after, NULL) &&
           read_part(cursor, sizes[SKIP_REASON], &links->skip_reason, NULL);
}

/* A task's stdin follows its directory, after a NUL. */
static bool split_stdin(const struct cursor *cursor, struct task_record *task)
{
    size_t nul = span_find(buf_span(&task->cwd), '\0');
    if (nul == task->cwd.size)
        return true;
    task->input = task_stdin_decode(span_skip(buf_span(&task->cwd), nul + 1));
    task->cwd.size = nul;
    return task->input || damaged(cursor);
}

static bool read_parts(struct cursor *cursor, const uint64_t *sizes, struct task_record *task,
                       bool is_named, struct spool_pool *pool)
{
    struct buf node = {0};
    struct buf *const texts[] = {&node, &task->argv, &task->env, &task->cwd,
                                 is_named ? &task->named_values : &task->tag};
    bool whole = true;
    for (enum part part = NODE; whole && part < STDOUT; part++)
        whole = read_part(cursor, sizes[part], texts[part], NULL);
    task->node = buf_text(&node);
    whole = whole && split_stdin(cursor, task);
    if (task->is_for_worker) /* it has no variables, so that part holds the worker's command */
        task->worker = buf_span(&task->env);
    for (enum part part = STDOUT; whole && part <= STDERR; part++) {
        struct spool **spool = &task->outputs[part - STDOUT].ready;
        *spool = pool && sizes[part] ? spool_create(pool) : NULL;
        whole = read_part(cursor, sizes[part], NULL, *spool);
    }
    if (whole && sizes[NEEDS])
        whole = read_needs(cursor, sizes[NEEDS], task);
    if (whole && (sizes[ID] || sizes[AFTER] || sizes[SKIP_REASON]))
        whole = read_links(cursor, sizes, task_links(task));
    char check[CHECK_SIZE];
    return whole &&
           ((pread(cursor->fd, check, sizeof check, cursor->offset) == sizeof check &&
             bytes_get(check, sizeof check) == cursor->check && task_is_well_formed(task)) ||
            damaged(cursor));
}

struct task_record *journal_read(int fd, off_t offset, struct spool_pool *pool, struct error *error)
{
    uint64_t head[FIELDS];
    struct cursor cursor = {fd, offset, 0, error};
    if (!read_head(fd, offset, head, &cursor.check)) {
        damaged(&cursor);
        return NULL;
    }
    cursor.offset += (off_t)head_size(head[FLAGS]);
    struct task_record *task = task_create(head[SEQ]);
    task->attempts = (unsigned)head[ATTEMPTS];
    task->is_script = head[FLAGS] & FLAG_SCRIPT;
    task->is_function = head[FLAGS] & FLAG_FUNCTION;
    task->is_for_worker = head[FLAGS] & FLAG_WORKER;
    task->is_framed = head[FLAGS] & FLAG_FRAMED;
    task->started_at = (int64_t)head[STARTED_AT];
    task->output_bytes = head[SIZES + STDOUT] + head[SIZES + STDERR];
    task->wait_ns = (int64_t)head[WAIT_NS];
    task->result = (struct task_result){.lost = head[FLAGS] & FLAG_LOST,
                                        .cause = (enum message_cause)head[CAUSE],
                                        .exit = (int)head[EXIT],
                                        .signal = (int)head[SIGNAL],
                                        .run_ns = (int64_t)head[RUN_NS],
                                        .cpu_ns = (int64_t)head[CPU_NS],
                                        .max_rss_bytes = head[MAX_RSS_BYTES]};
    if (!read_parts(&cursor, &head[SIZES], task, head[FLAGS] & FLAG_NAMED, pool)) {
        task_output_destroy_task(task);
        return NULL;
    }
    if (task->named_values.size)
        task_tag_with_names(task);
    return task;
}

bool journal_check_start(int fd, off_t *offset, struct error *error)
{
    char first[32] = "";
    if (pread(fd, first, sizeof first - 1, 0) < 0)
        return error_errno(error, "cannot read the journal");
    *offset = (off_t)strlen(start);
    struct span given = {first, strnlen(first, strlen(start))};
    if (memcmp(first, start, given.size) == 0 || memcmp(first, start_1, given.size) == 0)
        return true;
    if (span_starts_with(span_of(first), KIND))
        return error_input(error,
                           "the format is %.*s, and this version reads " KIND "2; upgrade Falcon",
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
    /* The first line may be torn too, or name version 1, so it is written again. */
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

static uint64_t flags_of(const struct task_record *task)
{
    bool is_long = task->needs || task->links || task->result.cpu_ns || task->result.max_rss_bytes;
    return (task->result.lost ? FLAG_LOST : 0U) | (task->is_script ? FLAG_SCRIPT : 0U) |
           (task->is_function ? FLAG_FUNCTION : 0U) | (task->is_for_worker ? FLAG_WORKER : 0U) |
           (task->is_framed ? FLAG_FRAMED : 0U) | (is_long ? FLAG_LONG_HEAD : 0U) |
           (task->named_values.size ? FLAG_NAMED : 0U);
}

static bool put_head(struct journal *journal, const struct task_record *task,
                     const struct span texts[PARTS], struct error *error)
{
    const struct task_result *result = &task->result;
    uint64_t head[FIELDS] = {[SEQ] = task->seq,
                             [ATTEMPTS] = task->attempts,
                             [FLAGS] = flags_of(task),
                             [CAUSE] = result->cause,
                             [EXIT] = (uint64_t)result->exit,
                             [SIGNAL] = (uint64_t)result->signal,
                             [WAIT_NS] = (uint64_t)task->wait_ns,
                             [RUN_NS] = (uint64_t)result->run_ns,
                             [STARTED_AT] = (uint64_t)task->started_at,
                             [CPU_NS] = (uint64_t)result->cpu_ns,
                             [MAX_RSS_BYTES] = result->max_rss_bytes};
    for (enum part part = NODE; part < PARTS; part++)
        head[SIZES + part] = texts[part].size;
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++)
        head[SIZES + STDOUT + i] =
            spool_size(task->outputs[i].ready) + spool_size(task->outputs[i].open_line);
    char bytes[8 * FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        bytes_put(bytes + 8 * i, 8, head[i]);
    journal->check = 0;
    return put(journal, (struct span){bytes, head_size(head[FLAGS])}, error);
}

static bool put_output(struct journal *journal, const struct task_output *output,
                       struct error *error)
{
    return spool_each(output->ready, put, journal, error) &&
           spool_each(output->open_line, put, journal, error);
}

static bool put_record(struct journal *journal, const struct task_record *task, struct error *error)
{
    AUTO(buf_free) struct buf needs = {0};
    if (task->needs)
        amounts_encode(task->needs, &needs);
    AUTO(buf_free) struct buf with_stdin = {0};
    if (task->input) {
        buf_add(&with_stdin, buf_span(&task->cwd));
        buf_add_byte(&with_stdin, '\0');
        task_stdin_encode(task->input, &with_stdin);
    }
    const struct task_links *links = task->links ? task->links : &(struct task_links){0};
    const struct span texts[PARTS] = {
        [NODE] = span_of(task->node),
        [ARGV] = buf_span(&task->argv),
        [ENV] = task->is_for_worker ? task->worker : buf_span(&task->env),
        [CWD] = buf_span(task->input ? &with_stdin : &task->cwd),
        [TAG] = buf_span(task->named_values.size ? &task->named_values : &task->tag),
        [NEEDS] = buf_span(&needs),
        [ID] = buf_span(&links->id),
        [AFTER] = buf_span(&links->after),
        [SKIP_REASON] = buf_span(&links->skip_reason),
    };
    bool written = put_head(journal, task, texts, error);
    for (enum part part = NODE; written && part < PARTS; part++)
        written = is_output(part) ? put_output(journal, &task->outputs[part - STDOUT], error)
                                  : !texts[part].size || put(journal, texts[part], error);
    char check[CHECK_SIZE];
    bytes_put(check, sizeof check, journal->check);
    return written && put(journal, (struct span){check, sizeof check}, error) &&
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
