#include "a2a/tables/lft_scan.h"

#include <ctype.h>
#include <string.h>

#include "base/scan.h"
#include "fabric/fabric.h"

void lft_scan_free(struct lft_scan *scan)
{
    buf_free(&scan->joined);
}

static bool contains(struct span line, const char *text)
{
    return span_search(line, text) < line.size;
}

/* With 2>&1, a warning lands wherever the tool's buffer of output ended, even within a number. The
 * line then goes on below the warning. */
static bool next_line(struct lft_scan *scan, struct span *line)
{
    scan->joined.size = 0;
    while (source_next_raw_line(scan->source)) {
        *line = scan->source->text;
        size_t warning = span_search(*line, "ibwarn: [");
        if (warning == line->size && !scan->joined.size)
            return true;
        buf_add(&scan->joined, (struct span){line->data, warning});
        if (warning == line->size)
            break;
    }
    *line = buf_span(&scan->joined);
    return line->size && !scan->source->failed;
}

/* Unicast lids [0-44] of switch Lid 2 guid 0x0000000000200000 ('leaf0'):
 * A directed route may stand in place of the LID. */
static bool scan_heading(struct span rest, struct lft_item *item)
{
    struct span skipped;
    *item = (struct lft_item){.is_heading = true};
    return scan_until(&rest, "Unicast lids", &skipped) &&
           scan_until(&rest, "of switch", &skipped) &&
           (!scan_text(&rest, "Lid") || scan_number(&rest, FABRIC_LID_MAX, &item->lid)) &&
           scan_until(&rest, "guid ", &skipped) && scan_hex(&rest, &item->guid) && item->guid;
}

/* 0x0005 003 # Channel Adapter portguid 0x0000000000100003: 'h1' */
static bool scan_entry(struct span rest, struct lft_item *item)
{
    struct span skipped;
    uint64_t lid = 0;
    *item = (struct lft_item){0};
    if (!scan_hex(&rest, &lid) || lid > FABRIC_LID_MAX ||
        !scan_number(&rest, LFT_NO_PORT, &item->port) ||
        (rest.size && !isspace((unsigned char)rest.data[0])))
        return false;
    item->lid = (uint32_t)lid;
    if (scan_until(&rest, "portguid 0x", &skipped))
        scan_hex(&rest, &item->guid);
    return true;
}

/* The tools end each line, and write a port with three digits. */
static bool is_cut_short(const struct source *source, struct span line)
{
    return !source->lines->ending &&
           (line.size < strlen("0x0000 000") ||
            (contains(line, "portguid") && !contains(line, "'") && !contains(line, ")")));
}

/* Follows a line that is neither a heading nor an entry. */
static void note_other_line(struct lft_scan *scan, struct span line)
{
    bool is_ours = span_starts_with(line, "Unicast") || span_starts_with(line, "0x");
    if (is_ours && contains(line, "\u00a0"))
        source_fail(scan->source, "this line has no-break spaces, as text that is copied from a "
                                  "web page has; replace them with spaces");
    else if (span_starts_with(line, "Unicast lids"))
        source_fail(scan->source, "expected a switch's GUID in this heading");
    else if (span_starts_with(line, "0x") && scan->place == LFT_IN_TABLE)
        source_fail(scan->source, "expected a unicast LID and a port, as in '0x0005 003'");
    else if (contains(line, "SubnGet(LFT) failed") || contains(line, "SubnGet() failed"))
        source_fail(scan->source, "a switch did not answer, so the tool has printed entries that "
                                  "are not its own; dump the tables again");
    else if (contains(line, "Multicast mlids"))
        scan->place = LFT_OUTSIDE;
    else if (contains(line, "lids dumped") && scan->place == LFT_IN_TABLE)
        scan->place = LFT_AFTER_TABLE;
}

bool lft_scan_next(struct lft_scan *scan, struct lft_item *item)
{
    for (struct span line; next_line(scan, &line);) {
        line = scan_trim(line);
        if (!line.size || source_is_comment(line)) {
            if (source_skip_line(scan->source))
                source_put_back(scan->source);
            continue;
        }
        scan->source->skipped = 0;
        if (scan->place != LFT_OUTSIDE && span_starts_with(line, "0x") && scan_entry(line, item))
            return !is_cut_short(scan->source, line) ||
                   source_fail(scan->source, "the file is cut off within this entry");
        if (scan_heading(line, item)) {
            scan->place = LFT_IN_TABLE;
            return true;
        }
        note_other_line(scan, line);
    }
    return false;
}
