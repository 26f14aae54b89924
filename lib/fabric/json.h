/* Fabrics as a2a-topology/1 documents. */
#pragma once

#include <jansson.h>

#include "fabric/fabric.h"

json_t *fabric_to_json(const struct fabric *fabric);

/* The ranks are the document's `hosts`, even those that are down. */
struct fabric *fabric_from_json(const json_t *document, struct error *error);
