#include "io/sorter.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/varint.h"
#include "io/spool.h"

/* In the batch, a record is the difference from the previous key, then its size, then its bytes.
 * The spool is front-coded: it omits the first bytes that a record shares with the previous one,
 * and has their count in the low bits of the size. */
enum {
    SHARED_BITS = 4,
    SHARED_MAX = (1 << SHARED_BITS) - 1,
    HEAD_MAX = 2 * VARINT_SIZE_MAX,
    CHUNK = 64 * 1024,
    MERGE_WIDTH = 16, /* few enough to find the least by looking at each */
};

/* A sorted run in the spool. */
struct run {
    uint64_t offset;
    uint64_t end;
    uint64_t key; /* of the record before `offset` */
};

struct cursor {
    struct run rest;
    struct buf chunk;
    size_t used; /* of the chunk */
    struct buf record;
};

struct sorter {
    size_t batch_size;
    struct spool_pool *pool;
    struct spool *spool;
    struct run *runs;
    size_t run_count;
    struct buf batch;
    bool batch_is_mixed;
    int64_t spooled_key; /* the last in the spool */
    int64_t last_key;    /* the last in the batch */
    struct cursor cursor;
    bool failed;
    struct error failure;
};

/* Where a record's size lies in the batch. */
struct entry {
    uint64_t key;
    const char *at;
};

static void cursor_free(struct cursor *cursor)
{
    buf_free(&cursor->chunk);
    buf_free(&cursor->record);
}

struct sorter *sorter_create(size_t batch_size)
{
    struct sorter *sorter = mem_new(struct sorter);
    sorter->batch_size = batch_size;
    sorter->pool = spool_pool_create(batch_size);
    sorter->spool = spool_create(sorter->pool);
    return sorter;
}

void sorter_destroy(struct sorter *sorter)
{
    if (!sorter)
        return;
    spool_destroy(sorter->spool);
    spool_pool_destroy(sorter->pool);
    free(sorter->runs);
    buf_free(&sorter->batch);
    cursor_free(&sorter->cursor);
    free(sorter);
}

static inline void append(struct sorter *sorter, int64_t key, struct span record)
{
    char *at = buf_reserve(&sorter->batch, HEAD_MAX + record.size);
    at = varint_put(at, (uint64_t)key - (uint64_t)sorter->last_key);
    at = varint_put(at, record.size);
    if (record.size)
        memcpy(at, record.data, record.size);
    sorter->batch.size = (size_t)(at - sorter->batch.data) + record.size;
    sorter->last_key = key;
}

static inline struct span take_record(const char **at)
{
    size_t size = varint_take(at);
    return (struct span){*at, size};
}

/* A stable radix sort, on each key's distance from the least key. */
static struct entry *sort_entries(struct entry *entries, size_t count, int64_t least, int64_t most)
{
    struct entry *spare = mem_resize(NULL, count, sizeof *spare);
    uint64_t range = (uint64_t)most - (uint64_t)least;
    for (unsigned shift = 0; shift < 64 && range >> shift; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)((entries[i].key - (uint64_t)least) >> shift) + 1]++;
        for (size_t digit = 0; digit < UINT8_MAX; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            spare[starts[(uint8_t)((entries[i].key - (uint64_t)least) >> shift)]++] = entries[i];
        struct entry *sorted = spare;
        spare = entries;
        entries = sorted;
    }
    free(spare);
    return entries;
}

static void sort_batch(struct sorter *sorter)
{
    AUTO(buf_free) struct buf mixed = sorter->batch;
    struct entry *entries = NULL;
    size_t count = 0;
    uint64_t key = (uint64_t)sorter->spooled_key;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (const char *at = mixed.data; at < mixed.data + mixed.size;) {
        key += varint_take(&at);
        least = MIN(least, (int64_t)key);
        most = MAX(most, (int64_t)key);
        *mem_append(entries, count) = (struct entry){key, at};
        size_t size = varint_take(&at);
        at += size;
    }
    entries = sort_entries(entries, count, least, most);
    sorter->batch = (struct buf){0};
    sorter->last_key = sorter->spooled_key;
    for (size_t i = 0; i < count; i++)
        append(sorter, (int64_t)entries[i].key, take_record(&entries[i].at));
    free(entries);
}

static inline size_t count_shared(struct span a, struct span b)
{
    size_t most = MIN(MIN(a.size, b.size), SHARED_MAX);
    size_t count = 0;
    while (count < most && a.data[count] == b.data[count])
        count++;
    return count;
}

/* The first record shares nothing, since it may start a run. */
static bool write_batch(struct sorter *sorter)
{
    AUTO(buf_free) struct buf chunk = {0};
    struct span previous = {0};
    const char *end = sorter->batch.data + sorter->batch.size;
    for (const char *at = sorter->batch.data; at < end;) {
        uint64_t difference = varint_take(&at);
        struct span record = take_record(&at);
        size_t shared = count_shared(previous, record);
        size_t size = record.size - shared;
        char *out = varint_put(buf_reserve(&chunk, HEAD_MAX + size), difference);
        out = mempcpy(varint_put(out, size << SHARED_BITS | shared), record.data + shared, size);
        chunk.size = (size_t)(out - chunk.data);
        previous = record;
        at += record.size;
        if (chunk.size < CHUNK && at < end)
            continue;
        if (!spool_append(sorter->spool, buf_span(&chunk), &sorter->failure))
            return false;
        chunk.size = 0;
    }
    return true;
}

static void spool_batch(struct sorter *sorter)
{
    if (!sorter->batch.size)
        return;
    if (sorter->batch_is_mixed)
        sort_batch(sorter);
    const char *first = sorter->batch.data;
    uint64_t before = (uint64_t)sorter->spooled_key;
    if (!sorter->run_count || (int64_t)(before + varint_take(&first)) < sorter->spooled_key)
        *mem_append(sorter->runs, sorter->run_count) =
            (struct run){.offset = spool_size(sorter->spool), .key = before};
    sorter->failed = sorter->failed || !write_batch(sorter);
    sorter->runs[sorter->run_count - 1].end = spool_size(sorter->spool);
    sorter->spooled_key = sorter->last_key;
    sorter->batch.size = 0;
    sorter->batch_is_mixed = false;
}

void sorter_add(struct sorter *sorter, int64_t key, struct span record)
{
    sorter->batch_is_mixed |= sorter->batch.size && key < sorter->last_key;
    append(sorter, key, record);
    if (sorter->batch.size >= sorter->batch_size)
        spool_batch(sorter);
}

/* Makes sure that the chunk holds the next `size` bytes. */
static inline bool fetch(struct sorter *sorter, const struct spool *spool, struct cursor *cursor,
                         size_t size)
{
    if (cursor->used + size <= cursor->chunk.size)
        return true;
    cursor->used = 0;
    if (spool_read(spool, cursor->rest.offset, MAX(size, CHUNK), &cursor->chunk, &sorter->failure))
        return true;
    sorter->failed = true;
    cursor->rest.offset = cursor->rest.end;
    return false;
}

static inline __attribute__((always_inline)) bool
advance(struct sorter *sorter, const struct spool *spool, struct cursor *cursor)
{
    uint64_t left = cursor->rest.end - cursor->rest.offset;
    if (!left || !fetch(sorter, spool, cursor, MIN(left, HEAD_MAX)))
        return false;
    const char *start = cursor->chunk.data + cursor->used;
    const char *at = start;
    cursor->rest.key += varint_take(&at);
    size_t sizes = varint_take(&at);
    size_t size = sizes >> SHARED_BITS;
    size_t whole = (size_t)(at - start) + size;
    if (!fetch(sorter, spool, cursor, whole))
        return false;
    cursor->used += whole;
    cursor->rest.offset += whole;
    cursor->record.size = sizes & SHARED_MAX;
    buf_add(&cursor->record, (struct span){cursor->chunk.data + cursor->used - size, size});
    return true;
}

/* Adds the records of some runs of `old` again, in order. */
static void merge(struct sorter *sorter, const struct spool *old, const struct run *runs,
                  size_t count)
{
    struct cursor cursors[MERGE_WIDTH];
    for (size_t i = 0; i < count; i++) {
        cursors[i] = (struct cursor){.rest = runs[i]};
        advance(sorter, old, &cursors[i]);
    }
    while (count && !sorter->failed) {
        struct cursor *least = cursors;
        for (struct cursor *other = cursors + 1; other < cursors + count; other++)
            least = (int64_t)other->rest.key < (int64_t)least->rest.key ? other : least;
        sorter_add(sorter, (int64_t)least->rest.key, buf_span(&least->record));
        if (!advance(sorter, old, least)) {
            cursor_free(least);
            count--;
            memmove(least, least + 1, (size_t)(cursors + count - least) * sizeof *least);
        }
    }
    for (size_t i = 0; i < count; i++)
        cursor_free(&cursors[i]);
    spool_batch(sorter);
}

static void merge_pass(struct sorter *sorter)
{
    struct spool *old = sorter->spool;
    AUTO_FREE struct run *runs = sorter->runs;
    size_t count = sorter->run_count;
    sorter->spool = spool_create(sorter->pool);
    sorter->runs = NULL;
    sorter->run_count = 0;
    for (size_t i = 0; i < count; i += MERGE_WIDTH)
        merge(sorter, old, runs + i, MIN(count - i, MERGE_WIDTH));
    spool_destroy(old);
}

bool sorter_finish(struct sorter *sorter, struct error *error)
{
    spool_batch(sorter);
    while (sorter->run_count > 1 && !sorter->failed)
        merge_pass(sorter);
    buf_free(&sorter->batch);
    sorter_rewind(sorter);
    return sorter_check(sorter, error);
}

void sorter_rewind(struct sorter *sorter)
{
    sorter->cursor.rest = sorter->run_count && !sorter->failed ? sorter->runs[0] : (struct run){0};
    sorter->cursor.used = sorter->cursor.chunk.size = 0;
}

bool sorter_next(struct sorter *sorter, int64_t *key, struct span *record)
{
    if (!advance(sorter, sorter->spool, &sorter->cursor))
        return false;
    *key = (int64_t)sorter->cursor.rest.key;
    *record = buf_span(&sorter->cursor.record);
    return true;
}

bool sorter_check(const struct sorter *sorter, struct error *error)
{
    if (sorter->failed)
        *error = sorter->failure;
    return !sorter->failed;
}
