/* A node's chance of overload, against cases worked by hand and against every combination. */
#include "support/test.h"

#include <math.h>

#include "sim/placement/overbook/booking.h"

static const struct usage_point spike_points[] = {{1, 0.9}, {2, 0.1}};
static const struct usage_curve spiky = {spike_points, 2, 1.1, false};

static struct usage_profile spiky_profile(double cpus, double memory)
{
    return (struct usage_profile){.of = {{&spiky, cpus, 0}, {&spiky, memory, 0}}};
}

static void assert_chance(double got, double expected)
{
    if (fabs(got - expected) > 1e-12)
        fail_msg("the chance is %.15g, and not %.15g", got, expected);
}

TEST(the_chance_is_that_of_too_many_spikes_at_once)
{
    /* On 6 cpus: none of 3 tasks' spikes is too many; 3 of 4 are, 2 of 5, 1 of 6, and 0 of 7. */
    static const double expected[] = {0, 0, 0, 0.0037, 0.08146, 0.468559, 1};
    struct usage_profile tasks[ARRAY_LENGTH(expected)];
    struct booking booking = booking_empty(&(struct cluster_node){.size.cpus = 6});
    for (size_t i = 0; i < ARRAY_LENGTH(tasks); i++) {
        tasks[i] = spiky_profile(1, 1e9);
        assert_chance(booking_chance(&booking, &tasks[i]), expected[i]);
        booking_add(&booking, &tasks[i]);
        assert_chance(booking_chance(&booking, NULL), expected[i]);
    }
    for (size_t i = 1; i < ARRAY_LENGTH(tasks); i++) {
        booking_remove(&booking, &tasks[i]);
        assert_chance(booking_chance(&booking, NULL), expected[ARRAY_LENGTH(tasks) - 1 - i]);
    }
    booking_free(&booking);
}

TEST(either_resource_overloads_a_node)
{
    /* Both must spike to pass 3 cpus, and one is enough to pass 250 bytes. */
    struct usage_profile task = spiky_profile(1, 100);
    struct booking booking =
        booking_empty(&(struct cluster_node){.size.cpus = 3, .size.memory = 250});
    booking_add(&booking, &task);
    assert_chance(booking_chance(&booking, &task), 1 - 0.99 * 0.81);
    assert_true(booking_admits(&booking, &task, 0.1981));
    assert_false(booking_admits(&booking, &task, 0.198));
    booking_free(&booking);
}

TEST(the_common_case_must_fit_whatever_the_tolerance)
{
    struct usage_profile task = spiky_profile(1, 0);
    struct booking booking = booking_empty(&(struct cluster_node){.size.cpus = 2.1});
    booking_add(&booking, &task);
    assert_chance(booking_chance(&booking, &task), 0.19);
    assert_false(booking_admits(&booking, &task, 1));
    booking_free(&booking);
}

static double exact_chance(const struct usage_curve *curves, size_t count, double room)
{
    if (!count)
        return room < 0;
    double chance = 0;
    for (size_t i = 0; i < curves->count; i++)
        chance += curves->points[i].chance *
                  exact_chance(curves + 1, count - 1, room - curves->points[i].amount);
    return chance;
}

TEST(rounding_errs_on_the_safe_side_by_at_most_a_step_a_task)
{
    enum { TASKS = 6, POINTS = 3 };
    uint64_t seed = 1;
    int rounded = 0;
    for (int round = 0; round < 300; round++) {
        struct usage_point points[TASKS][POINTS];
        struct usage_curve curves[TASKS];
        struct usage_profile tasks[TASKS];
        double cpus = 2 + test_random(&seed, 1000) / 97.0;
        struct booking booking = booking_empty(&(struct cluster_node){.size.cpus = cpus});
        for (size_t t = 0; t < TASKS; t++) {
            double amount = 0;
            for (size_t p = 0; p < POINTS; p++) {
                amount += test_random(&seed, 100000) / 99991.0;
                points[t][p] = (struct usage_point){amount, (double)(POINTS - p) / 6};
            }
            curves[t] = (struct usage_curve){.points = points[t], .count = POINTS};
            tasks[t] = (struct usage_profile){.of = {{&curves[t], 1, 0}, {&curves[t], 0, 0}}};
            booking_add(&booking, &tasks[t]);
        }
        double chance = booking_chance(&booking, NULL);
        double exact = exact_chance(curves, TASKS, cpus);
        double stricter = exact_chance(curves, TASKS, cpus * (1 - (double)TASKS / BOOKING_STEPS));
        assert_true(chance >= exact - 1e-12 && chance <= stricter + 1e-12);
        rounded += chance > exact + 1e-12;
        booking_free(&booking);
    }
    assert_true(rounded > 0);
}

RUN_TESTS(cmocka_unit_test(the_chance_is_that_of_too_many_spikes_at_once),
          cmocka_unit_test(either_resource_overloads_a_node),
          cmocka_unit_test(the_common_case_must_fit_whatever_the_tolerance),
          cmocka_unit_test(rounding_errs_on_the_safe_side_by_at_most_a_step_a_task))
