/* Needs and room in the form that the switch compares, and a task's exact needs in its datagram.
 * See p4/room.p4.
 *
 * The switch's form is rounded, and names share fields. So whatever fits also matches, but a match
 * may not fit. The executor decides that from the exact needs. */
#pragma once

#include "falcon/proto/amounts.h"
#include "falcon/proto/wire.h"

struct wire_amounts fit_pack_room(const struct amounts *room);

/* Rounds the other way, so that what matches fits, unless less than a MiB or a second is free. */
struct wire_amounts fit_pack_understated(const struct amounts *room);

/* Returns the tags that stand for the named amounts, which a task requires and an executor
 * provides. `amounts` may be NULL. */
uint64_t fit_tags(const struct amounts *amounts);

/* Puts needs in the place of a call. Their names are left out, and their time is rounded up to
 * milliseconds. */
void fit_write_needs(const struct amounts *needs, struct wire_detail *detail);

bool fit_is_sized(const struct wire_detail *detail);

/* These take a detail that is sized. The second returns what the switch would decide. */
void fit_read_needs(const struct wire_detail *detail, struct amounts *needs);
bool fit_matches(const struct wire_detail *detail, struct wire_amounts room);

/* Returns a hash of the needs as a datagram has them, which is 0 only for NULL. */
uint64_t fit_digest(const struct amounts *needs);
