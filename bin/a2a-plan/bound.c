#include "a2a/bound/bound.h"
#include "a2a/bound/entry_bound.h"
#include "a2a/cuts.h"
#include "base/mem.h"
#include "commands.h"
#include "io/text_table.h"

static uint32_t count_cables(const struct cuts *cuts, uint32_t cut)
{
    const struct fabric *fabric = cuts->network->fabric;
    uint32_t count = 0;
    for (const struct fabric_link *link = fabric->links; link < fabric->links + fabric->link_count;
         link++)
        count += link->up &&
                 cuts_contains(cuts, cut, link->ends[0]) != cuts_contains(cuts, cut, link->ends[1]);
    return count;
}

/* Returns the groups of switches that each alone give equation 1 its value. Each lists its leaves,
 * which are those of its switches that have hosts. */
static json_t *list_tightest_groups(const struct network *network, uint32_t equation1)
{
    const struct fabric *fabric = network->fabric;
    AUTO(cuts_free) struct cuts cuts = cuts_create(network);
    AUTO_FREE bool *named = mem_array(bool, network->site_count);
    json_t *groups = json_array();
    bool cables_bind = equation1 > bound_by_hosts(network).phases;
    for (uint32_t cut = 0; cables_bind && cut < cuts.count; cut++) {
        if (cuts_phases(&cuts, cut) != equation1)
            continue;
        json_auto_t *leaves = json_array();
        bool is_new = false; /* a group may be the same in several layers */
        for (uint32_t i = 0; i < network->site_count; i++) {
            uint32_t leaf = network->sites[i].switch_index;
            if (!cuts_contains(&cuts, cut, leaf))
                continue;
            json_array_append_new(leaves, json_string(fabric->switches[leaf].name));
            is_new |= !named[i];
            named[i] = true;
        }
        uint32_t cables = count_cables(&cuts, cut), lanes = cuts.items[cut].cables;
        if (is_new)
            json_array_append_new(groups,
                                  json_pack("{sO si si so*}", "leaves", leaves, "hosts",
                                            cuts.items[cut].hosts, "cables", cables, "lanes",
                                            lanes > cables ? json_integer(lanes) : NULL));
    }
    return groups;
}

static json_t *to_json(const struct network *network, const struct bound *bound, json_t *groups)
{
    const struct fabric *fabric = network->fabric;
    json_t *links = json_array();
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        const uint32_t *ends = fabric->links[i].ends;
        if (plan_is_bottleneck(&bound->proof, i))
            json_array_append_new(links, json_pack("{si ss ss}", "link", i, "a",
                                                   fabric->switches[ends[0]].name, "b",
                                                   fabric->switches[ends[1]].name));
    }
    return json_pack("{ss si ss si si si si sb sO so}", "format", "a2a-bound/1", "hosts",
                     fabric->rank_count, "routing", network->detours ? "detours" : "up-down",
                     "busiest_host", bound_by_hosts(network).phases, "equation1", bound->equation1,
                     "lower_bound", bound->proof.phases, "lmc0_bound",
                     entry_bound(network, &bound->proof), "lp_solved", bound->solved, "groups",
                     groups, "links", links);
}

static void write_group(struct buf *out, const struct network *network, json_t *group)
{
    json_t *leaves = NULL;
    uint32_t hosts = 0, cables = 0, lanes = 0;
    json_unpack(group, "{so si si s?i}", "leaves", &leaves, "hosts", &hosts, "cables", &cables,
                "lanes", &lanes);
    for (size_t i = 0; i < json_array_size(leaves); i++)
        buf_printf(out, "%s%s", i ? ", " : "  ", json_string_value(json_array_get(leaves, i)));
    buf_printf(out, ": %u hosts %s %u others over %u %s", hosts,
               network->traffic.counts ? "exchange blocks with" : "send to",
               network->fabric->rank_count - hosts, cables, cables == 1 ? "cable" : "cables");
    if (lanes)
        buf_printf(out, ", with %u lanes", lanes);
    buf_add_byte(out, '\n');
}

static void write_report(struct buf *out, const struct network *network, const struct bound *bound,
                         const json_t *groups)
{
    const struct fabric *fabric = network->fabric;
    double hosts = bound_by_hosts(network).phases;
    uint32_t at_lmc_0 = entry_bound(network, &bound->proof);
    struct text_table table = {.layout = "lrr"};
    text_table_add(&table, "bound\tphases\tslowdown");
    text_table_add(&table, "hosts\t%.0f\t1.000", hosts);
    text_table_add(&table, "equation 1\t%u\t%.3f", bound->equation1, bound->equation1 / hosts);
    text_table_add(&table, "LP%s\t%u\t%.3f", network->detours ? ", with detours" : "",
                   bound->proof.phases, bound->proof.phases / hosts);
    if (at_lmc_0 > bound->proof.phases)
        text_table_add(&table, "at LMC 0\t%u\t%.3f", at_lmc_0, at_lmc_0 / hosts);
    text_table_finish(&table, out);
    if (json_array_size(groups))
        buf_add_text(out, "\nEquation 1 is set by:\n");
    for (uint32_t i = 0; i < json_array_size(groups); i++)
        write_group(out, network, json_array_get(groups, i));
    if (bound->proof.phases == bound->equation1)
        return;
    buf_add_text(out, "\nThe LP is set by these cables, which too many flows cannot avoid:\n");
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        const struct fabric_link *link = &fabric->links[i];
        if (!plan_is_bottleneck(&bound->proof, i))
            continue;
        buf_add_text(out, "  ");
        fabric_describe_link(out, fabric, link, fabric_lower_end(fabric, link), " - ");
        buf_add_byte(out, '\n');
    }
}

bool command_bound(int argc, char **argv, struct request *request, struct error *error)
{
    request_parse(
        request,
        "Show the fewest phases that a plan can have, and the leaves or cables that cause it.\n\n"
        "  a2a-plan bound --sft 2,16,32 --fail leaf0:spine0\n\n"
        "Usage: a2a-plan bound FABRIC [OPTION]...\n",
        NULL, REQUEST_PLANNING | REQUEST_TRAFFIC | REQUEST_JSON, argc, argv);
    if (!request_make_network(request, error))
        return false;
    AUTO(bound_free) struct bound bound = bound_find(request->network, &request->context);
    json_auto_t *groups = list_tightest_groups(request->network, bound.equation1);
    if (request->json)
        request_write_json(request, to_json(request->network, &bound, groups));
    else
        write_report(output_buffer(request->output), request->network, &bound, groups);
    return true;
}
