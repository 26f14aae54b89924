#include "sim/events.h"

#include "base/mem.h"

typedef unsigned __int128 key;

/* The order gets the other 34 bits. When they wrap, a few events of one instant may swap. */
enum { INDEX_BITS = 30 };

void events_free(struct events *events)
{
    free(events->heap);
    free(events->pool);
    fifo_free(&events->in_order);
}

static key key_of(const struct event *event)
{
    return (key)(uint64_t)event->time << 64 | event->order << INDEX_BITS;
}

static size_t index_of(key of)
{
    return (size_t)of & ((1U << INDEX_BITS) - 1);
}

static void sift_up(key *heap, size_t at, key moved)
{
    for (; at && moved < heap[(at - 1) / 2]; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = moved;
}

static void grow(struct events *events)
{
    events->capacity += events->capacity / 2 + 64;
    mem_check(events->capacity >> INDEX_BITS ? NULL : events);
    events->heap = mem_resize(events->heap, events->capacity, sizeof(key));
    events->pool = mem_resize(events->pool, events->capacity, sizeof(struct event));
    for (size_t index = events->count; index < events->capacity; index++)
        events->heap[index] = index;
}

struct event *events_add(struct events *events, int64_t time)
{
    if (events->count == events->capacity)
        grow(events);
    size_t index = index_of(events->heap[events->count]);
    struct event *event = &events->pool[index];
    event->time = time;
    event->order = events->added++;
    sift_up(events->heap, events->count++, key_of(event) | index);
    return event;
}

/* Sifts the hole down to a leaf, since the key that fills it most likely belongs there. */
static const struct event *take_from_heap(struct events *events)
{
    key *heap = events->heap;
    size_t index = index_of(heap[0]);
    size_t count = --events->count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += heap[child + 1] < heap[child];
        heap[at] = heap[child];
    }
    if (at < count)
        sift_up(heap, at, heap[count]);
    heap[count] = index;
    return &events->pool[index];
}

const struct event *events_take(struct events *events, int64_t limit)
{
    key beyond = ((key)(uint64_t)limit + 1) << 64;
    key first = events->count && events->heap[0] < beyond ? events->heap[0] : beyond;
    if (events->in_order.count && key_of(&fifo_at(&events->in_order, struct event, 0)) < first)
        return &fifo_pop(&events->in_order, struct event);
    return first < beyond ? take_from_heap(events) : NULL;
}
