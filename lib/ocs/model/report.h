/* Prints and plots the request and energy models. Each function appends to `out`. */
#pragma once

#include "base/buf.h"
#include "ocs/model/energy.h"
#include "ocs/model/request.h"

void model_write_table(struct buf *out, const struct request_model *request,
                       const struct energy_model *energy);

/* Writes a document of the format "ocs-model/1". */
void model_write_json(struct buf *out, const struct request_model *request,
                      const struct energy_model *energy);

/* Plots the break-even message (equation 3) against the speedup, for the model's night and some
 * others. One panel is for its packet rate, and one for ten times that. */
void model_draw_request(struct buf *out, const struct request_model *model);

/* Plots the saving against the network's share of the time, for several efficiencies. */
void model_draw_energy(struct buf *out, const struct energy_model *model);
