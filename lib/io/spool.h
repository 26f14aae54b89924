/* A spool stores any amount of bytes for later, in bounded memory.
 *
 * The spools of a pool share a budget of memory, and beyond it one unnamed file in $TMPDIR. Threads
 * may share a pool, but only one at a time may use a spool. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct spool_pool;
struct spool;

/* Destroy a pool after its spools. */
struct spool_pool *spool_pool_create(size_t memory_budget);
void spool_pool_destroy(struct spool_pool *pool);

struct spool *spool_create(struct spool_pool *pool);
void spool_destroy(struct spool *spool);

/* NULL is a spool of size 0. */
uint64_t spool_size(const struct spool *spool);

bool spool_append(struct spool *spool, struct span bytes, struct error *error);

/* Replaces the contents of `out` with `count` bytes from `offset` on, or as many as there are. */
bool spool_read(const struct spool *spool, uint64_t offset, size_t count, struct buf *out,
                struct error *error);

/* Shows `visit` the whole spool in pieces. All but the last have a size that 3 divides, which
 * suits base64. Stops if `visit` fails. */
typedef bool spool_visitor(void *context, struct span piece, struct error *error);
bool spool_each(const struct spool *spool, spool_visitor *visit, void *context,
                struct error *error);

/* Opens an unnamed file in $TMPDIR, as a pool does. Returns -1 with errno set if it cannot. */
int spool_open_file(void);

/* Returns the bytes that are free there: 0 if that cannot be told, and INT64_MAX with no limit. */
uint64_t spool_free_space(void);

/* Fills `error` from errno, for a failure of such a file. Returns false. */
bool spool_file_error(struct error *error);
