/* Captures DPDK's log, and whatever else its libraries print, so that none of it mixes with a
 * program's own output. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DPDK_LOG_ADVICE "FALCON_DPDK_ARGS=--log-level=debug shows DPDK's log"

/* Starts the capture. The log goes to stderr if `shown`, and is otherwise dropped. */
void dpdk_log_capture(bool shown);

/* Returns how many memif connections have ended or been refused, which only the log reveals. */
uint64_t dpdk_log_disconnects(void);

/* Put these around calls that load or probe drivers, which also print to stdout and stderr. They
 * set close-on-exec too, on the descriptors that were opened between them. */
void dpdk_log_begin(void);
void dpdk_log_end(void);
