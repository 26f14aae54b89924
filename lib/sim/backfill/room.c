#include "sim/backfill/room.h"

#include "base/mem.h"

/* The run that starts at `room->nodes` is empty, and only marks the end. */
struct room_run {
    uint32_t end;
    uint32_t previous;
    uint32_t borders; /* the shares that begin or end at its first node, and 1 if sizes differ */
    uint32_t watched; /* the watched job's pieces that fit on each node in ROOM_LATER */
    struct amount size;
    struct amount free[ROOM_VIEWS];
};

enum { WORD = 64 };

struct room room_create(uint32_t most)
{
    return (struct room){.runs = mem_array(struct room_run, (size_t)most + 1),
                         .open = mem_array(uint64_t, most / WORD + 1),
                         .open_words = mem_array(uint64_t, most / WORD / WORD + 2)};
}

void room_free(struct room *room)
{
    free(room->runs);
    free(room->open);
    free(room->open_words);
}

static void set_bit(uint64_t *words, uint32_t number, bool value)
{
    uint64_t *word = &words[number / WORD];
    *word = (*word & ~(UINT64_C(1) << number % WORD)) | (uint64_t)value << number % WORD;
}

/* Every change to ROOM_NOW, and to where runs begin, comes through here. */
static void set_open(struct room *room, uint32_t first, bool is_open)
{
    room->counted.node = 0;
    room->counted.pieces = 0;
    set_bit(room->open, first, is_open);
    set_bit(room->open_words, first / WORD, room->open[first / WORD]);
}

/* Returns the first run from `node` on that may have a cpu free in `view`, or `room->nodes`. */
static inline uint32_t next_run(const struct room *room, enum room_view view, uint32_t node)
{
    if (view != ROOM_NOW)
        return node;
    uint64_t bits = room->open[node / WORD] >> node % WORD;
    if (bits)
        return node + (uint32_t)__builtin_ctzll(bits);
    for (uint32_t word = node / WORD + 1; word * WORD < room->nodes; word += WORD - word % WORD) {
        bits = room->open_words[word / WORD] >> word % WORD;
        if (bits) {
            word += (uint32_t)__builtin_ctzll(bits);
            return word * WORD + (uint32_t)__builtin_ctzll(room->open[word]);
        }
    }
    return room->nodes;
}

/* Returns where next_run() goes on after a run. In ROOM_NOW only a run's first node has a bit, so
 * the search need not wait for the run to come from memory. */
static uint32_t past_run(const struct room *room, enum room_view view, uint32_t first)
{
    return view == ROOM_NOW ? first + 1 : room->runs[first].end;
}

static struct room_total add_to_total(struct room_total total, int64_t times, struct amount each)
{
    return (struct room_total){total.cpus + times * each.cpus, total.gpus + times * each.gpus,
                               total.memory + (__int128)times * each.memory};
}

static int64_t watched_in(const struct room *room, const struct room_run *run, struct amount free)
{
    return room->watched.pieces ? needs_pieces_in(&room->watched, free, run->size) : 0;
}

/* Brings the count of the watched job's pieces up to date for one run. */
static inline void recount(struct room *room, uint32_t first)
{
    struct room_run *run = &room->runs[first];
    int64_t pieces = watched_in(room, run, run->free[ROOM_LATER]);
    room->watched_pieces += (run->end - first) * (pieces - run->watched);
    run->watched = (uint32_t)pieces;
}

void room_add_nodes(struct room *room, uint32_t count, struct amount size)
{
    uint32_t first = room->nodes;
    struct room_run *run = &room->runs[first];
    room->nodes += count;
    *run =
        (struct room_run){room->nodes, run->previous, run->borders + !first, 0, size, {size, size}};
    room->runs[room->nodes] = (struct room_run){.previous = first, .borders = 1};
    set_open(room, first, true);
    for (enum room_view view = ROOM_NOW; view <= ROOM_LATER; view++)
        room->free[view] = add_to_total(room->free[view], count, size);
    recount(room, first);
}

static bool is_same(const struct needs *a, const struct needs *b)
{
    return amount_equals(a->piece, b->piece) && a->is_spread == b->is_spread &&
           a->is_exclusive == b->is_exclusive;
}

void room_watch(struct room *room, const struct needs *needs)
{
    bool is_counted = is_same(&room->watched, needs);
    room->watched = *needs;
    if (is_counted)
        return;
    for (uint32_t node = 0; node < room->nodes; node = room->runs[node].end)
        recount(room, node);
}

static struct amount taken_by(const struct needs *needs, int64_t pieces, const struct room_run *run)
{
    return needs->is_exclusive ? run->size : amount_add((struct amount){0}, pieces, needs->piece);
}

/* Returns how many pieces a node can take now, if that may cost the watched job `spare`. */
static inline int64_t pieces_beside(const struct room *room, const struct room_run *run,
                                    const struct needs *needs, int64_t spare)
{
    int64_t pieces = needs_pieces_in(needs, run->free[ROOM_NOW], run->size);
    int64_t kept = pieces ? run->watched - spare : 0;
    if (kept <= 0)
        return pieces;
    if (needs->is_exclusive || room->watched.is_exclusive)
        return 0;
    return MIN(pieces, amount_count(needs->piece,
                                    amount_add(run->free[ROOM_LATER], -kept, room->watched.piece)));
}

static struct room_total total_less(struct room_total free, const struct needs *needs)
{
    return (struct room_total){free.cpus - needs->cpus, free.gpus - needs->gpus,
                               free.memory - (__int128)needs->pieces * needs->piece.memory};
}

static bool has_total(struct room_total free, const struct needs *needs)
{
    struct room_total left = total_less(free, needs);
    return left.cpus >= 0 && left.gpus >= 0 && left.memory >= 0;
}

bool room_fits(struct room *room, enum room_view view, const struct needs *needs)
{
    if (view != ROOM_WINDOW && !has_total(room->free[view], needs))
        return false;
    struct room_count count = {.needs = *needs};
    if (view == ROOM_NOW && is_same(&room->counted.needs, needs))
        count = room->counted;
    while (count.pieces < needs->pieces &&
           (count.node = next_run(room, view, count.node)) < room->nodes) {
        const struct room_run *run = &room->runs[count.node];
        count.pieces +=
            (run->end - count.node) * needs_pieces_in(needs, run->free[view], run->size);
        count.node = past_run(room, view, count.node);
    }
    if (view == ROOM_NOW)
        room->counted = count;
    return count.pieces >= needs->pieces;
}

bool room_may_fit_beside(const struct room *room, const struct needs *needs)
{
    if (!has_total(room->free[ROOM_NOW], needs) ||
        !has_total(total_less(room->free[ROOM_LATER], &room->watched), needs))
        return false;
    int64_t spare = room->watched_pieces - room->watched.pieces;
    /* Some pieces cost the watched job nothing. At most `spare` nodes can take more than those. */
    int64_t costless = 0, costly = 0, most_costly = 0;
    for (uint32_t node = 0; (node = next_run(room, ROOM_NOW, node)) < room->nodes;) {
        const struct room_run *run = &room->runs[node];
        int64_t all = pieces_beside(room, run, needs, spare);
        int64_t free = all && spare ? pieces_beside(room, run, needs, 0) : all;
        costless += (run->end - node) * free;
        costly += (run->end - node) * (all - free);
        most_costly = MAX(most_costly, all - free);
        if (costless + MIN(costly, spare * most_costly) >= needs->pieces)
            return true;
        node = past_run(room, ROOM_NOW, node);
    }
    return false;
}

static void add_share(struct room_booking *booking, struct room_share share)
{
    struct room_share *last = booking->count ? &booking->shares[booking->count - 1] : NULL;
    if (last && last->end == share.first && amount_equals(last->each, share.each)) {
        last->end = share.end;
        return;
    }
    if (booking->count == booking->capacity) {
        booking->capacity = 2 * booking->capacity + 1;
        booking->shares = mem_resize(booking->shares, booking->capacity, sizeof share);
    }
    booking->shares[booking->count++] = share;
}

/* Where a total does not divide evenly, the first pieces are the larger ones. This sets `*each` for
 * the piece after `placed` others, and returns for how many pieces that holds. */
static int64_t divide(int64_t total, int64_t pieces, int64_t placed, int64_t *each)
{
    int64_t larger = total % pieces;
    *each = total / pieces + (placed < larger);
    return (placed < larger ? larger : pieces) - placed;
}

/* The state of a search for nodes. */
struct choice {
    const struct needs *needs;
    enum room_view view;
    bool is_beside;
    int64_t left;  /* pieces */
    int64_t spare; /* pieces of the watched job, if `is_beside` */
};

/* Books nodes of a run from `node` on that all take the same, and returns how many. */
static uint32_t book_alike(const struct room *room, const struct room_run *run, uint32_t node,
                           struct choice *choice, struct room_booking *booking)
{
    const struct needs *needs = choice->needs;
    int64_t pieces = choice->is_beside ? pieces_beside(room, run, needs, choice->spare)
                                       : needs_pieces_in(needs, run->free[choice->view], run->size);
    pieces = MIN(pieces, choice->left);
    if (!pieces)
        return 0;
    struct amount each = taken_by(needs, pieces, run);
    int64_t nodes = run->end - node;
    if (nodes * pieces > choice->left)
        nodes = choice->left / pieces;
    int64_t cost = 0;
    if (choice->is_beside)
        cost = run->watched - watched_in(room, run, amount_add(run->free[ROOM_LATER], -1, each));
    if (cost && nodes * cost > choice->spare)
        nodes = choice->spare / cost;
    if (needs->is_spread && !needs->is_exclusive) {
        int64_t placed = needs->pieces - choice->left;
        int64_t by_cpus = divide(needs->cpus, needs->pieces, placed, &each.cpus);
        int64_t by_gpus = divide(needs->gpus, needs->pieces, placed, &each.gpus);
        nodes = MIN(nodes, MIN(by_cpus, by_gpus));
    }
    add_share(booking, (struct room_share){node, node + (uint32_t)nodes, each});
    choice->left -= nodes * pieces;
    choice->spare -= nodes * cost;
    return (uint32_t)nodes;
}

static bool choose(const struct room *room, struct choice choice, struct room_booking *booking)
{
    booking->count = 0;
    for (uint32_t node = 0;
         choice.left && (node = next_run(room, choice.view, node)) < room->nodes;) {
        const struct room_run *run = &room->runs[node];
        for (uint32_t at = node, booked = 1; booked && choice.left && at < run->end; at += booked)
            booked = book_alike(room, run, at, &choice, booking);
        node = past_run(room, choice.view, node);
    }
    return !choice.left;
}

bool room_choose(const struct room *room, enum room_view view, const struct needs *needs,
                 struct room_booking *booking)
{
    return (view == ROOM_WINDOW || has_total(room->free[view], needs)) &&
           choose(room, (struct choice){needs, view, .left = needs->pieces}, booking);
}

bool room_choose_beside(const struct room *room, const struct needs *needs,
                        struct room_booking *booking)
{
    int64_t spare = room->watched_pieces - room->watched.pieces;
    return choose(room, (struct choice){needs, ROOM_NOW, true, needs->pieces, spare}, booking);
}

/* A share begins where a run does, or where the share before it ends. */
void room_enter(struct room *room, const struct room_booking *booking)
{
    for (uint32_t i = 0; i < booking->count; i++) {
        const struct room_share *share = &booking->shares[i];
        uint32_t last = share->first;
        while (room->runs[last].end < share->end)
            last = room->runs[last].end;
        struct room_run *run = &room->runs[last], *rest = &room->runs[share->end];
        if (run->end > share->end) {
            *rest = *run;
            rest->previous = last;
            rest->borders = 0;
            room->runs[rest->end].previous = run->end = share->end;
            set_open(room, share->end, rest->free[ROOM_NOW].cpus > 0);
        }
        room->runs[share->first].borders++;
        rest->borders++;
    }
}

static void drop_border(struct room *room, uint32_t node)
{
    struct room_run *run = &room->runs[node];
    if (--run->borders)
        return;
    room->runs[run->previous].end = run->end;
    room->runs[run->end].previous = run->previous;
    set_open(room, node, false);
}

void room_leave(struct room *room, const struct room_booking *booking)
{
    for (uint32_t i = 0; i < booking->count; i++) {
        drop_border(room, booking->shares[i].first);
        drop_border(room, booking->shares[i].end);
    }
}

void room_take(struct room *room, enum room_view view, const struct room_booking *booking, int sign)
{
    for (uint32_t i = 0; i < booking->count; i++) {
        const struct room_share *share = &booking->shares[i];
        room->free[view] = add_to_total(room->free[view],
                                        -sign * (int64_t)(share->end - share->first), share->each);
        for (uint32_t node = share->first; node < share->end; node = room->runs[node].end) {
            struct room_run *run = &room->runs[node];
            run->free[view] = amount_add(run->free[view], -sign, share->each);
            if (view == ROOM_NOW)
                set_open(room, node, run->free[view].cpus > 0);
            else
                recount(room, node);
        }
    }
}

void room_open_window(struct room *room)
{
    for (uint32_t node = 0; node < room->nodes; node = room->runs[node].end)
        room->runs[node].free[ROOM_WINDOW] = room->runs[node].free[ROOM_LATER];
}

void room_narrow_window(struct room *room, const struct room_booking *booking)
{
    for (uint32_t i = 0; i < booking->count; i++) {
        const struct room_share *share = &booking->shares[i];
        for (uint32_t node = share->first; node < share->end; node = room->runs[node].end) {
            struct amount *free = room->runs[node].free;
            free[ROOM_WINDOW] = amount_min(free[ROOM_WINDOW], free[ROOM_LATER]);
        }
    }
}

struct room_total room_total_of(const struct room_booking *booking)
{
    struct room_total total = {0};
    for (uint32_t i = 0; i < booking->count; i++)
        total = add_to_total(total, booking->shares[i].end - booking->shares[i].first,
                             booking->shares[i].each);
    return total;
}
