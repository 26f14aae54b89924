/* Any file as a list of failures, and of hosts. What the failures took down is written as a list
 * that takes down the same, and the hosts that are picked are all different. */
#include "fuzz.h"

#include "base/strmap.h"
#include "fabric/failures.h"
#include "fabric/fat_tree.h"
#include "fabric/match.h"
#include "fabric/ranks.h"

static void ignore_warning(void *context, const char *text)
{
}

static void rename_node(char **name, const char *new_name)
{
    free(*name);
    *name = mem_strdup(new_name);
}

/* With a bundle, GUIDs, a service, and names that look like other things. */
static struct fabric *make_fabric(void)
{
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){2, 3, 4});
    rename_node(&fabric->switches[1].name, "MF0;leaf 1:SX/U1");
    rename_node(&fabric->switches[2].name, "#2");
    rename_node(&fabric->hosts[1].name, "n1 mlx5_0");
    rename_node(&fabric->hosts[2].name, "n1 mlx5_1");
    rename_node(&fabric->hosts[3].name, "hca@0x21");
    rename_node(&fabric->hosts[4].name, "$ h");
    fabric->switches[1].guid = 0x10;
    fabric->hosts[3].guid = 0x21;
    fabric->hosts[1].node_guid = fabric->hosts[2].node_guid = 0x20;
    fabric->hosts[11].service = true;
    struct fabric_link *twin = fabric_add_link(fabric, 0, 4);
    twin->ports[0] = twin->ports[1] = 9;
    return fabric;
}

static struct fabric *fail_by(struct span text, bool skip_absent)
{
    int fd = -1;
    char *path = fuzz_file(text, &fd);
    struct error error;
    struct failures failures = {&(struct failures_source){path, true}, 1};
    struct failures_options options = {.skip_absent = skip_absent, .warn = ignore_warning};
    struct fabric *fabric = make_fabric();
    if (!failures_apply(&failures, fabric, &options, &error)) {
        REQUIRE(error.status == STATUS_BAD_INPUT);
        fabric_destroy(fabric);
        fabric = NULL;
    }
    file_close(&fd);
    free(path);
    return fabric;
}

static void try_as_failures(struct span text)
{
    struct fabric *damaged = fail_by(text, text.size % 2);
    if (!damaged)
        return;
    struct fabric *whole = make_fabric();
    struct buf difference = {0};
    match_write_failures(&difference, whole, damaged);
    struct fabric *again = fail_by(buf_span(&difference), false);
    REQUIRE(again);
    for (uint32_t i = 0; i < whole->switch_count; i++)
        REQUIRE(again->switches[i].up == damaged->switches[i].up);
    for (uint32_t i = 0; i < whole->link_count; i++)
        REQUIRE(again->links[i].up == damaged->links[i].up);
    for (uint32_t i = 0; i < whole->host_count; i++)
        REQUIRE(again->hosts[i].up ==
                (damaged->hosts[i].up && damaged->switches[damaged->hosts[i].switch_index].up));
    buf_free(&difference);
    fabric_destroy(again);
    fabric_destroy(whole);
    fabric_destroy(damaged);
}

static void try_as_hosts(struct span text, bool drop_unreachable)
{
    int fd = -1;
    char *path = fuzz_file(text, &fd);
    struct error error;
    struct fabric *fabric = make_fabric();
    if (ranks_pick(fabric, path, &(struct ranks_options){drop_unreachable, ignore_warning},
                   &error)) {
        struct strmap seen = {0};
        REQUIRE(fabric->rank_count > 0);
        for (uint32_t i = 0; i < fabric->host_count; i++) {
            REQUIRE(*strmap_add(&seen, span_of(fabric->hosts[i].name), i) == i);
            REQUIRE(i >= fabric->rank_count || !fabric->hosts[i].service);
        }
        strmap_free(&seen);
    }
    fabric_destroy(fabric);
    file_close(&fd);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    try_as_failures(text);
    try_as_hosts(text, size % 2);
    return 0;
}
