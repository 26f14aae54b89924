#include "sim/events.h"

#include "base/mem.h"

void events_free(struct events *events)
{
    free(events->heap);
    fifo_free(&events->lane);
}

/* As one number, so that comparing takes no branch. */
static unsigned __int128 key_of(const struct event *event)
{
    return (unsigned __int128)(uint64_t)event->time << 64 | event->order;
}

static void rise(struct event *heap, size_t at, const struct event *event)
{
    for (; at && key_of(event) < key_of(&heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *event;
}

void events_add(struct events *events, struct event event)
{
    if (events->count == events->capacity) {
        events->capacity = events->capacity ? 2 * events->capacity : 64;
        events->heap = mem_resize(events->heap, events->capacity, sizeof event);
    }
    event.order = events->added++;
    rise(events->heap, events->count++, &event);
}

/* The hole sinks all the way, as the event that fills it most likely belongs at the bottom. */
static void drop_first(struct events *events)
{
    struct event *heap = events->heap;
    size_t count = --events->count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += key_of(&heap[child + 1]) < key_of(&heap[child]);
        heap[at] = heap[child];
    }
    if (at < count)
        rise(heap, at, &heap[count]);
}

bool events_take(struct events *events, int64_t limit, struct event *event)
{
    const struct event *turn = events->lane.count ? &fifo_at(&events->lane, struct event, 0) : NULL;
    if (turn && (!events->count || key_of(turn) < key_of(events->heap))) {
        if (turn->time > limit)
            return false;
        *event = fifo_pop(&events->lane, struct event);
        return true;
    }
    if (!events->count || events->heap->time > limit)
        return false;
    *event = *events->heap;
    drop_first(events);
    return true;
}
