#include "falcon/proto/call.h"

#include <sodium.h>

#include "base/bytes.h"
#include "falcon/proto/placement.h"

enum { SEAL_SIZE = crypto_shorthash_BYTES };

/* Offsets in a call, and in a result. */
enum { AT_FUNCTION = 0, AT_ISSUED = 8, AT_SIZE = 15, AT_ARGUMENT = 16, AT_SEAL = 80 };
enum { AT_SERIAL = 0, AT_STARTED = 8, AT_RUN = 16, AT_EXIT = 22, AT_LENGTH = 23, AT_DATA = 25 };

_Static_assert(AT_ARGUMENT + FALCON_ARGUMENT_MAX == AT_SEAL, "the argument fills its room");
_Static_assert(AT_SEAL + SEAL_SIZE == WIRE_CALL_SIZE, "a call fills its room");

uint64_t call_function_id(struct span name)
{
    return placement_hash(name) | 1;
}

static uint64_t seal_of(const uint8_t *key, const char *bytes, size_t size)
{
    uint64_t seal = 0;
    crypto_shorthash((uint8_t *)&seal, (const uint8_t *)bytes, size, key);
    return seal;
}

/* The argument's padding is left out, which halves the work for a short one. */
static uint64_t seal_of_call(const struct call_keys *keys, uint64_t serial,
                             const struct wire_detail *detail, size_t argument_size)
{
    char bytes[16 + AT_SEAL];
    bytes_put(bytes, 8, serial);
    bytes_put(bytes + 8, 8, detail->tags);
    memcpy(bytes + 16, detail->call, AT_SEAL);
    return seal_of(keys->calls, bytes, 16 + AT_ARGUMENT + argument_size);
}

static bool bears(const char *at, uint64_t seal)
{
    uint64_t found = 0;
    memcpy(&found, at, sizeof found);
    return found == seal;
}

void call_seal(const struct call_keys *keys, uint64_t serial, const struct call *call,
               struct wire_detail *detail)
{
    char *at = detail->call;
    bytes_put(at + AT_FUNCTION, 8, call->function);
    bytes_put(at + AT_ISSUED, 8,
              (uint64_t)(call->issued_at / MICROSECOND) << 8 | call->argument.size);
    memset(at + AT_ARGUMENT, 0, FALCON_ARGUMENT_MAX);
    if (call->argument.size)
        memcpy(at + AT_ARGUMENT, call->argument.data, call->argument.size);
    uint64_t seal = seal_of_call(keys, serial, detail, call->argument.size);
    memcpy(at + AT_SEAL, &seal, sizeof seal);
}

bool call_is_present(const struct wire_detail *detail)
{
    return bytes_get(detail->call + AT_FUNCTION, 8) != 0;
}

bool call_peek(const struct wire_detail *detail, struct call *call)
{
    const char *at = detail->call;
    *call = (struct call){bytes_get(at + AT_FUNCTION, 8),
                          (int64_t)((bytes_get(at + AT_ISSUED, 8) >> 8) * MICROSECOND),
                          {at + AT_ARGUMENT, bytes_get(at + AT_SIZE, 1)}};
    return call->argument.size <= FALCON_ARGUMENT_MAX;
}

bool call_open(const struct call_keys *keys, uint64_t serial, const struct wire_detail *detail,
               struct call *call)
{
    return call_peek(detail, call) &&
           bears(detail->call + AT_SEAL, seal_of_call(keys, serial, detail, call->argument.size));
}

void call_results_start(struct wire_packet *packet, const struct wire_task *task, struct span node)
{
    wire_clear(packet, WIRE_COMPLETE);
    packet->full = true;
    packet->tasks[0] = (struct wire_task){.job = task->job, .home = task->home};
    bytes_put(packet->results + SEAL_SIZE, 1, node.size);
    memcpy(packet->results + SEAL_SIZE + 1, node.data, node.size);
    packet->results_size = SEAL_SIZE + 1 + node.size;
}

bool call_results_add(struct wire_packet *packet, const struct call_result *result)
{
    if (packet->results_size + AT_DATA + result->data.size > sizeof packet->results)
        return false;
    char *at = packet->results + packet->results_size;
    bytes_put(at + AT_SERIAL, 8, result->serial);
    bytes_put(at + AT_STARTED, 8, (uint64_t)result->started_at);
    bytes_put(at + AT_RUN, 6, (uint64_t)result->run_ns);
    bytes_put(at + AT_EXIT, 1, result->exit);
    bytes_put(at + AT_LENGTH, 2, result->data.size);
    if (result->data.size)
        memcpy(at + AT_DATA, result->data.data, result->data.size);
    packet->results_size += AT_DATA + result->data.size;
    packet->tasks[0].serial++;
    return true;
}

static uint64_t seal_of_results(const struct call_keys *keys, const struct wire_packet *packet)
{
    return seal_of(keys->results, packet->results + SEAL_SIZE, packet->results_size - SEAL_SIZE);
}

void call_results_seal(const struct call_keys *keys, struct wire_packet *packet)
{
    uint64_t seal = seal_of_results(keys, packet);
    memcpy(packet->results, &seal, sizeof seal);
}

bool call_results_peek(const struct wire_packet *packet, struct span *node, struct span *results)
{
    struct span rest = span_skip((struct span){packet->results, packet->results_size}, SEAL_SIZE);
    if (!rest.size || bytes_get(rest.data, 1) >= rest.size)
        return false;
    *node = (struct span){rest.data + 1, bytes_get(rest.data, 1)};
    *results = span_skip(rest, 1 + node->size);
    return true;
}

bool call_results_open(const struct call_keys *keys, const struct wire_packet *packet,
                       struct span *node, struct span *results)
{
    return call_results_peek(packet, node, results) &&
           bears(packet->results, seal_of_results(keys, packet));
}

bool call_results_next(struct span *results, struct call_result *result)
{
    const char *at = results->data;
    size_t size = results->size >= AT_DATA ? bytes_get(at + AT_LENGTH, 2) : 0;
    if (results->size < AT_DATA + size || size > FALCON_RESULT_MAX)
        return false;
    *result =
        (struct call_result){.serial = bytes_get(at + AT_SERIAL, 8),
                             .exit = (uint8_t)at[AT_EXIT],
                             .started_at = (int64_t)(bytes_get(at + AT_STARTED, 8) & INT64_MAX),
                             .run_ns = (int64_t)(bytes_get(at + AT_RUN, 8) >> 16),
                             .data = {at + AT_DATA, size}};
    *results = (struct span){at + AT_DATA + size, results->size - AT_DATA - size};
    return true;
}
