/* A treap, in which each node knows the least memory below it. */
#include "sim/placement/quincy/task_treap.h"

#include "base/mem.h"
#include "base/random.h"

struct task_treap_node {
    struct task_treap_item item;
    struct task_treap_node *child[2];
    double least;
};

static void free_below(struct task_treap_node *node)
{
    if (!node)
        return;
    free_below(node->child[0]);
    free_below(node->child[1]);
    free(node);
}

void task_treap_free(struct task_treap *treap)
{
    free_below(treap->root);
    treap->root = NULL;
}

static bool is_after(const struct task_treap_item *a, const struct task_treap_item *b)
{
    if (a->place != b->place)
        return a->place > b->place;
    return a->key != b->key ? a->key > b->key : a->task->number > b->task->number;
}

static bool is_same(const struct task_treap_item *a, const struct task_treap_item *b)
{
    return a->task == b->task && a->place == b->place;
}

static uint64_t height(const struct task_treap_node *node)
{
    return random_mix((uintptr_t)node);
}

static struct task_treap_node *refresh(struct task_treap_node *node)
{
    node->least = node->item.memory;
    for (int side = 0; side < 2; side++)
        if (node->child[side] && node->child[side]->least < node->least)
            node->least = node->child[side]->least;
    return node;
}

static struct task_treap_node *with(struct task_treap_node *node,
                                    const struct task_treap_item *item)
{
    if (!node) {
        node = mem_new(struct task_treap_node);
        node->item = *item;
        return refresh(node);
    }
    if (is_same(item, &node->item))
        return node;
    bool side = is_after(item, &node->item);
    struct task_treap_node *child = node->child[side] = with(node->child[side], item);
    if (height(child) < height(node))
        return refresh(node);
    node->child[side] = child->child[!side];
    child->child[!side] = refresh(node);
    return refresh(child);
}

static struct task_treap_node *joined(struct task_treap_node *low, struct task_treap_node *high)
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

static struct task_treap_node *without(struct task_treap_node *node,
                                       const struct task_treap_item *item)
{
    if (!node)
        return NULL;
    if (is_same(item, &node->item)) {
        struct task_treap_node *rest = joined(node->child[0], node->child[1]);
        free(node);
        return rest;
    }
    bool side = is_after(item, &node->item);
    node->child[side] = without(node->child[side], item);
    return refresh(node);
}

void task_treap_add(struct task_treap *treap, const struct task_treap_item *item)
{
    treap->root = with(treap->root, item);
}

void task_treap_remove(struct task_treap *treap, const struct task_treap_item *item)
{
    treap->root = without(treap->root, item);
}

uint32_t task_treap_next_place(const struct task_treap *treap, uint32_t place)
{
    uint32_t next = UINT32_MAX;
    for (const struct task_treap_node *node = treap->root; node;
         node = node->child[node->item.place < place])
        if (node->item.place >= place)
            next = node->item.place;
    return next;
}

static bool walk(const struct task_treap_node *node, uint32_t place, double memory,
                 task_treap_visitor *visit, void *context)
{
    for (; node && node->least <= memory; node = node->child[node->item.place <= place])
        if (node->item.place == place &&
            (!walk(node->child[0], place, memory, visit, context) ||
             (node->item.memory <= memory && !visit(context, &node->item))))
            return false;
    return true;
}

bool task_treap_visit(const struct task_treap *treap, uint32_t place, double memory,
                      task_treap_visitor *visit, void *context)
{
    return walk(treap->root, place, memory, visit, context);
}

static bool note_first(void *context, const struct task_treap_item *item)
{
    *(const struct task_treap_item **)context = item;
    return false;
}

const struct task_treap_item *task_treap_first(const struct task_treap *treap, uint32_t place,
                                               double memory)
{
    const struct task_treap_item *first = NULL;
    task_treap_visit(treap, place, memory, note_first, &first);
    return first;
}
