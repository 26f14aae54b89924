/* Reads any file as traffic, and what follows a form feed in it as an address map. The flows must
 * be valid and add up to the demand, and both must read back as they were written. */
#include "circuits.h"

#include <string.h>

#include "ocs/read/read.h"
#include "ocs/write.h"

/* A few bytes can name thousands of ports, whose matrix would take most of the run. */
enum { PORTS_CHECKED_MAX = 40 };

static void ignore(void *context, const char *text)
{
}

static void check_flows(const struct flows *flows)
{
    REQUIRE(flows->ports <= OPTICS_PORTS_MAX);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct flow *flow = &flows->each[i];
        REQUIRE(flow->src < flows->ports && flow->dst < flows->ports);
        REQUIRE(flow->start >= 0 && flow->start <= OPTICS_TIME_MAX);
        REQUIRE(flow->compute >= 0 && flow->compute <= OPTICS_TIME_MAX);
        for (uint32_t k = 0; k < flow->after_count; k++) {
            uint32_t other = flows->after[flow->first_after + k];
            REQUIRE(other < flows->count && other != i);
        }
    }
}

static const struct read_options plain = {.kind = READ_ANY, .warn = ignore};

static void check_written_flows(const struct flows *flows)
{
    struct error error;
    struct output *output = start_writing();
    flows_write(output, flows);
    struct flows *again = read_flows(open_written(output), &plain, &error);
    /* A matrix may have labels, such as 0.5, that a flow list takes for bad numbers. */
    REQUIRE(again ? again->count == flows->count : flows->labels != NULL);
    for (uint32_t i = 0; again && i < flows->count; i++) {
        const struct flow *a = &flows->each[i], *b = &again->each[i];
        REQUIRE(a->bytes == b->bytes && a->start == b->start && a->compute == b->compute);
        REQUIRE(a->after_count == b->after_count);
    }
    flows_destroy(again);
}

static void check_written(const struct demand *demand, demand_writer *write)
{
    struct error error;
    struct output *output = start_writing();
    write(output, demand);
    struct demand *again = read_demand(open_written(output), &plain, &error);
    REQUIRE(again && again->ports == demand->ports && !again->labels == !demand->labels);
    for (uint32_t port = 0; port < demand->ports; port++) {
        REQUIRE(!demand->labels || strcmp(again->labels[port], demand->labels[port]) == 0);
        REQUIRE(memcmp(demand_at(again, port, 0), demand_at(demand, port, 0),
                       demand->ports * sizeof *demand->bytes) == 0);
    }
    demand_destroy(again);
}

static void check_sum(const struct flows *flows, struct demand *demand)
{
    REQUIRE(demand && demand->ports == flows->ports && !demand->labels == !flows->labels);
    check_written(demand, demand_write_json);
    check_written(demand, demand_write_csv);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct flow *flow = &flows->each[i];
        if (flow->src != flow->dst)
            *demand_at(demand, flow->src, flow->dst) -= flow->bytes;
    }
    for (size_t i = 0; i < (size_t)demand->ports * demand->ports; i++)
        REQUIRE(demand->bytes[i] == 0);
    demand_destroy(demand);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1, map_fd = -1;
    struct span text = {(const char *)data, size};
    size_t end = span_find(text, '\f');
    char *map = end < size ? fuzz_file(span_skip(text, end + 1), &map_fd) : NULL;
    char *path = fuzz_file((struct span){text.data, end}, &fd);
    struct error error;
    struct read_options options = {
        .kind = size % 4 ? READ_ANY : (enum read_kind)(size / 4 % READ_ANY),
        .interval = size % 3 ? 0 : MILLISECOND,
        .prefix = {size % 11 == 1, 20, 50},
        .map = map,
        .ports = size % 17 == 1 ? 9 : 0,
        .warn = ignore,
    };
    struct flows *flows = read_flows(read_open(path, &options, &error), &options, &error);
    if (flows) {
        check_flows(flows);
        check_written_flows(flows);
    }
    if (flows && flows->ports <= PORTS_CHECKED_MAX)
        check_sum(flows, read_demand(read_open(path, &options, &error), &options, &error));
    flows_destroy(flows);
    file_close(&fd);
    file_close(&map_fd);
    free(path);
    free(map);
    return 0;
}
