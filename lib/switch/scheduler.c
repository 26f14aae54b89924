#include "switch/scheduler.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "falcon/key.h"
#include "falcon/wire.h"

const struct scheduler_settings scheduler_defaults = {.queue_limit = WIRE_QUEUE_SIZE};

static const char *const settings_registers[] = {"token", "epoch", "queue_limit"};
static const char *const stats_registers[] = {
    "enqueued",      "dispatched", "completed", "rejected",     "queued",
    "waiting_slots", "unparked",   "malformed", "unauthorized",
};

static bool has_key(const char *assignment, const char *key)
{
    return span_starts_with(span_of(assignment), key) && assignment[strlen(key)] == '=';
}

bool scheduler_parse_setting(struct scheduler_settings *settings, const char *assignment,
                             struct error *error)
{
    if (has_key(assignment, "queue-limit")) {
        uint64_t tasks = 0;
        if (!number_parse(strchr(assignment, '=') + 1, 1, WIRE_QUEUE_SIZE, &tasks, error))
            return error_context(error, "queue-limit");
        settings->queue_limit = (uint32_t)tasks;
        return true;
    }
    if (strcmp(assignment, "policy=fifo") == 0)
        return true;
    if (has_key(assignment, "policy") || has_key(assignment, "node-limit") ||
        has_key(assignment, "rack-limit"))
        return error_input(error, "%s: the only policy of this version is fifo", assignment);
    return error_input(error, "%s: expected queue-limit=N or policy=fifo", assignment);
}

uint64_t scheduler_read(struct engine *engine, const char *name)
{
    uint64_t value = 0;
    engine->kind->read(engine, name, 0, &value);
    return value;
}

void scheduler_read_stats(struct engine *engine, json_t *stats)
{
    for (size_t i = 0; i < ARRAY_LENGTH(stats_registers); i++)
        json_object_set_new(stats, stats_registers[i],
                            json_integer((json_int_t)scheduler_read(engine, stats_registers[i])));
}

void scheduler_apply(struct engine *engine, const struct scheduler_settings *settings)
{
    engine->kind->write(engine, "queue_limit", 0, settings->queue_limit);
}

static bool inject(struct engine *engine, enum wire_op op, struct address own,
                   struct frame_sink out)
{
    char datagram[WIRE_SIZE_MAX];
    char frame[FRAME_SIZE_MAX];
    struct span payload = wire_encode(&(struct wire_packet){.op = op, .count = op == WIRE_REQUEST},
                                      scheduler_read(engine, "token"), datagram);
    return engine->kind->process(engine, frame_wrap(own, own, payload, frame), out);
}

bool scheduler_sweep(struct engine *engine, struct address own, struct frame_sink out)
{
    return inject(engine, WIRE_SWEEP, own, out);
}

struct probe {
    uint64_t token;
    enum wire_op answer; /* or 0 */
};

static void on_probe_reply(void *context, struct span frame)
{
    struct probe *probe = context;
    struct address to;
    struct span payload;
    struct wire_packet packet;
    if (frame_unwrap(frame, &to, &payload) && wire_decode(payload, probe->token, &packet))
        probe->answer = packet.op;
}

/* An exchange that leaves the queue and the counters as they were. */
static bool answers_probes(struct engine *engine, uint64_t token, struct error *error)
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
        struct probe probe = {.token = token};
        if (!inject(engine, steps[i].op, (struct address){INADDR_LOOPBACK, 1},
                    (struct frame_sink){on_probe_reply, &probe}) ||
            probe.answer != steps[i].answer)
            return error_input(error, "the program does not answer %s as falcon-protocol(7) says",
                               steps[i].name);
    }
    return true;
}

static bool has_registers(struct engine *engine, const char *const *names, size_t count,
                          struct error *error)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        if (!engine->kind->read(engine, names[i], 0, &value))
            return error_input(error, "a Falcon scheduler needs the register '%s'", names[i]);
    return true;
}

static bool prepare(struct engine *engine, uint64_t token, struct error *error)
{
    if (!has_registers(engine, settings_registers, ARRAY_LENGTH(settings_registers), error) ||
        !has_registers(engine, stats_registers, ARRAY_LENGTH(stats_registers), error))
        return false;
    engine->kind->write(engine, "token", 0, token);
    engine->kind->write(engine, "epoch", 0, (uint32_t)key_random());
    return answers_probes(engine, token, error);
}

struct engine *scheduler_boot(const struct engine_kind *kind, const char *name, struct span text,
                              uint64_t token, struct error *error)
{
    struct spec *spec = spec_parse(name, text, error);
    struct engine *engine = spec ? kind->create(spec, error) : NULL;
    if (engine && !prepare(engine, token, error)) {
        spec_blame(spec, spec->apply_line, error);
        kind->destroy(engine);
        engine = NULL;
    }
    spec_destroy(spec);
    return engine;
}
