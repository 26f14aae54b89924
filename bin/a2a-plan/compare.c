#include "a2a/planners/compare.h"

#include <string.h>

#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "io/text_table.h"

static json_t *row_to_json(const struct compare_sweep *sweep, uint32_t row)
{
    json_t *methods = json_array();
    for (enum planner_method method = METHOD_OPTIMAL; method < METHOD_COUNT; method++) {
        uint32_t counted = sweep->rows[row].counted[method];
        json_array_append_new(methods,
                              json_pack("{ss si sf sf so*}", "method", planner_method_names[method],
                                        "phases", sweep->rows[row].phases[method], "slowdown",
                                        compare_slowdown(sweep, row, method), "speedup",
                                        compare_speedup(sweep, row, method), "counted",
                                        counted ? json_integer(counted) : NULL));
    }
    return json_pack("{si so}", "lower_bound", sweep->rows[row].lower_bound, "methods", methods);
}

static json_t *to_json(const struct compare_sweep *sweep, bool swept)
{
    json_t *document = json_pack("{ss si}", "format", "a2a-compare/1", "hosts", sweep->hosts);
    json_object_update_new(document, row_to_json(sweep, 0));
    if (!swept)
        return document;
    json_t *rows = json_array();
    for (uint32_t row = 0; row < sweep->count; row++)
        json_array_append_new(rows, row_to_json(sweep, row));
    json_object_update_new(document, json_pack("{ss so}", "leaf", sweep->leaf, "sweep", rows));
    return document;
}

static void write_tables(struct buf *out, const struct compare_sweep *sweep, bool swept)
{
    struct text_table table = {.layout = "lrrrl"};
    text_table_add(&table, "method\tphases\tslowdown\tspeed-up");
    for (enum planner_method method = METHOD_OPTIMAL; method < METHOD_COUNT; method++) {
        const struct compare_row *row = sweep->rows;
        char *note =
            row->counted[method] && row->counted[method] != row->phases[method]
                ? mem_printf("%u by the paper's count, without routes", row->counted[method])
                : NULL;
        text_table_add(&table, "%s\t%u\t%.3f\t%.3f\t%s", planner_method_names[method],
                       row->phases[method], compare_slowdown(sweep, 0, method),
                       compare_speedup(sweep, 0, method), note ? note : "");
        free(note);
    }
    text_table_finish(&table, out);
    if (!swept)
        return;
    buf_printf(out, "\nPhases with further uplinks down on %s:\n", sweep->leaf);
    table.layout = "rrrrrrr";
    text_table_add(&table, "down\tbound\toptimal\tfas\tshift\txor\tbo");
    for (uint32_t row = 0; row < sweep->count; row++) {
        const uint32_t *phases = sweep->rows[row].phases;
        text_table_add(&table, "%u\t%u\t%u\t%u\t%u\t%u\t%u", row, sweep->rows[row].lower_bound,
                       phases[METHOD_OPTIMAL], phases[METHOD_FAS], phases[METHOD_SHIFT],
                       phases[METHOD_XOR], phases[METHOD_BO]);
    }
    text_table_finish(&table, out);
}

/* The picture's file is opened first, so that a bad path does not cost the whole sweep. */
static bool run(struct request *request, const char *svg_path, bool swept,
                struct compare_sweep *sweep, struct error *error)
{
    request_protect_inputs(request, "--svg", svg_path);
    struct output *picture = svg_path ? output_open(svg_path, error) : NULL;
    if (svg_path && !picture)
        return false;
    bool done = compare_methods(request->network, swept, request->context, sweep, error);
    if (done && picture)
        compare_draw(output_buffer(picture), sweep);
    return picture ? output_finish(picture, done, error) : done;
}

bool command_compare(int argc, char **argv, struct request *request, struct error *error)
{
    const char *svg_path = NULL;
    bool swept = false;
    const struct options_entry own[] = {
        {"sweep", 0, NULL, "also as a leaf loses up to half of its uplinks", options_set_flag,
         &swept},
        {"svg", 0, "FILE", "draw that sweep", options_set_text, &svg_path},
        {0},
    };
    request_parse(
        request,
        "Show the phases of every method, its slowdown, and its speed-up over the shift.\n\n"
        "  a2a-plan compare --sft 2,16,32 --svg figure.svg\n\n"
        "Usage: a2a-plan compare FABRIC [OPTION]...\n",
        own, REQUEST_PLANNING | REQUEST_JSON, argc, argv);
    if (file_outputs_clash(svg_path, request->output_path))
        command_line_fail("--svg and -o name the same file");
    swept |= svg_path != NULL;
    struct compare_sweep sweep = {0};
    bool done =
        request_make_network(request, error) && run(request, svg_path, swept, &sweep, error);
    bool stdout_is_taken = svg_path && strcmp(svg_path, "-") == 0 && !request->output_path;
    if (done && !stdout_is_taken) {
        if (request->json)
            request_write_json(request, to_json(&sweep, swept));
        else
            write_tables(output_buffer(request->output), &sweep, swept);
        done = request_finish_output(request, error);
    }
    free(sweep.rows);
    return done;
}
