/* The subcommands of ocs-sched. Each gets its own name as argv[0], and exits on bad usage. If it
 * leaves the request's output open, main() finishes that. */
#pragma once

#include "request.h"

typedef bool command_function(int argc, char **argv, struct request *request, struct error *error);

command_function command_demand;
command_function command_gen;
command_function command_plan;
command_function command_check;
command_function command_compare;
command_function command_plot;
command_function command_sim;
command_function command_model;
command_function command_emulate;
