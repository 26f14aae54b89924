/* Any file, as traffic and as a map. Its flows must be sound, and add up to its demand. */
#include "fuzz.h"

#include "ocs/optics.h"
#include "ocs/read/read.h"

/* A few bytes can name thousands of ports, whose matrix would take most of the run. */
enum { PORTS_CHECKED_MAX = 256 };

static void ignore(void *context, const char *text)
{
}

static void check_flows(const struct flows *flows)
{
    REQUIRE(flows->ports <= OPTICS_PORTS_MAX);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct transfer *flow = &flows->each[i];
        REQUIRE(flow->src < flows->ports && flow->dst < flows->ports);
        REQUIRE(flow->start >= 0 && flow->start <= OPTICS_TIME_MAX);
        REQUIRE(flow->compute >= 0 && flow->compute <= OPTICS_TIME_MAX);
        for (uint32_t k = 0; k < flow->after_count; k++) {
            uint32_t other = flows->after[flow->first_after + k];
            REQUIRE(other < flows->count && other != i);
        }
    }
}

static void check_sum(const struct flows *flows, struct demand *demand)
{
    REQUIRE(demand && demand->ports == flows->ports && !demand->labels == !flows->labels);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct transfer *flow = &flows->each[i];
        if (flow->src != flow->dst)
            *demand_at(demand, flow->src, flow->dst) -= flow->bytes;
    }
    for (size_t i = 0; i < (size_t)demand->ports * demand->ports; i++)
        REQUIRE(demand->bytes[i] == 0);
    demand_destroy(demand);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct error error;
    struct read_options options = {
        .kind = size % 4 ? READ_ANY : (enum read_kind)(size / 4 % READ_ANY),
        .interval = size % 3 ? 0 : MILLISECOND,
        .prefix = {size % 11 == 1, 20, 50},
        .map = size % 13 == 1 ? path : NULL,
        .ports = size % 17 == 1 ? 9 : 0,
        .warn = ignore,
    };
    struct flows *flows = read_flows(path, &options, &error);
    if (flows)
        check_flows(flows);
    if (flows && flows->ports <= PORTS_CHECKED_MAX)
        check_sum(flows, read_demand(path, &options, &error));
    flows_destroy(flows);
    file_close(&fd);
    free(path);
    return 0;
}
