/* Properties of whole simulations, on random flows and switches. A circuit carries one byte in a
 * nanosecond. */
#include "support/test.h"

#include <math.h>

#include "ocs/check/verify.h"
#include "ocs/online/simulator.h"

enum { PORTS_MAX = 7, ACK_BYTES = 64 };

static struct online_settings draw_settings(uint64_t *seed, enum online_algo algo)
{
    static const enum algo planners[] = {ALGO_BEST, ALGO_BVN, ALGO_SOLSTICE, ALGO_ECLIPSE};
    struct optics optics = {.rate = 8e9};
    optics.night = test_random(seed, 4) ? test_random(seed, 3000) : 0;
    optics.day = algo == ONLINE_PLANNED && test_random(seed, 4) ? 0 : 500 + test_random(seed, 9000);
    optics.switches = test_random(seed, 2) ? 1 : 2 + test_random(seed, 7);
    optics.reconfigure = test_random(seed, 2) ? OPTICS_RECONFIGURE_ALL : OPTICS_RECONFIGURE_CHANGED;
    struct online_settings settings = online_settings_for(&optics, algo);
    settings.planner = planners[test_random(seed, ARRAY_LENGTH(planners))];
    return settings;
}

/* The first flow starts at 0, and all do if `is_batch`. Each is larger than an acknowledgement. */
static struct flows *draw_flows(uint64_t *seed, uint32_t count, bool is_batch)
{
    struct flows *flows = mem_new(struct flows);
    uint32_t ports = flows->ports = 2 + test_random(seed, PORTS_MAX - 1);
    for (uint32_t i = 0; i < count; i++) {
        struct flow flow = {.src = test_random(seed, ports)};
        flow.dst = (flow.src + 1 + test_random(seed, ports - 1)) % ports;
        flow.bytes = ACK_BYTES + 1 + test_random(seed, test_random(seed, 2) ? 20000 : 1000);
        flow.start = i && !is_batch ? test_random(seed, 50000) : 0;
        flows_add(flows, flow);
        if (i && !is_batch && test_random(seed, 2))
            flows_add_after(flows, test_random(seed, i));
    }
    return flows;
}

static struct demand *sum_of(const struct flows *flows)
{
    struct demand *demand = demand_create(flows->ports);
    for (const struct flow *flow = flows->each; flow < flows->each + flows->count; flow++)
        *demand_at(demand, flow->src, flow->dst) += flow->bytes;
    return demand;
}

static int64_t nanoseconds(double seconds)
{
    return llround(seconds * SECOND);
}

/* Returns the makespan of a run that has delivered every byte, and no sooner than is possible. */
static int64_t simulate(const struct flows *flows, const struct online_settings *settings)
{
    struct error error;
    struct simulator_result result;
    if (!simulator_run(flows, settings, NULL, &result, &error))
        fail_msg("%s", error.text);
    uint64_t bytes = 0, small_bytes = 0;
    for (const struct flow *flow = flows->each; flow < flows->each + flows->count; flow++) {
        bytes += flow->bytes;
        small_bytes +=
            settings->algo == ONLINE_PACKET || flow->bytes <= settings->small ? flow->bytes : 0;
    }
    assert_int_equal(result.bytes, bytes);
    assert_int_equal(result.packet_bytes, small_bytes);
    assert_int_equal(result.local_flows, 0);
    assert_in_range(nanoseconds(result.makespan), nanoseconds(result.ideal) - 1, SECOND);
    return nanoseconds(result.makespan);
}

/* A receiver's links must carry its bytes, and one of them has a night for each of its senders. */
static int64_t receivers_bound(const struct flows *flows, const struct optics *optics)
{
    struct demand *demand = sum_of(flows);
    int64_t bound = 0;
    for (uint32_t dst = 0; dst < flows->ports; dst++) {
        int64_t time = 0;
        for (uint32_t src = 0; src < flows->ports; src++) {
            int64_t bytes = (int64_t)*demand_at(demand, src, dst);
            time += bytes ? bytes + optics->night : 0;
        }
        bound = time > bound ? time : bound;
    }
    demand_destroy(demand);
    return bound / optics->switches;
}

TEST(every_byte_arrives_and_no_run_beats_a_bound)
{
    for (uint64_t round = 0, seed = 1; round < 1000; round++) {
        struct online_settings settings = draw_settings(&seed, round % (ONLINE_PLANNED + 1));
        struct flows *flows = draw_flows(&seed, 12, round % 3 == 0);
        settings.control_delay = test_random(&seed, 2) ? test_random(&seed, 2000) : 0;
        settings.window = test_random(&seed, 2) ? 1000 + test_random(&seed, 30000) : 0;
        if (test_random(&seed, 4) == 0) {
            settings.optics.packet_rate = 1e9;
            settings.small = test_random(&seed, 1000);
        }
        int64_t makespan = simulate(flows, &settings);
        if (settings.algo != ONLINE_PACKET && !settings.optics.packet_rate)
            assert_in_range(makespan, receivers_bound(flows, &settings.optics), SECOND);
        flows_destroy(flows);
    }
}

/* A run can beat its plan, since it keeps circuits that the plan lets go, and ends with its last
 * byte. But most plans leave no such gain. Each flow may be off by a nanosecond of rounding. */
TEST(a_simulated_plan_takes_its_checked_total_or_less)
{
    enum { ROUNDS = 400 };
    unsigned equal = 0;
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
        struct online_settings settings = draw_settings(&seed, ONLINE_PLANNED);
        struct flows *flows = draw_flows(&seed, 20, true);
        struct demand *demand = sum_of(flows);
        struct error error;
        struct verify_result checked;
        struct schedule *schedule =
            algo_plan(settings.planner, demand, &settings.optics, NULL, &error);
        assert_non_null(schedule);
        assert_true(verify_schedule(schedule, demand, &checked, &error));
        int64_t makespan = simulate(flows, &settings);
        assert_in_range(makespan, checked.bound - 20, schedule->total);
        equal += makespan >= schedule->total - 20;
        schedule_destroy(schedule);
        demand_destroy(demand);
        flows_destroy(flows);
    }
    assert_in_range(equal, ROUNDS * 2 / 3, ROUNDS);
}

TEST(a_window_that_never_fills_changes_nothing_if_acknowledgements_go_by_packet)
{
    for (uint64_t round = 0, seed = 3; round < 200; round++) {
        struct online_settings settings = draw_settings(&seed, ONLINE_SCST + round % 4);
        struct flows *flows = draw_flows(&seed, 12, false);
        settings.optics.packet_rate = 1e9;
        settings.small = ACK_BYTES;
        int64_t without = simulate(flows, &settings);
        settings.window = 1000000;
        assert_int_equal(simulate(flows, &settings), without);
        flows_destroy(flows);
    }
}

/* With an odd number of ports, one switch of SCST never connects a pair both ways at once. */
TEST(scst_carries_at_most_a_window_for_each_pair_in_each_round_of_days)
{
    for (uint64_t round = 0, seed = 4; round < 200; round++) {
        struct online_settings settings = draw_settings(&seed, ONLINE_SCST);
        struct flows *flows = draw_flows(&seed, 12, true);
        flows->ports |= 1;
        settings.optics.switches = 1;
        settings.window = 500 + test_random(&seed, 5000);
        int64_t cycle = (flows->ports - 1) * (settings.optics.night + settings.optics.day);
        uint64_t cycles = (uint64_t)(simulate(flows, &settings) / cycle) + 1;
        struct demand *demand = sum_of(flows);
        for (uint32_t i = 0; i < flows->ports * flows->ports; i++)
            assert_in_range(demand->bytes[i], 0, cycles * settings.window);
        demand_destroy(demand);
        flows_destroy(flows);
    }
}

RUN_TESTS(
    cmocka_unit_test(every_byte_arrives_and_no_run_beats_a_bound),
    cmocka_unit_test(a_simulated_plan_takes_its_checked_total_or_less),
    cmocka_unit_test(a_window_that_never_fills_changes_nothing_if_acknowledgements_go_by_packet),
    cmocka_unit_test(scst_carries_at_most_a_window_for_each_pair_in_each_round_of_days))
