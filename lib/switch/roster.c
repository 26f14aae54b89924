#include "switch/roster.h"

#include <string.h>

#include "base/escape.h"
#include "base/mem.h"
#include "switch/frame.h"

/* Four announcements in a row are seldom lost. */
#define FORGET_AFTER (4 * WIRE_ANNOUNCE_PERIOD + SECOND)

/* Whoever has the token can announce, so the memory is bounded. */
enum { ENTRIES_MAX = 65536 };

struct roster_entry {
    struct address address;
    char *node;
    uint16_t slots; /* 0 once it has left */
    uint32_t busy;
    bool draining;
    int64_t heard_at;
};

static void tidy(struct roster *roster, int64_t now)
{
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++) {
        struct roster_entry *entry = roster->entries[i];
        if (entry->slots && entry->heard_at > now - FORGET_AFTER) {
            roster->entries[kept++] = entry;
            continue;
        }
        idmap_remove(&roster->by_address, address_key(entry->address));
        free(entry->node);
        free(entry);
    }
    roster->count = kept;
    roster->tidied_at = now;
}

void roster_free(struct roster *roster)
{
    tidy(roster, NEVER);
    idmap_free(&roster->by_address);
    free(roster->entries);
}

bool roster_take(struct roster *roster, struct span frame, uint64_t token, int64_t now)
{
    struct address own;
    struct span payload;
    struct wire_announcement heard;
    if (!frame_unwrap(frame, &own, &payload) || !wire_decode_announcement(payload, token, &heard))
        return false;
    if (now - roster->tidied_at > FORGET_AFTER)
        tidy(roster, now);
    struct address from = frame_source(frame);
    struct roster_entry *entry = idmap_get(&roster->by_address, address_key(from));
    if (!entry && roster->count == ENTRIES_MAX)
        return true;
    if (!entry) {
        entry = mem_new(struct roster_entry);
        idmap_put(&roster->by_address, address_key(from), entry);
        roster->entries = mem_grow(roster->entries, roster->count, sizeof(struct roster_entry *));
        roster->entries[roster->count++] = entry;
    }
    free(entry->node);
    *entry = (struct roster_entry){
        from, escape_to_name(heard.node), heard.slots, heard.busy, heard.draining, now};
    return true;
}

static int by_node(const void *a, const void *b)
{
    return strverscmp((*(struct roster_entry *const *)a)->node,
                      (*(struct roster_entry *const *)b)->node);
}

void roster_describe(struct roster *roster, json_t *status, int64_t now)
{
    tidy(roster, now);
    if (roster->count)
        qsort(roster->entries, roster->count, sizeof(struct roster_entry *), by_node);
    json_t *executors = json_array();
    json_int_t slots = 0;
    json_int_t busy = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const struct roster_entry *entry = roster->entries[i];
        slots += entry->slots;
        busy += entry->busy;
        json_array_append_new(
            executors, json_pack("{ss ss si sI sb si}", "node", entry->node, "address",
                                 address_format(entry->address).text, "slots", entry->slots,
                                 "busy_slots", (json_int_t)entry->busy, "draining", entry->draining,
                                 "heard_s", (int)((now - entry->heard_at) / SECOND)));
    }
    json_object_update_new(status, json_pack("{sI sI so}", "slots", slots, "busy_slots", busy,
                                             "executors", executors));
}
