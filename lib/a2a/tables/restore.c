#include "a2a/tables/restore.h"

#include <string.h>

#include "base/mem.h"

/* Tables from another source share far fewer routes with d-mod-k. */
enum { SHARED_PERCENT_MIN = 75 };

enum { IN_TABLES = 1, IN_DMODK = 2 };

struct survey {
    uint8_t *uses; /* for each arc */
    uint32_t *arcs[2];
    uint64_t routes, dead, shared; /* of d-mod-k */
};

static void survey_route(struct survey *survey, const struct tables *const both[2], uint32_t host,
                         uint32_t from)
{
    uint32_t lengths[2];
    for (unsigned i = 0; i < 2; i++) {
        lengths[i] = tables_trace(both[i], tables_address(both[i], host, 0), from, survey->arcs[i]);
        for (uint32_t hop = 0; lengths[i] != FABRIC_NONE && hop < lengths[i]; hop++)
            survey->uses[survey->arcs[i][hop]] |= i ? IN_DMODK : IN_TABLES;
    }
    survey->routes++;
    if (lengths[1] == FABRIC_NONE)
        survey->dead++;
    else if (lengths[0] == lengths[1])
        survey->shared += !memcmp(survey->arcs[0], survey->arcs[1], lengths[0] * sizeof(uint32_t));
}

static bool should_restore(const struct tables *tables, const struct tables *dmodk,
                           const uint32_t *senders)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE uint8_t *uses = mem_array(uint8_t, 2 * fabric->link_count);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, 2 * fabric->switch_count);
    struct survey survey = {.uses = uses, .arcs = {arcs, arcs + fabric->switch_count}};
    for (uint32_t host = 0; host < fabric->host_count; host++)
        for (uint32_t from = 0; from < fabric->switch_count; from++)
            if (senders[from] && from != fabric->hosts[host].switch_index)
                survey_route(&survey, (const struct tables *[]){tables, dmodk}, host, from);
    return 100 * survey.shared >= SHARED_PERCENT_MIN * (survey.routes - survey.dead) &&
           (!survey.dead || memchr(uses, IN_DMODK, 2 * fabric->link_count));
}

void restore_routes(struct tables *tables, const struct tables *dmodk, const uint32_t *senders)
{
    const struct fabric *fabric = tables->fabric;
    if (!should_restore(tables, dmodk, senders))
        return;
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t host = 0; host < fabric->host_count; host++) {
        uint32_t *tree = tables_tree(tables, tables_address(tables, host, 0));
        for (uint32_t from = 0; from < fabric->switch_count; from++) {
            uint32_t length =
                senders[from] ? tables_trace(dmodk, tables_address(dmodk, host, 0), from, arcs) : 0;
            for (uint32_t hop = 0; length != FABRIC_NONE && hop < length; hop++)
                tree[tables_next(dmodk, arcs[hop] ^ 1)] = arcs[hop];
        }
    }
}
