/* The swx engine, which runs a program on DPDK's rte_swx pipeline. The pipeline's ports are calls
 * into this file, and give it one frame at a time. With several in flight, their lists of tasks
 * would interleave, and tasks would lose their order. */

#include <rte_memory.h>
#include <rte_swx_ctl.h>
#include <rte_swx_pipeline.h>
#include <string.h>

#include "base/mem.h"
#include "net/dpdk_module.h"
#include "switch/engine/dpdk/swx_config.h"
#include "switch/engine/dpdk/swx_memory.h"
#include "switch/engine/engine.h"

enum {
    BURST = 32,               /* instructions between checks for the frame's end */
    BURSTS_MAX = 8 << 20,     /* a few seconds, and enough for a search of every full queue */
    MIRROR_SESSION_HOSTS = 1, /* session 0 is reserved */

    /* A frame may start up to ENGINE_MARGIN from where it did. Beyond that is room for one burst,
     * in which an instruction extracts up to 8 headers. */
    MARGIN = 2 * ENGINE_MARGIN + BURST * 8 * 256,
};

DPDK_MODULE_EXPORT extern const struct engine_kind falcon_swx_engine;

struct swx {
    struct engine engine;
    struct rte_swx_pipeline *pipeline;
    enum { IDLE, OFFERED, IN_FLIGHT } state;
    uint32_t length;
    const struct rte_swx_pkt *packet; /* DPDK's own record of the frame in flight */
    struct frame_sink out;
    uint8_t buffer[MARGIN + FRAME_SIZE_MAX + MARGIN];
};

static void *port_create(void *swx)
{
    return swx;
}

static void port_free(void *port)
{
}

static int port_receive(void *port, struct rte_swx_pkt *packet)
{
    struct swx *swx = port;
    if (swx->state != OFFERED)
        return 0;
    *packet = (struct rte_swx_pkt){.pkt = swx->buffer, .offset = MARGIN, .length = swx->length};
    swx->packet = packet;
    swx->state = IN_FLIGHT;
    return 1;
}

static void port_copy(void *port, struct rte_swx_pkt *packet)
{
    const struct swx *swx = port;
    if ((uint64_t)packet->offset + packet->length <= sizeof swx->buffer)
        swx->out.take(swx->out.context,
                      (struct span){(const char *)packet->pkt + packet->offset, packet->length});
}

static void port_copy_cut(void *port, struct rte_swx_pkt *packet, uint32_t length)
{
    port_copy(port, packet); /* no session has a length set */
}

static void port_discard(void *port, struct rte_swx_pkt *packet)
{
    ((struct swx *)port)->state = IDLE;
}

static void port_send(void *port, struct rte_swx_pkt *packet)
{
    port_copy(port, packet);
    port_discard(port, packet);
}

/* DPDK insists on these. The counting is done by the program's registers. */
static void port_in_stats(void *port, struct rte_swx_port_in_stats *stats)
{
    *stats = (struct rte_swx_port_in_stats){0};
}

static void port_out_stats(void *port, struct rte_swx_port_out_stats *stats)
{
    *stats = (struct rte_swx_port_out_stats){0};
}

static bool add_output(struct swx *swx, uint32_t id, const char *name,
                       rte_swx_port_out_pkt_tx_t send)
{
    struct rte_swx_port_out_ops ops = {.create = port_create,
                                       .free = port_free,
                                       .pkt_tx = send,
                                       .pkt_fast_clone_tx = port_copy,
                                       .pkt_clone_tx = port_copy_cut,
                                       .stats_read = port_out_stats};
    return rte_swx_pipeline_port_out_type_register(swx->pipeline, name, &ops) == 0 &&
           rte_swx_pipeline_port_out_config(swx->pipeline, id, name, swx) == 0;
}

static bool add_ports(struct swx *swx)
{
    struct rte_swx_port_in_ops ops = {port_create, port_free, port_receive, port_in_stats};
    return rte_swx_pipeline_port_in_type_register(swx->pipeline, "hosts", &ops) == 0 &&
           rte_swx_pipeline_port_in_config(swx->pipeline, 0, "hosts", swx) == 0 &&
           add_output(swx, SWX_PORT_HOSTS, "hosts", port_send) &&
           add_output(swx, SWX_PORT_DISCARD, "discard", port_discard);
}

static bool build(struct swx *swx, const struct spec *spec, struct error *error)
{
    if (rte_swx_pipeline_config(&swx->pipeline, NULL, SOCKET_ID_ANY) < 0 || !add_ports(swx))
        return error_system(error, "DPDK cannot make a pipeline");
    if (!swx_config(swx->pipeline, spec, error))
        return false;
    struct rte_swx_pipeline_mirroring_session_params to_hosts = {.port_id = SWX_PORT_HOSTS,
                                                                 .fast_clone = 1};
    if (rte_swx_pipeline_build(swx->pipeline) < 0 ||
        rte_swx_ctl_pipeline_mirroring_session_set(swx->pipeline, MIRROR_SESSION_HOSTS, &to_hosts) <
            0)
        return error_input(error, "%s: the registers do not fit in the switch's memory",
                           spec->name);
    return true;
}

static void swx_destroy(struct engine *engine)
{
    struct swx *swx = (struct swx *)engine;
    swx_memory_use(true);
    rte_swx_pipeline_free(swx->pipeline);
    swx_memory_use(false);
    free(swx);
}

static struct engine *swx_create(const struct spec *spec, struct error *error)
{
    struct swx *swx = mem_new(struct swx);
    swx->engine.kind = &falcon_swx_engine;
    swx_memory_use(true);
    bool built = build(swx, spec, error);
    swx_memory_use(false);
    if (built)
        return &swx->engine;
    swx_destroy(&swx->engine);
    return NULL;
}

/* DPDK checks no bounds, so a frame that grows or shrinks on each pass would leave the buffer. */
static bool has_strayed(const struct swx *swx)
{
    return swx->state == IN_FLIGHT && (swx->packet->offset < MARGIN - ENGINE_MARGIN ||
                                       swx->packet->offset > MARGIN + ENGINE_MARGIN);
}

static bool swx_process(struct engine *engine, struct span frame, struct frame_sink out)
{
    struct swx *swx = (struct swx *)engine;
    swx->length = (uint32_t)RTE_MIN(frame.size, (size_t)FRAME_SIZE_MAX);
    memcpy(swx->buffer + MARGIN, frame.data, swx->length);
    swx->out = out;
    swx->state = OFFERED;
    for (size_t bursts = 0; swx->state != IDLE && bursts < BURSTS_MAX && !has_strayed(swx);
         bursts++)
        rte_swx_pipeline_run(swx->pipeline, BURST);
    return swx->state == IDLE;
}

static bool swx_read(struct engine *engine, const char *name, uint32_t index, uint64_t *value)
{
    return rte_swx_ctl_pipeline_regarray_read(((struct swx *)engine)->pipeline, name, index,
                                              value) == 0;
}

static bool swx_write(struct engine *engine, const char *name, uint32_t index, uint64_t value)
{
    return rte_swx_ctl_pipeline_regarray_write(((struct swx *)engine)->pipeline, name, index,
                                               value) == 0;
}

const struct engine_kind falcon_swx_engine = {"swx",       swx_create, swx_destroy,
                                              swx_process, swx_read,   swx_write};
