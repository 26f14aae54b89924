/* Counts the rows or names that a trace's reader skipped, by reason, and keeps the first line
 * and an example of each reason for messages. Start from {0}. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct skip_counts_entry {
    const char *reason;
    uint64_t count;
    uint64_t line; /* the first */
    char *example; /* or NULL */
};

struct skip_counts {
    struct skip_counts_entry *entries;
    size_t count;
};

void skip_counts_free(struct skip_counts *counts);

/* Adds `count` to a reason, and returns its entry. `reason` must outlive `counts`. `line` is 0
 * if it is unknown. */
struct skip_counts_entry *skip_counts_add(struct skip_counts *counts, const char *reason,
                                          uint64_t line, uint64_t count);

/* Returns the entry with the earliest line. There must be one. */
const struct skip_counts_entry *skip_counts_first(const struct skip_counts *counts);

/* Fills `error` with "name:line: `lead`reason (example)`advice`". Returns false. */
bool skip_counts_explain(const struct skip_counts_entry *entry, const char *name, const char *lead,
                         const char *advice, struct error *error);
