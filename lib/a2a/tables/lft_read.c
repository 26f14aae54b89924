#include "a2a/tables/lft_read.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "a2a/tables/lft_check.h"
#include "a2a/tables/lft_gaps.h"
#include "a2a/tables/lft_scan.h"
#include "a2a/tables/routing.h"
#include "base/idmap.h"
#include "base/mem.h"

enum { OFFSETS_MAX = 1 << FABRIC_LMC_MAX, LIDS_MAX = FABRIC_LID_MAX + OFFSETS_MAX + 1 };

#define FOREIGN "the tables are of another fabric, or its LIDs have changed since"

/* A switch or a host's port. */
struct node {
    const char *name;
    uint64_t guid;
    uint32_t lid;
    uint32_t lmc;
    uint32_t switch_index; /* FABRIC_NONE for a host */
    uint16_t port;         /* by which its switch hands a packet to it */
};

struct reader {
    struct source source;
    const struct fabric *fabric;
    struct node *nodes;         /* the switches, and then the hosts */
    struct idmap by_guid;       /* of `nodes` */
    const struct node **owners; /* by LID */
    uint64_t *guids;            /* by LID: the one that the file has stated, or 0 */
    uint8_t **ports;            /* by switch and LID: the port's complement, so that 0 is none */
    uint32_t current;           /* the switch whose table this is, or FABRIC_NONE */

    /* The first of the tables whose switches the fabric lacks. */
    struct lft_item stranger;
    uint64_t stranger_line;
    uint32_t stranger_count;
};

static unsigned port_at(const struct reader *reader, uint32_t switch_index, uint32_t lid)
{
    const uint8_t *ports = reader->ports[switch_index];
    return ports ? (uint8_t)~ports[lid] : LFT_NO_PORT;
}

static void index_nodes(struct reader *reader)
{
    const struct fabric *fabric = reader->fabric;
    struct node *end = reader->nodes;
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        const struct fabric_switch *node = &fabric->switches[i];
        *end++ = (struct node){node->name, node->guid, node->lid, 0, i, 0};
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        *end++ =
            (struct node){host->name, host->guid, host->lid, host->lmc, FABRIC_NONE, host->port};
    }
    for (struct node *node = reader->nodes; node < end; node++) {
        if (node->guid && !idmap_get(&reader->by_guid, node->guid))
            idmap_put(&reader->by_guid, node->guid, node);
        for (uint32_t i = 0; node->lid && i < (node->lmc == FABRIC_NO_LMC ? 1 : 1U << node->lmc);
             i++)
            reader->owners[node->lid + i] = node;
    }
}

static bool fail_stranger(struct reader *reader, const struct lft_item *heading, const char *doubt,
                          const char *name)
{
    AUTO_FREE char *lid = heading->lid ? mem_printf(" at LID %u", heading->lid) : mem_strdup("");
    return source_fail(&reader->source,
                       "the fabric has no switch 0x%016" PRIx64
                       "%s, and %s '%s'; the tables are of another fabric",
                       heading->guid, lid, doubt, name);
}

static bool start_table(struct reader *reader, const struct lft_item *heading)
{
    const struct node *node = idmap_get(&reader->by_guid, heading->guid);
    reader->current = node ? node->switch_index : FABRIC_NONE;
    if (reader->current == FABRIC_NONE) {
        if (!reader->stranger_count++) {
            reader->stranger = *heading;
            reader->stranger_line = reader->source.line;
        }
        const struct node *owner = reader->owners[heading->lid];
        return !owner || fail_stranger(reader, heading, "that LID belongs to", owner->name);
    }
    if (!reader->ports[reader->current])
        reader->ports[reader->current] = mem_array(uint8_t, LIDS_MAX);
    return !heading->lid || heading->lid == node->lid ||
           source_fail(&reader->source, "switch '%s' has LID %u here and LID %u in the fabric; %s",
                       node->name, heading->lid, node->lid, FOREIGN);
}

/* A switch is known by the GUID of its node, which need not be that of its port. A host may have
 * had more LIDs than the fabric shows. */
static bool check_guid(struct reader *reader, const struct lft_item *entry)
{
    const char *name = reader->nodes[reader->current].name;
    const struct node *owner = reader->owners[entry->lid];
    const struct node *named = idmap_get(&reader->by_guid, entry->guid);
    reader->guids[entry->lid] = entry->guid;
    if (owner && owner->guid != entry->guid &&
        (named || (owner->guid && owner->switch_index == FABRIC_NONE)))
        return source_fail(&reader->source,
                           "switch '%s' has LID %u (0x%04x) for port 0x%016" PRIx64
                           ", and in the fabric that LID belongs to '%s'; %s",
                           name, entry->lid, entry->lid, entry->guid, owner->name, FOREIGN);
    return !named || !named->lid || entry->lid - named->lid < OFFSETS_MAX ||
           source_fail(
               &reader->source,
               "switch '%s' has LID %u (0x%04x) for '%s', which has LID %u in the fabric; %s", name,
               entry->lid, entry->lid, named->name, named->lid, FOREIGN);
}

static bool add_entry(struct reader *reader, const struct lft_item *entry)
{
    if (reader->current == FABRIC_NONE || !entry->lid || entry->port == LFT_NO_PORT)
        return true;
    if (entry->guid && entry->guid != reader->guids[entry->lid] && !check_guid(reader, entry))
        return false;
    unsigned earlier = port_at(reader, reader->current, entry->lid);
    reader->ports[reader->current][entry->lid] = (uint8_t)~entry->port;
    return earlier == LFT_NO_PORT || earlier == entry->port ||
           source_fail(&reader->source,
                       "switch '%s' has port %u for LID %u (0x%04x) here and port %u above; keep "
                       "only one dump of its table",
                       reader->nodes[reader->current].name, entry->port, entry->lid, entry->lid,
                       earlier);
}

static bool read_items(struct reader *reader)
{
    AUTO(lft_scan_free) struct lft_scan scan = {.transcript.source = &reader->source};
    bool has_table = false;
    for (struct lft_item item; lft_scan_next(&scan, &item); has_table = true)
        if (!(item.is_heading ? start_table : add_entry)(reader, &item))
            return false;
    bool is_empty = !reader->source.line;
    reader->source.line = 0;
    if (!has_table)
        source_fail(&reader->source,
                    is_empty ? "it is empty; did the command that made it fail?"
                             : "this holds no unicast forwarding tables; expected "
                               "opensm-lfts.dump, or the output of dump_fts or ibroute");
    return !reader->source.failed;
}

/* A table of a switch that the fabric lacks is only stale, if all its own switches have theirs. */
static bool check_switches(struct reader *reader)
{
    struct source *source = &reader->source;
    source->line = reader->stranger_line;
    for (uint32_t i = 0; i < reader->fabric->switch_count; i++) {
        const struct fabric_switch *node = &reader->fabric->switches[i];
        if (reader->ports[i] || !node->up)
            continue;
        if (reader->stranger_count)
            return fail_stranger(reader, &reader->stranger, "there is no table for", node->name);
        return source_fail(source,
                           "there is no table for switch '%s' (0x%016" PRIx64
                           ", LID %u); the file is cut off, or has only some switches",
                           node->name, node->guid, node->lid);
    }
    source->line = 0;
    return true;
}

/* A few hosts may have been moved to other ports, and are unreachable. */
static bool check_host_ports(struct reader *reader)
{
    const struct fabric *fabric = reader->fabric;
    const struct fabric_host *example = NULL;
    uint32_t known = 0, wrong = 0;
    for (const struct fabric_host *host = fabric->hosts; host < fabric->hosts + fabric->host_count;
         host++) {
        unsigned port = port_at(reader, host->switch_index, host->lid);
        known += port != LFT_NO_PORT;
        if (port != LFT_NO_PORT && port != host->port && !wrong++)
            example = host;
    }
    if (!example)
        return true;
    AUTO_FREE char *fault = mem_printf(
        "switch '%s' sends LID %u (0x%04x) to port %u, and '%s' is on port %u",
        fabric->switches[example->switch_index].name, example->lid, example->lid,
        port_at(reader, example->switch_index, example->lid), example->name, example->port);
    if (2 * wrong > known)
        return source_fail(&reader->source, "%s; %s", fault, FOREIGN);
    source_warn(&reader->source, "%s (hosts like it: %u)", fault, wrong);
    return true;
}

static bool is_further_lid(const struct reader *reader, const struct fabric_host *host,
                           uint32_t lid)
{
    return !reader->owners[lid] && port_at(reader, host->switch_index, lid) == host->port &&
           (!reader->guids[lid] || reader->guids[lid] == reader->guids[host->lid]);
}

/* Where the fabric states no LMC, a host has the LIDs that its switch hands to it. */
static uint32_t find_lmc(const struct reader *reader, const struct fabric_host *host)
{
    if (!host->lid || host->lmc != FABRIC_NO_LMC)
        return host->lid ? host->lmc : 0;
    uint32_t count = 1, room = 1U << __builtin_ctz(host->lid | OFFSETS_MAX);
    while (count < room && is_further_lid(reader, host, host->lid + count))
        count++;
    return 31 - (uint32_t)__builtin_clz(count);
}

/* Returns the entry that each port stands for, by switch and port. */
static uint32_t *map_ports(const struct fabric *fabric)
{
    size_t count = (size_t)fabric->switch_count * (LFT_NO_PORT + 1);
    uint32_t *arcs = memset(mem_array(uint32_t, count), 0xff, count * sizeof *arcs);
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        const struct fabric_link *link = &fabric->links[arc / 2];
        arcs[link->ends[arc % 2] * (LFT_NO_PORT + 1) + link->ports[arc % 2]] = arc;
    }
    return arcs;
}

static const struct node *node_of(const struct reader *reader, const struct tables *tables,
                                  uint32_t destination)
{
    uint32_t switches = reader->fabric->switch_count;
    return &reader->nodes[destination < switches
                              ? destination
                              : switches + ((destination - switches) >> tables->lmc)];
}

/* A host with fewer LIDs than the tables have uses each several times. */
static uint32_t lid_of(const struct reader *reader, const struct tables *tables,
                       uint32_t destination)
{
    const struct node *node = node_of(reader, tables, destination);
    return node->lid + (destination - reader->fabric->switch_count) % (1U << node->lmc);
}

static void fill_tree(const struct reader *reader, const uint32_t *arcs, struct tables *tables,
                      uint32_t destination)
{
    uint32_t *tree = tables_tree(tables, destination), lid = lid_of(reader, tables, destination);
    unsigned last_port = node_of(reader, tables, destination)->port;
    for (uint32_t i = 0; i < reader->fabric->switch_count; i++) {
        unsigned port = port_at(reader, i, lid);
        if (port != LFT_NO_PORT && (tree[i] != TABLES_HERE || port != last_port))
            tree[i] = arcs[i * (LFT_NO_PORT + 1) + port];
    }
}

static struct tables *make_tables(struct reader *reader)
{
    const struct fabric *fabric = reader->fabric;
    struct node *hosts = &reader->nodes[fabric->switch_count];
    uint32_t lmc = 0;
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        hosts[i].lmc = find_lmc(reader, &fabric->hosts[i]);
        lmc = MAX(lmc, hosts[i].lmc);
    }
    uint64_t destinations = fabric->switch_count + ((uint64_t)fabric->host_count << lmc);
    if (destinations * fabric->switch_count > ROUTING_ENTRIES_MAX) {
        source_fail(&reader->source, "at LMC %u, the tables have more entries than the limit of %d",
                    lmc, ROUTING_ENTRIES_MAX);
        return NULL;
    }
    struct tables *tables = tables_create(fabric, lmc);
    AUTO_FREE uint32_t *arcs = map_ports(fabric);
    for (uint32_t i = 0; i < tables_destination_count(tables); i++)
        fill_tree(reader, arcs, tables, i);
    return tables;
}

/* Whether dump_fts and ibroute may have left a LID out. They fetch whole blocks of 64 entries, and
 * one block too few if the highest LID is the first of its block. */
static bool may_be_unfetched(const struct reader *reader, uint32_t lid)
{
    bool is_highest = lid % 64 == 0;
    for (uint32_t later = lid + 1; is_highest && later <= FABRIC_LID_MAX; later++)
        is_highest = !reader->owners[later];
    return is_highest;
}

static bool check_lids(struct reader *reader, const struct tables *tables)
{
    uint32_t switches = reader->fabric->switch_count, count = tables_destination_count(tables);
    AUTO_FREE bool *is_absent = mem_array(bool, (size_t)count *switches);
    for (uint32_t destination = 0; destination < count; destination++) {
        uint32_t lid = lid_of(reader, tables, destination);
        for (uint32_t i = 0; i < switches; i++)
            is_absent[(size_t)destination * switches + i] = port_at(reader, i, lid) == LFT_NO_PORT;
    }
    struct lft_gap gap;
    if (!lft_gaps_find(tables, is_absent, &gap))
        return true;
    uint32_t lid = lid_of(reader, tables, gap.destination);
    const char *remedy = gap.destination < switches
                             ? "dump the tables again"
                             : "dump the tables again, or leave that host out with --fail";
    if (may_be_unfetched(reader, lid))
        remedy = "dump_fts and ibroute can leave out the highest LID if it is a multiple of 64, so "
                 "try opensm-lfts.dump";
    return source_fail(&reader->source, "switch '%s' has no entry for LID %u (0x%04x) of '%s'; %s",
                       reader->nodes[gap.switch_index].name, lid, lid,
                       node_of(reader, tables, gap.destination)->name, remedy);
}

static struct tables *read_tables(struct reader *reader)
{
    index_nodes(reader);
    if (!read_items(reader) || !check_switches(reader) || !check_host_ports(reader))
        return NULL;
    struct tables *tables = make_tables(reader);
    if (!tables || !check_lids(reader, tables)) {
        tables_destroy(tables);
        return NULL;
    }
    reader->source.line = reader->stranger_line;
    if (reader->stranger_count)
        source_warn(&reader->source,
                    "the fabric has no switch 0x%016" PRIx64
                    ", so it is taken to be down (switches like it: %u)",
                    reader->stranger.guid, reader->stranger_count);
    return tables;
}

struct tables *lft_read(const char *path, const struct fabric *fabric, error_warner *warn,
                        struct error *error)
{
    if (!lft_write_check(fabric, error))
        return NULL;
    struct reader reader = {
        .source = {.refuses_nul = true, .warn = warn},
        .fabric = fabric,
        .nodes = mem_array(struct node, fabric->switch_count + fabric->host_count),
        .owners = mem_array(const struct node *, LIDS_MAX),
        .guids = mem_array(uint64_t, LIDS_MAX),
        .ports = mem_array(uint8_t *, fabric->switch_count),
    };
    struct tables *tables = source_open(&reader.source, path, error) ? read_tables(&reader) : NULL;
    source_close(&reader.source);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        free(reader.ports[i]);
    idmap_free(&reader.by_guid);
    free(reader.nodes);
    free(reader.owners);
    free(reader.guids);
    free(reader.ports);
    return tables;
}
