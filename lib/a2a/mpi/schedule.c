#include "a2a/mpi/schedule.h"

#include "a2a/paths.h"
#include "base/mem.h"

enum { PHASE_MAX = UINT32_MAX >> SCHEDULE_PHASE_SHIFT };

/* The end of a flow. Phases count from 1, so that 0 stands for no flow. */
struct arrival {
    uint32_t phase;
    uint32_t host;
};

struct builder {
    const struct plan *plan;
    const struct fabric *fabric;
    uint32_t *arcs; /* of the current flow */
    struct schedule_list *schedules;
    uint32_t phase;
    struct arrival (*lanes)[FABRIC_LANES_MAX]; /* the last flow on each lane of each arc */
    struct arrival *receivers;                 /* the last flow to each host */
    struct arrival *blockers;                  /* those that the current flow must wait for */
    uint32_t *awaited; /* by host and peer: the peer's last phase that the host waited for */
};

static void add_action(struct builder *builder, uint32_t host, uint32_t phase,
                       enum schedule_verb verb, uint32_t peer)
{
    struct schedule_list *schedule = &builder->schedules[host];
    *mem_append(schedule->actions, schedule->count) =
        phase << SCHEDULE_PHASE_SHIFT | (uint32_t)verb << SCHEDULE_PEER_BITS | peer;
}

/* Returns the lane of an arc that has been unused for longest. */
static struct arrival *free_lane(const struct builder *builder, uint32_t arc)
{
    struct arrival *lanes = builder->lanes[arc], *oldest = lanes;
    for (uint32_t i = 1; i < fabric_lanes(&builder->fabric->links[arc / 2]); i++)
        if (lanes[i].phase < oldest->phase)
            oldest = &lanes[i];
    return oldest;
}

/* A host ends its phases in order, so its token for one phase stands for all earlier ones. Leaving
 * those out also means that tokens are awaited in the order in which they are sent. */
static void await_blockers(struct builder *builder, uint32_t host, uint32_t count)
{
    const struct arrival *blockers = builder->blockers;
    uint32_t *awaited = &builder->awaited[host * builder->fabric->rank_count];
    for (uint32_t i = 0; i < count; i++) {
        struct arrival latest = blockers[i];
        for (uint32_t j = i + 1; j < count; j++)
            if (blockers[j].host == latest.host && blockers[j].phase > latest.phase)
                latest = blockers[j];
        if (latest.host == host || latest.phase <= awaited[latest.host])
            continue;
        awaited[latest.host] = latest.phase;
        add_action(builder, latest.host, latest.phase, SCHEDULE_SIGNAL, host);
        add_action(builder, host, builder->phase, SCHEDULE_AWAIT, latest.host);
    }
}

static void add_flow(struct builder *builder, const struct plan_flow *flow)
{
    uint32_t length = paths_of_flow(builder->plan, builder->fabric, flow, builder->arcs);
    for (uint32_t i = 0; i <= length; i++) {
        struct arrival *last =
            i < length ? free_lane(builder, builder->arcs[i]) : &builder->receivers[flow->to];
        builder->blockers[i] = *last;
        *last = (struct arrival){builder->phase, flow->to};
    }
    await_blockers(builder, flow->from, length + 1);
    add_action(builder, flow->from, builder->phase, SCHEDULE_SEND, flow->to);
    add_action(builder, flow->to, builder->phase, SCHEDULE_RECEIVE, flow->from);
}

bool schedule_make(const struct plan *plan, const struct fabric *fabric, const bool *is_used,
                   struct schedule_list *schedules, uint32_t *phases, struct error *error)
{
    uint32_t hosts = fabric->rank_count;
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE void *lanes = mem_array(struct arrival, 2 * fabric->link_count * FABRIC_LANES_MAX);
    AUTO_FREE struct arrival *receivers = mem_array(struct arrival, hosts);
    AUTO_FREE struct arrival *blockers = mem_array(struct arrival, fabric->switch_count);
    AUTO_FREE uint32_t *awaited = mem_array(uint32_t, hosts * hosts);
    struct builder builder = {plan,  fabric,    arcs,     schedules, 0,
                              lanes, receivers, blockers, awaited};
    *phases = 0;
    for (uint32_t phase = 0, i = 0; phase < plan->phase_count; phase++) {
        builder.phase = *phases + 1;
        for (; i < plan->phase_ends[phase]; i++) {
            const struct plan_flow *flow = &plan->flows[i];
            if (!is_used[flow->from] || !is_used[flow->to] || flow->from == flow->to)
                continue;
            if (builder.phase > PHASE_MAX)
                return error_no(error, "the plan has more phases than the limit of %d", PHASE_MAX);
            add_flow(&builder, flow);
            *phases = builder.phase;
        }
    }
    return true;
}

static int compare_actions(const void *a, const void *b)
{
    schedule_action x = *(const schedule_action *)a, y = *(const schedule_action *)b;
    return (x > y) - (x < y);
}

void schedule_sort(struct schedule_list *schedule)
{
    qsort(schedule->actions, schedule->count, sizeof *schedule->actions, compare_actions);
}
