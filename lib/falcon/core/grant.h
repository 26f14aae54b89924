/* The message that has an executor start a task. */
#pragma once

#include "falcon/core/session.h"
#include "falcon/core/task.h"

void grant_send(struct session *session, const struct task *task);
