#include "fabric/match.h"

#include <string.h>

#include "base/mem.h"
#include "base/strmap.h"
#include "fabric/failures.h"

#define KEY(value) ((struct span){(const char *)&(value), sizeof(value)})

struct identity {
    const char *name;
    uint64_t guid;
};

static struct identity identify(const struct fabric *fabric, bool is_switch, uint32_t i)
{
    if (is_switch)
        return (struct identity){fabric->switches[i].name, fabric->switches[i].guid};
    return (struct identity){fabric->hosts[i].name, fabric->hosts[i].guid};
}

/* Matches by GUID, and then the rest by name, so that a replaced part keeps its place. */
static uint32_t *match_nodes(const struct fabric *old, const struct fabric *new, bool switches)
{
    uint32_t old_count = switches ? old->switch_count : old->host_count;
    uint32_t new_count = switches ? new->switch_count : new->host_count;
    uint32_t *map = mem_array(uint32_t, old_count);
    AUTO_FREE bool *taken = mem_array(bool, new_count);
    memset(map, 0xff, old_count * sizeof *map);
    for (int by_name = 0; by_name < 2; by_name++) {
        AUTO(strmap_free) struct strmap known = {0};
        for (uint32_t i = 0; i < new_count; i++) {
            struct identity node = identify(new, switches, i);
            if (by_name || node.guid)
                strmap_add(&known, by_name ? span_of(node.name) : KEY(node.guid), i);
        }
        for (uint32_t i = 0; i < old_count; i++) {
            struct identity node = identify(old, switches, i);
            const uint32_t *found =
                strmap_get(&known, by_name ? span_of(node.name) : KEY(node.guid));
            if (found && !taken[*found] && map[i] == FABRIC_NONE) {
                map[i] = *found;
                taken[*found] = true;
            }
        }
    }
    return map;
}

/* A cable, with its switches as the new fabric numbers them, the lower first. */
struct cable {
    uint32_t ends[2];
    uint32_t marks[2]; /* its ports, or its place in the bundle; zero to name the whole bundle */
};

static struct cable cable_of(const struct fabric_link *link, const uint32_t *renumber, bool ports)
{
    uint32_t a = renumber ? renumber[link->ends[0]] : link->ends[0];
    uint32_t b = renumber ? renumber[link->ends[1]] : link->ends[1];
    bool swap = a > b || (a == b && link->ports[0] > link->ports[1]);
    return (struct cable){{swap ? b : a, swap ? a : b},
                          {ports ? link->ports[swap] : 0, ports ? link->ports[!swap] : 0}};
}

/* What is known of each bundle, in either fabric. */
struct bundles {
    struct strmap growth; /* its cables in the new fabric, less those in the old */
    struct strmap portless;
};

static void count_bundles(struct bundles *bundles, int sign, const struct fabric *fabric,
                          const uint32_t *renumber)
{
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        struct cable bundle = cable_of(&fabric->links[i], renumber, false);
        *strmap_add(&bundles->growth, KEY(bundle), 0) += (uint32_t)sign;
        if (!fabric->links[i].ports[0] || !fabric->links[i].ports[1])
            strmap_add(&bundles->portless, KEY(bundle), 0);
    }
}

/* Gives each cable a key that is the same in both fabrics. If a bundle without ports differs in
 * size, one fabric leaves out what is down, so only its live cables are numbered. */
static struct cable *name_cables(struct bundles *bundles, const struct fabric *fabric,
                                 const uint32_t *renumber)
{
    struct cable *cables = mem_array(struct cable, fabric->link_count);
    AUTO(strmap_free) struct strmap seen = {0};
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        struct cable bundle = cable_of(&fabric->links[i], renumber, false);
        bool by_port = !strmap_get(&bundles->portless, KEY(bundle));
        cables[i] = cable_of(&fabric->links[i], renumber, by_port);
        bool same_size = *strmap_get(&bundles->growth, KEY(bundle)) == 0;
        if (!by_port && (same_size || fabric->links[i].up))
            cables[i].marks[0] = ++*strmap_add(&seen, KEY(bundle), 0);
    }
    return cables;
}

static uint32_t *match_links(const struct fabric *old, const struct fabric *new,
                             const uint32_t *switches)
{
    struct bundles bundles = {0};
    count_bundles(&bundles, -1, old, switches);
    count_bundles(&bundles, 1, new, NULL);
    AUTO_FREE struct cable *old_cables = name_cables(&bundles, old, switches);
    AUTO_FREE struct cable *new_cables = name_cables(&bundles, new, NULL);
    AUTO(strmap_free) struct strmap live = {0};
    for (uint32_t i = 0; i < new->link_count; i++)
        if (new->links[i].up)
            strmap_add(&live, KEY(new_cables[i]), i);
    uint32_t *map = mem_array(uint32_t, old->link_count);
    for (uint32_t i = 0; i < old->link_count; i++) {
        const uint32_t *found = strmap_get(&live, KEY(old_cables[i]));
        map[i] = found ? *found : FABRIC_NONE;
    }
    strmap_free(&bundles.growth);
    strmap_free(&bundles.portless);
    return map;
}

struct match match_fabrics(const struct fabric *old, const struct fabric *new)
{
    struct match match = {match_nodes(old, new, true), NULL, match_nodes(old, new, false)};
    match.links = match_links(old, new, match.switches);
    for (uint32_t i = 0; i < old->switch_count; i++)
        if (match.switches[i] != FABRIC_NONE && !new->switches[match.switches[i]].up)
            match.switches[i] = FABRIC_NONE;
    for (uint32_t i = 0; i < old->host_count; i++) {
        const struct fabric_host *host =
            match.hosts[i] == FABRIC_NONE ? NULL : &new->hosts[match.hosts[i]];
        if (host && (!host->up || host->switch_index != match.switches[old->hosts[i].switch_index]))
            match.hosts[i] = FABRIC_NONE;
    }
    return match;
}

void match_free(struct match *match)
{
    free(match->switches);
    free(match->links);
    free(match->hosts);
}

void match_write_failures(struct buf *out, const struct fabric *old, const struct fabric *new)
{
    AUTO(match_free) struct match match = match_fabrics(old, new);
    for (uint32_t i = 0; i < old->switch_count; i++) {
        if (!old->switches[i].up || match.switches[i] != FABRIC_NONE)
            continue;
        failures_write_node(out, old->switches[i].name, old->switches[i].guid);
        buf_add_byte(out, '\n');
    }
    for (uint32_t i = 0; i < old->link_count; i++) {
        const struct fabric_link *link = &old->links[i];
        if (!link->up || match.links[i] != FABRIC_NONE ||
            match.switches[link->ends[0]] == FABRIC_NONE ||
            match.switches[link->ends[1]] == FABRIC_NONE)
            continue;
        failures_write_link(out, old, link);
        buf_add_byte(out, '\n');
    }
    for (uint32_t i = 0; i < old->host_count; i++) {
        if (!old->hosts[i].up || match.hosts[i] != FABRIC_NONE)
            continue;
        failures_write_node(out, old->hosts[i].name, old->hosts[i].guid);
        buf_add_byte(out, '\n');
    }
}

static bool differ(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

/* If a fabric has LIDs, then a node without one has not been assigned one. That counts as a change,
 * not as an unknown value. */
static bool has_lids(const struct fabric *fabric)
{
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (fabric->switches[i].lid)
            return true;
    return false;
}

static bool is_readdressed(const struct fabric_host *old, const struct fabric_host *new, bool lids)
{
    return differ(old->guid, new->guid) || (lids && old->lid != new->lid) ||
           differ(old->lid, new->lid) || differ(old->port, new->port) ||
           differ((uint8_t)(old->lmc + 1), (uint8_t)(new->lmc + 1));
}

struct match_changes match_count_changes(const struct match *match, const struct fabric *old,
                                         const struct fabric *new)
{
    struct match_changes changes = {0};
    bool lids = has_lids(old) && has_lids(new);
    for (uint32_t i = 0; i < new->link_count; i++)
        changes.links_gained += new->links[i].up;
    for (uint32_t i = 0; i < old->link_count; i++) {
        changes.links_gained -= old->links[i].up && match->links[i] != FABRIC_NONE;
        changes.links_lost += old->links[i].up && match->links[i] == FABRIC_NONE;
    }
    for (uint32_t i = 0; i < new->host_count; i++)
        changes.hosts_gained += new->hosts[i].up;
    for (uint32_t i = 0; i < old->host_count; i++) {
        if (!old->hosts[i].up || match->hosts[i] == FABRIC_NONE)
            continue;
        changes.hosts_gained--;
        changes.readdressed += is_readdressed(&old->hosts[i], &new->hosts[match->hosts[i]], lids);
    }
    for (uint32_t i = 0; i < old->switch_count; i++) {
        if (match->switches[i] == FABRIC_NONE)
            continue;
        const struct fabric_switch *node = &new->switches[match->switches[i]];
        changes.readdressed += differ(old->switches[i].guid, node->guid) ||
                               (lids && old->switches[i].lid != node->lid);
    }
    return changes;
}
