#include <stdio.h>

#include "cli/program.h"
#include "commands.h"
#include "io/json_document.h"
#include "switch/capture/dissect.h"

bool command_decode(int argc, char **argv, const char *state_dir, struct error *error)
{
    const char *path = *command_parse(argc, argv,
                                      "Print a capture as JSON Lines, a packet on each.\n\n"
                                      "  falcon-swctl decode job.pcap | jq -r .op\n\n"
                                      "Usage: falcon-swctl decode FILE\n",
                                      NULL, 1, 1);
    if (strcmp(path, "-") == 0) /* it may be live */
        setlinebuf(stdout);
    struct capture_reader *reader = capture_open(path, program_warner, NULL, error);
    if (!reader)
        return false;
    struct capture_packet packet;
    enum input_status flow = INPUT_ITEM;
    for (uint64_t number = 1;
         !ferror(stdout) && (flow = capture_read(reader, &packet, error)) == INPUT_ITEM; number++) {
        json_auto_t *line = dissect_describe(&packet, number);
        json_document_print(line, true);
    }
    capture_close(reader);
    return flow != INPUT_ERROR;
}
