/* What the words of a title, or of a column's name, say about a file of durations. */
#pragma once

#include "base/buf.h"

bool heading_names_durations(struct span heading);
bool heading_names_weights(struct span heading);

/* As a title may, though it names no column. */
bool heading_speaks_of_time(struct span heading);

/* The unit that it gives to bare numbers, as a duration is written; or NULL. */
const char *heading_unit(struct span heading);

/* Whether it is a unit and no more, as `ms` or `(ms)`. */
bool heading_is_unit(struct span heading);

/* What stands where a unit would, but is not surely one, as in "Delay (ticks)" or latency_min. It
 * is empty if there is none. */
struct span heading_doubtful_unit(struct span heading);
