#include "fabric/names.h"

#include <string.h>

#include "base/mem.h"
#include "base/nearest.h"
#include "base/scan.h"

enum way { BY_NAME, BY_GUID, BY_HOST_NAME };

struct span names_host_name(const struct fabric_host *host)
{
    return (struct span){host->name, strcspn(host->name, " @")};
}

/* Also after S- or H-, as ibnetdiscover writes it, or after an @: a name that needed its GUID in
 * one dump may not in the next. */
static uint64_t guid_in(struct span name)
{
    uint64_t guid = 0;
    if (span_search(name, "@0x") < name.size)
        name = span_skip(name, span_find_last(name, '@') + 1);
    else if (!scan_text(&name, "S-"))
        scan_text(&name, "H-");
    return scan_hex(&name, &guid) && !name.size ? guid : 0;
}

static bool host_matches(const struct fabric_host *host, enum way way, struct span name,
                         uint64_t guid)
{
    if (way == BY_GUID)
        return guid && (host->guid == guid || host->node_guid == guid);
    if (way == BY_NAME)
        return span_is(name, host->name);
    /* Before an @ stands a description that several share. */
    return strncmp(host->name, name.data, name.size) == 0 && strlen(host->name) > name.size &&
           (name.size == names_host_name(host).size || host->name[name.size] == '@');
}

bool names_find(const struct fabric *fabric, struct span name, struct nodes *nodes)
{
    *nodes = (struct nodes){.switch_index = FABRIC_NONE};
    uint64_t guid = guid_in(name);
    for (enum way way = BY_NAME; name.size && way <= BY_HOST_NAME && !nodes->host_count; way++) {
        for (uint32_t i = 0; i < fabric->switch_count; i++) {
            const struct fabric_switch *node = &fabric->switches[i];
            if (way == BY_NAME ? span_is(name, node->name) : guid && node->guid == guid) {
                nodes->switch_index = i;
                return true;
            }
        }
        for (uint32_t i = 0; i < fabric->host_count; i++)
            if (host_matches(&fabric->hosts[i], way, name, guid))
                *mem_append(nodes->hosts, nodes->host_count) = i;
    }
    return nodes->host_count > 0;
}

bool names_exist(const struct fabric *fabric, struct span name)
{
    struct nodes nodes;
    bool found = names_find(fabric, name, &nodes);
    free(nodes.hosts);
    return found;
}

void names_suggest(struct buf *out, const struct fabric *fabric, struct span name,
                   bool switches_too)
{
    struct nearest nearest = {.wanted = name};
    for (uint32_t i = 0; switches_too && i < fabric->switch_count; i++)
        nearest_consider(&nearest, fabric->switches[i].name);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        nearest_consider(&nearest, fabric->hosts[i].name);
    nearest_write(out, &nearest);
}
