/* Makes a job's tasks one at a time as its input arrives: either from a --tasks file, or by filling
 * a command's template with each combination of values. */
#pragma once

#include "falcon/submit/input/batch.h"
#include "falcon/submit/input/blocks.h"
#include "falcon/submit/input/graph.h"
#include "falcon/submit/input/rows.h"
#include "falcon/submit/input/template.h"
#include "io/input.h"

struct task_source_input {
    enum { TASK_SOURCE_FILE, TASK_SOURCE_RANGE, TASK_SOURCE_WORDS } kind;
    const char *text; /* a path or a range */
    char *const *words;
    size_t word_count;
    bool is_linked; /* to the source before it */
};

/* Opens the `index`-th input file, whose `path` is as task_source_path() gives it. */
typedef struct input *task_source_opener(const void *context, size_t index, const char *path,
                                         struct error *error);

/* All that this points to must outlive the task source. */
struct task_source_options {
    const char *tasks_path; /* JSON Lines, in place of a command and sources */
    struct template_options command;
    const struct task_source_input *sources; /* stdin is added if the command needs one */
    size_t source_count;
    char delimiter;
    const char *directory;
    bool is_function; /* the command's words are a function's name and argument */
    uint64_t repeats; /* of a command with no sources; 0 is 1 */
    struct batch_options batch;
    struct rows_options columns;
    bool links_all;               /* --link */
    struct blocks_options blocks; /* if they are wanted, the one source gives them, and no values */

    /* With the words of a worker's command, each task is its values, and `command` is not used. */
    struct span worker;
    bool is_framed;
    bool omits_tags; /* as nothing will print them */

    bool has_no_graph; /* a task file's tasks are given as they come, whatever their links */

    task_source_opener *open; /* NULL for input_open() */
    const void *open_context;

    /* The defaults for each task. A line of a task file may override them, and adds to the tags. */
    struct placement placement;
    struct buf required; /* words */
    struct amounts needs;
};

struct task_source;

/* Returns whether the options ask for batches or cells. */
bool task_source_has_shape(const struct task_source_options *options);

/* Returns the sources of values, with stdin if the command needs one. */
const struct task_source_input *task_source_inputs(const struct task_source_options *options,
                                                   size_t *count);

/* Opens the `index`-th input file. Returns NULL on failure. */
struct input *task_source_open_file(const struct task_source_options *options, size_t index,
                                    struct error *error);

/* Returns the path of the `index`-th input file, "-" for stdin, or NULL after the last. */
const char *task_source_path(const struct task_source_options *options, size_t index);

/* Checks the options as task_source_create() would, but opens no input file. */
bool task_source_check(const struct task_source_options *options, struct error *error);

/* A regular task file with dependencies is read whole, and any fault in it is reported here. */
struct task_source *task_source_create(const struct task_source_options *options,
                                       struct error *error);
void task_source_destroy(struct task_source *tasks);

/* Gives the next task, which the caller owns. Once there is a graph it adds the task to that, and
 * leaves `*task` alone. `warn` is told of odd or empty input. */
enum input_status task_source_next(struct task_source *tasks, struct task_record **task,
                                   error_warner *warn, void *context, struct error *error);

/* Returns the dependency graph, or NULL while no task has had an id or a predecessor. */
struct graph *task_source_graph(const struct task_source *tasks);

/* Returns what cuts the input into blocks, or NULL. */
const struct blocks *task_source_blocks(const struct task_source *tasks);

/* Makes a task that is in the graph, which the caller owns. Returns NULL on failure. */
struct task_record *task_source_fetch(struct task_source *tasks, uint64_t seq, struct error *error);

/* Returns whether some line of a regular task file has a key for a resource. */
bool task_source_expects_needs(const struct task_source *tasks);

/* The tasks of a regular task file can be looked at before they are taken. `check` gets each, until
 * it fails. Lines that are no tasks are left for task_source_next() to report. */
typedef bool task_source_checker(void *context, const struct task_record *task,
                                 struct error *error);
bool task_source_can_preview(const struct task_source *tasks);
bool task_source_preview(struct task_source *tasks, task_source_checker *check, void *context,
                         struct error *error);

/* Returns where to put the tasks that are done with. */
struct task_spares *task_source_spares(struct task_source *tasks);

/* Returns the descriptor to wait on after INPUT_WAIT. */
int task_source_fd(const struct task_source *tasks);

/* Returns how many tasks there will be in all, or 0 if it is too early to say. */
uint64_t task_source_estimate(struct task_source *tasks);

/* Returns whether the tasks depend on the number of slots, as with -X. */
bool task_source_spreads(const struct task_source *tasks);
