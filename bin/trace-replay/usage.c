/* `usage`: distributions of what tasks use, from samples. */

#include "cli/command_line.h"
#include "commands.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/output.h"
#include "io/status_line.h"
#include "overwrite_check.h"
#include "sim/placement/overbook/samples.h"
#include "trace_source.h"

struct request {
    const char *path;
    const char *output;
    struct trace_read_options reading;
    enum samples_grouping grouping;
};

static bool set_grouping(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"job", "user", "all", NULL};
    return options_choose(names, value, target, error);
}

static void parse(struct request *request, int argc, char **argv)
{
    static const char intro[] =
        "Turn samples of what tasks use, or any trace, into distributions for overbook.\n\n"
        "  trace-replay usage samples.csv -o usage.json\n"
        "  trace-replay sim jobs.csv --scheduler overbook --usage usage.json\n\n"
        "Usage: trace-replay usage SAMPLES [OPTION]...\n";
    const struct options_entry entries[] = {
        {"by", 0, "GROUP", "one for each job (the default) or user, or for all", set_grouping,
         &request->grouping},
        {"from", 0, "FORMAT", "the file's format, if it is not recognised", options_set_text,
         &request->reading.format},
        {"columns", 0, "NAME,...", "the columns of a sacct log that has no header",
         options_set_text, &request->reading.columns},
        {"strict", 0, NULL, "refuse a file with rows that cannot be used", options_set_flag,
         &request->reading.strict},
        {"output", 'o', "FILE", "replace FILE, and print nothing", options_set_text,
         &request->output},
        {0},
    };
    char **operands = command_line_parse(&(struct command_line){intro, entries, false}, argc, argv);
    if (!operands[0] || operands[1])
        command_line_fail("give one file of samples, or - for stdin");
    request->path = operands[0];
}

static bool convert(const struct request *request, struct output *output, struct error *error)
{
    struct skip_counts left_out = {0};
    json_t *document =
        samples_read(request->path, request->reading, request->grouping, &left_out, error);
    status_line_clear();
    bool done = document;
    if (done) {
        trace_source_tell(input_name_of(request->path), &left_out, "left out", "row");
        json_document_write(output_buffer(output), document);
    }
    json_decref(document);
    skip_counts_free(&left_out);
    return done;
}

bool command_usage(int argc, char **argv, struct error *error)
{
    struct request request = {.reading.progress = status_line_show};
    parse(&request, argc, argv);
    if (!guard_input(request.path, request.output, error))
        return false;
    struct output *output = output_open(request.output, error);
    return output_finish(output, output && convert(&request, output, error), error);
}
