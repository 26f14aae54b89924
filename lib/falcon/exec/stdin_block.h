/* A block of bytes on its way to a command's stdin.
 *
 * The block is stored whole before the command starts, so the command never waits for its
 * submitter, and never takes a part of the block for all of it. It is then spliced into a pipe as
 * fast as the command reads, which copies nothing. */
#pragma once

#include "falcon/proto/message.h"
#include "net/loop.h"

struct stdin_block;

/* `grant` gives the size, and either the first bytes or a path to all. It must outlive the block.
 */
struct stdin_block *stdin_block_create(struct loop *loop, const struct message *grant);

/* Closes the pipe too. Takes NULL. */
void stdin_block_destroy(struct stdin_block *block);

/* Stores the next bytes. A failure shows in stdin_block_open(). */
void stdin_block_add(struct stdin_block *block, struct span bytes);

/* Returns whether more bytes have to come before stdin_block_open(). */
bool stdin_block_is_due(const struct stdin_block *block);

/* Is told that the rest of the block cannot be read. The pipe stays open. */
typedef void stdin_block_alarm(void *context, const struct error *error);

/* Starts to write the block into a pipe, of which there may be one for each of `slots`. Returns the
 * end to read from, which the caller closes, or -1 on failure. */
int stdin_block_open(struct stdin_block *block, size_t slots, stdin_block_alarm *alarm,
                     void *context, struct error *error);
