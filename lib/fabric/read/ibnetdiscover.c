/* The output of ibnetdiscover, which keeps names, LIDs and speeds in its comments:
 *
 *     Switch 36 "S-0002c90200400098"    # "leaf0" enhanced port 0 lid 3 lmc 0
 *     [1] "H-0002c90300a0b0c0"[1](2c90300a0b0c1)    # "h0" lid 7 4xQDR
 *
 *     Ca 2 "H-0002c90300a0b0c0"    # "h0"
 *     [1](2c90300a0b0c1) "S-0002c90200400098"[1]    # lid 7 lmc 0 "leaf0" lid 3 4xQDR
 *
 * ibsim's net files are the same without them. */
#include "base/mem.h"
#include "base/scan.h"
#include "fabric/read/ib_builder.h"

enum { PORT_MAX = 255 };

struct router_port {
    uint32_t end; /* that leads to it */
    uint64_t guid;
};

struct records {
    struct ib_builder builder;
    struct transcript *transcript;
    uint32_t node;   /* the node whose ports follow */
    uint32_t ports;  /* how many it has */
    bool discovered; /* its record has ibnetdiscover's comments */
    uint64_t guid;   /* announced for the next record */
    bool is_grouped; /* the dump was taken with -g */
    struct router_port *routers;
    uint32_t router_count;
};

/* Whether an id has the form S-GUID, H-GUID or R-GUID. */
static bool has_guid(struct span id)
{
    uint64_t guid = 0;
    struct span digits = span_skip(id, 2);
    return digits.size == 16 && id.data[1] == '-' && scan_hex(&digits, &guid) && !digits.size;
}

static uint64_t guid_in(struct span id)
{
    uint64_t guid = 0;
    struct span digits = span_skip(id, 2);
    return has_guid(id) && scan_hex(&digits, &guid) ? guid : 0;
}

static uint16_t lid_after(struct span *rest)
{
    uint32_t lid = 0;
    if (!scan_text(rest, "lid") || !scan_number(rest, UINT16_MAX, &lid))
        return 0;
    return lid <= FABRIC_LID_MAX ? (uint16_t)lid : 0;
}

static bool read_heading(struct records *records, enum ib_kind kind, struct span rest)
{
    struct source *source = records->builder.source;
    struct span id;
    if (!scan_number(&rest, PORT_MAX, &records->ports) || !scan_quoted(&rest, &id))
        return source_fail(source, "expected the number of ports, and a name in quotes; is the "
                                   "dump cut off?");
    struct ib_node node = {.kind = kind, .description = id, .guid = guid_in(id) ?: records->guid};
    records->discovered =
        has_guid(id) && scan_text(&rest, "#") && scan_quoted_to_last(&rest, &node.description);
    rest = span_skip(rest, span_search(rest, " lid "));
    node.lid = lid_after(&rest);
    records->transcript->is_partial =
        has_guid(id) && (!records->discovered || (kind == IB_SWITCH && !scan_text(&rest, "lmc")));
    records->guid = 0;
    uint32_t known = records->builder.node_count;
    records->node = ib_builder_add_node(&records->builder, id, node);
    return records->node == known ||
           source_fail(source, "'%.*s' is listed twice; if the file has two dumps, keep one",
                       SPAN_BRIEF(id));
}

/* [PORT], and then perhaps a chassis's [ext PORT] and an adapter's (GUID). */
static bool scan_port(struct span *rest, uint32_t *port, uint64_t *guid)
{
    struct span skipped;
    if (!scan_text(rest, "[") || !scan_number(rest, PORT_MAX, port) || !scan_text(rest, "]"))
        return false;
    if (scan_text(rest, "[ext") && !scan_until(rest, "]", &skipped))
        return false;
    return *port && (!scan_text(rest, "(") || (scan_hex(rest, guid) && scan_text(rest, ")")));
}

/* Reads what follows the #. Returns false if the comment is incomplete. */
static bool scan_comment(struct span rest, struct ib_end *end, struct span *alias)
{
    uint32_t number = 0;
    struct span text = span_of("");
    end->lid = lid_after(&rest);
    if (scan_text(&rest, "lmc") && scan_number(&rest, FABRIC_LMC_MAX, &number))
        end->lmc = (uint8_t)number;
    if (!scan_quoted_to_last(&rest, alias))
        return false;
    end->peer_lid = lid_after(&rest);
    if (scan_number(&rest, PORT_MAX, &number) && scan_text(&rest, "x") && scan_word(&rest, &text))
        end->rate_bps = ib_builder_rate(number, text);
    return end->rate_bps > 0 || span_starts_with(text, "???") || scan_text(&rest, "??");
}

/* Returns the rate that ibsim's w=LANES, s=SPEED and e=EXTENDED-SPEED state. Speeds are in the
 * codes of the PortInfo attribute. */
static uint64_t simulated_rate(struct span rest)
{
    static const char *const speeds[][9] = {{[1] = "SDR", [2] = "DDR", [4] = "QDR"},
                                            {[1] = "FDR", [2] = "EDR", [4] = "HDR", [8] = "NDR"}};
    uint32_t lanes = 4;
    uint32_t codes[2] = {1, 0};
    for (struct span word; scan_word(&rest, &word) && word.data[0] != '#';) {
        if (scan_text(&word, "w="))
            scan_number(&word, PORT_MAX, &lanes);
        else if (scan_text(&word, "s="))
            scan_number(&word, 8, &codes[0]);
        else if (scan_text(&word, "e="))
            scan_number(&word, 8, &codes[1]);
    }
    const char *speed = codes[1] ? speeds[1][codes[1]] : speeds[0][codes[0]];
    return speed ? ib_builder_rate(lanes, span_of(speed)) : 0;
}

static bool read_port(struct records *records, struct span rest)
{
    struct source *source = records->builder.source;
    struct ib_end end = {.node = records->node, .lmc = FABRIC_NO_LMC};
    uint64_t peer_guid = 0;
    struct span label;
    struct span alias = span_of("");
    if (records->node == FABRIC_NONE)
        return source_fail(source, "a port comes before any node; is the dump's start cut off?");
    if (!scan_port(&rest, &end.port, &end.guid) || !scan_quoted(&rest, &label) ||
        !scan_port(&rest, &end.peer_port, &peer_guid))
        return source_fail(source, "expected [PORT] \"PEER\"[PORT]; is the dump cut off?");
    if (end.port > records->ports)
        return source_fail(source, "there is no port %u on a node with %u", end.port,
                           records->ports);
    struct span comment = span_skip(rest, span_find(rest, '#') + 1);
    records->transcript->is_partial = !scan_comment(comment, &end, &alias) && records->discovered;
    if (records->transcript->is_partial && !source->lines->ending)
        return source_fail(source, "the dump is cut off in this line; take it again");
    if (!end.rate_bps && !records->discovered)
        end.rate_bps = simulated_rate(rest);
    if (span_starts_with(label, "R-") && has_guid(label))
        *mem_append(records->routers, records->router_count) =
            (struct router_port){records->builder.end_count, peer_guid};
    ib_builder_add_end(&records->builder, end, label, alias);
    return true;
}

static bool is_ignored(struct span line)
{
    static const char *const starts[] = {
        "vendid=", "devid=", "sysimgguid=", "Chassis ", "Hostname:", "Non-Chassis Nodes"};
    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++)
        if (span_starts_with(line, starts[i]))
            return true;
    return false;
}

static bool scan_guid_key(struct span *rest)
{
    return scan_text(rest, "switchguid=") || scan_text(rest, "caguid=") ||
           scan_text(rest, "hcaguid=") || scan_text(rest, "rtguid=");
}

static bool scan_kind(struct span *rest, enum ib_kind *kind)
{
    *kind = scan_text(rest, "Switch") ? IB_SWITCH : scan_text(rest, "Rt") ? IB_ROUTER : IB_ADAPTER;
    return *kind != IB_ADAPTER || scan_text(rest, "Ca") || scan_text(rest, "Hca");
}

static bool is_command(struct span line)
{
    return scan_text(&line, "include ") || scan_text(&line, "do ");
}

/* Whether what follows a number in brackets is a shell's report on a job: [1]+ Done */
static bool is_job(struct span rest)
{
    return span_starts_with(rest, "+") || span_starts_with(rest, "-");
}

static bool read_line(struct records *records, struct span line)
{
    struct source *source = records->builder.source;
    struct span rest = line;
    enum ib_kind kind;
    if (span_starts_with(line, "["))
        return read_port(records, line);
    records->is_grouped |= span_is(line, "Non-Chassis Nodes");
    if (is_ignored(line))
        return true;
    if (scan_guid_key(&rest))
        return scan_hex(&rest, &records->guid) || source_fail(source, "expected a GUID");
    if (scan_kind(&rest, &kind))
        return read_heading(records, kind, rest);
    return source_fail(source, "ibsim's commands are not carried out; run ibsim on this file, "
                               "and give the output of ibnetdiscover");
}

/* A port is recognised too, so that a dump whose start is cut off is refused. */
static bool starts_record(struct span line)
{
    enum ib_kind kind;
    uint32_t number = 0;
    if (span_starts_with(line, "vendid=") || scan_guid_key(&line))
        return true;
    if (span_find(line, '"') == line.size)
        return false;
    if (scan_text(&line, "["))
        return scan_number(&line, PORT_MAX, &number) && scan_text(&line, "]") && !is_job(line);
    return scan_kind(&line, &kind) && scan_number(&line, PORT_MAX, &number);
}

static bool recognises(struct span line)
{
    return starts_record(line) || ib_builder_is_difference(line, starts_record);
}

/* A port whose peer has no quotes belongs too, so that it is refused. */
static bool belongs(struct span line)
{
    uint32_t number = 0;
    return starts_record(line) || is_ignored(line) || is_command(line) ||
           (scan_text(&line, "[") && scan_number(&line, UINT32_MAX, &number) &&
            scan_text(&line, "]") && !is_job(line) && span_find(line, '[') < line.size);
}

/* With -g, ibnetdiscover has no record for a router that is in a chassis. */
static void add_chassis_routers(struct records *records)
{
    struct ib_builder *builder = &records->builder;
    for (uint32_t i = 0; i < records->router_count && !builder->source->failed; i++) {
        const struct ib_end *end = &builder->ends[records->routers[i].end];
        struct ib_node router = {.kind = IB_ROUTER, .guid = guid_in(span_of(end->peer_label))};
        if (end->peer == FABRIC_NONE)
            ib_builder_add_peer(builder, records->routers[i].end, router, records->routers[i].guid);
    }
}

static void read_dump(struct transcript *transcript, struct fabric *fabric)
{
    struct records records = {
        .builder.source = transcript->source, .transcript = transcript, .node = FABRIC_NONE};
    for (struct span line; ib_builder_next_line(transcript, belongs, &line);)
        read_line(&records, line);
    ib_builder_find_peers(&records.builder);
    if (records.is_grouped)
        add_chassis_routers(&records);
    if (records.discovered)
        ib_builder_require_lids(&records.builder);
    free(records.routers);
    ib_builder_finish(&records.builder, fabric);
}

const struct fabric_format ibnetdiscover_format = {recognises, read_dump};
