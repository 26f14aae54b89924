/* A flow list, whatever its syntax: checks each flow, and at the end what they wait for. Start from
 * {.builder = ...}. */
#pragma once

#include "ocs/read/builder.h"

enum flow_list_key {
    FLOW_SRC,
    FLOW_DST,
    FLOW_BYTES,
    FLOW_START, /* this and the rest are optional */
    FLOW_ID,
    FLOW_COMPUTE,
    FLOW_AFTER,
    FLOW_KEY_COUNT,
};

extern const char *const flow_list_key_names[FLOW_KEY_COUNT];

struct flow_list {
    struct builder *builder;
    /* The next flow, which the reader fills in. What is absent is empty. */
    struct span values[FLOW_AFTER];
    struct buf after; /* words */

    struct flow_ids ids; /* `texts` also has those that are only awaited so far */
    uint32_t *owners;    /* by text: the flow that has it, or INTERN_ABSENT */
    uint64_t *lines;     /* by flow */
    bool has_ids;
    uint64_t awaited;      /* how many ids, by all flows */
    bool has_dates;        /* the starts are Unix times */
    bool has_offsets;      /* they count from 0 */
    struct intern ignored; /* the first few keys that mean nothing here */
};

void flow_list_free(struct flow_list *list);

/* The key that a column or member has, in any letter case; or FLOW_KEY_COUNT. */
enum flow_list_key flow_list_find_key(struct span name);
bool flow_list_is_header(const struct csv *row);

/* Notes a name that is no key, for a warning. */
void flow_list_ignore(struct flow_list *list, struct span name);
void flow_list_report_ignored(const struct flow_list *list);

/* Adds an id to `after`, unless it is empty. */
bool flow_list_await(struct flow_list *list, struct span id);

/* Adds to `after` the ids in `text`: a JSON list, or ids with blanks, commas, semicolons or bars
 * between them. */
bool flow_list_split_after(struct flow_list *list, struct span text);

bool flow_list_add(struct flow_list *list);
bool flow_list_finish(struct flow_list *list);

/* Fails, naming its flows, if some wait for each other. `lines` has that of each flow. */
bool flow_list_check_cycles(struct cursor *source, const struct flows *flows,
                            const uint64_t *lines);
