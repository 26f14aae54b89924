/* Keys on shelves, each of which keeps only the last that were put there. A key is on one shelf. */
#pragma once

#include <stdint.h>
#include <sys/queue.h>

struct lru_entry {
    uint64_t key;
    uint32_t shelf;
    uint32_t uses; /* the caller's, and 0 at first */
    int64_t since; /* likewise */
    TAILQ_ENTRY(lru_entry) link;
};

struct lru;

/* `capacity` is that of each shelf, and at least 1. */
struct lru *lru_create(uint32_t shelves, uint32_t capacity);
void lru_destroy(struct lru *lru);

struct lru_entry *lru_find(const struct lru *lru, uint64_t key);

/* Makes a key the newest on `shelf`, which may then drop its oldest. lru_add() takes one that is on
 * no shelf. */
struct lru_entry *lru_add(struct lru *lru, uint64_t key, uint32_t shelf);
void lru_move(struct lru *lru, struct lru_entry *entry, uint32_t shelf);

/* Going through a shelf from its newest. NULL follows the last. */
struct lru_entry *lru_newest(const struct lru *lru, uint32_t shelf);
struct lru_entry *lru_older(const struct lru_entry *entry);
