#include "a2a/planners/compare.h"

#include "a2a/planners/pattern.h"
#include "base/mem.h"
#include "plot/chart.h"

static bool add_row(struct compare_sweep *sweep, const struct network *network,
                    struct planner_context context, struct error *error)
{
    struct compare_row row = {0};
    for (enum planner_method method = METHOD_OPTIMAL; method < METHOD_COUNT; method++) {
        struct plan *plan = planner_run(network, method, context, error);
        if (!plan)
            return false;
        row.phases[method] = plan->phase_count;
        if (method == METHOD_OPTIMAL)
            row.lower_bound = plan->proof.phases;
        plan_destroy(plan);
    }
    row.counted[METHOD_SHIFT] = pattern_count_phases(PATTERN_SHIFT, network);
    row.counted[METHOD_XOR] = pattern_count_phases(PATTERN_XOR, network);
    row.counted[METHOD_BO] = pattern_count_phases(PATTERN_BO, network);
    *mem_append(sweep->rows, sweep->count) = row;
    return true;
}

bool compare_methods(const struct network *network, bool further, struct planner_context context,
                     struct compare_sweep *sweep, struct error *error)
{
    const struct network_site *leaf = network->sites;
    for (uint32_t i = 0; i < network->site_count; i++)
        if (network->sites[i].size > leaf->size)
            leaf = &network->sites[i];
    *sweep = (struct compare_sweep){network->fabric->rank_count,
                                    network->fabric->switches[leaf->switch_index].name, NULL, 0};
    bool done = add_row(sweep, network, context, error);
    struct fabric *fabric = fabric_copy(network->fabric);
    const struct adjacency_step *uplinks = adjacency_first(&network->cables, leaf->switch_index);
    for (uint32_t i = 0;
         done && further && i < adjacency_count(&network->cables, leaf->switch_index) / 2; i++) {
        fabric->links[uplinks[i].arc / 2].up = false;
        struct network *damaged = network_create(fabric, false, error);
        further = damaged != NULL; /* the sweep ends where up-down routes do */
        done = !damaged || add_row(sweep, damaged, context, error);
        network_destroy(damaged);
    }
    fabric_destroy(fabric);
    return done;
}

double compare_slowdown(const struct compare_sweep *sweep, uint32_t row, enum planner_method method)
{
    return (double)sweep->rows[row].phases[method] / sweep->hosts;
}

double compare_speedup(const struct compare_sweep *sweep, uint32_t row, enum planner_method method)
{
    return (double)sweep->rows[row].phases[METHOD_SHIFT] / sweep->rows[row].phases[method];
}

void compare_draw(struct buf *out, const struct compare_sweep *sweep)
{
    enum { SERIES = METHOD_COUNT + 2 };
    struct chart_series series[SERIES] = {
        [METHOD_COUNT + METHOD_OPTIMAL] = {.name = "speed-up of optimal", .is_line = true},
        [METHOD_COUNT + METHOD_FAS] = {.name = "speed-up of fas", .is_line = true},
    };
    double *values = mem_array(double, SERIES * sweep->count);
    for (uint32_t i = 0; i < SERIES; i++) {
        enum planner_method method = i % METHOD_COUNT;
        series[i].values = &values[i * sweep->count];
        if (!series[i].is_line)
            series[i].name = planner_method_names[method];
        for (uint32_t row = 0; row < sweep->count; row++)
            values[i * sweep->count + row] =
                (series[i].is_line ? compare_speedup : compare_slowdown)(sweep, row, method);
    }
    char *title = mem_printf("All-to-all among %u hosts, as a leaf loses uplinks", sweep->hosts);
    char *x_label = mem_printf("further uplinks down on %s", sweep->leaf);
    chart_draw(out, &(struct chart){title, x_label, "slowdown (bars): phases per host",
                                    "speed-up over shift (lines)", series, SERIES, sweep->count});
    free(title);
    free(x_label);
    free(values);
}
