#include "sim/placement/quincy/task_treap.h"

#include "base/mem.h"
#include "base/random.h"

struct task_treap {
    struct task_treap_item item;
    struct task_treap *child[2];
    double least;
};

void task_treap_free(struct task_treap *node)
{
    if (!node)
        return;
    task_treap_free(node->child[0]);
    task_treap_free(node->child[1]);
    free(node);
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

static uint64_t priority(const struct task_treap *node)
{
    return random_mix((uintptr_t)node);
}

static struct task_treap *refresh(struct task_treap *node)
{
    node->least = node->item.memory;
    for (int side = 0; side < 2; side++)
        if (node->child[side] && node->child[side]->least < node->least)
            node->least = node->child[side]->least;
    return node;
}

struct task_treap *task_treap_add(struct task_treap *node, const struct task_treap_item *item)
{
    if (!node) {
        node = mem_new(struct task_treap);
        node->item = *item;
        return refresh(node);
    }
    if (is_same(item, &node->item))
        return node;
    bool side = is_after(item, &node->item);
    struct task_treap *child = node->child[side] = task_treap_add(node->child[side], item);
    if (priority(child) < priority(node))
        return refresh(node);
    node->child[side] = child->child[!side];
    child->child[!side] = refresh(node);
    return refresh(child);
}

static struct task_treap *join(struct task_treap *low, struct task_treap *high)
{
    if (!low || !high)
        return low ?: high;
    if (priority(low) > priority(high)) {
        low->child[1] = join(low->child[1], high);
        return refresh(low);
    }
    high->child[0] = join(low, high->child[0]);
    return refresh(high);
}

struct task_treap *task_treap_remove(struct task_treap *node, const struct task_treap_item *item)
{
    if (!node)
        return NULL;
    if (is_same(item, &node->item)) {
        struct task_treap *rest = join(node->child[0], node->child[1]);
        free(node);
        return rest;
    }
    bool side = is_after(item, &node->item);
    node->child[side] = task_treap_remove(node->child[side], item);
    return refresh(node);
}

uint32_t task_treap_next_place(const struct task_treap *treap, uint32_t place)
{
    uint32_t next = UINT32_MAX;
    for (const struct task_treap *node = treap; node; node = node->child[node->item.place < place])
        if (node->item.place >= place)
            next = node->item.place;
    return next;
}

bool task_treap_visit(const struct task_treap *node, uint32_t place, double memory,
                      task_treap_visitor *visit, void *context)
{
    for (; node && node->least <= memory; node = node->child[node->item.place <= place])
        if (node->item.place == place &&
            (!task_treap_visit(node->child[0], place, memory, visit, context) ||
             (node->item.memory <= memory && !visit(context, &node->item))))
            return false;
    return true;
}

static bool keep_first(void *context, const struct task_treap_item *item)
{
    *(const struct task_treap_item **)context = item;
    return false;
}

const struct task_treap_item *task_treap_first(const struct task_treap *treap, uint32_t place,
                                               double memory)
{
    const struct task_treap_item *first = NULL;
    task_treap_visit(treap, place, memory, keep_first, &first);
    return first;
}
