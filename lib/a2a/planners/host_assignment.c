/* The senders of a site with H hosts are the colours of a graph. Its edges are the site's flows,
 * and join their phases to groups of H flows that go to one site. Each host then sends at most once
 * in a phase, and once in each group. The receivers are found in the same way, with a group for
 * each sender. */
#include "a2a/planners/host_assignment.h"

#include "base/mem.h"
#include "graph/colouring.h"

enum { STARTS_PHASE = 0x8000 };

enum role { SENDERS, RECEIVERS };

/* The flows of each site, in order of phase. An item first holds the flow's other end, with
 * STARTS_PHASE if the flow is the first of its phase. Later it holds the flow's colour. */
struct streams {
    uint16_t *items;
    uint16_t **next; /* for each site */
};

static void rewind_streams(struct streams *streams, const struct network *network)
{
    for (uint32_t site = 0; site < network->site_count; site++)
        streams->next[site] =
            &streams->items[(size_t)network->sites[site].first * network->fabric->rank_count];
}

static void fill_streams(struct streams *streams, const struct plan *plan,
                         const struct network *network, enum role role)
{
    uint16_t *marks = mem_array(uint16_t, network->site_count);
    rewind_streams(streams, network);
    for (uint32_t phase = 0, i = 0; phase < plan->phase_count; phase++) {
        for (uint32_t site = 0; site < network->site_count; site++)
            marks[site] = STARTS_PHASE;
        for (; i < plan->phase_ends[phase]; i++) {
            struct plan_flow flow = plan->flows[i];
            uint16_t site = role == SENDERS ? flow.from : flow.to;
            *streams->next[site]++ = (role == SENDERS ? flow.to : flow.from) | marks[site];
            marks[site] = 0;
        }
    }
    free(marks);
}

struct graph {
    uint32_t *right;
    uint16_t *colours;
    uint32_t *groups; /* for each other end: its current group, and the room left in it */
    uint32_t *rooms;
};

/* Phases with few flows share a node, and spare edges to spare groups fill each node up. Returns
 * the number of edges. */
static uint32_t build_graph(const struct graph *graph, const uint16_t *stream, uint32_t degree,
                            uint32_t hosts)
{
    uint32_t flows = degree * hosts;
    uint32_t edges = 0;
    uint32_t spare = flows;
    uint32_t group_count = 0;
    uint32_t room = degree;
    for (uint32_t i = 0, end = 1; i < flows; end++) {
        while (end < flows && !(stream[end] & STARTS_PHASE))
            end++;
        if (end - i > room) {
            for (; room; room--)
                graph->right[edges++] = spare++ / degree;
            room = degree;
        }
        for (room -= end - i; i < end; i++) {
            uint32_t other = stream[i] % STARTS_PHASE;
            if (!graph->rooms[other]) {
                graph->groups[other] = group_count++;
                graph->rooms[other] = degree;
            }
            graph->rooms[other]--;
            graph->right[edges++] = graph->groups[other];
        }
    }
    for (; room; room--)
        graph->right[edges++] = spare++ / degree;
    return edges;
}

static void colour_site(uint16_t *stream, uint32_t degree, uint32_t hosts, struct random *random)
{
    size_t edges_max = (size_t)degree * (2 * hosts + 1);
    struct graph graph = {mem_resize(NULL, edges_max, sizeof *graph.right),
                          mem_resize(NULL, edges_max, sizeof *graph.colours),
                          mem_array(uint32_t, hosts), mem_array(uint32_t, hosts)};
    uint32_t edges = build_graph(&graph, stream, degree, hosts);
    colouring_solve(graph.right, edges / degree, degree, graph.colours, random);
    for (uint32_t i = 0; i < edges; i++)
        if (graph.right[i] < hosts)
            *stream++ = graph.colours[i];
    free(graph.right);
    free(graph.colours);
    free(graph.groups);
    free(graph.rooms);
}

void host_assignment_solve(struct plan *plan, const struct network *network,
                           struct planner_context *context)
{
    struct streams streams = {mem_array(uint16_t, plan->flow_count),
                              mem_array(uint16_t *, network->site_count)};
    for (enum role role = SENDERS; role <= RECEIVERS; role++) {
        fill_streams(&streams, plan, network, role);
        rewind_streams(&streams, network);
        for (uint32_t site = 0; site < network->site_count; site++) {
            context->progress("choosing hosts", role * network->site_count + site,
                              2 * network->site_count);
            colour_site(streams.next[site], network->sites[site].size, network->fabric->rank_count,
                        &context->random);
        }
        for (uint32_t i = 0; i < plan->flow_count; i++) {
            uint16_t *end = role == SENDERS ? &plan->flows[i].from : &plan->flows[i].to;
            *end = network->members[network->sites[*end].first + *streams.next[*end]++];
        }
    }
    free(streams.items);
    free(streams.next);
}
