/* Any file as a plan. One that the checker accepts can be exported, and is as valid after it has
 * been written and read again. */
#include "fuzz.h"

#include <unistd.h>

#include "a2a/check/check.h"
#include "a2a/export/csv_export.h"
#include "a2a/export/svg_export.h"
#include "a2a/plan_file.h"
#include "a2a/tables/lft_write.h"

static void export_all(const struct plan *plan, const struct fabric *fabric)
{
    struct error error;
    struct output *output = output_open("/dev/null", &error);
    csv_export_flows(output, plan, fabric);
    svg_export(output_buffer(output), plan, fabric);
    struct lids lids = {0};
    bool fit = lids_assign(&lids, plan, fabric, &error) && lids_fit(&lids, FABRIC_NO_LMC, &error);
    if (fit && lft_write_check(fabric, &error))
        lft_write(output, lids.tables, lids.lmc);
    struct csv_export_ranks ranks = csv_export_ranks_create(plan, fabric, fit ? &lids : NULL);
    csv_export_ranks_write(output, &ranks, 0, fabric->rank_count);
    free(ranks.rows);
    lids_free(&lids);
    REQUIRE(output_finish(output, true, &error));
}

static void read_back(const struct plan *plan, const struct fabric *fabric)
{
    struct error error;
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    char *paths[] = {mem_printf("/proc/self/fd/%d", ends[0]),
                     mem_printf("/proc/self/fd/%d", ends[1])};
    struct output *output = output_open(paths[1], &error);
    plan_file_write(plan, fabric, output);
    REQUIRE(output_finish(output, true, &error));
    struct fabric *same = NULL;
    file_close(&ends[1]);
    struct plan *again = plan_file_read(paths[0], &same, &error);
    REQUIRE(again && check_plan(again, same, &error) && again->phase_count == plan->phase_count);
    struct match match = match_fabrics(fabric, same);
    REQUIRE(check_still_holds(plan, fabric, same, &match, &error));
    match_free(&match);
    plan_destroy(again);
    fabric_destroy(same);
    file_close(&ends[0]);
    free(paths[0]);
    free(paths[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { PIPE_IS_ENOUGH = 8192 }; /* for what a file of this size becomes */
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct error error;
    struct fabric *fabric = NULL;
    struct plan *plan = plan_file_read(path, &fabric, &error);
    if (plan && check_plan(plan, fabric, &error)) {
        if (traffic_is_uniform(&plan->traffic)) {
            REQUIRE(plan->flow_count == fabric->rank_count * fabric->rank_count);
            REQUIRE(plan->phase_count >= fabric->rank_count);
        }
        export_all(plan, fabric);
        if (size <= PIPE_IS_ENOUGH && data[0] == '{') /* and not gzipped */
            read_back(plan, fabric);
    }
    plan_destroy(plan);
    fabric_destroy(fabric);
    file_close(&fd);
    free(path);
    return 0;
}
