#include "switch/datagram.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/escape.h"
#include "base/mem.h"

enum { AT_TOKEN = 8, REPLY_BIT = 0x80 };

static const char *const op_names[] = {
    [WIRE_SUBMIT] = "submit", [WIRE_REQUEST] = "request", [WIRE_COMPLETE] = "complete",
    [WIRE_LEAVE] = "leave",   [WIRE_SWEEP] = "sweep",     [WIRE_ANNOUNCE] = "announce",
    [WIRE_ACK] = "ack",       [WIRE_ASSIGN] = "assign",   [WIRE_COMPLETED] = "completed",
    [WIRE_PARKED] = "parked", [WIRE_EXPIRED] = "expired",
};

static const char *const status_names[] = {
    [WIRE_RAN] = "ran",
    [WIRE_REFUSED] = "refused",
    [WIRE_NO_SLOT] = "no-slot",
    [WIRE_UNREACHABLE] = "unreachable",
};

bool datagram_open(struct span payload, uint64_t *token, struct wire_packet *packet)
{
    if (payload.size < WIRE_HEADER_SIZE)
        return false;
    *token = bytes_get(payload.data + AT_TOKEN, sizeof *token);
    return wire_decode(payload, *token, packet);
}

bool datagram_is_reply(const struct wire_packet *packet)
{
    return packet->op & REPLY_BIT;
}

static json_t *name_of(unsigned code, const char *const *names, size_t count)
{
    return code < count && names[code] ? json_string(names[code]) : json_sprintf("0x%02x", code);
}

/* A job's id is text, because most readers of JSON would round it. */
static json_t *describe_task(const struct wire_task *task)
{
    return json_pack("{so sI ss si}", "job", json_sprintf("%016" PRIx64, task->job), "serial",
                     (json_int_t)task->serial, "home", address_format(task->home).text,
                     "claim_port", task->claim_port);
}

static json_t *describe_packet(const struct wire_packet *packet)
{
    json_t *tasks = json_array();
    for (size_t i = 0; i < wire_task_count(packet); i++)
        json_array_append_new(tasks, describe_task(&packet->tasks[i]));
    json_t *fields = json_pack("{so si sI sI sI sI so}", "op",
                               name_of(packet->op, op_names, ARRAY_LENGTH(op_names)), "count",
                               packet->count, "ticket", (json_int_t)packet->ticket, "epoch",
                               (json_int_t)packet->epoch, "add_ptr", (json_int_t)packet->add_ptr,
                               "retrieve_ptr", (json_int_t)packet->retrieve_ptr, "tasks", tasks);
    if (packet->op == WIRE_COMPLETE || packet->op == WIRE_COMPLETED)
        json_object_set_new(fields, "status",
                            name_of(packet->status, status_names, ARRAY_LENGTH(status_names)));
    return fields;
}

static json_t *describe_announcement(const struct wire_announcement *announcement)
{
    char *node = escape_to_name(announcement->node);
    json_t *fields = json_pack("{ss ss si sI sb}", "op", op_names[WIRE_ANNOUNCE], "node", node,
                               "slots", announcement->slots, "busy_slots",
                               (json_int_t)announcement->busy, "draining", announcement->draining);
    free(node);
    return fields;
}

json_t *datagram_describe(struct span payload)
{
    uint64_t token = 0;
    struct wire_packet packet;
    struct wire_announcement announcement;
    if (!datagram_open(payload, &token, &packet))
        return NULL;
    return wire_decode_announcement(payload, token, &announcement)
               ? describe_announcement(&announcement)
               : describe_packet(&packet);
}
