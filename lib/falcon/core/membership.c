#include "falcon/core/membership.h"

#include <string.h>

#include "base/mem.h"
#include "falcon/proto/fit.h"

#define GOOD_FOR (2 * SECOND)
#define RENEW_AFTER (GOOD_FOR / 4)
#define ASK_PERIOD (20 * MILLISECOND)

struct membership_entry {
    uint64_t tags;
    uint64_t digest; /* of the needs, or 0 if there are none */
    struct amounts needs;
    struct membership_list list;
    int64_t good_until;
    int64_t next_question;
    bool is_wanted;
};

void membership_free(struct membership *membership)
{
    free(membership->entries);
}

void membership_ask(struct wire_packet *packet, uint64_t tags, const struct amounts *needs)
{
    wire_clear(packet, WIRE_CENSUS);
    packet->place.tags = tags;
    packet->ticket = (uint32_t)fit_digest(needs);
    packet->full = needs != NULL;
    packet->tasks[0] = (struct wire_task){0};
    packet->details[0].tags = tags;
    if (needs)
        fit_write_needs(needs, packet->details);
}

bool membership_answers(const struct wire_packet *packet, uint64_t tags, uint64_t digest)
{
    return packet->op == WIRE_COUNTED && packet->place.tags == tags &&
           packet->ticket == (uint32_t)digest;
}

/* Each task may have other needs, so an entry that has long been unused makes way. */
static struct membership_entry *entry_for(struct membership *membership, int64_t now, uint64_t tags,
                                          const struct amounts *needs)
{
    uint64_t digest = fit_digest(needs);
    struct membership_entry *entry = NULL;
    for (size_t i = 0; i < membership->count; i++) {
        struct membership_entry *each = &membership->entries[i];
        if (each->tags == tags && each->digest == digest)
            return each;
        entry = !each->is_wanted && now > each->next_question + GOOD_FOR ? each : entry;
    }
    entry = entry ? entry : mem_append(membership->entries, membership->count);
    *entry = (struct membership_entry){.tags = tags, .digest = digest};
    if (needs)
        entry->needs = *needs;
    return entry;
}

const struct membership_list *membership_look_up(struct membership *membership, int64_t now,
                                                 uint64_t tags, const struct amounts *needs)
{
    struct membership_entry *entry = entry_for(membership, now, tags, needs);
    if (now >= entry->next_question)
        membership->has_question = entry->is_wanted = true;
    return now < entry->good_until ? &entry->list : NULL;
}

void membership_receive(struct membership *membership, int64_t now,
                        const struct wire_packet *packet)
{
    if (packet->op == WIRE_ACK && packet->epoch != membership->epoch) {
        if (membership->epoch)
            membership->trusted_from = now + MEMBERSHIP_LEARNING;
        membership->epoch = packet->epoch;
    }
    struct membership_entry *entry = NULL;
    for (size_t i = 0; packet->op == WIRE_COUNTED && i < membership->count; i++)
        if (membership_answers(packet, membership->entries[i].tags, membership->entries[i].digest))
            entry = &membership->entries[i];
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
        membership_ask(packet, entry->tags, entry->digest ? &entry->needs : NULL);
        return true;
    }
    membership->has_question = false;
    return false;
}
