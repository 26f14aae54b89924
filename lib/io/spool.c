#include "io/spool.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"

enum {
    HEAD_MAX = 256 * 1024, /* memory for one spool, so that large ones leave some for the rest */
    PIECE_SIZE = 3 * 32 * 1024,
};

struct spool_pool {
    pthread_mutex_t lock;
    size_t memory_left;
    int fd;
    uint64_t file_end;
    size_t extent_count; /* the file starts again when none is left */
};

struct extent {
    uint64_t offset;
    uint64_t size;
};

/* The first bytes are in `head`, and the rest in extents of the file. Each new extent doubles the
 * room, so there are few; room that is never written takes no disk. */
struct spool {
    struct spool_pool *pool;
    struct buf head;
    struct extent *extents;
    size_t extent_count;
    uint64_t room; /* of all extents */
    uint64_t size;
};

static const char *directory(void)
{
    const char *path = getenv("TMPDIR");
    return path && *path ? path : "/tmp";
}

bool spool_file_error(struct error *error)
{
    return error_errno(error, "cannot keep data in %s (TMPDIR can name another directory)",
                       directory());
}

struct spool_pool *spool_pool_create(size_t memory_budget)
{
    struct spool_pool *pool = mem_new(struct spool_pool);
    pthread_mutex_init(&pool->lock, NULL);
    pool->memory_left = memory_budget;
    pool->fd = -1;
    return pool;
}

void spool_pool_destroy(struct spool_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_destroy(&pool->lock);
    file_close(&pool->fd);
    free(pool);
}

struct spool *spool_create(struct spool_pool *pool)
{
    struct spool *spool = mem_check(malloc(sizeof *spool)); /* calloc() has no fast path */
    *spool = (struct spool){.pool = pool};
    return spool;
}

void spool_destroy(struct spool *spool)
{
    if (!spool)
        return;
    struct spool_pool *pool = spool->pool;
    for (size_t i = 0; i < spool->extent_count; i++)
        fallocate(pool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)spool->extents[i].offset, (off_t)spool->extents[i].size);
    pthread_mutex_lock(&pool->lock);
    pool->memory_left += spool->head.size;
    pool->extent_count -= spool->extent_count;
    if (spool->extent_count && !pool->extent_count && ftruncate(pool->fd, 0) == 0)
        pool->file_end = 0;
    pthread_mutex_unlock(&pool->lock);
    buf_free(&spool->head);
    free(spool->extents);
    free(spool);
}

uint64_t spool_size(const struct spool *spool)
{
    return spool ? spool->size : 0;
}

static bool take_memory(struct spool_pool *pool, size_t size)
{
    pthread_mutex_lock(&pool->lock);
    bool granted = size <= pool->memory_left;
    if (granted)
        pool->memory_left -= size;
    pthread_mutex_unlock(&pool->lock);
    return granted;
}

int spool_open_file(void)
{
    AUTO_FREE char *path = mem_printf("%s/falcon.XXXXXX", directory());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

uint64_t spool_free_space(void)
{
    struct statvfs disk;
    if (statvfs(directory(), &disk) < 0)
        return 0;
    return disk.f_blocks ? disk.f_bavail * disk.f_frsize : INT64_MAX;
}

static bool add_extent(struct spool *spool, uint64_t size)
{
    struct spool_pool *pool = spool->pool;
    pthread_mutex_lock(&pool->lock);
    if (pool->fd < 0)
        pool->fd = spool_open_file();
    bool added = pool->fd >= 0;
    if (added) {
        *mem_append(spool->extents, spool->extent_count) = (struct extent){pool->file_end, size};
        spool->room += size;
        pool->file_end += size;
        pool->extent_count++;
    }
    pthread_mutex_unlock(&pool->lock);
    return added;
}

/* Where the spool's byte `offset` lies in the file, and how many follow it there. */
static struct extent locate(const struct spool *spool, uint64_t offset)
{
    const struct extent *extent = spool->extents;
    for (offset -= spool->head.size; offset >= extent->size; extent++)
        offset -= extent->size;
    return (struct extent){extent->offset + offset, extent->size - offset};
}

bool spool_append(struct spool *spool, struct span bytes, struct error *error)
{
    if (!spool->room && spool->size + bytes.size <= HEAD_MAX &&
        take_memory(spool->pool, bytes.size)) {
        buf_add(&spool->head, bytes);
        spool->size += bytes.size;
        return true;
    }
    while (bytes.size) {
        bool full = spool->size == spool->head.size + spool->room;
        if (full && !add_extent(spool, MAX(spool->room, bytes.size)))
            return spool_file_error(error);
        struct extent place = locate(spool, spool->size);
        ssize_t written =
            pwrite(spool->pool->fd, bytes.data, MIN(bytes.size, place.size), (off_t)place.offset);
        if (written < 0)
            return spool_file_error(error);
        bytes = span_skip(bytes, (size_t)written);
        spool->size += (uint64_t)written;
    }
    return true;
}

bool spool_read(const struct spool *spool, uint64_t offset, size_t count, struct buf *out,
                struct error *error)
{
    count = MIN(count, spool->size - offset);
    struct span head = span_skip(buf_span(&spool->head), offset);
    out->size = 0;
    buf_add(out, (struct span){head.data, MIN(head.size, count)});
    while (out->size < count) {
        struct extent place = locate(spool, offset + out->size);
        size_t wanted = MIN(count - out->size, place.size);
        errno = EIO; /* for a file that ends too soon */
        ssize_t got = pread(spool->pool->fd, buf_reserve(out, wanted), wanted, (off_t)place.offset);
        if (got <= 0)
            return spool_file_error(error);
        out->size += (size_t)got;
    }
    return true;
}

bool spool_each(const struct spool *spool, spool_visitor *visit, void *context, struct error *error)
{
    if (spool_size(spool) && !spool->room && spool->size <= PIECE_SIZE)
        return visit(context, buf_span(&spool->head), error);
    AUTO(buf_free) struct buf piece = {0};
    for (uint64_t offset = 0; offset < spool_size(spool); offset += piece.size)
        if (!spool_read(spool, offset, PIECE_SIZE, &piece, error) ||
            !visit(context, buf_span(&piece), error))
            return false;
    return true;
}
