#include "falcon/exec/pool.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/heap.h"
#include "base/mem.h"
#include "base/number.h"
#include "falcon/core/for_each.h"
#include "falcon/exec/functions.h"
#include "net/cpu.h"

STAILQ_HEAD(invocation_queue, invocation);

struct pool {
    struct loop *loop;
    struct heap sleepers; /* by the time to wake */
    struct loop_timer wake_timer;
    struct loop_timer cancel_timer;
    pthread_t *threads;
    size_t thread_count;
    size_t busy; /* given to the threads, and not yet taken back */
    int done_fd; /* an eventfd, written when `done` gets its first entry */
    struct loop_watch watch;

    pthread_mutex_t lock; /* it guards the members below */
    pthread_cond_t work;
    struct invocation_queue waiting;
    struct invocation_queue done;
    bool closing;
};

void invocation_prepare(struct invocation *invocation, const struct falcon_function *function,
                        struct span argument)
{
    invocation->function = function;
    invocation->cancelled = 0;
    invocation->lacked_thread = false;
    memcpy(invocation->argument, argument.data, argument.size);
    invocation->argument[argument.size] = '\0';
    invocation->call = (struct falcon_call){invocation->argument, argument.size, invocation->result,
                                            0, &invocation->cancelled};
}

void invocation_run(struct invocation *invocation)
{
    int status = invocation->function->run(&invocation->call);
    invocation->exit = status >= 0 && status <= UINT8_MAX ? (uint8_t)status : UINT8_MAX;
    if (invocation->call.result_size > FALCON_RESULT_MAX) {
        invocation->exit = UINT8_MAX;
        invocation->call.result_size = (size_t)snprintf(
            invocation->result, FALCON_RESULT_MAX,
            "%s: the result is longer than FALCON_RESULT_MAX\n", invocation->function->name);
    }
}

static void hand_back(struct pool *pool, struct invocation *invocation)
{
    pthread_mutex_lock(&pool->lock);
    bool first = STAILQ_EMPTY(&pool->done);
    STAILQ_INSERT_TAIL(&pool->done, invocation, link);
    pthread_mutex_unlock(&pool->lock);
    if (first)
        eventfd_write(pool->done_fd, 1);
}

/* Returns NULL once the pool closes. */
static struct invocation *await_work(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (STAILQ_EMPTY(&pool->waiting) && !pool->closing)
        pthread_cond_wait(&pool->work, &pool->lock);
    struct invocation *invocation = STAILQ_FIRST(&pool->waiting);
    if (invocation)
        STAILQ_REMOVE_HEAD(&pool->waiting, link);
    pthread_mutex_unlock(&pool->lock);
    return invocation;
}

static void *serve(void *pool)
{
    if (cpu_unpinned())
        sched_setaffinity(0, sizeof(cpu_set_t), cpu_unpinned());
    for (struct invocation *invocation; (invocation = await_work(pool));) {
        invocation->started_at = clock_now();
        invocation_run(invocation);
        invocation->ended_at = clock_now();
        hand_back(pool, invocation);
    }
    return NULL;
}

static void on_done(void *context)
{
    struct pool *pool = context;
    struct invocation_queue done = STAILQ_HEAD_INITIALIZER(done);
    eventfd_read(pool->done_fd, &(eventfd_t){0});
    pthread_mutex_lock(&pool->lock);
    STAILQ_CONCAT(&done, &pool->done);
    pthread_mutex_unlock(&pool->lock);
    FOR_EACH (STAILQ, each, &done, link) {
        pool->busy--;
        each->ended(each);
    }
}

static void start_on_thread(struct pool *pool, struct invocation *invocation)
{
    if (pool->busy++ >= pool->thread_count) {
        pthread_t thread;
        int cause = pthread_create(&thread, NULL, serve, pool);
        if (cause) {
            invocation->started_at = invocation->ended_at = clock_now();
            invocation->lacked_thread = true;
            hand_back(pool, invocation);
            return;
        }
        *mem_append(pool->threads, pool->thread_count) = thread;
    }
    pthread_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(&pool->waiting, invocation, link);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->work);
}

static loop_callback wake_sleepers;

static void set_wake_timer(struct pool *pool)
{
    if (pool->sleepers.count)
        loop_set_timer(pool->loop, &pool->wake_timer, pool->sleepers.entries[0].key, wake_sleepers,
                       pool);
}

static void wake_sleepers(void *context)
{
    struct pool *pool = context;
    int64_t now = clock_now();
    while (pool->sleepers.count && pool->sleepers.entries[0].key <= now) {
        struct invocation *invocation = heap_pop(&pool->sleepers);
        invocation->ended_at = now;
        invocation->ended(invocation);
    }
    set_wake_timer(pool);
}

static void wake_cancelled(void *context)
{
    struct pool *pool = context;
    struct heap all = pool->sleepers;
    pool->sleepers = (struct heap){0};
    for (size_t i = 0; i < all.count; i++) {
        struct invocation *invocation = all.entries[i].item;
        heap_push(&pool->sleepers, invocation->cancelled ? 0 : all.entries[i].key, invocation);
    }
    heap_free(&all);
    wake_sleepers(pool);
}

void pool_start(struct pool *pool, struct invocation *invocation)
{
    int64_t ns = 0;
    struct error error;
    if (!functions_is_sleep(invocation->function) ||
        !number_parse_duration(invocation->argument, &ns, &error)) {
        start_on_thread(pool, invocation);
        return;
    }
    invocation->exit = 0;
    invocation->started_at = clock_now();
    heap_push(&pool->sleepers, invocation->started_at + ns, invocation);
    set_wake_timer(pool);
}

void pool_cancel(struct pool *pool, struct invocation *invocation)
{
    invocation->cancelled = 1;
    loop_set_timer(pool->loop, &pool->cancel_timer, 0, wake_cancelled, pool);
}

struct pool *pool_create(struct loop *loop, struct error *error)
{
    int done_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (done_fd < 0) {
        error_errno(error, "cannot prepare to run functions");
        return NULL;
    }
    struct pool *pool = mem_new(struct pool);
    *pool = (struct pool){.loop = loop,
                          .done_fd = done_fd,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .work = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&pool->waiting);
    STAILQ_INIT(&pool->done);
    loop_watch(loop, &pool->watch, done_fd, EPOLLIN, on_done, pool);
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    wake_cancelled(pool);
    on_done(pool);
    loop_unwatch(pool->loop, &pool->watch);
    loop_stop_timer(&pool->wake_timer);
    loop_stop_timer(&pool->cancel_timer);
    if (pool->busy)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->work);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    close(pool->done_fd);
    heap_free(&pool->sleepers);
    free(pool->threads);
    free(pool);
}
