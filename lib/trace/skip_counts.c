#include "trace/skip_counts.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"

void skip_counts_free(struct skip_counts *counts)
{
    for (size_t i = 0; i < counts->count; i++)
        free(counts->entries[i].example);
    free(counts->entries);
    *counts = (struct skip_counts){0};
}

struct skip_counts_entry *skip_counts_add(struct skip_counts *counts, const char *reason,
                                          uint64_t line, uint64_t count)
{
    size_t index = 0;
    while (index < counts->count && strcmp(counts->entries[index].reason, reason) != 0)
        index++;
    if (index == counts->count)
        *mem_append(counts->entries, counts->count) = (struct skip_counts_entry){.reason = reason};
    struct skip_counts_entry *entry = &counts->entries[index];
    entry->count += count;
    if (line && (!entry->line || line < entry->line))
        entry->line = line;
    return entry;
}

const struct skip_counts_entry *skip_counts_first(const struct skip_counts *counts)
{
    const struct skip_counts_entry *first = counts->entries;
    for (size_t i = 1; i < counts->count; i++)
        if (counts->entries[i].line < first->line)
            first = &counts->entries[i];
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
