/* Runs every method on one fabric, and predicts the times of the default one. A sweep runs the
 * methods again while one leaf loses its uplinks one by one. */
#include <string.h>

#include "a2a/planners/pattern.h"
#include "a2a/planners/planner.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "io/text_table.h"
#include "plot/chart.h"
#include "times.h"

struct row {
    uint32_t lower_bound;
    uint32_t phases[METHOD_COUNT];  /* of real plans */
    uint32_t counted[METHOD_COUNT]; /* by pattern_count_phases(); 0 for other methods */
};

struct sweep {
    uint32_t hosts;
    const char *leaf;
    struct row *rows; /* row N is with N more of its uplinks down */
    uint32_t count;
    struct times times; /* for row 0 */
};

static bool add_row(struct sweep *sweep, const struct network *network,
                    const struct request *request, struct error *error)
{
    struct planner_options options = request->planning;
    struct row row = {0};
    for (enum planner_method method = METHOD_OPTIMAL; method < METHOD_COUNT; method++) {
        options.method = method;
        struct plan *plan = planner_run(network, &options, request->context, error);
        if (!plan)
            return false;
        if (method == METHOD_OPTIMAL && !sweep->count)
            sweep->times = times_predict(plan, network->fabric, request->tables);
        row.phases[method] = plan->phase_count;
        if (method == METHOD_OPTIMAL)
            row.lower_bound = plan->proof.phases;
        else if (method != METHOD_FAS)
            row.counted[method] = pattern_count_phases(method, network);
        plan_destroy(plan);
    }
    *mem_append(sweep->rows, sweep->count) = row;
    return true;
}

/* Makes the first row. With `further`, it goes on until the first of the largest leaves has lost
 * half of its uplinks. The caller frees `rows`, even after a failure. */
static bool compare_methods(const struct request *request, bool further, struct sweep *sweep,
                            struct error *error)
{
    const struct network *network = request->network;
    const struct network_site *leaf = network->sites;
    for (uint32_t i = 0; i < network->site_count; i++)
        if (network->sites[i].size > leaf->size)
            leaf = &network->sites[i];
    *sweep = (struct sweep){.hosts = network->fabric->rank_count,
                            .leaf = network->fabric->switches[leaf->switch_index].name};
    bool done = add_row(sweep, network, request, error);
    struct fabric *fabric = fabric_copy(network->fabric);
    const struct adjacency_step *uplinks = adjacency_first(&network->cables, leaf->switch_index);
    AUTO_FREE uint32_t *cables = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < adjacency_count(&network->cables, leaf->switch_index); i++)
        if (uplinks[i].arc / 2 < fabric->link_count) /* and no further lane */
            *mem_append(cables, count) = uplinks[i].arc / 2;
    for (uint32_t i = 0; done && further && i < count / 2; i++) {
        fabric->links[cables[i]].up = false;
        struct network *damaged = network_create(fabric, false, error);
        further = damaged != NULL; /* the sweep ends where up-down routes do */
        done = !damaged || add_row(sweep, damaged, request, error);
        network_destroy(damaged);
    }
    fabric_destroy(fabric);
    return done;
}

/* Returns the phases divided by the hosts. A fabric without congestion has a slowdown of 1. */
static double slowdown(const struct sweep *sweep, uint32_t row, enum planner_method method)
{
    return (double)sweep->rows[row].phases[method] / sweep->hosts;
}

/* Returns the phases of the shift pattern divided by the method's. */
static double speedup(const struct sweep *sweep, uint32_t row, enum planner_method method)
{
    return (double)sweep->rows[row].phases[METHOD_SHIFT] / sweep->rows[row].phases[method];
}

/* Draws the sweep as SVG, like figure 3 of the paper on fault-adaptive scheduling. */
static void draw_sweep(struct buf *out, const struct sweep *sweep)
{
    enum { SERIES = METHOD_COUNT + 2 };
    struct chart_series series[SERIES] = {
        [METHOD_COUNT + METHOD_OPTIMAL] = {.name = "speed-up of optimal", .is_line = true},
        [METHOD_COUNT + METHOD_FAS] = {.name = "speed-up of fas", .is_line = true},
    };
    AUTO_FREE double *values = mem_array(double, SERIES * sweep->count);
    for (uint32_t i = 0; i < SERIES; i++) {
        enum planner_method method = i % METHOD_COUNT;
        series[i].values = &values[i * sweep->count];
        if (!series[i].is_line)
            series[i].name = planner_method_names[method];
        for (uint32_t row = 0; row < sweep->count; row++)
            values[i * sweep->count + row] =
                (series[i].is_line ? speedup : slowdown)(sweep, row, method);
    }
    AUTO_FREE char *title =
        mem_printf("All-to-all among %u hosts, as a leaf loses uplinks", sweep->hosts);
    AUTO_FREE char *x_label = mem_printf("further uplinks down on %s", sweep->leaf);
    chart_draw(out, &(struct chart){title, x_label, "slowdown (bars): phases per host",
                                    "speed-up over shift (lines)", series, SERIES, sweep->count});
}

static json_t *row_to_json(const struct sweep *sweep, uint32_t row)
{
    json_t *methods = json_array();
    for (enum planner_method method = METHOD_OPTIMAL; method < METHOD_COUNT; method++) {
        uint32_t counted = sweep->rows[row].counted[method];
        json_array_append_new(
            methods, json_pack("{ss si sf sf so*}", "method", planner_method_names[method],
                               "phases", sweep->rows[row].phases[method], "slowdown",
                               slowdown(sweep, row, method), "speedup", speedup(sweep, row, method),
                               "counted", counted ? json_integer(counted) : NULL));
    }
    return json_pack("{si so}", "lower_bound", sweep->rows[row].lower_bound, "methods", methods);
}

static json_t *to_json(const struct sweep *sweep, bool swept)
{
    json_t *document = json_pack("{ss si}", "format", "a2a-compare/1", "hosts", sweep->hosts);
    json_object_update_new(document, row_to_json(sweep, 0));
    json_object_update_new(document, times_to_json(&sweep->times));
    if (!swept)
        return document;
    json_t *rows = json_array();
    for (uint32_t row = 0; row < sweep->count; row++)
        json_array_append_new(rows, row_to_json(sweep, row));
    json_object_update_new(document, json_pack("{ss so}", "leaf", sweep->leaf, "sweep", rows));
    return document;
}

static void write_methods(struct buf *out, const struct sweep *sweep)
{
    struct text_table table = {.layout = "lrrrl"};
    text_table_add(&table, "method\tphases\tslowdown\tspeed-up");
    for (enum planner_method method = METHOD_OPTIMAL; method < METHOD_COUNT; method++) {
        const struct row *row = sweep->rows;
        AUTO_FREE char *note =
            row->counted[method] && row->counted[method] != row->phases[method]
                ? mem_printf("%u by the paper's count, without routes", row->counted[method])
                : NULL;
        text_table_add(&table, "%s\t%u\t%.3f\t%.3f\t%s", planner_method_names[method],
                       row->phases[method], slowdown(sweep, 0, method), speedup(sweep, 0, method),
                       note ? note : "");
    }
    text_table_finish(&table, out);
}

static void write_sweep(struct buf *out, const struct sweep *sweep)
{
    buf_printf(out, "\nPhases with further uplinks down on %s:\n", sweep->leaf);
    struct text_table table = {.layout = "rrrrrrr"};
    text_table_add(&table, "down\tbound\toptimal\tfas\tshift\txor\tbo");
    for (uint32_t row = 0; row < sweep->count; row++) {
        const uint32_t *phases = sweep->rows[row].phases;
        text_table_add(&table, "%u\t%u\t%u\t%u\t%u\t%u\t%u", row, sweep->rows[row].lower_bound,
                       phases[METHOD_OPTIMAL], phases[METHOD_FAS], phases[METHOD_SHIFT],
                       phases[METHOD_XOR], phases[METHOD_BO]);
    }
    text_table_finish(&table, out);
}

static void write_tables(struct buf *out, const struct sweep *sweep, bool swept)
{
    write_methods(out, sweep);
    if (swept)
        write_sweep(out, sweep);
    times_write(out, &sweep->times);
}

/* Only the default method plans for other traffic than one block for each pair. */
static bool compare_traffic(struct request *request, struct error *error)
{
    const struct plan *plan = request->plan =
        planner_run(request->network, &request->planning, request->context, error);
    if (!plan)
        return false;
    struct times times = times_predict(plan, request->fabric, request->tables);
    if (!request->json) {
        buf_printf(output_buffer(request->output), "The plan has %u phases, and its bound is %u.\n",
                   plan->phase_count, plan->proof.phases);
        times_write(output_buffer(request->output), &times);
        return true;
    }
    json_t *document = json_pack("{ss si si s[{ss si}]}", "format", "a2a-compare/1", "hosts",
                                 request->fabric->rank_count, "lower_bound", plan->proof.phases,
                                 "methods", "method", plan->method, "phases", plan->phase_count);
    json_object_update_new(document, times_to_json(&times));
    request_write_json(request, document);
    return true;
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
    request_parse(request,
                  "Show the phases of every method, and predict times by the size of a block.\n\n"
                  "  a2a-plan compare --sft 2,16,32 --svg figure.svg\n\n"
                  "Usage: a2a-plan compare FABRIC [OPTION]...\n",
                  own, REQUEST_PLANNING | REQUEST_ROUTES | REQUEST_TRAFFIC | REQUEST_JSON, argc,
                  argv);
    if (file_outputs_clash(svg_path, request->output_path))
        command_line_fail("--svg and -o name the same file");
    swept |= svg_path != NULL;
    if (swept && request->tables_path)
        command_line_fail("a sweep makes its own tables, so it takes no --tables");
    bool has_traffic = request->traffic_path || request->skip_local;
    if (swept && has_traffic)
        command_line_fail("a sweep runs every method, so it takes no --traffic or --skip-local");
    if (!request_make_network(request, error))
        return false;
    if (has_traffic)
        return compare_traffic(request, error);
    /* The picture's file is opened first, so that a bad path does not cost the whole sweep. */
    request_protect_inputs(request, "--svg", svg_path);
    struct output *picture = svg_path ? output_open(svg_path, error) : NULL;
    if (svg_path && !picture)
        return false;
    struct sweep sweep = {0};
    bool done = compare_methods(request, swept, &sweep, error);
    if (done && picture)
        draw_sweep(output_buffer(picture), &sweep);
    if (picture)
        done = output_finish(picture, done, error) && done;
    bool stdout_is_taken = svg_path && strcmp(svg_path, "-") == 0 && !request->output_path;
    if (done && !stdout_is_taken && request->json)
        request_write_json(request, to_json(&sweep, swept));
    else if (done && !stdout_is_taken)
        write_tables(output_buffer(request->output), &sweep, swept);
    free(sweep.rows);
    return done;
}
