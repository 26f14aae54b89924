#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/input.h"
#include "overwrite_check.h"
#include "report_output.h"
#include "study/result_chart.h"

struct request {
    struct report_output report;
    bool json;
    const char *output_path;
    const char *svg_path;
    struct result_chart figure;
    /* Lists of words. */
    struct buf conditions;
    struct buf ys;
    struct buf cdfs;
    struct buf series;
    struct buf panels;
};

static bool add_condition(void *target, const char *value, struct error *error)
{
    return strchr(value, '=')
               ? options_add_word(target, value, error)
               : error_input(error, "'%s' is not like scheduler=falcon,sparrow", value);
}

static bool set_log(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"none", "x", "y", "xy", NULL};
    struct result_chart *figure = target;
    unsigned axes = 0;
    bool valid = options_choose(names, value, &axes, error);
    figure->x_scale = axes & 1 ? AXIS_LOG : AXIS_LINEAR;
    figure->y_scale = axes & 2 ? AXIS_LOG : AXIS_LINEAR;
    return valid;
}

static char **parse(struct request *request, int argc, char **argv)
{
    struct result_chart *figure = &request->figure;
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON", options_set_flag, &request->json},
        {"output", 'o', "FILE", "print to FILE, replacing it only on success", options_set_text,
         &request->output_path},
        {"where", 0, "SETTING=A,B", "keep only the runs with one of these values", add_condition,
         &request->conditions},
        {"svg", 0, "FILE", "draw one chart, as the options below say", options_set_text,
         &request->svg_path},
        {"x", 0, "VALUE", "a setting such as nodes, or a value such as tasks_per_s",
         options_set_text, &figure->x},
        {"y", 0, "VALUE", "such as wait_s.p99; repeat it for more panels", options_add_word,
         &request->ys},
        {"cdf", 0, "VALUE", "a distribution such as wait_s; repeat it for more lines",
         options_add_word, &request->cdfs},
        {"by", 0, "SETTING,...", "what tells series apart (default: all that is left)",
         options_add_word, &request->series},
        {"panel", 0, "SETTING,...", "what tells panels apart", options_add_word, &request->panels},
        {"log", 0, "AXES", "x, y, xy or none (default: by the values)", set_log, figure},
        {"scatter", 0, NULL, "do not join the points", options_set_flag, &figure->is_scatter},
        {"title", 0, "TEXT", "of the chart", options_set_text, &figure->title},
        {0},
    };
    struct options_list list = {0};
    report_output_add_options(&request->report, &list);
    options_list_add(&list, entries);
    const char *intro =
        "Turn results into tables, an answer and charts.\n\n"
        "  trace-replay report results.jsonl --goal wait=10m --html report.html\n"
        "  trace-replay report results.jsonl --svg size.svg --x nodes --y wait_s.p99\n\n"
        "Usage: trace-replay report RESULTS... [OPTION]...\n";
    char **paths =
        command_line_parse(&(struct command_line){intro, list.entries, false}, argc, argv);
    free(list.entries);
    static char *only_stdin[] = {"-", NULL};
    return *paths || isatty(STDIN_FILENO) ? paths : only_stdin;
}

static void check_usage(const struct request *request, char **paths)
{
    const struct result_chart *figure = &request->figure;
    if (!*paths)
        command_line_fail("no results given: name a file, or - for stdin");
    if (request->svg_path && !request->ys.size == !request->cdfs.size)
        command_line_fail("--svg needs either --y or --cdf");
    if (figure->x && request->cdfs.size)
        command_line_fail("--x goes with --y, and not with --cdf");
    if (!request->svg_path &&
        (figure->x || figure->title || figure->x_scale || figure->is_scatter || request->ys.size ||
         request->cdfs.size || request->series.size || request->panels.size))
        command_line_fail("a chart needs --svg FILE");
    const char *outputs[] = {request->report.html_path, request->svg_path,
                             request->json && !request->output_path ? "-" : request->output_path};
    overwrite_check_all(outputs, ARRAY_LENGTH(outputs), paths);
}

static struct study *load(char **paths, struct span conditions, struct result_list *results,
                          struct error *error)
{
    bool valid = true;
    for (char **path = paths; valid && *path; path++)
        valid = result_list_read(results, *path, error);
    if (valid && !results->count)
        valid = error_input(error, "%s: there are no results", input_name_of(*paths));
    valid = valid && (!conditions.size || study_filter(results, conditions, error));
    return valid ? study_create(results, error) : NULL;
}

static bool draw(const struct request *request, const struct study *study, struct error *error)
{
    struct result_chart figure = request->figure;
    if (!study_find_all(study, buf_span(&request->series), &figure.series, error) ||
        !study_find_all(study, buf_span(&request->panels), &figure.panels, error))
        return false;
    if (!request->series.size)
        figure.series = study->varying & ~(figure.panels | study->roles[STUDY_SEED]) &
                        ~result_chart_on_x(study, &figure);
    figure.is_cdf = request->cdfs.size > 0;
    AUTO_FREE char **values = words_vector(buf_span(figure.is_cdf ? &request->cdfs : &request->ys));
    figure.values = (const char *const *)values;
    figure.values_are_series = figure.is_cdf && values[1];
    figure.title = figure.title ? figure.title : "";
    struct output *output = output_open(request->svg_path, error);
    bool drawn =
        output && result_chart_draw(output_buffer(output), study, &study->all, &figure, error);
    return output_finish(output, drawn, error);
}

/* A user who asks only for a chart gets no table. */
static report_writer *form_of(const struct request *request)
{
    if (request->json)
        return report_write_json;
    bool is_unwanted = request->svg_path || report_output_is_stdout(request->report.html_path);
    return is_unwanted && !request->output_path ? NULL : report_write_text;
}

bool command_report(int argc, char **argv, struct error *error)
{
    struct request request = {0};
    char **paths = parse(&request, argc, argv);
    check_usage(&request, paths);
    AUTO(result_list_free) struct result_list results = {0};
    struct study *study = load(paths, buf_span(&request.conditions), &results, error);
    bool done = study && (!request.svg_path || draw(&request, study, error)) &&
                report_output_write(&request.report, study, (struct span){0}, form_of(&request),
                                    request.output_path, error);
    study_destroy(study);
    buf_free(&request.conditions);
    buf_free(&request.ys);
    buf_free(&request.cdfs);
    buf_free(&request.series);
    buf_free(&request.panels);
    return done;
}
