/* The output of ibnetdiscover -p, a line for each port:
 *
 *     SW 3 1 0x0002c90200400098 4x QDR - CA 7 1 0x0002c90300a0b0c1 ( 'leaf0' - 'h0' )
 *     SW 3 2 0x0002c90200400098 4x SDR      'leaf0'
 */
#include "base/scan.h"
#include "fabric/read/ib_builder.h"

struct side {
    enum ib_kind kind;
    uint32_t lid;
    uint32_t port;
    uint64_t guid;
    struct span key; /* the GUID, as it is written */
};

static bool scan_side(struct span *rest, struct side *side)
{
    if (scan_text(rest, "SW"))
        side->kind = IB_SWITCH;
    else if (scan_text(rest, "CA"))
        side->kind = IB_ADAPTER;
    else if (scan_text(rest, "RT"))
        side->kind = IB_ROUTER;
    else
        return false;
    if (!scan_number(rest, UINT16_MAX, &side->lid) || !scan_number(rest, UINT8_MAX, &side->port) ||
        !scan_word(rest, &side->key))
        return false;
    if (side->lid > FABRIC_LID_MAX)
        side->lid = 0;
    struct span digits = side->key;
    return scan_hex(&digits, &side->guid) && !digits.size;
}

static bool read_line(struct ib_builder *builder, struct span rest)
{
    struct side own;
    struct side peer;
    struct span width;
    struct span speed;
    struct span description;
    if (!scan_side(&rest, &own) || !scan_word(&rest, &width) || !scan_word(&rest, &speed))
        return false;
    if (scan_text(&rest, "'")) /* no cable */
        return rest.size && rest.data[rest.size - 1] == '\'';
    if (!scan_text(&rest, "-") || !scan_side(&rest, &peer) || !scan_text(&rest, "( '") ||
        !scan_until(&rest, "' - '", &description) || span_search(rest, "' )") == rest.size)
        return false;

    /* The line gives an adapter the GUID of its port, so each port is a node here. */
    struct ib_node node = {own.kind, description, own.kind == IB_SWITCH ? own.guid : 0,
                           (uint16_t)own.lid};
    uint32_t lanes = 0;
    scan_number(&width, UINT8_MAX, &lanes);
    struct ib_end end = {
        .node = ib_builder_add_node(builder, own.key, node),
        .port = own.port,
        .peer_label = peer.key,
        .peer_port = peer.port,
        .rate_bps = ib_builder_rate(lanes, speed),
        .guid = own.guid,
        .lid = (uint16_t)own.lid,
        .lmc = FABRIC_NO_LMC,
    };
    ib_builder_add_end(builder, end);
    return true;
}

static bool recognises(struct span line)
{
    struct side side;
    return scan_side(&line, &side);
}

static void read_dump(struct source *source, struct fabric *fabric)
{
    struct ib_builder builder = {.source = source};
    for (struct span line; ib_builder_next_line(source, &line);)
        if (!read_line(&builder, line))
            source_fail(source,
                        "expected a port as ibnetdiscover -p lists it, not '%.*s'; is the "
                        "dump cut off?",
                        SPAN_BRIEF(line));
    ib_builder_find_peers(&builder);
    ib_builder_finish(&builder, fabric);
}

const struct fabric_format ibnetdiscover_ports_format = {recognises, read_dump};
