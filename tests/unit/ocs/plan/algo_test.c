#include "support/test.h"

#include <math.h>
#include <sys/param.h>

#include "base/random.h"
#include "ocs/check/verify.h"
#include "ocs/gen.h"
#include "ocs/plan/algo.h"

/* A byte takes a nanosecond. */
#define BYTE_RATE 8e9

#define PICK(random, ...)                                                                          \
    ((double[]){__VA_ARGS__}[random_below(random, ARRAY_LENGTH(((double[]){__VA_ARGS__})))])

enum shape { FULL, SPARSE, UNIFORM, FAN_OUT, FAN_IN, STAR, WILD, SHAPES };

static uint64_t draw_entry(struct random *random, enum shape shape, uint32_t sender,
                           uint32_t receiver, uint64_t scale)
{
    uint64_t any = 1 + random_next(random) % scale;
    switch (shape) {
    case SPARSE:
        return random_below(random, 4) ? 0 : any;
    case UNIFORM:
        return scale;
    case FAN_OUT:
        return sender < 2 ? any : 0;
    case FAN_IN:
        return receiver < 2 ? any : 0;
    case STAR:
        return sender && receiver ? 0 : any;
    case WILD:
        return any >> random_below(random, (uint64_t)log2((double)scale) + 1);
    default:
        return any;
    }
}

static struct demand *draw_demand(struct random *random, enum shape shape, uint32_t ports,
                                  uint64_t scale)
{
    struct demand *demand = demand_create(ports);
    for (uint32_t sender = 0; sender < ports; sender++)
        for (uint32_t receiver = 0; receiver < ports; receiver++)
            if (sender != receiver)
                *demand_at(demand, sender, receiver) =
                    draw_entry(random, shape, sender, receiver, scale);
    return demand;
}

static struct demand *demand_of(uint32_t ports, const uint64_t *bytes)
{
    struct demand *demand = demand_create(ports);
    memcpy(demand->bytes, bytes, (size_t)ports * ports * sizeof *bytes);
    return demand;
}

static void assert_days_fit(enum algo algo, const struct schedule *schedule,
                            const struct schedule_switch *one)
{
    const struct optics *optics = &schedule->optics;
    bool is_fixed = algo == ALGO_SCST &&
                    !(optics_keeps_lit(optics) && schedule->ports - 1 <= optics_switches(optics));
    for (size_t day = 0; day < one->day_count; day++) {
        if (is_fixed)
            assert_int_equal(schedule_day_span(schedule, &one->days[day]),
                             optics->night + optics_day(optics));
        else
            assert_in_range(one->days[day].duration, 1,
                            optics->day && !optics_keeps_lit(optics) ? optics->day
                                                                     : OPTICS_TIME_MAX);
    }
}

/* The schedule has passed the checker, which also holds the total against the stated bound. */
static struct schedule *planned(enum algo algo, const struct demand *demand,
                                const struct optics *optics)
{
    struct error error;
    struct verify_result result = {0};
    struct schedule *schedule = algo_plan(algo, demand, optics, NULL, &error);
    if (!schedule || !verify_schedule(schedule, demand, &result, &error))
        fail_msg("%s at %u ports: %s", algo_names[algo], demand->ports, error.text);
    schedule = mem_check(schedule); /* the analyser takes fail_msg() to return */
    assert_int_equal(schedule->lower_bound, result.bound);
    for (uint32_t k = 0; k < optics_switches(optics); k++)
        assert_days_fit(algo, schedule, &schedule->switches[k]);
    return schedule;
}

struct outcome {
    int64_t total, bound;
    size_t days;
};

static struct outcome outcome_of(enum algo algo, const struct demand *demand,
                                 const struct optics *optics)
{
    struct schedule *schedule = planned(algo, demand, optics);
    struct outcome outcome = {schedule->total, schedule->lower_bound, schedule_day_count(schedule)};
    schedule_destroy(schedule);
    return outcome;
}

static double excess_of(struct outcome outcome)
{
    return (double)outcome.total / (double)outcome.bound;
}

/* scst is left out where its default day would be absurdly short. */
static struct outcome run_all(const struct demand *demand, const struct optics *optics,
                              bool has_scst)
{
    struct outcome best = outcome_of(ALGO_BEST, demand, optics);
    for (enum algo algo = ALGO_BEST + 1; algo < ALGO_COUNT; algo++)
        if (algo != ALGO_SCST || has_scst)
            assert_true(best.total <= outcome_of(algo, demand, optics).total);
    return best;
}

static void assert_refused(enum algo algo, const struct demand *demand, const struct optics *optics,
                           const char *reason)
{
    struct error error;
    assert_null(algo_plan(algo, demand, optics, NULL, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.text, reason);
}

static void run_all_at_random(uint64_t seed)
{
    struct random random = {seed};
    struct optics optics = {.rate = PICK(&random, 10e9, BYTE_RATE, 1e9 + 7, 1e15)};
    uint64_t scale = (uint64_t)PICK(&random, 1, 10, 1e3, 1e5, 1e6, 1e9, 0x1p52);
    double time = MAX(1, optics_time_for((double)scale, optics.rate));
    optics.night = (int64_t)fmin(time * PICK(&random, 0, 1e-6, 0.01, 0.1, 0.3, 10), 3600e9);
    optics.day = (int64_t)ceil(time * PICK(&random, 0, 0, 0.15, 0.5, 2));
    optics.packet_rate = floor(optics.rate * PICK(&random, 0, 0, 0, 1e-6, 0.1, 0.1, 1));
    optics.day = MIN(optics.day, OPTICS_TIME_MAX / 1000);
    optics.switches = (uint32_t)PICK(&random, 1, 1, 1, 1, 2, 3, 4, 8, OPTICS_SWITCHES_MAX);
    optics.reconfigure = OPTICS_RECONFIGURE_ALL + random_below(&random, 2);
    enum shape shape = random_below(&random, SHAPES);
    struct demand *demand = draw_demand(&random, shape, 1 + random_below(&random, 9), scale);
    bool has_scst = (double)optics_day(&optics) * 20 > time && time < 1e15;
    struct outcome alone = run_all(demand, &optics, has_scst);
    optics.multicast = true;
    struct outcome shared = outcome_of(ALGO_BEST, demand, &optics);
    assert_true(shared.total <= alone.total && shared.bound <= alone.bound);
    demand_destroy(demand);
}

TEST(every_schedule_passes_the_checker_and_none_beats_best)
{
    for (uint64_t seed = 0; seed < 2500; seed++)
        run_all_at_random(seed);
}

TEST(best_is_near_the_bound_on_the_benchmark_demands)
{
    const uint32_t ports[] = {24, 48, 128};
    double logs = 0, count = 0;
    for (size_t size = 0; size < ARRAY_LENGTH(ports); size++) {
        for (unsigned i = 0; i < 4; i++, count++) {
            struct optics optics = {.rate = 10e9, .night = (i & 1 ? 35 : 10) * MICROSECOND};
            struct demand *demand =
                (i & 2 ? benchmark_skewed : benchmark_lognormal)(ports[size], optics.rate, i);
            logs += log(excess_of(run_all(demand, &optics, true)));
            optics.packet_rate = 1e9;
            assert_true(excess_of(run_all(demand, &optics, true)) < 1.05);
            demand_destroy(demand);
        }
    }
    assert_true(exp(logs / count) < 1.04);
}

TEST(best_is_within_a_tenth_of_the_bound_on_several_switches)
{
    for (uint32_t i = 0; i < 14; i++) {
        struct optics optics = {.rate = 10e9, .night = 35 * MICROSECOND, .switches = 2 + i / 2};
        struct demand *demand =
            (i & 1 ? benchmark_skewed : benchmark_lognormal)(24, optics.rate, i);
        struct outcome all = outcome_of(ALGO_BEST, demand, &optics);
        optics.reconfigure = OPTICS_RECONFIGURE_CHANGED;
        struct outcome changed = outcome_of(ALGO_BEST, demand, &optics);
        assert_true(excess_of(all) < 1.1 && excess_of(changed) < (i & 1 ? 1.1 : 1.03));
        assert_true(changed.bound <= all.bound);
        demand_destroy(demand);
    }
}

/* Port 0 sends 1000 bytes to one port, while port 2 sends 300 to each of two others. */
TEST(a_circuit_that_stays_lit_pays_one_night)
{
    struct demand *demand = demand_create(5);
    *demand_at(demand, 0, 1) = 1000;
    *demand_at(demand, 2, 3) = *demand_at(demand, 2, 4) = 300;
    struct optics optics = {.rate = BYTE_RATE, .night = 100};
    assert_int_equal(outcome_of(ALGO_BEST, demand, &optics).total, 1200);
    optics.reconfigure = OPTICS_RECONFIGURE_CHANGED;
    for (enum algo algo = 0; algo < ALGO_COUNT; algo++)
        if (algo != ALGO_SCST)
            assert_int_equal(outcome_of(algo, demand, &optics).total, 1100);
    demand_destroy(demand);
}

TEST(one_pair_uses_all_switches_at_once)
{
    struct demand *demand = demand_of(2, (uint64_t[]){0, 4000, 0, 0});
    struct optics optics = {.rate = BYTE_RATE, .night = 100, .switches = 4, .day = 1000};
    assert_int_equal(run_all(demand, &optics, true).bound, 1100);
    for (enum algo algo = 0; algo < ALGO_COUNT; algo++)
        assert_int_equal(outcome_of(algo, demand, &optics).total, 1100);
    optics.day = 250;
    assert_int_equal(outcome_of(ALGO_SCST, demand, &optics).total, 1400);
    optics.reconfigure = OPTICS_RECONFIGURE_CHANGED;
    assert_int_equal(outcome_of(ALGO_SCST, demand, &optics).total, 1100);
    demand_destroy(demand);
}

/* There are too many circuits for each to start a day, so they start at multiples of a step. */
TEST(many_circuits_that_stay_lit_share_their_days)
{
    const struct optics optics = {.rate = 10e9,
                                  .night = 35 * MICROSECOND,
                                  .switches = 2,
                                  .reconfigure = OPTICS_RECONFIGURE_CHANGED};
    struct demand *demand = demand_create(2048), *dense = benchmark_lognormal(128, optics.rate, 1);
    for (uint32_t i = 0; i < 128 * 128; i++)
        *demand_at(demand, i / 128, i % 128) = dense->bytes[i];
    struct outcome outcome = outcome_of(ALGO_BEST, demand, &optics);
    assert_in_range(outcome.days, 100, 1024);
    assert_true(excess_of(outcome) < 1.02);
    demand_destroy(dense);
    demand_destroy(demand);
}

/* Only after staggering is bvn's plan for these 4,220 entries the shortest. */
TEST(none_beats_best_on_many_circuits_that_stay_lit)
{
    enum { GROUP = 5, PORTS = 211 * GROUP };
    static const uint64_t sizes[GROUP][GROUP] = {{0, 1, 1, 1, 40},
                                                 {20, 0, 20, 1, 20},
                                                 {40, 20, 0, 20, 1},
                                                 {40, 40, 20, 0, 40},
                                                 {20, 40, 1, 20, 0}};
    const struct optics optics = {
        .rate = 10e9, .night = 10 * MICROSECOND, .reconfigure = OPTICS_RECONFIGURE_CHANGED};
    struct demand *demand = demand_create(PORTS);
    for (uint32_t port = 0; port < PORTS; port++)
        for (uint32_t row = port % GROUP, column = 0; column < GROUP; column++)
            if (row != column)
                *demand_at(demand, port, port - row + column) = sizes[row][column] * 10000 + 1;
    run_all(demand, &optics, false);
    demand_destroy(demand);
}

TEST(the_same_demand_gives_the_same_schedule)
{
    const struct optics optics = {.rate = 10e9, .night = 10 * MICROSECOND};
    struct demand *demand = benchmark_skewed(24, optics.rate, 1);
    struct schedule *a = planned(ALGO_BEST, demand, &optics);
    struct schedule *b = planned(ALGO_BEST, demand, &optics);
    assert_int_equal(a->switches[0].day_count, b->switches[0].day_count);
    for (size_t day = 0; day < a->switches[0].day_count; day++) {
        assert_int_equal(a->switches[0].days[day].duration, b->switches[0].days[day].duration);
        assert_memory_equal(a->switches[0].days[day].from, b->switches[0].days[day].from,
                            24 * sizeof(int16_t));
    }
    schedule_destroy(a);
    schedule_destroy(b);
    demand_destroy(demand);
}

TEST(without_nights_bvn_meets_the_bound)
{
    struct random random = {1};
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        struct demand *demand = draw_demand(&random, shape, 20, 1000000);
        struct outcome bvn = outcome_of(ALGO_BVN, demand, &(struct optics){.rate = BYTE_RATE});
        assert_int_equal(bvn.total, bvn.bound);
        demand_destroy(demand);
    }
}

/* One circuit has 1000 bytes and two have 100. With a night of 10, a day of 100 serves 300 in 110,
 * and one of 1000 serves 1200 in 1010. With a night of 1000 the long day wins. */
TEST(eclipse_takes_the_day_that_serves_most_for_its_time)
{
    struct demand *demand = demand_of(3, (uint64_t[]){0, 1000, 0, 0, 0, 100, 100, 0, 0});
    struct optics optics = {.rate = BYTE_RATE, .night = 10};
    assert_int_equal(outcome_of(ALGO_ECLIPSE, demand, &optics).total, 10 + 100 + 10 + 900);
    assert_int_equal(outcome_of(ALGO_BEST, demand, &optics).total, 10 + 1000);
    optics.night = 1000;
    assert_int_equal(outcome_of(ALGO_ECLIPSE, demand, &optics).total, 1000 + 1000);
    demand_destroy(demand);
}

/* Each port has 1000 bytes for the next and 50 for the other. The packet switch has a tenth of the
 * rate, so in 100 + d it carries 50 and what a day of d leaves, if d is 946. */
TEST(the_packet_switch_takes_what_is_not_worth_a_night)
{
    struct demand *demand = demand_of(3, (uint64_t[]){0, 1000, 50, 50, 0, 1000, 1000, 50, 0});
    struct optics optics = {.rate = BYTE_RATE, .night = 100, .packet_rate = BYTE_RATE / 10};
    const enum algo algos[] = {ALGO_BEST, ALGO_BVN, ALGO_SOLSTICE, ALGO_ECLIPSE};
    for (size_t i = 0; i < ARRAY_LENGTH(algos); i++) {
        struct outcome outcome = outcome_of(algos[i], demand, &optics);
        assert_int_equal(outcome.days, 1);
        assert_int_equal(outcome.total, 1046);
        assert_int_equal(outcome.bound, 1046);
    }
    optics.night = 20000;
    for (enum algo algo = 0; algo < ALGO_COUNT; algo++) {
        struct outcome outcome = outcome_of(algo, demand, &optics);
        assert_int_equal(outcome.days, 0);
        assert_int_equal(outcome.total, 10500);
        assert_int_equal(outcome.bound, 10500);
    }
    demand_destroy(demand);
}

TEST(full_matrices_beyond_the_candidate_limits_are_served)
{
    struct random random = {1};
    const struct optics optics = {.rate = 10e9, .night = 10 * MICROSECOND};
    struct demand *demand = draw_demand(&random, FULL, 70, 250000);
    assert_true(excess_of(outcome_of(ALGO_BEST, demand, &optics)) < 1.05);
    demand_destroy(demand);
    demand = draw_demand(&random, UNIFORM, 170, 250000);
    struct outcome best = run_all(demand, &optics, true);
    assert_int_equal(best.total, best.bound);
    assert_true(excess_of(outcome_of(ALGO_ECLIPSE, demand, &optics)) < 1.02);
    demand_destroy(demand);
}

TEST(the_most_ports_are_planned_if_few_talk)
{
    struct random random = {1};
    struct demand *demand = demand_create(OPTICS_PORTS_MAX);
    for (uint32_t sender = 1; sender < OPTICS_PORTS_MAX; sender++)
        *demand_at(demand, sender, random_below(&random, sender)) =
            1 + random_below(&random, 99999);
    const struct optics optics = {.rate = 10e9, .night = 10 * MICROSECOND};
    assert_true(excess_of(outcome_of(ALGO_BEST, demand, &optics)) < 1.1);
    demand_destroy(demand);
}

TEST(absurd_schedules_are_refused)
{
    struct demand *demand = demand_of(2, (uint64_t[]){0, UINT64_C(1) << 60, 1, 0});
    struct optics optics = {.rate = 10e9, .night = 1000};
    assert_int_equal(run_all(demand, &optics, false).total, 1000 + INT64_C(922337203685477581));
    assert_refused(ALGO_SCST, demand, &optics, "a longer --day");
    for (enum algo algo = 0; algo < ALGO_COUNT; algo++) {
        assert_refused(algo, demand, &(struct optics){.rate = 1e9}, "port 0 would send");
        assert_refused(algo, demand, &(struct optics){.rate = 10e9, .day = SECOND}, "longer --day");
    }
    *demand_at(demand, 0, 1) = OPTICS_TIME_MAX;
    optics.rate = BYTE_RATE;
    assert_refused(ALGO_BEST, demand, &optics, "over 30 years");
    demand_destroy(demand);
}

RUN_TESTS(cmocka_unit_test(every_schedule_passes_the_checker_and_none_beats_best),
          cmocka_unit_test(best_is_near_the_bound_on_the_benchmark_demands),
          cmocka_unit_test(best_is_within_a_tenth_of_the_bound_on_several_switches),
          cmocka_unit_test(a_circuit_that_stays_lit_pays_one_night),
          cmocka_unit_test(one_pair_uses_all_switches_at_once),
          cmocka_unit_test(many_circuits_that_stay_lit_share_their_days),
          cmocka_unit_test(none_beats_best_on_many_circuits_that_stay_lit),
          cmocka_unit_test(the_same_demand_gives_the_same_schedule),
          cmocka_unit_test(without_nights_bvn_meets_the_bound),
          cmocka_unit_test(eclipse_takes_the_day_that_serves_most_for_its_time),
          cmocka_unit_test(the_packet_switch_takes_what_is_not_worth_a_night),
          cmocka_unit_test(full_matrices_beyond_the_candidate_limits_are_served),
          cmocka_unit_test(the_most_ports_are_planned_if_few_talk),
          cmocka_unit_test(absurd_schedules_are_refused))
