#include "sim/placement/overbook/waitlist.h"

#include "base/mem.h"

struct waiter {
    struct task *task;
    uint64_t sequence; /* how many tasks were added before it */
};

struct unclassified {
    struct waiter waiter;
    struct usage_profile profile;
};

static void close_kind(struct waitlist *waitlist, size_t index)
{
    fifo_free(&waitlist->kinds[index]->waiters);
    free(waitlist->kinds[index]);
    waitlist->kinds[index] = waitlist->kinds[--waitlist->kind_count];
}

void waitlist_free(struct waitlist *waitlist)
{
    while (waitlist->kind_count)
        close_kind(waitlist, 0);
    free(waitlist->kinds);
    fifo_free(&waitlist->overflow);
}

void waitlist_add(struct waitlist *waitlist, struct task *task, const struct usage_profile *profile)
{
    struct unclassified unclassified = {{task, waitlist->added++}, *profile};
    fifo_push(&waitlist->overflow, struct unclassified, unclassified);
}

static void check_node(const struct waitlist *waitlist, struct waitlist_kind *kind, uint32_t node)
{
    kind->feasible_count -= kind->is_feasible[node];
    kind->is_feasible[node] = waitlist->admits(waitlist->context, kind, node);
    kind->feasible_count += kind->is_feasible[node];
}

void waitlist_refresh(struct waitlist *waitlist, uint32_t node)
{
    for (size_t i = 0; i < waitlist->kind_count; i++)
        check_node(waitlist, waitlist->kinds[i], node);
}

static struct waitlist_kind *find_kind(const struct waitlist *waitlist,
                                       const struct usage_profile *profile)
{
    for (size_t i = 0; i < waitlist->kind_count; i++)
        if (usage_is_same(&waitlist->kinds[i]->profile, profile))
            return waitlist->kinds[i];
    return NULL;
}

static struct waitlist_kind *open_kind(struct waitlist *waitlist,
                                       const struct usage_profile *profile)
{
    struct waitlist_kind *kind = mem_alloc(1, sizeof *kind + waitlist->nodes * sizeof(bool));
    kind->profile = *profile;
    for (uint32_t node = 0; node < waitlist->nodes; node++)
        check_node(waitlist, kind, node);
    waitlist->kinds = waitlist->kinds ?: mem_array(struct waitlist_kind *, waitlist->kinds_max);
    return waitlist->kinds[waitlist->kind_count++] = kind;
}

struct waitlist_kind *waitlist_advance(struct waitlist *waitlist)
{
    while (waitlist->overflow.count) {
        const struct unclassified *next = &fifo_at(&waitlist->overflow, struct unclassified, 0);
        struct waitlist_kind *known = find_kind(waitlist, &next->profile);
        if (!known && waitlist->kind_count == waitlist->kinds_max)
            break;
        struct waitlist_kind *kind = known ?: open_kind(waitlist, &next->profile);
        fifo_push(&kind->waiters, struct waiter,
                  fifo_pop(&waitlist->overflow, struct unclassified).waiter);
        if (!known)
            return kind;
    }
    return NULL;
}

struct task *waitlist_first(const struct waitlist_kind *kind)
{
    return fifo_at(&kind->waiters, struct waiter, 0).task;
}

static uint64_t first_sequence(const struct waitlist_kind *kind)
{
    return fifo_at(&kind->waiters, struct waiter, 0).sequence;
}

struct waitlist_kind *waitlist_most_constrained(const struct waitlist *waitlist)
{
    struct waitlist_kind *best = NULL;
    for (size_t i = 0; i < waitlist->kind_count; i++) {
        struct waitlist_kind *kind = waitlist->kinds[i];
        if (kind->feasible_count && (!best || kind->feasible_count < best->feasible_count ||
                                     (kind->feasible_count == best->feasible_count &&
                                      first_sequence(kind) < first_sequence(best))))
            best = kind;
    }
    return best;
}

/* Every task before the oldest has been removed, so any further removals overtook it. */
struct waitlist_kind *waitlist_oldest(const struct waitlist *waitlist, uint64_t *overtaken)
{
    struct waitlist_kind *oldest = NULL;
    for (size_t i = 0; i < waitlist->kind_count; i++)
        if (!oldest || first_sequence(waitlist->kinds[i]) < first_sequence(oldest))
            oldest = waitlist->kinds[i];
    *overtaken = oldest ? waitlist->removed - first_sequence(oldest) : 0;
    return oldest;
}

void waitlist_remove(struct waitlist *waitlist, struct waitlist_kind *kind)
{
    (void)fifo_pop(&kind->waiters, struct waiter);
    waitlist->removed++;
    if (kind->waiters.count)
        return;
    size_t index = 0;
    while (waitlist->kinds[index] != kind)
        index++;
    close_kind(waitlist, index);
}

bool waitlist_drop_blocked(struct waitlist *waitlist)
{
    size_t before = waitlist->kind_count;
    for (size_t i = before; i-- > 0;)
        if (!waitlist->kinds[i]->feasible_count) {
            waitlist->removed += waitlist->kinds[i]->waiters.count;
            close_kind(waitlist, i);
        }
    return waitlist->kind_count < before;
}
