/* A call in a process of its own, for a function that may have crashed an executor before.
 *
 * The process is this program again, with the same plug-ins, and is run as a command is. */
#pragma once

#include "falcon/proto/message.h"

/* The option, followed by NAME:ARGUMENT with the argument in hexadecimal. */
#define APART_OPTION "call"

/* The job and the grant that stand for a CALL. Start from {0}. */
struct apart {
    struct message job;
    struct message grant;
    struct buf environment;
    struct buf argv;
};

/* `plugins` is a list of words. */
void apart_prepare(struct apart *apart, struct span plugins, const struct message *call);
void apart_free(struct apart *apart);

/* In that process: runs the function, writes its result, and returns its status, or else -1. */
int apart_run(struct span plugins, const char *call, struct error *error);
