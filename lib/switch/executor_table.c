#include "switch/executor_table.h"

#include <string.h>

#include "base/mem.h"
#include "io/escape.h"

/* An entry outlives four announcements, because so many in a row are seldom lost. */
#define ENTRY_TIMEOUT (4 * WIRE_ANNOUNCE_PERIOD + SECOND)

/* Any holder of the token can announce an executor, so the table's size is limited. */
enum { ENTRIES_MAX = 65536 };

struct roster_entry {
    struct address address;
    char *node;
    uint16_t slots; /* 0 once it has left */
    uint32_t busy;
    bool draining;
    uint64_t tags;
    uint64_t id;
    unsigned version;
    int64_t heard_at;
};

static void expire(struct roster *roster, int64_t now)
{
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++) {
        struct roster_entry *entry = roster->entries[i];
        if ((entry->slots || entry->version != WIRE_VERSION) &&
            entry->heard_at > now - ENTRY_TIMEOUT) {
            roster->entries[kept++] = entry;
            continue;
        }
        idmap_remove(&roster->by_address, address_key(entry->address));
        free(entry->node);
        free(entry);
    }
    roster->count = kept;
    roster->expired_at = now;
}

void roster_free(struct roster *roster)
{
    expire(roster, NEVER);
    idmap_free(&roster->by_address);
    free(roster->entries);
}

static void insert(struct roster *roster, struct roster_entry heard)
{
    if (heard.heard_at - roster->expired_at > ENTRY_TIMEOUT)
        expire(roster, heard.heard_at);
    struct roster_entry *entry = idmap_get(&roster->by_address, address_key(heard.address));
    if (!entry && roster->count == ENTRIES_MAX) {
        free(heard.node);
        return;
    }
    if (!entry) {
        entry = mem_new(struct roster_entry);
        idmap_put(&roster->by_address, address_key(heard.address), entry);
        roster->entries = mem_grow(roster->entries, roster->count, sizeof(struct roster_entry *));
        roster->entries[roster->count++] = entry;
    }
    free(entry->node);
    *entry = heard;
}

static void list_suitable(const struct roster *roster, int64_t now, struct wire_packet *census)
{
    census->op = WIRE_COUNTED;
    census->count = 0;
    for (size_t i = 0; i < roster->count && census->count < WIRE_COUNTED_MAX; i++) {
        const struct roster_entry *entry = roster->entries[i];
        if (entry->slots && !entry->draining && !(census->place.tags & ~entry->tags) &&
            entry->heard_at > now - ENTRY_TIMEOUT)
            census->executors[census->count++] = entry->id;
    }
}

bool roster_take(struct roster *roster, struct span frame, uint64_t token, int64_t now,
                 struct frame_sink out)
{
    struct address own;
    struct span payload = {0};
    unsigned version = frame_unwrap(frame, &own, &payload) ? wire_version(payload, token) : 0;
    if (version == WIRE_VERSION && !wire_is_for_control_plane(payload))
        return false;
    struct wire_announcement heard;
    struct wire_packet census;
    if (wire_decode_announcement(payload, token, &heard)) {
        insert(roster, (struct roster_entry){frame_source(frame), escape_to_name(heard.node),
                                             heard.slots, heard.busy, heard.draining, heard.tags,
                                             heard.id, version, now});
        return true;
    }
    if (version == WIRE_VERSION && wire_decode(payload, token, &census) &&
        census.op == WIRE_CENSUS) {
        char datagram[WIRE_SIZE_MAX];
        char reply[FRAME_SIZE_MAX];
        list_suitable(roster, now, &census);
        out.take(out.context, frame_wrap(own, frame_source(frame),
                                         wire_encode(&census, token, datagram), reply));
        return true;
    }
    if (version && version != WIRE_VERSION)
        insert(roster, (struct roster_entry){frame_source(frame), mem_strdup(""),
                                             .version = version, .heard_at = now});
    return false;
}

static int by_node(const void *a, const void *b)
{
    return strverscmp((*(struct roster_entry *const *)a)->node,
                      (*(struct roster_entry *const *)b)->node);
}

void roster_describe(struct roster *roster, json_t *status, int64_t now)
{
    expire(roster, now);
    if (roster->count)
        qsort(roster->entries, roster->count, sizeof(struct roster_entry *), by_node);
    json_t *executors = json_array();
    json_t *refused = json_array();
    json_int_t slots = 0;
    json_int_t busy = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const struct roster_entry *entry = roster->entries[i];
        if (entry->version != WIRE_VERSION) {
            json_array_append_new(refused, json_pack("{ss si si}", "address",
                                                     address_format(entry->address).text,
                                                     "protocol", (int)entry->version, "heard_s",
                                                     (int)((now - entry->heard_at) / SECOND)));
            continue;
        }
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
    if (json_array_size(refused))
        json_object_set(status, "refused", refused);
    json_decref(refused);
}
