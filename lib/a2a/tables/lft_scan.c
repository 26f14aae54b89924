#include "a2a/tables/lft_scan.h"

#include <ctype.h>
#include <string.h>

#include "base/scan.h"
#include "fabric/fabric.h"

void lft_scan_free(struct lft_scan *scan)
{
    transcript_free(&scan->transcript);
}

static bool contains(struct span line, const char *text)
{
    return span_search(line, text) < line.size;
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
    struct source *source = scan->transcript.source;
    if (span_starts_with(line, "Unicast lids"))
        source_fail(source, "expected a switch's GUID in this heading");
    else if (span_starts_with(line, "0x") && scan->place == LFT_IN_TABLE)
        source_fail(source, "expected a unicast LID and a port, as in '0x0005 003'");
    else if (contains(line, "Multicast mlids"))
        scan->place = LFT_OUTSIDE;
    else if (contains(line, "lids dumped") && scan->place == LFT_IN_TABLE)
        scan->place = LFT_AFTER_TABLE;
}

bool lft_scan_next(struct lft_scan *scan, struct lft_item *item)
{
    struct source *source = scan->transcript.source;
    for (struct span line; transcript_next_line(&scan->transcript, &line);) {
        /* A parallel shell puts the name of a host before each line. */
        line = scan_trim(span_skip(line, transcript_label_of(line).size));
        if (contains(line, "SubnGet(") && contains(line, ") failed"))
            return source_fail(source, "a switch did not answer, so the tool has printed entries "
                                       "that are not its own; dump the tables again");
        if (scan->place != LFT_OUTSIDE && span_starts_with(line, "0x") && scan_entry(line, item))
            return !is_cut_short(source, line) ||
                   source_fail(source, "the file is cut off within this entry");
        if (scan_heading(line, item)) {
            scan->place = LFT_IN_TABLE;
            return true;
        }
        note_other_line(scan, line);
    }
    return false;
}
