#include "trace/tally.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->count; i++)
        free(tally->entries[i].example);
    free(tally->entries);
    *tally = (struct tally){0};
}

struct tally_entry *tally_add(struct tally *tally, const char *reason, uint64_t line,
                              uint64_t count)
{
    size_t index = 0;
    while (index < tally->count && strcmp(tally->entries[index].reason, reason) != 0)
        index++;
    if (index == tally->count)
        *mem_append(tally->entries, tally->count) = (struct tally_entry){.reason = reason};
    struct tally_entry *entry = &tally->entries[index];
    entry->count += count;
    if (line && (!entry->line || line < entry->line))
        entry->line = line;
    return entry;
}

const struct tally_entry *tally_first(const struct tally *tally)
{
    const struct tally_entry *first = tally->entries;
    for (size_t i = 1; i < tally->count; i++)
        if (tally->entries[i].line < first->line)
            first = &tally->entries[i];
    return first;
}

bool tally_explain(const struct tally_entry *entry, const char *name, const char *lead,
                   const char *advice, struct error *error)
{
    if (entry->example)
        error_input(error, "%s%s (%s)%s", lead, entry->reason, entry->example, advice);
    else
        error_input(error, "%s%s%s", lead, entry->reason, advice);
    return entry->line ? error_context(error, "%s:%" PRIu64, name, entry->line)
                       : error_context(error, "%s", name);
}
