#include "ocs/online/fluid.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"
#include "base/tournament.h"

/* A packet switch recomputes its rates only when drained queues have left this share of a port's
 * rate unused. That delays it only on a port with over 50 queues, where it saves visiting thousands
 * of queues at the end of each flow. */
#define UNUSED_MAX 0.02

enum { SENDER, RECEIVER };

struct queue {
    double rate;
    uint32_t ends[2];   /* the sender's number; and the receiver's, plus the number of ports */
    uint32_t places[2]; /* its index in the `queues` of each end, while it is open */
    double left;        /* bytes of the first transfer, as of its sender's `counted_to` */
    struct fluid_transfer *first;
    struct fluid_transfer *last;
    uint64_t behind; /* bytes of the other transfers */
    int64_t closed_at;
    fluid_switches switches; /* on which it has a circuit; it is open if there are any */
};

/* The sending or the receiving side of a port. Only the ends that a change has made stale have
 * their rates recomputed. */
struct end {
    struct queue **queues; /* the open ones */
    uint32_t count;
    uint32_t capacity;
    bool is_stale;
    bool is_listed; /* in `active` */
    int64_t counted_to;
    double unused; /* the rate that closed queues have freed since the last allocation */

    /* The rate and the queues that are left during an allocation. */
    double room;
    uint32_t unrated;
};

struct fluid {
    bool is_circuits;    /* so only senders limit the rates */
    fluid_switches used; /* the switches that have ever had a circuit */
    struct fluid_observer observer;
    uint32_t ports;
    double rate;           /* of a port, in bytes a nanosecond */
    double epsilon;        /* a remainder this small is a rounding error */
    struct queue **queues; /* by sender and receiver; NULL if empty */
    uint64_t queue_count;
    struct end *ends; /* the senders, and then the receivers */
    uint32_t *stale;
    uint32_t stale_count;
    uint32_t *active; /* the senders that have had a circuit since the last fluid_close_all() */
    uint32_t active_count;
    struct tournament next_ends; /* for each sender, when its next transfer ends */
};

struct fluid *fluid_create(enum fluid_kind kind, uint32_t ports, double rate,
                           struct fluid_observer observer)
{
    struct fluid *fluid = mem_new(struct fluid);
    double speed = 1 / optics_time_for(1, rate);
    *fluid = (struct fluid){.is_circuits = kind == FLUID_CIRCUITS,
                            .observer = observer,
                            .ports = ports,
                            .rate = speed,
                            .epsilon = speed / 1000,
                            .queues = mem_alloc((size_t)ports * ports, sizeof(struct queue *)),
                            .ends = mem_array(struct end, 2 * (size_t)ports),
                            .stale = mem_array(uint32_t, 2 * (size_t)ports),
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
    for (uint32_t i = 0; i < 2 * fluid->ports; i++)
        free(fluid->ends[i].queues);
    tournament_free(&fluid->next_ends);
    free(fluid->queues);
    free(fluid->ends);
    free(fluid->stale);
    free(fluid->active);
    free(fluid);
}

static struct queue **cell_of(const struct fluid *fluid, uint32_t src, uint32_t dst)
{
    return &fluid->queues[(size_t)src * fluid->ports + dst];
}

static void make_stale(struct fluid *fluid, uint32_t end)
{
    if (!fluid->ends[end].is_stale)
        fluid->stale[fluid->stale_count++] = end;
    fluid->ends[end].is_stale = true;
}

static int last_side(const struct fluid *fluid)
{
    return fluid->is_circuits ? SENDER : RECEIVER;
}

/* A queue has no rate until allocate(). */
static void attach(struct fluid *fluid, struct queue *queue)
{
    queue->rate = 0;
    for (int side = SENDER; side <= last_side(fluid); side++) {
        struct end *end = &fluid->ends[queue->ends[side]];
        if (end->count == end->capacity) {
            end->capacity = 2 * end->capacity + 2;
            end->queues = mem_resize(end->queues, end->capacity, sizeof(struct queue *));
        }
        queue->places[side] = end->count;
        end->queues[end->count++] = queue;
    }
    make_stale(fluid, queue->ends[SENDER]);
}

static void detach(struct fluid *fluid, struct queue *queue)
{
    for (int side = SENDER; side <= last_side(fluid); side++) {
        struct end *end = &fluid->ends[queue->ends[side]];
        struct queue *last = end->queues[--end->count];
        last->places[side] = queue->places[side];
        end->queues[queue->places[side]] = last;
        end->unused += queue->rate;
        if (fluid->is_circuits || end->unused > UNUSED_MAX * fluid->rate)
            make_stale(fluid, queue->ends[side]);
    }
}

/* Marks as stale every end that a chain of open queues joins to a stale one. */
static void spread_stale(struct fluid *fluid)
{
    for (uint32_t i = 0; i < fluid->stale_count; i++) {
        const struct end *end = &fluid->ends[fluid->stale[i]];
        int far = fluid->stale[i] < fluid->ports ? RECEIVER : SENDER;
        for (uint32_t k = 0; k < end->count; k++)
            make_stale(fluid, end->queues[k]->ends[far]);
    }
}

/* Returns a port's fair share as a heap key. The bits of positive doubles sort as integers do. */
static int64_t level_of(const struct end *end)
{
    double level = end->room / end->unrated;
    int64_t bits = 0;
    memcpy(&bits, &level, sizeof bits);
    return bits;
}

/* Progressive filling: the port with the smallest fair share gives it to its unrated queues. That
 * can only raise the shares of other ports, so a port's key is updated when it reaches the top. */
static void fill(struct fluid *fluid, struct heap *levels)
{
    while (levels->count) {
        int64_t old_level = levels->entries[0].key;
        struct end *end = heap_pop(levels);
        if (end->unrated && level_of(end) > old_level) {
            heap_push(levels, level_of(end), end);
            continue;
        }
        int far = end < fluid->ends + fluid->ports ? RECEIVER : SENDER;
        double level = end->unrated ? end->room / end->unrated : 0;
        for (uint32_t k = 0; end->unrated; k++) {
            struct end *other = &fluid->ends[end->queues[k]->ends[far]];
            if (!other->unrated)
                continue;
            end->queues[k]->rate = level;
            other->room -= level;
            other->unrated--;
            end->unrated--;
        }
    }
}

/* On each switch, a sender divides its rate equally among the queues that have a circuit there. */
static void divide_circuits(const struct fluid *fluid, const struct end *end)
{
    if (fluid->used == fluid_switch(0)) {
        for (uint32_t i = 0; i < end->count; i++)
            end->queues[i]->rate = fluid->rate / end->count;
        return;
    }
    uint16_t listeners[OPTICS_SWITCHES_MAX] = {0};
    for (uint32_t i = 0; i < end->count; i++)
        for (fluid_switches left = end->queues[i]->switches; left; left &= left - 1)
            listeners[__builtin_ctzll(left)]++;
    for (uint32_t i = 0; i < end->count; i++) {
        end->queues[i]->rate = 0;
        for (fluid_switches left = end->queues[i]->switches; left; left &= left - 1)
            end->queues[i]->rate += fluid->rate / listeners[__builtin_ctzll(left)];
    }
}

/* Sets the max-min fair rates of the stale ends' queues, on a packet switch. */
static void allocate(struct fluid *fluid)
{
    struct heap levels = {0};
    for (uint32_t i = 0; i < fluid->stale_count; i++) {
        struct end *end = &fluid->ends[fluid->stale[i]];
        end->room = fluid->rate;
        end->unrated = end->count;
        end->unused = 0;
        if (end->count)
            heap_push(&levels, level_of(end), end);
    }
    if (levels.count) {
        fill(fluid, &levels);
        heap_free(&levels);
    }
}

/* Subtracts what was sent by `now` from a sender's queues. Call it before their rates change. */
static inline void count_to(struct fluid *fluid, uint32_t src, int64_t now)
{
    struct end *end = &fluid->ends[src];
    if (now == end->counted_to)
        return;
    double time = (double)(now - end->counted_to);
    end->counted_to = now;
    for (uint32_t i = 0; i < end->count; i++)
        end->queues[i]->left -= end->queues[i]->rate * time;
}

static inline void find_next_end(struct fluid *fluid, uint32_t src, int64_t now)
{
    double soonest = 2.0 * OPTICS_TIME_MAX;
    uint32_t count = fluid->ends[src].count;
    for (uint32_t i = 0; i < count; i++) {
        const struct queue *queue = fluid->ends[src].queues[i];
        if (queue->left - fluid->epsilon < soonest * queue->rate)
            soonest = (queue->left - fluid->epsilon) / queue->rate;
    }
    tournament_set(&fluid->next_ends, src, count ? now + (int64_t)ceil(MAX(soonest, 0)) : NEVER);
}

/* Changes the switches of a queue that stays open. */
static void move_queue(struct fluid *fluid, struct queue *queue, fluid_switches switches)
{
    if (queue->switches != switches)
        make_stale(fluid, queue->ends[SENDER]);
    queue->switches = switches;
}

void fluid_open(struct fluid *fluid, fluid_switches switches, uint32_t src, uint32_t dst,
                int64_t now)
{
    struct queue *queue = *cell_of(fluid, src, dst);
    if (!queue || !switches)
        return;
    fluid->used |= switches;
    if (queue->switches) {
        move_queue(fluid, queue, queue->switches | switches);
        return;
    }
    queue->switches = switches;
    queue->first->began = MIN(queue->first->began, now);
    *fluid->observer.longest_gap = MAX(*fluid->observer.longest_gap, now - queue->closed_at);
    count_to(fluid, src, now);
    attach(fluid, queue);
    if (!fluid->ends[src].is_listed)
        fluid->active[fluid->active_count++] = src;
    fluid->ends[src].is_listed = true;
}

/* Takes an open queue off some switches. */
static inline void close_queue(struct fluid *fluid, struct queue *queue, fluid_switches switches,
                               int64_t now)
{
    if (queue->switches & ~switches) {
        move_queue(fluid, queue, queue->switches & ~switches);
        return;
    }
    count_to(fluid, queue->ends[SENDER], now);
    detach(fluid, queue);
    queue->switches = 0;
    queue->closed_at = now;
    /* A transfer whose queue closes at the instant that it opened has not begun after all. */
    if (queue->first && queue->first->began == now)
        queue->first->began = NEVER;
}

void fluid_close(struct fluid *fluid, fluid_switches switches, uint32_t src, uint32_t dst,
                 int64_t now)
{
    struct queue *queue = *cell_of(fluid, src, dst);
    if (queue && queue->switches)
        close_queue(fluid, queue, switches, now);
}

void fluid_close_all(struct fluid *fluid, fluid_switches switches, int64_t now)
{
    for (uint32_t i = fluid->active_count; i-- > 0;) {
        struct end *end = &fluid->ends[fluid->active[i]];
        for (uint32_t left = end->count; left > 0; left--)
            close_queue(fluid, end->queues[left - 1], switches, now);
        end->is_listed = end->count > 0;
        if (!end->is_listed)
            fluid->active[i] = fluid->active[--fluid->active_count];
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
    **cell = (struct queue){.ends = {src, fluid->ports + dst},
                            .left = (double)transfer->bytes,
                            .first = transfer,
                            .last = transfer,
                            .closed_at = now};
    fluid->queue_count++;
    if (!fluid->is_circuits)
        fluid_open(fluid, fluid_switch(0), src, dst, now);
    return true;
}

uint64_t fluid_backlog(const struct fluid *fluid, uint32_t src, uint32_t dst, int64_t now)
{
    const struct queue *queue = *cell_of(fluid, src, dst);
    if (!queue)
        return 0;
    double sent = queue->switches ? queue->rate * (double)(now - fluid->ends[src].counted_to) : 0;
    return queue->behind + (uint64_t)ceil(MAX(queue->left - sent, 1));
}

/* No sender's circuits depend on another's. */
static void update_circuits(struct fluid *fluid, int64_t now)
{
    while (fluid->stale_count) {
        uint32_t src = fluid->stale[--fluid->stale_count];
        fluid->ends[src].is_stale = false;
        count_to(fluid, src, now);
        divide_circuits(fluid, &fluid->ends[src]);
        find_next_end(fluid, src, now);
    }
}

static void update_packets(struct fluid *fluid, int64_t now)
{
    spread_stale(fluid);
    for (uint32_t i = 0; i < fluid->stale_count; i++)
        if (fluid->stale[i] < fluid->ports)
            count_to(fluid, fluid->stale[i], now);
    allocate(fluid);
    for (uint32_t i = 0; i < fluid->stale_count; i++)
        if (fluid->stale[i] < fluid->ports)
            find_next_end(fluid, fluid->stale[i], now);
    while (fluid->stale_count)
        fluid->ends[fluid->stale[--fluid->stale_count]].is_stale = false;
}

int64_t fluid_update(struct fluid *fluid, int64_t now)
{
    if (fluid->is_circuits)
        update_circuits(fluid, now);
    else
        update_packets(fluid, now);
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
    uint32_t src = queue->ends[SENDER];
    uint32_t dst = queue->ends[RECEIVER] - fluid->ports;
    close_queue(fluid, queue, FLUID_ALL_SWITCHES, now);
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
        for (uint32_t left = fluid->ends[src].count; left > 0; left--)
            deliver_from(fluid, fluid->ends[src].queues[left - 1], now);
        find_next_end(fluid, src, now);
    }
}
