#include "fabric/read/ib_builder.h"

#include <inttypes.h>
#include <string.h>

#include "base/idmap.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "io/escape.h"

enum { NODES_MAX = FABRIC_LID_MAX + FABRIC_SWITCHES_MAX };

static const char service_mark[] = "Aggregation Node";
static const char too_many_nodes[] =
    "there are more nodes than the limits of 49,151 hosts and 32,767 switches";

bool ib_builder_is_difference(struct span line, bool (*belongs)(struct span))
{
    return (scan_text(&line, "< ") || scan_text(&line, "> ")) && belongs(scan_trim(line));
}

bool ib_builder_next_line(struct transcript *transcript, bool (*belongs)(struct span),
                          struct span *line)
{
    while (transcript_next_line(transcript, line)) {
        if (ib_builder_is_difference(*line, belongs))
            return source_fail(transcript->source, "this lists only what has changed; take the "
                                                   "dump without --diff");
        if (belongs(*line))
            return true;
        transcript_skip(transcript);
    }
    return false;
}

struct span ib_builder_copy(struct ib_builder *builder, struct span text)
{
    struct source *source = builder->source;
    if (!source->failed && !fabric_check_name(text, source->error))
        source_error_at(source);
    uint32_t count = builder->texts.count;
    uint32_t index = intern_add(&builder->texts, text);
    if (index == count)
        *mem_append(builder->copies, count) = mem_strndup(text.data, text.size);
    if (count > 3 * NODES_MAX) /* each has a key, a description and an alias */
        source_fail(source, too_many_nodes);
    return (struct span){builder->copies[index], text.size};
}

uint32_t ib_builder_add_node(struct ib_builder *builder, struct span key, struct ib_node node)
{
    uint32_t index = intern_add(&builder->keys, key);
    if (index == builder->node_count) {
        node.description = ib_builder_copy(builder, node.description);
        *mem_append(builder->nodes, builder->node_count) = node;
    }
    if (builder->node_count > NODES_MAX)
        source_fail(builder->source, too_many_nodes);
    return index;
}

void ib_builder_add_end(struct ib_builder *builder, struct ib_end end, struct span label,
                        struct span alias)
{
    end.line = (uint32_t)builder->source->line;
    end.peer_label = ib_builder_copy(builder, label).data;
    end.peer_alias = ib_builder_copy(builder, alias).data;
    *mem_append(builder->ends, builder->end_count) = end;
    if (builder->end_count > 2 * (FABRIC_LID_MAX + FABRIC_LINKS_MAX))
        source_fail(builder->source,
                    "there are more ports than the limits of 49,151 hosts and 1,048,576 cables");
}

void ib_builder_find_peers(struct ib_builder *builder)
{
    _Static_assert(INTERN_ABSENT == FABRIC_NONE, "a peer that is not listed is FABRIC_NONE");
    for (uint32_t i = 0; i < builder->end_count; i++) {
        struct ib_end *end = &builder->ends[i];
        end->peer = intern_find(&builder->keys, span_of(end->peer_label));
        if (end->peer != FABRIC_NONE)
            builder->nodes[end->peer].alias = span_of(end->peer_alias);
    }
}

void ib_builder_add_peer(struct ib_builder *builder, uint32_t index, struct ib_node peer,
                         uint64_t port_guid)
{
    const struct ib_end far = builder->ends[index];
    AUTO_FREE char *key = mem_printf("\"%u", index); /* no key of a dump has a quote */
    peer.description = span_of(far.peer_alias);
    builder->source->line = far.line;
    builder->ends[index].peer = ib_builder_add_node(builder, span_of(key), peer);
    struct ib_end end = {.node = builder->ends[index].peer,
                         .port = far.peer_port,
                         .peer = far.node,
                         .peer_port = far.port,
                         .guid = port_guid,
                         .lid = far.peer_lid,
                         .lmc = FABRIC_NO_LMC};
    ib_builder_add_end(builder, end, builder->nodes[far.node].description, span_of(""));
}

void ib_builder_require_lids(struct ib_builder *builder)
{
    uint32_t counts[2] = {0}; /* without a LID, and with one */
    for (uint32_t i = 0; i < builder->end_count; i++)
        counts[builder->ends[i].lid > 0] +=
            builder->nodes[builder->ends[i].node].kind == IB_ADAPTER;
    if (builder->source->failed || counts[0] >= counts[1])
        return;
    for (uint32_t i = 0, found = 0; i < builder->end_count; i++) {
        struct ib_end *end = &builder->ends[i];
        if (builder->nodes[end->node].kind != IB_ADAPTER || end->lid)
            continue;
        end->is_down = true;
        end->lmc = FABRIC_NO_LMC;
        builder->source->line = end->line;
        if (!found++)
            source_warn(builder->source, "'%.*s' has no LID, and counts as down (such ports: %u)",
                        SPAN_BRIEF(builder->nodes[end->node].description), counts[0]);
    }
}

uint64_t ib_builder_rate(uint32_t lanes, struct span speed)
{
    /* The data rate of one lane in Mbit/s, without the overhead of the line code. */
    static const struct {
        const char *name;
        uint64_t rate;
    } speeds[] = {{"SDR", 2000},  {"DDR", 4000},  {"QDR", 8000},   {"FDR10", 10000}, {"FDR", 13636},
                  {"EDR", 25000}, {"HDR", 50000}, {"NDR", 100000}, {"XDR", 200000}};
    for (size_t i = 0; i < ARRAY_LENGTH(speeds); i++)
        if (span_is(speed, speeds[i].name))
            return lanes * speeds[i].rate * 1000000;
    return 0;
}

static uint64_t place_of(uint32_t node, uint32_t port)
{
    return (uint64_t)node << 32 | port;
}

static const struct ib_end *far_end(const struct idmap *ends, const struct ib_end *end)
{
    return idmap_get(ends, place_of(end->peer, end->peer_port));
}

static void index_ends(struct ib_builder *builder, struct idmap *ends)
{
    for (uint32_t i = 0; i < builder->end_count && !builder->source->failed; i++) {
        struct ib_end *end = &builder->ends[i];
        const struct ib_end *twin = idmap_get(ends, place_of(end->node, end->port));
        builder->source->line = end->line;
        if (twin)
            source_fail(builder->source,
                        "port %u of '%.*s' was already listed on line %u; if the file has two "
                        "dumps, keep one",
                        end->port, SPAN_BRIEF(builder->nodes[end->node].description), twin->line);
        else
            idmap_put(ends, place_of(end->node, end->port), end);
    }
}

static bool check_end(const struct ib_builder *builder, const struct idmap *ends,
                      const struct ib_end *end)
{
    struct source *source = builder->source;
    source->line = end->line;
    struct span own = builder->nodes[end->node].description;
    if (end->peer == FABRIC_NONE)
        return source_fail(source,
                           "port %u of '%.*s' leads to '%.*s', which is not listed; the dump is "
                           "cut off or partial, so take it again",
                           end->port, SPAN_BRIEF(own), SPAN_BRIEF(span_of(end->peer_label)));
    struct span peer = builder->nodes[end->peer].description;
    const struct ib_end *far = far_end(ends, end);
    if (!far || far == end)
        return source_fail(
            source,
            "port %u of '%.*s' leads to port %u of '%.*s', which lists no such "
            "cable; the dump is cut off or the fabric was changing, so take it again",
            end->port, SPAN_BRIEF(own), end->peer_port, SPAN_BRIEF(peer));
    if (far->peer != end->node || far->peer_port != end->port)
        return source_fail(
            source,
            "the two ends of a cable disagree: port %u of '%.*s' leads to port %u "
            "of '%.*s', but line %u has that lead to port %u of '%.*s'",
            end->port, SPAN_BRIEF(own), end->peer_port, SPAN_BRIEF(peer), far->line, far->peer_port,
            SPAN_BRIEF(far->peer == FABRIC_NONE ? span_of(far->peer_label)
                                                : builder->nodes[far->peer].description));
    return true;
}

/* A switch, or one port of an adapter, that is about to be added to the fabric. */
struct member {
    char *name;
    uint32_t node;
    const struct ib_end *end; /* NULL for a switch */
};

static void add_suffix(struct member *member, uint64_t guid, uint32_t number)
{
    char *old = member->name;
    if (guid)
        member->name = mem_printf("%s@0x%016" PRIx64, old, guid);
    else
        member->name = mem_printf("%s@%u", old, number);
    free(old);
}

/* Nodes that share a description each get an @ and their GUID, or else their port. Names that are
 * still equal are then numbered. */
static void make_names_unique(const struct ib_builder *builder, struct member *members,
                              uint32_t count)
{
    AUTO(strmap_free) struct strmap uses = {0};
    for (uint32_t i = 0; i < count; i++)
        ++*strmap_add(&uses, span_of(members[i].name), 0);
    for (uint32_t i = 0; i < count; i++) {
        struct member *member = &members[i];
        if (*strmap_get(&uses, span_of(member->name)) == 1 && member->name[0])
            continue;
        if (member->end)
            add_suffix(member, member->end->guid, member->end->port);
        else
            add_suffix(member, builder->nodes[member->node].guid, 0);
        for (uint32_t use = 0; (use = ++*strmap_add(&uses, span_of(member->name), 0)) > 1;)
            add_suffix(member, 0, use);
    }
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct member *)a)->name, ((const struct member *)b)->name);
}

/* ibnetdiscover applies a node name map to an adapter only where it is a peer. That name replaces
 * a description that does not tell the adapter from others, such as its maker's default. */
static void apply_aliases(struct ib_builder *builder)
{
    AUTO(strmap_free) struct strmap uses = {0};
    for (uint32_t i = 0; i < builder->node_count; i++)
        ++*strmap_add(&uses, builder->nodes[i].description, 0);
    for (uint32_t i = 0; i < builder->node_count; i++) {
        struct ib_node *node = &builder->nodes[i];
        if (node->kind != IB_SWITCH && node->alias.size &&
            span_search(node->description, service_mark) == node->description.size &&
            (!node->description.size || *strmap_get(&uses, node->description) > 1))
            node->description = node->alias;
    }
}

/* Lists switches and hosts in order of name, since the order of discovery changes with every
 * failure. */
static struct member *list_members(const struct ib_builder *builder, uint32_t *count)
{
    struct member *members = mem_array(struct member, builder->node_count + builder->end_count);
    for (uint32_t i = 0; i < builder->node_count; i++)
        if (builder->nodes[i].kind == IB_SWITCH)
            members[(*count)++] = (struct member){.node = i};
    for (uint32_t i = 0; i < builder->end_count; i++) {
        const struct ib_end *end = &builder->ends[i];
        if (builder->nodes[end->node].kind != IB_SWITCH &&
            builder->nodes[end->peer].kind == IB_SWITCH)
            members[(*count)++] = (struct member){.node = end->node, .end = end};
    }
    for (uint32_t i = 0; i < *count; i++)
        members[i].name = escape_to_name(scan_trim(builder->nodes[members[i].node].description));
    make_names_unique(builder, members, *count);
    qsort(members, *count, sizeof *members, by_name);
    return members;
}

/* Returns the lower of the rates that the two ends state. */
static uint64_t rate_of(const struct ib_end *end, const struct ib_end *far)
{
    bool far_is_slower = far->rate_bps && (far->rate_bps < end->rate_bps || !end->rate_bps);
    return far_is_slower ? far->rate_bps : end->rate_bps;
}

static void add_host(struct fabric *fabric, const struct ib_node *node, const struct member *member,
                     const struct ib_end *far, uint32_t switch_index)
{
    struct fabric_host *host = fabric_add_host(fabric, member->name, switch_index);
    host->port = (uint16_t)member->end->peer_port;
    host->adapter_port = (uint16_t)member->end->port;
    host->guid = member->end->guid;
    host->node_guid = node->guid;
    host->lid = member->end->lid;
    host->lmc = member->end->lmc;
    host->rate_bps = rate_of(member->end, far);
    host->up = !member->end->is_down && !far->is_down;
    host->service = node->kind == IB_ROUTER || strstr(host->name, service_mark);
}

static int by_first_end(const void *left, const void *right)
{
    const struct fabric_link *a = left;
    const struct fabric_link *b = right;
    uint64_t first = place_of(a->ends[0], a->ports[0]);
    uint64_t second = place_of(b->ends[0], b->ports[0]);
    return (first > second) - (first < second);
}

static void add_links(const struct ib_builder *builder, const struct idmap *ends,
                      const uint32_t *switch_of, struct fabric *fabric)
{
    for (uint32_t i = 0; i < builder->end_count; i++) {
        const struct ib_end *end = &builder->ends[i];
        if (builder->nodes[end->node].kind != IB_SWITCH ||
            builder->nodes[end->peer].kind != IB_SWITCH)
            continue;
        uint32_t a = switch_of[end->node];
        uint32_t b = switch_of[end->peer];
        if (place_of(a, end->port) > place_of(b, end->peer_port))
            continue;
        const struct ib_end *far = far_end(ends, end);
        struct fabric_link *link = fabric_add_link(fabric, a, b);
        link->ports[0] = (uint16_t)end->port;
        link->ports[1] = (uint16_t)end->peer_port;
        link->up = !end->is_down && !far->is_down;
        link->rate_bps = rate_of(end, far);
    }
    if (fabric->link_count)
        qsort(fabric->links, fabric->link_count, sizeof *fabric->links, by_first_end);
}

static bool build(const struct ib_builder *builder, const struct idmap *ends, struct fabric *fabric)
{
    uint32_t count = 0;
    AUTO_FREE struct member *members = list_members(builder, &count);
    AUTO_FREE uint32_t *switch_of = mem_array(uint32_t, builder->node_count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].end)
            continue;
        switch_of[members[i].node] = fabric->switch_count;
        struct fabric_switch *node = fabric_add_switch(fabric, members[i].name);
        node->guid = builder->nodes[members[i].node].guid;
        node->lid = builder->nodes[members[i].node].lid;
    }
    for (uint32_t i = 0; i < count; i++)
        if (members[i].end)
            add_host(fabric, &builder->nodes[members[i].node], &members[i],
                     far_end(ends, members[i].end), switch_of[members[i].end->peer]);
    add_links(builder, ends, switch_of, fabric);
    for (uint32_t i = 0; i < count; i++)
        if (!fabric_check_name(span_of(members[i].name), builder->source->error))
            return false;
    return true;
}

void ib_builder_finish(struct ib_builder *builder, struct fabric *fabric)
{
    struct source *source = builder->source;
    struct idmap ends = {0};
    index_ends(builder, &ends);
    for (uint32_t i = 0; i < builder->end_count && !source->failed; i++)
        check_end(builder, &ends, &builder->ends[i]);
    source->line = 0;
    apply_aliases(builder);
    if (!source->failed && !build(builder, &ends, fabric))
        source_error_at(source);
    idmap_free(&ends);
    for (uint32_t i = 0; i < builder->texts.count; i++)
        free(builder->copies[i]);
    intern_free(&builder->keys);
    intern_free(&builder->texts);
    free(builder->copies);
    free(builder->nodes);
    free(builder->ends);
}
