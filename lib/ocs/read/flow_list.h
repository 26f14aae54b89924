/* Builds a list of flows, either by reading a table or from the values that the JSON reader passes
 * in. It checks each flow, and at the end resolves the dependencies between them. Start from
 * {.builder = ...}. */
#pragma once

#include "io/json_scan.h"
#include "ocs/read/builder.h"

enum flow_key {
    FLOW_SRC,
    FLOW_DST,
    FLOW_BYTES,
    FLOW_START, /* this and the rest are optional */
    FLOW_ID,
    FLOW_COMPUTE,
    FLOW_COFLOW,
    FLOW_AFTER,
    FLOW_KEY_COUNT,
};

/* Both are indexed by key. The columns have the keys' aliases too. */
extern const char *const flow_list_keys[FLOW_KEY_COUNT];
extern const struct table_column flow_list_columns[];

struct flow_list {
    struct builder *builder;
    /* The next flow, which the reader fills in. A value that is absent is empty. */
    struct span values[FLOW_AFTER];
    struct buf after; /* the ids that it waits for, as words */

    struct flow_ids ids; /* `texts` also has ids that only `after` has named so far */
    uint32_t *owners;    /* for each of those texts: the flow with that id, or INTERN_ABSENT */
    uint64_t *lines;     /* the line of each flow */
    bool has_ids;
    uint64_t after_count;  /* of all flows together */
    bool has_dates;        /* some start is a Unix time */
    bool has_offsets;      /* some start counts from 0 */
    struct intern ignored; /* the first few unknown keys */
};

/* Reads a whole table. If `has_header`, that is the current row of the builder's table. */
bool flow_list_read_table(struct builder *builder, bool has_header);

/* Records an unknown key, for a warning at the end. */
void flow_list_ignore(struct flow_list *list, struct span name);

/* Takes a list of ids or a single id from `scan`, and adds them to `after`. */
bool flow_list_scan_after(struct flow_list *list, struct json_scan *scan);

/* Adds the flow that `values` and `after` describe, and empties `after`. */
bool flow_list_add(struct flow_list *list);

/* Completes the builder's flows, unless the source has failed or had none, and frees `list`. */
bool flow_list_finish(struct flow_list *list);
