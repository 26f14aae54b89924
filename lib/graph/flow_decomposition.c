/* A round is a circulation. It is kept from one round to the next. Where the remaining items no
 * longer allow it, it is repaired by sending one unit round an augmenting cycle. */
#include "graph/flow_decomposition.h"

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h>

#include "base/mem.h"

/* Arc N is that of resource N, to or from the one that it lies within. The kinds' arcs follow. */
struct arc {
    uint32_t ends[2];  /* from, to */
    uint32_t left;     /* to carry in this round and the later ones */
    uint32_t capacity; /* 0 for a kind */
    uint32_t flow;     /* in this round */
    bool listed;       /* among the shares */
};

/* An arc of the residual graph. Its `way` is twice the index of the arc, plus 1 if it runs against
 * the direction of the arc. */
struct residual_arc {
    uint32_t way;
    uint32_t to;
};

/* One half of a bidirectional breadth-first search. */
struct frontier {
    uint32_t *queue;
    uint32_t head;
    uint32_t tail;
};

struct visit {
    uint32_t stamp; /* the search's number, plus 1 if its second half came here */
    uint32_t way;
};

struct flow_decomposition {
    struct arc *arcs;
    uint32_t arc_count;
    struct arc *kinds; /* until the start */
    uint32_t kind_count;
    uint32_t resources;
    uint32_t remaining;
    uint32_t *starts; /* of each resource's residual arcs */
    uint32_t *ends;
    struct residual_arc *residuals;
    struct visit *visits;
    uint32_t stamp;
    struct frontier frontiers[2];
    struct flow_decomposition_share *shares;
    uint32_t share_count;
};

struct flow_decomposition *flow_decomposition_create(void)
{
    struct flow_decomposition *rounds = mem_new(struct flow_decomposition);
    *mem_append(rounds->arcs, rounds->arc_count) = (struct arc){0};
    return rounds;
}

void flow_decomposition_destroy(struct flow_decomposition *rounds)
{
    free(rounds->arcs);
    free(rounds->kinds);
    free(rounds->starts);
    free(rounds->ends);
    free(rounds->residuals);
    free(rounds->visits);
    free(rounds->frontiers[0].queue);
    free(rounds->frontiers[1].queue);
    free(rounds->shares);
    free(rounds);
}

uint32_t flow_decomposition_add_resource(struct flow_decomposition *rounds,
                                         enum flow_decomposition_side side, uint32_t within,
                                         uint32_t capacity)
{
    uint32_t index = rounds->arc_count;
    struct arc arc = {.capacity = capacity};
    arc.ends[side] = within;
    arc.ends[!side] = index;
    *mem_append(rounds->arcs, rounds->arc_count) = arc;
    return index;
}

void flow_decomposition_add_items(struct flow_decomposition *rounds, uint32_t leaving,
                                  uint32_t arriving, uint32_t count)
{
    *mem_append(rounds->kinds, rounds->kind_count) =
        (struct arc){{leaving, arriving}, .left = count};
    for (; leaving != FLOW_ROOT; leaving = rounds->arcs[leaving].ends[0])
        rounds->arcs[leaving].left += count;
    for (; arriving != FLOW_ROOT; arriving = rounds->arcs[arriving].ends[1])
        rounds->arcs[arriving].left += count;
}

static void list_residuals(struct flow_decomposition *rounds)
{
    rounds->starts = mem_array(uint32_t, rounds->resources + 1);
    rounds->ends = mem_array(uint32_t, rounds->resources);
    rounds->residuals = mem_array(struct residual_arc, 2 * (size_t)rounds->arc_count);
    for (uint32_t way = 2; way < 2 * rounds->arc_count; way++)
        rounds->starts[rounds->arcs[way / 2].ends[way % 2] + 1]++;
    for (uint32_t i = 0; i < rounds->resources; i++) {
        rounds->starts[i + 1] += rounds->starts[i];
        rounds->ends[i] = rounds->starts[i];
    }
    for (uint32_t way = 2; way < 2 * rounds->arc_count; way++) {
        const uint32_t *ends = rounds->arcs[way / 2].ends;
        rounds->residuals[rounds->ends[ends[way % 2]]++] =
            (struct residual_arc){way, ends[!(way % 2)]};
    }
}

uint32_t flow_decomposition_start(struct flow_decomposition *rounds, uint32_t wanted)
{
    rounds->resources = rounds->arc_count;
    for (uint32_t i = 1; i < rounds->resources; i++)
        if (rounds->arcs[i].left)
            wanted = MAX(wanted, howmany(rounds->arcs[i].left, rounds->arcs[i].capacity));
    for (uint32_t i = 0; i < rounds->kind_count; i++)
        *mem_append(rounds->arcs, rounds->arc_count) = rounds->kinds[i];
    list_residuals(rounds);
    rounds->visits = mem_array(struct visit, rounds->resources);
    rounds->frontiers[0].queue = mem_array(uint32_t, rounds->resources);
    rounds->frontiers[1].queue = mem_array(uint32_t, rounds->resources);
    rounds->shares = mem_array(struct flow_decomposition_share, rounds->kind_count);
    return rounds->remaining = wanted;
}

/* Returns the least that an arc must carry now, if the rest is to fit the later rounds. */
static uint32_t least(const struct flow_decomposition *rounds, const struct arc *arc)
{
    uint64_t later = (uint64_t)arc->capacity * (rounds->remaining - 1);
    return arc->capacity && arc->left > later ? (uint32_t)(arc->left - later) : 0;
}

static bool is_open(const struct flow_decomposition *rounds, uint32_t way)
{
    const struct arc *arc = &rounds->arcs[way / 2];
    if (way % 2)
        return arc->flow > least(rounds, arc);
    return arc->flow < arc->left && (!arc->capacity || arc->flow < arc->capacity);
}

static void push(struct flow_decomposition *rounds, uint32_t way)
{
    struct arc *arc = &rounds->arcs[way / 2];
    arc->flow = way % 2 ? arc->flow - 1 : arc->flow + 1;
    if (way / 2 >= rounds->resources && !arc->listed) {
        arc->listed = true;
        rounds->shares[rounds->share_count++].kind = way / 2 - rounds->resources;
    }
}

/* Takes a step in one half of the search. Returns the way that joins the halves, or 0. */
static uint32_t advance(struct flow_decomposition *rounds, unsigned half)
{
    struct frontier *frontier = &rounds->frontiers[half];
    uint32_t node = frontier->queue[frontier->head++];
    for (uint32_t i = rounds->starts[node]; i < rounds->ends[node]; i++) {
        struct residual_arc residual = rounds->residuals[i];
        struct visit *visit = &rounds->visits[residual.to];
        uint32_t way = residual.way ^ half;
        if (visit->stamp == rounds->stamp + half)
            continue;
        if (!is_open(rounds, way)) {
            if (!rounds->arcs[way / 2].left && !rounds->arcs[way / 2].flow) /* it stays closed */
                rounds->residuals[i--] = rounds->residuals[--rounds->ends[node]];
            continue;
        }
        if (visit->stamp == rounds->stamp + !half)
            return way;
        *visit = (struct visit){rounds->stamp + half, way};
        frontier->queue[frontier->tail++] = residual.to;
    }
    return 0;
}

/* Sends a unit along `way`, and back to its start by the shortest open path. */
static void circulate(struct flow_decomposition *rounds, uint32_t way)
{
    struct frontier *frontiers = rounds->frontiers;
    rounds->stamp += 2;
    for (unsigned half = 0; half < 2; half++) {
        uint32_t node = rounds->arcs[way / 2].ends[(way % 2) == half];
        rounds->visits[node] = (struct visit){rounds->stamp + half, 0};
        frontiers[half].queue[0] = node;
        frontiers[half].head = 0;
        frontiers[half].tail = 1;
    }
    uint32_t bridge = 0;
    while (!bridge) {
        assert(frontiers[0].head < frontiers[0].tail && frontiers[1].head < frontiers[1].tail);
        bridge = advance(rounds, frontiers[1].tail < frontiers[0].tail);
    }
    for (unsigned half = 0; half < 2; half++) {
        uint32_t step = bridge;
        while ((step = rounds->visits[rounds->arcs[step / 2].ends[step % 2 ^ half]].way))
            push(rounds, step);
    }
    push(rounds, bridge);
    push(rounds, way);
}

static void repair(struct flow_decomposition *rounds, uint32_t index)
{
    const struct arc *arc = &rounds->arcs[index];
    while (arc->flow > arc->left)
        circulate(rounds, 2 * index + 1);
    while (arc->flow < least(rounds, arc))
        circulate(rounds, 2 * index);
}

uint32_t flow_decomposition_next(struct flow_decomposition *rounds,
                                 const struct flow_decomposition_share **shares)
{
    struct arc *kinds = &rounds->arcs[rounds->resources];
    for (uint32_t i = 0; i < rounds->share_count; i++)
        repair(rounds, rounds->resources + rounds->shares[i].kind);
    for (uint32_t i = 1; i < rounds->resources; i++)
        repair(rounds, i);

    for (uint32_t i = 1; i < rounds->resources; i++)
        rounds->arcs[i].left -= rounds->arcs[i].flow;
    uint32_t count = 0;
    for (uint32_t i = 0; i < rounds->share_count; i++) {
        struct arc *arc = &kinds[rounds->shares[i].kind];
        arc->left -= arc->flow;
        arc->listed = arc->flow > 0;
        if (arc->flow)
            rounds->shares[count++] =
                (struct flow_decomposition_share){rounds->shares[i].kind, arc->flow};
    }
    rounds->remaining--;
    *shares = rounds->shares;
    return rounds->share_count = count;
}
