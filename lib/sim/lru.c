#include "sim/lru.h"

#include "base/idmap.h"
#include "base/mem.h"

struct shelf {
    TAILQ_HEAD(entries, lru_entry) entries;
    uint32_t count;
};

struct lru {
    struct idmap index;
    struct shelf *shelves;
    uint32_t shelf_count;
    uint32_t capacity;
};

struct lru *lru_create(uint32_t shelves, uint32_t capacity)
{
    struct lru *lru = mem_new(struct lru);
    *lru = (struct lru){
        .shelves = mem_array(struct shelf, shelves), .shelf_count = shelves, .capacity = capacity};
    for (uint32_t i = 0; i < shelves; i++)
        TAILQ_INIT(&lru->shelves[i].entries);
    return lru;
}

void lru_destroy(struct lru *lru)
{
    if (!lru)
        return;
    for (uint32_t i = 0; i < lru->shelf_count; i++) {
        for (struct lru_entry *entry = lru_newest(lru, i), *older; entry; entry = older) {
            older = lru_older(entry);
            free(entry);
        }
    }
    idmap_free(&lru->index);
    free(lru->shelves);
    free(lru);
}

struct lru_entry *lru_find(const struct lru *lru, uint64_t key)
{
    return idmap_get(&lru->index, key);
}

static void take_off(struct shelf *shelf, struct lru_entry *entry)
{
    TAILQ_REMOVE(&shelf->entries, entry, link);
    shelf->count--;
}

static void put_on(struct lru *lru, struct lru_entry *entry, uint32_t number)
{
    struct shelf *shelf = &lru->shelves[number];
    entry->shelf = number;
    TAILQ_INSERT_HEAD(&shelf->entries, entry, link);
    if (++shelf->count > lru->capacity) {
        struct lru_entry *oldest = TAILQ_LAST(&shelf->entries, entries);
        take_off(shelf, oldest);
        free(idmap_remove(&lru->index, oldest->key));
    }
}

struct lru_entry *lru_add(struct lru *lru, uint64_t key, uint32_t shelf)
{
    struct lru_entry *entry = mem_new(struct lru_entry);
    entry->key = key;
    idmap_put(&lru->index, key, entry);
    put_on(lru, entry, shelf);
    return entry;
}

void lru_move(struct lru *lru, struct lru_entry *entry, uint32_t shelf)
{
    take_off(&lru->shelves[entry->shelf], entry);
    put_on(lru, entry, shelf);
}

struct lru_entry *lru_newest(const struct lru *lru, uint32_t shelf)
{
    return TAILQ_FIRST(&lru->shelves[shelf].entries);
}

struct lru_entry *lru_older(const struct lru_entry *entry)
{
    return TAILQ_NEXT(entry, link);
}
