/* What a job log says of each task. Does no I/O. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

#define HISTORY_HEADING "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand"

struct history_entry {
    uint64_t seq;
    uint64_t command : 63; /* its digest */
    uint64_t succeeded : 1;
};

/* Start from {0}. */
struct history {
    struct history_entry *entries;
    size_t count;
};

/* Takes a whole line without its newline. A heading may come anywhere, as logs are appended to. */
bool history_add_line(struct history *history, struct span line, struct error *error);

/* Puts the entries in order of seq. */
void history_sort(struct history *history);

/* The same for two commands that differ only in how they are quoted, as the two tools' do. */
uint64_t history_digest(struct span command);
