/* The models over a range of their inputs. Each function appends an SVG to `out`. */
#pragma once

#include "base/buf.h"
#include "ocs/model/energy.h"
#include "ocs/model/request.h"

/* Equation 3 against the speedup, for the model's night and some others; at its packet rate, and at
 * ten times that. */
void model_draw_request(struct buf *out, const struct request_model *model);

/* The saving against the network's share of the time, for the model's efficiency and some others.
 */
void model_draw_energy(struct buf *out, const struct energy_model *model);
