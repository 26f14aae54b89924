/* The subcommands that change a running switch: set and load. */

#include <limits.h>

#include "base/words.h"
#include "commands.h"
#include "switch/engine/spec.h"

bool command_set(int argc, char **argv, const char *state_dir, struct error *error)
{
    char **assignments =
        command_operands(argc, argv,
                         "Change the switch's settings: all of them, or none.\n\n"
                         "  falcon-swctl set policy=locality node-limit=3 rack-limit=9\n\n"
                         "Usage: falcon-swctl set KEY=VALUE...\n\n"
                         "Keys: policy (fifo, locality), node-limit and rack-limit (0 to 65535),\n"
                         "queue-limit (1 to 131072)\n",
                         1, INT_MAX);
    struct buf request = {0};
    words_add(&request, span_of("set"));
    for (; *assignments; assignments++)
        words_add(&request, span_of(*assignments));
    return command_send(state_dir, &request, error);
}

/* The switch parses the program again. Parsing it here names the line of a NUL, which a request
 * could not carry. */
static bool read_and_parse(const char *path, struct buf *text, struct error *error)
{
    if (!command_read_program(path, text, error))
        return false;
    struct spec *spec = spec_parse(path, buf_span(text), error);
    bool parsed = spec != NULL;
    spec_destroy(spec);
    return parsed;
}

bool command_load(int argc, char **argv, const char *state_dir, struct error *error)
{
    const char *path = *command_operands(
        argc, argv,
        "Replace the switch's P4 program. Jobs carry on, and the counters start again.\n\n"
        "  falcon-swctl load p4/falcon.spec\n\n"
        "Usage: falcon-swctl load SPEC\n",
        1, 1);
    struct buf text = {0};
    bool loaded = read_and_parse(path, &text, error);
    if (loaded) {
        struct buf request = {0};
        words_add(&request, span_of("load"));
        words_add(&request, span_of(path));
        words_add(&request, buf_span(&text));
        loaded = command_send(state_dir, &request, error);
    }
    buf_free(&text);
    return loaded;
}
