#include "a2a/planners/pattern.h"

#include "base/mem.h"

/* A host's place: within its leaf, its leaf's within the pod, and so on. */
struct address {
    uint32_t digits[CUTS_LAYERS_MAX + 1];
    uint16_t rank;
};

static int by_last_digit_first(const void *a, const void *b)
{
    const uint32_t *first = ((const struct address *)a)->digits;
    const uint32_t *second = ((const struct address *)b)->digits;
    int i = CUTS_LAYERS_MAX;
    while (i > 0 && first[i] == second[i])
        i--;
    return (first[i] > second[i]) - (first[i] < second[i]);
}

static struct address *list_addresses(const struct cuts *cuts, uint32_t hosts)
{
    struct address *addresses = mem_array(struct address, hosts);
    /* The last element counts the children of the whole fabric. */
    AUTO_FREE uint32_t *children = mem_array(uint32_t, cuts->count + 1);
    AUTO_FREE uint32_t *places = mem_array(uint32_t, cuts->count); /* from 1 */
    for (uint32_t rank = 0; rank < hosts; rank++) {
        addresses[rank].rank = (uint16_t)rank;
        addresses[rank].digits[0] = ++children[cuts_of_rank(cuts, 0, rank)];
        for (uint32_t layer = 0; layer < cuts->layer_count; layer++) {
            uint32_t *place = &places[cuts_of_rank(cuts, layer, rank)];
            if (!*place)
                *place =
                    ++children[layer + 1 < cuts->layer_count ? cuts_of_rank(cuts, layer + 1, rank)
                                                             : cuts->count];
            addresses[rank].digits[layer + 1] = *place;
        }
    }
    return addresses;
}

static uint16_t *sort_ranks(struct address *addresses, uint32_t hosts)
{
    uint16_t *ranks = mem_array(uint16_t, hosts);
    qsort(addresses, hosts, sizeof *addresses, by_last_digit_first);
    for (uint32_t i = 0; i < hosts; i++)
        ranks[i] = addresses[i].rank;
    return ranks;
}

struct pattern pattern_create(enum planner_method method, const struct network *network)
{
    uint32_t hosts = network->fabric->rank_count;
    struct pattern pattern = {method, cuts_create(network), hosts, hosts,
                              .flows = mem_array(struct plan_flow, hosts)};
    while (method == METHOD_XOR && pattern.steps & (pattern.steps - 1))
        pattern.steps++;
    AUTO_FREE struct address *addresses = list_addresses(&pattern.cuts, hosts);
    pattern.ranks = sort_ranks(addresses, hosts);
    for (uint32_t i = 0; i < hosts; i++) {
        struct address forward = addresses[i];
        for (int digit = 0; digit <= CUTS_LAYERS_MAX; digit++)
            addresses[i].digits[digit] = forward.digits[CUTS_LAYERS_MAX - digit];
    }
    pattern.reversed = sort_ranks(addresses, hosts);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    cuts_free(&pattern->cuts);
    free(pattern->ranks);
    free(pattern->reversed);
    free(pattern->flows);
}

struct router_step pattern_step(const struct pattern *pattern, uint32_t index)
{
    const uint16_t *peers = pattern->method == METHOD_BO ? pattern->reversed : pattern->ranks;
    struct router_step step = {pattern->flows, 0};
    for (uint32_t host = 0; host < pattern->hosts; host++) {
        uint32_t peer =
            pattern->method == METHOD_XOR ? host ^ index : (host + index) % pattern->hosts;
        if (peer < pattern->hosts)
            step.flows[step.count++] = (struct plan_flow){pattern->ranks[host], peers[peer], 0};
    }
    return step;
}

uint32_t pattern_count_phases(enum planner_method method, const struct network *network)
{
    AUTO(pattern_free) struct pattern pattern = pattern_create(method, network);
    uint32_t phases = 0;
    for (uint32_t i = 0; i < pattern.steps; i++) {
        struct router_step step = pattern_step(&pattern, i);
        phases += cuts_time(&pattern.cuts, step.flows, step.count);
    }
    return phases;
}

void pattern_fill(struct plan *plan, enum planner_method method, struct routes *routes,
                  struct planner_context *context)
{
    AUTO(pattern_free) struct pattern pattern = pattern_create(method, routes->network);
    AUTO(router_free) struct router router = router_create(routes, &context->random);
    for (uint32_t i = 0; i < pattern.steps; i++) {
        context->progress("routing", i, pattern.steps);
        struct router_step step = pattern_step(&pattern, i);
        router_add(&router, plan, step, cuts_time(&pattern.cuts, step.flows, step.count), NULL);
    }
}
