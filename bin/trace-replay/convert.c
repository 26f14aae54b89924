/* `convert` and `gen`, which differ only in where the tasks come from. */

#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/status_line.h"
#include "trace/formats/write.h"
#include "trace_source.h"

struct request {
    struct trace_source *source;
    const char *path; /* or NULL */
    const char *output;
    enum trace_write_form form;
};

static bool set_form(void *target, const char *value, struct error *error)
{
    unsigned is_csv = 0;
    bool valid = options_choose((const char *const[]){"jsonl", "csv", NULL}, value, &is_csv, error);
    *(enum trace_write_form *)target = is_csv ? TRACE_WRITE_CSV : TRACE_WRITE_JSONL;
    return valid;
}

static void parse(struct request *request, const char *intro, int argc, char **argv)
{
    const struct options_entry own[] = {
        {"as", 0, "FORM", "jsonl (the default) or csv", set_form, &request->form},
        {"output", 'o', "FILE", "replace FILE, and print nothing", options_set_text,
         &request->output},
        {0},
    };
    struct options_list list = {0};
    options_list_add(&list, own);
    request->source = trace_source_create(&list);
    char **operands =
        command_line_parse(&(struct command_line){intro, list.entries, false}, argc, argv);
    free(list.entries);
    request->path = trace_source_path(request->source, operands);
}

static bool run(struct request *request, struct error *error)
{
    struct output *output = NULL;
    struct trace *trace = NULL;
    bool done = trace_source_check_output(request->source, request->path, request->output, error) &&
                (output = output_open(request->output, error)) &&
                (trace = trace_source_open(request->source, request->path, false, error)) &&
                trace_write(trace, request->form, output, status_line_show, error);
    status_line_clear();
    trace_close(trace);
    trace_source_destroy(request->source);
    return output_finish(output, done, error);
}

bool command_convert(int argc, char **argv, struct error *error)
{
    struct request request = {0};
    parse(&request,
          "Write a trace of any format as JSON Lines or CSV, sampled, cut or sped up.\n\n"
          "  trace-replay convert task_events.csv.gz --sample 0.01 --median 5ms -o small.jsonl\n\n"
          "Usage: trace-replay convert TRACE [OPTION]...\n",
          argc, argv);
    return run(&request, error);
}

bool command_gen(int argc, char **argv, struct error *error)
{
    struct request request = {0};
    parse(&request,
          "Generate a trace, whose jobs arrive at random.\n\n"
          "  trace-replay gen --tasks 1M --duration exp:250us --rate 200k -o load.jsonl\n\n"
          "Usage: trace-replay gen --tasks N --duration DIST --rate R [OPTION]...\n",
          argc, argv);
    if (request.path)
        command_line_fail("gen reads no trace; to change '%s', use convert", request.path);
    if (!trace_source_is_generated(request.source))
        command_line_fail("gen needs --tasks, --duration and --rate");
    return run(&request, error);
}
