/* Options: named settings that are given as text, and a setter for each type of value. A module
 * describes its options in a table, which cli/command_line.h applies to a command line. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Stores an option's `value`, which is NULL for a flag, in `target`. */
typedef bool options_setter(void *target, const char *value, struct error *error);

options_setter options_set_flag;         /* into a bool */
options_setter options_set_text;         /* into a const char *, refusing an empty one */
options_setter options_add_word;         /* to a struct buf of words */
options_setter options_set_u16_positive; /* into a uint16_t, from 1 */
options_setter options_set_u16;          /* likewise, from 0 */
options_setter options_set_u32_positive; /* into a uint32_t, from 1, as in 2.3M */
options_setter options_set_u64_positive; /* likewise into a uint64_t */
options_setter options_set_positive;     /* into a double above 0, as in 0.5 or 4.7G */
options_setter options_set_share;        /* likewise, up to 1, as in 0.8 or 80% */
options_setter options_set_size;         /* into a uint64_t, as bytes */
options_setter options_set_seed;         /* into a uint64_t */
options_setter options_set_duration;     /* into an int64_t, as nanoseconds */
options_setter options_set_timeout;      /* likewise, refusing 0 */

/* For a setter: sets `*choice` to the index of `value` among `names`, which end with NULL. */
bool options_choose(const char *const *names, const char *value, unsigned *choice,
                    struct error *error);

struct options_entry {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* its name in --help, as "[=NAME]" if optional; or NULL for a flag */
    const char *help;
    options_setter *set;
    void *target;
};

/* Entries put together from several tables. Start from {0}, and free `entries`. */
struct options_list {
    struct options_entry *entries; /* up to one with no name */
    size_t count;
};

void options_list_add(struct options_list *list, const struct options_entry *entries);

/* Returns the entry called `name`, which must exist, so that a command can copy or change it. */
struct options_entry *options_list_find(const struct options_list *list, const char *name);
