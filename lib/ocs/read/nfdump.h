/* Collects the records of a flow export from nfdump, in whichever form it was printed. A record
 * gives a flow, and one more if it has bytes in the reverse direction. Start from
 * nfdump_create(). */
#pragma once

#include "ocs/read/builder.h"

enum { NFDUMP_MILLISECOND_DIGITS = 13 }; /* of a Unix time */

enum nfdump_field {
    NFDUMP_SRC,
    NFDUMP_DST,
    NFDUMP_BYTES,
    NFDUMP_REVERSE_BYTES,
    NFDUMP_FIRST,
    NFDUMP_LAST,
    NFDUMP_DURATION,
    NFDUMP_EVENT_TIME,
    NFDUMP_FIELD_COUNT,
};

struct nfdump;

struct nfdump *nfdump_create(struct builder *builder);

/* Adds a record. A value that is absent is empty. */
bool nfdump_add(struct nfdump *export, const struct span values[NFDUMP_FIELD_COUNT]);

/* Completes the builder's flows, unless the source has failed, and frees `export`. */
bool nfdump_finish(struct nfdump *export);

/* Returns the field that a key of nfdump's JSON names, or NFDUMP_FIELD_COUNT. */
enum nfdump_field nfdump_find_key(struct span key);

/* Whether a line is what nfdump prints in the place of records if there are none, in any form. */
bool nfdump_is_empty_notice(struct span line);

/* Whether a file that starts with these bytes is one of nfcapd, which only nfdump can read. */
bool nfdump_is_binary(struct span start);
