#include "a2a/tables/score.h"

#include <inttypes.h>

#include "a2a/tables/channel_graph.h"
#include "a2a/tables/lft_read.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "fabric/speeds.h"

struct report {
    const struct tables *tables;
    struct score score;
    uint32_t *loop; /* the arcs of a credit loop */
    uint32_t loop_length;
};

static json_t *arc_to_json(const struct fabric *fabric, uint32_t arc)
{
    const struct fabric_link *link = &fabric->links[arc / 2];
    unsigned from = arc % 2, to = !from;
    return json_pack("{si ss si ss si}", "link", arc / 2, "from",
                     fabric->switches[link->ends[from]].name, "from_port", link->ports[from], "to",
                     fabric->switches[link->ends[to]].name, "to_port", link->ports[to]);
}

static json_t *to_json(const struct report *report)
{
    const struct fabric *fabric = report->tables->fabric;
    const struct score *score = &report->score;
    json_t *busiest = NULL, *pair = NULL, *loop = json_array();
    if (score->max_cable_flows)
        busiest = arc_to_json(fabric, score->busiest_arc);
    if (score->unreachable_pairs)
        pair = json_pack("{ss ss ss}", "from", fabric->hosts[score->unreachable_from].name, "to",
                         fabric->hosts[score->unreachable_to].name, "lost_at",
                         fabric->switches[score->lost_at].name);
    for (uint32_t i = 0; i < report->loop_length; i++)
        json_array_append_new(loop, arc_to_json(fabric, report->loop[i]));
    return json_pack("{ss si si sI so? sI sI so? sb so}", "format", "a2a-score/1", "hosts",
                     fabric->rank_count, "lmc", report->tables->lmc, "max_cable_flows",
                     (json_int_t)score->max_cable_flows, "busiest_cable", busiest, "min_phases",
                     (json_int_t)score->min_phases, "unreachable_pairs",
                     (json_int_t)score->unreachable_pairs, "unreachable_example", pair,
                     "credit_loop", score->credit_loop, "loop_cables", loop);
}

static void write_arc(struct buf *out, const struct fabric *fabric, uint32_t arc)
{
    fabric_describe_link(out, fabric, &fabric->links[arc / 2], arc % 2, " -> ");
}

static void write_report(struct buf *out, const struct report *report)
{
    const struct fabric *fabric = report->tables->fabric;
    const struct score *score = &report->score;
    buf_printf(out, "hosts              %u, with LMC %u\n", fabric->rank_count,
               report->tables->lmc);
    buf_printf(out, "busiest cable      %" PRIu64 " flow%s", score->max_cable_flows,
               score->max_cable_flows == 1 ? "" : "s");
    if (score->max_cable_flows) {
        buf_add_text(out, ", on ");
        write_arc(out, fabric, score->busiest_arc);
    }
    buf_printf(out, "\nfewest phases      %" PRIu64 "\n", score->min_phases);
    buf_printf(out, "unreachable pairs  %" PRIu64, score->unreachable_pairs);
    if (score->unreachable_pairs)
        buf_printf(out, ", such as '%s' to '%s', whose packets are lost at '%s'",
                   fabric->hosts[score->unreachable_from].name,
                   fabric->hosts[score->unreachable_to].name,
                   fabric->switches[score->lost_at].name);
    buf_printf(out, "\ncredit loop        %s\n", score->credit_loop ? "yes, through" : "no");
    for (uint32_t i = 0; i < report->loop_length; i++) {
        buf_add_text(out, "  ");
        write_arc(out, fabric, report->loop[i]);
        buf_add_byte(out, '\n');
    }
}

static void print_score(struct request *request, const struct tables *tables)
{
    struct report report = {.tables = tables, .score = score_tables(tables)};
    if (report.score.credit_loop) {
        AUTO(channel_graph_free) struct channel_graph graph = channel_graph_create(tables);
        report.loop = channel_graph_find_cycle(&graph, &report.loop_length);
    }
    if (request->json)
        request_write_json(request, to_json(&report));
    else
        write_report(output_buffer(request->output), &report);
    free(report.loop);
}

bool command_score(int argc, char **argv, struct request *request, struct error *error)
{
    const struct options_entry own[] = {
        {"tables", 0, "FILE", "the tables, from OpenSM, dump_fts, ibroute or an export",
         options_set_text, &request->tables_path},
        {0},
    };
    request_parse(
        request,
        "Rate forwarding tables by their busiest cable, unreachable pairs and credit loops.\n\n"
        "  dump_fts | a2a-plan score fabric.dump --tables -\n\n"
        "Usage: a2a-plan score FABRIC --tables FILE [OPTION]...\n",
        own, REQUEST_FABRIC | REQUEST_RANKS | REQUEST_JSON, argc, argv);
    if (!request->tables_path)
        command_line_fail("no tables are given; name them with --tables FILE");
    if (!request_make_fabric(request, error))
        return false;
    struct tables *tables = lft_read(request->tables_path, request->fabric, program_warner, error);
    bool done = tables && request_open_output(request, error);
    if (done)
        print_score(request, tables);
    tables_destroy(tables);
    return done;
}
