/* One solution of Quincy's problem: where each task should be. See trace-placement(7). */
#pragma once

#include "sim/placement/quincy/aggregators.h"
#include "sim/placement/quincy/task_treap.h"

#define QUINCY_UNSCHEDULED UINT32_MAX

struct quincy_choice {
    struct task *task;
    uint32_t node; /* or QUINCY_UNSCHEDULED */
    bool is_proxy; /* for all that wait in its job: as if its data were everywhere */
};

/* An arc from a task to an aggregator. */
struct quincy_offer {
    uint32_t choice;
    uint32_t aggregator;
};

struct quincy_plan {
    /* The question. */
    const struct sim *sim;
    const struct task_treap *backlog;
    bool may_kill;
    bool is_eager; /* no task waits for a better node than those that are free */

    /* The answer. Tasks that it does not name stay as they are. */
    struct quincy_choice *choices;
    uint32_t choice_count;
    uint64_t solves;

    /* What the graph is made from. */
    struct aggregators aggregators;
    struct quincy_offer *offers;
    size_t offer_count;
};

/* Fails only if the solver does. Free the plan either way. */
bool quincy_plan_make(struct quincy_plan *plan);
void quincy_plan_free(struct quincy_plan *plan);
