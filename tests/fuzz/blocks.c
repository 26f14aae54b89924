/* Any bytes for --pipe, after two that choose the options. The blocks are the input, in order. */
#include "fuzz.h"

#include "falcon/submit/input/blocks.h"

/* Returns where the block ends in the input. */
static size_t check(const struct blocks_options *options, const struct task_stdin *block,
                    struct span header, struct span input)
{
    AUTO(buf_free) struct buf bytes = {0};
    struct error error;
    REQUIRE(block->size > header.size &&
            block->block->read(block->block, 0, block->size, &bytes, &error));
    struct span records = span_skip(buf_span(&bytes), header.size);
    size_t end = block->offset + records.size;
    REQUIRE(end <= input.size && span_equal(header, (struct span){bytes.data, header.size}));
    REQUIRE(span_equal(records, (struct span){input.data + block->offset, records.size}));
    REQUIRE(end == input.size || input.data[end - 1] == options->delimiter);
    REQUIRE(options->records || options->is_csv || records.size <= options->size ||
            span_find(records, options->delimiter) + 1 >= records.size);
    return end;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const struct blocks_options options = {.size = data[1] + 1U,
                                           .records = data[0] & 1 ? data[1] + 1U : 0,
                                           .delimiter = data[0] & 2 ? '\0' : '\n',
                                           .is_csv = data[0] & 4,
                                           .has_header = data[0] & 8};
    struct span input = {(const char *)data + 2, size - 2};
    int fd = -1;
    AUTO_FREE char *path = fuzz_file(input, &fd);
    struct error error;
    struct blocks *blocks = blocks_create(&options, input_open(path, &error));
    AUTO(buf_free) struct buf warning = {0};
    struct span header = {input.data, 0};
    size_t end = 0;
    for (struct task_stdin *block; blocks_next(blocks, &block, &warning, &error) == INPUT_ITEM;) {
        if (!end && options.has_header)
            end = header.size = block->offset;
        REQUIRE(block->offset == end);
        end = check(&options, block, header, input);
        task_stdin_destroy(block);
    }
    REQUIRE(end == input.size || (!end && options.has_header));
    blocks_destroy(blocks);
    file_close(&fd);
    return 0;
}
