#include "base/heap.h"

#include "base/mem.h"

void heap_free(struct heap *heap)
{
    free(heap->entries);
    *heap = (struct heap){0};
}

void heap_push(struct heap *heap, int64_t key, void *item)
{
    if (heap->count == heap->capacity) {
        heap->capacity = heap->capacity ? 2 * heap->capacity : 16;
        heap->entries = mem_resize(heap->entries, heap->capacity, sizeof *heap->entries);
    }
    size_t at = heap->count++;
    for (; at && heap->entries[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = (struct heap_entry){key, item};
}

void *heap_pop(struct heap *heap)
{
    struct heap_entry *entries = heap->entries;
    void *first = entries[0].item;
    struct heap_entry last = entries[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && entries[child + 1].key < entries[child].key;
        if (last.key <= entries[child].key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return first;
}
