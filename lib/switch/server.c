#include "switch/server.h"

#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/client/state_dir.h"
#include "falcon/proto/wire.h"
#include "io/escape.h"
#include "switch/capture/mirror.h"
#include "switch/control.h"
#include "switch/control_plane.h"
#include "switch/executor_table.h"
#include "switch/port/port.h"

struct server {
    struct server_options options;
    struct loop *loop;
    struct control *control;
    struct port port;
    struct engine *engine; /* during a capture, this is the mirror's proxy */
    struct mirror *mirror;
    char *program_name;
    struct wire_abilities abilities;
    struct control_plane_settings settings;
    struct executor_table executor_table;
    int64_t now; /* the time at which the last frames arrived */
    struct loop_watch arrivals;
    struct loop_poller poller;
    struct loop_watch parent;
    struct loop_timer sweep;
    struct loop_timer offer;
    uint64_t skipped; /* that counter's value when the last offer began */
    int64_t started_at;
    bool tuned; /* a setting has been changed */
    bool recorded;
    bool stopping;
    bool stuck; /* the program recirculates a packet without end */
};

static void send_frame(void *context, struct span frame)
{
    port_send(context, frame);
}

static struct frame_sink to_port(struct server *server)
{
    return (struct frame_sink){send_frame, &server->port};
}

static void sweep(void *context)
{
    struct server *server = context;
    server->stuck = server->stuck ||
                    !control_plane_sweep(server->engine, server->port.address, to_port(server));
    port_flush(&server->port);
}

static void process_frame(void *context, struct span frame)
{
    struct server *server = context;
    if (executor_table_take(&server->executor_table, frame, server->options.token, server->now,
                            to_port(server))) {
        mirror_copy(server->mirror, frame);
        return;
    }
    server->stuck = server->stuck || !engine_process(server->engine, frame, to_port(server));
}

static loop_callback offer;

static void schedule_offer(struct server *server)
{
    if (server->settings.locality && !server->offer.callback &&
        control_plane_wants_offer(server->engine, server->skipped))
        loop_set_timer(server->loop, &server->offer, clock_now() + CONTROL_PLANE_OFFER_PERIOD,
                       offer, server);
}

static void offer(void *context)
{
    struct server *server = context;
    server->skipped = control_plane_read(server->engine, "skipped");
    server->stuck = server->stuck ||
                    !control_plane_offer(server->engine, server->port.address, to_port(server));
    port_flush(&server->port);
    schedule_offer(server);
}

/* A sweep leaves nothing waiting, so the next is due only after more packets. */
static void schedule_timers(struct server *server)
{
    schedule_offer(server);
    if (!server->sweep.callback)
        loop_set_timer(server->loop, &server->sweep, server->now + WIRE_SWEEP_PERIOD, sweep,
                       server);
}

static void on_arrivals(void *context)
{
    struct server *server = context;
    server->now = clock_now();
    port_receive(&server->port);
    port_flush(&server->port);
    schedule_timers(server);
}

static bool poll_port(void *context)
{
    struct server *server = context;
    server->now = clock_now();
    bool active = port_poll(&server->port, server->now);
    if (active)
        schedule_timers(server);
    return active;
}

static void on_parent_gone(void *context)
{
    ((struct server *)context)->stopping = true;
}

/* A replay starts from the default settings, so a capture must record any others. The mirror sees
 * them as they are written again. */
static void record_settings(const struct server *server)
{
    if (server->tuned)
        control_plane_apply(server->engine, &server->settings);
}

static bool capture(const struct server *server, const char *version, struct error *error)
{
    if (!version || strcmp(version, MIRROR_VERSION) != 0)
        return error_input(error, "the running switch is of another version; restart it");
    if (!mirror_add_reader(server->mirror, control_take_descriptor(server->control), error))
        return false;
    record_settings(server);
    return true;
}

/* The old program stays unless the new one works. A last sweep of the old one makes the waiting
 * executors ask again, and so reach the new one. */
static bool load(struct server *server, const char *name, struct span text, struct error *error)
{
    struct engine *engine =
        control_plane_boot(server->options.engine, name, text, server->options.token, error);
    if (!engine)
        return false;
    control_plane_apply(engine, &server->settings);
    server->abilities = control_plane_abilities(engine);
    if (server->engine) {
        sweep(server);
        engine_destroy(server->engine);
    }
    server->engine = engine;
    mirror_follow_load(server->mirror);
    record_settings(server);
    server->stuck = false;
    free(server->program_name);
    server->program_name = escape_to_name(span_of(name));
    return true;
}

static bool set(struct server *server, char *const *assignments, struct error *error)
{
    struct control_plane_settings settings = server->settings;
    if (!control_plane_check_queue_limit(assignments, server->abilities.queue_size, error) ||
        !control_plane_parse_settings(&settings, assignments, error))
        return false;
    control_plane_apply(server->engine, &settings);
    if (server->settings.locality && !server->offer.callback) /* lower limits may free a task */
        loop_set_timer(server->loop, &server->offer, 0, offer, server);
    server->settings = settings;
    server->tuned = true;
    return true;
}

static json_t *status(struct server *server)
{
    json_t *reply =
        json_pack("{ss ss si sI ss ss}", "format", "falcon-status/1", "address",
                  address_format(server->port.address).text, "pid", (int)getpid(), "uptime_s",
                  (json_int_t)((clock_now() - server->started_at) / SECOND), "engine",
                  server->engine->kind->name, "program", server->program_name);
    control_plane_describe(&server->settings, server->abilities, reply);
    executor_table_describe(&server->executor_table, reply, clock_now());
    port_describe(&server->port, reply, clock_now());
    return reply;
}

static json_t *handle(void *context, char *const *words, struct error *error)
{
    struct server *server = context;
    bool done = true;
    if (strcmp(words[0], "stats") == 0)
        return control_plane_stats(server->engine);
    if (strcmp(words[0], "set") == 0)
        done = set(server, words + 1, error);
    else if (strcmp(words[0], "load") == 0 && words[1] && words[2])
        done = load(server, words[1], span_of(words[2]), error);
    else if (strcmp(words[0], "capture") == 0)
        done = capture(server, words[1], error);
    else if (strcmp(words[0], "stop") == 0)
        server->stopping = true;
    else if (strcmp(words[0], "status") != 0)
        done = error_input(error, "the running switch does not know '%s'; restart it", words[0]);
    return done ? status(server) : NULL;
}

static bool open_port(struct server *server, struct error *error)
{
    const struct server_options *options = &server->options;
    server->port.in = (struct frame_sink){process_frame, server};
    if (!port_open(&server->port, options->listen, options->token, options->dpdk_ports,
                   options->dpdk_port_count, error))
        return false;
    server->mirror = mirror_create(server->loop, &server->engine, server->port.address);
    if (server->port.socket)
        loop_watch(server->loop, &server->arrivals, udp_fd(server->port.socket), EPOLLIN,
                   on_arrivals, server);
    if (server->port.bridge)
        loop_start_poller(server->loop, &server->poller, poll_port, server);
    return true;
}

static bool start(struct server *server, struct error *error)
{
    const struct server_options *options = &server->options;
    server->loop = loop_create(error);
    if (!server->loop || !loop_catch_signals(server->loop, error))
        return false;
    loop_set_busy_poll(server->loop, options->busy_poll_ns);
    if (options->state_dir) {
        server->control = control_open(server->loop, options->state_dir, handle, server, error);
        if (!server->control)
            return false;
    } else {
        loop_watch(server->loop, &server->parent, STDIN_FILENO, EPOLLIN, on_parent_gone, server);
    }
    if (!open_port(server, error) || !load(server, options->program_name, options->program, error))
        return false;
    server->recorded = options->state_dir &&
                       state_dir_record_switch(options->state_dir, server->port.address, error);
    return server->recorded || !options->state_dir;
}

static void stop(struct server *server)
{
    if (server->recorded && !server->stuck)
        state_dir_forget_switch(server->options.state_dir);
    mirror_destroy(server->mirror);
    port_close(&server->port);
    control_close(server->control); /* whoever waits for the lock finds the port free */
    engine_destroy(server->engine);
    loop_destroy(server->loop);
    executor_table_free(&server->executor_table);
    free(server->program_name);
}

static bool serve(struct server *server, int *signal_number, struct error *error)
{
    loop_prefer_latency();
    while (!server->stopping) {
        if (!loop_step(server->loop, NEVER, error))
            return false;
        if (server->stuck)
            return error_system(error, "%s recirculates a packet without end",
                                server->program_name);
        *signal_number = loop_take_signal(server->loop);
        server->stopping = server->stopping || *signal_number;
    }
    return true;
}

bool server_run(const struct server_options *options, server_ready *ready, int *signal_number,
                struct error *error)
{
    AUTO(stop) struct server server = {.options = *options, .settings = control_plane_defaults};
    server.started_at = clock_now();
    return start(&server, error) && ready(server.port.address, error) &&
           serve(&server, signal_number, error);
}
