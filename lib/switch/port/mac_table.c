#include "switch/port/mac_table.h"

#include "base/mem.h"

/* The entries in a set. No choice of keys makes a search longer than this. */
enum { WAYS = 8 };

struct mac_table mac_table_create(size_t capacity)
{
    return (struct mac_table){mem_array(struct mac_entry, capacity), capacity};
}

void mac_table_free(struct mac_table *table)
{
    free(table->entries);
    *table = (struct mac_table){0};
}

static struct mac_entry *set_for(const struct mac_table *table, uint64_t key)
{
    uint64_t hash = (key ^ key >> 24) * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    return table->entries + (hash * WAYS & (table->capacity - 1));
}

struct mac_entry *mac_table_find(const struct mac_table *table, uint64_t key)
{
    struct mac_entry *entries = set_for(table, key);
    for (size_t i = 0; key && i < WAYS; i++)
        if (entries[i].key == key)
            return &entries[i];
    return NULL;
}

static struct mac_entry *victim(struct mac_entry *entries)
{
    struct mac_entry *oldest = entries;
    for (size_t i = 1; oldest->key && i < WAYS; i++)
        if (!entries[i].key || entries[i].heard_at < oldest->heard_at)
            oldest = &entries[i];
    return oldest;
}

void mac_table_put(const struct mac_table *table, struct mac_entry entry)
{
    struct mac_entry *known = mac_table_find(table, entry.key);
    *(known ? known : victim(set_for(table, entry.key))) = entry;
}
