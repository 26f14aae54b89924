/* `convert` and `gen`, which differ only in where the tasks come from. */

#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/status_line.h"
#include "overwrite_check.h"
#include "trace/formats/write.h"
#include "trace_source.h"

static bool set_form(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {
        [TRACE_WRITE_JSONL] = "jsonl", [TRACE_WRITE_CSV] = "csv", NULL};
    return options_choose(names, value, target, error);
}

static bool run(bool is_gen, const char *intro, int argc, char **argv, struct error *error)
{
    enum trace_write_form form = TRACE_WRITE_JSONL;
    const char *output_path = NULL;
    const struct options_entry own[] = {
        {"as", 0, "FORM", "jsonl (the default) or csv", set_form, &form},
        {"output", 'o', "FILE", "replace FILE, and print nothing", options_set_text, &output_path},
        {0},
    };
    struct options_list list = {0};
    struct trace_source source;
    options_list_add(&list, own);
    trace_source_start(&source, &list);
    const char *path = trace_source_path(
        command_line_parse(&(struct command_line){intro, list.entries, false}, argc, argv));
    free(list.entries);
    if (is_gen && path)
        command_line_fail("gen reads no trace; to change '%s', use convert", path);
    if (is_gen && !source.generating.tasks)
        command_line_fail("gen needs --tasks, --duration and --rate");

    struct output *output =
        overwrite_check_open(output_path, trace_source_input(&source, path), NULL, error);
    struct trace *trace = output ? trace_source_open(&source, path, false, error) : NULL;
    bool done = trace && trace_write(trace, form, output, status_line_show, error);
    status_line_clear();
    trace_close(trace);
    return output_finish(output, done, error);
}

bool command_convert(int argc, char **argv, struct error *error)
{
    const char *intro =
        "Write a trace of any format as JSON Lines or CSV, sampled, cut or sped up.\n\n"
        "  trace-replay convert task_events.csv.gz --sample 0.01 --median 5ms -o small.jsonl\n\n"
        "Usage: trace-replay convert TRACE [OPTION]...\n";
    return run(false, intro, argc, argv, error);
}

bool command_gen(int argc, char **argv, struct error *error)
{
    const char *intro =
        "Generate a trace, whose jobs arrive at random.\n\n"
        "  trace-replay gen --tasks 1M --duration exp:250us --rate 200k -o load.jsonl\n\n"
        "Usage: trace-replay gen --tasks N --duration DIST --rate R [OPTION]...\n";
    return run(true, intro, argc, argv, error);
}
