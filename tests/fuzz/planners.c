/* Any bytes, as some switches and a small demand. Each planner's schedule must read back from its
 * file and pass the checker, and none may beat `best`. */
#include "circuits.h"

#include <sys/param.h>

#include "ocs/check/schedule_read.h"
#include "ocs/check/verify.h"
#include "ocs/plan/algo.h"
#include "ocs/write.h"

/* More would only slow the fuzzer down. */
enum { PORTS_MAX = 9, DAYS_MAX = 50 };

static void check_file(const struct schedule *schedule, const struct demand *demand)
{
    struct error error;
    struct output *output = start_writing();
    schedule_write(output, schedule);
    struct schedule *reread = schedule_read(open_written(output), &error);
    struct verify_result result;
    REQUIRE(reread && verify_schedule(reread, demand, &result, &error));
    REQUIRE(result.bound == schedule->lower_bound);
    const struct optics *optics = &schedule->optics;
    for (uint32_t k = 0; optics->day && !optics_keeps_lit(optics) && k < optics_switches(optics);
         k++)
        for (size_t day = 0; day < schedule->switches[k].day_count; day++)
            REQUIRE(schedule->switches[k].days[day].duration <= optics->day);
    schedule_destroy(reread);
}

static void plan(const struct demand *demand, const struct optics *optics, double longest)
{
    int64_t best = NEVER;
    for (enum algo algo = ALGO_BEST; algo < ALGO_COUNT; algo++) {
        if (algo == ALGO_SCST && longest > DAYS_MAX * (double)optics_day(optics))
            continue;
        struct error error;
        struct schedule *schedule = algo_plan(algo, demand, optics, NULL, &error);
        if (!schedule)
            continue;
        check_file(schedule, demand);
        best = algo == ALGO_BEST ? schedule->total : best;
        REQUIRE(best <= schedule->total);
        schedule_destroy(schedule);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span rest = {(const char *)data, size};
    struct demand *demand = demand_create((uint32_t)take_number(&rest, PORTS_MAX));
    struct optics optics = take_optics(&rest);
    optics.multicast = take_number(&rest, 1);
    optics.switches = (uint32_t)take_number(&rest, OPTICS_SWITCHES_MAX);
    optics.reconfigure = take_number(&rest, OPTICS_RECONFIGURE_CHANGED);
    uint64_t largest = 0;
    for (uint32_t sender = 0; sender < demand->ports; sender++) {
        for (uint32_t receiver = 0; receiver < demand->ports; receiver++) {
            if (sender != receiver)
                *demand_at(demand, sender, receiver) = take_number(&rest, 10000000000000000);
            largest = MAX(largest, *demand_at(demand, sender, receiver));
        }
    }
    double longest = optics_time_for((double)largest, optics.rate);
    if (longest > DAYS_MAX * (double)optics.day)
        optics.day = 0;
    /* `best` also runs scst, which may go on for a million days unless it gives up at the start. */
    double days = longest / (double)optics_day(&optics) / (1 + optics.packet_rate / optics.rate);
    if (days < 20 * DAYS_MAX || days > 1 << 21)
        plan(demand, &optics, longest);
    demand_destroy(demand);
    return 0;
}
