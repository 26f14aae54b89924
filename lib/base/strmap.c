#include "base/strmap.h"

#include "base/mem.h"

void strmap_free(struct strmap *map)
{
    intern_free(&map->keys);
    free(map->values);
    map->values = NULL;
}

uint32_t *strmap_get(const struct strmap *map, struct span key)
{
    uint32_t index = intern_find(&map->keys, key);
    return index == INTERN_ABSENT ? NULL : &map->values[index];
}

uint32_t *strmap_add(struct strmap *map, struct span key, uint32_t first)
{
    uint32_t count = map->keys.count;
    uint32_t index = intern_add(&map->keys, key);
    if (index == count)
        *mem_append(map->values, count) = first;
    return &map->values[index];
}
