#include "switch/executor_table.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/proto/amounts_json.h"
#include "falcon/proto/fit.h"
#include "io/escape.h"

/* An entry outlives four announcements, because so many in a row are seldom lost. */
#define ENTRY_TIMEOUT (4 * WIRE_ANNOUNCE_PERIOD + SECOND)

/* Any holder of the token can announce an executor, so the table's size is limited. */
enum { ENTRIES_MAX = 65536 };

struct executor_table_entry {
    struct address address;
    char *node;
    uint16_t slots; /* 0 once it has left */
    uint32_t busy;
    bool draining;
    uint64_t tags;
    uint64_t id;
    unsigned version;
    int64_t heard_at;
    struct amounts capacity; /* with the time that was left at `heard_at` */
    struct amounts used;
};

static void expire(struct executor_table *table, int64_t now)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct executor_table_entry *entry = table->entries[i];
        if ((entry->slots || entry->version != WIRE_VERSION) &&
            entry->heard_at > now - ENTRY_TIMEOUT) {
            table->entries[kept++] = entry;
            continue;
        }
        idmap_remove(&table->by_address, address_key(entry->address));
        free(entry->node);
        free(entry);
    }
    table->count = kept;
    table->expired_at = now;
}

void executor_table_free(struct executor_table *table)
{
    expire(table, NEVER);
    idmap_free(&table->by_address);
    free(table->entries);
}

static void insert(struct executor_table *table, struct executor_table_entry heard)
{
    if (heard.heard_at - table->expired_at > ENTRY_TIMEOUT)
        expire(table, heard.heard_at);
    struct executor_table_entry *entry = idmap_get(&table->by_address, address_key(heard.address));
    if (!entry && table->count == ENTRIES_MAX) {
        free(heard.node);
        return;
    }
    if (!entry) {
        entry = mem_new(struct executor_table_entry);
        idmap_put(&table->by_address, address_key(heard.address), entry);
        table->entries =
            mem_grow(table->entries, table->count, sizeof(struct executor_table_entry *));
        table->entries[table->count++] = entry;
    }
    if (heard.slots && (!entry->slots || entry->id != heard.id ||
                        entry->heard_at <= heard.heard_at - ENTRY_TIMEOUT))
        table->roster = (uint32_t)(heard.heard_at / MICROSECOND);
    free(entry->node);
    *entry = heard;
}

static struct amounts capacity_of(const struct executor_table_entry *entry, int64_t now)
{
    struct amounts capacity = entry->capacity;
    if (capacity.time_ns != NEVER)
        capacity.time_ns = MAX(capacity.time_ns - (now - entry->heard_at), 0);
    return capacity;
}

static bool is_large_enough(const struct executor_table_entry *entry, int64_t now,
                            const struct amounts *needs)
{
    struct amounts capacity = capacity_of(entry, now);
    return amounts_fit(needs, &capacity);
}

static void list_suitable(const struct executor_table *table, int64_t now,
                          struct wire_packet *census)
{
    struct amounts needs;
    bool is_sized = census->full;
    if (is_sized)
        fit_read_needs(census->details, &needs);
    census->op = WIRE_COUNTED;
    census->full = false;
    census->epoch = table->roster;
    census->count = 0;
    census->slots = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct executor_table_entry *entry = table->entries[i];
        if (!entry->slots || entry->draining || census->place.tags & ~entry->tags ||
            entry->heard_at <= now - ENTRY_TIMEOUT ||
            (is_sized && !is_large_enough(entry, now, &needs)))
            continue;
        census->slots += entry->slots;
        if (census->count < WIRE_COUNTED_MAX)
            census->executors[census->count++] = entry->id;
    }
}

bool executor_table_take(struct executor_table *table, struct span frame, uint64_t token,
                         int64_t now, struct frame_sink out)
{
    struct address own;
    struct span payload = {0};
    unsigned version = frame_unwrap(frame, &own, &payload) ? wire_version(payload, token) : 0;
    if (version == WIRE_VERSION && !wire_is_for_control_plane(payload))
        return false;
    struct wire_announcement heard;
    struct wire_packet census;
    if (wire_decode_announcement(payload, token, &heard)) {
        insert(table,
               (struct executor_table_entry){frame_source(frame), escape_to_name(heard.node),
                                             heard.slots, heard.busy, heard.draining, heard.tags,
                                             heard.id, version, now, heard.capacity, heard.used});
        return true;
    }
    if (version == WIRE_VERSION && wire_decode(payload, token, &census) &&
        census.op == WIRE_CENSUS) {
        char datagram[WIRE_SIZE_MAX];
        char reply[FRAME_SIZE_MAX];
        list_suitable(table, now, &census);
        out.take(out.context, frame_wrap(own, frame_source(frame),
                                         wire_encode(&census, token, datagram), reply));
        return true;
    }
    if (version && version != WIRE_VERSION)
        insert(table, (struct executor_table_entry){frame_source(frame), mem_strdup(""),
                                                    .version = version, .heard_at = now});
    return false;
}

static int by_node(const void *a, const void *b)
{
    return strverscmp((*(struct executor_table_entry *const *)a)->node,
                      (*(struct executor_table_entry *const *)b)->node);
}

static json_t *describe_entry(const struct executor_table_entry *entry, int64_t now)
{
    struct amounts capacity = capacity_of(entry, now);
    return json_pack("{ss ss si sI sb si so so so*}", "node", entry->node, "address",
                     address_format(entry->address).text, "slots", entry->slots, "busy_slots",
                     (json_int_t)entry->busy, "draining", entry->draining, "heard_s",
                     (int)((now - entry->heard_at) / SECOND), "resources",
                     amounts_to_json(&capacity), "used", amounts_to_json(&entry->used),
                     "time_left_s",
                     capacity.time_ns == NEVER ? NULL : json_integer(capacity.time_ns / SECOND));
}

void executor_table_describe(struct executor_table *table, json_t *status, int64_t now)
{
    expire(table, now);
    if (table->count)
        qsort(table->entries, table->count, sizeof(struct executor_table_entry *), by_node);
    json_t *executors = json_array();
    json_auto_t *refused = json_array();
    json_int_t slots = 0;
    json_int_t busy = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct executor_table_entry *entry = table->entries[i];
        if (entry->version != WIRE_VERSION) {
            json_array_append_new(refused, json_pack("{ss si si}", "address",
                                                     address_format(entry->address).text,
                                                     "protocol", (int)entry->version, "heard_s",
                                                     (int)((now - entry->heard_at) / SECOND)));
            continue;
        }
        slots += entry->slots;
        busy += entry->busy;
        json_array_append_new(executors, describe_entry(entry, now));
    }
    json_object_update_new(status, json_pack("{sI sI so}", "slots", slots, "busy_slots", busy,
                                             "executors", executors));
    if (json_array_size(refused))
        json_object_set(status, "refused", refused);
}
