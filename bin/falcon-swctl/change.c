/* The subcommands that change a running switch: set, load and stop. */

#include <limits.h>
#include <poll.h>

#include "base/clock.h"
#include "base/mem.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/client/state_dir.h"
#include "switch/control.h"
#include "switch/engine/spec.h"

#define STOP_TIMEOUT (10 * SECOND)

bool command_set(int argc, char **argv, const char *state_dir, struct error *error)
{
    char **assignments =
        command_parse(argc, argv,
                      "Change the switch's settings: all of them, or none.\n\n"
                      "  falcon-swctl set policy=locality node-limit=3 rack-limit=9\n\n"
                      "Usage: falcon-swctl set KEY=VALUE...\n\n"
                      "Keys: policy (fifo, locality), node-limit and rack-limit (0 to 65535),\n"
                      "queue-limit (1 to the queue_size that status shows)\n",
                      NULL, 1, INT_MAX);
    return command_send(state_dir, "set", assignments, -1, error);
}

bool command_load(int argc, char **argv, const char *state_dir, struct error *error)
{
    char *path = *command_parse(
        argc, argv,
        "Replace the switch's P4 program. Jobs carry on, and the counters start again.\n\n"
        "  falcon-swctl load p4/falcon.spec\n\n"
        "Usage: falcon-swctl load SPEC\n",
        NULL, 1, 1);
    AUTO(buf_free) struct buf text = {0};
    if (!command_read_program(path, &text, error))
        return false;
    /* The switch parses the program again. Parsing it here names the line of a NUL, which a request
     * could not carry. */
    struct spec *spec = spec_parse(path, buf_span(&text), error);
    if (!spec)
        return false;
    spec_destroy(spec);
    return command_send(state_dir, "load", (char *[]){path, buf_text(&text), NULL}, -1, error);
}

static bool await_exit(const char *state_dir, struct error *error)
{
    for (int64_t deadline = clock_now() + STOP_TIMEOUT; control_is_held(state_dir);
         poll(NULL, 0, 1))
        if (clock_now() > deadline)
            return error_system(error, "the switch has agreed to stop, and still runs");
    return true;
}

bool command_stop(int argc, char **argv, const char *state_dir, struct error *error)
{
    command_parse(argc, argv,
                  "Stop the switch, or forget one that has died.\n\n"
                  "Usage: falcon-swctl stop\n",
                  NULL, 0, 0);
    if (!control_is_held(state_dir)) {
        program_warn("%s", state_dir_has_switch(state_dir) ? "the switch had already died"
                                                           : "no switch was running");
        state_dir_forget_switch(state_dir);
        return true;
    }
    return command_send(state_dir, "stop", NULL, -1, error) && await_exit(state_dir, error);
}
