#include "switch/capture/datagram.h"

#include <inttypes.h>
#include <sodium.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/proto/amounts_json.h"
#include "falcon/proto/call.h"
#include "falcon/proto/fit.h"
#include "io/escape.h"

enum { AT_TOKEN = 8, REPLY_BIT = 0x80 };

/* Captures of version 1 must still be read. Its datagrams have the same fields in the same places,
 * but for two. Its ACK has a status bit that is always set, and no sequence number. Its results are
 * in the clear, after a seal and the node's name. */
enum { AT_OP = 3, AT_STATUS = 5, AT_ACCEPTED = 32, VERSION_1_ACK_BIT = 1, VERSION_1_SEAL_SIZE = 8 };

static const char *const op_names[] = {
    [WIRE_SUBMIT] = "submit",   [WIRE_REQUEST] = "request", [WIRE_COMPLETE] = "complete",
    [WIRE_LEAVE] = "leave",     [WIRE_SWEEP] = "sweep",     [WIRE_ANNOUNCE] = "announce",
    [WIRE_ACK] = "ack",         [WIRE_ASSIGN] = "assign",   [WIRE_COMPLETED] = "completed",
    [WIRE_PARKED] = "parked",   [WIRE_EXPIRED] = "expired", [WIRE_CENSUS] = "census",
    [WIRE_COUNTED] = "counted",
};

static const char *const status_names[] = {
    [WIRE_RAN] = "ran",
    [WIRE_REFUSED] = "refused",
    [WIRE_NO_SLOT] = "no-slot",
    [WIRE_UNREACHABLE] = "unreachable",
    [WIRE_UNSUITED] = "unsuited",
    [WIRE_NO_ROOM] = "no-room",
    [WIRE_TOO_SMALL] = "too-small",
};

static const char *const scope_names[] = {
    [WIRE_SCOPE_ANY] = "any", [WIRE_SCOPE_SIZED] = "sized", [WIRE_SCOPE_GPUS] = "gpus"};

struct span datagram_convert(struct span payload, unsigned version, char room[WIRE_SIZE_MAX])
{
    struct span copy = {room, MIN(payload.size, WIRE_SIZE_MAX)};
    memcpy(room, payload.data, copy.size);
    wire_set_version(room, version);
    if (version == 1 && bytes_get(room + AT_OP, 1) == WIRE_ACK) {
        room[AT_STATUS] |= VERSION_1_ACK_BIT;
        bytes_put(room + AT_ACCEPTED, 4, 0);
    }
    return copy;
}

unsigned datagram_open(struct span payload, uint64_t *token, struct wire_packet *packet)
{
    if (payload.size < WIRE_HEADER_SIZE)
        return 0;
    *token = bytes_get(payload.data + AT_TOKEN, sizeof *token);
    unsigned version = wire_version(payload, *token);
    char room[WIRE_SIZE_MAX];
    struct span current = version == 1 ? datagram_convert(payload, WIRE_VERSION, room) : payload;
    return wire_decode(current, *token, packet) ? version : 0;
}

bool datagram_is_reply(const struct wire_packet *packet)
{
    return packet->op & REPLY_BIT;
}

static json_t *name_of(unsigned code, const char *const *names, size_t count)
{
    return code < count && names[code] ? json_string(names[code]) : json_sprintf("0x%02x", code);
}

/* A 64-bit value is written as text, because most readers of JSON would round it. */
static json_t *wide(uint64_t number)
{
    return json_sprintf("%016" PRIx64, number);
}

static void add_bytes(json_t *object, const char *key, struct span bytes)
{
    char hex[2 * FALCON_RESULT_MAX + 1];
    bool is_text = escape_is_utf8(bytes) && span_find(bytes, '\0') == bytes.size;
    AUTO_FREE char *name = mem_printf("%s%s", key, is_text ? "" : "_hex");
    json_object_set_new(object, name,
                        is_text ? json_stringn(bytes.data, bytes.size)
                                : json_string(sodium_bin2hex(
                                      hex, sizeof hex, (const uint8_t *)bytes.data, bytes.size)));
}

static json_t *describe_callee(const struct call *call)
{
    if (!call_is_for_worker(call))
        return json_pack("{so}", "function", wide(call->function));
    return json_pack("{sb sI}", "worker", true, "context", (json_int_t)call_context(call));
}

/* A datagram has only the ids of named resources. */
static json_t *describe_needs(const struct wire_detail *detail)
{
    struct amounts needs;
    fit_read_needs(detail, &needs);
    for (size_t i = 0; i < needs.named_count; i++)
        snprintf(needs.named[i].name, sizeof needs.named[i].name, "%06" PRIx32, needs.named[i].id);
    json_t *fields = amounts_to_json(&needs);
    json_object_set_new(fields, "time_request_s", json_real(clock_seconds(needs.time_ns)));
    return fields;
}

static json_t *describe_room(const struct wire_packet *packet)
{
    return json_pack("{so so so sb}", "sizes", wide(packet->room.sizes), "counts",
                     wide(packet->room.counts), "scope",
                     name_of(packet->scope, scope_names, ARRAY_LENGTH(scope_names)), "replaces",
                     packet->replaces);
}

static json_t *describe_task(const struct wire_task *task, const struct wire_detail *detail,
                             unsigned version)
{
    json_t *fields =
        json_pack("{so sI ss si}", "job", wide(task->job), "serial", (json_int_t)task->serial,
                  "home", address_format(task->submitter).text, "claim_port", task->claim_port);
    if (task->nodes[0])
        json_object_update_new(fields,
                               json_pack("{s[iii] si}", "prefer", task->nodes[0], task->nodes[1],
                                         task->nodes[2], "skips", task->skips));
    if (detail)
        json_object_set_new(fields, "tags", wide(detail->tags));
    if (detail && fit_is_sized(detail))
        json_object_set_new(fields, "needs", describe_needs(detail));
    struct call call;
    if (detail && call_is_present(detail) && call_peek(detail, &call)) {
        json_object_update_new(fields, describe_callee(&call));
        json_object_set_new(fields, "argument_bytes", json_integer((json_int_t)call.argument.size));
        if (version == 1)
            add_bytes(fields, "argument", call.argument);
    }
    return fields;
}

static json_t *describe_clear_results(const struct wire_packet *packet)
{
    struct span rest =
        span_skip((struct span){packet->results, packet->results_size}, VERSION_1_SEAL_SIZE);
    struct span node = {rest.data + 1, rest.size ? bytes_get(rest.data, 1) : 0};
    rest = span_skip(rest, 1 + node.size);
    json_t *results = json_array();
    for (struct call_result result; call_batch_next(&rest, &result);) {
        json_t *fields = json_pack("{sI si sI}", "serial", (json_int_t)result.serial, "exit",
                                   result.exit, "run_ns", (json_int_t)result.run_ns);
        add_bytes(fields, "node", node);
        add_bytes(fields, "result", result.data);
        json_array_append_new(results, fields);
    }
    return results;
}

/* Adds the fields that are particular to the packet's opcode. */
static json_t *describe_own_fields(const struct wire_packet *packet)
{
    if (packet->op == WIRE_SUBMIT && packet->status == (enum wire_status)WIRE_HAS_CALLS)
        return json_pack("{sI sI sI}", "priority", (json_int_t)packet->priority, "epoch",
                         (json_int_t)packet->epoch, "sequence", (json_int_t)packet->sequence);
    if (packet->op == WIRE_SUBMIT && packet->status == (enum wire_status)WIRE_AT_HEAD)
        return json_pack("{sI sb}", "priority", (json_int_t)packet->priority, "at_head", true);
    if (packet->op == WIRE_CENSUS || packet->op == WIRE_COUNTED)
        return json_pack("{so}", "tags", wide(packet->place.tags));
    if (packet->op == WIRE_SUBMIT)
        return json_pack("{sI}", "priority", (json_int_t)packet->priority);
    if (packet->op == WIRE_ACK)
        return json_pack("{sI sI sI sI}", "epoch", (json_int_t)packet->epoch, "add_ptr",
                         (json_int_t)packet->add_ptr, "retrieve_ptr",
                         (json_int_t)packet->retrieve_ptr, "oldest", (json_int_t)packet->oldest);
    if (packet->op == WIRE_REQUEST || packet->op == WIRE_COMPLETE)
        return json_pack("{si si si so}", "ahead", packet->ahead, "node_id", packet->place.node,
                         "rack_id", packet->place.rack, "tags", wide(packet->place.tags));
    return json_object();
}

static json_t *describe_packet(const struct wire_packet *packet, unsigned version)
{
    bool has_details = packet->full && !wire_has_results(packet);
    json_t *tasks = json_array();
    for (size_t i = 0; i < wire_task_count(packet); i++)
        json_array_append_new(
            tasks,
            describe_task(&packet->tasks[i], has_details ? &packet->details[i] : NULL, version));
    json_t *fields =
        json_pack("{so si sI}", "op", name_of(packet->op, op_names, ARRAY_LENGTH(op_names)),
                  "count", packet->count, "ticket", (json_int_t)packet->ticket);
    json_object_update_new(fields, describe_own_fields(packet));
    json_object_set_new(fields, "tasks", tasks);
    if (packet->has_room)
        json_object_set_new(fields, "room", describe_room(packet));
    if (packet->op == WIRE_COMPLETE || packet->op == WIRE_COMPLETED)
        json_object_set_new(fields, "status",
                            name_of(packet->status, status_names, ARRAY_LENGTH(status_names)));
    if (wire_has_results(packet) && version == 1)
        json_object_set_new(fields, "results", describe_clear_results(packet));
    else if (wire_has_results(packet))
        json_object_set_new(fields, "encrypted_results",
                            json_integer((json_int_t)(packet->tasks[0].serial & INT64_MAX)));
    return fields;
}

static json_t *describe_announcement(const struct wire_announcement *announcement)
{
    AUTO_FREE char *node = escape_to_name(announcement->node);
    return json_pack("{ss ss si sI sb}", "op", op_names[WIRE_ANNOUNCE], "node", node, "slots",
                     announcement->slots, "busy_slots", (json_int_t)announcement->busy, "draining",
                     announcement->draining);
}

json_t *datagram_describe(struct span payload)
{
    uint64_t token = 0;
    struct wire_packet packet;
    struct wire_announcement announcement;
    char room[WIRE_SIZE_MAX];
    unsigned version = datagram_open(payload, &token, &packet);
    if (!version)
        return NULL;
    return wire_decode_announcement(datagram_convert(payload, WIRE_VERSION, room), token,
                                    &announcement)
               ? describe_announcement(&announcement)
               : describe_packet(&packet, version);
}
