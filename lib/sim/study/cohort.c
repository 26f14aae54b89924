#include "sim/study/cohort.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/strmap.h"

struct cohorts cohort_split(const struct study_group *runs, study_set settings)
{
    struct cohorts cohorts = {0};
    struct strmap numbers = {0};
    struct buf key = {0};
    for (size_t i = 0; i < runs->count; i++) {
        key.size = 0;
        for (study_set rest = settings, one; (one = study_next(&rest));)
            buf_printf(&key, "%s\n", study_value(runs->runs[i], one)->text);
        uint32_t number = *strmap_add(&numbers, span_of(buf_text(&key)), (uint32_t)cohorts.count);
        if (number >= cohorts.count)
            *mem_append(cohorts.groups, cohorts.count) = (struct study_group){0};
        struct study_group *group = &cohorts.groups[number];
        group->runs = mem_grow(group->runs, group->count, sizeof(const struct study_run *));
        group->runs[group->count++] = runs->runs[i];
    }
    strmap_free(&numbers);
    buf_free(&key);
    return cohorts;
}

void cohort_free(struct cohorts *cohorts)
{
    for (size_t i = 0; i < cohorts->count; i++)
        free(cohorts->groups[i].runs);
    free(cohorts->groups);
}

struct study_group cohort_like(const struct study_group *runs, const struct study_run *model,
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

size_t cohort_overloaded(const struct study_group *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += runs->runs[i]->overloaded;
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

struct cohort_spread cohort_spread_of(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    if (!kept)
        return (struct cohort_spread){NAN, NAN, NAN};
    qsort(values, kept, sizeof *values, compare_numbers);
    return (struct cohort_spread){quantile(values, kept, 0.25), quantile(values, kept, 0.5),
                                  quantile(values, kept, 0.75)};
}

struct cohort_spread cohort_measure(const struct study_group *runs, const char *path)
{
    double *values = mem_array(double, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = outcome_value(runs->runs[i]->result, path);
    struct cohort_spread spread = cohort_spread_of(values, runs->count);
    free(values);
    return spread;
}

json_t *cohort_find(const struct study_group *runs, const char *path, enum unit *unit)
{
    for (size_t i = 0; i < runs->count; i++) {
        json_t *found = outcome_find(runs->runs[i]->result, path, unit);
        if (found && !json_is_null(found))
            return found;
    }
    return NULL;
}

bool cohort_any_above(const struct study_group *runs, const char *path, double least)
{
    for (size_t i = 0; i < runs->count; i++)
        if (outcome_value(runs->runs[i]->result, path) > least)
            return true;
    return false;
}
