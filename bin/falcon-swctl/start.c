#include <stdio.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/mem.h"
#include "cli/daemon.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/client/state_dir.h"
#include "falcon/proto/key.h"
#include "net/cpu.h"
#include "net/devargs.h"
#include "net/ethdev.h"
#include "switch/server.h"

static const char *dpdk_ports[ETHDEV_DEVICES_MAX];
static struct server_options settings = {.dpdk_ports = dpdk_ports};

/* The options that are not among the settings. */
static struct {
    const char *listen;
    const char *program;
    const char *token_file;
    int cpu;
    bool foreground;
    bool private;
} given = {.listen = "127.0.0.1:7411", .cpu = CPU_ANY};

static bool add_dpdk_port(void *target, const char *value, struct error *error)
{
    if (settings.dpdk_port_count == ETHDEV_DEVICES_MAX)
        return error_input(error, "a switch has at most %d", ETHDEV_DEVICES_MAX);
    return devargs_set_option(&dpdk_ports[settings.dpdk_port_count++], value, error);
}

static const char intro[] =
    "Start the switch in the background, and print its address once it answers.\n\n"
    "  falcon-swctl start --listen 0.0.0.0:7411\n\n"
    "Usage: falcon-swctl start [OPTION]...\n";

static const struct options_entry entries[] = {
    {"listen", 0, "HOST:PORT", "serve here, not on 127.0.0.1:7411; port 0 picks one",
     options_set_text, &given.listen},
    {"foreground", 0, NULL, "stay in the foreground", options_set_flag, &given.foreground},
    {"program", 0, "SPEC", "run this compiled P4 program, not the built-in one", options_set_text,
     &given.program},
    {"engine", 0, "NAME", "what runs the program: native (the built-in one only) or swx",
     command_set_engine, &settings.engine},
    {"token-file", 0, "FILE", "use this token, and no key", options_set_text, &given.token_file},
    {"dpdk-port", 0, "DEVICE", "serve on this DPDK device; repeat it to bridge several",
     add_dpdk_port, NULL},
    {"busy-poll", 0, "T", "spin for this long after each packet, and only then sleep",
     options_set_duration, &settings.busy_poll_ns},
    {"pin", 0, "CPU", "run on this processor only", cpu_set_option, &given.cpu},
    {"private", 0, NULL, "serve a parent program until stdin ends", options_set_flag,
     &given.private},
    {0},
};

static bool on_ready(struct address address, struct error *error)
{
    if (!cpu_pin(given.cpu, error))
        return false;
    /* A private switch whose parent has gone stops quietly, at the end of stdin. */
    if (dprintf(STDOUT_FILENO, "%s\n", address_format(address).text) < 0 && !given.private)
        return error_errno(error, "cannot write to stdout");
    if (given.foreground)
        return true;
    AUTO_FREE char *log = state_dir_switch_path(settings.state_dir, "log");
    return (chdir("/") == 0 || error_errno(error, "cannot enter /")) &&
           daemon_detach("/dev/null", log, error);
}

bool command_start(int argc, char **argv, const char *state_dir, struct error *error)
{
    command_parse(argc, argv, intro, entries, 0, 0);
    if (!address_parse(given.listen, &settings.listen, error))
        return error_context(error, "--listen");
    AUTO(buf_free) struct buf text = {0};
    if (!command_read_program(given.program, &text, error) ||
        !(given.token_file ? key_read_token(given.token_file, &settings.token, error)
                           : command_load_token(state_dir, &settings.token, error)))
        return false;
    settings.program = buf_span(&text);
    settings.program_name = given.program ? given.program : "built-in";
    settings.state_dir = given.private ? NULL : state_dir;
    given.foreground |= given.private;
    if (!given.foreground && !daemon_fork(error))
        return false;
    int signal_number = 0;
    bool served = server_run(&settings, on_ready, &signal_number, error);
    if (signal_number)
        fatal_die_by(signal_number);
    return served;
}
