/* A flow list, whatever its syntax: checks each flow, and at the end what they wait for. Start from
 * {.reading = ...}. */
#pragma once

#include "ocs/read/reading.h"

enum list_key {
    LIST_SRC,
    LIST_DST,
    LIST_BYTES,
    LIST_START, /* this and the rest are optional */
    LIST_ID,
    LIST_COMPUTE,
    LIST_AFTER,
    LIST_KEY_COUNT,
};

extern const char *const list_key_names[LIST_KEY_COUNT];

struct list {
    struct reading *reading;
    /* The next flow, which the reader fills in. What is absent is empty. */
    struct span values[LIST_AFTER];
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

void list_free(struct list *list);

/* The key that a column or member has, in any letter case; or LIST_KEY_COUNT. */
enum list_key list_find_key(struct span name);
bool list_is_header(const struct csv *row);

/* Notes a name that is no key, for a warning. */
void list_ignore(struct list *list, struct span name);
void list_report_ignored(const struct list *list);

/* Adds an id to `after`, unless it is empty. */
bool list_await(struct list *list, struct span id);

/* Adds to `after` the ids in `text`: a JSON list, or ids with blanks, commas, semicolons or bars
 * between them. */
bool list_split_after(struct list *list, struct span text);

bool list_add(struct list *list);
bool list_finish(struct list *list);

/* Fails, naming its flows, if some wait for each other. `lines` has that of each flow. */
bool list_check_cycles(struct cursor *source, const struct flows *flows, const uint64_t *lines);
