#include "study/group.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/strmap.h"

struct groups group_split(const struct study_group *runs, study_set settings)
{
    struct groups groups = {0};
    AUTO(strmap_free) struct strmap numbers = {0};
    AUTO(buf_free) struct buf key = {0};
    for (size_t i = 0; i < runs->count; i++) {
        key.size = 0;
        for (study_set rest = settings, one; (one = study_next(&rest));)
            buf_printf(&key, "%s\n", study_value(runs->runs[i], one)->text);
        uint32_t number = *strmap_add(&numbers, span_of(buf_text(&key)), (uint32_t)groups.count);
        if (number >= groups.count)
            *mem_append(groups.groups, groups.count) = (struct study_group){0};
        struct study_group *group = &groups.groups[number];
        group->runs = mem_grow(group->runs, group->count, sizeof(const struct study_run *));
        group->runs[group->count++] = runs->runs[i];
    }
    return groups;
}

void group_free(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->groups[i].runs);
    free(groups->groups);
}

struct study_group group_like(const struct study_group *runs, const struct study_run *model,
                              study_set settings)
{
    struct study_group like = {mem_array(const struct study_run *, runs->count), 0};
    for (size_t i = 0; i < runs->count; i++) {
        bool agrees = true;
        for (study_set rest = settings, one; (one = study_next(&rest));)
            agrees &= !strcmp(study_value(runs->runs[i], one)->text, study_value(model, one)->text);
        if (agrees)
            like.runs[like.count++] = runs->runs[i];
    }
    return like;
}

size_t group_overloaded(const struct study_group *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += runs->runs[i]->result->overloaded;
    return count;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    double rank = share * (double)(count - 1);
    double below = sorted[(size_t)floor(rank)];
    return below + (rank - floor(rank)) * (sorted[(size_t)ceil(rank)] - below);
}

struct group_quartiles group_quartiles_of(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    if (!kept)
        return (struct group_quartiles){NAN, NAN, NAN};
    qsort(values, kept, sizeof *values, compare_numbers);
    return (struct group_quartiles){quantile(values, kept, 0.25), quantile(values, kept, 0.5),
                                    quantile(values, kept, 0.75)};
}

struct group_quartiles group_measure(const struct study_group *runs, size_t figure)
{
    AUTO_FREE double *values = mem_array(double, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = result_figure(&runs->runs[i]->result->figures, figure);
    return group_quartiles_of(values, runs->count);
}

bool group_any_above(const struct study_group *runs, size_t figure, double least)
{
    for (size_t i = 0; i < runs->count; i++)
        if (result_figure(&runs->runs[i]->result->figures, figure) > least)
            return true;
    return false;
}
