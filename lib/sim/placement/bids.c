#include "sim/placement/bids.h"

#include <string.h>

#include "base/heap.h"
#include "base/mem.h"

struct bidder {
    uint32_t number;
    const struct utility *utility;
    uint64_t held;
    struct heap waiting; /* by number, so that a killed task regains its place */
};

struct bids bids_create(const struct utilities *utilities)
{
    return (struct bids){.utilities = utilities, .bids = tournament_create(1)};
}

void bids_free(struct bids *bids)
{
    for (uint32_t i = 0; i < bids->count; i++) {
        heap_free(&bids->bidders[i]->waiting);
        free(bids->bidders[i]);
    }
    free(bids->bidders);
    idmap_free(&bids->by_user);
    tournament_free(&bids->bids);
}

static void grow_bids(struct bids *bids)
{
    struct tournament wider = tournament_create(2 * bids->count);
    for (uint32_t i = 0; i < bids->count; i++)
        tournament_set(&wider, i, tournament_key(&bids->bids, i));
    tournament_free(&bids->bids);
    bids->bids = wider;
}

static struct bidder *bidder_of(struct bids *bids, uint64_t user)
{
    struct bidder *bidder = idmap_get(&bids->by_user, user);
    if (bidder)
        return bidder;
    if (bids->count == bids->bids.count)
        grow_bids(bids);
    bidder = mem_new(struct bidder);
    bidder->number = bids->count;
    bidder->utility = utilities_find(bids->utilities, user);
    idmap_put(&bids->by_user, user, bidder);
    bids->bidders = mem_grow(bids->bidders, bids->count, sizeof(struct bidder *));
    return bids->bidders[bids->count++] = bidder;
}

/* The negated bid is the key's upper half, and the task's number its lower half. Floats that are
 * not negative sort in the order of their bits. */
static int64_t key_of(const struct bidder *bidder)
{
    if (!bidder->waiting.count)
        return TOURNAMENT_LAST;
    const struct task *task = bidder->waiting.entries[0].item;
    float bid = utility_margin(bidder->utility, bidder->held, task->cpus);
    uint32_t bits = 0;
    memcpy(&bits, &bid, sizeof bits);
    return (uint32_t)task->number - ((int64_t)bits << 32);
}

static void update_bid(struct bids *bids, const struct bidder *bidder)
{
    int64_t key = key_of(bidder);
    if (key != tournament_key(&bids->bids, bidder->number))
        tournament_set(&bids->bids, bidder->number, key);
}

void bids_add(struct bids *bids, struct task *task)
{
    struct bidder *bidder = bidder_of(bids, task->user);
    heap_push(&bidder->waiting, (int64_t)task->number, task);
    update_bid(bids, bidder);
}

struct task *bids_best(const struct bids *bids)
{
    if (tournament_first_key(&bids->bids) == TOURNAMENT_LAST)
        return NULL;
    return bids->bidders[tournament_first(&bids->bids)]->waiting.entries[0].item;
}

void bids_remove_best(struct bids *bids)
{
    struct bidder *bidder = bids->bidders[tournament_first(&bids->bids)];
    heap_pop(&bidder->waiting);
    update_bid(bids, bidder);
}

void bids_hold(struct bids *bids, uint64_t user, int64_t slots)
{
    struct bidder *bidder = bidder_of(bids, user);
    double before = utility_of(bidder->utility, bidder->held);
    bidder->held += (uint64_t)slots;
    bids->held += (uint64_t)slots;
    bids->income += utility_of(bidder->utility, bidder->held) - before;
    if (!bids->held) /* else rounding errors would earn utility while nothing runs */
        bids->income = 0;
    update_bid(bids, bidder);
}
