#include "sim/placement/quincy/backlog.h"

#include "sim/placement/quincy/costs.h"

typedef void task_treap_change(struct task_treap *treap, const struct task_treap_item *item);

static double data_cost_at(const struct sim *sim, const struct task *task, uint32_t place)
{
    return quincy_data_cost(sim, task, quincy_distance(sim, place));
}

/* Not a place, but one more line of each job. */
static uint32_t by_age(const struct sim *sim)
{
    return quincy_cluster_place(sim) + 1;
}

static void at_each_place(const struct sim *sim, struct task_treap *backlog, struct task *task,
                          task_treap_change *change)
{
    struct task_treap_item item = {.task = task, .memory = sim_slot_need(sim, task).memory};
    for (uint32_t i = 0; i < quincy_place_count(task); i++) {
        item.place = quincy_place(sim, task, i);
        item.key = quincy_settings(sim)->costs.wait_cost * (double)task->ready +
                   data_cost_at(sim, task, item.place);
        change(backlog, &item);
        if (quincy_settings(sim)->sharing.fair)
            change(&quincy_job(task->owner)->waiters, &item);
    }
    if (quincy_settings(sim)->sharing.fair && quincy_settings(sim)->sharing.preempt)
        change(&quincy_job(task->owner)->waiters,
               &(struct task_treap_item){task, (double)task->ready, 0, by_age(sim)});
}

void quincy_backlog_add(const struct sim *sim, struct task_treap *backlog, struct task *task)
{
    at_each_place(sim, backlog, task, task_treap_add);
}

void quincy_backlog_remove(const struct sim *sim, struct task_treap *backlog, struct task *task)
{
    at_each_place(sim, backlog, task, task_treap_remove);
}

void quincy_backlog_free(const struct sim *sim, struct task_treap *backlog)
{
    struct job *job = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        task_treap_free(&quincy_job(job)->waiters);
    task_treap_free(backlog);
}

struct task *quincy_oldest(const struct sim *sim, struct job *job)
{
    return task_treap_first(&quincy_job(job)->waiters, by_age(sim), 0)->task;
}

double quincy_gain(const struct sim *sim, const struct task_treap_item *item)
{
    return quincy_wait_cost(sim, item->task) - data_cost_at(sim, item->task, item->place);
}
