#include "verdict.h"

#include <string.h>

#include "io/json_document.h"
#include "sim/scenario.h"
#include "sim/study/overview.h"
#include "sim/study/tables.h"

void verdict_add_options(struct verdict *verdict, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"goal", 0, "WHAT=LIMIT", "a p99 to keep, as in wait=10m (default slowdown=2)",
         advice_set_goal, &verdict->goal},
        {"html", 0, "FILE", "write a page with the answer, charts and tables", options_set_text,
         &verdict->html_path},
        {0},
    };
    options_list_add(list, entries);
}

struct study *verdict_study(json_t *results, struct error *error)
{
    json_t *defaults = scenario_defaults();
    struct study *study = study_create(results, defaults, error);
    json_decref(defaults);
    return study;
}

static bool write_page(const char *path, const struct advice *advice, struct span warnings,
                       struct error *error)
{
    struct output *output = output_open(path, error);
    if (output)
        overview_write(output_buffer(output), advice, warnings);
    return output_finish(output, true, error);
}

static bool write_form(const char *path, const struct advice *advice, enum verdict_form form,
                       struct error *error)
{
    struct output *output = output_open(path, error);
    if (output && form == VERDICT_JSON) {
        json_t *document = tables_to_json(advice);
        json_document_write(output_buffer(output), document);
        json_decref(document);
    } else if (output) {
        tables_write(output_buffer(output), advice);
    }
    return output_finish(output, true, error);
}

bool verdict_give(const struct verdict *verdict, const struct study *study, struct span warnings,
                  enum verdict_form form, const char *path, struct error *error)
{
    struct advice *advice = advice_create(study, &verdict->goal);
    bool done = (!verdict->html_path || write_page(verdict->html_path, advice, warnings, error)) &&
                (form == VERDICT_UNSAID || write_form(path, advice, form, error)) &&
                (advice->met || !*verdict->goal.path || error_no(error, "the goal is not met"));
    advice_destroy(advice);
    return done;
}

bool verdict_is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}
