/* libosm-a2a.so: the OpenSM event plug-in that registers the routing engine a2a. See a2a-opensm(7).
 *
 * OpenSM calls the engine in each heavy sweep, with its lock held. A child process makes the
 * tables. Once the switches have confirmed them, the plan keeper has the phases planned. */
#include "a2a/opensm/plan_keeper.h"
#include "a2a/opensm/reroute.h"
#include "a2a/opensm/routed.h"
#include "a2a/opensm/sm_headers.h"
#include "a2a/opensm/sm_log.h"
#include "a2a/opensm/subnet.h"
#include "base/clock.h"

/* OpenSM answers no query meanwhile, and by default a standby takes over after 40 seconds. */
#define RECALL_LIMIT (5 * SECOND)
#define ROUTING_LIMIT (30 * SECOND)

/* What a routing engine's functions return. */
enum { ENGINE_FAILED = -1, ENGINE_DONE = 0, ENGINE_USE_DEFAULT = 1 };

struct plugin {
    osm_opensm_t *opensm;
    const struct osm_routing_engine *engine; /* NULL unless routing_engine names it */
    struct sm_options options;
    struct error bad_option; /* its status is STATUS_DONE if there is none */
    struct plan_keeper keeper;
    struct span routed; /* the last tables, as routed.h has them, and then their LFTs */
};

static bool recall_in_child(const void *context, struct buf *result, struct error *error)
{
    const struct plugin *plugin = context;
    return stored_plan_recall(&plugin->keeper.paths, result, error);
}

static bool route_in_child(const void *context, struct buf *result, struct error *error)
{
    const struct plugin *plugin = context;
    return reroute_subnet(&plugin->opensm->subn, &plugin->options, plugin->routed, result, error);
}

/* Takes over `routed`. If it differs from the last, the plan goes first. */
static void set_routed(struct plugin *plugin, struct span routed)
{
    if (span_equal(routed, plugin->routed)) {
        child_free_result(&routed);
        return;
    }
    plan_keeper_withdraw(&plugin->keeper);
    child_free_result(&plugin->routed);
    plugin->routed = routed;
}

/* A new master goes on from the tables in the stored plan, which the switches likely still have. */
static void recall_tables(struct plugin *plugin)
{
    struct span stored = {0};
    struct error error;
    if (!child_run((struct child_job){"a2a-reader", recall_in_child, plugin}, RECALL_LIMIT, &stored,
                   &error))
        sm_log_error("the last plan is not used: %s", error.text);
    else if (stored.size)
        set_routed(plugin, stored);
}

static bool route(struct plugin *plugin, struct error *error)
{
    if (plugin->bad_option.status) {
        *error = plugin->bad_option;
        return false;
    }
    if (plugin->opensm->subn.first_time_master_sweep)
        recall_tables(plugin);
    struct span routed = {0};
    if (!child_run((struct child_job){"a2a-router", route_in_child, plugin}, ROUTING_LIMIT, &routed,
                   error))
        return false;
    set_routed(plugin, routed);
    return true;
}

/* The tables are made in this first step, so that a failure leaves no hop counts behind to mislead
 * the next engine. OpenSM then counts the hops itself, for its multicast trees. */
static int build_lid_matrices(void *context)
{
    struct plugin *plugin = context;
    struct error error;
    if (route(plugin, &error))
        return ENGINE_USE_DEFAULT;
    sm_log_error("the next engine must route: %s", error.text);
    plan_keeper_withdraw(&plugin->keeper);
    return ENGINE_FAILED;
}

static int build_forwarding_tables(void *context)
{
    const struct plugin *plugin = context;
    subnet_set_lfts(&plugin->opensm->subn, routed_rest(plugin->routed));
    return ENGINE_DONE;
}

static int set_up_engine(struct osm_routing_engine *engine, osm_opensm_t *opensm)
{
    struct plugin *plugin = engine->context;
    plugin->engine = plugin->engine ?: engine;
    engine->build_lid_matrices = build_lid_matrices;
    engine->ucast_build_fwd_tables = build_forwarding_tables;
    return 0;
}

static bool has_routed(const struct plugin *plugin)
{
    return plugin->engine && plugin->opensm->routing_engine_used == plugin->engine;
}

static void end_sweep(struct plugin *plugin)
{
    cl_plock_acquire(&plugin->opensm->lock);
    bool is_confirmed = subnet_has_lfts(&plugin->opensm->subn);
    cl_plock_release(&plugin->opensm->lock);
    if (has_routed(plugin) && is_confirmed) {
        plan_keeper_publish(&plugin->keeper, plugin->routed);
        return;
    }
    if (has_routed(plugin))
        sm_log_error("there is no plan: a switch has not confirmed its table");
    else if (!plugin->engine)
        sm_log_error("there is no plan: routing_engine does not name a2a");
    plan_keeper_withdraw(&plugin->keeper);
}

static bool is_renaming(const ib_mad_notice_attr_t *notice)
{
    return ib_notice_is_generic(notice) &&
           cl_ntoh16(notice->g_or_v.generic.trap_num) == SM_LOCAL_CHANGES_TRAP &&
           notice->data_details.ntc_144.local_changes & TRAP_144_MASK_OTHER_LOCAL_CHANGES &&
           notice->data_details.ntc_144.change_flgs & TRAP_144_MASK_NODE_DESCRIPTION_CHANGE;
}

static void report(void *context, osm_epi_event_id_t event, void *data)
{
    struct plugin *plugin = context;
    /* With its cache of routes, OpenSM would call no engine when a host leaves or returns. */
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE && plugin->engine)
        osm_ucast_cache_invalidate(&plugin->opensm->sm.ucast_mgr);
    /* A host names its adapter after the link is up, and OpenSM would not sweep for that. */
    if (event == OSM_EVENT_ID_TRAP && plugin->engine && is_renaming(data))
        plugin->opensm->subn.force_heavy_sweep = TRUE;
    if (event == OSM_EVENT_ID_SUBNET_UP ||
        (event == OSM_EVENT_ID_UCAST_ROUTING_DONE && (uintptr_t)data == UCAST_ROUTING_REROUTE))
        end_sweep(plugin);
}

/* No plan outlasts an OpenSM that was stopped, since the next one may route otherwise. One that
 * runs once is there to leave tables and a plan, and may end before it reports its sweep. */
static void destroy(void *context)
{
    struct plugin *plugin = context;
    bool leave_plan = sm_options_is_run_once() && has_routed(plugin);
    if (leave_plan)
        end_sweep(plugin);
    if (!plan_keeper_stop(&plugin->keeper, leave_plan))
        return;
    child_free_result(&plugin->routed);
    free(plugin);
}

static void *create(osm_opensm_t *opensm)
{
    sm_log_open(&opensm->log);
    struct plugin *plugin = calloc(1, sizeof *plugin);
    if (!plugin)
        return NULL;
    plugin->opensm = opensm;
    sm_options_parse(&plugin->options, &opensm->subn.opt, &plugin->bad_option);
    struct error error;
    if (!plan_keeper_start(&plugin->keeper, plugin->options.plan.text, &opensm->subn, &error)) {
        sm_log_error("%s", error.text);
        free(plugin);
        return NULL;
    }
    /* If this fails, OpenSM logs why, and the plug-in only removes the plan. */
    external_routing_engine_module_t module = {"a2a", set_up_engine, plugin};
    osm_register_external_routing_engine(opensm, &module, plugin);
    return plugin;
}

__attribute__((visibility("default")))
osm_event_plugin_t osm_event_plugin = {OSM_VERSION, create, destroy, report};
