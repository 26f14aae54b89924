/* Muse: tasks are packed onto the most efficient nodes, the others sleep, and slots go to the users
 * who gain most by them. See trace-placement(7). */

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "sim/placement/power_manager.h"
#include "sim/placement/shared_options.h"
#include "sim/placement/utility.h"

/* Demand is rounded to 1 / PARTS of a slot, so that its sums are exact. */
enum { PARTS = 1024 };

/* task->scratch has this value once the task is known to fit under the cap. */
enum { FITS_THE_CAP = 1 };

struct muse_options {
    double target;
    double power_cap; /* watts, or 0 */
    int64_t cap_from; /* after the first submission */
    int64_t cap_for;  /* or 0, for ever */
    struct sim_input utilities;
};

static bool set_watts(void *target, const char *value, struct error *error)
{
    size_t length = strlen(value);
    AUTO_FREE char *number = mem_strndup(value, length - (length && value[length - 1] == 'W'));
    return options_set_positive(target, number, error);
}

SIM_INPUT_TYPE(utilities_input, utilities_read, utilities_destroy);

static sim_option_checker check;

static SIM_OPTION_GROUP(
    muse_options, check,
    SIM_OPTION(muse_options, target, "target", "F",
               "how busy muse keeps the nodes that are awake (70%)", "0.7", options_set_share,
               .traits = SIM_IN_PLACE),
    SIM_OPTION(muse_options, power_cap, "power-cap", "W", "the most that muse lets all nodes draw",
               .set = set_watts, .unit = "_w", .ability = "keep to a power cap",
               .traits = SIM_IN_PLACE | SIM_ASSUMED | SIM_KILLS),
    SIM_OPTION(muse_options, cap_from, "cap-from", "T", "when the cap begins (default 0)",
               .traits = SIM_ASSUMED),
    SIM_OPTION(muse_options, cap_for, "cap-for", "T", "how long it lasts (default: to the end)",
               .set = sim_option_set_period, .traits = SIM_ASSUMED),
    SIM_OPTION(muse_options, utilities, "utilities", "FILE",
               "what slots are worth to each user, for muse", .input = &utilities_input,
               .traits = SIM_IN_PLACE | SIM_ASSUMED));

static bool check(const struct scenario *scenario, bool has_gangs, struct error *error)
{
    const struct muse_options *options = SCENARIO_OPTIONS(scenario, muse_options);
    return options->power_cap > 0 || (!options->cap_from && !options->cap_for) ||
           error_input(error, "--cap-from and --cap-for need --power-cap");
}

/* A need is remembered for this many epochs, so that a short lull puts no node to sleep. */
enum { FORECAST_HISTORY = 10 };

/* Forecasts how many slots to keep awake, by exponential smoothing of the demand. */
struct forecast {
    double demand;                    /* slots, at present */
    double area;                      /* its integral over this epoch, in slot-nanoseconds */
    double load;                      /* smoothed demand, or below 0 in the first epoch */
    uint64_t needs[FORECAST_HISTORY]; /* the latest first */
};

/* A difference below this many slots counts as none, or the smoothing would never converge. */
static const double negligible = 0.01;

static uint64_t need_of(const struct forecast *forecast, double target)
{
    double slots = fmax(forecast->load / target, forecast->demand);
    return (uint64_t)fmin(fmax(ceil(slots - negligible), 1), 1e18);
}

/* Ends an epoch. Returns the need: enough slots to run the load at the utilization `target`, and to
 * hold the present demand. */
static uint64_t forecast_end_epoch(struct forecast *forecast, int64_t epoch, double target)
{
    double mean = forecast->area / (double)epoch;
    bool jumps = forecast->load < 0 || fabs(mean - forecast->load) < negligible;
    forecast->load = jumps ? mean : (forecast->load + mean) / 2;
    forecast->area = 0;
    memmove(forecast->needs + 1, forecast->needs, sizeof forecast->needs - sizeof *forecast->needs);
    return forecast->needs[0] = need_of(forecast, target);
}

/* Returns whether nodes should wake: the demand exceeds `slots`, or the load would take their
 * utilization more than halfway from `target` to full. This hysteresis filters out noise. */
static bool forecast_exceeds(const struct forecast *forecast, uint64_t slots, double target)
{
    return need_of(forecast, (1 + target) / 2) > slots;
}

/* Returns the highest need that is remembered. */
static uint64_t forecast_highest(const struct forecast *forecast)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < FORECAST_HISTORY; i++)
        highest = MAX(highest, forecast->needs[i]);
    return highest;
}

/* Returns whether further epochs would change nothing, as long as the demand stays the same. */
static bool forecast_is_steady(const struct forecast *forecast, double target)
{
    return fabs(forecast->load - forecast->demand) < negligible / 100 &&
           forecast_highest(forecast) == need_of(forecast, target);
}

struct figures {
    double utility;
    double cap_peak; /* watts, or below 0 if the cap has not yet applied */
};

struct muse {
    const struct muse_options *options;
    struct bids bids;
    struct power_manager manager;
    struct allocation allocation;
    struct forecast forecast;
    struct fifo deferred; /* tasks that must wait for the cap to end */
    double slot_memory;   /* the cluster's mean bytes per slot */
    uint32_t nodes;       /* that the power manager knows of */

    int64_t origin; /* when this pass began, or -1 before the first */
    int64_t cap_start;
    int64_t cap_end;
    int64_t epoch;
    int64_t next_resize; /* or NEVER, while the forecast is steady */

    int64_t counted_to;  /* the figures cover the time up to this */
    double capped_watts; /* the power since then, or below 0 if the cap does not apply */
    struct figures running;
    struct figures final; /* as they were when a task last ended, like the counters */
    uint64_t *sleeps;
    uint64_t *wakeups;
    uint64_t *with_utility; /* tasks of the users that --utilities names; or NULL */
};

static void destroy(struct sim *sim)
{
    struct muse *muse = sim->state;
    bids_free(&muse->bids);
    fifo_free(&muse->deferred);
}

static void *create(struct sim *sim)
{
    const struct muse_options *options = SIM_OPTIONS(sim, muse_options);
    const struct utilities *utilities = options->utilities.content;
    struct muse *muse = sim_new(sim, struct muse);
    *muse = (struct muse){.options = options,
                          .bids = bids_create(utilities),
                          .origin = -1,
                          .final.cap_peak = -1,
                          .sleeps = sim_counter(sim, "sleeps"),
                          .wakeups = sim_counter(sim, "wakeups")};
    if (utilities && utilities->count)
        muse->with_utility = sim_counter(sim, "with_utility");
    power_manager_start(&muse->manager, sim);
    muse->allocation = allocation_create(&muse->manager);
    int64_t slowest = SECOND;
    for (uint32_t node = 0; node < sim->nodes_max; node++) {
        slowest = MAX(slowest, cluster_node(sim->cluster, node)->wake);
        muse->slot_memory +=
            cluster_node(sim->cluster, node)->size.memory / (double)sim->cluster->slots;
    }
    muse->epoch = SIM_OPTIONS(sim, epoch_options)->epoch ?: slowest;
    if (options->power_cap > 0 && options->power_cap < muse->manager.least_watts)
        error_no(sim_fail(sim), "--power-cap is %.10g W, and the nodes draw %.10g W when all sleep",
                 options->power_cap, muse->manager.least_watts);
    return muse;
}

static void on_timer(struct sim *sim, void *item, uint32_t number)
{
    sim_reconsider(sim);
}

/* Arranges for decide() to be called after `delay`, and returns that time, or NEVER. */
static int64_t set_alarm(struct sim *sim, int64_t delay)
{
    if (delay >= TRACE_TIME_MAX - sim->now)
        return NEVER;
    sim_after(sim, delay, on_timer, NULL, 0);
    return sim->now + delay;
}

static void schedule_cap(struct sim *sim, struct muse *muse)
{
    const struct muse_options *options = muse->options;
    muse->cap_start = muse->cap_end = NEVER;
    if (!options->power_cap || (sim->is_snapshot && options->cap_from))
        return;
    muse->cap_start = set_alarm(sim, options->cap_from);
    if (options->cap_for && !sim->is_snapshot && muse->cap_start != NEVER)
        muse->cap_end = set_alarm(sim, options->cap_from + MIN(options->cap_for, TRACE_TIME_MAX));
}

static void begin_pass(struct sim *sim, struct muse *muse)
{
    muse->origin = sim->origin;
    muse->counted_to = sim->now;
    muse->next_resize = NEVER;
    muse->capped_watts = -1;
    muse->running = (struct figures){.cap_peak = -1};
    muse->manager.sleeps = muse->manager.wakeups = 0;
    muse->forecast = (struct forecast){.load = -1};
    schedule_cap(sim, muse);
}

/* Accounts for the time since the last call. Call it before every change of state. */
static void account_time(struct sim *sim, struct muse *muse)
{
    if (muse->origin != sim->origin)
        begin_pass(sim, muse);
    int64_t passed = sim->now - muse->counted_to;
    if (!passed)
        return;
    muse->counted_to = sim->now;
    muse->running.utility += muse->bids.income * clock_seconds(passed) / 3600;
    muse->running.cap_peak = MAX(muse->running.cap_peak, muse->capped_watts);
    if (muse->next_resize == NEVER) {
        muse->forecast.area = 0;
        passed = (sim->now - sim->origin) % muse->epoch;
    }
    muse->forecast.area += muse->forecast.demand * (double)passed;
}

/* A slot that takes more than its share of memory makes others useless, and so counts for more. */
static void add_demand(const struct sim *sim, struct muse *muse, const struct task *task,
                       int64_t slots)
{
    double memory = sim_slot_need(sim, task).memory;
    double weight = memory > muse->slot_memory ? memory / muse->slot_memory : 1;
    muse->forecast.demand += (double)slots * round(weight * PARTS) / PARTS;
}

static void count_user(struct muse *muse, const struct task *task)
{
    if (muse->with_utility)
        *muse->with_utility += idmap_get(&muse->bids.utilities->by_user, task->user) != NULL;
}

static void bid(struct sim *sim, struct muse *muse, struct task *task)
{
    account_time(sim, muse);
    add_demand(sim, muse, task, task->cpus);
    bids_add(&muse->bids, task);
}

static void offer(struct sim *sim, struct task *task)
{
    count_user(sim->state, task);
    bid(sim, sim->state, task);
}

/* Any task may be the last, and later sleeps are not part of the run, so this runs at each end. */
static void publish(struct muse *muse)
{
    muse->final = muse->running;
    *muse->sleeps += muse->manager.sleeps;
    *muse->wakeups += muse->manager.wakeups;
    muse->manager.sleeps = muse->manager.wakeups = 0;
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct muse *muse = sim->state;
    if (!finished)
        return;
    account_time(sim, muse);
    add_demand(sim, muse, finished, -1);
    bids_hold(&muse->bids, finished->user, -1);
    power_manager_update(&muse->manager, node);
    publish(muse);
}

static void adopt_runners(struct sim *sim, struct muse *muse)
{
    const struct job *job = NULL;
    const struct task *task = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        TAILQ_FOREACH (task, &job->runners, link) {
            count_user(muse, task);
            add_demand(sim, muse, task, task->cpus);
            bids_hold(&muse->bids, task->user, task->cpus);
        }
}

static bool is_capped(const struct muse *muse)
{
    return isfinite(muse->manager.limit);
}

static void evict_for_cap(struct sim *sim, struct muse *muse)
{
    AUTO(fifo_free) struct fifo evicted = {0};
    power_manager_choose_victims(&muse->manager, muse->bids.utilities, &evicted);
    while (evicted.count) {
        struct task *task = fifo_pop(&evicted, struct task *);
        sim_kill(sim, task);
        bids_hold(&muse->bids, task->user, -(int64_t)task->cpus);
        bids_add(&muse->bids, task);
    }
    power_manager_rescan(&muse->manager);
    power_manager_make_headroom(&muse->manager, 0, NULL);
}

static void enforce_cap(struct sim *sim, struct muse *muse)
{
    bool holds = sim->now >= muse->cap_start && sim->now < muse->cap_end;
    muse->manager.limit = holds ? muse->options->power_cap : INFINITY;
    /* A wake-up cannot be cancelled, so none may be under way when the cap begins. */
    muse->manager.awake_by = sim->now < muse->cap_start ? muse->cap_start : NEVER;
    if (!power_manager_make_headroom(&muse->manager, 0, NULL))
        evict_for_cap(sim, muse);
    while (!holds && muse->deferred.count)
        bid(sim, muse, fifo_pop(&muse->deferred, struct task *));
}

/* Returns whether the task would exceed the cap even alone. An endless cap then fails the run. */
static bool exceeds_cap_alone(struct sim *sim, struct muse *muse, struct task *task)
{
    if (!is_capped(muse) || task->scratch == FITS_THE_CAP)
        return false;
    double watts = allocation_find_least_power(&muse->allocation, task);
    if (power_manager_allows(&muse->manager, watts)) {
        task->scratch = FITS_THE_CAP;
        return false;
    }
    if (muse->cap_end == NEVER && !sim->is_snapshot)
        error_no(
            sim_fail(sim),
            "the task {%s} can never run under a cap of %.10g W: with it alone, the nodes draw "
            "%.10g W; raise --power-cap, or end it with --cap-for",
            task->details->names, muse->manager.limit, watts);
    return true;
}

static bool try_to_start(const struct sim *sim, struct muse *muse, struct task *task)
{
    struct allocation *allocation = &muse->allocation;
    if (allocation_find_awake(allocation, task) && allocation_prepare(allocation))
        return allocation_start(allocation, task);
    if (sim->is_snapshot && allocation_find_any(allocation, task) && allocation_prepare(allocation))
        return allocation_start(allocation, task);
    /* If nothing runs or wakes and the task still does not fit, the wrong nodes may be awake. */
    return is_capped(muse) && !muse->bids.held && !muse->manager.waking &&
           power_manager_allows(&muse->manager, allocation_find_least_power(allocation, task)) &&
           allocation_prepare(allocation) && allocation_start(allocation, task);
}

/* No task overtakes the highest bidder while that waits, or a gang could starve. */
static void serve(struct sim *sim, struct muse *muse)
{
    for (struct task *task; (task = bids_best(&muse->bids));) {
        if (try_to_start(sim, muse, task)) {
            bids_remove_best(&muse->bids);
            bids_hold(&muse->bids, task->user, task->cpus);
        } else if (sim->is_snapshot ? !muse->manager.waking : exceeds_cap_alone(sim, muse, task)) {
            bids_remove_best(&muse->bids);
            add_demand(sim, muse, task, -(int64_t)task->cpus);
            if (!sim->is_snapshot)
                fifo_push(&muse->deferred, struct task *, task);
        } else {
            return;
        }
    }
}

/* Ends an epoch, and wakes nodes or puts them to sleep as the forecast says. */
static void resize(const struct sim *sim, struct muse *muse)
{
    struct power_manager *manager = &muse->manager;
    const struct task *waiter = bids_best(&muse->bids);
    uint64_t wakeups = manager->wakeups;
    uint64_t need = forecast_end_epoch(&muse->forecast, muse->epoch, muse->options->target);
    /* Under a cap, a new allocation could put to sleep the nodes that an earlier one waits for. */
    if (waiter && !(is_capped(muse) && manager->waking) &&
        allocation_find_any(&muse->allocation, waiter))
        allocation_prepare(&muse->allocation);
    if (forecast_exceeds(&muse->forecast, sim->slots - manager->asleep, muse->options->target))
        power_manager_scale_up(manager, need);
    if (manager->wakeups > wakeups)
        muse->forecast.needs[0] = MAX(need, sim->slots - manager->asleep);
    power_manager_scale_down(manager, forecast_highest(&muse->forecast), waiter);
}

/* Resizing happens at whole epochs, and pauses while it would change nothing. */
static void resize_if_due(struct sim *sim, struct muse *muse)
{
    if (sim->now == muse->next_resize) {
        resize(sim, muse);
        muse->next_resize = NEVER;
        if (forecast_is_steady(&muse->forecast, muse->options->target))
            return;
    }
    if (muse->next_resize == NEVER)
        muse->next_resize = set_alarm(sim, muse->epoch - (sim->now - sim->origin) % muse->epoch);
}

/* A snapshot has no history, so its load is the demand once all tasks are placed. */
static void resize_snapshot(const struct sim *sim, struct muse *muse)
{
    if (bids_best(&muse->bids) || muse->forecast.load >= 0)
        return;
    muse->forecast.area = muse->forecast.demand * (double)muse->epoch;
    resize(sim, muse);
    publish(muse);
}

static void decide(struct sim *sim)
{
    struct muse *muse = sim->state;
    if (muse->origin < 0 && !sim->job_count && !sim->is_snapshot)
        return;
    account_time(sim, muse);
    if (!muse->nodes)
        adopt_runners(sim, muse);
    if (muse->nodes != sim->nodes)
        power_manager_rescan(&muse->manager);
    muse->nodes = sim->nodes;
    enforce_cap(sim, muse);
    serve(sim, muse);
    if (sim->is_snapshot)
        resize_snapshot(sim, muse);
    else
        resize_if_due(sim, muse);
    muse->capped_watts = is_capped(muse) ? sim_total_watts(sim) : -1;
}

static void report(struct sim *sim, struct result *result)
{
    const struct muse *muse = sim->state;
    if (muse->with_utility && !*muse->with_utility)
        result->warning = "--utilities names none of its users";
    if (sim->is_snapshot) /* both figures need time to pass */
        return;
    result->figures.muse.utility = muse->final.utility;
    result->figures.muse.cap_peak_w = muse->final.cap_peak < 0 ? NAN : muse->final.cap_peak;
}

SCHEDULER(.name = "muse", .abilities = CAN_GANG, .topics = BASIS_POWER,
          .options = {&epoch_options, &muse_options}, .create = create, .destroy = destroy,
          .offer = offer, .next = next, .decide = decide, .report = report)
