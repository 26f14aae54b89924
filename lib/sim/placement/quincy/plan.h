/* One round of Quincy's optimisation, which decides by min-cost flow where each task should be. */
#pragma once

#include "sim/placement/quincy/aggregators.h"
#include "sim/placement/quincy/backlog.h"

#define QUINCY_UNSCHEDULED UINT32_MAX

struct quincy_choice {
    struct task *task;
    uint32_t node; /* or QUINCY_UNSCHEDULED */
    bool is_proxy; /* it stands for all of its job's waiting tasks; see plan.c */
};

/* An arc from a task to an aggregator. */
struct quincy_task_arc {
    uint32_t choice;
    uint32_t aggregator;
};

struct quincy_plan {
    /* The input. */
    const struct sim *sim;
    const struct task_treap *backlog;
    bool may_kill;
    bool is_eager; /* no task may wait for a better node if one is free */

    /* The result. Tasks that it does not name stay as they are. */
    struct quincy_choice *choices;
    uint32_t choice_count;
    uint64_t solves;

    /* What the graph is made from. */
    struct aggregators aggregators;
    struct quincy_task_arc *task_arcs;
    size_t task_arc_count;
};

/* Returns false only if the solver fails. Free the plan either way. */
bool quincy_plan_make(struct quincy_plan *plan);
void quincy_plan_free(struct quincy_plan *plan);
