#include "a2a/timing.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"

#define DEFAULT_RATE_BPS UINT64_C(100000000000)
#define LATENCY_S (TIMING_CABLE_LATENCY_NS * 1e-9)

/* Of a job with more pairs of processes than this, only a sample of the steps is timed. */
enum { PAIRS_MAX = 1 << 24 };

/* One direction of a cable. */
struct channel {
    double byte_s; /* the time that a byte takes */
    double busy_s; /* in step `step`, for each byte of a block */
    uint32_t step;
};

/* Adds up steps. The channels are the arcs, and then the two of each rank's own cable. */
struct stopwatch {
    uint32_t link_count;
    struct channel *channels;
    uint32_t step;
    struct timing current; /* the greatest latency and load in this step */
    struct timing total;
};

uint64_t timing_usual_rate(const struct fabric *fabric)
{
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        if (fabric->hosts[rank].rate_bps)
            return fabric->hosts[rank].rate_bps;
    return DEFAULT_RATE_BPS;
}

uint64_t timing_host_rate(const struct fabric_host *host, uint64_t usual)
{
    return host->rate_bps ?: usual;
}

uint64_t timing_link_rate(const struct fabric_link *link, uint64_t usual)
{
    return link->rate_bps ?: usual * fabric_lanes(link);
}

static struct stopwatch stopwatch_create(const struct fabric *fabric)
{
    uint64_t usual = timing_usual_rate(fabric);
    uint32_t links = fabric->link_count, count = 2 * (links + fabric->rank_count);
    struct channel *channels = mem_array(struct channel, count);
    for (uint32_t i = 0; i < count; i++)
        channels[i].byte_s =
            8.0 / (double)(i / 2 < links ? timing_link_rate(&fabric->links[i / 2], usual)
                                         : timing_host_rate(&fabric->hosts[i / 2 - links], usual));
    return (struct stopwatch){.link_count = links, .channels = channels};
}

static void stopwatch_free(struct stopwatch *watch)
{
    free(watch->channels);
}

static void load_channel(struct stopwatch *watch, uint32_t index, double blocks)
{
    struct channel *channel = &watch->channels[index];
    channel->busy_s =
        (channel->step == watch->step ? channel->busy_s : 0) + blocks * channel->byte_s;
    channel->step = watch->step;
    watch->current.per_byte_s = MAX(watch->current.per_byte_s, channel->busy_s);
}

static void add_blocks(struct stopwatch *watch, uint32_t from, uint32_t to, const uint32_t *arcs,
                       uint32_t length, double blocks)
{
    uint32_t links = watch->link_count;
    load_channel(watch, 2 * (links + from), blocks);
    load_channel(watch, 2 * (links + to) + 1, blocks);
    for (uint32_t i = 0; i < length; i++)
        load_channel(watch, arcs[i], blocks);
    watch->current.fixed_s = MAX(watch->current.fixed_s, (length + 2) * LATENCY_S);
}

static void end_step(struct stopwatch *watch)
{
    watch->total.fixed_s += watch->current.fixed_s;
    watch->total.per_byte_s += watch->current.per_byte_s;
    watch->current = (struct timing){0};
    watch->step++;
}

struct timing timing_of_plan(const struct plan *plan, const struct fabric *fabric,
                             struct timing_job job)
{
    AUTO(stopwatch_free) struct stopwatch watch = stopwatch_create(fabric);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE uint32_t *processes = mem_array(uint32_t, fabric->rank_count);
    for (uint32_t i = 0; i < job.process_count; i++)
        processes[job.hosts[i]]++;
    double latency_s = 0;
    for (uint32_t phase = 0, i = 0; phase < plan->phase_count; phase++) {
        for (; i < plan->phase_ends[phase]; i++) {
            const struct plan_flow *flow = &plan->flows[i];
            double blocks = (double)processes[flow->from] * processes[flow->to];
            if (blocks > 0 && flow->from != flow->to)
                add_blocks(&watch, flow->from, flow->to, arcs,
                           paths_of_flow(plan, fabric, flow, arcs), blocks);
        }
        latency_s = MAX(latency_s, watch.current.fixed_s);
        end_step(&watch);
    }
    /* The processes first agree, in a reduction, that the plan's file is still the same. */
    double agreement_s = latency_s * ceil(log2(job.process_count));
    return (struct timing){2 * watch.total.fixed_s + agreement_s, watch.total.per_byte_s};
}

struct timing timing_of_pairwise(const struct paths *paths, const struct traffic *traffic,
                                 struct timing_job job)
{
    AUTO(stopwatch_free) struct stopwatch watch = stopwatch_create(paths->fabric);
    AUTO_FREE uint32_t *flows = traffic_flows(traffic, paths->fabric);
    uint32_t count = job.process_count;
    /* An odd stride meets every offset within a host or a leaf whose size is a power of two. */
    uint32_t stride = (uint32_t)((uint64_t)count * count / PAIRS_MAX) | 1;
    for (uint32_t shift = 1; shift < count; shift += stride) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t from = job.hosts[i], to = job.hosts[(i + shift) % count];
            uint32_t blocks = flows ? flows[from * paths->fabric->rank_count + to] : 1;
            if (blocks && from != to)
                add_blocks(&watch, from, to, paths->arcs, paths_trace(paths, from, to), blocks);
        }
        end_step(&watch);
    }
    double scale = watch.step ? (double)(count - 1) / watch.step : 0;
    return (struct timing){watch.total.fixed_s * scale, watch.total.per_byte_s * scale};
}
