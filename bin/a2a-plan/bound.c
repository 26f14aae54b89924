#include "a2a/bound/bound.h"
#include "a2a/bound/bottlenecks.h"
#include "commands.h"
#include "io/text_table.h"

static json_t *to_json(const struct network *network, const struct bound *bound,
                       const struct bottlenecks *bottlenecks)
{
    const struct fabric *fabric = network->fabric;
    json_t *groups = json_array();
    for (const struct bottleneck *group = bottlenecks->groups;
         group && group < bottlenecks->groups + bottlenecks->group_count; group++) {
        json_t *leaves = json_array();
        for (uint32_t i = 0; i < group->leaf_count; i++)
            json_array_append_new(leaves, json_string(fabric->switches[group->leaves[i]].name));
        json_array_append_new(groups, json_pack("{so si si}", "leaves", leaves, "hosts",
                                                group->cut.hosts, "cables", group->cut.cables));
    }
    json_t *links = json_array();
    for (uint32_t i = 0; i < bottlenecks->link_count; i++) {
        const uint32_t *ends = fabric->links[bottlenecks->links[i]].ends;
        json_array_append_new(links, json_pack("{si ss ss}", "link", bottlenecks->links[i], "a",
                                               fabric->switches[ends[0]].name, "b",
                                               fabric->switches[ends[1]].name));
    }
    return json_pack("{ss si ss si si sb so so}", "format", "a2a-bound/1", "hosts",
                     fabric->rank_count, "routing", network->detours ? "detours" : "up-down",
                     "equation1", bound->equation1, "lower_bound", bound->proof.phases, "lp_solved",
                     bound->solved, "groups", groups, "links", links);
}

static void write_group(struct buf *out, const struct fabric *fabric,
                        const struct bottleneck *group)
{
    for (uint32_t i = 0; i < group->leaf_count; i++)
        buf_printf(out, "%s%s", i ? ", " : "  ", fabric->switches[group->leaves[i]].name);
    buf_printf(out, ": %u hosts send to %u others over %u %s\n", group->cut.hosts,
               fabric->rank_count - group->cut.hosts, group->cut.cables,
               group->cut.cables == 1 ? "cable" : "cables");
}

static void write_report(struct buf *out, const struct network *network, const struct bound *bound,
                         const struct bottlenecks *bottlenecks)
{
    const struct fabric *fabric = network->fabric;
    double hosts = fabric->rank_count;
    struct text_table table = {.layout = "lrr"};
    text_table_add(&table, "bound\tphases\tslowdown");
    text_table_add(&table, "hosts\t%u\t1.000", fabric->rank_count);
    text_table_add(&table, "equation 1\t%u\t%.3f", bound->equation1, bound->equation1 / hosts);
    text_table_add(&table, "LP%s\t%u\t%.3f", network->detours ? ", with detours" : "",
                   bound->proof.phases, bound->proof.phases / hosts);
    text_table_finish(&table, out);
    if (bottlenecks->group_count)
        buf_add_text(out, "\nEquation 1 is set by:\n");
    for (uint32_t i = 0; i < bottlenecks->group_count; i++)
        write_group(out, fabric, &bottlenecks->groups[i]);
    if (bound->proof.phases == bound->equation1)
        return;
    buf_add_text(out, "\nThe LP is set by these cables, which too many flows cannot avoid:\n");
    for (uint32_t i = 0; i < bottlenecks->link_count; i++) {
        const struct fabric_link *link = &fabric->links[bottlenecks->links[i]];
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
        NULL, REQUEST_PLANNING | REQUEST_JSON, argc, argv);
    if (!request_make_network(request, error))
        return false;
    const struct network *network = request->network;
    struct bound bound = bound_find(network, &request->context);
    struct bottlenecks bottlenecks = bottlenecks_find(network, bound.equation1, &bound.proof);
    if (request->json)
        request_write_json(request, to_json(network, &bound, &bottlenecks));
    else
        write_report(output_buffer(request->output), network, &bound, &bottlenecks);
    bottlenecks_free(&bottlenecks);
    bound_free(&bound);
    return request_finish_output(request, error);
}
