#include "a2a/tables/lft_read.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "a2a/tables/lft_scan.h"
#include "a2a/tables/lft_write.h"
#include "base/idmap.h"
#include "base/mem.h"
#include "fabric/adjacency.h"

enum { OFFSETS_MAX = 1 << FABRIC_LMC_MAX, LIDS_MAX = FABRIC_LID_MAX + OFFSETS_MAX + 1 };

#define FOREIGN "the tables are of another fabric, or its LIDs have changed since"

/* A switch or a host's port. */
struct node {
    const char *name;
    uint64_t guid;
    uint32_t lid;
    uint32_t lmc;
    uint32_t switch_index; /* FABRIC_NONE for a host */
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
        *end++ = (struct node){node->name, node->guid, node->lid, 0, i};
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        *end++ = (struct node){host->name, host->guid, host->lid, host->lmc, FABRIC_NONE};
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
                       "%s, and %s '%s'; the tables are of "
                       "another fabric",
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
    AUTO(lft_scan_free) struct lft_scan scan = {.source = &reader->source};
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
    reader->source.line = 0;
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

static void fill_tree(const struct reader *reader, const uint32_t *arcs, uint32_t *tree,
                      uint32_t lid, unsigned last_port)
{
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
    struct tables *tables = tables_create(fabric, lmc);
    AUTO_FREE uint32_t *arcs = map_ports(fabric);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        fill_tree(reader, arcs, tables_tree(tables, i), fabric->switches[i].lid, 0);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        for (uint32_t offset = 0; offset < 1U << lmc; offset++)
            fill_tree(reader, arcs, tables_tree(tables, tables_address(tables, i, offset)),
                      hosts[i].lid + offset % (1U << hosts[i].lmc), fabric->hosts[i].port);
    return tables;
}

/* What decides whether the tables miss a LID of a host on one switch. */
struct coverage {
    const struct tables *tables;
    struct adjacency cables;
    bool *has_hosts; /* by switch */
    uint32_t root;
    bool *has_route; /* by switch: it has an up-down route to `root` */
    bool *is_needed; /* by switch */
    uint32_t *queue;
};

static bool is_sender(const struct fabric_host *host)
{
    return host->up && !host->service && host->lid;
}

/* Searches from the root: first upwards, and then downwards from all that it has found. */
static void find_up_down_routes(struct coverage *coverage, uint32_t root)
{
    const struct fabric *fabric = coverage->tables->fabric;
    memset(coverage->has_route, 0, fabric->switch_count * sizeof(bool));
    uint32_t count = 0;
    coverage->has_route[coverage->queue[count++] = coverage->root = root] = true;
    for (int direction = 1; direction >= -1; direction -= 2)
        for (uint32_t i = 0; i < count; i++)
            FOR_EACH_STEP (step, &coverage->cables, coverage->queue[i]) {
                int rise =
                    fabric->switches[step->to].level - fabric->switches[coverage->queue[i]].level;
                if (rise * direction > 0 && !coverage->has_route[step->to])
                    coverage->has_route[coverage->queue[count++] = step->to] = true;
            }
}

/* Marks the switches that the packets of hosts pass on their way to a destination. */
static void find_needed(const struct coverage *coverage, const uint32_t *tree)
{
    const struct fabric *fabric = coverage->tables->fabric;
    memset(coverage->is_needed, 0, fabric->switch_count * sizeof(bool));
    for (uint32_t from = 0; from < fabric->switch_count; from++) {
        for (uint32_t at = from; coverage->has_hosts[from] && !coverage->is_needed[at];) {
            coverage->is_needed[at] = true;
            if (tables_is_arc(tree[at]) && fabric->links[tree[at] / 2].up)
                at = tables_next(coverage->tables, tree[at]);
        }
    }
}

static bool fail_missing(struct reader *reader, uint32_t switch_index,
                         const struct fabric_host *host, uint32_t lid)
{
    bool is_last = lid % 64 == 0;
    for (uint32_t later = lid + 1; is_last && later <= FABRIC_LID_MAX; later++)
        is_last = !reader->owners[later];
    reader->source.line = 0;
    return source_fail(
        &reader->source, "switch '%s' has no entry for LID %u (0x%04x) of '%s'; %s",
        reader->fabric->switches[switch_index].name, lid, lid, host->name,
        is_last
            ? "dump_fts and ibroute can leave out the highest LID if it is a multiple of 64, so "
              "try opensm-lfts.dump"
            : "dump the tables again, or leave that host out with --fail");
}

/* A routing engine may leave out an entry for which there is no up-down route. A cable may also
 * have come back since, and given a route to a switch that had none to `witness` either. */
static bool check_lid(struct reader *reader, struct coverage *coverage, uint32_t index,
                      uint32_t offset, uint32_t witness)
{
    const struct fabric_host *host = &reader->fabric->hosts[index];
    const struct tables *tables = coverage->tables;
    bool has_marks = false;
    for (uint32_t i = 0; i < reader->fabric->switch_count; i++) {
        if (!reader->fabric->switches[i].up ||
            port_at(reader, i, host->lid + offset) != LFT_NO_PORT)
            continue;
        if (coverage->root != host->switch_index)
            find_up_down_routes(coverage, host->switch_index);
        if (!coverage->has_route[i])
            continue;
        if (!has_marks)
            find_needed(coverage, tables_tree(tables, tables_address(tables, index, offset)));
        has_marks = true;
        if (coverage->is_needed[i] || port_at(reader, i, witness) != LFT_NO_PORT)
            return fail_missing(reader, i, host, host->lid + offset);
    }
    return true;
}

static bool check_lids(struct reader *reader, const struct tables *tables)
{
    const struct fabric *fabric = reader->fabric;
    uint32_t count = fabric->switch_count;
    AUTO_FREE bool *marks = mem_array(bool, 3 * (size_t)count);
    AUTO_FREE uint32_t *queue = mem_array(uint32_t, count);
    AUTO_FREE uint32_t *last_lids = mem_array(uint32_t, count); /* of a host on each switch */
    struct coverage coverage = {tables,        adjacency_create(fabric, ADJACENCY_LIVE),
                                marks,         FABRIC_NONE,
                                marks + count, marks + 2 * (size_t)count,
                                queue};
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        if (is_sender(&fabric->hosts[i])) {
            coverage.has_hosts[fabric->hosts[i].switch_index] = true;
            last_lids[fabric->hosts[i].switch_index] = fabric->hosts[i].lid;
        }
    }
    bool done = true;
    for (uint32_t i = 0; done && i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        if (!is_sender(host))
            continue;
        for (uint32_t offset = 0; done && offset < 1U << reader->nodes[count + i].lmc; offset++)
            done = check_lid(reader, &coverage, i, offset, last_lids[host->switch_index]);
        last_lids[host->switch_index] = host->lid;
    }
    adjacency_free(&coverage.cables);
    return done;
}

static struct tables *read_tables(struct reader *reader)
{
    index_nodes(reader);
    if (!read_items(reader) || !check_switches(reader) || !check_host_ports(reader))
        return NULL;
    struct tables *tables = make_tables(reader);
    if (!check_lids(reader, tables)) {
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
