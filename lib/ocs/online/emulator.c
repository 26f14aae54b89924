/* The switch model keeps exact time, and is run only as far as the clock. So if this process is
 * held up, frames come late, but no day is shortened or lost. */
#include "ocs/online/emulator.h"

#include <net/ethernet.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "net/capture.h"
#include "net/netns.h"

enum { FRAME_MAX = 65536, READS_IN_A_ROW = 64 };

#define NETWORK UINT32_C(0x0a4d0000)
#define NETMASK UINT32_C(0xffffff00)

/* The start of each host's locally administered MAC address. The last byte is its number from 1. */
static const uint8_t mac_start[ETH_ALEN - 1] = {0x02, 0x0c, 0x05, 0, 0};

struct frame {
    struct fluid_transfer transfer; /* must be first */
    LIST_ENTRY(frame) link;
    uint32_t src;
    uint32_t dst;
    int64_t arrived;
    char data[];
};

struct host {
    struct emulator *emulator;
    char *name;
    int tap;
    struct loop_watch watch;
    uint64_t *queued; /* bytes, by receiver */
};

struct emulator {
    struct loop *loop;
    const struct emulator_options *options;
    struct host *hosts;
    uint32_t host_count;
    struct switch_model *model;
    struct capture_writer *capture;
    LIST_HEAD(, frame) frames;

    int64_t origin; /* the clock's reading at the model's time 0 */
    int64_t origin_date;
    int64_t next; /* the time of the model's next event */
    struct loop_timer timer;

    struct emulator_result result; /* only its counters are kept up */
    struct histogram delays;
    struct histogram lateness;
    char inbox[FRAME_MAX];
};

static int64_t time_now(const struct emulator *emulator)
{
    return clock_now() - emulator->origin;
}

static void write_to_host(struct emulator *emulator, uint32_t dst, struct span frame)
{
    emulator->result.dropped += write(emulator->hosts[dst].tap, frame.data, frame.size) < 0;
}

static void record(const struct emulator *emulator, struct span frame)
{
    if (emulator->capture)
        capture_write(emulator->capture, emulator->origin_date + time_now(emulator), frame,
                      output_buffer(emulator->options->capture));
}

static void on_delivered(void *context, struct fluid_transfer *transfer, int64_t due)
{
    struct emulator *emulator = context;
    struct frame *frame = (struct frame *)transfer;
    struct span bytes = {frame->data, transfer->bytes};
    histogram_add(&emulator->lateness, (uint64_t)(time_now(emulator) - due));
    histogram_add(&emulator->delays, (uint64_t)(due - frame->arrived));
    record(emulator, bytes);
    write_to_host(emulator, frame->dst, bytes);
    emulator->result.bytes += bytes.size;
    emulator->hosts[frame->src].queued[frame->dst] -= bytes.size;
    LIST_REMOVE(frame, link);
    free(frame);
}

/* Only a planner can fail, and none is run here. */
static void update(struct emulator *emulator, int64_t now)
{
    struct error unused;
    switch_model_update(emulator->model, now, &emulator->next, &unused);
}

/* Runs the model's events up to `now`. The caller must then call update(). */
static void run_to(struct emulator *emulator, int64_t now)
{
    while (emulator->next < now) {
        switch_model_deliver(emulator->model, emulator->next);
        update(emulator, emulator->next);
    }
    switch_model_deliver(emulator->model, now);
}

static loop_callback on_timer;

static void update_and_wait(struct emulator *emulator, int64_t now)
{
    update(emulator, now);
    if (emulator->next == NEVER)
        loop_stop_timer(&emulator->timer);
    else
        loop_set_timer(emulator->loop, &emulator->timer, emulator->origin + emulator->next,
                       on_timer, emulator);
}

static void on_timer(void *context)
{
    int64_t now = time_now(context);
    run_to(context, now);
    update_and_wait(context, now);
}

/* A broadcast, such as an ARP request, takes the control network and arrives at once. */
static void broadcast(struct emulator *emulator, uint32_t src, struct span frame)
{
    emulator->result.broadcasts++;
    record(emulator, frame);
    for (uint32_t dst = 0; dst < emulator->host_count; dst++)
        if (dst != src)
            write_to_host(emulator, dst, frame);
}

static void take_frame(struct emulator *emulator, uint32_t src, struct span bytes, int64_t now)
{
    uint32_t dst = (uint8_t)bytes.data[ETH_ALEN - 1] - 1U;
    if (bytes.data[0] & 1) {
        broadcast(emulator, src, bytes);
        return;
    }
    if (memcmp(bytes.data, mac_start, sizeof mac_start) != 0 || dst >= emulator->host_count ||
        dst == src || emulator->hosts[src].queued[dst] + bytes.size > emulator->options->buffer) {
        emulator->result.dropped++;
        return;
    }
    struct frame *frame = mem_check(malloc(sizeof *frame + bytes.size));
    *frame = (struct frame){.transfer.bytes = bytes.size, .src = src, .dst = dst, .arrived = now};
    memcpy(frame->data, bytes.data, bytes.size);
    LIST_INSERT_HEAD(&emulator->frames, frame, link);
    emulator->hosts[src].queued[dst] += bytes.size;
    switch_model_add(emulator->model, src, dst, &frame->transfer, now);
}

static void on_readable(void *context)
{
    struct host *host = context;
    struct emulator *emulator = host->emulator;
    int64_t now = time_now(emulator);
    run_to(emulator, now);
    for (int i = 0; i < READS_IN_A_ROW; i++) {
        ssize_t size = read(host->tap, emulator->inbox, sizeof emulator->inbox);
        /* Someone has deleted the device. */
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            loop_unwatch(emulator->loop, &host->watch);
        if (size < ETH_HLEN)
            break;
        take_frame(emulator, (uint32_t)(host - emulator->hosts),
                   (struct span){emulator->inbox, (size_t)size}, now);
    }
    update_and_wait(emulator, now);
}

static bool add_host(struct emulator *emulator, struct error *error)
{
    const struct emulator_options *options = emulator->options;
    uint32_t number = emulator->host_count;
    char *name = mem_printf("%s%u", options->prefix, number);
    struct netns_wiring wiring = {
        name, "ocs", {0}, NETWORK + number + 1, NETMASK, (int)options->mtu};
    memcpy(wiring.mac, mac_start, sizeof mac_start);
    wiring.mac[ETH_ALEN - 1] = (uint8_t)(number + 1);
    int tap = netns_create(&wiring, error);
    if (tap < 0) {
        free(name);
        return false;
    }
    struct host *host = &emulator->hosts[emulator->host_count++];
    *host = (struct host){emulator, name, tap, .queued = mem_array(uint64_t, options->ports)};
    loop_watch(emulator->loop, &host->watch, tap, EPOLLIN, on_readable, host);
    return true;
}

struct emulator *emulator_create(struct loop *loop, const struct online_settings *settings,
                                 const struct emulator_options *options, struct error *error)
{
    struct emulator *emulator = mem_new(struct emulator);
    emulator->loop = loop;
    emulator->options = options;
    emulator->hosts = mem_array(struct host, options->ports);
    emulator->model = switch_model_create(settings, options->ports, on_delivered, emulator);
    emulator->capture =
        options->capture ? capture_writer_create(output_buffer(options->capture)) : NULL;
    emulator->next = NEVER;
    while (emulator->host_count < options->ports) {
        if (!add_host(emulator, error)) {
            emulator_destroy(emulator);
            return NULL;
        }
    }
    emulator->origin = clock_now();
    emulator->origin_date = clock_date();
    return emulator;
}

void emulator_remove_names(const struct emulator *emulator)
{
    for (uint32_t i = 0; i < emulator->host_count; i++)
        netns_remove(emulator->hosts[i].name);
}

void emulator_destroy(struct emulator *emulator)
{
    if (!emulator)
        return;
    emulator_remove_names(emulator);
    for (struct host *host = emulator->hosts; host < emulator->hosts + emulator->host_count;
         host++) {
        loop_unwatch(emulator->loop, &host->watch);
        close(host->tap);
        free(host->name);
        free(host->queued);
    }
    for (struct frame *frame = LIST_FIRST(&emulator->frames), *next; frame; frame = next) {
        next = LIST_NEXT(frame, link);
        free(frame);
    }
    loop_stop_timer(&emulator->timer);
    if (emulator->capture)
        capture_writer_destroy(emulator->capture);
    switch_model_destroy(emulator->model);
    free(emulator->hosts);
    free(emulator);
}

struct emulator_result emulator_result(const struct emulator *emulator)
{
    struct emulator_result result = emulator->result;
    result.ports = emulator->host_count;
    result.elapsed = clock_seconds(time_now(emulator));
    result.frames = emulator->delays.total;
    result.packet_frames = emulator->model->totals.packet_transfers;
    result.delay = online_times_of(&emulator->delays);
    result.lateness = online_times_of(&emulator->lateness);
    return result;
}
