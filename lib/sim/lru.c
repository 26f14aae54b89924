#include "sim/lru.h"

#include "base/idmap.h"
#include "base/mem.h"

struct cache {
    TAILQ_HEAD(entries, lru_entry) entries;
    uint32_t count;
};

struct lru {
    struct idmap index;
    struct cache *caches;
    uint32_t cache_count;
    uint32_t capacity;
};

struct lru *lru_create(uint32_t caches, uint32_t capacity)
{
    struct lru *lru = mem_new(struct lru);
    *lru = (struct lru){
        .caches = mem_array(struct cache, caches), .cache_count = caches, .capacity = capacity};
    for (uint32_t i = 0; i < caches; i++)
        TAILQ_INIT(&lru->caches[i].entries);
    return lru;
}

void lru_destroy(struct lru *lru)
{
    if (!lru)
        return;
    for (uint32_t i = 0; i < lru->cache_count; i++) {
        for (struct lru_entry *entry = lru_newest(lru, i), *older; entry; entry = older) {
            older = lru_older(entry);
            free(entry);
        }
    }
    idmap_free(&lru->index);
    free(lru->caches);
    free(lru);
}

struct lru_entry *lru_find(const struct lru *lru, uint64_t key)
{
    return idmap_get(&lru->index, key);
}

static void unlink_entry(struct cache *cache, struct lru_entry *entry)
{
    TAILQ_REMOVE(&cache->entries, entry, link);
    cache->count--;
}

static void insert_newest(struct lru *lru, struct lru_entry *entry, uint32_t number)
{
    struct cache *cache = &lru->caches[number];
    entry->cache = number;
    TAILQ_INSERT_HEAD(&cache->entries, entry, link);
    if (++cache->count > lru->capacity) {
        struct lru_entry *oldest = TAILQ_LAST(&cache->entries, entries);
        unlink_entry(cache, oldest);
        free(idmap_remove(&lru->index, oldest->key));
    }
}

struct lru_entry *lru_add(struct lru *lru, uint64_t key, uint32_t cache)
{
    struct lru_entry *entry = mem_new(struct lru_entry);
    entry->key = key;
    idmap_put(&lru->index, key, entry);
    insert_newest(lru, entry, cache);
    return entry;
}

void lru_move(struct lru *lru, struct lru_entry *entry, uint32_t cache)
{
    unlink_entry(&lru->caches[entry->cache], entry);
    insert_newest(lru, entry, cache);
}

struct lru_entry *lru_newest(const struct lru *lru, uint32_t cache)
{
    return TAILQ_FIRST(&lru->caches[cache].entries);
}

struct lru_entry *lru_older(const struct lru_entry *entry)
{
    return TAILQ_NEXT(entry, link);
}
