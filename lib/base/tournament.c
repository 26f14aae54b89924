#include "base/tournament.h"

#include <sys/param.h>

#include "base/mem.h"

static __int128 entrant(uint32_t number, int64_t key)
{
    return key * ((__int128)1 << 64) + number;
}

struct tournament tournament_create(uint32_t count)
{
    __int128 *tree = mem_array(__int128, 2 * (size_t)count);
    for (uint32_t number = 0; number < count; number++)
        tree[(size_t)count + number] = entrant(number, TOURNAMENT_LAST);
    for (size_t at = count - 1; at > 0; at--)
        tree[at] = MIN(tree[2 * at], tree[2 * at + 1]);
    return (struct tournament){tree, count};
}

void tournament_free(struct tournament *tournament)
{
    free(tournament->tree);
    *tournament = (struct tournament){0};
}

void tournament_set(struct tournament *tournament, uint32_t number, int64_t key)
{
    __int128 *tree = tournament->tree;
    size_t at = (size_t)tournament->count + number;
    __int128 winner = entrant(number, key);
    if (tree[at] == winner)
        return;
    for (tree[at] = winner; at > 1; at /= 2)
        tree[at / 2] = winner = MIN(winner, tree[at ^ 1]);
}
