#include "ocs/online/simulator.h"

#include <math.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"
#include "ocs/online/window.h"
#include "ocs/write.h"

/* The limit on the days that one flow needs. That is a petabyte with the default day and rate. */
#define DAYS_MAX 1e10

/* The limit on the segments that a window makes of all flows. Each is two events. */
#define SEGMENTS_MAX 1e10

struct flow_state {
    struct fluid_transfer transfer; /* must be first */
    int64_t ready;
    uint32_t unmet;
    uint32_t first_waiter; /* its dependants are in `waiters`, from here up to the next flow's */
};

struct coflow_state {
    int64_t ready; /* of its first flow */
    uint32_t unended;
};

struct simulator {
    const struct flows *flows;
    const struct online_settings *settings;
    struct output *log;
    struct window *window; /* or NULL */
    struct flow_state *states;
    struct coflow_state *coflows;
    uint32_t *waiters;
    struct heap due;
    uint32_t *order; /* the flows, in the order in which they ended, which is topological */
    uint32_t ended;

    int64_t first_ready;
    int64_t last_end;
    int64_t longest_wait;
    uint64_t bytes;
    struct histogram times; /* of the flows that cross the switch */
    struct histogram coflow_times;
};

/* Inverts the dependencies, to list each flow's dependants. Schedules the flows that have none. */
static void list_waiters(struct simulator *sim)
{
    const struct flows *flows = sim->flows;
    struct flow_state *states = sim->states;
    for (const struct flow *flow = flows->each; flow < flows->each + flows->count; flow++)
        for (uint32_t k = 0; k < flow->after_count; k++)
            states[flows->after[flow->first_after + k]].first_waiter++;
    for (uint32_t i = 1; i <= flows->count; i++)
        states[i].first_waiter += states[i - 1].first_waiter;
    sim->waiters = mem_array(uint32_t, states[flows->count].first_waiter);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct flow *flow = &flows->each[i];
        for (uint32_t k = 0; k < flow->after_count; k++)
            sim->waiters[--states[flows->after[flow->first_after + k]].first_waiter] = i;
        states[i].unmet = flow->after_count;
        if (!flow->after_count)
            heap_push(&sim->due, flows_earliest(flow), &states[i]);
    }
}

static void count_members(struct simulator *sim)
{
    const struct flows *flows = sim->flows;
    sim->coflows = mem_array(struct coflow_state, flows->coflows.names.count);
    for (uint32_t i = 0; i < flows->coflows.covered; i++) {
        uint32_t coflow = flows_coflow_of(flows, i);
        if (coflow != INTERN_ABSENT)
            sim->coflows[coflow] = (struct coflow_state){NEVER, sim->coflows[coflow].unended + 1};
    }
}

/* Returns the completion time of the coflow that ends with this flow, or -1 if none does. */
static int64_t leave_coflow(struct simulator *sim, uint32_t index, int64_t now)
{
    uint32_t number = flows_coflow_of(sim->flows, index);
    if (number == INTERN_ABSENT)
        return -1;
    struct coflow_state *coflow = &sim->coflows[number];
    coflow->ready = MIN(coflow->ready, sim->states[index].ready);
    if (--coflow->unended)
        return -1;
    histogram_add(&sim->coflow_times, (uint64_t)(now - coflow->ready));
    return now - coflow->ready;
}

static void end_flow(struct simulator *sim, const struct flow_state *state, int64_t now)
{
    uint32_t index = (uint32_t)(state - sim->states);
    sim->order[sim->ended++] = index;
    sim->last_end = now;
    int64_t cct = leave_coflow(sim, index, now);
    if (sim->log)
        flows_write_log(sim->log, sim->flows, index, state->ready, state->transfer.began, now, cct);
    for (uint32_t k = state->first_waiter; k < state[1].first_waiter; k++) {
        const struct flow *flow = &sim->flows->each[sim->waiters[k]];
        struct flow_state *waiter = &sim->states[sim->waiters[k]];
        if (--waiter->unmet == 0)
            heap_push(&sim->due, MAX(flow->start, now + flow->compute), waiter);
    }
}

static void on_delivered(void *context, struct fluid_transfer *transfer, int64_t now)
{
    struct simulator *sim = context;
    const struct flow_state *state = (struct flow_state *)transfer;
    sim->bytes += transfer->bytes;
    sim->longest_wait = MAX(sim->longest_wait, transfer->began - state->ready);
    histogram_add(&sim->times, (uint64_t)(now - state->ready));
    end_flow(sim, state, now);
}

static int64_t next_due(const struct simulator *sim)
{
    return sim->due.count ? sim->due.entries[0].key : NEVER;
}

/* Starts the flows that are due. They join their queues in the order of their file. */
static void release(struct simulator *sim, struct switch_model *model, struct heap *batch,
                    int64_t now)
{
    while (next_due(sim) <= now) {
        struct flow_state *state = heap_pop(&sim->due);
        const struct flow *flow = &sim->flows->each[state - sim->states];
        state->ready = state->transfer.began = now;
        state->transfer.bytes = flow->bytes;
        if (flow->bytes && flow->src != flow->dst)
            heap_push(batch, state - sim->states, state);
        else
            end_flow(sim, state, now);
    }
    while (batch->count) {
        struct flow_state *state = heap_pop(batch);
        const struct flow *flow = &sim->flows->each[state - sim->states];
        if (sim->window)
            window_add(sim->window, flow->src, flow->dst, &state->transfer, now);
        else
            switch_model_add(model, flow->src, flow->dst, &state->transfer, now);
    }
}

static bool run(struct simulator *sim, struct switch_model *model, struct error *error)
{
    AUTO(heap_free) struct heap batch = {0};
    sim->first_ready = sim->last_end = sim->flows->count ? next_due(sim) : 0;
    for (int64_t next = NEVER, steps = 1; sim->ended < sim->flows->count; steps++) {
        int64_t now = clock_min(next, next_due(sim));
        if (now > 2 * OPTICS_TIME_MAX)
            return error_input(error, "the flows would take over 60 years");
        switch_model_deliver(model, now);
        if (sim->window)
            window_react(sim->window, now);
        release(sim, model, &batch, now);
        if (!switch_model_update(model, now, &next, error))
            return false;
        if (steps % 256 == 0 && sim->settings->progress)
            sim->settings->progress("simulating", sim->ended, sim->flows->count);
    }
    return true;
}

struct release {
    double ready;
    const struct flow *flow;
};

static int by_time(const void *left, const void *right)
{
    const struct release *a = left, *b = right;
    return a->ready != b->ready ? (a->ready > b->ready ? 1 : -1)
                                : (a->flow > b->flow) - (a->flow < b->flow);
}

static double time_of(const struct flow *flow, double rate)
{
    return flow->src == flow->dst ? 0 : optics_time_for((double)flow->bytes, rate);
}

/* Returns a lower bound on the makespan, which holds for any switch with ports of `rate`. A flow
 * cannot be ready sooner than if every flow had a switch to itself. From then on it needs its two
 * ports, and a port can do no better than to serve its flows in order of release. */
static double ideal_makespan(const struct simulator *sim, double rate)
{
    const struct flows *flows = sim->flows;
    AUTO_FREE struct release *releases = mem_array(struct release, flows->count);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct flow *flow = &flows->each[sim->order[i]];
        double ready = (double)(flows_earliest(flow) - sim->first_ready);
        for (uint32_t k = 0; k < flow->after_count; k++) {
            uint32_t other = flows->after[flow->first_after + k];
            ready = fmax(ready, releases[other].ready + time_of(&flows->each[other], rate) +
                                    (double)flow->compute);
        }
        releases[sim->order[i]] = (struct release){ready, flow};
    }
    qsort(releases, flows->count, sizeof *releases, by_time);
    AUTO_FREE double *free_at = mem_array(double, 2 * (size_t)flows->ports);
    double end = 0;
    for (const struct release *at = releases; at < releases + flows->count; at++) {
        double *sender = &free_at[at->flow->src];
        double *receiver = &free_at[flows->ports + at->flow->dst];
        *sender = fmax(*sender, at->ready) + time_of(at->flow, rate);
        *receiver = fmax(*receiver, at->ready) + time_of(at->flow, rate);
        end = fmax(end, fmax(*sender, *receiver));
    }
    return end;
}

static struct simulator_result summarize(const struct simulator *sim,
                                         struct switch_model_totals totals)
{
    const struct flows *flows = sim->flows;
    const struct online_settings *settings = sim->settings;
    double rate = online_port_rate(settings);
    double alongside = settings->algo == ONLINE_PACKET ? 0 : settings->optics.packet_rate;
    double makespan = (double)(sim->last_end - sim->first_ready);
    double ideal = ideal_makespan(sim, rate + alongside);
    double carried =
        (double)(sim->bytes - (settings->algo == ONLINE_PACKET ? 0 : totals.packet_bytes));
    return (struct simulator_result){
        .ports = flows->ports,
        .flows = flows->count,
        .local_flows = flows->count - sim->times.total,
        .packet_flows = totals.packet_transfers,
        .coflows = sim->coflow_times.total,
        .bytes = sim->bytes,
        .packet_bytes = totals.packet_bytes,
        .makespan = makespan / SECOND,
        .ideal = ideal / SECOND,
        .utilization =
            makespan > 0 ? optics_time_for(carried, rate) / (flows->ports * makespan) : 0,
        .fct = online_times_of(&sim->times),
        .cct = online_times_of(&sim->coflow_times),
        .longest_wait = clock_seconds(sim->longest_wait),
        .longest_gap = clock_seconds(totals.longest_gap),
    };
}

/* Refuses a flow that would take too long to simulate. Each day that carries data is an event,
 * except under FCFT while no other sender waits. */
static bool check_days(const struct flows *flows, const struct online_settings *settings,
                       struct error *error)
{
    if (settings->algo == ONLINE_PACKET || settings->algo == ONLINE_PLANNED)
        return true;
    const struct optics *optics = &settings->optics;
    double most = DAYS_MAX * (double)optics_day(optics) / optics_time_for(1, optics->rate);
    if (optics->packet_rate)
        most = MAX(most, (double)settings->small);
    /* By receiver: 1 + the sender of a long flow. */
    AUTO_FREE uint32_t *senders = mem_array(uint32_t, flows->ports);
    for (const struct flow *flow = flows->each; flow < flows->each + flows->count; flow++) {
        if ((double)flow->bytes <= most || flow->src == flow->dst)
            continue;
        senders[flow->dst] = senders[flow->dst] ?: flow->src + 1;
        if (settings->algo != ONLINE_FCFT || senders[flow->dst] != flow->src + 1)
            return error_input(error, "a flow needs more days than the limit of 10^10; check its "
                                      "bytes and --rate, or give a longer --day");
    }
    return true;
}

static bool has_window(const struct online_settings *settings)
{
    return settings->window && settings->algo != ONLINE_PACKET;
}

static bool check_segments(const struct flows *flows, const struct online_settings *settings,
                           struct error *error)
{
    if (!has_window(settings))
        return true;
    uint64_t bytes = 0;
    for (const struct flow *flow = flows->each; flow < flows->each + flows->count; flow++)
        if (flow->src != flow->dst &&
            (!settings->optics.packet_rate || flow->bytes > settings->small))
            bytes += flow->bytes;
    return (double)bytes <= SEGMENTS_MAX * (double)window_segment_bytes(settings->window) ||
           error_input(error, "the flows make more segments than the limit of 10^10; give a larger "
                              "--window, or none");
}

bool simulator_run(const struct flows *flows, const struct online_settings *settings,
                   struct output *flow_log, struct simulator_result *result, struct error *error)
{
    if (!check_days(flows, settings, error) || !check_segments(flows, settings, error))
        return false;
    AUTO_FREE struct simulator *sim = mem_new(struct simulator);
    sim->flows = flows;
    sim->settings = settings;
    sim->log = flow_log;
    sim->states = mem_array(struct flow_state, (size_t)flows->count + 1);
    sim->order = mem_array(uint32_t, flows->count);
    list_waiters(sim);
    count_members(sim);
    if (has_window(settings))
        sim->window = window_create(settings, flows->ports, on_delivered, sim);
    struct switch_model *model =
        sim->window ? window_model(sim->window)
                    : switch_model_create(settings, flows->ports, on_delivered, sim);
    bool done = run(sim, model, error);
    if (done)
        *result = summarize(sim, model->totals);
    if (sim->window)
        window_destroy(sim->window);
    else
        switch_model_destroy(model);
    heap_free(&sim->due);
    free(sim->states);
    free(sim->coflows);
    free(sim->waiters);
    free(sim->order);
    return done;
}

bool simulator_add_baseline(const struct flows *flows, const struct online_settings *settings,
                            struct simulator_result *result, struct error *error)
{
    struct online_settings plain = online_settings_for(&settings->optics, ONLINE_PACKET);
    plain.progress = settings->progress;
    struct simulator_result baseline = *result;
    bool is_same = settings->algo == ONLINE_PACKET && settings->oversubscription == 1;
    if (!is_same && !simulator_run(flows, &plain, NULL, &baseline, error))
        return false;
    result->baseline = baseline.makespan;
    result->efficiency = result->makespan > 0 ? baseline.makespan / result->makespan : 1;
    return true;
}
