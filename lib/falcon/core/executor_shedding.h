/* Gives back the tasks that wait too long for a slot, and keeps an executor of one slot from
 * starting a job's tasks out of order because of that.
 *
 * Such an executor gives back nothing while later tasks are on their way to it. Afterwards it asks
 * for nothing until the submitter has answered a PING, and so has queued the tasks again. */
#pragma once

#include "falcon/core/executor_state.h"

void shedding_advance(struct executor_sessions *sessions);
