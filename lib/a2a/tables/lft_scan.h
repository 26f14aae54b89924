/* Picks the headings and entries of unicast forwarding tables out of a text. It skips multicast
 * tables, and whatever else a terminal may have shown around them. */
#pragma once

#include "fabric/read/transcript.h"

enum { LFT_NO_PORT = 255 };

/* A heading names a switch, and the entries after it are that switch's. */
struct lft_item {
    bool is_heading;
    uint32_t lid;  /* of the switch or the destination; 0 if a heading has none */
    uint64_t guid; /* likewise; 0 if an entry has none */
    uint32_t port; /* of an entry */
};

/* Start from {.transcript.source = ...}. */
struct lft_scan {
    struct transcript transcript;
    enum { LFT_OUTSIDE, LFT_IN_TABLE, LFT_AFTER_TABLE } place;
};

void lft_scan_free(struct lft_scan *scan);

/* Returns false at the end, or once the source has failed. */
bool lft_scan_next(struct lft_scan *scan, struct lft_item *item);
