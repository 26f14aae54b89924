/* The output of ibnetdiscover -p, a line for each port:
 *
 *     SW 3 1 0x0002c90200400098 4x QDR - CA 7 1 0x0002c90300a0b0c1 ( 'leaf0' - 'h0' )
 *     SW 3 2 0x0002c90200400098 4x SDR      'leaf0'
 */
#include "base/scan.h"
#include "fabric/read/ib_builder.h"

/* Reads KIND LID PORT GUID, which is one end of a cable. `key` is the GUID as it is written. */
static bool scan_side(struct span *rest, struct ib_node *node, uint32_t *port, struct span *key)
{
    *node = (struct ib_node){.kind = scan_text(rest, "SW") ? IB_SWITCH : IB_ADAPTER};
    if (node->kind == IB_ADAPTER && (scan_text(rest, "RT") || scan_text(rest, "??")))
        node->kind = IB_ROUTER;
    uint32_t lid = 0;
    if ((node->kind == IB_ADAPTER && !scan_text(rest, "CA")) ||
        !scan_number(rest, UINT16_MAX, &lid) || !scan_number(rest, UINT8_MAX, port) ||
        !scan_word(rest, key))
        return false;
    node->lid = lid <= FABRIC_LID_MAX ? (uint16_t)lid : 0;
    struct span digits = *key;
    return scan_hex(&digits, &node->guid) && !digits.size;
}

static bool read_line(struct ib_builder *builder, struct span rest)
{
    struct ib_end end = {.lmc = FABRIC_NO_LMC};
    struct ib_node node, peer;
    struct span key, label, width, speed;
    if (!scan_side(&rest, &node, &end.port, &key) || !scan_word(&rest, &width) ||
        !scan_word(&rest, &speed))
        return false;
    if (scan_text(&rest, "'")) /* no cable */
        return rest.size && rest.data[rest.size - 1] == '\'';
    if (!scan_text(&rest, "-") || !scan_side(&rest, &peer, &end.peer_port, &label) ||
        !scan_text(&rest, "( '") || !scan_until(&rest, "' - '", &node.description) ||
        span_search(rest, "' )") == rest.size)
        return false;

    uint32_t lanes = 0;
    scan_number(&width, UINT8_MAX, &lanes);
    end.rate_bps = ib_builder_rate(lanes, speed);
    end.guid = node.guid;
    end.lid = node.lid;
    /* The line gives an adapter the GUID of its port, so each port is a node here. */
    if (node.kind != IB_SWITCH)
        node.guid = 0;
    end.node = ib_builder_add_node(builder, key, node);
    ib_builder_add_end(builder, end, label, span_of(""));
    return true;
}

static bool recognises(struct span line)
{
    struct ib_node node;
    uint32_t port = 0;
    struct span key;
    return scan_side(&line, &node, &port, &key);
}

static void read_dump(struct transcript *transcript, struct fabric *fabric)
{
    struct ib_builder builder = {.source = transcript->source};
    for (struct span line; ib_builder_next_line(transcript, recognises, &line);)
        if (!read_line(&builder, line))
            source_fail(builder.source,
                        "expected a port as ibnetdiscover -p lists it, not '%.*s'; is the "
                        "dump cut off, or has a terminal wrapped its lines?",
                        SPAN_BRIEF(line));
    ib_builder_find_peers(&builder);
    ib_builder_require_lids(&builder);
    ib_builder_finish(&builder, fabric);
}

const struct fabric_format ibnetdiscover_ports_format = {recognises, read_dump};
