#include "support/test.h"

#include "falcon/core/ledger.h"

static const int64_t start = 1000 * SECOND;
static const struct amounts gpu_task = {.memory_bytes = 10, .cpus = 3, .gpus = 1};

static struct ledger ledger_of(size_t slots, uint16_t cpus, uint16_t gpus)
{
    struct ledger ledger;
    ledger_init(
        &ledger, slots,
        &(struct amounts){.memory_bytes = 100, .time_ns = NEVER, .cpus = cpus, .gpus = gpus},
        start);
    return ledger;
}

static struct amounts room_of(const struct ledger *ledger, size_t tasks, enum wire_scope scope)
{
    struct amounts room;
    ledger_get_room(ledger, start, tasks, scope, &room);
    return room;
}

TEST(every_task_takes_a_slot_and_a_cpu)
{
    struct ledger ledger = ledger_of(4, 8, 0);
    ledger_book(&ledger, &(struct amounts){.memory_bytes = 30, .cpus = 3});
    assert_int_equal(room_of(&ledger, 3, WIRE_SCOPE_ANY).cpus, 3);
    assert_int_equal(room_of(&ledger, 3, WIRE_SCOPE_ANY).memory_bytes, 70);
    assert_int_equal(room_of(&ledger, 4, WIRE_SCOPE_ANY).cpus, 0);
    assert_int_equal(ledger_limit(&ledger), 4);
    ledger_book(&ledger, &(struct amounts){.cpus = 4});
    assert_int_equal(ledger_limit(&ledger), 3);
}

TEST(a_reservation_holds_cpus_only_once_it_has_its_gpus)
{
    const struct amounts running = {.gpus = 1};
    struct ledger ledger = ledger_of(8, 8, 1);
    ledger_book(&ledger, &running);
    ledger_reserve(&ledger, &(struct amounts){.cpus = 6, .gpus = 1});
    assert_int_equal(room_of(&ledger, 4, WIRE_SCOPE_GPUS).cpus, 4);
    ledger_release(&ledger, &running);
    assert_int_equal(room_of(&ledger, 3, WIRE_SCOPE_GPUS).cpus, 0);
    assert_false(ledger_has_reserved_room(&ledger, start, 3));
    assert_true(ledger_has_reserved_room(&ledger, start, 2));
    assert_int_equal(room_of(&ledger, 0, WIRE_SCOPE_GPUS).cpus, 2);
    assert_int_equal(room_of(&ledger, 0, WIRE_SCOPE_GPUS).gpus, 0);
}

TEST(cpus_are_kept_for_each_free_gpu_but_never_the_last)
{
    const uint16_t cpus_and_left[][2] = {{14, 2}, {13, 1}, {12, 3}, {4, 1}};
    for (size_t i = 0; i < ARRAY_LENGTH(cpus_and_left); i++) {
        struct ledger ledger = ledger_of(cpus_and_left[i][0], cpus_and_left[i][0], 4);
        ledger_book(&ledger, &gpu_task);
        assert_int_equal(room_of(&ledger, 1, WIRE_SCOPE_ANY).cpus, cpus_and_left[i][1]);
        assert_int_equal(room_of(&ledger, 1, WIRE_SCOPE_GPUS).cpus, cpus_and_left[i][0] - 3);
    }
}

/* Returns for how many milliseconds cpus are kept. Every other probe finds a task, if one waits. */
static int64_t time_kept(size_t tasks, int64_t task_waits_for)
{
    struct ledger ledger = ledger_of(8, 8, 2);
    ledger_book(&ledger, &gpu_task);
    int64_t now = start;
    assert_false(ledger_advance(&ledger, now, tasks));
    for (unsigned probe = 0; ledger_keeps_for_gpus(&ledger); probe++) {
        now = ledger_deadline(&ledger);
        assert_in_range(now, start, start + 100 * SECOND);
        assert_true(ledger_advance(&ledger, now, tasks));
        if (probe % 2 && now <= start + task_waits_for)
            ledger_note_gpu_task_waits(&ledger);
    }
    assert_int_equal(ledger_deadline(&ledger), NEVER);
    return (now - start) / MILLISECOND;
}

TEST(they_are_kept_only_while_a_task_for_a_gpu_waits)
{
    enum { LEAVES_ROOM = 3, LEAVES_TOO_LITTLE = 4 };
    assert_int_equal(time_kept(LEAVES_ROOM, 0), 250);
    assert_int_equal(time_kept(LEAVES_ROOM, 10 * SECOND), 250); /* it cannot run here */
    assert_int_equal(time_kept(LEAVES_TOO_LITTLE, 0), 750);
    assert_int_equal(time_kept(LEAVES_TOO_LITTLE, 10 * SECOND), 10750);
}

RUN_TESTS(cmocka_unit_test(every_task_takes_a_slot_and_a_cpu),
          cmocka_unit_test(a_reservation_holds_cpus_only_once_it_has_its_gpus),
          cmocka_unit_test(cpus_are_kept_for_each_free_gpu_but_never_the_last),
          cmocka_unit_test(they_are_kept_only_while_a_task_for_a_gpu_waits))
