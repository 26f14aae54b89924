#include <poll.h>

#include "base/clock.h"
#include "base/words.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/client/state_dir.h"
#include "switch/control.h"

#define TIMEOUT (10 * SECOND)

static bool await_exit(const char *state_dir, struct error *error)
{
    for (int64_t deadline = clock_now() + TIMEOUT; control_is_held(state_dir); poll(NULL, 0, 1))
        if (clock_now() > deadline)
            return error_system(error, "the switch has agreed to stop, and still runs");
    return true;
}

bool command_stop(int argc, char **argv, const char *state_dir, struct error *error)
{
    command_operands(argc, argv,
                     "Stop the switch, or forget one that has died.\n\n"
                     "Usage: falcon-swctl stop\n",
                     0, 0);
    if (!control_is_held(state_dir)) {
        program_warn("%s", state_dir_has_switch(state_dir) ? "the switch had already died"
                                                           : "no switch was running");
        state_dir_forget_switch(state_dir);
        return true;
    }
    struct buf request = {0};
    words_add(&request, span_of("stop"));
    return command_send(state_dir, &request, error) && await_exit(state_dir, error);
}
