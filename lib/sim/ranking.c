#include "sim/ranking.h"

#include <sys/param.h>

#include "base/mem.h"

static int64_t entrant(uint32_t number, int32_t key)
{
    return key * (INT64_C(1) << 32) + number;
}

struct ranking ranking_create(uint32_t count)
{
    int64_t *tree = mem_array(int64_t, 2 * (size_t)count);
    for (uint32_t number = 0; number < count; number++)
        tree[(size_t)count + number] = entrant(number, RANKING_LAST);
    for (size_t at = count - 1; at > 0; at--)
        tree[at] = MIN(tree[2 * at], tree[2 * at + 1]);
    return (struct ranking){tree, count};
}

void ranking_free(struct ranking *ranking)
{
    free(ranking->tree);
    *ranking = (struct ranking){0};
}

void ranking_set(struct ranking *ranking, uint32_t number, int32_t key)
{
    int64_t *tree = ranking->tree;
    size_t at = (size_t)ranking->count + number;
    for (tree[at] = entrant(number, key); at > 1; at /= 2)
        tree[at / 2] = MIN(tree[at], tree[at ^ 1]);
}
