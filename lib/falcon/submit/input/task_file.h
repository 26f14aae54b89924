/* Splits a --tasks file into the text of each task, and keeps the texts that are needed again. */
#pragma once

#include "io/json_lines.h"
#include "io/lines.h"
#include "io/spool.h"

struct task_file {
    struct lines *lines;
    uint64_t first_line; /* of the last task */

    struct buf line;
    struct json_lines objects;
    size_t gathered; /* the bytes of the lines since the last task */

    /* The texts that are kept: the older ones in a spool, and the rest in `recent`. */
    struct spool_pool *pool;
    struct spool *older;
    uint64_t spooled; /* the bytes of the whole texts in it */
    struct buf recent;
    uint64_t *ends;
    size_t kept_count;
    struct buf fetched;
};

/* Takes the input over. */
struct task_file *task_file_create(struct input *input);
void task_file_destroy(struct task_file *file);

/* Gives the text of the next task, which is valid until the next call. */
enum input_status task_file_next(struct task_file *file, struct span *text, struct error *error);

/* Keeps a text under the next index, from 0. Beyond a few megabytes they go to $TMPDIR. */
bool task_file_keep(struct task_file *file, struct span text, struct error *error);

/* Gives a text that was kept, which is valid until the next call of any kind. */
bool task_file_fetch(struct task_file *file, size_t index, struct span *text, struct error *error);

/* What a quick look at a whole file shows. All is 0 for a pipe, and for most files that have
 * neither kind of key. */
struct task_file_survey {
    uint64_t tasks;
    bool has_links; /* a task has an id or a predecessor */
    bool has_needs; /* a task has a key for a resource */
};

/* Call it before the first task is read. A fault in the text is left for task_file_next(). */
bool task_file_survey(const struct task_file *file, struct task_file_survey *survey,
                      struct error *error);

/* Gives the text of each task of a regular file to `visit`, until that fails. It stops quietly at a
 * fault in the text, and leaves the place of task_file_next() as it was. */
typedef bool task_file_visitor(void *context, struct span text, struct error *error);
bool task_file_preview(const struct task_file *file, task_file_visitor *visit, void *context,
                       struct error *error);

/* Returns how many tasks there will be in all, or 0 if it is too early to say. */
uint64_t task_file_estimate(struct task_file *file);
