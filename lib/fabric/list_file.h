/* Files of hosts or of failures, which have an entry on each line. */
#pragma once

#include "fabric/names.h"

/* Appends the file to `text`. "-" is stdin. */
bool list_load(const char *path, struct buf *text, struct error *error);

typedef bool list_taker(void *context, struct span entry, uint32_t line);

struct list {
    const char *name; /* for messages */
    struct span text;
    const struct names *names; /* of the fabric that it is about */
    error_warner *warn;
};

/* Gives each entry to `take`, until that fails and fills `error`. Prompts above the first entry are
 * skipped, and so are plain headings, with a warning. */
bool list_each(const struct list *list, list_taker *take, void *context, struct error *error);
