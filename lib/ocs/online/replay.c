#include "ocs/online/replay.h"

#include <sys/param.h>

#include "base/decimal.h"
#include "base/heap.h"
#include "base/histogram.h"
#include "base/mem.h"
#include "io/escape.h"
#include "io/status_line.h"
#include "ocs/online/exchange.h"
#include "ocs/online/ideal.h"
#include "ocs/online/result.h"
#include "ocs/write.h"

/* Of one flow: a petabyte, with the usual day and rate. */
#define DAYS_MAX 1e10

struct runner {
    struct parcel parcel; /* first */
    int64_t ready;
    uint32_t unmet;
    uint32_t first_waiter; /* in `waiters`; they end where the next flow's start */
};

struct replay {
    const struct flows *flows;
    struct output *log;
    struct runner *runners;
    uint32_t *waiters;
    struct heap due;
    uint32_t *order; /* in which they ended */
    uint32_t ended;

    int64_t first_ready;
    int64_t last_end;
    int64_t longest_wait;
    uint64_t bytes;
    struct histogram times; /* of the flows that cross the switch */
};

/* Turns each flow's list of those that it waits for into lists of those that wait for it. */
static void list_waiters(struct replay *replay)
{
    const struct flows *flows = replay->flows;
    struct runner *runners = replay->runners;
    for (const struct transfer *flow = flows->each; flow < flows->each + flows->count; flow++)
        for (uint32_t k = 0; k < flow->after_count; k++)
            runners[flows->after[flow->first_after + k]].first_waiter++;
    for (uint32_t i = 1; i <= flows->count; i++)
        runners[i].first_waiter += runners[i - 1].first_waiter;
    replay->waiters = mem_array(uint32_t, runners[flows->count].first_waiter);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct transfer *flow = &flows->each[i];
        for (uint32_t k = 0; k < flow->after_count; k++)
            replay->waiters[--runners[flows->after[flow->first_after + k]].first_waiter] = i;
        runners[i].unmet = flow->after_count;
        if (!flow->after_count)
            heap_push(&replay->due, flows_earliest(flow), &runners[i]);
    }
}

static void log_time(struct buf *out, const char *key, int64_t time)
{
    buf_printf(out, ",\"%s\":", key);
    decimal_write(out, time, 9);
}

static void log_flow(const struct replay *replay, uint32_t index, int64_t now)
{
    const struct transfer *flow = &replay->flows->each[index];
    struct buf *out = output_buffer(replay->log);
    struct buf id = {0};
    flows_write_id(&id, replay->flows, index);
    buf_add_text(out, "{\"id\":\"");
    escape_json(out, buf_span(&id));
    buf_add_text(out, "\",");
    flows_write_ends(out, replay->flows, flow);
    log_time(out, "ready_s", replay->runners[index].ready);
    log_time(out, "began_s", replay->runners[index].parcel.began);
    log_time(out, "end_s", now);
    buf_add_text(out, "}\n");
    buf_free(&id);
}

static void end_flow(struct replay *replay, const struct runner *runner, int64_t now)
{
    uint32_t index = (uint32_t)(runner - replay->runners);
    replay->order[replay->ended++] = index;
    replay->last_end = now;
    if (replay->log)
        log_flow(replay, index, now);
    for (uint32_t k = runner->first_waiter; k < runner[1].first_waiter; k++) {
        const struct transfer *flow = &replay->flows->each[replay->waiters[k]];
        struct runner *waiter = &replay->runners[replay->waiters[k]];
        if (--waiter->unmet == 0)
            heap_push(&replay->due, MAX(flow->start, now + flow->compute), waiter);
    }
}

static void on_delivered(void *context, struct parcel *parcel, int64_t now)
{
    struct replay *replay = context;
    const struct runner *runner = (struct runner *)parcel;
    replay->bytes += parcel->bytes;
    replay->longest_wait = MAX(replay->longest_wait, parcel->began - runner->ready);
    histogram_add(&replay->times, (uint64_t)(now - runner->ready));
    end_flow(replay, runner, now);
}

static int64_t next_due(const struct replay *replay)
{
    return replay->due.count ? replay->due.entries[0].key : NEVER;
}

/* The flows of one instant join their queues in the order of their file. */
static void release(struct replay *replay, struct exchange *exchange, struct heap *batch,
                    int64_t now)
{
    while (next_due(replay) <= now) {
        struct runner *runner = heap_pop(&replay->due);
        const struct transfer *flow = &replay->flows->each[runner - replay->runners];
        runner->ready = runner->parcel.began = now;
        runner->parcel.bytes = flow->bytes;
        if (flow->bytes && flow->src != flow->dst)
            heap_push(batch, runner - replay->runners, runner);
        else
            end_flow(replay, runner, now);
    }
    while (batch->count) {
        struct runner *runner = heap_pop(batch);
        const struct transfer *flow = &replay->flows->each[runner - replay->runners];
        exchange_add(exchange, flow->src, flow->dst, &runner->parcel, now);
    }
}

static bool run(struct replay *replay, struct exchange *exchange, struct error *error)
{
    struct heap batch = {0};
    bool going = true;
    replay->first_ready = replay->last_end = replay->flows->count ? next_due(replay) : 0;
    for (int64_t next = NEVER, steps = 1; going && replay->ended < replay->flows->count; steps++) {
        int64_t now = clock_min(next, next_due(replay));
        going =
            now <= 2 * OPTICS_TIME_MAX || error_input(error, "the flows would take over 60 years");
        if (going) {
            exchange_deliver(exchange, now);
            release(replay, exchange, &batch, now);
            going = exchange_settle(exchange, now, &next, error);
        }
        if (steps % 256 == 0)
            status_line_show("simulating", replay->ended, replay->flows->count);
    }
    heap_free(&batch);
    return going;
}

static json_t *to_json(const struct replay *replay, const struct online_settings *settings,
                       struct exchange_totals totals)
{
    const struct flows *flows = replay->flows;
    const struct histogram *times = &replay->times;
    double rate = settings->optics.rate;
    double alongside = settings->algo == ONLINE_PACKET ? 0 : settings->optics.packet_rate;
    double makespan = (double)(replay->last_end - replay->first_ready);
    double ideal = ideal_end(flows, replay->order, replay->first_ready, rate + alongside);
    double carried =
        (double)(replay->bytes - (settings->algo == ONLINE_PACKET ? 0 : totals.packet_bytes));
    json_t *result = online_settings_to_json(settings, "ocs-sim/1", flows->ports);
    json_object_update_new(
        result,
        json_pack("{sI sI sI sI sI sf sf sf so sf sf}", "flows", (json_int_t)flows->count,
                  "local_flows", (json_int_t)(flows->count - times->total), "packet_flows",
                  (json_int_t)totals.packet_parcels, "bytes", (json_int_t)replay->bytes,
                  "packet_bytes", (json_int_t)totals.packet_bytes, "makespan_s", makespan / SECOND,
                  "ideal_s", ideal / SECOND, "utilization",
                  makespan > 0 ? optics_time_for(carried, rate) / (flows->ports * makespan) : 0,
                  "fct_s", online_times_to_json(times), "longest_wait_s",
                  clock_seconds(replay->longest_wait), "longest_gap_s",
                  clock_seconds(totals.longest_gap)));
    return result;
}

/* Each day that carries data is an event. Under FCFT, that is so only while another sender waits.
 */
static bool check_days(const struct flows *flows, const struct online_settings *settings,
                       struct error *error)
{
    if (settings->algo == ONLINE_PACKET || settings->algo == ONLINE_PLANNED)
        return true;
    const struct optics *optics = &settings->optics;
    double most = DAYS_MAX * (double)optics_day(optics) / optics_time_for(1, optics->rate);
    if (optics->packet_rate)
        most = MAX(most, (double)settings->small);
    uint32_t *senders = mem_array(uint32_t, flows->ports); /* of such a flow, from 1, by receiver */
    bool fits = true;
    for (uint32_t i = 0; fits && i < flows->count; i++) {
        const struct transfer *flow = &flows->each[i];
        if ((double)flow->bytes <= most || flow->src == flow->dst)
            continue;
        senders[flow->dst] = senders[flow->dst] ?: flow->src + 1;
        fits = settings->algo == ONLINE_FCFT && senders[flow->dst] == flow->src + 1;
    }
    free(senders);
    return fits || error_input(error, "a flow needs more days than the limit of 10^10; check its "
                                      "bytes and --rate, or give a longer --day");
}

json_t *online_replay(const struct flows *flows, const struct online_settings *settings,
                      struct output *flow_log, struct error *error)
{
    if (!check_days(flows, settings, error))
        return NULL;
    struct replay *replay = mem_new(struct replay);
    replay->flows = flows;
    replay->log = flow_log;
    replay->runners = mem_array(struct runner, (size_t)flows->count + 1);
    replay->order = mem_array(uint32_t, flows->count);
    list_waiters(replay);
    struct exchange *exchange = exchange_create(settings, flows->ports, on_delivered, replay);
    json_t *result =
        run(replay, exchange, error) ? to_json(replay, settings, exchange_totals(exchange)) : NULL;
    exchange_destroy(exchange);
    heap_free(&replay->due);
    free(replay->runners);
    free(replay->waiters);
    free(replay->order);
    free(replay);
    return result;
}

bool online_add_baseline(json_t *result, const struct flows *flows,
                         const struct online_settings *settings, struct error *error)
{
    struct online_settings plain = online_settings_for(&settings->optics, ONLINE_PACKET);
    bool is_same = settings->algo == ONLINE_PACKET && settings->oversubscription == 1;
    json_t *baseline = is_same ? json_incref(result) : online_replay(flows, &plain, NULL, error);
    if (!baseline)
        return false;
    double theirs = json_number_value(json_object_get(baseline, "makespan_s"));
    double ours = json_number_value(json_object_get(result, "makespan_s"));
    json_object_update_new(result, json_pack("{sf sf}", "baseline_s", theirs, "efficiency",
                                             ours > 0 ? theirs / ours : 1));
    json_decref(baseline);
    return true;
}
