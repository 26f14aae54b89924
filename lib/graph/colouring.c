/* A graph of even degree is split into two halves along closed walks (an Euler partition). A graph
 * of odd degree first gives up a perfect matching, found by the random walks of Goel, Kapralov and
 * Khanna. */
#include "graph/colouring.h"

#include <stdbool.h>
#include <string.h>

#include "base/mem.h"

#define NONE UINT32_MAX

struct edge {
    uint32_t right;
    uint32_t id;
};

struct work {
    uint32_t nodes;
    uint16_t *colours;
    struct random *random;
    uint32_t *partners; /* for each edge */
    uint8_t *sides;     /* for each two edges */
    uint32_t *at_right; /* for each right node */
    uint32_t *matched;  /* for each left node, an edge */
    uint32_t *taken;    /* for each left node, the edge by which a walk last left it */
};

/* Edges pair up at each node: on the left with their neighbour in the array, and on the right
 * with a partner. Those of a pair go to different halves. */
static void halve(const struct work *work, const struct edge *edges, uint32_t count,
                  struct edge *out)
{
    uint32_t *partners = work->partners;
    uint32_t *waiting = work->at_right;
    uint8_t *sides = work->sides;
    for (uint32_t i = 0; i < work->nodes; i++)
        waiting[i] = count; /* a spare element of `partners`, which saves a branch */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = waiting[edges[i].right];
        partners[i] = other;
        partners[other] = i;
        waiting[edges[i].right] = other == count ? i : count;
    }
    memset(sides, 2, count / 2);
    for (uint32_t pair = 0; pair < count / 2; pair++) {
        for (uint32_t i = 2 * pair; sides[i / 2] == 2; i = partners[i ^ 1])
            sides[i / 2] = i & 1;
        out[pair] = edges[2 * pair + sides[pair]];
        out[count / 2 + pair] = edges[2 * pair + !sides[pair]];
    }
}

/* Walks from an unmatched left node to an unmatched right one, and matches along that walk. By
 * keeping only the last way out of each node, it leaves out its loops. */
static void augment(const struct work *work, const struct edge *edges, uint32_t degree,
                    uint32_t start)
{
    uint32_t *owners = work->at_right;
    for (uint32_t node = start; node != NONE; node = owners[edges[work->taken[node]].right]) {
        bool is_matched = work->matched[node] != NONE;
        uint32_t pick = node * degree + random_below(work->random, degree - is_matched);
        work->taken[node] = pick + (pick >= work->matched[node]);
    }
    for (uint32_t node = start; node != NONE;) {
        uint32_t *owner = &owners[edges[work->matched[node] = work->taken[node]].right];
        uint32_t next = *owner;
        *owner = node;
        node = next;
    }
}

/* Gives the colour to a perfect matching, and removes its edges from the array. */
static void take_matching(const struct work *work, struct edge *edges, uint32_t degree,
                          uint16_t colour)
{
    memset(work->at_right, 0xff, work->nodes * sizeof *work->at_right);
    for (uint32_t node = 0; node < work->nodes; node++) {
        work->matched[node] = NONE;
        for (uint32_t i = node * degree; i < (node + 1) * degree; i++) {
            if (work->at_right[edges[i].right] == NONE) {
                work->at_right[edges[i].right] = node;
                work->matched[node] = i;
                break;
            }
        }
    }
    uint32_t *unmatched = work->partners;
    uint32_t count = 0;
    for (uint32_t node = 0; node < work->nodes; node++)
        if (work->matched[node] == NONE)
            unmatched[count++] = node;
    random_shuffle(work->random, unmatched, count);
    for (uint32_t i = 0; i < count; i++)
        augment(work, edges, degree, unmatched[i]);
    for (uint32_t node = 0, kept = 0; node < work->nodes; node++) {
        work->colours[edges[work->matched[node]].id] = colour;
        for (uint32_t i = node * degree; i < (node + 1) * degree - 1; i++)
            edges[kept++] = edges[i + (i >= work->matched[node])];
    }
}

static void solve(const struct work *work, struct edge *edges, struct edge *spare, uint32_t degree,
                  uint16_t first)
{
    if (degree == 1) {
        for (uint32_t i = 0; i < work->nodes; i++)
            work->colours[edges[i].id] = first;
        return;
    }
    if (degree % 2)
        take_matching(work, edges, degree--, first++);
    uint32_t half = work->nodes * (degree / 2);
    halve(work, edges, 2 * half, spare);
    solve(work, spare, edges, degree / 2, first);
    solve(work, spare + half, edges, degree / 2, (uint16_t)(first + degree / 2));
}

void colouring_solve(const uint32_t *right, uint32_t nodes, uint32_t degree, uint16_t *colours,
                     struct random *random)
{
    size_t count = (size_t)nodes * degree;
    AUTO_FREE struct edge *edges = mem_resize(NULL, 2 * count, sizeof *edges);
    AUTO_FREE uint32_t *numbers = mem_resize(NULL, count + 1 + 3 * (size_t)nodes, sizeof *numbers);
    uint32_t *by_node = numbers + count + 1;
    AUTO_FREE uint8_t *sides = mem_resize(NULL, count / 2, 1);
    struct work work = {nodes, colours, random,          numbers,
                        sides, by_node, by_node + nodes, by_node + 2 * (size_t)nodes};
    for (uint32_t i = 0; i < count; i++)
        edges[i] = (struct edge){right[i], i};
    solve(&work, edges, edges + count, degree, 0);
}
