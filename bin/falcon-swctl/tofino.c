#include "switch/tofino.h"

#include <limits.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "commands.h"
#include "falcon/proto/key.h"
#include "io/json_document.h"
#include "io/output.h"

static struct tofino_setup setup;

static struct {
    const char *listen;
    const char *cpu_port;
    const char *token_file;
    const char *output;
    struct buf assignments;
} given;

static bool set_mac(void *target, const char *value, struct error *error)
{
    return tofino_parse_mac(value, target, error);
}

static const char intro[] =
    "Print what the control plane of a Tofino must write, as JSON. It includes the token.\n\n"
    "  falcon-swctl tofino --profile tofino1 --listen 10.0.0.1:7411 --mac 02:00:00:00:00:01 \\\n"
    "      --cpu-port 192 -o settings.json 10.0.0.2,02:00:00:00:00:02,128\n\n"
    "Usage: falcon-swctl tofino OPTION... ADDRESS[/LENGTH],MAC,PORT...\n";

static const struct options_entry entries[] = {
    {"profile", 0, "NAME", "tofino1 or tofino2", tofino_set_profile, &setup.profile},
    {"listen", 0, "HOST:PORT", "the scheduler's address", options_set_text, &given.listen},
    {"mac", 0, "MAC", "the scheduler's MAC", set_mac, &setup.mac},
    {"cpu-port", 0, "N", "the chip's port to the control plane", options_set_text, &given.cpu_port},
    {"set", 0, "KEY=VALUE", "use this setting, as for set", options_add_word, &given.assignments},
    {"token-file", 0, "FILE", "use this token, and no key", options_set_text, &given.token_file},
    {"output", 'o', "FILE", "write here, with mode 0600", options_set_text, &given.output},
    {0},
};

static bool read_setup(char *const *hosts, struct error *error)
{
    if (!address_parse(given.listen, &setup.address, error))
        return error_context(error, "--listen");
    if (!setup.address.ip || !setup.address.port || address_is_loopback(setup.address))
        return error_input(error, "--listen: give the address and the port that hosts will use");
    if (!tofino_parse_port(setup.profile, given.cpu_port, &setup.cpu_port, error))
        return error_context(error, "--cpu-port");
    AUTO_FREE char **assignments = words_vector(buf_span(&given.assignments));
    setup.settings = control_plane_defaults;
    if (!control_plane_check_queue_limit(assignments, setup.profile->queue_size, error) ||
        !control_plane_parse_settings(&setup.settings, assignments, error))
        return error_context(error, "--set");
    for (; *hosts; hosts++)
        if (!tofino_add_host(&setup, *hosts, error))
            return error_context(error, "%s", *hosts);
    return true;
}

bool command_tofino(int argc, char **argv, const char *state_dir, struct error *error)
{
    char **hosts = command_parse(argc, argv, intro, entries, 1, INT_MAX);
    if (!setup.profile || !given.listen || !setup.mac || !given.cpu_port)
        command_line_fail("tofino needs --profile, --listen, --mac and --cpu-port");
    if (!read_setup(hosts, error) ||
        !(given.token_file ? key_read_token(given.token_file, &setup.token, error)
                           : command_load_token(state_dir, &setup.token, error)))
        return false;
    setup.epoch = (uint32_t)key_random();
    json_auto_t *document = tofino_describe(&setup, error);
    struct output *output = document ? output_open(given.output, error) : NULL;
    if (!output)
        return false;
    output_make_private(output);
    json_document_write(output_buffer(output), document);
    return output_finish(output, true, error);
}
