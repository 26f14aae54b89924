/* The subcommands of a2a-plan. Each gets its own name as argv[0], and parses its options into a
 * `struct request` (request.h). If it succeeds and has opened an output, main() finishes that
 * output. */
#pragma once

#include "request.h"

typedef bool command_function(int argc, char **argv, struct request *request, struct error *error);

command_function command_plan;
command_function command_check;
command_function command_export;
command_function command_score;
command_function command_topo;
command_function command_bound;
command_function command_compare;
command_function command_whatif;
