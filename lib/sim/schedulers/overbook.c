/* Overbooking: packs tasks by what they are likely to use, as far as --tolerance allows. */

#include <string.h>
#include <sys/param.h>

#include "base/idmap.h"
#include "base/mem.h"
#include "sim/placement/overbook/booking.h"
#include "sim/placement/overbook/usage.h"
#include "sim/placement/overbook/waitlist.h"
#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

enum {
    /* Each start and each end of a task rechecks every open kind. A snapshot has few of either. */
    KINDS_IN_RUN = 128,
    KINDS_IN_SNAPSHOT = 4096,

    /* This many later tasks may start before the oldest. Reserving a node for it wastes room. */
    OVERTAKES_MAX = 64,
};

#define NO_NODE UINT32_MAX

enum fit { FIT_BEST, FIT_WORST };

struct overbook_options {
    struct sim_input usage;
    double tolerance;
    enum fit fit;
};

static const char *const fit_names[] = {"best", "worst", NULL};

static bool set_chance(void *target, const char *value, struct error *error)
{
    *(double *)target = 0;
    return strcmp(value, "0") == 0 || strcmp(value, "0%") == 0 ||
           options_set_share(target, value, error);
}

SIM_INPUT_TYPE(usage_input, usage_file_read, usage_destroy);

static SIM_OPTION_GROUP(overbook_options, NULL,
                        SIM_OPTION(overbook_options, usage, "usage", "FILE",
                                   "what tasks really use, for overbook", .input = &usage_input,
                                   .traits = SIM_IN_PLACE | SIM_ASSUMED),
                        SIM_OPTION(overbook_options, tolerance, "tolerance", "F",
                                   "the chance of overload that it accepts (default 1%)", "0.01",
                                   set_chance, .traits = SIM_IN_PLACE),
                        SIM_OPTION(overbook_options, fit, "fit", "HOW",
                                   "it takes the node that fits best (default) or worst",
                                   .choices = fit_names, .traits = SIM_IN_PLACE));

/* A node is overloaded while its tasks together use more than it has. */
struct overload_node {
    uint32_t packed_tasks;
    struct resources uses;
    int64_t changed;        /* when those last did */
    int64_t occupied;       /* nanoseconds with any task */
    int64_t oversubscribed; /* nanoseconds */
};

/* A task on its node. In each epoch it draws its use of resources from its distributions, and in a
 * snapshot it uses their means. It has its own random numbers, so that it uses the same wherever
 * and whenever it runs. */
struct overload_task {
    const struct task *task;
    struct usage_profile profile;
    struct random random;
    struct resources uses;
};

struct overbook {
    struct overbook_options options;
    struct booking *bookings; /* by node */
    struct waitlist waitlist;
    struct overload_node *loads; /* by node */
    int64_t epoch;               /* that of --epoch, or 0 */
    uint64_t salt;               /* for the tasks' random numbers */
    struct idmap packed_tasks;   /* by the task's address */

    /* The reserved node takes no other kind until the overdue one has started a task. */
    const struct waitlist_kind *overdue;
    uint32_t reserved;

    int64_t origin; /* when the pass began that the figures are for */
    double highest_chance;
    bool has_found_usage;
    uint64_t *overbooked;
    uint64_t *without_usage;
};

/* Without --epoch, a task's run is cut into DRAWS_DEFAULT epochs, which suits any time scale at the
 * same cost. DRAWS_MAX keeps an epoch that is far too short from stalling the run. */
enum { DRAWS_DEFAULT = 16, DRAWS_MAX = 10000 };

static bool is_oversubscribed(const struct overload_node *state, const struct cluster_node *node)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (!usage_is_within(state->uses.of[r], usage_capacity(node, r)))
            return true;
    return false;
}

/* Accounts for the time since the node last changed, and then sets the task's use. `arrivals` is 1
 * if the task starts, -1 if it ends, and otherwise 0. */
static void set_uses(struct sim *sim, struct overload_task *packed, struct resources uses,
                     int arrivals)
{
    const struct overbook *self = sim->state;
    uint32_t node = packed->task->node;
    struct overload_node *state = &self->loads[node];
    if (state->packed_tasks)
        state->occupied += sim->now - state->changed;
    if (is_oversubscribed(state, cluster_node(sim->cluster, node)))
        state->oversubscribed += sim->now - state->changed;
    state->changed = sim->now;
    state->packed_tasks += (uint32_t)arrivals;
    state->uses = state->packed_tasks
                      ? resources_add(state->uses, 1, resources_add(uses, -1, packed->uses))
                      : (struct resources){0};
    packed->uses = uses;
    if (state->uses.cpus != sim->node_states[node].used.cpus)
        sim_set_usage(sim, node, state->uses.cpus);
}

static int64_t epoch_of(const struct overbook *self, const struct task *task)
{
    int64_t draws = self->epoch ? DRAWS_MAX : DRAWS_DEFAULT;
    return MAX(self->epoch, (task_end(task) - task->taken + draws - 1) / draws);
}

/* No timer may be due at or after the task's end, since its struct overload_task is then freed. */
static void draw(struct sim *sim, void *item, uint32_t arrivals)
{
    struct overload_task *packed = item;
    struct resources uses;
    bool varies = false;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct usage_need *need = &packed->profile.of[r];
        uses.of[r] = sim->is_snapshot ? usage_mean(need) : usage_draw(need, &packed->random);
        varies |= usage_least(need) < usage_most(need);
    }
    set_uses(sim, packed, uses, (int)arrivals);
    if (!varies || sim->is_snapshot)
        return;
    int64_t epoch = epoch_of(sim->state, packed->task);
    if (epoch < MIN(task_end(packed->task), TRACE_TIME_MAX) - sim->now)
        sim_after(sim, epoch, draw, packed, 0);
}

/* Returns the share of their occupied time in which the nodes were oversubscribed. `worst` gets the
 * highest such share of a single node. */
static double overload_share(const struct sim *sim, double *worst)
{
    const struct overbook *self = sim->state;
    double occupied = 0, oversubscribed = 0;
    *worst = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct overload_node *state = &self->loads[node];
        occupied += (double)state->occupied;
        oversubscribed += (double)state->oversubscribed;
        *worst = MAX(*worst, (double)state->oversubscribed / (double)MAX(state->occupied, 1));
    }
    return oversubscribed / MAX(occupied, 1);
}

static bool admits(void *context, const struct waitlist_kind *kind, uint32_t node)
{
    const struct sim *sim = context;
    struct overbook *self = sim->state;
    return node < sim->nodes && sim->node_states[node].mode == NODE_AWAKE &&
           (node != self->reserved || kind == self->overdue) &&
           kind->profile.gpus <= sim_free_gpus(sim, node) &&
           booking_admits(&self->bookings[node], &kind->profile, self->options.tolerance);
}

static void *create(struct sim *sim)
{
    struct overbook *self = sim_new(sim, struct overbook);
    self->options = *SIM_OPTIONS(sim, overbook_options);
    self->epoch = SIM_OPTIONS(sim, epoch_options)->epoch;
    self->salt = random_next(&sim->random);
    self->loads = sim_array(sim, struct overload_node, sim->nodes_max);
    self->bookings = sim_array(sim, struct booking, sim->nodes_max);
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        self->bookings[node] = booking_empty(cluster_node(sim->cluster, node));
    self->waitlist =
        (struct waitlist){.admits = admits,
                          .context = sim,
                          .nodes = sim->nodes_max,
                          .kinds_max = sim->is_snapshot ? KINDS_IN_SNAPSHOT : KINDS_IN_RUN};

    self->reserved = NO_NODE;
    self->overbooked = sim_counter(sim, "overbooked");
    self->without_usage = sim_counter(sim, "without_usage");
    return self;
}

static void destroy(struct sim *sim)
{
    struct overbook *self = sim->state;
    for (uint32_t node = 0; node < sim->nodes_max; node++) {
        struct booking *booking = &self->bookings[node];
        for (size_t i = 0; i < booking->count; i++)
            free((char *)booking->profiles[i] - offsetof(struct overload_task, profile));
        booking_free(booking);
    }
    idmap_free(&self->packed_tasks);
    waitlist_free(&self->waitlist);
}

static struct usage_profile profile_of(const struct sim *sim, const struct task *task)
{
    struct overbook *self = sim->state;
    struct usage_profile profile;
    bool is_found = usage_find(self->options.usage.content, sim->cluster, task, &profile);
    self->has_found_usage |= is_found;
    *self->without_usage += !is_found;
    return profile;
}

static void offer(struct sim *sim, struct task *task)
{
    struct overbook *self = sim->state;
    if (self->origin != sim->origin) {
        self->origin = sim->origin;
        self->highest_chance = 0;
        memset(self->loads, 0, sim->nodes_max * sizeof *self->loads);
    }
    struct usage_profile profile = profile_of(sim, task);
    waitlist_add(&self->waitlist, task, &profile);
}

/* Records a task that is already on its node. Returns the node's chance of overload. */
static double book(struct sim *sim, const struct task *task, struct usage_profile profile)
{
    struct overbook *self = sim->state;
    struct overload_task *packed = mem_new(struct overload_task);
    *packed =
        (struct overload_task){task, profile, .random = {random_mix(self->salt + task->number)}};
    double chance = booking_chance(&self->bookings[task->node], &profile);
    self->highest_chance = MAX(self->highest_chance, chance);
    idmap_put(&self->packed_tasks, (uintptr_t)task, packed);
    booking_add(&self->bookings[task->node], &packed->profile);
    draw(sim, packed, 1);
    waitlist_refresh(&self->waitlist, task->node);
    return chance;
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct overbook *self = sim->state;
    struct overload_task *packed = idmap_remove(&self->packed_tasks, (uintptr_t)finished);
    if (packed) {
        set_uses(sim, packed, (struct resources){0}, -1);
        booking_remove(&self->bookings[node], &packed->profile);
        free(packed);
    }
    waitlist_refresh(&self->waitlist, node);
}

/* The tasks that a snapshot has running were never offered. */
static void adopt_runners(struct sim *sim)
{
    struct overbook *self = sim->state;
    const struct job *job = NULL;
    const struct task *task = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        TAILQ_FOREACH (task, &job->runners, link)
            if (!idmap_get(&self->packed_tasks, (uintptr_t)task))
                book(sim, task, profile_of(sim, task));
}

static bool admits_alone(const struct sim *sim, const struct waitlist_kind *kind, uint32_t node)
{
    const struct overbook *self = sim->state;
    struct booking empty = booking_empty(cluster_node(sim->cluster, node));
    return kind->profile.gpus <= cluster_node(sim->cluster, node)->gpus &&
           booking_admits(&empty, &kind->profile, self->options.tolerance);
}

/* Fails the run if the kind could never start. A snapshot leaves it waiting. */
static bool check_kind(struct sim *sim, const struct waitlist_kind *kind)
{
    if (kind->feasible_count || sim->is_snapshot)
        return true;
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        if (admits_alone(sim, kind, node))
            return true;
    const struct overbook *self = sim->state;
    const struct usage_need *needs = kind->profile.of;
    return error_no(sim_fail(sim),
                    "the task {%s} fits no node within --tolerance, even alone: by %s it takes "
                    "up to %g cpus and %.0f bytes",
                    waitlist_first(kind)->details->names,
                    self->options.usage.content ? "--usage" : "measurement",
                    usage_most(&needs[RESOURCE_CPUS]), usage_most(&needs[RESOURCE_MEMORY]));
}

/* Chooses among the feasible nodes, or if there are none, among those that would be if empty. */
static uint32_t choose_node(const struct sim *sim, const struct waitlist_kind *kind, enum fit fit)
{
    const struct overbook *self = sim->state;
    uint32_t chosen = NO_NODE;
    double best = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        if (kind->feasible_count ? !kind->is_feasible[node] : !admits_alone(sim, kind, node))
            continue;
        double fullness = booking_fullness(&self->bookings[node], &kind->profile);
        if (chosen == NO_NODE || (fit == FIT_BEST ? fullness > best : fullness < best)) {
            chosen = node;
            best = fullness;
        }
    }
    return chosen;
}

/* Reserves `node` for `kind`. With NULL and NO_NODE, it ends the reservation. */
static void reserve(struct overbook *self, const struct waitlist_kind *kind, uint32_t node)
{
    uint32_t changed = kind ? node : self->reserved;
    self->overdue = kind;
    self->reserved = node;
    if (changed != NO_NODE)
        waitlist_refresh(&self->waitlist, changed);
}

/* Returns the kind to start next, or NULL. Tasks that arrive together go by constraint alone: the
 * oldest is overdue only once it has waited. */
static struct waitlist_kind *choose_kind(struct sim *sim)
{
    struct overbook *self = sim->state;
    uint64_t overtaken = 0;
    struct waitlist_kind *oldest = waitlist_oldest(&self->waitlist, &overtaken);
    if (overtaken >= OVERTAKES_MAX && !sim->is_snapshot &&
        waitlist_first(oldest)->queued < sim->now) {
        if (oldest->feasible_count)
            return oldest;
        if (!self->overdue)
            reserve(self, oldest, choose_node(sim, oldest, FIT_WORST));
    }
    return waitlist_most_constrained(&self->waitlist);
}

static void start_first(struct sim *sim, struct waitlist_kind *kind)
{
    struct overbook *self = sim->state;
    struct task *task = waitlist_first(kind);
    struct usage_profile profile = kind->profile;
    sim_pack(sim, task, choose_node(sim, kind, self->options.fit), sim->scenario->net_delay);
    if (kind == self->overdue)
        reserve(self, NULL, NO_NODE);
    waitlist_remove(&self->waitlist, kind);
    *self->overbooked += book(sim, task, profile) > 0;
}

static void decide(struct sim *sim)
{
    struct overbook *self = sim->state;
    if (sim->is_snapshot)
        adopt_runners(sim);
    for (;;) {
        struct waitlist_kind *kind = NULL;
        while ((kind = waitlist_advance(&self->waitlist)))
            if (!check_kind(sim, kind))
                return;
        if ((kind = choose_kind(sim)))
            start_first(sim, kind);
        /* No room will come free in a snapshot, so blocked kinds make way for later tasks. */
        else if (!sim->is_snapshot || !waitlist_drop_blocked(&self->waitlist))
            return;
    }
}

static void report(struct sim *sim, struct result *result)
{
    const struct overbook *self = sim->state;
    if (self->options.usage.content && *self->without_usage && !self->has_found_usage)
        result->warning = "--usage has a distribution for none of its tasks";
    result_values_add(&result->own_figures, "overbook.highest_chance",
                      (struct result_value){.type = RESULT_REAL, .real = self->highest_chance});
    if (sim->is_snapshot)
        return;
    struct result_value worst = {.type = RESULT_REAL};
    result->figures.overload = overload_share(sim, &worst.real);
    result_values_add(&result->own_figures, "overbook.worst_node_overload", worst);
}

SCHEDULER(.name = "overbook", .abilities = CAN_PACK | CAN_GANG | CAN_MATCH,
          .options = {&epoch_options, &overbook_options}, .create = create, .destroy = destroy,
          .offer = offer, .next = next, .decide = decide, .report = report)
