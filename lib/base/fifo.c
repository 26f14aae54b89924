#include "base/fifo.h"

#include <string.h>

#include "base/mem.h"

void fifo_free(struct fifo *fifo)
{
    free(fifo->items);
    *fifo = (struct fifo){0};
}

/* The ring is full, so the items before its head are the newest. They move up behind the rest. */
void fifo_grow(struct fifo *fifo, size_t size)
{
    size_t old = fifo->capacity;
    fifo->head = old ? fifo->head & (old - 1) : 0;
    fifo->capacity = old ? 2 * old : 4;
    fifo->items = mem_resize(fifo->items, fifo->capacity, size);
    memcpy(fifo->items + old * size, fifo->items, fifo->head * size);
}
