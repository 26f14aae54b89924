#include "falcon/submit/output/spill.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "io/file.h"

/* The disk's free space is checked, and space is given back, in steps of this size. */
enum { STEP_BYTES = 1 << 20 };

/* The index is a sparse array of these, by seq. */
struct slot {
    off_t record; /* the record's offset plus 1, so that a hole in the file is no record */
    uint64_t output_bytes;
};

void spill_free(struct spill *spill)
{
    if (spill->journal.path)
        close(spill->index_fd);
    journal_free(&spill->journal);
    *spill = (struct spill){0};
}

static bool open_files(struct spill *spill)
{
    spill->index_fd = spool_open_file();
    int fd = spill->index_fd >= 0 ? spool_open_file() : -1;
    if (fd >= 0)
        spill->journal = (struct journal){.path = "the output that -k holds back", .fd = fd};
    else
        file_close(&spill->index_fd);
    return fd >= 0;
}

/* The spill takes at most half of the space, because running tasks need the same disk. */
static bool has_room(struct spill *spill)
{
    off_t size = spill->journal.size;
    struct statvfs disk;
    if (size < spill->checked_size + STEP_BYTES || fstatvfs(spill->journal.fd, &disk) < 0)
        return true;
    spill->checked_size = size;
    return !disk.f_blocks || disk.f_bavail * disk.f_frsize > (uint64_t)(size - spill->freed_end);
}

static off_t offset_of(uint64_t seq)
{
    return (off_t)(seq * sizeof(struct slot));
}

static bool store(struct spill *spill, const struct task_record *task)
{
    struct error ignored;
    struct slot slot = {spill->journal.size + 1, task->output_bytes};
    return has_room(spill) && journal_add(&spill->journal, task, &ignored) &&
           pwrite(spill->index_fd, &slot, sizeof slot, offset_of(task->seq)) == sizeof slot;
}

bool spill_add(struct spill *spill, const struct task_record *task)
{
    if (spill->is_full || !(spill->journal.path || open_files(spill)) || !store(spill, task)) {
        if (spill->count)
            spill->is_full = true;
        else
            spill_free(spill);
        return false;
    }
    spill->first = spill->count++ ? MIN(spill->first, task->seq) : task->seq;
    spill->last = MAX(spill->last, task->seq);
    return true;
}

uint64_t spill_size(const struct spill *spill)
{
    return (uint64_t)(spill->journal.size - spill->freed_end);
}

/* Reads the slot of the first task, and moves `first` on to the next task if there is one. */
static bool read_index(struct spill *spill, struct slot *taken)
{
    struct slot slots[64];
    *taken = (struct slot){0};
    for (uint64_t seq = spill->first;;) {
        errno = EIO; /* for a file that ends too soon */
        ssize_t got = pread(spill->index_fd, slots, sizeof slots, offset_of(seq));
        if (got < (ssize_t)sizeof *slots)
            return false;
        for (size_t i = 0; i < (size_t)got / sizeof *slots; i++, seq++) {
            if (seq == spill->first) {
                *taken = slots[i];
                if (spill->count == 1)
                    return true;
            } else if (slots[i].record) {
                spill->first = seq;
                return true;
            }
        }
        /* With dependencies the next task may be far ahead, and each search would cross the hole.
         */
        off_t data = lseek(spill->index_fd, offset_of(seq), SEEK_DATA);
        if (data > offset_of(seq))
            seq = (uint64_t)data / sizeof *slots;
    }
}

/* A job with one slow task after another may never empty the spill. */
static void free_space(struct spill *spill)
{
    const int punch = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    if (spill->first <= spill->old_last)
        return;
    if (spill->old_end > spill->freed_end + STEP_BYTES) {
        fallocate(spill->index_fd, punch, 0, offset_of(spill->first));
        if (fallocate(spill->journal.fd, punch, 0, spill->old_end) == 0)
            spill->freed_end = spill->old_end;
    }
    spill->old_end = spill->journal.size;
    spill->old_last = spill->last;
}

struct task_record *spill_take(struct spill *spill, struct spool_pool *pool, struct error *error)
{
    struct slot slot;
    struct task_record *task = read_index(spill, &slot) || spool_file_error(error)
                                   ? journal_read(spill->journal.fd, slot.record - 1, pool, error)
                                   : NULL;
    if (task)
        task->output_bytes = slot.output_bytes;
    else
        error_add_context(error, "the output that -k held back is lost");
    if (!task || !--spill->count)
        spill_free(spill);
    else
        free_space(spill);
    return task;
}
