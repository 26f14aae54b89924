/* Prints the results of the request and energy models. Each function appends to `out`. */
#pragma once

#include "base/buf.h"
#include "ocs/model/energy.h"
#include "ocs/model/request.h"

void model_write_table(struct buf *out, const struct request_model *request,
                       const struct energy_model *energy);

/* Writes a document of the format "ocs-model/1". */
void model_write_json(struct buf *out, const struct request_model *request,
                      const struct energy_model *energy);
