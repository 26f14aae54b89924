#include "falcon/submit/detached/partial_output.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "falcon/submit/live_output.h"

enum { STREAMS = 2, PIECE_SIZE = 256 << 10, TAG_MAX = 64 << 20 };

/* The start of a stream. */
struct prefix {
    uint64_t size;
    uLong check; /* a CRC-32 */
};

struct partial_output_task {
    struct task_record *task; /* it has the attempt, the tag and the lines that are not yet whole */
    struct prefix taken[STREAMS];
    LIST_ENTRY(partial_output_task) link;
};

static void forget(struct partial_output *partial, struct partial_output_task *known)
{
    idmap_remove(&partial->by_seq, known->task->seq);
    LIST_REMOVE(known, link);
    task_output_destroy_task(known->task);
    free(known);
}

void partial_output_free(struct partial_output *partial)
{
    FOR_EACH (LIST, known, &partial->tasks, link)
        forget(partial, known);
    idmap_free(&partial->by_seq);
}

static void restart(struct partial_output *partial, struct partial_output_task *known)
{
    AUTO_FREE char *text =
        mem_printf("task %" PRIu64 " has started again, and so does its output", known->task->seq);
    if (known->taken[0].size || known->taken[1].size)
        printer_warn(partial->replay->printer, text);
    forget(partial, known);
}

static void extend(struct prefix *prefix, struct span piece)
{
    prefix->size += piece.size;
    prefix->check = crc32(prefix->check, (const uint8_t *)piece.data, (uInt)piece.size);
}

static bool print_piece(struct replay *replay, struct task_record *task, size_t stream,
                        struct span piece, struct error *error)
{
    return collector_add_output(replay->collector, task, stream ? STDERR_FILENO : STDOUT_FILENO,
                                piece, error) &&
           replay_keep_pace(replay, error);
}

static bool read_at(int fd, uint64_t offset, size_t size, struct buf *out)
{
    out->size = 0;
    if (size && pread(fd, buf_reserve(out, size), size, (off_t)offset) == (ssize_t)size)
        out->size = size;
    return out->size == size;
}

/* A copy that cannot be read has been removed, as its attempt has ended. */
static bool advance_stream(struct replay *replay, struct partial_output_task *known,
                           const struct status_file_run *run, size_t stream, struct error *error)
{
    struct prefix *taken = &known->taken[stream];
    struct buf *tag = &known->task->tag;
    uint64_t size = run->output_sizes[stream];
    if (taken->size >= size)
        return true;
    AUTO(file_close)
    int fd = open(live_output_path(replay->job->directory, run, stream).text, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || (!tag->size && !read_at(fd, 0, MIN(run->tag_size, TAG_MAX), tag)))
        return true;
    AUTO(buf_free) struct buf piece = {0};
    while (taken->size < size &&
           read_at(fd, run->tag_size + taken->size, MIN(size - taken->size, PIECE_SIZE), &piece)) {
        extend(taken, buf_span(&piece));
        if (!print_piece(replay, known->task, stream, buf_span(&piece), error))
            return false;
    }
    return true;
}

bool partial_output_advance(struct partial_output *partial, const struct status_file_run *run,
                            struct error *error)
{
    if (!run->output_sizes[0] && !run->output_sizes[1])
        return true;
    struct partial_output_task *known = idmap_get(&partial->by_seq, run->seq);
    if (known && known->task->started_at != run->started_at) {
        restart(partial, known);
        known = NULL;
    }
    if (!known) {
        known = mem_new(struct partial_output_task);
        known->task = task_create(run->seq);
        known->task->started_at = run->started_at;
        known->task->attempts = run->attempt;
        idmap_put(&partial->by_seq, run->seq, known);
        LIST_INSERT_HEAD(&partial->tasks, known, link);
    }
    return advance_stream(partial->replay, known, run, 0, error) &&
           advance_stream(partial->replay, known, run, 1, error);
}

static bool starts_with(const struct spool *output, struct prefix prefix)
{
    AUTO(buf_free) struct buf piece = {0};
    struct error ignored;
    struct prefix found = {0};
    while (
        found.size < MIN(prefix.size, spool_size(output)) &&
        spool_read(output, found.size, MIN(prefix.size - found.size, PIECE_SIZE), &piece, &ignored))
        extend(&found, buf_span(&piece));
    return found.size == prefix.size && found.check == prefix.check;
}

/* A continued job numbers its attempts from 1 again, so the bytes are compared too. */
static bool is_same_attempt(const struct partial_output_task *known, const struct task_record *task)
{
    return known->task->attempts == task->attempts &&
           starts_with(task->outputs[0].ready, known->taken[0]) &&
           starts_with(task->outputs[1].ready, known->taken[1]);
}

/* Prints the rest of a stream, and leaves the task with only its last line, if that is not whole.
 */
static bool finish_stream(struct replay *replay, struct partial_output_task *known,
                          struct task_record *task, size_t stream, struct error *error)
{
    struct spool *output = task->outputs[stream].ready;
    AUTO(buf_free) struct buf piece = {0};
    bool printed = true;
    for (uint64_t at = known->taken[stream].size; printed && at < spool_size(output);
         at += piece.size)
        printed = spool_read(output, at, PIECE_SIZE, &piece, error) &&
                  print_piece(replay, known->task, stream, buf_span(&piece), error);
    spool_destroy(output);
    task->outputs[stream] = known->task->outputs[stream];
    known->task->outputs[stream] = (struct task_output){0};
    return printed;
}

bool partial_output_finish(struct partial_output *partial, struct task_record *task,
                           struct error *error)
{
    struct partial_output_task *known = idmap_get(&partial->by_seq, task->seq);
    if (known && is_same_attempt(known, task)) {
        known->task->tag.size = 0;
        buf_add(&known->task->tag, live_output_tag(task));
        bool printed = finish_stream(partial->replay, known, task, 0, error) &&
                       finish_stream(partial->replay, known, task, 1, error);
        forget(partial, known);
        if (!printed) {
            task_output_destroy_task(task);
            return false;
        }
    } else if (known) {
        restart(partial, known);
    }
    return replay_task(partial->replay, task, error);
}
