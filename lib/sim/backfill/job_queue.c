/* The queue is a treap, ordered along a Z curve through the sizes and the estimate of a request. So
 * the jobs of a subtree are alike, and its least request rules out all of them or few. */
#include "sim/backfill/job_queue.h"

#include <string.h>

#include "base/random.h"

enum { AXES = 5, AXIS_BITS = 12 };

/* Returns 64 times the logarithm of a number, roughly, with its bits AXES apart. */
static uint64_t axis_of(int64_t number)
{
    double real = (double)number + 1;
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    uint64_t logarithm = (bits >> 46) - (UINT64_C(1023) << 6);
    uint64_t spread = 0;
    for (unsigned bit = 0; bit < AXIS_BITS; bit++)
        spread |= (logarithm >> bit & 1) << bit * AXES;
    return spread;
}

static uint64_t key_of(const struct job_queue_request *request)
{
    const struct needs *needs = &request->needs;
    return (uint64_t)needs->is_exclusive << 61 | (uint64_t)needs->is_spread << 60 |
           axis_of(needs->piece.gpus) << 4 | axis_of(needs->pieces) << 3 |
           axis_of(needs->piece.cpus) << 2 | axis_of(request->estimate) << 1 |
           axis_of(needs->piece.memory);
}

static bool is_ahead(struct job_queue_rank a, struct job_queue_rank b)
{
    return a.priority != b.priority ? a.priority > b.priority : a.arrival < b.arrival;
}

/* Returns which child of `parent` leads to `entry`. */
static int side_of(const struct job_queue_entry *entry, const struct job_queue_entry *parent)
{
    return entry->key != parent->key ? entry->key > parent->key
                                     : is_ahead(parent->rank, entry->rank);
}

static bool is_above(const struct job_queue_entry *a, const struct job_queue_entry *b)
{
    return random_mix(a->rank.arrival) > random_mix(b->rank.arrival);
}

static void include(struct job_queue_entry *entry, const struct job_queue_entry *below)
{
    if (is_ahead(below->first_rank, entry->first_rank)) {
        entry->first = below->first;
        entry->first_rank = below->first_rank;
    }
    entry->least.needs = needs_min(&entry->least.needs, &below->least.needs);
    entry->least.estimate = MIN(entry->least.estimate, below->least.estimate);
}

static struct job_queue_entry *summarize(struct job_queue_entry *entry)
{
    entry->first = entry;
    entry->first_rank = entry->rank;
    entry->least = entry->request;
    for (int side = 0; side < 2; side++)
        if (entry->children[side])
            include(entry, entry->children[side]);
    return entry;
}

/* Divides a tree into what lies on either side of `entry`. */
static void split(struct job_queue_entry *tree, const struct job_queue_entry *entry,
                  struct job_queue_entry *halves[2])
{
    if (!tree) {
        halves[0] = halves[1] = NULL;
        return;
    }
    int side = side_of(entry, tree);
    split(tree->children[side], entry, halves);
    tree->children[side] = halves[!side];
    halves[!side] = summarize(tree);
}

void job_queue_add(struct job_queue *queue, struct job_queue_entry *entry)
{
    entry->key = key_of(&entry->request);
    entry->children[0] = entry->children[1] = NULL;
    summarize(entry);
    struct job_queue_entry **place = &queue->root;
    for (; *place && is_above(*place, entry); place = &(*place)->children[side_of(entry, *place)])
        include(*place, entry);
    split(*place, entry, entry->children);
    *place = summarize(entry);
}

static struct job_queue_entry *join(struct job_queue_entry *left, struct job_queue_entry *right)
{
    if (!left || !right)
        return left ?: right;
    if (is_above(left, right)) {
        left->children[1] = join(left->children[1], right);
        return summarize(left);
    }
    right->children[0] = join(left, right->children[0]);
    return summarize(right);
}

static struct job_queue_entry *without(struct job_queue_entry *tree,
                                       const struct job_queue_entry *entry)
{
    if (tree == entry)
        return join(tree->children[0], tree->children[1]);
    int side = side_of(entry, tree);
    tree->children[side] = without(tree->children[side], entry);
    return summarize(tree);
}

void job_queue_remove(struct job_queue *queue, const struct job_queue_entry *entry)
{
    queue->root = without(queue->root, entry);
}

struct search {
    job_queue_test *test;
    void *context;
    struct job_queue_entry *best;
};

static bool would_improve(const struct search *search, struct job_queue_rank rank)
{
    return !search->best || is_ahead(rank, search->best->rank);
}

static void search_in(struct search *search, struct job_queue_entry *tree)
{
    if (!tree || !would_improve(search, tree->first_rank) ||
        !search->test(search->context, &tree->least, true))
        return;
    struct job_queue_entry *const *children = tree->children;
    int side =
        !children[0] || (children[1] && is_ahead(children[1]->first_rank, children[0]->first_rank));
    if (would_improve(search, tree->rank) && search->test(search->context, &tree->request, false))
        search->best = tree;
    search_in(search, children[side]);
    search_in(search, children[!side]);
}

struct job_queue_entry *job_queue_find(const struct job_queue *queue, job_queue_test *test,
                                       void *context)
{
    struct search search = {test, context, NULL};
    search_in(&search, queue->root);
    return search.best;
}
