/* A call in a process of its own, for a function that may have crashed an executor before.
 *
 * The process is this program again, with the same plug-ins, and is run as a command is. */
#pragma once

#include "falcon/proto/message.h"

/* The option, followed by NAME:ARGUMENT with the argument in hexadecimal. */
#define ISOLATED_CALL_OPTION "call"

/* The job and the grant that stand for a CALL. Start from {0}. */
struct isolated_call {
    struct message job;
    struct message grant;
    struct buf environment;
    struct buf argv;
};

/* `plugins` is a list of words. */
void isolated_call_prepare(struct isolated_call *isolated, struct span plugins,
                           const struct message *call);
void isolated_call_free(struct isolated_call *isolated);

/* In that process: runs the function, writes its result, and returns its status, or else -1. */
int isolated_call_run(struct span plugins, const char *call, struct error *error);
