/* The output of iblinkinfo, which knows a peer only by its LID and description:
 *
 *     Switch: 0x0002c90200400098 leaf0:
 *           3  1[  ] ==( 4X 10.0 Gbps Active/  LinkUp)==>  7  1[  ] "h0" ( )
 *           3  2[  ] ==(                Down/ Polling)==>      [  ] "" ( )
 *     CA: h0:
 *           0x0002c90300a0b0c1  7  1[  ] ==( 4X 10.0 Gbps Active/  LinkUp)==>  3  1[  ] "leaf0" ( )
 *
 * With -l there are no headings, each line starts with its node, and peers have GUIDs. With
 * --switches-only, an adapter is known only as the peer of a switch. */
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "fabric/read/ib_builder.h"

enum { SILENT_PORTS_NAMED = 5, ADAPTER_PORTS_MAX = 2 };

struct linkinfo {
    struct ib_builder builder;
    struct ib_node heading;
    struct span heading_key;
    uint32_t silent_ports; /* ports whose peer did not answer */
    bool headed;
    bool is_managed; /* some port is active, so a subnet manager runs */
};

static uint64_t parse_rate(struct span state)
{
    static const char *const speeds[][2] = {{"2.5", "SDR"},   {"5.0", "DDR"},  {"10.0", "QDR"},
                                            {"14.0", "FDR"},  {"25.7", "EDR"}, {"53.1", "HDR"},
                                            {"106.2", "NDR"}, {"212.5", "XDR"}};
    uint32_t lanes = 0;
    if (!scan_number(&state, UINT8_MAX, &lanes) || !scan_text(&state, "X"))
        return 0;
    if (span_search(state, "FDR10") < state.size)
        return ib_builder_rate(lanes, span_of("FDR10"));
    for (size_t i = 0; i < ARRAY_LENGTH(speeds); i++)
        if (scan_text(&state, speeds[i][0]))
            return ib_builder_rate(lanes, span_of(speeds[i][1]));
    return 0;
}

static bool scan_guid(struct span *rest, struct span *text, uint64_t *guid)
{
    scan_blanks(rest);
    if (!span_starts_with(*rest, "0x") || !scan_word(rest, text))
        return false;
    struct span digits = *text;
    return scan_hex(&digits, guid);
}

/* LID PORT[EXTERNAL-PORT] */
static bool scan_address(struct span *rest, uint32_t *lid, uint32_t *port)
{
    struct span skipped;
    return scan_number(rest, UINT16_MAX, lid) && scan_number(rest, UINT8_MAX, port) &&
           scan_text(rest, "[") && scan_until(rest, "]", &skipped);
}

static bool read_heading(struct linkinfo *info, struct span rest)
{
    info->heading = (struct ib_node){.kind = IB_ADAPTER};
    if (scan_text(&rest, "Router:") || scan_text(&rest, "?\?:")) {
        info->heading.kind = IB_ROUTER;
    } else if (!scan_text(&rest, "CA:")) {
        info->heading.kind = IB_SWITCH;
        if (!scan_text(&rest, "Switch:") ||
            !scan_guid(&rest, &info->heading_key, &info->heading.guid))
            return false;
        info->heading_key = ib_builder_copy(&info->builder, info->heading_key);
    }
    info->headed = true;
    struct span description = scan_trim((struct span){rest.data, span_find_last(rest, ':')});
    info->heading.description = ib_builder_copy(&info->builder, description);
    return rest.size && rest.data[rest.size - 1] == ':';
}

/* Reads what precedes the arrow. Without headings, a node is known to be a switch only once a
 * second port of it is listed. */
static bool read_own_side(struct linkinfo *info, struct span own, struct ib_end *end)
{
    struct ib_node node = info->heading;
    struct span key = info->heading_key;
    uint32_t lid = 0;
    if (node.kind != IB_SWITCH && !scan_guid(&own, &key, &end->guid))
        return false;
    if (!info->headed && !scan_quoted_to_last(&own, &node.description))
        return false;
    if (!scan_address(&own, &lid, &end->port))
        return false;
    node.description = scan_trim(node.description);
    node.lid = end->lid = lid <= FABRIC_LID_MAX ? (uint16_t)lid : 0;
    uint32_t known = info->builder.node_count;
    end->node = ib_builder_add_node(&info->builder, key, node);
    if (!info->headed && end->node < known) {
        info->builder.nodes[end->node].kind = IB_SWITCH;
        info->builder.nodes[end->node].guid = end->guid;
    }
    return true;
}

static void warn_of_silence(struct linkinfo *info, const struct ib_end *end)
{
    if (++info->silent_ports <= SILENT_PORTS_NAMED)
        source_warn(info->builder.source,
                    "the node at port %u of '%.*s' does not answer, and is left out", end->port,
                    SPAN_BRIEF(info->builder.nodes[end->node].description));
}

static bool read_port(struct linkinfo *info, struct span rest)
{
    struct ib_end end = {.lmc = FABRIC_NO_LMC};
    struct span own;
    struct span state;
    struct span description;
    struct span key = span_of("");
    uint64_t peer_guid = 0;
    uint32_t peer_lid = 0;
    if (!scan_until(&rest, "==(", &own) || !scan_until(&rest, "==>", &state) ||
        !read_own_side(info, own, &end))
        return false;
    if (scan_text(&rest, "[")) /* no peer */
        return true;
    if (scan_text(&rest, "\"Port not available\"")) {
        warn_of_silence(info, &end);
        return true;
    }
    if ((!info->headed && !scan_guid(&rest, &key, &peer_guid)) ||
        !scan_address(&rest, &peer_lid, &end.peer_port) ||
        !scan_quoted_to_last(&rest, &description))
        return false;
    description = scan_trim(description);
    end.rate_bps = parse_rate(state);
    end.is_down = span_search(state, "Active") == state.size;
    info->is_managed |= !end.is_down;
    end.peer_lid = peer_lid <= FABRIC_LID_MAX ? (uint16_t)peer_lid : 0;
    ib_builder_add_end(&info->builder, end, info->headed ? description : key, description);
    return true;
}

/* Returns a key for the cable of end `i`. With `reversed`, it is the key that the other end
 * gets. */
static struct span describe_cable(struct buf *text, const struct ib_builder *builder, uint32_t i,
                                  bool reversed)
{
    const struct ib_end *end = &builder->ends[i];
    struct span names[] = {builder->nodes[end->node].description, span_of(end->peer_label)};
    const uint32_t lids[] = {end->lid, end->peer_lid};
    const uint32_t ports[] = {end->port, end->peer_port};
    text->size = 0;
    for (unsigned side = reversed, n = 0; n < 2; side ^= 1, n++) {
        buf_printf(text, "%u %u ", lids[side], ports[side]);
        buf_add(text, lids[side] ? span_of("") : names[side]);
        buf_add_byte(text, '\n');
    }
    return buf_span(text);
}

/* Returns a table that gives for each LID the first node that has it, or FABRIC_NONE. */
static uint32_t *list_owners(const struct ib_builder *builder)
{
    uint32_t *owners = mem_array(uint32_t, UINT16_MAX + 1);
    memset(owners, 0xff, (UINT16_MAX + 1) * sizeof *owners);
    for (uint32_t i = builder->node_count; i-- > 0;)
        owners[builder->nodes[i].lid] = i;
    owners[0] = FABRIC_NONE;
    return owners;
}

static void find_peers(struct ib_builder *builder)
{
    AUTO(strmap_free) struct strmap cables = {0};
    AUTO(buf_free) struct buf text = {0};
    for (uint32_t i = 0; !builder->source->failed && i < builder->end_count; i++) {
        const struct ib_end *twin =
            &builder->ends[*strmap_add(&cables, describe_cable(&text, builder, i, false), i)];
        if (twin->node != builder->ends[i].node) {
            builder->source->line = builder->ends[i].line;
            source_fail(builder->source,
                        "neither LIDs nor names tell this cable from the one on line %u; use "
                        "iblinkinfo -l, or ibnetdiscover",
                        twin->line);
        }
    }
    AUTO_FREE uint32_t *owners = list_owners(builder);
    for (uint32_t i = 0; !builder->source->failed && i < builder->end_count; i++) {
        const uint32_t *far = strmap_get(&cables, describe_cable(&text, builder, i, true));
        builder->ends[i].peer = far ? builder->ends[*far].node : owners[builder->ends[i].peer_lid];
    }
}

/* Without its heading, an adapter would take the name of the one before it. */
static void check_adapter_names(struct ib_builder *builder)
{
    for (uint32_t i = 0; !builder->source->failed && i < builder->end_count; i++) {
        const struct ib_end *end = &builder->ends[i];
        builder->source->line = end->line;
        if (end->peer != FABRIC_NONE && builder->nodes[end->peer].kind != IB_SWITCH &&
            !span_is(builder->nodes[end->peer].description, end->peer_alias))
            source_fail(builder->source,
                        "'%.*s' is listed under the heading of '%.*s'; is a line missing?",
                        SPAN_BRIEF(span_of(end->peer_alias)),
                        SPAN_BRIEF(builder->nodes[end->peer].description));
    }
}

/* Whether this is the output of --switches-only: it has no adapter, some of its switches are
 * joined, and no peer that is not listed has a second cable or a high port, as a switch would. */
static bool lists_only_switches(const struct linkinfo *info)
{
    const struct ib_builder *builder = &info->builder;
    AUTO(strmap_free) struct strmap seen = {0};
    bool is_joined = false;
    for (uint32_t i = 0; i < builder->end_count; i++) {
        const struct ib_end *end = &builder->ends[i];
        struct span lid = {(const char *)&end->peer_lid, sizeof end->peer_lid};
        if (builder->nodes[end->node].kind != IB_SWITCH)
            return false;
        if (end->peer != FABRIC_NONE)
            is_joined |= end->peer != end->node;
        else if (end->peer_port > ADAPTER_PORTS_MAX ||
                 ((end->peer_lid || !info->headed) &&
                  ++*strmap_add(&seen, info->headed ? lid : span_of(end->peer_label), 0) > 1))
            return false;
    }
    return is_joined && seen.keys.count;
}

static void add_unlisted_adapters(struct linkinfo *info)
{
    struct ib_builder *builder = &info->builder;
    builder->source->line = 0;
    source_warn(builder->source, "only switches are listed, so their other peers are taken for "
                                 "hosts, and a dump that is cut off may go unnoticed");
    for (uint32_t i = 0, count = builder->end_count; i < count && !builder->source->failed; i++) {
        struct span digits = span_of(builder->ends[i].peer_label);
        uint64_t guid = 0;
        if (!info->headed)
            scan_hex(&digits, &guid);
        if (builder->ends[i].peer == FABRIC_NONE)
            ib_builder_add_peer(builder, i, (struct ib_node){.kind = IB_ADAPTER}, guid);
    }
}

/* Names the options that list too little to show a fabric. */
static void check_scope(const struct ib_builder *builder)
{
    uint32_t switches = 0;
    for (uint32_t i = 0; i < builder->node_count; i++)
        switches += builder->nodes[i].kind == IB_SWITCH;
    builder->source->line = 0;
    if (!builder->end_count)
        source_fail(builder->source,
                    "no port has a cable; is the dump cut off, or taken with --down?");
    if (!switches || builder->node_count == 1) {
        builder->source->line = builder->end_count ? builder->ends[0].line : 0;
        source_fail(builder->source, "%s is listed; the dump is cut off, or was taken with %s",
                    switches ? "only one switch" : "no switch",
                    switches ? "-S, -G, -D or --switches-only" : "--cas-only");
    }
}

static bool is_heading(struct span line)
{
    static const char *const kinds[] = {"Switch:", "CA:", "Router:", "?\?:"};
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++)
        if (span_starts_with(line, kinds[i]))
            return true;
    return false;
}

static bool belongs(struct span line)
{
    return (is_heading(line) &&
            (line.data[line.size - 1] == ':' || span_starts_with(line, "Switch: 0x"))) ||
           span_search(line, "==(") < line.size;
}

static bool recognises(struct span line)
{
    return belongs(line) || ib_builder_is_difference(line, belongs);
}

static void read_dump(struct transcript *transcript, struct fabric *fabric)
{
    struct source *source = transcript->source;
    struct linkinfo info = {.builder.source = source, .heading.kind = IB_ADAPTER};
    for (struct span line; ib_builder_next_line(transcript, belongs, &line);)
        if (!(is_heading(line) ? read_heading(&info, line) : read_port(&info, line)))
            source_fail(source,
                        "expected a node or a port as iblinkinfo lists them, not '%.*s'; is "
                        "the dump cut off, or has a terminal wrapped its lines?",
                        SPAN_BRIEF(line));
    check_scope(&info.builder);
    if (!source->failed && info.silent_ports > SILENT_PORTS_NAMED)
        source_warn(source, "in all, the nodes at %u ports do not answer", info.silent_ports);
    for (uint32_t i = 0; i < info.builder.end_count; i++)
        info.builder.ends[i].is_down &= info.is_managed;
    if (info.headed) {
        find_peers(&info.builder);
        check_adapter_names(&info.builder);
    } else {
        ib_builder_find_peers(&info.builder);
    }
    if (!source->failed && lists_only_switches(&info))
        add_unlisted_adapters(&info);
    ib_builder_finish(&info.builder, fabric);
}

const struct fabric_format iblinkinfo_format = {recognises, read_dump};
