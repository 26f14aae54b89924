/* Any file as the description of a cluster, and as utilities. Every scheduler can run tasks on a
 * cluster that is accepted, and a utility neither falls nor steepens. */

#include <string.h>

#include "io/json_document.h"
#include "sim/cluster/cluster.h"
#include "sim/placement/utility.h"
#include "sim/registry.h"
#include "simulate.h"

static void try_cluster(struct span text)
{
    struct error error;
    int line = 0;
    json_t *description = json_document_parse(text, &line, &error);
    struct cluster *cluster = description ? cluster_from_json(description, &error) : NULL;
    for (size_t i = 0; cluster && registry_at(i); i++) {
        struct scenario scenario = scenario_default(registry_at(i));
        scenario.cluster = cluster;
        simulate(&scenario);
    }
    cluster_destroy(cluster);
    json_decref(description);
}

static void check_utility(const struct utility *utility)
{
    REQUIRE(utility_of(utility, 0) == 0);
    double slack = 1e-6 * utility_of(utility, UINT32_MAX) + 1e-30;
    for (uint64_t held = 1; held < UINT32_MAX; held += held / 4 + 1) {
        REQUIRE(utility_of(utility, held) + slack >= utility_of(utility, held - 1));
        REQUIRE(utility_margin(utility, held, 1) <= utility_margin(utility, held - 1, 1) + slack);
    }
}

static void try_utilities(struct span text)
{
    struct error error;
    int fd = -1;
    char *path = fuzz_file(text, &fd);
    struct utilities *utilities = utilities_read(path, &error);
    if (utilities) {
        check_utility(utilities_find(utilities, 0));
        check_utility(utilities_find(utilities, row_hash(span_of("u0"))));
        struct scenario scenario = scenario_default(registry_find("muse", &error));
        for (struct scenario_cursor at = {.scenario = &scenario}; scenario_next_option(&at);)
            if (strcmp(at.option->name, "utilities") == 0)
                *(struct sim_input *)at.value = (struct sim_input){path, utilities};
        simulate(&scenario);
        utilities_destroy(utilities);
    }
    file_close(&fd);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{

    try_cluster((struct span){(const char *)data, size});
    try_utilities((struct span){(const char *)data, size});
    return 0;
}
