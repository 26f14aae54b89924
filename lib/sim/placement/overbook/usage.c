#include "sim/placement/overbook/usage.h"

#include "base/mem.h"

const char *const usage_keys[RESOURCE_COUNT] = {"cpus", "memory"};

void usage_destroy(struct usage *usage)
{
    if (!usage)
        return;
    for (size_t i = 0; i < usage->count; i++) {
        for (enum resource r = 0; r < RESOURCE_COUNT; r++)
            free((void *)usage->entries[i]->curves[r].points);
        free(usage->entries[i]);
    }
    free(usage->entries);
    idmap_free(&usage->jobs);
    idmap_free(&usage->users);
    free(usage);
}

static const struct usage_curve *find_curve(const struct usage *usage, const struct task *task,
                                            enum resource r)
{
    const struct usage_entry *entries[] = {idmap_get(&usage->jobs, task->job),
                                           idmap_get(&usage->users, task->user), usage->fallback};
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++)
        if (entries[i] && entries[i]->curves[r].count)
            return &entries[i]->curves[r];
    return NULL;
}

/* As in a trace, memory that is never above 1 is a share of the largest node's. */
static double unit_of(const struct usage_curve *curve, const struct cluster *cluster,
                      enum resource r)
{
    return r == RESOURCE_MEMORY && curve->points[curve->count - 1].amount <= 1
               ? cluster->most.size.memory
               : 1;
}

bool usage_find(const struct usage *usage, const struct cluster *cluster, const struct task *task,
                struct usage_profile *profile)
{
    static const struct usage_point all = {1, 1};
    static const struct usage_curve as_asked = {&all, 1, 1, true};
    const double requests[] = {
        task->request.cpus,
        cluster->most.size.memory > 0 ? cluster_memory(cluster, task->request.memory) : 0};
    bool is_known = false;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct usage_curve *curve = (usage ? find_curve(usage, task, r) : NULL) ?: &as_asked;
        profile->of[r] = (struct usage_need){
            curve, curve->is_relative ? requests[r] : unit_of(curve, cluster, r), requests[r]};
        is_known |= curve != &as_asked;
    }
    return is_known;
}

bool usage_is_same(const struct usage_profile *a, const struct usage_profile *b)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (a->of[r].curve != b->of[r].curve || a->of[r].request != b->of[r].request)
            return false;
    return true;
}

double usage_draw(const struct usage_need *need, struct random *random)
{
    const struct usage_point *point = need->curve->points;
    const struct usage_point *last = point + need->curve->count - 1;
    for (double rest = random_unit(random); point < last && rest >= point->chance; point++)
        rest -= point->chance;
    return point->amount * need->scale;
}
