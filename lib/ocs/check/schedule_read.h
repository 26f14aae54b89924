/* Reads a schedule file, whichever program wrote it. ocs-formats(5) describes the format. */
#pragma once

#include "io/input.h"
#include "ocs/schedule.h"

/* Takes over `input`, and returns its schedule, or NULL if the file is malformed. The rates are
 * then whole, and each sender is a port or -1. Whether it serves a demand is for verify.h. */
struct schedule *schedule_read(struct input *input, struct error *error);

/* Returns whether `input` is meant as a schedule, valid or not. It leaves the input unread. */
bool schedule_read_recognise(struct input *input);
