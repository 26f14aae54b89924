/* A queue of items of one size, in a ring that grows. Start from {0}, and name the same type in
 * every call. */
#pragma once

#include <stddef.h>

struct fifo {
    char *items;
    size_t head;
    size_t count;
    size_t capacity; /* a power of two */
};

void fifo_free(struct fifo *fifo);
void fifo_grow(struct fifo *fifo, size_t size);

static inline void *fifo_cell(const struct fifo *fifo, size_t index, size_t size)
{
    return fifo->items + ((fifo->head + index) & (fifo->capacity - 1)) * size;
}

static inline void *fifo_add_cell(struct fifo *fifo, size_t size)
{
    if (fifo->count == fifo->capacity)
        fifo_grow(fifo, size);
    return fifo_cell(fifo, fifo->count++, size);
}

static inline void *fifo_take_cell(struct fifo *fifo, size_t size)
{
    void *first = fifo_cell(fifo, 0, size);
    fifo->head++;
    fifo->count--;
    return first;
}

/* The oldest item is number 0. The queue must hold the item that is asked for. */
#define fifo_at(fifo, type, index) (*(type *)fifo_cell(fifo, index, sizeof(type)))
#define fifo_push(fifo, type, item) (*(type *)fifo_add_cell(fifo, sizeof(type)) = (item))
#define fifo_pop(fifo, type) (*(type *)fifo_take_cell(fifo, sizeof(type)))
