/* Any file as the forwarding tables of a small tree, and as a matrix of block counts. Tables that
 * are accepted can be scored, and as preferred entries they never make new tables unsafe. */
#include "fuzz.h"

#include "a2a/tables/complete.h"
#include "a2a/tables/lft_read.h"
#include "a2a/tables/score.h"
#include "a2a/traffic_read.h"
#include "fabric/fat_tree.h"

static void ignore_warning(void *context, const char *text)
{
}

/* The fabric of tests/cli/tables, whose tables are the seeds. */
static struct fabric *make_fabric(bool states_lmc)
{
    static const uint16_t switch_lids[] = {1, 4, 5, 8, 9}, host_lids[] = {2, 6, 10, 12, 14, 16};
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){2, 2, 3});
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        fabric->switches[i].guid = 0x200000 + i;
        fabric->switches[i].lid = switch_lids[i];
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        fabric->hosts[i].guid = 0x100001 + 2 * i;
        fabric->hosts[i].lid = host_lids[i];
        fabric->hosts[i].lmc = states_lmc ? 1 : FABRIC_NO_LMC;
    }
    fabric_drop_ranks(fabric, NULL);
    return fabric;
}

static void try_as_tables(const char *path, const struct fabric *fabric)
{
    struct error error;
    struct tables *tables = lft_read(path, fabric, ignore_warning, &error);
    REQUIRE(tables || error.status == STATUS_BAD_INPUT);
    if (!tables)
        return;
    struct score score = score_tables(tables);
    REQUIRE(score.max_cable_flows + score.unreachable_pairs <= 30);
    struct tables *repaired = tables_create(fabric, tables->lmc);
    REQUIRE(complete_tables(repaired, tables, false, &error));
    score = score_tables(repaired);
    REQUIRE(!score.unreachable_pairs && !score.credit_loop);
    tables_destroy(repaired);
    tables_destroy(tables);
}

static void try_as_matrix(const char *path, const struct fabric *fabric)
{
    struct error error;
    AUTO_FREE uint32_t *counts = traffic_read(path, fabric, ignore_warning, &error);
    uint64_t total = 0;
    for (uint32_t i = 0; counts && i < fabric->rank_count * fabric->rank_count; i++)
        total += counts[i];
    REQUIRE(counts ? total && total <= TRAFFIC_BLOCKS_MAX : error.status == STATUS_BAD_INPUT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    AUTO_FREE char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct fabric *fabric = make_fabric(size % 2);
    fabric->links[0].up = size % 3;
    try_as_tables(path, fabric);
    try_as_matrix(path, fabric);
    fabric_destroy(fabric);
    file_close(&fd);
    return 0;
}
