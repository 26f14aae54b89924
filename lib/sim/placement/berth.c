#include "sim/placement/berth.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"

struct berth berth_create(struct fleet *fleet)
{
    return (struct berth){.fleet = fleet,
                          .nodes = mem_array(uint32_t, fleet->sim->nodes_max),
                          .slots = mem_array(uint32_t, fleet->sim->nodes_max)};
}

void berth_free(struct berth *berth)
{
    free(berth->nodes);
    free(berth->slots);
}

static void keep_first(struct berth *berth, uint32_t count)
{
    while (berth->count > count) {
        uint32_t node = berth->nodes[--berth->count];
        berth->lacking += berth->slots[node];
        berth->slots[node] = 0;
    }
}

static void begin(struct berth *berth, const struct task *task)
{
    keep_first(berth, 0);
    berth->lacking = task->cpus;
}

/* How many of the lacking slots, of `memory` each, a node in that state could give. */
static uint32_t room_on(const struct berth *berth, const struct site_node *built,
                        const struct sim_node *state, double memory)
{
    uint32_t room = MIN(state->free, berth->lacking);
    double left = MAX(built->memory * SITE_SLACK - state->memory, 0);
    return room * memory <= left ? room : (uint32_t)(left / memory);
}

static void add(struct berth *berth, uint32_t node, uint32_t slots)
{
    berth->nodes[berth->count++] = node;
    berth->slots[node] = slots;
    berth->lacking -= slots;
}

static void take_from(struct berth *berth, uint32_t node, double memory)
{
    const struct sim *sim = berth->fleet->sim;
    uint32_t room = room_on(berth, site_node(sim->site, node), &sim->node_states[node], memory);
    if (room)
        add(berth, node, room);
}

static void take_awake(struct berth *berth, const struct task *task)
{
    const struct fleet *fleet = berth->fleet;
    double memory = sim_memory(fleet->sim, task);
    begin(berth, task);
    for (uint32_t rank = 0;
         berth->lacking && (rank = fleet_next(fleet, FLEET_OPEN, rank)) < fleet->sim->nodes; rank++)
        take_from(berth, fleet->order[rank], memory);
}

bool berth_find_awake(struct berth *berth, const struct task *task)
{
    const struct fleet *fleet = berth->fleet;
    if (fleet->sim->free_slots - fleet->asleep - fleet->waking < task->cpus)
        return false;
    take_awake(berth, task);
    return !berth->lacking;
}

bool berth_find_any(struct berth *berth, const struct task *task)
{
    const struct fleet *fleet = berth->fleet;
    const struct sim *sim = fleet->sim;
    if (sim->free_slots < task->cpus)
        return false;
    double memory = sim_memory(sim, task);
    take_awake(berth, task);
    for (uint32_t rank = 0; berth->lacking && fleet->waking && rank < sim->nodes; rank++)
        if (sim->node_states[fleet->order[rank]].mode == NODE_WAKING)
            take_from(berth, fleet->order[rank], memory);
    for (uint32_t rank = 0; berth->lacking && fleet->asleep && rank < sim->nodes; rank++)
        if (fleet_can_wake(fleet, fleet->order[rank]))
            take_from(berth, fleet->order[rank], memory);
    return !berth->lacking;
}

/* Some slots of one node, and what they add to its sleep. */
struct piece {
    uint32_t node;
    uint32_t slots;
    double watts;
};

/* Of the nodes not yet chosen that have `least` of the lacking slots, that with the fewest watts
 * for each. If there is none, the watts are infinite. */
static struct piece thriftiest_piece(const struct berth *berth, double memory, uint32_t least)
{
    const struct sim *sim = berth->fleet->sim;
    /* Equal nodes are chosen in order, and the next one stands for all. */
    uint32_t first = sim->site->nodes ? 0 : berth->count;
    uint32_t end = sim->site->nodes ? sim->nodes_max : MIN(first + 1, sim->nodes_max);
    struct piece best = {.slots = 1, .watts = INFINITY};
    for (uint32_t node = first; node < end; node++) {
        const struct site_node *built = site_node(sim->site, node);
        uint32_t room = room_on(berth, built, &(struct sim_node){.free = built->slots}, memory);
        if (!berth->slots[node] && room >= least &&
            fleet_watts(built, room) / room < best.watts / best.slots)
            best = (struct piece){node, room, fleet_watts(built, room)};
    }
    return best;
}

/* A small efficient node is no gain if a larger one is needed anyway, so each step also tries to
 * finish on one node. */
double berth_find_thriftiest(struct berth *berth, const struct task *task)
{
    double memory = sim_memory(berth->fleet->sim, task);
    double least = INFINITY;
    struct piece last = {0};
    uint32_t before_last = 0;
    begin(berth, task);
    for (double watts = berth->fleet->least_watts; berth->lacking && watts < least;) {
        struct piece rest = thriftiest_piece(berth, memory, berth->lacking);
        if (watts + rest.watts < least) {
            least = watts + rest.watts;
            last = rest;
            before_last = berth->count;
        }
        struct piece piece = thriftiest_piece(berth, memory, 1);
        watts += piece.watts;
        if (isfinite(watts))
            add(berth, piece.node, piece.slots);
    }
    keep_first(berth, before_last);
    add(berth, last.node, last.slots);
    return least;
}

bool berth_prepare(struct berth *berth)
{
    struct fleet *fleet = berth->fleet;
    const struct sim *sim = fleet->sim;
    double more = 0;
    for (uint32_t i = 0; i < berth->count; i++) {
        uint32_t node = berth->nodes[i];
        if (node >= sim->nodes)
            return false;
        more += sim_watts_with(sim, node, berth->slots[node]) - sim_watts(sim)[node];
    }
    if (!fleet_save(fleet, more, berth->slots))
        return false;
    for (uint32_t i = 0; i < berth->count; i++)
        if (fleet_can_wake(fleet, berth->nodes[i]))
            fleet_wake(fleet, berth->nodes[i]);
    return true;
}

bool berth_start(struct berth *berth, struct task *task)
{
    struct sim *sim = berth->fleet->sim;
    for (uint32_t i = 0; i < berth->count; i++)
        if (sim->node_states[berth->nodes[i]].mode != NODE_AWAKE)
            return false;
    for (uint32_t i = 0; i < berth->count; i++) {
        uint32_t node = berth->nodes[i];
        for (uint32_t slot = 0; slot < berth->slots[node]; slot++)
            sim_start(sim, task, node, sim->scenario->net_delay);
        fleet_note(berth->fleet, node);
    }
    return true;
}
