/* The subcommands that only report: status and stats. */

#include <string.h>

#include "base/document.h"
#include "base/options.h"
#include "commands.h"
#include "switch/control.h"

static bool report(int argc, char **argv, const char *intro, const char *home, struct error *error)
{
    bool as_json = false;
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON, not a table", options_set_flag, &as_json},
        {0},
    };
    if (*options_parse(&(struct options){intro, entries, false}, argc, argv))
        options_fail("too many arguments for %s", argv[0]);
    json_t *reply = control_call(home, (struct span){argv[0], strlen(argv[0]) + 1}, error);
    if (!reply)
        return false;
    document_print(reply, as_json);
    json_decref(reply);
    return true;
}

bool command_status(int argc, char **argv, const char *home, struct error *error)
{
    return report(argc, argv,
                  "Show the switch's address, process and settings.\n\n"
                  "  falcon-swctl status --json | jq -r .address\n\n"
                  "Usage: falcon-swctl status [OPTION]...\n",
                  home, error);
}

bool command_stats(int argc, char **argv, const char *home, struct error *error)
{
    return report(argc, argv,
                  "Show the counters in the P4 program's registers.\n\n"
                  "  falcon-swctl stats --json | jq .queued\n\n"
                  "Usage: falcon-swctl stats [OPTION]...\n",
                  home, error);
}
