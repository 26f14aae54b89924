/* An external merge sort: gives any number of records back in the order of their keys, in bounded
 * memory. Records with equal keys keep their order. What does not fit goes to a spool, and records
 * that come in order are written there only once. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* A batch size that suits any amount of data. Sorting a batch takes up to 16 times its size. */
enum { SORTER_BATCH = 2 << 20 };

struct sorter;

/* Records are sorted in batches of `batch_size` bytes, which are then merged. */
struct sorter *sorter_create(size_t batch_size);
void sorter_destroy(struct sorter *sorter);

/* A failure is kept for sorter_finish(). */
void sorter_add(struct sorter *sorter, int64_t key, struct span record);

/* Ends the adding, and rewinds. */
bool sorter_finish(struct sorter *sorter, struct error *error);

/* After fork(), each process can go through the records by itself. */
void sorter_rewind(struct sorter *sorter);

/* The record is valid until the next call. False at the end, or if sorter_check() now fails. */
bool sorter_next(struct sorter *sorter, int64_t *key, struct span *record);
bool sorter_check(const struct sorter *sorter, struct error *error);
