/* A treap, in which each node knows the least memory below it. */
#include "sim/placement/quincy/lineup.h"

#include "base/mem.h"
#include "base/random.h"

struct lineup_node {
    struct lineup_item item;
    struct lineup_node *child[2];
    double least;
};

static void free_below(struct lineup_node *node)
{
    if (!node)
        return;
    free_below(node->child[0]);
    free_below(node->child[1]);
    free(node);
}

void lineup_free(struct lineup *lineup)
{
    free_below(lineup->root);
    lineup->root = NULL;
}

static bool is_after(const struct lineup_item *a, const struct lineup_item *b)
{
    if (a->place != b->place)
        return a->place > b->place;
    return a->key != b->key ? a->key > b->key : a->task->number > b->task->number;
}

static bool is_same(const struct lineup_item *a, const struct lineup_item *b)
{
    return a->task == b->task && a->place == b->place;
}

static uint64_t height(const struct lineup_node *node)
{
    return random_mix((uintptr_t)node);
}

static struct lineup_node *refresh(struct lineup_node *node)
{
    node->least = node->item.memory;
    for (int side = 0; side < 2; side++)
        if (node->child[side] && node->child[side]->least < node->least)
            node->least = node->child[side]->least;
    return node;
}

static struct lineup_node *with(struct lineup_node *node, const struct lineup_item *item)
{
    if (!node) {
        node = mem_new(struct lineup_node);
        node->item = *item;
        return refresh(node);
    }
    if (is_same(item, &node->item))
        return node;
    bool side = is_after(item, &node->item);
    struct lineup_node *child = node->child[side] = with(node->child[side], item);
    if (height(child) < height(node))
        return refresh(node);
    node->child[side] = child->child[!side];
    child->child[!side] = refresh(node);
    return refresh(child);
}

static struct lineup_node *joined(struct lineup_node *low, struct lineup_node *high)
{
    if (!low || !high)
        return low ?: high;
    if (height(low) > height(high)) {
        low->child[1] = joined(low->child[1], high);
        return refresh(low);
    }
    high->child[0] = joined(low, high->child[0]);
    return refresh(high);
}

static struct lineup_node *without(struct lineup_node *node, const struct lineup_item *item)
{
    if (!node)
        return NULL;
    if (is_same(item, &node->item)) {
        struct lineup_node *rest = joined(node->child[0], node->child[1]);
        free(node);
        return rest;
    }
    bool side = is_after(item, &node->item);
    node->child[side] = without(node->child[side], item);
    return refresh(node);
}

void lineup_add(struct lineup *lineup, const struct lineup_item *item)
{
    lineup->root = with(lineup->root, item);
}

void lineup_remove(struct lineup *lineup, const struct lineup_item *item)
{
    lineup->root = without(lineup->root, item);
}

uint32_t lineup_next_place(const struct lineup *lineup, uint32_t place)
{
    uint32_t next = UINT32_MAX;
    for (const struct lineup_node *node = lineup->root; node;
         node = node->child[node->item.place < place])
        if (node->item.place >= place)
            next = node->item.place;
    return next;
}

static bool walk(const struct lineup_node *node, uint32_t place, double memory,
                 lineup_visitor *visit, void *context)
{
    for (; node && node->least <= memory; node = node->child[node->item.place <= place])
        if (node->item.place == place &&
            (!walk(node->child[0], place, memory, visit, context) ||
             (node->item.memory <= memory && !visit(context, &node->item))))
            return false;
    return true;
}

bool lineup_visit(const struct lineup *lineup, uint32_t place, double memory, lineup_visitor *visit,
                  void *context)
{
    return walk(lineup->root, place, memory, visit, context);
}

static bool note_first(void *context, const struct lineup_item *item)
{
    *(const struct lineup_item **)context = item;
    return false;
}

const struct lineup_item *lineup_first(const struct lineup *lineup, uint32_t place, double memory)
{
    const struct lineup_item *first = NULL;
    lineup_visit(lineup, place, memory, note_first, &first);
    return first;
}
