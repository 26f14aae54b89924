#include "sim/placement/market.h"

#include <string.h>

#include "base/heap.h"
#include "base/mem.h"

struct customer {
    uint32_t number;
    const struct utility *utility;
    uint64_t held;
    struct heap waiting; /* by number, so that a killed task regains its place */
};

struct market market_open(struct utilities *utilities)
{
    return (struct market){.utilities = utilities, .bids = tournament_create(1)};
}

void market_close(struct market *market)
{
    for (uint32_t i = 0; i < market->count; i++) {
        heap_free(&market->customers[i]->waiting);
        free(market->customers[i]);
    }
    free(market->customers);
    idmap_free(&market->by_user);
    tournament_free(&market->bids);
    utilities_destroy(market->utilities);
}

static void widen_bids(struct market *market)
{
    struct tournament wider = tournament_create(2 * market->count);
    for (uint32_t i = 0; i < market->count; i++)
        tournament_set(&wider, i, tournament_key(&market->bids, i));
    tournament_free(&market->bids);
    market->bids = wider;
}

static struct customer *customer_of(struct market *market, uint64_t user)
{
    struct customer *customer = idmap_get(&market->by_user, user);
    if (customer)
        return customer;
    if (market->count == market->bids.count)
        widen_bids(market);
    customer = mem_new(struct customer);
    customer->number = market->count;
    customer->utility = utilities_find(market->utilities, user);
    idmap_put(&market->by_user, user, customer);
    market->customers = mem_grow(market->customers, market->count, sizeof(struct customer *));
    return market->customers[market->count++] = customer;
}

/* The bid is the key's upper half, and the task's age its lower. Floats that are not negative are
 * in the order of their bits. */
static int64_t key_of(const struct customer *customer)
{
    if (!customer->waiting.count)
        return TOURNAMENT_LAST;
    const struct task *task = customer->waiting.entries[0].item;
    float bid = utility_margin(customer->utility, customer->held, task->cpus);
    uint32_t bits = 0;
    memcpy(&bits, &bid, sizeof bits);
    return (uint32_t)task->number - ((int64_t)bits << 32);
}

static void bid_anew(struct market *market, const struct customer *customer)
{
    int64_t key = key_of(customer);
    if (key != tournament_key(&market->bids, customer->number))
        tournament_set(&market->bids, customer->number, key);
}

void market_add(struct market *market, struct task *task)
{
    struct customer *customer = customer_of(market, task->user);
    heap_push(&customer->waiting, (int64_t)task->number, task);
    bid_anew(market, customer);
}

struct task *market_best(const struct market *market)
{
    if (tournament_first_key(&market->bids) == TOURNAMENT_LAST)
        return NULL;
    return market->customers[tournament_first(&market->bids)]->waiting.entries[0].item;
}

void market_remove_best(struct market *market)
{
    struct customer *customer = market->customers[tournament_first(&market->bids)];
    heap_pop(&customer->waiting);
    bid_anew(market, customer);
}

void market_hold(struct market *market, uint64_t user, int64_t slots)
{
    struct customer *customer = customer_of(market, user);
    double before = utility_of(customer->utility, customer->held);
    customer->held += (uint64_t)slots;
    market->held += (uint64_t)slots;
    market->income += utility_of(customer->utility, customer->held) - before;
    if (!market->held) /* or rounding would earn something while nothing runs */
        market->income = 0;
    bid_anew(market, customer);
}
