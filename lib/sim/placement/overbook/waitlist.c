#include "sim/placement/overbook/waitlist.h"

#include "base/mem.h"

struct waiter {
    struct task *task;
    uint64_t turn; /* how many came before it */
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
    fifo_free(&waitlist->behind);
}

void waitlist_add(struct waitlist *waitlist, struct task *task, const struct usage_profile *profile)
{
    struct unclassified unclassified = {{task, waitlist->added++}, *profile};
    fifo_push(&waitlist->behind, struct unclassified, unclassified);
}

static void ask(const struct waitlist *waitlist, struct waitlist_kind *kind, uint32_t node)
{
    kind->taker_count -= kind->is_taken_by[node];
    kind->is_taken_by[node] = waitlist->takes(waitlist->context, kind, node);
    kind->taker_count += kind->is_taken_by[node];
}

void waitlist_review(struct waitlist *waitlist, uint32_t node)
{
    for (size_t i = 0; i < waitlist->kind_count; i++)
        ask(waitlist, waitlist->kinds[i], node);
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
        ask(waitlist, kind, node);
    waitlist->kinds = waitlist->kinds ?: mem_array(struct waitlist_kind *, waitlist->kinds_max);
    return waitlist->kinds[waitlist->kind_count++] = kind;
}

struct waitlist_kind *waitlist_advance(struct waitlist *waitlist)
{
    while (waitlist->behind.count) {
        const struct unclassified *next = &fifo_at(&waitlist->behind, struct unclassified, 0);
        struct waitlist_kind *known = find_kind(waitlist, &next->profile);
        if (!known && waitlist->kind_count == waitlist->kinds_max)
            break;
        struct waitlist_kind *kind = known ?: open_kind(waitlist, &next->profile);
        fifo_push(&kind->waiters, struct waiter,
                  fifo_pop(&waitlist->behind, struct unclassified).waiter);
        if (!known)
            return kind;
    }
    return NULL;
}

struct task *waitlist_first(const struct waitlist_kind *kind)
{
    return fifo_at(&kind->waiters, struct waiter, 0).task;
}

static uint64_t turn_of(const struct waitlist_kind *kind)
{
    return fifo_at(&kind->waiters, struct waiter, 0).turn;
}

struct waitlist_kind *waitlist_most_constrained(const struct waitlist *waitlist)
{
    struct waitlist_kind *best = NULL;
    for (size_t i = 0; i < waitlist->kind_count; i++) {
        struct waitlist_kind *kind = waitlist->kinds[i];
        if (kind->taker_count &&
            (!best || kind->taker_count < best->taker_count ||
             (kind->taker_count == best->taker_count && turn_of(kind) < turn_of(best))))
            best = kind;
    }
    return best;
}

/* All that came before the oldest have been removed, so the rest of those removed came after it. */
struct waitlist_kind *waitlist_oldest(const struct waitlist *waitlist, uint64_t *overtaken)
{
    struct waitlist_kind *oldest = NULL;
    for (size_t i = 0; i < waitlist->kind_count; i++)
        if (!oldest || turn_of(waitlist->kinds[i]) < turn_of(oldest))
            oldest = waitlist->kinds[i];
    *overtaken = oldest ? waitlist->removed - turn_of(oldest) : 0;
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
        if (!waitlist->kinds[i]->taker_count) {
            waitlist->removed += waitlist->kinds[i]->waiters.count;
            close_kind(waitlist, i);
        }
    return waitlist->kind_count < before;
}
