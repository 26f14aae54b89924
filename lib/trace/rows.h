/* Rows in order of submission, kept in a sorter. */
#pragma once

#include "io/sorter.h"
#include "trace/row.h"

/* The row is valid until the next call. False at the end, or if sorter_check() now fails. */
static inline bool rows_next(struct sorter *rows, struct row *row)
{
    struct span record;
    if (!sorter_next(rows, &row->submit, &record))
        return false;
    row_decode(record, row);
    return true;
}
