/* Converts between fabrics and JSON documents of the format a2a-topology/1. See a2a-fabrics(5). */
#pragma once

#include <jansson.h>

#include "fabric/fabric.h"

json_t *fabric_to_json(const struct fabric *fabric);

/* Fills an empty fabric. Its ranks are the document's `hosts`, even those that are down. Call
 * levels_assign() next. */
bool fabric_json_load(struct fabric *fabric, const json_t *document, struct error *error);
