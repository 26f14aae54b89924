/* What was wrong with a trace's rows, counted by reason. Start from {0}. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct tally_entry {
    const char *reason;
    uint64_t count;
    uint64_t line; /* the first */
    char *example; /* or NULL */
};

struct tally {
    struct tally_entry *entries;
    size_t count;
};

void tally_free(struct tally *tally);

/* `reason` must outlive the tally. `line` is 0 if it is unknown. */
struct tally_entry *tally_add(struct tally *tally, const char *reason, uint64_t line,
                              uint64_t count);

/* The entry with the earliest line. The tally must not be empty. */
const struct tally_entry *tally_first(const struct tally *tally);

/* Fills `error` with "name:line: `lead`reason (example)`advice`". Returns false. */
bool tally_explain(const struct tally_entry *entry, const char *name, const char *lead,
                   const char *advice, struct error *error);
