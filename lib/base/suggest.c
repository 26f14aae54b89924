#include "base/suggest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

/* An edit costs more than any part of a name that is left over, since people shorten long names. */
enum { EDIT = 1024, WANTED_MAX = 256 };

/* The fewest edits that turn `wanted` into some part of `name`, whatever the case. */
static size_t edits_to_part(struct span wanted, const char *name)
{
    size_t column[WANTED_MAX + 1];
    size_t size = MIN(wanted.size, WANTED_MAX);
    for (size_t i = 0; i <= size; i++)
        column[i] = i;
    size_t fewest = size;
    for (; *name; name++) {
        size_t diagonal = 0;
        for (size_t i = 1; i <= size; i++) {
            bool differ =
                tolower((unsigned char)wanted.data[i - 1]) != tolower((unsigned char)*name);
            size_t best = MIN(diagonal + differ, MIN(column[i], column[i - 1]) + 1);
            diagonal = column[i];
            column[i] = best;
        }
        fewest = MIN(fewest, column[size]);
    }
    return fewest;
}

void suggest_consider(struct suggest *suggest, const char *name)
{
    size_t size = strlen(name);
    size_t spare = MAX(size, suggest->wanted.size) - MIN(size, suggest->wanted.size);
    size_t distance = edits_to_part(suggest->wanted, name) * EDIT + MIN(spare, EDIT - 1);
    for (size_t i = 0; i < SUGGEST_COUNT; i++) {
        if (suggest->names[i] && suggest->distances[i] <= distance)
            continue;
        for (size_t later = SUGGEST_COUNT - 1; later > i; later--) {
            suggest->names[later] = suggest->names[later - 1];
            suggest->distances[later] = suggest->distances[later - 1];
        }
        suggest->names[i] = name;
        suggest->distances[i] = distance;
        return;
    }
}

void suggest_write(struct buf *out, const struct suggest *suggest)
{
    for (size_t i = 0; i < SUGGEST_COUNT && suggest->names[i]; i++) {
        bool last = i + 1 == SUGGEST_COUNT || !suggest->names[i + 1];
        buf_printf(out, "%s'%s'", i == 0 ? "" : last ? " and " : ", ", suggest->names[i]);
    }
}
