#include "ocs/online/window.h"

#include <sys/param.h>
#include <sys/queue.h>

#include "base/mem.h"

/* A window is cut into up to SEGMENTS_MAX segments, none smaller than a full Ethernet payload. An
 * acknowledgement is the shortest Ethernet frame. */
enum { SEGMENTS_MAX = 16, SEGMENT_MIN = 1500, ACK_BYTES = 64 };

/* The state of a pair of ports, while it has bytes that are unsent or unacknowledged. */
struct connection {
    struct fluid_transfer *first; /* the flows that have unsent bytes */
    struct fluid_transfer *last;
    uint64_t sent; /* of the first */
    uint64_t unacknowledged;
    LIST_ENTRY(connection) link;
};

/* A segment turns into its own acknowledgement when it arrives. */
struct segment {
    struct fluid_transfer transfer; /* must be first */
    enum { SEGMENT_DATA, SEGMENT_ACK, SEGMENT_BY_PACKET } kind;
    struct fluid_transfer *flow;
    bool ends_flow;
    uint32_t src; /* of the flow */
    uint32_t dst;
    uint64_t bytes; /* of the flow */
    LIST_ENTRY(segment) link;
};

struct window {
    struct switch_model *model;
    fluid_receiver *receive;
    void *context;
    uint32_t ports;
    uint64_t size;
    uint64_t segment_size;
    struct connection **by_pair; /* by sender and receiver; NULL if idle */
    LIST_HEAD(, connection) connections;
    LIST_HEAD(, segment) segments;
    struct fifo arrived; /* the segments that window_react() has yet to see */
};

uint64_t window_segment_bytes(uint64_t window_bytes)
{
    return window_bytes / MIN(MAX(window_bytes / SEGMENT_MIN, 1), SEGMENTS_MAX);
}

static void on_delivered(void *context, struct fluid_transfer *transfer, int64_t now)
{
    struct window *window = context;
    struct segment *segment = (struct segment *)transfer;
    fifo_push(&window->arrived, struct segment *, segment);
    if (segment->kind == SEGMENT_ACK)
        return;
    segment->flow->began = MIN(segment->flow->began, transfer->began);
    if (segment->ends_flow)
        window->receive(window->context, segment->flow, now);
}

struct window *window_create(const struct online_settings *settings, uint32_t ports,
                             fluid_receiver *receive, void *context)
{
    struct window *window = mem_new(struct window);
    *window =
        (struct window){.model = switch_model_create(settings, ports, on_delivered, window),
                        .receive = receive,
                        .context = context,
                        .ports = ports,
                        .size = settings->window,
                        .segment_size = window_segment_bytes(settings->window),
                        .by_pair = mem_alloc((size_t)ports * ports, sizeof(struct connection *))};
    return window;
}

void window_destroy(struct window *window)
{
    for (struct segment *at = LIST_FIRST(&window->segments), *next; at; at = next) {
        next = LIST_NEXT(at, link);
        free(at);
    }
    for (struct connection *at = LIST_FIRST(&window->connections), *next; at; at = next) {
        next = LIST_NEXT(at, link);
        free(at);
    }
    switch_model_destroy(window->model);
    fifo_free(&window->arrived);
    free(window->by_pair);
    free(window);
}

struct switch_model *window_model(const struct window *window)
{
    return window->model;
}

static struct connection **cell_of(const struct window *window, uint32_t src, uint32_t dst)
{
    return &window->by_pair[(size_t)src * window->ports + dst];
}

static struct segment *add_segment(struct window *window, uint32_t src, uint32_t dst,
                                   struct fluid_transfer *flow, uint64_t bytes)
{
    struct segment *segment = mem_new(struct segment);
    *segment = (struct segment){
        .transfer.bytes = bytes, .flow = flow, .src = src, .dst = dst, .bytes = bytes};
    LIST_INSERT_HEAD(&window->segments, segment, link);
    return segment;
}

/* Queues as many whole segments as the window has room for, and drops a connection that is idle. */
static void send_segments(struct window *window, uint32_t src, uint32_t dst, int64_t now)
{
    struct connection *connection = *cell_of(window, src, dst);
    while (connection->first) {
        struct fluid_transfer *flow = connection->first;
        uint64_t bytes = MIN(window->segment_size, flow->bytes - connection->sent);
        if (bytes > window->size - connection->unacknowledged)
            return;
        struct segment *segment = add_segment(window, src, dst, flow, bytes);
        connection->unacknowledged += bytes;
        connection->sent += bytes;
        segment->ends_flow = connection->sent == flow->bytes;
        if (segment->ends_flow) {
            connection->first = flow->next;
            connection->sent = 0;
        }
        switch_model_add_to_circuits(window->model, src, dst, &segment->transfer, now);
    }
    if (connection->unacknowledged)
        return;
    *cell_of(window, src, dst) = NULL;
    LIST_REMOVE(connection, link);
    free(connection);
}

static void acknowledge(struct window *window, struct segment *segment, int64_t now)
{
    struct switch_model *model = window->model;
    segment->kind = SEGMENT_ACK;
    segment->transfer.bytes = ACK_BYTES;
    if (switch_model_takes_packets(model, ACK_BYTES))
        fluid_add(model->packets, segment->dst, segment->src, &segment->transfer, now);
    else
        switch_model_add_to_circuits(model, segment->dst, segment->src, &segment->transfer, now);
}

void window_react(struct window *window, int64_t now)
{
    while (window->arrived.count) {
        struct segment *segment = fifo_pop(&window->arrived, struct segment *);
        if (segment->kind == SEGMENT_DATA) {
            acknowledge(window, segment, now);
            continue;
        }
        if (segment->kind == SEGMENT_ACK) {
            (*cell_of(window, segment->src, segment->dst))->unacknowledged -= segment->bytes;
            send_segments(window, segment->src, segment->dst, now);
        }
        LIST_REMOVE(segment, link);
        free(segment);
    }
}

void window_add(struct window *window, uint32_t src, uint32_t dst, struct fluid_transfer *flow,
                int64_t now)
{
    flow->next = NULL;
    flow->began = NEVER;
    if (switch_model_takes_packets(window->model, flow->bytes)) {
        struct segment *whole = add_segment(window, src, dst, flow, flow->bytes);
        whole->kind = SEGMENT_BY_PACKET;
        whole->ends_flow = true;
        switch_model_add(window->model, src, dst, &whole->transfer, now);
        return;
    }
    struct connection **cell = cell_of(window, src, dst);
    if (!*cell) {
        *cell = mem_new(struct connection);
        LIST_INSERT_HEAD(&window->connections, *cell, link);
    }
    *((*cell)->first ? &(*cell)->last->next : &(*cell)->first) = flow;
    (*cell)->last = flow;
    send_segments(window, src, dst, now);
}
