/* Runs a function call in a process of its own, because it may have crashed an executor before. The
 * process is this program again, with the same plug-ins, and is run as a command is. */
#pragma once

#include "falcon/proto/message.h"

/* The option, followed by NAME:ARGUMENT with the argument in hexadecimal. */
#define ISOLATED_CALL_OPTION "call"

/* The JOB and GRANT messages that describe that command. Start from {0}. */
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

/* Runs the function in the new process, and writes its result. Returns its status, or -1. */
int isolated_call_run(struct span plugins, const char *call, struct error *error);
