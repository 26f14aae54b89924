#include "a2a/tables/restore.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Tables from another source share far fewer routes with d-mod-k. */
enum { SHARED_PERCENT_MIN = 75 };

enum { PRESENT, DMODK, BOTH };

struct survey {
    const struct tables *tables[BOTH];
    uint64_t *loads[BOTH]; /* of each arc */
    uint32_t *arcs[BOTH];
    uint64_t routes, dead, shared; /* of d-mod-k */
};

static void survey_route(struct survey *survey, uint32_t host, uint32_t from, uint32_t flows)
{
    uint32_t lengths[BOTH];
    for (unsigned i = 0; i < BOTH; i++) {
        const struct tables *tables = survey->tables[i];
        lengths[i] = tables_trace(tables, tables_address(tables, host, 0), from, survey->arcs[i]);
        for (uint32_t hop = 0; lengths[i] != FABRIC_NONE && hop < lengths[i]; hop++)
            survey->loads[i][survey->arcs[i][hop]] += flows;
    }
    survey->routes++;
    if (lengths[DMODK] == FABRIC_NONE)
        survey->dead++;
    else if (lengths[PRESENT] == lengths[DMODK])
        survey->shared += !memcmp(survey->arcs[PRESENT], survey->arcs[DMODK],
                                  lengths[DMODK] * sizeof **survey->arcs);
}

static bool should_restore(const struct tables *tables, const struct tables *dmodk,
                           const uint32_t *senders)
{
    const struct fabric *fabric = tables->fabric;
    uint32_t arc_count = 2 * fabric->link_count;
    AUTO_FREE uint64_t *loads = mem_array(uint64_t, BOTH * arc_count);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, BOTH * fabric->switch_count);
    struct survey survey = {.tables = {tables, dmodk},
                            .loads = {loads, loads + arc_count},
                            .arcs = {arcs, arcs + fabric->switch_count}};
    for (uint32_t host = 0; host < fabric->host_count; host++)
        for (uint32_t from = 0; !fabric->hosts[host].service && from < fabric->switch_count; from++)
            if (senders[from] && from != fabric->hosts[host].switch_index)
                survey_route(&survey, host, from, senders[from]);
    uint64_t highest[BOTH] = {0};
    bool cable_is_back = false;
    for (uint32_t arc = 0; arc < arc_count; arc++) {
        cable_is_back |= survey.loads[DMODK][arc] && !survey.loads[PRESENT][arc];
        for (unsigned i = 0; i < BOTH; i++)
            highest[i] = MAX(highest[i], survey.loads[i][arc]);
    }
    return 100 * survey.shared >= SHARED_PERCENT_MIN * (survey.routes - survey.dead) &&
           (cable_is_back || (!survey.dead && highest[DMODK] <= highest[PRESENT]));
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
