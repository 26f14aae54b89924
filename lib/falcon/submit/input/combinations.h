/* Combines the rows of a job's sources. Sources that are linked advance together, as a group. The
 * groups give every combination, and the last one changes fastest. */
#pragma once

#include "falcon/submit/input/rows.h"
#include "falcon/submit/input/task_source.h"

struct combinations_source {
    struct rows rows;
    bool is_linked; /* to the source before it */
    bool has_ended; /* in this pass over its group */
};

struct combinations {
    struct combinations_source *sources;
    size_t count;
    struct buf warning; /* the first about odd input; the caller may empty it */

    bool repeats_shorter; /* a group ends with its longest source, and not its shortest */
    struct spool_pool *pool;
    size_t group;   /* the first source of the group that must advance next */
    size_t current; /* the source that is read next */
    bool has_given;
    bool has_warned;
    struct cells joined;
};

/* Opens the sources. Call combinations_free() even if this fails. */
bool combinations_open(struct combinations *all, const struct task_source_options *options,
                       struct error *error);
void combinations_free(struct combinations *all);

/* Returns INPUT_ITEM once every source has read its header, or needs none. */
enum input_status combinations_read_headers(struct combinations *all, struct error *error);

/* Gives the cells of the next combination, which are valid until the next call. There must be a
 * source. At an INPUT_END before the first, `current` is a source that is empty. */
enum input_status combinations_next(struct combinations *all, const struct cells **cells,
                                    struct error *error);

/* Returns how many combinations there are, or 0 if it is too early to say. */
uint64_t combinations_estimate(struct combinations *all);

/* Reads each source once to its end, which is much faster than combining them. The sources must be
 * new, and not pipes. A count beyond INT64_MAX is given as that. */
bool combinations_count(struct combinations *all, uint64_t *count, struct error *error);
