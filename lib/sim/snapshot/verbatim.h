/* Writes JSON that holds what a user gave, whose numbers must come out as they went in. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

/* Both are like json_document_write(), but that no real loses a digit: anywhere, or within the
 * members that are called `key`. */
void verbatim_write(struct buf *out, json_t *document);
void verbatim_write_within(struct buf *out, json_t *document, const char *key);
