/* Chooses the tasks that go into the graph. Each door is offered only the first few in its line. If
 * one of those stays unscheduled, none behind it, which would all gain less, could do better, and
 * the solution is that of the whole backlog. If not, the door is offered more. */
#include "sim/placement/quincy/plan.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/quincy/backlog.h"
#include "sim/placement/quincy/costs.h"
#include "sim/placement/quincy/flow.h"
#include "sim/placement/shares.h"

/* The tasks that one line offered a door, when it had more. */
struct cut {
    size_t first;
    size_t end;
};

struct shortlist {
    struct quincy_plan *plan;
    struct job **owed; /* the jobs that must run some of their tasks in the graph */
    size_t owed_count;
    uint64_t depth; /* how many more tasks a door is offered than it has free slots */

    uint32_t *listed; /* choices, line after line */
    size_t listed_count;
    struct cut *cuts;
    size_t cut_count;
};

struct line {
    struct shortlist *list;
    uint32_t door;
    uint64_t wanted;
    bool takes_losers;
};

/* While a task is in the graph, its `scratch` is one more than the number of its choice. */
static uint32_t choice_of(struct quincy_plan *plan, struct task *task)
{
    if (!task->scratch) {
        *mem_append(plan->choices, plan->choice_count) =
            (struct quincy_choice){task, QUINCY_UNSCHEDULED};
        task->scratch = plan->choice_count;
    }
    return task->scratch - 1;
}

static void add_offer(struct quincy_plan *plan, uint32_t choice, uint32_t door)
{
    *mem_append(plan->offers, plan->offer_count) = (struct quincy_offer){choice, door};
}

static bool take(void *context, const struct lineup_item *item)
{
    struct line *line = context;
    struct shortlist *list = line->list;
    struct quincy_plan *plan = list->plan;
    if (!line->takes_losers && quincy_gain(plan->sim, item) < 0)
        return false;
    uint32_t choice = choice_of(plan, item->task);
    *mem_append(list->listed, list->listed_count) = choice;
    /* One that fits a lower door has been offered to that. */
    if (!doors_has_lower(&plan->doors, line->door) ||
        item->memory > plan->doors.all[line->door - 1].room)
        add_offer(plan, choice, line->door);
    return --line->wanted > 0;
}

static void list_line(struct shortlist *list, const struct lineup *lineup, uint32_t door,
                      bool takes_losers)
{
    const struct door *at = &list->plan->doors.all[door];
    struct line line = {list, door, at->free + list->depth, takes_losers};
    size_t first = list->listed_count;
    lineup_visit(lineup, at->place, at->room, take, &line);
    if (line.wanted)
        list->listed_count = first;
    else
        *mem_append(list->cuts, list->cut_count) = (struct cut){first, list->listed_count};
}

/* Skips both the places without a door and those without a task. */
static void list_waiters(struct shortlist *list, const struct lineup *lineup, bool takes_losers)
{
    const struct doors *doors = &list->plan->doors;
    for (uint32_t door = 0; door < doors->count;) {
        uint32_t place = lineup_next_place(lineup, doors->all[door].place);
        if (place == doors->all[door].place)
            list_line(list, lineup, door++, takes_losers);
        else
            door = place == UINT32_MAX ? doors->count : doors->first[place];
    }
}

static void list_runner(struct quincy_plan *plan, struct task *task)
{
    const struct sim *sim = plan->sim;
    uint32_t choice = choice_of(plan, task);
    for (uint32_t i = 0; i < quincy_place_count(task); i++) {
        uint32_t place = quincy_place(sim, task, i);
        uint32_t door = doors_find(&plan->doors, place, sim_memory(sim, task));
        if (door != NO_DOOR && place != task->node)
            add_offer(plan, choice, door);
    }
}

static void list_runners(struct quincy_plan *plan)
{
    const struct sim *sim = plan->sim;
    uint64_t unseen = sim->slots - sim->free_slots;
    for (struct job *job = TAILQ_FIRST(&sim->jobs); job && unseen; job = TAILQ_NEXT(job, link)) {
        struct task *task = NULL;
        TAILQ_FOREACH (task, &job->runners, link)
            list_runner(plan, task);
        unseen -= job->running;
    }
}

/* Shares bind only when the tasks would fill the cluster: until then no job keeps another out. */
static void find_owed(struct shortlist *list)
{
    const struct quincy_plan *plan = list->plan;
    const struct sim *sim = plan->sim;
    const struct doors *doors = &plan->doors;
    uint64_t free_slots = doors->all[doors->first[quincy_cluster_place(sim)]].free;
    if (!sim->scenario->fair || sim->waiting < free_slots)
        return;
    uint64_t left = sim->slots - sim->free_slots + free_slots;
    struct shares shares = shares_divide(sim, left);
    for (struct job *job = TAILQ_FIRST(&sim->jobs); job && left; job = TAILQ_NEXT(job, link)) {
        uint64_t share = shares_take(&shares, job);
        uint64_t kept = plan->may_kill ? 0 : job->running;
        left -= share;
        if (share > kept) {
            quincy_job(job)->owed = (uint32_t)(share - kept);
            list->owed = mem_grow(list->owed, list->owed_count, sizeof(struct job *));
            list->owed[list->owed_count++] = job;
        }
    }
}

static void list_all(struct shortlist *list)
{
    struct quincy_plan *plan = list->plan;
    plan->choice_count = 0;
    plan->offer_count = list->listed_count = list->cut_count = 0;
    list_waiters(list, plan->backlog, plan->is_eager);
    for (size_t i = 0; i < list->owed_count; i++)
        list_waiters(list, &quincy_job(list->owed[i])->waiters, true);
    if (plan->may_kill)
        list_runners(plan);
    for (uint32_t i = 0; i < plan->choice_count; i++)
        plan->choices[i].task->scratch = 0;
}

static bool is_deep_enough(const struct shortlist *list)
{
    for (const struct cut *cut = list->cuts; cut < list->cuts + list->cut_count; cut++) {
        size_t i = cut->first;
        while (i < cut->end && list->plan->choices[list->listed[i]].node != QUINCY_UNSCHEDULED)
            i++;
        if (i == cut->end)
            return false;
    }
    return true;
}

static bool deepen(struct shortlist *list)
{
    for (;; list->depth *= 4) {
        list_all(list);
        if (!list->plan->choice_count)
            return true;
        list->plan->solves++;
        if (!quincy_flow_solve(list->plan))
            return false;
        if (is_deep_enough(list))
            return true;
    }
}

bool quincy_plan_make(struct quincy_plan *plan)
{
    doors_open(&plan->doors, plan->sim, plan->may_kill);
    if (!plan->doors.count)
        return true;
    struct shortlist list = {.plan = plan, .depth = 2 + MIN(plan->sim->free_slots / 2, 4)};
    find_owed(&list);
    bool solved = deepen(&list);
    for (size_t i = 0; i < list.owed_count; i++)
        quincy_job(list.owed[i])->owed = 0;
    free(list.owed);
    free(list.listed);
    free(list.cuts);
    return solved;
}

void quincy_plan_free(struct quincy_plan *plan)
{
    doors_free(&plan->doors);
    free(plan->choices);
    free(plan->offers);
}
