#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "fabric/json.h"
#include "fabric/match.h"
#include "fabric/read/read.h"
#include "fabric/speeds.h"

static bool print_difference(struct request *request, struct error *error)
{
    const char *old_path =
        request_take_operand(request, request->tree.levels ? "NEW fabric" : "OLD fabric");
    const char *new_path =
        request->tree.levels ? old_path : request_take_operand(request, "NEW fabric");
    request_end_operands(request);
    if (request->failures.count || request->hosts || request->drop_unreachable)
        command_line_fail("--diff takes two fabrics, and no failures or hosts");
    if (!request_read_fabric(request, request->tree.levels ? NULL : old_path, error))
        return false;
    struct fabric *newer =
        fabric_read_with_includes(new_path, &request->inputs, program_warner, error);
    request_protect_inputs(request, "-o", request->output_path);
    bool done = newer && request_open_output(request, error);
    if (done) {
        speeds_check(newer, request->fabric, request->fail_slow, program_warner);
        match_write_failures(output_buffer(request->output), request->fabric, newer);
    }
    fabric_destroy(newer);
    return done;
}

bool command_topo(int argc, char **argv, struct request *request, struct error *error)
{
    bool diff = false;
    const struct options_entry own[] = {
        {"diff", 0, NULL, "print what has failed from OLD to NEW, for --failures", options_set_flag,
         &diff},
        {0},
    };
    request_parse(request,
                  "Print a fabric as JSON, or what has failed between two dumps of it.\n\n"
                  "  a2a-plan topo --diff yesterday.dump today.dump\n\n"
                  "Usage: a2a-plan topo FABRIC [OPTION]...\n"
                  "       a2a-plan topo --diff OLD NEW\n",
                  own, REQUEST_FABRIC | REQUEST_RANKS | REQUEST_JSON, argc, argv);
    if (diff && request->json)
        command_line_fail("--diff prints a file of failures, which is not JSON");
    if (diff)
        return print_difference(request, error);
    request->may_edit_in_place = true;
    if (!request_make_fabric(request, error) || !request_open_output(request, error))
        return false;
    request_write_json(request, fabric_to_json(request->fabric));
    return true;
}
