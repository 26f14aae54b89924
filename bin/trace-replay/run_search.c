#include "run_search.h"

#include <string.h>

#include "base/mem.h"
#include "io/json_document.h"

/* Appends the results of the last round's runs on so many nodes. */
static bool read_results(const struct run_list *runs, const struct run_list_search *search,
                         uint32_t nodes, struct result_list *results, struct error *error)
{
    for (size_t i = search->first_run; i < search->end_run; i++) {
        const struct run_list_run *run = &runs->runs[i];
        if (run->scenario.nodes == nodes && *run->line &&
            !result_list_add(results, span_of(run->line), error))
            return false;
    }
    return true;
}

/* A size that gave no result ends the search, since its runs failed or were refused. */
static bool judge_round(const struct run_list *runs, struct run_list_search *search,
                        const struct advice_goal *goal, struct error *error)
{
    for (size_t i = 0; i < search->round.count; i++) {
        AUTO(result_list_free) struct result_list results = {0};
        if (!read_results(runs, search, search->round.nodes[i], &results, error))
            return false;
        search->has_ended |= !results.count;
        size_search_add(&search->sizes, search->round.nodes[i],
                        results.count && advice_is_met_by(goal, &results));
    }
    return true;
}

static bool start_round(struct run_list *runs, struct run_list_search *search, struct error *error)
{
    search->round.count = 0;
    if (!search->has_ended)
        search->round = size_search_next(&search->sizes);
    search->has_ended = !search->round.count;
    search->first_run = runs->run_count;
    for (size_t i = 0; i < search->round.count; i++) {
        for (size_t n = 0; n < search->model_count; n++) {
            struct run_list_run run = search->models[n];
            run.scenario.nodes = search->round.nodes[i];
            run.least_nodes = search->sizes.least;
            if (!run_list_add(runs, run, error))
                return false;
        }
    }
    search->end_run = runs->run_count;
    return true;
}

bool run_search_advance(struct run_list *runs, const struct advice_goal *goal, struct error *error)
{
    for (size_t i = 0; i < runs->search_count; i++)
        if (!judge_round(runs, &runs->searches[i], goal, error) ||
            !start_round(runs, &runs->searches[i], error))
            return false;
    return true;
}

bool run_search_mark(struct run_list_run *run, const struct advice_goal *goal, struct error *error)
{
    if (!run->least_nodes && !strstr(run->line, "\"" ADVICE_SEARCH_KEY "\""))
        return true;
    json_auto_t *result = json_document_parse(span_of(run->line), &(int){0}, error);
    if (!result)
        return false;
    json_object_del(result, ADVICE_SEARCH_KEY);
    if (run->least_nodes)
        json_object_set_new(result, ADVICE_SEARCH_KEY,
                            advice_search_to_json(goal, run->least_nodes));
    struct buf line = {0};
    json_document_write(&line, result);
    free(run->line);
    run->line = buf_text(&line);
    return true;
}

static int compare_runs(const void *first, const void *second)
{
    const struct run_list_run *a = first;
    const struct run_list_run *b = second;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->scenario.nodes > b->scenario.nodes) - (a->scenario.nodes < b->scenario.nodes);
}

void run_search_sort(struct run_list *runs)
{
    qsort(runs->runs, runs->run_count, sizeof *runs->runs, compare_runs);
}
