#include <stdio.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/daemon.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/client/state_dir.h"
#include "falcon/proto/key.h"
#include "net/cpu.h"
#include "net/devargs.h"
#include "net/ethdev.h"
#include "switch/server.h"

static struct {
    const char *listen;
    const char *program;
    const char *token_file;
    const struct engine_kind *engine;
    int64_t busy_poll_ns;
    int cpu;
    const char *dpdk_ports[ETHDEV_DEVICES_MAX];
    size_t dpdk_port_count;
    bool foreground;
    bool private;
} given = {.listen = "127.0.0.1:7411", .cpu = CPU_ANY};

static bool add_dpdk_port(void *target, const char *value, struct error *error)
{
    if (given.dpdk_port_count == ETHDEV_DEVICES_MAX)
        return error_input(error, "a switch has at most %d", ETHDEV_DEVICES_MAX);
    return devargs_set_option(&given.dpdk_ports[given.dpdk_port_count++], value, error);
}

static const struct command_line options = {
    .intro = "Start the switch in the background, and print its address once it answers.\n\n"
             "  falcon-swctl start --listen 0.0.0.0:7411\n\n"
             "Usage: falcon-swctl start [OPTION]...\n",
    .entries =
        (const struct options_entry[]){
            {"listen", 0, "HOST:PORT", "serve here, not on 127.0.0.1:7411; port 0 picks one",
             options_set_text, &given.listen},
            {"foreground", 0, NULL, "stay in the foreground", options_set_flag, &given.foreground},
            {"program", 0, "SPEC", "run this compiled P4 program, not the built-in one",
             options_set_text, &given.program},
            {"engine", 0, "NAME", "what runs the program: native (the built-in one only) or swx",
             command_set_engine, &given.engine},
            {"token-file", 0, "FILE", "use this token, and no key", options_set_text,
             &given.token_file},
            {"dpdk-port", 0, "DEVICE", "serve on this DPDK device; repeat it to bridge several",
             add_dpdk_port, NULL},
            {"busy-poll", 0, "T", "spin for this long after each packet, and only then sleep",
             options_set_duration, &given.busy_poll_ns},
            {"pin", 0, "CPU", "run on this processor only", cpu_set_option, &given.cpu},
            {"private", 0, NULL, "serve a parent program until stdin ends", options_set_flag,
             &given.private},
            {0},
        },
};

static bool find_token(const char *state_dir, uint64_t *token, struct error *error)
{
    if (given.token_file)
        return key_read_token(given.token_file, token, error);
    struct key key;
    if (!key_load(state_dir, KEY_MAKE_IF_MISSING, &key, error))
        return false;
    *token = key_token(&key);
    return true;
}

static bool announce(const struct server *server, const char *state_dir, struct daemon *daemon,
                     struct error *error)
{
    /* A private switch whose parent has gone stops quietly, at the end of stdin. */
    if (dprintf(STDOUT_FILENO, "%s\n", address_format(server_address(server)).text) < 0 &&
        !given.private)
        return error_errno(error, "cannot write to stdout");
    if (!daemon)
        return true;
    char *log = state_dir_switch_path(state_dir, "log");
    bool detached = daemon_detach(daemon, log, error);
    free(log);
    return detached;
}

static bool serve(const struct server_options *settings, struct error *error)
{
    struct daemon daemon;
    bool background = !given.foreground && !given.private;
    if (background && !daemon_fork(&daemon, error))
        return false;
    int signal_number = 0;
    struct server *server = server_create(settings, error);
    bool served = server && cpu_pin(given.cpu, error) &&
                  announce(server, settings->state_dir, background ? &daemon : NULL, error) &&
                  server_run(server, &signal_number, error);
    server_destroy(server);
    if (signal_number)
        fatal_die_by(signal_number);
    return served;
}

bool command_start(int argc, char **argv, const char *state_dir, struct error *error)
{
    if (*command_line_parse(&options, argc, argv))
        command_line_fail("too many arguments for start");
    struct server_options settings = {
        .engine = given.engine,
        .program_name = given.program ? given.program : "built-in",
        .busy_poll_ns = given.busy_poll_ns,
        .dpdk_ports = given.dpdk_ports,
        .dpdk_port_count = given.dpdk_port_count,
        .state_dir = given.private ? NULL : state_dir,
    };
    struct buf text = {0};
    bool ready = (address_parse(given.listen, &settings.listen, error) ||
                  error_context(error, "--listen")) &&
                 command_read_program(given.program, &text, error) &&
                 find_token(state_dir, &settings.token, error);
    settings.program = buf_span(&text);
    bool served = ready && serve(&settings, error);
    buf_free(&text);
    return served;
}
