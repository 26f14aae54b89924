/* A priority queue as a binary heap: the item with the least key comes first. Start from {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct heap_entry {
    int64_t key;
    void *item;
};

struct heap {
    struct heap_entry *entries; /* the first is the least */
    size_t count;
    size_t capacity;
};

/* Frees the queue, and not its items. */
void heap_free(struct heap *heap);

void heap_push(struct heap *heap, int64_t key, void *item);

/* Removes and returns the first item. The heap must not be empty. */
void *heap_pop(struct heap *heap);
