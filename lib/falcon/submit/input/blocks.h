/* Cuts an input into blocks of whole records, for --pipe. Where it cuts depends only on the bytes,
 * and not on how they arrive, so a resumed job finds the same blocks. */
#pragma once

#include "base/options.h"
#include "falcon/core/task_stdin.h"
#include "io/input.h"

struct blocks_options {
    bool is_wanted;
    uint64_t size;    /* the most bytes of records in a block, or 0 for the default */
    uint64_t records; /* in each block, in place of a size; or 0 */
    char delimiter;
    bool is_csv;
    bool has_header; /* the first record starts each block, and counts towards neither limit */
    bool decodes;    /* the input is read as a text file is, and so may be gzipped or UTF-16 */
    bool needs_digests;
    bool omits_bytes; /* the tasks are only listed */
};

/* Parses a size into `size`. K, M and G are powers of 1,024, and k, m and g powers of 1,000. */
options_setter blocks_set_size;

struct blocks;

/* Takes the input over. The result must outlive the blocks that it gives. */
struct blocks *blocks_create(const struct blocks_options *options, struct input *input);
void blocks_destroy(struct blocks *blocks);

/* Gives the next block, which the caller owns. It appends to `warning` if the input is odd. */
enum input_status blocks_next(struct blocks *blocks, struct task_stdin **block, struct buf *warning,
                              struct error *error);

/* Returns whether the last INPUT_WAIT was only a pause for other work, and not for input. Takes
 * NULL. */
bool blocks_are_busy(const struct blocks *blocks);
const struct input *blocks_input(const struct blocks *blocks);

/* Returns what block_store_has_room() does. */
bool blocks_have_room(const struct blocks *blocks, size_t waiting);

/* Returns how many blocks there will be in all, or 0 if it is too early to say. */
uint64_t blocks_estimate(const struct blocks *blocks);

/* Counts the blocks of a regular file, which it takes over. Fails on bad input. */
bool blocks_count(struct blocks_options options, struct input *input, uint64_t *count);
