/* A submitter's streams from executors: it grants their claims, and takes in what comes of them. */
#pragma once

#include "falcon/core/attempts.h"

struct peers_setup {
    struct loop *loop;
    int listener; /* stays the caller's */
    struct channel_terms terms;
    struct message job; /* what it points to must last */
    struct attempts *attempts;
};

struct peers;

struct peers *peers_create(const struct peers_setup *setup);

/* Hangs up, at which each executor ends this job's tasks. */
void peers_destroy(struct peers *peers);

/* Stops reading from the executors, or goes on. */
void peers_pause(struct peers *peers, bool paused);

/* Whether any executor has ever called, and whether one is on the line now. */
bool peers_are_present(const struct peers *peers);
bool peers_have_called(const struct peers *peers);
