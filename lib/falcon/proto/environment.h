/* Which of a task's variables describe the node or the allocation that it runs in. Those come from
 * the executor, and the others from the submitter. */
#pragma once

#include "base/buf.h"

/* Each appends its share of `all`. Both are lists of NAME=VALUE. */
void environment_of_node(struct buf *out, struct span all);
void environment_of_job(struct buf *out, struct span all);
