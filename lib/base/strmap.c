#include "base/strmap.h"

#include <search.h>
#include <string.h>

#include "base/mem.h"

struct item {
    struct span key;
    uint32_t value;
    char bytes[];
};

static int compare(const void *left, const void *right)
{
    struct span a = ((const struct item *)left)->key;
    struct span b = ((const struct item *)right)->key;
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    return a.size ? memcmp(a.data, b.data, a.size) : 0;
}

void strmap_free(struct strmap *map)
{
    tdestroy(map->root, free);
    map->root = NULL;
}

uint32_t *strmap_get(const struct strmap *map, struct span key)
{
    struct item **found = tfind(&(struct item){.key = key}, &map->root, compare);
    return found ? &(*found)->value : NULL;
}

uint32_t *strmap_add(struct strmap *map, struct span key, uint32_t first)
{
    uint32_t *value = strmap_get(map, key);
    if (value)
        return value;
    struct item *item = mem_alloc(1, sizeof *item + key.size);
    if (key.size)
        memcpy(item->bytes, key.data, key.size);
    item->key = (struct span){item->bytes, key.size};
    item->value = first;
    mem_check(tsearch(item, &map->root, compare));
    return &item->value;
}
