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
    uint32_t *children = mem_array(uint32_t, cuts->count + 1); /* the last is the whole fabric */
    uint32_t *places = mem_array(uint32_t, cuts->count);       /* from 1 */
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
    free(children);
    free(places);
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

struct pattern pattern_create(enum pattern_kind kind, const struct cuts *cuts)
{
    uint32_t hosts = cuts->network->fabric->rank_count;
    struct pattern pattern = {kind, hosts, hosts, .flows = mem_array(struct plan_flow, hosts)};
    while (kind == PATTERN_XOR && pattern.steps & (pattern.steps - 1))
        pattern.steps++;
    struct address *addresses = list_addresses(cuts, hosts);
    pattern.ranks = sort_ranks(addresses, hosts);
    for (uint32_t i = 0; i < hosts; i++) {
        struct address forward = addresses[i];
        for (int digit = 0; digit <= CUTS_LAYERS_MAX; digit++)
            addresses[i].digits[digit] = forward.digits[CUTS_LAYERS_MAX - digit];
    }
    pattern.reversed = sort_ranks(addresses, hosts);
    free(addresses);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    free(pattern->ranks);
    free(pattern->reversed);
    free(pattern->flows);
}

struct router_step pattern_step(const struct pattern *pattern, uint32_t index)
{
    const uint16_t *peers = pattern->kind == PATTERN_BO ? pattern->reversed : pattern->ranks;
    struct router_step step = {pattern->flows, 0};
    for (uint32_t host = 0; host < pattern->hosts; host++) {
        uint32_t peer =
            pattern->kind == PATTERN_XOR ? host ^ index : (host + index) % pattern->hosts;
        if (peer < pattern->hosts)
            step.flows[step.count++] = (struct plan_flow){pattern->ranks[host], peers[peer], 0};
    }
    return step;
}

uint32_t pattern_count_phases(enum pattern_kind kind, const struct network *network)
{
    struct cuts cuts = cuts_create(network);
    struct pattern pattern = pattern_create(kind, &cuts);
    uint32_t phases = 0;
    for (uint32_t i = 0; i < pattern.steps; i++) {
        struct router_step step = pattern_step(&pattern, i);
        phases += cuts_time(&cuts, step.flows, step.count);
    }
    pattern_free(&pattern);
    cuts_free(&cuts);
    return phases;
}

void pattern_fill(struct plan *plan, enum pattern_kind kind, struct routes *routes,
                  struct planner_context *context)
{
    struct cuts cuts = cuts_create(routes->network);
    struct pattern pattern = pattern_create(kind, &cuts);
    struct router *router = router_create(routes, &context->random);
    for (uint32_t i = 0; i < pattern.steps; i++) {
        context->progress("routing", i, pattern.steps);
        struct router_step step = pattern_step(&pattern, i);
        router_add(router, plan, step, cuts_time(&cuts, step.flows, step.count), NULL);
    }
    router_destroy(router);
    pattern_free(&pattern);
    cuts_free(&cuts);
}
