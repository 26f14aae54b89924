#include "falcon/core/census.h"

#include <string.h>

#include "base/mem.h"

#define GOOD_FOR (2 * SECOND)
#define RENEW_AFTER (GOOD_FOR / 4)
#define ASK_PERIOD (20 * MILLISECOND)

struct census_entry {
    uint64_t tags;
    struct census_list list;
    int64_t good_until;
    int64_t next_question;
    bool is_wanted;
};

void census_free(struct census *census)
{
    free(census->entries);
}

static struct census_entry *find(const struct census *census, uint64_t tags)
{
    for (size_t i = 0; i < census->count; i++)
        if (census->entries[i].tags == tags)
            return &census->entries[i];
    return NULL;
}

const struct census_list *census_look_up(struct census *census, int64_t now, uint64_t tags)
{
    struct census_entry *entry = find(census, tags);
    if (!entry) {
        entry = mem_append(census->entries, census->count);
        *entry = (struct census_entry){.tags = tags};
    }
    if (now >= entry->next_question)
        census->has_question = entry->is_wanted = true;
    return now < entry->good_until ? &entry->list : NULL;
}

/* A switch that has started again knows an executor only once that has announced itself. */
void census_receive(struct census *census, int64_t now, const struct wire_packet *packet)
{
    if (packet->op == WIRE_ACK && packet->epoch != census->epoch) {
        if (census->epoch)
            census->trusted_from = now + WIRE_ANNOUNCE_PERIOD + SECOND;
        census->epoch = packet->epoch;
    }
    struct census_entry *entry =
        packet->op == WIRE_COUNTED ? find(census, packet->place.tags) : NULL;
    if (!entry)
        return;
    entry->list.count = packet->count;
    memcpy(entry->list.ids, packet->executors, packet->count * sizeof *packet->executors);
    entry->good_until = now < census->trusted_from ? 0 : now + GOOD_FOR;
    entry->next_question = now + RENEW_AFTER;
}

bool census_poll(struct census *census, int64_t now, struct wire_packet *packet)
{
    for (size_t i = 0; census->has_question && i < census->count; i++) {
        struct census_entry *entry = &census->entries[i];
        if (!entry->is_wanted)
            continue;
        entry->is_wanted = false;
        entry->next_question = now + ASK_PERIOD;
        wire_clear(packet, WIRE_CENSUS);
        packet->place.tags = entry->tags;
        return true;
    }
    census->has_question = false;
    return false;
}
