/* Counts tasks by partition. Start from {0}. */
#pragma once

#include "base/intern.h"

/* Further names are counted together, so that memory is bounded. */
enum { PARTITIONS_MAX = 1000 };

struct partitions {
    struct intern names;
    uint64_t *tasks; /* by the number of the name */
    uint64_t others; /* tasks whose partition came after PARTITIONS_MAX others */
};

void partitions_free(struct partitions *partitions);
void partitions_count(struct partitions *partitions, struct span name, uint64_t tasks);

/* Appends the largest few for a message, as in "cpu (70 tasks), gpu (3)". */
void partitions_describe(const struct partitions *partitions, struct buf *out);

/* Returns whether `name` is `choice`, or one of the names between its commas. */
bool partitions_is_chosen(struct span name, struct span choice);
