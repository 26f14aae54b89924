/* Any bytes, as a switch and a few flows to simulate. All bytes must arrive, and no sooner than
 * they could. */
#include "circuits.h"

#include "base/mem.h"
#include "ocs/online/simulator.h"

/* More would only slow the fuzzer down. */
enum { PORTS = 5, FLOWS_MAX = 24, DAYS_MAX = 20, WINDOWS_MAX = 4 };

static struct flows *take_flows(struct span *rest, uint64_t bytes_max)
{
    struct flows *flows = mem_new(struct flows);
    flows->ports = PORTS;
    while (rest->size >= 2 && flows->count < FLOWS_MAX) {
        uint32_t pair = (uint32_t)take_number(rest, PORTS * PORTS - 1);
        struct flow flow = {pair / PORTS, pair % PORTS, .bytes = take_number(rest, bytes_max)};
        flow.start = (int64_t)take_number(rest, OPTICS_TIME_MAX);
        flow.compute = (int64_t)take_number(rest, OPTICS_TIME_MAX);
        uint32_t after = (uint32_t)take_number(rest, flows->count);
        flows_add(flows, flow);
        if (after)
            flows_add_after(flows, after - 1);
    }
    return flows;
}

static void check(const struct simulator_result *result, const struct flows *flows)
{
    uint64_t bytes = 0;
    for (const struct flow *flow = flows->each; flow < flows->each + flows->count; flow++)
        bytes += flow->src != flow->dst ? flow->bytes : 0;
    REQUIRE(result->bytes == bytes);
    /* Each flow may gain up to a nanosecond by rounding. */
    REQUIRE(result->ideal <= result->makespan * (1 + 1e-9) + FLOWS_MAX * 1e-9);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span rest = {(const char *)data, size};
    struct optics optics = take_optics(&rest);
    optics.switches = (uint32_t)take_number(&rest, PORTS + 1);
    optics.reconfigure = (enum optics_reconfigure)take_number(&rest, OPTICS_RECONFIGURE_CHANGED);
    struct online_settings settings =
        online_settings_for(&optics, (enum online_algo)take_number(&rest, ONLINE_PLANNED));
    settings.planner = (enum algo)take_number(&rest, ALGO_COUNT - 1);
    int64_t days = DAYS_MAX * optics_day(&optics);
    settings.control_delay = (int64_t)take_number(&rest, (uint64_t)clock_min(days, 3600 * SECOND));
    double bytes_max = (double)days / optics_time_for(1, optics.rate);
    bytes_max = bytes_max < 1e16 ? bytes_max : 1e16;
    /* Acknowledgements have a fixed size, which must not take many days either. */
    uint64_t windows = take_number(&rest, bytes_max > 1000 ? WINDOWS_MAX : 0);
    settings.window = windows ? (uint64_t)bytes_max / windows : 0;
    struct flows *flows = take_flows(&rest, (uint64_t)bytes_max);
    struct error error;
    struct simulator_result result;
    if (flows->count && simulator_run(flows, &settings, NULL, &result, &error))
        check(&result, flows);
    flows_destroy(flows);
    return 0;
}
