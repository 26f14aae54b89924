/* The output of ibnetdiscover -p, a line for each port:
 *
 *     SW 3 1 0x0002c90200400098 4x QDR - CA 7 1 0x0002c90300a0b0c1 ( 'leaf0' - 'h0' )
 *     SW 3 2 0x0002c90200400098 4x SDR      'leaf0'
 */
#include "base/mem.h"
#include "base/scan.h"
#include "fabric/survey.h"

struct side {
    enum survey_kind kind;
    uint32_t lid;
    uint32_t port;
    uint64_t guid;
    struct span key; /* the GUID, as it is written */
};

static bool scan_side(struct span *rest, struct side *side)
{
    if (scan_text(rest, "SW"))
        side->kind = SURVEY_SWITCH;
    else if (scan_text(rest, "CA"))
        side->kind = SURVEY_ADAPTER;
    else if (scan_text(rest, "RT"))
        side->kind = SURVEY_ROUTER;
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

static bool read_line(struct survey *survey, struct span rest, uint32_t line)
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

    /* An adapter's GUID is its port's, so that each port is a node here. */
    struct survey_node node = {own.kind, description, own.kind == SURVEY_SWITCH ? own.guid : 0,
                               (uint16_t)own.lid};
    uint32_t lanes = 0;
    scan_number(&width, UINT8_MAX, &lanes);
    *mem_append(survey->ends, survey->end_count) = (struct survey_end){
        .line = line,
        .node = survey_node(survey, own.key, node),
        .port = own.port,
        .peer_label = peer.key,
        .peer_port = peer.port,
        .rate_bps = survey_rate(lanes, speed),
        .guid = own.guid,
        .lid = (uint16_t)own.lid,
        .lmc = FABRIC_NO_LMC,
    };
    return true;
}

bool read_ports(struct reading *reading)
{
    struct survey survey = {0};
    bool complete = true;
    for (struct span line; complete && reading_next(reading, &line);) {
        complete = reading_is_noise(line) || read_line(&survey, line, reading->line) ||
                   error_input(reading->error,
                               "expected a port as ibnetdiscover -p lists it, not '%.*s'; is the "
                               "dump cut off?",
                               SPAN_BRIEF(line));
        complete = complete && survey_check_size(&survey, reading->error);
    }
    survey_find_peers(&survey);
    return survey_finish(&survey, complete, reading);
}
