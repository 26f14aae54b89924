/* Applies a scheduler once to a snapshot, in an engine whose clock stays at 0. */
#pragma once

#include "sim/snapshot/snapshot.h"

/* Sets the status of each task, and the snapshot's figures. Tasks that the scheduler leaves waiting
 * are no failure. */
bool snapshot_place(struct snapshot *snapshot, struct error *error);
