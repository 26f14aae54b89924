/* The tasks of a job, made one at a time as their input arrives. */
#pragma once

#include "falcon/submit/input/template.h"
#include "io/input.h"

struct feed_source {
    enum { FEED_FILE, FEED_RANGE, FEED_WORDS } kind;
    const char *text; /* a path or a range */
    char *const *words;
    size_t word_count;
};

/* Opens the `index`-th file that a feed reads, whose `path` is as feed_path() gives it. */
typedef struct input *feed_opener(const void *context, size_t index, const char *path,
                                  struct error *error);

/* All of it must outlive the feed. */
struct feed_options {
    const char *tasks_path; /* JSON Lines, in place of a command and sources */
    struct template_options command;
    const struct feed_source *sources; /* stdin is added if the command needs one */
    size_t source_count;
    char delimiter;
    const char *directory;
    bool is_function; /* the command's words are a function's name and argument */
    uint64_t repeats; /* of a command with no sources; 0 is 1 */

    feed_opener *open; /* NULL for input_open_stream() */
    const void *open_context;

    /* A line of a task file may set others, and adds to the tags. */
    struct placement placement;
    struct buf required; /* words */
};

struct feed;

/* The path of the `index`-th file that it reads, "-" for stdin, or NULL after the last. */
const char *feed_path(const struct feed_options *options, size_t index);

/* Finds what feed_create() would refuse in the options, and opens no file. */
bool feed_check(const struct feed_options *options, struct error *error);

struct feed *feed_create(const struct feed_options *options, struct error *error);
void feed_destroy(struct feed *feed);

/* The caller owns the task. `warn` hears of what is odd in the input, and of an input with no task.
 */
enum input_status feed_next(struct feed *feed, struct task **task, error_warner *warn,
                            void *context, struct error *error);

/* What to wait on after INPUT_WAIT. */
int feed_fd(const struct feed *feed);

/* How many tasks there will be in all, or 0 if it is too early to say. */
uint64_t feed_estimate(struct feed *feed);
