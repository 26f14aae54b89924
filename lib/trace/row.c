#include "trace/row.h"

#include <string.h>

#include "base/varint.h"

#define KEY(text)                                                                                  \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

const struct span row_keys[ROW_KEY_COUNT] = {
    KEY("job"),        KEY("task"),        KEY("submit_s"),
    KEY("duration_s"), KEY("user"),        KEY("priority"),
    KEY("cpus"),       KEY("memory"),      KEY("gpus"),
    KEY("within"),     KEY("cpu_s"),       KEY("max_rss_bytes"),
    KEY("object"),     KEY("input_bytes"), KEY("prefer"),
    KEY("after"),      KEY("requested_s"), KEY("recorded_wait_s"),
    KEY("nodes"),      KEY("exclusive"),   KEY("partition"),
};

/* A record has the job and the duration. If the row has more, a mask and those parts follow. The
 * job is first because a sorter stores only once what neighbouring records start with. */
enum {
    HAS_NAMES = 1,
    HAS_LISTS = 2,
    HAS_COUNTS = 4,
    HAS_CPUS = 8,
    HAS_MEMORY = 16,
    HAS_PLACEMENT = 32,
    HAS_USE = 64,
    HAS_BATCH = 128,
    NUMBERS_SIZE_MAX = 25 * VARINT_SIZE_MAX,
};

static uint64_t hash_text(struct span name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ (uint8_t)name.data[i]) * UINT64_C(0x100000001b3);
    return random_mix(hash) ?: 1;
}

uint64_t row_hash(struct span name)
{
    if (!name.size)
        return 0;
    if (name.size > 18 || (name.size > 1 && name.data[0] == '0'))
        return hash_text(name);
    uint64_t number = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t digit = (uint8_t)(name.data[i] - '0');
        if (digit > 9)
            return hash_text(name);
        number = number * 10 + digit;
    }
    return row_hash_number(number);
}

static inline char *put_span(char *at, struct span span)
{
    at = varint_put(at, span.size);
    return span.size ? mempcpy(at, span.data, span.size) : at;
}

static inline struct span take_span(const char **at)
{
    size_t size = varint_take(at);
    *at += size;
    return (struct span){*at - size, size};
}

static double take_real(const char **at)
{
    double real = 0;
    memcpy(&real, *at, sizeof real);
    *at += sizeof real;
    return real;
}

static inline bool has_batch(const struct row_batch *batch)
{
    return batch->requested || batch->has_wait || batch->nodes || batch->is_exclusive ||
           batch->partition.size;
}

static char *put_batch(char *at, const struct row_batch *batch)
{
    at = varint_put(at, (uint64_t)batch->requested);
    at = varint_put(at, batch->has_wait ? (uint64_t)batch->wait + 1 : 0);
    at = varint_put(at, (uint64_t)batch->nodes << 1 | batch->is_exclusive);
    return put_span(at, batch->partition);
}

static void take_batch(const char *at, struct row_batch *batch)
{
    batch->requested = (int64_t)varint_take(&at);
    uint64_t wait = varint_take(&at);
    batch->has_wait = wait > 0;
    batch->wait = (int64_t)wait - batch->has_wait;
    uint64_t nodes = varint_take(&at);
    batch->nodes = (uint32_t)(nodes >> 1);
    batch->is_exclusive = nodes & 1;
    batch->partition = take_span(&at);
}

void row_encode(const struct row *row, struct buf *out)
{
    size_t names = row->task.size + row->user.size + row->object.size;
    size_t lists = row->prefer.size + row->after.size;
    int parts = (names ? HAS_NAMES : 0) | (lists ? HAS_LISTS : 0) |
                (row->input_bytes || row->priority || row->repeats ? HAS_COUNTS : 0) |
                (row->cpus > 0 ? HAS_CPUS : 0) | (row->memory > 0 ? HAS_MEMORY : 0) |
                (row->gpus || row->is_within_node ? HAS_PLACEMENT : 0) |
                (row->use.has_cpu_time || row->use.memory > 0 ? HAS_USE : 0) |
                (has_batch(&row->batch) ? HAS_BATCH : 0);
    out->size = 0;
    char *at = buf_reserve(out, NUMBERS_SIZE_MAX + row->job.size + names + lists +
                                    row->batch.partition.size);
    at = varint_put(put_span(at, row->job), (uint64_t)row->duration);
    if (parts)
        *at++ = (char)parts;
    if (parts & HAS_NAMES)
        at = put_span(put_span(put_span(at, row->task), row->user), row->object);
    if (parts & HAS_LISTS)
        at = varint_put(put_span(put_span(at, row->prefer), row->after), row->line);
    if (parts & HAS_COUNTS) {
        at = varint_put(varint_put(at, row->input_bytes), (uint64_t)row->priority);
        at = varint_put(at, row->repeats);
    }
    if (parts & HAS_CPUS)
        at = mempcpy(at, &row->cpus, sizeof row->cpus);
    if (parts & HAS_MEMORY)
        at = mempcpy(at, &row->memory, sizeof row->memory);
    if (parts & HAS_PLACEMENT)
        at = varint_put(varint_put(at, row->gpus), row->is_within_node);
    if (parts & HAS_USE) {
        at = varint_put(varint_put(at, row->use.has_cpu_time), (uint64_t)row->use.cpu_time);
        at = mempcpy(at, &row->use.memory, sizeof row->use.memory);
    }
    if (parts & HAS_BATCH)
        at = put_batch(at, &row->batch);
    out->size = (size_t)(at - out->data);
}

static void take_parts(const char *at, int parts, struct row *row)
{
    if (parts & HAS_NAMES) {
        row->task = take_span(&at);
        row->user = take_span(&at);
        row->object = take_span(&at);
    }
    if (parts & HAS_LISTS) {
        row->prefer = take_span(&at);
        row->after = take_span(&at);
        row->line = varint_take(&at);
    }
    if (parts & HAS_COUNTS) {
        row->input_bytes = varint_take(&at);
        row->priority = (int64_t)varint_take(&at);
        row->repeats = (uint32_t)varint_take(&at);
    }
    if (parts & HAS_CPUS)
        row->cpus = take_real(&at);
    if (parts & HAS_MEMORY)
        row->memory = take_real(&at);
    if (parts & HAS_PLACEMENT) {
        row->gpus = (uint32_t)varint_take(&at);
        row->is_within_node = varint_take(&at);
    }
    if (parts & HAS_USE) {
        row->use.has_cpu_time = varint_take(&at);
        row->use.cpu_time = (int64_t)varint_take(&at);
        row->use.memory = take_real(&at);
    }
    if (parts & HAS_BATCH)
        take_batch(at, &row->batch);
}

void row_decode(struct span record, struct row *row)
{
    const struct span none = {"", 0};
    const char *at = record.data;
    row->job = take_span(&at);
    row->duration = (int64_t)varint_take(&at);
    int parts = at < record.data + record.size ? (uint8_t)*at++ : 0;
    row->task = row->user = row->object = row->prefer = row->after = none;
    row->line = row->input_bytes = 0;
    row->priority = 0;
    row->repeats = row->gpus = 0;
    row->is_within_node = false;
    row->use = (struct row_use){0};
    row->batch = (struct row_batch){.partition = none};
    row->cpus = row->memory = 0;
    if (parts)
        take_parts(at, parts, row);
}
