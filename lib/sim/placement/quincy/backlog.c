#include "sim/placement/quincy/backlog.h"

#include "sim/placement/quincy/costs.h"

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
