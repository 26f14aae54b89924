#include "support/test.h"

#include "sim/events.h"

TEST(events_come_by_time_and_then_as_they_were_added)
{
    enum { COUNT = 3000, DELAY = 5 };
    static int64_t times[COUNT];
    struct events events = {0};
    uint64_t seed = 2;
    int64_t now = 0;
    for (uint32_t added = 0, taken = 0; taken < COUNT;) {
        if (added < COUNT && (added == taken || test_random(&seed, 100) < 55)) {
            bool in_turn = test_random(&seed, 2);
            times[added] = now + (in_turn ? DELAY : test_random(&seed, 40));
            (in_turn ? events_add_in_turn : events_add)(&events, times[added])->number = added;
            added++;
            continue;
        }
        uint32_t first = 0;
        for (uint32_t i = 0; i < added; i++)
            first = times[i] < times[first] ? i : first;
        now = times[first];
        assert_null(now ? events_take(&events, now - 1) : NULL);
        assert_int_equal(events_take(&events, now)->number, first);
        times[first] = NEVER;
        taken++;
    }
    assert_null(events_take(&events, NEVER));
    events_free(&events);
}

RUN_TESTS(cmocka_unit_test(events_come_by_time_and_then_as_they_were_added))
