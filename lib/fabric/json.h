/* Fabrics as a2a-topology/1 documents. */
#pragma once

#include <jansson.h>

#include "fabric/fabric.h"

json_t *fabric_to_json(const struct fabric *fabric);

/* Refuses a text with more JSON values than any fabric needs, before they are given memory. */
bool fabric_json_fits(struct span text, struct error *error);

/* The ranks are the document's `hosts`, even those that are down. */
struct fabric *fabric_from_json(const json_t *document, struct error *error);
