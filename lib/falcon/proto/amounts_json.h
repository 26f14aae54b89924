/* Writes amounts of resources as JSON, for reports. */
#pragma once

#include <jansson.h>

#include "falcon/proto/amounts.h"

/* Returns a new object with `cpus`, `memory_bytes`, `gpus` and `resources`. */
json_t *amounts_to_json(const struct amounts *amounts);
