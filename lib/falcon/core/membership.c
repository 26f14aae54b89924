#include "falcon/core/membership.h"

#include <string.h>

#include "base/mem.h"

#define GOOD_FOR (2 * SECOND)
#define RENEW_AFTER (GOOD_FOR / 4)
#define ASK_PERIOD (20 * MILLISECOND)

struct membership_entry {
    uint64_t tags;
    struct membership_list list;
    int64_t good_until;
    int64_t next_question;
    bool is_wanted;
};

void membership_free(struct membership *membership)
{
    free(membership->entries);
}

static struct membership_entry *find(const struct membership *membership, uint64_t tags)
{
    for (size_t i = 0; i < membership->count; i++)
        if (membership->entries[i].tags == tags)
            return &membership->entries[i];
    return NULL;
}

const struct membership_list *membership_look_up(struct membership *membership, int64_t now,
                                                 uint64_t tags)
{
    struct membership_entry *entry = find(membership, tags);
    if (!entry) {
        entry = mem_append(membership->entries, membership->count);
        *entry = (struct membership_entry){.tags = tags};
    }
    if (now >= entry->next_question)
        membership->has_question = entry->is_wanted = true;
    return now < entry->good_until ? &entry->list : NULL;
}

/* A switch that has started again knows an executor only once that has announced itself. */
void membership_receive(struct membership *membership, int64_t now,
                        const struct wire_packet *packet)
{
    if (packet->op == WIRE_ACK && packet->epoch != membership->epoch) {
        if (membership->epoch)
            membership->trusted_from = now + WIRE_ANNOUNCE_PERIOD + SECOND;
        membership->epoch = packet->epoch;
    }
    struct membership_entry *entry =
        packet->op == WIRE_COUNTED ? find(membership, packet->place.tags) : NULL;
    if (!entry)
        return;
    entry->list.count = packet->count;
    memcpy(entry->list.ids, packet->executors, packet->count * sizeof *packet->executors);
    entry->good_until = now < membership->trusted_from ? 0 : now + GOOD_FOR;
    entry->next_question = now + RENEW_AFTER;
}

bool membership_poll(struct membership *membership, int64_t now, struct wire_packet *packet)
{
    for (size_t i = 0; membership->has_question && i < membership->count; i++) {
        struct membership_entry *entry = &membership->entries[i];
        if (!entry->is_wanted)
            continue;
        entry->is_wanted = false;
        entry->next_question = now + ASK_PERIOD;
        wire_clear(packet, WIRE_CENSUS);
        packet->place.tags = entry->tags;
        return true;
    }
    membership->has_question = false;
    return false;
}
