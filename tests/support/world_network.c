/* The network of the model. TCP delivers in order, and while a host is cut off it tries again ever
 * later. A host's kernel takes what arrives even while its program is stopped. */

#include "support/world.h"

#include <sys/param.h>

#include "support/test.h"

#define LATENCY (20 * MICROSECOND)
#define RECIRCULATION MICROSECOND
#define RETRANSMIT_FIRST (200 * MILLISECOND)
#define RETRANSMIT_MAX (120 * SECOND)

struct world_datagram {
    size_t from;
    size_t pass;     /* of a recirculating frame: the number of the pass that it has left */
    unsigned starts; /* and its switch's count of starts */
    LIST_ENTRY(world_datagram) link;
    size_t size;
    char bytes[];
};

enum segment_kind { SYN, READY, DATA, FIN, RESET, REFUSED };

struct segment {
    enum segment_kind kind;
    int64_t sent_at; /* by the sender's clock */
    STAILQ_ENTRY(segment) link;
    size_t size;
    char bytes[];
};

STAILQ_HEAD(segment_queue, segment);

struct world_socket {
    struct connection base; /* first, so that a pointer to it can be cast */
    struct world *world;
    size_t host;
    size_t remote;
    uint64_t job;
    struct world_socket *peer;
    struct segment_queue outgoing;
    struct segment_queue unread;
    bool is_sending;
    unsigned retransmissions;
    int64_t delivered_as_of;
    bool is_closed; /* by its program */
    bool is_broken; /* by a reset */
    LIST_ENTRY(world_socket) link;
};

static bool happens(struct world *world, uint32_t percent)
{
    return test_random(&world->seed, 100) < percent;
}

/* A network without loss keeps the order of what is sent. */
static int64_t latency(struct world *world, int64_t longest)
{
    if (!world->loss_percent) {
        world->last_arrival = MAX(world->now + LATENCY, world->last_arrival + 1);
        return world->last_arrival - world->now;
    }
    bool is_late = happens(world, world->loss_percent / 2);
    return LATENCY + world_time_below(world, is_late ? longest : 200 * MICROSECOND);
}

static world_action deliver_datagram;

static struct world_datagram *make_datagram(struct world *world, size_t from, struct span bytes)
{
    struct world_datagram *datagram = mem_alloc(1, sizeof *datagram + bytes.size);
    datagram->from = from;
    datagram->size = bytes.size;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a frame always has a payload
    memcpy(datagram->bytes, bytes.data, bytes.size);
    LIST_INSERT_HEAD(&world->datagrams_in_flight, datagram, link);
    return datagram;
}

static void transmit(struct world *world, size_t from, size_t to, struct span bytes)
{
    world->datagrams++;
    if (world->hosts[from].is_cut || world->hosts[from].is_killed ||
        happens(world, world->loss_percent))
        return;
    for (int copies = happens(world, world->loss_percent / 2) ? 2 : 1; copies > 0; copies--) {
        struct world_datagram *datagram = make_datagram(world, from, bytes);
        int64_t extra = from < WORLD_SUBMITTERS ? world->list_delay : 0;
        world_schedule(world, latency(world, 600 * MILLISECOND) + extra, deliver_datagram, to,
                       datagram);
    }
}

static void free_datagram(struct world_datagram *datagram)
{
    LIST_REMOVE(datagram, link);
    free(datagram);
}

static void send_to(struct world *world, size_t from, size_t to, const struct wire_packet *packet)
{
    char room[WIRE_SIZE_MAX];
    transmit(world, from, to, wire_encode(packet, RIG_TOKEN, room));
}

void world_send_packet(struct world *world, size_t host, const struct wire_packet *packet)
{
    world->lists_at_head += packet->op == WIRE_SUBMIT && (int)packet->status == WIRE_AT_HEAD;
    if (packet->count)
        failover_note_work(&world->hosts[host].standby);
    send_to(world, host, WORLD_CLIENTS + world->hosts[host].standby.current, packet);
}

void world_probe_switches(struct world *world, size_t host, void *subject)
{
    if (!world->hosts[host].is_stopped && failover_tick(&world->hosts[host].standby)) {
        for (size_t i = 0; i < world->switch_count; i++)
            send_to(world, host, WORLD_CLIENTS + i, &(struct wire_packet){.op = WIRE_SUBMIT});
    }
    world_schedule(world, FAILOVER_PROBE_PERIOD, world_probe_switches, host, NULL);
}

struct sender {
    struct world *world;
    size_t host;
};

static void send_reply(void *context, struct span frame)
{
    const struct sender *sender = context;
    struct address to = {0};
    struct span payload = {"", 0};
    assert_true(frame_unwrap(frame, &to, &payload));
    transmit(sender->world, sender->host, to.ip - rig_host(0).ip, payload);
}

static world_action recirculate;

/* A packet waits for its next pass for up to a few times the network's latency. */
static void run_pass(struct world *world, size_t host, struct span frame, bool is_recirculated)
{
    struct passes_output output;
    passes_run(world->rigs[host - WORLD_CLIENTS].engine, frame, is_recirculated, &output);
    world->passes++;
    enum passes_drop drop = happens(world, world->drop_percent)
                                ? 1 + test_random(&world->seed, PASSES_OUTCOMES - 1)
                                : PASSES_NO_DROP;
    world->drops[drop] += (output.reply.size && !passes_keeps_reply(drop)) ||
                          (output.next.size && !passes_keeps_packet(drop));
    if (output.reply.size && passes_keeps_reply(drop))
        send_reply(&(struct sender){world, host},
                   (struct span){output.reply.bytes, output.reply.size});
    if (!output.next.size || !passes_keeps_packet(drop))
        return;
    struct world_datagram *next =
        make_datagram(world, host, (struct span){output.next.bytes, output.next.size});
    next->pass = world->passes;
    next->starts = world->hosts[host].starts;
    world_schedule(world, RECIRCULATION * (1 + test_random(&world->seed, 50)), recirculate, host,
                   next);
}

static void recirculate(struct world *world, size_t host, void *subject)
{
    struct world_datagram *frame = subject;
    world->interleavings += frame->pass != world->passes;
    if (!world->hosts[host].is_cut && frame->starts == world->hosts[host].starts)
        run_pass(world, host, (struct span){frame->bytes, frame->size}, true);
    free_datagram(frame);
}

static void run_packet(struct world *world, size_t host, struct span frame)
{
    if (world->has_passes)
        run_pass(world, host, frame, false);
    else
        assert_true(engine_process(world->rigs[host - WORLD_CLIENTS].engine, frame,
                                   (struct frame_sink){send_reply, &(struct sender){world, host}}));
}

void world_sweep(struct world *world, size_t host, void *subject)
{
    char room[FRAME_SIZE_MAX];
    run_packet(world, host, rig_frame(RIG_ADDRESS, &(struct wire_packet){.op = WIRE_SWEEP}, room));
    world_schedule(world, WIRE_SWEEP_PERIOD, world_sweep, host, NULL);
}

static void pass_through_switch(struct world *world, size_t host,
                                const struct world_datagram *datagram)
{
    char room[FRAME_SIZE_MAX];
    struct span frame = frame_wrap(rig_host((uint8_t)datagram->from), RIG_ADDRESS,
                                   (struct span){datagram->bytes, datagram->size}, room);
    struct frame_sink out = {send_reply, &(struct sender){world, host}};
    if (!executor_table_take(&world->rosters[host - WORLD_CLIENTS], frame, RIG_TOKEN,
                             world_clock(world, host), out))
        run_packet(world, host, frame);
}

static void deliver_datagram(struct world *world, size_t host, void *subject)
{
    struct world_host *own = &world->hosts[host];
    if (!own->is_cut && host < WORLD_CLIENTS) {
        own->inbox = mem_grow(own->inbox, own->inbox_count, sizeof(struct world_datagram *));
        own->inbox[own->inbox_count++] = subject;
        own->has_news = true;
        return;
    }
    if (!own->is_cut)
        pass_through_switch(world, host, subject);
    free_datagram(subject);
}

static void read_datagram(struct world *world, size_t host, const struct world_datagram *datagram)
{
    struct failover *standby = &world->hosts[host].standby;
    struct wire_packet packet;
    assert_true(wire_decode((struct span){datagram->bytes, datagram->size}, RIG_TOKEN, &packet));
    failover_hear(standby, datagram->from - WORLD_CLIENTS);
    if (standby->current != datagram->from - WORLD_CLIENTS ||
        (packet.op == WIRE_ACK && !packet.ticket))
        return;
    if (host < WORLD_SUBMITTERS && world->submitters[host].sessions)
        submitter_sessions_receive_packet(world->submitters[host].sessions,
                                          world_clock(world, host), &packet);
    else if (host >= WORLD_SUBMITTERS && world->executors[host - WORLD_SUBMITTERS].sessions)
        executor_receive(world->executors[host - WORLD_SUBMITTERS].executor,
                         world_clock(world, host), &packet);
}

static void append(struct segment_queue *queue, enum segment_kind kind, int64_t sent_at,
                   struct span bytes)
{
    struct segment *segment = mem_alloc(1, sizeof *segment + bytes.size);
    segment->kind = kind;
    segment->sent_at = sent_at;
    segment->size = bytes.size;
    memcpy(segment->bytes, bytes.data, bytes.size);
    STAILQ_INSERT_TAIL(queue, segment, link);
}

static void empty(struct segment_queue *queue)
{
    for (struct segment *segment = STAILQ_FIRST(queue), *next = NULL; segment; segment = next) {
        next = STAILQ_NEXT(segment, link);
        free(segment);
    }
    STAILQ_INIT(queue);
}

static struct world_socket *open_socket(struct world *world, size_t host, size_t remote)
{
    struct world_socket *socket = mem_new(struct world_socket);
    *socket = (struct world_socket){.world = world, .host = host, .remote = remote};
    STAILQ_INIT(&socket->outgoing);
    STAILQ_INIT(&socket->unread);
    LIST_INSERT_HEAD(&world->hosts[host].sockets, socket, link);
    return socket;
}

static void break_socket(struct world_socket *socket, enum segment_kind why)
{
    empty(&socket->outgoing);
    if (!socket->is_broken && !socket->is_closed)
        append(&socket->unread, why, 0, span_of(""));
    socket->is_broken = socket->world->hosts[socket->host].has_news = true;
}

static void take_call(struct world_socket *caller)
{
    const struct world_submitter *submitter = &caller->world->submitters[caller->remote];
    if (!submitter->sessions || submitter->job != caller->job) {
        break_socket(caller, REFUSED);
        return;
    }
    caller->peer = open_socket(caller->world, caller->remote, caller->host);
    caller->peer->peer = caller;
}

static void deliver_segments(struct world *world, size_t host, void *subject)
{
    struct world_socket *socket = subject;
    if (world->hosts[host].is_cut || world->hosts[socket->remote].is_cut) {
        world_schedule(world,
                       clock_backoff(RETRANSMIT_FIRST, socket->retransmissions++, RETRANSMIT_MAX),
                       deliver_segments, host, socket);
        return;
    }
    socket->is_sending = false;
    socket->retransmissions = 0;
    if (!socket->peer && !socket->is_broken)
        take_call(socket);
    if (!socket->peer || STAILQ_EMPTY(&socket->outgoing))
        return;
    /* A FIN that is on its way comes before the reset. */
    if (socket->peer->is_broken ||
        (socket->peer->is_closed && STAILQ_EMPTY(&socket->peer->outgoing)))
        break_socket(socket, RESET);
    if (socket->peer->is_closed)
        empty(&socket->outgoing);
    const struct segment *segment = NULL;
    STAILQ_FOREACH(segment, &socket->outgoing, link)
    socket->delivered_as_of = segment->sent_at;
    STAILQ_CONCAT(&socket->peer->unread, &socket->outgoing);
    world->hosts[socket->remote].has_news = true;
}

static void send_segment(struct world_socket *socket, enum segment_kind kind, struct span bytes)
{
    struct world *world = socket->world;
    if (socket->is_broken)
        return;
    append(&socket->outgoing, kind, world_clock(world, socket->host), bytes);
    if (!socket->is_sending)
        world_schedule(world, latency(world, 150 * MILLISECOND), deliver_segments, socket->host,
                       socket);
    socket->is_sending = true;
}

static void send_message(struct connection *connection, struct span message, bool is_lazy)
{
    struct world_socket *socket = (struct world_socket *)connection;
    assert_false(socket->is_closed);
    if (socket->world->hosts[socket->host].is_killed)
        return;
    socket->world->fences += message.data[0] == (char)MESSAGE_FENCE;
    socket->world->contexts += message.data[0] == (char)MESSAGE_CONTEXT;
    socket->world->reservations += message.data[0] == (char)MESSAGE_RESERVED;
    socket->world->rests += message.data[0] == (char)MESSAGE_REST;
    socket->world->expired_sessions += message.data[0] == (char)MESSAGE_EXPIRED;
    struct message hello;
    if (message.data[0] == MESSAGE_HELLO && message_decode(message, &hello, &(struct error){0}))
        socket->world->resumed_sessions += hello.generation > 0;
    send_segment(socket, DATA, message);
}

/* If the watchdog was killed too, unread bytes make the kernel send a reset, and only once. */
static void close_socket(struct connection *connection)
{
    struct world_socket *socket = (struct world_socket *)connection;
    struct world *world = socket->world;
    assert_false(socket->is_closed);
    bool is_cut = world->hosts[socket->host].is_cut || world->hosts[socket->remote].is_cut;
    bool resets = world->hosts[socket->host].is_killed && !STAILQ_EMPTY(&socket->unread) &&
                  happens(world, 50);
    if (resets && is_cut)
        break_socket(socket, RESET);
    send_segment(socket, resets ? RESET : FIN, span_of(""));
    empty(&socket->unread);
    socket->is_closed = true;
    LIST_REMOVE(socket, link);
    LIST_INSERT_HEAD(&world->closed_sockets, socket, link);
}

const struct transport world_transport = {send_message, close_socket};

struct connection *world_dial(struct world *world, size_t host, size_t submitter, uint64_t job)
{
    struct world_socket *socket = open_socket(world, host, submitter);
    socket->job = job;
    send_segment(socket, SYN, span_of(""));
    return &socket->base;
}

int64_t world_confirm(struct connection *connection, int64_t now)
{
    const struct world_socket *socket = (struct world_socket *)connection;
    return socket->is_broken ? 0 : socket->delivered_as_of;
}

bool world_is_delivered(const struct connection *connection)
{
    return STAILQ_EMPTY(&((const struct world_socket *)connection)->outgoing);
}

static void read_segment(struct world *world, struct world_socket *socket,
                         const struct segment *segment)
{
    static const enum connection_end ends[] = {
        [FIN] = CONNECTION_CLOSED, [RESET] = CONNECTION_FAILED, [REFUSED] = CONNECTION_REFUSED};
    size_t host = socket->host;
    int64_t now = world_clock(world, host);
    struct span bytes = {segment->bytes, segment->size};
    struct submitter_sessions *submitter =
        host < WORLD_SUBMITTERS ? world->submitters[host].sessions : NULL;
    struct executor_sessions *executor =
        submitter ? NULL : world->executors[host - WORLD_SUBMITTERS].sessions;
    if (segment->kind == SYN)
        send_segment(socket, READY, span_of(""));
    else if (segment->kind == READY)
        executor_sessions_connect(executor, now, &socket->base);
    else if (segment->kind == DATA && submitter)
        submitter_sessions_receive(submitter, now, &socket->base, bytes);
    else if (segment->kind == DATA)
        executor_sessions_receive(executor, now, &socket->base, bytes);
    else if (submitter)
        submitter_sessions_disconnect(submitter, now, &socket->base, ends[segment->kind], "");
    else
        executor_sessions_disconnect(executor, now, &socket->base, ends[segment->kind], "");
    if (segment->kind >= FIN)
        close_socket(&socket->base);
}

bool world_read(struct world *world, size_t host)
{
    struct world_host *own = &world->hosts[host];
    struct world_socket *socket = LIST_FIRST(&own->sockets);
    while (socket && STAILQ_EMPTY(&socket->unread))
        socket = LIST_NEXT(socket, link);
    if (own->inbox_count && (!socket || happens(world, 50))) {
        struct world_datagram *datagram = own->inbox[0];
        memmove(own->inbox, own->inbox + 1, --own->inbox_count * sizeof(struct world_datagram *));
        read_datagram(world, host, datagram);
        free_datagram(datagram);
        return true;
    }
    if (!socket)
        return false;
    struct segment *segment = STAILQ_FIRST(&socket->unread);
    STAILQ_REMOVE_HEAD(&socket->unread, link);
    read_segment(world, socket, segment);
    free(segment);
    return true;
}

void world_reset_connections(struct world *world, size_t host)
{
    struct world_socket *socket = NULL;
    LIST_FOREACH (socket, &world->hosts[host].sockets, link) {
        if (happens(world, 70))
            break_socket(socket, RESET);
        if (socket->peer && happens(world, 70))
            break_socket(socket->peer, RESET);
    }
}

void world_close_sockets(struct world *world, size_t host)
{
    while (!LIST_EMPTY(&world->hosts[host].sockets))
        close_socket(&LIST_FIRST(&world->hosts[host].sockets)->base);
    world->hosts[host].inbox_count = 0;
}

void world_free_network(struct world *world)
{
    for (struct world_socket *socket = LIST_FIRST(&world->closed_sockets), *next = NULL; socket;
         socket = next) {
        next = LIST_NEXT(socket, link);
        empty(&socket->outgoing);
        empty(&socket->unread);
        free(socket);
    }
    for (struct world_datagram *each = LIST_FIRST(&world->datagrams_in_flight), *next = NULL; each;
         each = next) {
        next = LIST_NEXT(each, link);
        free(each);
    }
    for (size_t host = 0; host < WORLD_CLIENTS; host++)
        free(world->hosts[host].inbox);
}
