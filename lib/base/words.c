#include "base/words.h"

#include "base/mem.h"
#include "base/strmap.h"

void words_add(struct buf *words, struct span word)
{
    buf_add(words, word);
    buf_add_byte(words, '\0');
}

void words_add_all(struct buf *words, char *const *vector)
{
    for (; vector && *vector; vector++)
        words_add(words, span_of(*vector));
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

static struct span name_of(struct span entry)
{
    return (struct span){entry.data, span_find(entry, '=')};
}

void words_merge_environment(struct buf *out, struct span base, struct span changes)
{
    if (changes.size == 0) {
        buf_add(out, base);
        return;
    }
    struct strmap changes_left = {0};
    struct span entry;
    for (struct span rest = changes; words_next(&rest, &entry);)
        ++*strmap_add(&changes_left, name_of(entry), 0);
    while (words_next(&base, &entry))
        if (!strmap_get(&changes_left, name_of(entry)))
            words_add(out, entry);
    while (words_next(&changes, &entry))
        if (!--*strmap_get(&changes_left, name_of(entry)))
            words_add(out, entry);
    strmap_free(&changes_left);
}
