#include "overwrite_check.h"

#include <string.h>

#include "cli/command_line.h"
#include "io/file.h"

static bool replaces(const char *output, const char *input)
{
    return input && output && strcmp(output, "-") != 0 &&
           file_paths_are_same(strcmp(input, "-") == 0 ? "/dev/stdin" : input, output);
}

bool overwrite_check_scenario(const struct scenario *scenario, const char *output,
                              struct error *error)
{
    struct scenario_files files = scenario_files(scenario);
    for (const char **path = files.paths; *path; path++)
        if (replaces(output, *path))
            return error_input(error, "%s is an input too; write to another file", output);
    return true;
}

struct output *overwrite_check_open(const char *output, const char *input,
                                    const struct scenario *scenario, struct error *error)
{
    if (replaces(output, input)) {
        error_input(error, "%s is the input too; write to another file", output);
        return NULL;
    }
    return !scenario || overwrite_check_scenario(scenario, output, error)
               ? output_open(output, error)
               : NULL;
}

void overwrite_check_all(const char *const *outputs, size_t count, char **inputs)
{
    for (size_t i = 0; i < count; i++) {
        for (char **input = inputs; *input; input++)
            if (replaces(outputs[i], *input))
                command_line_fail("'%s' is an input; write to another file", outputs[i]);
        for (size_t n = 0; n < i; n++)
            if (file_outputs_clash(outputs[i], outputs[n]))
                command_line_fail("two outputs go to '%s'", outputs[i]);
    }
}
