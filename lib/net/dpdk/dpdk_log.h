/* Keeps DPDK from the rest of the process: its talk, and its descriptors. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DPDK_LOG_ADVICE "FALCON_DPDK_ARGS=--log-level=debug shows DPDK's log"

/* DPDK's log is dropped, unless `shown`. */
void dpdk_log_capture(bool shown);

/* How many memif connections have ended or been refused. Only the log tells. */
uint64_t dpdk_log_disconnects(void);

/* Put these around calls that load or probe drivers: DPDK and the libraries under it also print
 * for themselves. They include the two below. */
void dpdk_log_begin(void);
void dpdk_log_end(void);
