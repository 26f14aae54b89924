/* An executor's streams to submitters, one for each job, and the tasks claimed over them. */
#pragma once

#include "falcon/exec/calls.h"

struct clients_setup {
    struct calls_setup shared;
    struct span provided; /* words: its tags */
    struct span plugins;  /* words: paths */
    bool private;         /* the one submitter is the parent, whose going is no news */
    error_warner *warn;
};

struct clients;

struct clients *clients_create(const struct clients_setup *setup);

/* Hangs up. A submitter then runs elsewhere what has sent no result. */
void clients_destroy(struct clients *clients);

/* Runs a task that holds a slot, if need be once the submitter at `address` has granted it.
 * `detail` may be NULL. `*now` moves on by the time that a quick function takes. */
void clients_serve(struct clients *clients, const struct wire_task *task,
                   const struct wire_detail *detail, struct address address, int64_t *now);

/* Sends the functions' results that go through the switch. */
void clients_report(struct clients *clients);

/* Sends the results that were waiting to leave with a claim. */
void clients_flush(struct clients *clients);

/* Gives up every claim, and ends every task without a result. */
void clients_cancel(struct clients *clients);

/* Whether any command's process has yet to end. */
bool clients_have_processes(const struct clients *clients);

/* Whether hanging up now could lose a result, or leave a granted task that was never declined. */
bool clients_have_business(const struct clients *clients);
