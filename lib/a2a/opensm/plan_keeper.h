/* Keeps the plan's file true to the switches' tables. It moves a plan that no longer holds to
 * PLAN.old, and runs the planner in a child process.
 *
 * A thread of its own does all work on files, since a shared file system may hang until the fabric
 * has been rerouted. The published plan is locked with flock(). That tells a standby OpenSM with
 * the same path whether a master vouches for the plan. */
#pragma once

#include <pthread.h>

#include "a2a/opensm/child.h"
#include "a2a/opensm/stored_plan.h"

struct osm_subn;

enum plan_keeper_removal { REMOVE_NOTHING, REMOVE_UNLOCKED, REMOVE_ANY };

struct plan_keeper {
    struct stored_plan_paths paths;
    const struct osm_subn *subnet;
    pthread_t thread;
    int published; /* the locked plan, or -1; only the thread uses it */

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t changed;
    struct span routed; /* what to plan next, or empty */
    enum plan_keeper_removal removal;
    bool is_stopping;
    pid_t planner; /* or 0 */
};

/* From now on, whenever OpenSM is not the master, a plan is removed unless another has locked it.
 */
bool plan_keeper_start(struct plan_keeper *keeper, const char *path, const struct osm_subn *subnet,
                       struct error *error);

/* Has a plan made for these bytes of routed.h, unless it is in place already. They must stay valid
 * and the same until plan_keeper_withdraw(). */
void plan_keeper_publish(struct plan_keeper *keeper, struct span routed);

/* Ends the planner and removes the plan. It waits for the file system for two seconds at most. */
void plan_keeper_withdraw(struct plan_keeper *keeper);

/* With `leave_plan`, it waits for the planner. Without, it removes its own plan. Returns false if
 * the thread is stuck in the file system, and so still needs `keeper`. */
bool plan_keeper_stop(struct plan_keeper *keeper, bool leave_plan);
