#include "support/test.h"

#include <semaphore.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "falcon/exec/pool.h"

enum { TASKS = 2000 };

struct test_task {
    struct pool_task task; /* first, so that a pointer to it can be cast */
    size_t turn;           /* from 1, once it has started */
    bool waits;            /* for `gate` */
    bool keeps_slot;
    unsigned reports;
};

static struct loop *loop;
static struct pool *pool;
static struct test_task tasks[TASKS];
static sem_t started, gate;
static atomic_size_t turns;
static atomic_uint slots_in_use; /* a bit for each */
static atomic_bool was_slot_shared;
static size_t reports;

static bool run(struct pool_task *task)
{
    struct test_task *own = (struct test_task *)task;
    unsigned bit = 1U << task->slot;
    if (atomic_fetch_or(&slots_in_use, bit) & bit)
        was_slot_shared = true;
    own->turn = ++turns;
    sem_post(&started);
    if (own->waits)
        sem_wait(&gate);
    slots_in_use &= ~bit;
    return !own->keeps_slot;
}

static void ran(struct pool_task *task, int64_t now)
{
    ((struct test_task *)task)->reports++;
    reports++;
}

static void start_on_loop(struct pool_task *task)
{
    ((struct test_task *)task)->turn = ++turns;
}

static void open_pool(uint16_t slots, size_t count)
{
    struct error error;
    loop = loop_create(&error);
    pool = pool_create(loop, slots, &error);
    assert_non_null(pool);
    turns = reports = 0;
    sem_init(&started, 0, 0);
    sem_init(&gate, 0, 0);
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (struct test_task){.task = {.run = run, .ran = ran}};
        pool_add(pool, &tasks[i].task);
    }
}

static void close_pool(void)
{
    assert_true(pool_has_free_slot(pool));
    assert_false(was_slot_shared);
    pool_destroy(pool);
    loop_destroy(loop);
}

static void await_reports(size_t count)
{
    int64_t limit = clock_now() + 30 * SECOND;
    for (pool_advance(pool); reports < count; pool_advance(pool)) {
        assert_true(loop_step(loop, limit, &(struct error){0}));
        assert_true(clock_now() < limit);
    }
}

TEST(one_slot_runs_tasks_in_order_without_the_loop)
{
    open_pool(1, TASKS);
    assert_false(pool_advance(pool));
    for (size_t i = 0; i < TASKS; i++)
        sem_wait(&started);
    assert_int_equal(reports, 0);
    await_reports(TASKS);
    for (size_t i = 0; i < TASKS; i++)
        assert_true(tasks[i].turn == i + 1 && tasks[i].reports == 1 && tasks[i].task.slot == 1);
    close_pool();
}

TEST(only_a_task_without_a_slot_can_be_withdrawn)
{
    open_pool(2, 4);
    tasks[0].waits = tasks[1].waits = true;
    pool_advance(pool);
    sem_wait(&started);
    sem_wait(&started);
    assert_false(pool_has_free_slot(pool));
    assert_false(pool_withdraw(pool, &tasks[1].task));
    assert_true(pool_withdraw(pool, &tasks[2].task));
    sem_post(&gate);
    sem_post(&gate);
    await_reports(3);
    assert_true(!tasks[2].turn && tasks[3].turn == 3);
    close_pool();
}

TEST(a_task_either_runs_or_is_withdrawn_while_threads_race_for_it)
{
    open_pool(3, TASKS);
    pool_advance(pool);
    bool is_withdrawn[TASKS] = {0};
    size_t left = TASKS;
    for (size_t i = 0; i < TASKS; i += 2) {
        is_withdrawn[i] = pool_withdraw(pool, &tasks[i].task);
        left -= is_withdrawn[i];
    }
    await_reports(left);
    assert_int_equal(turns, left);
    for (size_t i = 0; i < TASKS; i++) {
        assert_int_equal(tasks[i].reports, !is_withdrawn[i]);
        assert_in_range(tasks[i].task.slot, !is_withdrawn[i], 3);
    }
    close_pool();
}

TEST(a_task_for_the_loop_keeps_its_turn_and_any_task_may_keep_its_slot)
{
    open_pool(1, 4);
    tasks[1].task.start = start_on_loop;
    tasks[2].keeps_slot = true;
    await_reports(1);
    assert_true(tasks[1].turn == 2 && !tasks[2].turn);
    pool_release(pool, &tasks[1].task);
    await_reports(2);
    assert_true(tasks[2].task.has_slot && !tasks[3].turn);
    pool_release(pool, &tasks[2].task);
    await_reports(3);
    assert_int_equal(tasks[3].turn, 4);
    close_pool();
}

static size_t reserved;

static bool is_before_sixth(const struct pool_task *task, const struct pool_task *other)
{
    return other < &tasks[5].task;
}

static bool reserve_and_run(struct pool_task *task)
{
    reserved = pool_reserve(pool, task, TASKS, is_before_sixth);
    return run(task);
}

TEST(followers_keep_to_their_share_and_cannot_be_withdrawn_until_they_are_put_back)
{
    open_pool(2, 8);
    tasks[0].task.start = start_on_loop;
    tasks[1].task.run = reserve_and_run;
    tasks[1].waits = true;
    assert_true(pool_withdraw(pool, &tasks[7].task));
    pool_advance(pool);
    sem_wait(&started);
    assert_int_equal(reserved, 2);
    assert_false(pool_withdraw(pool, &tasks[3].task));
    pool_unreserve(pool, &tasks[1].task);
    assert_true(pool_withdraw(pool, &tasks[3].task));
    pool_release(pool, &tasks[0].task);
    await_reports(4);
    assert_true(tasks[2].turn == 3 && tasks[2].task.slot == 1 && tasks[4].turn == 4);
    sem_post(&gate);
    await_reports(5);
    close_pool();
}

TEST(followers_end_at_the_first_task_that_does_not_match)
{
    open_pool(1, 8);
    tasks[0].task.run = reserve_and_run;
    await_reports(8);
    assert_int_equal(reserved, 4);
    for (size_t i = 0; i < 8; i++)
        assert_true(tasks[i].turn == i + 1 && tasks[i].reports == 1);
    close_pool();
}

TEST(results_do_not_wait_for_a_follower_that_is_not_done)
{
    open_pool(1, 2);
    tasks[0].task.run = reserve_and_run;
    tasks[1].waits = true;
    await_reports(1);
    assert_int_equal(reserved, 1);
    sem_post(&gate);
    await_reports(2);
    close_pool();
}

RUN_TESTS(
    cmocka_unit_test(followers_keep_to_their_share_and_cannot_be_withdrawn_until_they_are_put_back),
    cmocka_unit_test(followers_end_at_the_first_task_that_does_not_match),
    cmocka_unit_test(results_do_not_wait_for_a_follower_that_is_not_done),
    cmocka_unit_test(one_slot_runs_tasks_in_order_without_the_loop),
    cmocka_unit_test(only_a_task_without_a_slot_can_be_withdrawn),
    cmocka_unit_test(a_task_either_runs_or_is_withdrawn_while_threads_race_for_it),
    cmocka_unit_test(a_task_for_the_loop_keeps_its_turn_and_any_task_may_keep_its_slot))
