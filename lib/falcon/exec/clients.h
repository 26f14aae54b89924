/* An executor's streams to submitters, one for each job, and the tasks claimed over them. */
#pragma once

#include "falcon/executor.h"
#include "falcon/key.h"
#include "net/loop.h"

struct clients_setup {
    struct loop *loop;
    struct executor *executor; /* is told as each slot comes free */
    const struct key *key;
    const char *node;
    bool private; /* the one submitter is the parent, whose going is no news */
    error_warner *warn;
};

struct clients;

struct clients *clients_create(const struct clients_setup *setup);

/* Hangs up. A submitter then runs elsewhere what has sent no result. */
void clients_destroy(struct clients *clients);

/* Claims a task that holds a slot from the submitter at `address`, and runs it if it is granted. */
void clients_claim(struct clients *clients, const struct wire_task *task, struct address address);

/* Sends the results that were waiting to leave with a claim. */
void clients_flush(struct clients *clients);

/* Gives up every claim, and ends every task without a result. */
void clients_cancel(struct clients *clients);

/* Whether hanging up now could lose a result, or leave a granted task that was never declined. */
bool clients_have_business(const struct clients *clients);
