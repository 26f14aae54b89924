#include "a2a/opensm/subnet.h"

#include "a2a/opensm/sm_headers.h"
#include "base/mem.h"
#include "fabric/levels.h"
#include "fabric/read/ib_builder.h"

static uint16_t lid_of(const osm_physp_t *port)
{
    uint16_t lid = cl_ntoh16(osm_physp_get_base_lid(port));
    return lid <= FABRIC_LID_MAX ? lid : 0;
}

static bool is_switch(const osm_node_t *node)
{
    return osm_node_get_type(node) == IB_NODE_TYPE_SWITCH;
}

/* A node that stopped answering during the sweep may have no table or no LID. */
static bool is_configured(const osm_physp_t *port)
{
    return is_switch(port->p_node) ? port->p_node->sw != NULL : lid_of(port) != 0;
}

static bool has_cable(const osm_physp_t *port)
{
    const osm_physp_t *far = port ? port->p_remote_physp : NULL;
    return far && far != port && far->p_remote_physp == port && is_configured(port) &&
           is_configured(far);
}

static uint32_t width_of(const osm_physp_t *port)
{
    static const uint8_t lanes[] = {[1] = 1, [2] = 4, [4] = 8, [8] = 12, [16] = 2};
    uint8_t code = port->port_info.link_width_active;
    return code < ARRAY_LENGTH(lanes) ? lanes[code] : 0;
}

static const char *speed_of(const osm_physp_t *port)
{
    static const char *const basic[16] = {[1] = "SDR", [2] = "DDR", [4] = "QDR"};
    static const char *const extended[16] = {[1] = "FDR", [2] = "EDR", [4] = "HDR", [8] = "NDR"};
    /* Only port 0 of a switch states its capabilities. */
    const osm_physp_t *able = is_switch(port->p_node) ? &port->p_node->physp_table[0] : port;
    uint8_t code = ib_port_info_get_link_speed_ext_active(&port->port_info);
    if (code && able->port_info.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS)
        return extended[code] ?: "";
    if (port->ext_port_info.link_speed_active & FDR10)
        return "FDR10";
    return basic[ib_port_info_get_link_speed_active(&port->port_info)] ?: "";
}

static uint32_t add_node(struct ib_builder *builder, const osm_node_t *node)
{
    struct ib_node added = {.kind = IB_ADAPTER,
                            .description = span_of(node->print_desc),
                            .guid = cl_ntoh64(osm_node_get_node_guid(node))};
    if (is_switch(node)) {
        added.kind = IB_SWITCH;
        added.lid = lid_of(&node->physp_table[0]);
    } else if (osm_node_get_type(node) == IB_NODE_TYPE_ROUTER) {
        added.kind = IB_ROUTER;
    }
    struct span key = {(const char *)&added.guid, sizeof added.guid};
    return ib_builder_add_node(builder, key, added);
}

static void add_end(struct ib_builder *builder, const osm_physp_t *port)
{
    struct ib_end end = {.node = add_node(builder, port->p_node), .port = port->port_num};
    end.peer = add_node(builder, port->p_remote_physp->p_node);
    end.peer_port = port->p_remote_physp->port_num;
    end.rate_bps = ib_builder_rate(width_of(port), span_of(speed_of(port)));
    if (!is_switch(port->p_node)) {
        end.guid = cl_ntoh64(port->port_guid);
        end.lid = lid_of(port);
        end.lmc = osm_physp_get_lmc(port);
    }
    ib_builder_add_end(builder, end, span_of(port->p_remote_physp->p_node->print_desc),
                       span_of(""));
}

struct fabric *subnet_read(struct osm_subn *subnet, struct error *error)
{
    char name[] = "the subnet";
    struct source source = {.name = name, .error = error};
    struct ib_builder builder = {.source = &source};
    const cl_qmap_t *nodes = &subnet->node_guid_tbl;
    for (cl_map_item_t *item = cl_qmap_head(nodes); item != cl_qmap_end(nodes);
         item = cl_qmap_next(item)) {
        osm_node_t *node = (osm_node_t *)item;
        for (uint32_t port = 1; port < osm_node_get_num_physp(node); port++)
            if (has_cable(osm_node_get_physp_ptr(node, port)))
                add_end(&builder, osm_node_get_physp_ptr(node, port));
    }
    struct fabric *fabric = mem_new(struct fabric);
    ib_builder_finish(&builder, fabric);
    if (!source.failed &&
        (fabric->host_count || error_no(error, "no host is cabled to a switch")) &&
        levels_assign(fabric, error)) {
        fabric_drop_ranks(fabric, NULL);
        return fabric;
    }
    fabric_destroy(fabric);
    return NULL;
}

static osm_switch_t *find_switch(struct osm_subn *subnet, const struct fabric *fabric,
                                 uint32_t index)
{
    return osm_get_switch_by_guid(subnet, cl_hton64(fabric->switches[index].guid));
}

void subnet_fail_unhealthy(struct osm_subn *subnet, struct fabric *fabric, error_warner *warn)
{
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        struct fabric_link *link = &fabric->links[i];
        osm_node_t *node = find_switch(subnet, fabric, link->ends[0])->p_node;
        if (osm_link_is_healthy(osm_node_get_physp_ptr(node, link->ports[0])))
            continue;
        link->up = false;
        AUTO(buf_free) struct buf text = {0};
        buf_add_text(&text, "unhealthy cable: ");
        fabric_describe_link(&text, fabric, link, fabric_lower_end(fabric, link), " - ");
        warn(NULL, buf_text(&text));
    }
}

/* One switch's LFT, as it is filled in. */
struct lft {
    const struct tables *tables;
    uint32_t switch_index;
    uint8_t *ports;
    uint32_t max_lid;
};

/* `last_port` is where the destination's own switch delivers. */
static void set_port(const struct lft *lft, uint32_t lid, uint32_t destination, uint16_t last_port)
{
    uint32_t entry = tables_tree(lft->tables, destination)[lft->switch_index];
    if (entry == TABLES_NONE || lid > lft->max_lid)
        return;
    const struct fabric_link *links = lft->tables->fabric->links;
    lft->ports[lid] =
        (uint8_t)(entry == TABLES_HERE ? last_port : links[entry / 2].ports[entry % 2]);
}

/* A switch has several LIDs if it has an enhanced port 0, and opensm.conf says lmc_esp0. */
static void fill_lft(const struct lft *lft, osm_switch_t *const *switches)
{
    const struct fabric *fabric = lft->tables->fabric;
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        uint32_t lids = 1U << osm_node_get_lmc(switches[i]->p_node, 0);
        for (uint32_t offset = 0; fabric->switches[i].lid && offset < lids; offset++)
            set_port(lft, fabric->switches[i].lid + offset, i, 0);
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        for (uint32_t offset = 0; offset < 1U << host->lmc; offset++)
            set_port(lft, host->lid + offset, tables_address(lft->tables, i, offset), host->port);
    }
}

/* Each LFT follows the GUID of its switch. */
void subnet_write_lfts(struct osm_subn *subnet, const struct tables *tables, struct buf *out)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE osm_switch_t **switches = mem_array(osm_switch_t *, fabric->switch_count);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        switches[i] = find_switch(subnet, fabric, i);
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        ib_net64_t guid = osm_node_get_node_guid(switches[i]->p_node);
        buf_add(out, (struct span){(const char *)&guid, sizeof guid});
        size_t size = switches[i]->max_lid_ho + 1U;
        struct lft lft = {tables, i, (uint8_t *)buf_reserve(out, size), switches[i]->max_lid_ho};
        memset(lft.ports, OSM_NO_PATH, size);
        fill_lft(&lft, switches);
        out->size += size;
    }
}

void subnet_set_lfts(struct osm_subn *subnet, struct span lfts)
{
    while (lfts.size) {
        ib_net64_t guid = 0;
        memcpy(&guid, lfts.data, sizeof guid);
        osm_switch_t *node = osm_get_switch_by_guid(subnet, guid);
        size_t size = node->max_lid_ho + 1U;
        memcpy(node->new_lft, lfts.data + sizeof guid, size);
        lfts = span_skip(lfts, sizeof guid + size);
    }
}

bool subnet_has_lfts(const struct osm_subn *subnet)
{
    const cl_qmap_t *switches = &subnet->sw_guid_tbl;
    for (cl_map_item_t *item = cl_qmap_head(switches); item != cl_qmap_end(switches);
         item = cl_qmap_next(item)) {
        const osm_switch_t *node = (const osm_switch_t *)item;
        if (!node->lft || !node->new_lft ||
            memcmp(node->lft, node->new_lft, node->max_lid_ho + 1U) != 0)
            return false;
    }
    return !cl_is_qmap_empty(switches);
}
