#include "support/test.h"

#include <sys/param.h>

#include "base/random.h"
#include "ocs/check/verify.h"
#include "ocs/plan/algo.h"

/* A byte takes a nanosecond. */
#define BYTE_RATE 8e9

enum { PORTS_MAX = 5 };

/* Half the days keep the last day's setting, but for two receivers that swap their senders. */
static void draw_days(struct random *random, struct schedule *schedule, struct schedule_switch *one)
{
    uint32_t ports = schedule->ports, senders[PORTS_MAX] = {0, 1, 2, 3, 4};
    int64_t end = 0;
    for (uint32_t days = 1 + random_below(random, 5); days--;) {
        random_shuffle(random, senders, random_below(random, 2) ? 2 : ports);
        struct schedule_day *day = mem_append(one->days, one->day_count);
        *day = (struct schedule_day){random_below(random, 30), mem_array(int16_t, ports)};
        for (uint32_t receiver = 0; receiver < ports; receiver++)
            day->from[receiver] =
                (int16_t)(senders[receiver] == receiver ? -1 : (int)senders[receiver]);
        end += schedule_day_span(schedule, day);
    }
    schedule->total = MAX(schedule->total, end);
}

/* Adds a byte for each nanosecond in which a circuit has been left alone for a night. */
static void add_what_it_carries(const struct schedule *schedule, const struct schedule_switch *one,
                                struct demand *demand)
{
    for (uint32_t receiver = 0; receiver < schedule->ports; receiver++) {
        int sender = -1;
        int64_t age = 0;
        for (const struct schedule_day *day = one->days; day < one->days + one->day_count; day++) {
            if (day->from[receiver] != sender || !optics_keeps_lit(&schedule->optics))
                age = 0;
            sender = day->from[receiver];
            for (int64_t time = 0; sender >= 0 && time < schedule_day_span(schedule, day); time++)
                *demand_at(demand, (uint32_t)sender, receiver) += age++ >= schedule->optics.night;
        }
    }
}

/* Returns a random schedule, and the largest demand that it serves. A packet switch carries all it
 * can from each port to the next. */
static struct schedule *draw_schedule(struct random *random, struct demand **demand)
{
    struct schedule *schedule = mem_new(struct schedule);
    uint32_t ports = schedule->ports = 2 + random_below(random, PORTS_MAX - 1);
    schedule->optics = (struct optics){.rate = BYTE_RATE};
    schedule->optics.night = random_below(random, 12);
    schedule->optics.switches = 1 + random_below(random, 4);
    schedule->optics.reconfigure = OPTICS_RECONFIGURE_ALL + random_below(random, 2);
    schedule->optics.packet_rate = random_below(random, 3) ? 0 : BYTE_RATE / 4;
    *demand = demand_create(ports);
    for (uint32_t k = 0; k < schedule->optics.switches; k++) {
        draw_days(random, schedule, &schedule->switches[k]);
        add_what_it_carries(schedule, &schedule->switches[k], *demand);
    }
    for (uint32_t port = 0; schedule->optics.packet_rate && port < ports; port++)
        *demand_at(*demand, port, (port + 1) % ports) += (uint64_t)schedule->total / 4;
    return schedule;
}

TEST(a_schedule_serves_what_it_carries_and_not_a_byte_more)
{
    struct random random = {1};
    for (int round = 0; round < 5000; round++) {
        struct demand *demand = NULL;
        struct schedule *schedule = draw_schedule(&random, &demand);
        struct verify_result result;
        struct error error;
        if (!verify_schedule(schedule, demand, &result, &error))
            fail_msg("round %d: %s", round, error.text);
        uint32_t sender = random_below(&random, demand->ports);
        *demand_at(demand, sender,
                   (sender + 1 + random_below(&random, demand->ports - 1)) % demand->ports) += 1;
        assert_false(verify_schedule(schedule, demand, &result, &error));
        assert_true(result.faults[VERIFY_UNSERVED].count);
        schedule_destroy(schedule);
        demand_destroy(demand);
    }
}

/* These schedules waste little, so a bound that is too high soon exceeds one of their totals. */
TEST(no_schedule_beats_either_bound)
{
    struct random random = {2};
    unsigned met[2] = {0};
    for (int round = 0; round < 5000; round++) {
        struct demand *demand = NULL;
        struct schedule *schedule = draw_schedule(&random, &demand);
        struct verify_result result;
        struct error error;
        struct schedule *planned =
            mem_check(algo_plan(ALGO_BVN, demand, &schedule->optics, NULL, &error));
        assert_true(verify_schedule(schedule, demand, &result, &error));
        assert_int_equal(planned->lower_bound, result.bound);
        assert_true(result.bound <= schedule->total);
        met[optics_keeps_lit(&schedule->optics)] +=
            schedule->optics.switches > 1 && result.bound == schedule->total;
        schedule_destroy(planned);
        schedule_destroy(schedule);
        demand_destroy(demand);
    }
    assert_true(met[0] && met[1]);
}

RUN_TESTS(cmocka_unit_test(a_schedule_serves_what_it_carries_and_not_a_byte_more),
          cmocka_unit_test(no_schedule_beats_either_bound))
