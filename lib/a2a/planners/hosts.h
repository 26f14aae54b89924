/* Chooses the hosts for flows that are planned between sites, by bipartite edge colouring. The
 * senders of a site with H hosts are the colours of a graph. Its edges are the site's flows, and
 * join their phases to groups of H flows with the same far end. Each host then sends at most once
 * in a phase, and once in each group. The receivers are found in the same way, with a group for
 * each sender. */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

enum hosts_role { HOSTS_SENDERS, HOSTS_RECEIVERS };

/* Replaces the site at one end of each flow by a rank. Senders come first. In the end every pair of
 * ranks occurs once, and no rank has two flows of one role in a phase. That is always possible if
 * the traffic is uniform, and no site has more flows in a phase than hosts. */
void hosts_assign(struct plan *plan, const struct network *network, enum hosts_role role,
                  struct planner_context *context);
