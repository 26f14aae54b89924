/* Configures an rte_swx pipeline from a spec, through DPDK's public calls. It refuses the programs
 * that DPDK would accept and then run wrongly. */
#pragma once

#include "switch/engine/spec.h"

struct rte_swx_pipeline;

/* The output ports. `drop` is sent to the second, because DPDK's own sink takes only mbufs. */
enum { SWX_PORT_HOSTS, SWX_PORT_DISCARD, SWX_PORT_COUNT };

/* Configures everything but the ports. A failure names the line at fault. */
bool swx_config(struct rte_swx_pipeline *pipeline, const struct spec *spec, struct error *error);
