/* A submitter's streams from executors: it grants their claims, and takes in what comes of them. */
#pragma once

#include "falcon/submit/collector.h"
#include "falcon/submitter.h"

/* So that a task which kills its executor cannot kill them all. */
enum { PEERS_LOSSES_MAX = 3 };

/* When a task is started again. */
struct peers_rules {
    uint16_t retries;  /* after it fails */
    bool at_most_once; /* not even after its executor is lost */
};

/* Hears of each task before anything else follows from it. A failure ends the job. */
struct peers_observer {
    bool (*started)(void *context, const struct task *task, struct error *error);
    bool (*wrote)(void *context, const struct task *task, int fd, struct span data,
                  struct error *error);
    bool (*finished)(void *context, const struct task *task, struct error *error);
    void *context;
};

struct peers_setup {
    struct loop *loop;
    int listener; /* stays the caller's */
    struct channel_terms terms;
    struct message job; /* what it points to must last */
    struct submitter *submitter;
    struct collector *collector;
    struct printer *printer;
    struct peers_rules rules;
    struct peers_observer observer;
};

struct peers;

struct peers *peers_create(const struct peers_setup *setup);

/* Hangs up, at which each executor ends this job's tasks. */
void peers_destroy(struct peers *peers);

/* Stops reading from the executors, or goes on. */
void peers_pause(struct peers *peers, bool paused);

/* When a task last started or ended, or 0. */
int64_t peers_last_activity(const struct peers *peers);

/* Whether any executor has ever called, and whether one is on the line now. */
bool peers_are_present(const struct peers *peers);
bool peers_have_called(const struct peers *peers);

/* False once something has gone wrong that ends the job, such as a full disk. */
bool peers_check(const struct peers *peers, struct error *error);
