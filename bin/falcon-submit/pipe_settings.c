#include "pipe_settings.h"

#include <sys/param.h>

#include "base/mem.h"
#include "cli/command_line.h"

/* Returns an option that makes tasks in another way, or NULL. */
static const char *rival_of(const struct settings *settings)
{
    const struct task_source_options *tasks = &settings->tasks;
    const struct {
        bool is_given;
        const char *name;
    } rivals[] = {
        {tasks->tasks_path != NULL, "--tasks"},      {tasks->is_function, "--function"},
        {settings->has_worker, "--worker"},          {tasks->repeats != 0, "--count"},
        {tasks->batch.fills_command, "-X"},          {tasks->batch.omits_values, "-N 0"},
        {tasks->columns.colsep != NULL, "--colsep"}, {tasks->links_all, "--link"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rivals); i++)
        if (rivals[i].is_given)
            return rivals[i].name;
    return NULL;
}

static void check_pipe(const struct settings *settings)
{
    const struct task_source_options *tasks = &settings->tasks;
    if (rival_of(settings))
        command_line_fail("--pipe runs COMMAND for each block of its input, and takes no %s",
                          rival_of(settings));
    if (!tasks->command.word_count)
        command_line_fail("--pipe needs a COMMAND, which reads a block from its stdin");
    for (size_t i = 0; i < tasks->source_count; i++)
        if (tasks->sources[i].kind != TASK_SOURCE_FILE)
            command_line_fail("--pipe cuts stdin or the file of -a, and takes no values");
    if (tasks->source_count > 1)
        command_line_fail("--pipe cuts one input; join the files with cat");
    if (tasks->blocks.size && tasks->blocks.records)
        command_line_fail("--block cuts by size and -N by records; give one of them");
}

void pipe_settings_take(struct settings *settings)
{
    struct task_source_options *tasks = &settings->tasks;
    struct blocks_options *blocks = &tasks->blocks;
    if (blocks->size && !blocks->is_wanted)
        command_line_fail("--block is the size of the blocks of --pipe; add that");
    if (!blocks->is_wanted)
        return;
    blocks->records = MAX(tasks->batch.max_args, tasks->batch.max_replace_args);
    blocks->has_header = tasks->columns.has_header;
    blocks->is_csv = tasks->columns.is_csv;
    blocks->delimiter = tasks->delimiter;
    blocks->decodes = tasks->source_count > 0;
    blocks->omits_bytes = settings->dry_run;
    blocks->needs_digests = !settings->dry_run &&
                            (settings->job.records.log_path || settings->action == ACTION_DETACH ||
                             settings->job.records.results_directory);
    check_pipe(settings);
}
