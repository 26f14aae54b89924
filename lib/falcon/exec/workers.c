#include "falcon/exec/workers.h"

#include <sys/param.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/core/for_each.h"
#include "falcon/core/lease.h"
#include "io/escape.h"

/* Two jobs that take turns in a slot must not start their workers again at every turn. So a worker
 * whose slot another job has used may stay, idle, for a few times as long as it took to start. */
enum { LINGER_STARTS = 4, LINGERING_PER_SLOT = 2 };
#define LINGER_MAX (30 * SECOND)

/* While other executors have GPUs, more tasks are booked here than can run. Those must not take the
 * GPU of a worker that is only between two tasks. */
#define IDLE_BEFORE_YIELDING SECOND

#define CHECK_PERIOD (SECOND / 2)
#define STALL_WARNING (10 * SECOND)

struct workers {
    _Atomic(struct worker *) *idle; /* by slot */
    _Atomic int64_t lease_end;
    atomic_bool has_answered;

    struct runner *runner;
    struct executor_workers *session; /* NULL once it has ended, or has been told of their end */
    LIST_HEAD(worker_list, worker) all;
    size_t tasks;
    unsigned deaths;
    bool is_ending;
    bool has_warned;
    bool has_setup; /* they are a library's, and not a user's script that may lack a flush */
    bool has_lacked_room;
    struct buf name;
    struct loop_timer check_timer;
    struct loop_timer linger_timer;
    struct loop_timer yield_timer;
    LIST_ENTRY(workers) link;
};

struct worker *workers_take(struct workers *workers, uint16_t slot)
{
    return atomic_exchange(&workers->idle[slot - 1], NULL);
}

struct worker *workers_take_any(struct workers *workers, struct pool_task *task)
{
    FOR_EACH (LIST, worker, &workers->all, link)
        if (workers->idle[worker->slot - 1] &&
            pool_trade_slot(workers->runner->pool, task, worker->slot))
            return workers_take(workers, task->slot);
    return NULL;
}

static void make_idle(struct workers *workers, struct worker *worker)
{
    atomic_store_explicit(&workers->idle[worker->slot - 1], worker, memory_order_release);
}

void workers_put_back(struct workers *workers, struct worker *worker, int64_t now)
{
    atomic_store_explicit(&worker->busy_since, 0, memory_order_relaxed);
    worker->idle_since = now;
    worker->is_displaced = false;
    if (!worker->start_ns) {
        worker->start_ns = now - worker->started_at;
        workers->has_answered = true;
    }
    make_idle(workers, worker);
}

const char *workers_name(const struct workers *workers)
{
    return workers->name.data;
}

int64_t workers_lease_end(const struct workers *workers)
{
    return workers->lease_end;
}

unsigned workers_count_death(struct workers *workers)
{
    return workers->has_answered ? 0 : ++workers->deaths;
}

void workers_write(const struct workers *workers, struct span data)
{
    if (workers->session && data.size)
        executor_workers_write(workers->session, data);
}

bool workers_may_write(const struct worker *worker)
{
    const struct workers *workers = worker->owner;
    return !workers->session || executor_workers_may_write(workers->session);
}

static void fail(struct workers *workers, enum message_type type, const char *what)
{
    AUTO_FREE char *text = mem_printf("the worker '%s' %s", workers_name(workers), what);
    if (workers->session)
        executor_workers_fail(workers->session, type, text);
    workers->lease_end = 0; /* no further task starts */
}

void workers_fail(struct workers *workers, enum exchange_end end)
{
    if (end == EXCHANGE_MALFORMED)
        fail(workers, MESSAGE_FAULT,
             "printed something other than a frame, which starts with the line "
             "'STATUS SIZE'; anything else belongs on stderr");
    else
        fail(workers, MESSAGE_SURPLUS,
             "printed more answers than it was given tasks, so its answers may have "
             "shifted to the wrong tasks; it must print exactly one for each, and anything "
             "else on stderr");
}

static void destroy_if_over(struct workers *workers)
{
    if (!workers->is_ending || workers->tasks || !LIST_EMPTY(&workers->all))
        return;
    if (workers->session)
        executor_workers_report_finished(workers->session);
    LIST_REMOVE(workers, link);
    loop_stop_timer(&workers->check_timer);
    loop_stop_timer(&workers->linger_timer);
    loop_stop_timer(&workers->yield_timer);
    buf_free(&workers->name);
    free((void *)workers->idle);
    free(workers);
}

void workers_forget(struct worker *worker)
{
    LIST_REMOVE(worker, link);
    destroy_if_over(worker->owner);
}

static void on_idle_wrote(struct worker *worker, struct span data)
{
    workers_write(worker->owner, data);
}

static void on_idle_ended(struct worker *worker)
{
    if (worker->has_surplus)
        workers_fail(worker->owner, EXCHANGE_SURPLUS);
    workers_forget(worker);
}

static void retire(struct worker *worker)
{
    static const struct worker_observer observer = {on_idle_wrote, workers_may_write,
                                                    on_idle_ended};
    if (worker)
        worker_retire(worker, &observer);
}

static loop_callback check_lingering;

/* Retires a slot's idle worker if it has been displaced and has lingered for long enough. Returns
 * whether one stays. */
static bool let_linger(struct workers *workers, struct worker *worker)
{
    int64_t end = worker->idle_since + MIN(LINGER_STARTS * worker->start_ns, LINGER_MAX);
    if (worker->is_displaced && end <= clock_now()) {
        retire(worker);
        return false;
    }
    struct loop_timer *timer = &workers->linger_timer;
    if (worker->is_displaced && (!timer->callback || end < timer->deadline))
        loop_set_timer(workers->runner->loop, timer, end, check_lingering, workers);
    make_idle(workers, worker);
    return true;
}

static void check_lingering(void *context)
{
    struct workers *workers = context;
    for (size_t slot = 1; slot <= workers->runner->slots; slot++) {
        struct worker *worker = workers_take(workers, (uint16_t)slot);
        if (worker)
            let_linger(workers, worker);
    }
}

void workers_displace(struct runner *runner, uint16_t slot, const struct workers *user)
{
    size_t lingering = 0;
    FOR_EACH (LIST, workers, &runner->jobs_with_workers, link) {
        struct worker *worker = workers == user ? NULL : workers_take(workers, slot);
        if (!worker)
            continue;
        worker->is_displaced = true;
        if (lingering == LINGERING_PER_SLOT)
            retire(worker);
        else
            lingering += let_linger(workers, worker);
    }
}

static void warn_of_stall(struct workers *workers)
{
    AUTO_FREE char *text =
        mem_printf("falcon-exec: on %s, the worker '%s' has been waiting for %g s without a first "
                   "answer; check that it flushes its output after each\n",
                   workers->runner->node, workers_name(workers), clock_seconds(STALL_WARNING));
    workers_write(workers, span_of(text));
    workers->has_warned = true;
}

/* A long task is looked at each time that its age has doubled, and every ten seconds. */
static bool is_check_due(const struct worker *worker, int64_t age)
{
    int64_t periods = age / CHECK_PERIOD;
    return worker->stalled_task || (periods && (powerof2(periods) || periods % 20 == 0));
}

static void check_stalls(void *context)
{
    struct workers *workers = context;
    int64_t now = clock_now();
    FOR_EACH (LIST, worker, &workers->all, link) {
        int64_t since = worker->busy_since;
        if (!since || !workers->lease_end || !is_check_due(worker, now - since))
            continue;
        enum stall stall = worker_check_stall(worker);
        if (stall == STALL_CERTAIN)
            fail(workers, MESSAGE_FAULT,
                 "waits for more input, and has not answered its task; " WORKERS_FLUSH_ADVICE);
        else if (stall == STALL_POSSIBLE && now - since >= STALL_WARNING &&
                 !workers->has_answered && !workers->has_warned && !workers->has_setup)
            warn_of_stall(workers);
    }
    if (workers->tasks)
        loop_set_timer(workers->runner->loop, &workers->check_timer, now + CHECK_PERIOD,
                       check_stalls, workers);
}

static struct workers *create(struct runner *runner, struct executor_workers *session,
                              int64_t lease_end)
{
    enum { SHOWN_MAX = 200 };
    struct workers *workers = mem_new(struct workers);
    workers->idle = mem_alloc(runner->slots, sizeof *workers->idle);
    workers->lease_end = lease_end;
    workers->runner = runner;
    workers->session = session;
    workers->has_setup = session->job->data.size > 0;
    AUTO(buf_free) struct buf command = {0};
    for (struct span rest = session->job->argv, word; words_next(&rest, &word);)
        buf_printf(&command, "%s%s", word.data, rest.size ? " " : "");
    escape_message(&workers->name, buf_span(&command), SHOWN_MAX);
    buf_text(&workers->name);
    LIST_INSERT_HEAD(&runner->jobs_with_workers, workers, link);
    return workers;
}

struct workers *workers_retain(struct runner *runner, const struct execution *execution)
{
    struct executor_workers *session = execution_workers(execution);
    if (!session->handle)
        session->handle = create(runner, session, execution->lease_end);
    struct workers *workers = session->handle;
    workers->tasks++;
    if (!workers->check_timer.callback)
        loop_set_timer(runner->loop, &workers->check_timer, clock_now() + CHECK_PERIOD,
                       check_stalls, workers);
    return workers;
}

void workers_release(struct workers *workers, uint16_t slot)
{
    if (slot && workers->is_ending)
        retire(workers_take(workers, slot));
    else if (slot)
        workers_displace(workers->runner, slot, workers);
    workers->tasks--;
    destroy_if_over(workers);
}

/* Retires a worker if it has been idle since `idle_by`, and returns whether it did. */
static bool evict(struct workers *workers, struct worker *worker, int64_t idle_by)
{
    if (!workers_take(workers, worker->slot))
        return false;
    bool is_due = worker->idle_since <= idle_by;
    if (is_due)
        retire(worker);
    else
        make_idle(workers, worker);
    return is_due;
}

/* An idle worker gives its GPUs up to another executor that waits for them. Its own job may be
 * waiting for that one's, as when it writes to it through a pipe. */
static void yield_gpus(void *context)
{
    struct workers *workers = context;
    int64_t now = clock_now();
    FOR_EACH (LIST, worker, &workers->all, link) {
        const struct allotment *allotment = worker->allotment;
        if (!allotment || !allotment->binding.gpus)
            continue;
        if (!worker->observer &&
            host_locks_is_asked_for(allotment->all->locks, &allotment->binding))
            evict(workers, worker, now - IDLE_BEFORE_YIELDING);
        loop_set_timer(workers->runner->loop, &workers->yield_timer, now + CHECK_PERIOD, yield_gpus,
                       workers);
    }
}

struct worker *workers_start(struct workers *workers, uint16_t slot, struct allotment *allotment,
                             struct error *error)
{
    struct runner *runner = workers->runner;
    workers_displace(runner, slot, workers);
    if (runner->workers >= (size_t)runner->slots * WORKERS_PER_SLOT) {
        error_system(error, "too many workers have yet to exit");
        allotment_release(&allotment);
        return NULL;
    }
    AUTO(buf_free) struct buf warning = {0};
    struct worker *worker = worker_start(runner, workers->session->job, slot, workers->lease_end,
                                         allotment, &warning, error);
    workers_write(workers, buf_span(&warning));
    if (worker) {
        worker->owner = workers;
        LIST_INSERT_HEAD(&workers->all, worker, link);
        if (allotment && !workers->yield_timer.callback)
            loop_set_timer(runner->loop, &workers->yield_timer, clock_now() + CHECK_PERIOD,
                           yield_gpus, workers);
    }
    return worker;
}

/* Adds to `room` the workers that are exiting, and then retires those that are still in the way of
 * `needs`. Returns whether any of them has something that was lacking. */
static bool evict_for(struct runner *runner, const struct amounts *needs, struct amounts room,
                      int64_t idle_by)
{
    bool helps = false;
    for (int may_evict = 0; may_evict <= 1; may_evict++) {
        FOR_EACH (LIST, workers, &runner->jobs_with_workers, link) {
            FOR_EACH (LIST, worker, &workers->all, link) {
                const struct binding *binding =
                    worker->allotment ? &worker->allotment->binding : NULL;
                bool is_retired = worker->observer != NULL;
                if (!binding || !binding_is_in_the_way(binding, needs, &room) ||
                    !(may_evict ? !is_retired && evict(workers, worker, idle_by) : is_retired))
                    continue;
                binding_add_to_room(binding, &room);
                helps = true;
            }
        }
    }
    return helps;
}

enum binding_outcome workers_allot(struct runner *runner, const struct amounts *needs,
                                   struct allotment **allotment)
{
    struct allotments *all = &runner->allotments;
    enum binding_outcome outcome = needs ? allotment_take(all, needs, allotment) : BINDING_TAKEN;
    if (outcome == BINDING_NO_ROOM)
        evict_for(runner, needs, binding_room(all->table), NEVER);
    if (outcome != BINDING_LOCKED)
        return outcome;
    if (evict_for(runner, &(struct amounts){.gpus = needs->gpus}, (struct amounts){0},
                  clock_now() - IDLE_BEFORE_YIELDING))
        return BINDING_NO_ROOM;
    allotments_tell_of_locks(all);
    return BINDING_LOCKED;
}

void workers_renew(void *handle, int64_t lease_end)
{
    struct workers *workers = handle;
    if (workers->lease_end)
        workers->lease_end = lease_end;
    FOR_EACH (LIST, worker, &workers->all, link)
        worker->guard->lease_end = lease_end;
}

static void retire_idle(struct workers *workers)
{
    FOR_EACH (LIST, worker, &workers->all, link)
        retire(workers_take(workers, worker->slot));
}

void workers_retire_idle(struct runner *runner)
{
    FOR_EACH (LIST, workers, &runner->jobs_with_workers, link)
        retire_idle(workers);
}

/* The job's own workers stay while any of them is busy, as its tasks then get done. */
void workers_make_room(struct workers *workers, const char *why)
{
    if (!workers->has_lacked_room) {
        AUTO_FREE char *text =
            mem_printf("falcon-exec: on %s, the worker '%s' has to wait for others to end: %s\n",
                       workers->runner->node, workers_name(workers), why);
        workers_write(workers, span_of(text));
        workers->has_lacked_room = true;
    }
    bool is_busy = false;
    FOR_EACH (LIST, worker, &workers->all, link)
        is_busy |= worker->busy_since != 0;
    FOR_EACH (LIST, job, &workers->runner->jobs_with_workers, link)
        if (job != workers || !is_busy)
            retire_idle(job);
}

void workers_finish(void *handle)
{
    struct workers *workers = handle;
    workers->is_ending = true;
    retire_idle(workers);
    destroy_if_over(workers);
}

void workers_kill(void *handle)
{
    struct workers *workers = handle;
    workers->session = NULL;
    workers->lease_end = 0;
    FOR_EACH (LIST, worker, &workers->all, link)
        worker_terminate(worker, clock_min(clock_now(), worker->guard->lease_end) + LEASE_GRACE);
    workers_finish(workers);
}
