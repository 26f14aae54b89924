#include "sim/placement/quincy/backlog.h"

#include "base/mem.h"
#include "base/random.h"
#include "sim/placement/quincy/costs.h"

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

/* This and task_treap_remove() return the new root. A task is at a place at most once, so adding it
 * again, or removing it again, does nothing. */
static struct task_treap *task_treap_add(struct task_treap *node,
                                         const struct task_treap_item *item)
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

static struct task_treap *task_treap_remove(struct task_treap *node,
                                            const struct task_treap_item *item)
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

typedef struct task_treap *treap_change(struct task_treap *treap,
                                        const struct task_treap_item *item);

static double data_cost_at(const struct sim *sim, const struct task *task, uint32_t place)
{
    return quincy_data_cost(sim, task, quincy_distance(sim, place));
}

/* Returns a pseudo-place, at which a job's tasks are ordered by age alone. */
static uint32_t by_age(const struct sim *sim)
{
    return quincy_cluster_place(sim) + 1;
}

static void at_each_place(const struct sim *sim, struct task_treap **backlog, struct task *task,
                          treap_change *change)
{
    const struct quincy_settings *settings = quincy_settings(sim);
    struct task_treap **of_job = &quincy_job(task->owner)->waiters;
    struct task_treap_item item = {.task = task, .memory = sim_slot_need(sim, task).memory};
    for (uint32_t i = 0; i < quincy_place_count(task); i++) {
        item.place = quincy_place(sim, task, i);
        item.key =
            settings->costs.wait_cost * (double)task->ready + data_cost_at(sim, task, item.place);
        *backlog = change(*backlog, &item);
        if (settings->sharing.fair)
            *of_job = change(*of_job, &item);
    }
    if (settings->sharing.fair && settings->sharing.preempt)
        *of_job =
            change(*of_job, &(struct task_treap_item){task, (double)task->ready, 0, by_age(sim)});
}

void quincy_backlog_add(const struct sim *sim, struct task_treap **backlog, struct task *task)
{
    at_each_place(sim, backlog, task, task_treap_add);
}

void quincy_backlog_remove(const struct sim *sim, struct task_treap **backlog, struct task *task)
{
    at_each_place(sim, backlog, task, task_treap_remove);
}

struct task *quincy_oldest(const struct sim *sim, struct job *job)
{
    return task_treap_first(quincy_job(job)->waiters, by_age(sim), 0)->task;
}

double quincy_gain(const struct sim *sim, const struct task_treap_item *item)
{
    return quincy_wait_cost(sim, item->task) - data_cost_at(sim, item->task, item->place);
}
