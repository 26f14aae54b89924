/* Keeps DPDK from the rest of the process: its talk, and its descriptors. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HUSH_ADVICE "FALCON_DPDK_ARGS=--log-level=debug shows DPDK's log"

/* DPDK's log is dropped, unless `shown`. */
void hush_take_log(bool shown);

/* How many memif connections have ended or been refused. Only the log tells. */
uint64_t hush_hangups(void);

/* Put these around calls that load or probe drivers: DPDK and the libraries under it also print
 * for themselves. They include the two below. */
void hush_begin(void);
void hush_end(void);

/* DPDK opens descriptors that a task would inherit. The second call has those that are new since
 * the first closed on exec. */
void hush_note_descriptors(void);
void hush_descriptors(void);
