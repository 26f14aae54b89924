#include "a2a/planners/hosts.h"

#include "base/mem.h"
#include "graph/colouring.h"

enum { STARTS_PHASE = 0x8000 };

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
                         const struct network *network, enum hosts_role role)
{
    AUTO_FREE uint16_t *marks = mem_array(uint16_t, network->site_count);
    rewind_streams(streams, network);
    for (uint32_t phase = 0, i = 0; phase < plan->phase_count; phase++) {
        for (uint32_t site = 0; site < network->site_count; site++)
            marks[site] = STARTS_PHASE;
        for (; i < plan->phase_ends[phase]; i++) {
            struct plan_flow flow = plan->flows[i];
            uint16_t site = role == HOSTS_SENDERS ? flow.from : flow.to;
            *streams->next[site]++ = (role == HOSTS_SENDERS ? flow.to : flow.from) | marks[site];
            marks[site] = 0;
        }
    }
}

/* Phases with few flows share a node, and spare edges to spare groups fill each node up. Lists the
 * right node of each edge, and returns the number of edges. */
static uint32_t build_graph(uint32_t *right, const uint16_t *stream, uint32_t degree,
                            uint32_t hosts)
{
    AUTO_FREE uint32_t *groups = mem_array(uint32_t, hosts); /* each other end's current group */
    AUTO_FREE uint32_t *rooms = mem_array(uint32_t, hosts);  /* and the room that is left in it */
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
                right[edges++] = spare++ / degree;
            room = degree;
        }
        for (room -= end - i; i < end; i++) {
            uint32_t other = stream[i] % STARTS_PHASE;
            if (!rooms[other]) {
                groups[other] = group_count++;
                rooms[other] = degree;
            }
            rooms[other]--;
            right[edges++] = groups[other];
        }
    }
    for (; room; room--)
        right[edges++] = spare++ / degree;
    return edges;
}

static void colour_site(uint16_t *stream, uint32_t degree, uint32_t hosts, struct random *random)
{
    size_t edges_max = (size_t)degree * (2 * hosts + 1);
    AUTO_FREE uint32_t *right = mem_resize(NULL, edges_max, sizeof *right);
    AUTO_FREE uint16_t *colours = mem_resize(NULL, edges_max, sizeof *colours);
    uint32_t edges = build_graph(right, stream, degree, hosts);
    colouring_solve(right, edges / degree, degree, colours, random);
    for (uint32_t i = 0; i < edges; i++)
        if (right[i] < hosts)
            *stream++ = colours[i];
}

void hosts_assign(struct plan *plan, const struct network *network, enum hosts_role role,
                  struct planner_context *context)
{
    AUTO_FREE uint16_t *items = mem_array(uint16_t, plan->flow_count);
    AUTO_FREE uint16_t **next = mem_array(uint16_t *, network->site_count);
    struct streams streams = {items, next};
    fill_streams(&streams, plan, network, role);
    rewind_streams(&streams, network);
    for (uint32_t site = 0; site < network->site_count; site++) {
        context->progress(role == HOSTS_SENDERS ? "choosing senders" : "choosing receivers", site,
                          network->site_count);
        colour_site(streams.next[site], network->sites[site].size, network->fabric->rank_count,
                    &context->random);
    }
    for (uint32_t i = 0; i < plan->flow_count; i++) {
        uint16_t *end = role == HOSTS_SENDERS ? &plan->flows[i].from : &plan->flows[i].to;
        *end = network->members[network->sites[*end].first + *streams.next[*end]++];
    }
}
