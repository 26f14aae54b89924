/* Keeps the blocks of --pipe until their tasks have finished, so that each attempt reads the same
 * bytes. Blocks share a budget of memory, and beyond it each has an unnamed file in $TMPDIR.
 *
 * The heap is the cheapest memory, as its pages are used again. A block that a private executor is
 * to open goes into a file in memory. Such a file is never used again, since a pipe may still refer
 * to its pages. */
#pragma once

#include "falcon/core/task_stdin.h"

/* Start from {0}. It must outlive its blocks. */
struct block_store {
    size_t memory;
    size_t files;
    uint64_t last_size;  /* of the block that was last sealed */
    char own_folder[16]; /* in /proc; empty until a block has been shared */
};

/* Returns an empty block. */
struct task_block *block_store_start(struct block_store *store);
bool block_store_append(struct task_block *base, struct span bytes, struct error *error);

/* Call it once a block is whole. */
void block_store_seal(const struct task_block *base);

/* Returns whether to make another block while so many wait for a slot, and some task is unfinished.
 * The answer is no if descriptors or disk space are short. */
bool block_store_has_room(const struct block_store *store, size_t waiting);
