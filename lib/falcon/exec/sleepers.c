#include "falcon/exec/sleepers.h"

#include "base/clock.h"

static loop_callback wake_due;

static void set_wake_timer(struct sleepers *sleepers)
{
    if (sleepers->heap.count)
        loop_set_timer(sleepers->loop, &sleepers->wake_timer, sleepers->heap.entries[0].key,
                       wake_due, sleepers);
}

static void wake_due(void *context)
{
    struct sleepers *sleepers = context;
    int64_t now = clock_now();
    while (sleepers->heap.count && sleepers->heap.entries[0].key <= now) {
        const struct sleeper *sleeper = heap_pop(&sleepers->heap);
        sleeper->woken(sleeper->context);
    }
    set_wake_timer(sleepers);
}

static void wake_cancelled(void *context)
{
    struct sleepers *sleepers = context;
    struct heap all = sleepers->heap;
    sleepers->heap = (struct heap){0};
    for (size_t i = 0; i < all.count; i++) {
        struct sleeper *sleeper = all.entries[i].item;
        heap_push(&sleepers->heap, sleeper->is_cancelled ? 0 : all.entries[i].key, sleeper);
    }
    heap_free(&all);
    wake_due(sleepers);
}

void sleepers_add(struct sleepers *sleepers, struct sleeper *sleeper, int64_t wake_at)
{
    heap_push(&sleepers->heap, wake_at, sleeper);
    set_wake_timer(sleepers);
}

void sleepers_cancel(struct sleepers *sleepers, struct sleeper *sleeper)
{
    sleeper->is_cancelled = true;
    loop_set_timer(sleepers->loop, &sleepers->cancel_timer, 0, wake_cancelled, sleepers);
}

void sleepers_free(struct sleepers *sleepers)
{
    wake_cancelled(sleepers);
    loop_stop_timer(&sleepers->wake_timer);
    loop_stop_timer(&sleepers->cancel_timer);
    heap_free(&sleepers->heap);
}
