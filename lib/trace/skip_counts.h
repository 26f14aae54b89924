/* What was wrong with a trace's rows, counted by reason. Start from {0}. */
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

/* `reason` must outlive the counts. `line` is 0 if it is unknown. */
struct skip_counts_entry *skip_counts_add(struct skip_counts *counts, const char *reason,
                                          uint64_t line, uint64_t count);

/* The entry with the earliest line. The counts must not be empty. */
const struct skip_counts_entry *skip_counts_first(const struct skip_counts *counts);

/* Fills `error` with "name:line: `lead`reason (example)`advice`". Returns false. */
bool skip_counts_explain(const struct skip_counts_entry *entry, const char *name, const char *lead,
                         const char *advice, struct error *error);
