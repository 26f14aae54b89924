/* The head of a plan's file: what the plan claims, its proof, and the fabric, traffic and
 * forwarding tables that it is for. See a2a-formats(5). */
#pragma once

#include <jansson.h>

#include "a2a/plan.h"

enum { PLAN_HEAD_PHASES_MAX = FABRIC_HOSTS_MAX * FABRIC_HOSTS_MAX };

/* A list of lists of integers, which is too long to pass through jansson. -1 is UINT32_MAX. */
struct plan_head_rows {
    uint32_t count;
    uint32_t *ends; /* where each row ends in `values` */
    uint32_t *values;
};

struct plan_head {
    json_t *members; /* each list of rows stands here as true */
    struct plan_head_rows routes, tables, traffic;
};

/* Frees the rows. */
void plan_head_free(struct plan_head *head);

/* Fills in all of `plan` but its phases, of which it sets the stated number in `phases`. The caller
 * destroys `*fabric`, even after a failure. */
bool plan_head_load(struct plan_head *head, struct plan *plan, struct fabric **fabric,
                    uint32_t *phases, struct error *error);

/* Returns the members other than the lists of rows. */
json_t *plan_head_to_json(const struct plan *plan, const struct fabric *fabric);
