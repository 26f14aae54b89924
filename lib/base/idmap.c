#include "base/idmap.h"

#include "base/mem.h"

/* Open addressing with linear probing, at most half full. */
struct idmap_slot {
    uint64_t id;
    void *value; /* NULL in a free slot */
};

void idmap_free(struct idmap *map)
{
    free(map->slots);
    *map = (struct idmap){0};
}

/* Ids often come in a row, and four of them then share a cache line. */
static size_t first_slot(const struct idmap *map, uint64_t id)
{
    return (size_t)((id / 4 * UINT64_C(0x9e3779b97f4a7c15) >> 32) * 4 + id % 4) &
           (map->capacity - 1);
}

/* The slot that holds `id`, or else the free one where it belongs. */
static size_t find(const struct idmap *map, uint64_t id)
{
    size_t at = first_slot(map, id);
    while (map->slots[at].value && map->slots[at].id != id)
        at = (at + 1) & (map->capacity - 1);
    return at;
}

static void grow(struct idmap *map)
{
    struct idmap old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->slots = mem_alloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            map->slots[find(map, old.slots[i].id)] = old.slots[i];
    free(old.slots);
}

void idmap_put(struct idmap *map, uint64_t id, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    map->slots[find(map, id)] = (struct idmap_slot){id, value};
    map->count++;
}

void *idmap_get(const struct idmap *map, uint64_t id)
{
    return map->count ? map->slots[find(map, id)].value : NULL;
}

void *idmap_remove(struct idmap *map, uint64_t id)
{
    size_t hole = map->count ? find(map, id) : 0;
    void *value = map->count ? map->slots[hole].value : NULL;
    if (!value)
        return NULL;
    size_t mask = map->capacity - 1;
    /* Move back each entry whose probe passed through the hole. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - first_slot(map, map->slots[at].id)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}
