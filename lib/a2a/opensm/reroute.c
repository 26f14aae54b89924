#include "a2a/opensm/reroute.h"

#include <inttypes.h>
#include <sys/param.h>

#include "a2a/opensm/avoid.h"
#include "a2a/opensm/child.h"
#include "a2a/opensm/routed.h"
#include "a2a/opensm/subnet.h"
#include "a2a/tables/routing.h"
#include "a2a/tables/score.h"
#include "base/mem.h"
#include "fabric/json.h"
#include "fabric/ranks.h"
#include "fabric/speeds.h"

/* A fault in the list of hosts costs the plan, but not the tables. */
static void choose_ranks(struct fabric *fabric, const char *hosts)
{
    struct ranks_options options = {.drop_unreachable = true, .warn = child_warn};
    struct error error;
    if ((*hosts && !ranks_pick(fabric, hosts, &options, &error)) ||
        (fabric->rank_count && !ranks_require_connected(fabric, &options, &error))) {
        child_complain(&error, "no host takes part");
        fabric_set_ranks(fabric, NULL, 0);
    }
}

static uint32_t highest_lmc(const struct fabric *fabric)
{
    uint32_t lmc = 0;
    for (uint32_t i = 0; i < fabric->host_count; i++)
        lmc = MAX(lmc, fabric->hosts[i].lmc);
    return lmc;
}

static bool is_same_fabric(const struct fabric *a, const struct fabric *b)
{
    json_auto_t *first = fabric_to_json(a);
    json_auto_t *second = fabric_to_json(b);
    return json_equal(first, second);
}

static bool is_safe(struct score score)
{
    return !score.credit_loop && !score.unreachable_pairs;
}

/* The last tables stay if the fabric is the same, and are repaired if not. */
static struct tables *make_tables(const struct fabric *fabric, const struct routed *last,
                                  struct error *error)
{
    struct routing_request request = {.lmc = highest_lmc(fabric), .for_plan = true};
    if (!last->tables)
        return routing_make(fabric, &request, error);
    AUTO(match_free) struct match match = match_fabrics(last->fabric, fabric);
    struct tables *start =
        tables_carry_over(last->tables, &match, fabric, MIN(request.lmc, last->tables->lmc));
    if (start->lmc == request.lmc && is_same_fabric(last->fabric, fabric) &&
        is_safe(score_tables(start)))
        return start;
    request.start = start;
    if (routing_change_of(&match, last->fabric, fabric) == ROUTING_GROWN)
        request.change = ROUTING_GROWN;
    struct tables *repaired = routing_make(fabric, &request, error);
    tables_destroy(start);
    return repaired;
}

static struct tables *route(struct osm_subn *subnet, const struct sm_options *options,
                            struct fabric *fabric, const struct routed *last, struct error *error)
{
    choose_ranks(fabric, options->hosts.text);
    bool avoids = avoid_cables(subnet, options, fabric);
    speeds_assign_lanes(fabric, fabric);
    struct tables *tables = make_tables(fabric, last, error);
    if (tables || !avoids)
        return tables;
    child_complain(error, "no cable is avoided");
    for (uint32_t i = 0; i < fabric->link_count; i++)
        fabric->links[i].up = true;
    return make_tables(fabric, last, error);
}

static bool check_and_tell(const struct tables *tables, struct error *error)
{
    const struct fabric *fabric = tables->fabric;
    struct score score = score_tables(tables);
    if (!is_safe(score))
        return error_no(error, "the tables would %s",
                        score.credit_loop ? "have a credit loop" : "not connect all hosts");
    child_tell("routed %u switches, %u cables and %u hosts; the busiest cable has %" PRIu64
               " flows",
               fabric->switch_count, fabric->link_count, fabric->host_count, score.max_cable_flows);
    return true;
}

bool reroute_subnet(struct osm_subn *subnet, const struct sm_options *options, struct span last,
                    struct buf *out, struct error *error)
{
    AUTO(routed_free) struct routed before = {0};
    if (last.size && !routed_read(&before, last, error))
        return false;
    AUTO(routed_free) struct routed now = {subnet_read(subnet, error), NULL};
    if (now.fabric)
        now.tables = route(subnet, options, now.fabric, &before, error);
    if (!now.tables || !check_and_tell(now.tables, error))
        return false;
    routed_write(out, now.tables);
    subnet_write_lfts(subnet, now.tables, out);
    return true;
}
