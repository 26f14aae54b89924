#include "fabric/json.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "io/json_fields.h"

/* After the first fault the getters return defaults, so that an item can be read without a test
 * after each member. */
struct loader {
    struct fabric *fabric;
    const json_t *item;
    struct strmap names; /* a switch's index, or FABRIC_NONE for a host */
    struct strmap ports; /* the ports that have a cable */
    bool valid;
    struct error *error;
};

#define RATE_MAX (UINT64_C(1) << 53)

#define refuse(loader, ...)                                                                        \
    ((loader)->valid = (loader)->valid && error_input((loader)->error, __VA_ARGS__))

static uint64_t get_within(struct loader *loader, const char *key, uint64_t min, uint64_t max,
                           uint64_t absent)
{
    const json_t *value = json_fields_get(loader->item, key);
    double number = json_number_value(value);
    if (json_is_number(value) && number >= (double)min && number <= (double)max &&
        number == (double)(uint64_t)number)
        return (uint64_t)number;
    if (value)
        refuse(loader, "\"%s\" must be a whole number from %" PRIu64 " to %" PRIu64, key, min, max);
    return absent;
}

static uint64_t get_number(struct loader *loader, const char *key, uint64_t max, uint64_t absent)
{
    return get_within(loader, key, 0, max, absent);
}

static bool get_flag(struct loader *loader, const char *key, bool absent)
{
    const json_t *value = json_fields_get(loader->item, key);
    if (value && !json_is_boolean(value))
        refuse(loader, "\"%s\" must be true or false", key);
    return value ? json_is_true(value) : absent;
}

static uint64_t get_guid(struct loader *loader, const char *key)
{
    const json_t *value = json_fields_get(loader->item, key);
    struct span digits = span_of(json_is_string(value) ? json_string_value(value) : "");
    uint64_t guid = 0;
    if (value && (!scan_hex(&digits, &guid) || digits.size))
        refuse(loader, "\"%s\" must be a string of hexadecimal digits", key);
    return guid;
}

static const char *get_name(struct loader *loader, const char *key)
{
    const char *name = json_string_value(json_fields_get(loader->item, key));
    AUTO_FREE char *clean = name ? escape_to_name(span_of(name)) : NULL;
    if (!name || !*name || strcmp(name, clean) != 0)
        refuse(loader, "\"%s\" must be a name: a string without control characters", key);
    return loader->valid ? name : "";
}

static char *get_new_name(struct loader *loader, uint32_t index)
{
    const char *name = get_name(loader, "name");
    if (strmap_get(&loader->names, span_of(name)))
        refuse(loader, "the name '%s' is already taken", name);
    strmap_add(&loader->names, span_of(name), index);
    return mem_strdup(name);
}

static uint32_t get_switch(struct loader *loader, const char *key)
{
    const char *name = get_name(loader, key);
    const uint32_t *index = strmap_get(&loader->names, span_of(name));
    if (index && *index != FABRIC_NONE)
        return *index;
    refuse(loader, "'%s' is not among the switches", name);
    return 0;
}

static uint16_t get_port(struct loader *loader, const char *key, uint32_t owner)
{
    const uint32_t place[] = {owner, (uint32_t)get_number(loader, key, UINT16_MAX, 0)};
    if (place[1] &&
        ++*strmap_add(&loader->ports, (struct span){(const char *)place, sizeof place}, 0) > 1)
        refuse(loader, "port %u of '%s' already has a cable", place[1],
               loader->fabric->switches[owner].name);
    return (uint16_t)place[1];
}

static void load_switch(struct loader *loader)
{
    struct fabric *fabric = loader->fabric;
    struct fabric_switch *node =
        fabric_add_switch(fabric, get_new_name(loader, fabric->switch_count));
    node->level = (uint16_t)get_number(loader, "level", FABRIC_SWITCHES_MAX, 0);
    node->guid = get_guid(loader, "guid");
    node->lid = (uint16_t)get_number(loader, "lid", FABRIC_LID_MAX, 0);
    node->up = get_flag(loader, "up", true);
    if (!node->level != !fabric->switches[0].level)
        refuse(loader, "either every switch has a \"level\" from 1, or none has");
}

static void load_host(struct loader *loader)
{
    char *name = get_new_name(loader, FABRIC_NONE);
    struct fabric_host *host = fabric_add_host(loader->fabric, name, get_switch(loader, "switch"));
    host->port = get_port(loader, "port", host->switch_index);
    host->adapter_port = (uint16_t)get_number(loader, "adapter_port", UINT16_MAX, 0);
    host->guid = get_guid(loader, "guid");
    host->node_guid = get_guid(loader, "node_guid");
    host->lid = (uint16_t)get_number(loader, "lid", FABRIC_LID_MAX, 0);
    host->lmc = (uint8_t)get_number(loader, "lmc", FABRIC_LMC_MAX, FABRIC_NO_LMC);
    host->rate_bps = get_number(loader, "rate_bps", RATE_MAX, 0);
    host->service = get_flag(loader, "service", false);
    host->up = get_flag(loader, "up", true);
}

static void load_link(struct loader *loader)
{
    uint32_t a = get_switch(loader, "a");
    uint32_t b = get_switch(loader, "b");
    struct fabric_link *link = fabric_add_link(loader->fabric, a, b);
    link->ports[0] = get_port(loader, "a_port", a);
    link->ports[1] = get_port(loader, "b_port", b);
    link->rate_bps = get_number(loader, "rate_bps", RATE_MAX, 0);
    link->lanes = (uint8_t)get_within(loader, "lanes", 1, FABRIC_LANES_MAX, 0);
    link->up = get_flag(loader, "up", true) && loader->valid && loader->fabric->switches[a].up &&
               loader->fabric->switches[b].up;
}

static void load_all(struct loader *loader, const json_t *document, const char *key,
                     void (*load)(struct loader *))
{
    const json_t *items = json_object_get(document, key);
    if (!json_is_array(items))
        refuse(loader, "\"%s\" must be an array", key);
    for (size_t i = 0; loader->valid && i < json_array_size(items); i++) {
        loader->item = json_array_get(items, i);
        load(loader);
        if (!loader->valid)
            error_add_context(loader->error, "%s[%zu]", key, i);
    }
}

bool fabric_json_load(struct fabric *fabric, const json_t *document, struct error *error)
{
    struct loader loader = {.fabric = fabric, .item = document, .error = error};
    loader.valid = json_document_check_format(document, "a2a-topology/1", error);
    fabric->cables_assumed = get_flag(&loader, "cables_assumed", false);
    load_all(&loader, document, "switches", load_switch);
    load_all(&loader, document, "hosts", load_host);
    uint32_t ranks = fabric->host_count;
    if (json_object_get(document, "others"))
        load_all(&loader, document, "others", load_host);
    fabric->rank_count = ranks;
    load_all(&loader, document, "links", load_link);
    strmap_free(&loader.names);
    strmap_free(&loader.ports);
    return loader.valid;
}

static void put_known(json_t *object, const char *key, uint64_t value)
{
    if (value)
        json_object_set_new(object, key, json_integer((json_int_t)value));
}

/* A GUID is written as a string, since many JSON readers keep only 53 bits of a number. */
static void put_guid(json_t *object, const char *key, uint64_t guid)
{
    if (guid)
        json_object_set_new(object, key, json_sprintf("0x%016" PRIx64, guid));
}

static json_t *host_to_json(const struct fabric *fabric, const struct fabric_host *host)
{
    json_t *object = json_pack("{ss ss}", "name", host->name, "switch",
                               fabric->switches[host->switch_index].name);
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
    put_known(object, "lanes", link->lanes > 1 ? link->lanes : 0);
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
    return json_pack("{ss so* so so so so*}", "format", "a2a-topology/1", "cables_assumed",
                     fabric->cables_assumed ? json_true() : NULL, "hosts", hosts, "switches",
                     switches, "links", links, "others", others);
}
