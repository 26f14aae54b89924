#include "report_output.h"

#include <string.h>

void report_output_add_options(struct report_output *report, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"goal", 0, "WHAT=LIMIT", "a p99 to keep (default slowdown=2; batch log: wait=10m)",
         advice_set_goal, &report->goal},
        {"html", 0, "FILE", "write a page with the answer, charts and tables", options_set_text,
         &report->html_path},
        {0},
    };
    options_list_add(list, entries);
}

static bool write_form(const char *path, const struct advice *advice, struct span warnings,
                       report_writer *form, struct error *error)
{
    struct output *output = output_open(path, error);
    if (!output)
        return false;
    form(output_buffer(output), advice, warnings);
    return output_finish(output, true, error);
}

bool report_output_write(const struct report_output *report, const struct study *study,
                         struct span warnings, report_writer *form, const char *path,
                         struct error *error)
{
    struct advice *advice = advice_create(study, &report->goal);
    bool done = (!report->html_path ||
                 write_form(report->html_path, advice, warnings, html_report_write, error)) &&
                (!form || write_form(path, advice, warnings, form, error)) &&
                (advice->met || !*report->goal.path || error_no(error, "the goal is not met"));
    advice_destroy(advice);
    return done;
}

bool report_output_is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}
