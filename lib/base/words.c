#include "base/words.h"

#include <string.h>

#include "base/mem.h"

void words_add(struct buf *words, struct span word)
{
    buf_add(words, word);
    buf_add_byte(words, '\0');
}

bool words_next(struct span *rest, struct span *word)
{
    return span_split(rest, '\0', word);
}

bool words_valid(struct span words)
{
    return words.size == 0 || words.data[words.size - 1] == '\0';
}

char **words_vector(struct span words)
{
    char **vector = NULL;
    size_t count = 0;
    for (struct span word; words_next(&words, &word);)
        *mem_append(vector, count) = (char *)word.data;
    *mem_append(vector, count) = NULL;
    return vector;
}

static bool has_name_of(struct span entries, struct span entry)
{
    size_t size = span_find(entry, '=');
    for (struct span other; words_next(&entries, &other);)
        if (span_find(other, '=') == size && memcmp(other.data, entry.data, size) == 0)
            return true;
    return false;
}

void words_merge_environment(struct buf *out, struct span base, struct span changes)
{
    if (changes.size == 0) {
        buf_add(out, base);
        return;
    }
    struct span entry;
    while (words_next(&base, &entry))
        if (!has_name_of(changes, entry))
            words_add(out, entry);
    while (words_next(&changes, &entry))
        if (!has_name_of(changes, entry))
            words_add(out, entry);
}
