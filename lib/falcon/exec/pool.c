#include "falcon/exec/pool.h"

#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "net/cpu.h"

/* The loop is woken when this share of the queue is left, which has to last for the refill. */
enum { LOW_WATER_SHARE = 4 };

TAILQ_HEAD(pool_tasks, pool_task);

struct pool {
    struct loop *loop;
    size_t slots;
    size_t limit;
    size_t unfinished; /* the tasks that wait, or may have a slot */
    struct pool_tasks added;
    size_t added_count;
    bool may_start; /* a slot has come free, or a task has been added */
    pthread_t *threads;
    size_t thread_count;
    int wake_fd; /* an eventfd */
    struct loop_watch watch;

    _Alignas(64) pthread_mutex_t lock; /* it guards the members below */
    struct pool_tasks waiting;
    size_t waiting_count;
    size_t low_water;
    struct pool_tasks returned;
    bool has_woken_loop;
    bool closing;
    uint16_t *free_slots; /* a stack, so that warm slots are used again */
    size_t free_count;
    struct pool_tasks runnable; /* they have a slot, and wait for a thread to wake */
    size_t idle_threads;        /* less those that the runnable tasks will take */
    pthread_cond_t work;
};

static struct pool_task *take_waiting(struct pool *pool, uint16_t slot)
{
    struct pool_task *task = TAILQ_FIRST(&pool->waiting);
    TAILQ_REMOVE(&pool->waiting, task, link);
    pool->waiting_count--;
    task->slot = slot;
    task->has_slot = true;
    return task;
}

/* Returns the task that takes over the slot on this thread, or NULL. */
static struct pool_task *pass_slot_on(struct pool *pool, struct pool_task *task)
{
    task->has_slot = false;
    if (task->follower) {
        task->follower->has_slot = true;
        return task->follower;
    }
    const struct pool_task *first = TAILQ_FIRST(&pool->waiting);
    if (first && !first->start)
        return take_waiting(pool, task->slot);
    pool->free_slots[pool->free_count++] = task->slot;
    return NULL;
}

/* Returns the thread's next task, or NULL if it is idle now. */
static struct pool_task *hand_back(struct pool *pool, struct pool_task *task, bool frees_slot)
{
    pthread_mutex_lock(&pool->lock);
    struct pool_task *next = frees_slot ? pass_slot_on(pool, task) : NULL;
    TAILQ_INSERT_TAIL(&pool->returned, task, link);
    pool->idle_threads += !next;
    bool is_low = !(next && next->is_done) && pool->waiting_count <= pool->low_water;
    bool wakes = !pool->has_woken_loop && (!next || is_low);
    pool->has_woken_loop |= wakes;
    pthread_mutex_unlock(&pool->lock);
    if (wakes)
        eventfd_write(pool->wake_fd, 1);
    return next;
}

/* Returns NULL once the pool closes. */
static struct pool_task *await_work(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (TAILQ_EMPTY(&pool->runnable) && !pool->closing)
        pthread_cond_wait(&pool->work, &pool->lock);
    struct pool_task *task = TAILQ_FIRST(&pool->runnable);
    if (task)
        TAILQ_REMOVE(&pool->runnable, task, link);
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void *serve(void *pool)
{
    if (cpu_unpinned())
        sched_setaffinity(0, sizeof(cpu_set_t), cpu_unpinned());
    for (struct pool_task *task; (task = await_work(pool));)
        while (task)
            task = hand_back(pool, task, task->run(task));
    return NULL;
}

void pool_collect(struct pool *pool)
{
    struct pool_tasks returned = TAILQ_HEAD_INITIALIZER(returned);
    pthread_mutex_lock(&pool->lock);
    TAILQ_CONCAT(&returned, &pool->returned, link);
    pool->has_woken_loop = false;
    pool->low_water = pool->waiting_count / LOW_WATER_SHARE;
    pthread_mutex_unlock(&pool->lock);
    pool->may_start = true;
    int64_t now = clock_now();
    FOR_EACH (TAILQ, task, &returned, link) {
        pool->unfinished -= !task->has_slot;
        task->ran(task, now);
    }
}

/* The descriptor is edge-triggered, which saves reading it. */
static void on_woken(void *pool)
{
    pool_collect(pool);
}

void pool_run(struct pool *pool, struct pool_task *task)
{
    pthread_mutex_lock(&pool->lock);
    bool has_thread = pool->idle_threads > 0;
    pool->idle_threads -= has_thread;
    pthread_t thread;
    if (!has_thread && pthread_create(&thread, NULL, serve, pool) == 0) {
        *mem_append(pool->threads, pool->thread_count) = thread;
        has_thread = true;
    }
    task->lacked_thread = !has_thread;
    TAILQ_INSERT_TAIL(has_thread ? &pool->runnable : &pool->returned, task, link);
    pthread_mutex_unlock(&pool->lock);
    if (has_thread)
        pthread_cond_signal(&pool->work);
    else
        eventfd_write(pool->wake_fd, 1);
}

void pool_add(struct pool *pool, struct pool_task *task)
{
    TAILQ_INSERT_TAIL(&pool->added, task, link);
    pool->added_count++;
    pool->unfinished++;
    pool->may_start = true;
}

/* Threads get the tasks of one turn of the loop together, or they would run out after each. */
static void lock_and_publish(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    TAILQ_CONCAT(&pool->waiting, &pool->added, link);
    pool->waiting_count += pool->added_count;
    if (pool->added_count)
        pool->low_water = pool->waiting_count / LOW_WATER_SHARE;
    pool->added_count = 0;
}

bool pool_withdraw(struct pool *pool, struct pool_task *task)
{
    lock_and_publish(pool);
    bool is_waiting = !task->slot;
    if (is_waiting) {
        TAILQ_REMOVE(&pool->waiting, task, link);
        pool->waiting_count--;
        pool->unfinished--;
        pool->may_start = true;
    }
    pthread_mutex_unlock(&pool->lock);
    return is_waiting;
}

size_t pool_reserve(struct pool *pool, struct pool_task *task, size_t count,
                    bool (*matches)(const struct pool_task *task, const struct pool_task *other))
{
    pthread_mutex_lock(&pool->lock);
    count = MIN(count, pool->waiting_count / pool->slots);
    size_t reserved = 0;
    for (struct pool_task *last = task;
         reserved < count && matches(task, TAILQ_FIRST(&pool->waiting)); reserved++) {
        last = last->follower = take_waiting(pool, task->slot);
        last->has_slot = false;
    }
    pthread_mutex_unlock(&pool->lock);
    return reserved;
}

/* Another slot may have come free meanwhile, so the loop is woken. */
void pool_unreserve(struct pool *pool, struct pool_task *task)
{
    if (!task->follower)
        return;
    struct pool_tasks followers = TAILQ_HEAD_INITIALIZER(followers);
    pthread_mutex_lock(&pool->lock);
    for (struct pool_task *last = task, *next; (next = last->follower); last = next) {
        last->follower = NULL;
        next->slot = 0;
        next->is_done = false;
        TAILQ_INSERT_TAIL(&followers, next, link);
        pool->waiting_count++;
    }
    TAILQ_CONCAT(&followers, &pool->waiting, link);
    TAILQ_CONCAT(&pool->waiting, &followers, link);
    pthread_mutex_unlock(&pool->lock);
    eventfd_write(pool->wake_fd, 1);
}

static void release(struct pool *pool, struct pool_task *task, bool is_last_choice)
{
    if (!task->has_slot)
        return;
    task->has_slot = false;
    pthread_mutex_lock(&pool->lock);
    uint16_t *stack = pool->free_slots;
    if (is_last_choice)
        memmove(stack + 1, stack, pool->free_count * sizeof *stack);
    stack[is_last_choice ? 0 : pool->free_count] = task->slot;
    pool->free_count++;
    pthread_mutex_unlock(&pool->lock);
    pool->unfinished--;
    pool->may_start = true;
}

void pool_release(struct pool *pool, struct pool_task *task)
{
    release(pool, task, false);
}

void pool_release_as_last_choice(struct pool *pool, struct pool_task *task)
{
    release(pool, task, true);
}

bool pool_trade_slot(struct pool *pool, struct pool_task *task, uint16_t slot)
{
    pthread_mutex_lock(&pool->lock);
    uint16_t *stack = pool->free_slots;
    size_t at = 0;
    while (at < pool->free_count && stack[at] != slot)
        at++;
    bool is_free = at < pool->free_count;
    if (is_free) {
        memmove(stack + at, stack + at + 1, (pool->free_count - at - 1) * sizeof *stack);
        stack[pool->free_count - 1] = task->slot;
        task->slot = slot;
    }
    pthread_mutex_unlock(&pool->lock);
    return is_free;
}

bool pool_has_free_slot(const struct pool *pool)
{
    return pool->unfinished < pool->limit;
}

void pool_set_limit(struct pool *pool, size_t limit)
{
    pool->may_start |= limit > pool->limit;
    pool->limit = limit;
}

static bool can_start(const struct pool *pool)
{
    return pool->waiting_count && pool->slots - pool->free_count < pool->limit;
}

bool pool_advance(struct pool *pool)
{
    bool has_called = false;
    while (pool->may_start) {
        lock_and_publish(pool);
        struct pool_task *task =
            can_start(pool) ? take_waiting(pool, pool->free_slots[--pool->free_count]) : NULL;
        pool->may_start = can_start(pool);
        pthread_mutex_unlock(&pool->lock);
        has_called |= task && task->start;
        if (task && task->start)
            task->start(task);
        else if (task)
            pool_run(pool, task);
    }
    return has_called;
}

struct pool *pool_create(struct loop *loop, uint16_t slots, struct error *error)
{
    int wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (wake_fd < 0) {
        error_errno(error, "cannot prepare to run functions");
        return NULL;
    }
    struct pool *pool = mem_check(aligned_alloc(_Alignof(struct pool), sizeof *pool));
    *pool = (struct pool){.loop = loop,
                          .slots = slots,
                          .limit = slots,
                          .wake_fd = wake_fd,
                          .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                          .free_slots = mem_array(uint16_t, slots),
                          .work = PTHREAD_COND_INITIALIZER};
    for (uint16_t slot = slots; slot; slot--)
        pool->free_slots[pool->free_count++] = slot;
    TAILQ_INIT(&pool->added);
    TAILQ_INIT(&pool->waiting);
    TAILQ_INIT(&pool->returned);
    TAILQ_INIT(&pool->runnable);
    loop_watch(loop, &pool->watch, wake_fd, EPOLLIN | EPOLLET, on_woken, pool);
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    pool_collect(pool);
    loop_unwatch(pool->loop, &pool->watch);
    if (pool->unfinished)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->work);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    close(pool->wake_fd);
    free(pool->free_slots);
    free(pool->threads);
    free(pool);
}
