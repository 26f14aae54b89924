/* Files that are easily taken for a trace, such as the other tables of a published one. */
#pragma once

#include "trace/formats/reader.h"

/* What the reader's current line belongs to, and what to use in its place; or NULL. */
const char *misfits_name(const struct reader *reader);
