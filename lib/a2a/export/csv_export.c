#include "a2a/export/csv_export.h"

#include "base/mem.h"
#include "io/csv.h"

static void write_number(struct buf *out, uint32_t number, char after)
{
    char text[12];
    size_t start = sizeof text;
    text[--start] = after;
    do
        text[--start] = (char)('0' + number % 10);
    while (number /= 10);
    buf_add(out, (struct span){text + start, sizeof text - start});
}

/* Returns the cells `links` and `path`. The path names each switch with the port that it is left
 * by. */
static char *describe_route(const struct plan *plan, const struct fabric *fabric, uint32_t route,
                            uint32_t at)
{
    struct buf fields = {0};
    AUTO(buf_free) struct buf path = {0};
    for (uint32_t i = plan_route_start(plan, route); i < plan->route_ends[route]; i++) {
        const struct fabric_link *link = &fabric->links[plan->links[i]];
        unsigned end = link->ends[0] != at;
        buf_printf(&fields, "%s%u", fields.size ? " " : "", plan->links[i]);
        buf_add_text(&path, fabric->switches[at].name);
        if (link->ports[end])
            buf_printf(&path, "[%u]", link->ports[end]);
        buf_add_text(&path, " > ");
        at = link->ends[!end];
    }
    buf_add_text(&path, fabric->switches[at].name);
    buf_add_byte(&fields, ',');
    csv_write_cell(&fields, buf_span(&path));
    buf_add_byte(&fields, '\n');
    return buf_text(&fields);
}

void csv_export_flows(struct output *output, const struct plan *plan, const struct fabric *fabric)
{
    struct description {
        char *text;
        uint32_t start; /* a route of no cable or one may start at several switches */
    } *routes = mem_array(struct description, plan->route_count);
    buf_add_text(output_buffer(output), "phase,src,dst,src_name,dst_name,links,path\n");
    for (uint32_t phase = 0, i = 0; phase < plan->phase_count; phase++) {
        for (; i < plan->phase_ends[phase]; i++) {
            struct plan_flow flow = plan->flows[i];
            struct description *route = &routes[flow.route];
            uint32_t start = fabric->hosts[flow.from].switch_index;
            if (!route->text || route->start != start) {
                free(route->text);
                *route =
                    (struct description){describe_route(plan, fabric, flow.route, start), start};
            }
            struct buf *out = output_buffer(output);
            write_number(out, phase, ',');
            write_number(out, flow.from, ',');
            write_number(out, flow.to, ',');
            csv_write_cell(out, span_of(fabric->hosts[flow.from].name));
            buf_add_byte(out, ',');
            csv_write_cell(out, span_of(fabric->hosts[flow.to].name));
            buf_add_byte(out, ',');
            buf_add_text(out, route->text);
        }
    }
    for (uint32_t i = 0; i < plan->route_count; i++)
        free(routes[i].text);
    free(routes);
}

struct csv_export_ranks csv_export_ranks_create(const struct plan *plan,
                                                const struct fabric *fabric,
                                                const struct lids *lids)
{
    size_t phases = plan->phase_count;
    struct csv_export_ranks ranks = {fabric, lids, plan->phase_count,
                                     mem_array(struct csv_export_row, phases * fabric->rank_count)};
    for (uint32_t phase = 0, i = 0; phase < phases; phase++) {
        for (; i < plan->phase_ends[phase]; i++) {
            struct csv_export_row *row = &ranks.rows[plan->flows[i].from * phases + phase];
            row->peer = plan->flows[i].to + 1;
            row->lid_offset = lids ? lids->offsets[i] : 0;
            ranks.rows[plan->flows[i].to * phases + phase].source = plan->flows[i].from + 1;
        }
    }
    return ranks;
}

static void write_rank(struct buf *out, uint16_t plus_one, char after)
{
    if (!plus_one)
        buf_add_byte(out, '-');
    write_number(out, plus_one ? plus_one - 1U : 1, after);
}

static void write_lid(struct buf *out, const struct csv_export_ranks *ranks,
                      struct csv_export_row row)
{
    if (!row.peer || !ranks->lids) {
        buf_add_text(out, ",\n");
        return;
    }
    uint32_t base = ranks->fabric->hosts[row.peer - 1].lid;
    if (base)
        write_number(out, base + row.lid_offset, ',');
    else
        buf_add_byte(out, ',');
    write_number(out, row.lid_offset, '\n');
}

void csv_export_ranks_write(struct output *output, const struct csv_export_ranks *ranks,
                            uint32_t first, uint32_t count)
{
    buf_add_text(output_buffer(output), "rank,phase,peer,source,dlid,lid_offset\n");
    for (uint32_t rank = first; rank < first + count; rank++) {
        for (uint32_t phase = 0; phase < ranks->phases; phase++) {
            struct csv_export_row row = ranks->rows[(size_t)rank * ranks->phases + phase];
            struct buf *out = output_buffer(output);
            write_number(out, rank, ',');
            write_number(out, phase, ',');
            write_rank(out, row.peer, ',');
            write_rank(out, row.source, ',');
            write_lid(out, ranks, row);
        }
    }
}
