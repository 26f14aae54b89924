#include "fabric/json.h"

#include <inttypes.h>

static void put_known(json_t *object, const char *key, uint64_t value)
{
    if (value)
        json_object_set_new(object, key, json_integer((json_int_t)value));
}

/* As a string, since JSON's readers keep only 53 bits of a number. */
static void put_guid(json_t *object, const char *key, uint64_t guid)
{
    if (guid)
        json_object_set_new(object, key, json_sprintf("0x%016" PRIx64, guid));
}

static json_t *host_to_json(const struct fabric *fabric, const struct fabric_host *host)
{
    json_t *object =
        json_pack("{ss ss}", "name", host->name, "switch", fabric->switches[host->home].name);
    put_known(object, "port", host->port);
    put_known(object, "adapter_port", host->adapter_port);
    put_guid(object, "guid", host->guid);
    put_guid(object, "node_guid", host->node_guid);
    put_known(object, "lid", host->lid);
    if (host->lmc != FABRIC_NO_LMC)
        json_object_set_new(object, "lmc", json_integer(host->lmc));
    put_known(object, "rate_bps", host->rate_bps);
    if (host->service)
        json_object_set_new(object, "service", json_true());
    if (!host->up)
        json_object_set_new(object, "up", json_false());
    return object;
}

static json_t *switch_to_json(const struct fabric_switch *node)
{
    json_t *object = json_pack("{ss si}", "name", node->name, "level", node->level);
    put_guid(object, "guid", node->guid);
    put_known(object, "lid", node->lid);
    if (!node->up)
        json_object_set_new(object, "up", json_false());
    return object;
}

static json_t *link_to_json(const struct fabric *fabric, const struct fabric_link *link)
{
    json_t *object = json_pack("{ss ss sb}", "a", fabric->switches[link->ends[0]].name, "b",
                               fabric->switches[link->ends[1]].name, "up", link->up);
    put_known(object, "a_port", link->ports[0]);
    put_known(object, "b_port", link->ports[1]);
    put_known(object, "rate_bps", link->rate_bps);
    return object;
}

json_t *fabric_to_json(const struct fabric *fabric)
{
    json_t *hosts = json_array();
    json_t *others = fabric->host_count > fabric->rank_count ? json_array() : NULL;
    json_t *switches = json_array();
    json_t *links = json_array();
    for (uint32_t i = 0; i < fabric->host_count; i++)
        json_array_append_new(i < fabric->rank_count ? hosts : others,
                              host_to_json(fabric, &fabric->hosts[i]));
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        json_array_append_new(switches, switch_to_json(&fabric->switches[i]));
    for (uint32_t i = 0; i < fabric->link_count; i++)
        json_array_append_new(links, link_to_json(fabric, &fabric->links[i]));
    return json_pack("{ss so so so so*}", "format", "a2a-topology/1", "hosts", hosts, "switches",
                     switches, "links", links, "others", others);
}
