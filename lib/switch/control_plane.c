#include "switch/control_plane.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/number.h"
#include "falcon/proto/features.h"
#include "falcon/proto/key.h"

const struct control_plane_settings control_plane_defaults = {
    .queue_limit = WIRE_QUEUE_SIZE, .node_limit = 3, .rack_limit = 9};

static const char *const settings_registers[] = {"token", "epoch", "queue_limit", "node_limit",
                                                 "rack_limit"};
static const char *const stats_registers[] = {
    "enqueued",      "dispatched",    "completed", "rejected",     "queued",
    "waiting_slots", "unparked",      "malformed", "unauthorized", "placed_node",
    "placed_rack",   "placed_remote", "skipped",   "returned",     "repeated",
};
static const char *const queue_registers[] = {"queued", "queued_1", "queued_2", "queued_3"};

/* If `assignment` is KEY=VALUE for this key, parses the value and sets `*known`. */
static bool parse_limit(const char *assignment, const char *key, uint64_t least, uint64_t most,
                        uint64_t *value, bool *known, struct error *error)
{
    if (!span_starts_with(span_of(assignment), key) || assignment[strlen(key)] != '=')
        return true;
    *known = true;
    return number_parse(assignment + strlen(key) + 1, least, most, value, error) ||
           error_context(error, "%s", key);
}

bool control_plane_parse_settings(struct control_plane_settings *settings, char *const *assignments,
                                  struct error *error)
{
    uint64_t queue = settings->queue_limit;
    uint64_t node = settings->node_limit;
    uint64_t rack = settings->rack_limit;
    bool locality = settings->locality;
    for (char *const *each = assignments; *each; each++) {
        bool known = strcmp(*each, "policy=fifo") == 0 || strcmp(*each, "policy=locality") == 0;
        locality = known ? strcmp(*each, "policy=locality") == 0 : locality;
        if (!parse_limit(*each, "queue-limit", 1, WIRE_QUEUE_SIZE, &queue, &known, error) ||
            !parse_limit(*each, "node-limit", 0, UINT16_MAX, &node, &known, error) ||
            !parse_limit(*each, "rack-limit", 0, UINT16_MAX, &rack, &known, error))
            return false;
        if (!known)
            return error_input(error,
                               "%s: expected policy=fifo, policy=locality, node-limit=N, "
                               "rack-limit=N or queue-limit=N",
                               *each);
    }
    if (node > rack)
        return error_input(error, "node-limit (%ju) cannot be above rack-limit (%ju); set both",
                           (uintmax_t)node, (uintmax_t)rack);
    *settings =
        (struct control_plane_settings){(uint32_t)queue, locality, (uint16_t)node, (uint16_t)rack};
    return true;
}

bool control_plane_check_queue_limit(char *const *assignments, uint32_t queue_size,
                                     struct error *error)
{
    uint64_t limit = 0;
    bool known = false;
    for (char *const *each = assignments; *each; each++)
        if (!parse_limit(*each, "queue-limit", 1, queue_size, &limit, &known, error))
            return false;
    return true;
}

void control_plane_describe(const struct control_plane_settings *settings,
                            struct wire_abilities abilities, json_t *status)
{
    json_object_update_new(
        status,
        json_pack("{so si si ss si si si}", "features", features_describe(abilities.lacks),
                  "queue_size", (int)abilities.queue_size, "parked_size",
                  (int)abilities.waiters_size, "policy", settings->locality ? "locality" : "fifo",
                  "queue_limit", (int)MIN(settings->queue_limit, abilities.queue_size),
                  "node_limit", settings->node_limit, "rack_limit", settings->rack_limit));
}

uint64_t control_plane_read(struct engine *engine, const char *name)
{
    uint64_t value = 0;
    engine_read(engine, name, 0, &value);
    return value;
}

static uint64_t tasks_queued(struct engine *engine)
{
    uint64_t total = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(queue_registers); i++)
        total += control_plane_read(engine, queue_registers[i]);
    return total;
}

json_t *control_plane_stats(struct engine *engine)
{
    json_t *stats = json_pack("{ss}", "format", "falcon-stats/1");
    for (size_t i = 0; i < ARRAY_LENGTH(stats_registers); i++)
        json_object_set_new(
            stats, stats_registers[i],
            json_integer((json_int_t)control_plane_read(engine, stats_registers[i])));
    json_object_set_new(stats, "queued", json_integer((json_int_t)tasks_queued(engine)));
    return stats;
}

void control_plane_apply(struct engine *engine, const struct control_plane_settings *settings)
{
    bool locality = settings->locality;
    engine_write(engine, "rack_limit", 0, locality ? settings->rack_limit : 0);
    engine_write(engine, "node_limit", 0, locality ? settings->node_limit : 0);
    engine_write(engine, "queue_limit", 0, settings->queue_limit);
}

static bool inject(struct engine *engine, enum wire_op op, struct address own,
                   struct frame_sink out)
{
    char datagram[WIRE_SIZE_MAX];
    char frame[FRAME_SIZE_MAX];
    struct span payload = wire_encode(&(struct wire_packet){.op = op, .count = op == WIRE_REQUEST},
                                      control_plane_read(engine, "token"), datagram);
    return engine_process(engine, frame_wrap(own, own, payload, frame), out);
}

bool control_plane_sweep(struct engine *engine, struct address own, struct frame_sink out)
{
    return inject(engine, WIRE_SWEEP, own, out);
}

bool control_plane_wants_offer(struct engine *engine, uint64_t skipped_before)
{
    return control_plane_read(engine, "skipped") != skipped_before &&
           control_plane_read(engine, "waiting_slots") && tasks_queued(engine);
}

/* An offer is a LEAVE packet from the switch's own address. No executor has that address, so all of
 * them stay. */
bool control_plane_offer(struct engine *engine, struct address own, struct frame_sink out)
{
    return inject(engine, WIRE_LEAVE, own, out);
}

struct probe {
    uint64_t token;
    enum wire_op answer; /* or 0 */
    struct wire_abilities abilities;
};

static void on_probe_reply(void *context, struct span frame)
{
    struct probe *probe = context;
    struct address to;
    struct span payload;
    struct wire_packet packet;
    if (!frame_unwrap(frame, &to, &payload) || !wire_decode(payload, probe->token, &packet))
        return;
    probe->answer = packet.op;
    if (packet.op == WIRE_ACK)
        probe->abilities = wire_abilities_of(&packet);
}

static bool send_probe(struct engine *engine, enum wire_op op, struct probe *probe)
{
    *probe = (struct probe){.token = control_plane_read(engine, "token")};
    return inject(engine, op, (struct address){INADDR_LOOPBACK, 1},
                  (struct frame_sink){on_probe_reply, probe});
}

struct wire_abilities control_plane_abilities(struct engine *engine)
{
    struct probe probe;
    send_probe(engine, WIRE_SUBMIT, &probe);
    return probe.abilities;
}

/* Tests the program with packets that leave its queue and its counters as they were. */
static bool answers_probes(struct engine *engine, struct error *error)
{
    static const struct {
        const char *name;
        enum wire_op op, answer;
    } steps[] = {
        {"SUBMIT", WIRE_SUBMIT, WIRE_ACK},
        {"REQUEST", WIRE_REQUEST, WIRE_PARKED},
        {"LEAVE", WIRE_LEAVE, 0},
        {"REQUEST", WIRE_REQUEST, WIRE_PARKED},
        {"SWEEP", WIRE_SWEEP, WIRE_EXPIRED},
        {"SWEEP", WIRE_SWEEP, 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(steps); i++) {
        struct probe probe;
        if (!send_probe(engine, steps[i].op, &probe) || probe.answer != steps[i].answer)
            return error_input(
                error, "the program does not answer %s as falcon-protocol(7) says for version %d",
                steps[i].name, WIRE_VERSION);
    }
    return true;
}

/* Whether the register serves only a feature that the program lacks. */
static bool is_unneeded(const char *name, unsigned lacks)
{
    return (lacks & WIRE_LACKS_CALLS && strcmp(name, "repeated") == 0) ||
           (lacks & WIRE_LACKS_PRIORITIES && span_starts_with(span_of(name), "queued_"));
}

static bool has_registers(struct engine *engine, const char *const *names, size_t count,
                          unsigned lacks, struct error *error)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        if (!engine_read(engine, names[i], 0, &value) && !is_unneeded(names[i], lacks))
            return error_input(
                error, "a Falcon scheduler needs the register '%s' for version %d of the protocol",
                names[i], WIRE_VERSION);
    return true;
}

static bool prepare(struct engine *engine, uint64_t token, struct error *error)
{
    if (!has_registers(engine, settings_registers, ARRAY_LENGTH(settings_registers), 0, error))
        return false;
    engine_write(engine, "token", 0, token);
    engine_write(engine, "epoch", 0, (uint32_t)key_random());
    if (!answers_probes(engine, error))
        return false;
    unsigned lacks = control_plane_abilities(engine).lacks;
    return has_registers(engine, stats_registers, ARRAY_LENGTH(stats_registers), lacks, error) &&
           has_registers(engine, queue_registers, ARRAY_LENGTH(queue_registers), lacks, error);
}

struct engine *control_plane_boot(const struct engine_kind *kind, const char *name,
                                  struct span text, uint64_t token, struct error *error)
{
    struct spec *spec = spec_parse(name, text, error);
    if (!spec)
        return NULL;
    if (!kind)
        kind = spec->is_builtin ? &engine_native : &engine_swx;
    struct engine *engine = kind->create(spec, error);
    if (engine && !prepare(engine, token, error)) {
        spec_error_at(spec, spec->apply_line, error);
        engine_destroy(engine);
        engine = NULL;
    }
    spec_destroy(spec);
    return engine;
}
