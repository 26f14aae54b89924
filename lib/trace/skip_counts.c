#include "trace/skip_counts.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"

void skip_counts_free(struct skip_counts *tally)
{
    for (size_t i = 0; i < tally->count; i++)
        free(tally->entries[i].example);
    free(tally->entries);
    *tally = (struct skip_counts){0};
}

struct skip_counts_entry *skip_counts_add(struct skip_counts *tally, const char *reason,
                                          uint64_t line, uint64_t count)
{
    size_t index = 0;
    while (index < tally->count && strcmp(tally->entries[index].reason, reason) != 0)
        index++;
    if (index == tally->count)
        *mem_append(tally->entries, tally->count) = (struct skip_counts_entry){.reason = reason};
    struct skip_counts_entry *entry = &tally->entries[index];
    entry->count += count;
    if (line && (!entry->line || line < entry->line))
        entry->line = line;
    return entry;
}

const struct skip_counts_entry *skip_counts_first(const struct skip_counts *tally)
{
    const struct skip_counts_entry *first = tally->entries;
    for (size_t i = 1; i < tally->count; i++)
        if (tally->entries[i].line < first->line)
            first = &tally->entries[i];
    return first;
}

bool skip_counts_explain(const struct skip_counts_entry *entry, const char *name, const char *lead,
                         const char *advice, struct error *error)
{
    if (entry->example)
        error_input(error, "%s%s (%s)%s", lead, entry->reason, entry->example, advice);
    else
        error_input(error, "%s%s%s", lead, entry->reason, advice);
    return entry->line ? error_context(error, "%s:%" PRIu64, name, entry->line)
                       : error_context(error, "%s", name);
}
