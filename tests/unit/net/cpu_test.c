#include "support/test.h"

#include "net/cpu.h"

TEST(a_pin_remembers_the_processors_from_before)
{
    struct error error;
    cpu_set_t before;
    cpu_set_t now;
    sched_getaffinity(0, sizeof before, &before);
    assert_true(cpu_pin(sched_getcpu(), &error));
    sched_getaffinity(0, sizeof now, &now);
    assert_int_equal(CPU_COUNT(&now), 1);
    assert_true(CPU_EQUAL(cpu_unpinned(), &before));
}

RUN_TESTS(cmocka_unit_test(a_pin_remembers_the_processors_from_before))
