#include "falcon/submit/output/spill.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/submit/output/journal.h"
#include "io/file.h"

/* The disk's free space is checked, and space is given back, in steps of this size. */
enum { STEP_BYTES = 1 << 20 };

/* The index is a sparse array of these, by seq. */
struct slot {
    off_t record; /* the record's offset plus 1, so that a hole in the file is no record */
    uint64_t output_bytes;
};

struct spill {
    struct journal *journal; /* the tasks, in the order in which they finished */
    int data_fd;             /* the journal's */
    int index_fd;
    uint64_t count;
    uint64_t first;
    uint64_t last;
    bool is_full;
    off_t checked_size;

    /* The records before `old_end` can go once the tasks up to `old_last` have been taken. */
    off_t freed_end;
    off_t old_end;
    uint64_t old_last;
};

struct spill *spill_create(void)
{
    struct spill *spill = mem_new(struct spill);
    spill->index_fd = -1;
    return spill;
}

static void empty(struct spill *spill)
{
    journal_destroy(spill->journal);
    file_close(&spill->index_fd);
    *spill = (struct spill){.index_fd = -1};
}

void spill_destroy(struct spill *spill)
{
    empty(spill);
    free(spill);
}

static bool open_files(struct spill *spill)
{
    spill->index_fd = spool_open_file();
    spill->data_fd = spill->index_fd >= 0 ? spool_open_file() : -1;
    if (spill->data_fd >= 0)
        spill->journal = journal_from(spill->data_fd, "the output that -k holds back");
    return spill->journal != NULL;
}

/* The spill takes at most half of the space, because running tasks need the same disk. */
static bool has_room(struct spill *spill)
{
    off_t size = journal_size(spill->journal);
    struct statvfs disk;
    if (size < spill->checked_size + STEP_BYTES || fstatvfs(spill->data_fd, &disk) < 0)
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
    struct slot slot = {journal_size(spill->journal) + 1, task->output_bytes};
    return has_room(spill) && journal_add(spill->journal, task, &ignored) &&
           pwrite(spill->index_fd, &slot, sizeof slot, offset_of(task->seq)) == sizeof slot;
}

bool spill_add(struct spill *spill, const struct task_record *task)
{
    if (spill->is_full || !(spill->journal || open_files(spill)) || !store(spill, task)) {
        if (spill->count)
            spill->is_full = true;
        else
            empty(spill);
        return false;
    }
    spill->first = spill->count++ ? MIN(spill->first, task->seq) : task->seq;
    spill->last = MAX(spill->last, task->seq);
    return true;
}

uint64_t spill_size(const struct spill *spill)
{
    return spill->journal ? (uint64_t)(journal_size(spill->journal) - spill->freed_end) : 0;
}

uint64_t spill_first(const struct spill *spill)
{
    return spill->first;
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
        if (fallocate(spill->data_fd, punch, 0, spill->old_end) == 0)
            spill->freed_end = spill->old_end;
    }
    spill->old_end = journal_size(spill->journal);
    spill->old_last = spill->last;
}

struct task_record *spill_take(struct spill *spill, struct spool_pool *pool, struct error *error)
{
    struct slot slot;
    struct task_record *task = read_index(spill, &slot) || spool_file_error(error)
                                   ? journal_read(spill->data_fd, slot.record - 1, pool, error)
                                   : NULL;
    if (task)
        task->output_bytes = slot.output_bytes;
    else
        error_add_context(error, "the output that -k held back is lost");
    if (!task || !--spill->count)
        empty(spill);
    else
        free_space(spill);
    return task;
}
