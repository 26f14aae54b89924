#include "falcon/proto/wire.h"

#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"

enum { MAGIC = 0x4661, KIND_BRIEF = 0, KIND_FULL = 1, KIND_ROOM = 2 };

/* The offsets in the header and in a task. The header's last fields depend on the opcode. */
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
enum { AT_ID = 20, AT_AHEAD = 22, AT_NODE = 26, AT_RACK = 30, AT_PROVIDED = 32 };
enum { AT_SLOTS = 24 };
enum { AT_SIZES = 40, AT_COUNTS = 48, AT_SCOPE = 56, AT_REPLACES = 57 };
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
    if (packet->op == WIRE_CENSUS)
        return packet->full;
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

/* One description of each layout serves both directions. It is inlined, so that the direction is a
 * constant. A field is as wide as its member. */
enum direction { ENCODE, DECODE };
#define CODEC static inline __attribute__((always_inline))
#define FIELD(offset, member)                                                                      \
    (direction == ENCODE                                                                           \
         ? bytes_put(at + (offset), sizeof(member), member)                                        \
         : (void)((member) = (typeof(member))bytes_get(at + (offset), sizeof(member))))

CODEC void code_task(enum direction direction, struct wire_packet *packet, size_t index, char *at)
{
    struct wire_task *task = &packet->tasks[index];
    FIELD(AT_JOB, task->job);
    FIELD(AT_SERIAL, task->serial);
    FIELD(AT_SUBMITTER_IP, task->submitter.ip);
    FIELD(AT_SUBMITTER_PORT, task->submitter.port);
    FIELD(AT_CLAIM_PORT, task->claim_port);
    for (size_t i = 0; i < WIRE_NODES_MAX; i++)
        FIELD(AT_NODES + 2 * i, task->nodes[i]);
    FIELD(AT_SKIPS, task->skips);
    if (task_size(packet) == WIRE_TASK_SIZE)
        return;
    FIELD(AT_TAGS, packet->details[index].tags);
    if (direction == ENCODE)
        memcpy(at + AT_CALL, packet->details[index].call, WIRE_CALL_SIZE);
    else
        memcpy(packet->details[index].call, at + AT_CALL, WIRE_CALL_SIZE);
}

static bool has_place(const struct wire_packet *packet)
{
    return packet->op == WIRE_REQUEST || packet->op == WIRE_COMPLETE ||
           packet->op == WIRE_ANNOUNCE || packet->op == WIRE_CENSUS;
}

static size_t header_size(const struct wire_packet *packet)
{
    return WIRE_HEADER_SIZE + (packet->has_room ? WIRE_ROOM_SIZE : 0);
}

CODEC void code_header(enum direction direction, struct wire_packet *packet, char *at)
{
    FIELD(AT_COUNT, packet->count);
    FIELD(AT_TICKET, packet->ticket);
    if (packet->op == WIRE_ACK) {
        FIELD(AT_EPOCH, packet->epoch);
        FIELD(AT_ADD_PTR, packet->add_ptr);
        FIELD(AT_RETRIEVE_PTR, packet->retrieve_ptr);
        FIELD(AT_ACCEPTED, packet->sequence);
        FIELD(AT_OLDEST, packet->oldest);
    } else if (packet->op == WIRE_SUBMIT) {
        FIELD(AT_PRIORITY, packet->priority);
        FIELD(AT_EXPECTED_EPOCH, packet->epoch);
        FIELD(AT_SEQUENCE, packet->sequence);
    } else if (packet->op == WIRE_COUNTED) {
        FIELD(AT_EPOCH, packet->epoch);
        FIELD(AT_SLOTS, packet->slots);
        FIELD(AT_PROVIDED, packet->place.tags);
    } else if (has_place(packet)) {
        FIELD(AT_AHEAD, packet->ahead);
        FIELD(AT_NODE, packet->place.node);
        FIELD(AT_RACK, packet->place.rack);
        FIELD(AT_PROVIDED, packet->place.tags);
    }
    if (!packet->has_room)
        return;
    uint8_t scope = (uint8_t)packet->scope;
    FIELD(AT_SIZES, packet->room.sizes);
    FIELD(AT_COUNTS, packet->room.counts);
    FIELD(AT_SCOPE, scope);
    FIELD(AT_REPLACES, packet->replaces);
    if (direction == DECODE)
        packet->scope = scope;
}

struct span wire_encode(const struct wire_packet *packet, uint64_t token, char room[WIRE_SIZE_MAX])
{
    memset(room, 0, WIRE_HEADER_SIZE);
    bytes_put(room + AT_MAGIC, 4, (uint64_t)MAGIC << 16 | WIRE_VERSION << 8 | packet->op);
    bytes_put(room + AT_KIND, 1,
              (packet->full ? KIND_FULL : KIND_BRIEF) | (packet->has_room ? KIND_ROOM : 0));
    bytes_put(room + AT_STATUS, 1, packet->status);
    bytes_put(room + AT_TOKEN, 8, token);
    code_header(ENCODE, (struct wire_packet *)packet, room);
    size_t size = header_size(packet);
    for (size_t i = 0; i < wire_task_count(packet); i++, size += task_size(packet))
        code_task(ENCODE, (struct wire_packet *)packet, i, room + size);
    if (wire_has_results(packet)) {
        memcpy(room + size, packet->results, packet->results_size);
        size += packet->results_size;
    }
    for (size_t i = 0; packet->op == WIRE_COUNTED && i < packet->count; i++, size += 8)
        bytes_put(room + size, 8, packet->executors[i]);
    return (struct span){room, size};
}

static uint32_t halve(uint32_t size, uint8_t times)
{
    return times < 32 ? size >> times : 0;
}

struct wire_abilities wire_abilities_of(const struct wire_packet *ack)
{
    return (struct wire_abilities){ack->status & WIRE_LACKS_ALL,
                                   halve(WIRE_QUEUE_SIZE, (uint8_t)(ack->sequence >> 8)),
                                   halve(WIRE_WAITERS_SIZE, (uint8_t)ack->sequence)};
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
    if (wire_version(datagram, token) != WIRE_VERSION ||
        bytes_get(at + AT_KIND, 1) > KIND_FULL + KIND_ROOM)
        return false;
    wire_clear(packet, (enum wire_op)bytes_get(at + AT_OP, 1));
    packet->full = at[AT_KIND] & KIND_FULL;
    packet->has_room = at[AT_KIND] & KIND_ROOM;
    if (packet->has_room && ((packet->op != WIRE_REQUEST && packet->op != WIRE_COMPLETE) ||
                             datagram.size < header_size(packet)))
        return false;
    packet->status = (enum wire_status)bytes_get(at + AT_STATUS, 1);
    code_header(DECODE, packet, (char *)at);
    size_t tasks = wire_task_count(packet);
    size_t size = header_size(packet) + tasks * task_size(packet);
    if (tasks > (packet->full ? WIRE_FULL_LIST_MAX : WIRE_LIST_MAX) || datagram.size < size)
        return false;
    for (size_t i = 0; i < tasks; i++)
        code_task(DECODE, packet, i, (char *)at + header_size(packet) + i * task_size(packet));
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
    AUTO(buf_free) struct buf rest = {0};
    buf_add_byte(&rest, (char)announcement->node.size);
    buf_add(&rest, announcement->node);
    if (announcement->capacity.cpus) {
        amounts_encode(&announcement->capacity, &rest);
        amounts_encode(&announcement->used, &rest);
    }
    memcpy(room + WIRE_HEADER_SIZE, rest.data, rest.size);
    return (struct span){room, WIRE_HEADER_SIZE + rest.size};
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
    *announcement = (struct wire_announcement){.slots = packet.count,
                                               .busy = packet.ticket,
                                               .draining = packet.status & 1,
                                               .node = node,
                                               .tags = packet.place.tags,
                                               .id = bytes_get(datagram.data + AT_ID, 8)};
    struct span rest = span_skip(datagram, WIRE_HEADER_SIZE + 1 + node.size);
    return datagram.size > WIRE_HEADER_SIZE + node.size &&
           (!rest.size || (amounts_decode(&rest, &announcement->capacity) &&
                           amounts_decode(&rest, &announcement->used)));
}
