/* Finds where records end, in bytes that come in pieces. Does no I/O. */
#pragma once

#include "base/buf.h"

/* Set the first two members, and start the rest from {0}. */
struct record_ends {
    char delimiter;
    bool is_csv; /* a delimiter within a quoted cell ends no record */

    enum { RECORD_CELL_START, RECORD_IN_CELL, RECORD_IN_QUOTES } state;
};

/* Passes over the next bytes, but over no more than `*count` records, and lowers `*count` by those
 * that it finds. With NULL it passes over all the bytes. Returns the offset after the last record
 * that ends in them, or 0 if none does. */
size_t record_ends_scan(struct record_ends *ends, struct span bytes, uint64_t *count);
