/* `usage`: distributions of what tasks use, from samples. */

#include "sim/placement/overbook/usage.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/output.h"
#include "io/status_line.h"
#include "overwrite_check.h"
#include "trace_source.h"

static bool set_grouping(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"job", "user", "all", NULL};
    return options_choose(names, value, target, error);
}

bool command_usage(int argc, char **argv, struct error *error)
{
    const char *output_path = NULL;
    struct trace_read_options reading = {.progress = status_line_show};
    enum samples_grouping grouping = BY_JOB;
    static const char intro[] =
        "Turn samples of what tasks use, or any trace, into distributions for overbook.\n\n"
        "  trace-replay usage samples.csv -o usage.json\n"
        "  trace-replay sim jobs.csv --scheduler overbook --usage usage.json\n\n"
        "Usage: trace-replay usage SAMPLES [OPTION]...\n";
    const struct options_entry entries[] = {
        {"by", 0, "GROUP", "one for each job (the default) or user, or for all", set_grouping,
         &grouping},
        {"from", 0, "FORMAT", "the file's format, if it is not recognised", options_set_text,
         &reading.format},
        {"columns", 0, "NAME,...", "the columns of a sacct log that has no header",
         options_set_text, &reading.columns},
        {"strict", 0, NULL, "refuse a file with rows that cannot be used", options_set_flag,
         &reading.strict},
        {"output", 'o', "FILE", "replace FILE, and print nothing", options_set_text, &output_path},
        {0},
    };
    char **operands = command_line_parse(&(struct command_line){intro, entries, false}, argc, argv);
    if (!operands[0] || operands[1])
        command_line_fail("give one file of samples, or - for stdin");

    struct output *output = overwrite_check_open(output_path, operands[0], NULL, error);
    if (!output)
        return false;
    AUTO(skip_counts_free) struct skip_counts left_out = {0};
    json_auto_t *document = samples_read(operands[0], reading, grouping, &left_out, error);
    status_line_clear();
    if (document) {
        trace_source_warn(input_name_of(operands[0]), &left_out, "left out", "row");
        json_document_write(output_buffer(output), document);
    }
    return output_finish(output, document != NULL, error);
}
