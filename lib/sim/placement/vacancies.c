#include "sim/placement/vacancies.h"

#include "base/mem.h"
#include "sim/placement/homes.h"

struct vacancy {
    TAILQ_ENTRY(vacancy) in_cluster;
    TAILQ_ENTRY(vacancy) in_rack;
    bool is_listed;
};

TAILQ_HEAD(vacancy_list, vacancy);

struct vacancies {
    const struct sim *sim;
    struct vacancy *nodes;
    struct vacancy_list *racks;
    struct vacancy_list cluster;
    uint32_t count;
};

struct vacancies *vacancies_create(const struct sim *sim)
{
    struct vacancies *vacancies = mem_new(struct vacancies);
    vacancies->sim = sim;
    vacancies->nodes = mem_array(struct vacancy, sim->nodes_max);
    vacancies->racks = mem_array(struct vacancy_list, sim->site->rack_count);
    for (uint32_t rack = 0; rack < sim->site->rack_count; rack++)
        TAILQ_INIT(&vacancies->racks[rack]);
    TAILQ_INIT(&vacancies->cluster);
    return vacancies;
}

void vacancies_destroy(struct vacancies *vacancies)
{
    free(vacancies->nodes);
    free(vacancies->racks);
    free(vacancies);
}

static struct vacancy_list *rack_of(const struct vacancies *vacancies, uint32_t node)
{
    return &vacancies->racks[vacancies->sim->site->rack_of[node]];
}

static uint32_t node_of(const struct vacancies *vacancies, const struct vacancy *vacancy)
{
    return (uint32_t)(vacancy - vacancies->nodes);
}

void vacancies_set(struct vacancies *vacancies, uint32_t node, bool is_vacant)
{
    struct vacancy *vacancy = &vacancies->nodes[node];
    struct vacancy_list *rack = rack_of(vacancies, node);
    if (vacancy->is_listed) {
        TAILQ_REMOVE(&vacancies->cluster, vacancy, in_cluster);
        TAILQ_REMOVE(rack, vacancy, in_rack);
        vacancies->count--;
    }
    vacancy->is_listed = is_vacant;
    if (is_vacant) {
        TAILQ_INSERT_TAIL(&vacancies->cluster, vacancy, in_cluster);
        TAILQ_INSERT_TAIL(rack, vacancy, in_rack);
        vacancies->count++;
    }
}

bool vacancies_has(const struct vacancies *vacancies, uint32_t node)
{
    return vacancies->nodes[node].is_listed;
}

uint32_t vacancies_count(const struct vacancies *vacancies)
{
    return vacancies->count;
}

void vacancies_list(const struct vacancies *vacancies, uint32_t *nodes)
{
    const struct vacancy *vacancy = NULL;
    TAILQ_FOREACH (vacancy, &vacancies->cluster, in_cluster)
        *nodes++ = node_of(vacancies, vacancy);
}

static uint32_t find_at_home(const struct vacancies *vacancies, const struct task *task)
{
    const struct sim *sim = vacancies->sim;
    uint32_t best = VACANCIES_NONE;
    for (uint32_t i = 0; i < homes_count(task); i++) {
        uint32_t node = homes_at(sim, task, i);
        if (vacancies_has(vacancies, node) && sim_fits(sim, task, node) &&
            (best == VACANCIES_NONE || sim->node_states[node].free > sim->node_states[best].free))
            best = node;
    }
    return best;
}

static uint32_t find_in_racks(const struct vacancies *vacancies, const struct task *task)
{
    const struct vacancy *vacancy = NULL;
    for (uint32_t i = 0; i < homes_count(task); i++)
        TAILQ_FOREACH (vacancy, rack_of(vacancies, homes_at(vacancies->sim, task, i)), in_rack)
            if (sim_fits(vacancies->sim, task, node_of(vacancies, vacancy)))
                return node_of(vacancies, vacancy);
    return VACANCIES_NONE;
}

static uint32_t find_anywhere(const struct vacancies *vacancies, const struct task *task)
{
    const struct vacancy *vacancy = NULL;
    TAILQ_FOREACH (vacancy, &vacancies->cluster, in_cluster)
        if (sim_fits(vacancies->sim, task, node_of(vacancies, vacancy)))
            return node_of(vacancies, vacancy);
    return VACANCIES_NONE;
}

uint32_t vacancies_find(const struct vacancies *vacancies, const struct task *task,
                        enum distance reach)
{
    uint32_t node = find_at_home(vacancies, task);
    if (node == VACANCIES_NONE && reach >= DISTANCE_RACK)
        node = find_in_racks(vacancies, task);
    if (node == VACANCIES_NONE && reach >= DISTANCE_REMOTE)
        node = find_anywhere(vacancies, task);
    return node;
}
