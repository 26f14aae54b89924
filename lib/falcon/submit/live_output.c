#include "falcon/submit/live_output.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "io/spool.h"

#define PREFIX "output-"

enum { PIECE_MAX = 1 << 20 };

struct live_output_copy {
    struct status_file_run run; /* without a node */
    bool is_updated;
    LIST_ENTRY(live_output_copy) link;
};

struct file_path live_output_path(const char *directory, const struct status_file_run *run,
                                  size_t stream)
{
    return file_path("%s/" PREFIX "%" PRIu64 "-%" PRId64 ".%s", directory, run->seq,
                     run->started_at, stream ? "stderr" : "stdout");
}

struct span live_output_tag(const struct task_record *task)
{
    return task->is_for_worker && !task->tag.size ? task_function_argument(task)
                                                  : buf_span(&task->tag);
}

static void remove_copy(struct live_output *live, struct live_output_copy *copy)
{
    for (size_t i = 0; i < ARRAY_LENGTH(copy->run.output_sizes); i++)
        unlink(live_output_path(live->directory, &copy->run, i).text);
    idmap_remove(&live->by_seq, copy->run.seq);
    LIST_REMOVE(copy, link);
    free(copy);
}

static struct live_output_copy *copy_of(struct live_output *live, const struct task_record *task)
{
    struct live_output_copy *copy = idmap_get(&live->by_seq, task->seq);
    if (copy && copy->run.started_at == task->started_at)
        return copy;
    live_output_drop(live, task->seq);
    copy = mem_new(struct live_output_copy);
    copy->run = (struct status_file_run){
        .seq = task->seq, .started_at = task->started_at, .tag_size = live_output_tag(task).size};
    idmap_put(&live->by_seq, task->seq, copy);
    LIST_INSERT_HEAD(&live->copies, copy, link);
    return copy;
}

/* The file is closed each time, as only that makes NFS show the bytes to other hosts. */
static bool copy_piece(const struct live_output *live, const struct task_record *task,
                       struct status_file_run *run, size_t stream)
{
    uint64_t *size = &run->output_sizes[stream];
    AUTO(buf_free) struct buf piece = {0};
    struct error ignored;
    int fd = open(live_output_path(live->directory, run, stream).text,
                  O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool copied = fd >= 0 &&
                  spool_read(task->outputs[stream].ready, *size, PIECE_MAX, &piece, &ignored) &&
                  (*size ? lseek(fd, (off_t)(run->tag_size + *size), SEEK_SET) >= 0
                         : file_write_all(fd, live_output_tag(task))) &&
                  file_write_all(fd, buf_span(&piece));
    copied = fd >= 0 && close(fd) == 0 && copied;
    *size += copied ? piece.size : 0;
    return copied;
}

bool live_output_update(struct live_output *live, const struct task_record *task, bool may_copy,
                        struct status_file_run *run)
{
    if (!task->output_bytes)
        return false;
    if (!may_copy && !idmap_get(&live->by_seq, task->seq))
        return true;
    struct live_output_copy *copy = copy_of(live, task);
    bool has_more = false;
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++) {
        uint64_t size = spool_size(task->outputs[i].ready);
        bool has_failed =
            may_copy && copy->run.output_sizes[i] < size && !copy_piece(live, task, &copy->run, i);
        run->output_sizes[i] = copy->run.output_sizes[i];
        has_more |= run->output_sizes[i] < size && !has_failed;
    }
    run->tag_size = copy->run.tag_size;
    copy->is_updated = true;
    return has_more;
}

void live_output_drop(struct live_output *live, uint64_t seq)
{
    struct live_output_copy *copy = idmap_get(&live->by_seq, seq);
    if (copy)
        remove_copy(live, copy);
}

void live_output_sweep(struct live_output *live)
{
    FOR_EACH (LIST, copy, &live->copies, link) {
        if (copy->is_updated)
            copy->is_updated = false;
        else
            remove_copy(live, copy);
    }
}

static int is_copy(const struct dirent *entry)
{
    return span_starts_with(span_of(entry->d_name), PREFIX);
}

void live_output_clear(struct live_output *live)
{
    FOR_EACH (LIST, copy, &live->copies, link)
        remove_copy(live, copy);
    idmap_free(&live->by_seq);
    struct dirent **entries = NULL;
    int count = scandir(live->directory, &entries, is_copy, alphasort);
    for (int i = 0; i < count; i++) {
        unlink(file_path("%s/%s", live->directory, entries[i]->d_name).text);
        free(entries[i]);
    }
    free(entries);
}
