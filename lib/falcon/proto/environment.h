/* Splits environment variables in two. A task gets those that describe a node or an allocation from
 * its executor, and all others from its submitter. */
#pragma once

#include "base/buf.h"

/* Each appends the variables of its kind from `all`. Both are lists of NAME=VALUE words. */
void environment_of_node(struct buf *out, struct span all);
void environment_of_job(struct buf *out, struct span all);

/* Returns the variables of a JOB message that the user has stated for the job. A submitter puts
 * them after FALCON_JOB, and those that it has only inherited before it. */
struct span environment_stated(struct span job);
