/* A set of least-recently-used (LRU) caches with one index. A key is in at most one cache. */
#pragma once

#include <stdint.h>
#include <sys/queue.h>

struct lru_entry {
    uint64_t key;
    uint32_t cache;
    uint32_t uses; /* the caller's, and 0 at first */
    int64_t since; /* likewise */
    TAILQ_ENTRY(lru_entry) link;
};

struct lru;

/* `capacity` is that of each cache, and at least 1. */
struct lru *lru_create(uint32_t caches, uint32_t capacity);
void lru_destroy(struct lru *lru);

struct lru_entry *lru_find(const struct lru *lru, uint64_t key);

/* These make a key the newest in `cache`, which may evict its oldest. Only a new key is added. */
struct lru_entry *lru_add(struct lru *lru, uint64_t key, uint32_t cache);
void lru_move(struct lru *lru, struct lru_entry *entry, uint32_t cache);

/* These iterate over a cache, from its newest entry to NULL. */
struct lru_entry *lru_newest(const struct lru *lru, uint32_t cache);
struct lru_entry *lru_older(const struct lru_entry *entry);
