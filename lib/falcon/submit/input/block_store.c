#include "falcon/submit/input/block_store.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "io/spool.h"

/* With the share of the output, this stays within 64 MB. */
enum { MEMORY_MAX = 20 << 20, GROWTH_SHARE = 8 };

/* A block of up to this size takes no descriptor before its task starts. */
enum { SHORT_MAX = 64 << 10 };

/* Few blocks wait, so that they are still in the processor's cache when their tasks start. */
enum { WAITING_BYTES_MAX = 4 << 20, WAITING_MIN = 2 };

/* So many blocks must fit on the disk before another is made, as the output needs room too. */
enum { SPARE_BLOCKS = 4 };

enum place { ON_HEAP, IN_MEMORY_FILE, ON_DISK };

struct stored_block {
    struct task_block base; /* first, so that a pointer to it can be cast */
    struct block_store *store;
    enum place place;
    uint64_t size;
    size_t room; /* its share of the budget of memory */
    char *heap;
    int fd; /* -1 on the heap */
};

static bool read_block(const struct task_block *base, uint64_t offset, size_t count,
                       struct buf *out, struct error *error)
{
    const struct stored_block *block = (const struct stored_block *)base;
    if (block->place == ON_HEAP) {
        buf_add(out, (struct span){block->heap + offset, count});
        return true;
    }
    errno = EIO; /* for a file that ends too soon */
    if (pread(block->fd, buf_reserve(out, count), count, (off_t)offset) != (ssize_t)count)
        return spool_file_error(error);
    out->size += count;
    return true;
}

static void set_room(struct stored_block *block, size_t room)
{
    block->store->memory += room - block->room;
    block->room = room;
}

static void vacate(struct stored_block *block)
{
    block->store->files -= block->place != ON_HEAP;
    free(block->heap);
    block->heap = NULL;
    file_close(&block->fd);
}

static void destroy_block(struct task_block *base)
{
    set_room((struct stored_block *)base, 0);
    vacate((struct stored_block *)base);
    free(base);
}

static bool write_error(enum place place, struct error *error)
{
    return place == ON_DISK ? spool_file_error(error)
                            : error_errno(error, "cannot keep a block of the input");
}

static bool copy_to(const struct stored_block *block, int fd)
{
    if (block->place == ON_HEAP)
        return file_write_all(fd, (struct span){block->heap, block->size});
    return lseek(block->fd, 0, SEEK_SET) == 0 && file_copy(block->fd, fd);
}

static bool move(struct stored_block *block, enum place place, struct error *error)
{
    int fd = place == ON_DISK ? spool_open_file() : memfd_create("block", MFD_CLOEXEC);
    if (fd < 0 || !copy_to(block, fd)) {
        write_error(place, error);
        file_close(&fd);
        return false;
    }
    vacate(block);
    block->place = place;
    block->fd = fd;
    block->store->files++;
    return true;
}

/* Another process may open these descriptors only if this one is dumpable, which a program with
 * file capabilities is not. /proc may know it by another id than getpid() gives. */
static bool share_block(struct task_block *base, struct buf *path)
{
    struct stored_block *block = (struct stored_block *)base;
    char *folder = block->store->own_folder;
    struct error ignored;
    if (!folder[0] && (prctl(PR_GET_DUMPABLE) != 1 ||
                       readlink("/proc/self", folder, sizeof block->store->own_folder - 1) < 0))
        return false;
    if (block->place == ON_HEAP && !move(block, IN_MEMORY_FILE, &ignored))
        return false;
    buf_printf(path, "/proc/%s/fd/%d", folder, block->fd);
    return true;
}

struct task_block *block_store_start(struct block_store *store)
{
    struct stored_block *block = mem_new(struct stored_block);
    *block = (struct stored_block){
        .base = {read_block, share_block, destroy_block}, .store = store, .fd = -1};
    return &block->base;
}

static bool fits_in_memory(const struct block_store *store, uint64_t size)
{
    return store->memory + size <= MEMORY_MAX;
}

/* A block is expected to be about as long as the last, which mostly saves moving it. */
static size_t room_for(const struct stored_block *block, uint64_t size)
{
    if (size <= block->room)
        return block->room;
    uint64_t expected = MAX(block->store->last_size, block->room);
    return (size_t)MAX(size, expected + expected / GROWTH_SHARE);
}

static enum place place_for(const struct stored_block *block, size_t room)
{
    if (block->place == ON_DISK || !fits_in_memory(block->store, room - block->room))
        return ON_DISK;
    return block->store->own_folder[0] && room > SHORT_MAX ? IN_MEMORY_FILE : block->place;
}

bool block_store_append(struct task_block *base, struct span bytes, struct error *error)
{
    struct stored_block *block = (struct stored_block *)base;
    size_t room = room_for(block, block->size + bytes.size);
    enum place place = place_for(block, room);
    if (place != block->place && !move(block, place, error))
        return false;
    if (place == ON_HEAP && room > block->room)
        block->heap = mem_check(realloc(block->heap, room));
    set_room(block, place == ON_DISK ? 0 : room);
    if (place == ON_HEAP)
        memcpy(block->heap + block->size, bytes.data, bytes.size);
    else if (!file_write_all(block->fd, bytes))
        return write_error(place, error);
    block->size += bytes.size;
    return true;
}

void block_store_seal(const struct task_block *base)
{
    const struct stored_block *block = (const struct stored_block *)base;
    block->store->last_size = block->size;
}

bool block_store_has_room(const struct block_store *store, size_t waiting)
{
    if (waiting >= WAITING_MIN && waiting * store->last_size >= WAITING_BYTES_MAX)
        return false;
    if (store->files && store->files >= (size_t)sysconf(_SC_OPEN_MAX) / 2)
        return false;
    return fits_in_memory(store, store->last_size) ||
           spool_free_space() / SPARE_BLOCKS >= store->last_size;
}
