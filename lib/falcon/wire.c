#include "falcon/wire.h"

#include "base/bytes.h"

enum { MAGIC_AND_VERSION = 0x466101, KIND_COMMAND = 0 };

/* Offsets in the header, and in a task. */
enum {
    AT_MAGIC = 0,
    AT_OP = 3,
    AT_KIND = 4,
    AT_STATUS = 5,
    AT_COUNT = 6,
    AT_TOKEN = 8,
    AT_TICKET = 16,
    AT_EPOCH = 20,
    AT_ADD_PTR = 24,
    AT_RETRIEVE_PTR = 28,
};
enum { AT_JOB = 0, AT_SERIAL = 8, AT_HOME_IP = 16, AT_HOME_PORT = 20, AT_CLAIM_PORT = 22 };

size_t wire_task_count(const struct wire_packet *packet)
{
    if (packet->op == WIRE_SUBMIT || packet->op == WIRE_ACK)
        return packet->count;
    return packet->op == WIRE_ASSIGN || packet->op == WIRE_COMPLETE || packet->op == WIRE_COMPLETED;
}

static void encode_task(const struct wire_task *task, char *at)
{
    bytes_put(at + AT_JOB, 8, task->job);
    bytes_put(at + AT_SERIAL, 8, task->serial);
    bytes_put(at + AT_HOME_IP, 4, task->home.ip);
    bytes_put(at + AT_HOME_PORT, 2, task->home.port);
    bytes_put(at + AT_CLAIM_PORT, 2, task->claim_port);
}

static struct wire_task decode_task(const char *at)
{
    return (struct wire_task){
        .job = bytes_get(at + AT_JOB, 8),
        .serial = bytes_get(at + AT_SERIAL, 8),
        .home = {(uint32_t)bytes_get(at + AT_HOME_IP, 4),
                 (uint16_t)bytes_get(at + AT_HOME_PORT, 2)},
        .claim_port = (uint16_t)bytes_get(at + AT_CLAIM_PORT, 2),
    };
}

struct span wire_encode(const struct wire_packet *packet, uint64_t token, char room[WIRE_SIZE_MAX])
{
    size_t tasks = wire_task_count(packet);
    size_t size = WIRE_HEADER_SIZE + tasks * WIRE_TASK_SIZE;
    memset(room, 0, size);
    bytes_put(room + AT_MAGIC, 3, MAGIC_AND_VERSION);
    bytes_put(room + AT_OP, 1, packet->op);
    bytes_put(room + AT_KIND, 1, KIND_COMMAND);
    bytes_put(room + AT_STATUS, 1, packet->status);
    bytes_put(room + AT_COUNT, 2, packet->count);
    bytes_put(room + AT_TOKEN, 8, token);
    bytes_put(room + AT_TICKET, 4, packet->ticket);
    bytes_put(room + AT_EPOCH, 4, packet->epoch);
    bytes_put(room + AT_ADD_PTR, 4, packet->add_ptr);
    bytes_put(room + AT_RETRIEVE_PTR, 4, packet->retrieve_ptr);
    for (size_t i = 0; i < tasks; i++)
        encode_task(&packet->tasks[i], room + WIRE_HEADER_SIZE + i * WIRE_TASK_SIZE);
    return (struct span){room, size};
}

bool wire_decode(struct span datagram, uint64_t token, struct wire_packet *packet)
{
    const char *at = datagram.data;
    if (datagram.size < WIRE_HEADER_SIZE || bytes_get(at + AT_MAGIC, 3) != MAGIC_AND_VERSION ||
        bytes_get(at + AT_KIND, 1) != KIND_COMMAND || bytes_get(at + AT_TOKEN, 8) != token)
        return false;
    packet->op = (enum wire_op)bytes_get(at + AT_OP, 1);
    packet->status = (enum wire_status)bytes_get(at + AT_STATUS, 1);
    packet->count = (uint16_t)bytes_get(at + AT_COUNT, 2);
    packet->ticket = (uint32_t)bytes_get(at + AT_TICKET, 4);
    packet->epoch = (uint32_t)bytes_get(at + AT_EPOCH, 4);
    packet->add_ptr = (uint32_t)bytes_get(at + AT_ADD_PTR, 4);
    packet->retrieve_ptr = (uint32_t)bytes_get(at + AT_RETRIEVE_PTR, 4);
    size_t tasks = wire_task_count(packet);
    if (tasks > WIRE_LIST_MAX || datagram.size < WIRE_HEADER_SIZE + tasks * WIRE_TASK_SIZE)
        return false;
    for (size_t i = 0; i < tasks; i++)
        packet->tasks[i] = decode_task(at + WIRE_HEADER_SIZE + i * WIRE_TASK_SIZE);
    return true;
}

struct span wire_encode_announcement(const struct wire_announcement *announcement, uint64_t token,
                                     char room[WIRE_SIZE_MAX])
{
    wire_encode(&(struct wire_packet){.op = WIRE_ANNOUNCE,
                                      .count = announcement->slots,
                                      .ticket = announcement->busy},
                token, room);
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
    *announcement =
        (struct wire_announcement){packet.count, packet.ticket, packet.status & 1, node};
    return datagram.size > WIRE_HEADER_SIZE + node.size;
}
