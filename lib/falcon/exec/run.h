/* One run of a task: its process, and the sending of its output and result.
 *
 * A run ends when its process has exited and nothing else holds its stdout or stderr. */
#pragma once

#include "falcon/proto/message.h"

/* Both ends of two pipes, and the process. */
enum { RUN_DESCRIPTORS = 5 };

struct run;

/* Starts the task that `grant` describes, within `job`. When the run ends it frees itself and calls
 * `ended`. If it cannot start, that is its result, and NULL is returned. */
struct run *run_start(struct loop *loop, struct stream *stream, const struct message *job,
                      const struct message *grant, loop_callback *ended, void *context);

/* A run stops reading its output while the stream is behind. This has it go on. */
void run_resume(struct run *run);

/* Ends the process tree, and makes no further use of the stream. */
void run_cancel(struct run *run);
