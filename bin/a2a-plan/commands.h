/* The subcommands of a2a-plan. Each gets the arguments from its own name on, and a request to read
 * them into. main() finishes the output that a successful one leaves open. */
#pragma once

#include "request.h"

typedef bool command_function(int argc, char **argv, struct request *request, struct error *error);

command_function command_plan;
command_function command_check;
command_function command_export;
command_function command_topo;
command_function command_bound;
command_function command_compare;
command_function command_whatif;
