#include "ocs/online/fluid.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/tournament.h"
#include "ocs/online/max_min.h"

struct queue {
    struct max_min_pair pair; /* must be first; it is in `rates` while the queue is open */
    double left;              /* bytes of the first transfer, as of its sender's `counted_to` */
    struct fluid_transfer *first;
    struct fluid_transfer *last;
    uint64_t behind; /* bytes of the other transfers */
    int64_t closed_at;
    bool is_open;
};

struct sender {
    int64_t counted_to;
    bool is_listed; /* in `active` */
};

struct fluid {
    enum fluid_kind kind;
    struct fluid_observer observer;
    struct max_min rates;  /* in bytes a nanosecond */
    double epsilon;        /* a remainder this small is a rounding error */
    struct queue **queues; /* by sender and receiver; NULL if empty */
    uint64_t queue_count;
    struct sender *senders;
    uint32_t *active; /* the senders that have had a circuit since fluid_close_all() */
    uint32_t active_count;
    struct tournament next_ends; /* for each sender, when its next transfer ends */
    int64_t longest_gap;
};

struct fluid *fluid_create(enum fluid_kind kind, uint32_t ports, double rate,
                           struct fluid_observer observer)
{
    struct fluid *fluid = mem_new(struct fluid);
    double speed = 1 / optics_time_for(1, rate);
    *fluid = (struct fluid){.kind = kind,
                            .observer = observer,
                            .rates = max_min_create(ports, speed, kind == FLUID_CIRCUITS),
                            .epsilon = speed / 1000,
                            .queues = mem_alloc((size_t)ports * ports, sizeof(struct queue *)),
                            .senders = mem_array(struct sender, ports),
                            .active = mem_array(uint32_t, ports),
                            .next_ends = tournament_create(ports)};
    return fluid;
}

void fluid_destroy(struct fluid *fluid)
{
    if (!fluid)
        return;
    for (struct queue **at = fluid->queues; fluid->queue_count; at++) {
        fluid->queue_count -= *at != NULL;
        free(*at);
    }
    max_min_free(&fluid->rates);
    tournament_free(&fluid->next_ends);
    free(fluid->queues);
    free(fluid->senders);
    free(fluid->active);
    free(fluid);
}

static struct queue **cell_of(const struct fluid *fluid, uint32_t src, uint32_t dst)
{
    return &fluid->queues[(size_t)src * fluid->rates.ports + dst];
}

static struct queue *open_queue(const struct fluid *fluid, uint32_t src, uint32_t index)
{
    return (struct queue *)fluid->rates.ends[src].pairs[index];
}

/* Subtracts what was sent by `now` from a sender's queues. Call it before their rates change. */
static void count_to(struct fluid *fluid, uint32_t src, int64_t now)
{
    double time = (double)(now - fluid->senders[src].counted_to);
    fluid->senders[src].counted_to = now;
    for (uint32_t i = 0; time > 0 && i < fluid->rates.ends[src].count; i++)
        open_queue(fluid, src, i)->left -= open_queue(fluid, src, i)->pair.rate * time;
}

static void find_next_end(struct fluid *fluid, uint32_t src, int64_t now)
{
    double soonest = 2.0 * OPTICS_TIME_MAX;
    uint32_t count = fluid->rates.ends[src].count;
    for (uint32_t i = 0; i < count; i++) {
        const struct queue *queue = open_queue(fluid, src, i);
        if (queue->left - fluid->epsilon < soonest * queue->pair.rate)
            soonest = (queue->left - fluid->epsilon) / queue->pair.rate;
    }
    tournament_set(&fluid->next_ends, src, count ? now + (int64_t)ceil(MAX(soonest, 0)) : NEVER);
}

void fluid_open(struct fluid *fluid, uint32_t src, uint32_t dst, int64_t now)
{
    struct queue *queue = *cell_of(fluid, src, dst);
    if (!queue || queue->is_open)
        return;
    queue->is_open = true;
    queue->first->began = MIN(queue->first->began, now);
    fluid->longest_gap = MAX(fluid->longest_gap, now - queue->closed_at);
    count_to(fluid, src, now);
    max_min_add(&fluid->rates, &queue->pair);
    if (!fluid->senders[src].is_listed)
        fluid->active[fluid->active_count++] = src;
    fluid->senders[src].is_listed = true;
}

static void close_queue(struct fluid *fluid, struct queue *queue, int64_t now)
{
    count_to(fluid, queue->pair.ends[MAX_MIN_SENDER], now);
    max_min_remove(&fluid->rates, &queue->pair);
    queue->is_open = false;
    queue->closed_at = now;
    /* A transfer whose queue closes at the instant that it opened has not begun after all. */
    if (queue->first && queue->first->began == now)
        queue->first->began = NEVER;
}

void fluid_close(struct fluid *fluid, uint32_t src, uint32_t dst, int64_t now)
{
    struct queue *queue = *cell_of(fluid, src, dst);
    if (queue && queue->is_open)
        close_queue(fluid, queue, now);
}

void fluid_close_all(struct fluid *fluid, int64_t now)
{
    while (fluid->active_count) {
        uint32_t src = fluid->active[--fluid->active_count];
        fluid->senders[src].is_listed = false;
        for (uint32_t left = fluid->rates.ends[src].count; left > 0; left--)
            close_queue(fluid, open_queue(fluid, src, left - 1), now);
    }
}

bool fluid_add(struct fluid *fluid, uint32_t src, uint32_t dst, struct fluid_transfer *transfer,
               int64_t now)
{
    struct queue **cell = cell_of(fluid, src, dst);
    transfer->next = NULL;
    transfer->began = NEVER;
    if (*cell) {
        (*cell)->last = (*cell)->last->next = transfer;
        (*cell)->behind += transfer->bytes;
        return false;
    }
    *cell = mem_new(struct queue);
    **cell = (struct queue){.pair.ends = {src, fluid->rates.ports + dst},
                            .left = (double)transfer->bytes,
                            .first = transfer,
                            .last = transfer,
                            .closed_at = now};
    fluid->queue_count++;
    if (fluid->kind == FLUID_PACKETS)
        fluid_open(fluid, src, dst, now);
    return true;
}

uint64_t fluid_backlog(const struct fluid *fluid, uint32_t src, uint32_t dst)
{
    const struct queue *queue = *cell_of(fluid, src, dst);
    return queue ? queue->behind + (uint64_t)ceil(MAX(queue->left, 1)) : 0;
}

int64_t fluid_update(struct fluid *fluid, int64_t now)
{
    struct max_min *rates = &fluid->rates;
    max_min_spread_stale(rates);
    for (uint32_t i = 0; i < rates->stale_count; i++)
        if (rates->stale[i] < rates->ports)
            count_to(fluid, rates->stale[i], now);
    max_min_allocate(rates);
    for (uint32_t i = 0; i < rates->stale_count; i++)
        if (rates->stale[i] < rates->ports)
            find_next_end(fluid, rates->stale[i], now);
    max_min_clear_stale(rates);
    return tournament_first_key(&fluid->next_ends);
}

/* A transfer ends at a whole nanosecond. What was sent beyond its end counts for the next one. */
static void deliver_from(struct fluid *fluid, struct queue *queue, int64_t now)
{
    const struct fluid_observer *observer = &fluid->observer;
    while (queue->first && queue->left <= 2 * fluid->epsilon) {
        struct fluid_transfer *transfer = queue->first;
        queue->first = transfer->next;
        if (queue->first) {
            queue->first->began = now;
            queue->left += (double)queue->first->bytes;
            queue->behind -= queue->first->bytes;
        }
        observer->delivered(observer->owner, transfer, now);
    }
    if (queue->first)
        return;
    uint32_t src = queue->pair.ends[MAX_MIN_SENDER];
    uint32_t dst = queue->pair.ends[MAX_MIN_RECEIVER] - fluid->rates.ports;
    close_queue(fluid, queue, now);
    *cell_of(fluid, src, dst) = NULL;
    fluid->queue_count--;
    free(queue);
    if (observer->drained)
        observer->drained(observer->arbiter, src, dst, now);
}

void fluid_deliver(struct fluid *fluid, int64_t now)
{
    while (tournament_first_key(&fluid->next_ends) <= now) {
        uint32_t src = tournament_first(&fluid->next_ends);
        count_to(fluid, src, now);
        for (uint32_t left = fluid->rates.ends[src].count; left > 0; left--)
            deliver_from(fluid, open_queue(fluid, src, left - 1), now);
        find_next_end(fluid, src, now);
    }
}

int64_t fluid_longest_gap(const struct fluid *fluid)
{
    return fluid->longest_gap;
}
