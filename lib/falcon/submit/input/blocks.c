#include "falcon/submit/input/blocks.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/number.h"
#include "falcon/submit/input/block_input.h"
#include "falcon/submit/input/block_store.h"
#include "falcon/submit/input/record_ends.h"

enum { DEFAULT_SIZE = 1 << 20, RECORD_MAX = 256 << 20 };

/* A record waits in memory until it is known to fit in the open block. A longer one than this
 * starts a block, which it belongs to whatever its length. It is also the limit on a header. */
enum { UNDECIDED_MAX = 8 << 20 };

/* A read fits in the processor's cache. After many, the executors need an answer again. */
enum { READ_SIZE = 256 << 10, BYTES_AT_ONCE = 8 << 20 };

struct blocks {
    crypto_generichash_state hash; /* of the open block */
    struct blocks_options options;
    struct block_input source;
    struct block_store store;
    struct buf header;
    uint64_t count;

    struct buf data; /* what has been read, of which the bytes from `start` on are in no block */
    size_t start;
    size_t scanned;  /* so many of those hold no end of a record */
    uint64_t offset; /* of `start` in the input */
    size_t read_in_turn;
    bool has_ended;
    bool is_busy;
    struct record_ends ends;

    struct task_stdin *open; /* NULL until it has a byte of a record */
    uint64_t records_left;   /* with a number of records */
    uint64_t unended;        /* the bytes of a record at its end that has not ended */
};

enum step { STEP_ON, STEP_NEEDS_BYTES, STEP_BLOCK_IS_FULL, STEP_FAILED };

bool blocks_set_size(void *target, const char *value, struct error *error)
{
    size_t length = strlen(value);
    bool is_decimal = length && strchr("kmgt", value[length - 1]);
    AUTO_FREE char *text = mem_printf("%s%s", value, is_decimal ? "B" : "");
    if (is_decimal)
        text[length - 1] = (char)(text[length - 1] - 'a' + 'A');
    uint64_t *size = target;
    return (number_parse_memory(text, size, error) && *size) ||
           error_input(error, "'%s' is not a size above 0, such as 1500, 64K or 10M", value);
}

struct blocks *blocks_create(const struct blocks_options *options, struct input *input)
{
    struct blocks *blocks = mem_check(aligned_alloc(_Alignof(struct blocks), sizeof *blocks));
    *blocks = (struct blocks){.options = *options,
                              .source = block_input_open(input, options->decodes),
                              .ends = {.delimiter = options->delimiter, .is_csv = options->is_csv},
                              .records_left = options->records};
    if (!options->size)
        blocks->options.size = DEFAULT_SIZE;
    return blocks;
}

void blocks_destroy(struct blocks *blocks)
{
    if (!blocks)
        return;
    task_stdin_destroy(blocks->open);
    block_input_close(&blocks->source);
    buf_free(&blocks->header);
    buf_free(&blocks->data);
    free(blocks);
}

static struct span unused_bytes(const struct blocks *blocks)
{
    return span_skip(buf_span(&blocks->data), blocks->start);
}

static struct span use_bytes(struct blocks *blocks, size_t count)
{
    struct span bytes = {blocks->data.data + blocks->start, count};
    blocks->start += count;
    blocks->offset += count;
    blocks->scanned -= MIN(count, blocks->scanned);
    return bytes;
}

static bool append(struct blocks *blocks, struct span bytes, struct error *error)
{
    struct task_stdin *open = blocks->open;
    open->size += bytes.size;
    if (open->has_digest)
        crypto_generichash_update(&blocks->hash, (const uint8_t *)bytes.data, bytes.size);
    return !open->block || block_store_append(open->block, bytes, error);
}

static bool open_block(struct blocks *blocks, struct error *error)
{
    const struct blocks_options *options = &blocks->options;
    blocks->open = mem_new(struct task_stdin);
    *blocks->open = (struct task_stdin){
        .offset = blocks->offset,
        .has_digest = options->needs_digests,
        .block = options->omits_bytes ? NULL : block_store_start(&blocks->store)};
    if (options->needs_digests)
        crypto_generichash_init(&blocks->hash, NULL, 0, TASK_STDIN_DIGEST_SIZE);
    return !blocks->header.size || append(blocks, buf_span(&blocks->header), error);
}

static bool add_to_block(struct blocks *blocks, size_t count, struct error *error)
{
    return !count || ((blocks->open || open_block(blocks, error)) &&
                      append(blocks, use_bytes(blocks, count), error));
}

static struct task_stdin *close_block(struct blocks *blocks)
{
    struct task_stdin *block = blocks->open;
    if (block->has_digest)
        crypto_generichash_final(&blocks->hash, block->digest, sizeof block->digest);
    if (block->block)
        block_store_seal(block->block);
    blocks->open = NULL;
    blocks->records_left = blocks->options.records;
    blocks->count++;
    return block;
}

/* Scans the unused bytes up to `limit`. Returns how many of them are whole records. */
static size_t scan(struct blocks *blocks, uint64_t limit, uint64_t *count)
{
    struct span bytes = unused_bytes(blocks);
    bytes.size = (size_t)MIN(bytes.size, limit);
    size_t from = blocks->scanned;
    size_t end = record_ends_scan(&blocks->ends, span_skip(bytes, from), count);
    blocks->scanned = count && !*count ? from + end : MAX(from, bytes.size);
    return end ? from + end : 0;
}

static enum step refuse_record(const struct blocks *blocks, const char *what, uint64_t offset,
                               uint64_t limit, struct error *error)
{
    const struct blocks_options *options = &blocks->options;
    error_input(error,
                "%s: the %s at byte %" PRIu64 " is longer than the limit of %" PRIu64 " MiB; %s",
                blocks->source.input->name, what, offset, limit >> 20,
                options->is_csv      ? "see that its quotes are closed"
                : options->delimiter ? "records end with a newline, or with NUL under -0"
                                     : "under -0, records end with NUL");
    return STEP_FAILED;
}

static enum step take_header(struct blocks *blocks, struct error *error)
{
    size_t end = scan(blocks, UNDECIDED_MAX, &(uint64_t){1});
    if (!end && blocks->scanned == UNDECIDED_MAX)
        return refuse_record(blocks, "header", 0, UNDECIDED_MAX, error);
    if (!end)
        return STEP_NEEDS_BYTES;
    buf_add(&blocks->header, use_bytes(blocks, end));
    return STEP_ON;
}

/* Adds up to `*count` records, whatever their length, and any start of one that has been read. */
static enum step add_records(struct blocks *blocks, uint64_t *count, struct error *error)
{
    uint64_t limit = MAX(blocks->options.size, RECORD_MAX);
    if (blocks->unended >= limit && unused_bytes(blocks).size)
        return refuse_record(blocks, "record", blocks->offset - blocks->unended, limit, error);
    size_t end = scan(blocks, limit - blocks->unended, count);
    blocks->unended = (end ? 0 : blocks->unended) + blocks->scanned - end;
    if (!add_to_block(blocks, blocks->scanned, error))
        return STEP_FAILED;
    return unused_bytes(blocks).size || !*count ? STEP_ON : STEP_NEEDS_BYTES;
}

static enum step fill_by_count(struct blocks *blocks, struct error *error)
{
    return blocks->records_left ? add_records(blocks, &blocks->records_left, error)
                                : STEP_BLOCK_IS_FULL;
}

static enum step fill_by_size(struct blocks *blocks, struct error *error)
{
    if (blocks->unended || !blocks->open)
        return add_records(blocks, &(uint64_t){1}, error);
    uint64_t used = blocks->offset - blocks->open->offset;
    uint64_t room = MIN(blocks->options.size - MIN(used, blocks->options.size), UNDECIDED_MAX);
    size_t end = scan(blocks, room, NULL);
    if (end)
        return add_to_block(blocks, end, error) ? STEP_ON : STEP_FAILED;
    return blocks->scanned >= room ? STEP_BLOCK_IS_FULL : STEP_NEEDS_BYTES;
}

static bool lacks_header(const struct blocks *blocks)
{
    return blocks->options.has_header && !blocks->header.size;
}

static enum input_status read_more(struct blocks *blocks, struct error *error)
{
    blocks->is_busy = blocks->read_in_turn >= BYTES_AT_ONCE;
    if (blocks->is_busy) {
        blocks->read_in_turn = 0;
        return INPUT_WAIT;
    }
    if (blocks->start)
        buf_drop(&blocks->data, blocks->start);
    blocks->start = 0;
    size_t size = blocks->data.size;
    enum input_status status = block_input_read(&blocks->source, READ_SIZE, &blocks->data, error);
    blocks->read_in_turn += blocks->data.size - size;
    blocks->has_ended = status == INPUT_END;
    return blocks->has_ended ? INPUT_ITEM : status;
}

/* An input that ends within its header may be a whole table whose records end in another way. */
static bool check_open_header(const struct blocks *blocks, struct error *error)
{
    struct span text = unused_bytes(blocks);
    text.size -= text.size > 0;
    const char *advice = span_find(text, '\0') < text.size ? "if its records end with NUL, add -0"
                         : span_find(text, '\n') < text.size
                             ? (blocks->options.delimiter ? "see that its quotes are closed"
                                                          : "under -0, records end with NUL")
                         : span_find(text, '\r') < text.size
                             ? "its lines end with CR alone, so pass it through tr '\\r' '\\n'"
                             : NULL;
    return !advice ||
           error_input(error, "%s: the header never ends; %s", blocks->source.input->name, advice);
}

/* The last record may lack its delimiter. */
static enum input_status finish_input(struct blocks *blocks, struct buf *warning,
                                      struct error *error)
{
    if (lacks_header(blocks) ? !check_open_header(blocks, error)
                             : !add_to_block(blocks, unused_bytes(blocks).size, error))
        return INPUT_ERROR;
    if (!blocks->open && !blocks->count)
        buf_printf(warning, "%s %s, so there are no tasks", blocks->source.input->name,
                   blocks->offset || blocks->data.size ? "has only a header" : "is empty");
    return blocks->open ? INPUT_ITEM : INPUT_END;
}

static enum input_status fill_block(struct blocks *blocks, struct buf *warning, struct error *error)
{
    for (;;) {
        enum step step = lacks_header(blocks)      ? take_header(blocks, error)
                         : blocks->options.records ? fill_by_count(blocks, error)
                                                   : fill_by_size(blocks, error);
        if (step == STEP_FAILED)
            return INPUT_ERROR;
        if (step == STEP_BLOCK_IS_FULL && blocks->open)
            return INPUT_ITEM;
        if (step == STEP_ON)
            continue;
        if (blocks->has_ended)
            return finish_input(blocks, warning, error);
        enum input_status status = read_more(blocks, error);
        if (status != INPUT_ITEM)
            return status;
        if (!blocks->offset && !blocks->options.decodes && !warning->size)
            block_input_warn_of_encoding(&blocks->source, unused_bytes(blocks), warning);
    }
}

enum input_status blocks_next(struct blocks *blocks, struct task_stdin **block, struct buf *warning,
                              struct error *error)
{
    enum input_status status = fill_block(blocks, warning, error);
    if (status == INPUT_ITEM)
        *block = close_block(blocks);
    return status;
}

bool blocks_are_busy(const struct blocks *blocks)
{
    return blocks && blocks->is_busy;
}

const struct input *blocks_input(const struct blocks *blocks)
{
    return blocks->source.input;
}

bool blocks_have_room(const struct blocks *blocks, size_t waiting)
{
    return block_store_has_room(&blocks->store, waiting);
}

uint64_t blocks_estimate(const struct blocks *blocks)
{
    size_t uncut = unused_bytes(blocks).size + (blocks->open ? blocks->open->size : 0);
    double share = block_input_share(&blocks->source, uncut);
    return share > 0 ? (uint64_t)ceil((double)blocks->count / share) : 0;
}

bool blocks_count(struct blocks_options options, struct input *input, uint64_t *count)
{
    options.omits_bytes = true;
    options.needs_digests = false;
    struct blocks *blocks = blocks_create(&options, input);
    AUTO(buf_free) struct buf warning = {0};
    struct error ignored;
    enum input_status status = INPUT_ITEM;
    while (status == INPUT_ITEM || status == INPUT_WAIT) {
        struct task_stdin *block = NULL;
        status = blocks_next(blocks, &block, &warning, &ignored);
        task_stdin_destroy(block);
    }
    *count = blocks->count;
    blocks_destroy(blocks);
    return status == INPUT_END;
}
