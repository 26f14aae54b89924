#include "fabric/names.h"

#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/suggest.h"

struct span names_host_name(const struct fabric_host *host)
{
    return (struct span){host->name, strcspn(host->name, " @")};
}

/* Returns the GUID that `name` is, or 0. The GUID may follow S- or H-, as ibnetdiscover writes it.
 * It may also follow an @, since a name that needed its GUID in one dump may not in the next. */
static uint64_t guid_in(struct span name)
{
    uint64_t guid = 0;
    if (span_search(name, "@0x") < name.size)
        name = span_skip(name, span_find_last(name, '@') + 1);
    else if (!scan_text(&name, "S-"))
        scan_text(&name, "H-");
    return scan_hex(&name, &guid) && !name.size ? guid : 0;
}

static struct span key_of(const uint64_t *guid)
{
    return (struct span){(const char *)guid, *guid ? sizeof *guid : 0};
}

uint32_t *names_computers(const struct fabric *fabric)
{
    const struct fabric_host *hosts = fabric->hosts;
    AUTO(strmap_free) struct strmap descriptions = {0};
    AUTO(strmap_free) struct strmap ambiguous = {0};
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        struct span description = {hosts[i].name, span_search(span_of(hosts[i].name), "@0x")};
        uint32_t first = *strmap_add(&descriptions, description, i);
        if (first != i && (!hosts[i].node_guid || hosts[i].node_guid != hosts[first].node_guid))
            strmap_add(&ambiguous, names_host_name(&hosts[i]), 0);
    }
    AUTO(strmap_free) struct strmap by_name = {0};
    AUTO(strmap_free) struct strmap by_adapter = {0};
    uint32_t *computers = mem_array(uint32_t, fabric->host_count);
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        if (!strmap_get(&ambiguous, names_host_name(&hosts[i])))
            computers[i] = *strmap_add(&by_name, names_host_name(&hosts[i]), i);
        else if (hosts[i].node_guid)
            computers[i] = *strmap_add(&by_adapter, key_of(&hosts[i].node_guid), i);
        else
            computers[i] = i;
    }
    return computers;
}

/* Returns the entry for `key`. A new entry gets `switch_index`. */
static struct names_match *match_for(struct names *names, struct strmap *map, struct span key,
                                     uint32_t switch_index)
{
    uint32_t index = *strmap_add(map, key, names->count);
    if (index == names->count)
        *mem_append(names->items, names->count) =
            (struct names_match){.switch_index = switch_index};
    return &names->items[index];
}

static void index_host(struct names *names, struct strmap *map, struct span key, uint32_t host)
{
    struct names_match *nodes = key.size ? match_for(names, map, key, FABRIC_NONE) : NULL;
    if (nodes && nodes->switch_index == FABRIC_NONE &&
        (!nodes->host_count || nodes->hosts[nodes->host_count - 1] != host))
        *mem_append(nodes->hosts, nodes->host_count) = host;
}

struct names names_create(const struct fabric *fabric)
{
    struct names names = {.fabric = fabric};
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        match_for(&names, &names.by_name, span_of(fabric->switches[i].name), i);
        if (fabric->switches[i].guid)
            match_for(&names, &names.by_guid, key_of(&fabric->switches[i].guid), i);
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        struct span name = span_of(host->name);
        index_host(&names, &names.by_name, name, i);
        index_host(&names, &names.by_guid, key_of(&host->guid), i);
        index_host(&names, &names.by_guid, key_of(&host->node_guid), i);
        index_host(&names, &names.by_host_name, names_host_name(host), i);
        name.size = span_find_last(name, '@'); /* a description that several share */
        index_host(&names, &names.by_host_name, name, i);
    }
    return names;
}

void names_free(struct names *names)
{
    for (uint32_t i = 0; i < names->count; i++)
        free(names->items[i].hosts);
    free(names->items);
    strmap_free(&names->by_name);
    strmap_free(&names->by_guid);
    strmap_free(&names->by_host_name);
}

const struct names_match *names_find(const struct names *names, struct span name)
{
    uint64_t guid = guid_in(name);
    const uint32_t *index = strmap_get(&names->by_name, name);
    index = index ?: strmap_get(&names->by_guid, key_of(&guid));
    index = index ?: strmap_get(&names->by_host_name, name);
    return index ? &names->items[*index] : NULL;
}

void names_suggest(struct buf *out, const struct fabric *fabric, struct span name,
                   bool switches_too)
{
    struct suggest nearest = {.wanted = name};
    for (uint32_t i = 0; switches_too && i < fabric->switch_count; i++)
        suggest_consider(&nearest, fabric->switches[i].name);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        suggest_consider(&nearest, fabric->hosts[i].name);
    suggest_write(out, &nearest);
}
