#include "falcon/proto/wire.h"

#include <sys/param.h>

#include "base/bytes.h"

enum { MAGIC = 0x4661, KIND_BRIEF = 0, KIND_FULL = 1 };

/* Offsets in the header, whose last four fields mean one thing in an ACK and another on their way
 * to the switch, and in a task. */
enum {
    AT_MAGIC = 0,
    AT_VERSION = 2,
    AT_OP = 3,
    AT_KIND = 4,
    AT_STATUS = 5,
    AT_COUNT = 6,
    AT_TOKEN = 8,
    AT_TICKET = 16,
    AT_EPOCH = 20,
    AT_ADD_PTR = 24,
    AT_RETRIEVE_PTR = 28,
    AT_ACCEPTED = 32,
    AT_OLDEST = 36,
};
enum { AT_PRIORITY = 20, AT_EXPECTED_EPOCH = 24, AT_SEQUENCE = 28 };
enum { AT_ID = 20, AT_NODE = 26, AT_RACK = 30, AT_PROVIDED = 32 };
enum {
    AT_JOB = 0,
    AT_SERIAL = 8,
    AT_SUBMITTER_IP = 16,
    AT_SUBMITTER_PORT = 20,
    AT_CLAIM_PORT = 22,
    AT_NODES = 24,
    AT_SKIPS = 30,
    AT_TAGS = 32,
    AT_CALL = 40,
};

void wire_clear(struct wire_packet *packet, enum wire_op op)
{
    memset(packet, 0, offsetof(struct wire_packet, tasks));
    memset(&packet->oldest, 0,
           offsetof(struct wire_packet, details) - offsetof(struct wire_packet, oldest));
    packet->op = op;
}

size_t wire_task_count(const struct wire_packet *packet)
{
    if (packet->op == WIRE_SUBMIT || packet->op == WIRE_ACK)
        return packet->count;
    return packet->op == WIRE_ASSIGN || packet->op == WIRE_COMPLETE || packet->op == WIRE_COMPLETED;
}

bool wire_has_results(const struct wire_packet *packet)
{
    return packet->full && (packet->op == WIRE_COMPLETE || packet->op == WIRE_COMPLETED);
}

static size_t task_size(const struct wire_packet *packet)
{
    return packet->full && !wire_has_results(packet) ? WIRE_FULL_TASK_SIZE : WIRE_TASK_SIZE;
}

static void encode_task(const struct wire_packet *packet, size_t index, char *at)
{
    const struct wire_task *task = &packet->tasks[index];
    bytes_put(at + AT_JOB, 8, task->job);
    bytes_put(at + AT_SERIAL, 8, task->serial);
    bytes_put(at + AT_SUBMITTER_IP, 4, task->home.ip);
    bytes_put(at + AT_SUBMITTER_PORT, 2, task->home.port);
    bytes_put(at + AT_CLAIM_PORT, 2, task->claim_port);
    for (size_t i = 0; i < WIRE_NODES_MAX; i++)
        bytes_put(at + AT_NODES + 2 * i, 2, task->nodes[i]);
    bytes_put(at + AT_SKIPS, 2, task->skips);
    if (task_size(packet) == WIRE_TASK_SIZE)
        return;
    bytes_put(at + AT_TAGS, 8, packet->details[index].tags);
    memcpy(at + AT_CALL, packet->details[index].call, WIRE_CALL_SIZE);
}

static void decode_task(struct wire_packet *packet, size_t index, const char *at)
{
    struct wire_task *task = &packet->tasks[index];
    task->job = bytes_get(at + AT_JOB, 8);
    task->serial = bytes_get(at + AT_SERIAL, 8);
    task->home.ip = (uint32_t)bytes_get(at + AT_SUBMITTER_IP, 4);
    task->home.port = (uint16_t)bytes_get(at + AT_SUBMITTER_PORT, 2);
    task->claim_port = (uint16_t)bytes_get(at + AT_CLAIM_PORT, 2);
    for (size_t i = 0; i < WIRE_NODES_MAX; i++)
        task->nodes[i] = (uint16_t)bytes_get(at + AT_NODES + 2 * i, 2);
    task->skips = (uint16_t)bytes_get(at + AT_SKIPS, 2);
    if (task_size(packet) == WIRE_TASK_SIZE)
        return;
    packet->details[index].tags = bytes_get(at + AT_TAGS, 8);
    memcpy(packet->details[index].call, at + AT_CALL, WIRE_CALL_SIZE);
}

static bool has_place(const struct wire_packet *packet)
{
    return packet->op == WIRE_REQUEST || packet->op == WIRE_COMPLETE ||
           packet->op == WIRE_ANNOUNCE || packet->op == WIRE_CENSUS || packet->op == WIRE_COUNTED;
}

static void encode_header(const struct wire_packet *packet, uint64_t token, char *at)
{
    memset(at, 0, WIRE_HEADER_SIZE);
    bytes_put(at + AT_MAGIC, 4, (uint64_t)MAGIC << 16 | WIRE_VERSION << 8 | packet->op);
    bytes_put(at + AT_KIND, 1, packet->full ? KIND_FULL : KIND_BRIEF);
    bytes_put(at + AT_STATUS, 1, packet->status);
    bytes_put(at + AT_COUNT, 2, packet->count);
    bytes_put(at + AT_TOKEN, 8, token);
    bytes_put(at + AT_TICKET, 4, packet->ticket);
    if (packet->op == WIRE_ACK) {
        bytes_put(at + AT_EPOCH, 4, packet->epoch);
        bytes_put(at + AT_ADD_PTR, 4, packet->add_ptr);
        bytes_put(at + AT_RETRIEVE_PTR, 4, packet->retrieve_ptr);
        bytes_put(at + AT_ACCEPTED, 4, packet->sequence);
        bytes_put(at + AT_OLDEST, 4, packet->oldest);
    } else if (packet->op == WIRE_SUBMIT) {
        bytes_put(at + AT_PRIORITY, 4, packet->priority);
        bytes_put(at + AT_EXPECTED_EPOCH, 4, packet->epoch);
        bytes_put(at + AT_SEQUENCE, 4, packet->sequence);
    } else if (has_place(packet)) {
        bytes_put(at + AT_NODE, 2, packet->place.node);
        bytes_put(at + AT_RACK, 2, packet->place.rack);
        bytes_put(at + AT_PROVIDED, 8, packet->place.tags);
    }
}

static void decode_header(struct wire_packet *packet, const char *at)
{
    wire_clear(packet, (enum wire_op)bytes_get(at + AT_OP, 1));
    packet->full = at[AT_KIND] == KIND_FULL;
    packet->status = (enum wire_status)bytes_get(at + AT_STATUS, 1);
    packet->count = (uint16_t)bytes_get(at + AT_COUNT, 2);
    packet->ticket = (uint32_t)bytes_get(at + AT_TICKET, 4);
    if (packet->op == WIRE_ACK) {
        packet->epoch = (uint32_t)bytes_get(at + AT_EPOCH, 4);
        packet->add_ptr = (uint32_t)bytes_get(at + AT_ADD_PTR, 4);
        packet->retrieve_ptr = (uint32_t)bytes_get(at + AT_RETRIEVE_PTR, 4);
        packet->sequence = (uint32_t)bytes_get(at + AT_ACCEPTED, 4);
        packet->oldest = (uint32_t)bytes_get(at + AT_OLDEST, 4);
    } else if (packet->op == WIRE_SUBMIT) {
        packet->priority = (uint32_t)bytes_get(at + AT_PRIORITY, 4);
        packet->epoch = (uint32_t)bytes_get(at + AT_EXPECTED_EPOCH, 4);
        packet->sequence = (uint32_t)bytes_get(at + AT_SEQUENCE, 4);
    } else if (has_place(packet)) {
        packet->place = (struct wire_place){(uint16_t)bytes_get(at + AT_NODE, 2),
                                            (uint16_t)bytes_get(at + AT_RACK, 2),
                                            bytes_get(at + AT_PROVIDED, 8)};
    }
}

struct span wire_encode(const struct wire_packet *packet, uint64_t token, char room[WIRE_SIZE_MAX])
{
    encode_header(packet, token, room);
    size_t size = WIRE_HEADER_SIZE;
    for (size_t i = 0; i < wire_task_count(packet); i++, size += task_size(packet))
        encode_task(packet, i, room + size);
    if (wire_has_results(packet)) {
        memcpy(room + size, packet->results, packet->results_size);
        size += packet->results_size;
    }
    for (size_t i = 0; packet->op == WIRE_COUNTED && i < packet->count; i++, size += 8)
        bytes_put(room + size, 8, packet->executors[i]);
    return (struct span){room, size};
}

unsigned wire_version(struct span datagram, uint64_t token)
{
    const char *at = datagram.data;
    bool is_ours = datagram.size >= WIRE_HEADER_SIZE && bytes_get(at + AT_MAGIC, 2) == MAGIC &&
                   bytes_get(at + AT_TOKEN, 8) == token;
    return is_ours ? (unsigned)bytes_get(at + AT_VERSION, 1) : 0;
}

void wire_set_version(char *datagram, unsigned version)
{
    bytes_put(datagram + AT_VERSION, 1, version);
}

bool wire_is_for_control_plane(struct span datagram)
{
    return datagram.size >= WIRE_HEADER_SIZE &&
           (datagram.data[AT_OP] == WIRE_ANNOUNCE || datagram.data[AT_OP] == WIRE_CENSUS);
}

bool wire_decode(struct span datagram, uint64_t token, struct wire_packet *packet)
{
    const char *at = datagram.data;
    if (wire_version(datagram, token) != WIRE_VERSION || bytes_get(at + AT_KIND, 1) > KIND_FULL)
        return false;
    decode_header(packet, at);
    size_t tasks = wire_task_count(packet);
    size_t size = WIRE_HEADER_SIZE + tasks * task_size(packet);
    if (tasks > (packet->full ? WIRE_FULL_LIST_MAX : WIRE_LIST_MAX) || datagram.size < size)
        return false;
    for (size_t i = 0; i < tasks; i++)
        decode_task(packet, i, at + WIRE_HEADER_SIZE + i * task_size(packet));
    if (wire_has_results(packet)) {
        packet->results_size = MIN(datagram.size - size, sizeof packet->results);
        memcpy(packet->results, at + size, packet->results_size);
    }
    size_t ids = packet->op == WIRE_COUNTED ? packet->count : 0;
    if (ids > WIRE_COUNTED_MAX || datagram.size < size + 8 * ids)
        return false;
    for (size_t i = 0; i < ids; i++)
        packet->executors[i] = bytes_get(at + size + 8 * i, 8);
    return true;
}

struct span wire_encode_announcement(const struct wire_announcement *announcement, uint64_t token,
                                     char room[WIRE_SIZE_MAX])
{
    wire_encode(&(struct wire_packet){.op = WIRE_ANNOUNCE,
                                      .count = announcement->slots,
                                      .ticket = announcement->busy,
                                      .place.tags = announcement->tags},
                token, room);
    bytes_put(room + AT_ID, 8, announcement->id);
    bytes_put(room + AT_STATUS, 1, announcement->draining);
    bytes_put(room + WIRE_HEADER_SIZE, 1, announcement->node.size);
    memcpy(room + WIRE_HEADER_SIZE + 1, announcement->node.data, announcement->node.size);
    return (struct span){room, WIRE_HEADER_SIZE + 1 + announcement->node.size};
}

bool wire_decode_announcement(struct span datagram, uint64_t token,
                              struct wire_announcement *announcement)
{
    struct wire_packet packet;
    if (datagram.size <= WIRE_HEADER_SIZE || datagram.data[AT_OP] != WIRE_ANNOUNCE ||
        !wire_decode(datagram, token, &packet))
        return false;
    struct span node = {datagram.data + WIRE_HEADER_SIZE + 1,
                        bytes_get(datagram.data + WIRE_HEADER_SIZE, 1)};
    *announcement = (struct wire_announcement){
        packet.count, packet.ticket,     packet.status & 1,
        node,         packet.place.tags, bytes_get(datagram.data + AT_ID, 8)};
    return datagram.size > WIRE_HEADER_SIZE + node.size;
}
