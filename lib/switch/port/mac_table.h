/* A bridge's forwarding table: the MAC address and port at which each sender was last heard. It is
 * a set-associative cache of fixed size, so a new entry may evict the oldest one of its set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct mac_entry {
    uint64_t key; /* a MAC address or an address_key(); 0 in a free entry */
    uint64_t mac;
    int64_t heard_at;
    uint8_t port;
};

struct mac_table {
    struct mac_entry *entries;
    size_t capacity;
};

/* `capacity` is a power of two, and at least 8. */
struct mac_table mac_table_create(size_t capacity);
void mac_table_free(struct mac_table *table);

/* Returns the entry, or NULL. Setting its key to 0 removes it. */
struct mac_entry *mac_table_find(const struct mac_table *table, uint64_t key);

/* Adds an entry, or replaces the one with its key. */
void mac_table_put(const struct mac_table *table, struct mac_entry entry);
